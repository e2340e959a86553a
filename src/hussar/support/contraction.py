"""Whether this CPython and this NumPy round `x * y + z` once, in each kind of place where their C source has that form.

C lets a compiler contract it to a fused multiply-add. Clang does so wherever the CPU has one, as on Apple silicon, and
GCC does outside its strict modes. Both fuse the first product of `a * b + c * d`. NumPy's vector loops for complex
products do the same by hand, on the CPUs that they are chosen for.

Most probes work out `_ABOVE * _BELOW - 1`, which is zero unless it is fused. A built module carries those it needs.
"""

from __future__ import annotations

import numpy as np

_ABOVE, _BELOW = 1 + 2.0**-30, 1 - 2.0**-30

PYTHON = (complex(_ABOVE, 1) / complex(1, _BELOW)).imag != 0  # quotients, powers, `cmath` and `gamma`
PYTHON_PRODUCT = (complex(_ABOVE, 1) * complex(_BELOW, 1)).real != 0  # from 3.14 on, each product is a statement
NUMPY_QUOTIENT = bool((np.complex128(complex(_ABOVE, 1)) / np.complex128(complex(1, _BELOW))).imag)
NUMPY_PRODUCT = bool((np.complex128(complex(_ABOVE, 1)) * np.complex128(complex(_BELOW, 1))).real)
UFUNC_PRODUCT = bool(np.multiply(np.full(8, complex(_ABOVE, 1)), np.full(8, complex(_BELOW, 1)))[0].real)
INTERP = bool(np.interp(_BELOW, [0, 1], [-1, _ABOVE - 1]))
ARANGE = bool(np.arange(-0.3, 0.1, 0.1)[3] != -0.3 + 3 * ((-0.3 + 0.1) + 0.3))


def findings() -> list[bool]:
    return [PYTHON, PYTHON_PRODUCT, NUMPY_QUOTIENT, NUMPY_PRODUCT, UFUNC_PRODUCT, INTERP, ARANGE]
