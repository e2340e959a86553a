"""Reduces and sorts arrays of dates, durations and half floats, by way of numbers that are in the same order."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.arrays.kernels import as_type, cast_either, mapped, ordered_as_copy
from hussar.library.arrays.operands import is_given, type_of
from hussar.library.encoded.common import each, keys_of, word_of, wrapped
from hussar.library.encoded.units import NAT
from hussar.types.arrays import Array
from hussar.types.core import FLOAT32, INT64
from hussar.types.encoded import Encoded, Half, Time

Keywords = Mapping[str, Operand]

# The shift of each function's counts: by 1 where NaT is to be the greatest, as it is the least without.
_EXTREMES = dict.fromkeys(keys_of("min", "amin", "nanmax"), 0) | dict.fromkeys(keys_of("max", "amax", "nanmin"), 1)
_PLACES = dict.fromkeys(keys_of("argmin"), 0) | dict.fromkeys(keys_of("argmax"), 1)
_SUMS, _MEANS = keys_of("sum"), keys_of("mean")
_OF_SINGLES = (*_PLACES, np.nanargmin, np.nanargmax)


def _takes(operands: Sequence[Operand], keywords: Keywords, cls: type, *names: str) -> bool:
    """Whether the first operand is an array of that class, and the rest are an axis and options of these names."""
    type = operands[0].type
    is_plain = len(operands) <= 2 and keywords.keys() <= {"axis", *names}
    return is_plain and isinstance(type, Array) and isinstance(type.scalar, cls)


def _counts(site: Site, x: Operand, shift: int) -> Operand:
    return each(site, "cast", lambda item: site.apply(operator.sub, word_of(site, item), constant(shift)), x)


def _times(site: Site, type: Encoded, counts: Operand, shift: int) -> Operand:
    return each(site, "cast", lambda count: wrapped(type, site.apply(operator.add, count, constant(shift))), counts)


def _total(site: Site, type: Encoded, array: Operand, *rest: Operand, **keywords: Operand) -> Operand:
    total = site.apply(np.sum, _counts(site, array, 0), *rest, **keywords)
    missing = site.apply(np.any, site.apply(np.isnat, array), *rest, **keywords)

    def checked(total: Operand, missing: Operand) -> Operand:
        return wrapped(type, site.compute(INT64, lambda e, count, missing: e.pick(missing, NAT, count), total, missing))

    return (
        mapped(site, "where", checked, [total, missing]) if isinstance(total.type, Array) else checked(total, missing)
    )


def _is_whole(operands: Sequence[Operand], keywords: Keywords) -> bool:
    """Whether a reduction is over all axes."""
    return not any(map(is_given, (*operands[1:], *keywords.values())))


def _sorted(site: Site, key: Any, array: Operand, type: Encoded, *rest: Operand, **keywords: Operand) -> Operand:
    """Sort the counts, for which NumPy has vector code."""
    counts = ordered_as_copy(site, _counts(site, array, 1), array)
    return _times(site, type, site.apply(key, counts, *rest, **keywords), 1)


def on_times(site: Site, key: Any, operands: Sequence[Operand], keywords: Keywords) -> Operand | None:
    if not _takes(operands, keywords, Time, "keepdims", "kind", "stable"):
        return None
    array, *rest = operands
    type = type_of(array).scalar
    assert isinstance(type, Time)
    if key in _EXTREMES:
        shift = _EXTREMES[key]
        return _times(site, type, site.apply(key, _counts(site, array, shift), *rest, **keywords), shift)
    if key in _PLACES:
        return site.apply(key, _counts(site, array, _PLACES[key]), *rest, **keywords)
    if key in (np.sort, np.unique):
        return _sorted(site, key, array, type, *rest, **keywords)
    if key in keys_of("ptp"):
        return site.apply(np.subtract, *[site.apply(end, *operands, **keywords) for end in (np.max, np.min)])
    if key in _SUMS and type.kind == "m":
        return _total(site, type, *operands, **keywords)
    if key in _MEANS and type.kind == "m" and _is_whole(operands, keywords):
        return site.apply(np.divide, _total(site, type, array), site.apply(".size", array))
    return None


def on_halves(site: Site, key: Any, operands: Sequence[Operand], keywords: Keywords) -> Operand | None:
    """NumPy adds a row in float32, and rounds after each. So only the sums of one row are the same as float32's."""
    if not _takes(operands, keywords, Half, "keepdims"):
        return None
    array, *rest = operands
    type = type_of(array)
    is_one_row = (type.ndim < 2 or type.layout != "A") and _is_whole(operands, keywords)
    if key not in (*_EXTREMES, *_OF_SINGLES, *_MEANS) and not (key in _SUMS and is_one_row):
        return None
    result = site.apply(key, as_type(site, array, FLOAT32), *rest, **keywords)
    return result if key in _OF_SINGLES else cast_either(site, result, type.scalar)
