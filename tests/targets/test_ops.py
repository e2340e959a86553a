"""Every op at every width, on each level of each target: as scalar code, and in a loop that may be vectorised."""

import pytest

from support.op_loops import OPS, trials


@pytest.mark.slow_to_emulate
@pytest.mark.parametrize("op", OPS, ids=str)
def test_op_matches_its_meaning(op, machine):
    for trial in trials(op, machine.target, constants=1):
        machine.check(trial, optimised=False)
        machine.check(trial, optimised=True)
