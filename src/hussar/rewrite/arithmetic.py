"""The functions of numbers that a rule's guard and its bracketed expressions may call."""

from __future__ import annotations

import math


def is_power_of_two(number: int) -> bool:
    return number > 0 and number & number - 1 == 0


def log2(number: int) -> int:
    """Return the logarithm to base 2, rounded down."""
    return number.bit_length() - 1


def fits(number: int, bits: int) -> bool:
    """Tell whether a signed field of that width holds the number."""
    return -(1 << bits - 1) <= number < 1 << bits - 1


def lowest_one(number: int) -> int:
    """Return the place of the lowest bit that is set."""
    return log2(number & -number)


def is_run(number: int) -> bool:
    """Tell whether the number's ones are all next to each other."""
    return number > 0 and is_power_of_two(number + (number & -number))


def period(number: int, bits: int) -> int:
    """Return the length of the shortest group of bits, two or more, that the unsigned number repeats."""
    while bits > 2 and number >> bits // 2 == number & (1 << bits // 2) - 1:
        bits //= 2
        number >>= bits
    return bits


def is_repeated_run(number: int, bits: int) -> bool:
    """Tell whether the number repeats a group that has a zero, a one, and its ones in a run that may wrap around."""
    ones = (1 << period(number, bits)) - 1
    return 0 < number & ones < ones and (is_run(number & ones) or is_run(~number & ones))


def has_exact_reciprocal(number: float) -> bool:
    """Tell whether the reciprocal is exact, in single precision as well as in double."""
    fraction, exponent = math.frexp(abs(number))
    return fraction == 0.5 and abs(exponent) < 120


def _magic(divisor: int, bits: int, precision: int) -> tuple[int, int]:
    # Granlund and Montgomery: rounding 2**k / d up is exact while the error, times the dividend, is below 2**k.
    shift = 0
    while (-(1 << bits + shift) % divisor) << precision > 1 << bits + shift:
        shift += 1
    return -(-(1 << bits + shift) // divisor), shift


def magic_factor(divisor: int, bits: int, precision: int) -> int:
    """Return the m for which `n // divisor == n * m >> bits + magic_shift(...)` whenever `0 <= n < 2**precision`."""
    return _magic(divisor, bits, precision)[0]


def magic_shift(divisor: int, bits: int, precision: int) -> int:
    return _magic(divisor, bits, precision)[1]


FUNCTIONS = {
    f.__name__: f
    for f in (
        is_power_of_two,
        log2,
        fits,
        lowest_one,
        is_run,
        is_repeated_run,
        has_exact_reciprocal,
        magic_factor,
        magic_shift,
    )
}
