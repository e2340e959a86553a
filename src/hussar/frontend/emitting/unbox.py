"""Emits the code that tests a Python object against a form, and takes it apart into the parts of its type.

No field is read before the tests that show it is there. No test raises or runs Python code: an object that does
not fit, even an int that is too large, leaves through `mismatch` with nothing to undo. An array's owner is its own
object, borrowed.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from hussar.frontend.emitting.box import tuple_item
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import representation_of
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Value
from hussar.types import object_layout
from hussar.types.core import Static
from hussar.types.guards import Guard


class Unboxer(NamedTuple):
    """If `exact`, an array fits only the type that `typeof` gives it, and otherwise any type that is true of it."""

    b: ObjectBuilder
    mismatch: Block
    exact: bool = True
    reflection: Any = (
        None  # a `hussar.library.containers.representation.Reflection`, for an entry that takes containers
    )
    within_container: bool = False

    def parts(self, boxed: Value, form: Guard) -> list[Value]:
        if form.cls and not isinstance(form.type, Static):
            self.expect(self.b.field(boxed, object_layout.TYPE), self.b.address_of(form.cls))
        return representation_of(form.type).unbox(self, boxed, form.type, form)

    def expect(self, value: Value, wanted: Operand) -> None:
        self.b.proceed_if(self.b.op(ops.EQ, value, wanted), self.mismatch)

    def items(self, boxed: Value, forms: tuple[Guard, ...]) -> list[Value]:
        """Of an object that is known to be a tuple."""
        self.expect(self.b.field(boxed, object_layout.TUPLE_SIZE), len(forms))
        parts = []
        for number, form in enumerate(forms):
            parts += self.parts(self.b.field(*tuple_item(self.b, boxed, number)), form)
        return parts
