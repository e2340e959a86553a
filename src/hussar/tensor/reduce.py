"""Reductions and running totals, over all axes or some, in the loop nest that computes their operand.

A sum of floats adds blocks of elements in vector lanes, and adds the blocks without error: float32 in float64, and
float64 with the rounding errors carried along. So its error does not grow with the length.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

from hussar.ir import ops
from hussar.ir.function import Signature, Value, indirect
from hussar.ir.types import F32, F64, I16, I32, I64
from hussar.tensor.builder import RUNS, State, TensorBuilder, known
from hussar.tensor.graph import WORD, Element, Fill, Item, Map, Node, Ramp, Strided, inputs_first, is_small
from hussar.tensor.loops import Elements, Walk, materialise, new_array, store_all
from hussar.tensor.masks import MaskedWalk, chosen_from, unselected
from hussar.tensor.order import Ranks, magnitude, order_of
from hussar.tensor.views import Axis, indices_of, is_aligned, stretched_strides, view

BLOCK = 256  # elements
_LONG_BLOCK = 2048  # elements, after which a search or a count sums up its vector lanes
_IN_ORDER = 8  # elements, below which a row of floats is added one by one, as NumPy does
_STRIP = 1024  # elements
_FEW_NODES = 5
_FEW_COLUMNS = 16  # which are searched one at a time
_SHORT_ROW = 32  # elements, below which a row is best taken one by one
_SEARCH = indirect(Signature((I64,) * 4, (I32,)))  # a PyArray_ArgFunc
_SEARCHED = {"bool", "float32", "float64", *[f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]}


class Reducer:
    """Combines each element with the result so far. It may stop once that is `final`, which is an integer if given."""

    in_any_order = True
    final: Value | None = None
    strided: Value | None = None  # whether the rows' strides rule out vector code, if they may

    def __init__(
        self, b: TensorBuilder, name: str, element: Element, start: Item, combine: Callable[..., Item]
    ) -> None:
        self.b = b
        self.name = name
        self.element = element
        self.start = start
        self.combine = combine

    @property
    def result(self) -> Element:
        return self.element

    def first(self) -> State:
        return self.element.split(self.start)

    def step(self, state: State, *items: Item) -> State:
        return self.element.split(self.combine(self.element.join(state), *items))

    def row(self, length: Value, elements: Elements, state: State) -> State:
        over = partial(self.fold, self.combine, lambda k: elements(k)[0])
        return self.blocks(length, state, over) if self.final else over(self.b.word(0), length, state)

    def fold(
        self, combine: Callable[..., Item], item_at: Callable[[Value], Item], start: Value, stop: Value, state: State
    ) -> State:
        """Combine a range of items with the state.

        Strided ones go by fours, so that few wait for the one before. The least of four floats would mispredict, so
        those are gathered into strips, for vector code.
        """
        b, split, join = self.b, self.element.split, self.element.join

        def four(k: Value, state: State) -> State:
            items = [item_at(b.fold(ops.ADD, k, n)) for n in range(4)]
            return split(combine(join(state), combine(combine(*items[:2]), combine(*items[2:]))))

        def strip(k: Value, state: State) -> State:
            room, size = b.slot(_STRIP * self.element.size), [b.word(self.element.size)]

            def copy(n: Value, _: State) -> State:
                self.element.store(b, b.offset(room, [n], size), item_at(b.fold(ops.ADD, k, n)))
                return ()

            def step(n: Value, state: State) -> State:
                return split(combine(join(state), self.element.load(b, b.offset(room, [n], size))))

            b.count(count := b.op(ops.SMIN, b.op(ops.SUB, middle, k), _STRIP), (), copy)
            return b.count(count, state, step)

        if self.strided:
            length = b.op(ops.SUB, stop, start)
            is_worth = b.all_of([self.strided, b.op(ops.LE, _SHORT_ROW, length)])
            middle = b.op(ops.ADD, start, b.pick(is_worth, b.op(ops.AND, length, -4), 0))
            regroups = isinstance(self, FloatSum) or self.element.type not in (F32, F64)
            body, size = (four, 4) if regroups else (strip, _STRIP)
            start, state = middle, b.count(middle, state, body, start, size)
        return b.count(stop, state, lambda k, state: split(combine(join(state), item_at(k))), start)

    def prepare(self, walk: Walk) -> Walk:
        """Note whether the walk's rows may be strided, if it computes little enough for that to matter."""
        b, axis = self.b, walk.order[-1] - len(walk.order) if walk.order else 0
        leaves = [x for x in walk.nodes if isinstance(x, Strided) and len(x.shape) >= -axis > 0]
        tests = [b.fold(ops.NE, x.strides[axis], x.element.size) for x in leaves if known(x.strides[axis]) is None]
        is_chain = self.name == "prod" and self.element.type in (F32, F64)  # which no vector code would speed up
        self.strided = b.any_of(tests) if tests and not is_chain and len(walk.nodes) <= _FEW_NODES else None
        return walk

    def end_of_block(self, start: Value, length: Value) -> Value:
        """Emit where a block ends. If the result may be final early, the first blocks are short."""
        b = self.b
        size = b.op(ops.SMIN, b.op(ops.ADD, b.op(ops.MUL, start, 7), 64), _LONG_BLOCK) if self.final else _LONG_BLOCK
        return b.op(ops.SMIN, b.op(ops.ADD, start, size), length)

    def blocks(self, length: Value, state: State, body: Callable[[Value, Value, State], State]) -> State:
        """Visit a row by the bounds of long blocks, until the last value of the state is final."""
        b = self.b

        def goes_on(state: State) -> Value:
            return b.all_of([b.op(ops.LT, state[0], length), *[b.op(ops.NE, state[-1], x) for x in [self.final] if x]])

        def block(state: State) -> State:
            stop = self.end_of_block(state[0], length)
            return [stop, *body(state[0], stop, state[1:])]

        return b.repeat([b.word(0), *state], goes_on, block)[1:]

    def finish(self, state: State) -> Item:
        return self.element.join(state)


