"""What translating a function gives: its IR, and what to raise at each of its exits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hussar.ir.function import Module, Position
from hussar.support.error_templates import ErrorTemplate
from hussar.tuples import NamedTuple
from hussar.types.core import Type

if TYPE_CHECKING:
    from hussar.tensor.graph import Node


class Program(NamedTuple):
    """A translated function with its callees. `entry` names the exported function, which is always fallible.

    It takes the parts of the arguments, then how many recursive calls may be nested if `recursive`, and then the
    call's arena if it `takes_arena`, which can be 0 unless it `allocates`. It returns the parts of `result`,
    which is made of `Number`, `Array`, `TupleOf`, `OptionalOf` and `Static`.
    """

    module: Module
    entry: str
    result: Type
    recursive: bool
    reasons: dict[str, ErrorTemplate]
    objects: dict[str, object]  # every Python object that the code names, by its symbol
    takes_arena: bool
    allocates: bool
    graphs: list[tuple[str, Node, Position | None]]  # of each loop nest over whole arrays: what it does, to what, where
    parameters: tuple[Type, ...] = ()  # as they were given, but with the types of what empty containers come to hold
    nogil: bool = False  # whether it is to run without the GIL
