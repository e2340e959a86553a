"""The C functions of `numpy/random/distributions.h`, found as NumPy's manual does it for CFFI."""

from __future__ import annotations

import ctypes
from functools import cache
from importlib import import_module

DISTRIBUTION = "numpy.random_"  # starts the symbol of each


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(import_module("numpy.random._generator").__file__)


def exports_distributions() -> bool:
    return hasattr(_library(), "random_standard_uniform")


def distribution(symbol: str) -> int:
    return ctypes.addressof(ctypes.c_char.in_dll(_library(), symbol.removeprefix("numpy.")))
