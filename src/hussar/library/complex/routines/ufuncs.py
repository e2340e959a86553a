"""NumPy's functions of a complex scalar that round otherwise than `cmath`, or that it lacks. Each keeps its type."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hussar.library import primitives as c
from hussar.library.complex.routines import functions as double
from hussar.library.complex.routines import primitives as real
from hussar.library.complex.routines.primitives import atan2, hypot, like, numpy_multiply_add
from hussar.library.numbers.routines.real_numbers import _sum_and_error
from hussar.library.primitives import cast_like

_LOG_OF_TWO, _LOG2_OF_E, _LOG10_OF_E = math.log(2), math.log2(math.e), math.log10(math.e)


def _scaled(z: Any, factor: float) -> Any:
    return like(z, z.real * factor, z.imag * factor)


def exp(z: Any) -> Any:
    if -math.inf < z.real <= (709 if z.itemsize == 16 else 88):
        size = c.exp(z.real)
        return like(z, size * c.cos(z.imag), size * c.sin(z.imag))
    return cast_like(double.exp(np.complex128(z)), z)


def exp2(z: Any) -> Any:
    return exp(_scaled(z, _LOG_OF_TWO))


def expm1(z: Any) -> Any:
    half = c.sin(z.imag / 2)
    return like(z, real.expm1(z.real) * c.cos(z.imag) - 2 * half * half, c.exp(z.real) * c.sin(z.imag))


def log(z: Any) -> Any:
    """Compute the logarithm, with an accurate real part even on the unit circle, where that is nearly zero."""
    a, b = abs(z.real), abs(z.imag)
    if a < b:
        a, b = b, a
    if not np.finfo(a).tiny <= a <= np.finfo(a).max / 2:
        return cast_like(double.log(np.complex128(z)), z)
    if 1 <= a < 2 and (b < 1 or a == 1):
        size = c.log1p((a - 1) * (a + 1) + b * b) / 2
    elif a < 1 and a * a + b * b >= 0.5:
        size = c.log1p(cast_like(_squares_less_one(float(a), float(b)), a)) / 2
    else:
        size = c.log(hypot(a, b))
    return like(z, size, atan2(z.imag, z.real))


def _squares_less_one(a: float, b: float) -> float:
    """Compute a*a + b*b - 1 for a >= b. The sum must be near enough to 1 for the subtraction to be exact."""
    total, first = _sum_and_error(b * b, c.fma(a, a, -(a * a)) + c.fma(b, b, -(b * b)))
    total, second = _sum_and_error(a * a, total)
    return total - 1 + second + first if abs(second) > abs(first) else total - 1 + first + second


def log2(z: Any) -> Any:
    return _scaled(log(z), _LOG2_OF_E)


def log10(z: Any) -> Any:
    return _scaled(log(z), _LOG10_OF_E)


def log1p(z: Any) -> Any:
    return like(z, c.log(hypot(z.real + 1, z.imag)), atan2(z.imag, z.real + 1))


def reciprocal(z: Any) -> Any:
    x, y = z.real, z.imag
    if abs(y) <= abs(x):
        scale = numpy_multiply_add(y, y / x, x)
        return like(z, 1 / scale, -(y / x) / scale)
    scale = numpy_multiply_add(x, x / y, y)
    return like(z, x / y / scale, -1 / scale)


def sign(z: Any) -> Any:
    x, y, size = z.real, z.imag, abs(z)
    if math.isinf(size):
        if math.isinf(x):
            return like(z, math.nan, math.nan) if math.isinf(y) else like(z, np.sign(x), 0.0)
        return like(z, 0.0, 1.0 if y > 0 else -1.0)
    return like(z, x / size, y / size) if size else like(z, 0.0, 0.0)
