"""The representation of values with a library's data model. They cross the boundary as tuples of their members."""

from __future__ import annotations

from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir.function import Value
from hussar.library.python.representation import CompoundRepresentation
from hussar.types.core import Static, TupleOf, Type
from hussar.types.guards import Guard
from hussar.types.modelled import Modelled, boxed


def _as_tuples(type: Type) -> Type:
    """Keep nested values as their members, since the library's function for the outermost one boxes them."""
    is_plain = isinstance(type, Modelled) or type.__class__ is TupleOf
    return TupleOf(tuple(map(_as_tuples, type.children))) if is_plain else type


@represents(Modelled)
class ModelledRepresentation(CompoundRepresentation):
    def box(self, boxer: Boxer, type: Modelled) -> Value:
        return call_with(boxer, boxed, TupleOf((Static(type.python_class), _as_tuples(type))))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Modelled, guard: Guard) -> list[Value]:
        return unboxer.items(boxed, guard.items)
