"""Turns each `approximate` on vectors into a call of a routine, which it adds to the module.

A routine is compiled once however often the module uses it, and its code needs no optimiser. Its vectors travel
in registers. Lanes that no formula covers are computed one at a time by the C library, in a cold block.
"""

from __future__ import annotations

import math

from hussar.ir import flow, ops
from hussar.ir.builder import Builder
from hussar.ir.function import Access, Block, Callee, Function, Module, Signature, Value
from hussar.ir.types import BOOL, I64
from hussar.opt.maths.formulas import FORMULAS
from hussar.opt.maths.lanes import Lanes, where

_FRAME = Access("frame")


def call_routines(module: Module, calls: list[Value]) -> None:
    for call in calls:
        signature = Signature((call.type,) * len(call.args), (call.type,))
        callee = Callee(f"hussar.{call.aux}.{call.type}", signature)
        if callee.name not in module:
            module[callee.name] = _routine(callee, call.aux)
        call.op, call.aux = ops.CALL, callee


def _routine(callee: Callee, c_name: str) -> Function:
    b = Builder(Function(callee.name, callee.signature))
    args = list(b.block.params)
    formula = FORMULAS[c_name if args[0].type.bits == 64 else c_name[:-1]]
    for result, right in formula(*[Lanes(b, arg) for arg in args]):
        if right is None:
            b.ret(result.value)
            break
        done, further = Block(), Block(cold=True)
        b.branch(b.op(ops.ALL, right.value), done, further)
        b.place(done)
        b.ret(result.value)
        b.place(further)
    else:
        assert right
        _mend_lanes(b, c_name, where(right, result, math.nan).value, args)
    flow.analyse(b.function)
    return b.function


def _mend_lanes(b: Builder, c_name: str, result: Value, args: list[Value]) -> None:
    """Emit a return of the result, with the C library's result in place of each NaN.

    Even the counter is in memory: a value that crossed the call would need a saved register, on the usual path too.
    """
    type = result.type
    counter, results, *operands = [b.slot(size) for size in (I64.size, *[type.size] * (1 + len(args)))]
    for slot, value in zip((counter, results, *operands), (b.const(I64, type.size), result, *args), strict=True):
        b.store(slot, value, _FRAME)

    def lane_of(slot: Value) -> Value:
        return b.op(ops.ADD, slot, b.load(I64, counter, _FRAME))

    test, step, mend, done = (Block(cold=True) for _ in range(4))
    b.jump(test)
    b.place(test)
    left = b.load(I64, counter, _FRAME)
    b.branch(b.op(ops.EQ, left, 0), done, step)
    b.place(step)
    b.store(counter, b.op(ops.SUB, left, type.lane.size), _FRAME)
    lane = b.load(type.lane, lane_of(results), _FRAME)
    b.branch(b.append(ops.FNE, BOOL, (lane, lane)), mend, test)
    b.place(mend)
    exact = b.pure_call(c_name, type.lane, *[b.load(type.lane, lane_of(slot), _FRAME) for slot in operands])
    b.store(lane_of(results), exact, _FRAME)
    b.jump(test)
    b.place(done)
    b.ret(b.load(type, results, _FRAME))
