"""Asks the CPU what it can do. /proc/cpuinfo would describe the host of an emulator."""

from __future__ import annotations

import ctypes

from hussar.codegen.machine import GENERAL
from hussar.systems import host_system
from hussar.targets.amd64.encode import MemoryOperand, encode
from hussar.targets.amd64.registers import ALL, CONVENTIONS, R8, R9, RAX, RBX, RCX

LEVELS: dict[str, frozenset[str]] = {"v1": frozenset(), "v3": frozenset({"v3"}), "v4": frozenset({"v3", "v4"})}

_EAX, _EBX, _ECX = 0, 1, 2
_EXTENDED = 0x80000001  # a leaf that every 64-bit CPU has
_FMA_POPCNT_OSXSAVE_AVX = 1 << 12 | 1 << 23 | 1 << 27 | 1 << 28  # leaf 1, ECX
_BMI1_AVX2_BMI2 = 1 << 3 | 1 << 5 | 1 << 8  # leaf 7, EBX
_LZCNT = 1 << 5  # the extended leaf, ECX
_AVX512_F_DQ_CD_BW_VL = 1 << 16 | 1 << 17 | 1 << 28 | 1 << 30 | 1 << 31  # leaf 7, EBX
_SAVES_XMM_YMM = 0b110  # XCR0
_SAVES_OPMASKS_ZMM = 0b11100000


def host_features() -> frozenset[str]:
    cpuid, xgetbv = _question("cpuid"), _question("xgetbv")
    pages = host_system().executable(cpuid + xgetbv, b"")

    def ask(offset: int, leaf: int, register: int) -> int:
        answer = (ctypes.c_uint32 * 3)()
        ctypes.CFUNCTYPE(None, ctypes.c_uint32, ctypes.c_void_p)(pages.start + offset)(leaf, answer)
        return int(answer[register])

    modern = (
        ask(0, 0, _EAX) >= 7
        and ask(0, 1, _ECX) & _FMA_POPCNT_OSXSAVE_AVX == _FMA_POPCNT_OSXSAVE_AVX
        and ask(0, 7, _EBX) & _BMI1_AVX2_BMI2 == _BMI1_AVX2_BMI2
        and ask(0, _EXTENDED, _ECX) & _LZCNT
        and ask(len(cpuid), 0, _EAX) & _SAVES_XMM_YMM == _SAVES_XMM_YMM
    )
    wide = (
        modern
        and ask(0, 7, _EBX) & _AVX512_F_DQ_CD_BW_VL == _AVX512_F_DQ_CD_BW_VL
        and ask(len(cpuid), 0, _EAX) & _SAVES_OPMASKS_ZMM == _SAVES_OPMASKS_ZMM
    )
    return LEVELS["v4" if wide else "v3" if modern else "v1"]


def _question(instruction: str) -> bytes:
    """Assemble a function of (leaf, answer) that runs the instruction and stores EAX, EBX and ECX."""
    leaf, answer = (ALL[id] for id in CONVENTIONS[host_system().name].arguments[GENERAL][:2])
    before = [encode("mov", 8, pair) for pair in ((R8, RBX), (R9, answer), (RAX, leaf))]
    before.append(encode("xor", 4, (RCX, RCX)))
    stores = [encode("mov", 4, (MemoryOperand(R9, offset=4 * n), source)) for n, source in enumerate((RAX, RBX, RCX))]
    return b"".join([*before, encode(instruction, 4, ()), *stores, encode("mov", 8, (RBX, R8)), encode("ret", 4, ())])
