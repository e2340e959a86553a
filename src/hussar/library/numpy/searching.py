"""Looking values up in arrays, and counting them."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from hussar.library.numbers.multiply_add import multiply_add
from hussar.library.numpy.support import (
    ANY_KIND,
    put_at,
    refuse,
    routine,
    scalar_or_array,
)
from hussar.library.primitives import item_at

_INTERPOLATES_NOTHING = np.lib.NumpyVersion(np.__version__) >= "2.5.0"
_multiply_add = multiply_add("INTERP")
_BATCH = 32  # keys that are searched for together, so that none waits for its loads
_FEW = 24  # elements to test against, each by a vector loop
_BLOCK = 1024  # elements that stay in the cache between those loops


@routine()
def _common(a: Any, x: Any) -> Any:
    dtype = np.result_type(a.dtype, x.dtype)
    if dtype.kind == "c":
        refuse("Complex numbers are not searched natively.")
    return dtype


@routine()
def _key(item: Any, dtype: Any) -> Any:
    """Convert an element to what is compared. One less than a date's count puts NaT last."""
    return item.astype(dtype).view(np.int64) - 1 if dtype.kind in "mM" else item.astype(dtype)


@routine()
def _precedes(item: Any, key: Any, right: bool) -> Any:
    return item <= key if right else item < key


@routine()
def _bisect(x: Any, a: Any, right: bool) -> Any:
    low, n, dtype = np.int64(0), len(a), _common(a, x)
    while n:
        half = n >> 1
        low += -np.int64(_precedes(_key(item_at(a, low + half), dtype), _key(x, dtype), right)) & (n - half)
        n = half
    return low


@routine()
def _rank(x: Any, a: Any, right: bool) -> Any:
    """Count the items that come before `x`. NaN is last."""
    if x.dtype.kind == "f" and x != x:
        return np.int64(len(a)) if right else _bisect(x.dtype.type(np.inf), a, True)
    return _bisect(x, a, right)


@routine()
def _ranks(x: Any, a: Any, right: bool) -> Any:
    """Give the rank of a scalar, or of each item of an array. All searches of a batch take each step together."""
    if np.isscalar(x):
        return _rank(x, a, right)
    dtype, keys, out = _common(a, x), np.ravel(x), np.zeros(x.shape, np.int64)
    ranks = out.ravel()
    for start in range(0, len(keys), _BATCH):
        stop, n = min(start + _BATCH, len(keys)), len(a)
        while n:
            half = n >> 1
            for i in range(start, stop):
                low = item_at(ranks, i)
                before = _precedes(_key(item_at(a, low + half), dtype), _key(item_at(keys, i), dtype), right)
                put_at(ranks, i, low + (-np.int64(before) & (n - half)))
            n = half
    if x.dtype.kind == "f" and np.isnan(keys).any():
        ranks[np.isnan(keys)] = _rank(x.dtype.type(np.nan), a, right)
    return out


@routine()
def _vector(x: Any) -> Any:
    a = np.asarray(x)
    if a.ndim != 1:
        refuse("It needs an array with one axis.")
    return a


@routine(np.searchsorted, method="searchsorted", also=ANY_KIND)
def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    if side not in ("left", "right"):
        refuse("The side must be 'left' or 'right'.")
    return _ranks(scalar_or_array(v), _vector(a), side == "right")


def _rises(bins: Any) -> bool:
    """Return whether monotonic bins increase. The first two that differ decide."""
    n, first = len(bins), 1
    while first < n and float(bins[first]) == float(bins[0]):
        first += 1
    rises, turns = first >= n or float(bins[0]) < float(bins[first]), False
    for i in range(first + 1, n):
        last, this = float(bins[i - 1]), float(bins[i])
        turns |= last > this if rises else last < this
    if turns:
        raise ValueError("bins must be monotonically increasing or decreasing")
    return rises


@routine(np.digitize)
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    x, bins = scalar_or_array(x), _vector(bins)
    if _rises(bins):
        return _ranks(x, bins, not right)
    return len(bins) - _ranks(x, bins[::-1], not right)


def span_of(a: Any) -> Any:
    """Return the least of some integers, and how far the greatest is from it. The first wraps to int64."""
    low = a.min().astype(np.int64)
    return low, np.uint64(a.max().astype(np.int64) - low)


