"""Tries the method that fits on each loop within another.  Needs: flow, preheaders, intervals."""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Function, Loop, Value
from hussar.opt.analysis.intervals import Interval
from hussar.opt.machine import Machine
from hussar.opt.nests.jam import unroll_and_jam
from hussar.opt.nests.nest import Nest
from hussar.opt.nests.outer_vectorise import vectorise_outer
from hussar.opt.obstacles import NestObstacle, Unsuitable


def transform_nests(function: Function, static: dict[Value, Interval], machine: Machine) -> bool:
    """Transform at most one pair of loops in each nest, since that leaves the nest's flow stale."""
    stale: set[Loop] = set()
    for loop in reversed(function.loops):
        if (
            loop.parent
            and not (loop.header.cold or loop.parent.header.spare)
            and loop not in stale
            and loop.parent not in stale
        ):
            try:
                nest = Nest(loop, loop.parent)
                if nest.diverges:
                    _vectorise_divergent(function, nest, static, machine)
                elif any(value.op.writes for value in nest.values):
                    unroll_and_jam(function, nest, static)
                else:
                    vectorise_outer(function, nest, static, machine)
            except Unsuitable:
                continue
            around: Loop | None = loop
            while around:
                stale.add(around)
                around = around.parent
    return bool(stale)


def _vectorise_divergent(function: Function, nest: Nest, static: dict[Value, Interval], machine: Machine) -> None:
    if any(value.op.writes or value.op is ops.LOAD for value in nest.values):
        raise Unsuitable(NestObstacle.SIDE_EFFECT)
    from hussar.opt.nests.divergent import vectorise_divergent  # few functions need it

    vectorise_divergent(function, nest, static, machine)
