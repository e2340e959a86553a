"""The elements of NumPy's arrays, `bytes`, `bytearray`, `array.array` and `memoryview`, read and written in place."""

from __future__ import annotations

import array
import operator
from typing import Any

import numpy as np

from hussar.dynamic import layout
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.emitting.containers import position, size_of
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import Moment
from hussar.dynamic.emitting.numbers import integer, numbers_of
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.routines import is_between
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Mixed, Number
from hussar.dynamic.kinds import Refined
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import F32, F64, I8, I16, I32, I64, Type
from hussar.tuples import NamedTuple
from hussar.types import object_layout

BUFFERS = (bytes, bytearray, array.array, memoryview, np.ndarray)
_INTEGERS = {1: I8, 2: I16, 4: I32, 8: I64}
_SCALARS = {np.dtype(cls): cls for cls in (np.float64, np.int64, np.bool_)}
# `c_metadata` in NumPy's ndarraytypes.h, and the unit in what it points to
_DTYPE_METADATA, _METADATA_UNIT = 80 if np.__version__.startswith("1.") else 112, 32
_BYTE = np.dtype(np.uint8)


class Elements(NamedTuple):
    """A buffer that has been tested. `cls` is that of an element when it is read, if that can be unboxed."""

    data: Value
    dtype: Any
    cls: Any
    shape: list[Value]
    strides: list[Value]

    @property
    def type(self) -> Type:
        return (F64 if self.dtype.itemsize == 8 else F32) if self.dtype.kind == "f" else _INTEGERS[self.dtype.itemsize]


def elements_of(e: Control, value: Abstract, kind: object = None) -> Elements | None:
    """Test a buffer against the `kind`, or else against the one that it has been seen to have."""
    cls = e.class_of(value)
    if cls not in BUFFERS or not isinstance(value, Const | Boxed):
        return None
    if ("elements", value) not in e.state.loads:
        kinds = [kind] if kind else list(e.kinds(value))
        detail = kinds[0].detail if len(kinds) == 1 and type(kinds[0]) is Refined else None
        if cls is np.ndarray:
            found = _of_numpy(e, e.pointer(value), *detail) if detail else None
        elif cls is memoryview:
            found = _of_view(e, e.pointer(value), detail) if detail else None
        else:
            found = _of_builtin(e, value, cls, detail)
        e.state.loads["elements", value] = found
    return e.state.loads["elements", value]  # type: ignore[no-any-return]


def _of_builtin(e: Control, value: Const | Boxed, cls: type, detail: Any) -> Elements | None:
    b, word, dtype = e.b, e.pointer(value), _BYTE
    if cls is array.array:
        if not detail:
            return None
        dtype = np.dtype(detail[0])
        e.guard(b.op(ops.EQ, b.field(word, layout.ARRAY_DESCRIPTOR), detail[1]))
    offset = layout.ARRAY_ITEMS if cls is array.array else layout.BYTEARRAY_ITEMS
    data = b.at(word, layout.BYTES_ITEMS) if cls is bytes else b.field(word, offset)
    return Elements(data, dtype, _python_class(dtype), [size_of(e, value, cls)], [b.word(dtype.itemsize)])


def _python_class(dtype: Any) -> type | None:
    return float if dtype.kind == "f" else None if dtype.kind == "u" and dtype.itemsize == 8 else int


def _of_view(e: Control, word: Value, code: str) -> Elements:
    b, dtype = e.b, np.dtype(code)
    manager = b.field(word, layout.VIEW_MANAGER)
    flags = b.field(word, layout.VIEW_FLAGS, I32), b.field(manager, layout.MANAGER_FLAGS, I32)
    e.guard(b.op(ops.EQ, b.op(ops.AND, b.op(ops.OR, *flags), layout.VIEW_RELEASED), 0))
    format = b.field(word, layout.VIEW_FORMAT)
    e.guard(b.op(ops.EQ, e.byte(format, 0), ord(code)))
    is_direct = b.op(ops.EQ, b.op(ops.OR, e.byte(format, 1), b.field(word, layout.VIEW_INDIRECTIONS)), 0)
    e.guard(b.op(ops.AND, is_direct, b.op(ops.EQ, b.field(word, layout.VIEW_RANK, I32), 1)))
    length, stride = (b.field(b.field(word, offset), 0) for offset in (layout.VIEW_SHAPE, layout.VIEW_STRIDES))
    return Elements(b.field(word, layout.VIEW_ITEMS), dtype, _python_class(dtype), [length], [stride])


