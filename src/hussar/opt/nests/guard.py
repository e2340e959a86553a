"""The test, before an outer loop, under which the rounds of a nest may be done out of their order.

There are enough rounds. No index in any of them is out of bounds, and no integer overflows. Nothing that the outer
loop stores is read by the nest: this is tested on whole arrays, so that the test can leave further loops.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.opt.analysis.bounds import Bounds, Estimator, is_loose
from hussar.opt.analysis.induction import CAREFUL_ADDS, Shape, all_of
from hussar.opt.analysis.intervals import Interval
from hussar.opt.loops.version import Conditions, essential, needs_of
from hussar.opt.nests.nest import GUARDED, Nest
from hussar.opt.vector.plan import Unsuitable


class Guard:
    def __init__(self, b: Builder, nest: Nest, static: dict[Value, Interval]) -> None:
        self.b, self.nest, self.static = b, nest, static
        self.estimator = self._estimator()
        self.conditions: Conditions = dict(self.estimator.entered or {})
        self.covered: set[Value] = set()

    def cover(self, values: Iterable[Value]) -> None:
        """All of their checks that it can. Only a `check` may be left."""
        for value in values:
            if value.op in GUARDED or value.op is ops.CHECK:
                needs = needs_of(value, self.estimator)
                if needs is not None and all(need.op is not ops.CONST or need.aux for need in needs):
                    self.conditions |= needs
                    self.covered.add(value)
                elif value.op is not ops.CHECK:
                    raise Unsuitable("an index or a sum has no known bounds", value)

    def part(self, stores: list[Value], loads: list[Value]) -> None:
        estimator = self._estimator()
        for value in self.nest.outer.values():
            if value.op in (ops.INDEX, ops.INSIDE) and (length := estimator.of(value.args[1])):
                last = estimator.make(ops.ADD, length.high, self.b.const(I64, -1))
                estimator.found[value] = Bounds(estimator.zero, last, length.conditions)
        for store in stores:
            for load in loads:
                if load.aux.region == store.aux.region:
                    if _base(load) is _base(store):
                        raise Unsuitable("the nest reads an array that the outer loop writes", load, store)
                    x, y = self._extent(estimator, load, load), self._extent(estimator, store, store.args[1])
                    tests = [estimator.make(ops.LE, first.high, second.low) for first, second in ((x, y), (y, x))]
                    self.conditions[estimator.make(ops.OR, *tests)] = None

    def test(self, rounds: int) -> Value:
        enough = self.b.op(ops.ULE, rounds - 1, self.nest.count.later_rounds(self.b))
        return all_of(self.b, essential(self.conditions | {enough: None}, self.b.block))

    def _extent(self, estimator: Estimator, access: Value, moved: Value) -> Bounds:
        address, size = estimator.of(access.args[0]), self.b.const(I64, moved.type.size)
        if address is None or is_loose(address.conditions):
            raise Unsuitable("an address has no known bounds", access)
        extent = estimator.arithmetic(ops.ADD, address, Bounds(estimator.zero, size, {}))
        self.conditions |= extent.conditions
        return extent

    def _estimator(self) -> Estimator:
        """It also knows the counters of the loops within, as their bodies see them."""
        outer = self.nest.outer
        estimator = Estimator(self.b, outer, self.nest.count, self.static)
        for block in outer.loop.blocks[1:]:
            if block.loop and block.loop.header is block and (shape := Shape(block.loop)).only_tests():
                count = shape.count(shape.is_outside, CAREFUL_ADDS)
                if count and count.step.op is ops.CONST and not _is_seen_after(count.param, shape, outer):
                    start, stop, step = map(estimator.of, (count.start, count.stop, count.step))
                    if start and stop and step:
                        back = self.b.const(I64, 0 if count.inclusive else -1 if count.rises else 1)
                        last = estimator.arithmetic(ops.ADD, stop, Bounds(back, back, {}))
                        conditions = start.conditions | estimator.arithmetic(ops.ADD, last, step).conditions
                        low, high = (start.low, last.high) if count.rises else (last.low, start.high)
                        estimator.found[count.param] = Bounds(low, high, conditions)
        return estimator


def _is_seen_after(param: Value, shape: Shape, outer: Shape) -> bool:
    later = [block for block in outer.loop.blocks if not shape.loop.holds(block)]
    edges = [*shape.exits(), *(edge for block in later for edge in block.edges)]
    return any(param in edge.args for edge in edges) or any(param in v.args for block in later for v in block.values)


def _base(access: Value) -> Value:
    address = access.args[0]
    while address.op is ops.ADD:
        address = address.args[0]
    return address
