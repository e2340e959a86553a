"""Operators, attributes and NumPy's functions where an operand is complex.

Python's `complex` and NumPy's scalars divide and raise to powers by different algorithms, so each has its routines.
"""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from importlib import import_module
from itertools import takewhile
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import COMPLEX_NUMBERS, REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers.floats import libm
from hussar.library.numbers.multiply_add import as_on_host
from hussar.types.core import (
    BOOL,
    COMPLEX,
    COMPLEX128,
    FLOAT,
    FLOAT64,
    INT,
    INT8,
    Constant,
    Number,
    Static,
    is_complex,
)

Pair = tuple[Value, Value]

# From this version on, Python leaves a real operand real, and recovers infinities from NaNs, as C does.
FOLLOWS_C = sys.version_info >= (3, 14)
_ORDERS = (operator.lt, operator.le, operator.gt, operator.ge)


def _register(*keys: object) -> Callable[[Handler], Handler]:
    return REGISTRY.register(*[(COMPLEX_NUMBERS, key) for key in keys])


def call_routine(path: str, site: Site, /, *operands: Operand) -> Operand:
    module, _, name = path.partition(".")
    return site.call_library(getattr(import_module(f"hussar.library.complex.routines.{module}"), name), *operands)


def from_parts(site: Site, number: Number, real: Operand, imag: Operand) -> Operand:
    parts = site.convert(real, number.real), site.convert(imag, number.real)
    if None not in map(value_of, parts):
        return Operand(Constant(number, complex(*map(value_of, parts))))
    return site.compute(number, lambda e, *pair: pair, *parts)


def _part(n: int, site: Site, x: Operand, /) -> Operand:
    """Take the real or the imaginary part of any number."""
    x = site.convert(x, INT) if number_of(x) is BOOL else x
    number = number_of(x)
    if number.kind != "complex":
        return site.convert(constant(0), number) if n else x
    if isinstance(x.type, Constant):
        return Operand(Constant(number.real, (x.type.value.real, x.type.value.imag)[n]))
    return site.compute(number.real, lambda e, pair: pair[n], x)


_real = REGISTRY.register(".real", np.real)(partial(_part, 0))
_imag = REGISTRY.register(".imag", np.imag)(partial(_part, 1))


@REGISTRY.register(complex)
def _complex(site: Site, real: Operand | None = None, imag: Operand | None = None) -> Operand:
    real = real or constant(0)
    if isinstance(real.type, Static) and not imag:
        try:
            return constant(complex(real.type.value))
        except (TypeError, ValueError) as error:
            raise NotApplicable(str(error)) from None
    if not imag:
        return site.convert(real, COMPLEX)
    x, y = (site.convert(v, COMPLEX if number_of(v).kind == "complex" else FLOAT) for v in (real, imag))
    if is_complex(imag.type) and number_of(imag).bits < 128:
        raise NotApplicable("Python would drop the second number's imaginary part. Convert it with complex() first.")
    first = site.apply(operator.sub, _real(site, x), _imag(site, y)) if is_complex(y.type) else _real(site, x)
    second = site.apply(operator.add, _real(site, y), _imag(site, x)) if is_complex(x.type) else _real(site, y)
    return from_parts(site, COMPLEX, first, second)


def _as_numpy(site: Site, x: Operand) -> Operand:
    return site.convert(x, Number(number_of(x).kind, number_of(x).bits))


@REGISTRY.register(".conjugate()")
def _conjugate(site: Site, x: Operand, /) -> Operand:
    if is_complex(x.type):
        return from_parts(site, number_of(x), _real(site, x), site.apply(operator.neg, _imag(site, x)))
    return _real(site, x)


@REGISTRY.register(".conj()")
def _conj(site: Site, x: Operand, /) -> Operand:
    if number_of(x).python:
        raise NotApplicable("Python's numbers have .conjugate().")
    return _conjugate(site, x)


