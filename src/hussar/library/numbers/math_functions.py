"""The `math` module, with CPython's errors."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial, reduce
from importlib import import_module

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.registry import REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site, number_of, pack
from hussar.frontend.typed import Emit, Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers import floats
from hussar.library.numbers.floats import libm
from hussar.library.numbers.integers import plain
from hussar.library.numbers.representation import as_index
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.builder import known
from hussar.types.core import BOOL, FLOAT, FLOAT64, INT, NONE, UINT64, Number, TupleOf

_DOMAIN_ERROR = ErrorTemplate(ValueError, ("math domain error",))


def _register(name: str) -> Callable[[Handler], Handler]:
    """Register a handler for a function of `math`, if this version of Python has it."""
    return REGISTRY.register(*[getattr(math, name)] if hasattr(math, name) else [])


def _routine(path: str) -> Callable[..., object]:
    module, _, name = path.partition(".")
    routine: Callable[..., object] = getattr(import_module(f"hussar.library.numbers.routines.{module}"), name)
    return routine


def _unless(outside: Callable[[Emitter, Value], Value], emit: Emit) -> Emit:
    def guarded(e: Emitter, x: Value) -> Value:
        e.forbid(outside(e, x), _DOMAIN_ERROR)
        result: Value = emit(e, x)
        return result

    return guarded


def _below(op: ops.Op, bound: float) -> Callable[[Emitter, Value], Value]:
    return lambda e, x: e.binary(op, x, bound)


def _beyond_one(op: ops.Op) -> Callable[[Emitter, Value], Value]:
    return lambda e, x: e.binary(op, 1.0, e.unary(ops.FABS, x))


def _growing(name: str) -> Emit:
    return lambda e, x: floats.without_overflow(e, libm(name)(e, x), x)


def _remainder(name: str) -> Emit:
    def emit(e: Emitter, x: Value, y: Value) -> Value:
        outside = floats.is_infinite(e, x)
        if not known(y) or math.isnan(known(y)):
            outside = e.binary(ops.OR, outside, e.binary(ops.FEQ, y, 0))
            outside = e.binary(ops.AND, outside, e.binary(ops.AND, e.binary(ops.FEQ, x, x), e.binary(ops.FEQ, y, y)))
        e.forbid(outside, _DOMAIN_ERROR)
        return e.pure_call(name, x.type, x, y)

    return emit


_LOG = _unless(_below(ops.FLE, 0), libm("log"))

_OF_ONE_FLOAT: dict[str, Emit] = {
    "sqrt": _unless(_below(ops.FLT, 0), plain(ops.SQRT)),
    "log1p": _unless(_below(ops.FLE, -1), libm("log1p")),
    "acosh": _unless(_below(ops.FLT, 1), libm("acosh")),
    "atanh": _unless(_beyond_one(ops.FLE), libm("atanh")),
    "fabs": plain(ops.FABS),
    "degrees": lambda e, x: e.binary(ops.FMUL, x, 180 / math.pi),
    "radians": lambda e, x: e.binary(ops.FMUL, x, math.pi / 180),
    **{name: _unless(_below(ops.FLE, 0), libm(name)) for name in ("log2", "log10")},
    **{name: _unless(floats.is_infinite, libm(name)) for name in ("sin", "cos", "tan")},
    **{name: _unless(_beyond_one(ops.FLT), libm(name)) for name in ("asin", "acos")},
    **{name: _growing(name) for name in ("exp", "exp2", "expm1", "sinh", "cosh")},
    **{name: libm(name) for name in ("atan", "asinh", "tanh", "erf", "erfc", "cbrt")},
}
_OF_TWO_FLOATS: dict[str, Emit] = {
    "atan2": libm("atan2"),
    "copysign": plain(ops.COPYSIGN),
    "fmod": _remainder("fmod"),
    "remainder": _remainder("remainder"),
    "nextafter": libm("nextafter"),
    "pow": partial(floats.python_power, zero=_DOMAIN_ERROR, nan=_DOMAIN_ERROR, overflow=floats.RANGE_ERROR),
    "fmax": libm("fmax"),
    "fmin": libm("fmin"),
}
_PREDICATES: dict[str, Emit] = {
    "isnan": floats.is_nan,
    "isinf": floats.is_infinite,
    "isfinite": floats.is_finite,
    "signbit": floats.sign_bit,
}
# The routine, then the type of each parameter.
_ROUTINES: dict[str, tuple[str, tuple[Number, ...]]] = {
    "gamma": ("gamma.gamma", (FLOAT,)),
    "frexp": ("real_numbers.fraction_and_exponent", (FLOAT,)),
    "modf": ("real_numbers.fraction_and_whole", (FLOAT,)),
    "ulp": ("real_numbers.last_place", (FLOAT,)),
    "fma": ("real_numbers.fused", (FLOAT, FLOAT, FLOAT)),
    "isnormal": ("real_numbers.is_normal", (FLOAT,)),
    "issubnormal": ("real_numbers.is_subnormal", (FLOAT,)),
    "factorial": ("whole_numbers.factorial", (INT,)),
    "comb": ("whole_numbers.combinations", (INT, INT)),
}


def _on_floats(result: Number, count: int, emit: Emit, site: Site, /, *operands: Operand) -> Operand:
    if len(operands) != count:
        raise NotApplicable(f"It takes {count} argument{'s' * (count > 1)}.")
    return site.compute(result, emit, *[site.convert(x, FLOAT) for x in operands])


def _by_routine(path: str, types: tuple[Number, ...], site: Site, /, *operands: Operand) -> Operand:
    if len(operands) != len(types):
        raise NotApplicable(f"It takes {len(types)} argument{'s' * (len(types) > 1)}.")
    pairs = zip(operands, types, strict=True)
    return site.call_library(_routine(path), *[as_index(site, x) if t is INT else site.convert(x, t) for x, t in pairs])


def _integral(op: ops.Op, site: Site, x: Operand, /) -> Operand:
    """Round to an int. NumPy's integers have no rounding methods, so Python takes them through a float."""
    return site.convert(
        x if number_of(x) in (BOOL, INT) else site.compute(FLOAT, plain(op), site.convert(x, FLOAT)), INT
    )


