"""The description of a CPU that the rest of the back end works from."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from hussar.codegen.convention import Convention
from hussar.ir.function import Value
from hussar.ir.types import Type
from hussar.tuples import NamedTuple

if TYPE_CHECKING:
    from hussar.codegen.assembler import Assembler
    from hussar.codegen.elf_abi import ElfAbi
    from hussar.rewrite.maker import Matcher


class Target(NamedTuple):
    name: str
    features: frozenset[str]
    byte_order: str  # "<" or ">"
    vector_bytes: int  # 0 without a vector unit
    scales_index: Callable[[int, Type], bool]  # whether an access of that type can multiply an index by so much
    offsets_index: bool  # whether an address can have both an index and a constant
    registers: tuple[Any, ...]  # what `emit` is handed for each number
    allocatable: tuple[int, int, int]  # by class
    scratch: tuple[int, int, int]
    convention: Convention
    lower: Matcher  # a value's machine instruction, or an expression of simpler values
    condition: Matcher  # the mode that `Assembler.jump_if` takes for a boolean
    assembler: Callable[[Target, bool], Assembler]
    elf: Callable[[], ElfAbi]
    converts_any_float: bool = False  # whether `ftosi_or_lowest` costs no more than `ftosi`
    flush: bytes = b""  # a C function of (start, end) that makes new code visible to the CPU, where one is needed

    @property
    def all_allocatable(self) -> int:
        general, floating, vector = self.allocatable
        return general | floating | vector

    @property
    def vector_registers(self) -> int:
        return self.allocatable[-1].bit_count()

    def supports(self, value: Value) -> bool:
        """Tell whether there are instructions for this value."""
        from hussar.codegen.lower import selects

        return selects(self, value)
