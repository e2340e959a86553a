"""The types of lists, dicts and sets."""

from __future__ import annotations

import builtins
from collections.abc import Hashable, Sequence
from typing import ClassVar

from hussar.types.core import Joiner, RefCounted, Type

ELSEWHERE = "elsewhere"  # an origin that stands for a typed container with a fixed type, in a join with others


class Container(RefCounted):
    """A list, dict or set. `items` has the type of each kind of thing in it, or None while it is known to be empty.

    `origins` are the places that may have made it: see `hussar.frontend.inference.contents`.
    """

    __slots__ = ("items", "origins")
    name: ClassVar[str]
    family: ClassVar[type[Container]]  # the plain class, whose operations it has

    def __init__(self, items: tuple[Type | None, ...], origins: frozenset[Hashable] = frozenset()) -> None:
        self.items = items
        self.origins = origins
        self._key = (items, origins)

    @property
    def python_class(self) -> type | None:
        return getattr(builtins, self.name)  # type: ignore[no-any-return]

    def __str__(self) -> str:
        return f"{self.name}[{', '.join(map(str, self.items))}]" if any(self.items) else self.name

    @property
    def children(self) -> tuple[Type, ...]:
        return tuple(filter(None, self.items))

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        """Join the items. The containers that hold less than the result must still be widened."""
        alike = [each for each in types if isinstance(each, Container) and each.family is self.family]
        if len(alike) < len(types):
            return None
        columns = [list(filter(None, column)) for column in zip(*[each.items for each in alike], strict=True)]
        items = tuple([joiner.join(column) if column else None for column in columns])
        if any(column and not item for column, item in zip(columns, items, strict=True)):
            return None
        cls = max(alike, key=lambda each: each.lasts).__class__
        origins = frozenset[Hashable]().union(*[each.origins for each in alike])
        is_mixed = origins and any(each.lasts and not each.origins for each in alike)
        return cls(items, origins | {ELSEWHERE} if is_mixed else origins)


class ListOf(Container):
    __slots__ = ()
    name = "list"


class DictOf(Container):
    __slots__ = ()
    name = "dict"


class SetOf(Container):
    __slots__ = ()
    name = "set"


ListOf.family, DictOf.family, SetOf.family = ListOf, DictOf, SetOf
