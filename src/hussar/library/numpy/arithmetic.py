"""Differences, norms, averages, comparisons and triangles, as expressions that fuse with their caller's."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from hussar.library.numpy.ordering import ordered_as_copy
from hussar.library.numpy.support import (
    along,
    as_tuple,
    axis_of,
    refuse,
    routine,
    scalar_or_array,
)


@routine()
def _differences(a: Any, axis: int) -> Any:
    later, earlier = a[along(axis, slice(1, None))], a[along(axis, slice(-1))]
    return later != earlier if a.dtype.kind == "b" else later - earlier


@routine(np.diff, also="mMf")
def diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    a = np.asarray(a)
    if a.ndim == 0:
        refuse("It needs an axis.")
    if n == 0:
        return a
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    axis = axis_of(axis, a.ndim)
    result = _differences(a, axis)
    if operator.index(n) > 1:
        for _ in range(n - 1):
            result = _differences(result, axis)
    return result


@routine(np.cross)
def cross(a: Any, b: Any) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError("At least one array has zero dimension")
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise ValueError("incompatible dimensions for cross product (in compiled code the dimension must be 3)")
    if a.ndim == b.ndim == 1:
        return np.array((a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]))
    a0, a1, a2, b0, b1, b2 = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.ascontiguousarray(np.stack((a1 * b2 - a2 * b1, a2 * b0 - a0 * b2, a0 * b1 - a1 * b0), -1))


@routine()
def _inexact(x: Any) -> Any:
    return x if x.dtype.kind in ("f", "c") else x.astype(np.float64)


@routine(np.linalg.norm)
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x = _inexact(np.asarray(x))
    axes = x.ndim if axis is None else len(as_tuple(axis))
    if (ord is None and (axis is None or axes in (1, 2))) or (axes == 2 and ord == "fro") or (axes == 1 and ord == 2):
        squares = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
        return np.sqrt(np.sum(squares, axis, keepdims=keepdims))
    if axes != 1:
        refuse("Of the norms of a matrix, only Frobenius's is native.")
    sizes, order = np.abs(x), float(ord + 0)
    if order == 1 or (order == math.inf and x.size == 0):
        return np.sum(sizes, axis, keepdims=keepdims)
    if order == math.inf:
        return np.max(sizes, axis, keepdims=keepdims)
    if order == -math.inf:
        return np.min(sizes, axis, keepdims=keepdims)
    if order == 0:
        return np.sum(x != 0, axis, sizes.dtype, keepdims=keepdims)
    return np.sum(sizes**order, axis, keepdims=keepdims) ** (1 / sizes.dtype.type(order))


@routine(np.average)
def average(a: Any, axis: Any = None, weights: Any = None) -> Any:
    a = np.asarray(a)
    if weights is None:
        mean = a.mean(axis)
        if np.size(mean) == 0:  # NumPy goes on to work out the weight of each
            raise ZeroDivisionError("division by zero")
        return mean
    w = np.asarray(weights)
    dtype = np.result_type(_inexact(a).dtype, w.dtype)
    if axis is None:
        if a.shape != w.shape:
            raise TypeError("Axis must be specified when shapes of a and weights differ.")
    else:
        axis = axis_of(axis, a.ndim)
        if w.shape != (a.shape if w.ndim == a.ndim else (a.shape[axis],)):
            raise ValueError("Shape of weights must be consistent with shape of a along specified axis.")
        if w.ndim != a.ndim:
            w = w[(None,) * axis + (...,) + (None,) * (a.ndim - axis - 1)]
    scale = w.sum(axis, dtype)
    if np.any(scale == 0):
        raise ZeroDivisionError("Weights sum to zero, can't be normalized")
    return np.sum(a.astype(dtype) * w.astype(dtype), axis) / scale


@routine(np.cov)
def cov(m: Any, y: Any) -> Any:
    u, v = np.asarray(m), np.asarray(y)
    if u.ndim != 1 or v.ndim != 1 or "c" in (u.dtype.kind, v.dtype.kind):
        refuse("Only two real vectors are compared natively.")
    if len(u) != len(v):
        raise ValueError("all the input array dimensions except for the concatenation axis must match exactly")
    u, v = u.astype(np.float64), v.astype(np.float64)
    u, v = u - u.mean(), v - v.mean()
    shared = np.sum(u * v)
    return np.array(((np.sum(u * u), shared), (shared, np.sum(v * v)))) * (1 / np.float64(max(len(u) - 1, 0)))


@routine(np.corrcoef)
def corrcoef(x: Any, y: Any) -> Any:
    c = cov(x, y)
    deviations = np.sqrt(np.diagonal(c))
    return np.clip(c / deviations[:, None] / deviations, -1.0, 1.0)


@routine(np.array_equal, also="mMf")
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    x, y = np.asarray(a1), np.asarray(a2)
    if x.ndim != y.ndim or x.shape != y.shape:
        return False
    return bool(np.all((x == y) | (np.isnan(x) & np.isnan(y)) if equal_nan else x == y))


@routine()
def _operand(x: Any) -> Any:
    """Convert anything but a scalar to an array. A Python number stays weakly typed."""
    return x if np.isscalar(x) else np.asarray(x)


@routine(np.isclose)
def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    x, y = _operand(a), _operand(b) if np.iscomplexobj(b) else _operand(b) * 1.0
    close = np.less_equal(abs(x - y), _operand(atol) + _operand(rtol) * abs(y)) & np.isfinite(y) | (x == y)
    return close | (np.isnan(x) & np.isnan(y)) if equal_nan else close


@routine(np.allclose)
def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    return bool(np.all(isclose(a, b, rtol, atol, equal_nan)))


@routine(np.nan_to_num)
def nan_to_num(x: Any, *, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    x = scalar_or_array(x)
    if x.dtype.kind == "c":
        refuse("Only real numbers are replaced natively.")
    if x.dtype.kind != "f":
        return x if np.isscalar(x) else np.copy(x)
    number, limits = x.dtype.type, np.finfo(x.dtype)
    high, low = number(limits.max if posinf is None else posinf), number(limits.min if neginf is None else neginf)
    finite = np.where(x == math.inf, high, np.where(x == -math.inf, low, x))
    return scalar_or_array(ordered_as_copy(np.where(np.isnan(x), number(nan), finite), x))


@routine(np.trace, method="trace")
def trace(a: Any, offset: int = 0) -> Any:
    return np.diagonal(a, offset).sum(-1)


@routine(np.diag)
def diag(v: Any, k: int = 0) -> Any:
    v, k = np.asarray(v), operator.index(k)
    if v.ndim == 2:
        return np.diagonal(v, k)
    if v.ndim != 1:
        raise ValueError("Input must be 1- or 2-d.")
    out = np.zeros((len(v) + abs(k), len(v) + abs(k)), v.dtype)
    for i, item in enumerate(v):
        out[i + max(-k, 0), i + max(k, 0)] = item
    return out


@routine()
def _triangle(m: Any, k: int, relation: Any) -> Any:
    if m.ndim == 0:
        refuse("It needs an axis.")
    rows, columns = np.arange(m.shape[-min(m.ndim, 2)]), np.arange(m.shape[-1])
    return np.where(relation(columns - rows[:, None], operator.index(k)), m, m.dtype.type(0))


@routine(np.triu)
def triu(m: Any, k: int = 0) -> Any:
    return _triangle(np.asarray(m), k, operator.ge)


@routine(np.tril)
def tril(m: Any, k: int = 0) -> Any:
    return _triangle(np.asarray(m), k, operator.le)
