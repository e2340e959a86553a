"""Functions as values: in signatures, tuples and lists, and behind an address."""

import ctypes
import math
import pickle
import weakref

import numpy as np
import pytest

import hussar
import hussar.numba as numba
from hussar.numba import float64, int64, types

UNARY = float64(float64).as_type()


@numba.njit
def double(x):
    return 2 * x


@numba.njit("float64(float64)")
def square(x):
    return x * x


@numba.njit(float64(UNARY, float64))
def apply(f, x):
    return f(x)


def test_one_kernel_serves_every_function_of_a_signature():
    negate = numba.cfunc("float64(float64)")(lambda x: -x)
    assert [apply(f, 3) for f in (double, square, negate, math.floor)] == [6.0, 9.0, -3.0, 3.0]
    assert apply.signatures == [(UNARY, float64)]
    assert double.overloads[(float64,)].signature.return_type == float64
    assert numba.njit(lambda k: apply(double if k else square, 5.0))(0) == 25.0
    assert numba.njit(UNARY(UNARY))(lambda f: f)(negate) is negate


def test_a_function_that_does_not_fit_is_refused():
    with pytest.raises(hussar.CompileError, match=r"cannot be taken as a function\[np.float64\(np.float64\)\]"):
        apply(numba.njit(lambda x: (x, x)), 1.0)
    with pytest.raises(TypeError, match="No matching definition"):
        apply(numba.njit("int64(int64[:])")(lambda a: a[0]), 1.0)
    with pytest.raises(hussar.CompileError, match="cannot be called with"):
        numba.njit(float64(UNARY))(lambda f: f(1.0, 2.0))


@pytest.mark.everywhere
def test_arrays_and_exceptions_cross_a_pointer():
    vector = float64[:]

    @numba.njit(float64(types.UniTuple(vector(vector, int64).as_type(), 2), vector, int64), parallel=True)
    def total(steps, a, n):
        result = 0.0
        for i in numba.prange(n):
            b = a[1:]
            for step in steps:
                b = step(b, i)
            try:  # noqa: SIM105
                result += b[2]
            except IndexError:
                pass
            result += b.sum()
        return result

    @numba.njit
    def shifted(a, i):
        if i == 2000:
            raise ValueError("too far")
        return a + i

    steps, a = (shifted, numba.njit(lambda a, i: a[::2])), np.arange(5.0)
    assert total(steps, a, 2000) == sum(4.0 + 2 * i for i in range(2000))
    with pytest.raises(ValueError, match="too far"):
        total(steps, a, 2001)


def test_recursion_through_a_pointer_ends_in_an_error():
    @numba.njit
    def down(x):
        return 0.0 if x == 0 else 1 + apply(down, x - 1)

    assert apply(down, 50) == 50.0
    with pytest.raises(RecursionError):
        apply(down, -1)


def test_a_signature_with_a_function_is_pickled():
    assert pickle.loads(pickle.dumps(numba.njit(float64(UNARY))(lambda f: f(4.0))))(square) == 16.0


def test_a_list_of_compiled_functions():
    each = numba.njit(lambda functions, x: [f(x) for f in functions])
    assert each([double, square, double], 3.0) == [6.0, 9.0, 6.0]


def test_an_object_with_an_address():
    class Wrapped(types.WrapperAddressProtocol):
        def __init__(self, address):
            self.address = address

        def __wrapper_address__(self):
            return self.address

        def signature(self):
            return float64(float64)

    callback = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(lambda x: x + 0.5)
    assert apply(Wrapped(ctypes.cast(callback, ctypes.c_void_p).value), 1) == 1.5
    with pytest.raises(hussar.CompileError, match="must be a positive int"):
        apply(Wrapped(0), 1)


def test_a_typed_list_takes_the_signature_of_its_first_function():
    functions = numba.typed.List([square])
    functions.append(double)
    assert numba.njit(lambda functions, x: functions[1](functions[0](x)))(functions, 3) == 18.0
    assert functions[1] is double


@pytest.mark.everywhere
def test_the_arrays_of_a_typed_list_keep_their_counts_across_a_pointer():
    vector = float64[::1]
    rows = types.ListType(vector)

    @numba.njit(float64(vector(vector, int64).as_type(), types.none(rows).as_type(), rows))
    def total(choose, rotate, rows):
        result = 0.0
        for k in range(6):
            row = choose(rows[0], k)
            rotate(rows)
            result += row[0]
        return result

    @numba.njit
    def choose(a, k):
        for _ in range(k):
            a = a if k % 2 else a + 1
        return a

    arrays = [np.full(2, 10.0), np.full(2, 20.0)]
    held, before = numba.typed.List(arrays), list(map(weakref.ref, arrays))
    del arrays
    assert total(choose, numba.njit(lambda rows: rows.append(rows.pop(0))), held) == 96.0
    assert [row[0] for row in held] == [10.0, 20.0]
    del held
    assert [each() for each in before] == [None, None]
