"""Evaluates a graph: one loop nest computes every node that its roots need, each once for an element.

The innermost loop is one block, for the vectoriser. A leaf whose length may be 1 at run time gets a stride that may
be 0, so broadcasting needs no second copy of the loop. Where all leaves may be dense, the lengths are chosen at run
time so that the innermost loop then covers the whole array. What one loop cannot compute well, element by element, is
set aside in a temporary array first.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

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
    Packed,
    Ramp,
    Shape,
    Strided,
    inputs_first,
    is_small,
    known_size,
)
from hussar.tensor.order import Ranks, known_order, layout_of, ranked_strides, ranks_in, strides_in
from hussar.tensor.views import has_strides, indices_of, is_aligned, item_of, stretched_strides

_WORTH_A_THREAD = 1 << 16  # elements
LARGEST_ON_STACK = 1024  # bytes
_SHORT_COPY = 64  # elements, up to which a loop of known length is quicker than a call
_STRIP = 256  # elements, of rows that are gathered or that cross those of a leaf
_MOST_GATHERED = 3  # leaves of one loop
Body = Callable[[list[Item], State], State]  # takes the roots' elements
Elements = Callable[[Value], list[Item]]  # of a row, by the innermost index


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
        self.nodes = inputs_first(roots, self._is_set_aside)
        self.temporaries: list[Strided] = []
        self.leaves: dict[Node, tuple[Ramp, list[Value]]] = {}
        for node in self.nodes:
            if isinstance(leaf := self._set_aside(node) if self._is_set_aside(node) else node, Ramp):
                self._add_leaf(node, leaf)

    def _add_leaf(self, node: Node, leaf: Ramp) -> None:
        strides = stretched_strides(self.b, leaf, self.shape)
        self.leaves[node] = leaf, [strides[axis] for axis in self.order]

    def _is_set_aside(self, node: Node) -> bool:
        """Tell whether a node is computed before the loops. A costly one is if broadcasting would repeat its work."""
        if not (isinstance(node, Map) and node.costly) or self.unrolled:
            return isinstance(node, Packed)
        return bool(node.at_once) or sum(known(n) != 1 for n in node.shape) < sum(known(n) != 1 for n in self.shape)

    def _set_aside(self, node: Node) -> Strided:
        b = self.b
        if isinstance(node, Packed):
            self.temporaries.append(packed := node.packed())
            return packed.moved(node.shape, b.fold(ops.ADD, packed.data, node.data), node.strides, node.layout)
        ranks = ranks_in(b, self.order)[len(self.shape) - len(node.shape) :]
        self.temporaries.append(temporary := materialise(b, node, ranks, on_stack=True))
        return temporary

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
        if not any(leaf.shape and known(strides[-1]) == 0 for leaf, strides in self.leaves.values()):
            flat = b.all_of(b.fold(ops.EQ, *pair) for pair in pairs)
            if b.parallel and known(flat) is None:  # the outermost length is what is shared out
                return self
            whole = [*[b.word(1)] * (len(shape) - 1), b.product(shape)]
            self.lengths = [b.pick(flat, *pair) for pair in zip(whole, self.lengths, strict=True)]
        return self

    def address(self, node: Node, index: Sequence[Value]) -> Value:
        leaf, strides = self.leaves[node]
        return self.b.offset(leaf.data, index, strides)

    def row(self, outer: Sequence[Value]) -> Callable[..., list[Item]]:
        """Start a row. Leaves that are broadcast along it are loaded now, as no store in its loop can change them."""
        b, from_end, loaded = self.b, self.order[-1] - len(self.shape), {}
        for node, (leaf, strides) in self.leaves.items():
            is_single = len(leaf.shape) < -from_end or known(leaf.shape[from_end]) == 1
            if isinstance(leaf, Strided) and is_single and known(strides[-1]) == 0:
                loaded[node] = leaf.element.load(b, self.address(node, [*outer, b.word(0)]))
        return lambda k, given={}: self.at([*outer, k], loaded | given)

    def at(self, index: Sequence[Value], loaded: Mapping[Node, Item] = {}) -> list[Item]:
        b = self.b
        items = dict(loaded)
        for node in self.nodes:
            if node in loaded:
                continue
            if isinstance(node, Items) and node not in self.leaves:
                if all(known(k) is not None for k in index):
                    items[node] = item_of(node, [index[self.order.index(axis)] for axis in range(len(index))])
                    continue
                self._add_leaf(node, node.spilled(b))
            if node in self.leaves:
                leaf, address = self.leaves[node][0], self.address(node, index)
                items[node] = leaf.element.load(b, address) if isinstance(leaf, Strided) else address
            elif isinstance(node, Map):
                items[node] = node.compute(*[items[each] for each in node.inputs])
            elif isinstance(node, Fill):
                items[node] = zero(b, node.element) if node.item is None else node.item
        return [items[root] for root in self.roots]

    def run(self, state: State, body: Body) -> State:
        """Visit every element, and close."""
        if self.unrolled:
            for index in indices_of(self.b, tuple(self.lengths)):
                state = body(self.at(index), state)
        else:
            state = self.visit(self.lengths, [self.b.word(0)] * len(self.lengths), state, body)
        self.close()
        return state

    def _gathered(self, node: Node, index: Sequence[Value], length: Value) -> Value:
        """Return the address of a leaf's next elements, side by side. Unless they are so, they must fit in a strip."""
        b, element, start, stride = self.b, node.element, self.address(node, index), self.leaves[node][1][-1]
        room, size = b.slot(_STRIP * element.size), b.word(element.size)

        def copy(k: Value, state: State) -> State:
            element.store(b, b.offset(room, [k], [size]), element.load(b, b.offset(start, [k], [stride])))
            return state

        return b.either(b.fold(ops.EQ, stride, size), lambda: [start], lambda: [room, *b.count(length, (), copy)])[0]

    def _worth_gathering(self) -> list[Node]:
        """List the leaves whose strides may keep a store of costly elements from being vectorised."""
        if known(self.leaves[self.roots[0]][1][-1]) != self.roots[1].element.size:
            return []
        if not any(isinstance(node, Map) and node.needs_vectors and node not in self.leaves for node in self.nodes):
            return []
        axis = self.order[-1] - len(self.shape)
        leaves = [node for node in self.nodes if isinstance(node, Strided) and len(node.shape) >= -axis]
        found: list[Node] = [x for x in leaves if known(x.strides[axis]) is None and known(x.shape[axis]) != 1]
        return found if len(found) <= _MOST_GATHERED else []

    def visit(
        self, lengths: Sequence[Value], starts: Sequence[Value], state: State, body: Body, gathered: Sequence[Node] = ()
    ) -> State:
        """Visit a box of elements, whose first has the index `starts`."""
        b = self.b

        def one_row(outer: list[Value], state: State) -> State:
            outer = [b.fold(ops.ADD, *pair) for pair in zip(outer, starts, strict=False)]
            elements = self.row(outer)
            rows = {node: self._gathered(node, [*outer, starts[-1]], lengths[-1]) for node in gathered}

            def one(index: list[Value], state: State) -> State:
                loaded = {
                    node: node.element.load(b, b.offset(row, index, [b.word(node.element.size)]))
                    for node, row in rows.items()
                }
                return body(elements(b.fold(ops.ADD, index[0], starts[-1]), loaded), state)

            return b.nest(lengths[-1:], state, one)

        return b.nest(lengths[:-1], state, one_row)

    def store_box(self, lengths: Sequence[Value], starts: Sequence[Value], store: Body) -> None:
        """Store a box of the second root at the first's addresses, in any order.

        Rows are cut into strips if a leaf is gathered, or if they cross a leaf's, so that its lines stay in the cache.
        """
        b, gathered = self.b, self._worth_gathering()
        sizes = [(leaf.element.size, strides) for leaf, strides in self.leaves.values() if isinstance(leaf, Strided)]
        crosses = any(known(steps[-1]) is None and size in map(known, steps[:-1]) for size, steps in sizes)
        if not (crosses or gathered):
            self.visit(lengths, starts, (), store)
            return
        whole = b.all_of(b.fold(ops.EQ, self.leaves[x][1][-1], x.element.size) for x in gathered)
        most = b.word(_STRIP) if crosses else b.pick(whole, lengths[-1], _STRIP)

        def strip(state: State) -> State:
            width = b.op(ops.SMIN, b.op(ops.SUB, lengths[-1], state[0]), most)
            start = b.fold(ops.ADD, starts[-1], state[0])
            self.visit([*lengths[:-1], width], [*starts[:-1], start], (), store, gathered)
            return [b.op(ops.ADD, state[0], width)]

        b.repeat([b.word(0)], lambda state: b.op(ops.LT, state[0], lengths[-1]), strip)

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
        for temporary in self.temporaries:
            self.b.release(temporary.owner)


