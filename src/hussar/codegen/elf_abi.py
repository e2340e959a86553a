"""What ELF files need to know of a CPU. Each target has this from its processor supplement to the System V ABI."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from hussar.tuples import NamedTuple

MAIN, START_MAIN = "main", "__libc_start_main"


class RelocationType(NamedTuple):
    """A kind of relocation. A linker merges `bits(target, place)` into the `size` bytes at the address `place`."""

    number: int
    size: int
    bits: Callable[[int, int], int]


class Fixup(NamedTuple):
    """A field of the instructions that load a symbol's word."""

    type: RelocationType
    offset: int  # from their end
    addend: int = 0
    from_pool: bool = False  # it holds the distance from the constants, and not from itself


class Better(NamedTuple):
    """A level above the baseline that is worth a second copy of the code."""

    level: str
    ask: Callable[[Any], None]  # has the target's assembler write a C function that says whether this CPU has it


class ElfAbi(NamedTuple):
    machine: int
    platform: str  # in the names of Linux's files and wheels
    interpreter: str  # glibc's
    glibc_versions: Mapping[tuple[str, str], str]  # by library and version, the names that must ask for it
    address: RelocationType
    offset: RelocationType  # an address in 4 bytes
    distance: RelocationType  # in 4 bytes
    relative: int  # the number of the dynamic relocation that adds the file's base
    load: tuple[Fixup, ...]
    start: Callable[[Any], None]  # has the target's assembler write what hands `MAIN` to `START_MAIN`
    dwarf_registers: Mapping[int, int]  # by the allocator's numbers, and `RETURN_ADDRESS`
    stack_pointer: int  # DWARF's number
    pushed: int = 0  # bytes of return address that a call puts on the stack
    frame_bias: int = 0  # how far DWARF's frame address is above the stack pointer before a call
    flags: int = 0
    function_other: int = 0  # `st_other` of an exported function
    better: Better | None = None


def absolute(target: int, place: int) -> int:
    return target


def distance(target: int, place: int) -> int:
    return target - place
