"""The type of NumPy's arrays. Each `Array` exists once, so arrays also compare with `is`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from hussar.errors import CompileError
from hussar.ir import types as ir
from hussar.tuples import NamedTuple
from hussar.types.core import (
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT32,
    INT64,
    NP_BOOL,
    UINT8,
    UINT16,
    UINT32,
    UINT64,
    DType,
    Joiner,
    Number,
    Type,
)
from hussar.types.encoded import ScalarType, encoded_as

VIEW_OR_COPY = 2  # a value of `Array.view`
ELEMENTS = (NP_BOOL, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64, FLOAT32, FLOAT64, COMPLEX64, COMPLEX128)
MAX_DIMENSION = 1 << 56  # every dimension of an array is below this

_BY_DTYPE = {(element.kind[0], element.bits // 8): element for element in ELEMENTS}


class Order(NamedTuple):
    """What is known of how an array lies in memory. It says nothing of an axis whose length is 1.

    `axes` go from the largest stride to the smallest. If that is `certain`, each stride also exceeds the reach of the
    axes after it, so any slice has the same order. Otherwise it is a guess that only chooses the order of loops.
    """

    axes: tuple[int, ...]
    certain: bool
    distinct: bool  # whether no two elements can share a byte

    @property
    def is_c(self) -> bool:
        return self.certain and list(self.axes) == sorted(self.axes)

    def of_view(self, sources: Sequence[int | None]) -> Order:
        """Return the order of a view that steps along these of the axes, and has a new one for each None."""
        kept = [sources.index(axis) for axis in self.axes if axis in sources]
        if kept == sorted(kept):
            axes = list(range(len(sources)))
        elif kept == sorted(kept, reverse=True):
            axes = list(range(len(sources)))[::-1]
        else:
            axes = [axis for axis, source in enumerate(sources) if source is None] + kept
        return Order(tuple(axes), self.certain or len(kept) < 2, self.distinct or not kept)


class Array(Type):
    """The type of an array. `layout` is "C" or "F" if contiguous, else "A". `writable` is None if paths differ in it.

    A `view` is a part or another shape of an array. That too is None where it depends on the path, or `VIEW_OR_COPY`
    if the array is then a new one, and so cannot be an argument.

    Its parts are the address of its data, each dimension, each stride in bytes (for layout "A" only), whether it is
    writable (if the type does not say), and its owner: the address of a borrowed array object, or that of a counted
    block plus 1, or 0 if it is in a frame.
    """

    __slots__ = ("dtype", "layout", "ndim", "order", "view", "writable")
    _all: ClassVar[dict[tuple[object, ...], Array]] = {}
    dtype: DType
    ndim: int
    layout: str
    writable: bool | None
    view: int | None
    order: Order

    def __new__(
        cls,
        dtype: DType,
        ndim: int,
        layout: str,
        writable: bool | None,
        view: int | None = False,
        order: Order | None = None,
    ) -> Array:
        if layout != "A":
            order = Order(tuple(range(ndim))[:: -1 if layout == "F" else 1], True, True)
        elif order is None:
            order = Order(tuple(range(ndim)), ndim < 2, not ndim)
        key = (dtype, ndim, layout, writable, view, order)
        self = cls._all.get(key)
        if self is None:
            self = cls._all[key] = super().__new__(cls)
            self.dtype, self.ndim, self.layout, self.writable, self.view, self.order = key
        return self

    python_class = np.ndarray
    children = ()

    @property
    def scalar(self) -> ScalarType:
        """The type that reading an element gives."""
        return self.dtype.scalar

    @property
    def element(self) -> Number:
        """The same, for an operation that takes only numbers, and so refuses any other array."""
        return self.dtype.number

    @property
    def parts(self) -> tuple[ir.Type, ...]:
        axes = (ir.I64,) * (self.ndim * (2 if self.layout == "A" else 1))
        flag = (ir.BOOL,) if self.writable is None else ()
        return (ir.I64, *axes, *flag, ir.I64)

    @property
    def owner_mask(self) -> int:
        return 1 << len(self.parts) - 1

    holds_references = True

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        arrays = [a for a in types if isinstance(a, Array) and a.dtype == self.dtype and a.ndim == self.ndim]
        if len(arrays) < len(types):
            return None
        layout = self.layout if all(a.layout == self.layout for a in arrays) else "A"
        writable = self.writable if all(a.writable is self.writable for a in arrays) else None
        view = self.view if all(a.view is self.view for a in arrays) else None
        orders = [a.order for a in arrays]
        axes = min(order.axes for order in orders)  # C order if any has it
        certain = all(order.certain and order.axes == axes for order in orders)
        order = Order(axes, certain, all(order.distinct for order in orders))
        return Array(self.dtype, self.ndim, layout, writable, view, order)

    def __reduce__(self) -> tuple[Any, ...]:
        return Array, (self.dtype, self.ndim, self.layout, self.writable, self.view, self.order)

    def __str__(self) -> str:
        axes = [":"] * self.ndim
        if axes and self.layout != "A":
            axes[-1 if self.layout == "C" else 0] = "::1"
        return f"{'readonly ' if self.writable is False else ''}{self.dtype.name}[{', '.join(axes) or '()'}]"


def scalar_of(dtype: np.dtype[Any]) -> ScalarType:
    """Return the type of a dtype's elements."""
    return encoded_as(dtype) or element_of(dtype)


def element_of(dtype: np.dtype[Any]) -> Number:
    """Return the type of a dtype's elements, which must be numbers."""
    element = _BY_DTYPE.get((dtype.kind, dtype.itemsize))
    if element is None:
        raise CompileError(
            f"dtype {dtype} is not supported", "Use bool, an integer dtype, float32, float64, complex64 or complex128."
        )
    if not dtype.isnative:
        raise CompileError(f"dtype {dtype} has a foreign byte order", f"Convert it with .astype('{element.name}').")
    return element
