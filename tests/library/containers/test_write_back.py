"""Only what a call has changed in a container is written back to it."""

import contextlib
import copy
import random
import sys
import threading

import pytest

import hussar


def large(count):
    """Make numbers that CPython does not share."""
    return [1000.5 + k for k in range(count)]


@hussar.jit
def store(items, key, value):
    items[key] = value


@hussar.jit
def store_then_print(items, key, value):
    items[key] = value
    print(end="")


def meanwhile(monkeypatch, action):
    """Have Python run the action when compiled code prints."""

    class Output:
        def write(self, text):
            monkeypatch.undo()
            action()

    monkeypatch.setattr(sys, "stdout", Output())


def test_untouched_items_of_a_list_stay_the_same_objects():
    @hussar.jit
    def change(items, extra):
        items[1] = (2.0, "b")
        if extra:
            items.append((3.0, "c"))
        else:
            items.pop()

    for extra in (False, True):
        items = [(x, "a") for x in large(4)]
        before = items.copy()
        change(items, extra)
        assert items == [before[0], (2.0, "b"), before[2], *([before[3], (3.0, "c")] if extra else [])]
        assert items[0] is before[0]
        assert items[2] is before[2]


def test_keys_and_untouched_values_of_a_dict_stay_the_same_objects():
    table = dict(zip([*large(3), float("nan")], large(4), strict=True))
    keys, values = list(table), list(table.values())
    store(table, 1001.5, 0.0)
    assert all(x is y for x, y in zip(table, keys, strict=True))
    assert [x is y for x, y in zip(table.values(), values, strict=True)] == [True, False, True, True]


def test_nested_containers_are_changed_in_place():
    @hussar.jit
    def change(table):
        table["a"][1][0] = 0.0
        table["b"] = table["a"]

    rows = [large(2), large(2)]
    table, first, kept = {"a": rows, "b": [large(1)]}, rows[0], rows[1][1]
    change(table)
    assert table["a"] is table["b"] is rows
    assert rows == [large(2), [0.0, kept]]
    assert rows[0] is first
    assert rows[1][1] is kept


def test_a_caller_can_iterate_over_a_dict_whose_values_change():
    table = dict.fromkeys("abcdef", 1)
    del table["a"], table["d"]
    for key in table:
        store(table, key, table[key] * 2)
    assert table == dict.fromkeys("bcef", 2)


def test_threads_keep_each_others_writes():
    @hussar.jit(nogil=True)
    def work(out, k, n):
        total = 0.0
        for i in range(n):
            total += i**0.5
        out[k] = min(total, 1.0)

    for out in ([0.0] * 4, dict.fromkeys(range(4), 0.0)):
        work(copy.copy(out), 0, 1)
        threads = [threading.Thread(target=work, args=(out, k, 3_000_000)) for k in range(4)]
        for step in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                step(thread)
        assert [out[k] for k in range(4)] == [1.0] * 4


def test_what_python_changes_meanwhile_is_kept(monkeypatch):
    @hussar.jit
    def change(items, table, keys):
        items[0] = 5
        items.append(6)
        del table[1], table[2]
        table[7] = 7
        keys.remove(1)
        keys.add(7)
        print(end="")

    def interfere():
        items[1] = 8
        del table[2]
        table[3] = 8
        keys.symmetric_difference_update({2, 8})

    items, table, keys = [1, 2], {1: 1, 2: 2, 3: 3}, {1, 2, 3}
    meanwhile(monkeypatch, interfere)
    change(items, table, keys)
    assert (items, table, keys) == ([5, 8, 6], {3: 8, 7: 7}, {3, 7, 8})


def test_a_store_past_the_end_of_a_shortened_list_raises(monkeypatch):
    items = [1, 2]
    meanwhile(monkeypatch, items.clear)
    with pytest.raises(RuntimeError, match="shortened"):
        store_then_print(items, 1, 5)


def run_script(items, table, script):
    for action, key, value in script:
        if action < 4:
            table[str(key)] = value
            items.insert(key, value)
        elif action < 7:
            table.pop(str(key), 0)
            del items[key : key + 2]
        elif action < 9 and table and items:
            table.popitem()
            items[key % len(items)] = value
        elif key == 0:
            table.clear()
            items.clear()
        elif key == 1:
            raise ValueError


def test_random_changes_give_cpythons_order_also_after_an_exception():
    compiled, draw = hussar.jit(run_script), random.Random(1)
    for _ in range(500):
        keys = draw.sample(range(12), draw.randrange(1, 12))
        script = [(draw.randrange(10), draw.randrange(12), draw.randrange(3)) for _ in range(draw.randrange(1, 40))]
        outcomes = []
        for function in (run_script, compiled):
            items, table = keys.copy(), dict.fromkeys(map(str, keys), 0)
            with contextlib.suppress(ValueError):
                function(items, table, script)
            outcomes.append((items, list(table.items())))
        assert outcomes[0] == outcomes[1]


def test_references_are_balanced():
    @hussar.jit
    def change(table, items):
        table["b"] = table.pop("a")
        table["c"] = items[0]
        items[1] = items.pop()

    shared = "".join(["a long ", "string"])
    counts = []
    for _ in range(3):
        change({"a": shared, "c": "x"}, [shared, "y", shared])
        counts.append(sys.getrefcount(shared))
    assert len(set(counts)) == 1
