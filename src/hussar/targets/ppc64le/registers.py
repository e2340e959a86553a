"""Registers and the calling convention.

r0 reads as zero where an address or `addi` has it first, so it only serves as scratch. r13 is the thread's.
The floating registers are the first 32 of VSX, and the vector registers the other 32: they have those numbers.
"""

from __future__ import annotations

from hussar.codegen.convention import Convention, Variadic
from hussar.codegen.machine import Register, ids, mask
from hussar.targets.ppc64le import structs

ALL = tuple(Register(id, id % 32 + 32 * (id >= 64), "rfv"[id // 32]) for id in range(96))
R, F, V = ALL[:32], ALL[32:64], ALL[64:]
SCRATCH, STACK_POINTER, TOC = R[:3]
SPARE = R[12]  # for addresses out of reach, and where a callee expects its own address
FLOAT_SCRATCH, VECTOR_SCRATCH = F[0], V[19]

# The vector registers after the scratch one would have to be saved.
ALLOCATABLE = (mask(*ids(*R[3:12], *R[14:])), mask(*ids(*F[1:])), mask(*ids(*V[:19])))

ELF_V2 = Convention(
    arguments=(ids(*R[3:11]), ids(*F[1:14]), ids(*V[2:14])),
    results=(R[3].id, F[1].id, V[2].id),
    status=R[4].id,
    callee_saved=mask(*ids(*R[14:], *F[14:])),
    structs=structs.elf_v2(ids(*R[3:5]), ids(*F[1:9])),
    variadic=Variadic.GENERAL,
    stack_arguments=32,
    positional=True,
    extends=True,
)
