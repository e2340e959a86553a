import pytest

from support.execute import Trial
from support.random_ir import random_program


@pytest.mark.parametrize("first", [0, *[pytest.param(n, marks=pytest.mark.slow_to_emulate) for n in (20, 40)]])
def test_random_programs_match_the_interpreter(first, machine):
    for seed in range(first, first + 20):
        text, calls = random_program(seed)
        trial = Trial(text, "main", calls, machine.target.byte_order)
        machine.check(trial, optimised=False)
        machine.check(trial, optimised=True)
