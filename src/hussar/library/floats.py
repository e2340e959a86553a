"""Emitters of float operations."""

from __future__ import annotations

import math

from hussar.frontend.emitter import Emitter, known
from hussar.frontend.program import Reason
from hussar.frontend.typed import Emit
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import F32, F64, I64, INTEGERS
from hussar.library.integers import known_in, repeated_product, require_divisor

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
    if known(y) == 2:
        square = e.binary(ops.FMUL, x, x)
        return e.usually(_rounds_clearly(e, x, square), square, lambda: libm("pow")(e, x, y))
    return e.pure_call("powf" if x.type is F32 else "pow", x.type, x, y)


def python_power(
    e: Emitter, x: Value, y: Value, zero: Reason = _ZERO_TO_NEGATIVE, nan: Reason = _COMPLEX_POWER
) -> Value:
    """C's pow, where finite operands must give a finite result. The reasons are for 0 ** -1 and -1 ** 0.5."""
    if known(y) == 2 and not e.fast:
        square = e.binary(ops.FMUL, x, x)
        return e.usually(_rounds_clearly(e, x, square), square, lambda: without_overflow(e, libm("pow")(e, x, y), x))
    result = numpy_power(e, x, y)
    if known_in(y, 0, 1 << 53):
        return without_overflow(e, result, x)

    def explain() -> Value:
        finite = e.binary(ops.AND, is_finite(e, x), is_finite(e, y))
        e.forbid(e.binary(ops.AND, finite, e.binary(ops.FEQ, x, 0)), zero)
        e.forbid(e.binary(ops.AND, finite, is_nan(e, result)), nan)
        e.forbid(finite, RANGE_ERROR)
        return result

    return e.usually(is_finite(e, result), result, explain)


def _rounds_clearly(e: Emitter, x: Value, square: Value) -> Value:
    """Whether pow(x, 2) is certain to be x * x, which it is not for about one x in a thousand.

    The pow of glibc and musl errs by less than 0.015 of a unit in the last place before it rounds, for squares
    between 2**-64 and 2**64. So only a true square that close to halfway between two floats needs the call.
    """
    if x.type is F32:
        wide = e.convert(ops.FCONVERT, F64, x)
        exact = e.binary(ops.FMUL, wide, wide)
        low, high = (e.convert(ops.FCONVERT, F32, e.binary(ops.FMUL, exact, 1 + d)) for d in (-(2**-30), 2**-30))
        return e.binary(ops.FEQ, low, high)
    head = e.convert(ops.FROM_BITS, F64, e.binary(ops.AND, e.convert(ops.TO_BITS, I64, x), -1 << 27))
    tail = e.binary(ops.FMUL, e.binary(ops.FSUB, x, head), e.binary(ops.FADD, x, head))
    error = e.binary(ops.FADD, e.binary(ops.FSUB, e.binary(ops.FMUL, head, head), square), tail)
    clear = e.binary(ops.FEQ, e.binary(ops.FSUB, square, e.binary(ops.FMUL, e.unary(ops.FABS, error), 1.032)), square)
    moderate = e.binary(ops.AND, e.binary(ops.FLT, 2.0**-64, square), e.binary(ops.FLT, square, 2.0**64))
    return e.binary(ops.AND, clear, e.binary(ops.OR, moderate, e.binary(ops.FEQ, x, 0)))
