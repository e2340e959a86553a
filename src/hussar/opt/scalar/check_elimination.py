"""Removes the checks that cannot fail, and cheapens ops whose operands are known to be tame.

This is the simplifier's walk with `Facts` at its side. They start from what `propagate` found, and grow by
each branch taken, check passed and value defined on the way down the dominator tree. A loop's parameter that
only ever rises or falls is bounded by its first value.

An index that is proved leaves an `inside` behind, which keeps its access below the proof. For the same reason
no part of an address is replaced by a constant here.  Needs: flow, preheaders.  May leave dead code.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from hussar.ir import flow, ops
from hussar.ir.function import Block, Edge, Function, Value
from hussar.ir.ops import Op
from hussar.ir.types import BOOL, I64, VOID
from hussar.opt.analysis.facts import Facts
from hussar.opt.analysis.intervals import (
    EXACT,
    HAS_RULE,
    UNCHECKED,
    Interval,
    is_tracked,
    meet,
    result_interval,
    union,
    whole,
    within,
)
from hussar.opt.analysis.signs import is_never_negative
from hussar.opt.scalar.simplify import Simplifier

_ADDRESS_OPS = (ops.ADD, ops.MUL, ops.SHL, ops.INSIDE, ops.INDEX)
_UNSIGNED_FORMS = {ops.FLOORDIV: ops.UDIV, ops.SDIV: ops.UDIV, ops.FLOORMOD: ops.UREM, ops.SREM: ops.UREM}
_STEP_SIGNS = {ops.CHECKED_ADD: 1, ops.ADD_SAT: 1, ops.CHECKED_SUB: -1}
_LONGEST_CYCLE = 32  # values between a loop's parameter and its next value


def eliminate_checks(function: Function, intervals: dict[Value, Interval]) -> dict[Value, Interval]:
    """Remove needless checks, and return sharper intervals, each of which holds where its value is defined."""
    eliminator = _Eliminator(function, intervals)
    eliminator.run()
    return eliminator.defined


class _Eliminator(Simplifier):
    hoists = False  # a value's interval holds only where it stands

    def __init__(self, function: Function, intervals: dict[Value, Interval]) -> None:
        super().__init__(function)
        self.everywhere = intervals
        self.facts = Facts()
        self.defined: dict[Value, Interval] = {}
        self.scopes: list[tuple[Block, int]] = []
        self.passed: dict[Edge, list[Interval | None]] = {}

    def decided(self, condition: Value) -> bool | None:
        return self.facts.decide(condition)

    def enter(self, block: Block, incoming: list[Edge]) -> None:
        facts = self.facts
        if self.scopes:  # the block just left is still in scope
            for edge in self.scopes[-1][0].edges:
                if edge.args:
                    self.passed[edge] = [facts.interval(arg) if is_tracked(arg.type) else None for arg in edge.args]
        while self.scopes and not flow.dominates(self.scopes[-1][0], block):
            facts.undo_to(self.scopes.pop()[1])
        self.scopes.append((block, len(facts.log)))
        super().enter(block, incoming)
        source = block.dominator
        if len(incoming) == 1 and incoming[0].source is source:
            if source.end.op is ops.BRANCH:
                facts.assume(source.end.args[0], incoming[0] is source.edges[0])
            return
        for number, param in enumerate(block.params if incoming else ()):
            if is_tracked(param.type):
                arrivals = [self._arrival(edge, number) for edge in incoming]
                low, high = meet(reduce(union, arrivals), self.everywhere.get(param) or whole(param.type))
                facts.narrow(param, low, high)
                if low == high:
                    self.replaced[param] = self.const(param.type, low)
                elif block.loop and block.loop.header is block and len(incoming) == 2:
                    self._bound_by_start(param, number, incoming)
                self.defined[param] = facts.interval(param)

    def visit(self, value: Value) -> Value:
        result = super().visit(value)
        if result is not value and result.block and value in self.everywhere:
            self.facts.narrow(result, *self.everywhere[value])
        return result

    def place(self, value: Value) -> Value:
        op, facts = value.op, self.facts
        cheaper = _CHEAPER.get(op)
        if cheaper and value.type.lanes == 1 and (result := cheaper(self, value)):
            return result
        if op in (ops.FLT, ops.FEQ) and value.type is BOOL and (limit := value.args[1]).op is ops.CONST:
            if (limit.aux <= 0 if op is ops.FLT else limit.aux < 0) and is_never_negative(value.args[0]):
                return self.const(BOOL, False)
        if not is_tracked(value.type) or op not in HAS_RULE:
            result = super().place(value)
            if op is ops.CHECK and result is value:
                facts.assume(value.args[0], True)
            return result
        operands = list(map(facts.interval, value.args))
        low, high = interval = result_interval(value, operands)
        if value in self.everywhere:
            low, high = meet(interval, self.everywhere[value])
        if value.type is BOOL and low != high and (outcome := facts.decide(value)) is not None:
            low = high = outcome
        if low == high and not op.effect and op not in _ADDRESS_OPS:
            return self.const(value.type, low)
        result = super().place(value)
        if result is value:
            self._learn(value, operands)
            facts.narrow(value, low, high)
            self.defined[value] = facts.interval(value)
        return result

    def _arrival(self, edge: Edge, number: int) -> Interval:
        arg = edge.args[number]
        return (edge in self.passed and self.passed[edge][number]) or self.everywhere.get(arg) or whole(arg.type)

    def _bound_by_start(self, param: Value, number: int, incoming: list[Edge]) -> None:
        entry, back = incoming if incoming[0] in self.passed else incoming[::-1]
        rises = falls = True
        cycle = [back.args[number]]
        for value in cycle:  # grows
            if value is param:
                continue
            if len(cycle) > _LONGEST_CYCLE or not value.block or value.block.number <= self.block.number:
                return
            if value.op is ops.PARAM:
                place = value.block.params.index(value)
                sources = [edge.args[place] for edge in value.block.incoming]
            elif value.op in _STEP_SIGNS:
                source, step = value.args[::-1] if value.args[1] is param and value.op.commutes else value.args
                step = self.replaced.get(step, step)
                ends = meet(self.facts.interval(step), self.everywhere.get(step) or whole(step.type))
                least, most = sorted(end * _STEP_SIGNS[value.op] for end in ends)
                rises, falls, sources = rises and least >= 0, falls and most <= 0, [source]
            else:
                return
            cycle += [source for source in sources if source not in cycle]
        if rises:
            self.facts.bound(entry.args[number], param)
        if falls:
            self.facts.bound(param, entry.args[number])

    def _learn(self, value: Value, operands: list[Interval]) -> None:
        """Relate a new value to its operands."""
        facts, op, x = self.facts, value.op, value.args[0]
        y = value.args[-1]
        plain = UNCHECKED.get(op, op)
        if plain is ops.ADD or plain is ops.SUB:
            if not (op.exits or within(EXACT[plain](*operands), value.type)):
                return
            if y.op is ops.CONST and plain is ops.ADD:
                facts.equate(value, x, y.aux)
            elif plain is ops.ADD:
                for term, (low, high) in ((x, operands[1]), (y, operands[0])):
                    if low >= 0:
                        facts.bound(term, value, -low)
                    if high <= 1:
                        facts.bound(value, term, high)
            else:
                facts.bound(value, x, -operands[1][0])
                if facts.at_most(y, x):
                    facts.narrow(value, int(facts.at_most(y, x, -1)), value.type.highest)
        elif op is ops.INSIDE or op is ops.INDEX:
            if op is ops.INSIDE:
                facts.equate(value, x)
            facts.narrow(value, 0, I64.highest)
            facts.bound(value, y, -1)
        elif op is ops.SEXT or (op in (ops.ZEXT, ops.TRUNC) and operands[0] == result_interval(value, operands)):
            facts.equate(value, x)
        elif op is ops.SMIN or op is ops.SMAX:
            for arg in value.args:
                facts.bound(*((value, arg) if op is ops.SMIN else (arg, value)))
        elif op in (ops.FLOORMOD, ops.UREM) and operands[1][0] > 0:
            facts.bound(value, y, -1)
        elif op in (ops.ASHR, ops.LSHR, ops.UDIV, ops.AND) and operands[0][0] >= 0 and value.type is not BOOL:
            facts.bound(value, x)

    # Cheaper ops

    def without_check(self, value: Value) -> Value | None:
        plain = UNCHECKED[value.op]
        x, y = map(self.facts.interval, value.args)
        if within(EXACT[plain](x, y), value.type):
            return self.make(plain, value.type, value.args)
        return None

    def plain_index(self, value: Value) -> Value | None:
        i, n = value.args
        low, high = self.facts.interval(i)
        if low < 0 <= high:
            return None
        wrapped = i if low >= 0 else self.make(ops.ADD, I64, (i, n))
        self.facts.narrow(n, 0, I64.highest)
        self.make(ops.CHECK, VOID, (self.make(ops.ULT, BOOL, (wrapped, n)), i, n), value.aux)
        return self.make(ops.INSIDE, I64, (wrapped, n))

    def unsigned_division(self, value: Value) -> Value | None:
        x, y = value.args
        (low, high), divisor = self.facts.interval(x), self.facts.interval(y)
        op = _UNSIGNED_FORMS.get(value.op, value.op)
        if low < 0 or divisor[0] < 0:
            return None
        if y.op is ops.CONST and y.aux > 2 and x.type is I64 and high < I64.highest and self.depth == 0:
            bounded = super().place(Value(ops.INSIDE, I64, (x, self.const(I64, high + 1))))  # for the rules to read
            result = self.make(op, I64, (bounded, y))
            self.facts.narrow(result, *result_interval(Value(op, I64, value.args), [(low, high), divisor]))
            self.facts.bound(result, x)
            self.defined[result] = self.facts.interval(result)
            return result
        return None if op is value.op else self.make(op, value.type, value.args)

    def known_extreme(self, value: Value) -> Value | None:
        for lesser, greater in (value.args, value.args[::-1]):
            if self.facts.at_most(lesser, greater):
                return lesser if value.op is ops.SMIN else greater
        return None

    def known_choice(self, value: Value) -> Value | None:
        outcome = self.decided(value.args[0])
        if outcome is None:
            return None
        return value.args[1] if outcome else value.args[2]

    def is_natural(self, value: Value) -> bool:
        return self.facts.interval(value.args[0])[0] >= 0


_CHEAPER: dict[Op, Callable[[_Eliminator, Value], Value | None]] = {
    **dict.fromkeys(UNCHECKED, _Eliminator.without_check),
    **dict.fromkeys((*_UNSIGNED_FORMS, ops.UDIV, ops.UREM), _Eliminator.unsigned_division),
    ops.INDEX: _Eliminator.plain_index,
    ops.SMIN: _Eliminator.known_extreme,
    ops.SMAX: _Eliminator.known_extreme,
    ops.SELECT: _Eliminator.known_choice,
    ops.ABS: lambda p, v: v.args[0] if p.is_natural(v) else None,
    ops.UITOF: lambda p, v: (
        p.make(ops.SITOF, v.type, v.args) if v.args[0].type.bits >= 32 and p.is_natural(v) else None
    ),
}