def _slot(item: Any, low: Any, span: Any) -> Any:
    """Return an integer's place in a table. The last place stands for all that are outside of it."""
    return np.minimum((item.astype(np.int64) - low).astype(np.uint64), span + np.uint64(1)).astype(np.int64)


def marked(a: Any, low: Any, span: Any) -> Any:
    """Make a table that says which integers of a range are in the vector."""
    table = np.zeros(int(span) + 2, np.bool_)
    for item in a:
        put_at(table, _slot(item, low, span), np.True_)
    return table


@routine()
def _mark_among(found: Any, keys: Any, tests: Any) -> None:
    """Set the flags, which start clear, of the keys that equal one of the tests."""
    number = _common(keys, tests).type
    if len(tests) * np.dtype(number).itemsize > _FEW and np.dtype(number).kind != "f":
        low, span = span_of(tests)
        if span < 8 * (len(keys) + len(tests)):
            table = marked(tests, low, span)
            for i, key in enumerate(keys):
                put_at(found, i, item_at(table, _slot(key, low, span)))
            return
    if len(tests) <= _FEW:
        for start in range(0, len(keys), _BLOCK):
            flags, block = found[start : start + _BLOCK], keys[start : start + _BLOCK].astype(number)
            for test in tests:
                for i, key in enumerate(block):
                    put_at(flags, i, item_at(flags, i) | (key == number(test)))
    elif len(keys) <= _FEW:
        for i, key in enumerate(keys):
            found[i] = np.any(tests == key)
    else:
        ordered = np.sort(tests)
        for i, rank in enumerate(_ranks(keys, ordered[:-1], False)):
            put_at(found, i, number(ordered[rank]) == number(keys[i]))


@routine(np.isin)
def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Any:
    x, tests = scalar_or_array(element), np.asarray(test_elements)
    if np.result_type(x.dtype, tests.dtype).kind == "f" and "f" not in (x.dtype.kind, tests.dtype.kind):
        refuse("No integer type holds both.")
    if np.isscalar(x):
        return np.asarray(np.any(tests == x) != bool(invert))
    found = np.zeros(x.shape, np.bool_)
    _mark_among(found.ravel(), np.ravel(x), np.ravel(tests))
    if invert:
        np.logical_not(found, found)
    return found


def interpolated(x: Any, j: Any, xp: Any, fp: Any, left: Any, right: Any) -> Any:
    """Interpolate at `x`, which the jth point is the last not to exceed."""
    n = len(xp)
    if x != x:
        return x if n > 1 else np.float64(fp[0])
    if x > np.float64(xp[n - 1]):
        return right
    if j < 0:
        return left
    x0, y0 = np.float64(xp[j]), np.float64(fp[j])
    if j == n - 1 or x0 == x:
        return y0
    x1, y1 = np.float64(xp[j + 1]), np.float64(fp[j + 1])
    slope = (y1 - y0) / (x1 - x0)
    y = _multiply_add(slope, x - x0, y0)
    if y != y:  # an infinity at one end may leave the other of use
        y = _multiply_add(slope, x - x1, y1)
    return y0 if y != y and y0 == y1 else y


def _interpolate_sorted(keys: Any, xp: Any, fp: Any, left: Any, right: Any, out: Any) -> None:
    """Interpolate at rising keys. Those that lie strictly between the same two points share a slope."""
    i, j = 0, np.int64(-1)
    while i < len(keys):
        x = np.float64(keys[i])
        if j + 2 < len(xp) and x < np.float64(item_at(xp, j + 2)):
            j += np.int64(np.float64(item_at(xp, j + 1)) <= x)
        else:
            j = _bisect(x, xp, True) - 1
        put_at(out, i, interpolated(x, j, xp, fp, left, right))
        i += 1
        if i < len(keys) and 0 <= j < len(xp) - 1 and np.float64(keys[i]) < (end := np.float64(xp[j + 1])):
            x0, y0 = np.float64(xp[j]), np.float64(fp[j])
            slope = (np.float64(fp[j + 1]) - y0) / (end - x0)
            while i < len(keys) and x0 < (x := np.float64(item_at(keys, i))) < end:
                if (y := _multiply_add(slope, x - x0, y0)) != y:
                    break
                put_at(out, i, y)
                i += 1


