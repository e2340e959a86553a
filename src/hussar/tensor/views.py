"""Broadcasting, slicing, transposing and reshaping. A view of a computed array computes from views of its leaves."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL
from hussar.tensor.builder import TensorBuilder, known
from hussar.tensor.graph import Fill, Items, Map, Node, Ramp, Shape, dense_strides, inputs_first, is_small
from hussar.tuples import NamedTuple


class Axis(NamedTuple):
    """An axis of a view, which steps along the `source` axis of the array, or along none."""

    length: Value
    source: int | None = None
    step: Value | int = 1


def broadcast_length(b: TensorBuilder, x: Value, y: Value) -> tuple[Value, Value]:
    """Emit the length that both stretch to, and whether they can."""
    if known(y) is not None and known(x) is None:
        x, y = y, x
    length = b.pick(b.fold(ops.EQ, x, 1), y, x) if known(y) != 1 else x
    return length, stretches(b, y, length)


def stretches(b: TensorBuilder, length: Value, to: Value) -> Value:
    same = b.fold(ops.EQ, length, to)
    return same if known(same) else b.fold(ops.OR, same, b.fold(ops.EQ, length, 1))


def stretched_strides(b: TensorBuilder, ramp: Ramp, shape: Shape) -> list[Value]:
    """Emit a ramp's strides for a shape that it broadcasts to."""
    added = len(shape) - len(ramp.shape)
    strides = [b.word(0)] * added
    for own, length, stride in zip(ramp.shape, shape[added:], ramp.strides, strict=True):
        if own is not length and known(own) in (None, 1):
            stride = b.word(0) if known(own) else b.pick(b.fold(ops.EQ, own, length), stride, 0)
        strides.append(stride)
    return strides


def slice_axis(
    b: TensorBuilder, length: Value, start: Value | None, stop: Value | None, step: Value
) -> tuple[Value, Value]:
    """Emit the first index and the number of indices, as Python's `slice.indices` has them. The step is not zero."""
    back = b.fold(ops.LT, step, 0)
    lowest = b.pick(back, -1, 0)
    highest = b.fold(ops.ADD, length, lowest)

    def clipped(bound: Value) -> Value:
        if known(bound) == 0 == known(lowest):
            return bound
        negative = b.fold(ops.LT, bound, 0)
        return b.pick(
            negative, b.fold(ops.SMAX, b.fold(ops.ADD, bound, length), lowest), b.fold(ops.SMIN, bound, highest)
        )

    first = clipped(start) if start else b.pick(back, highest, lowest)
    end = clipped(stop) if stop else b.pick(back, lowest, highest)
    span = b.fold(ops.SUB, b.pick(back, first, end), b.pick(back, end, first))
    if not (start or stop) and known(step) is not None:
        span = length
    elif span is not length:
        span = b.fold(ops.SMAX, span, 0)
    stride = b.pick(back, b.fold(ops.SUB, 0, step), step)
    count = b.fold(ops.UDIV, b.fold(ops.ADD, span, b.fold(ops.SUB, stride, 1)), stride)
    return first, count


def view(b: TensorBuilder, node: Node, starts: Sequence[Value], axes: Sequence[Axis], layout: str = "A") -> Node:
    """Make a view whose first element has the index `starts`. `layout` is the view's, if the node is in memory."""
    shape = tuple([axis.length for axis in axes])
    views: dict[Node, Node] = {}
    for each in inputs_first([node]):
        own = shape if each is node else _own_shape(b, each, node.shape, axes)
        if isinstance(each, Map):
            views[each] = each.over(own, [views[x] for x in each.inputs])
        elif isinstance(each, Fill):
            views[each] = Fill(each.element, own, each.item)
        elif isinstance(each, Items) and (picked := _picked(b, each, starts, axes, own)):
            views[each] = picked
        else:
            ramp = each.spilled(b) if isinstance(each, Items) else each
            assert isinstance(ramp, Ramp)
            old = stretched_strides(b, ramp, node.shape)
            strides = [b.word(0) if source is None else b.fold(ops.MUL, old[source], step) for _, source, step in axes]
            kept = layout if each is node and ramp is each else "A"
            strides = strides if kept == "A" else dense_strides(b, own, ramp.element.size, kept)
            views[each] = ramp.moved(own, b.offset(ramp.data, starts, old), strides, kept)
    if node.ranks is not None:
        views[node].ranks = [b.word(0) if axis.source is None else node.ranks[axis.source] for axis in axes]
    return views[node]


