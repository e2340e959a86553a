"""Emitters of the powers of floats.

A small constant exponent, whole or half of a whole, needs neither a call of C's `pow` nor a branch. So its loop can be
vectorised, and its result is the same on every system. Zeros, infinities and NaN give what `pow` gives.

- For 2, 0.5 and -1 the power is one operation, and so is correctly rounded.
- For 3 and 1.5 it is two, which together err by under 1.3 units in the last place: at most one float away from `pow`.
- Any other carries the error of each step in a second float, and is rounded once at the end.

A negative exponent takes the reciprocal first. Each step is then nearer to 1 than the result, so none overflows or
underflows unless the result does.
"""

from __future__ import annotations

import math
from functools import partial

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.messages import reason_of
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers.floats import is_finite, is_nan, libm, without_overflow
from hussar.library.numbers.integers import known_in, repeated_product
from hussar.support.error_templates import ErrorTemplate, PowerOfAnotherType
from hussar.tensor.builder import known
from hussar.tuples import NamedTuple

_LARGEST_EXPONENT = 16
_ACCURATE_AS_PRODUCTS = (1, 2, 3, 0.5, 1.5, -1)
_ZERO_TO_NEGATIVE = reason_of(pow, 0.0, -1.0)
_TOO_LARGE = reason_of(pow, 1e300, 2.0)
_COMPLEX_POWER = ErrorTemplate(PowerOfAnotherType, ("a negative number to a fractional power would be complex",))


class _Pair(NamedTuple):
    """A number in twice the precision: a float and its error, which is None where the float is exact."""

    high: Value
    low: Value | None = None


def is_small_exponent(exponent: float | None) -> bool:
    """Return whether a power with this constant exponent is computed without a call."""
    return exponent is not None and 0 < abs(exponent) <= _LARGEST_EXPONENT and 2 * exponent % 1 == 0


def numpy_power(e: Emitter, x: Value, y: Value) -> Value:
    """Emit `x ** y` for NumPy's scalars, which never raises."""
    exponent = known(y)
    if is_small_exponent(exponent):
        return _small_power(e, x, exponent)
    result: Value = libm("pow")(e, x, y)
    if exponent is None:  # inlining may yet show that it is a square
        return e.select(e.binary(ops.FEQ, y, 2), e.binary(ops.FMUL, x, x), result)
    return result


def python_power(
    e: Emitter,
    x: Value,
    y: Value,
    zero: ErrorTemplate = _ZERO_TO_NEGATIVE,
    nan: ErrorTemplate = _COMPLEX_POWER,
    overflow: ErrorTemplate = _TOO_LARGE,
) -> Value:
    """Emit `x ** y` where finite operands must give a finite result. The first errors are for 0 ** -1 and -1 ** 0.5."""
    result = numpy_power(e, x, y)
    exponent = known(y)
    if is_small_exponent(exponent) or known_in(y, 0, 1 << 53):
        if exponent < 0:
            e.forbid(e.binary(ops.FEQ, x, 0), zero)
        if exponent % 1:
            e.forbid(e.binary(ops.FLT, _radicand(e, x), 0), nan)
        return without_overflow(e, result, x, overflow) if exponent > 1 or exponent <= -1 else result

    def explain() -> Value:
        finite = e.binary(ops.AND, is_finite(e, x), is_finite(e, y))
        wrong = e.binary(ops.AND, finite, e.unary(ops.NOT, is_finite(e, result)))
        e.forbid(e.binary(ops.AND, wrong, e.binary(ops.FEQ, x, 0)), zero)
        e.forbid(e.binary(ops.AND, wrong, is_nan(e, result)), nan)
        e.forbid(wrong, overflow)
        return result

    # Without a branch, the loop can be vectorised.
    return explain() if e.approximate else e.usually([is_finite(e, result)], result, explain)


