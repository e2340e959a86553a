"""The body of a counted loop, as one list of values, and the guards in it.

A guard is whatever may keep an iteration from going on: a check, checked arithmetic, or a branch out of the loop. A
vector loop only has to notice that one may fail, and leave the rest to the scalar loop. So it is free to test something
stricter that costs less.  Needs: flow, preheaders.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I32, I64
from hussar.opt.analysis.affine import LoopAffine, Sum
from hussar.opt.analysis.induction import Count, LoopInfo, closure
from hussar.opt.analysis.intervals import UNCHECKED, Interval
from hussar.opt.obstacles import Obstacle, Unsuitable
from hussar.tuples import NamedTuple

LARGEST_BODY = 300
GUARDS = {ops.CHECK, ops.BRANCH, ops.INDEX, *UNCHECKED}
_FLOAT_TESTS = (ops.FEQ, ops.FNE, ops.FLT, ops.FLE)


class Limit(NamedTuple):
    """An index that moves by one and must stay below `length`. The vector loops stop before it would not."""

    first: Sum
    rises: bool
    length: Value


class Range(NamedTuple):
    """A float that must lie strictly between two numbers, in place of the checks around its conversion."""

    value: Value
    low: int
    high: int


class Body:
    def __init__(self, info: LoopInfo) -> None:
        count = info.count(info.is_outside)
        if not count or count.step.op is not ops.CONST or len(info.header.values) != 1:
            raise Unsuitable(Obstacle.UNKNOWN_TRIP_COUNT)
        self.info = info
        self.count: Count = count
        self.values: list[Value] = []
        self.exits: dict[Value, bool] = {}  # each branch, and the outcome that stays in the loop
        for block in info.loop.blocks[1:]:
            stays = [info.loop.holds(edge.target) for edge in block.edges]
            if stays.count(True) != 1 or block.params or block.cold:
                raise Unsuitable(Obstacle.COMPLEX_BODY)
            self.values += block.values
            if len(stays) > 1:
                self.values.append(block.end)
                self.exits[block.end] = stays[0]
        if not 0 < len(self.values) <= LARGEST_BODY:
            raise Unsuitable(Obstacle.COMPLEX_BODY)
        self.place = {value: number for number, value in enumerate(self.values)}
        self.steps = {param: step for param in info.header.params if (step := info.step(param))}
        self.affine = LoopAffine(info)
        self.users: dict[Value, list[Value]] = {}
        for value in self.values:
            for arg in value.args[:1] if value.op is ops.CHECK else value.args:
                self.users.setdefault(arg, []).append(value)
        self.guards = [value for value in self.values if value.op in GUARDS]
        self.limits = {guard: limit for guard in self.guards if (limit := self._limit(guard))}
        self.ranges: dict[Value, Range] = {}  # by the check that each takes the place of
        self.conversions: set[Value] = set()  # to integers, whose results are then known to fit 32 bits
        self.implied = set(self.limits)  # the checks that need no test of their own
        # A load cannot move above this place, as an earlier guard may be what makes its address valid.
        proofs = [guard for guard in self.guards if guard not in self.implied and not _tests_floats(guard.args[0])]
        self.first_proof = self.place[proofs[0]] if proofs else len(self.values)
        if self.exits:
            self._check_exits()

    def users_of(self, value: Value) -> list[Value]:
        return self.users.get(value, [])

    def may_load_first(self, load: Value) -> bool:
        """Tell whether a load from a fixed address is safe before the loop, given that it has an iteration."""
        place = self.place[load]
        if self.limits and place > self.place[next(iter(self.limits))] and not load.aux.bounded:
            return False
        return not self.guards or place < (self.first_proof if load.aux.bounded else self.place[self.guards[0]])

    def narrow_conversion(self, conversion: Value, always: bool) -> None:
        """Convert to 32 bits under one test of the float, if the checks ask for as much anyway, or `always`."""
        (x,) = conversion.args
        copies = [x, *[user for user in self.users_of(x) if user.op is ops.FCONVERT and user.type.bits == 64]]
        checks = [check for copy in copies for check in self._checks_on(copy) if _holds_for_i32(check.args[0], copy)]
        if not checks:
            return
        low, high = I64.lowest, I64.highest
        for check in self._checks_on(conversion):
            if allowed := _allowed(check.args[0], conversion):
                low, high = max(low, allowed[0]), min(high, allowed[1])
                checks.append(check)
        if always or (I32.lowest <= low and high <= I32.highest):
            low, high = max(low, I32.lowest), min(high, I32.highest)
            first = min(checks, key=self.place.__getitem__)
            if first not in self.ranges:
                self.ranges[first] = Range(x, low - (low <= 0), high + (high >= 0))
                self.implied.update(checks)
                self.conversions.add(conversion)

    def _checks_on(self, value: Value) -> list[Value]:
        return [user for test in self.users_of(value) for user in self.users_of(test) if user.op is ops.CHECK]

    def _limit(self, guard: Value) -> Limit | None:
        test = guard.args[0]
        if guard.op is not ops.CHECK or test.op is not ops.ULT or not self.info.is_outside(test.args[1]):
            return None
        index = self.affine.of(test.args[0]) if test.args[0].type is I64 else None
        if index is None or (step := self.affine.stride(index).constant) not in (1, -1):
            return None
        return Limit(self.affine.first(index), step == 1, test.args[1])

    def _check_exits(self) -> None:
        """Lanes beyond the one that leaves are loaded too. Their addresses must not rest on its having stayed."""
        counted = closure(self.steps, lambda value: [v for v in self.users_of(value) if v.op is not ops.LOAD])
        if any(guard in counted and guard.op not in UNCHECKED and guard not in self.limits for guard in self.guards):
            raise Unsuitable(Obstacle.COMPLEX_BODY)
        last = max(map(self.place.__getitem__, self.exits))
        if any(value.op is ops.LOAD and not value.aux.bounded for value in self.values[:last]):
            raise Unsuitable(Obstacle.COMPLEX_BODY)


def _tests_floats(condition: Value) -> bool:
    if condition.op in (ops.NOT, ops.AND, ops.OR) and condition.type.kind == "bool":
        return all(
            arg.op in _FLOAT_TESTS or (arg.op is ops.NOT and arg.args[0].op in _FLOAT_TESTS) for arg in condition.args
        )
    return condition.op in _FLOAT_TESTS


def _holds_for_i32(test: Value, x: Value) -> bool:
    """Tell whether a comparison with a constant is true of every float that converts to 32 bits."""
    if test.op not in (ops.FLT, ops.FLE):
        return False
    left, right = test.args
    if left is x:
        return right.op is ops.CONST and right.aux >= 2**32
    return left.op is ops.CONST and left.aux <= -(2**32)


def _allowed(test: Value, number: Value) -> Interval | None:
    """Find the interval to which a comparison with a constant holds a number."""
    if test.op not in (ops.LT, ops.LE, ops.ULT, ops.ULE):
        return None
    (left, right), margin, signed = test.args, test.op in (ops.LT, ops.ULT), test.op in (ops.LT, ops.LE)
    if left is number and right.op is ops.CONST and (signed or right.aux >= 0):
        return I64.lowest if signed else 0, right.aux - margin
    return (left.aux + margin, I64.highest) if signed and left.op is ops.CONST else None
