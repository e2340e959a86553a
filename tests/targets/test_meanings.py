"""The meanings of machine ops give what the IR interpreter gives, on programs that other tests run on the CPU."""

import importlib

import pytest

from hussar import targets
from hussar.codegen.machine import MachineOp, Mode
from support.execute import Trial
from support.machine_interpreter import meanings_of
from support.machines import LEVELS
from support.op_loops import OPS, trials
from support.random_ir import random_program


@pytest.mark.parametrize("name", targets.NAMES)
def test_every_machine_op_has_a_meaning(name):
    table = vars(importlib.import_module(f"hussar.targets.{name}.ops"))
    meanings = meanings_of(targets.target_named(name))
    assert [key for key, op in table.items() if isinstance(op, MachineOp | Mode) and op not in meanings] == []


@pytest.mark.parametrize("level", LEVELS)
def test_meanings_agree_with_the_ir(level):
    target, used = targets.target_named(level), set()
    for op in OPS:
        for trial in trials(op, target.byte_order, constants=0):
            trial.check_meanings(target, True, used)
    for seed in range(40):
        text, calls = random_program(seed)
        if text.count("function @") == 1:
            Trial(text, "main", calls, target.byte_order).check_meanings(target, True, used)
    assert used
