"""Unroll-and-jam, for a nest in which each iteration of the outer loop updates the same row:

    for k:  for j:  row[j] = f(row[j], a[k, j])

A loop in front does four values of k in one pass along the row, in their order, and loads and stores each element
once. The nest stays for the last iterations. Both are left to the vectoriser.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import I64
from hussar.opt.analysis.dependence import constant_stride
from hussar.opt.analysis.induction import builder_in
from hussar.opt.analysis.intervals import Interval
from hussar.opt.nests.copier import Copier
from hussar.opt.nests.guard import Guard
from hussar.opt.nests.nest import Nest
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable

_COPIES = 4
_LARGEST = 40  # values in the inner loop


class _RowCopier(Copier):
    """Passes the element from one copy to the next in a register."""

    update: tuple[Value, Value]

    def copy_scalar(self, value: Value, number: int) -> Value:
        load, store = self.update
        if value is load and number:
            return self.scalar(store.args[1], number - 1)
        return value if value is store and number < _COPIES - 1 else super().copy_scalar(value, number)


def unroll_and_jam(function: Function, nest: Nest, static: dict[Value, Interval]) -> None:
    outer, count = nest.outer, nest.count
    load, store = _update(nest)
    others = [each for each in nest.loads if each is not load]
    if not any(each in nest.varying and each not in nest.early for each in others):
        raise Unsuitable(NestObstacle.UNPROFITABLE)
    b = builder_in(function, before := Block())
    guard = Guard(b, outer, count, static)
    guard.cover(outer.values())
    if any(value.op.effect and value is not store and value not in guard.covered for value in outer.values()):
        raise Unsuitable(NestObstacle.SIDE_EFFECT)
    guard.separate([store], others)
    function.note("jammed", outer, nest.inner, _COPIES, 1)
    header, body = Block(I64), Block()
    header.unbroken, header.origin = outer.header.unbroken, outer.header.origin
    limit = b.op(ops.ADD, count.stop, 1 - _COPIES)
    b.branch(guard.test(_COPIES), header, outer.header, [count.start], [count.start])
    b.block, (counter,), b.position = header, header.params, outer.header.end.position
    b.branch(b.op(ops.LT, counter, limit), body, outer.header, (), [counter])
    b.block = body
    nest.varying |= nest.dependent_on([load])
    copier = _RowCopier(b, nest, guard.covered, _COPIES)
    copier.update = load, store
    copier.copy_early(counter)
    copier.copy_loops(spare=False)
    b.jump(header, b.op(ops.ADD, counter, _COPIES))
    outer.entry.target, outer.entry.args = before, []


def _update(nest: Nest) -> tuple[Value, Value]:
    """Find the load and the store of the row's element, which differs in each iteration of the inner loop."""
    inner, outer = nest.inner, nest.outer
    stores = [value for value in nest.values if value.op is ops.STORE]
    plain = len(inner.loop.blocks) == 2 and sum(len(block.edges) > 1 for block in outer.loop.blocks) == 2
    if not plain or len(stores) != 1 or len(nest.values) > _LARGEST or not outer.only_tests():
        raise Unsuitable(Obstacle.COMPLEX_BODY)
    (store,), count = stores, inner.count(inner.is_outside)
    address, type = store.args[0], store.args[1].type
    loads = [v for v in nest.values[: nest.values.index(store)] if v.op is ops.LOAD and v.args[0] is address]
    counters = len(inner.header.params) + len(outer.header.params)
    if counters > 2 or address in nest.varying or [load.type for load in loads] != [type]:
        raise Unsuitable(NestObstacle.NO_ROW_UPDATE)
    if not count or count.step.op is not ops.CONST:
        raise Unsuitable(Obstacle.UNKNOWN_TRIP_COUNT)
    stride = constant_stride(store, nest.affine(count.param))
    if stride is None or abs(stride * count.step.aux) != type.size:
        raise Unsuitable(Obstacle.NON_UNIT_STRIDE, store)
    return loads[0], store
