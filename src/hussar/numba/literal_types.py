"""The type objects of values that are known when a function is compiled."""

from __future__ import annotations

from collections.abc import Mapping

from hussar.errors import CompileError
from hussar.frontend.declarations import type_objects
from hussar.frontend.declarations.type_objects import Type


class LiteralStrKeyDict(type_objects.Literal):
    """The type of a dict display whose values have unlike types. `literal_value` has the type of each by its key's."""

    def __init__(self, literal_value: Mapping[Type, Type]) -> None:
        super().__init__(f"LiteralStrKey[Dict]({literal_value})")
        self.literal_value = literal_value


def literal(value: object) -> Type:
    if type(value) is int:
        return type_objects.IntegerLiteral(value)
    if type(value) is not str:
        raise CompileError(f"{value!r} has no literal type")
    return type_objects.StringLiteral(value)


def unliteral(type: Type) -> Type:
    """Return the type of a literal's value when that is not known. Any other type stays as it is."""
    if isinstance(type, type_objects.StringLiteral):
        return type_objects.unicode_type
    return type_objects.from_dtype("int64") if isinstance(type, type_objects.IntegerLiteral) else type
