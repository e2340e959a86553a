"""What the optimiser makes of Python loops, and that it changes no result."""

import itertools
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
from support.random_python import DTYPES, random_kernel


def inner_loops(function, *args, target="amd64:v3", fastmath=False):
    """The values of each innermost loop."""
    program = optimised(function, list(map(typeof, args)), Options(fastmath=fastmath), CpuBackend(target_named(target)))
    loops = [loop for loop in program.module[program.entry].loops if loop.innermost]
    return [[value for block in loop.blocks for value in block.values] for loop in loops]


def is_vectorised(*args, **options):
    return any(value.type.lanes > 1 for loop in inner_loops(*args, **options) for value in loop)


def agrees(function, *args):
    copies = [[arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args] for _ in range(2)]
    with np.errstate(all="ignore"):
        expected, got = (
            repr([f(*given), *given]) for f, given in zip((function, hussar.jit(function)), copies, strict=True)
        )
    return got == expected


def numbers(dtype, count=203, seed=0):
    return np.random.default_rng(seed).integers(0, 2 if dtype == "bool_" else 100, count).astype(getattr(np, dtype))


def stencil(a, out):
    for i in range(1, len(a) - 1):
        out[i] = a[i - 1] + a[i] * a[i + 1]


def clip(a, out):
    for i in range(len(a)):
        if a[i] < 10:
            out[i] = 10
        elif a[i] > 90:
            out[i] = 90
        else:
            out[i] = a[i]


def backward(a, out):
    for i in reversed(range(len(a))):
        out[i] = max(a[i], out[i])


def largest(a, out):
    best = a[0]
    for x in a:
        if x > best:
            best = x
    return best


def count_equal(a, b):
    count = 0
    for x, y in zip(a, b):  # noqa: B905
        if x == y:
            count += 1
    return count


def average(a, out):
    for i in range(len(a)):
        out[i] = (int(a[i]) + int(out[i]) + 1) // 2


def distance(a, b):
    total = 0
    for i in range(len(a)):
        total += abs(int(a[i]) - int(b[i]))
    return total


def copy_where(a, out):
    for i in range(len(a)):
        if a[i] > 50:
            out[i] = a[i]


def roots(a, out):
    for i in range(len(a)):
        out[i] = math.sqrt(a[i])


def dot(a, b):
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


def dot_into_first(a, out):
    for i in range(len(a)):
        out[0] += a[i] * a[i]


def running_sum(a, out):
    for i in range(1, len(a)):
        out[i] = out[i - 1] + a[i]


VECTOR_LOOPS = [
    *((kernel, dtype) for kernel in (stencil, backward, count_equal) for dtype in DTYPES),
    *((kernel, dtype) for kernel in (clip, largest) for dtype in DTYPES[:-1]),
    *[(average, "uint8"), (distance, "int16"), (copy_where, "float32"), (roots, "float64"), (dot_into_first, "int32")],
]


@pytest.mark.parametrize(("kernel", "dtype"), VECTOR_LOOPS)
def test_loops_are_vectorised_and_exact(kernel, dtype):
    args = numbers(dtype), numbers(dtype, seed=1)
    assert is_vectorised(kernel, *args)
    assert agrees(kernel, *args)


@pytest.mark.parametrize("target", NAMES)
@pytest.mark.parametrize(
    ("kernel", "dtype"), [(stencil, "float64"), (clip, "uint8"), (largest, "int32"), (dot, "float32")]
)
def test_every_target_has_vector_loops(kernel, dtype, target):
    assert is_vectorised(kernel, numbers(dtype), numbers(dtype), target=target, fastmath=True)


def test_what_depends_on_the_order_stays_scalar():
    args = numbers("float64"), numbers("float64")
    assert not is_vectorised(dot, *args)
    assert not is_vectorised(running_sum, *args, fastmath=True)
    assert not is_vectorised(stencil, *args, target="amd64:v1")


def largest_or_nan(a, out):
    best = a[0]
    for x in a:
        best = x if (x > best) | (x != x) else best
    return best


@pytest.mark.parametrize("kernel", [largest, largest_or_nan])
def test_the_first_of_two_zeros_is_the_maximum(kernel):
    compiled, a = hussar.jit(kernel), np.empty(43)
    assert is_vectorised(kernel, a, a)
    for places in itertools.permutations(range(len(a)), 2):
        for pair in ((0.0, -0.0), (-0.0, -0.0), (math.nan, 1.0)):
            a[:] = -1
            a[list(places)] = pair
            assert repr(float(compiled(a, a))) == repr(float(kernel(a, a)))


def test_a_failing_lane_leaves_the_stores_before_it():
    a, out = numbers("float64"), np.zeros(203)
    a[101] = -1
    with pytest.raises(ValueError, match=r"math domain error|nonnegative"):
        hussar.jit(roots)(a, out)
    assert out.tolist() == [*np.sqrt(a[:101]), *[0] * 102]


