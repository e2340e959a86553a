"""Writes out the rounds of innermost loops: all of them if they are few and known, or else several at a time.

The loop around one that is written out whole becomes innermost, and may then be versioned and vectorised. The old
header stays, after the last round, so the code that follows still finds its parameters.  Needs: flow, preheaders.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Edge, Function
from hussar.ir.types import I64
from hussar.opt.analysis.induction import CAREFUL_ADDS, Count, Shape, builder_in, innermost
from hussar.opt.copy import copy_blocks

MOST_ROUNDS = 8
MOST_VALUES = 240  # in all rounds together
SMALL_BODY, COPIES = 24, 4
_COSTLY = {ops.CALL, *ops.PURE_CALLS, ops.FDIV, ops.SQRT, *ops.DIVISIONS}


def unroll_fully(function: Function) -> bool:
    changed = False
    for shape in innermost(function):
        count = shape.count(shape.is_outside, CAREFUL_ADDS)
        if count and all(end.op is ops.CONST for end in (count.start, count.stop, count.step)):
            start, step = count.start.aux, count.step.aux
            stop = count.stop.aux + count.inclusive * (1 if count.rises else -1)
            rounds = max(-((start - stop) // step), 0)
            small = rounds <= MOST_ROUNDS and rounds * len(shape.values()) <= MOST_VALUES
            if small and I64.lowest <= start + rounds * step <= I64.highest and len(shape.exits()) == 1:
                function.note("unrolled", shape, rounds)
                _unroll(shape, rounds)
                changed = True
    return changed


def unroll_partially(function: Function) -> bool:
    """For those that are left scalar. The loop itself stays, for the last rounds."""
    changed = False
    for shape in innermost(function):
        count, values, header = shape.count(shape.is_outside), shape.values(), shape.header
        if header.spare or not count or count.step.op is not ops.CONST or abs(count.step.aux) > MOST_VALUES:
            continue
        # Beside a slow instruction, or a chain of float operations, the loop's own test costs nothing.
        plain = all(value.type.lanes == 1 and value.op not in _COSTLY for value in values)
        plain &= all(param.type.kind != "float" for param in header.params)
        if plain and len(values) <= SMALL_BODY and len(header.values) == 1 and len(shape.exits()) == 1:
            _unroll_ahead(function, shape, count)
            changed = True
    return changed


def _unroll_ahead(function: Function, shape: Shape, count: Count) -> None:
    b, header = builder_in(function, shape.entry.source), shape.header
    limit = b.op(ops.ADD_SAT, count.stop, -(COPIES - 1) * count.step.aux)
    ahead, start = Block(*[param.type for param in header.params]), Block()
    ahead.unbroken, b.block, shape.entry.target = header.unbroken, ahead, ahead
    counter = ahead.params[header.params.index(count.param)]
    b.branch(b.op(ops.LT, *(counter, limit)[:: 1 if count.rises else -1]), start, header, (), ahead.params)
    start.jump(header, list(ahead.params))
    _chain(shape, start.edges[0], COPIES).target = ahead
    header.spare = True


def _chain(shape: Shape, onward: Edge, rounds: int) -> Edge:
    """Lead the edge through that many rounds, which make no test. Returns the back edge of the last."""
    header, (exit,) = shape.header, shape.exits()
    for _ in range(rounds):
        twins = copy_blocks(shape.loop.blocks, {}, lambda value, copy: copy)
        onward.target = twins[header]
        onward = twins[shape.back.source].edges[shape.back.source.edges.index(shape.back)]
        _only_take(twins[header], twins[header].edges[1 - header.edges.index(exit)])
    return onward


def _unroll(shape: Shape, rounds: int) -> None:
    (exit,) = shape.exits()
    _chain(shape, shape.entry, rounds).target = shape.header
    _only_take(shape.header, exit)


def _only_take(block: Block, edge: Edge) -> None:
    block.end.op, block.end.args, block.edges = ops.JUMP, (), [edge]
