"""Replaces a loop that clears a number's lowest bit until none is left, and only counts, by a `popcount`.

    while x: x &= x - 1; n += 1        ->        n += the number of ones in x

The counters stay checked, so check elimination takes nothing for granted about them.
Needs: flow, preheaders, `simplify`.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Function, Value
from hussar.ir.types import I64
from hussar.opt.analysis.induction import LoopInfo, builder_in, innermost

_ADDS = (ops.ADD, ops.CHECKED_ADD)
_LARGEST_STEP = 2**32
# A comparison of x with zero, whether x is its first operand, and the outcome that stays in the loop.
_WHILE_POSITIVE = {(ops.LT, False, True), (ops.LE, True, False)}
_WHILE_NONZERO = {(ops.NE, True, True), (ops.EQ, True, False), (ops.ULT, False, True), (ops.ULE, True, False)}


def recognise_popcount(function: Function) -> bool:
    changed = False
    for info in innermost(function):
        if len(info.loop.blocks) == 2 and len(info.exits()) == 1 and info.only_tests():
            changed |= _replace(function, info)
    return changed


def _replace(function: Function, info: LoopInfo) -> bool:
    (test,), stays = info.header.values, info.loop.holds(info.header.edges[0].target)
    x = next((arg for arg in test.args if arg in info.next), None)
    if x is None or x.type.kind != "int" or x.type.lanes > 1 or not (less := _one_less(function, x, info.next[x])):
        return False
    zero = function.const(x.type, 0)
    form = (test.op, test.args[0] is x, stays) if zero in test.args else None
    positive, nonzero = form in _WHILE_POSITIVE, form in _WHILE_NONZERO
    steps = {param: step for param in info.next if (step := info.step(param, _ADDS)) and _is_small(step)}
    only_counts = len(steps) == len(info.next) - 1 and {test, less, *info.back.args}.issuperset(info.values())
    reasons = {value.aux for value in info.values() if value.op.exits}  # of two, it would matter which comes first
    if not (positive or nonzero) or not only_counts or len(reasons) > 1:
        return False
    b, start = builder_in(function, info.entry.source), info.start[x]
    b.position = less.position
    if nonzero and less.op.exits:  # the ones of a negative int never end, and at last `x - 1` overflows
        b.check(b.op(ops.LE, 0, start), less.aux)
    trip_count = _ones(b, b.op(ops.SMAX, start, 0) if positive else start)
    final = {x: b.op(ops.SMIN, start, 0) if positive else zero}
    for param, step in steps.items():
        following = info.next[param]
        b.position = following.position
        final[param] = b.op(following.op, info.start[param], b.op(ops.MUL, trip_count, step), aux=following.aux)
    info.entry.args = [final[param] for param in info.header.params]
    info.header.end.args = (function.const(test.type, not stays),)
    return True


def _one_less(function: Function, x: Value, following: Value) -> Value | None:
    """Find the `x - 1` of `x & x - 1`."""
    if following.op is not ops.AND or x not in following.args:
        return None
    left, right = following.args
    less = right if left is x else left
    return less if less.op in _ADDS and less.args == (x, function.const(x.type, -1)) else None


def _is_small(step: Value) -> bool:
    return step.op is ops.CONST and step.type is I64 and abs(step.aux) <= _LARGEST_STEP


def _ones(b: Builder, x: Value) -> Value:
    return b.op(ops.POPCOUNT, x if x.type is I64 else b.convert(ops.ZEXT, I64, x))
