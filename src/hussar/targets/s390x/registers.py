"""Registers and the calling convention.

r0 reads as zero in an address, so it only serves as scratch. With r1 it is the pair that multiplication and
division work in. The floating registers are the left halves of the first 16 vector registers; vectors get the rest.
"""

from __future__ import annotations

from hussar.codegen.convention import Convention
from hussar.codegen.machine import Register, ids, mask
from hussar.targets.s390x import structs

ALL = tuple(Register(id, id if id < 16 else id - 16, "rfv"[id // 16]) for id in range(48))
R, F, V = ALL[:16], ALL[16:32], ALL[32:]
SCRATCH, SPARE, LINK, STACK_POINTER = R[0], R[1], R[14], R[15]  # the spare one is also for addresses out of reach
FLOAT_SCRATCH, VECTOR_SCRATCH = F[1], V[15]

ALLOCATABLE = (mask(*ids(*R[2:15])), mask(*ids(F[0], *F[2:])), mask(*ids(*V[:15])))

ELF = Convention(
    arguments=(ids(*R[2:7]), ids(*F[0:8:2]), ids(*V[8:15:2])),
    results=(R[2].id, F[0].id, V[8].id),
    status=R[3].id,
    callee_saved=mask(*ids(*R[6:14], *F[8:])),
    structs=structs.RULES,
    stack_arguments=160,
    extends=True,
)
