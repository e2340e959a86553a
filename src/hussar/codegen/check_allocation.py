"""Proves an allocation right by running it on symbols. It shares no logic with the allocator.

Each location holds the set of values that it is known to equal. An instruction must find each argument in
the register it reads; it then overwrites what it clobbers, and its own value's older copies go stale. On an
edge, a location that equals an argument comes to equal the parameter. Where paths join, only what all
agree on is kept, until nothing changes. The method is that of regalloc2's checker.
"""

from __future__ import annotations

from typing import Any

from hussar.codegen.allocate import Allocation, Step
from hussar.codegen.machine import class_of, mask
from hussar.codegen.moves import Location, Move
from hussar.codegen.target import Target
from hussar.ir.function import Edge, Function, Value
from hussar.ir.types import VOID

Contents = dict[Location, frozenset[Value]]
_NOTHING: frozenset[Value] = frozenset()


class AllocationError(Exception):
    pass


def check_allocation(function: Function, target: Target, allocation: Allocation) -> None:
    arrivals = allocation.parameters.items()
    entry = function.blocks[0]
    known = {entry: {place if isinstance(place, int) else param: frozenset([param]) for param, place in arrivals}}
    stale = {entry}
    while stale:
        for block in function.blocks:
            if block not in stale:
                continue
            stale.remove(block)
            steps = allocation.steps[block]
            if [step.value for step in steps if isinstance(step, Step)] != [*block.values, block.end]:
                raise AllocationError(f"@{function.name}: block {block.number} has other instructions than it had")
            machine = _Machine(function, target, allocation, known[block])
            machine.run(steps)
            for edge in block.edges:
                beyond = _Machine(function, target, allocation, machine.contents)
                beyond.run(allocation.moves[edge])
                contents = _renamed(beyond.contents, edge)
                if (old := known.get(edge.target)) is not None:
                    contents = {at: both for at, values in old.items() if (both := values & contents.get(at, _NOTHING))}
                if contents != old:
                    known[edge.target] = contents
                    stale.add(edge.target)


def _renamed(contents: Contents, edge: Edge) -> Contents:
    params = edge.target.params
    involved = {*params, *edge.args}
    return {
        at: values
        if involved.isdisjoint(values)
        else values.difference(params).union(p for p, arg in zip(params, edge.args, strict=True) if arg in values)
        for at, values in contents.items()
    }


class _Machine:
    def __init__(self, function: Function, target: Target, allocation: Allocation, contents: Contents) -> None:
        self.function = function
        self.target = target
        self.declared = allocation.used | mask(*target.scratch)
        self.contents = dict(contents)

    def run(self, steps: Any) -> None:
        for step in steps:
            if isinstance(step, Move):
                self._move(step)
            else:
                self._execute(step)

    def _require(self, holds: object, fault: str, subject: object) -> None:
        if not holds:
            raise AllocationError(f"@{self.function.name}: {fault}: {subject}")

    def _move(self, move: Move) -> None:
        to, source, type = move
        made = isinstance(source, Value) and source.block is None
        values = frozenset([source]) if isinstance(source, Value) and made else self.contents.get(source, _NOTHING)
        for end in (to, source):
            if isinstance(end, int):
                own = self.target.allocatable[class_of(type)] | 1 << self.target.scratch[class_of(type)]
                self._require(own >> end & 1, "a move uses a register of the wrong class", move)
            else:
                self._overwrite(mask(*self.target.scratch))
                self._require(max(end.type.size, 8) == max(type.size, 8), "a move does not fit its home", move)
        self._require(isinstance(to, int) or to.block, "a move overwrites a constant", move)
        self._write(to, frozenset(value for value in values if value.type.size <= max(type.size, 8)))

    def _execute(self, step: Step) -> None:
        value, out, registers = step
        op: Any = value.op
        fixed = [*op.fixed, *[None] * (len(registers) - len(op.fixed))]
        for arg, register, wanted in zip(value.args, registers, fixed, strict=True):
            self._require(arg in self.contents.get(register, _NOTHING), f"{arg} is not in register {register}", value)
            allowed = self.target.allocatable[class_of(arg.type)] & ~op.blocked if wanted is None else 1 << wanted
            self._require(allowed >> register & 1, f"register {register} is not allowed for {arg}", value)
        self._overwrite(op.clobbers | mask(*self.target.scratch))
        if op.calls:
            self.contents = {
                at: frozenset(v for v in values if v.type.lanes == 1) if isinstance(at, int) else values
                for at, values in self.contents.items()
            }
        self._require((out is None) == (value.type is VOID), "a result and its register do not go together", value)
        if out is not None:
            allowed = self.target.allocatable[class_of(value.type)] & ~op.blocked & ~(op.early * mask(*registers))
            self._require(out == op.result_register if op.result_register is not None else allowed >> out & 1,
                          f"register {out} is not allowed for the result", value)  # fmt: skip
            for at, values in self.contents.items():
                if value in values:
                    self.contents[at] = values - {value}
            self._write(out, frozenset([value]))

    def _overwrite(self, registers: int) -> None:
        for register in range(registers.bit_length()):
            if registers >> register & 1:
                self.contents.pop(register, None)

    def _write(self, at: Location, values: frozenset[Value]) -> None:
        if isinstance(at, int) and self.target.convention.callee_saved >> at & 1:
            self._require(self.declared >> at & 1, "a callee-saved register is written but not saved", at)
        self.contents[at] = values
