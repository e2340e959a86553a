"""Interval arithmetic done at run time: code that computes, before a loop, the bounds of a value inside it.

The counter lies between its first and last value. Any other parameter that only has terms added to it lies
within its start plus the number of iterations times the bounds of those terms. Each result comes with the
conditions under which it is right, which mostly say that computing it did not overflow. Conditions that
static intervals settle are left out.
"""

from __future__ import annotations

from collections.abc import Iterable

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, I64, Type
from hussar.opt.analysis.induction import Count, LoopInfo
from hussar.opt.analysis.intervals import (
    HAS_RULE,
    UNCHECKED,
    Interval,
    is_tracked,
    meet,
    result_interval,
    whole,
)
from hussar.opt.scalar.simplify import can_run_anywhere
from hussar.tuples import NamedTuple

Conditions = dict[Value, None]  # an ordered set of booleans
_MODEST = 2**40  # static bounds beyond this would make a test that always fails
_LOOSE = Value(ops.CONST, BOOL, (), 1)  # among the conditions of bounds that the value may never come near


class Bounds(NamedTuple):
    low: Value
    high: Value
    conditions: Conditions


def is_loose(conditions: Conditions) -> bool:
    return _LOOSE in conditions


class Estimator:
    def __init__(self, b: Builder, info: LoopInfo, count: Count, static: dict[Value, Interval]) -> None:
        self.b = b
        self.info = info
        self.static = static
        self.own: dict[Value, Interval] = {}  # of the values made here
        self.made: dict[tuple[object, ...], Value] = {}
        self.found: dict[Value, Bounds | None] = {}
        self.zero = b.const(I64, 0)
        self.iterations: Bounds | None = None  # that come before the current one
        stop = self.of(count.stop)
        self.entered = (
            None if stop is None or stop.low is not stop.high else self._count(count._replace(stop=stop.low), stop)
        )

    def make(self, op: Op, *args: Value, type: Type | None = None, aux: object = None) -> Value:
        key = (op, type, aux, *args)
        if key not in self.made:
            value = self.b.append(op, type, args, aux) if type else self.b.op(op, *args, aux=aux)
            if op in HAS_RULE and is_tracked(value.type):
                low, high = self.own[value] = result_interval(value, [self.interval(arg) for arg in args])
                value = self.b.const(value.type, low) if low == high else value
            self.made[key] = value
        return self.made[key]

    def interval(self, value: Value) -> Interval:
        if value.op is ops.CONST:
            return value.aux, value.aux
        return self.own.get(value) or self.static.get(value) or whole(value.type)

    def of(self, value: Value) -> Bounds | None:
        """Bound a value over the whole loop. For an invariant, of any type, `low` and `high` are one value."""
        if self.info.is_outside(value):
            return Bounds(value, value, {})
        if value not in self.found:
            self.found[value] = None  # for a value that depends on itself
            self.found[value] = self._derive(value) or self._static(value)
        return self.found[value]

    def arithmetic(self, op: Op, x: Bounds, y: Bounds) -> Bounds:
        pairs = [(x.low, y.low), (x.high, y.high)] if op is ops.ADD else [(x.low, y.high), (x.high, y.low)]
        ordered = op is not ops.MUL or (self.interval(x.low)[0] >= 0 and self.interval(y.low)[0] >= 0)
        if op is ops.MUL:
            pairs = [(x.low, y.low), (x.high, y.high), *([] if ordered else pairs)]
        ends = [self.make(op, *pair) for pair in pairs]
        safe = [self.make(ops.NOT, self.make(ops.OVERFLOW_TESTS[op], *pair)) for pair in pairs]
        low, high = ends if ordered else (self._extreme(ops.SMIN, ends), self._extreme(ops.SMAX, ends))
        return Bounds(low, high, x.conditions | y.conditions | dict.fromkeys(safe))

    def inside(self, i: Bounds, n: Bounds) -> Conditions:
        """Emit the conditions for 0 <= i < n."""
        tests = [self.make(ops.LE, self.zero, i.low), self.make(ops.LT, i.high, n.low)]
        return i.conditions | n.conditions | dict.fromkeys(tests)

    def _count(self, count: Count, stop: Bounds) -> Conditions:
        """Bound the counter, and return the conditions on which all other bounds rest."""
        conditions = stop.conditions | {count.runs(self.b): None}
        last = count.stop
        if not count.inclusive:
            last = self.make(ops.ADD, last, self.b.const(I64, -1 if count.rises else 1))
        if count.step.op is ops.CONST:
            later = count.back_edge_count(self.b)
            self.iterations = Bounds(self.zero, later, {self.make(ops.LE, self.zero, later): None})
            if abs(count.step.aux) > 1:
                last = self.make(ops.ADD, count.start, self.make(ops.MUL, later, count.step))
        else:
            lower, higher = (self.zero, count.step) if count.rises else (count.step, self.zero)
            conditions[self.make(ops.LT, lower, higher)] = None
        if count.inclusive or count.step.op is not ops.CONST or abs(count.step.aux) > 1:
            conditions[self.make(ops.NOT, self.make(ops.ADD_OVERFLOWS, last, count.step))] = None
        # Where the loop runs at all, its last index lies between its start and its stop.
        if last in self.own and not count.inclusive:
            start, limit = self.interval(count.start), self.interval(count.stop)
            self.own[last] = meet(self.own[last], (start[0], limit[1] - 1) if count.rises else (limit[0] + 1, start[1]))
        self.found[count.param] = Bounds(count.start, last, {}) if count.rises else Bounds(last, count.start, {})
        return conditions

    def _derive(self, value: Value) -> Bounds | None:
        op = UNCHECKED.get(value.op, value.op)
        if op is ops.PARAM:
            return self._parameter(value) if value.type is I64 else None
        if not (can_run_anywhere(value) or op in (*ops.OVERFLOW_TESTS, ops.INDEX, ops.INSIDE)):
            return None
        args = [bounds for arg in value.args if (bounds := self.of(arg))]
        if len(args) < len(value.args):
            return None
        conditions = _joined(args)
        if op is ops.INDEX or op is ops.INSIDE:
            return args[0]._replace(conditions=self.inside(*args) if op is ops.INDEX else args[0].conditions)
        if op is value.op and all(arg.low is arg.high for arg in args):
            same = self.make(op, *[arg.low for arg in args], type=value.type, aux=value.aux)
            return Bounds(same, same, conditions)
        if value.type is not I64:
            return None
        if op in ops.OVERFLOW_TESTS:
            return self.arithmetic(op, *args)
        if op is ops.NEG:
            return self.arithmetic(ops.SUB, Bounds(self.zero, self.zero, {}), args[0])
        if op is ops.SMIN or op is ops.SMAX:
            x, y = args
            return Bounds(self.make(op, x.low, y.low), self.make(op, x.high, y.high), conditions)
        amount = value.args[-1]
        if amount.op is ops.CONST and 0 < amount.aux < 63:
            if op is ops.SHL:
                factor = self.b.const(I64, 1 << amount.aux)
                return self.arithmetic(ops.MUL, args[0], Bounds(factor, factor, {}))
            if op is ops.ASHR or op is ops.LSHR:
                natural = {self.make(ops.LE, self.zero, args[0].low): None} if op is ops.LSHR else {}
                low, high = (self.make(ops.ASHR, end, amount) for end in (args[0].low, args[0].high))
                return Bounds(low, high, conditions | natural)
        return None

    def _static(self, value: Value) -> Bounds | None:
        low, high = self.static.get(value) or whole(value.type)
        if value.type is not I64 or low < -_MODEST or high > _MODEST:
            return None
        return Bounds(self.b.const(I64, low), self.b.const(I64, high), {_LOOSE: None})

    def _parameter(self, param: Value) -> Bounds | None:
        if param.block is not self.info.header:
            return self._either([self.of(arg) for arg in _arguments(param)])
        change = self._change(self.info.next[param], param, {})
        if change is None or self.iterations is None:
            return None
        least, most = (self.make(op, end, self.zero) for op, end in ((ops.SMIN, change.low), (ops.SMAX, change.high)))
        loose = {} if change.low is change.high else {_LOOSE: None}
        total = self.arithmetic(ops.MUL, Bounds(least, most, change.conditions | loose), self.iterations)
        start = self.info.start[param]
        return self.arithmetic(ops.ADD, Bounds(start, start, {}), total)

    def _change(self, value: Value, param: Value, found: dict[Value, Bounds | None]) -> Bounds | None:
        """Bound `value - param` within one iteration."""
        if value is param:
            return Bounds(self.zero, self.zero, {})
        if value in found or self.info.is_outside(value):
            return found.get(value)
        found[value] = None
        op = UNCHECKED.get(value.op, value.op)
        if op is ops.SELECT or (op is ops.PARAM and value.block is not self.info.header):
            found[value] = self._either(
                [self._change(arg, param, found) for arg in value.args[1:] or _arguments(value)]
            )
        elif (op is ops.ADD or op is ops.SUB) and value.op is not ops.ADD_SAT:
            orders = [value.args, value.args[::-1]] if op.commutes else [value.args]
            for x, y in orders:
                if (before := self._change(x, param, found)) and (term := self.of(y)):
                    found[value] = self.arithmetic(op, before, term)
                    break
        return found[value]

    def _either(self, choices: list[Bounds | None]) -> Bounds | None:
        known = [choice for choice in choices if choice]
        if len(known) < len(choices):
            return None
        low = self._extreme(ops.SMIN, [choice.low for choice in known])
        high = self._extreme(ops.SMAX, [choice.high for choice in known])
        return Bounds(low, high, _joined(known) | {_LOOSE: None})

    def _extreme(self, op: Op, values: list[Value]) -> Value:
        result, *others = dict.fromkeys(values)
        for value in others:
            result = self.make(op, result, value)
        return result


def _arguments(param: Value) -> list[Value]:
    assert param.block
    return [edge.args[param.block.params.index(param)] for edge in param.block.incoming]


def _joined(bounds: Iterable[Bounds]) -> Conditions:
    return {condition: None for each in bounds for condition in each.conditions}
