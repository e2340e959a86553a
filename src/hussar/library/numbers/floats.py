"""Emitters of float operations."""

from __future__ import annotations

import math
import operator

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.messages import reason_of
from hussar.frontend.typed import Emit
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import F32, INTEGERS
from hussar.library.numbers.integers import require_divisor
from hussar.support.error_templates import ErrorTemplate

RANGE_ERROR = ErrorTemplate(OverflowError, ("math range error",))


def arithmetic(op: Op) -> Emit:
    return lambda e, x, y: e.binary(op, x, y, e.fast)


def libm(name: str) -> Emit:
    """Make an emitter that calls the named C function, in the width of its first operand."""
    return lambda e, x, *rest: e.pure_call(name + "f" * (x.type is F32), x.type, x, *rest)


def is_nan(e: Emitter, x: Value) -> Value:
    return e.binary(ops.FNE, x, x)


def is_infinite(e: Emitter, x: Value) -> Value:
    return e.binary(ops.FEQ, e.unary(ops.FABS, x), math.inf)


def is_finite(e: Emitter, x: Value) -> Value:
    return e.binary(ops.FLT, e.unary(ops.FABS, x), math.inf)


def sign_bit(e: Emitter, x: Value) -> Value:
    return e.binary(ops.LT, e.convert(ops.TO_BITS, INTEGERS[x.type.bits], x), 0)


def without_overflow(e: Emitter, result: Value, x: Value, error: ErrorTemplate = RANGE_ERROR) -> Value:
    """Raise if the result is infinite and x is not. Subtracting an infinite x never leaves +inf."""
    excess = e.binary(ops.FSUB, e.unary(ops.FABS, result), e.unary(ops.FABS, x))
    e.require(e.binary(ops.FNE, excess, math.inf), error)
    return result


def python_divide(e: Emitter, x: Value, y: Value) -> Value:
    require_divisor(e, y, reason_of(operator.truediv, 1.0, 0.0))
    return e.binary(ops.FDIV, x, y, e.fast)


def python_power(e: Emitter, x: Value, y: Value, **errors: ErrorTemplate) -> Value:
    from hussar.library.numbers import powers  # which most programs never need

    return powers.python_power(e, x, y, **errors)


def numpy_power(e: Emitter, x: Value, y: Value) -> Value:
    from hussar.library.numbers import powers

    return powers.numpy_power(e, x, y)
