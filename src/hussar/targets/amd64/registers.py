"""Registers and the calling conventions."""

from __future__ import annotations

from hussar.codegen.machine import Register, ids, mask
from hussar.codegen.target import Convention

ALL = tuple(Register(id, id & 15, "r" if id < 16 else "x") for id in range(32))
RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = ALL[:16]
XMM = ALL[16:]
SCRATCH = R11

SYSTEM_V = Convention(
    arguments=(ids(RDI, RSI, RDX, RCX, R8, R9), ids(*XMM[:8]), ids(*XMM[:8])),
    results=(RAX.id, XMM[0].id, XMM[0].id),
    status=RDX.id,
    callee_saved=mask(*ids(RBX, RBP, R12, R13, R14, R15)),
)
WIN64 = Convention(
    arguments=(ids(RCX, RDX, R8, R9), ids(*XMM[:4]), ids(*XMM[:4])),
    results=SYSTEM_V.results,
    status=RDX.id,
    callee_saved=SYSTEM_V.callee_saved | mask(*ids(RSI, RDI, *XMM[6:])),
    positional=True,
    floats_positional=True,
    shadow=32,
)
CONVENTIONS = {"linux": SYSTEM_V, "macos": SYSTEM_V._replace(extends=True), "windows": WIN64}