def test_provable_checks_leave_no_second_loop():
    def smooth(grid):
        for i in range(1, grid.shape[0] - 1):
            for j in range(1, grid.shape[1] - 1):
                grid[i, j] = (grid[i - 1, j] + grid[i + 1, j] + grid[i, j - 1] + grid[i, j + 1]) / 4

    (loop,) = inner_loops(smooth, np.zeros((3, 3)))
    assert not any(value.op.exits or value.op is ops.MUL for value in loop)
    assert sum(value.op is ops.LOAD for value in loop) == 3


@pytest.mark.parametrize("first", [0, 50])
def test_random_kernels_agree_with_cpython(first):
    for seed in range(first, first + 50):
        check_kernel(*random_kernel(seed))


def ring(a, out, n, k):
    for i in range(len(out)):
        out[i] = a[(i + 1) % n] - a[(i - 2) % n] + k // n + (i - k) // n + (k - i) % n


@pytest.mark.parametrize("n", [1, 2, 9, 12, -1, -5, -12])
@pytest.mark.parametrize("k", [0, 5, -7])
def test_divisions_in_a_loop_round_down(n, k):
    assert agrees(ring, numbers("int64", 12), numbers("int64", 12), n, k)


def test_a_division_that_never_runs_does_not_trap_before_its_loop():
    def guarded(a, x, y):
        for i in range(len(a)):
            if a[i] > 1000:
                a[i] = x // y + x % y

    assert agrees(guarded, numbers("int64"), 1, 0) and agrees(guarded, numbers("int64"), -(2**63), -1)
    assert not any(v.op in ops.DIVISIONS for loop in inner_loops(guarded, numbers("int64"), 1, 1) for v in loop)


def test_checks_that_were_moved_to_a_cold_block_still_fail_exactly():
    source = """def kernel(a, out, k):
    for i in range(len(out)):
        k = k // 2 if k % 2 == 0 else 3 * k + 1
        out[i] = k + int(a[i])
"""
    edge = (2**63 - 2) // 3
    pairs = [(0.0, k) for k in (7, edge - 1, edge + 1, 2**62, 2**61 + 1, -edge - 1, -edge - 3)]
    pairs += [(x, 0) for x in (2.0**63, -(2.0**63), 2.0**63 - 1024, -(2.0**63) - 2048, math.nan)]
    out = View("int64", (1,), (1,), 0, False, 0, [0])
    check_kernel(
        source, [[out._replace(dtype="float64", buffer=1, numbers=[x]), out, Scalar("int", k)] for x, k in pairs]
    )


def compass(a):
    out = np.empty(len(a), np.float32)
    for i in range(len(a)):
        angle = math.atan2(a[i] - 50, a[i] - 30) * 57
        if angle < 0:
            out[i] = 90 - angle
        elif angle > 90:
            out[i] = 450 - angle
        else:
            out[i] = angle
    return out


def kahan(a):
    total = error = count = 0.0
    for value in a:
        if not math.isnan(value):
            term = value - error
            following = total + term
            total, error, count = following, following - total - term, count + 1
    return total / count


def test_a_choice_of_what_to_store_needs_no_branch_in_a_scalar_loop():
    a = numbers("float64")
    assert agrees(compass, a)
    assert [[value.op for value in loop].count(ops.STORE) for loop in inner_loops(compass, a)] == [1]


def test_a_branch_stays_around_updates_that_no_vector_loop_would_take():
    a = np.where(numbers("float64") < 9, np.nan, numbers("float64") / 7)
    assert agrees(kahan, a)
    assert not any(value.op is ops.SELECT for loop in inner_loops(kahan, a) for value in loop)


def is_missing(value):
    return not (value <= 0 or value > 0)


def count_present(a):
    count = 0
    for value in a:
        count += not is_missing(value)
    return count


def test_two_comparisons_with_zero_become_one_test_for_nan():
    a = np.array([0.0, -0.0, np.nan, -1, np.inf] * 9)
    assert agrees(count_present, a)
    assert not any(value.op in (ops.FLT, ops.FLE) for loop in inner_loops(count_present, a) for value in loop)


def blend(a, b, out):
    for i in range(len(a)):
        x, y = a[i] / 3 / 5 / 7 / 9 / 11, b[i] / 3 / 5 / 7 / 9 / 11
        out[i] = (x / y / 3 / 5 + y / x / 3 / 5) if x > y else 0.0


def test_a_long_arm_is_computed_in_vectors_if_the_rest_of_the_body_is_longer():
    args = numbers("float64"), numbers("float64", seed=1), numbers("float64")
    assert is_vectorised(blend, *args) and agrees(blend, *args)
