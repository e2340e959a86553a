"""Decides which variables live in cells.

A closure holds the values of its variables, which costs nothing, and is right for as long as none of them is assigned.
So a variable is given a cell only where an inner scope assigns it, or where a closure is found to outlast an assignment
to it: in another variable, in a container, or in a loop's iterable. The program is then typed again from the start.

A cell is a virtual of a one-item list. It is made when its function starts, and closures hold it in place of a value.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from types import FunctionType

from hussar.frontend.syntax.scopes import Variable
from hussar.types.core import Compound, OptionalOf, Type, Virtual

CELL = "cell"  # the maker of its virtual


class NewCells(Exception):
    """More variables need cells than the program has been typed with."""


class Cells:
    """The variables of one program that have been found to need cells."""

    def __init__(self) -> None:
        self._names: dict[FunctionType, frozenset[str]] = {}

    def of(self, function: FunctionType) -> frozenset[str]:
        return self._names.get(function, frozenset())

    def require(self, variables: Iterable[Variable]) -> None:
        """Raise `NewCells` unless each of the variables has a cell already."""
        missing = [(function, name) for function, name in variables if name not in self.of(function)]
        for function, name in missing:
            self._names[function] = self.of(function) | {name}
        if missing:
            raise NewCells


def is_cell(type: Type) -> bool:
    return isinstance(type, Virtual) and type.maker is CELL


def unsteady_in(type: Type) -> Iterator[Variable]:
    """Yield the variables that may be assigned while the closures and generators in such a value hold them."""
    if isinstance(type, Virtual) and isinstance(type.maker, tuple):
        yield from getattr(type.maker, "unsteady", ())
    if isinstance(type, Compound | OptionalOf):
        for child in type.children:
            yield from unsteady_in(child)


def locals_among(variables: Iterable[Variable], function: FunctionType, names: Collection[str]) -> list[Variable]:
    """Select the variables that are the named locals of the function."""
    return [each for each in variables if each == (function, each.name) and each.name in names]
