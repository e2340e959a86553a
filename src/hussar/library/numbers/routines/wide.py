"""Arithmetic on np.uint64 that needs two words, or more care than a float gives."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.primitives import Word, cast_like, to_bits

_LOW_HALF = 0xFFFF_FFFF


def long_remainder(high: Any, low: Any, modulus: Any) -> Any:
    """Divide two words, of which the high one is below the modulus: by Knuth's method, in two digits of 32 bits."""
    top, shift = (modulus >> 32, 1054) if modulus >> 32 else (modulus, 1086)
    shift -= to_bits(float(top & _LOW_HALF)) >> 52  # the float's exponent counts the leading zeros
    count = cast_like(np.int64(shift), modulus)
    divisor, rest, low = modulus << count, high << count | low >> 64 - count, low << count
    for _ in range(2):
        digit, low = low >> 32, low << 32
        guess = rest // (divisor >> 32)
        spare, excess = (rest - guess * (divisor >> 32)) << 32 | digit, guess * (divisor & _LOW_HALF)
        rest = spare - excess
        if excess > spare:  # the guess was too large, by 1 or 2
            rest += divisor if excess - spare <= divisor else 2 * divisor
    return rest >> count


def remainder(high: Word, low: Word, modulus: Word) -> Word:
    """Return the remainder of an unsigned number of two words. Any operands are safe, as the call may be moved."""
    upper, size = np.uint64(high), np.uint64(modulus)
    return np.int64(long_remainder(upper if upper < size else upper % size, np.uint64(low), size))


def compare_with_float(word: Any, real: float, relation: Any) -> bool:
    rounded = float(word)
    if rounded != real:
        return bool(relation(rounded, real))
    return bool(relation(0, 1)) if real == 2.0**64 else bool(relation(word, np.uint64(real)))
