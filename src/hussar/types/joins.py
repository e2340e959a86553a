"""The one type that a variable has where paths join."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hussar.types.core import (
    NONE,
    OptionalOf,
    Static,
    Type,
)
from hussar.types.functions import join_functions
from hussar.types.semantics import CPYTHON, Semantics
from hussar.types.unions import NumberUnion, union_of
from hussar.types.unsigned import UINT, joins_unsigned

UNBOUND = Static(NotImplemented)  # of a local that has no value


class MaybeUnbound(OptionalOf):
    """The type of a local that only some paths assign."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(self.item)


def join(types: Sequence[Type], semantics: Semantics) -> Type | None:
    """Find a type that holds them all, if there is one."""
    first = types[0]
    if types.count(first) == len(types):
        return first
    for absent, wrapper in ((UNBOUND, MaybeUnbound), (NONE, OptionalOf)):
        if any(t == absent or type(t) is wrapper for t in types):
            item = join([t.item if type(t) is wrapper else t for t in types if t != absent], semantics)
            return item and wrapper(item)
    if semantics.widens_ints and joins_unsigned(types):
        return UINT
    joined = first.join(types, _Joiner(semantics))
    if joined is None and (nearer := semantics.brought_together(types)) != list(types):
        return join(nearer, semantics)
    return joined


class _Joiner:
    join_functions = staticmethod(join_functions)

    def __init__(self, semantics: Semantics) -> None:
        self.join = partial(join, semantics=semantics)
        self.semantics = semantics

    def join_numbers(self, types: Sequence[Type]) -> Type:
        """Join numbers. Even semantics that make no unions keep one that they are given."""
        members = [member for type in types for member in type.members]
        if self.semantics.has_unions or len(members) > len(types):
            return union_of(members)
        return self.semantics.join(members)


def one_number(type: Type) -> Type:
    """Return the type that a union of numbers is converted to where one type is needed. Any other stays as it is."""
    return CPYTHON.join(type.members) if isinstance(type, NumberUnion) else type
