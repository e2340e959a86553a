"""The NumPy functions that are routines, against NumPy. A row is an expression, and the ranks to try it on."""

import itertools
import random
import zlib

import numpy as np
import pytest
from frontend.oracle import define, formula, needs_numpy_2, outcome

import hussar
from hussar.frontend.site import Site
from support.sampling import one_in

pytestmark = needs_numpy_2

REAL = ["float64", "int64", "float32", "uint8", "int16", "bool"]
EVERY = [*REAL, "complex128"]
NUMBERS = [name for name in EVERY if name != "bool"]
INTEGERS = ["int64", "uint8", "int16"]
WIDE = ["float64", *INTEGERS]
SHAPES = {
    0: [()],
    1: [(0,), (1,), (2,), (3,), (7,), (13,), (50,), (301,)],
    2: [(0, 3), (3, 0), (1, 1), (3, 3), (2, 5), (20, 3), (4, 31)],
    3: [(2, 0, 3), (2, 3, 4), (3, 1, 3)],
}
FORMS = {
    "C": lambda a: a,
    "F": lambda a: a.copy("F"),
    "strided": lambda a: np.flip(np.stack([np.flip(a)] * 2, -1)[..., 0]) if a.ndim else a,
}

# `a` and `b` have one shape, `v` has one axis, `s` is sorted, and `k` is a small int.
EXACT = [
    ("np.concatenate((a, b, a[:k]))", "123", EVERY),
    ("np.concatenate([a, b[1:] > 0], axis=-1), np.concatenate((a, v), None)", "12", REAL),
    ("np.concatenate((a, v))", "012", REAL),
    ("np.concatenate(a)", "23", REAL),
    ("np.concatenate((a, b), 2)", "23", REAL),
    ("np.stack((a, b)), np.stack([a, b, a], axis=-1), np.array([a, b])", "012", EVERY),
    ("np.stack((a, b[k:]), 1)", "12", REAL),
    ("np.vstack((a, b)), np.hstack((a, b))", "0123", EVERY),
    ("np.dstack((a, b)), np.column_stack((a, b))", "0123", REAL),
    ("np.column_stack((a, v))", "12", REAL),
    ("np.hstack((v, k, [1.5, 2]))", "1", REAL),
    ("np.append(a, k), np.append(a, v)", "012", EVERY),
    ("np.append(a, b, axis=0)", "12", REAL),
    ("np.array_split(a, k), np.split(a, [1, k], -1)", "12", REAL),
    ("np.hsplit(a, k), np.vsplit(a, np.arange(k))", "23", REAL),
    ("np.delete(a, k), np.delete(a, -1, axis=0)", "12", EVERY),
    ("np.percentile(a, 17 * k + 32)", "12", WIDE),
    ("np.quantile(a, [0, 0.45, 0.99, 1]), np.nanpercentile(np.append(a, v[:1]), 40.5)", "12", WIDE),
    ("np.histogram(a, k + 2), np.histogram(a, range=(-1, 2.5 * k))", "12", WIDE),
    ("np.flip(a)", "0123", EVERY),
    ("np.flip(a, (0, -1)), np.fliplr(a), np.flipud(a)", "123", REAL),
    ("np.roll(a, k)", "012", EVERY),
    ("np.roll(a, 5 * k, axis=-1), np.roll(a, -1, 0)", "123", REAL),
    ("np.repeat(a, abs(k)), a.repeat(2, axis=-1)", "012", EVERY),
    ("np.repeat(a, np.arange(len(a)) % 3 + min(k + 2, 0), 0)", "12", REAL),
    ("np.tile(a, abs(k)), np.tile(a, (2, 1, 2))", "0123", EVERY),
    ("np.take(a, k), a.take([0, k])", "012", EVERY),
    ("np.take(a, np.array([[0, k], [-1, 0]]), axis=-1), np.take(a, k, 0)", "12", REAL),
    ("np.sort(a), np.sort(a, 0, kind='stable')", "123", REAL),
    ("np.sort(a, axis=None)", "02", REAL),
    ("a.sort(), b.sort(axis=0), a, b", "12", REAL),
    ("np.argsort(a, kind='stable'), a.argsort(0, 'mergesort')", "0123", REAL),
    ("a[np.argsort(a)]", "1", REAL),
    ("np.partition(a, k)[..., k], np.sort(np.partition(a, k)[..., :k])", "12", REAL),
    ("a[np.argpartition(a, k)[k]], np.sort(a.argpartition(k))", "1", REAL),
    ("np.unique(a)", "012", REAL),
    ("np.median(a), np.nanmedian(a)", "012", REAL),
    ("np.median(a, axis=0), np.nanmedian(a, -1)", "123", REAL),
    ("np.searchsorted(s, a), s.searchsorted(a, side='right')", "012", REAL),
    ("np.searchsorted(s, k), np.searchsorted(s, k / 2, 'right'), np.searchsorted(s, np.nan)", "1", REAL),
    ("np.digitize(a, s[s == s]), np.digitize(a, s[s == s][::-1], right=True)", "012", REAL),
    ("np.digitize(k, v[:3][v[:3] == v[:3]], k > 0)", "1", REAL),
    ("np.isin(a, v), np.isin(a, [1, k], invert=True)", "012", REAL),
    ("np.interp(a, s[s == s], v[: np.sum(s == s)]), np.interp(k / 3, [-1, 0, 2], [4, 1, 3], 7, right=k)", "012", REAL),
    ("np.bincount(np.abs(a)), np.bincount(a & 7, minlength=k + 3)", "1", INTEGERS),
    ("np.bincount(a[:3])", "1", [*INTEGERS, "bool"]),
    ("np.bincount(np.arange(len(a) + 1) % 4, np.append(a, 1))", "1", REAL),
    ("np.argwhere(a)", "123", EVERY),
    ("np.diff(a), np.diff(a, 2, axis=0)", "123", EVERY),
    ("np.diff(a, k)", "12", REAL),
    ("np.array_equal(a, b), np.array_equal(a, a + 0), np.array_equal(a, a, True), np.array_equal(a, v)", "012", EVERY),
    (
        "np.isclose(a, b, 0.3, atol=1), np.isclose(a, k), np.isclose(k, 1.0), np.isclose(a, a, equal_nan=k > 0)",
        "012",
        EVERY,
    ),
    ("np.allclose(a, b), np.allclose(a, a * 1.000001)", "012", EVERY),
    ("np.nan_to_num(a), np.nan_to_num(a, nan=k, posinf=9, neginf=-1.5)", "012", REAL),
    ("np.diag(a, k), np.diag(a)", "123", EVERY),
    ("np.diagonal(a, k)", "123", EVERY),
    ("np.triu(a), np.tril(a, k)", "123", EVERY),
    ("np.maximum.reduce(a), np.fmin.reduce(a, -1), np.logical_or.reduce(a, axis=None)", "12", REAL),
    ("np.maximum.accumulate(a), np.fmin.accumulate(a, -1), np.add.accumulate(a)", "12", REAL),
    ("np.add.outer(a, v), np.less.outer(v, a)", "012", REAL),
    ("a.flat[k], a.item(k), len(a.flat), a.flat[1:k]", "012", EVERY),
    ("a.item(k, 0), a.item((0, k))", "2", REAL),
    ("int(a), float(a), a.dtype.type(k > 0)", "0", REAL),
    ("a.flags.c_contiguous, a.flags.f_contiguous, a[::2].flags.c_contiguous, a.T.flags.c_contiguous", "123", REAL),
    ("np.isscalar(a), np.isscalar(k), np.iscomplexobj(a), np.issubdtype(a.dtype, np.integer)", "01", EVERY),
    ("np.zeros(1, np.result_type(a, np.int8, 1.0)), np.zeros(1, np.result_type(a.dtype, k))", "1", EVERY),
    ("sum(np.concatenate((a, np.ones((1,) + a.shape[1:], a.dtype)))), len(a)", "23", EVERY),
    ("min(a), max(a)", "12", REAL),
    ("any(a), all(a), any(a.flat)", "12", REAL),
]
ROUNDED = [
    ("np.cross(np.repeat(a[..., :1], 3, -1) * np.arange(3), np.stack((b, b, b * b), -1)[..., 0, :])", "12", NUMBERS),
    ("np.cross(a, (1, k, 2.5)) if a.shape[-1] != 2 else a * 1.0 + np.float64(0)", "12", NUMBERS),
    ("np.linalg.norm(a)", "0123", EVERY),
    ("np.linalg.norm(a, 1), np.linalg.norm(a, 3), np.linalg.norm(a, np.inf), np.linalg.norm(a, 0)", "1", EVERY),
    ("np.linalg.norm(a, k, axis=-1), np.linalg.norm(a, axis=0, keepdims=True)", "12", REAL),
    ("np.linalg.norm(a, 'fro', (0, 1)), np.linalg.norm(a, -np.inf, 1)", "23", EVERY),
    ("np.average(a), np.average(a, weights=b)", "012", REAL),
    ("np.average(a, 0, np.arange(len(a)) + k), np.average(a, -1, b)", "123", REAL),
    ("np.cov(a, b + 1) + 1e4, np.corrcoef(a, b[k // 4 :]) + 2", "1", REAL),
    ("np.trace(a), a.trace(k)", "23", EVERY),
    ("np.add.reduce(a), np.multiply.reduce(a[:3], axis=0)", "12", REAL),
]
LOOPS = [
    "for x in a.flat: out[n] = x; n += 1",
    "for i in np.ndindex(a.shape): out[n] = a[i] + sum(i); n += 1",
    "for i in np.ndindex(k, 2): out[i[0]] += i[1]",
    "for i, x in np.ndenumerate(a): out[n] = x * hash(i) % 7; n += 1",
    "for n, (x, y) in enumerate(zip(a.flat, b.flat)): out[n] = x > y",
    "for n in range(k, a.size + k): a.flat[n] += b.flat[-n // 2]",
]


