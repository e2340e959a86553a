"""`reduce`, `accumulate`, `outer` and `at` of the common ufuncs."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.numpy.folds import applied_at, has_index_arrays, reduced
from hussar.library.numpy.support import axis_of, refuse, routine


def _reduce(ufunc: np.ufunc, reduction: Any) -> None:
    @routine(ufunc.reduce)
    def reduce(array: Any, /, axis: Any = 0, *, keepdims: bool = False) -> Any:
        return reduction(array, axis, keepdims=keepdims)


def _accumulate(ufunc: np.ufunc, running: Any) -> None:
    @routine(ufunc.accumulate)
    def accumulate(array: Any, /, axis: int = 0) -> Any:
        if np.ndim(array) == 0:
            raise TypeError("cannot accumulate on a scalar")
        axis = axis_of(axis, np.ndim(array))
        if running is not None:
            return running(array, axis)
        out = ufunc(array, array)  # a copy, in the order of a ufunc's result
        lanes = np.moveaxis(out, axis, -1)
        for index in np.ndindex(lanes.shape[:-1]):
            lane = lanes[index]
            for i in range(1, len(lane)):
                lane[i] = ufunc(lane[i - 1], lane[i])
        return out


def _outer(ufunc: np.ufunc) -> None:
    @routine(ufunc.outer)
    def outer(a: Any, b: Any, /) -> Any:
        return ufunc(np.asarray(a)[(...,) + (None,) * np.ndim(b)], np.asarray(b))


def _reduce_in_order(ufunc: np.ufunc) -> None:
    identity = ufunc.identity

    @routine(ufunc.reduce)
    def reduce(array: Any, /, axis: Any = 0) -> Any:
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "iub" or (axis is not None and array.ndim > 2):
            refuse("It needs integers, and a result of at most one axis.")
        if isinstance(axis, tuple):
            refuse("It needs one axis, or None.")
        return reduced(ufunc, array, axis, array.dtype, np.int64(identity), True)


def _at(ufunc: np.ufunc) -> None:
    @routine(ufunc.at)
    def at(a: Any, indices: Any, b: Any, /) -> None:
        if not isinstance(a, np.ndarray) or not has_index_arrays(a, indices):
            refuse("It needs an array of integers for each axis.")
        applied_at(ufunc, a, indices, np.asarray(b))


_METHODS: dict[np.ufunc, tuple[Any, Any]] = {
    np.add: (np.sum, np.cumsum),
    np.multiply: (np.prod, np.cumprod),
    np.minimum: (np.min, None),
    np.maximum: (np.max, None),
    np.fmin: (np.nanmin, None),
    np.fmax: (np.nanmax, None),
}
for _ufunc, (_reduction, _running) in _METHODS.items():
    _reduce(_ufunc, _reduction)
    _accumulate(_ufunc, _running)
_reduce(np.logical_and, np.all)
_reduce(np.logical_or, np.any)
for _ufunc in (*_METHODS, np.subtract, np.divide, np.equal, np.not_equal, np.less, np.greater):
    _outer(_ufunc)
_BITWISE = (np.bitwise_and, np.bitwise_or, np.bitwise_xor)
for _ufunc in _BITWISE:
    _reduce_in_order(_ufunc)
for _ufunc in (*_METHODS, *_BITWISE, np.subtract, np.logical_and, np.logical_or):
    _at(_ufunc)
