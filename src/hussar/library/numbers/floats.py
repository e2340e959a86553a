"""Emitters of float operations."""

from __future__ import annotations

import math

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.program import Reason
from hussar.frontend.typed import Emit
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import F32, INTEGERS
from hussar.library.numbers.integers import known_in, repeated_product, require_divisor
from hussar.tensor.builder import known

RANGE_ERROR = Reason(OverflowError, ("math range error",))
_ZERO_TO_NEGATIVE = Reason(ZeroDivisionError, ("zero cannot be raised to a negative power",))
_COMPLEX_POWER = Reason(ValueError, ("a negative number to a fractional power would be complex",))
_LARGEST_FAST_EXPONENT = 16


def arithmetic(op: Op) -> Emit:
    return lambda e, x, y: e.binary(op, x, y, e.fast)


def libm(name: str) -> Emit:
    """The C function of that name, in the width of its first operand."""
    return lambda e, x, *rest: e.pure_call(name + "f" * (x.type is F32), x.type, x, *rest)


def is_nan(e: Emitter, x: Value) -> Value:
    return e.binary(ops.FNE, x, x)


def is_infinite(e: Emitter, x: Value) -> Value:
    return e.binary(ops.FEQ, e.unary(ops.FABS, x), math.inf)


def is_finite(e: Emitter, x: Value) -> Value:
    return e.binary(ops.FLT, e.unary(ops.FABS, x), math.inf)


def sign_bit(e: Emitter, x: Value) -> Value:
    return e.binary(ops.LT, e.convert(ops.TO_BITS, INTEGERS[x.type.bits], x), 0)


def without_overflow(e: Emitter, result: Value, x: Value) -> Value:
    """Raises if the result is infinite and x is not. Subtracting an infinite x never leaves +inf."""
    excess = e.binary(ops.FSUB, e.unary(ops.FABS, result), e.unary(ops.FABS, x))
    e.require(e.binary(ops.FNE, excess, math.inf), RANGE_ERROR)
    return result


def python_divide(e: Emitter, x: Value, y: Value) -> Value:
    require_divisor(e, y)
    return e.binary(ops.FDIV, x, y, e.fast)


def numpy_power(e: Emitter, x: Value, y: Value) -> Value:
    if e.fast and known(y) == 0.5:
        return e.unary(ops.SQRT, x)
    if e.fast and known_in(y, 1, _LARGEST_FAST_EXPONENT + 1):
        return repeated_product(x, int(known(y)), lambda a, b: e.binary(ops.FMUL, a, b, True))
    if e.approximate and known(y) == 2:
        return e.binary(ops.FMUL, x, x)
    return e.pure_call("powf" if x.type is F32 else "pow", x.type, x, y)


def python_power(
    e: Emitter, x: Value, y: Value, zero: Reason = _ZERO_TO_NEGATIVE, nan: Reason = _COMPLEX_POWER
) -> Value:
    """C's pow, where finite operands must give a finite result. The reasons are for 0 ** -1 and -1 ** 0.5."""
    result = numpy_power(e, x, y)
    if known_in(y, 0, 1 << 53):
        return without_overflow(e, result, x)

    def explain() -> Value:
        finite = e.binary(ops.AND, is_finite(e, x), is_finite(e, y))
        wrong = e.binary(ops.AND, finite, e.unary(ops.NOT, is_finite(e, result)))
        e.forbid(e.binary(ops.AND, wrong, e.binary(ops.FEQ, x, 0)), zero)
        e.forbid(e.binary(ops.AND, wrong, is_nan(e, result)), nan)
        e.forbid(wrong, RANGE_ERROR)
        return result

    # Without a branch, the loop can be vectorised.
    return explain() if e.approximate else e.usually([is_finite(e, result)], result, explain)
