"""`typed.List` and `typed.Dict`: beside `list` and `dict` from Python, and in place in compiled code."""

import copy
import pickle
import sys
import threading
import weakref

import numpy as np
import pytest

import hussar
import hussar.numba as numba
from hussar.numba import njit, prange, types
from hussar.numba.typed import Dict, List

VECTOR = numba.float64[::1]
VECTORS = types.ListType(VECTOR)


def outcome(text, subject):
    scope = {"x": subject, "result": None}
    try:
        exec(text, scope)
    except (IndexError, KeyError, ValueError) as error:
        return type(error)
    return scope["result"]


def test_a_list_does_what_a_list_does():
    typed, plain = List(), []
    for text in [
        *("result = x[0]", "x.pop()", "result = len(x), x[:], 3 in x, x.count(1), x.copy()", "del x[:]", "x.sort()"),
        *("x.extend(range(9))", "x.append(4)", "x.insert(-2, 7)", "x[-1] = 5", "x[20] = 1", "del x[1]"),
        *("result = x[::-2], x[5:1], x[-30:3], x[-30::-1]", "x[1:3] = [8, 8, 8]", "x[::2] = [1]", "del x[::4]"),
        *(
            "result = x.index(8), x.count(8), 8 in x, 8.5 in x, 'a' in x",
            "x.index(8, 5)",
            "x.remove(8)",
            "x.remove(99)",
        ),
        *("result = x.pop(), x.pop(0)", "x.reverse()", "x.sort()", "x.sort(key=lambda k: k % 3, reverse=True)"),
        *("x += x", "x *= 2", "result = x + [1], [1] + x, x * 2, x < [99], x != [], list(reversed(x))", "x.clear()"),
    ]:
        assert outcome(text, typed) == outcome(text, plain), text
        assert typed == plain, text


@pytest.mark.everywhere
def test_a_dict_does_what_a_dict_does():
    typed, plain = Dict(), {}
    for text in [
        *("result = x['a']", "x.popitem()", "result = x.get('a'), list(x.items()), 'a' in x, x.copy()", "del x['a']"),
        *("x.update({str(k): k / 2 for k in range(40)})", "x['é'] = 1.5", "del x['3']", "result = x['3']"),
        *("result = x.get('3'), x.get('4', 1), 4 in x", "result = x[4]", "result = x.pop('5'), x.pop('5', None)"),
        *("result = x.popitem(), x.setdefault('1', 9.0), x.setdefault('z', 9.0)", "x |= {'q': 2.0}"),
        *("result = list(x), list(x.values()), list(reversed(x)), x | {'r': 1.0}, x.copy()", "x.clear()"),
    ]:
        assert outcome(text, typed) == outcome(text, plain), text
        assert list(typed.items()) == list(plain.items()), text


@pytest.mark.everywhere
def test_items_are_cast_to_the_declared_type():
    @njit
    def fill(small, table):
        small.extend((257, 2))
        more = small.copy()
        more.insert(0, 259)
        table[0.1] = (1, 2)
        return more, table[0.1]

    more, pair = fill(List.empty_list(numba.uint8), Dict.empty(numba.float32, types.UniTuple(numba.float64, 2)))
    assert repr(more) == "ListType[uint8]([3, 1, 2])" and repr(pair) == "(1.0, 2.0)"
    assert List([1, 2.5]) == [1.0, 2.5]
    with pytest.raises(numba.TypingError, match="cannot take 'a'"):
        more.append("a")
    with pytest.warns(numba.NumbaTypeSafetyWarning):
        njit(lambda x: x.append(2.5))(more)


def test_a_call_works_in_place_and_its_writes_outlast_an_error():
    @njit(nogil=True)
    def grow(rows, a, fails):
        rows[0].append(a[1:])
        inner = List()
        inner.append(a * 2)
        rows.append(inner)
        if fails:
            raise ValueError
        return rows, inner

    rows = List.empty_list(VECTORS)
    rows.append(first := List())
    same, inner = grow(rows, np.arange(3.0), False)
    with pytest.raises(ValueError):
        grow(rows, np.arange(2.0), True)
    assert same is rows and rows[0] is first and rows[1] is inner
    assert [[a.tolist() for a in row] for row in rows] == [[[1, 2], [1]], [[0, 2, 4]], [[0, 2]]]


@pytest.mark.parametrize("fails", [False, True])
def test_nothing_is_kept_once_the_containers_are_gone(fails):
    @njit
    def shuffle(table, plain, text, fails):
        local, held = [table["a"], plain[0]], table["a"][0]
        table[text[1:]] = plain[0].copy()
        table["a"][0] = held * 2
        if fails:
            raise ValueError
        return local[0], held

    arrays, text = [np.ones(2), np.ones(3)], "".join(["k"] * 9)
    watched, before = list(map(weakref.ref, arrays)), sys.getrefcount(text)
    table = Dict({"a": List(arrays[:1])})
    try:
        shuffle(table, [List(arrays[1:])], text, fails)
    except ValueError:
        assert fails
    watched.append(weakref.ref(table["a"][0]))
    del arrays
    assert [each() is not None for each in watched] == [False, True, True]
    assert list(table) == ["a", "k" * 8]
    del table
    assert [each() for each in watched] == [None] * 3 and sys.getrefcount(text) == before


