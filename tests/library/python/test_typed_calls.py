"""NumPy's long tail, and arrays from outside of the function, against NumPy."""

import random
import sys
import time
import warnings

import numpy as np
import pytest
from frontend.oracle import agree, define, formula, needs_numpy_2, outcome

import hussar
from hussar.library.python.typed_calls.functions import typed_functions


def arguments(n=5):
    rng = np.random.default_rng(n)
    return rng.random(n), rng.random((n, n)) + np.eye(n) * n, rng.integers(0, n, n), 2


CALLS = """
    np.linalg.tensorsolve(m, v), np.linalg.inv(m.T[None]), np.linalg.cholesky(m), np.linalg.pinv(m[::2])
    np.linalg.eigh(m)[0], np.linalg.qr(m)[1], np.linalg.svd(m)[2], np.linalg.lstsq(m, v, rcond=None)[2]
    np.linalg.slogdet(m), np.linalg.eigh(m).eigenvalues
    np.linalg.matrix_power(m, n), np.linalg.matrix_rank(m), np.linalg.eigvals(np.triu(m)), np.roots(v[:2])
    np.fft.fft(v), np.fft.irfft(np.fft.rfft(v, 4096)), np.fft.fft2(m), np.fft.fftfreq(n, 0.5)
    np.quantile(v, 0.3), np.quantile(m, v, axis=0), np.percentile(v, [25, 75]), np.nanmedian(m, 1), np.median(k)
    np.unique(k, return_counts=True), np.histogram(v, n), np.histogram(v, bins=np.sort(v)), np.bincount(k, v)
    np.interp(0.5, np.sort(v), v), np.convolve(v, k, "same"), np.cov(m), np.corrcoef(m, v), np.polyfit(v, v, 1)
    np.einsum("ij,j->i", m, v), np.pad(m, ((1, n), (0, 2)), mode="edge"), np.roll(m, n, axis=1), np.kron(k, m)
    np.take_along_axis(v, k, 0), np.average(v[:2], weights=(1, 2)), np.dsplit(m[None], [2])[1]
    np.add.reduce(m), np.multiply.outer(v, k), np.spacing(v), np.gradient(m)[1], np.isin(k, [1, n])
    m.trace(), m.compress(v > 0.5, 0), k.choose((0, 1, 2, 3, 4, 5, 6)), np.max(v, initial=0.7), np.sum(k, where=v > 0.5)
    np.put(v, k, 7), np.copyto(m, v, where=v > 0.5), np.fill_diagonal(m, n), k.partition(n), np.add.at(v, k, 1)
    np.nan_to_num(v, False) is v, np.nan_to_num(w := v + 1, False) is w, np.nan_to_num(v) is v
    v + 1, np.take(k, k, out=k) is k, np.putmask(v, v > 0.5, 0), v + 1
    np.linalg.inv(np.zeros((n, n)))
    np.quantile(v, n)
    np.median(v[:0]), np.nanmedian(v * np.nan), np.cov(v[:1])
"""


@needs_numpy_2
@pytest.mark.parametrize("text", [line.strip() for line in CALLS.strip().splitlines()])
def test_agrees_with_numpy(text):
    agree(formula(text, "v, m, k, n"), [arguments, lambda: arguments(7)])


@pytest.mark.parametrize("dtype", [np.int32, np.float32, np.complex64])
def test_the_type_follows_the_arguments(dtype):
    f = formula("np.linalg.inv(m), np.convolve(m[0], m[:, 1]), np.linalg.eigvalsh(m)", "m")
    agree(f, [(arguments()[1].astype(dtype),)])


def test_a_view_stays_one():
    f = define("""
        def f(m, n):
            made = m * 2
            np.rot90(m, n)[0] = -1
            return np.rot90(made, n), np.rot90(m, n).sum()
    """)
    agree(f, [lambda n=n: (arguments()[1], n) for n in range(4)], lambda a, b: all(map(np.allclose, a, b)))


def test_a_type_that_depends_on_values_raises():
    f = hussar.jit(formula("np.roots(x)", "x"))
    assert sorted(f(np.array([1.0, -3, 2]))) == pytest.approx([1, 2])
    with pytest.raises(ValueError, match=r"np.roots returned complex128.*depends on the values"):
        f(np.array([1.0, 0, 1]))


def test_no_warning_is_issued_and_the_filters_are_left_alone():
    f = hussar.jit(formula("np.cov(x), np.linalg.det(np.eye(3) * 1e200)", "x"))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        before = list(warnings.filters)
        assert repr(f(np.ones(1))) == repr((np.array(np.nan), np.float64(np.inf)))
        assert warnings.filters == before


@pytest.mark.parametrize(
    "text, problem",
    [
        ("np.save(path, x)", "not supported"),
        ("x.tofile(path)", "not supported"),
        ("np.seterr('raise')", "not supported"),
        ("np.apply_along_axis(touch, 0, x)", "Only NumPy's own functions"),
        ("np.diff(list(x), 0, prepend=1)", "not supported"),
        ("np.linalg.pinv(x)", "raises LinAlgError"),
    ],
)
def test_what_is_refused_is_never_tried(text, problem, tmp_path):
    path, errors = tmp_path / "x.npy", np.geterr()
    with pytest.raises(hussar.CompileError, match=problem):
        hussar.jit(formula(text, "x", path=str(path), touch=lambda row: path.touch()))(np.ones(2))
    assert not path.exists() and np.geterr() == errors