@routine(np.interp)
def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    x, xp, fp = scalar_or_array(x), _vector(xp), _vector(fp)
    if "c" in (x.dtype.kind, xp.dtype.kind, fp.dtype.kind):
        refuse("Only real numbers are interpolated natively.")
    if len(xp) != len(fp):
        raise ValueError("fp and xp are not of the same length.")
    if len(xp):
        low, high = np.float64(fp[0] if left is None else left), np.float64(fp[-1] if right is None else right)
    elif np.size(x) == 0 and _INTERPOLATES_NOTHING:
        low = high = np.float64(0)
    else:
        raise ValueError("array of sample points is empty")
    if np.ndim(x) == 0:
        return interpolated(np.float64(x), _bisect(np.float64(x), xp, True) - 1, xp, fp, low, high)
    keys, out = np.ravel(x), np.empty(x.shape)
    results = out.ravel()
    if len(keys) > _BATCH and np.all(keys[:-1] <= keys[1:]):
        _interpolate_sorted(keys, xp, fp, low, high, results)
        return out
    for i, rank in enumerate(_ranks(keys.astype(np.float64), xp, True)):
        put_at(results, i, interpolated(np.float64(item_at(keys, i)), rank - 1, xp, fp, low, high))
    return out


@routine(np.bincount)
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    x, length = _vector(x), operator.index(minlength)
    if x.dtype.kind not in ("b", "i", "u"):
        refuse("It counts integers.")
    if length < 0:
        raise ValueError("'minlength' must not be negative")
    if len(x):
        if x.astype(np.int64).min() < 0:
            raise ValueError("'list' argument must have no negative elements")
        length = max(length, min(int(x.max()), 1 << 62) + 1)
    if weights is None:
        counts = np.zeros(length, np.int64)
        for item in x:
            counts[int(item)] += 1
        return counts
    weights, totals = _vector(weights), np.zeros(length)
    if len(weights) != len(x):
        raise ValueError("The weights and list don't have the same length.")
    for i, item in enumerate(x):
        totals[int(item)] += weights[i]
    return totals


@routine()
def _even_edges(a: Any, count: int, ends: Any) -> Any:
    if count < 1:
        raise ValueError("`bins` must be positive, when an integer")
    if ends is None:
        low, high = (float(a.min()), float(a.max())) if a.size else (0.0, 1.0)
    else:
        first, last = ends
        if isinstance(first, np.float32) or isinstance(last, np.float32):
            refuse("The range must not be of float32.")
        low, high = float(first), float(last)
    if low > high:
        raise ValueError("max must be larger than min in range parameter.")
    if not (np.isfinite(low) and np.isfinite(high)):
        raise ValueError(f"range of [{low}, {high}] is not finite")
    margin = 0.5 if low == high else 0.0
    edges = np.linspace(low - margin, high + margin, count + 1)
    if not np.all(edges[:-1] < edges[1:]):
        raise ValueError(f"Too many bins for data range. Cannot create {count} finite-sized bins.")
    return edges


def _count_evenly(a: Any, edges: Any, counts: Any) -> None:
    """Count items in bins of equal width. Each item's bin is estimated, and then corrected by the edges."""
    low, high, last = edges[0], edges[-1], len(counts) - 1
    for item in np.ravel(a):
        x = np.float64(item)
        if low <= x <= high:
            k = min(int((x - low) / (high - low) * len(counts)), last)
            k -= int(x < edges[k])
            counts[k + int(k != last and x >= edges[k + 1])] += 1


@routine(np.histogram)
def histogram(a: Any, bins: Any = 10, range: Any = None) -> Any:
    a = np.asarray(a)
    if not (a.dtype == np.float64 or a.dtype.kind in ("i", "u")) or not isinstance(bins, (int, np.integer)):
        refuse("Only float64 and integers are counted natively, in bins of one width.")
    edges = _even_edges(a, operator.index(bins), range)
    counts = np.zeros(len(edges) - 1, np.int64)
    _count_evenly(a, edges, counts)
    return counts, edges


@routine(np.argwhere)
def argwhere(a: Any) -> Any:
    if np.ndim(a) == 0:
        refuse("It needs an axis.")
    return np.stack(np.nonzero(a)).T
