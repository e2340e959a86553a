"""Where the arguments of one call go. A target's rules for structs are written with `Placer` and the functions here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from hussar.codegen.machine import FLOATING, GENERAL, class_of
from hussar.ir.c_types import Struct, scalars
from hussar.ir.types import I64, INTEGERS, Type
from hussar.tuples import NamedTuple

if TYPE_CHECKING:
    from hussar.codegen.convention import Convention

WORD = 8


class OnStack(NamedTuple):
    offset: int  # from the stack pointer at the call


class Part(NamedTuple):
    """The bytes of a struct from `offset` on, as one scalar. The last may reach beyond the struct."""

    offset: int
    type: Type


class Passed(NamedTuple):
    """How a struct travels: its bytes from `rest` on are in `memory`, and its parts have their places."""

    parts: Sequence[tuple[Part, int | OnStack]] = ()
    memory: OnStack | None = None
    rest: int = 0


class StructRules(NamedTuple):
    """How a convention passes and returns structs. Each rule gives None for a struct that goes by its address."""

    argument: Callable[[Placer, Struct], Passed | None]
    result: Callable[[Struct], Sequence[tuple[Part, int]] | None]
    result_address: int | None = None  # the register for that address, unless it is a first argument


class Placer:
    def __init__(self, convention: Convention) -> None:
        self.convention = convention
        general, floating, vector = (list(reversed(registers)) for registers in convention.arguments)
        self.free = [general, floating, floating if vector == floating else vector]  # the next is the last
        self.offset = convention.stack_arguments
        self.packs = convention.packs
        self.uses_stack = False

    def place(self, type: Type) -> int | OnStack:
        convention, free, kind = self.convention, self.free, class_of(type)
        if not free[kind] and convention.positional and free[GENERAL]:
            kind = GENERAL  # a float's bits
        register = free[kind].pop() if free[kind] else None
        if convention.positional and kind != GENERAL:
            del free[GENERAL][-1:]
        if convention.floats_positional and kind == GENERAL:
            del free[FLOATING][-1:]
        if register is None:
            return self.memory(type.size, type.size if self.packs else WORD)
        self.offset += WORD * convention.positional
        return register

    def memory(self, size: int, alignment: int = WORD) -> OnStack:
        start = self.offset + -self.offset % alignment
        self.offset, self.uses_stack = start + size + -size % alignment, True
        return OnStack(start)

    def each(self, parts: Sequence[Part]) -> Passed:
        return Passed([(part, self.place(part.type)) for part in parts])

    def has_registers(self, parts: Sequence[Part]) -> bool:
        kinds = [class_of(part.type) for part in parts]
        return all(kinds.count(kind) <= len(self.free[kind]) for kind in kinds)


def words(struct: Struct, start: int = 0) -> list[Part]:
    return [Part(offset, I64) for offset in range(start, struct.size, WORD)]


def as_integer(struct: Struct) -> list[Part]:
    """Treat a struct as one integer. There are no parts unless an integer has its size."""
    return [Part(0, INTEGERS[8 * struct.size])] if 8 * struct.size in INTEGERS else []


def uniform_floats(struct: Struct, most: int) -> list[Part]:
    """Return a struct's scalars, if they are at most `most` floats of one type."""
    parts = [Part(*each) for each in scalars(struct)] if struct.size <= WORD * most else []
    uniform = all(part.type is parts[0].type and part.type.kind == "float" for part in parts)
    return parts if uniform and len(parts) <= most else []


def in_registers(parts: Sequence[Part], general: Sequence[int], floating: Sequence[int]) -> list[tuple[Part, int]]:
    registers = iter(general), iter(floating)
    return [(part, next(registers[class_of(part.type)])) for part in parts]
