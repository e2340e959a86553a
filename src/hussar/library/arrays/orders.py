"""Gives each new array the memory order that NumPy would.

Where the operands' types decide it, the result's type has it and no code is emitted. Otherwise the type has layout
"A" and the likely order, and a step works out the ranks of `hussar.tensor.order` when the code runs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held
from hussar.frontend.site import Site
from hussar.frontend.typed import Emit, Operand, Role
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.operands import deferred, type_of
from hussar.tensor.graph import Node, Strided
from hussar.tensor.order import Ranks, known_order, layout_of, order_of, ranks_in, ranks_of_copy, ranks_of_ufunc
from hussar.tensor.views import is_dense
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array, Order
from hussar.types.core import INT, NONE, TupleOf
from hussar.types.encoded import ScalarType


class Arrangement(NamedTuple):
    """The order of a new array's axes, outermost first. If that is only likely, `ranks` is a tuple with the truth."""

    axes: tuple[int, ...]
    ranks: Operand = Operand(NONE)

    @property
    def certain(self) -> bool:
        return self.ranks.type == NONE

    def type(self, element: ScalarType) -> Array:
        return dense_type(element, Order(self.axes, self.certain, True))

    def held_ranks(self, e: Emitter, held: Ranks | None) -> Ranks:
        """Return the ranks that were computed at run time, if any, or else constants for the known order."""
        return held or ranks_in(e, self.axes)


def dense_type(element: ScalarType, order: Order) -> Array:
    layout = layout_of(order.axes) if order.certain else "A"
    return Array(element.dtype, len(order.axes), layout, True, order=order)


def in_layout(layout: str, ndim: int) -> Arrangement:
    return Arrangement(order_of(layout, ndim))


def at_run_time(site: Site, likely: Sequence[int], ranks: Callable[..., Ranks], *operands: Operand) -> Arrangement:
    """Compute an arrangement at run time. `ranks` takes the emitter and the lowered operands, and reads no element."""
    type = TupleOf((INT,) * len(likely))
    found = site.compute(type, lambda e, *held: tuple(ranks(e, *held)), *operands, role=Role.MEASURES)
    return Arrangement(tuple(likely), found)


def arranged(
    site: Site, element: ScalarType, arrangement: Arrangement, emit: Emit, *operands: Operand, cost: int
) -> Operand:
    """Record a new array in the given order. `emit` returns its node, and makes every check that it needs."""

    def emit_ranked(e: Emitter, ranks: Ranks | None, *held: Held) -> Node:
        node: Node = emit(e, *held)
        node.ranks = ranks
        return node

    return deferred(site, arrangement.type(element), emit_ranked, arrangement.ranks, *operands, cost=cost)


def ranks_of(e: Emitter, node: Node, type: Array) -> Ranks:
    """Return numbers that compare as the strides of NumPy's array would, whether or not the node is in memory."""
    if type.order.certain and type.order.distinct:
        return ranks_in(e, type.order.axes)
    if node.ranks is not None:
        return node.ranks
    assert isinstance(node, Strided)
    return node.strides


def _by_layout(types: Sequence[Array], ndim: int) -> Arrangement:
    """Choose C or F order from the layouts alone, for semantics that do not follow strides."""
    return in_layout("F" if types and all(type.layout == "F" for type in types) else "C", ndim)


def of_ufunc(site: Site, arrays: Sequence[Operand]) -> Arrangement:
    """Return the arrangement of a result that is computed from these arrays, element by element."""
    arrays = [array for array in dict.fromkeys(arrays) if type_of(array).ndim]
    types = list(map(type_of, arrays))
    ndim, voters = max([type.ndim for type in types], default=0), [type for type in types if type.ndim > 1]
    if not site.semantics.follows_strides:
        return _by_layout(voters, ndim)
    if all(type.order.is_c for type in voters):
        return in_layout("C", ndim)
    if len(types) == 1 and types[0].order.certain:
        return Arrangement(types[0].order.axes)

    def ranks(e: Emitter, *nodes: Node) -> Ranks:
        sources = {(node.shape, tuple(ranks_of(e, node, type))): 0 for node, type in zip(nodes, types, strict=True)}
        if len(sources) == 1 and (shared := _dense_order(next(iter(sources))[1])):
            return ranks_in(e, shared)
        return ranks_of_ufunc(e, ndim, list(sources))

    orders = {type.order.axes for type in voters}
    if all(layout_of(order) == "F" for order in orders):
        orders = {order_of("F", ndim)}
    return at_run_time(site, orders.pop() if len(orders) == 1 else order_of("C", ndim), ranks, *arrays)


