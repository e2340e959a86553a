"""Loops, one in another, that count up by one between bounds which none of them changes, and that do not branch.

Such a nest runs through a box of points. If all of its stores go to one element for each point, its `place`, and
nothing else that it loads is ever stored, then only the points of one place have an order to keep. The test before the
nest shows that, and that no check fails, so a copy may compute any value of any point at any time.
Needs: flow, preheaders, intervals.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hussar.ir import ops
from hussar.ir.builder import Builder, Operand
from hussar.ir.function import Block, Function, Loop, Value
from hussar.ir.types import I64
from hussar.opt.analysis.affine import Affine, Sum, compute
from hussar.opt.analysis.dependence import accessed_type
from hussar.opt.analysis.induction import Count, LoopInfo, all_of, builder_in
from hussar.opt.analysis.intervals import UNCHECKED, Interval
from hussar.opt.nests.guard import Guard
from hussar.opt.nests.nest import GUARDED
from hussar.opt.obstacles import NestObstacle, Obstacle, Unsuitable
from hussar.opt.scalar.simplify import can_run_anywhere
from hussar.opt.vector.widen import ValueMap

_LARGEST = 160  # values


class Box:
    def __init__(self, loops: Sequence[Loop]) -> None:
        self.infos = [LoopInfo(loop) for loop in loops]
        self.outer, self.inner = self.infos[0], self.infos[-1]
        blocks = loops[0].blocks
        branches = [block for block in blocks if len(block.edges) > 1]
        if branches != [loop.header for loop in loops] or not all(info.only_tests() for info in self.infos):
            raise Unsuitable(Obstacle.COMPLEX_BODY)
        self.values = [value for block in blocks if block not in branches for value in block.values]
        self.counts = {count.param: count for count in map(_count, self.infos)}
        self.carried = [param for block in blocks for param in block.params if param not in self.counts]
        if len(self.values) > _LARGEST or any(param.block is not self.inner.header for param in self.carried):
            raise Unsuitable(NestObstacle.OUTER_DEPENDENCE)
        # The parameters that each value is computed from. A load counts as one too.
        self.sources: dict[Value, frozenset[Value]] = {p: frozenset([p]) for p in (*self.counts, *self.carried)}
        for value in self.values:
            plain = value.op in (ops.LOAD, ops.STORE, ops.CHECK) or value.op in GUARDED or can_run_anywhere(value)
            if not plain or any(each.type.lanes > 1 for each in (value, *value.args)):
                raise Unsuitable(NestObstacle.SIDE_EFFECT)
            if any(arg.block in branches and arg.op is not ops.PARAM for arg in value.args):
                raise Unsuitable(Obstacle.USES_LOOP_TEST)
            if any(
                arg in self.counts and not (arg.block and arg.block.loop and arg.block.loop.holds(value.block))
                for arg in value.args
            ):
                raise Unsuitable(NestObstacle.OUTER_DEPENDENCE, value)
            own = [value] if value.op is ops.LOAD else []
            self.sources[value] = frozenset(own).union(*map(self.sources_of, value.args))
        if any(self.sources_of(end) for count in self.counts.values() for end in (count.start, count.stop)):
            raise Unsuitable(Obstacle.UNKNOWN_TRIP_COUNT)
        self.affine = Affine(dict.fromkeys(self.counts, Sum()), self.values, self.outer.is_outside, checks_pass=True)
        self.stores = [value for value in self.values if value.op is ops.STORE]
        self.loads = [value for value in self.values if value.op is ops.LOAD]
        place = self.affine.of(self.stores[0].args[0]) if self.stores else None
        if not place or not all(store.aux.bounded and self._is_at(store, place) for store in self.stores):
            raise Unsuitable(NestObstacle.NO_ROW_UPDATE)
        self.updated = [load for load in self.loads if self._is_at(load, place)]  # the loads from the place
        self.moving = [counter for counter in self.counts if self.stride(self.stores[0], counter)]  # which move it

    def sources_of(self, value: Value) -> frozenset[Value]:
        return self.sources.get(value, frozenset())

    def stride(self, access: Value, counter: Value) -> Sum | None:
        """Compute the bytes by which a counter moves an access, if they are the same at every point."""
        address = self.affine.of(access.args[0])
        if address is None:
            return None if counter in self.sources[access] else Sum()
        terms = {term: number for term, number in address.items() if counter in term}
        return Sum({tuple(factor for factor in term if factor is not counter): n for term, n in terms.items()})

    def is_adjacent(self, access: Value, counter: Value) -> bool:
        return self.stride(access, counter) == Sum.of(accessed_type(access).size)

    def _is_at(self, access: Value, place: Sum) -> bool:
        first = self.stores[0]
        alike = accessed_type(access) is accessed_type(first) and access.aux.region == first.aux.region
        return alike and self.affine.of(access.args[0]) == place


def _count(info: LoopInfo) -> Count:
    count = info.count(info.is_outside)
    if not count or count.step.op is not ops.CONST or count.step.aux != 1 or count.inclusive:
        raise Unsuitable(NestObstacle.OUTER_STEP)
    return count


class Reordered:
    """Code that runs in place of a box's loops where a test allows. It is no part of the function until `join`."""

    def __init__(self, function: Function, box: Box, static: dict[Value, Interval]) -> None:
        self.box, self.entry = box, Block()
        b = self.b = builder_in(function, self.entry)
        b.position = box.outer.header.end.position
        self.guard = Guard(b, box.outer, next(iter(box.counts.values())), static)
        self.guard.cover(box.values)
        if any(value.op is ops.CHECK and value not in self.guard.covered for value in box.values):
            raise Unsuitable(NestObstacle.SIDE_EFFECT)
        self.guard.separate(box.stores[:1], [load for load in box.loads if load not in box.updated])
        self.starts = {counter: self.at(count.start, {}) for counter, count in box.counts.items()}
        self.stops = {counter: self.at(count.stop, {}) for counter, count in box.counts.items()}

    def enter(self, least: dict[Value, int]) -> None:
        """Emit the test, which also asks for so many iterations of some loops, and go on where it holds."""
        b, box = self.b, self.box
        tests = [self.guard.test(1)]
        lengths = {counter: b.op(ops.SUB, self.stops[counter], self.starts[counter]) for counter in box.counts}
        for counter, length in lengths.items():
            tests += [
                b.op(ops.LT, self.starts[counter], self.stops[counter]),
                b.op(ops.LE, least.get(counter, 1), length),
            ]
        # Each counter must step over all that the finer ones cover. A stride with more factors is likely the coarser.
        strides = {counter: box.stride(box.stores[0], counter) or Sum() for counter in box.moving}
        covered = b.const(I64, accessed_type(box.stores[0]).size)
        for counter in sorted(strides, key=lambda each: max((len(term), abs(n)) for term, n in strides[each].items())):
            stride = b.op(ops.ABS, compute(b, strides[counter]))
            tests.append(b.op(ops.LE, covered, stride))
            covered = b.op(ops.ADD, covered, b.op(ops.MUL, stride, b.op(ops.ADD, lengths[counter], -1)))
        b.branch(all_of(b, tests), passed := Block(), box.outer.header, (), box.outer.entry.args)
        b.block = passed

    def join(self) -> None:
        outer = self.box.outer
        self.b.jump(outer.header, next(iter(self.stops.values())))
        outer.entry.target, outer.entry.args = self.entry, []

    def at(self, value: Value, point: ValueMap) -> Value:
        """Emit a value without its checks. `point` has the counters, and gathers what is computed from them."""
        if value in point or self.box.outer.is_outside(value):
            return point.get(value, value)
        if value.op is ops.PARAM:
            raise Unsuitable(NestObstacle.OUTER_DEPENDENCE, value)
        if value.op in (ops.INDEX, ops.INSIDE):
            return self.at(value.args[0], point)
        args = tuple([self.at(arg, point) for arg in value.args])
        aux = value.aux._replace(bounded=False) if value.op.aux == "access" else None if value.op.exits else value.aux
        self.b.position = value.position
        point[value] = self.b.append(UNCHECKED.get(value.op, value.op), value.type, args, aux)
        return point[value]

    @contextmanager
    def loop(self, start: Operand, stop: Value, step: Operand = 1, like: Block | None = None) -> Iterator[Value]:
        """Emit a loop, and give its counter. Unless it stands for a loop of the source, later passes leave it alone."""
        with counted_loop(self.b, start, stop, step, []) as (header, _):
            header.unbroken = any(info.header.unbroken for info in self.box.infos)
            header.spare, header.origin = like is None, like.origin if like else None
            yield header.params[0]


@contextmanager
def counted_loop(
    b: Builder, start: Operand, stop: Value, step: Operand, carried: list[Value]
) -> Iterator[tuple[Block, list[Value]]]:
    """Emit a loop. Give its header, which takes the counter and `carried`, and a list for the next `carried`."""
    header, body, after = Block(I64, *[value.type for value in carried]), Block(), Block()
    b.jump(header, start, *carried)
    b.block = header
    b.branch(b.op(ops.LT, header.params[0], stop), body, after)
    b.block = body
    following: list[Value] = []
    yield header, following
    b.jump(header, b.op(ops.ADD if step == 1 else ops.ADD_SAT, header.params[0], step), *following)
    b.block = after
