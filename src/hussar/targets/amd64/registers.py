"""Registers and the calling conventions."""

from __future__ import annotations

from hussar.codegen.convention import Convention, Variadic
from hussar.codegen.machine import Register, ids, mask
from hussar.targets.amd64 import structs

ALL = tuple(Register(id, id if id < 16 else id - 16, "r" if id < 16 else "x") for id in range(48))
RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 = ALL[:16]
XMM, UPPER_XMM = ALL[16:32], ALL[32:]  # the upper ones come with AVX-512, and no convention saves them
OPMASKS = tuple(Register(-1, number, "k") for number in range(1, 8))  # never allocated: like flags, they last one op
SCRATCH = R11

SYSTEM_V = Convention(
    arguments=(ids(RDI, RSI, RDX, RCX, R8, R9), ids(*XMM[:8]), ids(*XMM[:8])),
    results=(RAX.id, XMM[0].id, XMM[0].id),
    status=RDX.id,
    callee_saved=mask(*ids(RBX, RBP, R12, R13, R14, R15)),
    structs=structs.system_v(ids(RAX, RDX), ids(*XMM[:2])),
    variadic=Variadic.COUNTED,
    extends=True,  # the ABI does not ask for it, but clang counts on it
)
WIN64 = Convention(
    arguments=(ids(RCX, RDX, R8, R9), ids(*XMM[:4]), ids(*XMM[:4])),
    results=SYSTEM_V.results,
    status=RDX.id,
    callee_saved=SYSTEM_V.callee_saved | mask(*ids(RSI, RDI, *XMM[6:])),
    structs=structs.win64(RAX.id),
    positional=True,
    floats_positional=True,
    shadow=32,
)
CONVENTIONS = {"linux": SYSTEM_V, "macos": SYSTEM_V, "windows": WIN64}
