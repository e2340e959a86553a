"""The maths functions on vectors, without branches or tables, for either width.

A formula yields attempts, from the cheapest on. Each is a result and the lanes in which it is right, or None for
all. The next attempt runs only if some lane is not, and after the last those lanes go to the C library. A lane's
value never depends on its neighbours: a later attempt keeps what an earlier one got right.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial

from hussar.ir import ops
from hussar.opt.maths import coefficients as c
from hussar.opt.maths.lanes import Lanes, fma, polynomial, where

Attempts = Iterator[tuple[Lanes, Lanes | None]]


# Exponentials: x = n log(2) + r, and exp(r) = 1 + r + r**2 P(r).


def _remainder(x: Lanes, n: Lanes) -> Lanes:
    high, low = c.LN2[x.bits]
    return fma(n, -low, fma(n, -high, x))


def _power_of_two(biased: Lanes) -> Lanes:
    return (biased << biased.fraction_bits).as_floats


def _scaled_exp(r: Lanes, twice_biased: Lanes) -> Lanes:
    """Compute exp(r) times a power of two, applied in halves so that only the last product overflows or underflows."""
    half = twice_biased >> 1
    first = _power_of_two(half)
    return fma(fma(r.square, polynomial(r, c.EXP), r), first, first) * _power_of_two(twice_biased - half)


def _exp(x: Lanes) -> Attempts:
    x = x.at_least(x.by_width(-105, -746)).at_most(x.by_width(89, 710))
    n, twice_biased = x.nearest_multiple(math.log(2), 2 * x.bias)
    yield _scaled_exp(_remainder(x, n), twice_biased), None


def _exp2(x: Lanes) -> Attempts:
    x = x.at_least(x.by_width(-152, -1077)).at_most(x.bias + 2)
    n, twice_biased = x.nearest_multiple(1, 2 * x.bias)
    yield _scaled_exp((x - n) * math.log(2), twice_biased), None


def _moderate_expm1(x: Lanes) -> Lanes:
    """Compute exp(x) - 1 for an x whose power of two is a normal float."""
    n, biased = x.nearest_multiple(math.log(2), x.bias)
    r, scale = _remainder(x, n), _power_of_two(biased)
    return fma(fma(r.square, polynomial(r, c.EXPM1), r), scale, scale - 1)


def _expm1(x: Lanes) -> Attempts:
    yield _moderate_expm1(x.at_least(-40)).with_sign_of(x), ~(x > x.by_width(88, 709))


def _tanh(x: Lanes) -> Attempts:
    size = abs(x).at_most(20)
    grown = _moderate_expm1(size + size)
    yield (grown / (grown + 2)).with_sign_of(x), None


# Logarithms: x = 2**k (1 + f) with 1 + f between sqrt(1/2) and sqrt(2), and log(1 + f) = 2 atanh(f / (2 + f)).


def _exponent(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return the k of x = 2**k (1 + f), and an integer whose exponent field holds it."""
    moved = x.as_bits + (x.bits_of(1) - x.bits_of(math.sqrt(0.5)))
    shift = 2.0**x.fraction_bits
    return ((moved >> x.fraction_bits) | x.bits_of(shift)).as_floats - (shift + x.bias), moved


def _split(x: Lanes) -> tuple[Lanes, Lanes]:
    """Return k and f such that x = 2**k (1 + f), for a positive normal x."""
    k, moved = _exponent(x)
    return k, ((moved & (1 << x.fraction_bits) - 1) + x.bits_of(math.sqrt(0.5))).as_floats - 1


def _log_shortfall(f: Lanes) -> tuple[Lanes, Lanes]:
    """Return two factors of log(1 + f) - f."""
    s = f / (f + 2)
    return s, fma(s.square, polynomial(s.square, c.LOG), -f)


def _natural(k: Lanes, f: Lanes) -> Lanes:
    high, low = c.LN2[f.bits]
    return fma(k, high, f + fma(*_log_shortfall(f), k * low))


