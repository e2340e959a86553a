"""Registers and the calling convention."""

from __future__ import annotations

from hussar.codegen.machine import mask
from hussar.codegen.target import Convention


class Register:
    __slots__ = ("id", "kind", "number")

    def __init__(self, id: int) -> None:
        self.id = id  # the allocator's
        self.number = id & 15  # the encoding's
        self.kind = "r" if id < 16 else "x"


ALL = tuple(Register(id) for id in range(32))
RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = ALL[:16]
XMM = ALL[16:]
SCRATCH, FLOAT_SCRATCH = R11, XMM[15]


def ids(*registers: Register) -> tuple[int, ...]:
    return tuple(register.id for register in registers)


ALLOCATABLE = (0xFFFF & ~mask(*ids(RSP, SCRATCH)), mask(*ids(*XMM[:15])), mask(*ids(*XMM[:15])))

SYSTEM_V = Convention(
    arguments=(ids(RDI, RSI, RDX, RCX, R8, R9), ids(*XMM[:8])),
    results=(RAX.id, XMM[0].id),
    status=RDX.id,
    callee_saved=mask(*ids(RBX, RBP, R12, R13, R14, R15)),
)