@pytest.fixture(autouse=True)
def only_native(monkeypatch):
    """A routine that refused would be replaced by a call to NumPy, and NumPy compared with itself."""
    monkeypatch.setattr(Site, "apply_or_call", Site.apply)


def sample(rng, shape, dtype, special):
    a = rng.integers(0 if dtype == "uint8" else -6, rng.choice([7, 100]), shape)
    if dtype == "bool":
        return np.asarray(a % 2 == 0)
    a = np.asarray(a / 2 if dtype[0] in "fc" else a).astype(dtype)
    if dtype[0] == "c":
        a += 1j * rng.integers(-3, 4, shape)
    if special and dtype[0] == "f":
        a[...] = np.where(rng.random(shape) < 0.3, rng.choice([np.nan, np.nan, np.inf, -np.inf], shape), a)
    return a


def arguments(seed, shape, dtype, form):
    rng, special = np.random.default_rng(seed), seed % 2
    a, b = (FORMS[form](sample(rng, shape, dtype, special)) for _ in "ab")
    v = sample(rng, (rng.choice([0, 1, 3, 20, 20]),), dtype, special)
    return a, b, v, np.sort(v), int(rng.integers(-3, 5))


def alike(x, y, rounded):
    if type(x) is not type(y):
        return False
    if type(x) in (tuple, list):
        return len(x) == len(y) and all(alike(p, q, rounded) for p, q in zip(x, y, strict=True))
    if x is None or isinstance(x, type):
        return x is y
    x, y = np.asarray(x), np.asarray(y)
    if (x.dtype, x.shape) != (y.dtype, y.shape):
        return False
    if rounded and x.dtype.kind in "fc":
        return np.allclose(x, y, 64 * np.finfo(x.dtype).eps, 0, equal_nan=True)
    return np.array_equal(x, y, equal_nan=True)


