"""From "System V Application Binary Interface, AMD64 Architecture Processor Supplement"."""

from __future__ import annotations

from hussar.codegen.code import RETURN_ADDRESS
from hussar.codegen.elf_abi import MAIN, START_MAIN, Better, ElfAbi, Fixup, RelocationType, absolute, distance
from hussar.ir.types import I64
from hussar.targets.amd64 import features
from hussar.targets.amd64.assembler import Amd64Assembler
from hussar.targets.amd64.glibc import VERSIONS
from hussar.targets.amd64.registers import ALL, R8, R9, RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP

_PC32 = RelocationType(2, 4, distance)
_IN_DWARF_ORDER = (RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, *ALL[8:16])


def _start(asm: Amd64Assembler) -> None:
    for register in (RBP, RCX, R8):  # no frame, and no functions to initialise and finalise
        asm.load_constant(I64, register, 0)
    asm.copy(I64, R9, RDX)  # the loader's finaliser
    asm.put("pop", 8, RSI)
    asm.copy(I64, RDX, RSP)
    asm.put("and", 8, RSP, -16)
    asm.put("push", 8, RAX)
    asm.put("push", 8, RDX)  # the end of the stack
    asm.symbol_address(RDI, MAIN)
    asm.symbol_address(RAX, START_MAIN)
    asm.put("call", 8, RAX)


def _ask_for_v3(asm: Amd64Assembler) -> None:
    no = asm.label()

    def ask(instruction: str, leaf: int) -> None:
        asm.load_constant(I64, RAX, leaf)
        asm.load_constant(I64, RCX, 0)
        asm.copy(I64, R8, RBX)
        asm.put(instruction, 4)
        asm.copy(I64, RDX, RBX)
        asm.copy(I64, RBX, R8)

    asm.load_constant(I64, R9, 0)
    ask("cpuid", 0)
    asm.put("cmp", 4, RAX, 7)
    asm.jump_if("b", no)
    for instruction, leaf, register, bits in (
        ("cpuid", 1, RCX, features._FMA_POPCNT_OSXSAVE_AVX),
        ("cpuid", 7, RDX, features._BMI1_AVX2_BMI2),
        ("cpuid", features._EXTENDED, RCX, features._LZCNT),
        ("xgetbv", 0, RAX, features._SAVES_XMM_YMM),
    ):
        ask(instruction, leaf)
        asm.put("and", 4, register, bits)
        asm.put("cmp", 4, register, bits)
        asm.jump_if("ne", no)
    asm.load_constant(I64, R9, 1)
    asm.place(no)
    asm.copy(I64, RAX, R9)
    asm.put("ret", 4)


ABI = ElfAbi(
    machine=62,
    platform="x86_64",
    interpreter="/lib64/ld-linux-x86-64.so.2",
    glibc_versions=VERSIONS,
    address=RelocationType(1, 8, absolute),
    offset=RelocationType(10, 4, absolute),
    distance=_PC32,
    relative=8,
    load=(Fixup(_PC32, -4, -4),),
    start=_start,
    dwarf_registers={register.id: number for number, register in enumerate(_IN_DWARF_ORDER)} | {RETURN_ADDRESS: 16},
    stack_pointer=7,
    pushed=8,
    better=Better("v3", _ask_for_v3),
)
