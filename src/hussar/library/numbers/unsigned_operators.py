"""Binary operators on Python ints of which one is unsigned, or is a constant that no signed word holds.

A result is `int` where it is sure to fit that or may well be negative, and otherwise unsigned. It is exact, or else
overflows. Each function gives None to leave the operation to signed arithmetic.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hussar.frontend.emitting.conversion import INT_OVERFLOW
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.demands import ALL, WORD, Truncating
from hussar.frontend.messages import reason_of
from hussar.frontend.site import Site, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers import integers
from hussar.library.numbers.integers import plain
from hussar.library.numbers.words import as_numpy, as_signed, as_unsigned, change_sign
from hussar.types.core import FLOAT, INT, NONE, UINT64
from hussar.types.unsigned import UINT, is_unsigned

_MAY_BE_NEGATIVE = (operator.neg, operator.invert)
_MAY_OVERFLOW = (operator.add, operator.sub, operator.mul, operator.pow, operator.lshift, operator.xor, operator.or_)


def _key_of(site: Site, x: Operand) -> object:
    """Return the key of the operation that gave the operand, if there was one."""
    return (application := site.inferrer.applications.get(x)) and application.key


def _held(site: Site, x: Operand) -> Operand:
    return (as_unsigned if is_unsigned(x.type) else as_signed)(site, x)


def _is_negative(x: Operand) -> bool:
    return (value_of(x) or 0) < 0


def _sum(op: ops.Op, site: Site, x: Operand, y: Operand) -> Operand | None:
    if op is ops.ADD and not is_unsigned(x.type):
        x, y = y, x
    if not is_unsigned(x.type):
        return None
    is_signed = not is_unsigned(y.type)

    def exact(e: Emitter, x: Value, y: Value) -> Value:
        result = e.binary(op, x, y)
        carries = e.binary(ops.ULT, result, x) if op is ops.ADD else e.binary(ops.ULT, x, result)
        e.forbid(e.binary(ops.XOR, carries, e.binary(ops.LT, y, 0)) if is_signed else carries, INT_OVERFLOW)
        return result

    return site.compute(UINT, Truncating(exact, plain(op), (0, 0)), _held(site, x), _held(site, y))


def _checked_product(e: Emitter, x: Value, y: Value) -> Value:
    e.require(e.binary(ops.EQ, e.binary(ops.UMULH, x, y), 0), INT_OVERFLOW)
    return e.binary(ops.MUL, x, y)


def _of_unsigned(exact: Callable[..., Value], op: ops.Op, site: Site, x: Operand, y: Operand) -> Operand | None:
    if _is_negative(x) or _is_negative(y):
        return None
    return site.compute(UINT, Truncating(exact, plain(op), (0, 0)), as_unsigned(site, x), as_unsigned(site, y))


def _and(site: Site, x: Operand, y: Operand) -> Operand | None:
    """Apply `&`. One side is the mask, which is exact and not negative, so that the other may wrap."""
    if value_of(x) is not None or (value_of(y) is None and not is_unsigned(x.type)):
        x, y = y, x
    if (mask := value_of(y)) is not None and 0 <= mask <= UINT64.highest:
        return integers.masked(site, _held(site, x), mask)
    if not is_unsigned(x.type):
        return None
    if _key_of(site, x) not in _MAY_OVERFLOW or mask is not None or _key_of(site, y) in _MAY_BE_NEGATIVE:
        x, y = y, x
    y = _held(site, y)

    def exact(e: Emitter, x: Value, mask: Value) -> Value:
        return e.binary(ops.AND, x, mask if y.type is UINT else change_sign(e, mask))

    return site.compute(y.type, Truncating(exact, plain(ops.AND), (0, ALL), WORD), _held(site, x), y)


def _checked_left_shift(e: Emitter, x: Value, count: Value) -> Value:
    result = integers.wrapping_left_shift(e, x, count)
    e.require(e.binary(ops.EQ, _shifted_right(e, result, count), x), INT_OVERFLOW)
    return result


def _left_shift(site: Site, x: Operand, count: Operand) -> Operand | None:
    if not is_unsigned(x.type):
        return None
    emit = Truncating(_checked_left_shift, integers.wrapping_left_shift, (0, ALL))
    return site.compute(UINT, emit, as_unsigned(site, x), as_signed(site, count))


def _shifted_right(e: Emitter, x: Value, count: Value) -> Value:
    integers.require_count(e, count)
    return integers.numpy_shift(ops.LSHR)(e, x, count)  # type: ignore[no-any-return]


def _right_shift(site: Site, x: Operand, count: Operand) -> Operand | None:
    if not is_unsigned(x.type):
        return None
    bits = value_of(count)
    emit = Truncating(_shifted_right, _shifted_right, (ALL if bits is None else max(bits, 0), ALL))
    return site.compute(INT if bits else UINT, emit, as_unsigned(site, x), as_signed(site, count))


def _divisor(site: Site, key: Callable[..., Any], y: Operand) -> Operand:
    y = as_unsigned(site, y)
    site.compute(NONE, partial(integers.require_divisor, error=reason_of(key, 1, 0)), y)
    return y


def _quotient(site: Site, x: Operand, y: Operand) -> Operand | None:
    if _is_negative(x) or _is_negative(y):
        return None
    operands = as_unsigned(site, x), _divisor(site, operator.floordiv, y)
    return site.compute(INT if (value_of(y) or 0) > 1 else UINT, plain(ops.UDIV), *operands)


def _signed_remainder(e: Emitter, x: Value, y: Value) -> Value:
    rest = e.binary(ops.UREM, e.unary(ops.ABS, x), y)
    is_below = e.binary(ops.AND, e.binary(ops.LT, x, 0), e.binary(ops.NE, rest, 0))
    return e.select(is_below, e.binary(ops.SUB, y, rest), rest)


def _remainder(site: Site, x: Operand, y: Operand) -> Operand | None:
    modulus = value_of(y) or 0
    if modulus < 0:
        return None
    if modulus.bit_count() == 1 and modulus <= 2**WORD:
        return integers.masked(site, _held(site, x), modulus - 1)
    emit = plain(ops.UREM) if is_unsigned(x.type) else _signed_remainder
    return site.compute(UINT if is_unsigned(y.type) else INT, emit, _held(site, x), _divisor(site, operator.mod, y))


def _ratio(site: Site, x: Operand, y: Operand) -> Operand:
    if abs(value_of(y) or 0).bit_count() == 1:  # a power of two only scales the rounded dividend
        return site.apply(operator.truediv, site.apply(float, x), y)
    from hussar.library.numbers.routines.division import exact_ratio

    x, y = as_numpy(site, x), as_numpy(site, y)
    site.compute(NONE, integers.require_divisor, y)
    return site.convert(site.call_library(exact_ratio, x, y), FLOAT)


def _power(site: Site, x: Operand, y: Operand) -> Operand | None:
    exponent = value_of(y)
    if exponent is None or exponent > WORD:
        return None
    if exponent < 0:
        return site.apply(operator.pow, site.apply(float, x), y)
    return integers.repeated_product(x, exponent, partial(site.apply, operator.mul)) if exponent else constant(1)


OPERATORS: dict[object, Callable[[Site, Operand, Operand], Operand | None]] = {
    operator.add: partial(_sum, ops.ADD),
    operator.sub: partial(_sum, ops.SUB),
    operator.mul: partial(_of_unsigned, _checked_product, ops.MUL),
    operator.or_: partial(_of_unsigned, plain(ops.OR), ops.OR),
    operator.xor: partial(_of_unsigned, plain(ops.XOR), ops.XOR),
    operator.and_: _and,
    operator.lshift: _left_shift,
    operator.rshift: _right_shift,
    operator.floordiv: _quotient,
    operator.mod: _remainder,
    operator.truediv: _ratio,
    operator.pow: _power,
}


def wide_operator(site: Site, key: object, x: Operand, y: Operand) -> Operand:
    return OPERATORS[key](site, x, y) or site.apply(key, as_signed(site, x), as_signed(site, y))