def _own_shape(b: TensorBuilder, node: Node, whole: Shape, axes: Sequence[Axis]) -> Shape:
    """Return the view's shape, with 1 for each axis that the node is known not to vary along."""
    padded = (b.word(1),) * (len(whole) - len(node.shape)) + node.shape
    return tuple([b.word(1) if source is None or known(padded[source]) == 1 else n for n, source, _ in axes])


def _picked(b: TensorBuilder, node: Items, starts: Sequence[Value], axes: Sequence[Axis], shape: Shape) -> Items | None:
    if not is_small(shape) or any(known(b.word(x)) is None for x in (*starts, *[axis.step for axis in axes])):
        return None
    items = []
    for index in indices_of(b, shape):
        at = list(starts)
        for k, (_, source, step) in zip(index, axes, strict=True):
            if source is not None:
                at[source] = b.offset(at[source], [k], [b.word(step)])
        items.append(item_of(node, at))
    return Items(b, node.element, shape, items)


def item_of(node: Items, index: Sequence[Value]) -> object:
    """Get the item at a constant index of a broadcast shape. An index out of bounds belongs to code that never runs."""
    number = 0
    for k, length in zip(index[len(index) - len(node.shape) :], node.shape, strict=True):
        number = number * known(length) + known(k) % known(length)
    return node.items[number]


def indices_of(b: TensorBuilder, shape: Shape) -> list[list[Value]]:
    """List the indices of a known shape, in C order."""
    return [list(map(b.word, index)) for index in itertools.product(*[range(known(length)) for length in shape])]


def rearranged(b: TensorBuilder, node: Node, sources: Sequence[int | None], layout: str = "A") -> Node:
    """Make a view with these of the node's axes, and a new one for each None. Any others are taken at index 0."""
    axes = [Axis(b.word(1)) if source is None else Axis(node.shape[source], source) for source in sources]
    return view(b, node, [b.word(0)] * len(node.shape), axes, layout)


def is_dense(b: TensorBuilder, array: Ramp, layout: str) -> Value:
    """Test whether the array is contiguous in this layout, as NumPy's flags have it."""
    if array.layout == layout:
        return b.const(BOOL, 1)
    fits = has_strides(b, array, dense_strides(b, array.shape, array.element.size, layout))
    return b.fold(ops.OR, fits, b.fold(ops.EQ, b.product(array.shape), 0))


def is_aligned(b: TensorBuilder, array: Ramp) -> Value:
    """Test whether C code may read the array: each stride is whole elements, and each address whole parts of one."""
    odd = b.fold(ops.AND, array.data, array.element.type.size - 1)
    for stride in array.strides if array.layout == "A" else ():
        odd = b.fold(ops.OR, odd, b.fold(ops.AND, stride, array.element.size - 1))
    return b.fold(ops.EQ, odd, 0)


def has_strides(b: TensorBuilder, array: Ramp, wanted: Sequence[Value]) -> Value:
    """Test whether the array has these strides along each axis whose length is not 1."""
    axes = zip(array.shape, array.strides, wanted, strict=True)
    return b.all_of(b.fold(ops.OR, b.fold(ops.EQ, n, 1), b.fold(ops.EQ, x, y)) for n, x, y in axes)


def reshaped_strides(b: TensorBuilder, array: Ramp, shape: Shape) -> tuple[list[Value], Value]:
    """Emit the strides that give the same elements in C order under a shape of the same size, and whether any do.

    The old axes fall into runs that step evenly. Each run must start where a new axis does.
    """
    spans = dense_strides(b, shape, 1, "C")  # elements in one step of each new axis
    strides = dense_strides(b, shape, array.element.size, "C")
    possible, span, even = b.const(BOOL, 1), b.word(1), b.word(array.element.size)
    for length, stride in zip(array.shape[::-1], array.strides[::-1], strict=True):
        counts = b.fold(ops.LT, 1, length)
        starts = b.fold(ops.AND, counts, b.fold(ops.NE, stride, even))
        aligned = b.any_of(b.fold(ops.EQ, each, span) for each in spans)
        possible = b.fold(ops.AND, possible, b.pick(starts, aligned, b.const(BOOL, 1)))
        for axis, each in enumerate(spans):
            own = b.fold(ops.MUL, stride, b.fold(ops.UDIV, each, b.fold(ops.SMAX, span, 1)))
            strides[axis] = b.pick(b.fold(ops.AND, starts, b.fold(ops.LE, span, each)), own, strides[axis])
        even = b.pick(counts, b.fold(ops.MUL, stride, length), even)
        span = b.fold(ops.MUL, span, length)
    return strides, b.fold(ops.OR, possible, b.fold(ops.EQ, span, 0))
