"""From the "ELF Application Binary Interface s390x Supplement"."""

from __future__ import annotations

from hussar.codegen.code import RETURN_ADDRESS
from hussar.codegen.elf_abi import MAIN, START_MAIN, ElfAbi, Fixup, RelocationType, absolute, distance
from hussar.ir.types import I64
from hussar.targets.s390x.assembler import ZAssembler
from hussar.targets.s390x.glibc import VERSIONS
from hussar.targets.s390x.registers import LINK, SCRATCH, STACK_POINTER, F, R

_PC32DBL = RelocationType(19, 4, lambda target, place: (target - place) >> 1)
_FLOATS_IN_DWARF_ORDER = (0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12, 14, 9, 11, 13, 15)
_SAVE_AREA = 160


def _start(asm: ZAssembler) -> None:
    asm.load_frame(I64, R[3], 0)
    asm.frame_address(R[4], 8)
    asm.add(STACK_POINTER, STACK_POINTER, -_SAVE_AREA - 16)
    asm.store_frame(I64, LINK, _SAVE_AREA)  # the loader's finaliser
    asm.store_frame(I64, R[4], _SAVE_AREA + 8)  # the end of the stack
    for register in (SCRATCH, R[5], R[6]):  # no frame, and no functions to initialise and finalise
        asm.load_integer(register, 0)
    asm.store_frame(I64, SCRATCH, 0)
    asm.symbol_address(R[2], MAIN)
    asm.call(START_MAIN)


ABI = ElfAbi(
    machine=22,
    platform="s390x",
    interpreter="/lib/ld64.so.1",
    glibc_versions=VERSIONS,
    address=RelocationType(22, 8, absolute),
    offset=RelocationType(4, 4, absolute),
    distance=RelocationType(5, 4, distance),
    relative=12,
    load=(Fixup(_PC32DBL, -4, 2),),
    start=_start,
    dwarf_registers={r.id: r.number for r in R}
    | {F[number].id: 16 + place for place, number in enumerate(_FLOATS_IN_DWARF_ORDER)}
    | {RETURN_ADDRESS: 14},
    stack_pointer=15,
    frame_bias=_SAVE_AREA,
)
