"""Boxing and unboxing of the types of `hussar.types.declared`."""

from __future__ import annotations

from itertools import islice

import numpy as np

from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I32, I64
from hussar.library.python.box import BOXERS, Boxer, call_with
from hussar.library.python.unbox import UNBOXERS, Unboxer, writable_part
from hussar.types import object_layout
from hussar.types.core import INT, MAX_DIMENSION, UINT8, Array, Static, TupleOf, parts
from hussar.types.declared import EnumOf, NamedTupleOf, StructuredArray
from hussar.types.guards import Guard

_ARRAY_FIELDS = object_layout.ARRAY_DATA, object_layout.ARRAY_DTYPE, object_layout.ARRAY_FLAGS
_RECORD_FIELDS = object_layout.RECORD_DATA, object_layout.RECORD_DTYPE, object_layout.RECORD_FLAGS


def _box_named_tuple(boxer: Boxer, type: NamedTupleOf) -> Value:
    return call_with(boxer, tuple.__new__, TupleOf((Static(type.python_class), TupleOf(type.items))))


def _box_member(boxer: Boxer, type: EnumOf) -> Value:
    return call_with(boxer, type.python_class if type.is_int else tuple(type.python_class).__getitem__, type)


def _unbox_member(unboxer: Unboxer, boxed: Value, type: EnumOf, form: Guard) -> list[Value]:
    if type.is_int:
        return unboxer.parts(boxed, Guard(INT, None))
    b, place = unboxer.b, unboxer.b.word(-1)
    for number, member in enumerate(type.python_class):
        place = b.pick(b.op(ops.EQ, boxed, b.address_of(member)), number, place)
    b.proceed_if(b.op(ops.LE, 0, place), unboxer.mismatch)
    return [place]


def _box_struct(boxer: Boxer, type: StructuredArray) -> Value:
    b, (data, *axes, owner) = boxer.b, islice(boxer.values, len(parts(type)))

    def argument() -> list[Value]:
        return [boxer.new_reference(owner)]

    def made() -> list[Value]:
        return [_new_struct(boxer, type, data, axes, owner)]

    if type.starts.view is not False:
        return made()[0]
    return b.either(b.op(ops.EQ, b.op(ops.AND, owner, 1), 0), argument, made)[0]


def _new_struct(boxer: Boxer, type: StructuredArray, data: Value, axes: list[Value], owner: Value) -> Value:
    """Its base is a plain view of its first byte, which keeps the memory alive."""
    b, ndim, failed, done = boxer.b, type.starts.ndim, Block(cold=True), Block(I64)
    axes, writable = axes[: 2 * ndim], axes[2 * ndim :]
    base = boxer._replace(values=iter([data, *writable, owner])).box(
        Array(UINT8, 0, "C", type.starts.writable, view=True)
    )
    b.proceed_if(b.op(ops.NE, base, 0), failed)
    room = b.slot(16 * ndim + 8)
    for number, word in enumerate(axes):
        b.set_field(room, 8 * number, word)
    flags = b.convert(
        ops.ZEXT, I64, b.op(ops.AND, b.field(base, object_layout.ARRAY_FLAGS, I32), object_layout.WRITEABLE)
    )
    cls = b.address_of(np.ndarray if type.is_record else type.python_class)
    dtype = call_with(boxer, np.dtype.newbyteorder, TupleOf((Static(type.dtype), Static("|"))))  # as in `snapshot`
    b.proceed_if(b.op(ops.NE, dtype, 0), failed)
    made = b.invoke("numpy.PyArray_NewFromDescr", cls, dtype, ndim, room, b.at(room, 8 * ndim), data, flags, 0)
    b.proceed_if(b.op(ops.NE, made, 0), failed)
    b.perform("numpy.PyArray_SetBaseObject", made, base)  # which takes over the reference
    if type.is_record:
        array, made = made, b.invoke("PyObject_GetItem", made, b.address_of(()))
        b.perform("Py_DecRef", array)
    b.jump(done, made)
    b.place(failed)
    b.perform("Py_DecRef", base)
    b.jump(done, 0)
    return b.place(done)[0]


def _unbox_struct(unboxer: Unboxer, boxed: Value, type: StructuredArray, form: Guard) -> list[Value]:
    b, ndim = unboxer.b, type.starts.ndim
    data, dtype, flags = _RECORD_FIELDS if type.is_record else _ARRAY_FIELDS
    found, wanted = b.field(boxed, dtype), b.address_of(type.dtype)
    unboxer.expect(b.field(found, object_layout.DTYPE_CLASS), b.address_of(type.dtype.type))
    unboxer.expect(b.op(ops.AND, b.invoke("numpy.PyArray_EquivTypes", found, wanted), 0xFF), 1)
    if unboxer.exact or type.starts.writable:
        writable = b.op(ops.AND, b.field(boxed, flags, I32), object_layout.WRITEABLE)
        unboxer.expect(writable, object_layout.WRITEABLE if type.starts.writable else 0)
    if not type.is_record:
        unboxer.expect(b.field(boxed, object_layout.ARRAY_NDIM, I32), ndim)
    lists = (object_layout.ARRAY_SHAPE, object_layout.ARRAY_STRIDES)
    axes = [b.field(b.field(boxed, offset), 8 * axis) for offset in lists for axis in range(ndim)]
    for length in axes[:ndim]:
        b.proceed_if(b.op(ops.ULT, length, MAX_DIMENSION), unboxer.mismatch)
    return [b.field(boxed, data), *axes, *writable_part(b, type.starts, boxed, flags), boxed]


BOXERS.update({StructuredArray: _box_struct, NamedTupleOf: _box_named_tuple, EnumOf: _box_member})
UNBOXERS.update({StructuredArray: _unbox_struct, NamedTupleOf: UNBOXERS[TupleOf], EnumOf: _unbox_member})
