"""Ints beyond 64 bits that are about to be masked, or reduced by a modulus, as in hashes and random generators.

A sum or a product that may overflow is put off as a virtual object. A mask or a remainder then computes only what it
needs of it. A result of 64 bits is a virtual object too, whose part is that word.
"""

from __future__ import annotations

import operator
from typing import Any, cast

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic.bytecode.instructions import Op
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.emitter import CLASSES_MADE
from hussar.dynamic.emitting.making import from_unsigned
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number, Virtual
from hussar.dynamic.kinds import BIG_INT, LARGE_INTS, UNSIGNED_INT
from hussar.dynamic.operators import IN_PLACE, with_in_place
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.support.symbol_names import SHARED
from hussar.tensor.builder import known

_WORD = 1 << 64
_LOOK_AHEAD = 10  # instructions, within which a mask or a remainder must come
_WRAPPING = {operator.add: ops.ADD, operator.sub: ops.SUB, operator.mul: ops.MUL, operator.lshift: ops.SHL}
_BITWISE = {operator.xor: ops.XOR, operator.or_: ops.OR, operator.and_: ops.AND}
_REDUCING = with_in_place(operator.and_, operator.mod)
CLASSES_MADE |= {id(maker): int for maker in (*_WRAPPING, *_BITWISE)}


def _is_wide(e: Control, value: Abstract) -> bool:
    if type(value) is Boxed:
        return value not in e.state.numbers and UNSIGNED_INT in e.kinds(value)
    return e.known_class(value) is int and not e.known_number(value)


def _operand(e: Control, value: Abstract) -> Abstract | None:
    """Give an int as a constant, a number or a virtual object."""
    if e.class_of(value) is not int:
        return None
    if type(value) is not Boxed:
        return e.known_number(value) if type(value) not in (Const, Virtual) else value
    if BIG_INT in e.kinds(value):
        return None
    if not _is_wide(e, value):
        return e.number_of(value)
    e.guard(e.b.op(ops.NE, routines.is_unsigned(e.b, value.word), 0))
    return e.virtual(from_unsigned, Number(int, e.b.invoke("PyLong_AsUnsignedLongLongMask", value.word)))


def _low(e: Control, value: Abstract) -> Value | None:
    """Give the low 64 bits."""
    if type(value) is Const:
        return e.b.word(value.value % _WORD)
    maker, parts = e.contents(value)
    if not maker or maker is from_unsigned:
        return e.int_of(parts[0] if maker else value)
    x, y = (_low(e, part) for part in parts)
    return x and y and e.b.fold((_WRAPPING | _BITWISE)[maker], x, y)


def _unsigned(e: Control, value: Abstract) -> Value | None:
    """Give a value that is at least 0 and fits a word."""
    maker = e.contents(value)[0]
    if (maker and maker is not from_unsigned) or (type(value) is Const and not 0 <= value.value < _WORD):
        return None
    word = _low(e, value)
    if word and not maker and type(value) is not Const:
        e.guard(e.b.fold(ops.LE, 0, word))
    return word


def _result(e: Control, word: Value, is_narrow: bool) -> Abstract:
    return Number(int, word) if is_narrow else e.virtual(from_unsigned, Number(int, word))


def _is_narrow(e: Control, value: Abstract) -> bool:
    return e.known_number(value) is not None


def _remainder(e: Control, value: Abstract, modulus: Value) -> Value | None:
    """Reduce by a modulus above 0 and below 2**63."""
    b, (maker, parts) = e.b, e.contents(value)
    if type(value) is Const and known(modulus):
        return b.word(value.value % modulus.aux)
    if maker not in (operator.add, operator.sub, operator.mul):
        word = _low(e, value) if _is_narrow(e, value) else _unsigned(e, value)
        if not word:
            return None
        reduce = lambda: [b.op(ops.FLOORMOD if _is_narrow(e, value) else ops.UREM, word, modulus)]  # noqa: E731
        return b.either(b.fold(ops.ULT, word, modulus), lambda: [word], reduce)[0]
    x, y = (_remainder(e, part, modulus) for part in parts)
    if not x or not y:
        return None
    if maker is operator.mul:
        return _product(b, x, y, modulus)
    total = b.op(ops.ADD, x, y if maker is operator.add else b.op(ops.SUB, modulus, y))
    return b.op(ops.UMIN, total, b.op(ops.SUB, total, modulus))


