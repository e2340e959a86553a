"""Functions up to the stated limits compile, and those beyond are refused with their place."""

import numpy as np
import pytest
from frontend.oracle import define

import hussar


def body(*lines):
    return define("\n    ".join(["def f(n):", *lines, ""]))


def chain_of_calls(depth):
    callees = [f"def g{k + 1}(n): return g{k}(n) + 1" for k in range(depth)]
    return define("\n".join(["def g0(n): return n", *callees, f"def f(n): return g{depth}(n)", ""]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        pytest.param(
            lambda: body(*["n += 1"] * 50_000, "return n"), "more than 50,000 lines", marks=pytest.mark.everywhere
        ),
        (lambda: body("t = (n,)", *["t = t + t"] * 40), "more than 10,000 items"),
        (lambda: body("t = n", *["t = (t, t)"] * 40, "return t"), "more than 10,000 items"),
        (lambda: body("return (n,) * 10**15"), "more than 10,000 items"),
        (lambda: body("t = n", *["t = (t,)"] * 65, "return t"), "nested more than 64 deep"),
        (lambda: body(f"return {'-' * 900}n"), "nested too deeply"),
        (lambda: chain_of_calls(500), "nested too deeply"),
    ],
)
def test_beyond_a_limit(make, message):
    with pytest.raises(hussar.CompileError, match=message) as caught:
        hussar.jit(make())(1)
    assert caught.value.excerpts[0].function == "f"


@pytest.mark.parametrize(
    "make",
    [
        lambda: body("t = (n,) * 10_000", "return t[9_999]"),
        lambda: body("t = n", *["t = (t,)"] * 64, "return t"),
        lambda: body(*[f"{' ' * k}for i{k} in range(n):" for k in range(19)], f"{' ' * 19}m = i18", "return m"),
        lambda: body(*[f"{' ' * k}if n > {-k}:" for k in range(97)], f"{' ' * 97}n += 1", "return n"),
        lambda: body(f"return {'abs(1 - ' * 150}n{')' * 150}"),
        lambda: chain_of_calls(64),
    ],
)
def test_within_the_limits(make):
    f = make()
    assert hussar.jit(f)(1) == f(1)


def test_many_values_live_across_branches_loops_and_calls():
    lines = [f"v{k} = x[{k % 8}] * {k}.5" for k in range(100)]
    for k in range(0, 100, 5):
        lines += [
            f"if s > v{k}:",
            f"    s = math.cos(s) + v{k + 1}",
            "for i in range(len(x)):",
            f"    s += x[i] * v{k}",
        ]
    f = define("\n    ".join(["def f(x, s):", *lines, *[f"s += v{k}" for k in range(0, 100, 2)], "return s\n"]))
    x = np.linspace(0, 1, 8)
    assert hussar.jit(f)(x, 0.25) == f(x, 0.25)
