"""NumPy's `datetime64` and `timedelta64` scalars. One is a virtual object whose part is its count of units."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from hussar.dynamic import layout
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import Moment
from hussar.dynamic.emitting.numbers import arithmetic, compared
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.routines import FAILED
from hussar.dynamic.emitting.values import Abstract, Boxed, Number
from hussar.dynamic.kinds import Refined
from hussar.dynamic.models import SYMBOLS
from hussar.dynamic.operators import IN_PLACE, with_in_place
from hussar.ir import ops
from hussar.ir.function import Value

_CLASSES = (np.datetime64, np.timedelta64)
_NANOSECONDS = {"W": 604_800 * 10**9, "D": 86_400 * 10**9, "h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9}
_NANOSECONDS |= {"ms": 10**6, "us": 1000, "ns": 1}


def _moment(e: Control, value: Abstract) -> tuple[Any, Value] | None:
    """Give the dtype and the count."""
    maker, parts = e.contents(value)
    if type(maker) is Moment:
        return (maker.dtype, word) if (word := e.int_of(parts[0])) else None
    held = e.constant_of(value)
    if type(held) in _CLASSES:
        return held.dtype, e.b.word(int(held.view(np.int64)))
    kinds = list(e.kinds(value))
    if type(value) is not Boxed or len(kinds) != 1 or type(kinds[0]) is not Refined:
        return None
    dtype = kinds[0].detail
    e.guard(e.b.op(ops.EQ, e.b.field(value.word, layout.MOMENT_UNIT), Moment(dtype).unit))
    return dtype, e.b.field(value.word, layout.FLOAT_VALUE)


@handles(*with_in_place(operator.add, operator.sub), *SYMBOLS, named=True)
def _operate(e: Control, function: Any, left: Abstract, right: Abstract) -> Abstract | None:
    function, classes = IN_PLACE.get(function, function), (e.class_of(left), e.class_of(right))
    if not all(cls in _CLASSES for cls in classes) or not (x := _moment(e, left)) or not (y := _moment(e, right)):
        return None
    sizes = [_NANOSECONDS.get(unit, 0) * count for unit, count in (np.datetime_data(each[0]) for each in (x, y))]
    if not all(sizes) or max(sizes) % min(sizes):
        return None
    try:
        result = function(*[np.zeros((), each[0])[()] for each in (x, y)])
    except TypeError:
        return None
    counts: list[Any] = []
    for (_, word), size in zip((x, y), sizes, strict=True):
        e.guard(e.b.fold(ops.NE, word, FAILED))  # which is NaT
        counts.append(arithmetic(e, operator.mul, Number(int, word), e.constant(size // min(sizes))))
    if function in SYMBOLS:
        return Number(np.bool_, compared(e, function, *counts))
    total = arithmetic(e, function, *counts)
    return total and e.virtual(Moment(result.dtype), total)
