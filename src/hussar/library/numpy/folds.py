"""`reduce`, `reduceat` and `at` of any function of numbers, which each routine here takes as its first argument.

Axes may be known only at run time. An array is therefore viewed with three: those before the axis, it, and the rest.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.site import Site, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.operands import bad_axis, type_of
from hussar.library.numbers.representation import as_element, as_index
from hussar.library.numpy.support import as_tuple, check_writable, fold, refuse, routine
from hussar.library.primitives import primitive
from hussar.library.subscripts import checked_index
from hussar.tensor.assign import overlaps
from hussar.tensor.graph import Strided
from hussar.types.arrays import Array
from hussar.types.core import BOOL, INT, NONE, TupleOf


@primitive
def _counted(site: Site, axis: Operand, ndim: Operand) -> Operand:
    """Return the axis as counted from the front."""

    def emit(e: Emitter, axis: Value, ndim: Value) -> Value:
        forward = e.select(e.binary(ops.LT, axis, 0), e.binary(ops.ADD, axis, ndim), axis)
        e.require(e.binary(ops.ULT, forward, ndim), bad_axis(count), axis)
        return forward

    count = value_of(ndim)
    return site.compute(INT, emit, as_index(site, axis), ndim)


@primitive
def _with_length(site: Site, shape: Operand, axis: Operand, length: Operand) -> Operand:
    def emit(e: Emitter, shape: tuple[Value, ...], axis: Value, length: Value) -> tuple[Value, ...]:
        return tuple([e.select(e.binary(ops.EQ, axis, n), length, own) for n, own in enumerate(shape)])

    return site.compute(shape.type.widened(), emit, shape, axis, length)


@primitive
def _without(site: Site, shape: Operand, axes: Operand, count: Operand) -> Operand:
    """Leave out `count` of the lengths, whose places are the ones in the mask `axes`."""

    def emit(e: Emitter, shape: tuple[Value, ...], axes: Value, count: Value) -> tuple[Value, ...]:
        kept, place = [e.word(0)] * left, e.word(0)
        for n, length in enumerate(shape):
            stays = e.binary(ops.EQ, e.binary(ops.AND, axes, 1 << n), 0)
            kept = [e.select(e.all_of([stays, e.binary(ops.EQ, place, k)]), length, x) for k, x in enumerate(kept)]
            place = e.select(stays, e.binary(ops.ADD, place, 1), place)
        return tuple(kept)

    left = max(len(site.items(shape)) - value_of(count), 0)
    return site.compute(TupleOf((INT,) * left), emit, shape, axes, count)


@primitive
def _item_of(site: Site, array: Operand, number: Operand) -> Operand:
    """Cast a number to the array's element type, as C does."""
    return as_element(site, number, type_of(array).element, wraps=True)


def _in_three(array: Any, axis: int) -> Any:
    before = after = 1
    for k, length in enumerate(array.shape):
        before *= length if k < axis else 1
        after *= length if k > axis else 1
    return np.ascontiguousarray(array).reshape(before, array.shape[axis], after)


def _fold(function: Any, items: Any, first: int, stop: int, out: Any, place: int, start: Any) -> None:
    """Combine `items[:, first:stop]` along their second axis, into `out[:, place]`."""
    for i in range(items.shape[0]):
        row, lanes = out[i, place], items[i, first + (start is None) : stop]
        for k in range(len(row)):
            row[k] = _item_of(out, items[i, first, k] if start is None else start)
        if len(row) == 1:
            total = row[0]
            for item in lanes[:, 0]:
                total = _item_of(out, function(total, item))
            row[0] = total
        else:
            for lane in lanes:
                for k in range(len(row)):
                    row[k] = _item_of(out, function(row[k], lane[k]))


@routine()
def _along(function: Any, array: Any, axis: int, dtype: Any, start: Any) -> Any:
    """Reduce one axis to the length 1."""
    items = _in_three(array, axis)
    if start is None and items.shape[1] == 0:
        raise ValueError("zero-size array to reduction operation which has no identity")
    out = np.empty((items.shape[0], 1, items.shape[2]), dtype)
    _fold(function, items, 0, items.shape[1], out, 0, start)
    return out.reshape(_with_length(array.shape, axis, 1))


@routine()
def _marked(axes: int, axis: int, ndim: int) -> int:
    if axes >> _counted(axis, ndim) & 1:
        raise ValueError("duplicate value in 'axis'")
    return axes | 1 << _counted(axis, ndim)  # type: ignore[no-any-return]


