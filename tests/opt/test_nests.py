"""Outer iterations that are done together give the bits, writes and errors of iterations that are done one by one."""

import math

import numpy as np
import pytest

import hussar
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.frontend.options import Options
from hussar.ir import ops
from hussar.targets import NAMES, target_named
from hussar.types.typeof import typeof
from support.execute_python import Scalar, View, check_kernel
from support.random_nests import random_nest


def columns(a, x, out):
    for i in range(len(out)):
        total = 0.0
        for k in range(len(x)):
            total += a[k, i] * x[k]
        out[i] = total


def rows(a, x, out):
    for i in range(len(out)):
        total = 0.0
        for k in range(len(x)):
            total += a[i, k] * x[k]
        out[i] = total


def pairs(a, x, out):
    for i in range(len(out)):
        total = 0.0
        for k in range(len(x)):
            total += math.sqrt(a[i, 1] - x[k])
        out[i] = total


def updates(a, x, out):
    for k in range(len(x)):
        for i in range(len(out)):
            out[i] += a[k, i] * x[k]


def weighted(a, x, out):
    for i in range(len(out)):
        total = 0.0
        for k in range(len(a)):
            for j in range(len(x)):
                total += a[k, i] * x[j]
        out[i] = total


def arguments(size=37, spare=0):
    rng = np.random.default_rng(0)
    return rng.random((size, size)) + 1, rng.random(size), rng.random(size + spare)


def sums_per_iteration(function, target):
    """The most float additions that any innermost loop makes, lanes counted; and those loops."""
    program = optimised(function, list(map(typeof, arguments())), Options(), CpuBackend(target_named(target)))
    loops = [loop for loop in program.module[program.entry].loops if loop.innermost]
    bodies = [[value for block in loop.blocks for value in block.values] for loop in loops]
    return max(sum(value.type.lanes for value in body if value.op is ops.FADD) for body in bodies), bodies


@pytest.mark.parametrize("target", ["amd64:v3", *NAMES[1:]])
def test_chains_run_side_by_side(target):
    lanes = target_named(target).vector_bytes // 8
    assert sums_per_iteration(columns, target)[0] == sums_per_iteration(pairs, target)[0] == 4 * lanes
    assert sums_per_iteration(rows, target)[0] == 4


@pytest.mark.parametrize("target", ["amd64:v3", "amd64:v4", *NAMES[1:]])
def test_a_load_that_the_innermost_loop_does_not_change(target):
    sums, bodies = sums_per_iteration(weighted, target)
    assert sums >= target_named(target).vector_bytes // 8
    assert not any(value.op is ops.SELECT for body in bodies for value in body)


def test_a_row_is_stored_once_for_four_updates():
    def count(body, op):
        return sum(value.op is op and (value.args[-1].type.lanes > 1) for value in body)

    bodies = sums_per_iteration(updates, "amd64:v3")[1]
    assert any(count(body, ops.FADD) == 4 * count(body, ops.STORE) > 0 for body in bodies)


def outcome(function, args):
    try:
        function(*args)
    except (IndexError, ValueError) as error:
        return type(error), [arg.tobytes() for arg in args]
    return None, [arg.tobytes() for arg in args]


def hazards():
    for size in (0, 3, 4, 15, 16, 17, 37):
        yield arguments(size)
    yield arguments(spare=1)
    a, x, out = arguments()
    yield a, x, x
    for row in (0, 20, 36):
        a, x, out = arguments()
        yield a, x, a[row]
        a, x, out = arguments()
        a[row, 1] = 0
        yield a, x, out
    whole = np.linspace(0, 1, 80)
    yield arguments()[0], whole[36:73], whole[:37]
    whole = np.linspace(0, 1, 80)
    yield arguments()[0], whole[:37], whole[36:73]


@pytest.mark.parametrize("function", [columns, rows, pairs, updates, weighted])
def test_overlaps_errors_and_last_iterations(function):
    compiled = hussar.jit(function)
    for theirs, ours in zip(hazards(), hazards(), strict=True):
        assert outcome(compiled, ours) == outcome(function, theirs)


@pytest.mark.parametrize("seed", range(30))
def test_random_nests(seed):
    check_kernel(*random_nest(seed))


