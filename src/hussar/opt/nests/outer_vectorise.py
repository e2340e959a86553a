"""Vectorises across the outer loop where the inner one is a chain of float operations.

Each lane is one iteration of the outer loop, and does that iteration's operations in their order, so results stay
exact. The outer loop fetches them from a buffer. If a check fails in any lane, the old nest does that iteration.
Where neighbouring iterations do not read neighbouring elements, a few scalar chains run side by side instead.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.function import Function, Value
from hussar.ir.types import BOOL, I64
from hussar.opt.analysis.dependence import constant_stride
from hussar.opt.analysis.induction import add_exit_block, closure
from hussar.opt.analysis.intervals import Interval
from hussar.opt.machine import Machine
from hussar.opt.nests.ahead import BUFFER, Ahead, guard_for
from hussar.opt.nests.copier import Copier
from hussar.opt.nests.guard import Guard
from hussar.opt.nests.nest import Nest, sources
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.opt.vector.widen import Widener

_CHAINED = (ops.FADD, ops.FSUB, ops.FMUL, ops.FDIV)
_MOST_COPIES = 4
_MOST_ITERATIONS = 16  # of 64-bit floats at once; a shorter outer loop gains nothing, unless its sums may be reordered
_COPIED_SIZE = 48  # values that vary, in all copies of a body together


def vectorise_outer(function: Function, nest: Nest, static: dict[Value, Interval], machine: Machine) -> None:
    inner = nest.inner
    chained = [v for v in nest.values if v in nest.varying and v.op in _CHAINED and _is_carried(v, nest)]
    in_order = any(not value.aux for value in chained)
    if not in_order and not (chained and _slides(nest)):
        raise Unsuitable(NestObstacle.UNPROFITABLE)
    if nest.varying.isdisjoint(inner.header.params) or any(param.type is BOOL for param in inner.header.params):
        raise Unsuitable(NestObstacle.UNBUFFERABLE_RESULT)
    guard = guard_for(function, nest, static, [*nest.feeders, *nest.values])
    try:
        fill = _Fill(function, nest, guard, machine, _MOST_ITERATIONS * (1 if in_order else 2))
    except Unsuitable:
        if not in_order:
            raise
        fill = _Fill(function, nest, guard, None)
    function.note("jammed", nest.outer, inner, fill.iterations, fill.copier.lanes)
    params = inner.header.params
    fill.fetch()
    static.update({new: static[old] for old, new in zip(params, inner.header.params, strict=True) if old in static})


def _slides(nest: Nest) -> bool:
    """Tell whether each load moves by one element at most from one outer iteration to the next, as in a filter.

    Even a sum whose order is free then does better across the outer loop, as its lanes need no adding up.
    """
    affine = nest.affine(nest.count.param)
    return all(constant_stride(load, affine) == load.type.size for load in nest.loads if load in nest.varying)


def _is_carried(value: Value, nest: Nest) -> bool:
    return value in nest.dependent_on(nest.users.get(value, []))


class _Fill(Ahead):
    """Fills the buffers with the inner loop's results. It is scalar without a machine, and else does `most` doubles."""

    def __init__(self, function: Function, nest: Nest, guard: Guard, machine: Machine | None, most: int = 0) -> None:
        super().__init__(function, nest, guard)
        b = self.b
        self.results = [param for param in nest.inner.header.params if param in nest.varying]
        self.gathered: list[Value] = []
        size = sum(value in nest.varying and value not in nest.early for value in nest.values if value.type is not I64)
        copies = min(_MOST_COPIES, _COPIED_SIZE // max(size, 1), 2 * _MOST_COPIES // len(self.results))
        copies = 1 << max(copies, 1).bit_length() - 1
        if machine:
            self.copier = self._wide_copier(machine, max(min(copies, most * 8 // (machine.vector_bytes or 8)), 1))
        elif copies > 1 and not any(value.op in (ops.FDIV, ops.SQRT) for value in nest.values):
            self.copier = Copier(b, nest, guard.covered, copies)
        else:
            raise Unsuitable(NestObstacle.UNPROFITABLE)
        copier = self.copier
        self.begin(copier.lanes * len(copier.scalars))
        if self.gathered and copier.widener:
            self.gather(self.gathered, copier.widener, copier.vectors)
        copier.copy_early(self.first)
        copier.copy_loops(spare=True)
        self.buffers: dict[Value, int] = {}
        for param in nest.inner.header.params:
            buffer = self.buffers[param] = self.reserve(self.iterations * param.type.size)
            for number in range(len(copier.scalars) if param in nest.varying else 1):
                result = copier.result(param, number) if param in nest.varying else copier.scalar(param, 0)
                b.store(b.op(ops.ADD, self.room, buffer + number * result.type.size), result, BUFFER)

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
        copier = Copier(self.b, nest, self.guard.covered, copies)
        copier.widen(widener, closure(addresses, lambda value: _varying(value.args, nest)), wide)
        return copier

    def fetch(self) -> None:
        """Put the fill into the function, and its results in place of the inner loop's."""
        b, varying = self.b, self.nest.varying
        self.copier.failed.jump(self.unaided, [])
        place = self.join(self.start)
        results = [
            b.load(param.type, self.element(buffer, place if param in varying else 0, param.type.size), BUFFER)
            for param, buffer in self.buffers.items()
        ]
        b.jump(add_exit_block(self.nest.inner), *results)


def _varying(values: Iterable[Value], nest: Nest) -> list[Value]:
    return [value for value in values if value in nest.varying]
