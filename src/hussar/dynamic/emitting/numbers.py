"""Arithmetic on unboxed numbers. Whatever would raise, or would not fit in 64 bits, fails a guard."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.emitter import BOOLEANS, EXACT, FLOATS, INTEGERS
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.routines import FAILED
from hussar.dynamic.emitting.values import Abstract, Mixed, Number
from hussar.dynamic.kinds import LARGE_INTS, class_of_kind
from hussar.dynamic.operators import IN_PLACE, with_in_place
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL, F64, I64
from hussar.tensor.builder import known

Unboxed = Number | Mixed
_NUMPY = (np.float64, np.int64, np.bool_)
_NUMBERS = {*FLOATS, *INTEGERS, *BOOLEANS}
_CHECKED = {
    operator.add: (ops.ADD, ops.FADD),
    operator.sub: (ops.SUB, ops.FSUB),
    operator.mul: (ops.MUL, ops.FMUL),
}
# For such results, the `pow` of glibc and musl is within 0.52 units of the last place.
_MODERATE, _TIE_MARGIN = 2.0**200, 0.5 / 0.48
_BITWISE = {operator.and_: ops.AND, operator.or_: ops.OR, operator.xor: ops.XOR}
# For ints, for floats, and whether the operands change places
_COMPARISONS = {
    operator.lt: (ops.LT, ops.FLT, False),
    operator.le: (ops.LE, ops.FLE, False),
    operator.eq: (ops.EQ, ops.FEQ, False),
    operator.ne: (ops.NE, ops.FNE, False),
    operator.gt: (ops.LT, ops.FLT, True),
    operator.ge: (ops.LE, ops.FLE, True),
}


def numbers_of(e: Control, *values: Abstract) -> list[Any]:
    """Unbox all the values, or give an empty list. Nothing is tested unless each may be a number."""
    for value in values:
        cls = e.known_class(value)
        classes = [cls] if cls else [float] if type(value) is Mixed else map(class_of_kind, e.kinds(value))
        if _NUMBERS.isdisjoint(classes):
            return []
    numbers = []
    for value in values:
        if not (number := e.number_of(value)):
            return []
        numbers.append(number)
    return numbers


def _class(number: Unboxed) -> type:
    return number.cls if isinstance(number, Number) else Mixed


def integer(e: Control, number: Number) -> Value:
    if number.word.type is not BOOL:
        return number.word
    return e.b.word(number.word.aux) if number.word.op is ops.CONST else e.b.convert(ops.ZEXT, I64, number.word)


def _is_int(e: Control, number: Unboxed) -> Value:
    return number.is_int if isinstance(number, Mixed) else e.b.const(BOOL, number.cls not in FLOATS)


def _fits(e: Control, condition: Value) -> None:
    e.guard(condition, may_fail=not LARGE_INTS.isdisjoint(e.step.at.results))


def _is_finite(e: Control, x: Value) -> Value:
    return e.b.op(ops.FLT, e.b.op(ops.FABS, x), math.inf)


def _settled(e: Control, values: tuple[Abstract, ...], numbers: list[Any]) -> list[Any]:
    """Fork on each number that may be an int or a float."""
    for place, (value, number) in enumerate(zip(values, numbers, strict=True)):
        if isinstance(number, Mixed):
            e.class_of(number)
            numbers[place] = e.state.numbers[value] = e.state.numbers[number]
    return numbers


@handles(
    *with_in_place(*_CHECKED, *_BITWISE, operator.truediv, operator.floordiv, operator.mod, operator.pow), named=True
)
@handles(*with_in_place(operator.lshift, operator.rshift), named=True)
def arithmetic(e: Control, function: Any, left: Abstract, right: Abstract) -> Abstract | None:
    function = IN_PLACE.get(function, function)
    if not (numbers := numbers_of(e, left, right)):
        return None
    x, y = numbers
    classes = {_class(x), _class(y)}
    is_numpy = not classes.isdisjoint(_NUMPY)
    if Mixed in classes and classes.isdisjoint(FLOATS):
        if not is_numpy and function in _CHECKED:
            return _on_mixed(e, function, x, y)
        if function is not operator.truediv:
            x, y = _settled(e, (left, right), numbers)
            classes = {_class(x), _class(y)}
    if classes <= {*BOOLEANS} and function in _BITWISE:
        return Number(np.bool_ if is_numpy else bool, e.b.fold(_BITWISE[function], x.word, y.word))
    if np.bool_ in classes and classes <= {*BOOLEANS}:
        return None
    if not classes.isdisjoint(FLOATS) or function is operator.truediv:
        is_exact = classes.isdisjoint(FLOATS)
        word = _on_floats(e, function, e.as_float(x, is_exact), e.as_float(y, is_exact))
        return Number(np.float64 if is_numpy else float, word) if word else None
    word = _on_ints(e, function, integer(e, x), integer(e, y))
    return Number(np.int64 if is_numpy else int, word) if word else None


def _on_mixed(e: Control, function: Any, x: Unboxed, y: Unboxed) -> Abstract:
    b = e.b
    is_int = b.fold(ops.AND, _is_int(e, x), _is_int(e, y))
    word = b.op(_CHECKED[function][1], e.as_float(x, exact=True), e.as_float(y, exact=True))
    if all(class_of_kind(kind) is not int for kind in e.step.at.results):
        e.guard(b.op(ops.NOT, is_int))
        return Number(float, word)
    e.guard(b.op(ops.OR, b.op(ops.NOT, is_int), b.op(ops.FLT, b.op(ops.FABS, word), float(EXACT))))
    if function is operator.mul:  # an int has no negative zero
        word = b.op(ops.FADD, word, b.pick(is_int, b.const(F64, 0.0), b.const(F64, -0.0)))
    return Mixed(word, is_int)


def _on_ints(e: Control, function: Any, x: Value, y: Value) -> Value | None:
    b = e.b
    if function in _CHECKED:
        op = _CHECKED[function][0]
        if known(x) is None or known(y) is None or not FAILED < function(x.aux, y.aux) < -FAILED:
            _fits(e, b.op(ops.NOT, b.op(ops.OVERFLOW_TESTS[op], x, y)))
        return b.fold(op, x, y)
    if function in _BITWISE:
        return b.fold(_BITWISE[function], x, y)
    if function in (operator.floordiv, operator.mod):
        e.guard(b.fold(ops.ULT, 1, b.fold(ops.ADD, y, 1)))
        return b.op(ops.FLOORDIV if function is operator.floordiv else ops.FLOORMOD, x, y)
    if function is operator.rshift:
        e.guard(b.fold(ops.LE, 0, y))
        return b.fold(ops.ASHR, x, b.fold(ops.SMIN, y, 63))
    if function is operator.lshift:
        word = b.fold(ops.SHL, x, y)
        _fits(e, b.fold(ops.AND, b.fold(ops.ULT, y, 64), b.fold(ops.EQ, b.fold(ops.ASHR, word, y), x)))
        return word
    if known(x) == 2:
        return _on_ints(e, operator.lshift, b.word(1), y)
    if known(y) not in (2, 3, 4):
        return None
    word = x
    for _ in range(y.aux - 1):
        word = _on_ints(e, operator.mul, word, x) or word
    return word


def _square(e: Control, x: Value, two: Value) -> Value:
    """Give what C's `pow` would, as CPython calls that. It is the product, unless that is near a tie."""
    b = e.b
    product = b.op(ops.FMUL, x, x)
    error = b.op(ops.FMA, x, x, b.op(ops.FNEG, product))
    is_clear = b.op(ops.FEQ, product, b.op(ops.FADD, product, b.op(ops.FMUL, error, _TIE_MARGIN)))
    is_moderate = b.op(ops.AND, b.op(ops.FLT, 1 / _MODERATE, product), b.op(ops.FLT, product, _MODERATE))
    is_unsure = b.op(ops.AND, b.op(ops.NOT, b.op(ops.AND, is_clear, is_moderate)), b.op(ops.FNE, x, 0.0))
    return b.either(is_unsure, lambda: [b.pure_call("pow", F64, x, two)], lambda: [product], rare=True)[0]


