"""Writes out the iterations of innermost loops: all of them if they are few and known, or else several at a time.

The loop around one that is written out whole becomes innermost, and may then be versioned and vectorised. The old
header stays, after the last iteration, so the code that follows still finds its parameters.  Needs: flow, preheaders.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Edge, Function
from hussar.ir.types import I64
from hussar.opt.analysis.induction import STEP_ADDS, Count, LoopInfo, builder_in, innermost
from hussar.opt.copy import copy_blocks

MOST_ITERATIONS = 8
MOST_VALUES = 240  # in all iterations together
MOST_PICKS, MOST_FOLDED = 24, 1600  # iterations and values, where most of the values will be constants
SMALL_BODY, COPIES = 24, 4
_COSTLY = {ops.CALL, *ops.PURE_CALLS, ops.FDIV, ops.SQRT, *ops.DIVISIONS}


def unroll_fully(function: Function) -> bool:
    changed = False
    for info in innermost(function):
        count = info.count(info.is_outside, STEP_ADDS)
        if count and all(end.op is ops.CONST for end in (count.start, count.stop, count.step)):
            start, step = count.start.aux, count.step.aux
            stop = count.stop.aux
            if count.inclusive:
                stop += 1 if count.rises else -1
            trip_count = max(-((start - stop) // step), 0)
            small = _is_small(info, count, trip_count)
            if small and I64.lowest <= start + trip_count * step <= I64.highest and len(info.exits()) == 1:
                function.note("unrolled", info, trip_count)
                _unroll(info, trip_count)
                changed = True
    return changed


def _is_small(info: LoopInfo, count: Count, trip_count: int) -> bool:
    """Tell whether a loop is worth writing out. One whose counter picks from a tuple may be longer."""
    values = info.values()
    if trip_count <= MOST_ITERATIONS and trip_count * len(values) <= MOST_VALUES:
        return True
    # A chain of slow instructions is better left as a loop, through which several outer iterations can go together.
    if trip_count > MOST_PICKS or trip_count * len(values) > MOST_FOLDED or any(v.op in _COSTLY for v in values):
        return False
    picks = [value for value in values if value.op is ops.EQ and value.args[1].op is ops.CONST]
    known = {count.param}
    for value in values if 2 * len(picks) >= trip_count else ():
        if value.op.meaning and all(arg in known or arg.op is ops.CONST for arg in value.args):
            known.add(value)
    return 2 * len(known.intersection(picks)) >= trip_count and trip_count * (len(values) - len(known)) <= MOST_VALUES


def unroll_partially(function: Function) -> bool:
    """Unroll the small counted loops that stayed scalar. The original stays, for the last iterations."""
    changed = False
    for info in innermost(function):
        count, values, header = info.count(info.is_outside), info.values(), info.header
        if header.spare or not count or count.step.op is not ops.CONST or abs(count.step.aux) > MOST_VALUES:
            continue
        # Beside a slow instruction, or a chain of float operations, the loop's own test costs nothing.
        plain = all(value.type.lanes == 1 and value.op not in _COSTLY for value in values)
        plain &= all(param.type.kind != "float" for param in header.params)
        if plain and len(values) <= SMALL_BODY and len(header.values) == 1 and len(info.exits()) == 1:
            _add_unrolled_loop(function, info, count)
            changed = True
    return changed


def _add_unrolled_loop(function: Function, info: LoopInfo, count: Count) -> None:
    b, header = builder_in(function, info.entry.source), info.header
    limit = b.op(ops.ADD_SAT, count.stop, -(COPIES - 1) * count.step.aux)
    ahead, start = Block(*[param.type for param in header.params]), Block()
    ahead.unbroken = header.unbroken
    b.block = info.entry.target = ahead
    counter = ahead.params[header.params.index(count.param)]
    lower, higher = (counter, limit) if count.rises else (limit, counter)
    b.branch(b.op(ops.LT, lower, higher), start, header, (), ahead.params)
    start.jump(header, list(ahead.params))
    _chain(info, start.edges[0], COPIES).target = ahead
    header.spare = True


def _chain(info: LoopInfo, onward: Edge, trip_count: int) -> Edge:
    """Lead the edge through that many iterations, which make no test, and return the back edge of the last."""
    header, (exit,) = info.header, info.exits()
    for _ in range(trip_count):
        twins = copy_blocks(info.loop.blocks, {}, lambda value, copy: copy)
        onward.target = twins[header]
        onward = twins[info.back.source].edges[info.back.source.edges.index(info.back)]
        _only_take(twins[header], twins[header].edges[1 - header.edges.index(exit)])
    return onward


def _unroll(info: LoopInfo, trip_count: int) -> None:
    (exit,) = info.exits()
    _chain(info, info.entry, trip_count).target = info.header
    _only_take(info.header, exit)


def _only_take(block: Block, edge: Edge) -> None:
    block.end.op, block.end.args, block.edges = ops.JUMP, (), [edge]
