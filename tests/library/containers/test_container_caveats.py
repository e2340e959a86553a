"""Where a container's own method could show: unordered keys, changes during a loop, and slices that are kept."""

import heapq
import math
import random
import subprocess
import sys

import pytest
from frontend.oracle import define

import hussar


def result(function, *arguments):
    try:
        return repr(function(*arguments))
    except Exception as error:
        return repr(error)


def pair(parameters, body):
    function = define(f"def f({parameters}):\n    " + body.replace("\n", "\n    "), heapq=heapq)
    return function, hussar.jit(function)


def agree(parameters, body, cases):
    function, compiled = pair(parameters, body)
    for case in cases:
        assert result(compiled, *case) == result(function, *case), case


def float_lists():
    rng = random.Random(1)
    for length in [1, 2, 3, 5, 8, 9, 17, 70, 300] * 4:
        numbers = [float(rng.randrange(length)) for _ in range(length)]
        numbers[: length // 2] = sorted(numbers[: length // 2], reverse=rng.random() < 0.5)
        yield numbers
        yield [float("nan") if rng.random() < 0.2 else x for x in numbers]


@pytest.mark.parametrize(
    "body",
    [
        "b = a[:]\nb.sort(reverse=n > 1)\nreturn b",
        "return sorted(range(len(a)), key=lambda k: (a[k] // 3, k % 2), reverse=n > 1)",
        "return heapq.nsmallest(n, a), heapq.nlargest(n, enumerate(a), key=lambda x: x[1])",
        pytest.param("return sorted([set(range(k % 3, k % 7)) for k in range(len(a))])", marks=pytest.mark.everywhere),
    ],
)
def test_keys_without_a_total_order(body):
    agree("a, n", body, [(a, n) for a in float_lists() for n in (0, 1, 5)])


def test_the_key_function_sees_what_it_sees_in_cpython():
    body = """\
a, seen = [3, 1, 2], []
def key(x):
    seen.append((x, len(a)))
    if n == 1:
        a.append(x)
    return x // (n - 2)
try:
    a.sort(key=key, reverse=True)
except (ValueError, ZeroDivisionError):
    seen.append((-1, -1))
return a, seen"""
    agree("n", body, [(0,), (1,), (2,)])


def test_a_slice_is_assigned_from_a_generator_that_changes_the_list():
    body = "def g(a):\n    a += [5] * n\n    del a[:-n]\n    yield 7\na = [1, 2, 3, 4]\na[-2:] = g(a)\nreturn a"
    agree("n", body, [(0,), (1,), (6,)])


GAPS = "d = dict.fromkeys(range(n), 0)\nfor k in range(0, n, 3):\n del d[k]\n"


@pytest.mark.parametrize(
    "body",
    [
        GAPS + "return list(d), list(reversed(d.items())), list(zip(d, reversed(d))), list(enumerate(d.values()))",
        GAPS + "a, b = d\nreturn a, b, (a, 0) in d.items(), (a, 1) in d.items()",
        "d, seen = dict.fromkeys(range(n), 0), []\nfor k in d:\n for j in range(1, 30):\n  d[-j] = 0\n"
        " for j in range(1, 30):\n  del d[-j]\n seen.append(k)\nreturn seen",
        GAPS + "for k in d:\n del d[k]\nreturn d",
        "s, seen = set(range(n)), []\nfor k in s:\n if k < 20:\n  s.remove(k)\n  s.add(k + 7 * n)\n"
        " seen.append(k)\nreturn seen, s",
        "s = set(range(n))\nfor k in s:\n s.discard(k)\nreturn s",
    ],
)
def test_gaps_and_changes_during_a_loop(body):
    agree("n", body, [(0,), (1,), (3,), (4,), (50,)])


@pytest.mark.parametrize("n", [1, 2, 3, 50])
def test_replacing_keys_during_a_loop_raises(n):
    """CPython raises, skips keys or gets away with it, by when its table happens to grow."""
    _, compiled = pair("n", "d = dict.fromkeys(range(n), 0)\nfor k in d:\n d[k + 100] = d.pop(k)")
    with pytest.raises(RuntimeError, match="keys changed during iteration"):
        compiled(n)


def test_a_dict_follows_a_long_run_of_insertions_and_removals():
    body = """\
d, seen = {}, []
for step, k in enumerate(a):
    if k % 7 == 0 and d:
        seen.append(d.popitem())
    elif k in d:
        seen.append((k, d.pop(k)))
    else:
        d[k] = step
return d, seen"""
    rng = random.Random(2)
    agree("a", body, [([rng.randrange(spread) for _ in range(3000)],) for spread in (5, 50, 2000)])


def test_a_dict_keeps_every_nan():
    assert hussar.jit(lambda n: len({k * math.nan: k for k in range(n)}))(100) == 100


def test_long_parts_are_found_at_every_width():
    rng = random.Random(3)
    cases = []
    for letters in ["ab", "aé", "a€", "€😀"] * 20:
        text = "".join(rng.choices(letters, [9, 1], k=rng.randrange(200)))
        start = rng.randrange(150)
        cases.append((text, text[start : start + rng.randrange(13, 30)] or letters * 7, rng.randrange(-9, 60)))
    agree("s, t, k", "return s.find(t, k), s.rfind(t, k, -k), s.rfind(t), s.count(t), t in s", cases)


def test_stored_slices_keep_their_values():
    body = """\
line = s * 300
pieces = line.split(",")
kept = {line[k : k + k % 4]: (k, line[k], line[k:] if k % 2 else None) for k in range(9)}
pieces.pop()
return kept, pieces[:5], [line.upper()[k:9] for k in range(3)], [line.encode()[k:4] for k in range(5)]"""
    agree("s", body, [("ab,c",), ("é,",), ("a€,😀x",)])


KEEPS_SLICES = """
import resource, hussar

@hussar.jit
def f(n):
    pieces, table, rows, keys = [], {}, [], set()
    for i in range(n):
        line = str(i) + "," + "x" * 100000
        pieces += [line[:9], line[-1], line.partition(",")[0], f"{line:>9}"[:5]]
        table[line[:6]] = (i, line.encode()[:9])
        keys.add(line[:7])
        rows.append(line.split(","))
        rows[-1].pop()
    return len(pieces) + len(table) + len(rows) + len(keys)

f(3)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
f(1000)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak of memory in KiB")
def test_stored_slices_do_not_keep_large_strings_alive():
    grown = subprocess.run([sys.executable, "-c", KEEPS_SLICES], capture_output=True, text=True, check=True).stdout
    assert int(grown) < 20000


def test_a_copy_of_a_dict_has_its_own_index():
    body = """if gone in d: del d[gone]
c, e = d.copy(), {"x": None}
e.clear()
e.update(d)
c["new"] = [0]
return c, e, [c.get(k) for k in ("a", "b", "c", "new")], e.popitem(), "a" in e, dict({}) | d"""
    function, compiled = pair("d, gone", body)
    for gone in "abcz":
        assert result(compiled, {k: [1] for k in "abc"}, gone) == result(function, {k: [1] for k in "abc"}, gone)
    agree("d", "return d.copy(), len(dict(d))", [({},), ({math.nan: 1, 2.0: 3},), ({k: -k for k in range(50)},)])


def test_a_list_that_is_passed_twice_passes_over_the_code_for_other_types():
    compiled = pair("a, b", "return a, b")[1]
    for other in (["a"], [1.5], [1, None], [[1]], []):
        assert compiled([1], other) == ([1], other)
        for shared in ([1, 2], other or [2.5]):
            assert all(each is shared for each in compiled(shared, shared))


def test_a_list_that_is_passed_twice_cannot_take_two_types():
    compiled, shared = pair("a, b", "a.append(1)\nb.append('b')")[1], []
    with pytest.raises(TypeError, match="passed twice"):
        compiled(shared, shared)


def test_the_order_of_long_strings():
    texts = ["a" * 20 + end for end in ("", "\0", "a", "b", "\xff", "€", "ab")] + ["é" * 20, "€" * 20]
    agree("x, y", "return x < y, x <= y, x[1:] > y", [(x, y) for x in texts for y in texts])
