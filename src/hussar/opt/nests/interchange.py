"""Changes the order of a nest's loops, so that the innermost one runs along memory and not across it.

Where some accesses jump whichever loop is innermost, as in a transposition, a long nest is cut into strips instead, so
that the cache lines which one pass has fetched are still there for the next.
"""

from __future__ import annotations

from contextlib import ExitStack

from hussar.ir import ops
from hussar.ir.function import Function, Value
from hussar.opt.analysis.affine import Sum, compute
from hussar.opt.analysis.dependence import accessed_type
from hussar.opt.analysis.intervals import Interval
from hussar.opt.nests.box import Box, Reordered
from hussar.opt.obstacles import NestObstacle, Unsuitable

_LEAST_INNERMOST = 8  # iterations
_STRIP, _LEAST_STRIPPED = 128, 512
_NARROW_STRIP, _CONFLICTING = 8, 2048  # rows that are a multiple of so many bytes apart compete for few cache lines


def interchange(function: Function, box: Box, static: dict[Value, Interval]) -> None:
    if box.carried or any(map(box.inner.is_outside, box.stores + box.updated)):
        raise Unsuitable(NestObstacle.OUTER_DEPENDENCE)
    *outer, inner = box.counts
    # A counter that does not move the place stays where it is among those like it.
    best = min([inner, *[counter for counter in outer if counter in box.moving]], key=lambda each: _jumps(box, each))
    strips = best is inner and len(outer) == 1 and len(box.moving) == 2 and _crossing(box, inner, outer[0])
    if best is inner and not strips:
        raise Unsuitable(NestObstacle.UNPROFITABLE)
    new = Reordered(function, box, static)
    new.enter({inner: _LEAST_STRIPPED, outer[0]: _LEAST_INNERMOST} if strips else {best: _LEAST_INNERMOST})
    b, point, starts, stops = new.b, {}, dict(new.starts), dict(new.stops)
    with ExitStack() as loops:
        if strips:
            conflicts = b.op(ops.EQ, b.op(ops.AND, compute(b, strips), _CONFLICTING - 1), 0)
            width = b.op(ops.SELECT, conflicts, _NARROW_STRIP, _STRIP)
            starts[inner] = loops.enter_context(new.loop(starts[inner], stops[inner], width))
            stops[inner] = b.op(ops.SMIN, b.op(ops.ADD_SAT, starts[inner], width), stops[inner])
        for counter in sorted(box.counts, key=lambda each: each is best):
            like = counter.block if counter is best else None
            point[counter] = loops.enter_context(new.loop(starts[counter], stops[counter], like=like))
        for value in box.values:
            if value.op.aux == "access":
                new.at(value, point)
    function.note("reordered", box.outer, bool(strips))
    new.join()


def _is_jump(box: Box, access: Value, counter: Value) -> bool:
    stride = box.stride(access, counter)
    return stride is None or stride.constant is None or abs(stride.constant) > 2 * accessed_type(access).size


def _jumps(box: Box, counter: Value) -> int:
    return sum(_is_jump(box, access, counter) for access in box.loads + box.stores if not box.inner.is_outside(access))


def _crossing(box: Box, inner: Value, outer: Value) -> Sum | None:
    """Find the stride of an access that the inner loop moves across memory, and the outer one along it."""
    crossing = [each for each in box.loads + box.stores if _is_jump(box, each, inner) and box.is_adjacent(each, outer)]
    return box.stride(crossing[0], inner) if crossing else None