def test_references_stay_flat():
    f = hussar.jit(formula("np.linalg.solve(np.rot90(m), np.roll(v + 1, 1))", "m, v"))
    (v, m, *_), singular = arguments(), np.zeros((5, 5))

    def counts(calls):
        for _ in range(calls):
            f(m, v)
            with pytest.raises(np.linalg.LinAlgError):
                f(singular, v)
        return [sys.getrefcount(x) for x in (m, v, singular)]

    assert counts(1) == counts(200)


def test_an_outer_array_is_live():
    table, log = np.full((2, 3), 5.0), np.zeros(1, np.int32)
    source = """
        def row(i, of=table):
            return of[i]

        def f(i):
            for _ in range(2):
                pair[1][0] += 1
            return table, row(i).sum()
    """
    f = hussar.jit(define(source, table=table, pair=(1, log)))
    assert f(1)[0] is table and log[0] == 2
    table[1] = 1
    assert f(1)[1] == 3
    table.resize((400, 2), refcheck=False)
    assert f(399)[1] == 0 and f(1)[1] == 6
    table.resize(3, refcheck=False)
    with pytest.raises(TypeError, match="`table` is no longer"):
        f(0)


def facts(result, *arguments):
    """All that a program can see of the arrays in a result."""
    if isinstance(result, tuple | list):
        return type(result), [facts(item, *arguments) for item in result]
    if not isinstance(result, np.ndarray):
        return repr(result)
    flags = result.flags
    aliases = [(result is x, np.shares_memory(result, x)) for x in arguments]
    return repr(result), flags.c_contiguous, flags.f_contiguous, flags.writeable, aliases


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "text, make",
    [
        ("np.linalg.matrix_power(m, n)", lambda m: m.T),
        ("np.linalg.matrix_power(m, n)", read_only),
        ("np.delete(m, np.arange(n), axis=1), np.fft.fft(m, axis=n % 2)", np.copy),
        ("np.pad(m, n, mode='edge'), np.nan_to_num(m, n > 0, 0.0, 1.0)", lambda m: m.T[::-1]),
        ("np.polyder(m, n), np.trim_zeros(m)", lambda m: read_only(m[:, 0])),
        ("np.dsplit(m[None], n + 1), np.array_split(m, np.arange(n), n % 2)", read_only),
    ],
)
def test_a_result_keeps_its_order_and_what_it_shares(text, make):
    f = formula(text, "m, n")
    compiled = hussar.jit(f)
    for n in range(4):
        m = make(arguments(12)[1])
        assert facts(compiled(m, n), m) == facts(f(m, n), m)


def test_an_inferred_type_converts_nothing():
    f = hussar.jit(formula("random.vonmisesvariate(np.float32(1), kappa)", "kappa", random=random))
    assert type(f(1.0)) is type(f.py_func(1.0)) is not float
    with pytest.raises(ValueError, match=r"returned float, where compiled code expects np\.float"):
        f(0.0)


@pytest.mark.parametrize(
    "text",
    [
        "g.choice(3, p=[0.2, 0.3, 0.5]), g.choice(5, p=(x, x, 0.25, x, 0.0))",
        "np.random.choice(3, p=[x, 0.7 - x, 0.3]), g.multinomial(n, [x, x, 0.5]), g.choice(n, p=[1 / n] * n)",
        "g.choice(1000, 10, replace=False), g.choice(n, 10, replace=False), g.hypergeometric(100, 200, 10)",
        "random.randrange(10, 1000, 5), np.random.randint(10, 100, dtype=np.uint8), g.uniform(5.0, x + 9, 100)",
        "g.triangular(x, 5.0, x + 9), g.multivariate_normal([0, 0], ((1, x), (x, 1)), method='cholesky')",
        "g.permutation([[1, 2], [3, n]]), g.choice([[1, 2], [3, n]]), g.choice((x, 2)), g.zipf(np.full(2, 3.0))",
    ],
)
def test_constants_and_lists_do_not_defeat_the_trial(text):
    f, results = formula(text, "g, x, n", random=random), []
    for function in (f, hussar.jit(f)):
        random.seed(1)
        np.random.seed(1)
        results.append(repr(function(np.random.default_rng(1), 0.25, 20)))
    assert results[0] == results[1]


@pytest.mark.everywhere
def test_no_typed_function_changes_a_list():
    """A typed call passes a copy of a list, so the change would be lost."""
    for name, function in typed_functions().items():
        for rest in [(), (1,), ([1, 0],), (0, 1), ([1], [0])]:
            for items in ([2, 1], [[2, 0], [1, 1]]):
                before = repr(items)
                outcome(function, items, *rest)
                assert repr(items) == before, name


def test_a_ufunc_of_another_package_is_a_typed_call():
    from numpy._core._rational_tests import gcd
    from numpy._core._umath_tests import inner1d

    def f(x, k):
        return inner1d(x * 2, x), gcd(k, k + 6), gcd(k[1], k[2])

    x, k = np.arange(5.0), np.arange(5)
    assert repr(hussar.jit(f)(x, k)) == repr(f(x, k))


def test_the_clocks_can_be_read():
    @hussar.jit
    def wait(seconds):
        start, deadline = time.monotonic_ns(), time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            pass
        return time.monotonic_ns() - start

    assert type(waited := wait(0.002)) is int and waited > 0
