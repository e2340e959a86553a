"""The representation of structured arrays and their records."""

from __future__ import annotations

from itertools import islice

import numpy as np

from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I32, I64
from hussar.library.arrays.representation import writable_part
from hussar.library.python.representation import CompoundRepresentation
from hussar.types import object_layout
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.core import UINT8, Static, TupleOf
from hussar.types.declared import StructuredArray
from hussar.types.guards import Guard

_ARRAY_FIELDS = object_layout.ARRAY_DATA, object_layout.ARRAY_DTYPE, object_layout.ARRAY_FLAGS
_RECORD_FIELDS = object_layout.RECORD_DATA, object_layout.RECORD_DTYPE, object_layout.RECORD_FLAGS


def _new_struct(boxer: Boxer, type: StructuredArray, data: Value, axes: list[Value], owner: Value) -> Value:
    """Box a structured array or a record. Its base is a plain view of its first byte, which keeps the memory alive."""
    b, ndim, failed, done = boxer.b, type.starts.ndim, Block(cold=True), Block(I64)
    axes, writable = axes[: 2 * ndim], axes[2 * ndim :]
    base = boxer._replace(values=iter([data, *writable, owner])).box(
        Array(UINT8.dtype, 0, "C", type.starts.writable, view=True)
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


@represents(StructuredArray)
class StructuredRepresentation(CompoundRepresentation):
    def box(self, boxer: Boxer, type: StructuredArray) -> Value:
        b, (data, *axes, owner) = boxer.b, islice(boxer.values, len(type.parts))

        def argument() -> list[Value]:
            return [boxer.new_reference(owner)]

        def made() -> list[Value]:
            return [_new_struct(boxer, type, data, axes, owner)]

        if type.starts.view is not False:
            return made()[0]
        return b.either(b.op(ops.EQ, b.op(ops.AND, owner, 1), 0), argument, made)[0]

    def unbox(self, unboxer: Unboxer, boxed: Value, type: StructuredArray, guard: Guard) -> list[Value]:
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
