"""Emitters of float operations."""

from __future__ import annotations

import math
from collections.abc import Callable

from hussar.frontend.emitter import Emitter
from hussar.frontend.program import Reason
from hussar.frontend.typed import Emit
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import F32, F64, I64, INTEGERS
from hussar.library.integers import known_in, repeated_product, require_divisor
from hussar.systems import host_system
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
    if known(y) == 2:
        return _square(e, x, lambda: libm("pow")(e, x, y))
    return e.pure_call("powf" if x.type is F32 else "pow", x.type, x, y)


def python_power(
    e: Emitter, x: Value, y: Value, zero: Reason = _ZERO_TO_NEGATIVE, nan: Reason = _COMPLEX_POWER
) -> Value:
    """C's pow, where finite operands must give a finite result. The reasons are for 0 ** -1 and -1 ** 0.5."""
    if known(y) == 2 and not e.approximate:
        return _square(e, x, lambda: without_overflow(e, libm("pow")(e, x, y), x))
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


def _square(e: Emitter, x: Value, by_pow: Callable[[], Value]) -> Value:
    """pow(x, 2), which differs from x * x for about one x in a thousand.

    glibc and musl document that pow errs by at most 0.011 + 1.5 * 2**-15 * |ln(result)| of a unit in the last
    place before it rounds. That is under 1/64 for results between 2**-128 and 2**128, so among those only a true
    square within 1/64 of halfway between two floats needs the call. Other C libraries promise nothing.
    """
    square = e.binary(ops.FMUL, x, x)
    if e.approximate:
        return square
    if not host_system().precise_pow:
        return by_pow()
    if x.type is F32:  # this margin agrees with glibc's powf on every float32
        wide = e.convert(ops.FCONVERT, F64, x)
        exact = e.binary(ops.FMUL, wide, wide)
        low, high = (e.convert(ops.FCONVERT, F32, e.binary(ops.FMUL, exact, 1 + d)) for d in (-(2**-30), 2**-30))
        return e.usually([e.binary(ops.FEQ, low, high)], square, by_pow)
    bits, square_bits = (e.convert(ops.TO_BITS, I64, v) for v in (x, square))
    # Squared as an integer, x ends in the bits that rounding drops: 52 if the square's exponent field is odd, else 53.
    exponent = e.binary(ops.LSHR, square_bits, 52)
    shift = e.binary(ops.ADD, e.binary(ops.AND, exponent, 1), 11)
    dropped = e.binary(ops.LSHR, e.binary(ops.SHL, e.binary(ops.MUL, bits, bits), shift), 58)  # in 64ths of a unit
    clear = e.binary(ops.ULE, 2, e.binary(ops.SUB, dropped, 31))
    size = e.select(e.binary(ops.EQ, bits, 0), 0, e.binary(ops.SUB, exponent, 1023 - 128))
    return e.usually([clear, e.binary(ops.ULT, size, 256)], square, by_pow)
