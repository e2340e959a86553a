"""Emits the code that tests a Python object against a guard, and takes it apart into the parts of its type.

No field is read before the tests that show it is there. No test raises or runs Python code: an object that does
not fit, even an int that is too large, leaves through `mismatch` with nothing to undo. An array's owner is its own
object, borrowed.
"""

from __future__ import annotations

from typing import Any

from hussar.frontend.emitting.box import tuple_item
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import representation_of
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Value
from hussar.tuples import NamedTuple
from hussar.types import object_layout
from hussar.types.core import Static
from hussar.types.guards import Guard


class Unboxer(NamedTuple):
    """Takes objects apart. If `exact`, an array fits only the type that `typeof` gives, and else any true type."""

    b: ObjectBuilder
    mismatch: Block
    exact: bool = True
    reflection: Any = None  # the library's `Reflection`, for an entry that takes containers
    within_container: bool = False

    def parts(self, boxed: Value, guard: Guard) -> list[Value]:
        if guard.cls and not isinstance(guard.type, Static):
            self.expect(self.b.field(boxed, object_layout.TYPE), self.b.address_of(guard.cls))
        return representation_of(guard.type).unbox(self, boxed, guard.type, guard)

    def expect(self, value: Value, wanted: Operand) -> None:
        self.b.proceed_if(self.b.op(ops.EQ, value, wanted), self.mismatch)

    def items(self, boxed: Value, guards: tuple[Guard, ...]) -> list[Value]:
        """Test and unbox the items of an object that is known to be a tuple."""
        self.expect(self.b.field(boxed, object_layout.TUPLE_SIZE), len(guards))
        parts = []
        for number, guard in enumerate(guards):
            parts += self.parts(self.b.field(*tuple_item(self.b, boxed, number)), guard)
        return parts
