"""Lowers parameters, calls and returns by the target's calling convention.

The first result travels as C's does. Any others go to an area of the caller's frame, 8 bytes each, whose
address is one more argument. A fallible function also sets the convention's status register.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from hussar.codegen.machine import MachineOp, class_of
from hussar.codegen.placement import WORD, OnStack, Placer
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import BOOL, I8, I64, VOID, Type
from hussar.tuples import NamedTuple

if TYPE_CHECKING:
    from hussar.codegen.convention import Convention
    from hussar.codegen.lower import Lowering

_RESULTS = Access("results")


class Placed(NamedTuple):
    """The callee of a call that `hussar.codegen.prototypes` has taken apart."""

    name: str
    places: list[int | OnStack]
    stack: int


def argument_places(convention: Convention, types: Sequence[Type]) -> list[int | OnStack]:
    return list(map(Placer(convention).place, types))


def stack_bytes(placer: Placer) -> int:
    """Measure from the stack pointer to the end of the arguments. A callee may write to all of their memory."""
    return placer.offset + -placer.offset % WORD + WORD * placer.packs if placer.uses_stack else 0


# It writes a whole word. Where arguments are packed, each next one overwrites the excess.
PASS_ON_STACK = MachineOp(lambda asm, t, out, value, place: asm.store_frame(t, value, place.offset))


@cache
def _call_op(fixed: tuple[int, ...], result: int | None, clobbers: int, stack: int) -> MachineOp:
    def call(asm: Any, t: Type, out: Any, name: str, fallible: bool, *arguments: Any) -> None:
        asm.call_function(name or arguments[-1], fallible)

    return MachineOp(call, fixed=fixed, result=result, clobbers=clobbers, calls=True, stack=stack)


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
    convention, callee = m.target.convention, call.aux
    name = callee.name if call.op is ops.CALL else callee
    address, args = ([], list(call.args)) if name else ([call.args[0]], list(call.args[1:]))
    fallible = False
    if isinstance(callee, Placed):
        _, places, stack = callee
    else:
        if call.op is ops.CALL:
            fallible = callee.signature.fallible
            if len(callee.signature.results) > 1:
                args.append(_result_area(call, m))
        placer = Placer(convention)
        places = [placer.place(arg.type) for arg in args]
        args, stack = [_widened(arg, m) for arg in args], stack_bytes(placer)
    in_registers: list[Value] = []
    fixed: list[int] = []
    for arg, place in zip(args, places, strict=True):
        if isinstance(place, OnStack):
            m.machine(PASS_ON_STACK, arg.type, (arg, place)).type = VOID
        else:
            in_registers.append(arg)
            fixed.append(place)
    result = None if call.type is VOID else convention.results[class_of(call.type)]
    op = _call_op(tuple(fixed), result, m.target.all_allocatable & ~convention.callee_saved, stack)
    made = m.machine(op, I8 if call.type is BOOL else call.type, (name, fallible, *in_registers, *address))
    return m.make(ops.NE, BOOL, (made, m.const(I8, 0))) if call.type is BOOL else made  # C defines only a byte


def lower_result(result: Value, m: Lowering) -> Value:
    address = m.make(ops.ADD, I64, (_result_area(result.args[0], m), m.const(I64, WORD * (result.aux - 1))))
    if result.type is BOOL:
        return m.make(ops.NE, BOOL, (m.make(ops.LOAD, I64, (address,), _RESULTS), m.const(I64, 0)))
    return m.make(ops.LOAD, result.type, (address,), _RESULTS)


def lower_return(end: Value, m: Lowering) -> Any:
    if end.aux is not None:  # the registers, from a prototype
        return m.machine(_return_op(end.aux), VOID, end.args)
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