def nest(condition, start, step, end="out[i] = t"):
    inner = f"for k in range(m):\n   {step}"
    return f"for i in range(n):\n if {condition}:\n  t = 0.0\n  {start}\n  {inner}\n  {end}"


@pytest.mark.parametrize(
    "body",
    [
        # Each of these views is in bounds only where the program makes it.
        nest("i >= 40", "w = x[i - 40 :]", "t += w[0] * a[0, k]"),
        "for i in range(n):\n if (i >= 40) & (out[i] > 0):\n  out[i] = x[i - 40 :][0]",
        "t = x[0]\nfor i in range(n):\n t += np.broadcast_to(x[n:], (9,))[8]\nreturn t",
        "t, w = x[0], x[:, None]\nfor i in range(n):\n t += w[n:].squeeze(0)[0]\nreturn t",
        # A branch that is the same in every lane.
        nest("m", "t = x[i]", "if k & 1:\n    t *= x[i]"),
        # A result that is a bool, and none at all.
        nest("m", "odd = False", "t += x[i] * a[0, k]; odd = not odd", "out[i] = t + odd"),
        nest("m", "pass", "t = 0.0\n   for j in range(k):\n    t += x[i] * a[k, j]\n   math.sqrt(t)", "pass"),
    ],
)
def test_hazards_of_running_ahead(body):
    def call(at_end):
        shapes = [((9, 9), (9, 1)), ((48,), (1,)), ((48,), (1,))]
        views = [View("float64", *shape, number, at_end, 0, [1.5, 2.25, 7]) for number, shape in enumerate(shapes)]
        return [*views, Scalar("int", 48), Scalar("int", 5)]

    check_kernel("def kernel(a, x, out, n, m):\n " + body.replace("\n", "\n "), [call(False), call(True)])


def halvings(c, out, limit):
    for i in range(len(c)):
        x, steps = c[i], 0
        while x != 1.0:  # which does not end for a zero
            x, steps = x * 0.5 if x > 2 else 1.0 if x else x, steps + 1
        out[i] = steps + math.sqrt(limit - i)


@pytest.mark.parametrize("inner", ["for k in range(3):\n   t += x[i] * t", "while t < 900:\n   t += v * t"])
def test_the_last_fill_ends_with_its_array(inner):
    source = f"def kernel(x, out):\n for i in range(len(x)):\n  t, v = x[0], x[i]\n  {inner}\n  out[i] = t\n"
    check_kernel(source, [[View("float64", (37,), (1,), number, True, 0, [1.5, 2.25, 7]) for number in range(2)]])


def orbits(c, out, limit):
    for i in range(len(c)):
        z, start, steps = 0.0, c[i], 0
        while steps < limit and abs(z) < 2:
            z = z * z + start + 0 * math.sqrt(start + 1.5)
            steps += 1
        out[i] = steps + z


@pytest.mark.parametrize("target", ["amd64:v3", "amd64:v4"])
@pytest.mark.parametrize("function", [orbits, halvings])
def test_inner_loops_with_paths_of_their_own_run_in_lanes(function, target):
    types = list(map(typeof, (np.ones(1), np.ones(1), 1)))
    program = optimised(function, types, Options(), CpuBackend(target_named(target)))
    assert any(value.op is ops.FMUL and value.type.lanes > 1 for value in program.module[program.entry].values())


@pytest.mark.parametrize("lowest", [-1.4, -1.9])
def test_lanes_stop_where_their_iterations_leave_or_raise(lowest):
    compiled = hussar.jit(orbits)
    for size in (5, 16, 17, 300):
        ours, theirs = ((np.linspace(1, lowest, size), np.zeros(size), np.array(50)) for _ in range(2))
        assert outcome(lambda c, out, _: compiled(c, out, 50), ours) == outcome(
            lambda c, out, _: orbits(c, out, 50), theirs
        )


def test_an_iteration_that_is_never_reached_need_not_end():
    c, out = np.full(20, 1000.0), np.zeros(20)
    c[9] = 0.0
    with pytest.raises(ValueError, match=r"math domain|nonnegative"):
        hussar.jit(halvings)(c, out, 3)
    assert out[3] == 10 and not out[4:].any()
