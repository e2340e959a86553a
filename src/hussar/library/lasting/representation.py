"""Handles on their way to and from Python. Neither way looks at what the block holds, once that is lasting."""

from __future__ import annotations

from hussar.errors import CompileError
from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir.function import Value
from hussar.library.python.representation import WordsRepresentation
from hussar.support.symbol_names import SHARED
from hussar.types.core import Type
from hussar.types.guards import Guard
from hussar.types.lasting import (
    HANDLE_CAPSULE,
    HANDLE_TAG,
    Instance,
    TypedDictOf,
    TypedListOf,
    is_untyped,
    rebuilt,
    tag_of,
)


@represents(TypedListOf, TypedDictOf, Instance)
class HandleRepresentation(WordsRepresentation):
    def can_box(self, type: Type) -> bool:
        return type.python_class is not None

    def box(self, boxer: Boxer, type: Type) -> Value:
        b = boxer.b
        if isinstance(b, Emitter) and not b.lasting:  # as for the text of an exception, which a copy serves
            if isinstance(type, Instance):
                raise CompileError(f"a {type} cannot be passed to Python here", "Pass its fields.")
            return boxer.box(rebuilt(type, copied=True))
        if any(map(is_untyped, type.children)):
            raise CompileError(f"the inner containers of this {type} have no item type", "Declare their types.")
        if type.python_class is None:
            raise CompileError(f"a {type} cannot be passed to Python", "Call structref.define_boxing() for its type.")
        names = b.address_of(type.python_class), b.address_of(tag_of(type))
        return b.invoke(f"{SHARED}lasting.box", next(boxer.values), *names)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Type, guard: Guard) -> list[Value]:
        b = unboxer.b
        unboxer.expect(b.field(boxed, HANDLE_TAG), b.address_of(tag_of(type)))
        return [b.invoke("PyCapsule_GetPointer", b.field(boxed, HANDLE_CAPSULE), 0)]
