"""Dependence analysis: whether memory accesses of different iterations may be reordered.

Two accesses can conflict only if one is a store and they share a region. An access whose address is affine has a first
address and a stride. The answer for a pair is then a known distance, or else a test to make before the loop:

- The vectoriser asks a `Reordering`. Two accesses that move together conflict only if the later one in the body
  is ahead of the earlier by less than a vector. Any other two must be apart over the whole loop.
- A nest asks `constant_stride` for each of its counters, and `disjointness_tests` for the accesses that it reorders.
  Those must be apart over the whole nest.
"""

from __future__ import annotations

from collections.abc import Mapping, Set
from itertools import combinations, product

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.types import I64, Type
from hussar.opt.analysis.affine import Affine, LoopAffine, Sum, compute
from hussar.opt.analysis.bounds import Bounds, Conditions, Estimator, is_loose
from hussar.opt.analysis.intervals import Interval, union
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.tuples import NamedTuple

MOST_TESTS = 32
_NEAR = 128  # bytes
_LARGEST_REACH = 2**56


class Stream(NamedTuple):
    """The addresses that one load or store takes in the iterations of a loop."""

    access: Value
    type: Type
    first: Sum
    stride: Sum
    reaches: tuple[tuple[Sum, Sum], ...] = ()  # for each index that is looked up: its scale, and how many values it has
    trails: bool = False  # it moves by its stride in some iterations only


def accessed_type(access: Value) -> Type:
    return access.args[1].type if access.op.writes else access.type


def may_conflict(first: Value, second: Value) -> bool:
    return ops.STORE in (first.op, second.op) and first.aux.region == second.aux.region


def stream_of(access: Value, affine: LoopAffine, address: Value | None = None) -> Stream | None:
    """Describe an access whose address, or else the one that is given, is affine."""
    terms = affine.of(address or access.args[0])
    if terms is None:
        return None
    return Stream(access, accessed_type(access), affine.first(terms), affine.stride(terms))


def constant_stride(access: Value, affine: Affine) -> int | None:
    """Return the bytes by which an access moves in each iteration, if that is a constant."""
    terms = affine.of(access.args[0])
    return None if terms is None else affine.stride(terms).constant


class Reordering:
    """Accesses in the order of a vector iteration. `place` has their order in the loop's body.

    Those in `serial` keep their order among themselves. Each of the others does all of its lanes at once.
    """

    def __init__(self, streams: list[Stream], place: Mapping[Value, int], serial: Set[Value]) -> None:
        self.place = place
        self.pairs = [
            (early, late)
            for early, late in combinations(streams, 2)
            if may_conflict(early.access, late.access) and not {early.access, late.access} <= serial
        ]

    def tests(self, b: Builder, lanes: int, trip_count: Value) -> list[Value]:
        """Emit the tests under which `lanes` iterations at once read and write what one at a time would.

        `trip_count` must be below 2**56.
        """
        forbidden: dict[Sum, Interval] = {}  # the values that a distance between two arrays must not have
        offsets: dict[_Path, Interval] = {}  # of the bytes that are touched along each path
        separate: dict[tuple[_Path, _Path], bool] = {}  # and whether it is enough for the second not to be ahead
        for early, late in self.pairs:
            swapped = self.place[late.access] < self.place[early.access]
            lead, step = late.first - early.first, early.stride.constant
            alike = early.stride == late.stride and not (early.reaches or late.reaches or early.trails)
            if alike and step is not None and not late.trails:
                # The early access of a later iteration now comes before the late access of this one.
                moves = [step * distance for distance in range(0 if swapped else 1, lanes)]
                offset, below, above = lead.get((), 0), late.type.size - 1, early.type.size - 1
                if lead.constant is None:
                    near = min(moves) - below - offset, max(moves) + above - offset
                    forbidden[lead - offset] = union(near, forbidden.get(lead - offset, near))
                elif any(move - below <= offset <= move + above for move in moves):
                    raise Unsuitable(Obstacle.MEMORY_DEPENDENCE, late.access, early.access)
            elif alike and step is None and lead.constant is not None:
                raise Unsuitable(Obstacle.MEMORY_DEPENDENCE, late.access, early.access)
            else:
                paths = _note_path(early, offsets), _note_path(late, offsets)
                may_trail = alike and late.trails and not swapped and early.type.size == late.type.size
                separate[paths] = may_trail and separate.get(paths, True)
        if len(forbidden) + len(separate) > MOST_TESTS:
            raise Unsuitable(Obstacle.TOO_MANY_OVERLAP_TESTS)
        tests = [b.op(ops.ULE, high - low + 1, compute(b, lead - low)) for lead, (low, high) in forbidden.items()]
        spans = {path: _span(b, path, touched, trip_count, tests) for path, touched in offsets.items()}
        for (first, second), may_trail in separate.items():
            tests.append(_apart(b, spans[first], spans[second]))
            if may_trail:
                highest = compute(b, second.base + offsets[second][1] - second.stride)
                tests[-1] = b.op(ops.OR, tests[-1], b.op(ops.ULE, highest, spans[first].lowest))
        return tests


