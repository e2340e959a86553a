"""`cfunc`, pointers, and calls of ctypes functions."""

import ctypes
import math
import sys
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_uint8, c_void_p

import numpy as np
import pytest

import hussar
import hussar.numba as numba
from hussar import CompileError, carray, cfunc, jit

pytestmark = pytest.mark.linux
LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None
DOUBLES = POINTER(c_double)


def declared(name, result, *params):
    return CFUNCTYPE(result, *params)((name, LIBC))


@pytest.fixture
def unraisable(monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", lambda event: seen.append((event.exc_value, event.object.__name__)))
    return seen


@pytest.mark.everywhere
def test_scipy_takes_it():
    from scipy import LowLevelCallable, integrate, ndimage

    @cfunc("float64(float64, voidptr)")
    def power(x, data):
        return x ** carray(data, 1, np.float64)[0]

    @numba.cfunc(
        numba.intc(numba.types.CPointer(numba.f8), numba.intp, numba.types.CPointer(numba.f8), numba.types.voidptr)
    )
    def spread(values, count, result, data):
        window = numba.carray(values, (count,))
        result[0] = (window - window.min()).max()
        return 1

    exponent, image = ctypes.pointer(c_double(3)), np.random.default_rng(0).random((5, 6))
    assert integrate.quad(LowLevelCallable(power, ctypes.cast(exponent, c_void_p)), 0, 2)[0] == pytest.approx(4)
    filtered = ndimage.generic_filter(image, LowLevelCallable(spread.ctypes), 3)
    assert np.array_equal(filtered, ndimage.generic_filter(image, np.ptp, 3))


def test_narrow_types_and_pointers_to_pointers():
    @cfunc("uint8(boolean, uint8, float32, CPointer(CPointer(float64)))")
    def mixed(flag, byte, real, rows):
        return byte + int(real) + int(rows[1][2]) if flag and rows else 0

    rows = (DOUBLES * 2)(None, (c_double * 3)(0, 0, 5))
    assert (mixed(True, 200, 2.5, rows), mixed(False, 1, 1, rows), mixed(True, 1, 1, None)) == (207, 0, 0)
    assert CFUNCTYPE(c_uint8, c_int, c_int, ctypes.c_float, c_void_p)(mixed.address)(0x100, 1, 1, rows) == 0


def test_an_exception_is_reported_and_the_result_is_nan_or_zero(unraisable):
    def inverse(x):
        return 1 // int(x)

    assert math.isnan(cfunc("f8(f8)")(inverse)(0))
    assert (numba.cfunc("f8(f8)")(inverse)(0), cfunc("i4(i4)")(inverse)(0)) == (0, 0)
    assert [(type(error), name) for error, name in unraisable] == [(ZeroDivisionError, "inverse")] * 3


@jit
def depth(n):
    return depth(n - 1) + 1 if n else 0


def test_a_thread_that_python_does_not_know(unraisable):
    @cfunc("voidptr(CPointer(int64))")
    def work(numbers):
        try:
            numbers[1] = np.arange(3)[numbers[0]]
        except IndexError:
            numbers[1] = depth(numbers[0])
        raise KeyError(numbers[1])

    thread, numbers = c_size_t(), (ctypes.c_int64 * 2)(50, 0)
    assert declared("pthread_create", c_int, *[c_void_p] * 4)(ctypes.byref(thread), None, work, numbers) == 0
    assert declared("pthread_join", c_int, c_size_t, c_void_p)(thread, None) == 0
    assert [(type(error), error.args) for error, _ in unraisable] == [(KeyError, (50,))]


def test_calling_globals_and_arguments():
    library = ctypes.CDLL(None)
    library.cos.argtypes, library.cos.restype = [c_double], c_double
    sine, low_byte = declared("sin", c_double, c_double), CFUNCTYPE(c_uint8, c_uint8)(lambda x: x)

    @jit
    def both(f, x):
        return f(x), library.cos(x), low_byte(x + 510)

    assert both(sine, 1) == (math.sin(1), math.cos(1), 255)
    assert list(map(type, both(library.cos, 2))) == [float, float, int]
    library.labs.argtypes, library.labs.restype = [ctypes.c_long], ctypes.c_long
    assert both(library.labs, -300)[0] == 300
    library.labs.restype = c_uint8
    assert both(library.labs, -300)[0] == 44


def test_c_reads_and_writes_arrays():
    sort = declared("qsort", None, c_void_p, c_size_t, c_size_t, c_void_p)
    split = declared("modf", c_double, c_double, DOUBLES)
    show = declared("snprintf", c_int, c_void_p, c_size_t, c_char_p, c_double)

    @cfunc("intc(CPointer(float64), CPointer(float64))")
    def descending(x, y):
        return int(x[0] < y[0]) - int(x[0] > y[0])

    @jit
    def run(a, text):
        doubled, whole = a * 2, np.zeros(1)
        sort(a.ctypes.data, len(a), a.itemsize, descending)
        rest = split(2.75, whole.ctypes.data_as(DOUBLES)) + split(3.5, whole.ctypes)
        show(text.ctypes, len(text), b"%.2f", rest)
        return doubled + a, whole[0]

    text = np.zeros(5, np.uint8)
    total, whole = run(np.array([1.0, 3.0, 2.0]), text)
    assert (total.tolist(), whole, text.tobytes()) == ([5, 8, 5], 3, b"1.25\0")


def test_an_array_outlives_its_address():
    compare = declared("memcmp", c_int, c_void_p, c_void_p, c_size_t)

    @jit
    def differs(n):
        a, b = np.ones(n), np.ones(n)
        return compare(a.ctypes.data + 8, b.ctypes, 8 * n - 8), compare(np.ones(n).ctypes, np.zeros(n).ctypes, 8) != 0

    assert differs(1000) == (0, True)


def test_a_void_pointer_from_c_is_an_int_or_none():
    find, free = declared("memchr", c_void_p, c_void_p, c_int, c_size_t), declared("free", None, c_void_p)

    def after(a, byte, find=find):
        found = find(a.ctypes.data, byte, len(a))
        if found is None:
            free(find(a.ctypes.data, byte, 0))
            return -1, -1
        return found - a.ctypes.data, int(carray(found, 2, np.uint8)[1])

    a = np.array([5, 6, 7], np.uint8)
    assert [jit(after)(a, byte) for byte in (6, 9)] == [after(a, byte) for byte in (6, 9)] == [(1, 7), (-1, -1)]


def test_carray_is_the_same_in_python():
    def corner(pointer):
        return numba.farray(pointer, (2, 3))[1, 0] + 10 * carray(pointer, (2, 3))[1, 0]

    numbers = np.arange(6.0).ctypes.data_as(DOUBLES)
    assert cfunc("f8(CPointer(f8))")(corner)(numbers) == corner(numbers) == 31


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda: LIBC.tan, "Set its argtypes"),
        (lambda: declared("abs", c_int, c_int), "float cannot be passed as c_int"),
        (lambda: declared("pow", c_double, c_double, c_double), "takes 2 arguments"),
        (lambda: declared("free", None, c_void_p), "Pass array.ctypes"),
        (lambda: declared("sinl", ctypes.c_longdouble, ctypes.c_longdouble), "not c_longdouble"),
        (lambda: CFUNCTYPE(c_double, c_double, use_errno=True)(("sin", LIBC)), "use_errno"),
        (lambda: CFUNCTYPE(None, c_double)(), "null pointer"),
    ],
)
def test_refused_calls(function, message):
    with pytest.raises(CompileError, match=message):
        jit(lambda f: f(0.5))(function())


