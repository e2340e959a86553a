"""Writes an allocated function: chooses the order of its blocks, and the jumps between them.

Blocks keep the order of `hussar.ir.flow`, with the cold ones last. A loop tests at its top in the IR; a
jump back to a short header is replaced by a copy of it, which leaves one branch in each iteration.
"""

from __future__ import annotations

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from hussar.codegen.allocate import Allocation, Step
from hussar.codegen.assembler import Assembler
from hussar.codegen.buffer import Label
from hussar.codegen.frame import Frame
from hussar.codegen.lower import BRANCH, JUMP
from hussar.codegen.machine import REGISTER, Operation
from hussar.codegen.moves import Move
from hussar.ir import ops
from hussar.ir.function import Block, Edge, Function

_LONGEST_COPIED_HEADER = 8


def mark_cold_blocks(function: Function) -> None:
    """Mark as cold the blocks that fail, and those that only cold ones lead to. Needs: flow."""
    for block in function.blocks[1:]:
        for edge in block.incoming if block.end.op is not ops.FAIL else ():
            if not edge.source.cold and edge.source.number < block.number:
                break
        else:
            block.cold = True
    function.blocks[0].cold = False


def emit(function: Function, allocation: Allocation, asm: Assembler) -> None:
    asm.begin_function(function.name, Frame(function, asm.target, allocation))
    _Emitter(function, allocation, asm).run()
    asm.end_function()
    function.note("timed", "emit")


class _Emitter:
    def __init__(self, function: Function, allocation: Allocation, asm: Assembler) -> None:
        self.function = function
        self.steps = allocation.steps
        self.moves = allocation.moves
        self.asm = asm
        self.destinations: dict[Block, Block] = {}  # where an edge to each block can lead
        for block in reversed(function.blocks):
            self.destinations[block] = self.destinations[block.edges[0].target] if self._is_passage(block) else block
        self.labels = {block: asm.label() for block in function.blocks}

    def run(self) -> None:
        blocks = self.function.blocks
        order = sorted([block for block in blocks if self.destinations[block] is block], key=attrgetter("cold"))
        loop_tops = {
            loop.blocks[1] if self._is_copied(loop.header) else loop.header
            for loop in self.function.loops
            if loop.innermost
        }
        for block, following in zip(order, [*order[1:], None], strict=True):
            if block in loop_tops and not block.cold:
                self.asm.align()
            self.asm.place(self.labels[block])
            self._write_block(block, following)

    def _is_passage(self, block: Block) -> bool:
        """Tell whether the block has no code, so that edges to it can lead to its successor."""
        if block.end.op is not JUMP or len(self.steps[block]) > 1 or self.moves[block.edges[0]]:
            return False
        return 0 < block.number < block.edges[0].target.number

    def _is_copied(self, block: Block) -> bool:
        loop = block.loop
        is_header = loop is not None and loop.header is block and len(loop.blocks) > 1
        return is_header and block.end.op is BRANCH and len(self.steps[block]) <= _LONGEST_COPIED_HEADER

    def _write_block(self, block: Block, following: Block | None, again: bool = False) -> None:
        asm, registers = self.asm, self.asm.target.registers
        outcome, watcher = None, self.function.watcher
        for step in self.steps[block]:
            if watcher:
                watcher("emitting", step, asm.lines)
            if type(step) is Step:
                value, out = step.value, step.out
                asm.current = value
                if asm.notes:
                    asm.notes.position(asm.buffer, value.position)
                operation = value.aux
                operands = _operands(operation, asm, map(registers.__getitem__, step.registers))
                outcome = operation.op.emit(asm, operation.type, None if out is None else registers[out], *operands)
            elif type(step) is Move:
                asm.move(step)
        if block.end.op is BRANCH:
            self._write_branch(block, outcome, following, again)
        elif block.edges:
            self._follow(block.edges[0], following, again)

    def _write_branch(self, block: Block, condition: Any, following: Block | None, again: bool) -> None:
        taken, other = block.edges
        if self._merit(taken, following, again) > self._merit(other, following, again):
            taken, other, condition = other, taken, self.asm.opposite(condition)
        self.asm.jump_if(condition, self._entrance(taken))
        self._follow(other, following, again)

    def _merit(self, edge: Edge, following: Block | None, again: bool) -> tuple[bool, ...]:
        """Score an edge as the one to be reached without a conditional jump."""
        target, loop = self.destinations[edge.target], edge.source.loop
        if again:
            return (not (loop and loop.holds(target)),)
        return not target.cold, target is following, bool(self.moves[edge])

    def _entrance(self, edge: Edge) -> Label:
        if self.moves[edge]:
            return self.asm.out_of_line(lambda: self._follow(edge, None, again=True))
        return self.labels[self.destinations[edge.target]]

    def _follow(self, edge: Edge, following: Block | None, again: bool) -> None:
        for move in self.moves[edge]:
            self.asm.move(move)
        target = self.destinations[edge.target]
        if target.number <= edge.source.number and self._is_copied(target) and not again and not edge.source.cold:
            self._write_block(target, following, again=True)
        elif target is not following:
            self.asm.jump(self.labels[target])


def _operands(operation: Operation, asm: Assembler, registers: Iterator[Any]) -> list[Any]:
    operands = []
    for operand in operation.operands:
        if operand is REGISTER:
            operands.append(next(registers))
        elif operand.__class__ is Operation:
            operands.append(operand.op.emit(asm, operand.type, *_operands(operand, asm, registers)))
        else:
            operands.append(operand)
    return operands
