"""Asks Linux what the CPU can do. Unlike /proc/cpuinfo, its answer is also right under an emulator."""

from __future__ import annotations

import ctypes

HWCAP, HWCAP2 = 16, 26


def capabilities(key: int) -> int:
    ask = ctypes.CFUNCTYPE(ctypes.c_ulong, ctypes.c_ulong)(("getauxval", ctypes.CDLL(None)))
    return int(ask(key))
