"""Small linear systems, where a call of NumPy would take far longer than the arithmetic.

The method is LAPACK's, elimination with partial pivoting. A matrix that is large, or so near to singular that the
order of the roundings could matter, still goes to NumPy, which also raises all the errors.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hussar.library.numpy.support import call_numpy, refuse, routine

_LARGEST = 8  # rows
_LEAST_PIVOT = 1e-4  # as a part of the largest element
_RANGE = 1e30  # of the largest element, either way from 1, within which no product of pivots overflows


def _eliminate(a: Any, b: Any) -> float:
    """Overwrite `b` with the solution, and return the determinant, or 0 if the pivots are too poor."""
    n, largest, determinant = len(a), 0.0, 1.0
    for item in a.flat:
        if not math.isfinite(item):
            return 0.0
        largest = max(largest, abs(float(item)))
    if not 1 / _RANGE < largest < _RANGE:
        return 0.0
    for k in range(n):
        best = k
        for i in range(k + 1, n):
            if abs(a[i, k]) > abs(a[best, k]):
                best = i
        pivot = a[best, k]
        if abs(pivot) < _LEAST_PIVOT * largest:
            return 0.0
        determinant *= float(pivot if best == k else -pivot)
        if best != k:
            _swap(a, k, best)
            _swap(b, k, best)
        for i in range(k + 1, n):
            factor = a[i, k] / pivot
            _subtract(a, i, k, factor)
            _subtract(b, i, k, factor)
    for k in range(n - 1, -1, -1):
        for j in range(b.shape[1]):
            total = b[k, j]
            for i in range(k + 1, n):
                total -= a[k, i] * b[i, j]
            b[k, j] = total / a[k, k]
    return determinant


def _swap(a: Any, i: int, k: int) -> None:
    for j in range(a.shape[1]):
        a[i, j], a[k, j] = a[k, j], a[i, j]


def _subtract(a: Any, i: int, k: int, factor: Any) -> None:
    for j in range(a.shape[1]):
        a[i, j] -= factor * a[k, j]


@routine()
def _is_small(a: Any) -> bool:
    if a.ndim != 2 or a.dtype != np.float64:
        refuse("Only one matrix of float64 is solved natively.")
    return bool(a.shape[0] == a.shape[1] <= _LARGEST)


@routine(np.linalg.solve)
def solve(a: Any, b: Any) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if b.ndim not in (1, 2) or b.dtype != np.float64:
        refuse("The right side must be a vector or a matrix of float64.")
    if _is_small(a) and len(a) == len(b) and b.size <= _LARGEST * _LARGEST:
        x = b.copy()
        if _eliminate(a.copy(), x.reshape(len(x), 1 if x.ndim == 1 else x.shape[-1])) and np.all(np.isfinite(x)):
            return x
    return call_numpy(np.linalg.solve, b, a, b)


@routine(np.linalg.inv)
def inv(a: Any) -> Any:
    a = np.asarray(a)
    if _is_small(a):
        x = np.eye(len(a))
        if _eliminate(a.copy(), x):
            return x
    return call_numpy(np.linalg.inv, a, a)


@routine(np.linalg.det)
def det(a: Any) -> Any:
    a = np.asarray(a)
    if _is_small(a) and (determinant := _eliminate(a.copy(), np.empty((len(a), 0)))):
        return np.float64(determinant)
    return call_numpy(np.linalg.det, np.empty(0), a[None])[0]
