"""`vectorize` and `guvectorize`, against NumPy's own ufuncs and the plain functions."""

import gc
import math
import pickle
import traceback
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hussar

GRID = np.arange(1.0, 1201.0).reshape(2, 600)


@hussar.vectorize(["i4(i4, i4)", "f4(f4, f4)", "f8(f8, f8)", "c16(c16, c16)"])
def minus(x, y):
    return x - y


@hussar.vectorize(identity=0)
def plus(x, y):
    return x + y


@hussar.vectorize(["f8(f8, f8)"], identity=0)
def picky(x, y):
    if y < 0:
        raise ValueError(f"negative: {y}")
    return x + y


@hussar.guvectorize(["(f8[:, :], f8[:], f8, f8[:], f8[:])"], "(m,n),(n),()->(m),()")
def product(a, x, scale, out, total):
    total[0] = 0
    for i in range(a.shape[0]):
        out[i] = scale * np.sum(a[i] * x)
        total[0] += out[i]


@hussar.guvectorize(["(f8[::1], f8[::1])"], "(n)->(n)")
def running(x, out):
    out[:] = np.cumsum(x)


def same(actual, expected):
    assert type(actual) is type(expected)
    assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("dtype", ["i4", "f4", "f8", "c16", ">f8"])
def test_broadcasting_and_layouts(dtype):
    a = GRID.astype(dtype)
    one = a[0, 3]
    for x, y in [
        (a, a[::-1]),
        (a, one),
        (one, a),
        (a.T, a[:, 0]),
        (a[:, ::3], a[:, :1]),
        (a[:0], one),
        (one, one),
        (a[0, :5], one),
    ]:
        same(minus(x, y), x - y)
        same(plus(x, y), x + y)


def test_out_where_and_casting():
    out = np.zeros((2, 600), "f4")
    assert minus(GRID, 1, out) is out
    assert plus(GRID, 1, out=out, where=GRID > 600) is out
    assert_array_equal(out, GRID + np.array([[-1], [1]]))
    same(minus([1.5], [1], dtype="f4"), np.array([0.5], "f4"))
    same(plus([1], [2], dtype="f4"), np.array([3], "f4"))
    same(hussar.vectorize(lambda x: x > 1)([2.0], dtype=bool), np.array([True]))
    a = GRID[0].copy()
    minus(a[1:], a[:-1], out=a[1:])
    assert (a == 1).all()
    with pytest.raises(TypeError, match="Cannot cast"):
        plus(GRID, 1, out=np.zeros((2, 600), int))
    for function in (plus, minus):
        for bad in ([np.array(["a"]), 1], [1], [1, 2, 3, 4], [], [None, 1]):
            with pytest.raises(TypeError):
                function(*bad)


def test_a_lazy_result_does_not_depend_on_earlier_calls():
    same(plus([1.5], 1), np.array([2.5]))
    same(plus([1], 1), np.array([2]))
    same(plus(np.ones(1, "f4"), 0.5), np.array([1.5], "f4"))
    assert "ll->l" in plus.types


def test_methods():
    for ours, theirs in ((plus, np.add), (minus, np.subtract)):
        for axis in (0, 1):
            same(ours.reduce(GRID, axis, keepdims=True), theirs.reduce(GRID, axis, keepdims=True))
            same(ours.accumulate(GRID, axis=axis), theirs.accumulate(GRID, axis=axis))
        same(ours.reduceat(GRID[0], [0, 7]), theirs.reduceat(GRID[0], [0, 7]))
        same(ours.outer(GRID[0], GRID[:, 0]), theirs.outer(GRID[0], GRID[:, 0]))
        a, b = np.zeros(3), np.zeros(3)
        ours.at(a, [0, 0, 2], 1.5)
        theirs.at(b, [0, 0, 2], 1.5)
        same(a, b)
    assert (plus.reduce(GRID, axis=None), plus.reduce(GRID[0, :0])) == (GRID.sum(), 0)
    assert hussar.vectorize(lambda x, y: x / y).reduce(np.array([1, 2, 4])) == 0.125


