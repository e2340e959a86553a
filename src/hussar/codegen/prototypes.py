"""Rewrites the entry, the returns and the calls that have a C prototype, so that only scalars with places are left.

It runs just before instruction selection. A value arrives in a register through an op that has that register as its
result and writes nothing. These ops stand in an unbroken run, at the entry or right after their call: no value is in a
caller-saved register there, so the allocator has no cause to move anything into one that is yet to be read.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Any

from hussar.codegen.calls import Placed, stack_bytes
from hussar.codegen.convention import Convention, Variadic
from hussar.codegen.machine import FLOATING, GENERAL, MachineOp, Operation, class_of
from hussar.codegen.placement import WORD, OnStack, Part, Passed, Placer
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.c_types import CType, Prototype, Struct, Unsigned, held_as
from hussar.ir.function import Access, Function, Value
from hussar.ir.types import BOOL, I8, I64, INTEGERS, VOID, Type
from hussar.tuples import NamedTuple

_ANYWHERE = Access("arguments")
_OUTGOING = MachineOp(lambda asm, t, out, offset: asm.frame_address(out, offset))
_INCOMING = MachineOp(lambda asm, t, out, offset: asm.frame_address(out, asm.caller_stack + offset))
_FROM_STACK = MachineOp(lambda asm, t, out, offset: asm.load_frame(t, out, asm.caller_stack + offset))
_Sent = list[tuple[Value, int | OnStack]]


@cache
def _arrival(register: int) -> MachineOp:
    return MachineOp(lambda asm, t, out: None, result=register)


class _Plan(NamedTuple):
    """Where a call's operands go. `params` has one for each in the IR. A scalar, or a struct's address, is one part."""

    params: list[tuple[CType, Passed]]
    result: Passed
    stack: int
    floats: int  # the floating registers that it takes


def _plan(prototype: Prototype, convention: Convention) -> _Plan:
    placer, rules = Placer(convention), convention.structs
    general, floating, _ = convention.arguments

    def scalar(type: CType) -> tuple[CType, Passed]:
        carrier, offset = _carrier(type), placer.offset
        place = placer.place(carrier)
        parts = [(Part(0, carrier), place)]
        if place in general and carrier.kind == "float":
            parts = [(Part(0, INTEGERS[carrier.bits]), place)]
        elif place in floating and prototype.fixed is not None and convention.positional:
            # Also where `va_arg` looks. Even a fixed one, as ctypes does not say which those are.
            word = (offset - convention.stack_arguments) // WORD
            placer.uses_stack |= word >= len(general)
            parts.append((Part(0, INTEGERS[carrier.bits]), general[word] if word < len(general) else OnStack(offset)))
        return type, Passed(parts)

    params: list[tuple[CType, Passed]] = []
    result = prototype.result
    if isinstance(result, Struct):
        if parts := rules.result(result):
            params.append((result, Passed()))  # the address stays on its own side of the call
        elif rules.result_address is None:
            params.append(scalar(I64))
        else:
            params.append((I64, Passed([(Part(0, I64), rules.result_address)])))
        returned = Passed(parts or [(Part(0, I64), convention.results[GENERAL])])
    else:
        carriers = [_carrier(result)] if result else []
        returned = Passed([(Part(0, type), convention.results[class_of(type)]) for type in carriers])
    for number, param in enumerate(prototype.params):
        if number == prototype.fixed and convention.variadic in (Variadic.GENERAL, Variadic.STACK):
            placer.free[FLOATING].clear()
            if convention.variadic is Variadic.STACK:
                placer.free[GENERAL].clear()
                placer.packs = False
        if not isinstance(param, Struct):
            params.append(scalar(param))
        else:
            passed = rules.argument(placer, param)
            params.append(scalar(I64) if passed is None else (param, passed))
    stack = stack_bytes(placer)
    if prototype.fixed is not None and convention.positional:  # the callee writes its registers out
        stack = max(stack, convention.stack_arguments + WORD * len(general))
    return _Plan(params, returned, stack, len(floating) - len(placer.free[FLOATING]))


def _carrier(type: CType) -> Type:
    return I8 if type is BOOL else held_as(type)


def expand_prototypes(function: Function, convention: Convention) -> dict[Value, Value]:
    """Lower C prototypes, and return what is to stand in for the parameters and the calls that are gone."""
    b = _Expander(function, convention)
    prototype = function.signature.prototype
    plan = prototype and _plan(prototype, convention)
    entry, params = function.blocks[0], function.blocks[0].params
    for block in function.blocks:
        values, block.values, b.block = block.values, [], block
        if plan and block is entry:
            entry.params = []
            b.same.update(zip(params, b.receive(plan.params), strict=True))
        for value in values:
            if value.op is ops.CALL and value.aux.signature.prototype:
                b.expand_call(value)
            else:
                block.values.append(value)
        if prototype and plan and block.end.op is ops.RETURN:
            b.position = block.end.position
            sent = []
            if prototype.result:
                type = plan.params[0][0] if isinstance(prototype.result, Struct) else prototype.result
                sent = b.send(type, plan.result, (block.end.args or params)[0])
            block.end.args, block.end.aux = tuple(v for v, _ in sent), tuple(register for _, register in sent)
    return b.same


class _Expander(Builder):
    def __init__(self, function: Function, convention: Convention) -> None:
        super().__init__(function)
        self.convention = convention
        self.same: dict[Value, Value] = {}

    def expand_call(self, call: Value) -> None:
        name, prototype = call.aux.name, call.aux.signature.prototype
        address, args = ((), call.args) if name else (call.args[:1], call.args[1:])
        plan, self.position = _plan(prototype, self.convention), call.position
        sent = [each for param, arg in zip(plan.params, args, strict=True) for each in self.send(*param, arg)]
        if prototype.fixed is not None and self.convention.variadic is Variadic.COUNTED:
            sent.append((self.const(I64, plan.floats), self.convention.results[GENERAL]))
        placed = Placed(name, [place for _, place in sent], plan.stack)
        self.append(ops.CALL, VOID, (*address, *[value for value, _ in sent]), placed)
        if call.type is not VOID:
            (self.same[call],) = self.receive([(prototype.result, plan.result)])
        elif prototype.result and isinstance(plan.params[0][0], Struct):
            self._fill(args[0], prototype.result, plan.result, self._arrivals(plan.result))

    def send(self, type: CType, passed: Passed, value: Value) -> _Sent:
        if not isinstance(type, Struct):
            return [(self._widened(value, type, part.type), place) for part, place in passed.parts]
        if passed.memory:
            to = self._machine(_OUTGOING, I64, passed.memory.offset)
            self.op(ops.COPY_BLOCK, to, self.op(ops.ADD, value, passed.rest), type.size - passed.rest)
        return [(self._read(value, type, part), place) for part, place in passed.parts]

    def receive(self, params: Sequence[tuple[CType, Passed]]) -> list[Value]:
        arrivals = [self._arrivals(passed) for _, passed in params]
        values = []
        for (type, passed), arrived in zip(params, arrivals, strict=True):
            if isinstance(type, Struct):
                values.append(self.slot(type.size))
                self._fill(values[-1], type, passed, arrived)
            elif type is BOOL:
                values.append(self.op(ops.NE, self._fetched(arrived[0]), 0))
            elif arrived[0].type is held_as(type):
                values.append(self._fetched(arrived[0]))
            else:
                values.append(self.convert(ops.FROM_BITS, held_as(type), arrived[0]))
        return values

    def _arrivals(self, passed: Passed) -> list[Value]:
        """Make the incoming parts.

        Those from the stack need a register each, so they join no block until `_fetched`.
        """
        return [
            Value(_FROM_STACK, part.type, (), Operation(_FROM_STACK, part.type, [place.offset]))
            if isinstance(place, OnStack)
            else self._machine(_arrival(place), part.type)
            for part, place in passed.parts
        ]

    def _fetched(self, value: Value) -> Value:
        return value if value.block else self.append(value.op, value.type, (), value.aux)

    def _fill(self, address: Value, struct: Struct, passed: Passed, arrived: list[Value]) -> None:
        """Store a struct's parts in reverse order, as the first of two that overlap is the one to trust."""
        if passed.memory:
            source = self._machine(_INCOMING, I64, passed.memory.offset)
            self.op(ops.COPY_BLOCK, self.op(ops.ADD, address, passed.rest), source, struct.size - passed.rest)
        for (part, _), value in reversed([*zip(passed.parts, arrived, strict=True)]):
            at, left = self.op(ops.ADD, address, part.offset), struct.size - part.offset
            through = at if part.type.size <= left else self.slot(WORD)
            self.store(through, self._fetched(value), _ANYWHERE)
            if through is not at:
                self.op(ops.COPY_BLOCK, at, through, left)

    def _read(self, address: Value, struct: Struct, part: Part) -> Value:
        at, left = self.op(ops.ADD, address, part.offset), struct.size - part.offset
        if part.type.size > left:
            self.op(ops.COPY_BLOCK, whole := self.slot(WORD), at, left)
            at = whole
        return self.load(part.type, at, _ANYWHERE)

    def _widened(self, value: Value, type: CType, carrier: Type) -> Value:
        if value.type.kind == "float":
            return value if carrier is value.type else self.convert(ops.TO_BITS, carrier, value)
        if value.type in (BOOL, I64):
            return value
        return self.convert(ops.ZEXT if isinstance(type, Unsigned) else ops.SEXT, I64, value)

    def _machine(self, op: MachineOp, type: Type, *operands: Any) -> Value:
        return self.append(op, type, (), Operation(op, type, list(operands)))
