"""Registers and the calling convention. x18 belongs to the platform, and x29 is the frame pointer."""

from __future__ import annotations

from hussar.codegen.convention import Convention, Variadic
from hussar.codegen.machine import Register, ids, mask
from hussar.targets.arm64 import structs

ALL = tuple(Register(id, id & 31, "x" if id < 32 else "v") for id in range(64))
X, V = ALL[:32], ALL[32:]
SCRATCH, SPARE, FRAME_POINTER, LINK = X[16], X[17], X[29], X[30]  # the spare one is for addresses out of reach
STACK_POINTER = ZERO = X[31]  # which of the two depends on the instruction
FLOAT_SCRATCH = V[31]

ALLOCATABLE = (mask(*ids(*X[:16], *X[19:29])), mask(*ids(*V[:31])), mask(*ids(*V[:31])))

AAPCS64 = Convention(
    arguments=(ids(*X[:8]), ids(*V[:8]), ids(*V[:8])),
    results=(X[0].id, V[0].id, V[0].id),
    status=X[1].id,
    callee_saved=mask(*ids(*X[19:29], *V[8:16])),
    structs=structs.aapcs64(ids(*X[:2]), ids(*V[:4]), X[8].id),
)
# From "Writing ARM64 code for Apple platforms".
APPLE = AAPCS64._replace(packs=True, extends=True, variadic=Variadic.STACK)
