"""The overloads that `numba.extending` has registered."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.frontend.options import Options
from hussar.tuples import NamedTuple


class Overload(NamedTuple):
    chooser: Callable[..., Any]  # takes type objects, and gives a function or None
    options: Options
    owner: Any  # the type, or class of types, whose method or attribute it is
    prefers_literal: bool


OVERLOADS: dict[object, list[Overload]] = {}  # by the registry's key
CONSTRUCTORS: dict[object, Callable[..., Any]] = {}  # the handler for each class that `structref` has given one
