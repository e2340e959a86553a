"""Dicts and sets, and containers as arguments and results, against CPython."""

import copy
import heapq
import sys
import tracemalloc

import numpy as np
import pytest
from frontend.oracle import define, outcome

import hussar
import hussar.numba as numba
from hussar.numba.typed import Dict, List


def shown(value):
    """With types, the order of dicts, and no order of sets."""
    if isinstance(value, set):
        return "set", sorted(map(shown, value))
    if isinstance(value, list | tuple | dict):
        return type(value).__name__, [shown(x) for x in (value.items() if isinstance(value, dict) else value)]
    return repr(value)


def check(parameters, body, *cases):
    function = define(f"def f({parameters}):\n    " + body.replace("\n", "\n    "), heapq=heapq)
    compiled = hussar.jit(function)
    for case in cases:
        theirs, ours = copy.deepcopy(case), copy.deepcopy(case)
        assert shown((outcome(compiled, *ours), ours)) == shown((outcome(function, *theirs), theirs))


SIZES = [(0,), (1,), (7,), (300,)]
NUMBERS = "d = {k * 37 % 101: k for k in range(n)}\n"
LISTS = "d = {(k * 37 % 101, k % 2 / 2): [k] for k in range(n)}\n"


@pytest.mark.parametrize(
    "body",
    [
        "d = {}\nfor k in range(n):\n d[k % 13] = d.get(k % 13, 0) + k\nreturn d",
        "d = {}\nfor k in range(n):\n d.setdefault(k % 3, []).append(k / 2)\nreturn d",
        "return {}, {n: 1.5, **{2: 2.5}}, dict([(1, n)]), dict(zip(range(n), range(3)))",
        NUMBERS + "return d[37], d.get(74), d.get(37.0, -1), np.int8(10) in d, 0.5 in d, len(d), not d",
        NUMBERS + "for k in list(d):\n if k % 3:\n  del d[k]\nd[1] = 5\nreturn d, list(d.values()), sum(d)",
        NUMBERS + "return d.pop(37, None), d.pop(0), d",
        NUMBERS + "r = []\nwhile d:\n r.append(d.popitem())\n if len(r) % 5 == 0:\n  d[-len(r)] = 0\nreturn r",
        NUMBERS + "for k in d:\n d[k + 1000] = 0",
        NUMBERS + "for k, v in d.items():\n d[k] = -v\nreturn d, max(d.values(), default=0), sorted(d.items())",
        NUMBERS + "e = d.copy()\nsame = e == d\ne[0] = -1\nd.clear()\nd |= {3: 4}\nreturn same, e != d, d | e",
        NUMBERS + "return [k + i for i, k in enumerate(d)], list(reversed(d)), 6 in d.values(), 37 in d.keys()",
        LISTS + "for k in list(d)[::2]:\n d[k[0] + 1, 0.25] = d.pop(k) * 2\nreturn d",
        LISTS + "return d[37, 0.5], d[0, 0]",
        "d = {None: 0}\nfor k in range(n):\n d[k or None] = k\nreturn d",
        "d = {}\nfor k in range(50 * n):\n d[k] = k\n if k > 3:\n  del d[k - 4]\nreturn d",
        "s = {k * k % 31 for k in range(n)}\ns.discard(4)\ns.add(-1)\ns.remove(1)\nreturn s, 9 in s, len(s)",
        "s, t = set(range(n)), {1, 5, 400}\nreturn s | t, s & t, s - t, s ^ t, s < t, s >= t, s == t, s != t",
        "s = set(range(n))\ns -= {0}\ns |= {-1}\ns ^= {2, -2}\ns &= {-1, -2, 3}\ns.update((8,), [9])\nreturn s",
        "s = set(range(n))\nreturn s.issubset(range(7)), s.isdisjoint((5,)), s.union([0, -1]), s.issuperset([0])",
        "s, t = set(np.arange(n) % 5), 0\nwhile s:\n t += s.pop()\nreturn int(t)",
    ],
)
def test_dicts_and_sets(body):
    check("n", body, *SIZES)


ROW = [1, 2]