class Count(Reducer):
    """A sum of 64-bit zeros and ones. A block of them is added in 16 bits, of which a vector holds more."""

    def row(self, length: Value, elements: Elements, state: State) -> State:
        b = self.b

        def narrow(k: Value) -> Value:
            return b.convert(ops.TRUNC, I16, elements(k)[0])

        def block(start: Value, stop: Value, state: State) -> State:
            (count,) = self.fold(partial(b.op, ops.ADD), narrow, start, stop, [b.const(I16, 0)])
            return [b.op(ops.ADD, state[0], b.convert(ops.ZEXT, I64, count))]

        return self.blocks(length, state, block)


class FloatSum(Reducer):
    def row(self, length: Value, elements: Elements, state: State) -> State:
        b, split, join = self.b, self.element.split, self.element.join

        def add(fast: bool | None, *items: Item) -> Item:
            return join([b.op(ops.FADD, *pair, aux=fast) for pair in zip(*map(split, items), strict=True)])

        def carried(sums: State, state: State) -> State:
            return [y for n, x in enumerate(sums) for y in self._add_exactly(x, *state[2 * n : 2 * n + 2])]

        def block(start: Value, state: State) -> State:
            stop = b.op(ops.SMIN, b.op(ops.ADD, start, BLOCK), length)
            sums = self.fold(partial(add, True), lambda k: elements(k)[0], start, stop, split(self.start))
            return carried(sums, state)

        def in_order() -> State:
            sums = b.count(length, split(self.start), lambda k, sums: split(add(None, join(sums), elements(k)[0])))
            return carried(sums, state)

        return b.either(b.fold(ops.LT, length, _IN_ORDER), in_order, lambda: b.count(length, state, block, step=BLOCK))

    def _add_exactly(self, x: Value, total: Value, error: Value) -> tuple[Value, Value]:
        b = self.b
        if x.type is F32:
            return b.op(ops.FADD, total, b.convert(ops.FCONVERT, F64, x)), error
        rounded = b.op(ops.FADD, total, x)  # Knuth's two-sum
        taken = b.op(ops.FSUB, rounded, total)
        lost = b.op(ops.FADD, b.op(ops.FSUB, total, b.op(ops.FSUB, rounded, taken)), b.op(ops.FSUB, x, taken))
        return rounded, b.op(ops.FADD, error, lost)

    def first(self) -> State:
        return [self.b.const(F64, 0)] * (2 * self.element.parts)

    def finish(self, state: State) -> Item:
        b, parts = self.b, []
        for total, error in zip(state[::2], state[1::2], strict=True):
            if self.element.type is F32:
                parts.append(b.convert(ops.FCONVERT, F32, total))
            else:
                finite = b.op(ops.FLT, b.op(ops.FABS, error), math.inf)
                parts.append(b.op(ops.SELECT, finite, b.op(ops.FADD, total, error), total))
        return self.element.join(parts)