def _binary(k: Lanes, f: Lanes) -> Lanes:
    high, low = c.LOG2_E[f.bits]
    s, rest = _log_shortfall(f)
    return k + fma(f, high, fma(s * high, rest, f * low))


def _decimal(k: Lanes, f: Lanes) -> Lanes:
    (high, low), (k_high, k_low) = c.LOG10_E[f.bits], c.LOG10_2[f.bits]
    s, rest = _log_shortfall(f)
    return fma(k, k_high, fma(f, high, fma(s * high, rest, fma(f, low, k * k_low))))


def _log_attempts(x: Lanes, result: Lanes, usual: Lanes) -> Attempts:
    """Yield the result, then one that covers zeros and negative numbers, which are common under a select."""
    yield result, usual
    yield where(usual, result, where(x.equals(0), -math.inf, x.constant(math.nan))), usual | ~(x > 0)


def _log(in_base: Callable[[Lanes, Lanes], Lanes], x: Lanes) -> Attempts:
    return _log_attempts(x, in_base(*_split(x)), x.is_positive_normal())


def _log1p(x: Lanes) -> Attempts:
    """Compute log(1 + x). The sum 1 + x only chooses k: f comes from x itself."""
    whole = x + 1
    k, moved = _exponent(whole)
    scale = _power_of_two(2 * x.bias - (moved >> x.fraction_bits))
    result = _natural(k, fma(x, scale, scale - 1)).with_sign_of(x)
    return _log_attempts(whole, result, (whole > 0) & (whole < 2.0 ** (x.bias - 2)))


# Powers: exp(y log(x)), where the logarithm needs as many more bits as an exponent has.


def _long_log(x: Lanes) -> tuple[Lanes, Lanes]:
    """Compute log(x) as a sum of two floats. With u = f / (1 + f/2), log(1 + f) = u + u**3 / 12 + u**5 P(u**2)."""
    k, f = _split(x)
    divisor = fma(f, 0.5, 1)
    inverse = 1 / divisor
    u = f * inverse
    u_low = fma(-u, fma(f, 0.5, 1 - divisor), fma(-u, divisor, f)) * inverse
    z = u.square
    cube = z * u
    cube_low = fma(fma(u, u, -z), u, fma(z, u, -cube))
    twelfth, twelfth_low = c.TWELFTH[x.bits]
    tail = cube * z * polynomial(z, c.LONG_LOG)
    rest = fma(cube, twelfth, tail)
    low = fma(cube_low, twelfth, fma(cube, twelfth_low, fma(cube, twelfth, -rest) + tail))
    low = fma(u_low, fma(z, fma(z, 1 / 16, 1 / 4), 1), low)  # times the derivative
    fraction = u + rest
    ln2, ln2_low = c.LN2[x.bits]
    high = fma(k, ln2, fraction)
    return high, fma(k, ln2_low, low + (u - fraction + rest)) + (fma(k, ln2, -high) + fraction)


def _pow(x: Lanes, y: Lanes) -> Attempts:
    size = abs(x)
    log, log_low = _long_log(size)
    product = y * log
    n, biased = product.nearest_multiple(math.log(2), x.bias)
    ln2, ln2_low = c.LN2[x.bits]
    high, low = fma(n, -ln2, product), fma(n, -ln2_low, fma(y, log_low, fma(y, log, -product)))
    r = high + low
    r_low, scale = high - r + low, _power_of_two(biased)
    result = fma(r + fma(r.square, polynomial(r, c.EXPM1), fma(r_low, r, r_low)), scale, scale)
    in_range = abs(product) < x.by_width(87, 708)
    yield result, in_range & x.is_positive_normal()

    vanishes = x.equals(0) & (y > 0)
    result = where(vanishes, 0, result)
    whole, half = y.apply(ops.NEAREST, y).equals(y), y * 0.5
    result = where(whole & ~half.apply(ops.NEAREST, half).equals(half), result.with_sign_of(x), result)
    yield where((x < 0) & ~whole, math.nan, result), (in_range & size.is_positive_normal()) | vanishes


