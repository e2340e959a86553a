"""Stores a graph's elements in an array, as if all were computed before the first is stored.

The loop writes straight to the array if no leaf overlaps it, other than element for element. If one may, the same
loop is aimed at a temporary, which is then copied.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL
from hussar.tensor.builder import TensorBuilder, known
from hussar.tensor.graph import Map, Node, Strided, dense_strides, inputs_first, is_small
from hussar.tensor.loops import in_registers, materialise, store_all
from hussar.tensor.views import stretched_strides


def assign(b: TensorBuilder, target: Strided, node: Node) -> None:
    """The node broadcasts to the target's shape."""
    b.add_graph("assignment", node)
    if is_small(node.shape):
        node = in_registers(b, node)
    element, layout = target.element, "F" if target.layout == "F" else "C"
    clash = _overlaps(b, target, node, in_step=True)
    if known(clash) == 0:
        store_all(b, target.addresses(), element, node, layout, apart=True)
        return
    data, owner = b.either(clash, lambda: b.allocate(target.shape, element.size), lambda: [target.data, b.word(0)])
    strides = dense_strides(b, target.shape, element.size, layout)
    if target.layout == "A":
        strides = [b.pick(clash, *pair) for pair in zip(strides, target.strides, strict=True)]
    first = target.moved(target.shape, data, strides, target.layout)
    store_all(b, first.addresses(), element, node, layout, apart=True)

    def copy_back() -> None:
        store_all(b, target.addresses(), element, first, layout, apart=True)
        b.release(owner)

    b.when(clash, copy_back)


def scatter(b: TensorBuilder, target: Strided, addresses: Node, node: Node) -> None:
    """The addresses lie anywhere in the target. Where two are equal, the later element stays."""
    b.add_graph("scatter", node)
    clash = b.any_of(_overlaps(b, target, each, in_step=False) for each in (addresses, node))

    def by_copies() -> list[Value]:
        copies = [materialise(b, each, "C") for each in (addresses, node)]
        store_all(b, copies[0], target.element, copies[1])
        for copy in copies:
            b.release(copy.owner)
        return []

    def directly() -> list[Value]:
        store_all(b, addresses, target.element, node)
        return []

    b.either(clash, by_copies, directly, rare=True)


def _overlaps(b: TensorBuilder, target: Strided, root: Node, in_step: bool) -> Value:
    """Whether the graph may read what a store has changed. `in_step`: stores go to the index that is being read."""
    tests: list[Value] = []
    extent: list[Value] = []
    for node in inputs_first([root]):
        leaf = node.reads if isinstance(node, Map) else node
        if not isinstance(leaf, Strided) or _are_apart(b, leaf, target):
            continue
        shifted = b.const(BOOL, 1)
        if in_step and leaf is node and leaf.element.size == target.element.size:
            ours, theirs = [leaf.data, *stretched_strides(b, leaf, target.shape)], [target.data, *target.strides]
            shifted = b.any_of(b.fold(ops.NE, *pair) for pair in zip(ours, theirs, strict=True))
        if leaf is not target or leaf is not node or not in_step:
            low, high = extent = extent or _extent(b, target)
            start, end = _extent(b, leaf)
            tests.append(b.all_of([shifted, b.fold(ops.LT, start, high), b.fold(ops.LT, low, end)]))
    return b.any_of(tests)


def _are_apart(b: TensorBuilder, x: Strided, y: Strided) -> bool:
    entry = b.function.blocks[0].params
    unique = [owner in b.fresh for owner in (x.owner, y.owner)]
    return x.owner is not y.owner and (all(unique) or (any(unique) and (x.owner in entry or y.owner in entry)))


def _extent(b: TensorBuilder, array: Strided) -> list[Value]:
    """The lowest address, and the one after the highest. Of an empty array they mean nothing."""
    if array.layout != "A":
        return [array.data, b.fold(ops.ADD, array.data, b.product([*array.shape, array.element.size]))]
    low, high = array.data, b.fold(ops.ADD, array.data, array.element.size)
    for length, stride in zip(array.shape, array.strides, strict=True):
        reach = b.fold(ops.MUL, b.fold(ops.SUB, length, 1), stride)
        below = b.word(0) if (known(stride) or -1) > 0 else b.fold(ops.SMIN, reach, 0)
        low, high = b.fold(ops.ADD, low, below), b.fold(ops.ADD, high, b.fold(ops.SUB, reach, below))
    return [low, high]
