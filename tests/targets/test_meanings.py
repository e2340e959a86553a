"""The meanings of machine ops, on which the proofs of the lowering rules rest, against the CPU and the IR."""

import importlib

import pytest

from hussar import targets
from hussar.codegen.machine import MachineOp, Mode
from support import rule_programs
from support.execute import Trial
from support.machine_interpreter import meanings_of
from support.random_ir import random_program


def machine_ops(target):
    table = vars(importlib.import_module(f"hussar.targets.{target.name}.ops"))
    return {key: op for key, op in table.items() if isinstance(op, MachineOp | Mode)}


@pytest.mark.parametrize("name", targets.NAMES)
def test_every_machine_op_has_a_meaning(name):
    target = targets.target_named(name)
    assert [key for key, op in machine_ops(target).items() if op not in meanings_of(target)] == []


@pytest.mark.everywhere
def test_the_instructions_of_every_rule_do_what_their_meanings_say(machine):
    target, used = machine.target, set()
    for trial, fast in rule_programs.trials(target):
        if fast:  # the IR leaves open how these round
            trial.expected = trial.meant(target, False, used)
        else:
            trial.check_meanings(target, False, used)
        machine.check(trial, optimised=False)
    for seed in range(12):  # these have indexed addresses
        text, calls = random_program(seed)
        if text.count("function @") == 1:
            Trial(text, "main", calls, target.byte_order).check_meanings(target, True, used)
    if target.features == targets.target_named(target.name).features:
        older = {
            "amd64": {"SHIFT_BY_CL", "ALL_LANES", "MASKED_STORE", "NARROW", "PERMUTE_AND_BLEND", "SHUFFLE_BYTES"},
            "s390x": {"CHECKED_PRODUCT"},
        }.get(target.name, set())
        assert {key for key, op in machine_ops(target).items() if op not in used} <= older
