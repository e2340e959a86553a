"""Distributions of `np.random` and `RandomState` whose C functions NumPy does not export.

NumPy has frozen their streams, so each takes the same simpler draws in the same order, and rounds alike. Parameters
that are out of the ordinary go to NumPy.
"""

from __future__ import annotations

import math
from typing import Any

from hussar.library.primitives import exp, log, log1p, power, sqrt
from hussar.library.random.small_draws import by_numpy, one

_LARGE = 1e100  # for a parameter


def _gamma(generator: Any, shape: float) -> Any:
    """Draw by rejection: from a power and an exponential tail for a small shape, else as Marsaglia and Tsang do."""
    if shape == 1:
        return one("standard_exponential", generator)
    while shape < 1:
        unit, bound = one("random", generator), one("standard_exponential", generator)
        if unit > 1 - shape:
            tail = -log((1 - unit) / shape)
            unit, bound = 1 - shape + shape * tail, bound + tail
        if (drawn := power(unit, 1 / shape)) <= bound:
            return drawn
    mode = shape - 1 / 3
    spread = 1 / sqrt(9 * mode)
    while True:
        normal = one("standard_normal", generator)
        if (root := 1 + spread * normal) > 0:
            cube, unit = root * root * root, one("random", generator)
            if unit < 1 - 0.0331 * (normal * normal) * (normal * normal):
                return mode * cube
            if log(unit) < 0.5 * normal * normal + mode * (1 - cube + log(cube)):
                return mode * cube


def _is_ordinary(x: float) -> bool:
    return 1 / _LARGE < x < _LARGE


def standard_gamma(generator: Any, shape: float) -> Any:
    return _gamma(generator, shape) if _is_ordinary(shape) else by_numpy("standard_gamma", generator, shape)


def gamma(generator: Any, shape: float, scale: float) -> Any:
    if _is_ordinary(shape) and scale > 0:
        return scale * _gamma(generator, shape)
    return by_numpy("gamma", generator, shape, scale)


def chisquare(generator: Any, df: float) -> Any:
    return 2 * _gamma(generator, df / 2) if _is_ordinary(df) else by_numpy("chisquare", generator, df)


def standard_t(generator: Any, df: float) -> Any:
    if not 1 <= df < _LARGE:
        return by_numpy("standard_t", generator, df)
    normal = one("standard_normal", generator)
    return _quotient(sqrt(df / 2) * normal, sqrt(_gamma(generator, df / 2)))


def _quotient(x: float, y: float) -> float:
    return x / y if y else x * math.inf


def beta(generator: Any, a: float, b: float) -> Any:
    """Draw by Jöhnk's method if both shapes are small, and else as a ratio of gamma variates."""
    if not (0.1 < a < _LARGE and 0.1 < b < _LARGE):  # with these, no power underflows
        return by_numpy("beta", generator, a, b)
    while a <= 1 and b <= 1:
        x, y = power(one("random", generator), 1 / a), power(one("random", generator), 1 / b)
        if x + y <= 1:
            return _quotient(x, x + y)
    x = _gamma(generator, a)
    return _quotient(x, x + _gamma(generator, b))


def pareto(generator: Any, a: float) -> Any:
    return exp(one("standard_exponential", generator) / a) - 1 if a > 0 else by_numpy("pareto", generator, a)


def weibull(generator: Any, a: float) -> Any:
    return power(one("standard_exponential", generator), 1 / a) if a > 0 else by_numpy("weibull", generator, a)


def geometric(generator: Any, p: float) -> Any:
    if not 1e-6 < p <= 1:
        return by_numpy("geometric", generator, p)
    unit = one("random", generator)
    if p < 1 / 3:
        return math.ceil(log1p(-unit) / log(1 - p))
    trials, term, total = 1, p, p
    while unit > total:
        term *= 1 - p
        trials, total = trials + 1, total + term
    return trials


def binomial(generator: Any, n: int, p: float) -> Any:
    """Draw by inversion, where few trials have the rarer outcome."""
    rarer = p if p <= 0.5 else 1 - p
    if not (0 < n < 1 << 31 and 0 < p < 1 and rarer * n <= 30):
        return by_numpy("binomial", generator, n, p)
    other, mean = 1 - rarer, n * rarer
    none, most = exp(n * log(other)), int(min(float(n), mean + 10 * sqrt(mean * other + 1)))
    while True:
        count, chance, unit = 0, none, one("random", generator)
        while unit > chance and count < most:
            count += 1
            unit, chance = unit - chance, (n - count + 1) * rarer * chance / (count * other)
        if unit <= chance:
            return count if p <= 0.5 else n - count
