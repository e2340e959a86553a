"""Lowers parameters, calls and returns by the target's calling convention.

The first result travels as C's does. Any others go to an area of the caller's frame, 8 bytes each, whose
address is one more argument. A fallible function also sets the convention's status register.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from hussar.codegen.machine import GENERAL, MachineOp, class_of
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import BOOL, I8, I64, VOID, Type

if TYPE_CHECKING:
    from hussar.codegen.lower import Lowering
    from hussar.codegen.target import Convention

WORD = 8
_RESULTS = Access("results")


class OnStack(NamedTuple):
    offset: int  # from the stack pointer at the call


def argument_places(convention: Convention, types: Sequence[Type]) -> list[int | OnStack]:
    general, floating, vector = (list(reversed(registers)) for registers in convention.arguments)
    free = [general, floating, floating if vector == floating else vector]
    offset = convention.stack_arguments
    places: list[int | OnStack] = []
    for type in types:
        kind = class_of(type)
        size = type.size if convention.packs else WORD
        start = offset + -offset % size
        places.append(free[kind].pop() if free[kind] else OnStack(start))
        if convention.positional and kind != GENERAL:
            del free[GENERAL][-1:]
        if convention.floats_positional and kind == GENERAL:
            del floating[-1:]
        if convention.positional or isinstance(places[-1], OnStack):
            offset = start + size
    return places


# It writes a whole word. Where arguments are packed, each next one overwrites the excess.
PASS_ON_STACK = MachineOp(lambda asm, t, out, value, place: asm.store_frame(t, value, place.offset))


@cache
def _call_op(fixed: tuple[int, ...], result: int | None, clobbers: int) -> MachineOp:
    def call(asm: Any, t: Type, out: Any, name: str, fallible: bool, *arguments: Any) -> None:
        asm.call_function(name or arguments[-1], fallible)

    return MachineOp(call, fixed=fixed, result=result, clobbers=clobbers, calls=True)


@cache
def _return_op(fixed: tuple[int, ...]) -> MachineOp:
    return MachineOp(lambda asm, t, out, *result: asm.succeed(), fixed=fixed)


def receive_parameters(m: Lowering) -> None:
    entry = m.function.blocks[0]
    for number, param in enumerate(entry.params):
        if param.type is BOOL:
            entry.params[number] = byte = Value(ops.PARAM, I8, block=entry)  # C defines no more than that
            param.op, param.args = ops.NE, (byte, m.const(I8, 0))
            entry.values.insert(0, param)
    if len(m.function.signature.results) > 1:
        m.result_areas[None] = entry.add_param(I64)


def lower_call(call: Value, m: Lowering) -> Any:
    convention = m.target.convention
    args, name, fallible = list(call.args), call.aux, False
    if call.op is ops.CALL:
        name, fallible = call.aux.name, call.aux.signature.fallible
        if len(call.aux.signature.results) > 1:
            args.append(_result_area(call, m))
    address = [] if name else [args.pop(0)]
    in_registers: list[Value] = []
    fixed: list[int] = []
    places = argument_places(convention, [arg.type for arg in args])
    for arg, place in zip([_widened(arg, m) for arg in args], places, strict=True):
        if isinstance(place, OnStack):
            m.machine(PASS_ON_STACK, arg.type, (arg, place)).type = VOID
        else:
            in_registers.append(arg)
            fixed.append(place)
    result = None if call.type is VOID else convention.results[class_of(call.type)]
    op = _call_op(tuple(fixed), result, m.target.all_allocatable & ~convention.callee_saved)
    return m.machine(op, call.type, (name, fallible, *in_registers, *address))


def lower_result(result: Value, m: Lowering) -> Value:
    address = m.make(ops.ADD, I64, (_result_area(result.args[0], m), m.const(I64, WORD * (result.aux - 1))))
    if result.type is BOOL:
        return m.make(ops.NE, BOOL, (m.make(ops.LOAD, I64, (address,), _RESULTS), m.const(I64, 0)))
    return m.make(ops.LOAD, result.type, (address,), _RESULTS)


def lower_return(end: Value, m: Lowering) -> Any:
    for number, result in enumerate(end.args[1:]):
        address = m.make(ops.ADD, I64, (m.result_areas[None], m.const(I64, WORD * number)))
        stored = m.make(ops.ZEXT, I64, (result,)) if result.type is BOOL else result
        m.make(ops.STORE, VOID, (address, stored), _RESULTS)
    first = tuple(_widened(result, m) for result in end.args[:1])
    return m.machine(_return_op(tuple(m.target.convention.results[class_of(v.type)] for v in first)), VOID, first)


def _widened(value: Value, m: Lowering) -> Value:
    if not m.target.convention.extends or value.type.kind != "int" or value.type is I64:
        return value
    return m.const(I64, value.aux) if value.op is ops.CONST else m.make(ops.SEXT, I64, (value,))


def _result_area(call: Value, m: Lowering) -> Value:
    return m.result_areas.setdefault(call, Value(ops.SLOT, I64, (), WORD * (len(call.aux.signature.results) - 1)))
