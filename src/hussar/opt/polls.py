"""Lets a long computation be interrupted: each loop, and each function that may be re-entered, looks at a flag.

This comes after all other passes, so it stands in the way of none. A short loop that steps through memory is left
alone: it ends when the memory does, and it is the only kind that would feel the cost.  Needs: flow, preheaders.
"""

from __future__ import annotations

from hussar.ir import flow, ops
from hussar.ir.function import Access, Block, Function, Loop, Module, Value
from hussar.ir.types import I64
from hussar.opt.analysis.affine import LoopAffine
from hussar.opt.analysis.dependence import constant_stride
from hussar.opt.analysis.induction import LoopInfo, builder_in
from hussar.tuples import NamedTuple

_FLAG = Access("poll")
_SHORT = 80  # values in a loop
_SLOW = {ops.CALL, *ops.PURE_CALLS, *ops.DIVISIONS}


class Polling(NamedTuple):
    """What a poll reads, and how it exits."""

    flag: str  # the symbol of a word that is not zero when the poll's handler is to run
    reason: str


def add_polls(module: Module, polling: Polling) -> bool:
    changed = False
    for function in module.values():
        if function.signature.fallible:
            for loop in function.loops:
                if not (loop.header.unbroken or _is_brief(loop)):
                    _poll(function, LoopInfo(loop).back.source, loop.header.end, polling)
                    changed = True
    for function, call in calls_back(module):
        block = call.block
        assert block
        place = block.values.index(call)
        block.values, rest = block.values[:place], block.values[place:]
        _poll(function, block, call, polling)
        block.values += rest
        changed = True
    return changed


def _poll(function: Function, block: Block, where: Value, polling: Polling) -> None:
    b = builder_in(function, block)
    b.position = where.position
    b.op(ops.POLL, b.op(ops.NE, b.load(I64, b.symbol(polling.flag), _FLAG), 0), aux=polling.reason)


def _is_brief(loop: Loop) -> bool:
    if not loop.innermost:
        return False
    info = LoopInfo(loop)
    values = [value for block in loop.blocks if not block.cold for value in block.values]
    if len(values) > _SHORT or not _SLOW.isdisjoint([value.op for value in values]):
        return False
    affine = LoopAffine(info)
    for value in values:
        if value.op in (ops.LOAD, ops.STORE) and value.block and flow.dominates(value.block, info.back.source):
            if constant_stride(value, affine):
                return True
    return False


def calls_back(module: Module) -> list[tuple[Function, Value]]:
    """Find calls that between them close every cycle of calls, except those that come after another of them."""
    calls = {
        function: [v for block in function.blocks for v in block.values if v.op is ops.CALL and v.aux.name in module]
        for function in module.values()
    }
    order = {name: number for number, name in enumerate(module)}
    found = []
    for function, own in calls.items():
        chosen: list[Value] = []
        for call in own:
            if order[call.aux.name] <= order[function.name] and function.signature.fallible and call.block:
                if not any(each.block and flow.dominates(each.block, call.block) for each in chosen):
                    chosen.append(call)
        found += [(function, call) for call in chosen if _reaches(module[call.aux.name], function, calls, module)]
    return found


def _reaches(start: Function, goal: Function, calls: dict[Function, list[Value]], module: Module) -> bool:
    reached = [start]
    for function in reached:  # grows as it goes
        reached += {module[call.aux.name] for call in calls[function]}.difference(reached)
    return goal in reached
