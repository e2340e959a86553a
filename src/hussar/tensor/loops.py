"""Evaluates a graph: one loop nest computes every node that its roots need, each once for an element.

The innermost loop is one block, for the vectoriser. A leaf whose length may be 1 at run time gets a stride that may
be 0, so broadcasting needs no second copy of the loop. Where all leaves may be dense, the lengths are chosen at run
time so that the innermost loop then covers the whole array.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import State, TensorBuilder, known
from hussar.tensor.graph import (
    Element,
    Fill,
    Item,
    Items,
    Map,
    Node,
    Ramp,
    Shape,
    Strided,
    inputs_first,
    is_small,
    known_size,
)
from hussar.tensor.order import Ranks, known_order, layout_of, ranked_strides, strides_in
from hussar.tensor.views import has_strides, indices_of, item_of, stretched_strides

_WORTH_A_THREAD = 1 << 16  # elements
LARGEST_ON_STACK = 1024  # bytes


class Walk:
    """The roots' elements at any index of a shape. `close` frees what it set aside.

    `order` lists the axes as the loops take them, outermost first, and so do `lengths` and the indices of `at`.
    """

    def __init__(
        self, b: TensorBuilder, shape: Shape, roots: Sequence[Node], order: Sequence[int], once: bool = False
    ) -> None:
        self.b = b
        self.shape = shape
        self.roots = roots
        self.order = list(order)
        self.lengths = [shape[axis] for axis in order]
        self.unrolled = once or is_small(shape)  # so there is no loop
        self.nodes = inputs_first(roots, self._is_repeated)
        self.temporaries = {node: materialise(b, node, on_stack=True) for node in self.nodes if self._is_repeated(node)}
        self.leaves: dict[Node, tuple[Ramp, list[Value]]] = {}
        for node in self.nodes:
            if isinstance(leaf := self.temporaries.get(node, node), Ramp):
                self._add_leaf(node, leaf)

    def _add_leaf(self, node: Node, leaf: Ramp) -> None:
        strides = stretched_strides(self.b, leaf, self.shape)
        self.leaves[node] = leaf, [strides[axis] for axis in self.order]

    def _is_repeated(self, node: Node) -> bool:
        """Tell whether a costly element would be computed again and again, as the node is broadcast."""
        if not (isinstance(node, Map) and node.costly) or self.unrolled:
            return False
        return sum(known(n) != 1 for n in node.shape) < sum(known(n) != 1 for n in self.shape)

    def merge(self) -> Walk:
        """Merge the loops into one where the layouts allow. The caller must not need the indices."""
        b, shape = self.b, self.shape
        layout = layout_of(self.order)
        leaves = [leaf for leaf, _ in self.leaves.values() if leaf.shape]
        if len(shape) < 2 or layout == "A" or self.unrolled or any(isinstance(node, Items) for node in self.nodes):
            return self
        if any(leaf.layout != layout or len(leaf.shape) < len(shape) for leaf in leaves):
            return self
        pairs = dict.fromkeys(pair for leaf in leaves for pair in zip(leaf.shape, shape, strict=True))
        if not any(known(own) == 1 and own is not length for own, length in pairs):
            flat = b.all_of(b.fold(ops.EQ, *pair) for pair in pairs)
            if b.parallel and known(flat) is None:  # the outermost length is what is shared out
                return self
            whole = [*[b.word(1)] * (len(shape) - 1), b.product(shape)]
            self.lengths = [b.pick(flat, *pair) for pair in zip(whole, self.lengths, strict=True)]
        return self

    def at(self, index: Sequence[Value]) -> list[Item]:
        b = self.b
        items: dict[Node, Item] = {}
        for node in self.nodes:
            if isinstance(node, Items) and node not in self.leaves:
                if all(known(k) is not None for k in index):
                    items[node] = item_of(node, [index[self.order.index(axis)] for axis in range(len(index))])
                    continue
                self._add_leaf(node, node.spilled(b))
            if node in self.leaves:
                leaf, strides = self.leaves[node]
                address = b.offset(leaf.data, index, strides)
                items[node] = leaf.element.load(b, address) if isinstance(leaf, Strided) else address
            elif isinstance(node, Map):
                items[node] = node.compute(*[items[each] for each in node.inputs])
            elif isinstance(node, Fill):
                items[node] = zero(b, node.element) if node.item is None else node.item
        return [items[root] for root in self.roots]

    def run(self, state: State, body: Callable[[list[Item], State], State]) -> State:
        """Visit every element, and close."""
        if self.unrolled:
            for index in indices_of(self.b, tuple(self.lengths)):
                state = body(self.at(index), state)
        else:
            state = self.b.nest(self.lengths, state, lambda index, state: body(self.at(index), state))
        self.close()
        return state

    def can_share(self) -> bool:
        return self.b.parallel and not self.unrolled and any(known(length) != 1 for length in self.lengths)

    def work(self) -> Value:
        """Estimate how many threads the work is worth."""
        costly = any(isinstance(node, Map) and node.costly for node in self.nodes)
        return self.b.fold(ops.UDIV, self.b.product(self.lengths), _WORTH_A_THREAD // (8 if costly else 1))

    def outermost(self) -> int:
        """Return the number of the first loop whose length may differ from 1."""
        return next(n for n, length in enumerate(self.lengths) if known(length) != 1)

    def part(self, start: Value, stop: Value) -> tuple[list[Value], Callable[[Sequence[Value]], list[Item]]]:
        """Return the lengths and the elements of a range of the outermost loop."""
        b, n = self.b, self.outermost()
        lengths = [*self.lengths[:n], b.fold(ops.SUB, stop, start), *self.lengths[n + 1 :]]
        return lengths, lambda index: self.at([*index[:n], b.fold(ops.ADD, index[n], start), *index[n + 1 :]])

    def close(self) -> None:
        for temporary in self.temporaries.values():
            self.b.release(temporary.owner)


def zero(b: TensorBuilder, element: Element) -> Item:
    return element.join([b.const(element.type, 0)] * element.parts)


def each(b: TensorBuilder, roots: Sequence[Node], state: State, body: Callable[[list[Item], State], State]) -> State:
    """Visit the elements of the first root in C order, along with those of the others."""
    shape = roots[0].shape
    return Walk(b, shape, roots, range(len(shape))).merge().run(state, body)


def item_at(b: TensorBuilder, node: Node, index: Sequence[Value]) -> Item:
    return Walk(b, node.shape, [node], range(len(index)), once=True).at(index)[0]


def store_all(
    b: TensorBuilder, addresses: Node, element: Element, node: Node, order: Sequence[int] = (), apart: bool = False
) -> None:
    """Store each element of the node at the address that has its index.

    The loops nest in `order`, which is C order by default. If the addresses are `apart`, threads may share the work.
    """

    def store(items: list[Item], state: State) -> State:
        element.store(b, *items)
        return state

    def piece(start: Value, stop: Value) -> None:
        lengths, at = walk.part(start, stop)
        b.nest(lengths, (), lambda index, state: store(at(index), state))

    walk = Walk(b, addresses.shape, [addresses, node], order or range(len(addresses.shape))).merge()
    if apart and walk.can_share():
        b.share_out(walk.lengths[walk.outermost()], b.fold(ops.LT, 0, walk.work()), piece)
        walk.close()
    else:
        walk.run((), store)


def in_registers(b: TensorBuilder, node: Node) -> Node:
    """Evaluate a small node into registers."""
    if isinstance(node, Items | Fill):
        return node
    walk = Walk(b, node.shape, [node], range(len(node.shape)))
    items = Items(b, node.element, node.shape, [walk.at(index)[0] for index in indices_of(b, node.shape)])
    items.ranks = node.ranks
    return items


def laid_out(
    b: TensorBuilder, element: Element, shape: Shape, data: Value, owner: Value, ranks: Ranks | None = None
) -> Strided:
    """Describe a dense array at that address, in C order unless it has ranks."""
    order = range(len(shape)) if ranks is None else known_order(ranks)
    if order is None:
        assert ranks
        return Strided(element, shape, data, ranked_strides(b, shape, element.size, ranks), "A", owner)
    return Strided(element, shape, data, strides_in(b, shape, element.size, order), layout_of(order), owner)


def new_array(
    b: TensorBuilder,
    element: Element,
    shape: Shape,
    ranks: Ranks | None = None,
    on_stack: bool = False,
    zeroed: bool = False,
) -> Strided:
    """Allocate an array. `on_stack` allows the frame, if the array is known to be small enough."""
    size = known_size(shape)
    if on_stack and size is not None and 0 < size * element.size <= LARGEST_ON_STACK:
        data, owner = b.slot(size * element.size), b.word(0)
        if zeroed:
            b.op(ops.ZERO_BLOCK, data, size * element.size)
    else:
        data, owner = b.allocate(shape, element.size, zeroed)
    return laid_out(b, element, shape, data, owner, ranks)


def materialise(
    b: TensorBuilder, node: Node, ranks: Ranks | None = None, likely: Sequence[int] = (), on_stack: bool = False
) -> Strided:
    """Store the node in a new array, which the caller owns. `likely` is a guess at ranks that are not known."""
    blank = isinstance(node, Fill) and node.item is None
    zeroed = isinstance(node, Fill) and not blank and not is_small(node.shape) and node.item == zero(b, node.element)
    array = new_array(b, node.element, node.shape, ranks, on_stack, zeroed)
    b.add_graph("a new array" if known(array.owner) is None else "an array on the stack", node)
    if blank or zeroed:
        return array
    order = () if ranks is None else known_order(ranks)
    if order is None and not is_small(node.shape):
        _store_by_guess(b, array, node, likely)
    else:
        store_all(b, array.addresses(), node.element, node, order or (), apart=True)
    return array


def _store_by_guess(b: TensorBuilder, array: Strided, node: Node, order: Sequence[int]) -> None:
    """Emit one nest for an array that is dense in this order, and one that runs the other way for any other."""
    guessed = Ramp(array.shape, array.data, strides_in(b, array.shape, array.element.size, order), layout_of(order))

    def store(addresses: Ramp, order: Sequence[int]) -> State:
        store_all(b, addresses, node.element, node, order, apart=True)
        return ()

    right = has_strides(b, array, guessed.strides)
    b.either(right, lambda: store(guessed, order), lambda: store(array.addresses(), order[::-1]))
