"""Which values are live at the start and the end of each block.  Needs: flow.

A set is a bit mask, so thousands of values can be live across thousands of blocks. Only a value that another block
reads has a bit, and only over its span: from its own block to its last reader, or to the end of a loop that reads it
and does not hold it. It is live nowhere else, so its bit then passes to another value, and masks stay as short as the
most spans that overlap.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hussar.ir import flow
from hussar.ir.function import Block, Function, Value


class LiveSets:
    def __init__(self, function: Function, inputs: dict[Block, set[Value]]) -> None:
        """Compute the live sets. `inputs` has what each block reads from other blocks."""
        self._blocks = function.blocks
        self._inputs = inputs
        self._span_end = _span_ends(function.blocks, inputs)
        self._bit: dict[Value, int] = {}
        self._outputs: list[list[Value]] = []  # by block: its values that have a bit
        self._defined: list[int] = []
        self._assign_bits()
        self._in = [sum([1 << self._bit[value] for value in inputs[block]]) for block in function.blocks]
        self._out = [0] * len(function.blocks)
        self._solve()

    def dead_at_start(self, block: Block, values: Iterable[Value]) -> list[Value]:
        """Select the values that are not live on entry to the block, such as its own parameters."""
        number, bit, ends = block.number, self._bit, self._span_end
        live = self._in[number]
        return [v for v in values if not (v.block and v.block.number < number <= ends.get(v, 0) and live >> bit[v] & 1)]

    def at_end(self, block: Block) -> set[Value]:
        """Return the values that the block reads or defines and that are live in a successor."""
        live, bit = self._out[block.number], self._bit
        return {v for v in (*self._inputs[block], *self._outputs[block.number]) if live >> bit[v] & 1}

    def passing_through(self, chosen: set[Block]) -> Iterator[Value]:
        """Yield the values that are live from the start to the end of any of the blocks."""
        owners: dict[int, Value] = {}
        found = 0
        for block, outputs, defined, live in zip(self._blocks, self._outputs, self._defined, self._out, strict=True):
            for value in outputs:
                owners[self._bit[value]] = value
            found &= ~defined
            if block in chosen:
                new = live & ~defined & ~found
                found |= new
                while new:
                    top = new.bit_length() - 1
                    new ^= 1 << top
                    yield owners[top]

    def _assign_bits(self) -> None:
        free: list[int] = []
        freed_after: dict[int, list[int]] = {}
        count = 0
        for block in self._blocks:
            outputs = [value for value in (*block.params, *block.values) if value in self._span_end]
            defined = 0
            for value in outputs:
                bit = self._bit[value] = free.pop() if free else count
                count += bit == count
                defined |= 1 << bit
                freed_after.setdefault(self._span_end[value], []).append(bit)
            self._outputs.append(outputs)
            self._defined.append(defined)
            free += freed_after.pop(block.number, ())

    def _solve(self) -> None:
        stale = set(self._blocks)
        while stale:
            for block in reversed(self._blocks):
                if block in stale:
                    stale.remove(block)
                    number, live = block.number, 0
                    for edge in block.edges:
                        live |= self._in[edge.target.number]
                    self._out[number] = live
                    live = live & ~self._defined[number] | self._in[number]
                    if live != self._in[number]:
                        self._in[number] = live
                        stale.update([edge.source for edge in block.incoming])


def _span_ends(blocks: list[Block], inputs: dict[Block, set[Value]]) -> dict[Value, int]:
    ends = {}
    irreducible = False
    for block in blocks:
        for value in inputs[block]:
            end, loop = block, block.loop
            while loop and not loop.holds(value.block):
                end, loop = loop.blocks[-1], loop.parent
            ends[value] = end.number
        for edge in block.edges:
            irreducible |= edge.target.number <= block.number and not flow.dominates(edge.target, block)
    # A cycle with several entries is no loop, so nothing says where it ends.
    return dict.fromkeys(ends, len(blocks)) if irreducible else ends
