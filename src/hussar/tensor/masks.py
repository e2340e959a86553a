"""Work under a mask of booleans: counting, packing and unpacking elements, and computing on a selection in place.

A contiguous mask is scanned a word at a time, and only runs of words with a true byte are visited. Within a run there
is no branch on the data. So sparse masks cost little more than their own bytes, and random ones mispredict nothing.
Another thread may change a mask after it was counted, so no address rests on the count being right.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I8, I16, I32, I64
from hussar.tensor.builder import State, TensorBuilder, known
from hussar.tensor.graph import (
    ELEMENTS,
    Element,
    Item,
    Map,
    Node,
    Packed,
    Strided,
    dense,
    inputs_first,
    is_costly,
)
from hussar.tensor.loops import Elements, Walk, materialise, store_all

_WORD = 8  # bytes of a mask
_CHUNK = 64  # elements, which are copied whole if all are selected
_ALL_TRUE = 0x0101010101010101
Run = Callable[[Value, Value, Elements, State], State]  # takes the bounds of a run in its row


class MaskedWalk(Walk):
    """A walk whose first root is a mask in memory. Unless it `skips`, it takes each row as one run."""

    def __init__(
        self, b: TensorBuilder, mask: Strided, roots: Sequence[Node], order: Sequence[int], skips: Value | None = None
    ) -> None:
        super().__init__(b, mask.shape, [mask, *roots], order or range(len(mask.shape)))
        self.unrolled = False
        self.merge()
        self.start = mask.data  # of the row that is being visited
        stride = self.leaves[mask][1][-1]
        self.scanned = b.pick(b.all_of([b.fold(ops.EQ, stride, 1), *filter(None, [skips])]), self.lengths[-1], 0)
        self.is_long = known(self.scanned) is None or known(self.scanned) >= _CHUNK

    def word_at(self, k: Value) -> Value:
        return self.b.load(I64, self.b.fold(ops.ADD, self.start, k), ELEMENTS)

    def _scan(self, k: Value, relation: ops.Op) -> Value:
        """Emit the first index, from `k` in words, at which no whole word is in that relation to zero."""
        b = self.b

        def goes_on(state: State) -> Value:
            whole = b.fold(ops.LE, state[0], b.fold(ops.SUB, self.scanned, _WORD))
            return b.either(whole, lambda: [b.op(relation, self.word_at(state[0]), 0)], lambda: [b.any_of([])])[0]

        return b.repeat([k], goes_on, lambda state: [b.op(ops.ADD, state[0], _WORD)])[0]

    def _trimmed(self, start: Value, stop: Value) -> State:
        """Leave out the false elements at the ends of a run, so that a lone one is all that is read."""
        b = self.b
        for type in (I32, I16, I8):
            places = start, b.op(ops.SUB, stop, type.size)
            ends = [b.load(type, b.fold(ops.ADD, self.start, k), ELEMENTS) for k in places]
            front, back = [b.op(ops.MUL, b.convert(ops.ZEXT, I64, b.op(ops.EQ, x, 0)), type.size) for x in ends]
            start, stop = b.op(ops.ADD, start, front), b.op(ops.SUB, stop, back)
        return [start, stop]

    def runs(self, state: State, body: Run) -> State:
        """Visit runs that hold all true elements of the mask, in order, and close."""
        b, length = self.b, self.lengths[-1]

        def one_row(outer: list[Value], state: State) -> State:
            self.start, elements = self.address(self.roots[0], [*outer, b.word(0)]), self.row(outer)
            if not self.is_long:
                return body(b.word(0), length, elements, state)

            def one_run(state: State) -> State:
                start = self._scan(state[0], ops.EQ)
                stop = self._scan(b.op(ops.ADD, start, _WORD), ops.NE)
                is_inside = b.fold(ops.LE, b.op(ops.ADD, stop, _WORD), self.scanned)
                bounds = b.either(is_inside, lambda: self._trimmed(start, stop), lambda: [start, length])
                return [b.pick(is_inside, stop, length), *body(bounds[0], bounds[1], elements, state[1:])]

            return b.repeat([b.word(0), *state], lambda state: b.op(ops.LT, state[0], length), one_run)[1:]

        state = b.nest(self.lengths[:-1], state, one_row)
        self.close()
        return state

    def exchange(self, packed: Strided, whole: Callable[..., object], single: Callable[..., object]) -> None:
        """Pair the selected elements with those of a vector, which must have room for a further chunk.

        `single` takes an address in it, the mask's element and the other roots'. `whole` is for those surely selected.
        """
        b, (count,) = self.b, packed.shape

        def place(n: Value) -> Value:
            return b.offset(packed.data, [n], packed.strides)

        def one_run(start: Value, stop: Value, elements: Elements, state: State) -> State:
            def one(k: Value, state: State) -> State:
                chosen, *items = elements(k)
                single(place(state[0]), chosen, *items)
                return [b.op(ops.ADD, state[0], b.convert(ops.ZEXT, I64, chosen))]

            def one_chunk(first: Value, state: State) -> State:
                last, done = b.op(ops.ADD, first, _CHUNK), b.op(ops.SMIN, state[0], count)

                def is_full() -> State:
                    words = [self.word_at(b.fold(ops.ADD, first, k)) for k in range(0, _CHUNK, _WORD)]
                    return [b.op(ops.EQ, reduce(partial(b.op, ops.AND), words), _ALL_TRUE)]

                def copy(k: Value, state: State) -> State:
                    whole(place(b.op(ops.ADD, done, k)), *elements(b.op(ops.ADD, first, k))[1:])
                    return state

                fits = b.fold(ops.LE, last, b.fold(ops.SMIN, stop, self.scanned)) if self.is_long else b.any_of([])
                return b.either(
                    b.either(fits, is_full, lambda: [b.any_of([])])[0],
                    lambda: [b.op(ops.ADD, done, _CHUNK), *b.count(b.word(_CHUNK), (), copy)],
                    lambda: b.count(b.op(ops.SMIN, last, stop), [done], one, first),
                )

            return b.count(stop, state, one_chunk, start, _CHUNK)

        self.runs([b.word(0)], one_run)


def _vector(b: TensorBuilder, element: Element, count: Value, mask: Strided) -> Strided:
    """Allocate a vector with room for a further chunk of the mask."""
    data, owner = b.allocate([b.fold(ops.ADD, count, b.fold(ops.SMIN, b.product(mask.shape), _CHUNK))], element.size)
    return dense(b, element, [count], data, "C", owner)


class Selection(Packed):
    """The `count` elements of a source where a mask of its shape is true. Selections with one count have one mask."""

    def __init__(self, b: TensorBuilder, source: Node, mask: Strided, count: Value) -> None:
        super().__init__(b, source.element, count, partial(_packed, b, source, mask, count))
        self.source = source
        self.mask = mask


def _packed(b: TensorBuilder, source: Node, mask: Strided, count: Value) -> Strided:
    b.add_graph("selection", source)
    element, result = source.element, _vector(b, source.element, count, mask)
    stored = materialise(b, source) if is_costly(source) else None  # by a vector loop
    walk = MaskedWalk(b, mask, [stored or source], ())
    walk.exchange(result, partial(element.store, b), lambda address, _, item: element.store(b, address, item))
    if stored:
        b.release(stored.owner)
    return result


def unpack(b: TensorBuilder, target: Strided, mask: Strided, node: Node, count: Value) -> None:
    """Store the elements of a vector, in order, where the mask is true. The mask must not overlap the target."""
    element, values = target.element, _vector(b, target.element, count, mask)
    b.add_graph("assignment", node)
    store_all(b, values.addresses(), element, node, apart=True)

    def single(place: Value, chosen: Value, address: Value) -> None:
        for n, part in enumerate(element.split(element.load(b, place))):
            at = b.op(ops.SELECT, chosen, b.fold(ops.ADD, address, element.offset(n)), b.op(ops.SINK))
            element._replace(parts=1, width=0).store(b, at, part)

    walk = MaskedWalk(b, mask, [target.addresses()], ())
    walk.exchange(values, lambda place, address: element.store(b, address, element.load(b, place)), single)
    b.release(values.owner)


def unselected(node: Node) -> tuple[Node, Selection] | None:
    """Return the same computation on all elements of the sources, and one of the selections that it was made on.

    That needs cheap operations, on numbers and on whole selections by one mask.
    """
    nodes = inputs_first([node])
    first = next((each for each in nodes if isinstance(each, Selection)), None)
    if first is None:
        return None
    twins: dict[Node, Node] = {}
    for each in nodes:
        if isinstance(each, Selection):
            if each.count is not first.count or not each.is_whole or is_costly(each.source):
                return None
            twins[each] = each.source
        elif not (each.shape or isinstance(each, Packed)):
            twins[each] = each
        elif isinstance(each, Map) and each.shape == (first.count,) and not (each.costly or each.reads):
            twins[each] = each.over(first.mask.shape, [twins[x] for x in each.inputs])
        else:
            return None
    return twins[node], first


def chosen_from(b: TensorBuilder, mask: Node, yes: Node, no: Node) -> Map:
    """Make the node that has the first's elements where the mask is true, and otherwise the second's."""
    element = yes.element

    def blend(chosen: Value, *items: Item) -> Item:
        return element.join([b.op(ops.SELECT, chosen, *pair) for pair in zip(*map(element.split, items), strict=True)])

    return Map("where", element, mask.shape, [mask, yes, no], blend)
