"""Converts dates and durations between units, and from and to numbers, as NumPy's casts do."""

from __future__ import annotations

import math
import operator

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.library.encoded import calendar
from hussar.library.encoded.common import known_value, word_of, wrapped
from hussar.library.numbers.representation import as_element
from hussar.types.core import FLOAT64, INT64, Static
from hussar.types.encoded import ATTOSECONDS, Encoded, ScalarType, Time

NAT = I64.lowest
_DAY = ATTOSECONDS["D"]
_CLOCKS = ("now", "today")  # the texts whose values change


def is_nat(e: Emitter, *counts: Value) -> Value:
    """Test whether any of these is NaT."""
    return e.any_of([e.fold(ops.EQ, count, NAT) for count in counts])


def truncated(e: Emitter, x: Value) -> Value:
    """Convert a float to a count. What no count holds is NaT."""
    return e.convert(ops.FTOSI_OR_LOWEST, I64, x)


def _scaled(site: Site, count: Operand, old: int, new: int) -> Operand:
    """Convert a count of steps of one length to another, rounding down."""
    shared = math.gcd(old, new)
    for key, factor in ((operator.mul, old // shared), (operator.floordiv, new // shared)):
        if factor > I64.highest:
            raise NotApplicable("The units are too far apart.")
        count = count if factor == 1 else site.apply(key, count, constant(factor))
    return count


def days_of(site: Site, count: Operand, type: Time) -> Operand:
    """Count the days up to a date whose unit is months or years."""
    return site.call_library(calendar.days_of_months, _scaled(site, count, type.step, 1))


def _in_unit(site: Site, count: Operand, source: Time, target: Time) -> Operand:
    if source.is_generic or source.name == target.name:
        return count
    if target.is_generic or (source.in_months != target.in_months and source.kind == "m"):
        raise NotApplicable("The units have no fixed ratio.")
    try:
        np.zeros(1, source.name).astype(target.name)
    except OverflowError as error:
        raise NotApplicable(str(error)) from None
    if source.in_months == target.in_months:
        new = _scaled(site, count, source.step, target.step)
    elif source.in_months:
        new = _scaled(site, days_of(site, count, source), _DAY, target.step)
    else:
        months = site.call_library(calendar.months_of_days, _scaled(site, count, source.step, _DAY))
        new = _scaled(site, months, 1, target.step)
    return site.compute(INT64, lambda e, old, new: e.pick(is_nat(e, old), old, new), count, new)


def is_fixed(value: object) -> bool:
    """Whether NumPy always makes the same date or duration of the value."""
    return not (isinstance(value, str | bytes) and str(np.str_(value)).strip().lower() in _CLOCKS)


def recoded(site: Site, x: Operand, target: ScalarType, wraps: bool, forced: bool) -> Operand:
    source = x.type
    if not isinstance(target, Time):
        if isinstance(target, Encoded) or not forced:
            raise NotApplicable("Convert it with .astype(np.int64).")
        return as_element(site, word_of(site, x), target, wraps=True)
    if isinstance(source, Time):
        if source.kind != target.kind and not forced:
            raise NotApplicable("A date and a duration do not stand for each other. Convert it with .astype().")
        count = word_of(site, x)
        if source.kind != target.kind and target.is_generic and not source.is_generic:
            raise NotApplicable("Name the unit.")
        return wrapped(target, _in_unit(site, count, source, target) if source.kind == target.kind else count)
    if isinstance(source, Static) and isinstance(source.value, str | bytes) and is_fixed(source.value):
        if target.is_generic and np.array(source.value, target.name).dtype != target.name:
            raise NotApplicable("Name the unit.")
        return known_value(target, source.value)
    kind = number_of(x).kind
    if kind == "complex" or (kind == "float" and not forced) or (target.kind == "M" and target.is_generic):
        raise NotApplicable("Only an integer can stand for a count of units.")
    if kind == "float":
        return wrapped(target, site.compute(INT64, truncated, site.convert(x, FLOAT64)))
    return wrapped(target, as_element(site, x, INT64, wraps=True))
