"""NumPy's scalar types, its functions of scalars, and the limits of its dtypes."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Emit, Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.keys import delegate
from hussar.library.numbers import floats
from hussar.library.numbers.builtins import EXTREMES, numpy_round
from hussar.library.numbers.floats import libm
from hussar.library.numbers.integers import identity, numpy_division, plain
from hussar.library.numbers.representation import as_element, as_index
from hussar.tensor.builder import known
from hussar.types.arrays import element_of
from hussar.types.core import FLOAT32, FLOAT64, INT, INT8, NONE, NP_BOOL, UINT64, Number, Static
from hussar.types.encoded import Half, Time

_Kinds = dict[str, Emit]  # an emitter for each kind of number


def _scalar_type(element: Number, site: Site, x: Operand | None = None, /) -> Operand:
    if x and isinstance(x.type, Static):
        x = site.apply({"float": float, "complex": complex}.get(element.kind, int), x)
    return as_element(site, x or constant(0), element, wraps=True)


for _code in "?bBhHiIlLqQfdFD":
    REGISTRY.register(np.dtype(_code).type)(partial(_scalar_type, element_of(np.dtype(_code))))
for _family, _class in ((Time, np.datetime64), (Time, np.timedelta64), (Half, np.float16)):
    REGISTRY.register(_class)(partial(delegate, (_family, _class)))


def _as_numpy(site: Site, x: Operand) -> Operand:
    """Convert a Python number as NumPy does when none of its own numbers is beside it."""
    number = number_of(x)
    large = number is INT and (value_of(x) or 0) > INT.highest
    return site.convert(x, UINT64 if large else Number(number.kind, number.bits))


def _operands(site: Site, ufunc: np.ufunc, operands: tuple[Operand, ...]) -> tuple[Operand, ...]:
    if len(operands) != ufunc.nin:
        raise NotApplicable(f"It takes {ufunc.nin} number{'s' * (ufunc.nin > 1)}, and no output array.")
    return tuple([_as_numpy(site, x) for x in operands]) if all(number_of(x).python for x in operands) else operands


def _promoted(site: Site, operands: tuple[Operand, ...]) -> Number:
    return site.semantics.promote(number_of(operands[0]), number_of(operands[-1]))


def _as_floats(site: Site, operands: tuple[Operand, ...]) -> list[Operand]:
    """Convert to the narrowest float that holds each. A Python number counts as the type that it is promoted to."""
    numbers = [_promoted(site, operands) if number_of(x).python else number_of(x) for x in operands]
    bits = max(number.bits * (1 if number.kind == "float" else 2) for number in numbers)
    if bits < 32:
        return [site.apply(np.float16, x) for x in operands]
    return [site.convert(x, FLOAT32 if bits == 32 else FLOAT64) for x in operands]


def _as_operator(ufunc: np.ufunc, key: object, site: Site, /, *operands: Operand) -> Operand:
    return site.apply(key, *_operands(site, ufunc, operands))


def _on_floats(ufunc: np.ufunc, emit: Emit, site: Site, /, *operands: Operand) -> Operand:
    given = _as_floats(site, _operands(site, ufunc, operands))
    if isinstance(given[0].type, Half):
        return site.apply(ufunc, *given)
    return site.compute(number_of(given[0]), emit, *given)


def _by_kind(ufunc: np.ufunc, kinds: _Kinds, site: Site, /, *operands: Operand) -> Operand:
    operands = _operands(site, ufunc, operands)
    number = _promoted(site, operands)
    if number is NP_BOOL and ufunc in (np.square, np.fmod):
        number = INT8
    if number.kind not in kinds:
        raise NotApplicable("Convert with float() first.")
    return site.compute(number, kinds[number.kind], *[site.convert(x, number) for x in operands])


def _predicate(emit: Emit, site: Site, x: Operand, /) -> Operand:
    x = _as_numpy(site, x)
    return site.compute(NP_BOOL, emit, x if number_of(x) is FLOAT32 else site.convert(x, FLOAT64))


def _logical(key: object, site: Site, x: Operand, y: Operand, /) -> Operand:
    return site.apply(key, *[site.convert(_as_numpy(site, v), NP_BOOL) for v in (x, y)])


def _scaling(factor: float) -> Emit:
    return lambda e, x: e.binary(ops.FMUL, x, factor)


def _degrees(e: Emitter, x: Value) -> Value:
    """Convert radians to degrees. NumPy computes the factor in the operand's own precision."""
    return e.binary(ops.FMUL, x, e.binary(ops.FDIV, e.const(x.type, 180), math.pi))


