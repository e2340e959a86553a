"""Proves an allocation right by running it on symbols. It shares no logic with the allocator.

Each location holds the set of values that it is known to equal. An instruction must find each argument in
the register it reads; it then overwrites what it clobbers, and its own value's older copies go stale. On an
edge, a location that equals an argument comes to equal the parameter. Where paths join, only what all
agree on is kept, until nothing changes. The method is that of regalloc2's checker.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NoReturn

from hussar.codegen.allocate import Allocation, Step
from hussar.codegen.machine import class_of, mask, members
from hussar.codegen.moves import Location, Move
from hussar.codegen.target import Target
from hussar.ir.function import Edge, Function, Value
from hussar.ir.types import VOID

Holdings = dict[Location, frozenset[Value]]
_NOTHING: frozenset[Value] = frozenset()
_members = cache(members)


class AllocationError(Exception):
    pass


def check_allocation(function: Function, target: Target, allocation: Allocation) -> None:
    for block in function.blocks:
        if [step.value for step in allocation.steps[block] if isinstance(step, Step)] != [*block.values, block.end]:
            raise AllocationError(f"@{function.name}: block {block.number} has other instructions than it had")
    arrivals = allocation.parameters.items()
    entry = function.blocks[0]
    known = {entry: {place if isinstance(place, int) else param: frozenset([param]) for param, place in arrivals}}
    machine = _Machine(function, target, allocation)
    stale = {entry}
    while stale:
        for block in function.blocks:
            if block not in stale:
                continue
            stale.remove(block)
            at_end = machine.after(allocation.steps[block], known[block])
            for edge in block.edges:
                contents = _renamed(machine.after(allocation.moves[edge], at_end), edge)
                if (old := known.get(edge.target)) is not None:
                    contents = {at: both for at, values in old.items() if (both := values & contents.get(at, _NOTHING))}
                if contents != old:
                    known[edge.target] = contents
                    stale.add(edge.target)


def _renamed(contents: Holdings, edge: Edge) -> Holdings:
    params = edge.target.params
    if not params:
        return contents
    involved = {*params, *edge.args}
    return {
        at: values
        if involved.isdisjoint(values)
        else values.difference(params).union(p for p, arg in zip(params, edge.args, strict=True) if arg in values)
        for at, values in contents.items()
    }


class _Machine:
    def __init__(self, function: Function, target: Target, allocation: Allocation) -> None:
        self.function = function
        self.target = target
        self.scratch = mask(*target.scratch)
        self.unsaved = target.convention.callee_saved & ~(allocation.used | self.scratch)
        self.contents: Holdings = {}

    def after(self, steps: Sequence[Step | Move], before: Holdings) -> Holdings:
        self.contents = dict(before)
        for step in steps:
            if isinstance(step, Move):
                self._move(step)
            else:
                self._execute(step)
        return self.contents

    def _fail(self, fault: str, subject: object) -> NoReturn:
        raise AllocationError(f"@{self.function.name}: {fault}: {subject}")

    def _move(self, move: Move) -> None:
        to, source, type = move
        made = isinstance(source, Value) and source.block is None
        values = frozenset([source]) if isinstance(source, Value) and made else self.contents.get(source, _NOTHING)
        own = self.target.allocatable[class_of(type)] | 1 << self.target.scratch[class_of(type)]
        size = max(type.size, 8)
        for end in (to, source):
            if not isinstance(end, int):
                self._overwrite(self.scratch)
                if max(end.type.size, 8) != size:
                    self._fail("a move does not fit its home", move)
            elif not own >> end & 1:
                self._fail("a move uses a register of the wrong class", move)
        if not (isinstance(to, int) or to.block):
            self._fail("a move overwrites a constant", move)
        self._write(to, frozenset([value for value in values if value.type.size <= size]))

    def _execute(self, step: Step) -> None:
        value, out, registers = step.value, step.out, step.registers
        op: Any = value.op
        if len(registers) != len(value.args):
            self._fail("its operands and their registers do not go together", value)
        for arg, register, wanted in zip_longest(value.args, registers, op.fixed):
            if arg not in self.contents.get(register, _NOTHING):
                self._fail(f"{arg} is not in register {register}", value)
            allowed = self.target.allocatable[class_of(arg.type)] & ~op.blocked if wanted is None else 1 << wanted
            if not allowed >> register & 1:
                self._fail(f"register {register} is not allowed for {arg}", value)
        self._overwrite(op.clobbers | self.scratch)
        if op.calls:
            self.contents = {
                at: frozenset([v for v in values if v.type.lanes == 1]) if isinstance(at, int) else values
                for at, values in self.contents.items()
            }
        if (out is None) != (value.type is VOID):
            self._fail("a result and its register do not go together", value)
        if out is not None:
            allowed = self.target.allocatable[class_of(value.type)] & ~op.blocked
            fits = allowed >> out & 1 and not (op.early and out in registers)
            if not (fits if op.result_register is None else out == op.result_register):
                self._fail(f"register {out} is not allowed for the result", value)
            for at, values in self.contents.items():
                if value in values:
                    self.contents[at] = values - {value}
            self._write(out, frozenset([value]))

    def _overwrite(self, registers: int) -> None:
        for register in _members(registers):
            self.contents.pop(register, None)

    def _write(self, at: Location, values: frozenset[Value]) -> None:
        if isinstance(at, int) and self.unsaved >> at & 1:
            self._fail("a callee-saved register is written but not saved", at)
        self.contents[at] = values
