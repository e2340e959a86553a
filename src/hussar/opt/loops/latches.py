"""Splits a loop at a latch: a flag that stays true once it is, such as the tag of `total = 0` after `total += a[i]`.

The loop runs with the flag false until that is set, and a copy with the flag true does the rest. So neither copy has
the forks and checks that the flag chose between.  Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Function, Value, substituted
from hussar.ir.types import BOOL
from hussar.opt.analysis.induction import LoopInfo, add_exit_block, builder_in, innermost
from hussar.opt.copy import copy_blocks

_MOST_VALUES = 160
_DEEPEST = 8


def split_at_latches(function: Function) -> bool:
    changed = False
    for info in innermost(function):
        flags = [param for param in info.header.params if param.type is BOOL and _is_worth_it(info, param)]
        place = next((info.header.params.index(x) for x in flags if _stays_true(info, x, info.next[x])), None)
        if place is not None and len(info.values()) <= _MOST_VALUES and info.only_tests():
            if [exit.source for exit in info.exits()] == [info.header]:
                _split(function, info, place)
                changed = True
    return changed


def _is_worth_it(info: LoopInfo, flag: Value) -> bool:
    """Tell whether the flag decides a branch or the operand of a check. Vector loops can carry any other flag."""

    def tests_it(value: Value) -> bool:
        return value.op in (ops.BRANCH, ops.SELECT) and value.args[0] is flag

    checked = [arg for value in info.values() if value.op.exits for arg in value.args]
    return any(map(tests_it, [*checked, *[block.end for block in info.loop.blocks[1:]]]))


def _stays_true(info: LoopInfo, flag: Value, value: Value, depth: int = 0) -> bool:
    """Tell whether the value is true in an iteration in which the flag is."""
    if value is flag or value.op is ops.CONST:
        return value is flag or bool(value.aux)
    if depth == _DEEPEST or info.is_outside(value):
        return False
    if value.op is ops.PARAM and (block := value.block) and block is not info.header:
        place = block.params.index(value)
        sources = [edge.args[place] for edge in block.incoming]
    elif value.op is ops.SELECT:
        sources = list(value.args[1 : 2 if value.args[0] is flag else 3])
    elif value.op in (ops.AND, ops.OR):
        sources = list(value.args)
    else:
        return False
    return (any if value.op is ops.OR else all)(_stays_true(info, flag, source, depth + 1) for source in sources)


def _split(function: Function, info: LoopInfo, place: int) -> None:
    add_exit_block(info)
    blocks, types = info.loop.blocks, [param.type for param in info.header.params]
    twins = copy_blocks(blocks, {}, lambda value, copy: copy)
    _assume(function, blocks, info.header.params[place], False)
    _assume(function, list(twins.values()), twins[info.header].params[place], True)
    latched = Block(*types)
    latched.jump(twins[info.header], list(latched.params))
    for edge in (info.entry, info.back):
        fork, unlatched = Block(), Block()
        builder_in(function, fork).branch(edge.args[place], latched, unlatched, edge.args)
        unlatched.jump(info.header, list(edge.args))
        edge.target, edge.args = fork, []


def _assume(function: Function, blocks: list[Block], flag: Value, truth: bool) -> None:
    known = {flag: function.const(BOOL, truth)}
    for block in blocks:
        for value in (*block.values, block.end):
            value.args = substituted(value.args, known)
        for edge in block.edges:
            edge.args = list(substituted(edge.args, known))