def _extreme(relation: Callable[[Any, Any], Any], nan_wins: bool) -> _Kinds:
    def emit(e: Emitter, x: Value, y: Value) -> Value:
        better = e.binary(ops.FLT, x, y) if relation is operator.lt else e.binary(ops.FLT, y, x)
        return e.select(floats.is_nan(e, x if nan_wins else y), x, e.select(better, x, y))

    return {"float": emit, **{kind: plain(op) for kind, op in EXTREMES[relation].items()}}


def _rounding(op: ops.Op) -> _Kinds:
    return {"float": plain(op), "int": identity, "uint": identity, "bool": identity}


def _float_sign(e: Emitter, x: Value) -> Value:
    unsigned = e.select(e.binary(ops.FLT, 0, x), 1, e.unary(ops.FABS, x))
    return e.select(e.binary(ops.FLT, x, 0), -1, unsigned)


def _heaviside(e: Emitter, x: Value, at_zero: Value) -> Value:
    step = e.select(e.binary(ops.FLT, x, 0), 0, e.select(e.binary(ops.FLT, 0, x), 1, x))
    return e.select(e.binary(ops.FEQ, x, 0), at_zero, step)


def _power(e: Emitter, x: Value, y: Value) -> Value:
    """Emit the ufunc, which unlike `**` takes a square root for the exponent 0.5, also of -0.0 and -inf."""
    if known(y) == 0.5:
        return e.unary(ops.SQRT, x)
    general = floats.numpy_power(e, x, y)
    return general if known(y) is not None else e.select(e.binary(ops.FEQ, y, 0.5), e.unary(ops.SQRT, x), general)


def _integer_square(e: Emitter, x: Value) -> Value:
    return e.binary(ops.MUL, x, x)


OPERATORS: dict[np.ufunc, object] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.divmod: divmod,
    np.negative: operator.neg,
    np.positive: operator.pos,
    np.absolute: abs,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.invert: operator.invert,
    np.left_shift: operator.lshift,
    np.right_shift: operator.rshift,
    np.equal: operator.eq,
    np.not_equal: operator.ne,
    np.less: operator.lt,
    np.less_equal: operator.le,
    np.greater: operator.gt,
    np.greater_equal: operator.ge,
}
_IN_LIBM = "sin cos tan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p cbrt hypot nextafter"
_ON_FLOATS: dict[np.ufunc, Emit] = {
    np.sqrt: plain(ops.SQRT),
    np.fabs: plain(ops.FABS),
    np.rint: plain(ops.NEAREST),
    np.copysign: plain(ops.COPYSIGN),
    np.heaviside: _heaviside,
    np.degrees: _degrees,
    np.rad2deg: _degrees,
    **dict.fromkeys((np.radians, np.deg2rad), _scaling(math.pi / 180)),
    **{getattr(np, name): libm(name) for name in _IN_LIBM.split()},
    **{getattr(np, f"arc{name}"): libm(f"a{name}") for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "tan2")},
}
_BY_KIND: dict[np.ufunc, _Kinds] = {
    np.minimum: _extreme(operator.lt, nan_wins=True),
    np.maximum: _extreme(operator.gt, nan_wins=True),
    np.fmin: _extreme(operator.lt, nan_wins=False),
    np.fmax: _extreme(operator.gt, nan_wins=False),
    np.floor: _rounding(ops.FLOOR),
    np.ceil: _rounding(ops.CEIL),
    np.trunc: _rounding(ops.FTRUNC),
    np.fmod: {"float": libm("fmod"), "int": numpy_division(ops.SREM), "uint": numpy_division(ops.UREM)},
    np.square: {
        "float": lambda e, x: e.binary(ops.FMUL, x, x, e.fast),
        "int": _integer_square,
        "uint": _integer_square,
    },
    np.reciprocal: {"float": lambda e, x: e.binary(ops.FDIV, 1, x, e.fast)},
    np.sign: {
        "float": _float_sign,
        "int": lambda e, x: e.binary(ops.SMAX, e.binary(ops.SMIN, x, 1), -1),
        "uint": lambda e, x: e.binary(ops.UMIN, x, 1),
    },
}
_PREDICATES = {
    np.isnan: floats.is_nan,
    np.isinf: floats.is_infinite,
    np.isfinite: floats.is_finite,
    np.signbit: floats.sign_bit,
}
_LOGICAL = {np.logical_and: operator.and_, np.logical_or: operator.or_, np.logical_xor: operator.xor}

