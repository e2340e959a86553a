"""Powers, divisors, counts and bits of integers. What may reach 2**63 is worked out in np.uint64."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hussar.library.numbers.routines.wide import long_remainder
from hussar.library.primitives import cast_like, high_product, leading_zeros, magnitude, popcount
from hussar.support.error_templates import PowerOfAnotherType

_LOW_HALF = 0xFFFF_FFFF


def python_power(x: int, y: int) -> int:
    if y < 0 and x == 0:
        raise ZeroDivisionError("zero cannot be raised to a negative power")
    if y < 0:
        raise PowerOfAnotherType("an int to a negative power would be a float: convert the base with float()")
    return int(_repeated_squares(x, y))


def numpy_power(x: Any, y: Any) -> Any:
    if y < 0:
        raise ValueError("Integers to negative integer powers are not allowed.")
    return _repeated_squares(x, y)


def _repeated_squares(x: Any, y: Any) -> Any:
    """Raise x to a power. No needless square is taken, so only a result that is too large overflows."""
    result = x if y & 1 else 1
    while y > 1:
        x, y = x * x, y >> 1
        if y & 1:
            result *= x
    return result


def modular_power(base: Any, exponent: Any, modulus: int) -> int:
    result = int(power_residue(base, exponent, modulus))
    return result + modulus if modulus < 0 and result != 0 else result


def power_residue(base: Any, exponent: Any, modulus: Any) -> Any:
    """Return the remainder of a power by the size of the modulus."""
    if modulus == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    size, bits = magnitude(modulus), magnitude(exponent)
    factor = magnitude(base) % size
    if base < 0 and factor != 0:
        factor = size - factor
    if exponent < 0:
        factor = _inverse(factor, size)
    result = 1 % size
    while bits != 0:
        if bits & 1:
            result = _product_modulo(result, factor, size)
        factor, bits = _product_modulo(factor, factor, size), bits >> 1
    return result


def _inverse(x: Any, modulus: Any) -> Any:
    """Invert x by Euclid's algorithm. The coefficients of x alternate in sign, so only their sizes are kept."""
    larger, before, coefficient, negative = modulus, 0, 1, True
    while x != 0:
        before, coefficient = coefficient, before + larger // x * coefficient
        larger, x, negative = x, larger % x, not negative
    if larger != 1:
        raise ValueError("base is not invertible for the given modulus")
    return (modulus - before if negative else before) % modulus


def _product_modulo(x: Any, y: Any, modulus: Any) -> Any:
    high = high_product(x, y)
    return long_remainder(high, x * y, modulus) if high else x * y % modulus


def common_divisor(x: Any, y: Any) -> Any:
    x, y = magnitude(x), magnitude(y)
    while y != 0:
        x, y = y, x % y
    return x


def common_multiple(x: int, y: int) -> int:
    if x == 0 or y == 0:
        return 0
    return abs(x) // int(common_divisor(x, y)) * abs(y)


def numpy_common_divisor(x: Any, y: Any) -> Any:
    return cast_like(common_divisor(x, y), x)


def numpy_common_multiple(x: Any, y: Any) -> Any:
    return cast_like(magnitude(x) // common_divisor(x, y) * magnitude(y), x)


def integer_root(n: Any) -> int:
    if n < 0:
        raise ValueError("isqrt() argument must be nonnegative")
    # Rounding n to a float can only make the root one too large.
    root = np.uint64(min(int(math.sqrt(n)), _LOW_HALF))
    return int(root) - int(root * root > magnitude(n))


def factorial(n: int) -> int:
    if n < 0:
        raise ValueError("factorial() not defined for negative values")
    return permutations(n, n)


def _require_counts(n: int, k: int) -> None:
    if n < 0:
        raise ValueError("n must be a non-negative integer")
    if k < 0:
        raise ValueError("k must be a non-negative integer")


def permutations(n: int, k: int) -> int:
    _require_counts(n, k)
    if k > n:
        return 0
    result = 1
    for taken in range(k):
        result *= n - taken
    return result


def combinations(n: int, k: int) -> int:
    _require_counts(n, k)
    if k > n:
        return 0
    result = 1
    for taken in range(min(k, n - k)):
        shared = math.gcd(result, taken + 1)  # dividing first keeps every product within the result
        result = result // shared * ((n - taken) // ((taken + 1) // shared))
    return result


def bit_length(x: Any) -> int:
    return 64 - leading_zeros(magnitude(x))  # type: ignore[no-any-return]


def bit_count(x: Any) -> int:
    return popcount(magnitude(x))  # type: ignore[no-any-return]
