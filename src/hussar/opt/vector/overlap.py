"""The tests under which doing `lanes` rounds at once reads and writes what one round at a time would.

Two accesses that move together conflict only if the later one in the body is ahead of the earlier by less
than a vector. Any other two must be apart over the whole loop.
"""

from __future__ import annotations

from itertools import combinations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.opt.analysis.affine import Sum, add, compute, constant
from hussar.opt.vector.plan import Plan, Stream, Unsuitable

MOST_TESTS = 32


def independence_tests(b: Builder, plan: Plan, lanes: int, rounds: Value) -> list[Value]:
    """`rounds` must be small enough not to overflow when multiplied by an element's size."""
    tests: dict[object, Value] = {}
    for stream in plan.streams.values():
        if constant(stream.stride) is None:
            tests[_key(stream.stride), stream.type.size] = b.op(
                ops.EQ, compute(b, stream.stride), plan.direction * stream.type.size
            )
    for early, late in combinations(plan.streams.values(), 2):
        if ops.STORE not in (early.access.op, late.access.op) or early.access.aux.region != late.access.aux.region:
            continue
        lead = add({}, add(late.first, early.first, -1), plan.direction)
        size = early.type.size
        together = size == late.type.size and bool(early.stride and late.stride)
        key = (_key(lead), size, late.type.size, not early.stride, not late.stride)
        if together and (distance := constant(lead)) is not None:
            if 0 < distance < lanes * size:
                raise Unsuitable("a round needs what an earlier one stored", late.access, early.access)
        elif key in tests:
            continue
        elif together:
            tests[key] = b.op(ops.ULE, lanes * size - 1, compute(b, add(lead, {(): -1})))
        else:
            tests[key] = _apart(b, _extent(b, early, plan, rounds), _extent(b, late, plan, rounds))
        if len(tests) > MOST_TESTS:
            raise Unsuitable("too many accesses might overlap")
    return list(tests.values())


def _key(x: Sum) -> object:
    return frozenset(x.items())


def _extent(b: Builder, stream: Stream, plan: Plan, rounds: Value) -> tuple[Value, Value]:
    """The lowest address, and the number of bytes."""
    first, size = compute(b, stream.first), stream.type.size
    if not stream.stride:
        return first, b.const(first.type, size)
    length = b.op(ops.MUL, rounds, size)
    return first if plan.direction > 0 else b.op(ops.SUB, b.op(ops.ADD, first, size), length), length


def _apart(b: Builder, x: tuple[Value, Value], y: tuple[Value, Value]) -> Value:
    beyond = [b.op(ops.ULE, length, b.op(ops.SUB, other, start)) for (start, length), (other, _) in ((x, y), (y, x))]
    return b.op(ops.AND, *beyond)