def _of_numpy(e: Control, word: Value, dtype: Any, rank: int) -> Elements | None:
    b = e.b
    if dtype.char in "eg" or not rank:
        return None
    has_rank = b.op(ops.EQ, b.field(word, object_layout.ARRAY_NDIM, I32), rank)
    held = b.field(word, object_layout.ARRAY_DTYPE)
    e.guard(has_rank)
    if dtype.kind in "mM":  # each array may have a dtype object of its own
        e.guard(b.op(ops.EQ, b.field(held, layout.TYPE), e.address(type(dtype))))
        order = b.op(ops.NE, e.byte(held, object_layout.DTYPE_BYTE_ORDER), ord(np.dtype("i8").newbyteorder().byteorder))
        unit = b.field(b.field(held, _DTYPE_METADATA), _METADATA_UNIT)
        e.guard(b.op(ops.AND, order, b.op(ops.EQ, unit, Moment(dtype).unit)))
    else:
        e.guard(b.op(ops.EQ, held, e.address(dtype)))
    shape, strides = (
        [b.field(b.field(word, offset), 8 * axis) for axis in range(rank)]
        for offset in (object_layout.ARRAY_SHAPE, object_layout.ARRAY_STRIDES)
    )
    cls = dtype.type if dtype.kind in "mM" else _SCALARS.get(dtype)
    return Elements(b.field(word, object_layout.ARRAY_DATA), dtype, cls if cls is dtype.type else None, shape, strides)


def _address(e: Control, elements: Elements, key: Abstract, rank: int) -> Value | None:
    """Find the element, or the row, that a key with that many indices starts at."""
    maker, parts = e.contents(key)
    keys = parts if maker is do.build_tuple and elements.cls not in (int, float) else (key,)
    if len(keys) != rank or any(e.class_of(each) not in (int, np.int64) for each in keys):
        return None
    indices = [index for each in keys if (index := e.int_of(each)) is not None]
    if len(indices) < rank:
        return None
    places = [position(e, index, size) for index, size in zip(indices, elements.shape, strict=False)]
    return e.b.offset(elements.data, places, elements.strides[:rank])


def read(e: Control, elements: Elements, address: Value) -> Abstract:
    b, kind = e.b, elements.dtype.kind
    word = b.field(address, 0, elements.type)
    if kind in "mM":
        return e.virtual(Moment(elements.dtype), Number(int, word))
    if kind == "b":
        return Number(elements.cls, b.op(ops.NE, word, 0))
    op = ops.FCONVERT if kind == "f" else ops.SEXT if kind == "i" else ops.ZEXT
    return Number(elements.cls, word if word.type in (I64, F64) else b.convert(op, F64 if kind == "f" else I64, word))


@handles(operator.getitem)
def _get_item(e: Control, buffer: Abstract, key: Abstract) -> Abstract | None:
    elements = elements_of(e, buffer)
    address = elements and elements.cls and _address(e, elements, key, len(elements.shape))
    return read(e, elements, address) if elements and address else None


