"""Instruction selection: one backward walk that turns each value that is needed into a machine instruction.

A value is met after all of its users, and its operands are still generic then, so a rule can fold them into
itself: what no instruction asks for in a register is never selected. A rule gives a machine instruction,
which takes the value's place; or simpler generic values, which are selected next; or a value that exists
already and has the same bits. Needs: flow.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from hussar.codegen import calls
from hussar.codegen.expand_rules import expand
from hussar.codegen.machine import REGISTER, MachineOp, Mode, Operation
from hussar.codegen.memcpy import lower_memcpy
from hussar.codegen.placement import WORD
from hussar.ir import ops
from hussar.ir.domain import Number
from hussar.ir.function import Block, Function, Signature, Value
from hussar.ir.ops import Op
from hussar.ir.types import VOID, Type
from hussar.rewrite.maker import Maker

if TYPE_CHECKING:
    from hussar.codegen.target import Target


class NoInstruction(Exception):
    """The target has no rule for a value."""


def lower(function: Function, target: Target) -> None:
    called = [v.aux.signature for block in function.blocks for v in block.values if v.op is ops.CALL]
    if any(signature.prototype for signature in (function.signature, *called)):
        from hussar.codegen.prototypes import expand_prototypes  # few functions need it

        _substitute(function, expand_prototypes(function, target.convention))
    Lowering(function, target).run()


def selects(target: Target, value: Value) -> bool:
    """Tell whether the rules cover a vector value, by trying them."""
    trial = Lowering(Function("", Signature((), ())), target)
    pending = [value]
    while pending:
        value = pending.pop()
        if any(operand.type.size > target.vector_bytes for operand in (value, *value.args)):
            return False
        if not isinstance(value.op, MachineOp):
            if (target.lower(value, trial) or expand(value, trial)) is None:
                return False
            pending += trial.pending
            trial.pending.clear()
    return True


class Lowering(Maker):
    def __init__(self, function: Function, target: Target) -> None:
        super().__init__(function)
        self.const = partial(_constant, function, {})
        self.target = target
        self.features = target.features
        self.block = function.blocks[0]
        self.current = Value(ops.PARAM, VOID)
        self.pending: list[Value] = []  # of this block, the last to run on top
        self.uses: Mapping[Value, int] = {}
        self.unclobbered: set[Value] = set()  # the loads since the last write to memory
        self.result_areas: dict[Value | None, Value] = {}  # of each call, and under None the function's own

    def make(self, op: Op, type: Type, args: tuple[Value, ...], aux: Any = None) -> Value:
        if op.commutes and args[0].op is ops.CONST:
            args = args[::-1]
        self.pending.append(value := Value(op, type, args, aux, self.current.position, self.block))
        return value

    def machine(self, op: MachineOp | Mode, type: Type, operands: tuple[Any, ...]) -> Any:
        """Make an instruction, or for a mode the pair of its operation and the values that it needs."""
        args: list[Value] = []
        shape: list[Any] = []
        for operand in operands:
            if operand.__class__ is Value:
                args.append(operand)
                shape.append(REGISTER)
            elif operand.__class__ is tuple:
                args += operand[1]
                shape.append(operand[0])
            else:
                shape.append(operand)
        if not isinstance(op, MachineOp):
            return Operation(op, type, shape), args
        current = self.current
        operation = Operation(op, type, shape, current.aux if current.op.exits else None)
        self.pending.append(value := Value(op, type, tuple(args), operation, current.position, self.block))
        return value

    def once(self, value: Value) -> bool:
        return self.uses.get(value, 0) <= 1

    def foldable(self, load: Value) -> bool:
        """Tell whether the instruction being selected may do this load itself."""
        return load in self.unclobbered and self.uses.get(load) == 1

    def run(self) -> None:
        blocks = self.function.blocks
        passed = [arg for block in blocks for edge in block.edges for arg in edge.args]
        self.uses = Counter(passed + [arg for block in blocks for v in (*block.values, block.end) for arg in v.args])
        needed = set(passed)
        same: dict[Value, Value] = {}
        calls.receive_parameters(self)
        for block in reversed(blocks):
            self._select_block(block, needed, same)
        if same:
            _substitute(self.function, same)

    def _select_block(self, block: Block, needed: set[Value], same: dict[Value, Value]) -> None:
        self.block = block
        pending = self.pending = [*block.values, block.end]
        loads: list[set[Value]] = [set()]
        writers = set()
        for value in block.values:
            if value.op is ops.LOAD:
                loads[-1].add(value)
            elif value.op.writes:
                loads.append(set())
                writers.add(value)
        self.unclobbered = loads.pop()
        selected = []
        rules = self.target.lower
        while pending:
            value = self.current = pending.pop()
            if value in writers:
                self.unclobbered = loads.pop()
            elif value not in needed and not value.op.effect and value.type is not VOID:
                continue
            while value.op.__class__ is not MachineOp:
                if value.op is ops.SLOT:
                    value.block = None
                    break
                first_new = len(pending)
                special = _SPECIAL.get(value.op)
                result = special(value, self) if special else rules(value, self) or expand(value, self)
                if result is None:
                    operands = ", ".join(arg.type.name for arg in value.args)
                    raise NoInstruction(f"{self.target.name} cannot compute {value.op}({operands}) -> {value.type}")
                if len(pending) == first_new or result is not pending[-1]:
                    same[value] = result
                    needed.add(result)
                    break
                pending.pop()
                value.op, value.args, value.aux = result.op, result.args, result.aux
            else:
                needed.update(value.args)
                selected.append(value)
        block.values = selected[:0:-1]


def _constant(function: Function, patterns: dict[object, Value], type: Type, number: Number | bytes) -> Value:
    """Make a constant. From here on it may have a number of its own in each lane, as the places of a shuffle do."""
    if isinstance(number, bytes):
        return patterns.setdefault((type, number), Value(ops.CONST, type, (), number))
    return function.const(type, number)


def _substitute(function: Function, same: dict[Value, Value]) -> None:
    def original(value: Value) -> Value:
        while value in same:
            value = same[value]
        return value

    replaced = same.keys()
    for block in function.blocks:
        for value in (*block.values, block.end):
            if not replaced.isdisjoint(value.args):
                value.args = tuple(map(original, value.args))
        for edge in block.edges:
            if not replaced.isdisjoint(edge.args):
                edge.args = list(map(original, edge.args))


# The ends of blocks are written by `hussar.codegen.emit`, which knows what comes next: it gets their operands.
JUMP = MachineOp(lambda asm, t, out: None)
BRANCH = MachineOp(lambda asm, t, out, condition: condition)
CHECK = MachineOp(lambda asm, t, out, holds, *payload: asm.jump_if(asm.opposite(holds), asm.exit(*payload)))
POLL = MachineOp(lambda asm, t, out, condition, kept: asm.poll(condition, kept))  # the allocator fills `kept`
FAIL = MachineOp(lambda asm, t, out, *payload: asm.jump(asm.exit(*payload)))

_SPECIAL: dict[Op, Callable[[Value, Lowering], Any]] = {
    ops.JUMP: lambda v, m: m.machine(JUMP, VOID, ()),
    ops.BRANCH: lambda v, m: m.machine(BRANCH, VOID, (m.target.condition(v.args[0], m),)),
    ops.CHECK: lambda v, m: m.machine(CHECK, VOID, (m.target.condition(v.args[0], m), *v.args[1:])),
    ops.POLL: lambda v, m: m.machine(POLL, VOID, (m.target.condition(v.args[0], m), [])),
    ops.FAIL: lambda v, m: m.machine(FAIL, VOID, v.args),
    ops.CALL: calls.lower_call,
    ops.PURE_CALL: calls.lower_call,
    ops.APPROXIMATE: calls.lower_call,
    ops.COPY_BLOCK: lower_memcpy,
    ops.ZERO_BLOCK: lower_memcpy,
    ops.SINK: lambda v, m: m.make(ops.SLOT, v.type, (), WORD),
    ops.RESULT: calls.lower_result,
    ops.RETURN: calls.lower_return,
}
