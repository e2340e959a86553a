"""Emits the code that tests a Python object against a form, and takes it apart into the parts of its type.

No field is read before the tests that show it is there. No test raises or runs Python code: an object that does
not fit, even an int that is too large, leaves through `mismatch` with nothing to undo. An array's owner is its own
object, borrowed. `UNBOXERS` has a row for each class of type.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from hussar.frontend.emitting.conversion import absent, cast
from hussar.frontend.emitting.emitter import Emitter, Reasons, take_apart
from hussar.frontend.emitting.objects import ObjectBuilder, byte_order
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Value
from hussar.ir.types import I8, I32
from hussar.library.python.box import tuple_item
from hussar.types import object_layout
from hussar.types.core import (
    BOOL,
    INT,
    MAX_DIMENSION,
    Array,
    Number,
    OptionalOf,
    PyObject,
    Static,
    TupleOf,
    parts,
)
from hussar.types.guards import Guard

_CONTIGUITY = {"C": object_layout.C_CONTIGUOUS, "F": object_layout.F_CONTIGUOUS, "A": 0}
# By layout, the flags that `typeof` finds clear. An array that is both C- and F-contiguous counts as "C".
_EXCLUDED = {"C": 0, "F": object_layout.C_CONTIGUOUS, "A": object_layout.C_CONTIGUOUS | object_layout.F_CONTIGUOUS}


class Unboxer(NamedTuple):
    """If `exact`, an array fits only the type that `typeof` gives it, and otherwise any type that is true of it."""

    b: ObjectBuilder
    mismatch: Block
    exact: bool = True
    reflection: Any = None  # a `hussar.library.containers.boxing.Reflection`, for an entry that takes containers
    within_container: bool = False

    def parts(self, boxed: Value, form: Guard) -> list[Value]:
        if form.cls and not isinstance(form.type, Static):
            self.expect(self.b.field(boxed, object_layout.TYPE), self.b.address_of(form.cls))
        return UNBOXERS[form.type.__class__](self, boxed, form.type, form)

    def expect(self, value: Value, wanted: Operand) -> None:
        self.b.proceed_if(self.b.op(ops.EQ, value, wanted), self.mismatch)

    def items(self, boxed: Value, forms: tuple[Guard, ...]) -> list[Value]:
        """Of an object that is known to be a tuple."""
        self.expect(self.b.field(boxed, object_layout.TUPLE_SIZE), len(forms))
        parts = []
        for number, form in enumerate(forms):
            parts += self.parts(self.b.field(*tuple_item(self.b, boxed, number)), form)
        return parts


def _static(unboxer: Unboxer, boxed: Value, type: Static, form: Guard) -> list[Value]:
    unboxer.expect(boxed, unboxer.b.address_of(type.value))
    return []


def _number(unboxer: Unboxer, boxed: Value, type: Number, form: Guard) -> list[Value]:
    b = unboxer.b
    if form.items:
        return _one_of(unboxer, boxed, type, form.items)
    if type is BOOL:
        return [b.op(ops.EQ, boxed, b.address_of(True))]
    if type is INT:
        overflow = b.slot(8)
        value = b.invoke("PyLong_AsLongLongAndOverflow", boxed, overflow)
        unboxer.expect(b.field(overflow, 0, I32), 0)
        return [value]
    if type.kind == "bool":
        return [b.op(ops.NE, b.field(boxed, object_layout.NUMBER_VALUE, I8), 0)]
    return [
        b.field(boxed, object_layout.NUMBER_VALUE + number * part.size, part) for number, part in enumerate(parts(type))
    ]


def _one_of(unboxer: Unboxer, boxed: Value, type: Number, forms: tuple[Guard, ...]) -> list[Value]:
    """A number that may have several classes. A Python int fits an integer type only if that holds it."""
    b, done = unboxer.b, Block(*parts(type))
    e = Emitter(b.function, Reasons(), b.objects, False, NotImplemented)
    for form in forms:
        assert isinstance(form.type, Number)
        words = unboxer._replace(mismatch=(otherwise := Block())).parts(boxed, form)
        if form.type is INT and type.kind in ("int", "uint") and type.name != INT.name:
            b.proceed_if(b.op(ops.LE, type.lowest, words[0]), otherwise)
            b.proceed_if(b.op(ops.LE, words[0], min(type.highest, INT.highest)), otherwise)
        e.block = b.block
        b.jump(done, *take_apart(cast(e, e.assemble(form.type, iter(words)), form.type, type), type))
        b.place(otherwise)
    b.jump(unboxer.mismatch)
    return b.place(done)


def _array(unboxer: Unboxer, boxed: Value, type: Array, form: Guard) -> list[Value]:
    b = unboxer.b

    def per_axis(offset: int) -> list[Value]:
        numbers = b.field(boxed, offset)
        return [b.field(numbers, 8 * axis) for axis in range(type.ndim)]

    dtype = b.field(boxed, object_layout.ARRAY_DTYPE)
    unboxer.expect(b.field(dtype, object_layout.TYPE), b.address_of(form.dtype_class))
    swapped = ord(object_layout.SWAPPED[byte_order()])
    b.proceed_if(b.op(ops.NE, b.field(dtype, object_layout.DTYPE_BYTE_ORDER, I8), swapped), unboxer.mismatch)
    unboxer.expect(b.field(boxed, object_layout.ARRAY_NDIM, I32), type.ndim)
    wanted = _CONTIGUITY[type.layout] | (object_layout.WRITEABLE if type.writable else 0)
    telling = wanted | (_EXCLUDED[type.layout] | object_layout.WRITEABLE if unboxer.exact and not form.items else 0)
    unboxer.expect(b.op(ops.AND, b.field(boxed, object_layout.ARRAY_FLAGS, I32), telling), wanted)
    shape = per_axis(object_layout.ARRAY_SHAPE)
    for dimension in shape:
        b.proceed_if(b.op(ops.ULT, dimension, MAX_DIMENSION), unboxer.mismatch)
    strides = per_axis(object_layout.ARRAY_STRIDES) if type.layout == "A" else []
    writable = writable_part(b, type, boxed, object_layout.ARRAY_FLAGS)
    return [b.field(boxed, object_layout.ARRAY_DATA), *shape, *strides, *writable, boxed]


def writable_part(b: ObjectBuilder, type: Array, boxed: Value, flags: int) -> list[Value]:
    """The part that says whether an array is writable, if its type does not. `flags` is the offset of its flags."""
    if type.writable is not None:
        return []
    return [b.op(ops.NE, b.op(ops.AND, b.field(boxed, flags, I32), object_layout.WRITEABLE), 0)]


def _optional(unboxer: Unboxer, boxed: Value, type: OptionalOf, form: Guard) -> list[Value]:
    b, done = unboxer.b, Block(*parts(type))
    b.proceed_if(b.op(ops.NE, boxed, b.address_of(None)), done, *absent(b, type))
    b.jump(done, 1, *unboxer.parts(boxed, form.items[0]))
    return b.place(done)


UNBOXERS: dict[type, Callable[[Unboxer, Value, Any, Guard], list[Value]]] = {
    Static: _static,
    Number: _number,
    Array: _array,
    TupleOf: lambda unboxer, boxed, type, form: unboxer.items(boxed, form.items),
    OptionalOf: _optional,
    # The owner is a value of its own, so that it can be replaced.
    PyObject: lambda unboxer, boxed, type, form: [boxed, unboxer.b.op(ops.ADD, boxed, 0)],
}
