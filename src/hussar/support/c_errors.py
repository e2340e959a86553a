"""Which rare results of complex arithmetic this CPython takes for errors, because its C library sets errno for them."""

from __future__ import annotations

import cmath
import math

try:  # CPython takes the cosine's domain error for one of its own
    INFINITE_ANGLE = not cmath.isnan(1j**math.inf)
except ZeroDivisionError:
    INFINITE_ANGLE = True

try:
    UNDERFLOWING_ANGLE = cmath.phase(1e308 + 1e-308j) != 0
except OverflowError:
    UNDERFLOWING_ANGLE = True
