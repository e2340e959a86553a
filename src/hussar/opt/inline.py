"""Replaces calls by the bodies of their callees, and drops the functions that are then unused.

Callees are finished before their callers. A small function that calls itself gets one level of itself,
which takes the cost of a call off its base case.
"""

from __future__ import annotations

from collections import Counter

from hussar.ir import flow, ops
from hussar.ir.function import Block, Function, Module, Position, Value, catches
from hussar.opt.copy import copy_blocks

SMALL = 200  # values and blocks in a function that is worth inlining at every call
SMALL_RECURSIVE = 60
MOST_GROWTH = 4000  # of one caller, by callees that are also needed elsewhere


def inline(module: Module) -> None:
    order = _callees_first(module)
    sites = Counter(call.aux.name for function in order for call in _calls(function, module))
    sizes: dict[str, int] = {}  # of the functions that are finished and do not call themselves
    for function in order:
        flow.analyse(function)
        calls = _calls(function, module)
        chosen: dict[Value, Function] = {}
        growth = 0
        for call in calls:
            callee = module[call.aux.name]
            if callee.name in sizes and not catches(call, module) and not (call.block and call.block.cold):
                if sites[callee.name] == 1 and not callee.exported:
                    chosen[call] = callee
                elif sizes[callee.name] <= SMALL and growth < MOST_GROWTH:
                    chosen[call] = callee
                    growth += sizes[callee.name]
        _splice(function, chosen)
        own = [call for call in _calls(function, module) if call.aux.name == function.name] if calls else []
        own = [call for call in own if not catches(call, module)]
        if not own:
            sizes[function.name] = _size(function)
        elif _size(function) <= SMALL_RECURSIVE:
            before = Function(function.name, function.signature)
            before.blocks = list(copy_blocks(function.blocks, {}, lambda value, copy: copy).values())
            _splice(function, dict.fromkeys(own, before))
    used = _callees_first(module) if sites else order
    for name in module.keys() - {function.name for function in used}:
        module.pop(name).discard()


def _size(function: Function) -> int:
    return sum(len(block.values) + 1 for block in function.blocks)


def _calls(function: Function, module: Module) -> list[Value]:
    return [v for block in function.blocks for v in block.values if v.op is ops.CALL and v.aux.name in module]


def _callees_first(module: Module) -> list[Function]:
    """List the functions that the exported ones can reach, callees before their callers."""
    order: list[Function] = []
    seen: set[str] = set()
    pending = [(name, False) for name, function in module.items() if function.exported]
    while pending:
        name, finished = pending.pop()
        if finished:
            order.append(module[name])
        elif name not in seen:
            seen.add(name)
            named = [call.aux.name for call in _calls(module[name], module)]
            named += [leaf.aux for leaf in module[name].leaves() if leaf.op is ops.SYMBOL and leaf.aux in module]
            pending += [(name, True), *((other, False) for other in named)]
    return order


def _splice(function: Function, chosen: dict[Value, Function]) -> None:
    if not chosen:
        return
    for block in dict.fromkeys(call.block for call in chosen):
        assert block
        values, block.values = block.values, []
        rest = Block()
        rest.take_end_of(block)
        for value in values:
            if value in chosen:
                block = _enter(function, block, value, chosen[value])
            elif value.op is ops.RESULT and value.args[0] in chosen:
                _become_param(value, block, value.aux)
            else:
                value.block = block
                block.values.append(value)
        block.take_end_of(rest)
    flow.analyse(function)


def _become_param(value: Value, block: Block, number: int) -> None:
    value.op, value.args, value.aux, value.block = ops.PARAM, (), None, block
    block.params[number] = value


def _enter(function: Function, block: Block, call: Value, callee: Function) -> Block:
    """End the block with a copy of the callee, and return the block that its returns lead to."""
    after = Block(*callee.signature.results)
    positions: dict[Position | None, Position | None] = {None: call.position}

    def adjust(value: Value, copy: Value) -> Value:
        copy.position = _within_call(value.position, positions)
        return copy

    leaves = {
        leaf: function.const(leaf.type, leaf.aux) if leaf.op is ops.CONST else function.symbol(leaf.aux)
        for leaf in callee.leaves()
    }
    twins = list(copy_blocks(callee.blocks, leaves, adjust).values())
    for twin in twins:
        if twin.end.op is ops.RETURN:
            twin.jump(after, list(twin.end.args))
    block.jump(twins[0], list(call.args))
    if after.params:
        _become_param(call, after, 0)
    return after


def _within_call(position: Position | None, known: dict[Position | None, Position | None]) -> Position | None:
    if position and position not in known:
        known[position] = position._replace(caller=_within_call(position.caller, known))
    return known[position]