def check(function, ranks, dtypes, rounded, count, seed):
    """On `count` of the signatures, each with every shape of its rank."""
    compiled = hussar.jit(function)
    signatures = list(itertools.product(dtypes, ranks, FORMS))
    random.Random(seed).shuffle(signatures)
    for dtype, rank, form in signatures[:count]:
        for n, shape in enumerate([shape for shape in SHAPES[int(rank)] for _ in range(6)]):
            theirs, ours = (arguments(n, shape, dtype, form) for _ in range(2))
            expected, actual = outcome(function, *theirs), outcome(compiled, *ours)
            assert alike(expected, actual, rounded), f"{arguments(n, shape, dtype, form)}\n{expected}\n{actual}"
            assert alike(theirs, ours, False)


COUNTS = [1, pytest.param(6, marks=pytest.mark.everywhere)]


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("row", one_in(2, EXACT + ROUNDED), ids=lambda row: row[0])
def test_expression(row, count):
    text, ranks, dtypes = row
    check(formula(text, "a, b, v, s, k"), ranks, dtypes, row in ROUNDED, count, zlib.crc32(text.encode()) + count)


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("loop", LOOPS)
def test_loop(loop, count):
    function = define(f"def f(a, b, v, s, k):\n out, n = np.zeros(400), 0\n {loop}\n return out")
    check(function, "0123", ["float64", "int64"], False, count, zlib.crc32(loop.encode()) + count)


