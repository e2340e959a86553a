"""Elementary functions of np.complex128, which never raise. Both `cmath` and NumPy's ufuncs are built on them.

Finite operands follow Kahan's "Branch cuts for complex elementary functions", rounded where CPython rounds, so that
`cmath` gets its bits. Infinities and NaNs follow Annex G of the C standard, with CPython's signs where that leaves a
choice. A zero's sign picks the side of a branch cut.
"""

from __future__ import annotations

import math
import sys
from math import inf, isfinite, isinf, isnan, nan
from typing import Any

import numpy as np

from hussar.library import primitives as c
from hussar.library.complex.handlers import FOLLOWS_C
from hussar.library.complex.routines import primitives as real
from hussar.library.complex.routines.primitives import atan2, hypot, like
from hussar.library.complex.routines.primitives import python_multiply_add as multiply_add
from hussar.library.primitives import copysign

_HUGE = sys.float_info.max / 4  # above it, sums may overflow
_TINY = sys.float_info.min  # below it, digits are lost
_ROOT_OF_HUGE, _ROOT_OF_TINY, _LOG_OF_HUGE = math.sqrt(_HUGE), math.sqrt(_TINY), math.log(_HUGE)
_LOG_OF_TWO, _LOG_OF_TEN = math.log(2), math.log(10)


def _sign(x: Any) -> Any:
    """Return 1 or -1 by the sign of x. A NaN counts as positive."""
    return 1.0 if isnan(x) else math.copysign(1.0, x)


def _left(z: Any) -> Any:
    """Rotate z by a quarter turn to the left."""
    return like(z, -z.imag, z.real)


def _right(z: Any) -> Any:
    return like(z, z.imag, -z.real)


def sqrt(z: Any) -> Any:
    x, y = z.real, z.imag
    if isinf(y):
        return like(z, inf, y)
    if not z:
        return like(z, 0.0, y)
    a, b = abs(x), abs(y)
    if a < _TINY and b < _TINY:
        larger = c.sqrt(a * 2.0**53 + hypot(a * 2.0**53, b * 2.0**53)) * 2.0**-27
    else:
        larger = 2 * c.sqrt(a / 8 + hypot(a / 8, b / 8))
    smaller = b / (2 * larger)
    return like(z, larger, copysign(smaller, y)) if x >= 0 else like(z, smaller, larger * _sign(y))


def log(z: Any) -> Any:
    a, b = abs(z.real), abs(z.imag)
    if a > _HUGE or b > _HUGE:
        size = c.log(hypot(a / 2, b / 2)) + _LOG_OF_TWO
    elif a < _TINY and b < _TINY:
        size = c.log(hypot(a * 2.0**53, b * 2.0**53)) - 53 * _LOG_OF_TWO
    elif 0.71 <= (radius := hypot(a, b)) <= 1.73:
        a, b = max(a, b), min(a, b)
        size = c.log1p(multiply_add(a - 1, a + 1, b * b)) / 2
    else:
        size = c.log(radius)
    return like(z, size, atan2(z.imag, z.real))


def log10(z: Any) -> Any:
    w = log(z)
    return like(z, w.real / _LOG_OF_TEN, w.imag / _LOG_OF_TEN)


def _grown(factor: Any, x: Any, scale: float = 1.0) -> Any:
    """Return factor * scale * exp(x), where exp(x) alone overflows."""
    root = c.exp(min(x, 2000) / 4)
    return factor * (root * scale) * root * root * root


def exp(z: Any) -> Any:
    x, y = z.real, z.imag
    if y == 0 and not isfinite(x):
        return like(z, c.exp(x), y)
    if isinf(x) and not isfinite(y):
        return like(z, inf, nan) if x > 0 else like(z, 0.0, 0.0)
    if not x > _LOG_OF_HUGE:
        return like(z, c.exp(x) * c.cos(y), c.exp(x) * c.sin(y))
    size = c.exp(x - 1)
    if isinf(size):
        return like(z, _grown(c.cos(y), x), _grown(c.sin(y), x))
    return like(z, size * c.cos(y) * math.e, size * c.sin(y) * math.e)


def _hyperbolic(x: Any, p: Any, q: Any) -> Any:
    """Return p * cosh(x) and q * sinh(x)."""
    if not abs(x) > _LOG_OF_HUGE:
        return p * real.cosh(x), q * real.sinh(x)
    less = x - _sign(x)
    if isinf(real.cosh(less)):
        return _grown(p, abs(x), 0.5), _grown(q, abs(x), 0.5 * _sign(x))
    return p * real.cosh(less) * math.e, q * real.sinh(less) * math.e


def cosh(z: Any) -> Any:
    x, y = z.real, z.imag
    if not isfinite(y):
        return like(z, inf if isinf(x) else nan, 0.0 if x == 0 else nan)
    if isnan(x):
        return like(z, nan, 0.0 if y == 0 else nan)
    even, odd = _hyperbolic(x, c.cos(y), c.sin(y))
    return like(z, even, odd)


