"""Arithmetic and bitwise operators on numbers, and `+` and `*` on tuples."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import as_value
from hussar.frontend.inference.demands import ALL, Truncating
from hussar.frontend.messages import reason_of
from hussar.frontend.reads import prefer_constant
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Emit, Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import F64
from hussar.library.numbers import floats, integers
from hussar.library.numbers.integers import checked, identity, plain
from hussar.tensor.builder import known
from hussar.tuples import NamedTuple
from hussar.types.core import (
    BOOL,
    FLOAT,
    FLOAT64,
    INT,
    INT8,
    NONE,
    NP_BOOL,
    UINT64,
    Constant,
    Number,
    TupleOf,
    check_tuple,
)

EXACT_IN_FLOAT = 1 << 53  # a float holds every int up to this size
_LARGEST_FOLDED_BITS = 4096


class Row(NamedTuple):
    """An operator's emitter for each kind of promoted operand."""

    int: Emit | None = None
    float: Emit | None = None
    signed: Emit | None = None
    unsigned: Emit | None = None
    numpy_float: Emit | None = None
    numpy_bool: Emit | None = None

    def emitter(self, number: Number) -> Emit | None:
        if number.python:
            return self.float if number is FLOAT else self.int
        by_kind = {"int": self.signed, "uint": self.unsigned, "float": self.numpy_float, "bool": self.numpy_bool}
        return by_kind[number.kind]


def _truncating(exact: Emit, op: ops.Op) -> Emit:
    return Truncating(exact, plain(op), (0,) * len(op.operands))


def _ring(python: Emit, wrapping: ops.Op, floating: Emit, boolean: ops.Op | None = None) -> Row:
    wraps = plain(wrapping)
    return Row(_truncating(python, wrapping), floating, wraps, wraps, floating, plain(boolean) if boolean else None)


def _bitwise(op: ops.Op) -> Row:
    return Row(_truncating(plain(op), op), None, plain(op), plain(op), None, plain(op))


def _integral(python: Emit, numpy: Callable[[ops.Op], Emit], signed: ops.Op, unsigned: ops.Op) -> Row:
    return Row(python, None, numpy(signed), numpy(unsigned))


_LEFT_SHIFT = Truncating(integers.python_left_shift, integers.wrapping_left_shift, (0, ALL))
_ROWS: dict[Callable[..., Any], Row] = {
    operator.add: _ring(checked(ops.CHECKED_ADD), ops.ADD, floats.arithmetic(ops.FADD), ops.OR),
    operator.sub: _ring(checked(ops.CHECKED_SUB), ops.SUB, floats.arithmetic(ops.FSUB)),
    operator.mul: _ring(checked(ops.CHECKED_MUL), ops.MUL, floats.arithmetic(ops.FMUL), ops.AND),
    operator.neg: _ring(integers.python_negative, ops.NEG, plain(ops.FNEG)),
    operator.pos: Row(identity, identity, identity, identity, identity),
    abs: Row(integers.python_absolute, plain(ops.FABS), plain(ops.ABS), identity, plain(ops.FABS), identity),
    operator.and_: _bitwise(ops.AND),
    operator.or_: _bitwise(ops.OR),
    operator.xor: _bitwise(ops.XOR),
    operator.invert: _bitwise(ops.NOT),
    operator.lshift: _integral(_LEFT_SHIFT, integers.numpy_shift, ops.SHL, ops.SHL),
    operator.rshift: _integral(integers.python_right_shift, integers.numpy_shift, ops.ASHR, ops.LSHR),
    operator.floordiv: _integral(integers.python_quotient, integers.numpy_division, ops.FLOORDIV, ops.UDIV),
    operator.mod: _integral(integers.python_remainder, integers.numpy_division, ops.FLOORMOD, ops.UREM),
    operator.truediv: Row(float=floats.python_divide, numpy_float=floats.arithmetic(ops.FDIV)),
    operator.pow: Row(float=floats.python_power, numpy_float=floats.numpy_power),
}
_GROWING = (operator.add, operator.sub, operator.mul, operator.neg, operator.lshift, operator.pow)
_REDUCING = (operator.mod, operator.rshift, operator.floordiv)
_KEEP_PYTHON_BOOL = (operator.and_, operator.or_, operator.xor)
_NUMPY_BOOL_AS_INT8 = (operator.floordiv, operator.mod, operator.pow, operator.lshift, operator.rshift)