@pytest.mark.parametrize(
    ("body", "cases"),
    [
        ("a.append(len(b) / 2)\nreturn a", [([], []), ([0.5], [1, 2])]),
        ("a[0] = 9\nb.pop()\nreturn a[5]", [([1, 2], [3]), ([1], []), (ROW, ROW)]),
        ("a[0].append(b)\na.append([b])\na[0], a[1] = a[1], a[0]", [([ROW, ROW, []], 3), ([[], []], 0.5)]),
        ("a[b] = a.get(b, 0) + 1\ndel a[1]\nreturn len(a)", [({1: 5, 2: 6}, 2), ({}, 1), ({3: 1}, 4)]),
        ("a[1].append(b[0])\nreturn a", [({1: [2.5], 2: []}, (0.5, [1]))]),
        ("a.add(b)\na.discard(1)\nreturn 2 in a", [({1, 2}, 3), (set(), 2)]),
        ("a.append(a[0][::2] * b)\na[0][0] = 7\nreturn a.pop(0)", [([np.ones(4), np.arange(6.0)[::2]], 2)]),
        ("return sum(a), [x for x in b if x is not None]", [([1, 2.5], [None, 3])]),
        ("heapq.heappush(a, (b, b))\nreturn heapq.heappop(a)", [([(1, 2), (4, 0)], 3), ([], 1)]),
        ("for w in b.split():\n a[w] = a.get(w, 0) + 1\nreturn a['é']", [({}, "é b é"), ({"b": 1}, "b c")]),
        ("a.append(a[0] + 'x')\nreturn {a[0]: sorted(a)}, b in {'p', 'q'}", [(["z", "😀"], "q"), (["a"], "r")]),
        ("return [a, a], b", [([np.int32(1)], [[True], [False]])]),
    ],
)
def test_arguments_show_their_changes(body, cases):
    check("a, b", body, *cases)


def test_an_object_stays_the_same_one():
    rows, array = [[1], [2]], np.ones(2)
    first, whole, arrays, twice = hussar.jit(lambda a, b: (a[0], a, b, [[0]] * 2))(rows, [array])
    assert first is rows[0] and whole is rows and arrays[0] is array and twice[0] is twice[1]


def test_a_list_that_is_only_read_is_left_alone():
    numbers = [1, 2.5]
    assert hussar.jit(lambda a: a[0] + a[1])(numbers) == 3.5
    assert type(numbers[0]) is int


@pytest.mark.parametrize(
    ("argument", "problem"),
    [([1, (2,)], "holds both int and tuple"), ([(1,)], "hold"), (type("Mine", (list,), {})(), "Mine")],
)
def test_refusal(argument, problem):
    with pytest.raises(hussar.CompileError, match=problem):
        hussar.jit(lambda a: a.append(0.5))(argument)


def test_an_item_of_another_type_is_not_misread():
    last = hussar.jit(lambda a: a[-1])
    assert [last([1, 2]), last([1, 2.5]), last([1, None])] == [2, 2.5, None]
    with pytest.raises(OverflowError):
        last([1, 2**70])


def test_nothing_leaks():
    compiled = hussar.jit(define("def f(a, k):\n a[1].append(a[1].pop())\n return {0.5: [a[k], a[1]]}"))
    array = np.ones(2)
    table = {1: [array]}

    def calls():
        for _ in range(300):
            compiled(table, 1), outcome(compiled, table, 2)

    calls()
    counts = sys.getrefcount(array), sys.getrefcount(table)
    tracemalloc.start()
    calls()
    grown = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert (sys.getrefcount(array), sys.getrefcount(table)) == counts and grown < 5000


def test_numbas_typed_containers():
    vector = numba.float64[:]

    @numba.njit
    def fill(totals, rows):
        own, named = List.empty_list(numba.int32), Dict.empty(key_type=numba.int64, value_type=vector)
        more = List()
        for k in range(3):
            own.append(k)
            named[k] = np.ones(k)
            more.append(len(named[k]))
            totals[k] = k
        rows.append(2)
        return own, more

    totals, rows = Dict.empty(numba.int64, numba.float64), List.empty_list(numba.float32)
    totals[7] = 1
    assert fill(totals, rows) == ([0, 1, 2], [0, 1, 2])
    assert totals == {7: 1, 0: 0, 1: 1, 2: 2} and all(isinstance(x, float) for x in totals.values())
    assert rows == [2.0]
    assert numba.njit("int64(ListType(int64))")(lambda a: len(a))(List([1, 2])) == 2
