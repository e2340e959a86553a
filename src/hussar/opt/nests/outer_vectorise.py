"""Vectorises across the outer loop where the inner one is a chain of float operations.

Each lane is one iteration of the outer loop, and does that iteration's operations in their order, so results stay
exact. The outer loop itself is kept whole. Where it ran the nest, it now fetches the nest's results from a buffer, and
fills that for the iterations ahead whenever it has run out:

    guard ? (i is in the buffer ? fetch : fill, then fetch) : the nest as it was

The last fill starts early enough to end with the loop. If a check fails in any lane, the old nest does that iteration.
Where neighbouring iterations do not read neighbouring elements, a few scalar chains run side by side instead.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Access, Block, Function, Value
from hussar.ir.types import BOOL, I64, vector_of
from hussar.opt.analysis.dependence import constant_stride
from hussar.opt.analysis.induction import add_exit_block, builder_in, closure
from hussar.opt.analysis.intervals import Interval
from hussar.opt.machine import Machine
from hussar.opt.nests.copier import Copier
from hussar.opt.nests.guard import Guard
from hussar.opt.nests.nest import Nest, sources
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.opt.scalar.clean import move_values
from hussar.opt.scalar.load_forwarding import is_tied
from hussar.opt.vector.widen import Widener

_BUFFER = Access("ahead")
_CHAINED = (ops.FADD, ops.FSUB, ops.FMUL, ops.FDIV)
_MOST_COPIES = 4
_MOST_ITERATIONS = 16  # of 64-bit floats at once; a shorter outer loop gains nothing
_COPIED_SIZE = 48  # values that vary, in all copies of a body together


def vectorise_outer(function: Function, nest: Nest, static: dict[Value, Interval], machine: Machine) -> None:
    inner = nest.inner
    chained = [v for v in nest.values if v in nest.varying and v.op in _CHAINED and _is_carried(v, nest)]
    in_order = any(not value.aux for value in chained)
    if not in_order and not (chained and _slides(nest)):
        raise Unsuitable(NestObstacle.UNPROFITABLE)
    writes = [value for value in nest.outer.values() if value.op.writes]
    if any(value.op is not ops.STORE or not inner.is_outside(value) for value in writes):
        raise Unsuitable(NestObstacle.SIDE_EFFECT)
    if nest.varying.isdisjoint(inner.header.params) or any(param.type is BOOL for param in inner.header.params):
        raise Unsuitable(NestObstacle.UNBUFFERABLE_RESULT)
    if not all(load.aux.bounded and is_tied(load, lambda value: value not in nest.varying) for load in nest.loads):
        raise Unsuitable(NestObstacle.UNSAFE_LOAD)
    guard = Guard(builder_in(function, Block()), nest.outer, nest.count, static)
    guard.cover([*nest.feeders, *nest.values])
    guard.separate(writes, nest.loads)
    try:
        fill = _Fill(function, nest, guard, machine)
    except Unsuitable:
        if not in_order:
            raise
        fill = _Fill(function, nest, guard, None)
    function.note("jammed", nest.outer, inner, fill.iterations, fill.copier.lanes)
    params = inner.header.params
    fill.join()
    static.update({new: static[old] for old, new in zip(params, inner.header.params, strict=True) if old in static})


def _slides(nest: Nest) -> bool:
    """Tell whether each load moves by one element at most from one outer iteration to the next, as in a filter.

    Even a sum whose order is free then does better across the outer loop, as its lanes need no adding up.
    """
    affine = nest.affine(nest.count.param)
    return all(constant_stride(load, affine) == load.type.size for load in nest.loads if load in nest.varying)


def _is_carried(value: Value, nest: Nest) -> bool:
    return value in nest.dependent_on(nest.users.get(value, []))


class _Fill:
    """The code that fills the buffers. It is no part of the function until `join`, and is scalar without a machine."""

    def __init__(self, function: Function, nest: Nest, guard: Guard, machine: Machine | None) -> None:
        self.function, self.nest, self.guard = function, nest, guard
        self.before = builder_in(function, Block())
        self.room = self.before.slot(8)  # starts with the first iteration that the buffers hold
        self.start = Block()
        b = self.b = builder_in(function, self.start)
        self.results = [param for param in nest.inner.header.params if param in nest.varying]
        self.gathered: list[Value] = []
        size = sum(value in nest.varying and value not in nest.early for value in nest.values if value.type is not I64)
        copies = min(_MOST_COPIES, _COPIED_SIZE // max(size, 1), 2 * _MOST_COPIES // len(self.results))
        copies = 1 << max(copies, 1).bit_length() - 1
        if machine:
            self.copier = self._wide_copier(machine, copies)
        elif copies > 1 and not any(value.op in (ops.FDIV, ops.SQRT) for value in nest.values):
            self.copier = Copier(b, nest, guard.covered, copies)
        else:
            raise Unsuitable(NestObstacle.UNPROFITABLE)
        copier = self.copier
        self.iterations = copier.lanes * len(copier.scalars)
        self.first = b.op(ops.SMIN, nest.count.param, b.op(ops.ADD, nest.count.stop, -self.iterations))
        if self.gathered:
            self._gather()
        copier.copy_early(self.first)
        copier.copy_loops(spare=True)
        self.buffers: dict[Value, int] = {}
        for param in nest.inner.header.params:
            buffer = self.buffers[param] = self._buffer_for(param)
            for number in range(len(copier.scalars) if param in nest.varying else 1):
                result = copier.result(param, number) if param in nest.varying else copier.scalar(param, 0)
                b.store(b.op(ops.ADD, self.room, buffer + number * result.type.size), result, _BUFFER)

    def _buffer_for(self, value: Value) -> int:
        """Reserve a buffer for the value in the stack slot, and return its offset."""
        offset: int = self.room.aux
        self.room.aux += (self.iterations * value.type.size + 7) // 8 * 8
        return offset

    def _element(self, buffer: int, number: Operand, like: Value) -> Value:
        b = self.b
        return b.op(ops.ADD, b.op(ops.ADD, self.room, b.op(ops.MUL, number, like.type.size)), buffer)

    def _wide_copier(self, machine: Machine, copies: int) -> Copier:
        nest = self.nest
        affine = nest.affine(nest.count.param)
        addresses: list[Value] = []

        def operands(value: Value) -> list[Value]:
            if value.op is ops.LOAD and constant_stride(value, affine) == value.type.size:
                addresses.append(value.args[0])
            elif value in nest.early and value.type is not BOOL:
                self.gathered.append(value)
            elif value.op is ops.CHECK:
                return [value.args[0]]
            elif value.op.pinned and (value.op is not ops.PARAM or value.type is BOOL):
                raise Unsuitable(Obstacle.NON_UNIT_STRIDE, value)
            else:
                return _varying(sources(value), nest)
            return []

        checks = [value for value in nest.values if value.op is ops.CHECK and value not in self.guard.covered]
        wide = closure(_varying([*self.results, *checks], nest), operands)
        widest = max(value.type.bits for value in wide)
        if 8 * machine.vector_bytes <= widest:
            raise Unsuitable(Obstacle.NO_VECTOR_INSTRUCTION)
        self.gathered = [value for value in (nest.count.param, *nest.feeders, *nest.values) if value in self.gathered]
        widener = Widener(self.b, machine, widest)
        copies = max(min(copies, _MOST_ITERATIONS * 8 // machine.vector_bytes), 1)
        copier = Copier(self.b, nest, self.guard.covered, copies)
        copier.widen(widener, closure(addresses, lambda value: _varying(value.args, nest)), wide)
        return copier

    def _gather(self) -> None:
        """Compute the early values that have no vector form in a scalar loop, and load their vectors from a buffer."""
        b, widener = self.b, self.copier.widener
        assert widener
        buffers = {value: self._buffer_for(value) for value in self.gathered}
        header, body, after = Block(I64), Block(), Block()
        header.spare = True
        b.jump(header, 0)
        b.block, (number,) = header, header.params
        b.branch(b.op(ops.LT, number, self.iterations), body, after)
        b.block = body
        single = Copier(b, self.nest, self.guard.covered, 1)
        single.copy_early(b.op(ops.ADD, self.first, number))
        for value, buffer in buffers.items():
            b.store(self._element(buffer, number, value), single.scalar(value, 0), _BUFFER)
        b.jump(header, b.op(ops.ADD, number, 1))
        b.block = after
        for value, buffer in buffers.items():
            type = vector_of(value.type, widener.lanes)
            for place, vectors in enumerate(self.copier.vectors):
                address = b.op(ops.ADD, self.room, buffer + place * type.size)
                vectors[value] = widener.emit(ops.LOAD, type, (address,), _BUFFER)

    def join(self) -> None:
        b, nest, inner, before = self.b, self.nest, self.nest.inner, self.before
        counter, buffers = nest.count.param, list(self.buffers.items())
        allowed = self.guard.test(self.iterations)
        before.store(self.room, before.op(ops.ADD, nest.count.start, -self.iterations), _BUFFER)
        for block in (self.guard.b.block, before.block):
            move_values(block, nest.outer.entry.source)
        b.store(self.room, self.first, _BUFFER)
        choose, look, fetch, itself = Block(), Block(), Block(I64), Block()
        b.jump(fetch, b.op(ops.SUB, counter, self.first))
        itself.jump(inner.header, inner.entry.args)
        self.copier.failed.jump(itself, [])
        inner.entry.target, inner.entry.args = choose, []
        b.block = choose
        b.branch(allowed, look, itself)
        b.block = look
        place = b.op(ops.SUB, counter, b.load(I64, self.room, _BUFFER))
        b.branch(b.op(ops.ULT, place, self.iterations), fetch, self.start, [place])
        b.block, (place,) = fetch, fetch.params
        addresses = [self._element(buffer, place if p in nest.varying else 0, p) for p, buffer in buffers]
        results = [b.load(param.type, address, _BUFFER) for (param, _), address in zip(buffers, addresses, strict=True)]
        b.jump(add_exit_block(inner), *results)


def _varying(values: Iterable[Value], nest: Nest) -> list[Value]:
    return [value for value in values if value in nest.varying]