def test_sorting_at_every_length_and_in_hard_orders():
    function = hussar.jit(formula("np.sort(a), np.argsort(a), np.partition(a, k), np.argpartition(a, k)", "a, k"))
    stable = hussar.jit(formula("np.sort(a, kind='stable'), np.argsort(a, stable=True)", "a"))
    rng = np.random.default_rng(0)
    for n in [*range(1, 140), 1000, 4097, 20001]:
        ramp = np.arange(n, dtype=float)
        for a in (
            rng.random(n),
            ramp,
            -ramp,
            ramp % 3,
            np.sin(ramp) * 0,
            np.minimum(ramp, n - ramp),
            np.sin(ramp) // 0.1,
        ):
            k = int(rng.integers(n))
            ordered, order, parted, parting = function(a, k)
            assert np.array_equal(ordered, np.sort(a)) and np.array_equal(a[order], ordered)
            assert [x.tobytes() for x in stable(a)] == [x.tobytes() for x in stable.py_func(a)]
            assert np.array_equal(np.sort(parted), ordered) and np.array_equal(np.sort(parting), ramp)
            for x in (parted, a[parting]):
                assert x[: k + 1].max() == ordered[k] == x[k] == x[k:].min()


def test_hash():
    function = hussar.jit(formula("hash(x), hash((x, 1, (2.5, x))), hash(())", "x"))
    rng = np.random.default_rng(0)
    floats = [0.0, -0.0, -1.0, 0.5, 5e-324, np.inf, -np.inf, *rng.integers(0, 0x7FF << 52, 200).view(float).tolist()]
    integers = [0, -1, -2, 2**61 - 1, 2**61, -(2**61), 2**63 - 1, -(2**63)]
    for x in [*floats, *integers, True, np.uint64(2**64 - 1), np.float32(-0.1), np.int8(-1), 1.5 - 2e30j]:
        assert function(x) == function.py_func(x)


@pytest.mark.parametrize("text", ["a.sort()", "a.partition(0)", "operator.setitem(a.flat, 0, 1)"])
def test_a_read_only_array_is_not_written(text):
    a = np.array([2.0, 1.0])
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        hussar.jit(formula(text, "a"))(a)
    assert a.tolist() == [2, 1]


def test_views_share_memory_and_copies_do_not():
    views = "np.flip(a), np.fliplr(a), np.diag(a), np.diff(a, 0)"
    copies = "np.take(a, 0, 0), np.tile(a, 1), np.roll(a, 0), np.concatenate((a,)), np.nan_to_num(a), a.flat[:]"
    a, function = np.arange(6).reshape(2, 3), formula(f"{views}, {copies}", "a")
    ours, theirs = (
        [(np.shares_memory(a, x), x.flags.writeable) for x in f(a)] for f in (hussar.jit(function), function)
    )
    assert ours == theirs


def test_a_result_is_not_changed_by_later_stores():
    function = define("""
        def f(a):
            results = np.diff(a), np.cross(a, a[::-1]), np.isclose(a, 1), np.take(a, [0, 1]), np.triu(a), a.flat[1:]
            a[:] = np.roll(a, 1)
            a[:] = np.flip(a)
            return results, a
    """)
    assert alike(hussar.jit(function)(np.array([1.0, 5, 2])), function(np.array([1.0, 5, 2])), False)


@pytest.mark.parametrize(
    "text",
    [
        "np.concatenate(parts), np.hstack(parts), np.concatenate(parts, axis=None)",
        "np.stack(rows, 1), np.vstack(rows), np.column_stack(rows), np.array(rows)",
        "np.stack(parts)",
        "np.sort(items), np.diff(items), np.median(items), np.append(items, 1), np.searchsorted(items, 2)",
        "np.hstack(items), np.take(a, items), np.repeat(items, items), np.isin(a, items), np.bincount(items)",
    ],
)
def test_lists_made_at_run_time(text):
    function = define(f"""
        def f(a, n):
            parts, rows, items = [a[:k] for k in range(n)], [a * k for k in range(n)], [k for k in range(n)]
            return {text}
    """)
    compiled, a = hussar.jit(function), np.array([3.0, 1, 2, 7])
    for n in (1, 2, 4):
        assert alike(outcome(function, a, n), outcome(compiled, a, n), False)


