"""Numba's operators on numbers. Integers are computed in 64 bits, and are signed if either operand is."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import Handler
from hussar.frontend.site import Site, pack, value_of
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers import floats, integers, powers
from hussar.library.numbers.operators import folded
from hussar.numba.casts import Case, cast, chosen, numba_type
from hussar.numba.scalars import RAISING
from hussar.tensor.builder import known
from hussar.types.arrays import ELEMENTS
from hussar.types.core import (
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT,
    INT32,
    INT64,
    NONE,
    NP_BOOL,
    UINT64,
    Constant,
    Number,
)
from hussar.types.semantics import fits

Key = Callable[..., Any]
WORDS, REALS, COMPLEXES = (INT64, UINT64), (FLOAT32, FLOAT64), (COMPLEX64, COMPLEX128)
_INTEGERS = [number for number in ELEMENTS if number.kind in ("int", "uint")]
_LONGEST_PRODUCT = 0x10000  # a larger exponent goes to pow()


def pairs(*numbers: Number) -> list[Case]:
    return [(number, number) for number in numbers]


_WHOLE: list[Case] = list(product(WORDS, WORDS))
_REAL = [*_WHOLE, *pairs(*REALS)]
_ANY = [*_REAL, *pairs(*COMPLEXES)]
_POWERS = [*_WHOLE, *product(REALS, (INT32, *WORDS)), *pairs(*REALS, *COMPLEXES)]
_ORDERED = [*pairs(NP_BOOL, *_INTEGERS, *REALS)]


def _common(case: Case) -> Number:
    return INT64 if case == (UINT64, INT64) else case[0]


def _in_common_type(cases: Sequence[Case], key: Key, site: Site, x: Operand, y: Operand, /) -> Operand:
    number = _common(chosen(cases, x, y, unsafe=cases[0][0] is not NP_BOOL))
    return site.apply(key, cast(site, x, number), cast(site, y, number))


def _quotient(key: Key, site: Site, x: Operand, y: Operand, /) -> Operand:
    number = _common(chosen(_ANY if key is operator.truediv else _REAL, x, y))
    if key is operator.truediv and number in WORDS:
        number = FLOAT64
    x, y = cast(site, x, number), cast(site, y, number)
    if number.kind == "complex":  # under either error model
        site.compute(NONE, lambda e, nonzero: e.require(nonzero, integers.ZERO_DIVISION), cast(site, y, NP_BOOL))
    elif site.semantics.name == RAISING:
        site.compute(NONE, integers.require_divisor, y)
    if key is operator.floordiv and number is INT64:
        x = site.compute(INT64, _without_overflow, x, y)
    return site.apply(key, x, y)


def _without_overflow(e: Emitter, x: Value, y: Value) -> Value:
    """Divide so that the least int64 over -1 gives 0."""
    if known(y) not in (None, -1):
        return x
    return e.select(e.binary(ops.AND, e.binary(ops.EQ, x, INT64.lowest), e.binary(ops.EQ, y, -1)), 0, x)


def _divmod(site: Site, x: Operand, y: Operand, /) -> Operand:
    number = chosen(pairs(*WORDS, *REALS), x, y)[0]
    x, y = cast(site, x, number), cast(site, y, number)
    return pack([_quotient(key, site, x, y) for key in (operator.floordiv, operator.mod)])


def _shift(key: Key, site: Site, x: Operand, count: Operand, /) -> Operand:
    """Shift by a count that is taken modulo 64, as Numba does on most CPUs."""
    signed = chosen(list(product(_INTEGERS, WORDS)), x, count, unsafe=False)[0].kind == "int"
    number = INT64 if signed else UINT64
    op = ops.SHL if key is operator.lshift else ops.ASHR if signed else ops.LSHR
    return site.compute(number, integers.plain(op), cast(site, x, number), cast(site, count, number))


def power(site: Site, x: Operand, y: Operand, /, cases: Sequence[Case] = _POWERS) -> Operand:
    case = chosen(cases, x, y)
    number, exponent = _common(case), value_of(y)
    x, y = cast(site, x, number), cast(site, y, case[1])
    if number.kind == "complex":
        return site.apply(operator.pow, x, y)
    if case[1].kind == "float":
        return site.compute(number, _float_power, x, y)
    if exponent is not None and 0 < exponent <= _LONGEST_PRODUCT:
        multiply = floats.arithmetic(ops.FMUL) if number.kind == "float" else integers.plain(ops.MUL)
        return site.compute(number, lambda e, x: _squares(x, int(exponent), partial(multiply, e)), x)
    from hussar.numba import routines

    routine = routines.real_power if number.kind == "float" else routines.whole_power
    return site.call_library(routine, x, y)


def _float_power(e: Emitter, x: Value, y: Value) -> Value:
    """Call `pow` wherever Numba does, so that the last bit agrees."""
    emit = powers.numpy_power if e.fast or known(y) in (2, 0.5, -1) else floats.libm("pow")
    result: Value = emit(e, x, y)
    return result


def _squares(x: Value, exponent: int, multiply: Callable[[Value, Value], Value]) -> Value:
    """Raise to a power by squaring from the lowest bit up. That order decides how the result is rounded."""
    result = x if exponent & 1 else None
    while exponent := exponent >> 1:
        x = multiply(x, x)
        if exponent & 1:
            result = multiply(result, x) if result else x
    assert result
    return result


def _unary(key: Key, site: Site, x: Operand, /) -> Operand:
    """Apply a unary operator. An unsigned number wraps at its own width, and is widened after."""
    number = numba_type(x)
    if number is NP_BOOL and key is not operator.invert:
        number = INT64
    result = site.apply(key, cast(site, x, number))
    return cast(site, result, Number(number.kind, 64)) if number in _INTEGERS else result


def _compare(key: Key, site: Site, x: Operand, y: Operand, /) -> Operand:
    number = chosen(_ORDERED + pairs(*COMPLEXES) * (key in (operator.eq, operator.ne)), x, y)[0]
    kinds = {numba_type(x).kind, numba_type(y).kind}
    if kinds <= {"int", "uint"} and (number.kind != "float" or _is_small(x) or _is_small(y)):
        return site.apply(key, x, y)  # the same answer, and the narrowest comparison
    return site.apply(key, cast(site, x, number), cast(site, y, number))


def _is_small(x: Operand) -> bool:
    return numba_type(x).bits < 64 or (value_of(x) is not None and abs(value_of(x)) < 2**53)


def _folding(key: Key, handler: Handler, site: Site, /, *operands: Operand) -> Operand:
    """Fold literals as Python does before Numba sees them, and other constants where the result agrees."""
    if result := folded(key, *operands):
        assert isinstance(result.type, Constant)
        whole = all(isinstance(x.type, Constant) and x.type.number is INT for x in (*operands, result))
        small = all(fits(value_of(x), INT) for x in (*operands, result) if numba_type(x).kind != "float")
        exact = key not in (operator.pow, operator.invert, operator.truediv) or whole
        if (small and exact) or not any(isinstance(node, ast.Name) for node in ast.walk(site.node)):
            return result
    return handler(site, *operands)


_BITWISE = [(NP_BOOL, NP_BOOL), *_WHOLE]
_HANDLERS: dict[Key, Handler] = {
    **{key: partial(_in_common_type, _ANY, key) for key in (operator.add, operator.sub, operator.mul)},
    **{key: partial(_in_common_type, _BITWISE, key) for key in (operator.and_, operator.or_, operator.xor)},
    **{key: partial(_quotient, key) for key in (operator.truediv, operator.floordiv, operator.mod)},
    **{key: partial(_shift, key) for key in (operator.lshift, operator.rshift)},
    **{key: partial(_unary, key) for key in (operator.neg, operator.pos, operator.invert)},
    **{
        getattr(operator, name): partial(_compare, getattr(operator, name))
        for name in ["eq", "ne", "lt", "le", "gt", "ge"]
    },
    operator.pow: power,
    divmod: _divmod,
}
OPERATORS: dict[object, Handler] = {key: partial(_folding, key, handler) for key, handler in _HANDLERS.items()}
OPERATORS[pow] = lambda site, *xs: OPERATORS[operator.pow](site, *xs) if len(xs) == 2 else site.apply(pow, *xs)
