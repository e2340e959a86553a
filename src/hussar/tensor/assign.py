"""Stores a graph's elements in an array, as if all were computed before the first is stored.

The loop writes straight to the array if no leaf overlaps it, other than element for element, and it does not overlap
itself. Otherwise the same loop is aimed at a temporary, which is then copied.
"""

from __future__ import annotations

from collections.abc import Sequence

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL
from hussar.tensor.builder import State, TensorBuilder, known
from hussar.tensor.graph import Item, Map, Node, Strided, inputs_first, is_small
from hussar.tensor.loops import Elements, each, in_registers, materialise, store_all
from hussar.tensor.masks import MaskedWalk, chosen_from, unpack, unselected
from hussar.tensor.order import magnitude, ranks_of_copy, strides_in
from hussar.tensor.views import stretched_strides


def assign(
    b: TensorBuilder, target: Strided, node: Node, order: Sequence[int], distinct: bool, changed: Node | None = None
) -> None:
    """Store the node, broadcast to the target's shape. `distinct` says that the target cannot overlap itself.

    `changed` is the mask, if the node is one that `chosen_from` made of it, new elements and the target's own.
    """
    b.add_graph("assignment", node)
    store_assigned(b, target, node, order, distinct, changed)


def store_assigned(
    b: TensorBuilder, target: Strided, node: Node, order: Sequence[int], distinct: bool, changed: Node | None = None
) -> None:
    """Emit an assignment whose graph has been recorded."""

    def store(array: Strided) -> None:
        if not isinstance(changed, Strided) or is_small(target.shape) or b.parallel:
            store_all(b, array.addresses(), element, node, order, apart=True)
            return

        def one_run(start: Value, stop: Value, elements: Elements, state: State) -> State:
            def one(k: Value, root: int) -> State:
                items = elements(k)
                element.store(b, items[1], items[root])
                return ()

            # A lone element is stored without a wait for the old one.
            is_lone = b.either(b.op(ops.EQ, b.op(ops.SUB, stop, start), 1), lambda: elements(start)[:1], lambda: [no])
            return b.either(is_lone[0], lambda: one(start, 3), lambda: b.count(stop, (), lambda k, _: one(k, 2), start))

        no, roots = b.any_of([]), [array.addresses(), node, node.inputs[1]]
        MaskedWalk(b, changed, roots, order, b.op(ops.NOT, clash)).runs((), one_run)

    if is_small(node.shape):
        node = in_registers(b, node)
    element = target.element
    clash = overlaps(b, target, node, in_step=True)
    if not distinct:
        clash = b.any_of([clash, overlaps_itself(b, target)])
    if known(clash) == 0:
        store(target)
        return
    data, owner = b.either(clash, lambda: b.allocate(target.shape, element.size), lambda: [target.data, b.word(0)])
    strides = strides_in(b, target.shape, element.size, order)
    if target.layout == "A":
        strides = [b.pick(clash, *pair) for pair in zip(strides, target.strides, strict=True)]
    first = target.moved(target.shape, data, strides, target.layout)
    store(first)

    def copy_back() -> None:
        if distinct:
            store_all(b, target.addresses(), element, first, order, apart=True)
        else:
            _copy_by_address(b, target, first)
        b.release(owner)

    b.when(clash, copy_back)


def overlaps_itself(b: TensorBuilder, array: Strided) -> Value:
    """Test whether two elements may share a byte. None do if each stride clears all that the smaller ones reach."""
    sizes = [magnitude(b, stride) for stride in array.strides]
    reaches = [b.fold(ops.MUL, b.fold(ops.SUB, n, 1), size) for n, size in zip(array.shape, sizes, strict=True)]
    tests = []
    for axis, size in enumerate(sizes):
        needed = b.word(array.element.size)
        for other, reach in enumerate(reaches):
            if other != axis:
                needed = b.fold(ops.ADD, needed, b.pick(b.fold(ops.LE, sizes[other], size), reach, 0))
        tests.append(b.all_of([b.fold(ops.LT, 1, array.shape[axis]), b.fold(ops.LT, size, needed)]))
    return b.any_of(tests)


def _copy_by_address(b: TensorBuilder, target: Strided, source: Strided) -> None:
    """Copy in NumPy's sequence, which decides what stays in a shared element: upward, the largest stride outermost."""
    ranks = ranks_of_copy(b, target.strides)
    backward = [b.fold(ops.LT, stride, 0) for stride in target.strides]

    def by_rank(values: Sequence[Value]) -> list[Value]:
        ordered = []
        for wanted in range(len(ranks), 0, -1):
            found = values[0]
            for rank, value in zip(ranks[1:], values[1:], strict=True):
                found = b.pick(b.fold(ops.EQ, rank, wanted), value, found)
            ordered.append(found)
        return ordered

    shape = by_rank(target.shape)
    starts = [b.pick(back, b.fold(ops.SUB, n, 1), 0) for back, n in zip(backward, target.shape, strict=True)]

    def upward(array: Strided) -> Strided:
        steps = [b.pick(back, b.fold(ops.SUB, 0, x), x) for back, x in zip(backward, array.strides, strict=True)]
        return array.moved(shape, b.offset(array.data, starts, array.strides), by_rank(steps), "A")

    store_all(b, upward(target).addresses(), target.element, upward(source))


