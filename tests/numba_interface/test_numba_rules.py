"""Rules of Numba's own: for signatures, classes, slices, literal lists, and what some functions take."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided

import hussar
import hussar.numba as numba
from hussar.numba.np.extensions import cross2d

POINT = np.dtype([("x", "f8"), ("n", "i4")])


def test_a_signature_takes_records_of_any_class_and_those_that_extend_them():
    first = numba.njit((numba.from_dtype(POINT)[:],))(lambda points: points[0].x)
    count = numba.njit((numba.from_dtype(POINT),))(lambda point: point.n)
    points = np.ones(3, POINT)
    assert first(points) == first(points.view(np.recarray)) == count(points.view(np.recarray)[0]) == 1
    assert count(np.array([(1.0, 7, 2.0)], [*POINT.descr, ("more", "f8")])[0]) == 7
    for other in ([("x", "f8")], [("n", "i4"), ("x", "f8")], [("x", "f8"), ("n", "u4")]):
        with pytest.raises(TypeError, match="No matching definition"):
            count(np.ones(1, other)[0])


def test_a_function_that_is_always_inlined_pays_no_heed_to_its_signature():
    inlined = numba.njit("float32(float32)", inline="always")(lambda x: x)
    called = numba.njit("float32(float32)")(lambda x: x)
    rounded = float(np.float32(0.1))
    assert (*numba.njit(lambda x: (inlined(x), called(x)))(0.1), inlined(0.1)) == (0.1, rounded, rounded)


def test_a_function_that_is_always_inlined_has_its_callers_options_and_constants():
    @numba.njit(inline="always", locals={"y": numba.float32})
    def inverse(is_array, x):
        y = x[0] if is_array else x
        return 1 / y

    f = numba.njit(lambda x: (inverse(False, x), inverse(True, np.zeros(1))), error_model="numpy")
    assert f(0.1) == (1 / 0.1, np.inf)
    with pytest.raises(numba.TypingError):
        numba.njit(lambda x: inverse(True, x))(0.1)


def test_large_ints_are_unsigned():
    f = numba.njit(lambda x, pair: (x >> 1, pair[0] + pair[0]))
    assert f(2**64 - 1, (2**63 + 1, 0)) == (2**63 - 1, 2)
    assert f(-1, (1, 0)) == (-1, 2)
    assert f.signatures[0] == (numba.uint64, numba.types.Tuple([numba.uint64, numba.int64]))
    assert numba.njit("uint64(uint64)")(lambda x: x)(2**63) == 2**63
    assert numba.njit("float64(float64)")(lambda x: x)(10**30) == 1e30
    with pytest.raises(OverflowError):
        f(2**64, (1, 0))


def test_isinstance_and_identity_go_by_numbas_types():
    @numba.njit
    def f(x):
        y = x if x else None
        classes = isinstance(x, int), isinstance(x, (str, np.float64)), isinstance(x, numba.types.Integer)
        return *classes, isinstance(y, int), x is np.int64(1)

    assert f(np.int64(1)) == (True, False, True, True, True)
    assert f(0) == (True, False, True, False, False)
    assert f(np.int32(1)) == (False, False, True, False, False)
    assert f(1.0) == (False, True, False, False, False)
    assert f(True) == (False,) * 5


def test_the_bounds_of_a_slice_are_ints():
    bounds = numba.njit(lambda s: (s.start, s.stop, s.step))
    assert bounds(slice(None)) == (0, 2**63 - 1, 1)
    assert bounds(slice(None, None, -2)) == (2**63 - 1, -(2**63), -2)


def test_a_list_of_mixed_items_can_only_be_read():
    @numba.njit
    def f(x):
        items = ["a", x]
        return len(items), items[0], items[1]

    assert f(2.5) == (2, "a", 2.5)
    with pytest.raises(hussar.CompileError, match="append"):
        numba.njit(lambda x: ["a", x].append(1))(2)


def test_cross_products_in_the_plane():
    a, b = np.array([[1, 2], [3, 5]]), np.array([4.0, 5.0, 6.0])
    mixed, plane = numba.njit(lambda a, b: (np.cross(a, b), cross2d(a, b[:2])))(a, b)
    assert mixed.tolist() == np.cross(np.pad(a, ((0, 0), (0, 1))), b).tolist()
    assert plane.tolist() == [-3.0, -5.0]


def test_as_strided_stays_within_its_array():
    windows = numba.njit(lambda a, n, step: as_strided(a, (n, 3), (step, a.strides[0])))
    a = np.arange(6.0)
    assert windows(a, 4, 8).tolist() == windows.py_func(a, 4, 8).tolist()
    for n, step in [(5, 8), (2, -8), (-1, 8), (2**40, 2**40)]:
        with pytest.raises(ValueError, match="outside"):
            windows(a, n, step)


def test_a_gufunc_of_numbers_has_the_methods_of_a_ufunc():
    @numba.guvectorize("(),()->()", identity=0)
    def add(x, y, out):
        out[0] = x + y

    assert (add.signature, add.reduce(np.arange(5)), add.reduce(np.arange(0))) == (None, 10, 0)


def test_forceobj_leaves_a_ufunc_to_python_if_need_be():
    @numba.guvectorize(["(int32[:], int32, int32[:])"], "(n),()->(n)", forceobj=True)
    def shifted(x, y, out):
        out[:] = [int(str(each).zfill(3)) + y for each in x.tolist() if object()]

    assert shifted(np.arange(3, dtype=np.int32), 3).tolist() == [3, 4, 5]


def test_a_stencil_follows_constants_and_checks_its_arrays():
    @numba.stencil
    def ahead(a, b):
        reach = 2
        return a[reach] + b[0]

    assert ahead(np.arange(4), np.arange(4)).tolist() == [2, 4, 0, 0]
    with pytest.raises(ValueError, match="at least as long"):
        ahead(np.arange(4), np.arange(3))


@pytest.mark.everywhere
def test_interp_searches_as_numpy_does_among_points_out_of_order():
    f, rng = numba.njit(lambda x, xp, fp: (np.interp(x, xp, fp), np.interp(x[0], xp, fp))), np.random.default_rng(0)
    for count in (1, 4, 5, 40, 900):
        x, xp, fp = rng.random(50), rng.random(count), rng.random(count)
        xp[0], xp[-1], x[3] = 0.1, 0.9, np.nan
        for points in (xp, np.sort(xp)):
            np.testing.assert_equal(f(x, points, fp), f.py_func(x, points, fp))


def test_a_quantile_is_a_float():
    f = numba.njit(lambda a: (np.quantile(a, 1), np.nanquantile(a, q=0)))
    assert repr(f(np.array([3, 5, 4]))) == "(5.0, 3.0)"


def test_literally_makes_constants_of_the_arguments_that_need_it():
    pick = numba.njit(lambda items, k, step: (items[numba.literally(k)], step + 1))
    outer = numba.njit(lambda items, k: pick(items, k, 0)[0])
    items = (4, 2.5, "s")
    assert [pick(items, k, step) for step in (1, 2) for k in (0, 2)] == [(4, 2), ("s", 2), (4, 3), ("s", 3)]
    assert len(pick.signatures) == 2
    assert [outer(items, 1), outer(items, k=2)] == [2.5, "s"]


def test_an_overload_can_ask_for_a_literal():
    def power(x, n):
        pass

    @numba.extending.overload(power)
    def choose(x, n):
        if not isinstance(n, numba.types.Literal):
            return lambda x, n: numba.literally(n)
        return (lambda x, n: x * x) if n.literal_value in (2, "two") else (lambda x, n: x * x * x)

    inner = numba.njit(lambda x, n: power(x, n))
    assert [inner(5, 2), inner(5, 3), inner(4, 2), inner(3, "two")] == [25, 125, 16, 9]
    assert numba.njit(lambda x, n: (inner(x, 3), inner(x, n)))(5, 2) == (125, 25)
    with pytest.raises(hussar.CompileError, match="needs a constant"):
        numba.njit(lambda a: power(2, len(a)))(np.ones(2))


def test_a_record_type_is_made_of_its_fields():
    types = numba.types
    struct = types.Record.make_c_struct([("n", types.int8), ("xs", types.NestedArray(types.float64, (2,)))])
    dtype = np.dtype([("n", "i1"), ("xs", "f8", 2)], align=True)
    assert struct == numba.from_dtype(dtype)
    assert numba.njit((struct,))(lambda r: r.xs.sum() + r.n)(np.ones(1, dtype)[0]) == 3
    fields = [("x", {"type": types.float64, "offset": 0}), ("n", {"type": types.int32, "offset": 8})]
    assert types.Record(fields, 12, False) == numba.from_dtype(POINT)


def test_an_entry_point_takes_an_array_that_is_in_both_orders():
    by_columns = (numba.float64[::1, :],)
    last = numba.njit(by_columns)(lambda a: a[-1, 0]).overloads[by_columns].entry_point
    assert last(np.arange(3.0).reshape(3, 1)) == 2
    with pytest.raises(TypeError, match="memory order"):
        last(np.ones((3, 2)))
