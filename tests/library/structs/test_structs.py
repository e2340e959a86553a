"""Structured arrays and records."""

import gc
import sys
import textwrap

import numpy as np
import pytest
from frontend.oracle import define, formula, needs_numpy_2, outcome

import hussar

FIELDS = [("k", "i1"), ("x", "f8"), ("v", "f4", (2, 3)), ("p", [("a", "u2"), ("z", "c16")]), ("tag", "S3")]
PACKED, ALIGNED = np.dtype(FIELDS), np.dtype(FIELDS, align=True)
PAIR, OTHER = np.dtype([("i", "i4"), ("w", "f8")]), np.dtype([("w", "i1"), ("i", "f4")])


def sample(dtype=PACKED):
    a = np.zeros(5, dtype)
    a["k"], a["x"], a["v"] = [3, -1, 4, 1, 0], np.arange(5) / 2, np.arange(30).reshape(5, 2, 3)
    a["p"]["a"], a["p"]["z"], a["tag"] = np.arange(5) * 1000, np.arange(5) * 1j, list("abcde")
    return a


def shown(x):
    if isinstance(x, tuple):
        return tuple(map(shown, x))
    return (type(x), x.dtype, x.shape, repr(x.tolist())) if isinstance(x, np.ndarray | np.void) else repr(x)


def check(body, *makers):
    f = define("def f(a, i):\n" + textwrap.indent(body, "    "), PAIR=PAIR, OTHER=OTHER)
    compiled = hussar.jit(f)
    for make in makers:
        for i in (0, -2, 5):
            theirs, ours = make(), make()
            assert shown(outcome(compiled, ours, i)) == shown(outcome(f, theirs, i))
            assert shown(ours) == shown(theirs)


@needs_numpy_2
@pytest.mark.parametrize(
    "body",
    [
        "return a['x'], a['v'], a['p'], a['p']['z'], a['x'].sum(), a['k'] * a['x'], a['v'][i, 1]",
        "return a[i], a[i]['k'], a[i][1], a[i]['v'], a[i]['p'], a[i]['p']['a'], len(a[i])",
        "return a[1:], a[::-2], a[i:][:1], a[None], a[..., 1], a[a['k'] > 0], a[np.arange(2)], a.copy()",
        "return len(a), a.shape, a.ndim, a.size, a.itemsize, a.nbytes, a.strides, a.dtype == PAIR",
        "r = a[i]\nold = r.copy()\nr['x'] += 2\nr['v'][1] = 7\na[i]['p']['z'] = 2j\nreturn r, old",
        "a['x'] = 1\na['k'][1:] = a['k'][:-1]\na['v'] *= 2\na[i]['k'] = 100 + 100 * i",
        "a[1] = a[i]\na[2]['p'] = a[4]['p']\na[3], a[4] = a[4], a[3]",
        "a[1:] = a[:-1]\na[a['k'] > 3] = a[i]",
        "a['p'][i] = (3, 2.5)\na['p'][1:3] = 9\na[0]['v'] = a[1]['v'][0]",
        "t = 0.0\nfor r in a:\n    t += r['x']\n    r['k'] = 2\nreturn t",
        "for n, r in enumerate(a[::-1]):\n    r['k'] = n\nfor r, s in zip(a, reversed(a)):\n    r['x'] = s['k']",
        "best = None\nfor r in a[i:]:\n    if best is None or r['k'] > best['k']:\n        best = r\nreturn best",
        "b = np.zeros((2, i + 2), PAIR)\nb[1] = (4, 0.5)\nb['i'][0] = 1\nreturn b, b[1], np.zeros_like(a)",
        "b = np.empty(3, dtype=a.dtype)\nfor n in range(3):\n    b[n] = a[n + i]\nreturn b",
        "b, c = np.zeros(2, PAIR), np.zeros(2, OTHER)\nb[i] = (300, 1.5)\nc[1] = b[i]\nreturn c",
        "rows = [r.copy() for r in a if r['k'] > i]\nreturn len(rows), rows[0], sum([r['x'] for r in rows])",
        "for n in range(3):\n    a = a[1:].copy()\n    a['x'] += n\nreturn a[i]",
    ],
)
def test_against_numpy(body):
    check(body, sample, lambda: sample(ALIGNED)[::-1])


@needs_numpy_2
def test_fields_as_attributes():
    body = "a.x += 1\na[i].k = 7\nr = a[1]\nr.x *= 2\nr.p.a = 3\nreturn a.k, a.p, a[i], r.v, r.p, a[1:], a.size"
    check(body, lambda: sample().view(np.recarray))
    check("return a.view(np.recarray)[i].x", sample)
    assert hussar.jit(formula("a[2].x + a.k[0]", "a"))(sample()) == 4


def test_records_pass_by_reference():
    bump = hussar.jit(define("def f(r):\n    r['x'] += 1\n    return r"))
    a = sample()
    for r in (a[1], a.view(np.recarray)[1]):
        assert bump(r) is r
    assert a["x"][1] == 2.5
    hussar.jit(formula("a[3]", "a"))(a)["k"] = 9
    assert a["k"][3] == 9
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        bump(a[0])
    assert not hussar.jit(formula("a[1:]", "a"))(a).flags.writeable


def test_a_store_leaves_gaps_alone():
    a, b = sample(), sample()
    for f, x in ((source := define("def f(a):\n    a[0] = a[3]"), a), (hussar.jit(source), b)):
        f(x[["k", "p"]])
    assert shown(a) == shown(b)


def test_dtypes_are_told_apart():
    f = hussar.jit(formula("a[0]['i']", "a"))
    for fields in ("i w", "w i", "i w"):
        for formats in (["i4", "i4"], ["f4", "i4"]):
            a = np.array([(1, 2)], list(zip(fields.split(), formats, strict=True)))
            assert repr(f(a)) == repr(a[0]["i"])
    assert len(f.signatures) == 4


def test_results_keep_memory_alive_and_leak_nothing():
    f = hussar.jit(formula("a, a[1:], a[0], a.copy()[2], a[1]['v']", "a"))
    a = sample()
    f(a)
    gc.collect()
    counts = sys.getrefcount(a), sys.getrefcount(a.dtype)
    kept = f(a)
    assert kept[0] is a
    assert kept[3]["x"] == 1
    del kept
    assert (sys.getrefcount(a), sys.getrefcount(a.dtype)) == counts


@pytest.mark.parametrize(
    ("text", "message"),
    [("a['y']", "one of its fields"), ("a[0][len(a)]", "one of its fields"), ("a + 1", "record")],
)
def test_refusals(text, message):
    with pytest.raises(hussar.CompileError, match=message):
        hussar.jit(formula(text, "a"))(sample())


def test_python_objects_in_records_are_refused():
    with pytest.raises(hussar.CompileError, match="no Python objects"):
        hussar.jit(formula("a[0]", "a"))(np.zeros(1, [("o", object)]))
