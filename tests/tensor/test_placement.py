"""Branches that merge, and small arrays that stay in the frame while a loop carries them."""

import numpy as np
import pytest
from frontend.oracle import agree, define

import hussar

BRANCHES = """
def f(a, b, c):
    if c > 0:
        t = a + b
    else:
        t = a - b
    if c > 0:
        u = t * 2
    else:
        u = t * 3
    if c > 0:
        return u.sum()
    return u.max()
"""


def test_expressions_fuse_across_branches_on_one_condition():
    function = define(BRANCHES)
    agree(function, [(np.arange(5.0), np.ones(5), c) for c in (0, 1)])
    compiled = hussar.jit(function)
    compiled(np.ones(3), np.ones(3), 1)
    assert "allocate" not in compiled.inspect_ir()


@pytest.mark.parametrize("change", ["c = 0", "flag[0] = 0"])
def test_a_condition_that_changes_is_tested_again(change):
    test = change.partition("[")[0].partition(" ")[0]
    source = f"def f(c, flag):\n r = 0\n if {test}:\n  r += 1\n  {change}\n if {test}:\n  r += 10\n return r"
    agree(define(source), [lambda: (1, np.ones(1))])


CARRIED = "def f(s, n):\n old = s\n for _ in range(n):\n  {}\n return {}"
STEP = "s = s[::-1] * np.array([1.0, 2.0, 3.0]) + 1"


@pytest.mark.parametrize("body", [STEP, f"old = s; {STEP}", f"old = s[::-1]; {STEP}; s[0] += old[0]"])
@pytest.mark.parametrize("result", ["s", "s, old", "s[1:], 1", "s, s", "s.sum()"])
def test_a_small_array_is_carried_round_a_loop(body, result):
    agree(define(CARRIED.format(body, result)), [lambda n=n: (np.ones(3), n) for n in range(4)])


def test_a_carried_array_is_allocated_only_to_be_returned():
    compiled = hussar.jit(define(CARRIED.format(STEP, "s")))
    first, second = compiled(np.ones(3), 2), compiled(np.zeros(3), 2)
    assert first.tolist() == [5, 7, 7] and second.tolist() == [2, 3, 4]
    assert "# a new array" not in compiled.inspect_ir()
    assert hussar.jit(define(CARRIED.format(STEP, "s.sum()")))(np.ones(3), 2) == 19
