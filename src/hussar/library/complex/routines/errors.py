"""The errors of `cmath`, and the few functions that only it has. The results have Python's types."""

from __future__ import annotations

from math import inf, isfinite, isinf, isnan, nan
from typing import Any

import numpy as np

from hussar.library.complex.routines.functions import log
from hussar.library.complex.routines.primitives import atan2, is_error
from hussar.library.primitives import cos, sin


def total(function: Any, z: Any) -> complex:
    return complex(function(z))


def with_poles(function: Any, z: Any) -> complex:
    result = function(z)
    if np.isinf(result) and np.isfinite(z):
        raise ValueError("math domain error")
    return complex(result)


def growing(function: Any, z: Any) -> complex:
    """Check a function that is periodic along one axis, and so has no value at that axis's ends, as `cmath` does."""
    result = function(z)
    if not np.isfinite(result):
        if np.isfinite(z):
            raise OverflowError("math range error")
        if np.isnan(result) and not np.isnan(z):
            raise ValueError("math domain error")
    return complex(result)


def log_to_base(z: Any, base: Any) -> complex:
    """Compute `cmath.log(z, base)`, for which CPython accepts a z of zero."""
    divisor = with_poles(log, base)
    if not divisor:
        raise ValueError("math domain error")
    return complex(log(z)) / divisor


def phase(z: complex) -> float:
    angle: float = atan2(z.imag, z.real)
    if is_error("UNDERFLOWING_ANGLE") and angle == 0 and z.imag != 0 and isfinite(z.real):
        raise OverflowError("math range error")
    return angle


def polar(z: complex) -> tuple[float, float]:
    return abs(z), atan2(z.imag, z.real)


def rect(r: Any, phi: Any) -> complex:
    if isinf(phi) and abs(r) > 0:
        raise ValueError("math domain error")
    if not isfinite(phi):
        return 0j if r == 0 else complex(inf if isinf(r) else nan, nan)
    if phi == 0:
        return complex(r, 0.0 if isnan(r) else phi * np.copysign(1.0, r))
    return complex(r * cos(phi), r * sin(phi))


def is_close(a: Any, b: Any, relative: float, absolute: float) -> bool:
    if relative < 0 or absolute < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or np.isinf(a) or np.isinf(b):
        return bool(a == b)
    gap = abs(a - b)
    return bool(gap <= relative * abs(b) or gap <= relative * abs(a) or gap <= absolute)
