"""An inner loop, with the loops in it, within a counted outer loop.

Unless it `diverges`, it takes the same path in every outer iteration.
Its `feeders` are what it needs of the rest of the outer loop's body. They depend on the outer counter alone, so any
iteration's can be computed at any time. `early` adds those of its own values that depend on nothing else. An early load
may be done where the program would not have done it, so it must be bounded.  Needs: flow, preheaders.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.function import Loop, Value
from hussar.opt.analysis.affine import Affine, Sum
from hussar.opt.analysis.induction import Count, LoopInfo, closure
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.opt.scalar.simplify import can_run_anywhere

GUARDED = {ops.INDEX, ops.INSIDE, *UNCHECKED}  # what a test before the outer loop must show to be harmless
_LARGEST = 120  # values


def sources(value: Value) -> Iterable[Value]:
    if value.op is ops.PARAM and value.block:
        place = value.block.params.index(value)
        return [edge.args[place] for edge in value.block.incoming]
    return value.args


class Nest:
    def __init__(self, loop: Loop, outer: Loop) -> None:
        self.inner, self.outer = LoopInfo(loop), LoopInfo(outer)
        count = self.outer.count(self.outer.is_outside)
        if not count or count.step.op is not ops.CONST or count.step.aux != 1 or count.inclusive:
            raise Unsuitable(NestObstacle.OUTER_STEP)
        self.count: Count = count
        self.values = self.inner.values()
        if len(self.values) > _LARGEST:
            raise Unsuitable(Obstacle.COMPLEX_BODY)
        own = [*self.values, *(block.end for block in loop.blocks), *(p for b in loop.blocks for p in b.params)]
        needed = closure(own, self._inputs) - set(own)
        self.feeders = [value for value in self.outer.values() if value in needed]
        if len(needed - {count.param}) > len(self.feeders) or not all(map(_is_movable, self.feeders)):
            raise Unsuitable(NestObstacle.OUTER_DEPENDENCE)
        self.users: dict[Value, list[Value]] = {}
        for value in (*self.feeders, *own):
            for source in sources(value):
                self.users.setdefault(source, []).append(value)
        self.varying = self.dependent_on([count.param])
        self.loads = [value for value in (*self.feeders, *self.values) if value.op is ops.LOAD]
        self.early = {count.param, *self.feeders}
        self.diverges = any(block.end in self.varying for block in loop.blocks)
        if not self.diverges:
            self._find_early()

    def _find_early(self) -> None:
        if [edge.source for edge in self.inner.exits()] != [self.inner.header] or not self.inner.only_tests():
            raise Unsuitable(Obstacle.COMPLEX_BODY)
        for value in self.values:
            if _is_movable(value) and all(arg in self.early or self.outer.is_outside(arg) for arg in value.args):
                self.early.add(value)
            elif value.op in ops.PURE_CALLS or not (_is_movable(value) or value.op in (ops.LOAD, ops.STORE, ops.CHECK)):
                raise Unsuitable(NestObstacle.SIDE_EFFECT)

    def dependent_on(self, roots: list[Value]) -> set[Value]:
        return closure(roots, lambda value: self.users.get(value, ()))

    def affine(self, counter: Value) -> Affine:
        """Express the nest's integers in one of its counters, taken to step by 1, once a guard covers its checks."""
        dependent = self.dependent_on([counter])
        values = [value for value in (*self.feeders, *self.values) if value in dependent]
        return Affine({counter: Sum.of(1)}, values, lambda value: value not in dependent, checks_pass=True)

    def _inputs(self, value: Value) -> list[Value]:
        if value.op is ops.PARAM and self.inner.is_outside(value):
            return []
        return [source for source in sources(value) if not self.outer.is_outside(source)]


def _is_movable(value: Value) -> bool:
    if value.op is ops.LOAD:
        return bool(value.aux.bounded)
    return value.op in GUARDED or (can_run_anywhere(value) and value.op not in ops.PURE_CALLS and value.type.lanes == 1)
