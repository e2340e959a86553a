"""NumPy's rules for the memory order of a new array, as arithmetic without branches on run-time strides.

An order is a list of axes, outermost first. Where it is not known until run time it is held as ranks: a number for
each axis, which compare as the sizes of the strides do. An axis of length 1 may have any rank.

A copy sorts the axes by the strides of its one source. A ufunc and a concatenation have several sources, which vote
on each pair of axes. They start from C order and insert one axis after another, which moves past a pair with no
votes only to reach one that all voters would swap. A ufunc starts at the last axis, and a concatenation at the first.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import TensorBuilder, known

Ranks = Sequence[Value]
Votes = Sequence[tuple[Value, Value]]  # for each pair of axes: whether any source keeps it in C order, and swaps it


def order_of(layout: str, rank: int) -> tuple[int, ...]:
    return tuple(range(rank))[:: -1 if layout == "F" else 1]


def layout_of(order: Sequence[int]) -> str:
    """Return the layout of an array that is dense in this order."""
    return next((layout for layout in "CF" if tuple(order) == order_of(layout, len(order))), "A")


def ranks_in(b: TensorBuilder, order: Sequence[int]) -> list[Value]:
    return [b.word(len(order) - order.index(axis)) for axis in range(len(order))]


def known_order(ranks: Ranks) -> tuple[int, ...] | None:
    if any(known(rank) is None for rank in ranks):
        return None
    return tuple(sorted(range(len(ranks)), key=lambda axis: -known(ranks[axis])))


def magnitude(b: TensorBuilder, stride: Value) -> Value:
    return b.fold(ops.SMAX, stride, b.fold(ops.SUB, 0, stride))


def strides_in(b: TensorBuilder, shape: Sequence[Value], size: int, order: Sequence[int]) -> list[Value]:
    """Emit the strides of an array that is dense in this order."""
    strides = [b.word(size)] * len(shape)
    for inner, outer in zip(order[::-1], order[-2::-1], strict=False):
        strides[outer] = b.fold(ops.MUL, shape[inner], strides[inner])
    return strides


def ranked_strides(b: TensorBuilder, shape: Sequence[Value], size: int, ranks: Ranks) -> list[Value]:
    """Emit the strides of a dense array whose axes have these ranks, no two of which are equal."""
    strides = []
    for own in ranks:
        stride = b.word(size)
        for length, rank in zip(shape, ranks, strict=True):
            if rank is not own:
                stride = b.pick(b.fold(ops.LT, rank, own), b.fold(ops.MUL, stride, length), stride)
        strides.append(stride)
    return strides


def ranks_of_copy(b: TensorBuilder, strides: Ranks) -> list[Value]:
    """Rank the axes by stride, from 1 upward. Of two axes with strides of one size, the later is the inner."""
    sizes = [magnitude(b, stride) for stride in strides]
    ranks = [b.word(1)] * len(sizes)
    for first, second in combinations(range(len(sizes)), 2):
        swapped = b.fold(ops.LT, sizes[first], sizes[second])
        ranks[first] = b.fold(ops.ADD, ranks[first], b.pick(swapped, 0, 1))
        ranks[second] = b.fold(ops.ADD, ranks[second], b.pick(swapped, 1, 0))
    return ranks


def with_votes(b: TensorBuilder, votes: Votes, strides: Ranks, counted: Sequence[Value]) -> Votes:
    """Add the votes of one source, which votes on a pair of axes if both are `counted`."""
    sizes = [magnitude(b, stride) for stride in strides]
    added = []
    for (first, second), (keeps, swaps) in zip(combinations(range(len(sizes)), 2), votes, strict=True):
        both = b.all_of([counted[first], counted[second]])
        keeps = b.any_of([keeps, b.all_of([both, b.fold(ops.LE, sizes[second], sizes[first])])])
        swaps = b.any_of([swaps, b.all_of([both, b.fold(ops.LT, sizes[first], sizes[second])])])
        added.append((keeps, swaps))
    return added


def _inserted(b: TensorBuilder, votes: Votes, axes: Sequence[int]) -> dict[int, Value]:
    """Emit the position of each axis, from 0, once they are inserted in this sequence."""
    by_pair = dict(zip(combinations(range(len(axes)), 2), votes, strict=True))
    positions: dict[int, Value] = {}
    for axis in axes:
        others = [(*by_pair[min(axis, other), max(axis, other)], at) for other, at in positions.items()]
        barrier, place = b.word(-1), b.word(len(positions))
        for keeps, _, at in others:
            barrier = b.pick(keeps, b.fold(ops.SMAX, barrier, at), barrier)
        for _, swaps, at in others:
            passes = b.all_of([swaps, b.fold(ops.LT, barrier, at)])
            place = b.pick(passes, b.fold(ops.SMIN, place, at), place)
        for other, at in positions.items():
            positions[other] = b.fold(ops.ADD, at, b.pick(b.fold(ops.LE, place, at), 1, 0))
        positions[axis] = place
    return positions


def ranks_of_ufunc(b: TensorBuilder, ndim: int, sources: Sequence[tuple[Sequence[Value], Ranks]]) -> list[Value]:
    """Rank a ufunc's axes. Each source is a shape and strides, and has no vote on an axis where it stands still."""
    never = b.any_of([])
    votes: Votes = [(never, never)] * (ndim * (ndim - 1) // 2)
    for shape, strides in sources:
        added = ndim - len(shape)
        moves = [b.all_of([b.fold(ops.NE, n, 1), b.fold(ops.NE, x, 0)]) for n, x in zip(shape, strides, strict=True)]
        votes = with_votes(b, votes, [*[b.word(0)] * added, *strides], [*[never] * added, *moves])
    positions = _inserted(b, votes, range(ndim)[::-1])
    return [b.fold(ops.ADD, positions[axis], 1) for axis in range(ndim)]


def ranks_of_concatenation(b: TensorBuilder, ndim: int, votes: Votes) -> list[Value]:
    positions = _inserted(b, votes, range(ndim))
    return [b.fold(ops.SUB, ndim, positions[axis]) for axis in range(ndim)]
