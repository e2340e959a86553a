"""The NumPy functions that take more under Numba than the library's forms do, and Numba's own `cross2d`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import Handler, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.operands import as_array, flag_of, integers_of, is_given, type_of
from hussar.library.numpy.searching import interpolated
from hussar.library.numpy.support import refuse, routine, scalar_or_array
from hussar.numba.special import cross2d
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Strided
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.core import NONE, text_type

_NEAR = 8  # points, within which NumPy looks before it searches them all
_OUTSIDE = ErrorTemplate(ValueError, ("as_strided() would reach outside of the array that it is given",))


@routine()
def _in_space(vectors: Any) -> Any:
    """Give vectors of the plane a third component of 0."""
    out = np.zeros((*vectors.shape[:-1], 3), vectors.dtype)
    out[..., : vectors.shape[-1]] = vectors
    return out


@routine()
def _cross(a: Any, b: Any) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if a.shape[-1] == 3 and b.shape[-1] == 3:
        return np.cross(a, b)
    if a.shape[-1] not in (2, 3) or b.shape[-1] not in (2, 3):
        raise ValueError("Incompatible dimensions for cross product (dimension must be 2 or 3)")
    if a.shape[-1] == b.shape[-1]:
        raise ValueError("Dimensions for both inputs is 2. Use numba.np.extensions.cross2d().")
    return np.cross(_in_space(a), _in_space(b))


@routine()
def _cross2d(a: Any, b: Any) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        refuse("It takes vectors, or arrays of them.")
    if a.shape[-1] != 2 or b.shape[-1] != 2:
        raise ValueError("Incompatible dimensions for 2D cross product (dimension must be 2 for both inputs)")
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def _near(key: float, points: Any, guess: int) -> int:
    """Find the last point that does not exceed the key, with the comparisons that NumPy makes, in its order."""
    count = len(points)
    if key > points[count - 1] or key < points[0]:
        return count if key > points[count - 1] else -1
    if count <= 4:
        k = 1
        while k < count and key >= points[k]:
            k += 1
        return k - 1
    guess = max(min(guess, count - 3), 1)
    if key < points[guess]:
        if not key < points[guess - 1]:
            return guess - 1
        low, high = guess - _NEAR if guess > _NEAR and key >= points[guess - _NEAR] else 0, guess - 1
    elif key < points[guess + 1] or key < points[guess + 2]:
        return guess if key < points[guess + 1] else guess + 1
    else:
        low, high = guess + 2, guess + _NEAR if guess < count - _NEAR - 1 and key < points[guess + _NEAR] else count
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if key >= points[middle] else (low, middle)
    return low - 1


@routine()
def _interp(x: Any, xp: Any, fp: Any) -> Any:
    """Interpolate as Numba does even between points that are out of order, where each search depends on the last."""
    keys, points, values = scalar_or_array(x), np.asarray(xp), np.asarray(fp)
    if points.ndim != 1 or values.ndim != 1 or "c" in (keys.dtype.kind, points.dtype.kind, values.dtype.kind):
        refuse("It needs real numbers, and two vectors.")
    if len(points) != len(values) or len(points) == 0:
        raise ValueError("fp and xp must have one length, which is not 0")
    left, right = np.float64(values[0]), np.float64(values[-1])
    if np.ndim(keys) == 0:
        return interpolated(np.float64(keys), _near(np.float64(keys), points, 0), points, values, left, right)
    if _NEAR * keys.size > len(points) and np.all(points[:-1] <= points[1:]):
        return np.interp(keys, points, values)
    out, place = np.empty(keys.shape), 0
    for k, key in enumerate(keys.flat):
        if key == key:
            place = _near(np.float64(key), points, place)
        out.flat[k] = interpolated(np.float64(key), place, points, values, left, right)
    return out


def _preferring(own: object, count: int, key: object, site: Site, /, *given: Operand, **keywords: Operand) -> Operand:
    """Apply a routine of this file to the arguments that Numba takes, and leave any others to the library."""
    if len(given) == count and not keywords:
        start = len(site.steps)
        try:
            return site.apply(own, *given)
        except CompileError:
            del site.steps[start:]
    return site.apply(key, *given, **keywords)


def _of_truth(key: object, site: Site, a: Operand, /) -> Operand:
    """Take None or a string as NumPy does: as one element, of which only the truth matters here."""
    return site.apply(key, site.truth(a) if a.type == NONE or text_type(a.type) else a)


def _reach(e: Emitter, shape: Any, strides: Any) -> tuple[Value, Value]:
    """Emit the least and the greatest offset of an element. It raises if they overflow."""
    low = high = e.word(0)
    for length, stride in zip(shape, strides, strict=True):
        last = e.checked(ops.CHECKED_MUL, e.binary(ops.SMAX, e.binary(ops.SUB, length, 1), 0), stride, _OUTSIDE)
        low = e.binary(ops.ADD_SAT, low, e.binary(ops.SMIN, last, 0))
        high = e.binary(ops.ADD_SAT, high, e.binary(ops.SMAX, last, 0))
    return low, high


def _as_strided(
    site: Site,
    x: Operand,
    shape: Operand | None = None,
    strides: Operand | None = None,
    *,
    writeable: Operand | None = None,
) -> Operand:
    type = type_of(x := as_array(site, x))
    lengths = integers_of(site, shape if shape and is_given(shape) else site.apply(".shape", x))
    steps = integers_of(site, strides if strides and is_given(strides) else site.apply(".strides", x))
    if len(lengths) != len(steps):
        raise NotApplicable("It needs a stride for each axis.")

    def emit(e: Emitter, array: Strided, lengths: tuple[Value, ...], steps: tuple[Value, ...]) -> Strided:
        e.require(e.all_of([e.binary(ops.ULT, length, MAX_DIMENSION) for length in lengths]), _OUTSIDE)
        e.checked_size(lengths, array.element.size)
        (low, high), (least, most) = _reach(e, lengths, steps), _reach(e, array.shape, array.strides)
        inside = [e.binary(ops.LE, least, low), e.binary(ops.LE, high, most), e.fold(ops.NE, e.product(array.shape), 0)]
        e.require(e.any_of([e.all_of(inside), e.fold(ops.EQ, e.product(lengths), 0)]), _OUTSIDE)
        return array.moved(lengths, array.data, steps, "A")

    writable = type.writable if flag_of(site, writeable, True) else False
    return site.compute(Array(type.dtype, len(steps), "A", writable, True), emit, x, pack(lengths), pack(steps))


HANDLERS: dict[object, Handler] = {
    np.cross: partial(_preferring, _cross, 2, np.cross),
    np.interp: partial(_preferring, _interp, 3, np.interp),
    cross2d: lambda site, *operands, **keywords: site.apply(_cross2d, *operands, **keywords),
    as_strided: _as_strided,
    **{key: partial(_of_truth, key) for key in (np.argwhere, np.flatnonzero)},
}
