"""What the register allocator knows in advance: where values are live and used, and where they would like to be.

Needs: flow, lowered code. Values without a block (constants, symbols, slots) are never live: they are made
again when needed. Sets are only asked for membership, so the outcome does not depend on addresses.
"""

from __future__ import annotations

from bisect import bisect_left
from operator import attrgetter
from typing import Any

from hussar.codegen.live_sets import LiveSets
from hussar.codegen.machine import class_of
from hussar.ir.function import Block, Function, Loop, Value
from hussar.ir.types import VOID

INNER_LOOP_WEIGHT = 8
_AFTER_THE_LOOP = 1 << 30
_NEVER = 1 << 62
_ARGS = attrgetter("args")


class LoopUse:
    """What the blocks of a loop that are not cold do with registers."""

    def __init__(self) -> None:
        self.weights: dict[Value, int] = {}
        self.temporaries = [0, 0, 0]  # the most that are live at once in one block, by class
        self.calls = False


class Liveness:
    def __init__(self, function: Function) -> None:
        self.last_use: dict[Block, dict[Value, int]] = {}  # positions, of the values that die in the block
        self.start: dict[Block, int] = {}  # the position of its first instruction
        self.uses: dict[Value, list[int]] = {}
        self.crosses_call: set[Value] = set()
        self.hints: dict[Value, Value | int] = {}  # a register, or a value whose register to share
        self.loops = {loop: LoopUse() for loop in function.loops}
        self.live = LiveSets(function, self._find_uses(function))
        if calling := {block for block in function.blocks if self._scan(block)}:
            self.crosses_call.update(self.live.passing_through(calling))
        for loop in reversed(function.loops):
            if loop.parent:
                self._add_inner(self.loops[loop.parent], self.loops[loop])

    def distance(self, value: Value, position: int, loop: Loop | None) -> int:
        """Estimate how many instructions run before the value's next use."""
        uses = self.uses.get(value, ())
        following = bisect_left(uses, position)
        ahead = uses[following] - position if following < len(uses) else _AFTER_THE_LOOP
        if loop:
            first, last = self.start[loop.header], self.start[loop.blocks[-1]] + len(loop.blocks[-1].values)
            if position + ahead > last:
                earliest = bisect_left(uses, first)
                if earliest < following and not loop.holds(value.block):
                    return last - position + uses[earliest] - first
                return _AFTER_THE_LOOP + ahead
        return ahead

    def _find_uses(self, function: Function) -> dict[Block, set[Value]]:
        """Record the uses, and return what each block reads from other blocks."""
        uses = self.uses
        position = 0
        inputs: dict[Block, set[Value]] = {}
        for block in function.blocks:
            self.start[block] = position
            inputs[block] = read = set()
            at_end = list(block.end.args)
            for edge in block.edges:
                at_end += edge.args
            for args in (*map(_ARGS, block.values), at_end):
                for arg in args:
                    if arg in uses:
                        uses[arg].append(position)
                    else:
                        uses[arg] = [position]
                    if arg.block is not block and arg.block:
                        read.add(arg)
                position += 1
        return inputs

    def _scan(self, block: Block) -> bool:
        """Record a block's uses, and return whether it makes a call and is not cold."""
        hints = self.hints
        hot = not block.cold
        use = self.loops[block.loop] if block.loop and hot else None
        live = self.live.at_end(block)
        last_use = self.last_use[block] = {}
        position = self.start[block] + len(block.values)
        for edge in block.edges:
            for arg, param in zip(edge.args, edge.target.params, strict=True) if edge.args else ():
                if arg.block:
                    live.add(arg)
                    if arg not in hints or edge.target.number <= block.number:
                        hints[arg] = param
                    if use:
                        use.weights[arg] = use.weights.get(arg, 0) + 1
        next_call = None
        temporaries = [0, 0, 0]
        for value in reversed((*block.values, block.end)):
            op: Any = value.op
            if value in live:
                live.remove(value)
                if next_call is not None and last_use.get(value, _NEVER) > next_call:
                    self.crosses_call.add(value)
                if use and value in last_use:
                    temporaries[class_of(value.type)] -= 1
            elif value.type is not VOID:
                last_use[value] = position
            if op.calls and hot:
                next_call = position
                if use:
                    use.calls = True
            for arg in value.args:
                if arg not in live:
                    live.add(arg)
                    last_use[arg] = position
                    if use and arg.block is block:
                        kind = class_of(arg.type)
                        temporaries[kind] += 1
                        if temporaries[kind] > use.temporaries[kind]:
                            use.temporaries[kind] = temporaries[kind]
                if use:
                    use.weights[arg] = use.weights.get(arg, 0) + 1
            if op.fixed:
                for arg, register in zip(value.args, op.fixed, strict=False):
                    if register is not None and last_use.get(arg) == position:
                        hints.setdefault(arg, register)
            elif op.reuses is not None and last_use.get(value.args[op.reuses]) == position:
                hints.setdefault(value.args[op.reuses], value)
            position -= 1
        if next_call is not None:
            self.crosses_call.update([value for value in live if last_use.get(value, _NEVER) > next_call])
        return next_call is not None

    @staticmethod
    def _add_inner(outer: LoopUse, inner: LoopUse) -> None:
        outer.calls |= inner.calls
        outer.temporaries = list(map(max, outer.temporaries, inner.temporaries))
        for value, weight in inner.weights.items():
            outer.weights[value] = outer.weights.get(value, 0) + INNER_LOOP_WEIGHT * weight
