"""Writes out, round by round, the innermost loops that have a few rounds known in advance.

The loop around such a one becomes innermost, and may then be versioned and vectorised. The old header
stays, after the last round, so the code that follows still finds its parameters.  Needs: flow, preheaders.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Block, Edge, Function
from hussar.ir.types import I64
from hussar.opt.copy import copy_blocks
from hussar.opt.loops import CAREFUL_ADDS, Shape, innermost

MOST_ROUNDS = 8
MOST_VALUES = 240  # in all rounds together


def unroll_short_loops(function: Function) -> bool:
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


def _unroll(shape: Shape, rounds: int) -> None:
    header, (exit,) = shape.header, shape.exits()
    onward = shape.entry
    for _ in range(rounds):
        twins = copy_blocks(shape.loop.blocks, {}, lambda value, copy: copy)
        onward.target = twins[header]
        onward = twins[shape.back.source].edges[shape.back.source.edges.index(shape.back)]
        _only_take(twins[header], twins[header].edges[1 - header.edges.index(exit)])
    onward.target = header
    _only_take(header, exit)


def _only_take(block: Block, edge: Edge) -> None:
    block.end.op, block.end.args, block.edges = ops.JUMP, (), [edge]
