"""Moves a division whose operands do not vary out of its loops, and lets a remainder use a quotient.

Before the loop it may be one that the program would not have made, so there it divides by 1 unless it is defined.
Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Function, Value
from hussar.opt.analysis.induction import builder_in
from hussar.opt.scalar.simplify import make_alias, outermost_place

_QUOTIENTS = {ops.FLOORMOD: ops.FLOORDIV, ops.SREM: ops.SDIV, ops.UREM: ops.UDIV}


def hoist_divisions(function: Function) -> bool:
    changed = False
    for block in function.blocks:
        for value in block.values if block.loop and not block.cold else ():
            if value.op in ops.DIVISIONS and (place := outermost_place(value, block)) is not block:
                b, (x, y) = builder_in(function, place), value.args
                b.position = value.position
                defined = b.op(ops.NE, y, 0)
                if value.op not in (ops.UDIV, ops.UREM):
                    defined = b.op(ops.AND, defined, b.op(ops.OR, b.op(ops.NE, x, x.type.lowest), b.op(ops.NE, y, -1)))
                make_alias(function, value, b.op(value.op, x, b.op(ops.SELECT, defined, y, 1)))
                changed = True
    return changed


def share_divisions(function: Function) -> bool:
    """Compute `x % y` in a loop from the `x // y` before it. This hides its range, so it must come late."""
    changed = False
    for block in function.blocks:
        if not block.loop or sum([value.op in ops.DIVISIONS for value in block.values]) < 2:
            continue
        values, block.values = block.values, []
        b, earlier = builder_in(function, block), {}
        for value in values:
            if value.op in ops.DIVISIONS:
                x, y = value.args
                earlier[value.op, x, y] = value
                divisor = if_positive(y) if value.op is not ops.UREM else y  # -1 leaves no remainder, as 1 does
                if quotient := earlier.get((_QUOTIENTS.get(value.op, ops.SUB), x, divisor)):
                    value.op, value.args, changed = ops.SUB, (x, b.op(ops.MUL, quotient, divisor)), True
            block.values.append(value)
    return changed


def if_positive(divisor: Value) -> Value:
    """See through `select(n == -1, 1, n)`, which keeps a remainder from overflowing."""
    if divisor.op is ops.SELECT and (test := divisor.args[0]).op is ops.EQ and test.args[0] is divisor.args[2]:
        if [x.aux for x in (test.args[1], divisor.args[1]) if x.op is ops.CONST] == [-1, 1]:
            return divisor.args[2]
    return divisor
