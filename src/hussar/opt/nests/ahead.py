"""Runs an inner loop ahead of its outer one, for several outer iterations at once, and keeps the results in the frame.

The outer loop itself is kept whole. Where it entered the inner loop, it now fetches from a buffer, and fills that for
the iterations ahead whenever it has run out:

    guard ? (i is in the buffer ? fetch : fill, then fetch) : the inner loop as it was

The last fill starts early enough to end with the outer loop.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Access, Block, Function, Value
from hussar.ir.types import BOOL, I32, I64, vector_of
from hussar.opt.analysis.induction import builder_in
from hussar.opt.analysis.intervals import Interval
from hussar.opt.nests.copier import Copier
from hussar.opt.nests.guard import Guard
from hussar.opt.nests.nest import Nest
from hussar.opt.obstacles import NestObstacle, Unsuitable
from hussar.opt.scalar.clean import move_values
from hussar.opt.scalar.load_forwarding import is_tied
from hussar.opt.vector.widen import ValueMap, Widener

BUFFER = Access("ahead")


def guard_for(function: Function, nest: Nest, static: dict[Value, Interval], covered: list[Value]) -> Guard:
    """Make the test under which the nest's loads may be done before their time, and some values without checks."""
    writes = [value for value in nest.outer.values() if value.op.writes]
    if any(value.op is not ops.STORE or not nest.inner.is_outside(value) for value in writes):
        raise Unsuitable(NestObstacle.SIDE_EFFECT)
    if not all(load.aux.bounded and is_tied(load, lambda value: value not in nest.varying) for load in nest.loads):
        raise Unsuitable(NestObstacle.UNSAFE_LOAD)
    guard = Guard(builder_in(function, Block()), nest.outer, nest.count, static)
    guard.cover(covered)
    guard.separate(writes, nest.loads)
    return guard


class Ahead:
    """The code that fills the buffers, from `start` on. It is no part of the function until `join`."""

    iterations: int  # that one fill does
    first: Value  # the outer counter in the first of them

    def __init__(self, function: Function, nest: Nest, guard: Guard) -> None:
        self.nest, self.guard = nest, guard
        self.before = builder_in(function, Block())
        self.room = self.before.slot(8)  # starts with the first iteration that the buffers hold
        self.start = Block()
        self.b = builder_in(function, self.start)
        self.unaided = Block()  # enters the inner loop as before

    def begin(self, iterations: int) -> None:
        count = self.nest.count
        self.iterations = iterations
        self.first = self.b.op(ops.SMIN, count.param, self.b.op(ops.ADD, count.stop, -iterations))

    def reserve(self, size: int) -> int:
        """Reserve bytes in the stack slot, and return their offset."""
        offset: int = self.room.aux
        self.room.aux += (size + 7) // 8 * 8
        return offset

    def element(self, buffer: int, number: Operand, size: int) -> Value:
        b = self.b
        return b.op(ops.ADD, b.op(ops.ADD, self.room, b.op(ops.MUL, number, size)), buffer)

    def gather(self, values: list[Value], widener: Widener, copies: list[ValueMap]) -> None:
        """Compute early values in a scalar loop, and load each copy's vectors of them from a buffer."""
        b = self.b
        held = {value: I32 if value.type is BOOL else value.type for value in values}
        buffers = {value: self.reserve(self.iterations * type.size) for value, type in held.items()}
        header, body, after = Block(I64), Block(), Block()
        header.spare = True
        b.jump(header, 0)
        b.block, (number,) = header, header.params
        b.branch(b.op(ops.LT, number, self.iterations), body, after)
        b.block = body
        single = Copier(b, self.nest, self.guard.covered, 1)
        single.copy_early(b.op(ops.ADD, self.first, number))
        for value, buffer in buffers.items():
            scalar = single.scalar(value, 0)
            stored = b.convert(ops.ZEXT, I32, scalar) if value.type is BOOL else scalar
            b.store(self.element(buffer, number, stored.type.size), stored, BUFFER)
        b.jump(header, b.op(ops.ADD, number, 1))
        b.block = after
        for value, buffer in buffers.items():
            type = vector_of(held[value], widener.lanes)
            for place, vectors in enumerate(copies):
                address = b.op(ops.ADD, self.room, buffer + place * type.size)
                loaded = widener.emit(ops.LOAD, type, (address,), BUFFER)
                vectors[value] = widener.op(ops.NE, loaded, b.const(type, 0)) if value.type is BOOL else loaded

    def join(self, refill: Block) -> Value:
        """End the fill, and go on in the block that fetches. Return the iteration's place in the buffers.

        `refill` is where to go when they have run out.
        """
        b, nest, inner, before = self.b, self.nest, self.nest.inner, self.before
        counter = nest.count.param
        allowed = self.guard.test(self.iterations)
        before.store(self.room, before.op(ops.ADD, nest.count.start, -self.iterations), BUFFER)
        for block in (self.guard.b.block, before.block):
            move_values(block, nest.outer.entry.source)
        b.store(self.room, self.first, BUFFER)
        choose, look, fetch = Block(), Block(), Block(I64)
        b.jump(fetch, b.op(ops.SUB, counter, self.first))
        self.unaided.jump(inner.header, inner.entry.args)
        inner.entry.target, inner.entry.args = choose, []
        b.block = choose
        b.branch(allowed, look, self.unaided)
        b.block = look
        place = b.op(ops.SUB, counter, b.load(I64, self.room, BUFFER))
        b.branch(b.op(ops.ULT, place, self.iterations), fetch, refill, [place])
        b.block = fetch
        return fetch.params[0]