def _on_floats(e: Control, function: Any, x: Value, y: Value) -> Value | None:
    b = e.b
    if function in _CHECKED:
        return b.op(_CHECKED[function][1], x, y)
    if function is operator.pow:
        if known(y) != 2:
            e.guard(b.op(ops.FLT, 0.0, x) if known(y) is None or y.aux % 1 else b.const(BOOL, 1))
        word = _square(e, x, y) if known(y) == 2 else b.pure_call("pow", F64, x, y)
        e.guard(_is_finite(e, word))
        return word
    if function not in (operator.truediv, operator.mod, operator.floordiv):
        return None
    if not known(y):
        e.guard(b.op(ops.FNE, y, 0.0))
    if function is operator.truediv:
        return b.op(ops.FDIV, x, y)
    # As in float_divmod of CPython's Objects/floatobject.c
    rest = b.pure_call("fmod", F64, x, y)
    is_zero = b.op(ops.FEQ, rest, 0.0)
    wraps = b.op(ops.AND, b.op(ops.NOT, is_zero), b.op(ops.XOR, b.op(ops.FLT, y, 0.0), b.op(ops.FLT, rest, 0.0)))
    if function is operator.mod:
        return b.pick(is_zero, b.op(ops.COPYSIGN, 0.0, y), b.pick(wraps, b.op(ops.FADD, rest, y), rest))
    quotient = b.op(ops.FDIV, b.op(ops.FSUB, x, rest), y)
    quotient = b.pick(wraps, b.op(ops.FSUB, quotient, 1.0), quotient)
    floor = b.op(ops.FLOOR, quotient)
    floor = b.pick(b.op(ops.FLT, 0.5, b.op(ops.FSUB, quotient, floor)), b.op(ops.FADD, floor, 1.0), floor)
    return b.pick(b.op(ops.FEQ, quotient, 0.0), b.op(ops.COPYSIGN, 0.0, b.op(ops.FDIV, x, y)), floor)