def test_refused_signatures_and_pointers():
    with pytest.raises(CompileError, match="cannot pass float64"):
        cfunc("f8(f8[:])")
    with pytest.raises(TypeError, match="must name its result"):
        cfunc("(f8,)")
    with pytest.raises(TypeError, match="does not fit"):
        cfunc("f8(f8)")(lambda x, y: x)
    with pytest.raises(CompileError, match="not pointer"):
        cfunc("b1(voidptr)")(lambda p: p is None)
    with pytest.raises(CompileError, match="no items"):
        cfunc("f8(voidptr)")(lambda p: p[0])
    with pytest.raises(CompileError, match="cannot be returned"):
        hussar.jit(lambda a: a.ctypes)(np.ones(1))


def test_a_pointer_can_be_the_result():
    assert cfunc("voidptr(CPointer(f8))")(lambda p: p)(ctypes.cast(8, DOUBLES)) == 8
    chosen = cfunc("voidptr(voidptr, boolean)")(lambda p, keep: p if keep else None)
    assert (chosen(8, True), chosen(8, False)) == (8, None)


def test_a_function_that_is_bound_anew():
    function = None
    call = jit(lambda x: function(x))
    for name in ("sin", "cos", "tan", "exp", "sin"):
        function = declared(name, c_double, c_double)
        assert call(0.5) == getattr(math, name)(0.5)


def test_a_function_that_is_declared_anew():
    function = ctypes.CDLL(None).labs
    call = jit(lambda x: function(x))
    for result in (ctypes.c_long, c_uint8, c_uint8, ctypes.c_long):
        function.argtypes, function.restype = [ctypes.c_long], result
        assert call(-300) == function(-300)


def test_an_unsigned_result_is_an_int():
    length, parse = declared("strlen", c_size_t, c_char_p), declared("strtoul", c_size_t, c_char_p, c_void_p, c_int)
    assert repr(jit(lambda: length(b"") - 1)()) == "-1"
    with pytest.raises(OverflowError, match="Declare it signed"):
        jit(lambda: parse(b"-1", None, 10))()


def test_pointers_and_their_items_are_those_of_ctypes():
    class Handle(ctypes.Structure):
        pass

    find = declared("memchr", POINTER(c_uint8), c_void_p, c_int, c_size_t)
    handle = declared("memchr", POINTER(Handle), c_void_p, c_int, c_size_t)

    def f(a, n):
        found = find(a.ctypes.data, 200, len(a))
        found[1] = found[0] + n
        return found[0] + found[0], found[1], found, handle(a.ctypes.data, 200, len(a))

    def facts(function):
        a = np.array([5, 200, 7], np.uint8)
        *numbers, found, opaque = function(a, 100)
        return repr(numbers), type(found), found[1], type(opaque), ctypes.addressof(opaque.contents) - a.ctypes.data

    assert facts(jit(f)) == facts(f)