def folded(function: Callable[..., Any], *operands: Operand) -> Operand | None:
    """Fold an operation on Python's constants. Return None unless the operands are such and the result is a number."""
    values = []
    for operand in operands:
        if not (isinstance(operand.type, Constant) and operand.type.number.python):
            return None
        values.append(operand.type.value)
    if function in (operator.pow, operator.lshift, operator.mul) and all(isinstance(v, int) for v in values):
        size = values[0].bit_length() * (values[1] if function is operator.pow else 1)
        if size > _LARGEST_FOLDED_BITS or (function is operator.lshift and values[1] > _LARGEST_FOLDED_BITS):
            return None
    try:
        result = function(*values)
    except (ArithmeticError, TypeError, ValueError):
        return None
    return constant(result) if type(result) in (bool, int, float) else None


def promoted(site: Site, key: object, *operands: Operand) -> Number:
    number = site.semantics.promote(number_of(operands[0]), number_of(operands[-1]))
    if number is BOOL and key not in _KEEP_PYTHON_BOOL:
        return INT
    return INT8 if number is NP_BOOL and key in _NUMPY_BOOL_AS_INT8 else number


def _in_type(site: Site, key: Callable[..., Any], number: Number, *operands: Operand) -> Operand:
    emit = _ROWS[key].emitter(number)
    if emit is None:
        if number is FLOAT64 and all(number_of(x).kind != "float" for x in operands):
            raise NotApplicable("NumPy makes a float of uint64 with a signed integer. Convert one of them.")
        raise NotApplicable("It needs integers. Convert with int().")
    return site.compute(number, emit, *[site.convert(x, number) for x in operands])


def _unary(key: Callable[..., Any], site: Site, x: Operand, /) -> Operand:
    if key is operator.invert and number_of(x) is BOOL:
        x = site.convert(x, INT)
    return folded(key, x) or _in_type(site, key, promoted(site, key, x), x)


