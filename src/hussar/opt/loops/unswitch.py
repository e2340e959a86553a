"""Unswitching: a branch that goes the same way in every iteration is taken once, before two copies of its loop.

Each copy then holds only its own arm, and may be vectorised whatever the other one does.
Needs: flow, preheaders, and what does not vary outside of its loop.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value
from hussar.ir.types import BOOL
from hussar.opt.analysis.induction import LoopInfo, add_exit_block, builder_in, innermost
from hussar.opt.copy import copy_blocks

_MOST_VALUES = 320  # in all copies together
_MOST_CONDITIONS = 3
_LEAST_ARMS = 3  # values; fewer are as cheap as a select


def unswitch_loops(function: Function) -> bool:
    changed = False
    for info in innermost(function):
        switches = [block for block in info.loop.blocks[1:] if _is_switch(block, info)]
        conditions = list(dict.fromkeys([block.end.args[0] for block in switches]))
        if not 0 < len(conditions) <= _MOST_CONDITIONS or len(info.values()) << len(conditions) > _MOST_VALUES:
            continue
        exits = info.exits()
        if len(exits) == 1 and exits[0].source is info.header and info.only_tests():
            _unswitch(function, info, conditions[0])
            changed = True
    return changed


def _is_switch(block: Block, info: LoopInfo) -> bool:
    if block.end.op is not ops.BRANCH or block.end.args[0].op is ops.CONST or not info.is_outside(block.end.args[0]):
        return False
    arms = [edge.target for edge in block.edges if len(edge.target.incoming) == 1]
    return not any(each.cold for each in (block, *arms)) and sum(len(arm.values) for arm in arms) >= _LEAST_ARMS


def _unswitch(function: Function, info: LoopInfo, condition: Value) -> None:
    add_exit_block(info)
    blocks, guard = info.loop.blocks, Block()
    twins = copy_blocks(blocks, {condition: function.const(BOOL, True)}, lambda value, copy: copy)
    for block in blocks:
        if block.end.op is ops.BRANCH and block.end.args[0] is condition:
            block.end.args = (function.const(BOOL, False),)
    args = info.entry.args
    builder_in(function, guard).branch(condition, twins[info.header], info.header, args, args)
    info.entry.target, info.entry.args = guard, []
