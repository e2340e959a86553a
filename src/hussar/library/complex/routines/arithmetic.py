"""Complex products, quotients and powers, each in the order of operations that gives CPython's or NumPy's bits."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from hussar.frontend.messages import message_of
from hussar.library.complex.handlers import FOLLOWS_C
from hussar.library.complex.routines.primitives import (
    atan2,
    hypot,
    is_error,
    like,
    numpy_multiply_add,
    plain_product,
    python_multiply_add,
)
from hussar.library.primitives import cos, exp, floor, log, power, sin

_MOST_PRODUCTS = 100  # whole exponents up to about this size are worked out by multiplying
_BY_ZERO, _ZERO_POWER = message_of(operator.truediv, 1j, 0j), message_of(operator.pow, 0j, -1)
_MULTIPLIES = 1j**460j != 0  # by exp(-x), where older releases of CPython divide by exp(x), which overflows here


def python_absolute(z: complex) -> float:
    size: float = hypot(z.real, z.imag)
    if size == math.inf and np.isfinite(z):
        raise OverflowError("absolute value too large")
    return size


def _all_nan(z: Any) -> bool:
    return math.isnan(z.real) and math.isnan(z.imag)


def _direction(z: Any) -> Any:
    """Return the direction of an infinity: 1 for each infinite part and 0 for any other, with their signs."""
    return like(z, math.copysign(math.isinf(z.real), z.real), math.copysign(math.isinf(z.imag), z.imag))


def _tamed(z: Any) -> Any:
    if np.isinf(z):
        return _direction(z)
    return like(z, 0.0 if math.isnan(z.real) else z.real, 0.0 if math.isnan(z.imag) else z.imag)


def recovering_product(z: Any, w: Any) -> Any:
    """Multiply as Annex G of the C standard says: an infinity times anything but zero is an infinity."""
    result = plain_product(z, w)
    return _recovered_product(z, w, result) if _all_nan(result) else result


def _recovered_product(z: Any, w: Any, result: Any) -> Any:
    overflows = np.isinf(like(z, z.real * w.real, z.imag * w.imag)) | np.isinf(
        like(z, z.real * w.imag, z.imag * w.real)
    )
    if not (np.isinf(z) or np.isinf(w) or overflows):
        return result
    way = plain_product(_tamed(z), _tamed(w))
    return like(z, math.inf * way.real, math.inf * way.imag)


def _smith_terms(multiply_add: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Return the numerators and denominator of (a + bi) / (c + di), divided through by the divisor's larger part."""
    if abs(c) >= abs(d):
        slope = d / c
        return multiply_add(b, slope, a), multiply_add(-a, slope, b), multiply_add(d, slope, c)
    slope = c / d
    return multiply_add(a, slope, b), multiply_add(b, slope, -a), multiply_add(c, slope, d)


def python_quotient(z: complex, w: complex) -> complex:
    if not w:
        raise ZeroDivisionError(_BY_ZERO)
    a, b, c, d = np.float64(z.real), np.float64(z.imag), np.float64(w.real), np.float64(w.imag)
    real, imag, scale = _smith_terms(python_multiply_add, a, b, c, d)
    result = complex(real / scale, imag / scale)
    return _recovered_quotient(z, w, result) if FOLLOWS_C and _all_nan(result) else result


def _recovered_quotient(z: complex, w: complex, result: complex) -> complex:
    if np.isinf(z) and np.isfinite(w):
        z, size = _direction(z), math.inf
    elif np.isinf(w) and np.isfinite(z):
        w, size = _direction(w), 0.0
    else:
        return result
    return complex(size * (z.real * w.real + z.imag * w.imag), size * (z.imag * w.real - z.real * w.imag))


def real_quotient(x: float, w: complex) -> complex:
    """Divide a real number, which has not even a zero for an imaginary part, by a complex one."""
    if not w:
        raise ZeroDivisionError(_BY_ZERO)
    c, d = np.float64(w.real), np.float64(w.imag)
    if abs(c) >= abs(d):
        slope = d / c
        real, imag, scale = np.float64(x), -x * slope, python_multiply_add(d, slope, c)
    else:
        slope = c / d
        real, imag, scale = x * slope, np.float64(-x), python_multiply_add(c, slope, d)
    result = complex(real / scale, imag / scale)
    if _all_nan(result) and math.isfinite(x) and np.isinf(w):
        way = _direction(w)
        return complex(0.0 * (x * way.real), 0.0 * (-x * way.imag))
    return result


def numpy_quotient(z: Any, w: Any) -> Any:
    """Divide as NumPy does, with one reciprocal in place of two divisions."""
    a, b, c, d = z.real, z.imag, w.real, w.imag
    if c == 0 and d == 0:
        return like(z, a / abs(c), b / abs(c))
    real, imag, scale = _smith_terms(numpy_multiply_add, a, b, c, d)
    return like(z, real * (1 / scale), imag * (1 / scale))


def _by_squaring(z: Any, n: int) -> Any:
    result = like(z, 1.0, 0.0)
    while n:
        if n & 1:
            result *= z
        z, n = z * z, n >> 1
    return result


def python_power(z: complex, w: complex) -> complex:
    result: complex
    if w.imag == 0 and w.real == floor(w.real) and abs(w.real) <= _MOST_PRODUCTS:
        result = _by_squaring(z, int(abs(w.real)))
        if w.real < 0:
            if not result:
                raise ZeroDivisionError(_ZERO_POWER)
            result = (1 + 0j) / result
    else:
        result = _polar_power(z, w)
    return _without_overflow(result)


def python_square(z: complex) -> complex:
    """Square as CPython does. Its product with 1 changes signs of zeros, and makes NaNs of infinities."""
    return _without_overflow((1 + 0j) * (z * z))


def _without_overflow(result: complex) -> complex:
    if np.isinf(result):
        raise OverflowError("complex exponentiation")
    return result


def _polar_power(z: complex, w: complex) -> complex:
    if not z:
        if w.imag != 0 or w.real < 0:
            raise ZeroDivisionError(_ZERO_POWER)
        return 0j
    radius, angle = hypot(np.float64(z.real), z.imag), atan2(z.imag, z.real)
    size, turn = power(radius, w.real), angle * w.real
    if w.imag != 0:
        size = size * exp(-angle * w.imag) if _MULTIPLIES else size / exp(angle * w.imag)
        turn = python_multiply_add(log(radius), w.imag, turn)
    if math.isinf(turn) and is_error("INFINITE_ANGLE"):
        raise ZeroDivisionError(_ZERO_POWER)
    return complex(size * cos(turn), size * sin(turn))


def numpy_square(z: Any) -> Any:
    square = z * z
    return like(z, square.real, square.imag if z else 0.0)


def numpy_power(z: Any, w: Any) -> Any:
    if not w:
        return like(z, 1.0, 0.0)
    if not z:
        return like(z, 0.0, 0.0) if w.real > 0 else like(z, math.nan, math.nan)
    n = w.real
    if w.imag != 0 or n != floor(n) or abs(n) >= _MOST_PRODUCTS:
        return np.exp(recovering_product(w, np.log(z)))
    if 1 <= n <= 3:
        return z if n == 1 else z * z if n == 2 else z * (z * z)
    result = _by_squaring(z, int(abs(n)))
    return 1 / result if n < 0 else result
