"""Structs by value, from section 2.2.4 of the ELFv2 ABI."""

from __future__ import annotations

from hussar.codegen.machine import FLOATING, GENERAL
from hussar.codegen.placement import (
    WORD,
    OnStack,
    Part,
    Passed,
    Placer,
    StructRules,
    in_registers,
    uniform_floats,
    words,
)
from hussar.ir.c_types import Struct
from hussar.ir.types import I64


def _argument(placer: Placer, struct: Struct) -> Passed:
    """Place a struct's words among the arguments', of which the first eight are general registers.

    Uniform floats take floating registers while there are any. From the word of the first that gets none, the struct
    travels as any other does.
    """
    general, floating = placer.free[GENERAL], placer.free[FLOATING]
    floats = uniform_floats(struct, 8)
    parts = [(part, floating.pop()) for part in floats[: len(floating)]]
    start, count = placer.offset, -(-struct.size // WORD)
    registers = [general.pop() for _ in range(min(count, len(general)))]
    placer.offset += WORD * count
    if floats and len(parts) == len(floats):
        return Passed(parts)
    first = floats[len(parts)].offset // WORD if floats else 0
    parts += [(Part(WORD * number, I64), registers[number]) for number in range(first, len(registers))]
    rest = WORD * max(first, len(registers))
    if rest >= struct.size:
        return Passed(parts)
    placer.uses_stack = True
    return Passed(parts, OnStack(start + rest), rest)


def elf_v2(general: tuple[int, ...], floating: tuple[int, ...]) -> StructRules:
    """Make ELFv2's rules for structs, given the registers for results."""

    def result(struct: Struct) -> list[tuple[Part, int]] | None:
        parts = uniform_floats(struct, 8) or (words(struct) if struct.size <= 2 * WORD else [])
        return in_registers(parts, general, floating) or None

    return StructRules(_argument, result)
