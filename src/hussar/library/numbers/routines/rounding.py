"""Rounding to decimal digits. Python rounds the exact value, and NumPy scales it in floating point."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hussar.library.primitives import cast_like, copysign, fma, ldexp, magnitude, nearest, scratch_ints

EXACT_POWERS_OF_TEN = 22  # a float holds them up to this one
_BITS_PER_DIGIT = math.log2(10)
_LIMB = 0xFFFF_FFFF
_STEP = 13  # a limb times 5**13 fits in an int


def round_int(x: int, digits: int) -> int:
    if digits >= 0:
        return x
    if digits < -19:
        return 0
    unit = np.uint64(10) ** -digits
    units, rest = divmod(magnitude(x), unit)
    size = int((units + (rest + (units & 1) > unit >> 1)) * unit)
    return -size if x < 0 else size


def round_fraction(x: float, scale: float) -> float:
    """Round x to a multiple of 1 / scale, where the scale is a power of ten that a float holds exactly."""
    scaled = x * scale
    if not abs(scaled) <= 2.0**53:  # the digits are finer than x
        return x
    whole = nearest(scaled)
    if abs(scaled - whole) == 0.5 and (lost := fma(x, scale, -scaled)) != 0:  # only the product's rounding made a tie
        whole = copysign(scaled + copysign(0.5, lost), x)
    return float(whole / scale)


def round_float(x: float, digits: int) -> float:
    if 0 <= digits <= EXACT_POWERS_OF_TEN:
        return round_fraction(x, _power_of_ten(digits))
    fraction, exponent = math.frexp(abs(x))
    scaled_bits = exponent + digits * _BITS_PER_DIGIT
    if x == 0 or not math.isfinite(x) or scaled_bits > 56:
        return x
    if scaled_bits < -2:
        return 0.0 * x
    units = _nearest_of_quarters(_scaled(int(fraction * 2.0**53), exponent - 53 + digits + 2, digits))
    last_place = max(exponent - 58, -1076)
    bits = _scaled(units, -digits - last_place, -digits)
    if bits < 1 << 55:  # subnormal, so ldexp would round a second time
        bits = 4 * _nearest_of_quarters(bits)
    size = ldexp(float(bits), last_place)
    if size == math.inf:
        raise OverflowError("rounded value too large to represent")
    return math.copysign(size, x)


def _nearest_of_quarters(quarters: int) -> int:
    return (quarters + 1 + (quarters >> 2 & 1)) >> 2


def _scaled(n: int, twos: int, fives: int) -> int:
    """Return n * 2**twos * 5**fives, rounded down, and then made odd if that lost anything. The result must fit."""
    limbs, size = scratch_ints(40), 2
    limbs[0], limbs[1] = n & _LIMB, n >> 32
    for base, times in ((2, twos), (5, fives)):
        for left in range(times, 0, -_STEP):
            factor, carry = base ** min(left, _STEP), 0
            for k in range(size):
                carry += limbs[k] * factor
                limbs[k], carry = carry & _LIMB, carry >> 32
            limbs[size] = carry
            size += carry != 0
    inexact = False
    for base, times in ((2, -twos), (5, -fives)):
        for left in range(times, 0, -_STEP):
            divisor, rest = base ** min(left, _STEP), 0
            for k in reversed(range(size)):
                limbs[k], rest = divmod(rest << 32 | limbs[k], divisor)
            inexact |= rest != 0
    return int(limbs[1] << 32 | limbs[0] | inexact)


def _power_of_ten(n: int) -> float:
    """Compute a power of ten by repeated products, as NumPy does."""
    result = 1.0
    for _ in range(min(n, 309)):
        result *= 10
    return result


def numpy_round(x: Any, digits: int) -> Any:
    scale = _power_of_ten(abs(digits))
    return nearest(x * scale) / scale if digits >= 0 else nearest(x / scale) * scale


def numpy_round_int(x: Any, digits: int) -> Any:
    return x if digits >= 0 else cast_like(numpy_round(np.float64(x), digits), x)