@pytest.mark.parametrize("length", [3, 30000])
def test_the_first_exception_propagates(length):
    y = np.ones((3, length))
    y[1, 1], y[2, 1] = -1, -2
    index = np.zeros(y.size, int)
    calls = [
        lambda: picky(1, y),
        lambda: picky(1, y[:, :-1].astype("f4")),
        lambda: picky.reduce(y, None),
        lambda: picky.reduce(y, 0),
        lambda: picky.accumulate(y, 1),
        lambda: picky.reduceat(y.ravel(), [0, 2]),
        lambda: picky.outer([1], y),
        lambda: picky.at(np.zeros(1), index, y.ravel()),
        lambda: picky(1, y, out=y.copy(), where=y < 2),
        lambda: hussar.jit(lambda y: picky(1, y)[0, 0])(y),
    ]
    for call in calls:
        with pytest.raises(ValueError, match=r"negative: -1\.0") as caught:
            call()
        assert traceback.extract_tb(caught.tb)[-1].name == "picky"


def test_threads_and_no_warnings():
    ratio = hussar.vectorize(lambda x: 1 / x if x else 0.0)
    x = np.arange(5000.0)

    def work(sign):
        with np.errstate(all="raise"):
            try:
                return picky(ratio(x), sign)[2]
            except ValueError:
                return None

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [1, -1] * 20)) == [1.5, None] * 20


@hussar.vectorize(["i8(i8)"])
def factorial(n):
    return 1 if n == 0 else n * factorial(n - 1)


def test_recursion():
    assert factorial(np.arange(6)).tolist() == [math.factorial(n) for n in range(6)]
    with pytest.raises(RecursionError):
        factorial(np.full(1000, -1))


def test_calls_from_compiled_code():
    def mixed(a, out):
        minus(a, 1, out)
        return plus(a, a[0]) * 2, minus(a[0, 0], a[1, 1]), plus(1, 2), out

    a = GRID.astype("f4")
    for ours, theirs in zip(hussar.jit(mixed)(a, a * 0), mixed(a, a * 0), strict=True):
        same(ours, theirs)
    fused = hussar.jit(lambda a: np.sum(plus(a, 1.0) * minus(a, 1.0)))
    assert fused(GRID) == np.sum(GRID**2 - 1)
    assert "heap.allocate" not in fused.inspect_ir()


def test_generalised():
    a, x = GRID.reshape(4, 3, 100), np.arange(200.0)
    for matrix, vector in ((a, x[:100]), (a[::-1, :, ::-1], x[::2]), (a[0].astype(int), x[:100])):
        out, total = product(matrix, vector, 2)
        same(out, 2 * matrix @ vector)
        same(total, out.sum(-1))
    for axis in (0, 1):
        same(running(GRID, axis=axis), np.cumsum(GRID, axis))
    with pytest.raises(ValueError, match="mismatch in its core dimension"):
        product(a, x, 1)


def test_generalised_without_signatures_and_with_errors():
    @hussar.guvectorize("(n),()->()")
    def pick(x, k, out):
        out[0] = np.sort(x)[k]

    assert pick(GRID, [0, -1], np.zeros(2, int)).tolist() == [1, 1200]
    with pytest.raises(IndexError, match="600"):
        pick(GRID, 600, np.zeros(2))
    with pytest.raises(TypeError, match="needs its outputs"):
        pick(GRID, 0)


def test_writing_to_inputs():
    def bump(x, out):
        x[0] += 1
        out[0] = x[0]

    narrow, frozen = np.zeros((2, 3), "f4"), np.frombuffer(bytes(24))
    declared = hussar.guvectorize("(f8[:], f8[:])", "(n)->()", writable_args=["x"])(bump)
    declared(narrow)
    assert narrow[:, 0].tolist() == [1, 1]
    with pytest.raises(ValueError, match="read-only"):
        declared(frozen)