@REGISTRY.register(np.conjugate)
def _ufunc_conjugate(site: Site, x: Operand, /) -> Operand:
    return _conjugate(site, site.convert(x, INT8) if number_of(x).kind == "bool" else _as_numpy(site, x))


@REGISTRY.register(np.angle)
def _angle(site: Site, z: Operand, deg: Operand | None = None) -> Operand:
    z = _as_numpy(site, z)
    angle = site.apply(np.arctan2, _imag(site, z) if is_complex(z.type) else constant(0), _real(site, z))
    in_degrees = value_of(site.truth(deg)) if deg else False
    if in_degrees is None:
        raise NotApplicable("`deg` must be constant.")
    return site.apply(operator.mul, angle, constant(180 / math.pi)) if in_degrees else angle


def _promoted(site: Site, x: Operand, y: Operand) -> Number:
    if number_of(x) is COMPLEX and number_of(y) is FLOAT64:  # a subclass of float, so Python's method takes it
        return COMPLEX
    return site.semantics.promote(number_of(x), number_of(y))


def _folded(key: Callable[..., Any], *operands: Operand) -> Operand | None:
    if not all(isinstance(x.type, Constant) and x.type.number.python for x in operands):
        return None
    try:
        return constant(key(*map(value_of, operands)))
    except ArithmeticError:
        return None


def _each(op: ops.Op, e: Emitter, z: Pair, w: Pair) -> Pair:
    return e.binary(op, z[0], w[0], e.fast), e.binary(op, z[1], w[1], e.fast)


def _separate_product(e: Emitter, z: Pair, w: Pair) -> Pair:
    ac, bd = _each(ops.FMUL, e, z, w)
    ad, bc = _each(ops.FMUL, e, z, (w[1], w[0]))
    return e.binary(ops.FSUB, ac, bd, e.fast), e.binary(ops.FADD, ad, bc, e.fast)


def _fused_product(e: Emitter, z: Pair, w: Pair) -> Pair:
    bd, bc = _each(ops.FMUL, e, (z[1], z[1]), (w[1], w[0]))
    return e.op(ops.FMA, z[0], w[0], e.unary(ops.FNEG, bd)), e.op(ops.FMA, z[0], w[1], bc)


def product(site: Site, z: Operand, w: Operand, by_ufunc: bool = False) -> Operand:
    """Multiply two numbers of one type by the schoolbook formula, whatever the version of Python."""
    probe = "UFUNC_PRODUCT" if by_ufunc else "PYTHON_PRODUCT" if number_of(z).python else "NUMPY_PRODUCT"
    return site.compute(number_of(z), as_on_host(site, probe, _fused_product, _separate_product), z, w)


_SUMS = {operator.add: ops.FADD, operator.sub: ops.FSUB}
_ROUTINES = {operator.truediv: "quotient", operator.pow: "power"}


