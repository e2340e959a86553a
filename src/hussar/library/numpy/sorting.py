"""Sorting and selecting, and what is built on them.

Each lane is sorted by NumPy's own C function, which needs no GIL. Selection is a quickselect with no branch on the
data, after NaNs are set aside. A long partition is left to NumPy, which may have vector code for it. `item_at` and
`put_at` check nothing.
"""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from hussar.library.numpy.ordering import empty_without_last_axis
from hussar.library.numpy.searching import marked, span_of
from hussar.library.numpy.support import (
    axis_of,
    call_numpy,
    check_writable,
    is_plain,
    put_at,
    refuse,
    routine,
    scalar_or_array,
    sort_by_numpy,
)
from hussar.library.primitives import item_at

_FEW = 12  # items, which are sorted by insertion
_MANY_BYTES = 48  # from which NumPy's stable sort, which counts them, beats its quicksort
_LONG = 512  # items, from which a partition is worth a call through Python
_MANY_QUANTILES = 4  # from which one sort is quicker than a selection for each


def _insertion_sort(keys: Any, tags: Any, start: int, stop: int) -> None:
    for i in range(start + 1, stop):
        key, j = item_at(keys, i), i
        tag = None if tags is None else item_at(tags, i)
        while j > start and key < item_at(keys, j - 1):
            _move(keys, tags, j - 1, j)
            j -= 1
        put_at(keys, j, key)
        if tags is not None:
            put_at(tags, j, tag)


def _move(keys: Any, tags: Any, source: Any, target: Any) -> None:
    put_at(keys, target, item_at(keys, source))
    if tags is not None:
        put_at(tags, target, item_at(tags, source))


@routine()
def _sort(keys: Any, stable: bool) -> None:
    if len(keys) > 1:
        sort_by_numpy(keys, None, stable or (keys.itemsize == 1 and len(keys) >= _MANY_BYTES))


def _set_nans_aside(keys: Any, tags: Any) -> int:
    """Move them to the end, keeping the order of the rest, and count those. The tags must be 0, 1, 2 ..."""
    n = len(keys)
    if keys.dtype.kind != "f":
        return n
    kept = 0
    for key in keys:
        kept += int(key == key)
    if kept < n:
        front, back = 0, kept
        for i in range(n):
            key = keys[i]
            if tags is not None:
                tags[front if key == key else back] = i
            keys[front] = key
            front, back = front + int(key == key), back + int(key != key)
        for i in range(kept, n):
            keys[i] = math.nan
    return kept


def _split(keys: Any, tags: Any, start: int, stop: int, pivot: Any, inclusive: bool) -> int:
    """Move the keys that are below the pivot to the front, and give their end."""
    end = np.int64(start)
    for i in range(start, stop):
        key = item_at(keys, i)
        tag = None if tags is None else item_at(tags, i)
        _move(keys, tags, end, i)
        put_at(keys, end, key)
        if tags is not None:
            put_at(tags, end, tag)
        end += (key < pivot) | (inclusive & (key == pivot))
    return int(end)


def _select(keys: Any, tags: Any, stop: int, k: int) -> None:
    """Run quickselect among the keys before `stop`. After too many poor pivots, sort what is left."""
    start, patience = 0, 8 * stop
    while stop - start > _FEW and patience > 0:
        patience -= stop - start
        quarter = (stop - start) >> 2
        x, y, z = keys[start + quarter], keys[start + 2 * quarter], keys[stop - quarter]
        pivot = max(min(x, y), min(max(x, y), z))
        end = _split(keys, tags, start, stop, pivot, False)
        if k < end:
            stop = end
            continue
        if end - start < quarter:  # perhaps many keys equal the pivot
            end = _split(keys, tags, end, stop, pivot, True)
            if k < end:
                return
        start = end
    if stop - start <= _FEW:
        _insertion_sort(keys, tags, start, stop)
    elif tags is None:
        _sort(keys[start:stop], False)
    else:
        order = np.arange(stop - start)
        sort_by_numpy(keys[start:stop], order, False)
        tags[start:stop] = tags[start:stop][order]


def _partition(keys: Any, tags: Any, kth: int) -> None:
    kept = _set_nans_aside(keys, tags)
    if kth < kept:
        _select(keys, tags, kept, kth)


