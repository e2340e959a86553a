"""`float16`. As in NumPy, each operation converts its operands to float32, and rounds its result."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from hussar.frontend.inference.operators import goes_by_element
from hussar.frontend.registry import ANY_KEY, REGISTRY, NotApplicable, home_of
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.library.encoded.common import (
    UFUNCS,
    clipped,
    has_arrays,
    in_loop_of,
    known_value,
    may_be_none,
    word_of,
    wrapped,
)
from hussar.library.encoded.half_bits import MAGNITUDE, SIGN, rounded, widened
from hussar.library.keys import PLAIN_KEY, RECODE
from hussar.library.numbers.representation import as_element
from hussar.types.core import FLOAT32, FLOAT64, INT16, Constant, Static, TupleOf
from hussar.types.encoded import Encoded, Half, ScalarType, Time

HALF = Half("float16")
_BY_ITS_BITS = (np.nextafter, np.spacing)
_EXTREMES = (np.minimum, np.maximum, np.fmin, np.fmax)  # which keep the first of two zeros, and float32's the second
_ON_SIGN = {np.negative: (ops.XOR, -SIGN), np.absolute: (ops.AND, MAGNITUDE), np.fabs: (ops.AND, MAGNITUDE)}
_OF_ITS_VALUE = (operator.truth, int, float, complex, hash, ".item()", ".is_integer()")
_OF_NO_CHANGE = (".real", np.real, ".conj()", ".conjugate()")


def single(site: Site, x: Operand) -> Operand:
    """Convert a half float to float32. Any other operand stays as it is."""
    if not isinstance(x.type, Half):
        return x
    if isinstance(word := x.type.items[0], Constant):
        return Operand(Constant(FLOAT32, float(np.int16(word.value).view(np.float16))))
    return site.compute(FLOAT32, widened, word_of(site, x))


def halved(site: Site, x: Operand) -> Operand:
    """Convert a real number to a half float. An integer that float32 would round is infinite anyway."""
    number = number_of(x)
    if number.kind == "complex":
        raise NotApplicable("A real number is needed here.")
    if isinstance(x.type, Constant):
        return known_value(HALF, x.type.value)
    wide = site.convert(x, FLOAT64 if (number.kind, number.bits) == ("float", 64) else FLOAT32)
    return wrapped(HALF, site.compute(INT16, rounded, wide))


@REGISTRY.register((Half, RECODE))
def _recoded(site: Site, x: Operand, target: ScalarType, wraps: bool, forced: bool) -> Operand:
    if isinstance(target, Half):
        return x if isinstance(x.type, Half) else halved(site, x)
    if isinstance(target, Encoded):
        raise NotApplicable
    return as_element(site, single(site, x), target, wraps)


@REGISTRY.register((Half, np.float16))
def _new(site: Site, x: Operand | None = None, /) -> Operand:
    if x and isinstance(x.type, Static):
        x = site.apply(float, x)
    return as_element(site, x or constant(0), HALF, wraps=True)


def _by_loop(site: Site, key: Any, ufunc: np.ufunc, operands: Sequence[Operand]) -> Operand:
    if ufunc in _BY_ITS_BITS:
        raise NotApplicable
    inputs, types = in_loop_of(site, ufunc, operands)
    if ufunc in _ON_SIGN:
        op, mask = _ON_SIGN[ufunc]
        return wrapped(HALF, site.compute(INT16, lambda e, x: e.binary(op, x, mask), word_of(site, inputs[0])))
    if ufunc is np.power and value_of(operands[1]) != 0.5:  # which alone may be a square root
        key = operator.pow
    if ufunc in _EXTREMES:
        inputs.reverse()
    result = site.apply(key, *[single(site, x) for x in inputs])
    results = site.items(result) if isinstance(result.type, TupleOf) else [result]
    results = [as_element(site, *pair, wraps=True) for pair in zip(results, types, strict=True)]
    return pack(results) if len(results) > 1 else results[0]


@REGISTRY.register((Half, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    if has_arrays(operands):
        from hussar.library.encoded.whole_arrays import on_halves

        return on_halves(site, key, operands, keywords)
    if keywords or any(isinstance(x.type.non_optional, Time) for x in operands):
        return None
    if key in (operator.eq, operator.ne, operator.truth) and may_be_none(operands):
        return None
    if key is np.clip and len(operands) == 3:
        return clipped(site, *operands)
    if key in (np.round, np.around) and [value_of(x) for x in operands[1:]] in ([], [0]):
        return site.apply(np.rint, operands[0])
    if key == PLAIN_KEY:
        return single(site, *operands)
    if key in _OF_NO_CHANGE:
        return operands[0]
    ufunc = np.power if key in (operator.pow, pow) else UFUNCS.get(key, key)
    if isinstance(ufunc, np.ufunc) and home_of(ufunc) == "numpy" and goes_by_element(ufunc):
        return _by_loop(site, key, ufunc, list(map(site.present, operands)))
    converts = (
        key in _OF_ITS_VALUE
        or (key is round and len(operands) == 1)
        or (isinstance(key, type) and goes_by_element(key))
    )
    if (converts and key is not np.float16) or (not isinstance(key, tuple) and home_of(key) in ("math", "cmath")):
        return site.apply(key, *[single(site, site.present(x)) for x in operands])
    return None