def sinh(z: Any) -> Any:
    x, y = z.real, z.imag
    if not isfinite(y):
        return like(z, inf if isinf(x) else 0.0 if x == 0 else nan, nan)
    if isnan(x):
        return like(z, nan, y if y == 0 else nan)
    even, odd = _hyperbolic(x, c.sin(y), c.cos(y))
    return like(z, odd, even)


def tanh(z: Any) -> Any:
    x, y = z.real, z.imag
    if not isfinite(y):
        return like(z, _sign(x), 0.0) if isinf(x) else like(z, x if FOLLOWS_C and x == 0 else nan, nan)
    if isnan(x):
        return like(z, nan, y if y == 0 else nan)
    if abs(x) > _LOG_OF_HUGE:
        return like(z, _sign(x), 4 * c.sin(y) * c.cos(y) * c.exp(-2 * abs(x)))
    p, q, secant = real.tanh(x), real.tan(y), 1 / real.cosh(x)
    scale = multiply_add(p * q, p * q, 1)
    return like(z, p * multiply_add(q, q, 1) / scale, q / scale * secant * secant)


def _is_huge(z: Any) -> Any:
    return abs(z.real) > _HUGE or abs(z.imag) > _HUGE


def _log_of_double(z: Any) -> Any:
    """Return log(abs(2 * z)), which all the inverse sines and cosines come to for a huge z."""
    return c.log(hypot(z.real / 2, z.imag / 2)) + 2 * _LOG_OF_TWO


def acos(z: Any) -> Any:
    x, y = z.real, z.imag
    if _is_huge(z):
        return like(z, atan2(abs(y), x), _log_of_double(z) * _sign(-y))
    if x == 0 and isnan(y):
        return like(z, math.pi / 2, nan)
    p, q = sqrt(like(z, 1 - x, -y)), sqrt(like(z, 1 + x, y))
    return like(z, 2 * atan2(p.real, q.real), real.asinh(multiply_add(q.real, p.imag, -(q.imag * p.real))))


def acosh(z: Any) -> Any:
    x, y = z.real, z.imag
    if _is_huge(z):
        return like(z, _log_of_double(z), atan2(y, x))
    if FOLLOWS_C and x == 0 and isnan(y):
        return like(z, nan, math.pi / 2)
    p, q = sqrt(like(z, x - 1, y)), sqrt(like(z, x + 1, y))
    return like(z, real.asinh(multiply_add(p.real, q.real, p.imag * q.imag)), 2 * atan2(p.imag, q.real))


def asinh(z: Any) -> Any:
    x, y = z.real, z.imag
    if _is_huge(z):
        return like(z, _log_of_double(z) * _sign(x), atan2(y, abs(x)))
    if isnan(x) and y == 0:
        return z
    p, q = sqrt(like(z, 1 + y, -x)), sqrt(like(z, 1 - y, x))
    size = real.asinh(multiply_add(p.real, q.imag, -(q.real * p.imag)))
    return like(z, size, atan2(y, multiply_add(p.real, q.real, -(p.imag * q.imag))))


def atanh(z: Any) -> Any:
    if np.isinf(z):
        return like(z, 0.0 * _sign(z.real), nan if isnan(z.imag) else math.pi / 2 * _sign(z.imag))
    if np.isnan(z):
        return like(z, z.real if z.real == 0 else nan, nan)
    return -_right_atanh(-z) if z.real < 0 else _right_atanh(z)


def _right_atanh(z: Any) -> Any:
    """Compute atanh in the right half of the plane."""
    x, y, b = z.real, z.imag, abs(z.imag)
    if x > _ROOT_OF_HUGE or b > _ROOT_OF_HUGE:
        half = hypot(x / 2, y / 2)
        return like(z, x / 4 / half / half, math.pi / 2 * _sign(y))
    if x == 1 and b == 0:
        return like(z, inf, y)
    if x == 1 and b < _ROOT_OF_TINY:
        return like(z, -c.log(c.sqrt(b) / c.sqrt(hypot(b, 2))), math.pi / 4 * _sign(y))
    size = c.log1p(4 * x / multiply_add(1 - x, 1 - x, b * b)) / 4
    return like(z, size, -atan2(-2 * y, multiply_add(1 - x, 1 + x, -(b * b))) / 2)


def cos(z: Any) -> Any:
    return cosh(_left(z))


def sin(z: Any) -> Any:
    return _right(sinh(_left(z)))


def tan(z: Any) -> Any:
    return _right(tanh(_left(z)))


def asin(z: Any) -> Any:
    return _right(asinh(_left(z)))


def atan(z: Any) -> Any:
    return _right(atanh(_left(z)))