@pytest.mark.parametrize(
    "text",
    [
        "np.sort(a * 1j), np.sort(a * 1j), np.sort(a)",
        "np.unique(a, return_counts=True), np.median(a, keepdims=True), np.diff(a, prepend=0)",
        "np.linalg.norm(a, 1), np.roll(a, (1, 2), (0, 1)), np.concatenate((a, a), axis=k), np.take(a, 9, mode='clip')",
    ],
)
def test_what_a_routine_refuses_is_left_to_numpy(text, monkeypatch):
    monkeypatch.undo()
    function, a = formula(text, "a, k"), np.array([[3.0, 1, 2], [7, 1, 0]])
    assert alike(hussar.jit(function)(a, 1), function(a, 1), False)


def test_small_linear_systems_and_those_left_to_numpy():
    function = formula("np.linalg.det(a), np.linalg.inv(a), np.linalg.solve(a, b)", "a, b")
    compiled, rng = hussar.jit(function), np.random.default_rng(0)
    odd = [np.ones((2, 2)), np.ones((2, 3)), np.arange(9.0).reshape(3, 3) / 7, np.eye(3) * 1e200, np.eye(2) * np.nan]
    for a in [*[rng.normal(size=(n, n)) for n in range(11)], np.eye(3)[::-1].copy(), *odd]:
        for b in (rng.normal(size=len(a)), np.ones(len(a) + 1)):
            expected, actual = outcome(function, a, b), outcome(compiled, a, b)
            if isinstance(expected, type):
                assert actual is expected
            else:
                assert all(np.allclose(x, y, 1e-10, 1e-12, True) for x, y in zip(expected, actual, strict=True))


@pytest.mark.parametrize(
    ("left", "right"),
    [("int8", "int64"), ("float32", "float64"), pytest.param("uint64", "uint64", marks=pytest.mark.everywhere)],
)
def test_looking_up_among_few_and_many_and_far_apart(left, right):
    function = formula("np.isin(a, v), np.unique(v), np.unique(a), np.searchsorted(np.sort(v), a, 'right')", "a, v")
    compiled, rng = hussar.jit(function), np.random.default_rng(0)
    for n, count, scale in itertools.product((5, 1100), (2, 20, 300), (1, 2**57 + 1)):
        a, v = ((rng.integers(-40, 40, size) * scale).astype(t) for size, t in ((n, left), (count, right)))
        if left == "float32":
            a[::7], v[::5] = np.nan, np.nan
        assert alike(function(a, v), compiled(a, v), False)


def test_interpolating_at_sorted_keys():
    function = formula("np.interp(x, xp, fp)", "x, xp, fp")
    compiled, rng = hussar.jit(function), np.random.default_rng(0)
    for count in (1, 2, 5, 400):
        xp, fp = np.sort(rng.integers(0, 300, count)) / 4, rng.choice([0.1, 1, 7, -3.3, np.inf], count)
        x = np.sort(rng.integers(-10, 700, 300)) / 8
        assert alike(function(x, xp, fp), compiled(x, xp, fp), False)


def test_selection_sorts_what_is_left_after_poor_pivots():
    def adverse(n):
        """Each round's three samples are the least keys that are left."""
        places, keys, start = list(range(n)), np.full(n, float(n)), 0
        while n - start > 20:
            quarter = (n - start) >> 2
            samples = [places[k] for k in (start + quarter, start + 2 * quarter, n - quarter)]
            keys[samples] = np.minimum(keys[samples], start + np.arange(3) / 2)
            pivot = np.median(keys[samples])
            for passes in (np.less, np.less_equal):
                for i in range(start, n):
                    key = keys[places[i]]
                    places[i], places[start] = places[start], places[i]
                    start += passes(key, pivot)
        return np.where(keys == n, n + np.random.default_rng(0).random(n), keys)

    a = adverse(200)
    parted, parting = hussar.jit(formula("np.partition(a, 150), np.argpartition(a, 150)", "a"))(a)
    assert np.array_equal(parted[40:], np.sort(a)[40:]) and np.array_equal(a[parting], parted)