def _dense_order(ranks: Ranks) -> tuple[int, ...] | None:
    """Return the order of the axes if the ranks are distinct positive constants, and otherwise None."""
    order = known_order(ranks)
    return order if order and ranks[order[-1]].aux > 0 and len(set(ranks)) == len(ranks) else None


def of_copy(site: Site, array: Operand, letter: str = "K") -> Arrangement:
    """Return the arrangement of a copy with NumPy's `order=letter`."""
    type = type_of(array)
    if letter in "CF":
        return in_layout(letter, type.ndim)
    if not site.semantics.follows_strides:
        return _by_layout([type], type.ndim)
    if type.order.certain and (letter == "K" or type.order.is_c or type.layout == "F"):
        return Arrangement(type.order.axes)
    if letter == "A":
        return of_likeness(site, array, letter, type.ndim)
    return at_run_time(site, type.order.axes, lambda e, node: ranks_of_copy(e, ranks_of(e, node, type)), array)


def of_likeness(site: Site, model: Operand, letter: str, ndim: int) -> Arrangement:
    """Return the arrangement of `np.empty_like` with a new shape. The model's axes of length 1 matter too."""
    type = type_of(model)
    if letter in "CF" or ndim < 2 or type.ndim < 2 or type.layout == "C" or (letter == "K" and ndim != type.ndim):
        return in_layout(letter, ndim)
    if not site.semantics.follows_strides:
        return _by_layout([type], ndim)
    if letter == "A" and type.order.is_c:
        return in_layout("C", ndim)

    def ranks(e: Emitter, array: Strided) -> tuple[Value, ...]:
        found = ranks_of_copy(e, array.strides) if letter == "K" else ranks_in(e, order_of("C", ndim))
        for layout in "FC":
            dense = is_dense(e, array, layout)
            found = [e.pick(dense, *pair) for pair in zip(ranks_in(e, order_of(layout, ndim)), found, strict=True)]
        return tuple(found)

    likely = type.order.axes if letter == "K" else order_of(type.layout, ndim)
    return Arrangement(likely, site.compute(TupleOf((INT,) * ndim), ranks, model))


def of_axes(site: Site, whole: Arrangement, kept: Sequence[int]) -> Arrangement:
    """Return the arrangement of an array that has only these of the axes."""
    axes = Order(whole.axes, True, True).of_view(kept).axes
    if whole.certain or len(kept) < 2:
        return Arrangement(axes)
    return at_run_time(site, axes, lambda e, ranks: [ranks[axis] for axis in kept], whole.ranks)


def _if_single(site: Site, array: Operand, axes: Sequence[int], arrangement: Arrangement) -> Arrangement:
    """Return the arrangement if these axes of the array have one element between them, and otherwise C order."""
    usual = order_of("C", len(arrangement.axes))

    def ranks(e: Emitter, node: Node, held: Ranks | None) -> Ranks:
        single = e.fold(ops.EQ, e.product(node.shape[axis] for axis in axes), 1)
        return [e.pick(single, *pair) for pair in zip(arrangement.held_ranks(e, held), ranks_in(e, usual), strict=True)]

    return at_run_time(site, usual, ranks, array, arrangement.ranks)


def of_selection(site: Site, source: Operand, indices: dict[int, Operand], place: int) -> Arrangement:
    """Arrange the result of advanced indexing: the indices' axes are outermost in memory, whatever their `place`.

    They follow the indices' own order only where each selects a single element, and are otherwise in C order.
    """
    others = [axis for axis in range(type_of(source).ndim) if axis not in indices]
    outer = of_ufunc(site, list(indices.values()))
    count = len(outer.axes)
    if not site.semantics.follows_strides:
        return in_layout("C", count + len(others))
    inner = of_axes(site, of_copy(site, source), others) if len(others) > 1 else in_layout("C", len(others))
    if others and outer != in_layout("C", count):
        outer = _if_single(site, source, others, outer)
    axes = (*[place + axis for axis in outer.axes], *[axis + count * (axis >= place) for axis in inner.axes])
    if outer.certain and inner.certain:
        return Arrangement(axes)

    def ranks(e: Emitter, of_outer: Ranks | None, of_inner: Ranks | None) -> Ranks:
        low = inner.held_ranks(e, of_inner)
        high = [e.fold(ops.ADD, rank, type_of(source).ndim) for rank in outer.held_ranks(e, of_outer)]
        return [*low[:place], *high, *low[place:]]

    return at_run_time(site, axes, ranks, outer.ranks, inner.ranks)