def disjointness_tests(estimator: Estimator, stores: list[Value], loads: list[Value]) -> Conditions:
    """Emit the tests under which no load reads what a store writes, anywhere within the estimator's bounds."""
    conditions: Conditions = {}
    for store, load in product(stores, loads):
        if may_conflict(store, load):
            if base_of(load.args[0]) is base_of(store.args[0]):
                raise Unsuitable(Obstacle.MEMORY_DEPENDENCE, load, store)
            read, written = _extent(estimator, load), _extent(estimator, store)
            below = estimator.make(ops.LE, read.high, written.low)
            above = estimator.make(ops.LE, written.high, read.low)
            conditions |= read.conditions | written.conditions | {estimator.make(ops.OR, below, above): None}
    return conditions


class _Span(NamedTuple):
    lowest: Value
    size: Value  # in bytes


class _Path(NamedTuple):
    """What streams have in common whose addresses are within a few bytes of each other."""

    base: Sum
    stride: Sum
    reaches: tuple[tuple[Sum, Sum], ...]
    line: int


def _note_path(stream: Stream, offsets: dict[_Path, Interval]) -> _Path:
    offset = stream.first.get((), 0)
    path = _Path(stream.first - offset, stream.stride, stream.reaches, (offset + _NEAR // 2) // _NEAR)
    touched = offset, offset + stream.type.size
    offsets[path] = union(touched, offsets.get(path, touched))
    return path


def _span(b: Builder, path: _Path, touched: Interval, trip_count: Value, tests: list[Value]) -> _Span:
    """Emit the bytes that a path covers in the whole loop, and add the tests that computing them does not overflow."""
    lowest, size = compute(b, path.base + touched[0]), b.const(I64, touched[1] - touched[0])
    counts = [(scale, compute(b, count - 1)) for scale, count in path.reaches]
    tests += [b.op(ops.ULT, last, _LARGEST_REACH // _NEAR) for _, last in counts]
    for scale, last in [*counts, *([(path.stride, b.op(ops.ADD, trip_count, -1))] if path.stride else [])]:
        factor, number = compute(b, scale), scale.constant
        reach = b.op(ops.MUL, last, factor)
        if number is None or abs(number) > _NEAR // 2:
            tests.append(b.op(ops.NOT, b.op(ops.MUL_OVERFLOWS, last, factor)))
            tests.append(b.op(ops.ULT, b.op(ops.ABS, reach), _LARGEST_REACH))
        if number is None or number < 0:
            lowest, reach = b.op(ops.ADD, lowest, b.op(ops.SMIN, reach, 0)), b.op(ops.ABS, reach)
        size = b.op(ops.ADD, reach, size)
    return _Span(lowest, size)


def _apart(b: Builder, x: _Span, y: _Span) -> Value:
    y_is_beyond = b.op(ops.ULE, x.size, b.op(ops.SUB, y.lowest, x.lowest))
    x_is_beyond = b.op(ops.ULE, y.size, b.op(ops.SUB, x.lowest, y.lowest))
    return b.op(ops.AND, y_is_beyond, x_is_beyond)


def _extent(estimator: Estimator, access: Value) -> Bounds:
    """Bound the bytes that an access touches. The upper bound is one past the last."""
    address, size = estimator.of(access.args[0]), estimator.b.const(I64, accessed_type(access).size)
    if address is None or is_loose(address.conditions):
        raise Unsuitable(NestObstacle.UNKNOWN_BOUNDS, access)
    return estimator.arithmetic(ops.ADD, address, Bounds(estimator.zero, size, {}))


def base_of(address: Value) -> Value:
    """Guess which array an address is in."""
    while address.op is ops.ADD:
        address = address.args[0]
    return address
