"""Estimates whether a vector loop pays where it must shuffle lanes, or work on them one by one.

The unit is one simple instruction, of which a CPU starts about four in a cycle. Neither loop can go faster than its
longest serial recurrence.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from hussar.ir import ops
from hussar.ir.function import Value

if TYPE_CHECKING:
    from hussar.opt.vector.plan import VectorPlan

# In a scalar. A vector takes up to twice as long. Part of a call of C is left out, as both loops pay for it.
_SLOW = {ops.FDIV: 16, ops.SQRT: 28, ops.APPROXIMATE: 60, ops.PURE_CALL: 32}
_CYCLE = 4
_LATENCIES = {ops.FDIV: 13, ops.SQRT: 18, ops.LOAD: 5, ops.MUL: 3}  # in cycles. Other ops take 3 on floats, or else 1
_WORTHWHILE = 0.7  # of the scalar loop's time


def pays(plan: VectorPlan) -> bool:
    lanes, groups = plan.lanes, plan.accesses.groups
    values = [value for value in plan.values if value not in plan.uniform]
    if plan.serial.intersection(plan.accesses.looked_up) and not any(value.op in _SLOW for value in values):
        return False  # such stores wait for memory, or for each other
    scalar = lanes * sum(_SLOW.get(value.op, 1) for value in values)
    vector = 0.0
    for value in values:
        if value in plan.serial or value in plan.gathered:
            fetched = [arg for arg in plan.operands(value) if arg not in plan.serial and not plan.is_uniform(arg)]
            joins = (2.5 if value.type.kind == "float" else 3.5) * (value in plan.gathered)
            vector += lanes * (_SLOW.get(value.op, 1) + len(fetched) + joins)
        elif value in groups:  # two shuffles count as one, since some are spared, and they have units of their own
            step = min(abs(groups[value].step), lanes)
            vector += step / len(groups[value].offsets) + max(step - 1, 1) / 2
        else:
            vector += 2 * _SLOW.get(value.op, 0.5)
    floor = lanes * _CYCLE * max([_latency(plan, param) for param in plan.carried.serial], default=0)
    return max(vector, floor) <= _WORTHWHILE * max(scalar, floor)


def _latency(plan: VectorPlan, param: Value) -> int:
    """Count the cycles from a parameter to its next value."""
    ready = {param: 0}
    for value in plan.values:
        if after := [ready[arg] for arg in value.args if arg in ready]:
            ready[value] = max(after) + _LATENCIES.get(value.op, 3 if value.type.kind == "float" else 1)
    return ready.get(plan.carried.next[param], 0)
