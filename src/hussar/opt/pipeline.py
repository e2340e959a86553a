"""The optimiser from top to bottom: `PASSES` lists everything that it does, in order."""

from __future__ import annotations

from collections.abc import Callable

from hussar.ir import ops
from hussar.ir.function import Function, Module
from hussar.opt.context import Context
from hussar.opt.inline import inline
from hussar.opt.loops.borders import split_borders
from hussar.opt.loops.cold_paths import split_cold_paths
from hussar.opt.loops.divisions import hoist_divisions, share_divisions
from hussar.opt.loops.flags import remove_flags
from hussar.opt.loops.ifconvert import convert_branches
from hussar.opt.loops.latches import split_at_latches
from hussar.opt.loops.popcount import recognise_popcount
from hussar.opt.loops.promotion import promote_loads
from hussar.opt.loops.scalar_replacement import replace_loads
from hussar.opt.loops.strength import reduce_strength
from hussar.opt.loops.unroll import unroll_fully, unroll_partially
from hussar.opt.loops.unswitch import unswitch_loops
from hussar.opt.loops.version import version_loops
from hussar.opt.machine import Machine
from hussar.opt.polls import Polling, add_polls
from hussar.opt.scalar.check_elimination import eliminate_checks
from hussar.opt.scalar.clean import clean
from hussar.opt.scalar.simplify import simplify, simplify_late
from hussar.opt.vector.narrow import narrow_loops
from hussar.opt.vector.vectorise import vectorise
from hussar.tuples import NamedTuple


class FunctionPass(NamedTuple):
    """A pass over one function at a time. If `run` reports a change, the function is cleaned and `tidy` runs."""

    name: str
    run: Callable[[Function, Context], bool]
    tidy: Callable[[Function], bool] | None = None
    repeats: bool = False  # until it changes nothing
    keeps_analyses: bool = False  # or brings them up to date itself
    required: bool = False  # the code cannot be compiled without it

    def apply(self, module: Module, context: Context) -> None:
        for function in module.values():
            while self._apply_once(function, context) and self.repeats:
                pass
            function.note("passed", self.name)

    def _apply_once(self, function: Function, context: Context) -> bool:
        if not self.run(function, context):
            return False
        clean(function)
        if self.tidy and self.tidy(function):
            clean(function)
        if not self.keeps_analyses:
            context.invalidate(function)
        _observe(self.name, function)
        return True


class ModulePass(NamedTuple):
    """A pass that sees all functions at once, and may add or drop some. Nothing is cleaned after it."""

    name: str
    run: Callable[[Module, Context], bool]
    required: bool = False

    def apply(self, module: Module, context: Context) -> None:
        changed = self.run(module, context)
        for function in module.values():
            if changed:
                context.invalidate(function)
                _observe(self.name, function)
            function.note("passed", self.name)


def _inline(module: Module, context: Context) -> bool:
    inline(module)
    context.module = module
    for function in module.values():
        clean(function)
    return True


def _lower_parallel(module: Module, context: Context) -> bool:
    loops = [
        (function, value)
        for function in module.values()
        for block in function.blocks
        for value in block.values
        if value.op is ops.PARALLEL_FOR
    ]
    for function, loop in loops:
        from hussar.opt.parallel import lower_parallel_for  # few modules need it

        lower_parallel_for(function, loop, context.pool)
    return bool(loops)


def _propagate(function: Function, context: Context) -> bool:
    context.intervals(function)
    return False


def _eliminate_checks(function: Function, context: Context) -> bool:
    context.set_intervals(function, eliminate_checks(function, context.intervals(function)))
    return True


def _reorder_nests(function: Function, context: Context) -> bool:
    if all(loop.innermost for loop in function.loops):
        return False
    from hussar.opt.nests.reorder import reorder_nests  # the first compile need not load it

    return reorder_nests(function, context.intervals(function), context.machine, context.module)


def _transform_nests(function: Function, context: Context) -> bool:
    if all(loop.innermost for loop in function.loops):
        return False
    from hussar.opt.nests.choice import transform_nests  # the first compile need not load it

    return transform_nests(function, context.intervals(function), context.machine)


def _version_loops(function: Function, context: Context) -> bool:
    return version_loops(function, context.intervals(function))


def _narrow_loops(function: Function, context: Context) -> bool:
    return context.machine.vector_bytes > 0 and narrow_loops(function, context.machine)


def _call_routines(module: Module, context: Context) -> bool:
    blocks = [block for function in module.values() for block in function.blocks]
    calls = [v for block in blocks for v in block.values if v.op is ops.APPROXIMATE and v.type.lanes > 1]
    if calls:
        from hussar.opt.maths.routines import call_routines  # few modules need it

        call_routines(module, calls)
    return bool(calls)


