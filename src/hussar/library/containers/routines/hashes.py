"""`hash()` of numbers and tuples, as 64-bit CPython has it. A number's is its value modulo the prime 2**61 - 1."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hussar.library.primitives import cast_like, magnitude, to_bits

_PRIME = (1 << 61) - 1
_INFINITY, _IMAGINARY = 314159, 1000003
_XX1, _XX2, TUPLE_START = np.uint64(11400714785074694791), np.uint64(14029467366897019727), 2870177450012600261


def _signed(residue: Any, negative: Any) -> int:
    result = -int(residue) if negative else int(residue)
    return -2 if result == -1 else result


def of_integer(x: Any) -> int:
    if 0 <= x < _PRIME:
        return int(x)
    return _signed(magnitude(x) % _PRIME, x < 0)


def of_float(x: float) -> int:
    if not math.isfinite(x):
        return 0 if x != x else _signed(_INFINITY, x < 0)
    bits = to_bits(abs(x))
    exponent = bits >> 52
    digits = np.uint64((bits & ((1 << 52) - 1)) | (1 << 52 if exponent else 0))
    turn = (max(exponent, 1) - 1075) % 61  # doubling rotates the residue's 61 bits
    return _signed((digits << turn) & _PRIME | digits >> (61 - turn), x < 0)


def of_complex(real: float, imag: float) -> int:
    result = int(np.int64(of_float(real)) + np.int64(of_float(imag)) * _IMAGINARY)
    return -2 if result == -1 else result


def tuple_step(state: Any, item_hash: int) -> Any:
    state += cast_like(np.int64(item_hash), state) * _XX2
    return ((state << 31) | (state >> 33)) * _XX1


def tuple_end(state: Any, length: int) -> int:
    result = int(cast_like(state + (length ^ TUPLE_START ^ 3527539), np.int64(0)))
    return 1546275796 if result == -1 else result
