"""Writes a block out again, so that a value can become a usual way and a cold one."""

from __future__ import annotations

from collections import Counter

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.opt.loops import builder_in


def count_uses(function: Function) -> Counter[Value]:
    uses = Counter([arg for value in function.values() for arg in value.args])
    uses.update([arg for block in function.blocks for edge in block.edges for arg in edge.args])
    return uses


class Splitter:
    """The values that are still to come are in `pending`, the next one last."""

    def __init__(self, function: Function, block: Block) -> None:
        self.b = builder_in(function, block)
        self.pending, block.values = block.values[::-1], []

    def run(self) -> None:
        rest = Block()
        rest.take_end_of(self.b.block)
        while self.pending:
            value = self.pending.pop()
            self.b.position = value.position
            if not self.rewrite(value):
                self.keep(value)
        self.b.block.take_end_of(rest)

    def rewrite(self, value: Value) -> bool:
        """Whether it has dealt with the value."""
        raise NotImplementedError

    def keep(self, value: Value) -> None:
        value.block = self.b.block
        value.block.values.append(value)

    def unless(self, usual: list[Value], *results: Value) -> Block:
        """Goes on where one of the conditions is false, and returns the block in which the two ways join."""
        cold, after = Block(cold=True), Block(*[value.type for value in results])
        for condition in usual[:-1]:
            self.b.branch(self.again(condition), further := Block(), cold)
            self.b.place(further)
        self.b.branch(self.again(usual[-1]), after, cold, results)
        self.b.place(cold)
        return after

    def rejoin(self, after: Block) -> None:
        self.b.jump(after)
        self.b.place(after)

    def rejoin_as(self, value: Value, after: Block, result: Value) -> None:
        """The value becomes the parameter of `after`, so its users need no change."""
        self.b.jump(after, result)
        self.b.place(after)
        value.op, value.args, value.aux, value.block = ops.PARAM, (), None, after
        after.params[0] = value

    def again(self, condition: Value) -> Value:
        """A comparison is folded into its user only in its own block."""
        elsewhere = condition.op.result == "C" and condition.block is not self.b.block
        return self.b.op(condition.op, *condition.args) if elsewhere else condition