def _binary(key: Callable[..., Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    if isinstance(x.type, TupleOf) or isinstance(y.type, TupleOf):
        return _on_tuples(site, key, x, y)
    handler: Callable[..., Operand] = _SPECIAL.get(key, _in_type)
    if result := folded(key, x, y):
        return result
    number = promoted(site, key, x, y)
    result = _beyond_checks(site, key, x, y) if number is INT and site.semantics.widens_ints else None
    return result or handler(site, key, number, x, y)


def _beyond_checks(site: Site, key: object, x: Operand, y: Operand) -> Operand | None:
    """Apply an operator to ints if it has a large constant, or can do without the exact value of its operand."""
    made = site.inferrer.applications.get(x)
    if key in _REDUCING and made and made.key in _GROWING:
        from hussar.library.numbers.modular import beyond_a_word

        if result := beyond_a_word(site, key, x, y):
            return result
    left, right = value_of(x), value_of(y)
    if not all(INT.lowest <= (value or 0) <= INT.highest for value in (left, right)):
        from hussar.library.numbers.unsigned_operators import wide_operator

        return wide_operator(site, key, x, y)
    if key is operator.and_ and left is not None:
        x, right = y, left
    if right is None or right < 0 or x.type is not INT or site.target.library:
        return None
    if key is operator.and_ or (key is operator.mod and right.bit_count() == 1):
        return integers.masked(site, x, right - (key is operator.mod))
    if key is operator.rshift:
        shift = integers.python_right_shift
        return site.compute(INT, Truncating(shift, shift, (right, ALL)), x, site.convert(y, INT))
    return None


def _on_tuples(site: Site, key: object, x: Operand, y: Operand) -> Operand:
    if key is operator.add and isinstance(x.type, TupleOf) and isinstance(y.type, TupleOf):
        return pack([*site.items(x), *site.items(y)])
    items, times = (x, y) if isinstance(x.type, TupleOf) else (y, x)
    if key is operator.mul and isinstance(times.type, Constant) and times.type.number is INT:
        check_tuple(len(site.items(items)) * times.type.value)
        return pack([*site.items(items)] * times.type.value)
    raise NotApplicable


def fits_float(e: Emitter, x: Value) -> Value:
    return e.binary(ops.ULT, e.binary(ops.ADD, x, EXACT_IN_FLOAT), 2 * EXACT_IN_FLOAT)


def _divide(site: Site, key: Callable[..., Any], number: Number, x: Operand, y: Operand) -> Operand:
    divisor = abs(value_of(y) or 0)
    if number is not INT or divisor.bit_count() == 1:  # a power of two only scales the rounded dividend
        if number.kind != "float":
            number = FLOAT if number.python else FLOAT64
        return _in_type(site, key, number, x, y)
    from hussar.library.numbers.routines.division import exact_ratio

    exact = site.library(exact_ratio, INT, INT)

    def emit(e: Emitter, x: Value, y: Value) -> Value:
        integers.require_divisor(e, y)
        quotient = e.binary(ops.FDIV, e.convert(ops.SITOF, F64, x), e.convert(ops.SITOF, F64, y), e.fast)
        tests = [fits_float(e, v) for v in (x, y) if known(v) is None or abs(known(v)) > EXACT_IN_FLOAT]
        if e.fast or not tests:
            return quotient
        return e.usually(tests, quotient, lambda: as_value(e.call_function(exact, x, y)))

    return site.compute(FLOAT, emit, site.convert(x, INT), site.convert(y, INT))


def _floor_divide(site: Site, key: Callable[..., Any], number: Number, x: Operand, y: Operand) -> Operand:
    if number.kind != "float":
        return _in_type(site, key, number, x, y)
    from hussar.library.numbers.routines.division import float_quotient, float_remainder

    x, y = site.convert(x, number), site.convert(y, number)
    if number.python:
        site.compute(NONE, partial(integers.require_divisor, error=reason_of(key, 1.0, 0.0)), y)
    routine = float_remainder if key is operator.mod else float_quotient
    numpy = Number("float", number.bits)
    return site.convert(site.call_library(routine, site.convert(x, numpy), site.convert(y, numpy)), number)


def _repeated(multiply: Emit, exponent: int, e: Emitter, x: Value) -> Value:
    return integers.repeated_product(x, exponent, partial(multiply, e))


def _power(site: Site, key: Callable[..., Any], number: Number, x: Operand, y: Operand) -> Operand:
    if number.kind == "float" and number not in (FLOAT, number_of(x), number_of(y)):
        return site.apply(np.power, x, y)  # as NumPy does when neither scalar has the result's type
    exponent = value_of(y)
    if number.kind == "float" or (number is INT and exponent is not None and exponent < 0):
        return _in_type(site, key, FLOAT if number is INT else number, x, y)
    if number is INT and exponent is None:  # which may then not be negative
        prefer_constant(getattr(site.node, "right", site.node))
    x, y = site.convert(x, number), site.convert(y, number)
    if exponent is not None and 0 < exponent <= UINT64.highest:
        multiply = _ROWS[operator.mul].emitter(number)
        assert multiply
        exact, wrapping = (partial(_repeated, each, exponent) for each in (multiply, plain(ops.MUL)))
        return site.compute(number, Truncating(exact, wrapping, (0,)) if number is INT else exact, x)
    from hussar.library.numbers.routines.whole_numbers import numpy_power, python_power

    return site.convert(site.call_library(python_power if number.python else numpy_power, x, y), number)


_SPECIAL: dict[object, Callable[..., Operand]] = {
    operator.truediv: _divide,
    operator.floordiv: _floor_divide,
    operator.mod: _floor_divide,
    operator.pow: _power,
}

for _key in _ROWS:
    _is_unary = _key in (operator.neg, operator.pos, operator.invert, abs)
    REGISTRY.register(_key)(partial(_unary if _is_unary else _binary, _key))
