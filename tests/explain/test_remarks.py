"""What `explain` says. A comment in a kernel holds what must be said of its line; `not` holds what must not."""

import inspect
import math
import re

import numpy as np
import pytest

import hussar
from hussar import prange

V = "f8[::1]"


def said(function, signature, **options):
    """The remarks by line number."""
    text = str(hussar.jit(**options)(function).explain(signature, target="amd64:v3"))
    stretches = re.findall(r"^ *(\d+) \|.*((?:\n +[^\d\s].*)*)", text, re.MULTILINE)
    return {int(line): " ".join(remarks.split()) for line, remarks in stretches}


def square(x):
    return x * x


def axpy(a, x, y):  # a: np.float64, x: float64[::1]; returns None
    for i in range(len(x)):  # i: int; + loop: vectorised, 4 elements at a time, unless its arrays overlap; not copy
        y[i] += a * square(x[i])  # one test before the loop: `y[i]` (IndexError); needless: `x[i]`; not kept


def totals(x, picks):
    s = 0  # s: int
    for i in range(len(x)):  # `s += x[i]` combines floats in order. `fastmath=True`
        s += x[i]  # s: np.float64
    for i in range(len(x)):  # needs the result of the previous iteration; not fastmath
        s += x[i]
        x[i] = s
    for k in picks:  # `x[k]` looks its index up
        x[k] = s  # kept in the loop: `x[k]` (IndexError), because it depends on data
    return x[7]  # kept, outside any loop: `x[7]`


def settling(x):
    s = 0
    for v in x:
        before = s  # before: int | np.float64
        s = before + v
    return s


def fast(x, y):
    s = 0.0
    for i in range(len(x)):  # + loop: vectorised; not not vectorised
        s += x[i]
    for i in range(len(x)):  # + loop: vectorised
        y[i] = np.exp(x[i])
    return s


def obstacles(x, m, n):
    for i in range(len(x)):  # `exp`, which has a vector form only with `fastmath=True`
        x[i] = math.exp(x[i])
    for i in range(len(x)):  # it may end early, at `x[i] < i`
        if x[i] < i:
            break
        x[i] = 1
    for i in range(0, len(x), 2):  # `x[i]` skips elements
        x[i] = 2
    for j in range(m.shape[1]):  # the loops change places
        for i in range(m.shape[0]):
            m[i, j] = 3
    for j in range(m.shape[1]):  # contains other loops
        for i in range(j):  # `m[i, j]` jumps a whole row
            m[i, j] = 3
    k = int(n)
    while True:  # its trip count is not known
        if k < 2:
            return
        k = k // 2 if k % 2 == 0 else 3 * k + 1  # (OverflowError), because it depends on a value that is carried


def shuffled(x, p):
    s = 0.0
    for i in range(len(x)):  # + loop: vectorised, 4 elements at a time
        if x[i] < 0:
            break
    for i in range(len(x)):  # vectorised; with `s += math.sqrt(x[i])` done lane by lane
        s += math.sqrt(x[i])
    for i in range(len(x)):  # + loop: vectorised; if the rows of `p[i, 0]` and `p[i, 1]` have no other columns
        x[i] = p[i, 0] * p[i, 0] + p[i, 1] * p[i, 1]
    return s


def strided(x):
    for i in range(len(x)):  # only if the elements of `x[i]` are adjacent; not + loop
        x[i] = 1


def short(x):
    for k in range(3):  # unrolled: its 3 iterations
        x[k] = 0
    return x[len(x)] + np.zeros(2)[k]  # not needless: `x[len(x)]`


def beyond(x):
    a = np.zeros(2)
    for k in range(3):
        x[0] += a[k]  # `a[k]` (IndexError); not needless


def arrays(x, y, m):
    z = x * y + 1  # z: float64[::1]; not allocates
    s = np.sum(np.abs(z))  # multiply, add, absolute and sum are computed together; is vectorised; not allocates
    y[:] = x * 2  # `y[:]` may allocate a temporary array
    for v in np.cumsum(x):  # `np.cumsum(x)` allocates memory; not inside a loop; contains other loops
        y = y + v  # `y + v` allocates memory, inside a loop
    return s, y, np.linalg.cond(m)  # calls `np.linalg.cond` through Python


def threads(x):
    s, kept = 0.0, []  # kept: list[np.float64]
    for i in prange(len(x)):  # shared among threads; its own `s`; not returns
        s += x[i]  # s: np.float64
    for i in prange(len(x)):  # runs on one thread; makes a container grow; not shared among
        kept.append(x[i])  # may allocate more room
    return s, kept


@pytest.mark.parametrize(
    ("function", "signature", "options"),
    [
        (axpy, f"(f8, {V}, {V})", {}),
        (totals, f"({V}, i8[::1])", {}),
        (settling, f"({V},)", {}),
        (fast, f"({V}, {V})", {"fastmath": True}),
        (obstacles, f"({V}, f8[:, ::1], i8)", {}),
        (shuffled, f"({V}, f8[:, ::1])", {}),
        (strided, "(f8[:],)", {}),
        (short, f"({V},)", {}),
        (beyond, f"({V},)", {}),
        (arrays, f"({V}, {V}, f8[:, ::1])", {}),
        (threads, f"({V},)", {"parallel": True}),
    ],
    ids=lambda each: getattr(each, "__name__", ""),
)
def test_each_line_gets_its_remarks(function, signature, options):
    remarks, (lines, first) = said(function, signature, **options), inspect.getsourcelines(function)
    claims = [
        (n, each) for n, line in enumerate(lines, first) for each in line.partition("  # ")[2].strip().split("; ")
    ]
    assert any(claim for _, claim in claims)
    for line, claim in claims:
        assert claim[4:] not in remarks[line] if claim.startswith("not ") else claim in remarks[line], (claim, remarks)


def test_callees_are_shown_with_their_types():
    assert "x: np.float64; returns np.float64" in said(axpy, f"(f8, {V}, {V})")[square.__code__.co_firstlineno]


@pytest.mark.parametrize("target", ["amd64", "arm64", "ppc64le", "s390x:z13"])
def test_what_is_explained_is_the_code_that_an_ordinary_compile_gives(target):
    f = hussar.jit(f"(f8, {V}, {V})")(axpy)
    (report,) = f.explain(target=target).reports
    ordinary = f.inspect_asm(target=target).splitlines()[1:]
    assert [row.text.strip() for row in report.columns["assembly"]] == [line.strip() for line in ordinary]
    vectors = any(re.search(r"f64x\d", row.text) for row in report.columns["optimised"])
    assert vectors == ("+ loop:    vectorised" in str(f.explain(target=target)))


def test_signatures_and_times():
    f = hussar.jit(square)
    with pytest.raises(ValueError, match="call it once, or give explain"):
        f.explain()
    with pytest.raises(TypeError, match="which has 1 parameters"):
        f.explain("(f8, f8)")
    assert "returns np.float32" in str(f.explain("f4(f8)")) and f.signatures == []
    f(1), f(1.0)
    assert re.findall(r"^square\((.*)\) for", str(f.explain()), re.MULTILINE) == ["int", "float"]
    assert "Time" not in str(f.explain())
    stages = re.findall(r"^  (\w[\w ]*?) +[\d.]+ ms", str(f.explain(f.signatures[0], times=True)), re.MULTILINE)
    assert stages[0] == "typing" and {"simplify", "vectorise", "allocate", "in all"} < set(stages)
