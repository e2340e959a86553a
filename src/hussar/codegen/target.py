"""The description of a CPU that the rest of the back end works from."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from hussar.codegen.lower import selects
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.rewrite.maker import Matcher

if TYPE_CHECKING:
    from hussar.codegen.assembler import Assembler


class Convention(NamedTuple):
    """A C calling convention. Tuples of two are indexed by register class."""

    arguments: tuple[tuple[int, ...], tuple[int, ...]]
    results: tuple[int, int]
    status: int  # a caller-saved register, zero after a fallible function that succeeded
    callee_saved: int
    stack_arguments: int = 0  # bytes between the stack pointer at a call and the first argument in memory


class Target(NamedTuple):
    name: str
    features: frozenset[str]
    byte_order: str  # "<" or ">"
    vector_bytes: int  # 0 without a vector unit
    scales_index: Callable[[int, Type], bool]  # whether an access of that type can multiply an index by so much
    registers: tuple[Any, ...]  # what `emit` is handed for each number
    allocatable: tuple[int, int]
    scratch: tuple[int, int]
    convention: Convention
    lower: Matcher  # a value's machine instruction, or an expression of simpler values
    condition: Matcher  # the mode that `Assembler.jump_if` takes for a boolean
    assembler: Callable[[Target, bool], Assembler]

    def supports(self, value: Value) -> bool:
        """Whether there are instructions for this vector value."""
        return selects(self, value)