def _add_polls(module: Module, context: Context) -> bool:
    return context.polling is not None and add_polls(module, context.polling)


# A comment says why the row below it stands where it does.
PASSES: tuple[FunctionPass | ModulePass, ...] = (
    # Also puts loops in the normal form that every other pass needs.
    ModulePass("inline", _inline, required=True),
    # The passes below know calls, and need not know `parallel_for`.
    ModulePass("lower_parallel", _lower_parallel, required=True),
    FunctionPass("simplify", lambda function, _: simplify(function)),
    # Makes the loop around it innermost.
    FunctionPass("popcount", lambda function, _: recognise_popcount(function), simplify),
    # Needs folded bounds.
    FunctionPass("unroll", lambda function, _: unroll_fully(function), simplify, repeats=True),
    # Before versioning, which gives up on a loop with a call in either arm.
    FunctionPass("unswitch", lambda function, _: unswitch_loops(function), simplify, repeats=True),
    # Before versioning, so that it sees an invariant quotient.
    FunctionPass("divisions", lambda function, _: hoist_divisions(function), simplify),
    # Before the nests, which a flag that an inner loop carries would stop.
    FunctionPass("flags", lambda function, _: remove_flags(function)),
    # After the flags that need no copy of their loop have gone, and before checks are removed.
    FunctionPass("latches", lambda function, _: split_at_latches(function), simplify),
    # Only computes the intervals, which the next four read.
    FunctionPass("propagate", _propagate),
    # Needs equal values numbered. It sharpens the intervals.
    FunctionPass("check_elimination", _eliminate_checks, keeps_analyses=True),
    # Needs the nests as they were written. They stay, for the sizes and overlaps that its test turns away.
    FunctionPass("reorder", _reorder_nests, keeps_analyses=True),
    # Before versioning makes two loops of the inner one.
    FunctionPass("nests", _transform_nests, keeps_analyses=True),
    # After the nests, which want loops whole. Its copies are for versioning.
    FunctionPass("borders", lambda function, _: split_borders(function), simplify),
    # Needs bounds moved out of loops.
    FunctionPass("version", _version_loops),
    # Needs arms without index checks.
    FunctionPass("ifconvert", lambda function, context: convert_branches(function, context.machine)),
    # After the last pass that reads `inside`.
    FunctionPass("simplify_late", lambda function, _: simplify_late(function)),
    # Again, for operands that have lost their checks.
    FunctionPass("divisions_late", lambda f, _: hoist_divisions(f) | share_divisions(f), simplify_late),
    # Again, for the flags that if-conversion has made an `or` of.
    FunctionPass("flags_late", lambda function, _: remove_flags(function), simplify_late, repeats=True),
    # Turns a sum in memory into a reduction, for the vectoriser.
    FunctionPass("scalar_replacement", lambda function, _: replace_loads(function), simplify_late),
    FunctionPass("narrow", _narrow_loops, simplify_late),
    # Needs a body of one block, with the invariants outside of it.
    FunctionPass("vectorise", lambda function, context: vectorise(function, context.machine)),
    # Takes the loops that stayed scalar, as the next one does.
    FunctionPass("promotion", lambda function, _: promote_loads(function), simplify_late),
    FunctionPass("partial_unroll", lambda function, _: unroll_partially(function), simplify_late),
    # After the passes that copy loops, whose work it also tidies.
    FunctionPass("strength", lambda function, context: reduce_strength(function, context.machine), simplify_late),
    # Splits bodies, which the others want whole.
    FunctionPass("cold_paths", lambda function, context: split_cold_paths(function, context.machine)),
    # The routines that it adds need no optimising.
    ModulePass("call_routines", _call_routines, required=True),
    # Last, so that a poll stands in the way of no other pass.
    ModulePass("polls", _add_polls),
)

# Each is shown a function after every pass that may have changed it. The tests add the verifier here.
OBSERVERS: list[Callable[[str, Function], None]] = []


def optimise(module: Module, machine: Machine, polling: Polling | None = None, pool: str | None = None) -> None:
    """Run every pass. Without `polling`, the code cannot be interrupted. Without a `pool`, it has one thread."""
    context = Context(machine, polling, pool)
    for each in PASSES:
        each.apply(module, context)


def optimise_lightly(module: Module, machine: Machine) -> None:
    """Run only the passes that pay in long code that is mostly branches and calls."""
    context = Context(machine)
    for function in module.values():
        clean(function)
    for each in PASSES:
        if each.name in ("simplify", "cold_paths"):
            each.apply(module, context)


def _observe(name: str, function: Function) -> None:
    for observe in OBSERVERS:
        observe(name, function)
