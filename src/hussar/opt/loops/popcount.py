"""Replaces a loop that clears a number's lowest bit until none is left, and only counts, by arithmetic.

    while x: x &= x - 1; n += 1        ->        n += the number of ones in x

The counters stay checked, so check elimination takes nothing for granted about them.
Needs: flow, preheaders, `simplify`.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Function, Value
from hussar.ir.types import I64
from hussar.opt.analysis.induction import Shape, builder_in, innermost

_ADDS = (ops.ADD, ops.CHECKED_ADD)
_LARGEST_STEP = 2**32
# A comparison of x with zero, whether x is its first operand, and the outcome that stays in the loop.
_WHILE_POSITIVE = {(ops.LT, False, True), (ops.LE, True, False)}
_WHILE_NONZERO = {(ops.NE, True, True), (ops.EQ, True, False), (ops.ULT, False, True), (ops.ULE, True, False)}


def recognise_popcount(function: Function) -> bool:
    changed = False
    for shape in innermost(function):
        if len(shape.loop.blocks) == 2 and len(shape.exits()) == 1 and shape.only_tests():
            changed |= _replace(function, shape)
    return changed


def _replace(function: Function, shape: Shape) -> bool:
    (test,), stays = shape.header.values, shape.loop.holds(shape.header.edges[0].target)
    x = next((arg for arg in test.args if arg in shape.next), None)
    if x is None or x.type.kind != "int" or x.type.lanes > 1 or not (less := _one_less(function, x, shape.next[x])):
        return False
    zero = function.const(x.type, 0)
    form = (test.op, test.args[0] is x, stays) if zero in test.args else None
    positive, nonzero = form in _WHILE_POSITIVE, form in _WHILE_NONZERO
    steps = {param: step for param in shape.next if (step := shape.step(param, _ADDS)) and _is_small(step)}
    only_counts = len(steps) == len(shape.next) - 1 and {test, less, *shape.back.args}.issuperset(shape.values())
    reasons = {value.aux for value in shape.values() if value.op.exits}  # of two, it would matter which comes first
    if not (positive or nonzero) or not only_counts or len(reasons) > 1:
        return False
    b, start = builder_in(function, shape.entry.source), shape.start[x]
    b.position = less.position
    if nonzero and less.op.exits:  # the ones of a negative int never end, and at last `x - 1` overflows
        b.check(b.op(ops.LE, 0, start), less.aux)
    rounds = _ones(b, b.op(ops.SMAX, start, 0) if positive else start)
    final = {x: b.op(ops.SMIN, start, 0) if positive else zero}
    for param, step in steps.items():
        following = shape.next[param]
        b.position = following.position
        final[param] = b.op(following.op, shape.start[param], b.op(ops.MUL, rounds, step), aux=following.aux)
    shape.entry.args = [final[param] for param in shape.header.params]
    shape.header.end.args = (function.const(test.type, not stays),)
    return True


def _one_less(function: Function, x: Value, following: Value) -> Value | None:
    """The `x - 1` of `x & x - 1`."""
    if following.op is not ops.AND or x not in following.args:
        return None
    less = following.args[following.args[0] is x]
    return less if less.op in _ADDS and less.args == (x, function.const(x.type, -1)) else None


def _is_small(step: Value) -> bool:
    return step.op is ops.CONST and step.type is I64 and abs(step.aux) <= _LARGEST_STEP


def _ones(b: Builder, x: Value) -> Value:
    """Sums of neighbouring fields, in ops that every target has for vectors too."""
    x = x if x.type is I64 else b.convert(ops.ZEXT, I64, x)
    x = b.op(ops.SUB, x, b.op(ops.AND, b.op(ops.LSHR, x, 1), 0x5555_5555_5555_5555))
    x = b.op(ops.ADD, *[b.op(ops.AND, half, 0x3333_3333_3333_3333) for half in (x, b.op(ops.LSHR, x, 2))])
    x = b.op(ops.AND, b.op(ops.ADD, x, b.op(ops.LSHR, x, 4)), 0x0F0F_0F0F_0F0F_0F0F)
    return b.op(ops.LSHR, b.op(ops.MUL, x, 0x0101_0101_0101_0101), 56)
