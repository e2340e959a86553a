"""Converts between an array in memory and the IR values that `hussar.types.core.parts` lists for it."""

from __future__ import annotations

from collections.abc import Iterator

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL
from hussar.tensor.builder import TensorBuilder
from hussar.tensor.graph import Element, Strided, dense_strides
from hussar.types.core import MAX_DIMENSION, Array


def assembled_array(b: TensorBuilder, type: Array, element: Element, parts: Iterator[Value], bounded: bool) -> Strided:
    """Take an array's parts from the iterator. `bounded` tells the optimiser that no dimension is large."""
    data, *shape = [next(parts) for _ in range(1 + type.ndim)]
    if bounded:
        shape = [b.op(ops.INSIDE, length, MAX_DIMENSION) for length in shape]
    is_strided = type.layout == "A"
    strides = [next(parts) for _ in shape] if is_strided else dense_strides(b, shape, element.size, type.layout)
    writable = next(parts) if type.writable is None else None
    return Strided(element, shape, data, strides, type.layout, next(parts), writable)


def parts_of_array(array: Strided, type: Array) -> list[Value]:
    strides = array.strides if type.layout == "A" else ()
    words = [array.data, *array.shape, *strides]
    if type.writable is None:
        assert array.writable
        words.append(array.writable)
    return [*words, array.owner]


def is_writable(b: TensorBuilder, array: Strided, type: Array) -> Value:
    if type.writable is not None:
        return b.const(BOOL, type.writable)
    assert array.writable
    return array.writable
