"""Selection by arrays of indices."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import State, TensorBuilder
from hussar.tensor.graph import WORD, Item, Map, Node, Ramp, Shape, Strided
from hussar.tensor.loops import each
from hussar.tensor.views import rearranged


def farthest(b: TensorBuilder, indices: Node, length: Value) -> tuple[Value, Value]:
    """Return whether all indices are in bounds, counting negative ones from the end, and an index that is not."""

    def note(items: list[Item], state: State) -> State:
        return [b.op(ops.UMAX, state[0], b.op(ops.ADD, items[0], length))]

    (most,) = each(b, [indices], [b.word(0)], note)
    return b.fold(ops.ULT, most, b.fold(ops.MUL, length, 2)), b.fold(ops.SUB, most, length)


def addresses(b: TensorBuilder, array: Strided, indices: dict[int, Node], common: Shape, place: int) -> Node:
    """Address the elements that the indices select along their axes. Their `common` shape goes at `place`."""
    others = [axis for axis in range(len(array.shape)) if axis not in indices]

    def spread(values: Sequence[Value], middle: Sequence[Value]) -> list[Value]:
        return [*[values[axis] for axis in others[:place]], *middle, *[values[axis] for axis in others[place:]]]

    shape = spread(array.shape, common)
    node: Node = (
        Ramp(shape, array.data, spread(array.strides, [b.word(0)] * len(common)), "A")
        if others
        else Ramp((), array.data, (), "A")
    )
    for axis, index in indices.items():
        if after := len(others) - place:
            index = rearranged(b, index, [*range(len(index.shape)), *[None] * after])
        node = Map("index", WORD, shape, [node, index], partial(_advance, b, array.shape[axis], array.strides[axis]))
    return node


def _advance(b: TensorBuilder, length: Value, stride: Value, address: Value, index: Value) -> Value:
    """Move the address by an index. That has been checked, but another thread may have changed it since."""
    wrapped = b.op(ops.ADD, index, b.op(ops.AND, b.op(ops.ASHR, index, 63), length))
    return b.offset(address, [b.op(ops.UMIN, wrapped, b.op(ops.SUB, length, 1))], [stride])
