"""Sparse conditional constant propagation, on intervals: a constant is an interval of one number.

As in Wegman and Zadeck, a block counts only once an edge to it may be taken, and a value is looked at again
only when an operand changes. Bounds that keep growing around a cycle are widened. The result holds on every
path; `hussar.opt.scalar.check_elimination` sharpens it with what branches and checks say, and acts on it.  Needs: flow.
"""

from __future__ import annotations

from heapq import heappop, heappush

from hussar.ir import flow, ops
from hussar.ir.function import Block, Edge, Function, Value
from hussar.ir.types import I64
from hussar.opt.analysis.intervals import HAS_RULE, Interval, is_tracked, meet, result_interval, union, whole

# A number that starts within 2**56 and moves by one at a time cannot get here: that takes over a century.
COUNTER_LIMIT = 2**62
_COUNTER_START = 2**56
_GROWTHS_BEFORE_WIDENING = 1
_STEPS = {ops.CHECKED_ADD, ops.CHECKED_SUB, ops.ADD_SAT, ops.ADD}


def propagate(function: Function) -> dict[Value, Interval]:
    """Find intervals that hold on every path. A value that is left out may be anything."""
    return _Propagation(function).run()


class _Propagation:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.counters = _counters(function)
        self.known: dict[Value, Interval] = {
            leaf: (leaf.aux, leaf.aux) for leaf in function.leaves() if leaf.op is ops.CONST
        }
        self.users: dict[Value, list[tuple[int, int]]] = {}
        self.reached: set[Block] = set()
        self.growths: dict[Value, int] = {}
        self.pending: list[tuple[int, int]] = []  # block number and place in it; -1 is its first visit
        self.queued: set[tuple[int, int]] = set()

    def run(self) -> dict[Value, Interval]:
        blocks = self.function.blocks
        self.pending.append((0, -1))
        while pending := self.pending:
            number, place = task = heappop(pending)
            self.queued.discard(task)
            block = blocks[number]
            if place < 0:
                self._first_visit(block)
            elif place < len(block.values):
                self._evaluate(block.values[place])
            else:
                self._leave(block)
        return self.known

    def _first_visit(self, block: Block) -> None:
        users, known = self.users, self.known
        for place, value in enumerate(block.values):
            if value.op in HAS_RULE and is_tracked(value.type):
                self._evaluate(value)
                for arg in value.args:
                    if arg.block and arg in known:
                        users.setdefault(arg, []).append((block.number, place))
        for arg in (*block.end.args, *[arg for edge in block.edges for arg in edge.args]):
            if arg.block and arg in known:
                users.setdefault(arg, []).append((block.number, len(block.values)))
        self._leave(block)

    def _evaluate(self, value: Value) -> None:
        known = self.known
        interval = result_interval(value, [known.get(arg) or whole(arg.type) for arg in value.args])
        self._grow(value, union(interval, known[value]) if value in known else interval)

    def _grow(self, value: Value, interval: Interval) -> None:
        if value in self.counters:
            interval = meet(interval, (-COUNTER_LIMIT, COUNTER_LIMIT))
        if self.known.get(value) != interval:
            self.known[value] = interval
            for task in self.users.get(value, ()):
                if task not in self.queued:
                    self.queued.add(task)
                    heappush(self.pending, task)

    def _leave(self, block: Block) -> None:
        edges = block.edges
        if len(edges) == 2:
            low, high = self.known.get(block.end.args[0], (0, 1))
            edges = edges[1 - high : 2 - low]
        for edge in edges:
            self._take(edge)

    def _take(self, edge: Edge) -> None:
        target, known = edge.target, self.known
        for param, arg in zip(target.params, edge.args, strict=True):
            if is_tracked(param.type):
                interval = known.get(arg) or whole(arg.type)
                if old := known.get(param):
                    interval = union(old, interval)
                    if interval != old and target.number <= edge.source.number:
                        interval = self._widened(param, old, interval)
                self._grow(param, interval)
        if target not in self.reached:
            self.reached.add(target)
            heappush(self.pending, (target.number, -1))

    def _widened(self, param: Value, old: Interval, new: Interval) -> Interval:
        growths = self.growths[param] = self.growths.get(param, 0) + 1
        if growths <= _GROWTHS_BEFORE_WIDENING and param not in self.counters:
            return new
        low, high = old
        if new[0] != low:
            low = 0 if new[0] >= 0 else param.type.lowest
        if new[1] != high:
            high = param.type.highest
        return low, high


def _counters(function: Function) -> set[Value]:
    """Find the values that are a small start plus or minus one, any number of times."""
    sources = {param: args for param, args in flow.arrivals(function).items() if param.type is I64}
    for block in function.blocks[1:]:
        for value in block.values:
            if value.op in _STEPS and _is_unit(value.args[1]):
                sources[value] = value.args[:1]
    users: dict[Value, list[Value]] = {}
    for value, args in sources.items():
        for arg in args:
            users.setdefault(arg, []).append(value)
    spoilt = [value for value in users if value not in sources and not _is_small(value)]
    for value in spoilt:  # grows
        spoilt += [user for user in users.get(value, ()) if sources.pop(user, None)]
    return set(sources)


def _is_unit(value: Value) -> bool:
    return abs(value.aux) <= 1 if value.op is ops.CONST else value.op is ops.ZEXT and value.args[0].type.kind == "bool"


def _is_small(value: Value) -> bool:
    bound = value.args[1] if value.op is ops.INSIDE else value
    return bound.op is ops.CONST and abs(bound.aux) <= _COUNTER_START
