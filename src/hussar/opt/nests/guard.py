"""The test, before an outer loop, under which the iterations of a nest may be done out of their order.

There are enough iterations. No index in any of them is out of bounds, and no integer overflows. Nothing that the outer
loop stores is read by the nest: this is tested on whole arrays, so that the test can leave further loops.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.opt.analysis.bounds import Bounds, Conditions, Estimator
from hussar.opt.analysis.dependence import disjointness_tests
from hussar.opt.analysis.induction import STEP_ADDS, Count, LoopInfo, all_of
from hussar.opt.analysis.intervals import Interval
from hussar.opt.loops.version import conditions_to_pass, minimal_tests
from hussar.opt.nests.nest import GUARDED
from hussar.opt.obstacles import NestObstacle, Unsuitable


class Guard:
    def __init__(self, b: Builder, outer: LoopInfo, count: Count, static: dict[Value, Interval]) -> None:
        self.b, self.outer, self.count, self.static = b, outer, count, static
        self.estimator = self._estimator()
        self.conditions: Conditions = dict(self.estimator.entered or {})
        self.covered: set[Value] = set()

    def cover(self, values: Iterable[Value]) -> None:
        """Add the conditions under which the values' checks pass. Only a `check` may be left uncovered."""
        for value in values:
            if value.op in GUARDED or value.op is ops.CHECK:
                needs = conditions_to_pass(value, self.estimator)
                if needs is not None and all(need.op is not ops.CONST or need.aux for need in needs):
                    self.conditions |= needs
                    self.covered.add(value)
                elif value.op is not ops.CHECK:
                    raise Unsuitable(NestObstacle.UNKNOWN_BOUNDS, value)

    def separate(self, stores: list[Value], loads: list[Value]) -> None:
        """Require that none of the loads reads what one of the stores writes."""
        estimator = self._estimator()
        for value in self.outer.values():
            if value.op in (ops.INDEX, ops.INSIDE) and (length := estimator.of(value.args[1])):
                last = estimator.make(ops.ADD, length.high, self.b.const(I64, -1))
                estimator.found[value] = Bounds(estimator.zero, last, length.conditions)
        self.conditions |= disjointness_tests(estimator, stores, loads)

    def test(self, iterations: int) -> Value:
        enough = self.b.op(ops.ULE, iterations - 1, self.count.back_edge_count(self.b))
        return all_of(self.b, minimal_tests(self.conditions | {enough: None}, self.b.block))

    def _estimator(self) -> Estimator:
        """Make an estimator that also knows the inner loops' counters, as their bodies see them."""
        outer = self.outer
        estimator = Estimator(self.b, outer, self.count, self.static)
        for block in outer.loop.blocks[1:]:
            if block.loop and block.loop.header is block and (info := LoopInfo(block.loop)).only_tests():
                count = info.count(info.is_outside, STEP_ADDS)
                if count and count.step.op is ops.CONST and not _is_seen_after(count.param, info, outer):
                    start, stop, step = map(estimator.of, (count.start, count.stop, count.step))
                    if start and stop and step:
                        toward_start = -1 if count.rises else 1
                        back = self.b.const(I64, 0 if count.inclusive else toward_start)
                        last = estimator.arithmetic(ops.ADD, stop, Bounds(back, back, {}))
                        conditions = start.conditions | estimator.arithmetic(ops.ADD, last, step).conditions
                        low, high = (start.low, last.high) if count.rises else (last.low, start.high)
                        estimator.found[count.param] = Bounds(low, high, conditions)
        return estimator


def _is_seen_after(param: Value, info: LoopInfo, outer: LoopInfo) -> bool:
    later = [block for block in outer.loop.blocks if not info.loop.holds(block)]
    edges = [*info.exits(), *(edge for block in later for edge in block.edges)]
    return any(param in edge.args for edge in edges) or any(param in v.args for block in later for v in block.values)