class Search(Reducer):
    """A reducer to the position of the first element that no other `beats`. `combine` gives the better of two.

    A long row is first reduced by blocks, in vector lanes, and then only the best block is searched, in lanes too.
    An element that is approximated may come out otherwise the second time, so a scalar loop stands by.
    """

    in_any_order = False

    def __init__(
        self,
        b: TensorBuilder,
        name: str,
        element: Element,
        start: Item,
        combine: Callable[..., Item],
        beats: Callable[..., Item],
    ) -> None:
        super().__init__(b, name, element, start, combine)
        self.beats = beats

    @property
    def result(self) -> Element:
        return WORD

    def first(self) -> State:
        return [self.b.word(0), self.b.word(0), *super().first()]

    def better(self, new: State, old: State) -> State:
        """Choose between two states, each a position and an element."""
        wins = self.beats(self.element.join(new[1:]), self.element.join(old[1:]))
        return [self.b.op(ops.SELECT, wins, *pair) for pair in zip(new, old, strict=True)]

    def step(self, state: State, *items: Item) -> State:
        here, *best = state
        return [self.b.op(ops.ADD, here, 1), *self.better([here, *self.element.split(items[0])], best)]

    def row(self, length: Value, elements: Elements, state: State) -> State:
        b, join, worst, (here, *best) = self.b, self.element.join, super().first(), state

        def block(start: Value, stop: Value, leader: State) -> State:
            found = self.fold(self.combine, lambda k: elements(k)[0], start, stop, worst)
            return self.better([start, *found], leader)

        def by_blocks() -> State:
            start, *leader = self.blocks(length, [length, *best[1:]], block)
            stop = self.end_of_block(start, length)

            def look(k: Value, state: State) -> State:
                first, offset = state
                place = b.op(ops.SELECT, self.beats(join(leader), *elements(k)), nowhere, offset)
                return [b.op(ops.SMIN, first, place), b.op(ops.ADD, offset, 1)]

            nowhere = b.const(I16 if self.element.size <= 2 else I32, _LONG_BLOCK)
            first = b.count(stop, [nowhere, b.const(nowhere.type, 0)], look, start)[0]
            found, position = b.op(ops.LT, first, nowhere), b.op(ops.ADD, start, b.convert(ops.ZEXT, I64, first))
            pairs = zip([b.op(ops.ADD, here, position), *leader], best, strict=True)
            return [b.pick(found, stop, start), stop, *[b.pick(found, *pair) for pair in pairs]]

        start, stop, *best = b.either(b.fold(ops.LT, length, _SHORT_ROW), lambda: [b.word(0), length, *best], by_blocks)
        state = b.count(
            stop, [b.op(ops.ADD, here, start), *best], lambda k, state: self.step(state, *elements(k)), start
        )
        return [b.op(ops.ADD, here, length), *state[1:]]

    def finish(self, state: State) -> Item:
        return state[1]


def _reduced(reducer: Reducer, lengths: Sequence[Value], at: Callable[[list[Value]], list[Item]]) -> Item:
    b = reducer.b
    if is_small(tuple(lengths)):
        plain = Reducer(b, reducer.name, reducer.element, reducer.start, reducer.combine)
        reducer = plain if isinstance(reducer, FloatSum) else reducer
        state = reducer.first()
        for index in indices_of(b, tuple(lengths)):
            state = reducer.step(state, *at(index))
        return reducer.finish(state)

    def row(index: list[Value], state: State) -> State:
        return reducer.row(lengths[-1], lambda k: at([*index, k]), state)

    return reducer.finish(b.nest(lengths[:-1], reducer.first(), row))


def reduce_all(reducer: Reducer, node: Node, order: Sequence[int]) -> Item:
    """Reduce a node to one item. `order` is that of the axes in which the node's memory is best read."""
    b = reducer.b
    b.add_graph(reducer.name, node)
    has_identity = isinstance(reducer, FloatSum) or reducer.element.parts == 1  # 1 + 0j changes an infinity
    if reducer.in_any_order and has_identity and (found := unselected(node)):
        return _reduced_where(reducer, found[0], found[1].mask)
    walk = reducer.prepare(Walk(b, node.shape, [node], order if reducer.in_any_order else sorted(order)).merge())
    shares = reducer.in_any_order and walk.can_share()
    result = _shared(reducer, walk) if shares else _reduced(reducer, walk.lengths, walk.at)
    walk.close()
    return result


