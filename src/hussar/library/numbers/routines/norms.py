"""Euclidean distance by CPython's method, so that the last bit agrees. C's hypot differs from it."""

from __future__ import annotations

import math
import sys
from typing import Any

from hussar.library.primitives import ldexp, sqrt

_LEAST_NORMAL = sys.float_info.min
_LIFTS_SUBNORMALS = sys.version_info >= (3, 12)


def distance(p: Any, q: Any) -> float:
    if len(p) != len(q):
        raise ValueError("both points must have the same number of dimensions")
    largest, undefined = 0.0, False
    for a, b in zip(p, q, strict=False):
        size = abs(float(a) - float(b))
        largest, undefined = max(largest, size), undefined | math.isnan(size)
    if undefined and largest < math.inf:
        return math.nan
    if largest == 0 or largest == math.inf or len(p) == 1:
        return largest
    tiny = largest < _LEAST_NORMAL / 4  # so no one float scales it up to 1
    if tiny and not _LIFTS_SUBNORMALS:
        return _by_division(p, q, largest)
    unit = _LEAST_NORMAL if tiny else 1.0
    return unit * _by_scaling(p, q, unit, ldexp(1.0, -math.frexp(largest / unit)[1]))


def _added(total: float, lost: float, x: float) -> tuple[float, float]:
    """Add x to a compensated sum. Sums start at 1, so that they are never smaller than what is added."""
    return total + x, lost + ((total - (total + x)) + x)


def _halves(x: float) -> tuple[float, float]:
    """Split x by Veltkamp's method, into parts whose products are exact."""
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def _by_scaling(p: Any, q: Any, unit: float, scale: float) -> float:
    total, first, second, third = 1.0, 0.0, 0.0, 0.0
    for a, b in zip(p, q, strict=False):
        high, low = _halves(abs(float(a) - float(b)) / unit * scale)
        total, first = _added(total, first, high * high)
        total, second = _added(total, second, 2.0 * high * low)
        third += low * low
    root: float = sqrt(total - 1.0 + (first + second + third))
    # One step of Newton's method, on what the root's square leaves over.
    high, low = _halves(root)
    total, first = _added(total, first, -high * high)
    total, second = _added(total, second, -2.0 * high * low)
    total, third = _added(total, third, -low * low)
    return (root + (total - 1.0 + (first + second + third)) / (2.0 * root)) / scale


def _by_division(p: Any, q: Any, largest: float) -> float:
    total, lost = 1.0, 0.0
    for a, b in zip(p, q, strict=False):
        ratio = (float(a) - float(b)) / largest
        total, lost = _added(total, lost, ratio * ratio)
    return float(largest * sqrt(total - 1.0 + lost))