_TABLES: dict[Handler, dict[np.ufunc, Any]] = {_as_operator: OPERATORS, _on_floats: _ON_FLOATS, _by_kind: _BY_KIND}

for _handler, _table in _TABLES.items():
    for _ufunc, _row in _table.items():
        REGISTRY.register(_ufunc)(partial(_handler, _ufunc, _row))
for _ufunc, _row in _PREDICATES.items():
    REGISTRY.register(_ufunc)(partial(_predicate, _row))
for _ufunc, _row in _LOGICAL.items():
    REGISTRY.register(_ufunc)(partial(_logical, _row))


@REGISTRY.register(np.logical_not)
def _logical_not(site: Site, x: Operand, /) -> Operand:
    return site.apply(operator.invert, site.convert(x, NP_BOOL))


@REGISTRY.register(np.power)
def _ufunc_power(site: Site, x: Operand, y: Operand, /) -> Operand:
    operands = _operands(site, np.power, (x, y))
    if _promoted(site, operands).kind != "float":
        return site.apply(operator.pow, *operands)
    return _by_kind(np.power, {"float": _power}, site, *operands)


@REGISTRY.register(np.float_power)
def _float_power(site: Site, x: Operand, y: Operand, /) -> Operand:
    return site.compute(FLOAT64, floats.numpy_power, site.convert(x, FLOAT64), site.convert(y, FLOAT64))


@REGISTRY.register(np.logaddexp)
def _logaddexp(site: Site, x: Operand, y: Operand, /) -> Operand:
    from hussar.library.numbers.routines.real_numbers import log_of_sum

    pair = _as_floats(site, _operands(site, np.logaddexp, (x, y)))
    return site.apply(np.logaddexp, *pair) if isinstance(pair[0].type, Half) else site.call_library(log_of_sum, *pair)


def _divisibility(ufunc: np.ufunc, site: Site, x: Operand, y: Operand, /) -> Operand:
    from hussar.library.numbers.routines.whole_numbers import numpy_common_divisor, numpy_common_multiple

    operands = _operands(site, ufunc, (x, y))
    number = _promoted(site, operands)
    if number.kind not in ("int", "uint"):
        raise NotApplicable
    routine = numpy_common_divisor if ufunc is np.gcd else numpy_common_multiple
    return site.call_library(routine, *[site.convert(v, number) for v in operands])


for _ufunc in (np.gcd, np.lcm):
    REGISTRY.register(_ufunc)(partial(_divisibility, _ufunc))


@REGISTRY.register(np.round, np.around)
def _round(site: Site, a: Operand, decimals: Operand | None = None) -> Operand:
    if number_of(a).kind == "bool":
        raise NotApplicable
    return numpy_round(site, _as_numpy(site, a), as_index(site, decimals or constant(0)))


@REGISTRY.register(np.clip, takes_none=True)
def _clip(site: Site, a: Operand, a_min: Operand, a_max: Operand) -> Operand:
    x = _as_numpy(site, a)
    own = number = number_of(x)
    bounds = [(key, bound) for key, bound in ((max, a_min), (min, a_max)) if bound.type != NONE]
    for _, bound in bounds:
        number = site.semantics.promote(number, number_of(bound))
    x = site.convert(x, number)
    for key, bound in bounds:
        if own.kind in ("int", "uint") and number_of(bound) is INT:  # a bound beyond the type's range binds nothing
            limit = constant(own.lowest if key is max else own.highest)
            bound = site.apply(key, bound, limit) if value_of(limit) <= INT.highest else bound
        x = site.apply(np.maximum if key is max else np.minimum, site.convert(bound, number), x)
    return x


@cache
def _described(function: Callable[[Any], object], subject: object) -> Static:
    """Describe a dtype by one cached object, so that its type equals itself when a loop is typed again."""
    return Static(function(subject))


def _description(function: Callable[[Any], object], site: Site, x: Operand, /) -> Operand:
    if function is np.dtype and not isinstance(x.type, Static):
        raise NotApplicable("It takes a type or a name. A NumPy scalar has its own .dtype.")
    try:
        return Operand(_described(function, x.type.value if isinstance(x.type, Static) else number_of(x).scalar_class))
    except (TypeError, ValueError) as error:
        raise NotApplicable(str(error)) from None


for _function in (np.iinfo, np.finfo, np.dtype):
    REGISTRY.register(_function)(partial(_description, _function))