@routine()
def _check_real(a: Any) -> None:
    if a.dtype.kind == "c":
        refuse("Only real numbers are sorted natively.")


@routine()
def _is_stable(kind: Any, stable: Any) -> bool:
    if kind not in (None, "quicksort", "mergesort", "heapsort", "stable") or not (kind is None or stable is None):
        refuse("It takes the name of a kind of sort, or `stable`.")
    return kind in ("mergesort", "stable") or bool(stable)


@routine()
def _place(a: Any, kth: Any, axis: int) -> Any:
    if kth is None:
        return None
    n = a.shape[axis]
    if a.size and not -n <= kth < n:
        raise ValueError(f"kth(={kth}) out of bounds ({n})")
    return kth + n if kth < 0 else kth


@routine()
def _integer(kth: Any) -> int:
    if isinstance(kth, bool):
        refuse("`kth` must be an integer.")
    return operator.index(kth)


@routine()
def _order_in_place(a: Any, axis: int, kth: Any, stable: bool = False) -> None:
    _check_real(a)
    check_writable(a)
    axis = axis_of(axis, a.ndim)
    lanes, k = np.moveaxis(a, axis, -1), _place(a, kth, axis)
    if k is not None and lanes.shape[-1] >= _LONG:
        call_numpy(np.ndarray.partition, None, lanes, k)
        return
    for index in np.ndindex(lanes.shape[:-1]):
        lane = lanes[index]
        keys = np.ascontiguousarray(lane) if is_plain(lane) else lane.copy()
        if k is None:
            _sort(keys, stable)
        else:
            _partition(keys, None, k)
        if not is_plain(lane):
            lane[:] = keys


@routine()
def _ordered(a: Any, axis: Any, kth: Any, stable: bool = False) -> Any:
    out = np.asarray(a).flatten() if axis is None else np.copy(a)
    _order_in_place(out, -1 if axis is None else axis, kth, stable)
    return out


@routine()
def _ordering(a: Any, axis: Any, kth: Any, stable: bool = False) -> Any:
    a = np.ravel(a) if axis is None else np.atleast_1d(a)
    _check_real(a)
    axis = 0 if axis is None else axis_of(axis, a.ndim)
    out, k = np.empty(a.shape, np.int64), _place(a, kth, axis)
    if k is not None and a.shape[axis] >= _LONG:
        return call_numpy(np.ndarray.argpartition, out, a, k, axis)
    lanes, results = np.moveaxis(a, axis, -1), np.moveaxis(out, axis, -1)
    for index in np.ndindex(lanes.shape[:-1]):
        lane, tags = lanes[index], np.ascontiguousarray(results[index])
        for i in range(len(tags)):
            tags[i] = i
        if k is not None:
            _partition(lane.copy(), tags, k)
        elif len(tags) > 1:
            sort_by_numpy(np.ascontiguousarray(lane) if is_plain(lane) else lane.copy(), tags, stable)
        if not results[index].flags.c_contiguous:
            results[index] = tags
    return out


@routine(np.sort, also="f")
def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return _ordered(a, axis, None, _is_stable(kind, stable))


@routine(method="sort", also="mMf")
def sort_in_place(a: Any, /, axis: int = -1, kind: Any = None, *, stable: Any = None) -> None:
    _order_in_place(a, axis, None, _is_stable(kind, stable))


@routine(np.argsort, method="argsort", also="mMf")
def argsort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Any:
    return _ordering(a, axis, None, _is_stable(kind, stable))


@routine(np.partition)
def partition(a: Any, kth: int, axis: Any = -1) -> Any:
    return _ordered(a, axis, _integer(kth))


@routine(method="partition")
def partition_in_place(a: Any, /, kth: int, axis: int = -1) -> None:
    _order_in_place(a, axis, _integer(kth))


@routine(np.argpartition, method="argpartition")
def argpartition(a: Any, kth: int, axis: Any = -1) -> Any:
    if np.ndim(a) == 0:
        refuse("It needs an axis.")
    return _ordering(a, axis, _integer(kth))


