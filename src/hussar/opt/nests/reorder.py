"""Tries blocking, and then interchange, on the loops around each innermost one.  Needs: flow, preheaders, intervals."""

from __future__ import annotations

from contextlib import suppress

from hussar.ir import ops
from hussar.ir.function import Function, Loop, Module, Value
from hussar.opt.analysis.intervals import Interval
from hussar.opt.machine import Machine
from hussar.opt.nests.box import Box
from hussar.opt.nests.interchange import interchange
from hussar.opt.obstacles import Unsuitable
from hussar.opt.polls import calls_back


def reorder_nests(function: Function, static: dict[Value, Interval], machine: Machine, module: Module) -> bool:
    changed = False
    for loop in function.loops:
        if loop.innermost and not loop.header.cold:
            changed |= _reorder(function, _boxes(loop), static, machine, module)
    return changed


def _boxes(loop: Loop) -> list[Box]:
    """Make the boxes of the two and of the three innermost loops, as far as they are boxes."""
    loops, boxes = [loop], []
    while len(loops) < 3 and (parent := loops[0].parent):
        loops.insert(0, parent)
        values = [value for block in parent.blocks for value in block.values]
        if len(parent.header.params) != 1 or sum(parent.header.params[0] in value.args for value in values) <= 2:
            break  # it carries more than its counter, or only repeats the same work
        if any(value.op is ops.STORE for value in values) and (len(loops) == 3 or len(loop.header.params) == 1):
            with suppress(Unsuitable):
                boxes.append(Box(loops))
    return boxes


def _reorder(
    function: Function, boxes: list[Box], static: dict[Value, Interval], machine: Machine, module: Module
) -> bool:
    # Where calls recur, each level is reckoned to need the buffers of a blocked nest, so that fewer would fit.
    if boxes and len(boxes[-1].counts) == 3 and len(boxes[-1].moving) == 2 and not calls_back(module):
        from hussar.opt.nests.blocking import block  # few functions need it

        with suppress(Unsuitable):
            block(function, boxes[-1], static, machine)
            return True
    for box in boxes:
        with suppress(Unsuitable):
            interchange(function, box, static)
            return True
    return False
