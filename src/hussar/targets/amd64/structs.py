"""Structs by value: section 3.2.3 of the System V ABI, and Microsoft's "x64 calling convention"."""

from __future__ import annotations

from hussar.codegen.placement import WORD, Part, Passed, Placer, StructRules, as_integer, in_registers, words
from hussar.ir.c_types import Struct, scalars
from hussar.ir.types import F64


def _eightbytes(struct: Struct) -> list[Part]:
    """Split a struct into words. A word that holds only floats goes in a floating register."""
    if struct.size > 2 * WORD:
        return []
    general = {offset // WORD for offset, type in scalars(struct) if type.kind != "float"}
    return [part if number in general else part._replace(type=F64) for number, part in enumerate(words(struct))]


def system_v(general: tuple[int, ...], floating: tuple[int, ...]) -> StructRules:
    """Make System V's rules for structs, given the registers for results."""

    def argument(placer: Placer, struct: Struct) -> Passed:
        parts = _eightbytes(struct)
        return placer.each(parts) if parts and placer.has_registers(parts) else Passed((), placer.memory(struct.size))

    return StructRules(argument, lambda struct: in_registers(_eightbytes(struct), general, floating) or None)


def win64(result: int) -> StructRules:
    return StructRules(
        lambda placer, struct: placer.each(parts) if (parts := as_integer(struct)) else None,
        lambda struct: in_registers(as_integer(struct), [result], []) or None,
    )
