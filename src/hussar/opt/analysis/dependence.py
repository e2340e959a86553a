"""Dependence analysis: whether memory accesses of different iterations may be reordered.

Two accesses can conflict only if one is a store and they share a region. An access whose address is affine has a first
address and a stride. The answer for a pair is then a known distance, or else a test to make before the loop:

- The vectoriser asks `independence_tests`. Two accesses that move together conflict only if the later one in the body
  is ahead of the earlier by less than a vector. Any other two must be apart over the whole loop.
- A nest asks `constant_stride` for each of its counters, and `disjointness_tests` for the accesses that it reorders.
  Those must be apart over the whole nest.
"""

from __future__ import annotations

from collections.abc import Collection
from itertools import combinations, product

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.types import I64, Type
from hussar.opt.analysis.affine import Affine, LoopAffine, Sum, compute
from hussar.opt.analysis.bounds import Bounds, Conditions, Estimator, is_loose
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.tuples import NamedTuple

MOST_TESTS = 32


class Stream(NamedTuple):
    """The addresses that one load or store takes in the iterations of a loop."""

    access: Value
    type: Type
    first: Sum
    stride: Sum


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


def independence_tests(
    b: Builder, streams: Collection[Stream], direction: int, lanes: int, trip_count: Value
) -> list[Value]:
    """Emit the tests under which `lanes` iterations at once read and write what one at a time would.

    Each stream stands still or is to move by one element in `direction`. `trip_count` must be small enough not to
    overflow when multiplied by an element's size.
    """
    tests: dict[object, Value] = {}
    for stream in streams:
        if stream.stride.constant is None:
            size = stream.type.size
            tests[stream.stride, size] = b.op(ops.EQ, compute(b, stream.stride), direction * size)
    for early, late in combinations(streams, 2):
        if not may_conflict(early.access, late.access):
            continue
        lead = (late.first - early.first) * direction
        size = early.type.size
        together = size == late.type.size and bool(early.stride and late.stride)
        key = (lead, size, late.type.size, not early.stride, not late.stride)
        if together and (distance := lead.constant) is not None:
            if 0 < distance < lanes * size:
                raise Unsuitable(Obstacle.MEMORY_DEPENDENCE, late.access, early.access)
        elif key in tests:
            continue
        elif together:
            tests[key] = b.op(ops.ULE, lanes * size - 1, compute(b, lead - 1))
        else:
            tests[key] = _apart(b, _span(b, early, direction, trip_count), _span(b, late, direction, trip_count))
        if len(tests) > MOST_TESTS:
            raise Unsuitable(Obstacle.TOO_MANY_OVERLAP_TESTS)
    return list(tests.values())


def disjointness_tests(estimator: Estimator, stores: list[Value], loads: list[Value]) -> Conditions:
    """Emit the tests under which no load reads what a store writes, anywhere within the estimator's bounds."""
    conditions: Conditions = {}
    for store, load in product(stores, loads):
        if may_conflict(store, load):
            if _base(load) is _base(store):
                raise Unsuitable(Obstacle.MEMORY_DEPENDENCE, load, store)
            read, written = _extent(estimator, load), _extent(estimator, store)
            below = estimator.make(ops.LE, read.high, written.low)
            above = estimator.make(ops.LE, written.high, read.low)
            conditions |= read.conditions | written.conditions | {estimator.make(ops.OR, below, above): None}
    return conditions


class _Span(NamedTuple):
    lowest: Value
    size: Value  # in bytes


def _span(b: Builder, stream: Stream, direction: int, trip_count: Value) -> _Span:
    first, size = compute(b, stream.first), stream.type.size
    if not stream.stride:
        return _Span(first, b.const(first.type, size))
    length = b.op(ops.MUL, trip_count, size)
    if direction > 0:
        return _Span(first, length)
    return _Span(b.op(ops.SUB, b.op(ops.ADD, first, size), length), length)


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


def _base(access: Value) -> Value:
    address = access.args[0]
    while address.op is ops.ADD:
        address = address.args[0]
    return address
