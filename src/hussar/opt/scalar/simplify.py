"""Folding, rules, value numbering, load forwarding and code motion, in one walk down the dominator tree.

A value is visited after its operands, so it is simplified once. What a rule makes is visited in turn, to a
bounded depth. A value that survives is placed before the outermost loop in which it does not vary, if
it may run where the program would not have run it.  Needs: flow, preheaders.  May leave dead code.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from hussar.ir import flow, ops
from hussar.ir.evaluate import evaluate
from hussar.ir.function import Block, Edge, Function, Loop, Position, Value, substituted
from hussar.ir.ops import CHECK, CONST, LOAD, Op
from hussar.ir.types import Type, condition_of
from hussar.opt.generic_rules import LATE_RULES, SIMPLIFY_RULES
from hussar.opt.scalar.load_forwarding import MemoryState
from hussar.rewrite.maker import Maker

_DEEPEST_REWRITE = 12


def simplify(function: Function) -> bool:
    return Simplifier(function).run()


def simplify_late(function: Function) -> bool:
    """Simplify, and drop each `inside`. Afterwards no access may be moved on the strength of `bounded`."""
    return Simplifier(function, late=True).run()


def make_alias(function: Function, value: Value, other: Value) -> None:
    """Turn the value into a copy of the other, which the next simplification replaces it with."""
    value.op, value.args, value.aux = ops.SELECT, (function.const(condition_of(other.type), 1), other, other), None


def can_run_anywhere(value: Value) -> bool:
    if value.op in ops.DIVISIONS:
        return value.args[1].op is CONST and value.args[1].aux > 0
    return not value.op.pinned


class Simplifier(Maker):
    hoists = True

    def __init__(self, function: Function, late: bool = False) -> None:
        super().__init__(function)
        self.late_rules = LATE_RULES if late else {}
        self.replaced: dict[Value, Value] = {}
        self.numbered: dict[tuple[Any, ...], Value] = {}
        self.memory = MemoryState(function)
        self.block = function.blocks[0]
        self.position: Position | None = None
        self.depth = 0
        self.rearranged = False  # a value has left its block, or a branch has dropped a `not`

    def run(self) -> bool:
        """Simplify the function, and return whether there may be something to clean up."""
        never_taken: set[Edge] = set()
        reached: set[Block] = set()
        replaced = self.replaced
        stale = replaced.keys()
        for block in sorted(self.function.blocks, key=attrgetter("first")):
            incoming = [edge for edge in block.incoming if edge not in never_taken] if never_taken else block.incoming
            if never_taken and (
                block.dominator not in reached or all(flow.dominates(block, edge.source) for edge in incoming)
            ):
                never_taken.update(block.edges)
                continue
            reached.add(block)
            self.block = block
            self.memory.enter(block, incoming)
            values, block.values = block.values, []
            self.enter(block, incoming)
            for value in values:
                if not stale.isdisjoint(value.args):
                    value.args = substituted(value.args, replaced)
                self.position = value.position
                result = self.visit(value)
                if result is not value:
                    replaced[value] = result
            if not stale.isdisjoint(block.end.args):
                block.end.args = substituted(block.end.args, replaced)
            for edge in block.edges:
                if not stale.isdisjoint(edge.args):
                    edge.args = list(substituted(edge.args, replaced))
            if block.end.op is ops.BRANCH:
                never_taken.update(self._settle_branch(block))
        return bool(replaced or never_taken or self.rearranged)

    def enter(self, block: Block, incoming: list[Edge]) -> None:
        if block.params and len(incoming) == 1 and incoming[0].source is block.dominator:
            self.replaced.update(zip(block.params, incoming[0].args, strict=True))

    def decided(self, condition: Value) -> bool | None:
        return bool(condition.aux) if condition.op is CONST else None

    def make(self, op: Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        self.depth += 1
        result = self.visit(Value(op, type, args, aux, self.position, self.block))
        self.depth -= 1
        return result

    def visit(self, value: Value) -> Value:
        """Return the value that stands for this one from now on."""
        op, args = value.op, value.args
        if args and args[0].op is CONST:
            if op.meaning and args[-1].op is CONST and all(arg.op is CONST for arg in args):
                number = evaluate(op, value.type, [arg.type for arg in args], [arg.aux for arg in args])
                if number is not None:
                    return self.const(value.type, number)
            elif op.commutes:
                value.args = args[::-1]
        if value.type.lanes == 1 and self.depth < _DEEPEST_REWRITE:
            matcher = SIMPLIFY_RULES.get(op)
            result: Value | None = matcher(value, self) if matcher else None
            if result is None and op in self.late_rules:
                result = self.late_rules[op](value, self)
            if result is not None:
                return result
        elif op is ops.SELECT and args[1] is args[2]:  # an alias of a vector, which the rules do not see
            return args[1]
        return self.place(value)

    def place(self, value: Value) -> Value:
        """Add the value to the code, unless an equal one is at hand."""
        op, block = value.op, self.block
        if op is LOAD:
            if (earlier := self.memory.load(value)) is not value:
                return earlier
            if block.loop and value.aux.bounded and self.hoists and not self.late_rules and not block.cold:
                block = outermost_place(value, block, self.memory.spares(value))
        elif op.writes:
            self.memory.write(value)
        elif op is CHECK and self.decided(value.args[0]):
            return value.args[0]
        elif op is not ops.SLOT and op is not ops.LOAD_IF:
            args, aux = value.args[:1] if op is CHECK else value.args, None if op.exits else value.aux
            key = (op, value.type, args, aux)
            twin = self.numbered.get(key)
            if twin is None and op.commutes and args[1].op is not CONST:
                twin = self.numbered.get((op, value.type, args[::-1], aux))
            if twin and twin.block and twin.block.first <= block.first <= twin.block.last:
                return twin
            self.numbered[key] = value
            if block.loop and self.hoists and not block.cold and (not op.pinned or can_run_anywhere(value)):
                block = outermost_place(value, block)
        if block is not self.block:
            self.rearranged = True
        value.block = block
        block.values.append(value)
        return value

    def _settle_branch(self, block: Block) -> list[Edge]:
        """Turn a branch whose outcome is known into a jump, and return the edge that this drops."""
        end = block.end
        if end.args[0].op is ops.NOT:
            end.args = end.args[0].args
            block.edges.reverse()
            self.rearranged = True
        outcome = self.decided(end.args[0])
        if outcome is None:
            return []
        end.op, end.args = ops.JUMP, ()
        return [block.edges.pop(outcome)]


def outermost_place(value: Value, block: Block, may_leave: Callable[[Loop], bool] | None = None) -> Block:
    while (loop := block.loop) and (may_leave is None or may_leave(loop)):
        first = loop.header.number
        for arg in value.args:
            # An operand dominates its use, so it is either in the loop or before it.
            if arg.block and arg.block.number >= first:
                return block
        block = loop.header.dominator
    return block