def _converted(e: Control, elements: Elements, number: Number | Mixed, is_numpy: bool) -> Value | None:
    b, dtype = e.b, elements.dtype
    if dtype.kind == "f":
        word = e.as_float(number, exact=elements.type is F32)
        return word if elements.type is F64 else b.convert(ops.FCONVERT, F32, word)
    if (
        dtype.kind in "mM"
        or isinstance(number, Mixed)
        or number.word.type is F64
        or (number.cls is np.bool_ and not is_numpy)
    ):
        return None
    word = integer(e, number)
    if dtype.kind == "b":
        return b.convert(ops.ZEXT, I8, b.fold(ops.NE, word, 0))
    if dtype != np.int64:
        e.guard(is_between(b, word, int(np.iinfo(dtype).min), min(int(np.iinfo(dtype).max), (1 << 63) - 1)))
    return word if elements.type is I64 else b.convert(ops.TRUNC, elements.type, word)


@handles(operator.setitem)
def _set_item(e: Control, buffer: Abstract, key: Abstract, value: Abstract) -> Abstract | None:
    elements, b = elements_of(e, buffer), e.b
    if not elements or e.known_class(buffer) is bytes or not isinstance(buffer, Const | Boxed):
        return None
    is_numpy, (maker, parts) = e.known_class(buffer) is np.ndarray, e.contents(value)
    is_row = is_numpy and maker is do.build_tuple
    numbers = numbers_of(e, *(parts if is_row else [value]))
    if not is_numpy and e.contents(key)[0]:
        return None
    address = _address(e, elements, key, len(elements.shape) - is_row) if numbers else None
    words = [word for each in numbers if address and (word := _converted(e, elements, each, is_numpy))]
    if not address or len(words) < len(numbers):
        return None
    if is_numpy:
        flags = b.field(e.pointer(buffer), object_layout.ARRAY_FLAGS, I32)
        e.guard(b.op(ops.LT, 0, b.op(ops.AND, flags, object_layout.WRITEABLE)))
    if e.known_class(buffer) is memoryview:
        e.guard(b.op(ops.EQ, b.field(e.pointer(buffer), layout.VIEW_READ_ONLY, I32), 0))
    if is_row:
        e.guard(b.op(ops.EQ, elements.shape[-1], len(words)))
    for place, word in enumerate(words):
        b.set_field(b.offset(address, [b.word(place)], elements.strides[-1:]), 0, word)
    e.state.exit = None
    return e.none


@handles(bytearray.append)
def _append(e: Control, buffer: Abstract, value: Abstract) -> Abstract | None:
    if e.class_of(buffer) is not bytearray or e.class_of(value) is not int or (number := e.int_of(value)) is None:
        return None
    assert isinstance(buffer, Const | Boxed)
    b, word, size = e.b, e.pointer(buffer), size_of(e, buffer, bytearray)
    e.guard(b.op(ops.AND, b.fold(ops.ULT, number, 256), b.op(ops.EQ, b.field(word, layout.BYTEARRAY_EXPORTS), 0)))
    end = b.op(ops.ADD, b.field(word, layout.BYTEARRAY_ITEMS), size)
    limit = b.op(ops.ADD, b.field(word, layout.BYTEARRAY_BLOCK), b.field(word, layout.BYTEARRAY_ROOM))
    e.guard(b.op(ops.LT, 1, b.op(ops.SUB, limit, end)), may_fail=True)  # for the byte, and a 0 after it
    b.set_field(end, 0, b.convert(ops.TRUNC, I8, number))
    b.set_field(end, 1, b.const(I8, 0))
    b.set_field(word, layout.SIZE, b.op(ops.ADD, size, 1))
    e.forget("size")
    e.forget("elements")
    return e.none


@handles(len)
def _length(e: Control, buffer: Abstract) -> Abstract | None:
    return Number(int, elements.shape[0]) if (elements := elements_of(e, buffer)) else None


@handles(getattr)
def _shape(e: Control, buffer: Abstract, name: Abstract) -> Abstract | None:
    text = e.constant_of(name)
    if (
        e.known_class(buffer) is not np.ndarray
        or text not in ("shape", "size")
        or not (elements := elements_of(e, buffer))
    ):
        return None
    sizes = [Number(int, size) for size in elements.shape]
    return e.virtual_tuple(*sizes) if text == "shape" else Number(int, e.b.product(elements.shape))