@pytest.mark.parametrize("signature", ["(f8[:], f8[:])", "(f8[::1], f8[:])"])
def test_a_write_to_an_undeclared_input_arrives_or_raises(signature):
    @hussar.guvectorize(signature, "(n)->()")
    def clip_first(x, out):
        out[0] = x.sum()
        if x[0] > 5:
            x[0] = 5

    unaligned = np.frombuffer(bytearray(49), "f8", offset=1).reshape(2, 3)
    for x in (np.zeros((2, 3), "f4"), np.zeros((2, 3), ">f8"), np.zeros((2, 6))[:, ::2], unaligned):
        x[:] = [[9, 1, 1], [2, 1, 1]]
        assert clip_first(x).tolist() == [11, 4]
        assert x.tolist() == [[5, 1, 1], [2, 1, 1]]
    strided = np.full(6, 9.0)
    hussar.jit(lambda a: clip_first(a[::2]))(strided)
    assert strided[0] == 5
    assert clip_first(np.array([1, 2])) == clip_first(np.broadcast_to(1.0, 3)) == clip_first([1.0, 2.0]) == 3
    with pytest.raises(ValueError, match="changed its input 0, which is read-only"):
        clip_first(np.broadcast_to(9.0, 3))
    with pytest.raises(TypeError, match="changed its input 0, which was cast from int64 to float64"):
        clip_first(np.array([9, 1], np.int64))


def test_generalised_calls_from_compiled_code():
    def use(a, out):
        running(a, out)
        running(a[0, ::-1], out[1])
        return out + running(a), product(a, a[0], 2)[1]

    for ours, theirs in zip(hussar.jit(use)(GRID, GRID * 0), use(GRID, GRID * 0), strict=True):
        same(ours, theirs)
    with pytest.raises(ValueError, match="core dimension n"):
        hussar.jit(lambda a: running(a, np.zeros(2)))(GRID[0])


@pytest.mark.parametrize(
    ("decorator", "error", "message"),
    [
        (hussar.vectorize(["f8(f8)"]), TypeError, "each of 2 parameters"),
        (hussar.vectorize(["(f8, f8)"]), hussar.CompileError, "must return a number"),
        (hussar.vectorize(identity="one"), ValueError, "identity"),
        (hussar.guvectorize("(n)->m"), ValueError, "not a layout"),
        (hussar.guvectorize("(n),(n)->()"), TypeError, "a parameter for each"),
        (hussar.guvectorize(["(f8[:], f8)"], "(n)->()"), TypeError, "does not match"),
        (hussar.guvectorize("(n)->()", writable_args=["z"]), ValueError, "no parameter"),
    ],
)
def test_misuse(decorator, error, message):
    with pytest.raises(error, match=message):
        decorator(lambda x, y: None)


def test_pickling_and_lifetime():
    assert pickle.loads(pickle.dumps(plus)) is plus
    assert pickle.loads(pickle.dumps(hussar.vectorize("f8(f8, f8)")(_subtract)))(3, 1) == 2
    gc.collect()
    same(minus(np.ma.array([1.0, 2], mask=[0, 1]), 1).mask, np.array([False, True]))


def _subtract(x, y):
    return x - y


@hussar.vectorize
def add(x, y):  # not NumPy's, whatever its name
    return x + 10 * y


def test_pandas():
    pd = pytest.importorskip("pandas")
    x, y = pd.Series([1.0, 2], ["a", "b"]), pd.Series([3.0, 4], ["b", "a"])
    pd.testing.assert_series_equal(add(x, y), x + 10 * y)
    frame = pd.DataFrame({"u": x, "v": y})
    pd.testing.assert_frame_equal(minus(frame, 1), frame - 1)
    assert (plus.reduce(x), add.reduce(x)) == (3, 21)


def test_xarray():
    xr = pytest.importorskip("xarray")
    x, y = xr.DataArray([1.0, 2], dims="u"), xr.DataArray([3, 4, 5], dims="v")
    xr.testing.assert_identical(add(x, y), x + 10 * y)
    xr.testing.assert_identical(minus(xr.Dataset({"x": x}), 1), xr.Dataset({"x": x - 1}))
    assert_array_equal(xr.apply_ufunc(running, y, input_core_dims=[["v"]], output_core_dims=[["v"]]), [3, 7, 12])


def test_dask():
    da = pytest.importorskip("dask.array")
    chunked = da.from_array(GRID, chunks=(1, 600))
    for lazy, expected in ((add(chunked, 1), GRID + 10), (running(chunked), GRID.cumsum(1))):
        assert isinstance(lazy, da.Array)
        assert_allclose(lazy.compute(), expected)