def compared(e: Control, function: Any, x: Unboxed, y: Unboxed) -> Value:
    on_ints, on_floats, is_swapped = _COMPARISONS[function]
    x, y = (y, x) if is_swapped else (x, y)
    if isinstance(x, Number) and isinstance(y, Number) and F64 not in (x.word.type, y.word.type):
        return e.b.fold(on_ints, integer(e, x), integer(e, y))
    return e.b.op(on_floats, e.as_float(x, exact=True), e.as_float(y, exact=True))


@handles(*_COMPARISONS, named=True)
def _compare(e: Control, function: Any, left: Abstract, right: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, left, right)):
        return None
    word = compared(e, function, *numbers)
    return Number(np.bool_, word) if any(_class(each) in _NUMPY for each in numbers) else e.boolean(word)


@handles(min, max, named=True)
def _extreme(e: Control, function: Any, first: Abstract, second: Abstract, *others: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, first, second, *others)):
        return None
    classes, b = {*map(_class, numbers)}, e.b
    if len(classes) > 1 and not classes <= {int, float, Mixed}:
        return None
    best = numbers[0]
    for each in numbers[1:]:
        wins = compared(e, operator.lt if function is min else operator.gt, each, best)
        if _class(each) is _class(best) is not Mixed:
            best = Number(best.cls, b.pick(wins, each.word, best.word))
        else:
            word = b.pick(wins, e.as_float(each), e.as_float(best))
            best = Mixed(word, b.pick(wins, _is_int(e, each), _is_int(e, best)))
    return best  # type: ignore[no-any-return]


