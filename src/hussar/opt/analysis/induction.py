"""Recognises induction variables and counted loops.  Needs: flow, preheaders."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Block, Edge, Function, Loop, Value
from hussar.ir.ops import Op
from hussar.ir.types import I64
from hussar.tuples import NamedTuple

STEP_ADDS = (ops.ADD, ops.ADD_SAT, ops.CHECKED_ADD)  # a step, before its overflow is ruled out


class LoopInfo:
    """A loop in normal form."""

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.header = loop.header
        first, second = loop.header.incoming
        self.entry, self.back = (second, first) if loop.holds(first.source) else (first, second)
        self.start = dict(zip(loop.header.params, self.entry.args, strict=True))
        self.next = dict(zip(loop.header.params, self.back.args, strict=True))

    def is_outside(self, value: Value) -> bool:
        block = value.block  # `Loop.holds`, written out as this is asked so often
        return block is None or not 0 <= block.number - self.header.number < len(self.loop.blocks)

    def may_be_invariant(self, value: Value) -> bool:
        return value.op is not ops.PARAM or self.is_outside(value)

    def values(self) -> list[Value]:
        return [value for block in self.loop.blocks for value in block.values]

    def exits(self) -> list[Edge]:
        return [edge for block in self.loop.blocks for edge in block.edges if not self.loop.holds(edge.target)]

    def only_tests(self) -> bool:
        """Tell whether the header holds only its test.

        Then code after an exit there sees only the loop's parameters.
        """
        tests = self.header.end.args
        return bool(tests) and self.header.values == list(tests)

    def step(self, param: Value, adds: tuple[Op, ...] = (ops.ADD,)) -> Value | None:
        """Return what is added to the parameter in each iteration, if that is always the same."""
        following = self.next.get(param)
        if following and following.op in adds and param in following.args and following.type.lanes == 1:
            x, y = following.args
            step = y if x is param else x
            return step if self.is_outside(step) else None
        return None

    def count(self, is_invariant: Callable[[Value], bool], adds: tuple[Op, ...] = (ops.ADD,)) -> Count | None:
        """Return the header's test, if it compares a 64-bit induction variable with a bound that it moves toward."""
        end, edges = self.header.end, self.header.edges
        if end.op is not ops.BRANCH or end.args[0].op not in (ops.LT, ops.LE):
            return None
        if self.loop.holds(edges[0].target) == self.loop.holds(edges[1].target):
            return None
        (left, right), inclusive = end.args[0].args, end.args[0].op is ops.LE
        if self.loop.holds(edges[1].target):
            left, right, inclusive = right, left, not inclusive
        for index, stop, rises in ((left, right, True), (right, left, False)):
            step = self.step(index, adds)
            if step and index.type is I64 and is_invariant(stop):
                if step.op is not ops.CONST or (step.aux > 0 if rises else I64.lowest < step.aux < 0):
                    return Count(index, self.start[index], stop, step, rises, inclusive)
        return None


class Count(NamedTuple):
    """The counter of a counted loop. If the step is not a constant, its sign is not known."""

    param: Value
    start: Value
    stop: Value
    step: Value
    rises: bool
    inclusive: bool

    def runs(self, b: Builder) -> Value:
        """Emit the test of whether there is a first iteration."""
        ends = (self.start, self.stop) if self.rises else (self.stop, self.start)
        return b.op(ops.LE if self.inclusive else ops.LT, *ends)

    def back_edge_count(self, b: Builder) -> Value:
        """Emit the trip count less one, as an unsigned number. The step must be a constant."""
        span = b.op(ops.SUB, *((self.stop, self.start) if self.rises else (self.start, self.stop)))
        span = span if self.inclusive else b.op(ops.ADD, span, -1)
        return span if abs(self.step.aux) == 1 else b.op(ops.UDIV, span, abs(self.step.aux))


def innermost(function: Function) -> list[LoopInfo]:
    return [LoopInfo(loop) for loop in function.loops if loop.innermost and not loop.header.cold]


def builder_in(function: Function, block: Block) -> Builder:
    builder = Builder(function)
    builder.block = block
    return builder


def place_of(value: Value) -> int:
    """Rank a value by how early it is known. Constants come first."""
    return value.block.number if value.block else -1


def closure(roots: Iterable[Value], follow: Callable[[Value], Iterable[Value]]) -> set[Value]:
    """Collect the roots, and all that can be reached from them."""
    pending = list(roots)
    found = set(pending)
    for value in pending:  # grows
        for other in follow(value):
            if other not in found:
                found.add(other)
                pending.append(other)
    return found


def all_of(b: Builder, conditions: list[Value]) -> Value:
    result = conditions[0]
    for condition in conditions[1:]:
        result = b.op(ops.AND, result, condition)
    return result


def add_exit_block(info: LoopInfo) -> Block:
    """Put a block on the loop's one exit, which takes over its parameters. The loop gets new ones."""
    header, (exit,) = info.header, info.exits()
    results = Block()
    results.number = header.number  # for the loops that are still to be looked at, and come after this one
    results.params, header.params = header.params, []
    inner = {param: header.add_param(param.type) for param in results.params}
    for param in results.params:
        param.block = results
    # The test may be in use after the loop too, where it has a known value.
    test = header.values[0]
    inner[test] = header.values[0] = Value(test.op, test.type, test.args, None, test.position, header)
    test.block = results
    results.values.append(test)
    results.jump(exit.target, exit.args)
    exit.target, exit.args = results, list(results.params)
    for block in info.loop.blocks:
        for value in (*block.values, block.end):
            value.args = tuple([inner.get(arg, arg) for arg in value.args])
        for edge in block.edges:
            edge.args = [inner.get(arg, arg) for arg in edge.args]
    return results
