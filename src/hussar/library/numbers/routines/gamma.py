"""The gamma function by CPython's Lanczos sum, so that the last bit agrees. C's tgamma differs from it."""

from __future__ import annotations

import math

from hussar.frontend.messages import message_of
from hussar.library.constant_tables import tabulated
from hussar.library.numbers.multiply_add import multiply_add
from hussar.library.primitives import cos, exp, floor, fmod, log, power, sin

_multiply_add = multiply_add("PYTHON")
_SHOWS_OPERAND = "got" in message_of(math.gamma, 0.0)  # from Python 3.14
_G = 6.024680040776729583740234375
_LOG_OF_PI = 1.144729885849400174143427351353058711647
_MOST_TABULATED = 512
_log_gamma_of_half = tabulated([math.inf, *[math.lgamma(k / 2) for k in range(1, 2 * _MOST_TABULATED)]])
# The coefficients of the numerator and the denominator, from the constant term up.
_TERMS = (
    (23531376880.410759688572007674451636754734846804940, 0.0),
    (42919803642.649098768957899047001988850926355848959, 39916800.0),
    (35711959237.355668049440185451547166705960488635843, 120543840.0),
    (17921034426.037209699919755754458931112671403265390, 150917976.0),
    (6039542586.3520280050642916443072979210699388420708, 105258076.0),
    (1439720407.3117216736632230727949123939715485786772, 45995730.0),
    (248874557.86205415651146038641322942321632125127801, 13339535.0),
    (31426415.585400194380614231628318205362874684987640, 2637558.0),
    (2876370.6289353724412254090516208496135991145378768, 357423.0),
    (186056.26539522349504029498971604569928220784236328, 32670.0),
    (8071.6720023658162106380029022722506138218516325024, 1925.0),
    (210.82427775157934587250973392071336271166969580291, 66.0),
    (2.5066282746310002701649081771338373386264310793408, 1.0),
)


def _lanczos_sum(x: float) -> float:
    above = below = 0.0
    if x < 5:
        for a, b in _TERMS[::-1]:
            above, below = _multiply_add(above, x, a), _multiply_add(below, x, b)
    else:  # in powers of 1 / x, which cannot overflow
        for a, b in _TERMS:
            above, below = above / x + a, below / x + b
    return above / below


def _sin_pi(x: float) -> float:
    """Return sin(pi * x), reduced exactly to the nearest quarter turn."""
    turn = fmod(abs(x), 2.0)
    quarter = int(2.0 * turn) + (fmod(2.0 * turn, 1.0) >= 0.5)
    angle = math.pi * (1.0 - turn if quarter == 2 else turn - 0.5 * quarter)
    result: float = sin(angle) if quarter % 2 == 0 else cos(angle) if quarter == 1 else -cos(angle)
    return math.copysign(1.0, x) * result


def _finite(result: float) -> float:
    if math.isinf(result):
        raise OverflowError("math range error")
    return result


def _refuse_pole(x: float) -> None:
    if x == floor(x) and x <= 0:
        if _SHOWS_OPERAND:
            raise ValueError(f"expected a noninteger or positive integer, got {x}")
        raise ValueError("math domain error")


def gamma(x: float) -> float:
    if math.isnan(x) or x == math.inf:
        return x
    _refuse_pole(x)
    if x == floor(x) and x <= 23:
        result = 1.0
        for factor in range(2, int(x)):
            result *= factor
        return result
    size = abs(x)
    if size < 1e-20:
        return _finite(1.0 / x)
    if size > 200:
        return 0.0 / _sin_pi(x) if x < 0 else _finite(math.inf)
    y = size + (_G - 0.5)
    lost = (y - size) - (_G - 0.5) if size > _G - 0.5 else (y - (_G - 0.5)) - size
    correction = lost * _G / y
    # A power that would overflow is applied as two square roots.
    first = power(y, size - 0.5 if size < 140 else size / 2.0 - 0.25)
    second = 1.0 if size < 140 else first
    if x < 0:
        result = -math.pi / _sin_pi(size) / size * exp(y) / _lanczos_sum(size)
        return _finite(_multiply_add(-correction, result, result) / first / second)
    result = _lanczos_sum(size) / exp(y)
    return _finite(_multiply_add(correction, result, result) * first * second)


def log_gamma(x: float) -> float:
    size = abs(x)
    if not math.isfinite(x):
        return size
    _refuse_pole(x)
    if x == 1 or x == 2:
        return 0.0
    if size < 1e-20:
        return -math.log(size)
    result = _multiply_add(size - 0.5, log(size + _G - 0.5) - 1, log(_lanczos_sum(size)) - _G)
    return _finite(_LOG_OF_PI - log(abs(_sin_pi(size))) - log(size) - result if x < 0 else result)


def tabulated_log_gamma(x: float) -> float:
    """Look up the whole numbers and halves that factorials and distributions ask for. The sum takes 26 divisions."""
    if 0 < x < _MOST_TABULATED and floor(x + x) == x + x:
        return float(_log_gamma_of_half(int(x + x)))
    return log_gamma(x)