@routine(np.unique)
def unique(ar: Any) -> Any:
    a = np.ravel(ar)
    if a.dtype.kind in ("b", "i", "u") and len(a) > _FEW:
        low, span = span_of(a)
        if span < 2 * len(a):
            return (np.flatnonzero(marked(a, low, span)) + low).astype(a.dtype)
    keys = sort(a)
    is_first = np.ones(len(keys), np.bool_)
    is_first[1:] = (keys[1:] != keys[:-1]) & (keys[:-1] == keys[:-1])
    return keys[is_first]


@routine()
def _middle(keys: Any, number: Any, skips_nan: bool) -> Any:
    n = _set_nans_aside(keys, None)
    if n == 0 or (n < len(keys) and not skips_nan):
        return number(math.nan)
    _select(keys, None, n, n >> 1)
    total = 0 + number(keys[n >> 1])
    return total if n & 1 else (total + number(keys[: n >> 1].max())) / 2


@routine()
def _median(a: Any, axis: Any, skips_nan: bool) -> Any:
    _check_real(a)
    number = a.dtype.type if a.dtype.kind == "f" else np.float64
    if axis is None:
        return _middle(a.flatten(), number, skips_nan)
    lanes = np.moveaxis(a, axis_of(axis, a.ndim), -1)
    out = empty_without_last_axis(lanes, number)
    for index in np.ndindex(out.shape):
        out[index] = _middle(lanes[index].copy(), number, skips_nan)
    return scalar_or_array(out)


@routine(np.median)
def median(a: Any, axis: Any = None) -> Any:
    return _median(np.asarray(a), axis, False)


@routine(np.nanmedian)
def nanmedian(a: Any, axis: Any = None) -> Any:
    return _median(np.asarray(a), axis, True)


def _quantile(keys: Any, n: int, fraction: Any, is_sorted: bool) -> Any:
    """Compute a quantile of the first n keys, with the roundings of NumPy's linear method."""
    place = (n - 1) * fraction
    k = int(place)
    if not is_sorted:
        _select(keys, None, n, k)
    low, weight = keys[k], place - k
    high = keys[k + 1 : k + 2 if is_sorted else n].min() if k + 1 < n else low
    step = np.float64(high - low)
    return np.float64(high) - step * (1 - weight) if weight >= 0.5 else np.float64(low) + step * weight


@routine()
def _quantiles(a: Any, q: Any, whole: int, skips_nan: bool) -> Any:
    """Compute quantiles or percentiles. `whole` is the q of the greatest item."""
    if not (a.dtype == np.float64 or a.dtype.kind in ("i", "u")) or np.ndim(q) > 1:
        refuse("Only quantiles of float64 and of integers are native.")
    if not (q.dtype == np.float64 or (q.dtype == np.int64 and whole != 1)):
        refuse("The type of the result depends on that of `q`.")
    fractions, keys = np.atleast_1d(q) / whole, a.flatten()
    if not np.all((fractions >= 0) & (fractions <= 1)):
        raise ValueError(f"{'Quantiles' if whole == 1 else 'Percentiles'} must be in the range [0, {whole}]")
    out, n = np.full(len(fractions), math.nan), _set_nans_aside(keys, None)
    if len(keys) == 0 and not skips_nan:  # NaN or an error, by the version of NumPy
        out[:] = call_numpy(np.quantile, out, keys, fractions)
    elif n and (skips_nan or n == len(keys)):
        if is_sorted := len(fractions) >= _MANY_QUANTILES:
            _sort(keys, False)
        for i, fraction in enumerate(fractions):
            out[i] = _quantile(keys, n, fraction, is_sorted)
    return out if np.ndim(q) else out[0]


@routine(np.quantile)
def quantile(a: Any, q: Any) -> Any:
    return _quantiles(np.asarray(a), scalar_or_array(q), 1, False)


@routine(np.percentile)
def percentile(a: Any, q: Any) -> Any:
    return _quantiles(np.asarray(a), scalar_or_array(q), 100, False)


@routine(np.nanquantile)
def nanquantile(a: Any, q: Any) -> Any:
    return _quantiles(np.asarray(a), scalar_or_array(q), 1, True)


@routine(np.nanpercentile)
def nanpercentile(a: Any, q: Any) -> Any:
    return _quantiles(np.asarray(a), scalar_or_array(q), 100, True)
