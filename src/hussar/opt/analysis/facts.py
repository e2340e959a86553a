"""What is known about integers at one place in a function: intervals, and bounds by other values.

Facts are about signed values as mathematical numbers, whatever their width. A value known to be another
plus a constant is kept as that pair, so `i < n - 1` also answers `i + 1 < n`. Every change can be undone,
which is how a walk of the dominator tree forgets what a branch taught it.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.opt.analysis.intervals import Interval, meet

_SEARCH_LIMIT = 20  # bounds followed for one question
_RECENT_BOUNDS = 5  # of one value
_DEEPEST_CONDITION = 4
_ZERO = Value(ops.CONST, I64, (), 0)
_MARGINS = {ops.LT: -1, ops.LE: 0, ops.ULT: -1, ops.ULE: 0}
_UNSIGNED = (ops.ULT, ops.ULE)


class Facts:
    def __init__(self) -> None:
        self.intervals: dict[Value, Interval] = {_ZERO: (0, 0)}
        self.offsets: dict[Value, tuple[Value, int]] = {}  # holds wherever the value is defined
        self.bounds: dict[Value, list[tuple[Value, int]]] = {}  # x: [(y, c)] where x <= y + c
        self.log: list[tuple[Value, Interval | None]] = []  # an old interval, or None for a new bound

    def undo_to(self, mark: int) -> None:
        while len(self.log) > mark:
            value, old = self.log.pop()
            if old:
                self.intervals[value] = old
            else:
                self.bounds[value].pop()

    def interval(self, value: Value) -> Interval:
        if value.op is ops.CONST:
            return value.aux, value.aux
        if value in self.offsets:
            base, offset = self.offsets[value]
            low, high = self.intervals.get(base) or (base.type.lowest, base.type.highest)
            return low + offset, high + offset
        return self.intervals.get(value) or (value.type.lowest, value.type.highest)

    def narrow(self, value: Value, low: int, high: int) -> None:
        base, offset = self._split(value)
        old = self.intervals.get(base) or (base.type.lowest, base.type.highest)
        if low - offset > old[0] or high - offset < old[1]:
            self.log.append((base, old))
            self.intervals[base] = meet(old, (low - offset, high - offset))

    def equate(self, value: Value, other: Value, offset: int = 0) -> None:
        """Learn that a value which has just been defined equals `other + offset`."""
        base, more = self._split(other)
        self.offsets[value] = (base, offset + more)

    def bound(self, x: Value, y: Value, margin: int = 0) -> None:
        """Learn that x <= y + margin."""
        (x_low, x_high), (y_low, y_high) = self.interval(x), self.interval(y)
        if x_high <= y_low + margin:
            return
        self.narrow(x, x_low, y_high + margin)
        self.narrow(y, x_low - margin, y_high)
        (x, x_offset), (y, y_offset) = self._split(x), self._split(y)
        if x is not _ZERO and y is not _ZERO and x is not y:
            self.bounds.setdefault(x, []).append((y, margin + y_offset - x_offset))
            self.log.append((x, None))

    def at_most(self, x: Value, y: Value, margin: int = 0) -> bool:
        """Tell whether x <= y + margin for certain."""
        (x, x_offset), (y, y_offset) = self._split(x), self._split(y)
        margin += y_offset - x_offset
        least = self.interval(y)[0] + margin
        above = [(x, 0)]
        for value, distance in above:  # grows
            if (value is y and distance <= margin) or self.interval(value)[1] + distance <= least:
                return True
            if len(above) < _SEARCH_LIMIT and value in self.bounds:
                above += [(other, distance + more) for other, more in self.bounds[value][: -_RECENT_BOUNDS - 1 : -1]]
        return False

    def assume(self, condition: Value, truth: bool, depth: int = 0) -> None:
        self.narrow(condition, truth, truth)
        op, args = condition.op, condition.args
        if op is ops.NOT or op is (ops.AND if truth else ops.OR):
            for arg in args if depth < _DEEPEST_CONDITION else ():
                self.assume(arg, truth ^ (op is ops.NOT), depth + 1)
        elif op in _MARGINS:
            x, y = args if truth else args[::-1]
            margin = _MARGINS[op] if truth else -1 - _MARGINS[op]
            if op not in _UNSIGNED:
                self.bound(x, y, margin)
            elif self.interval(y)[0] >= 0:
                self.bound(_ZERO, x)
                self.bound(x, y, margin)
        elif op is (ops.EQ if truth else ops.NE):
            self.bound(args[0], args[1])
            self.bound(args[1], args[0])
        elif op is (ops.NE if truth else ops.EQ):
            for x, y in (args, args[::-1]):
                if self.at_most(x, y):
                    self.bound(x, y, -1)

    def decide(self, condition: Value) -> bool | None:
        low, high = self.interval(condition)
        if low == high:
            return bool(low)
        op = condition.op
        if op in _MARGINS:
            x, y = condition.args
            if op in _UNSIGNED and (self.interval(x)[0] < 0 or self.interval(y)[0] < 0):
                return None
            if self.at_most(x, y, _MARGINS[op]):
                return True
            return False if self.at_most(y, x, -1 - _MARGINS[op]) else None
        if op is ops.EQ or op is ops.NE:
            x, y = condition.args
            return op is ops.NE if self.at_most(x, y, -1) or self.at_most(y, x, -1) else None
        return None

    def _split(self, value: Value) -> tuple[Value, int]:
        if value.op is ops.CONST:
            return _ZERO, value.aux
        return self.offsets.get(value) or (value, 0)