@routine()
def reduced(function: Any, array: Any, axis: Any, dtype: Any, start: Any, reorderable: bool) -> Any:
    """Reduce the axes. Without a `start`, each result begins as its first item."""
    if not reorderable and (array.ndim if axis is None else len(as_tuple(axis))) > 1:
        raise ValueError("this reduction operation is not reorderable, so at most one axis may be specified")
    if axis is None or (array.ndim == 0 and not isinstance(axis, tuple)):
        if axis is not None:
            _counted(axis, 1)
        return _along(function, array.ravel(), 0, dtype, start)[0]
    if len(as_tuple(axis)) == 0:
        return _along(function, array.reshape(1, array.size), 0, dtype, start).reshape(array.shape)[()]
    axes = fold(_marked, 0, as_tuple(axis), array.ndim)
    last = _counted(as_tuple(axis)[0], array.ndim)
    if len(as_tuple(axis)) == 1:
        out = _along(function, array, last, dtype, start)
    else:
        out = np.ascontiguousarray(array).astype(dtype)
        for k in range(array.ndim):
            if axes >> k & 1 and k != last:
                if start is not None and array.shape[k] == 0:
                    out = np.empty(_with_length(_with_length(out.shape, k, 1), last, 0), dtype)
                else:
                    out = _along(function, out, k, dtype, None)
        out = _along(function, out, last, dtype, start)
    return out.reshape(_without(array.shape, axes, len(as_tuple(axis))))[()]


@routine()
def reduced_at(function: Any, array: Any, indices: Any, axis: int, dtype: Any, out: Any) -> Any:
    if array.ndim == 0 or indices.ndim != 1 or indices.dtype.kind not in "iu":
        refuse("It needs an array with an axis, and a vector of integers as indices.")
    axis = _counted(axis, array.ndim)
    items = _in_three(array, axis)
    count = items.shape[1]
    result = np.empty((items.shape[0], len(indices), items.shape[2]), dtype)
    for k in range(len(indices)):
        first, stop = int(indices[k]), int(indices[k + 1]) if k + 1 < len(indices) else count
        if not 0 <= first < count:
            raise IndexError(f"index {first} out-of-bounds in reduceat [0, {count})")
        _fold(function, items, first, max(stop, first + 1), result, k, None)
    shaped = result.reshape(_with_length(array.shape, axis, len(indices)))
    if out is None:
        return shaped
    if out.shape != shaped.shape:
        raise ValueError("the output of reduceat does not have the shape of the result")
    out[...] = shaped
    return out


@primitive
def has_index_arrays(site: Site, array: Operand, index: Operand) -> Operand:
    """Tell whether the index is an array of integers for each axis."""
    types = index.type.items if isinstance(index.type, TupleOf) else (index.type,)
    fitting = [isinstance(type, Array) and type.element.kind in ("int", "uint") for type in types]
    return constant(0 < len(types) == type_of(array).ndim and all(fitting))


@primitive
def _each(site: Site, function: Operand, items: Operand, *rest: Operand) -> Operand:
    """Apply a routine to each item of a tuple."""
    return pack([site.apply(function.type.value, item, *rest) for item in site.items(items)])  # type: ignore[attr-defined]


@routine()
def _spread(values: Any, shape: Any) -> Any:
    """Broadcast the values, and return them as a vector."""
    return np.broadcast_to(values, shape).ravel()


@routine()
def _apart(values: Any, target: Any) -> Any:
    """Return a vector that stores in the target cannot change."""
    return values.copy() if _may_overlap(values, target) else values


@primitive
def _may_overlap(site: Site, x: Operand, y: Operand) -> Operand:
    return site.compute(BOOL, lambda e, x, y: overlaps(e, x, y, False), x, y)


@routine()
def _at(values: Any, k: int) -> Any:
    return values[k]


@routine()
def _both(x: Any, y: Any) -> Any:
    return np.logical_or(x, y)


@primitive
def _check_index(site: Site, array: Operand, index: Operand) -> Operand:
    def emit(e: Emitter, array: Strided, *index: Value) -> None:
        for axis, each in enumerate(index):
            checked_index(e, array, axis, each)

    return site.compute(NONE, emit, array, *[as_index(site, x) for x in site.items(index)])


@routine()
def applied_at(function: Any, array: Any, index: Any, *others: Any) -> None:
    """Apply the function in place at each index, however often that occurs. A bad index leaves the array as it was."""
    check_writable(array)
    if not has_index_arrays(array, index):
        places = np.asarray(np.arange(array.size).reshape(array.shape)[index])
        values = _each(_apart, _each(_spread, others, places.shape), array)
        for k, place in enumerate(places.flat):
            array.flat[place] = _item_of(array, function(array.flat[place], *_each(_at, values, k)))
        return
    given = index if isinstance(index, tuple) else (index,)
    shape = np.shape(fold(_both, given[0], given[1:]))
    indices = _each(_apart, _each(_spread, given, shape), array)
    values = _each(_apart, _each(_spread, others, shape), array)
    for k in range(len(indices[0])):
        _check_index(array, _each(_at, indices, k))
    for k in range(len(indices[0])):
        place = _each(_at, indices, k)
        array[place] = _item_of(array, function(array[place], *_each(_at, values, k)))