# Angles


def _sine(quarter_turns: int, x: Lanes) -> Attempts:
    """Compute sin(x + quarter_turns pi/2). Up to the limit, three parts of pi/2 leave r right to its last bit."""
    size = r = abs(x)
    n, quadrant = size.nearest_multiple(math.pi / 2, quarter_turns)
    for part in c.HALF_PI[x.bits]:
        r = fma(n, -part, r)
    z = r.square
    sine, cosine = fma(r * z, polynomial(z, c.SIN), r), fma(z, polynomial(z, c.COS), 1)
    signs = quadrant << x.bits - 2
    if not quarter_turns:
        signs ^= x.as_bits
    result = where((quadrant & 1).equals(0), sine, cosine).as_bits ^ (signs & x.bits_of(-0.0))
    yield result.as_floats, ~(size > x.by_width(2.0**18, 2.0**40))


def _atan2(y: Lanes, x: Lanes) -> Attempts:
    """Compute the angle as a number of eighths of a turn, plus or minus the arc tangent of a q within 1/2."""
    across, up = abs(x), abs(y)
    steep, behind = up > across, x.as_bits < 0
    small, large = where(steep, across, up), where(steep, up, across)
    diagonal = small + small > large
    q = where(diagonal, small - large, small) / where(diagonal, small + large, where(large.equals(0), 1, large))
    q = where(steep ^ behind, -q, q)
    eighths = where(diagonal, 1, where(steep, 2, x.constant(0)))
    eighths = where(behind, 4 - eighths, eighths)
    high, low, _ = c.HALF_PI[x.bits]
    angle = q + fma(q * q.square, polynomial(q.square, c.ATAN), eighths * (low / 2))
    yield fma(eighths, high / 2, angle).with_sign_of(y), ~(large > 2.0 ** (x.bias - 1))


# Special functions


def _erf(x: Lanes) -> Attempts:
    size = abs(x).at_most(x.by_width(4, 6))
    near = fma(size, polynomial(size.square, c.ERF), size)
    exponent = polynomial(size - 1, c.LOG_ERFC)
    n, biased = exponent.nearest_multiple(math.log(2), x.bias)
    r = _remainder(exponent, n)
    far = fma(-_power_of_two(biased), fma(r.square, polynomial(r, c.EXP), r) + 1, 1)
    yield where(size < 1, near, far).with_sign_of(x), None


def _lgamma(x: Lanes) -> Attempts:
    """Use Stirling's series from 8 on.

    Below, gamma(x + 1) = x gamma(x) leads between 3/4 and 3, around the two zeros.
    """
    small, large = x < 0.75, x >= 8
    product = where(x >= 3, x - 1, 1)
    for step in range(2, 6):
        product *= where(x >= step + 2, x - step, 1)
    log = _natural(*_split(where(small | large, x, product)))
    steps = where(small, -1, (x.apply(ops.FLOOR, x) - 2).at_least(0))
    zeros = (x - (steps + 1)) * (x - (steps + 2))
    near = fma(zeros, polynomial(x - (steps + 1.75), c.LGAMMA), where(small, -log, log))
    inverse = 1 / x
    series = fma(inverse, polynomial(inverse.square, c.STIRLING), (math.log(math.tau) - 1) / 2)
    yield where(large, fma(x - 0.5, log - 1, series), near), x.is_positive_normal()


# By the C name for float64.
FORMULAS: dict[str, Callable[..., Attempts]] = {
    "exp": _exp,
    "exp2": _exp2,
    "expm1": _expm1,
    "tanh": _tanh,
    "log": partial(_log, _natural),
    "log2": partial(_log, _binary),
    "log10": partial(_log, _decimal),
    "log1p": _log1p,
    "pow": _pow,
    "sin": partial(_sine, 0),
    "cos": partial(_sine, 1),
    "atan": lambda x: _atan2(x, x.constant(1)),
    "atan2": _atan2,
    "erf": _erf,
    "lgamma": _lgamma,
}
