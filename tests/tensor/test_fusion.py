"""What is fused and what is not, as the graphs that `inspect_ir` prints say."""

import re

import numpy as np
import pytest
from frontend.oracle import agree, define

import hussar
from support.conformance import kernel_cases

HELPERS = """

def scaled(x):
    return 2 * x + 1

def clear(x):
    if len(x):
        x[0] = 0
        return True
    return False
"""
NEW, STACK = "a new array", "an array on the stack"


@pytest.mark.parametrize(
    ("body", "nests"),
    [
        ("t = a + b; u = np.where(t > 3, t, 0); return u * u", [NEW]),
        ("t = scaled(a); u = scaled(t) - b; return (u * u).sum()", ["sum"]),
        ("return ((a + b)[1:][::2] * 2).max()", ["max"]),
        ("return (a[:, None] * b).sum(axis=1)", ["sum along 1"]),
        ("return (np.arange(len(a)) * a)[-1]", []),
        ("a[1:] = a[:-1] * b[1:] + 1", ["assignment"]),
        ("p = np.array([a[0], a[1], 2.0]); q = p * p[::-1]; return q[0] + q[2]", []),
        ("p = np.zeros(4); p[len(a) & 3] = 1; return p.sum()", [STACK, "sum"]),
        # A store stands between the expression and its use.
        ("t = a + b; a[0] = 9; return t.sum()", [NEW, "sum"]),
        ("t = a + b; clear(a); return t.sum()", [NEW, "sum"]),
        ("t = a + b; s = 0.0\n    for i in range(3):\n        s += t.sum(); a[i] = 9\n    return s", [NEW, "sum"]),
        # It is costly, and would be computed more than once.
        ("t = a // b; return t.sum() + t.max()", [NEW, "sum", "max"]),
        ("return ((a // b)[:, None] + b).max()", ["max", NEW]),
    ],
)
def test_loop_nests(body, nests):
    function = define(f"def f(a, b):\n    {body}\n{HELPERS}")
    agree(function, [lambda: (np.arange(7.0), np.arange(1.0, 8.0))])
    compiled = hussar.jit(function)
    compiled(np.ones(7), np.ones(7))
    text = compiled.inspect_ir()
    assert re.findall(r"^# (\w.*):$", text, re.M) == nests
    assert ("heap.allocate" in text) == any(nest in (NEW, "assignment", "sum along 1") for nest in nests)


def test_rosenbrock_allocates_nothing():
    case = kernel_cases()["rosenbrock"]
    compiled = hussar.jit(case.function)
    compiled(*case.arguments(case.small))
    assert "heap.allocate" not in compiled.inspect_ir()