for _table, _result, _count in ((_OF_ONE_FLOAT, FLOAT, 1), (_OF_TWO_FLOATS, FLOAT, 2), (_PREDICATES, BOOL, 1)):
    for _name, _emit in _table.items():
        _register(_name)(partial(_on_floats, _result, _count, _emit))
for _name, _row in _ROUTINES.items():
    _register(_name)(partial(_by_routine, *_row))
for _name, _op in (("floor", ops.FLOOR), ("ceil", ops.CEIL)):
    _register(_name)(partial(_integral, _op))


@_register("trunc")
def _trunc(site: Site, x: Operand, /) -> Operand:
    if not (number_of(x).python or number_of(x) is FLOAT64):
        raise NotApplicable("Use int().")
    return site.apply(int, x)


@_register("log")
def _log(site: Site, x: Operand, base: Operand | None = None, /) -> Operand:
    logs = [_on_floats(FLOAT, 1, _LOG, site, operand) for operand in (x, base) if operand]
    return site.apply(operator.truediv, *logs) if base else logs[0]


def _is_pole(e: Emitter, x: Value) -> Value:
    whole = e.binary(ops.AND, e.binary(ops.FEQ, e.unary(ops.FLOOR, x), x), floats.is_finite(e, x))
    return e.binary(ops.AND, whole, e.binary(ops.FLE, x, 0))


@_register("lgamma")
def _lgamma(site: Site, /, *operands: Operand) -> Operand:
    if site.target.options.fastmath:
        return _on_floats(FLOAT, 1, _unless(_is_pole, _growing("lgamma")), site, *operands)
    # The table is this Python's. Another's last bits may differ.
    return _by_routine("gamma.log_gamma" if ELSEWHERE.get() else "gamma.tabulated_log_gamma", (FLOAT,), site, *operands)


@_register("ldexp")
def _ldexp(site: Site, x: Operand, exponent: Operand, /) -> Operand:
    if number_of(exponent) not in (BOOL, INT):
        raise NotApplicable("The exponent must be a Python int. Convert with int().")
    return _by_routine("real_numbers.scaled", (FLOAT, INT), site, x, exponent)


@_register("isclose")
def _isclose(
    site: Site, a: Operand, b: Operand, *, rel_tol: Operand | None = None, abs_tol: Operand | None = None
) -> Operand:
    operands = (a, b, rel_tol or constant(1e-9), abs_tol or constant(0.0))
    return _by_routine("real_numbers.is_close", (FLOAT,) * 4, site, *operands)


def _of_floats(site: Site, iterable: Operand) -> Operand:
    """Convert a tuple's items to floats, since a loop would join them in a type that may be narrower."""
    if isinstance(iterable.type, TupleOf):
        return pack([site.convert(x, FLOAT) for x in site.items(iterable)])
    return iterable


@_register("hypot")
def _hypot(site: Site, *coordinates: Operand) -> Operand:
    return _dist(site, pack(coordinates), pack([constant(0.0)] * len(coordinates)))


@_register("dist")
def _dist(site: Site, p: Operand, q: Operand, /) -> Operand:
    return site.call_library(_routine("norms.distance"), _of_floats(site, p), _of_floats(site, q))


@_register("fsum")
def _fsum(site: Site, iterable: Operand, /) -> Operand:
    return site.call_library(_routine("real_numbers.exact_sum"), _of_floats(site, iterable))


@_register("prod")
def _prod(site: Site, iterable: Operand, /, *, start: Operand | None = None) -> Operand:
    if isinstance(iterable.type, TupleOf):
        return reduce(partial(site.apply, operator.mul), site.items(iterable), start or constant(1))
    from hussar.library.containers.routines import sequences

    return site.reduce_with(sequences.product, iterable, start or constant(1))


def _whole(site: Site, x: Operand) -> Operand:
    """Convert an integer to an index, but leave np.uint64 its whole range."""
    return x if x.type is UINT64 else as_index(site, x)


@_register("isqrt")
def _isqrt(site: Site, x: Operand, /) -> Operand:
    return site.call_library(_routine("whole_numbers.integer_root"), _whole(site, x))


@_register("gcd")
def _gcd(site: Site, *integers: Operand) -> Operand:
    operands = [_whole(site, x) for x in integers] + [constant(0)] * (2 - len(integers))
    return site.convert(reduce(partial(site.call_library, _routine("whole_numbers.common_divisor")), operands), INT)


@_register("lcm")
def _lcm(site: Site, *integers: Operand) -> Operand:
    operands = [as_index(site, x) for x in integers] + [constant(1)] * (2 - len(integers))
    return reduce(partial(site.call_library, _routine("whole_numbers.common_multiple")), operands)


@REGISTRY.register(math.perm, takes_none=True)
def _perm(site: Site, n: Operand, k: Operand | None = None, /) -> Operand:
    return _by_routine("whole_numbers.permutations", (INT, INT), site, n, k if k and k.type != NONE else n)