@handles(operator.neg, operator.pos, abs, operator.invert, named=True)
def _unary(e: Control, function: Any, value: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, value)):
        return None
    (x,), b = _settled(e, (value,), numbers), e.b
    if x.cls in BOOLEANS or (function is operator.invert and x.cls in FLOATS):
        return None
    if function is operator.pos:
        return x  # type: ignore[no-any-return]
    if x.cls in FLOATS:
        return Number(x.cls, b.op(ops.FABS if function is abs else ops.FNEG, x.word))
    e.guard(b.fold(ops.NE, x.word, FAILED))
    return Number(x.cls, b.op({abs: ops.ABS, operator.neg: ops.NEG, operator.invert: ops.NOT}[function], x.word))


@handles(divmod)
def _divmod(e: Control, left: Abstract, right: Abstract) -> Abstract | None:
    from_both = [arithmetic(e, function, left, right) for function in (operator.floordiv, operator.mod)]
    return None if None in from_both else e.virtual_tuple(*from_both)  # type: ignore[arg-type]


@handles(operator.index)
def _index(e: Control, value: Abstract) -> Abstract | None:
    return numbers[0] if (numbers := numbers_of(e, value)) and _class(numbers[0]) is int else None


@handles(float)
def _float(e: Control, value: Abstract) -> Abstract | None:
    return Number(float, e.as_float(numbers[0])) if (numbers := numbers_of(e, value)) else None


_ROUNDINGS = {int: None, math.trunc: None, math.floor: ops.FLOOR, math.ceil: ops.CEIL, round: ops.NEAREST}


@handles(*_ROUNDINGS, named=True)
def _to_int(e: Control, function: Any, value: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, value)) or (function is not int and _class(numbers[0]) in (np.int64, np.bool_)):
        return None
    b, word = e.b, numbers[0].word
    if word.type is not F64:
        return Number(int, integer(e, numbers[0]))
    _fits(e, b.op(ops.FLT, b.op(ops.FABS, word), 2.0**62))
    return Number(int, b.convert(ops.FTOSI, I64, b.op(op, word) if (op := _ROUNDINGS[function]) else word))


@handles(int.bit_count, int.bit_length, named=True)
def _bits(e: Control, function: Any, value: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, value)) or _class(numbers[0]) is not int:
        return None
    b = e.b
    word = b.op(ops.ABS, numbers[0].word)
    return Number(
        int, b.op(ops.SUB, 64, b.op(ops.CLZ, word)) if function is int.bit_length else b.op(ops.POPCOUNT, word)
    )


# The functions of `math` that are C's own where the result is finite
_FROM_C = {
    getattr(math, name): name
    for name in "sin cos tan asin acos atan sinh cosh tanh exp expm1 log log1p erf".split()  # noqa: SIM905
}
_TESTS: dict[Any, Callable[[Control, Value], Value]] = {
    math.isfinite: _is_finite,
    math.isnan: lambda e, x: e.b.op(ops.FNE, x, x),
    math.isinf: lambda e, x: e.b.op(ops.FEQ, e.b.op(ops.FABS, x), math.inf),
}


@handles(*_FROM_C, *_TESTS, math.sqrt, math.fabs, math.radians, math.degrees, named=True)
def _math(e: Control, function: Any, value: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, value)):
        return None
    b, x = e.b, e.as_float(numbers[0])
    if function in _TESTS:
        return Number(bool, _TESTS[function](e, x))
    if function is math.sqrt:
        e.guard(b.op(ops.NOT, b.op(ops.FLT, x, 0.0)))
        return Number(float, b.op(ops.SQRT, x))
    if function not in _FROM_C:
        return Number(float, b.op(ops.FABS, x) if function is math.fabs else b.op(ops.FMUL, x, function(1.0)))
    word = b.pure_call(_FROM_C[function], F64, x)
    e.guard(_is_finite(e, word))
    return Number(float, word)


@handles(math.atan2, math.copysign, named=True)
def _math_of_two(e: Control, function: Any, left: Abstract, right: Abstract) -> Abstract | None:
    if not (numbers := numbers_of(e, left, right)):
        return None
    x, y = map(e.as_float, numbers)
    return Number(float, e.b.op(ops.COPYSIGN, x, y) if function is math.copysign else e.b.pure_call("atan2", F64, x, y))