def _is_reduced_soon(e: Control) -> bool:
    at = e.step.at
    for _ in range(_LOOK_AHEAD):
        if at.op in (Op.BRANCH, Op.JUMP, Op.RETURN, Op.RAISE, Op.NEXT, Op.YIELD):
            return False
        at = at.next
        if at.function in _REDUCING:
            return True
    return False


@handles(*with_in_place(*_WRAPPING, *_BITWISE, operator.mod, operator.rshift, operator.floordiv), named=True)
def _arithmetic(e: Control, function: Any, left: Abstract, right: Abstract) -> Abstract | None:
    function, b = IN_PLACE.get(function, function), e.b
    may_overflow = function in _WRAPPING and not LARGE_INTS.isdisjoint(e.step.at.results)
    if not (may_overflow or _is_wide(e, left) or _is_wide(e, right)):
        return None
    if (
        (function in _WRAPPING and not _is_reduced_soon(e))
        or not (x := _operand(e, left))
        or not (y := _operand(e, right))
    ):
        return None
    if function is operator.mod and type(y) is Const and 0 < y.value <= _WORD and y.value.bit_count() == 1:
        function, y = operator.and_, e.constant(y.value - 1)
    for value, mask in ((x, y), (y, x)) if function is operator.and_ else ():
        if (bits := _unsigned(e, mask) if type(mask) is Const or not _is_narrow(e, mask) else None) and (
            low := _low(e, value)
        ):
            return _result(e, b.fold(ops.AND, low, bits), _is_narrow(e, mask))
    if function in (operator.lshift, operator.rshift):
        if not _is_narrow(e, y) or not (count := _low(e, y)):
            return None
        e.guard(b.fold(ops.ULT, count, 64))
        if function is operator.rshift:
            return _result(e, b.fold(ops.LSHR, word, count), bool(known(count))) if (word := _unsigned(e, x)) else None
    if function in (operator.mod, operator.floordiv):
        if not _is_narrow(e, y) or not (modulus := _low(e, y)):
            return None
        e.guard(b.fold(ops.LT, 1, modulus))
        if function is operator.mod:
            return Number(int, word) if (word := _remainder(e, x, modulus)) else None
        return Number(int, b.op(ops.UDIV, word, modulus)) if (word := _unsigned(e, x)) else None
    if (
        function in _BITWISE
        and BIG_INT not in e.step.at.results
        and (first := _unsigned(e, x))
        and (second := _unsigned(e, y))
    ):
        is_narrow = function is operator.and_ and (_is_narrow(e, x) or _is_narrow(e, y))
        return _result(e, b.fold(_BITWISE[function], first, second), is_narrow)
    return e.virtual(function, x, y)


@handles(operator.truth, bool)
def _truth(e: Control, value: Abstract) -> Abstract | None:
    is_word = _is_wide(e, value) and (held := _operand(e, value)) and (word := _unsigned(e, held))
    return Number(bool, e.b.fold(ops.NE, word, 0)) if is_word else None  # type: ignore[arg-type]


@handles(pow)
def _modular_power(e: Control, base: Abstract, exponent: Abstract, modulus: Abstract) -> Abstract | None:
    words = [e.class_of(each) is int and e.int_of(each) for each in (base, exponent, modulus)]
    if not all(words):
        return None
    b, (x, n, m) = e.b, cast(list[Value], words)
    e.guard(b.fold(ops.AND, b.fold(ops.LE, 0, n), b.fold(ops.LT, 1, m)))
    return Number(int, _power(b, b.op(ops.FLOORMOD, x, m), n, m))


def _product(b: ObjectBuilder, x: Value, y: Value, modulus: Value) -> Value:
    high, low = b.op(ops.UMULH, x, y), b.op(ops.MUL, x, y)
    long = lambda: [b.invoke(f"{SHARED}wide.remainder", high, low, modulus)]  # noqa: E731
    return b.either(b.op(ops.EQ, high, 0), lambda: [b.op(ops.UREM, low, modulus)], long)[0]


@routines.routine(I64, I64, I64)
def _power(b: StubBuilder, base: Value, exponent: Value, modulus: Value) -> None:
    header = Block(I64, I64, I64)
    b.jump(header, 1, base, exponent)
    result, square, rest = b.place(header)
    routines.return_if(b, b.op(ops.EQ, rest, 0), result)
    is_odd = b.op(ops.NE, b.op(ops.AND, rest, 1), 0)
    (product,) = b.either(is_odd, lambda: [_product(b, result, square, modulus)], lambda: [result])
    b.jump(header, product, _product(b, square, square, modulus), b.op(ops.LSHR, rest, 1))
