"""The parts of a float, and sums and comparisons that allow for rounding."""

from __future__ import annotations

import math
import sys
from typing import Any

from hussar.library.primitives import exp, fma, from_bits, ldexp, log1p, scratch_floats, to_bits, truncate

_LEAST_NORMAL = sys.float_info.min
_LOG_OF_TWO = math.log(2)
_MOST_PARTIALS = 2100  # no two overlap, and floats span fewer binary places than this


def fraction_and_exponent(x: float) -> tuple[float, int]:
    if x == 0 or not math.isfinite(x):
        return x, 0
    lift = 54 if abs(x) < _LEAST_NORMAL else 0
    bits = to_bits(x * 2.0**54 if lift else x)
    return from_bits(bits & ~(0x7FF << 52) | 1022 << 52), (bits >> 52 & 0x7FF) - 1022 - lift


def scaled(x: float, exponent: int) -> float:
    result: float = ldexp(x, max(-9999, min(exponent, 9999)))
    if math.isinf(result) and math.isfinite(x):
        raise OverflowError("math range error")
    return result


def fraction_and_whole(x: float) -> tuple[float, float]:
    whole = truncate(x)
    return math.copysign(0.0 if math.isinf(x) else x - whole, x), whole


def last_place(x: float) -> float:
    size = abs(x)
    if not math.isfinite(size):
        return size
    above = math.nextafter(size, math.inf)
    return above - size if above < math.inf else size - math.nextafter(size, 0.0)


def fused(x: float, y: float, z: float) -> float:
    result: float = fma(x, y, z)
    if math.isnan(result) and not (math.isnan(x) or math.isnan(y) or math.isnan(z)):
        raise ValueError("invalid operation in fma")
    if math.isinf(result) and math.isfinite(x) and math.isfinite(y) and math.isfinite(z):
        raise OverflowError("overflow in fma")
    return result


def is_normal(x: float) -> bool:
    return _LEAST_NORMAL <= abs(x) < math.inf


def is_subnormal(x: float) -> bool:
    return 0 < abs(x) < _LEAST_NORMAL


def is_close(a: float, b: float, relative: float, absolute: float) -> bool:
    if relative < 0 or absolute < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or math.isinf(a) or math.isinf(b):
        return a == b
    gap = abs(b - a)
    return gap <= abs(relative * b) or gap <= abs(relative * a) or gap <= absolute


def log_of_sum(x: Any, y: Any) -> Any:
    """Compute np.logaddexp of two NumPy floats of one type."""
    if x == y:
        return x + _LOG_OF_TWO
    return x + log1p(exp(y - x)) if x > y else y + log1p(exp(x - y))


def exact_sum(items: Any) -> float:
    """Sum by Shewchuk's method, which keeps the sum so far as floats that do not overlap, the smallest first."""
    partials, used = scratch_floats(_MOST_PARTIALS), 0
    special = infinities = 0.0
    for item in items:
        x = float(item)
        if not math.isfinite(x):
            special, infinities, used = special + x, infinities + (x if math.isinf(x) else 0.0), 0
            continue
        kept = 0
        for k in range(used):
            y = float(partials[k])
            x, lost = _sum_and_error(y, x) if abs(x) < abs(y) else _sum_and_error(x, y)
            partials[kept] = lost
            kept += lost != 0
        if not math.isfinite(x):
            raise OverflowError("intermediate overflow in fsum")
        partials[kept] = x
        used = kept + (x != 0)
    if math.isnan(infinities):
        raise ValueError("-inf + inf in fsum")
    return special if special != 0 else _rounded_sum(partials, used)


def _sum_and_error(larger: float, smaller: float) -> tuple[float, float]:
    rounded = larger + smaller
    return rounded, smaller - (rounded - larger)


def _rounded_sum(partials: Any, used: int) -> float:
    result = lost = 0.0
    while used > 0 and lost == 0:
        used -= 1
        result, lost = _sum_and_error(result, float(partials[used]))
    # What looked like a tie is none if the rest leans the same way.
    if used > 0 and (lost < 0) == (partials[used - 1] < 0) and (result + 2 * lost) - result == 2 * lost:
        return result + 2 * lost
    return result