def _small_power(e: Emitter, x: Value, exponent: float) -> Value:
    if exponent % 1:
        x = _radicand(e, x)
    if e.fast or exponent in _ACCURATE_AS_PRODUCTS:
        return _plain_power(e, x, exponent)
    if exponent % 1:
        base = _root(e, x) if exponent > 0 else _reciprocal_root(e, x)
        return _compensated_power(e, base, int(2 * abs(exponent)))
    return _compensated_power(e, _Pair(x) if exponent > 0 else _reciprocal(e, x), int(abs(exponent)))


def _radicand(e: Emitter, x: Value) -> Value:
    """Drop the sign of -0.0 and of -inf, as `pow` does and `sqrt` does not."""
    return e.select(e.binary(ops.FEQ, x, -math.inf), math.inf, e.binary(ops.FADD, x, 0.0))


def _plain_power(e: Emitter, x: Value, exponent: float) -> Value:
    def multiply(a: Value, b: Value) -> Value:
        return e.binary(ops.FMUL, a, b, e.fast)

    if exponent % 1 and exponent < 0:  # the reciprocal of x itself could overflow
        return repeated_product(e.binary(ops.FDIV, 1.0, e.unary(ops.SQRT, x)), int(-2 * exponent), multiply)
    if exponent < 0:
        x = e.binary(ops.FDIV, 1.0, x)
    whole = int(abs(exponent))
    if not exponent % 1:
        return repeated_product(x, whole, multiply)
    root = e.unary(ops.SQRT, x)
    return multiply(repeated_product(x, whole, multiply), root) if whole else root


def _compensated_power(e: Emitter, base: _Pair, count: int) -> Value:
    """Multiply `count` pairs, and round only the last product."""
    product = partial(_product, e)
    if count == 1:
        left, right = base, _Pair(e.const(base.high.type, 1))
    elif count % 2:
        left, right = repeated_product(base, count - 1, product), base
    else:
        left = right = repeated_product(base, count // 2, product)
    plain = e.binary(ops.FMUL, left.high, right.high)
    correction = _add_cross_terms(e, left, right, None)
    assert correction
    # After a zero or an infinity the correction may be NaN or have the wrong sign, and the plain product is right.
    usable = e.binary(ops.FLT, e.unary(ops.FABS, correction), e.unary(ops.FABS, plain))
    return e.select(usable, e.op(ops.FMA, left.high, right.high, correction), plain)


def _product(e: Emitter, x: _Pair, y: _Pair) -> _Pair:
    high = e.binary(ops.FMUL, x.high, y.high)
    error = e.op(ops.FMA, x.high, y.high, e.unary(ops.FNEG, high))
    return _Pair(high, _add_cross_terms(e, x, y, error))


def _add_cross_terms(e: Emitter, x: _Pair, y: _Pair, total: Value | None) -> Value | None:
    for high, low in ((x.high, y.low), (y.high, x.low)):
        if low:
            total = e.op(ops.FMA, high, low, total) if total else e.binary(ops.FMUL, high, low)
    return total


def _residual(e: Emitter, target: Value | float, x: Value, y: Value) -> Value:
    """Emit `target - x * y`, rounded once."""
    return e.op(ops.FMA, e.unary(ops.FNEG, x), y, target)


def _reciprocal(e: Emitter, x: Value) -> _Pair:
    quotient = e.binary(ops.FDIV, 1.0, x)
    return _Pair(quotient, e.binary(ops.FMUL, quotient, _residual(e, 1.0, quotient, x)))


def _root(e: Emitter, x: Value) -> _Pair:
    root = e.unary(ops.SQRT, x)
    return _Pair(root, e.binary(ops.FDIV, _residual(e, x, root, root), e.binary(ops.FADD, root, root)))


def _reciprocal_root(e: Emitter, x: Value) -> _Pair:
    """Estimate 1 / sqrt(x), and take a step of Newton's method as its error."""
    estimate = e.binary(ops.FDIV, 1.0, e.unary(ops.SQRT, x))
    root = _product(e, _Pair(x), _Pair(estimate))
    assert root.low
    residual = _residual(e, _residual(e, 1.0, root.high, estimate), root.low, estimate)
    return _Pair(estimate, e.binary(ops.FMUL, e.binary(ops.FMUL, estimate, 0.5), residual))
