"""Divisions that no instruction does."""

from __future__ import annotations

from typing import Any

from hussar.library.primitives import copysign, floor, fmod, magnitude


def exact_ratio(x: Any, y: Any) -> float:
    """Divide with one rounding: by long division to 55 bits or more, the last of which says if anything is left."""
    divisor = magnitude(y)
    quotient, rest = magnitude(x) // divisor, magnitude(x) % divisor
    scale = -1.0 if (x < 0) != (y < 0) else 1.0
    while rest != 0 and quotient < 1 << 54:
        goes = rest >= divisor - rest
        quotient, rest = quotient + quotient + goes, rest + rest - divisor * goes
        scale *= 0.5
    return float(quotient | (rest != 0)) * scale


def float_remainder(x: Any, y: Any) -> Any:
    """Compute the remainder of two NumPy floats, which has the sign of the divisor."""
    rest = fmod(x, y)
    if rest == 0:
        return copysign(rest, y)
    return rest + y if (y < 0) != (rest < 0) else rest


def float_quotient(x: Any, y: Any) -> Any:
    """Compute the floor quotient of two NumPy floats. It matches the exact remainder, which floor(x / y) would not."""
    if y == 0:
        return x / y
    rest = fmod(x, y)
    quotient = (x - rest) / y
    if rest != 0 and (y < 0) != (rest < 0):
        quotient -= 1
    if quotient == 0:
        return copysign(quotient, x / y)
    whole = floor(quotient)
    return whole + 1 if quotient - whole > 0.5 else whole
