"""Looking values up in arrays, and counting them."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from hussar.library.numbers.multiply_add import multiply_add
from hussar.library.numpy.support import (
    pick,
    refuse,
    routine,
    scalar_or_array,
)
from hussar.library.primitives import item_at

_INTERPOLATES_NOTHING = np.lib.NumpyVersion(np.__version__) >= "2.5.0"
_multiply_add = multiply_add("INTERP")


@routine()
def _each(function: Any, dtype: Any, x: Any, *rest: Any) -> Any:
    """Apply `function(item, *rest)` to a scalar, or to each item of an array."""
    if np.isscalar(x):
        return dtype(function(x, *rest))
    out = np.empty(x.shape, dtype)
    results = out.ravel()
    for i, item in enumerate(x.flat):
        results[i] = function(item, *rest)
    return out


@routine()
def _rank(x: Any, a: Any, right: bool) -> Any:
    """Count the items that come before `x`. NaN is last."""
    number = np.result_type(a.dtype, x.dtype).type
    if np.iscomplexobj(number(0)):
        refuse("Only real numbers are searched natively.")
    key, low, high = number(x), np.int64(0), np.int64(len(a))
    while low < high:
        middle = (low + high) >> 1
        item = number(item_at(a, middle))
        before = (item <= key) | (key != key) if right else (item < key) | ((key != key) & (item == item))
        low, high = pick(before, middle + 1, low), pick(before, high, middle)
    return low


@routine()
def _vector(x: Any) -> Any:
    a = np.asarray(x)
    if a.ndim != 1:
        refuse("It needs an array with one axis.")
    return a


@routine(np.searchsorted, method="searchsorted")
def searchsorted(a: Any, v: Any, side: str = "left") -> Any:
    if side not in ("left", "right"):
        refuse("The side must be 'left' or 'right'.")
    return _each(_rank, np.int64, scalar_or_array(v), _vector(a), side == "right")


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
        return _each(_rank, np.int64, x, bins, not right)
    return len(bins) - _each(_rank, np.int64, x, bins[::-1], not right)


@routine()
def _is_among(x: Any, ordered: Any, invert: bool) -> Any:
    k = _rank(x, ordered, False)
    return bool(k < len(ordered) and ordered[k] == x) != invert


@routine(np.isin)
def isin(element: Any, test_elements: Any, *, invert: bool = False) -> Any:
    x, tests = scalar_or_array(element), np.asarray(test_elements)
    if np.result_type(x.dtype, tests.dtype).kind == "f" and "f" not in (x.dtype.kind, tests.dtype.kind):
        refuse("No integer type holds both.")
    if np.isscalar(x):
        return np.asarray(np.any(tests == x) != bool(invert))
    return _each(_is_among, np.bool_, x, np.sort(tests, None), bool(invert))


def _interpolated(item: Any, xp: Any, fp: Any, left: Any, right: Any) -> Any:
    x, n = np.float64(item), len(xp)
    if x != x:
        return x if n > 1 else np.float64(fp[0])
    if x > np.float64(xp[n - 1]):
        return right
    j = _rank(x, xp, True) - 1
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
    return _each(_interpolated, np.float64, x, xp, fp, low, high)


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
    for item in a.flat:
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
