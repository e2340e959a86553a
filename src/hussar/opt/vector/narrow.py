"""Computes in 16 or 32 bits what a loop computes in more but never needs more for, so that more lanes fit.

Python's ints make `(int(a[i]) + int(b[i])) // 2` 64 bits wide. Each op whose operands and result are known to
fit is done between a truncation and an extension, and the simplifier cancels those that meet.  Needs: flow.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Function, Value
from hussar.ir.types import BOOL, I16, I32, I64, Type, vector_of
from hussar.opt.analysis.induction import LoopInfo, builder_in, innermost
from hussar.opt.analysis.intervals import Interval, local_interval, within
from hussar.opt.machine import Machine
from hussar.opt.obstacles import Unsuitable
from hussar.opt.vector.plan import VectorPlan

_LIKELY_BITS = 32  # of the widest lanes afterwards
_SHIFTS = (ops.SHL, ops.ASHR, ops.LSHR)
_SIGNED_OPS = {
    *(ops.ADD, ops.SUB, ops.MUL, ops.NEG, ops.ABS, ops.AND, ops.OR, ops.XOR, ops.NOT, ops.SMIN, ops.SMAX, *_SHIFTS),
    *(ops.SELECT, ops.EQ, ops.NE, ops.LT, ops.LE, ops.ULT, ops.ULE, ops.SITOF),
}


def narrow_loops(function: Function, machine: Machine) -> bool:
    changed = False
    for info in innermost(function):
        body = info.back.source
        if not any(v.op in (ops.ZEXT, ops.SEXT) for v in body.values) or not _may_be_vectorised(info, machine):
            continue
        known: dict[Value, Interval] = {}
        fitting = {value: type for value in body.values if (type := _least_type(value, known))}
        width = max(fitting.values(), key=lambda type: type.bits, default=I32)
        quotients = [value for value in body.values if _is_small_quotient(value, known, machine)]
        if not fitting and not quotients:
            continue
        values, body.values = body.values, []
        b = builder_in(function, body)
        for value in values:
            if value in quotients:
                product, count = value.args
                high = b.op(ops.UMULH, b.convert(ops.TRUNC, I32, product.args[0]), product.args[1].aux)
                value.op, value.args, changed = ops.ZEXT, (b.op(ops.LSHR, high, count.aux - 32),), True
            elif value in fitting and value.args[-1].type.bits > width.bits:
                args = tuple([arg if arg.type is BOOL else b.convert(ops.TRUNC, width, arg) for arg in value.args])
                if value.type.kind == "int":
                    value.op, args = ops.SEXT, (b.append(value.op, width, args),)
                value.args, changed = args, True
            body.values.append(value)
    return changed


def _may_be_vectorised(info: LoopInfo, machine: Machine) -> bool:
    """Tell whether the loop has a vector plan. In a scalar loop the conversions would only cost time."""
    try:
        return not info.header.spare and bool(VectorPlan(info, machine, _LIKELY_BITS))
    except Unsuitable:
        return False


def _is_small_quotient(value: Value, known: dict[Value, Interval], machine: Machine) -> bool:
    """Recognise `x * factor >> count`, a division by a constant, where the high half of a 32-bit product will do."""
    if value.op is not ops.LSHR or value.type is not I64 or value.args[0].op is not ops.MUL:
        return False
    (x, factor), count = value.args[0].args, value.args[1]
    if factor.op is not ops.CONST or count.op is not ops.CONST or not (0 < factor.aux < 2**32 and 32 <= count.aux < 64):
        return False
    (low, high), type = local_interval(x, known), vector_of(I32, machine.vector_bytes // 4)
    operands = (Value(ops.PARAM, type), Value(ops.CONST, type, (), I32.wrap(factor.aux)))
    return low >= 0 and high < 2**32 and machine.supports(Value(ops.UMULH, type, operands))


def _least_type(value: Value, known: dict[Value, Interval]) -> Type | None:
    result = local_interval(value, known)
    if value.op not in _SIGNED_OPS or value.args[-1].type.kind != "int" or value.args[-1].type.lanes > 1:
        return None
    intervals = [local_interval(arg, known) for arg in value.args]
    if value.type.kind == "int":
        intervals.append(result)
    for type in (I16, I32):
        if value.op in _SHIFTS and not _shifts_alike(value, intervals, type):
            continue
        if type.bits < value.args[-1].type.bits and all(within(interval, type) for interval in intervals):
            return type
    return None


def _shifts_alike(shift: Value, intervals: list[Interval], type: Type) -> bool:
    (lowest, _), (least, most) = intervals[:2]
    return least >= 0 and most < type.bits and (shift.op is not ops.LSHR or lowest >= 0)