def _reduced_where(reducer: Reducer, node: Node, mask: Strided) -> Item:
    b = reducer.b

    def one_run(start: Value, stop: Value, elements: Elements, state: State) -> State:
        return reducer.row(b.fold(ops.SUB, stop, start), lambda k: elements(b.fold(ops.ADD, start, k))[1:], state)

    terms = chosen_from(b, mask, node, Fill(node.element, (), reducer.start))
    return reducer.finish(
        MaskedWalk(b, mask, [terms], order_of(mask.layout, len(mask.shape))).runs(reducer.first(), one_run)
    )


def count_true(b: TensorBuilder, mask: Strided) -> Value:
    ones = Map("count", WORD, mask.shape, [mask], partial(b.convert, ops.ZEXT, I64))
    walk = Walk(b, mask.shape, [ones], order_of(mask.layout, len(mask.shape))).merge()
    reducer = Count(b, "count", WORD, b.word(0), partial(b.op, ops.ADD))
    count = _reduced(reducer, reducer.prepare(walk).lengths, walk.at)
    return b.op(ops.SMIN, b.op(ops.SMAX, count, 0), b.product(mask.shape))  # which tells the optimiser its range


def _shared(reducer: Reducer, walk: Walk) -> Item:
    """Reduce on several threads. The pieces depend on the shape alone, so the result is the same on every run."""
    b, element, length = reducer.b, reducer.element, walk.lengths[walk.outermost()]
    runs = b.fold(ops.SMIN, b.fold(ops.SMIN, length, RUNS), b.fold(ops.ADD, walk.work(), 1))
    partials, size = b.slot(RUNS * element.size), [b.word(element.size)]

    def one_run(k: Value, state: State) -> State:
        element.store(
            b, b.offset(partials, [k], size), _reduced(reducer, *walk.part(*b.bounds_of_run(k, runs, length)))
        )
        return state

    b.share_out(runs, walk.work(), lambda start, stop: b.count(stop, (), one_run, start))
    return _reduced(reducer, [runs], lambda index: [element.load(b, b.offset(partials, index, size))])