@pytest.mark.everywhere
def test_what_is_made_in_a_call_outlives_it():
    @njit
    def make(text):
        words, sets = Dict(), List()
        for word in text.split():
            words[word] = [word + "!", "fixed"]
            sets.append({len(word)})
        letters = List(text[:2] + "é")
        return words, sets, letters

    @njit
    def change(words, sets, letters):
        for k in range(50):
            words[str(k)] = List([str(k) * 3])
            sets[0].add(k)
        letters.extend(letters[0] * 200 + "z")
        del letters[3:-1]

    words, sets, letters = make(" ".join(["ab", "c"]))
    change(words, sets, letters)
    assert words == {"ab": ["ab!", "fixed"], "c": ["c!", "fixed"]} | {str(k): [str(k) * 3] for k in range(50)}
    assert sets == [set(range(50)), {1}] and letters == ["a", "b", "é", "z"]


def test_a_container_without_a_type_takes_that_of_what_a_call_stores():
    store = njit(lambda pair, x: pair[0].append(x))
    for x in (1, 2.5, "a", 3):
        store((items := List(), 0), x)
        assert items == [x] and type(items[0]) is type(x)
    assert njit(lambda x: len(x))(List()) == 0


@pytest.mark.everywhere
def test_signatures_take_typed_and_plain_containers():
    for jit in (njit, hussar.jit):
        for signature in ("(ListType(f8),)", "(List(f8),)"):
            push = jit(signature)(lambda items: items.append(1.0))
            for items in (List([0.0]), [0.0], List(), []):
                push(items)
                assert items[-1] == 1.0
    assert type(hussar.jit("(ListType(i8),)")(lambda items: items[0])([1])) is np.int64


@pytest.mark.everywhere
def test_pickles_and_copies_keep_the_types():
    table = Dict.empty(numba.int8, VECTORS)
    table[1] = table[2] = List([np.ones(2)])
    for twin in (pickle.loads(pickle.dumps(table)), copy.deepcopy(table)):
        assert numba.typeof(twin) == numba.typeof(table) == types.DictType(numba.int8, VECTORS)
        assert twin[1] is twin[2] is not table[1] and twin[1][0].tolist() == [1, 1]
    assert numba.typeof(pickle.loads(pickle.dumps(List.empty_list(numba.float32)))).dtype == numba.float32


@pytest.mark.everywhere
def test_a_generator_shares_them_and_lets_go():
    @njit
    def batches(rows):
        batch = List.empty_list(VECTOR)
        for row in rows:
            batch.append(row)
            yield batch

    watched = weakref.ref(row := np.ones(1))
    steps = batches(List([row, row, row]))
    batch = next(steps)
    assert next(steps) is batch and len(batch) == 2
    del row, steps, batch
    assert watched() is None


@pytest.mark.everywhere
def test_threads_count_references_without_losing_any():
    @njit(nogil=True)
    def gather(rows):
        for _ in range(2000):
            kept = [rows[0], rows[0]]
        return len(kept)

    @njit(parallel=True)
    def total(rows, n):
        result = 0.0
        for _ in prange(n):
            result += sum([row[0] for row in [rows[0], rows[0]]])
        return result

    watched = weakref.ref(row := np.ones(1))
    rows = List([row])
    assert gather(rows) == 2
    threads = [threading.Thread(target=gather, args=(rows,)) for _ in range(3)]
    for thread in threads:
        thread.start()
    assert total(rows, 1000) == 2000
    for thread in threads:
        thread.join()
    del row
    assert watched() is rows[0]
    del rows
    assert watched() is None


def test_an_immutable_list_refuses_changes():
    items = List([1])
    items._make_immutable()
    with pytest.raises(ValueError, match="immutable"):
        items.append(2)
    items._make_mutable()
    items.append(3)
    assert items == [1, 3]


def test_a_display_with_constant_keys_holds_unlike_values():
    def use(x):
        options = {"name": "a", "size": x, "data": np.ones(2)} if x else {"name": "b", "size": 0, "data": np.ones(1)}
        return options["name"], len(options), "size" in options, options["data"].sum(), {"k": x, "text": "t"}

    assert [njit(use)(x) for x in (0, 2)] == [use(0), use(2)]


@pytest.mark.everywhere
def test_threads_search_one_dict_at_once():
    @njit(parallel=True)
    def total(tables, n):
        result = 0
        for k in prange(n):
            result += tables[k % 2].get(str(k), 1)
        return result

    assert total(List([{str(k): 3 for k in range(50)}, Dict.empty(types.unicode_type, numba.int64)]), 100) == 150
    assert "parallel_for" in total.inspect_ir() or "pool.run" in total.inspect_ir()


@pytest.mark.everywhere
def test_a_plain_dict_that_joins_a_typed_one_keeps_its_keys():
    @njit
    def either(plain, flag):
        table = plain if flag else Dict.empty(numba.int64, numba.int64)
        return table[2], 5 in table, table.pop(1), table

    assert either({1: 10, 2: 20}, True) == (20, False, 10, {2: 20})
