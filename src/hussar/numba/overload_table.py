"""The overloads that `numba.extending` has registered."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.frontend.declarations.type_mapping import from_frontend
from hussar.frontend.options import Options
from hussar.tuples import NamedTuple
from hussar.types.core import Type


class Overload(NamedTuple):
    chooser: Callable[..., Any]  # takes type objects, and gives a function or None
    options: Options
    owner: Any  # the type, or class of types, whose method or attribute it is
    prefers_literal: bool

    def may_take(self, types: Sequence[Type]) -> bool:
        """Whether it belongs to no type, or to the first of these."""
        if self.owner is None or not types:
            return self.owner is None
        first = from_frontend(types[0])
        return isinstance(first, self.owner) if isinstance(self.owner, type) else bool(first == self.owner)


OVERLOADS: dict[object, list[Overload]] = {}  # by the registry's key
CONSTRUCTORS: dict[object, Callable[..., Any]] = {}  # the handler for each class that `structref` has given one