def assign_where(
    b: TensorBuilder, target: Strided, mask: Node, node: Node, order: Sequence[int], distinct: bool
) -> None:
    """Store the node's elements where the mask is true. Vector code stores others again, if that is harmless."""
    element = target.element

    def all_at_once() -> State:
        assign(b, target, chosen_from(b, mask, node, target), order, distinct=True, changed=mask)
        return ()

    def store(items: list[Item], state: State) -> State:
        address, chosen, item = items
        b.when(chosen, lambda: element.store(b, address, item))
        return state

    def one_by_one() -> State:
        fixed = [materialise(b, root, on_stack=True) for root in (mask, node)]
        each(b, [target.addresses(), *fixed], (), store)
        for copy in fixed:
            b.release(copy.owner)
        return ()

    b.either(b.any_of([]) if distinct else overlaps_itself(b, target), one_by_one, all_at_once, rare=True)


def assign_selected(
    b: TensorBuilder, target: Strided, mask: Strided, count: Value, node: Node, order: Sequence[int], distinct: bool
) -> None:
    """Store a vector, broadcast to the count, where the mask is true. One that was selected by it is never packed."""
    if (found := unselected(node)) and found[1].count is count:
        assign_where(b, target, mask, found[0], order, distinct)
        return

    def copied() -> State:
        copy = materialise(b, mask)
        return [copy.data, copy.owner, *copy.strides]

    clash = overlaps(b, target, mask, in_step=False)
    data, owner, *strides = b.either(clash, copied, lambda: [mask.data, b.word(0), *mask.strides], rare=True)
    layout = "C" if mask.layout == "C" else "A"
    unpack(b, target, mask.moved(mask.shape, data, mask.strides if layout == "C" else strides, layout), node, count)
    b.release(owner)


def scatter(b: TensorBuilder, target: Strided, addresses: Node, node: Node) -> None:
    """Store the node at addresses anywhere in the target. Where two are equal, the later element stays."""
    b.add_graph("scatter", node)
    clash = b.any_of(overlaps(b, target, root, in_step=False) for root in (addresses, node))

    def by_copies() -> list[Value]:
        copies = [materialise(b, root) for root in (addresses, node)]
        store_all(b, copies[0], target.element, copies[1])
        for copy in copies:
            b.release(copy.owner)
        return []

    def directly() -> list[Value]:
        store_all(b, addresses, target.element, node)
        return []

    b.either(clash, by_copies, directly, rare=True)


def overlaps(b: TensorBuilder, target: Strided, root: Node, in_step: bool) -> Value:
    """Test whether the graph may read what a store has changed. With `in_step`, stores go to the index being read."""
    tests: list[Value] = []
    ends: list[Value] = []
    for node in inputs_first([root]):
        leaf = node.reads if isinstance(node, Map) else node
        if not isinstance(leaf, Strided) or are_apart(b, leaf, target):
            continue
        shifted = b.const(BOOL, 1)
        if in_step and leaf is node and leaf.element.size == target.element.size:
            ours, theirs = [leaf.data, *stretched_strides(b, leaf, target.shape)], [target.data, *target.strides]
            shifted = b.any_of(b.fold(ops.NE, *pair) for pair in zip(ours, theirs, strict=True))
        if leaf is not target or leaf is not node or not in_step:
            low, high = ends = ends or extent(b, target)
            start, end = extent(b, leaf)
            tests.append(b.all_of([shifted, b.fold(ops.LT, start, high), b.fold(ops.LT, low, end)]))
    return b.any_of(tests)


def are_apart(b: TensorBuilder, x: Strided, y: Strided) -> bool:
    entry = b.function.blocks[0].params
    unique = [owner in b.fresh for owner in (x.owner, y.owner)]
    return x.owner is not y.owner and (all(unique) or (any(unique) and (x.owner in entry or y.owner in entry)))


def extent(b: TensorBuilder, array: Strided) -> list[Value]:
    """Emit the lowest address, and the one after the highest. For an empty array they mean nothing."""
    if array.layout != "A":
        return [array.data, b.fold(ops.ADD, array.data, b.product([*array.shape, array.element.size]))]
    low, high = array.data, b.fold(ops.ADD, array.data, array.element.size)
    for length, stride in zip(array.shape, array.strides, strict=True):
        reach = b.fold(ops.MUL, b.fold(ops.SUB, length, 1), stride)
        below = b.word(0) if (known(stride) or -1) > 0 else b.fold(ops.SMIN, reach, 0)
        low, high = b.fold(ops.ADD, low, below), b.fold(ops.ADD, high, b.fold(ops.SUB, reach, below))
    return [low, high]
