"""Moves a division whose operands do not vary out of its loops.

Before the loop it may be one that the program would not have made, so there it divides by 1 unless it is defined.
Needs: flow, preheaders.  Leaves work for the simplifier.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.function import Function
from hussar.opt.analysis.induction import builder_in
from hussar.opt.scalar.simplify import make_alias, outermost_place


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