def zero(b: TensorBuilder, element: Element) -> Item:
    return element.join([b.const(element.type, 0)] * element.parts)


def each(b: TensorBuilder, roots: Sequence[Node], state: State, body: Body) -> State:
    """Visit the elements of the first root in C order, along with those of the others."""
    shape = roots[0].shape
    return Walk(b, shape, roots, range(len(shape))).merge().run(state, body)


def item_at(b: TensorBuilder, node: Node, index: Sequence[Value]) -> Item:
    walk = Walk(b, node.shape, [node], range(len(index)), once=True)
    (item,) = walk.at(index)
    walk.close()
    return item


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
        starts = [start if n == walk.outermost() else b.word(0) for n in range(len(walk.lengths))]
        walk.store_box(walk.part(start, stop)[0], starts, store)

    walk = Walk(b, addresses.shape, [addresses, node], order or range(len(addresses.shape))).merge()
    if walk.unrolled or not (apart and walk.lengths):
        walk.run((), store)
        return
    if walk.can_share():
        b.share_out(walk.lengths[walk.outermost()], walk.work(), piece)
    elif source := _copied_whole(walk):
        b.op(ops.COPY_BLOCK, walk.leaves[addresses][0].data, source.data, b.product([walk.lengths[-1], element.size]))
    else:
        walk.store_box(walk.lengths, [b.word(0)] * len(walk.lengths), store)
    walk.close()


