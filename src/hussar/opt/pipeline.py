"""The optimiser from top to bottom."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from hussar.ir import ops
from hussar.ir.function import Function, Module
from hussar.opt.inline import inline
from hussar.opt.loops.cold_paths import move_rarities
from hussar.opt.loops.divisions import hoist_divisions
from hussar.opt.loops.ifconvert import convert_branches
from hussar.opt.loops.popcount import count_ones
from hussar.opt.loops.scalar_replacement import carry_loads
from hussar.opt.loops.strength import reduce_strength
from hussar.opt.loops.unroll import unroll_short_loops, unroll_small_loops
from hussar.opt.loops.unswitch import unswitch_loops
from hussar.opt.loops.version import version_loops
from hussar.opt.machine import Machine
from hussar.opt.scalar.check_elimination import prove
from hussar.opt.scalar.clean import clean
from hussar.opt.scalar.simplify import simplify, simplify_late
from hussar.opt.vector.build import vectorise
from hussar.opt.vector.narrow import narrow_loops


class Pass(NamedTuple):
    """`run` says whether it changed anything. If it did, the function is cleaned, and then `tidy` runs."""

    name: str
    run: Callable[[Function, Machine], bool]
    tidy: Callable[[Function], bool] | None = None
    repeats: bool = False


def _prove_and_version(function: Function, machine: Machine) -> bool:
    intervals = prove(function)
    if function.loops:
        clean(function)
        function.note("passed", "prove")
        jammed = False
        if not all(loop.innermost for loop in function.loops):
            from hussar.opt.nests.choice import jam_nests  # the first compile need not load it

            if jammed := jam_nests(function, intervals, machine):
                clean(function)
        return version_loops(function, intervals) or jammed
    return True


# The comments say why each stands where it does.
PASSES = (
    Pass("simplify", lambda function, _: simplify(function)),
    Pass("popcount", lambda function, _: count_ones(function), simplify),  # makes the loop around it innermost
    Pass("unroll", lambda function, _: unroll_short_loops(function), simplify, repeats=True),  # needs folded bounds
    Pass("unswitch", lambda function, _: unswitch_loops(function), simplify, repeats=True),  # before calls count
    Pass("divisions", lambda function, _: hoist_divisions(function), simplify),  # so that versioning sees no change
    Pass("version", _prove_and_version),  # needs equal values numbered, and bounds moved out of loops
    Pass("ifconvert", convert_branches),  # needs arms without index checks
    Pass("late", lambda function, _: simplify_late(function)),  # after the last pass that reads `inside`
    Pass("carry", lambda function, _: carry_loads(function), simplify_late),  # turns a sum in memory into a reduction
    Pass("narrow", lambda function, machine: machine.vector_bytes > 0 and narrow_loops(function), simplify_late),
    Pass("vectorise", vectorise),  # needs one block, with what does not vary outside of it
    Pass("repeat", lambda function, _: unroll_small_loops(function), simplify_late),  # of the loops left scalar
    Pass("strength", reduce_strength, simplify_late),  # after the passes that copy loops, whose work it also tidies
    Pass("rarities", lambda function, _: move_rarities(function)),  # splits bodies, which the others want whole
)

# Each is shown the function after every pass that changed it. The tests add the verifier here.
OBSERVERS: list[Callable[[str, Function], None]] = []


def optimise(module: Module, machine: Machine) -> None:
    inline(module)
    for function in module.values():
        clean(function)
        function.note("passed", "inline")
        for each in PASSES:
            while run_pass(each, function, machine) and each.repeats:
                pass
            function.note("passed", each.name)
    values = (value for function in module.values() for block in function.blocks for value in block.values)
    if calls := [value for value in values if value.op is ops.APPROXIMATE and value.type.lanes > 1]:
        from hussar.opt.maths.routines import call_routines  # few modules need it

        call_routines(module, calls)


def run_pass(each: Pass, function: Function, machine: Machine) -> bool:
    if not each.run(function, machine):
        return False
    clean(function)
    if each.tidy and each.tidy(function):
        clean(function)
    for observe in OBSERVERS:
        observe(each.name, function)
    return True
