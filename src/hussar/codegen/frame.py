"""Lays out the part of a stack frame that every target has.

Upward from the stack pointer: what the convention reserves, outgoing arguments, the payload of exits,
spill slots, then `slot` areas. The target's prologue puts saved registers above that.
"""

from __future__ import annotations

from collections.abc import Sequence

from hussar.codegen.allocate import Allocation, Step
from hussar.codegen.lower import POLL
from hussar.codegen.machine import members
from hussar.codegen.moves import Move
from hussar.codegen.placement import WORD, OnStack
from hussar.codegen.target import Target
from hussar.ir import ops
from hussar.ir.function import Function, Value


class Frame:
    def __init__(self, function: Function, target: Target, allocation: Allocation) -> None:
        self.fallible = function.signature.fallible
        self.returns_vector = any(type.lanes > 1 for type in function.signature.results)
        self.used = allocation.used
        self.saved = members(allocation.used & target.convention.callee_saved)
        self.incoming = {v: place.offset for v, place in allocation.parameters.items() if isinstance(place, OnStack)}
        self.calls = False  # other than to the handler of exits
        most_kept = 0
        self.widest = WORD  # bytes in the widest value
        size = target.convention.stack_arguments
        homes: dict[Value, None] = {}
        runs: list[Sequence[Step | Move]] = [*allocation.steps.values(), *allocation.moves.values()]
        for steps in runs:
            for step in steps:
                if isinstance(step, Move):
                    if step.type.size > self.widest:
                        self.widest = step.type.size
                    for end in (step.to, step.source):
                        if isinstance(end, Value) and (end.block or end.op is ops.SLOT) and end not in self.incoming:
                            homes[end] = None
                    continue
                value = step.value
                if value.type.size > self.widest:
                    self.widest = value.type.size
                if value.aux.op.calls:
                    self.calls, size = True, max(size, value.aux.op.stack)
                elif value.op is POLL:
                    most_kept = max(most_kept, len(value.aux.operands[-1]))
        if self.calls or self.fallible:
            size = max(size, target.convention.shadow)
        self.payload = size
        size += WORD * ops.MAX_PAYLOAD * self.fallible
        self.kept = size = size + -size % 16  # where a poll saves registers
        size += most_kept * self.widest
        self.offsets: dict[Value, int] = {}
        for home in sorted(homes, key=lambda home: home.op is ops.SLOT):
            needed = home.aux if home.op is ops.SLOT else home.type.size
            size += -size % (16 if needed >= 16 else WORD)
            self.offsets[home] = size
            size += max(needed, WORD)
        self.size = size + -size % 16