def _binary(key: Callable[..., Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    if result := _folded(key, x, y):
        return result
    number = _promoted(site, x, y)
    if number.python and FOLLOWS_C and key is not operator.pow:
        if not (is_complex(x.type) and is_complex(y.type)):
            return _with_real(key, site, x, y)
        if key is operator.mul and not site.target.options.fastmath:
            return call_routine("arithmetic.recovering_product", site, x, y)
    by_ufunc = not number.python and number not in (number_of(x), number_of(y))  # NumPy's scalars hand it over
    x, y = site.convert(x, number), site.convert(y, number)
    if key in _SUMS:
        return site.compute(number, partial(_each, _SUMS[key]), x, y)
    if key is operator.mul:
        return product(site, x, y, by_ufunc)
    if key is operator.pow and value_of(y) == 2:
        return call_routine(f"arithmetic.{'python' if number.python else 'numpy'}_square", site, x)
    return call_routine(f"arithmetic.{'python' if number.python else 'numpy'}_{_ROUTINES[key]}", site, x, y)


def _with_real(key: Callable[..., Any], site: Site, x: Operand, y: Operand) -> Operand:
    real_first = is_complex(y.type)
    z, real = (y, site.convert(x, FLOAT)) if real_first else (x, site.convert(y, FLOAT))
    if real_first and key is operator.truediv:
        return call_routine("arithmetic.real_quotient", site, real, z)

    def applied(part: Operand) -> Operand:
        return site.apply(key, real, part) if real_first else site.apply(key, part, real)

    imag = _imag(site, z)
    if key in (operator.mul, operator.truediv):
        imag = applied(imag)
    elif real_first and key is operator.sub:
        imag = site.apply(operator.neg, imag)
    return from_parts(site, COMPLEX, applied(_real(site, z)), imag)


def _by_parts(key: object, site: Site, z: Operand, /) -> Operand:
    return from_parts(site, number_of(z), site.apply(key, _real(site, z)), site.apply(key, _imag(site, z)))


@_register(abs)
def _absolute(site: Site, z: Operand, /) -> Operand:
    if number_of(z).python:
        return _folded(abs, z) or call_routine("arithmetic.python_absolute", site, z)
    return site.compute(number_of(z).real, libm("hypot"), _real(site, z), _imag(site, z))


def _compare(relation: Callable[[Any, Any], Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    python = _promoted(site, x, y).python
    if relation in _ORDERS and number_of(x).python and number_of(y).python:
        raise NotApplicable("Python's complex numbers have no order. Compare abs(), .real or .imag.")
    if python and relation not in _ORDERS:  # an int is compared exactly
        x, y = (site.convert(v, FLOAT) if number_of(v) is FLOAT64 else v for v in (x, y))
    else:
        number = site.semantics.promote(number_of(x), number_of(y))
        by_ufunc = relation in _ORDERS and number not in (number_of(x), number_of(y))  # NumPy's scalars hand it over
        x, y = site.convert(x, number), site.convert(y, number)
        if by_ufunc:
            return _ufunc_order(relation, site, x, y)
    reals, imags = ([part(site, x), part(site, y)] for part in (_real, _imag))
    if relation is operator.ne:
        return site.apply(operator.or_, site.apply(relation, *reals), site.apply(relation, *imags))
    tie = site.apply(operator.and_, site.apply(operator.eq, *reals), site.apply(relation, *imags))
    if relation is operator.eq:
        return tie
    strictly = operator.lt if relation in (operator.lt, operator.le) else operator.gt
    return site.apply(operator.or_, tie, site.apply(strictly, *reals))


def compensated_sum(site: Site, start: Operand, items: Sequence[Operand]) -> Operand:
    """Sum each part with compensation, as `sum` does from Python 3.14 on once its total is complex."""
    run = list(takewhile(lambda x: isinstance(x.type, Number | Constant) and number_of(x).python, items))
    real = site.apply(sum, pack([_real(site, x) for x in run]), _real(site, start))
    imag = site.apply(sum, pack([_imag(site, x) for x in run if is_complex(x.type)]), _imag(site, start))
    return reduce(partial(site.apply, operator.add), items[len(run) :], from_parts(site, COMPLEX, real, imag))


@_register(".item()")
def _as_python(site: Site, z: Operand, /) -> Operand:
    if number_of(z).python:
        raise NotApplicable
    return site.convert(z, COMPLEX)


@_register(operator.floordiv, operator.mod, operator.and_, operator.or_, operator.xor, operator.invert)
@_register(operator.lshift, operator.rshift, round, ".is_integer()", ".bit_count()")
def _needs_real(site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    raise NotApplicable("It needs real numbers. Take .real, .imag or abs() of the complex one.")


@_register(np.round, np.around)
def _round(site: Site, a: Operand, decimals: Operand | None = None) -> Operand:
    z = _as_numpy(site, a)
    parts = [site.apply(np.round, part(site, z), decimals or constant(0)) for part in (_real, _imag)]
    return from_parts(site, number_of(z), *parts)


def _ufunc(ufunc: np.ufunc, handler: Handler, site: Site, /, *operands: Operand) -> Operand:
    """Wrap a handler so that it runs on operands of one NumPy type."""
    if len(operands) != ufunc.nin:
        raise NotApplicable(f"It takes {ufunc.nin} number{'s' * (ufunc.nin > 1)}, and no output array.")
    number = site.semantics.promote(number_of(operands[0]), number_of(operands[-1]))
    number = COMPLEX128 if number.python or ufunc is np.float_power else number
    return handler(site, *[site.convert(x, number) for x in operands])


def _in_double(name: str, site: Site, z: Operand) -> Operand:
    return site.convert(call_routine(f"functions.{name}", site, site.convert(z, COMPLEX128)), number_of(z))


def _test(ufunc: np.ufunc, key: object, site: Site, z: Operand) -> Operand:
    return site.apply(key, site.apply(ufunc, _real(site, z)), site.apply(ufunc, _imag(site, z)))


def _ufunc_order(relation: Callable[[Any, Any], Any], site: Site, x: Operand, y: Operand) -> Operand:
    """Compare as the ufuncs do, which unlike the operators give false for a NaN in an imaginary part too."""
    unordered = site.apply(operator.or_, *[site.apply(np.isnan, _imag(site, z)) for z in (x, y)])
    return site.apply(operator.and_, _compare(relation, site, x, y), site.apply(operator.invert, unordered))


def _extreme(order: np.ufunc, nan_wins: bool, site: Site, x: Operand, y: Operand) -> Operand:
    first = site.apply(operator.or_, site.apply(np.isnan, x if nan_wins else y), site.apply(order, x, y))
    return site.compute(number_of(x), lambda e, k, z, w: tuple(map(partial(e.select, k), z, w)), first, x, y)


_ARITHMETIC = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.divide: operator.truediv,
    np.power: operator.pow,
    np.float_power: operator.pow,
}
_ORDER_UFUNCS = (np.less, np.less_equal, np.greater, np.greater_equal)
_CIRCULAR = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_UFUNCS: dict[np.ufunc, Handler] = {
    np.equal: partial(_compare, operator.eq),
    np.not_equal: partial(_compare, operator.ne),
    np.multiply: partial(product, by_ufunc=True),
    np.square: lambda site, z: product(site, z, z),
    np.rint: partial(_by_parts, np.rint),
    np.isnan: partial(_test, np.isnan, operator.or_),
    np.isinf: partial(_test, np.isinf, operator.or_),
    np.isfinite: partial(_test, np.isfinite, operator.and_),
    np.maximum: partial(_extreme, np.greater_equal, True),
    np.minimum: partial(_extreme, np.less_equal, True),
    np.fmax: partial(_extreme, np.greater_equal, False),
    np.fmin: partial(_extreme, np.less_equal, False),
    **{ufunc: partial(_binary, key) for ufunc, key in _ARITHMETIC.items()},
    **{ufunc: partial(_ufunc_order, key) for ufunc, key in zip(_ORDER_UFUNCS, _ORDERS, strict=True)},
    **{getattr(np, name): partial(_in_double, name) for name in ("sqrt", *_CIRCULAR)},
    **{getattr(np, f"arc{name}"): partial(_in_double, f"a{name}") for name in _CIRCULAR},
    **{
        getattr(np, name): partial(call_routine, f"ufuncs.{name}")
        for name in ("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "reciprocal", "sign")
    },
}

_key: Any
for _key in (*_SUMS, operator.mul, *_ROUTINES):
    _register(_key)(partial(_binary, _key))
for _key in (operator.neg, operator.pos):
    _register(_key)(partial(_by_parts, _key))
for _key in (operator.eq, operator.ne, *_ORDERS):
    _register(_key)(partial(_compare, _key))
for _key, _handler in _UFUNCS.items():
    _register(_key)(partial(_ufunc, _key, _handler))
