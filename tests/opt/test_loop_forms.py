"""Loops that change their form: unswitched, replaced by a count of ones, or vectorised with their overflow checks."""

import pytest

from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.frontend.options import Options
from hussar.targets import target_named
from hussar.types.typeof import typeof
from support.execute_python import Scalar, View, check_kernel, defined

HIGHEST, LOWEST = 2**63 - 1, -(2**63)


def kernel(body):
    return "def kernel(a, out, k):\n " + body.replace("\n", "\n ")


def call(dtype, numbers, k, length=43):
    views = [View(dtype, (size,), (1,), n, True, 0, numbers) for n, size in enumerate((43, length))]
    return [*views, Scalar("int", k)]


def loops_of(source, arguments):
    types = [typeof(each.make()) for each in arguments]
    program = optimised(defined(source, "<kernel>"), types, Options(), CpuBackend(target_named("amd64:v3")))
    return program.module[program.entry].loops


def has_vectors(source, arguments):
    blocks = [block for loop in loops_of(source, arguments) for block in loop.blocks]
    return any(value.type.lanes > 1 for block in blocks for value in block.values)


def test_an_arm_is_vectorised_whatever_the_other_does():
    source = kernel(
        "t = 0\nfor i in range(len(a)):\n if k & 1:\n  out[i] = a[i] * 2\n else:\n  out[i] = math.sin(a[i])\n"
        " if k > 1:\n  t += i * i - k\nreturn t"
    )
    calls = [call("float64", [0.5, -3.0], k, length) for k in range(4) for length in (43, 20)]
    assert has_vectors(source, calls[0])
    check_kernel(source, calls)


@pytest.mark.parametrize(
    ("dtype", "start", "test", "replaced"),
    [
        ("int64", "a[i]", "x", True),
        ("int64", "int(a[i])", "x", True),
        ("int64", "int(a[i])", "x > 0", True),
        ("int8", "a[i]", "x != 0", True),
        ("int8", "a[i]", "not x <= 0", True),
        ("int8", "np.uint8(a[i])", "x > 0", True),
        ("int64", "a[i]", "x > 1", False),
    ],
)
def test_counting_ones(dtype, start, test, replaced):
    counting = f"x, n = {start}, k\n while {test}:\n  x &= x - 1\n  n += 3"
    source = kernel(f"for i in range(len(a)):\n {counting}\n out[i] = (n ^ int(x)) & 127")
    top = HIGHEST if dtype == "int64" else 127
    rows = [0, 1, 6, top, 85], [5] * 30 + [-1, -top - 1, -6]
    calls = [call(dtype, row, k) for row in rows for k in (0, HIGHEST - 20)]
    assert all(loop.innermost for loop in loops_of(source, calls[0])) == replaced
    check_kernel(source, calls)


@pytest.mark.parametrize("expression", ["x + k", "x - k", "k - x", "x * k", "x * x", "x * 1000", "x * -4"])
def test_overflow_in_one_lane(expression):
    source = kernel(f"for i in range(len(a)):\n x = int(a[i])\n out[i] = {expression}")
    limits = [2**31, 2**32, 3037000500, HIGHEST // 1000 + 1, 2**61, HIGHEST]
    edges = [edge for limit in limits for edge in (limit, limit - 1, -limit, -limit - 1)]
    calls = [call("int64", [3, -2] * 6 + [edge], k) for edge in edges for k in (1, -1, 2**31 - 1, 2**32, LOWEST)]
    assert has_vectors(source, calls[0])
    check_kernel(source, calls)
