"""Numba's builtins and `math` on numbers. They are C's: float32 stays float32, and no domain is checked."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from hussar.frontend.registry import Handler
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Emit, Operand
from hussar.ir import ops
from hussar.library.numbers.floats import libm
from hussar.library.numbers.integers import plain
from hussar.library.numbers.operators import folded
from hussar.numba.casts import Case, cast, chosen, numba_type
from hussar.numba.operators import REALS, WORDS, pairs, power
from hussar.types.core import FLOAT, FLOAT32, FLOAT64, INT, INT32, INT64, UINT64, Number

_ONE: list[Case] = [(number,) for number in (*WORDS, *REALS)]
_IN_LIBM = "exp exp2 expm1 log log1p log10 log2 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh erf erfc"
_EMITTERS: dict[str, tuple[list[Case], Emit]] = {
    **{name: (_ONE, libm(name)) for name in (*_IN_LIBM.split(), "lgamma")},
    "gamma": (_ONE, libm("tgamma")),
    "sqrt": (_ONE, plain(ops.SQRT)),
    "fabs": (_ONE, plain(ops.FABS)),
    "degrees": (_ONE, lambda e, x: e.binary(ops.FMUL, x, 180 / math.pi)),
    "radians": (_ONE, lambda e, x: e.binary(ops.FMUL, x, math.pi / 180)),
    "atan2": (pairs(*WORDS, *REALS), libm("atan2")),
    "hypot": (pairs(*WORDS, *REALS), libm("hypot")),
    "copysign": (pairs(*REALS), plain(ops.COPYSIGN)),
    "nextafter": (pairs(FLOAT64, FLOAT32), libm("nextafter")),
}


def _on_floats(cases: list[Case], emit: Emit, site: Site, /, *operands: Operand) -> Operand:
    number = FLOAT32 if chosen(cases, *operands)[0] is FLOAT32 else FLOAT64
    return site.compute(number, emit, *[cast(site, x, number) for x in operands])


def _log(site: Site, /, *operands: Operand) -> Operand:
    logs = [_on_floats(*_EMITTERS["log"], site, x) for x in operands]
    return reduce(partial(site.apply, operator.truediv), logs)


def _rounded(key: Callable[[Any], Any], op: ops.Op, site: Site, x: Operand, /) -> Operand:
    """Round a number to an int64. A float outside of that range gives an unspecified value."""
    (number,) = chosen(_ONE, x)
    if number in WORDS:
        return cast(site, x, number)
    if (result := folded(key, x)) and numba_type(result) is INT64:
        return result
    return cast(site, x if op is ops.FTRUNC else site.compute(number, plain(op), x), INT64)


def _int(site: Site, x: Operand, /) -> Operand:
    return x if numba_type(x).kind in ("int", "uint") else _rounded(int, ops.FTRUNC, site, x)


def _float(site: Site, x: Operand, /) -> Operand:
    return x if numba_type(x).kind == "float" else site.convert(cast(site, x, FLOAT64), FLOAT)


def _round(site: Site, number: Operand, ndigits: Operand | None = None) -> Operand:
    (real,) = chosen([(FLOAT32,), (FLOAT64,)], number)
    if ndigits is None:
        return _rounded(round, ops.NEAREST, site, cast(site, number, real))
    from hussar.numba.routines import round_to_digits

    return cast(site, site.call_library(round_to_digits, cast(site, number, FLOAT64), cast(site, ndigits, INT64)), real)


def _abs(site: Site, x: Operand, /) -> Operand:
    return folded(abs, x) or site.apply(abs, cast(site, x, numba_type(x)))


def _extreme(key: Callable[..., Any], site: Site, /, *operands: Operand) -> Operand:
    if len(operands) > 1 and (result := folded(key, *operands)) and len(set(map(numba_type, operands))) == 1:
        return result

    def better(x: Operand, y: Operand) -> Operand:
        number = site.semantics.promote(numba_type(x), numba_type(y))
        return site.apply(key, cast(site, x, number), cast(site, y, number))

    return reduce(better, operands) if len(operands) > 1 else site.apply(key, *operands)


def _range(site: Site, /, *bounds: Operand) -> Operand:
    result = site.apply(range, *[x if x.type is INT else site.convert(cast(site, x, INT64), INT) for x in bounds])
    if all(numba_type(x).kind == "uint" for x in bounds):
        start, stop, step = site.items(result)
        return pack([start, cast(site, stop, UINT64), step], range)
    return result


def _gcd(site: Site, x: Operand, y: Operand, /) -> Operand:
    cases = pairs(*[Number(kind, bits) for kind in ("int", "uint") for bits in (64, 32, 16, 8)])
    number = chosen(cases, x, y)[0]
    return site.apply(np.gcd, cast(site, x, number), cast(site, y, number))


def _frexp(site: Site, x: Operand, /) -> Operand:
    fraction, exponent = site.items(site.apply(math.frexp, x))
    return pack([cast(site, fraction, chosen([(FLOAT64,), (FLOAT32,)], x)[0]), cast(site, exponent, INT32)])


def _ldexp(site: Site, x: Operand, exponent: Operand, /) -> Operand:
    number = chosen([(FLOAT64,), (FLOAT32,)], x)[0]
    return site.compute(number, libm("ldexp"), cast(site, x, number), cast(site, exponent, INT32))


FUNCTIONS: dict[object, Handler] = {
    **{getattr(math, name): partial(_on_floats, *row) for name, row in _EMITTERS.items()},
    math.log: _log,
    math.floor: partial(_rounded, math.floor, ops.FLOOR),
    math.ceil: partial(_rounded, math.ceil, ops.CEIL),
    math.trunc: partial(_rounded, math.trunc, ops.FTRUNC),
    math.pow: partial(power, cases=[(FLOAT64, INT64), (FLOAT64, UINT64), *pairs(*REALS)]),
    math.gcd: _gcd,
    math.frexp: _frexp,
    math.ldexp: _ldexp,
    int: _int,
    float: _float,
    round: _round,
    abs: _abs,
    min: partial(_extreme, min),
    max: partial(_extreme, max),
    range: _range,
}
