"""The description of a CPU that the rest of the back end works from."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from hussar.codegen.placement import StructRules
from hussar.ir.function import Value
from hussar.ir.types import Type

if TYPE_CHECKING:
    from hussar.codegen.assembler import Assembler
    from hussar.codegen.elf_abi import ElfAbi
    from hussar.rewrite.maker import Matcher


class Variadic(Enum):
    """What differs in a variadic call. Where arguments are positional, a float is also in its general place."""

    NOTHING = auto()
    COUNTED = auto()  # the register for an integer result says how many floating registers hold arguments
    GENERAL = auto()  # no variadic argument is in a floating register
    STACK = auto()  # nor in any other, and each takes whole words


class Convention(NamedTuple):
    """A C calling convention. Triples are by class of register. Vectors pass only within a module."""

    arguments: tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]
    results: tuple[int, int, int]
    status: int  # a caller-saved register, zero after a fallible function that succeeded
    callee_saved: int  # for scalars: no vector stays in a register across a call
    structs: StructRules
    variadic: Variadic = Variadic.NOTHING
    stack_arguments: int = 0  # bytes between the stack pointer at a call and the first argument in memory
    positional: bool = False  # each argument has its word of that memory, and uses up a general register
    floats_positional: bool = False  # and a floating one too
    shadow: int = 0  # bytes of that memory which any callee may write to
    packs: bool = False  # there an argument takes only its own size, and is aligned to that
    extends: bool = False  # narrow integers travel sign-extended to a word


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
    flush: bytes = b""  # a C function of (start, end) that makes new code visible to the CPU, where one is needed

    @property
    def all_allocatable(self) -> int:
        general, floating, vector = self.allocatable
        return general | floating | vector

    def supports(self, value: Value) -> bool:
        """Whether there are instructions for this value."""
        from hussar.codegen.lower import selects

        return selects(self, value)
