"""Structs by value, from the parameter passing rules of AAPCS64."""

from __future__ import annotations

from hussar.codegen.machine import class_of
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


def _parts(struct: Struct) -> list[Part]:
    return uniform_floats(struct, 4) or (words(struct) if struct.size <= 2 * WORD else [])


def _argument(placer: Placer, struct: Struct) -> Passed | None:
    parts = _parts(struct)
    if not parts:
        return None
    if placer.has_registers(parts):
        return placer.each(parts)
    placer.free[class_of(parts[0].type)].clear()  # no later argument takes those that are left
    start = placer.memory(struct.size, parts[0].type.size if placer.packs else WORD).offset
    return Passed([(part, OnStack(start + part.offset)) for part in parts])


def aapcs64(general: tuple[int, ...], floating: tuple[int, ...], address: int) -> StructRules:
    """Make AAPCS64's rules for structs, given the registers for results."""
    return StructRules(_argument, lambda struct: in_registers(_parts(struct), general, floating) or None, address)
