"""Arrays that are made of other arrays: joined, split, repeated, rolled and picked from."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from hussar.library.numpy.ordering import empty_as_voted, no_votes, voted
from hussar.library.numpy.support import (
    ANY_KIND,
    along,
    as_tuple,
    axes_of,
    axis_of,
    fold,
    is_constant,
    put_at,
    refuse,
    resized,
    routine,
    scalar_or_array,
)
from hussar.library.primitives import item_at

_FEW_REPEATS = 7
_STRIP = 512  # elements


@routine()
def _measured(state: Any, part: Any, shaped: Any, model: Any, axis: int, how: Any) -> Any:
    x = shaped(part, how)
    if x.ndim != len(model):
        raise ValueError("all the input arrays must have same number of dimensions")
    if resized(x.shape, axis) != resized(model, axis):
        raise ValueError("all the input array dimensions except for the concatenation axis must match exactly")
    return state[0] + x.shape[axis], np.result_type(state[1], x.dtype), voted(state[2], x)


@routine()
def _placed(start: int, part: Any, shaped: Any, out: Any, axis: int, how: Any) -> Any:
    x = shaped(part, how)
    stop = start + x.shape[axis]
    out[along(axis, slice(start, stop))] = x
    return stop


@routine()
def _joined(parts: Any, axis: int, shaped: Any, how: Any) -> Any:
    """Concatenate the parts along an axis. `shaped(part, how)` is the array that a part stands for."""
    if len(parts) == 0:
        raise ValueError("need at least one array to concatenate")
    first = shaped(parts[0], how)
    if first.ndim == 0:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = axis_of(axis, first.ndim)
    start = (0, first.dtype, no_votes(parts, first))
    length, dtype, votes = fold(_measured, start, parts, shaped, first.shape, axis, how)
    out = empty_as_voted(votes, first, resized(first.shape, axis, length), dtype)
    fold(_placed, 0, parts, shaped, out, axis, how)
    return out


@routine()
def _through(part: Any, function: Any) -> Any:
    return function(part)


@routine()
def _layer(part: Any, how: Any) -> Any:
    x, (axis, shape) = np.asarray(part), how
    if x.shape != shape:
        raise ValueError("all input arrays must have the same shape")
    return np.expand_dims(x, axis)


@routine()
def _column(part: Any) -> Any:
    x = np.asarray(part)
    return np.atleast_2d(x).T if x.ndim < 2 else x


@routine(np.concatenate, also=ANY_KIND)
def concatenate(arrays: Any, /, axis: Any = 0) -> Any:
    if axis is None:
        return _joined(arrays, 0, _flattened, None)
    return _joined(arrays, axis, _through, np.asarray)


@routine()
def _flattened(part: Any, how: None) -> Any:
    if np.isscalar(part):
        refuse("Whether a number gives way to the arrays' dtype depends on the version of NumPy.")
    return _in_line(part)


@routine(np.stack, also=ANY_KIND)
def stack(arrays: Any, axis: int = 0) -> Any:
    if len(arrays) == 0:
        raise ValueError("need at least one array to stack")
    return _joined(arrays, axis, _layer, (axis, np.shape(arrays[0])))


@routine(np.vstack, also=ANY_KIND)
def vstack(tup: Any) -> Any:
    return _joined(tup, 0, _through, np.atleast_2d)


@routine(np.hstack, also=ANY_KIND)
def hstack(tup: Any) -> Any:
    if len(tup) == 0:
        raise ValueError("need at least one array to concatenate")
    return _joined(tup, 0 if np.ndim(tup[0]) < 2 else 1, _through, np.atleast_1d)


@routine(np.dstack, also=ANY_KIND)
def dstack(tup: Any) -> Any:
    return _joined(tup, 2, _through, np.atleast_3d)


@routine(np.column_stack, also=ANY_KIND)
def column_stack(tup: Any) -> Any:
    return _joined(tup, 1, _through, _column)


@routine()
def _in_line(part: Any) -> Any:
    """Flatten as `np.ravel` does, but without making a strided vector contiguous."""
    return np.asarray(part) if np.ndim(part) == 1 else np.ravel(part)


@routine(np.append, also=ANY_KIND)
def append(arr: Any, values: Any, axis: Any = None) -> Any:
    if axis is None and np.ndim(arr) > 1:  # which is not flattened first, as that may take a copy
        a, rest = np.asarray(arr), _in_line(values)
        out = np.empty(a.size + len(rest), np.result_type(a.dtype, rest.dtype))
        out[: a.size].reshape(a.shape)[...] = a
        out[a.size :] = rest
        return out
    if axis is None:
        return _joined((arr, values), 0, _through, _in_line)
    return concatenate((arr, values), axis)


@routine()
def _pieces(a: Any, cuts: Any, axis: int, equal: bool) -> Any:
    if not isinstance(a, np.ndarray) or a.ndim == 0:
        refuse("It needs an array with an axis.")
    axis, cuts = axis_of(axis, a.ndim), scalar_or_array(cuts)
    if cuts.dtype.kind not in ("i", "u") or np.ndim(cuts) > 1:
        refuse("It takes a number of sections, or the indices to cut at.")
    pieces, start, n = [], 0, a.shape[axis]
    if np.ndim(cuts) == 0:
        count = int(cuts)
        if equal and n % count:
            raise ValueError("array split does not result in an equal division")
        if count <= 0:
            raise ValueError("number sections must be larger than 0.")
        for k in range(count - 1):
            stop = start + n // count + (k < n % count)
            pieces.append(a[along(axis, slice(start, stop))])
            start = stop
    else:
        for cut in cuts:
            pieces.append(a[along(axis, slice(start, int(cut)))])
            start = int(cut)
    pieces.append(a[along(axis, slice(start, n))])
    return pieces


@routine(np.split, also=ANY_KIND)
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    return _pieces(ary, indices_or_sections, axis, True)


@routine(np.array_split, also=ANY_KIND)
def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> Any:
    return _pieces(ary, indices_or_sections, axis, False)


@routine(np.vsplit, also=ANY_KIND)
def vsplit(ary: Any, indices_or_sections: Any) -> Any:
    if np.ndim(ary) < 2:
        raise ValueError("vsplit only works on arrays of 2 or more dimensions")
    return _pieces(ary, indices_or_sections, 0, True)


@routine(np.hsplit, also=ANY_KIND)
def hsplit(ary: Any, indices_or_sections: Any) -> Any:
    return _pieces(ary, indices_or_sections, min(np.ndim(ary) - 1, 1), True)


@routine(np.delete, also=ANY_KIND)
def delete(arr: Any, obj: Any, axis: Any = None) -> Any:
    if isinstance(obj, bool) or not isinstance(obj, (int, np.integer)) or np.ndim(arr) == 0:
        refuse("Only one index is deleted natively.")
    a = _in_line(arr) if axis is None else np.asarray(arr)
    axis = 0 if axis is None else axis_of(axis, a.ndim)
    n = a.shape[axis]
    if not -n <= int(obj) < n:
        raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {n}")
    k = int(obj) % n
    out = np.empty_like(a, order="A", shape=resized(a.shape, axis, n - 1))
    out[along(axis, slice(k))] = a[along(axis, slice(k))]
    out[along(axis, slice(k, None))] = a[along(axis, slice(k + 1, None))]
    return out


@routine()
def _flipped(a: Any, axis: int) -> Any:
    return a[along(axis, slice(None, None, -1))]


@routine(np.flip, also=ANY_KIND)
def flip(m: Any, axis: Any = None) -> Any:
    a = np.asarray(m)
    if axis is None:
        return a[(slice(None, None, -1),) * a.ndim]
    return fold(_flipped, a[...], axes_of(axis, a.ndim))


@routine(np.flipud, also=ANY_KIND)
def flipud(m: Any) -> Any:
    if np.ndim(m) < 1:
        raise ValueError("Input must be >= 1-d.")
    return flip(m, 0)


@routine(np.fliplr, also=ANY_KIND)
def fliplr(m: Any) -> Any:
    if np.ndim(m) < 2:
        raise ValueError("Input must be >= 2-d.")
    return flip(m, 1)


@routine()
def _roll_into(out: Any, a: Any, shift: int, axis: int) -> None:
    n = a.shape[axis]
    k = shift % max(n, 1)
    out[along(axis, slice(k, None))] = a[along(axis, slice(n - k))]
    out[along(axis, slice(k))] = a[along(axis, slice(n - k, None))]


@routine(np.roll, also=ANY_KIND)
def roll(a: Any, shift: int, axis: Any = None) -> Any:
    a = np.asarray(a)
    if axis is None and a.ndim != 1:
        out = np.empty(a.shape, a.dtype)
        _roll_into(out.ravel(), a.ravel(), operator.index(shift), 0)
    else:
        out = np.empty_like(a)
        _roll_into(out, a, operator.index(shift), 0 if axis is None else axis_of(axis, a.ndim))
    return out


@routine()
def _multiplied(a: Any, times: int, axis: int, whole: bool) -> Any:
    """Repeat either the whole array or each item along the axis."""
    if times < 0:
        raise ValueError("negative dimensions are not allowed")
    n = a.shape[axis]
    out = np.empty(resized(a.shape, axis, n * times), a.dtype)
    split = resized(a.shape, axis, times, n) if whole else resized(a.shape, axis, n, times)
    if not whole and a.ndim == 1 and not is_constant(times) and times <= _FEW_REPEATS:  # too few for an inner loop
        columns = out.reshape(split)
        for start in range(0, n, _STRIP):
            for column in range(times):
                columns[start : start + _STRIP, column] = a[start : start + _STRIP]
        return out
    # Rows that are copied several times are gathered once.
    rows = np.ascontiguousarray(a) if whole or axis < a.ndim - 1 else a
    out.reshape(split)[...] = np.expand_dims(rows, axis if whole else axis + 1)
    return out


@routine(np.repeat, method="repeat", also=ANY_KIND)
def repeat(a: Any, repeats: Any, axis: Any = None) -> Any:
    a = np.ravel(a) if axis is None else np.atleast_1d(a)
    axis = 0 if axis is None else axis_of(axis, a.ndim)
    counts, n = scalar_or_array(repeats), a.shape[axis]
    if counts.dtype.kind not in ("i", "u") or counts.dtype == np.uint64 or np.ndim(counts) > 1:
        refuse("The repeats must be an integer, or one for each item.")
    if np.ndim(counts) == 0:
        return _multiplied(a, int(counts), axis, False)
    if len(counts) == 1:
        return _multiplied(a, int(counts[0]), axis, False)
    if len(counts) != n:
        raise ValueError("operands could not be broadcast together")
    total = 0
    for count in counts:
        if count < 0:
            raise ValueError("repeats may not contain negative values.")
        if count > (1 << 62) - total:
            raise ValueError("array is too big")
        total += int(count)
    out, end = np.empty(resized(a.shape, axis, total), a.dtype), 0
    for i in range(n):
        for _ in range(counts[i]):
            out[along(axis, end)] = a[along(axis, i)]
            end += 1
    return out


@routine()
def _tiled(state: Any, times: int) -> Any:
    a, axis = state
    return _multiplied(a, times, axis, True), axis + 1


@routine(np.tile, also=ANY_KIND)
def tile(A: Any, reps: Any) -> Any:
    a, times = np.asarray(A), as_tuple(reps)
    if len(times) == 0:
        return np.copy(a)
    a = a[(None,) * (len(times) - a.ndim) + (...,)]
    return fold(_tiled, (a, a.ndim - len(times)), times)[0]


@routine(np.take, method="take", also=ANY_KIND)
def take(a: Any, indices: Any, axis: Any = None) -> Any:
    a, places = np.ravel(a) if axis is None else np.atleast_1d(a), scalar_or_array(indices)
    axis = 0 if axis is None else axis_of(axis, a.ndim)
    if places.dtype.kind not in ("i", "u") or places.dtype == np.uint64:
        refuse("The indices must be integers.")
    if a.ndim == 2 and axis == 0 and np.ndim(places) == 1 and 2 <= a.shape[1] <= 4:
        return _short_rows(a, places)
    return a[along(axis, places)].copy()


@routine()
def _short_rows(a: Any, places: Any) -> Any:
    """Take rows of two to four elements, for which a loop would cost more than the copy."""
    width = a.shape[1]
    out = np.empty((len(places), width), a.dtype)
    for i in range(len(places)):
        row, copy = a[places[i]], out[i]
        put_at(copy, 0, item_at(row, 0))
        put_at(copy, 1, item_at(row, 1))
        put_at(copy, width - 2, item_at(row, width - 2))
        put_at(copy, width - 1, item_at(row, width - 1))
    return out
