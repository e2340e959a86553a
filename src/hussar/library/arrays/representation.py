"""The representation of arrays."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.objects import ObjectBuilder, byte_order
from hussar.frontend.emitting.representation import (
    Representation,
    represents,
)
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Value
from hussar.ir.types import I8, I32
from hussar.support.symbol_names import SHARED
from hussar.tensor.builder import TensorBuilder
from hussar.tensor.graph import Node, Strided, dense_strides
from hussar.types import object_layout
from hussar.types.arrays import MAX_DIMENSION, VIEW_OR_COPY, Array
from hussar.types.encoded import Encoded
from hussar.types.guards import Guard

_CONTIGUITY = {"C": object_layout.C_CONTIGUOUS, "F": object_layout.F_CONTIGUOUS, "A": 0}
# By layout, the flags that `typeof` finds clear. An array that is both C- and F-contiguous counts as "C".
_EXCLUDED = {"C": 0, "F": object_layout.C_CONTIGUOUS, "A": object_layout.C_CONTIGUOUS | object_layout.F_CONTIGUOUS}


@represents(Array)
class ArrayRepresentation(Representation):
    def assemble(self, e: Emitter, type: Array, parts: Iterator[Value], bounded: bool) -> Strided:
        data, *shape = [next(parts) for _ in range(1 + type.ndim)]
        if bounded:
            shape = [e.op(ops.INSIDE, length, MAX_DIMENSION) for length in shape]
        is_strided = type.layout == "A"
        strides = [next(parts) for _ in shape] if is_strided else dense_strides(e, shape, type.dtype.size, type.layout)
        writable = next(parts) if type.writable is None else None
        return Strided(storage(type.dtype), shape, data, strides, type.layout, next(parts), writable)

    def take_apart(self, held: Strided, type: Array) -> list[Value]:
        strides = held.strides if type.layout == "A" else ()
        words = [held.data, *held.shape, *strides]
        if type.writable is None:
            assert held.writable
            words.append(held.writable)
        return [*words, held.owner]

    def owners(self, held: Node, type: Array) -> list[Value]:
        return [held.owner] if isinstance(held, Strided) else []

    def coerce(self, e: Emitter, held: Strided, source: Array, target: Array) -> Strided:
        writable = is_writable(e, held, source) if target.writable is None else None
        return Strided(held.element, held.shape, held.data, held.strides, target.layout, held.owner, writable)

    def box(self, boxer: Boxer, type: Array) -> Value:
        b, (data, *axes, owner) = boxer.b, islice(boxer.values, len(type.parts))
        writable = b.const(ir.BOOL, type.writable) if type.writable is not None else axes.pop()
        if not boxer.allocates and type.view is False:
            return boxer.new_reference(owner)
        from hussar.library.arrays.array_objects import DERIVED, READ_ONLY, VIEW, WHOLE

        strides = dense_strides(b, axes, type.dtype.size, type.layout) if type.layout != "A" else []
        room = b.slot(16 * type.ndim + 8)
        for number, word in enumerate([*axes, *strides]):
            b.set_field(room, 8 * number, word)
        kind = {True: DERIVED | VIEW, VIEW_OR_COPY: DERIVED, False: WHOLE, None: 0}[type.view]
        traits = b.pick(writable, kind, kind | READ_ONLY)
        name = type.dtype.name
        dtype = b.address_of(np.dtype(name)) if isinstance(type.scalar, Encoded) else b.dtype_number(name)
        return b.invoke(f"{SHARED}array_objects.make", dtype, type.ndim, room, data, owner, traits)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Array, guard: Guard) -> list[Value]:
        b = unboxer.b

        def per_axis(offset: int) -> list[Value]:
            numbers = b.field(boxed, offset)
            return [b.field(numbers, 8 * axis) for axis in range(type.ndim)]

        dtype = b.field(boxed, object_layout.ARRAY_DTYPE)
        unboxer.expect(b.field(dtype, object_layout.TYPE), b.address_of(guard.dtype_class))
        swapped = ord(object_layout.SWAPPED[byte_order()])
        b.proceed_if(b.op(ops.NE, b.field(dtype, object_layout.DTYPE_BYTE_ORDER, I8), swapped), unboxer.mismatch)
        if isinstance(type.scalar, Encoded):
            from hussar.library.encoded.representation import expect_dtype

            expect_dtype(unboxer, dtype, type.scalar)
        unboxer.expect(b.field(boxed, object_layout.ARRAY_NDIM, I32), type.ndim)
        wanted = _CONTIGUITY[type.layout] | (object_layout.WRITEABLE if type.writable else 0)
        telling = wanted | (
            _EXCLUDED[type.layout] | object_layout.WRITEABLE if unboxer.exact and not guard.items else 0
        )
        unboxer.expect(b.op(ops.AND, b.field(boxed, object_layout.ARRAY_FLAGS, I32), telling), wanted)
        shape = per_axis(object_layout.ARRAY_SHAPE)
        for dimension in shape:
            b.proceed_if(b.op(ops.ULT, dimension, MAX_DIMENSION), unboxer.mismatch)
        strides = per_axis(object_layout.ARRAY_STRIDES) if type.layout == "A" else []
        writable = writable_part(b, type, boxed, object_layout.ARRAY_FLAGS)
        return [b.field(boxed, object_layout.ARRAY_DATA), *shape, *strides, *writable, boxed]


def is_writable(b: TensorBuilder, array: Strided, type: Array) -> Value:
    if type.writable is not None:
        return b.const(ir.BOOL, type.writable)
    assert array.writable
    return array.writable


def writable_part(b: ObjectBuilder, type: Array, boxed: Value, flags: int) -> list[Value]:
    """Return the part that says whether an array is writable, if its type does not.

    `flags` is the offset of its flags.
    """
    if type.writable is not None:
        return []
    return [b.op(ops.NE, b.op(ops.AND, b.field(boxed, flags, I32), object_layout.WRITEABLE), 0)]
