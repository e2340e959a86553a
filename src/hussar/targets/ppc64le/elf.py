"""From the "64-Bit ELF V2 ABI Specification: Power Architecture"."""

from __future__ import annotations

from hussar.codegen.code import RETURN_ADDRESS
from hussar.codegen.elf_abi import MAIN, START_MAIN, ElfAbi, Fixup, RelocationType, absolute, distance
from hussar.ir.types import I64
from hussar.targets.ppc64le.assembler import PowerAssembler
from hussar.targets.ppc64le.glibc import VERSIONS
from hussar.targets.ppc64le.registers import SCRATCH, STACK_POINTER, F, R

_REL16_HA = RelocationType(252, 2, lambda target, place: (target - place + 0x8000) >> 16)
_REL16_LO = RelocationType(250, 2, distance)
_START_FRAME, _STARTUP_INFO = 128, 96


def _start(asm: PowerAssembler) -> None:
    """Write the entry point.

    The arguments are in r3 to r7, and C's library takes `main` as the second of four words.
    """
    asm.find_pool()
    asm.copy(I64, R[9], STACK_POINTER)
    asm.put("rldicr", STACK_POINTER, STACK_POINTER, 0, 59)
    asm.load_integer(SCRATCH, 0)
    asm.put("stdu", SCRATCH, -_START_FRAME, STACK_POINTER)
    asm.symbol_address(R[8], MAIN)
    for number, register in enumerate((SCRATCH, R[8], SCRATCH, SCRATCH)):
        asm.store_frame(I64, register, _STARTUP_INFO + 8 * number)
    asm.frame_address(R[8], _STARTUP_INFO)
    asm.call(START_MAIN)


ABI = ElfAbi(
    machine=21,
    platform="ppc64le",
    interpreter="/lib64/ld64.so.2",
    glibc_versions=VERSIONS,
    address=RelocationType(38, 8, absolute),
    offset=RelocationType(1, 4, absolute),
    distance=RelocationType(26, 4, distance),
    relative=22,
    load=(Fixup(_REL16_HA, -8, from_pool=True), Fixup(_REL16_LO, -4, from_pool=True)),
    start=_start,
    dwarf_registers={r.id: r.number for r in R} | {f.id: 32 + f.number for f in F} | {RETURN_ADDRESS: 65},
    stack_pointer=1,
    flags=2,  # the version of the ABI
    function_other=1 << 5,  # it has one entry, and does not keep r2
)
