"""Structs by value, from "Parameter Passing" in the s390x ELF ABI. A result always goes to an address."""

from __future__ import annotations

from hussar.codegen.placement import Part, Passed, Placer, StructRules, as_integer
from hussar.ir.c_types import Member, Struct
from hussar.ir.types import F32, F64, Type


def _argument(placer: Placer, struct: Struct) -> Passed | None:
    only: Member = struct
    while isinstance(only, Struct) and len(only.members) == 1:  # an array of one float does not count
        (only,) = only.members
    parts = [Part(0, only)] if isinstance(only, Type) and only in (F32, F64) else as_integer(struct)
    return placer.each(parts) if parts else None


RULES = StructRules(_argument, lambda struct: None)
