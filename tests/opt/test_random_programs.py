import pytest

from hussar.targets import target_named
from support.execute import Trial
from support.random_ir import random_program


@pytest.mark.parametrize("first", [1000, 1025])
def test_optimised_programs_mean_the_same(first):
    """The interpreter also notices an access outside of memory, and a false `inside`."""
    for seed in range(first, first + 25):
        text, calls = random_program(seed)
        Trial(text, "main", calls).check_optimised(target_named("amd64:v3"))
