"""From Arm's "ELF for the Arm 64-bit Architecture" and "DWARF for the Arm 64-bit Architecture"."""

from __future__ import annotations

from hussar.codegen.code import RETURN_ADDRESS
from hussar.codegen.elf_abi import MAIN, START_MAIN, ElfAbi, Fixup, RelocationType, absolute, distance
from hussar.ir.types import I64
from hussar.targets.arm64.assembler import Arm64Assembler
from hussar.targets.arm64.glibc import VERSIONS
from hussar.targets.arm64.registers import FRAME_POINTER, V, X


def _pages(target: int, place: int) -> int:
    pages = (target >> 12) - (place >> 12)
    return (pages & 3) << 29 | (pages >> 2 & 0x7FFFF) << 5


def _word_in_page(target: int, place: int) -> int:
    return (target & 0xFFF) >> 3 << 10


def _start(asm: Arm64Assembler) -> None:
    for register in (FRAME_POINTER, X[3], X[4]):  # no frame, and no functions to initialise and finalise
        asm.load_integer(register, 0)
    asm.copy(I64, X[5], X[0])  # the loader's finaliser
    asm.load_frame(I64, X[1], 0)
    asm.frame_address(X[2], 8)
    asm.frame_address(X[6], 0)  # the end of the stack
    asm.symbol_address(X[0], MAIN)
    asm.call(START_MAIN)


ABI = ElfAbi(
    machine=183,
    platform="aarch64",
    interpreter="/lib/ld-linux-aarch64.so.1",
    glibc_versions=VERSIONS,
    address=RelocationType(257, 8, absolute),
    offset=RelocationType(258, 4, absolute),
    distance=RelocationType(261, 4, distance),
    relative=1027,
    load=(Fixup(RelocationType(275, 4, _pages), -8), Fixup(RelocationType(286, 4, _word_in_page), -4)),
    start=_start,
    dwarf_registers={x.id: x.number for x in X} | {v.id: 64 + v.number for v in V} | {RETURN_ADDRESS: 30},
    stack_pointer=31,
)
