"""Converts the bits of a half float from and to wider floats.

It is all integer arithmetic and selects, so that it runs on every CPU and can be vectorised.
"""

from __future__ import annotations

from hussar.frontend.emitting.emitter import Emitter
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import F32, I16, I32, I64

SIGN, MAGNITUDE, _INFINITY, _QUIET = 0x8000, 0x7FFF, 0x7C00, 0x200
_DIGITS, _BIAS = 10, 15  # the bits of its fraction, and what is added to its exponent


def widened(e: Emitter, half: Value) -> Value:
    """Convert exactly. A subnormal is given the least normal exponent, and what that adds is then taken off."""
    bits, spare, rebias = e.convert(ops.ZEXT, I32, half), 23 - _DIGITS, (127 - _BIAS) << 23
    size = e.binary(ops.AND, bits, MAGNITUDE)
    normal = e.binary(ops.ADD, e.binary(ops.SHL, size, spare), rebias)
    small = e.binary(ops.FSUB, e.convert(ops.FROM_BITS, F32, e.binary(ops.ADD, normal, 1 << 23)), 2.0 ** (1 - _BIAS))
    result = e.select(e.binary(ops.LT, size, _INFINITY), normal, e.binary(ops.ADD, normal, rebias))
    result = e.select(e.binary(ops.LT, size, 1 << _DIGITS), e.convert(ops.TO_BITS, I32, small), result)
    return e.convert(ops.FROM_BITS, F32, e.binary(ops.OR, result, e.binary(ops.SHL, e.binary(ops.XOR, bits, size), 16)))


def rounded(e: Emitter, x: Value) -> Value:
    """Round a float32 or a float64 to the nearest, with ties to even. A subnormal is rounded by a float addition."""
    word, digits, bias = (I32, 23, 127) if x.type is F32 else (I64, 52, 1023)
    bits, spare, rebias = e.convert(ops.TO_BITS, word, x), digits - _DIGITS, (bias - _BIAS) << digits
    size, infinity = e.binary(ops.AND, bits, word.highest), (2 * bias + 1) << digits
    kept = e.binary(ops.LSHR, size, spare)
    raised = e.binary(ops.ADD, e.binary(ops.ADD, size, (1 << spare - 1) - 1 - rebias), e.binary(ops.AND, kept, 1))
    result = e.binary(ops.SMIN, e.binary(ops.ASHR, raised, spare), _INFINITY)
    scale = digits + 1 - _BIAS - _DIGITS  # of the float whose last place is that of a subnormal
    small = e.convert(ops.TO_BITS, word, e.binary(ops.FADD, e.unary(ops.FABS, x), 2.0**scale))
    small = e.binary(ops.SUB, small, (bias + scale) << digits)
    result = e.select(e.binary(ops.LT, size, rebias + (1 << digits)), small, result)
    nan = e.binary(ops.OR, e.binary(ops.AND, kept, (1 << _DIGITS) - 1), _INFINITY | _QUIET)
    result = e.select(e.binary(ops.LT, infinity, size), nan, result)
    sign = e.binary(ops.AND, e.binary(ops.LSHR, bits, word.bits - 16), SIGN)
    return e.convert(ops.TRUNC, I16, e.binary(ops.OR, result, sign))
