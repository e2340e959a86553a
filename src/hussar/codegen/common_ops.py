"""Machine ops and modes that are written alike for several targets, through the methods of their assemblers."""

from __future__ import annotations

from typing import Any

from hussar.codegen.assembler import Assembler
from hussar.codegen.machine import MachineOp, Mode, Register
from hussar.ir.types import Type


def _branching(asm: Assembler, t: Type, out: Register, no: Register, yes: Register, condition: Any) -> None:
    if out is yes:
        no, yes, condition = yes, no, asm.opposite(condition)
    asm.copy(t, out, no)
    asm.jump_if(asm.opposite(condition), done := asm.label())
    asm.copy(t, out, yes)
    asm.place(done)


OPPOSITE = Mode(lambda asm, t, condition: asm.opposite(condition))
LOAD = MachineOp(lambda asm, t, out, address: asm.load(t, out, address))
STORE = MachineOp(lambda asm, t, out, address, source: asm.store(t, address, source))
COPY = MachineOp(lambda asm, t, out, x: asm.copy(t, out, x), reuses=0)
IOTA = MachineOp(lambda asm, t, out: asm.load_lanes(t, out, list(range(t.lanes))))
BRANCHING = MachineOp(_branching, reuses=0)  # chooses between two registers; its condition must survive a copy
