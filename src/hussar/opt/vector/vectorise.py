"""Tries to vectorise each innermost loop: `plan` decides how, and `build` does it."""

from __future__ import annotations

from hussar.ir.function import Function
from hussar.opt.analysis.induction import innermost
from hussar.opt.machine import Machine
from hussar.opt.obstacles import Unsuitable
from hussar.opt.vector.plan import VectorPlan


def vectorise(function: Function, machine: Machine) -> bool:
    changed = False
    for info in innermost(function) if machine.vector_bytes else ():
        if info.header.spare:
            continue
        try:
            plan = VectorPlan(info, machine)
            from hussar.opt.vector.build import Vectoriser  # a function without such loops need not load it

            Vectoriser(function, plan, machine).run()
            changed = True
        except Unsuitable as refusal:
            function.note("scalar", info, refusal.obstacle, refusal.culprits)
    return changed
