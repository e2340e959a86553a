"""Emits the code that tests a Python object against a form, and takes it apart into the parts of its type.

No field is read before the tests that show it is there. No test raises or runs Python code: an object that does
not fit, even an int that is too large, leaves through `mismatch` with nothing to undo.
"""

from __future__ import annotations

from hussar.frontend.types import BOOL, INT, MAX_DIMENSION, Array, Number, Static
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Value
from hussar.ir.types import I8, I32
from hussar.library import layout
from hussar.runtime.forms import Form
from hussar.runtime.glue import Glue

# By layout: the flags that tell it, and their values. An array that is both C- and F-contiguous counts as "C".
_CONTIGUOUS = layout.C_CONTIGUOUS | layout.F_CONTIGUOUS
_LAYOUT_FLAGS = {
    "C": (layout.C_CONTIGUOUS, layout.C_CONTIGUOUS),
    "F": (_CONTIGUOUS, layout.F_CONTIGUOUS),
    "A": (_CONTIGUOUS, 0),
}


class Unboxer:
    def __init__(self, b: Glue, mismatch: Block) -> None:
        self.b = b
        self.mismatch = mismatch

    def expect(self, value: Value, wanted: Operand) -> None:
        self.b.require(self.b.op(ops.EQ, value, wanted), self.mismatch)

    def parts(self, boxed: Value, form: Form) -> list[Value]:
        b, type = self.b, form.type
        if isinstance(type, Static):
            self.expect(boxed, b.address_of(type.value))
            return []
        self.expect(b.field(boxed, layout.TYPE), b.address_of(form.cls))
        if isinstance(type, Number):
            if type.kind == "complex":
                return [b.field(boxed, layout.NUMBER_VALUE + offset, type.ir) for offset in (0, type.ir.bits // 8)]
            return [self._number(boxed, type)]
        if isinstance(type, Array):
            return self._array(boxed, type, form.dtype_class)
        return self.items(boxed, form.items)

    def items(self, boxed: Value, forms: tuple[Form, ...]) -> list[Value]:
        """Of an object that is known to be a tuple."""
        self.expect(self.b.field(boxed, layout.TUPLE_SIZE), len(forms))
        parts = []
        for number, form in enumerate(forms):
            parts += self.parts(self.b.field(boxed, layout.TUPLE_ITEMS + 8 * number), form)
        return parts

    def _number(self, boxed: Value, type: Number) -> Value:
        b = self.b
        if type is BOOL:
            return b.op(ops.EQ, boxed, b.address_of(True))
        if type is INT:
            overflow = b.slot(8)
            value = b.invoke("PyLong_AsLongLongAndOverflow", boxed, overflow)
            self.expect(b.field(overflow, 0, I32), 0)
            return value
        if type.kind == "bool":
            return b.op(ops.NE, b.field(boxed, layout.NUMBER_VALUE, I8), 0)
        return b.field(boxed, layout.NUMBER_VALUE, type.ir)

    def _array(self, boxed: Value, type: Array, dtype_class: object) -> list[Value]:
        b = self.b
        dtype = b.field(boxed, layout.ARRAY_DTYPE)
        self.expect(b.field(dtype, layout.TYPE), b.address_of(dtype_class))
        b.require(b.op(ops.NE, b.field(dtype, layout.DTYPE_BYTE_ORDER, I8), ord(layout.SWAPPED)), self.mismatch)
        self.expect(b.field(boxed, layout.ARRAY_NDIM, I32), type.ndim)
        telling, wanted = _LAYOUT_FLAGS[type.layout]
        flags = b.op(ops.AND, b.field(boxed, layout.ARRAY_FLAGS, I32), telling | layout.WRITEABLE)
        self.expect(flags, wanted | (layout.WRITEABLE if type.writable else 0))
        shape = self._per_axis(boxed, layout.ARRAY_SHAPE, type.ndim)
        for dimension in shape:
            b.require(b.op(ops.ULT, dimension, MAX_DIMENSION), self.mismatch)
        strides = self._per_axis(boxed, layout.ARRAY_STRIDES, type.ndim) if type.layout == "A" else []
        return [b.field(boxed, layout.ARRAY_DATA), *shape, *strides, boxed]

    def _per_axis(self, boxed: Value, offset: int, ndim: int) -> list[Value]:
        numbers = self.b.field(boxed, offset)
        return [self.b.field(numbers, 8 * axis) for axis in range(ndim)]
