"""Removes dead code and needless parameters, merges blocks, and puts loops in their normal form.

In that form a loop has one latch, and is entered by one jump, from its preheader. A branch to a block that
only fails becomes a check.  Gives: flow, preheaders.
"""

from __future__ import annotations

from itertools import compress

from hussar.ir import flow, ops
from hussar.ir.function import Block, Edge, Function, Value, substituted
from hussar.ir.types import BOOL, VOID

_LONGEST_FAILURE = 4  # values that may be computed ahead of a check, for its payload


def clean(function: Function) -> None:
    flow.analyse(function)
    passed = flow.arrivals(function)
    _sweep(function, passed, _needless_params(passed))
    if _shorten_edges(function) | _normalise_loops(function) | _merge_blocks(function):
        flow.analyse(function)
        if _normalise_loops(function):  # a cycle that had several entries may have become a loop
            flow.analyse(function)


def _needless_params(passed: flow.Arrivals) -> dict[Value, Value]:
    """Find the parameters that only ever get one value, apart from themselves."""
    same: dict[Value, Value] = {}
    found = -1
    while found != len(same):
        found = len(same)
        for param, args in passed.items():
            if param in same:
                continue
            only = None
            for arg in args:
                while arg in same:
                    arg = same[arg]
                if arg is not param and arg is not only:
                    if only:
                        break
                    only = arg
            else:
                if only:
                    same[param] = only
    for param, value in same.items():
        while value in same:
            value = same[value]
        same[param] = value
    return same


def _sweep(function: Function, passed: flow.Arrivals, same: dict[Value, Value]) -> None:
    blocks = function.blocks
    pending = [value for block in blocks for value in block.values if value.op.effect]
    pending += [block.end for block in blocks]
    live = set(pending)
    for value in pending:  # grows
        for arg in value.args or passed.get(value, ()):
            if arg not in live:
                if arg in same:
                    value.args = substituted(value.args, same)
                    arg = same[arg]
                    if arg in live:
                        continue
                live.add(arg)
                pending.append(arg)
    for block in blocks:
        if not live.issuperset(block.values):
            block.values = [value for value in block.values if value in live]
        if block.params and block.incoming:
            if not live.issuperset(block.params):
                _keep_params(block, [param in live for param in block.params])
            for edge in block.incoming:
                edge.args = list(substituted(edge.args, same) if same else edge.args)


def _keep_params(block: Block, kept: list[bool]) -> None:
    block.params = list(compress(block.params, kept))
    for edge in block.incoming:
        edge.args = list(compress(edge.args, kept))


def _is_header(block: Block) -> bool:
    return block.loop is not None and block.loop.header is block


def redirect(edge: Edge, target: Block, args: list[Value]) -> None:
    """Point the edge at another block, and keep `incoming` up to date."""
    edge.target.incoming.remove(edge)
    edge.target, edge.args = target, args
    target.incoming.append(edge)


def _shorten_edges(function: Function) -> bool:
    changed = False
    for block in reversed(function.blocks):
        for edge in block.edges:
            via = edge.target
            if not via.values and not via.params and via.end.op is ops.JUMP and not via.cold:
                onward = via.edges[0]
                if via.number < onward.target.number and not (_is_header(via) or _is_header(onward.target)):
                    redirect(edge, onward.target, list(onward.args))
                    if not via.incoming:
                        onward.target.incoming.remove(onward)
                    changed = True
        if block.end.op is ops.BRANCH:
            changed |= _drop_branch(block)
    return changed


def _drop_branch(block: Block) -> bool:
    yes, no = block.edges
    if yes.target is not no.target or yes.args != no.args:
        failing = no if _only_fails(no.target) else yes if _only_fails(yes.target) else None
        if failing is None:
            return False
        holds, failure = block.end.args[0], failing.target
        if failing is yes:
            holds = Value(ops.NOT, BOOL, (holds,))
            failure.values.append(holds)
            yes, no = no, yes
        failure.values.append(Value(ops.CHECK, VOID, (holds, *failure.end.args), failure.end.aux, failure.end.position))
        move_values(failure, block)
    no.target.incoming.remove(no)
    block.end.op, block.end.args, block.edges = ops.JUMP, (), [yes]
    return True


def _only_fails(block: Block) -> bool:
    if block.end.op is not ops.FAIL or len(block.incoming) > 1 or block.params:
        return False
    return len(block.values) <= _LONGEST_FAILURE and not any(
        v.op.pinned or v.op in ops.PURE_CALLS for v in block.values
    )


def move_values(source: Block, to: Block) -> None:
    for value in source.values:
        value.block = to
    to.values += source.values
    source.values = []


def _normalise_loops(function: Function) -> bool:
    changed = False
    for loop in function.loops:
        header = loop.header
        entries: list[Edge] = []
        latches: list[Edge] = []
        for edge in header.incoming:
            (latches if loop.holds(edge.source) else entries).append(edge)
        for edges in (entries, latches):
            if len(edges) > 1 or (edges is entries and len(edges[0].source.edges) > 1):
                funnel = Block(*[param.type for param in header.params] if len(edges) > 1 else [])
                funnel.incoming = []
                funnel.jump(header, list(funnel.params if len(edges) > 1 else edges[0].args))
                header.incoming += funnel.edges
                for edge in edges:
                    redirect(edge, funnel, edge.args if len(edges) > 1 else [])
                function.blocks.append(funnel)
                changed = True
    return changed


def _merge_blocks(function: Function) -> bool:
    merged: set[Block] = set()
    for block in function.blocks:
        if block in merged or not (block.incoming or block is function.blocks[0]):
            continue
        while block.end.op is ops.JUMP:
            following = block.edges[0].target
            if len(following.incoming) > 1 or following.params or following is block:
                break
            move_values(following, block)
            block.take_end_of(following)
            merged.add(following)
    return bool(merged)
