"""Machine ops and modes that are written alike for several targets, through the methods of their assemblers."""

from __future__ import annotations

from typing import Any

from hussar.codegen.assembler import Assembler
from hussar.codegen.field_assembler import Address, FieldAssembler
from hussar.codegen.machine import MachineOp, Mode, Register
from hussar.ir.types import I64, Type


def _branching(asm: Assembler, t: Type, out: Register, no: Register, yes: Register, condition: Any) -> None:
    if out is yes:
        no, yes, condition = yes, no, asm.opposite(condition)
    asm.copy(t, out, no)
    asm.jump_if(asm.opposite(condition), done := asm.label())
    asm.copy(t, out, yes)
    asm.place(done)


def _index(asm: FieldAssembler, t: Type, out: Register, i: Register, n: Register) -> None:
    done, outside = asm.label(), asm.exit(i, n)
    scratch = asm.scratch(I64)

    def wrap() -> None:
        asm.add(scratch, i, n)
        asm.jump_if(asm.not_below(scratch, n), outside)
        asm.copy(I64, out, scratch)
        asm.jump(done)

    asm.jump_if(asm.not_below(i, n), asm.out_of_line(wrap))
    asm.copy(I64, out, i)
    asm.place(done)


OPPOSITE = Mode(lambda asm, t, condition: asm.opposite(condition))
LOAD = MachineOp(lambda asm, t, out, address: asm.load(t, out, address))
STORE = MachineOp(lambda asm, t, out, address, source: asm.store(t, address, source))
COPY = MachineOp(lambda asm, t, out, x: asm.copy(t, out, x), reuses=0)
IOTA = MachineOp(lambda asm, t, out: asm.load_lanes(t, out, list(range(t.lanes))))
BRANCHING = MachineOp(_branching, reuses=0)  # chooses between two registers; its condition must survive a copy

# For a `FieldAssembler`.
BASED = Mode(lambda asm, t, base, offset: Address(base, offset=offset))
INDEXED = Mode(lambda asm, t, *parts: Address(*parts))
INDEX = MachineOp(_index, reuses=0)
