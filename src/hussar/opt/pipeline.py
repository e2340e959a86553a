"""The optimiser from top to bottom."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from hussar.ir.function import Function, Module
from hussar.opt.carry import carry_loads
from hussar.opt.clean import clean
from hussar.opt.ifconvert import convert_branches
from hussar.opt.inline import inline
from hussar.opt.machine import Machine
from hussar.opt.prove import prove
from hussar.opt.simplify import simplify, simplify_late
from hussar.opt.strength import reduce_strength
from hussar.opt.vector.build import vectorise
from hussar.opt.version import version_loops


class Pass(NamedTuple):
    name: str
    run: Callable[[Function, Machine], object]
    only_for_loops: bool = False
    leaves_flow: bool = False  # whether the next pass can do without `clean`


def _prove_and_version(function: Function, machine: Machine) -> None:
    intervals = prove(function)
    if function.loops:
        clean(function)
        version_loops(function, intervals)


# The order matters as the comments say.
PASSES = (
    Pass("simplify", lambda function, machine: simplify(function)),
    Pass("version", _prove_and_version),  # needs equal values numbered, and bounds moved out of loops
    Pass("ifconvert", convert_branches, only_for_loops=True),  # needs arms without index checks
    Pass("late", lambda function, machine: simplify_late(function)),  # after the last pass that reads `inside`
    Pass("vectorise", vectorise, only_for_loops=True),  # needs one block, and what does not vary outside of it
    Pass("carry", lambda function, machine: carry_loads(function), only_for_loops=True),  # would hinder vectors
    Pass("strength", reduce_strength, only_for_loops=True, leaves_flow=True),
    Pass("tidy", lambda function, machine: simplify_late(function), only_for_loops=True),
)

# Each is shown the function after every pass. The tests add the verifier here.
OBSERVERS: list[Callable[[str, Function], None]] = []


def optimise(module: Module, machine: Machine) -> None:
    inline(module)
    for function in module.values():
        clean(function)
        for name, run, only_for_loops, leaves_flow in PASSES:
            if function.loops or not only_for_loops:
                run(function, machine)
                if not leaves_flow:
                    clean(function)
                for observe in OBSERVERS:
                    observe(name, function)