def _copied_whole(walk: Walk) -> Ramp | None:
    """Return the source, if the walk stores one contiguous row of it, unchanged, at contiguous addresses."""
    addresses, node = walk.roots
    node = node.inputs[0] if isinstance(node, Map) and node.name == "copy" else node
    if not {addresses, node} <= walk.leaves.keys() or not isinstance(walk.leaves[node][0], Strided):
        return None
    is_one_row = all(known(length) == 1 for length in walk.lengths[:-1])
    is_dense = all(known(walk.leaves[each][1][-1]) == node.element.size for each in (addresses, node))
    is_long = known(walk.lengths[-1]) is None or known(walk.lengths[-1]) > _SHORT_COPY
    return walk.leaves[node][0] if is_one_row and is_dense and is_long else None


def in_registers(b: TensorBuilder, node: Node) -> Node:
    """Evaluate a small node into registers."""
    if isinstance(node, Items | Fill):
        return node
    walk = Walk(b, node.shape, [node], range(len(node.shape)))
    items = Items(b, node.element, node.shape, [walk.at(index)[0] for index in indices_of(b, node.shape)])
    items.ranks = node.ranks
    walk.close()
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
    if isinstance(node, Packed) and node.is_whole:
        return node.packed()
    blank = isinstance(node, Fill) and node.item is None
    zeroed = isinstance(node, Fill) and not blank and not is_small(node.shape) and node.item == zero(b, node.element)
    array = new_array(b, node.element, node.shape, ranks, on_stack, zeroed)
    b.add_graph("a new array" if known(array.owner) is None else "an array on the stack", node)
    if isinstance(node, Map) and node.at_once and not is_small(node.shape):
        _store_at_once(b, array, node, ranks, likely)
    elif not (blank or zeroed):
        _store_new(b, array, node, ranks, likely)
    return array


def _store_new(b: TensorBuilder, array: Strided, node: Node, ranks: Ranks | None, likely: Sequence[int]) -> None:
    order = () if ranks is None else known_order(ranks)
    if order is None and not is_small(array.shape):
        _store_by_guess(b, array, node, likely)
    else:
        store_all(b, array.addresses(), node.element, node, order or (), apart=True)


def _store_at_once(b: TensorBuilder, array: Strided, node: Map, ranks: Ranks | None, likely: Sequence[int]) -> None:
    """Give the node's inner loop each input as one aligned row. The first that must be stored goes in the result."""
    length, spare = b.product(array.shape), [array]

    def as_row(x: Node) -> State:
        element = x.element
        if not x.shape:
            element.store(b, slot := b.slot(element.size), item_at(b, x, []))
            return [slot, b.word(0), b.word(0)]
        reused = spare.pop() if spare and element == array.element else None

        def stored() -> State:
            room = reused or new_array(b, element, array.shape, ranks)
            _store_new(b, room, x, ranks, likely)
            return [room.data, b.word(element.size), b.word(0) if reused else room.owner]

        if not isinstance(x, Strided) or len(x.shape) < len(array.shape):
            return stored()
        tests = [is_aligned(b, x), *[b.fold(ops.EQ, *pair) for pair in zip(x.shape, array.shape, strict=True)]]
        if len(x.shape) > 1:
            tests.append(has_strides(b, x, laid_out(b, element, array.shape, x.data, x.owner, ranks).strides))
        stride = x.strides[0] if len(x.shape) == 1 else b.word(element.size)
        return b.either(b.all_of(tests), lambda: [x.data, stride, b.word(0)], stored)

    starts, strides, owners = map(list, zip(*map(as_row, node.inputs), strict=True))
    starts, strides = [*starts, array.data], [*strides, b.word(array.element.size)]

    def piece(start: Value, stop: Value) -> None:
        assert node.at_once
        moved = [b.offset(address, [start], [stride]) for address, stride in zip(starts, strides, strict=True)]
        node.at_once(moved, b.fold(ops.SUB, stop, start), strides)

    if b.parallel:
        b.share_out(length, b.fold(ops.UDIV, length, _WORTH_A_THREAD // 8), piece)
    else:
        piece(b.word(0), length)
    for owner in owners:
        b.release(owner)


def _store_by_guess(b: TensorBuilder, array: Strided, node: Node, order: Sequence[int]) -> None:
    """Emit one nest for an array that is dense in this order, and one that runs the other way for any other."""
    guessed = Ramp(array.shape, array.data, strides_in(b, array.shape, array.element.size, order), layout_of(order))

    def store(addresses: Ramp, order: Sequence[int]) -> State:
        store_all(b, addresses, node.element, node, order, apart=True)
        return ()

    right = has_strides(b, array, guessed.strides)
    b.either(right, lambda: store(guessed, order), lambda: store(array.addresses(), order[::-1]))
