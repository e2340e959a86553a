"""Emitters of integer operators: Python's, which raise, and NumPy's, which wrap and give 0 for a division by zero."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TypeVar

from hussar.frontend.emitting.conversion import INT_OVERFLOW
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.demands import Truncating
from hussar.frontend.messages import reason_of
from hussar.frontend.site import Site
from hussar.frontend.typed import Emit, Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.builder import known
from hussar.types.core import INT
from hussar.types.unsigned import UINT

Factor = TypeVar("Factor")

ZERO_DIVISION = ErrorTemplate(ZeroDivisionError, ("division by zero",))
_LONGEST_SHIFT = 1 << 24
_NEGATIVE_SHIFT = ErrorTemplate(ValueError, ("negative shift count",))


def known_in(x: Value, start: int, stop: int) -> bool:
    """Return whether x is a constant whole number in the range."""
    return known(x) is not None and start <= known(x) < stop and known(x) % 1 == 0


def plain(op: Op) -> Emit:
    return (lambda e, x: e.unary(op, x)) if len(op.operands) == 1 else (lambda e, x, y: e.binary(op, x, y))


def checked(op: Op) -> Emit:
    return lambda e, x, y: e.checked(op, x, y, INT_OVERFLOW)


def identity(e: Emitter, x: Value) -> Value:
    return x


def require_divisor(e: Emitter, y: Value, error: ErrorTemplate = ZERO_DIVISION) -> None:
    if not known(y):
        e.require(e.binary(ops.FNE if y.type.kind == "float" else ops.NE, y, 0), error)


def python_negative(e: Emitter, x: Value) -> Value:
    return e.checked(ops.CHECKED_SUB, 0, x, INT_OVERFLOW)


def python_absolute(e: Emitter, x: Value) -> Value:
    e.require(e.binary(ops.LT, x.type.lowest, x), INT_OVERFLOW)
    return e.unary(ops.ABS, x)


def python_quotient(e: Emitter, x: Value, y: Value) -> Value:
    require_divisor(e, y, reason_of(operator.floordiv, 1, 0))
    if known(y) in (None, -1) and known(x) in (None, x.type.lowest):
        e.require(e.binary(ops.OR, e.binary(ops.LT, x.type.lowest, x), e.binary(ops.NE, y, -1)), INT_OVERFLOW)
    return e.binary(ops.FLOORDIV, x, y)


def python_remainder(e: Emitter, x: Value, y: Value) -> Value:
    require_divisor(e, y, reason_of(operator.mod, 1, 0))
    if known(y) in (None, -1):
        y = e.select(e.binary(ops.EQ, y, -1), 1, y)
    return e.binary(ops.FLOORMOD, x, y)


def require_count(e: Emitter, count: Value) -> None:
    if not known_in(count, 0, 64):
        e.require(e.binary(ops.LE, 0, count), _NEGATIVE_SHIFT)


def _python_count(e: Emitter, count: Value) -> Value:
    require_count(e, count)
    return count if known_in(count, 0, 64) else e.binary(ops.SMIN, count, 63)


def wrapping_left_shift(e: Emitter, x: Value, count: Value) -> Value:
    """Emit the low 64 bits of a left shift. A count for which CPython may lack the memory overflows."""
    if known_in(count, 0, 64):
        return e.binary(ops.SHL, x, count)
    require_count(e, count)
    e.require(e.binary(ops.OR, e.binary(ops.LT, count, _LONGEST_SHIFT), e.binary(ops.EQ, x, 0)), INT_OVERFLOW)
    return e.select(e.binary(ops.LT, count, 64), e.binary(ops.SHL, x, count), 0)


def masked(site: Site, x: Operand, mask: int) -> Operand:
    """Apply a constant mask of at most 64 bits to an int, whose other bits are then not demanded."""

    def emit(e: Emitter, x: Value) -> Value:
        return e.binary(ops.AND, x, mask - (mask >> 63 << 64))

    return site.compute(UINT if mask >> 63 else INT, Truncating(emit, emit, (0,), mask.bit_length()), x)


def python_left_shift(e: Emitter, x: Value, count: Value) -> Value:
    if known_in(count, 0, 63):
        return e.checked(ops.CHECKED_MUL, x, 1 << known(count), INT_OVERFLOW)
    limited = _python_count(e, count)
    result = e.binary(ops.SHL, x, limited)
    if (known(x) or 0) > 0:
        e.require(e.binary(ops.LT, count, 64 - known(x).bit_length()), INT_OVERFLOW)
    else:
        e.require(e.binary(ops.EQ, e.binary(ops.ASHR, result, limited), x), INT_OVERFLOW)
        e.require(e.binary(ops.OR, e.binary(ops.LT, count, 64), e.binary(ops.EQ, x, 0)), INT_OVERFLOW)
    return result


def python_right_shift(e: Emitter, x: Value, count: Value) -> Value:
    return e.binary(ops.ASHR, x, _python_count(e, count))


def numpy_division(op: Op) -> Emit:
    """Make an emitter of a quotient or remainder. Divisors that the op cannot take, 0 and a signed -1, become 1."""
    signed = op not in (ops.UDIV, ops.UREM)

    def emit(e: Emitter, x: Value, y: Value) -> Value:
        if known(y) and not (signed and known(y) == -1):
            return e.binary(op, x, y)
        awkward = e.binary(ops.EQ, y, 0)
        if signed:
            awkward = e.binary(ops.OR, awkward, e.binary(ops.EQ, y, -1))
        result = e.binary(op, x, e.select(awkward, 1, y))
        return e.select(awkward, e.binary(ops.MUL, x, y), result) if op in (ops.FLOORDIV, ops.UDIV) else result

    return emit


def numpy_shift(op: Op) -> Emit:
    """Make an emitter of a shift. A count outside of the width, a negative one too, shifts every bit out."""

    def emit(e: Emitter, x: Value, count: Value) -> Value:
        bits = x.type.bits
        if known_in(count, 0, bits):
            return e.binary(op, x, count)
        if op is ops.ASHR:
            return e.binary(op, x, e.binary(ops.UMIN, count, bits - 1))
        return e.select(e.binary(ops.ULT, count, bits), e.binary(op, x, count), 0)

    return emit


def repeated_product(x: Factor, exponent: int, multiply: Callable[[Factor, Factor], Factor]) -> Factor:
    """Raise x to a positive power from the top bit down, so that no factor is larger than the result."""
    result = x
    for bit in f"{exponent:b}"[1:]:
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, x)
    return result