def reduce_axes(reducer: Reducer, node: Node, axes: Sequence[int], order: Sequence[int], ranks: Ranks) -> Strided:
    """Reduce along the axes into a new array. `ranks` has one for each of the node's; `order` is as in `reduce_all`."""
    b, element = reducer.b, reducer.result
    b.add_graph(f"{reducer.name} along {', '.join(map(str, axes))}", node)
    order = order if reducer.in_any_order or len(axes) == 1 else sorted(order)
    kept = [axis for axis in range(len(node.shape)) if axis not in axes]
    result = new_array(b, element, tuple([node.shape[axis] for axis in kept]), [ranks[axis] for axis in kept])

    def by_elements() -> State:
        walk = reducer.prepare(Walk(b, node.shape, [node], [*kept, *[axis for axis in order if axis in axes]]))

        def reduce_one(index: list[Value], state: State) -> State:
            item = _reduced(reducer, walk.lengths[len(kept) :], lambda rest: walk.at([*index, *rest]))
            element.store(b, b.offset(result.data, index, result.strides), item)
            return state

        b.nest(result.shape, (), reduce_one)
        walk.close()
        return ()

    def spread(array: Strided) -> Node:
        along = [Axis(n, kept.index(axis) if axis in kept else None) for axis, n in enumerate(node.shape)]
        return view(b, array.addresses(), [b.word(0)] * len(kept), along)

    def search_by_rows(search: Search) -> State:
        def update(items: list[Item], state: State) -> State:
            place, best_place, here, item = items
            old = [WORD.load(b, place), *node.element.split(node.element.load(b, best_place))]
            position, *better = search.better([here, *node.element.split(item)], old)
            WORD.store(b, place, position)
            node.element.store(b, best_place, node.element.join(better))
            return state

        best = materialise(
            b, Fill(node.element, result.shape, search.start), [ranks[axis] for axis in kept], range(len(kept))
        )
        b.op(ops.ZERO_BLOCK, result.data, b.product([*result.shape, WORD.size]))
        counter = Ramp(node.shape, b.word(0), [b.word(int(axis in axes)) for axis in range(len(node.shape))], "A")
        Walk(b, node.shape, [spread(result), spread(best), counter, node], order).run((), update)
        b.release(best.owner)
        return ()

    def by_rows() -> State:
        store_all(b, result.addresses(), element, Fill(element, result.shape, reducer.start))
        places = spread(result)
        combined = Map(
            reducer.name, element, node.shape, [places, node], lambda at, x: reducer.combine(element.load(b, at), x)
        )
        store_all(b, places, element, combined, order)
        return ()

    def by_numpy(leaf: Strided) -> State:
        function = b.symbol(f"numpy.search.{reducer.name}.{leaf.element.name}")

        def search_one(index: list[Value], state: State) -> State:
            row = b.offset(leaf.data, index, [leaf.strides[axis] for axis in kept])
            b.call(_SEARCH, function, row, leaf.shape[axes[0]], b.offset(result.data, index, result.strides), 0)
            return state

        return b.nest(result.shape, (), search_one)

    if not (order and order[-1] in kept) or not (reducer.in_any_order or len(axes) == 1):
        if isinstance(reducer, Search) and len(axes) == 1 and (leaf := _searchable(node)):
            is_dense = b.fold(ops.EQ, leaf.strides[axes[0]], leaf.element.size)
            is_long = b.fold(ops.LE, _SHORT_ROW, leaf.shape[axes[0]])
            b.either(b.all_of([is_dense, is_long, is_aligned(b, leaf)]), partial(by_numpy, leaf), by_elements)
        else:
            by_elements()
    elif isinstance(reducer, Search):
        is_narrow = b.fold(ops.LT, node.shape[order[-1]], _FEW_COLUMNS)
        is_tall = b.fold(ops.LE, BLOCK, node.shape[axes[0]])
        b.either(b.all_of([is_narrow, is_tall]), by_elements, partial(search_by_rows, reducer))
    elif isinstance(reducer, FloatSum) and axes:
        b.either(_runs_along(b, node, axes, order[-1]), by_elements, by_rows, rare=True)
    else:
        by_rows()
    return result


def _searchable(node: Node) -> Strided | None:
    """Return the node's elements, if they are in memory and NumPy can search them. That takes it one pass, not two."""
    if isinstance(node, Map) and node.name == "cast" and node.inputs[0].element.name == "bool":
        node = node.inputs[0]
    return node if isinstance(node, Strided) and node.element.name in _SEARCHED else None


def _runs_along(b: TensorBuilder, node: Node, axes: Sequence[int], inner: int) -> Value:
    """Test whether memory may run along one of the axes, and not the inner one. Only then is NumPy's sum pairwise."""

    tests = [b.fold(ops.EQ, node.shape[inner], 1)]
    for leaf in inputs_first([node]):
        if isinstance(leaf, Strided) and leaf.layout == "A":
            steps = [magnitude(b, stride) for stride in stretched_strides(b, leaf, node.shape)]
            tests += [
                b.fold(ops.AND, b.fold(ops.LT, 0, steps[n]), b.fold(ops.LT, steps[n], steps[inner])) for n in axes
            ]
    return b.any_of(tests)


def accumulate(reducer: Reducer, node: Node, axis: int | None, ranks: Ranks | None = None) -> Strided:
    """Make a new array of the running results along the axis, or through all elements in C order."""
    b, element, rank = reducer.b, reducer.element, len(node.shape)
    b.add_graph(f"running {reducer.name}", node)
    result = new_array(b, element, node.shape, ranks)
    inner = list(range(rank)) if axis is None else [axis]
    outer = [each for each in range(rank) if each not in inner]
    walk = Walk(b, node.shape, [result.addresses(), node], [*outer, *inner])

    def step(index: list[Value], state: State) -> State:
        address, item = walk.at(index)
        state = reducer.step(state, item)
        element.store(b, address, element.join(state))
        return state

    def run(index: list[Value], state: State) -> State:
        b.nest(walk.lengths[len(outer) :], reducer.first(), lambda rest, state: step([*index, *rest], state))
        return state

    b.nest(walk.lengths[: len(outer)], (), run)
    walk.close()
    return result
