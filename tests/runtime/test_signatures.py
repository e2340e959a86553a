"""Declared signatures, and the type objects that they are made of."""

import pickle
import sys
from collections import namedtuple

import numpy as np
import pytest

import hussar
from hussar.frontend.declarations.signature_text import read_signature
from hussar.numba import types


def same(x):
    return x


def python_calls_in(function, *args):
    events = []
    sys.setprofile(lambda frame, event, _: events.append(frame.f_code.co_name) if event == "call" else None)
    try:
        function(*args)
    finally:
        sys.setprofile(None)
    return events


def test_arguments_and_result_are_converted_and_nothing_else_is_compiled():
    @hussar.jit("float32(float64[:, :], float64)")
    def total(a, start):
        for i in range(a.shape[0]):
            start += a[i, 1]
        return start

    assert len(total.signatures) == 1
    a = np.arange(12.0).reshape(3, 4)
    for array in (a, a.T, a[::2, ::-1]):
        for start in (1, 1.0, True, np.int8(1), np.float32(1)):
            result = total(array, start)
            assert (type(result), result) == (np.float32, array[:, 1].sum() + 1)
            assert python_calls_in(total, array, start) == []
    assert total(start=2, a=a) == 17
    assert len(total.signatures) == 1


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("f8(i4)", 3, np.float64(3)),
        ("(intp,)", np.uint8(3), np.int64(3)),
        ("i2(f8)", -2.7, np.int16(-2)),
        ("boolean(f8)", 0.5, np.True_),
        ("c16(c8)", 2, np.complex128(2)),
        ("void(none)", None, None),
        ("UniTuple(f4, 2)(Tuple((i8, f8)))", (1, 2), (np.float32(1), np.float32(2))),
        ("Optional(f8)(optional(i4))", None, None),
        ("Optional(f8)(optional(i4))", 4, np.float64(4)),
        ("nb.types.u1(types.u8)", 255, np.uint8(255)),
    ],
)
def test_spellings(text, given, expected):
    result = hussar.jit(text)(same)(given)
    assert result == expected
    assert list(map(type, np.atleast_1d(result))) == list(map(type, np.atleast_1d(expected)))
    assert type(result) is type(expected)


def test_the_best_signature_is_chosen():
    chosen = hussar.jit(["(f4,)", "(f8,)", "(i8,)", "(c16,)"])(same)
    given = (1, 1.0, np.int8(1), np.float32(1), np.complex64(1), np.uint64(1))
    assert [type(chosen(x)).__name__ for x in given] == "int64 float64 int64 float32 complex128 float64".split()  # noqa: SIM905


def test_what_fits_no_signature_is_refused():
    function = hussar.jit(["(f8[::1, :],)", "(i1,)", "(Array(i8, 1, 'C', readonly=True),)"])(same)
    frozen = np.ones((2, 2), order="F")
    assert function(frozen) is frozen
    assert function(np.arange(2))[1] == 1
    frozen.flags.writeable = False
    for bad in (np.ones((2, 2)), frozen, np.arange(4)[::2], 1.5, 1j, None, (1,), [1], object()):
        with pytest.raises(TypeError, match=r"(?s)No matching.*float64\[::1, :\].*int8"):
            function(bad)
    with pytest.raises(OverflowError, match="300 out of bounds for int8"):
        function(300)


def test_omitted():
    @hussar.jit(["f8(f8, Omitted(2))", "f8(f8, f8[:])"])
    def scaled(x, by=2):
        return np.sum(x * by)

    assert (scaled(3), scaled(3, np.ones(3))) == (6, 9)
    with pytest.raises(TypeError, match="No matching"):
        scaled(3, 5)


@hussar.jit("i8(i8)")
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def test_compiled_callers_obey_signatures():
    narrowed = hussar.jit("f8(f4)")(same)
    assert hussar.jit(lambda x: narrowed(x) + fibonacci(10))(0.1) == float(np.float32(0.1)) + 55
    with pytest.raises(hussar.CompileError, match=r"No matching definition for fibonacci\(float\)"):
        hussar.jit(lambda x: fibonacci(x))(0.5)


def test_faults_show_at_decoration():
    with pytest.raises(hussar.CompileError, match=r"(?s)`later` is not defined.*compiled at once"):
        hussar.jit("f8(f8)")(lambda x: later(x))
    later = same
    with pytest.raises(hussar.CompileError, match="result is None"):
        hussar.jit("void(f8)")(same)
    with pytest.raises(TypeError, match="has 1 parameters"):
        hussar.jit("f8(f8, f8)")(same)


@pytest.mark.parametrize(
    "text", ["f8(", "flot(f8)", "print(1)", "f8.__class__", "f8(f8[1:])", "f8(1)", "(1, 2)", "f8[::1, ::1]"]
)
def test_text_that_is_no_signature(text):
    with pytest.raises(TypeError, match="signature"):
        read_signature(text)


def test_compile_adds_a_signature_to_a_lazy_function():
    function = hussar.jit(same)
    function.compile(types.float32(types.float64))
    assert (type(function(1.0)), type(function(1)), len(function.signatures)) == (np.float32, int, 2)
    assert type(pickle.loads(pickle.dumps(hussar.jit("f4(i8)")(same)))(1)) is np.float32


def test_type_objects():
    assert types.typeof((1, 2)) == types.UniTuple(types.intp, 2) == types.Tuple([types.i8, types.int64])
    array = types.typeof(np.ones((2, 3), "f4").T)
    assert array == types.float32[::1, :] == types.from_frontend(types.to_frontend(array))
    assert (array.dtype.bitwidth, array.ndim, array.layout, types.as_dtype(array.dtype)) == (32, 2, "F", "f4")
    assert isinstance(types.uint8, types.Integer) and not isinstance(types.boolean, types.Number)
    made, cast = hussar.jit(lambda x: (np.zeros(2, types.float32), types.int16(x)))(3.5)
    assert (made.dtype, type(cast), cast) == (np.float32, np.int16, 3)


def test_named_tuples_records_and_lists():
    point = namedtuple("point", "x y")
    moved = hussar.jit((types.typeof(point(0.0, 0.0)),))(lambda p: p.x + p.y)
    assert (moved(point(1, 2)), type(moved(point(1, 2)))) == (3, np.float64)
    with pytest.raises(TypeError, match="No matching"):
        moved((1.0, 2.0))
    records = np.ones(3, [("a", "i4"), ("b", "f8")])
    record = types.from_dtype(records.dtype)
    first = hussar.jit([types.f8(record[:])])(lambda r: r[0]["a"])
    assert first(records) == hussar.jit(types.f8(record))(lambda r: r["b"])(records[0]) == 1
    with pytest.raises(TypeError, match="No matching"):
        first(np.ones(3, [("a", "f4"), ("b", "f8")]))
    halves = hussar.jit("List(f8)(i8)")(lambda n: [k / 2 for k in range(n)])
    last = hussar.jit("f8(List(f8))")(lambda items: items[-1])
    assert hussar.jit(lambda: last(halves(4)))() == 1.5
    with pytest.raises(hussar.CompileError, match="No matching"):
        hussar.jit(lambda: last([1, 2]))()
