"""Where this CPython or this NumPy fuses a multiplication and an addition, compiled code does too.

Which of them do depends on the host, so `test_conformance.py` also runs these tests in the Pythons of other CPUs.
"""

import cmath
from fractions import Fraction

import numpy as np
import pytest
from frontend.oracle import formula

import hussar
import hussar.numba as numba
from hussar.support import contraction

RANDOM = np.random.default_rng(0)
FIRST, SECOND = (RANDOM.normal(size=40) + 1j * RANDOM.normal(size=40) for _ in range(2))


def check(text, cases):
    plain = formula(text, "x, y", cmath=cmath)
    compiled = hussar.jit(plain)
    for case in cases:
        np.testing.assert_equal(compiled(*case), plain(*case))


@pytest.mark.parametrize(
    "text",
    [
        "x * y, x / y, x.real / y, x**2, x**-3, x**y",
        "cmath.log(x), cmath.tanh(x), cmath.acos(x), cmath.acosh(x), cmath.asinh(x), cmath.atanh(x)",
        "math.gamma(x.real * 4), math.lgamma(y.real * 4)",
    ],
)
def test_python_numbers(text):
    check(text, zip(FIRST.tolist(), SECOND.tolist(), strict=True))


def test_log_gamma_in_and_around_its_table():
    halves = [k / 2 for k in range(1, 1030)]
    check("math.lgamma(x), math.lgamma(y)", [(x, np.nextafter(x, 0).item()) for x in halves] + [(-0.5, 5e-324)])


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_numpy_scalars(dtype):
    cases = zip(FIRST.astype(dtype), SECOND.astype(dtype), strict=True)
    check("x * y, np.multiply(x, y), x / y, np.reciprocal(x), np.power(x, y.dtype.type(5))", cases)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_arrays(dtype):
    check("x * y, x * y[0], x / y", [(FIRST.astype(dtype), SECOND.astype(dtype))])


def fused_product(z, w):
    a, c, d = Fraction(z.real), Fraction(w.real), Fraction(w.imag)
    return complex(a * c - Fraction(z.imag * w.imag), a * d + Fraction(z.imag * w.real))


def separate_product(z, w):
    return complex(z.real * w.real - z.imag * w.imag, z.real * w.imag + z.imag * w.real)


@pytest.mark.parametrize(("fuses", "product"), [(False, separate_product), (True, fused_product)])
def test_the_probe_decides_but_not_for_numba(monkeypatch, fuses, product):
    monkeypatch.setattr(contraction, "UFUNC_PRODUCT", fuses)
    plain, pairs = formula("x * y", "x, y"), list(zip(FIRST, SECOND, strict=True))
    assert hussar.jit(plain)(FIRST, SECOND).tolist() == [product(z, w) for z, w in pairs]
    assert numba.njit(plain)(FIRST, SECOND).tolist() == [separate_product(z, w) for z, w in pairs]
