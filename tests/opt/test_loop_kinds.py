"""Loops that need lanes moved about are vectorised where the target can, and do just what CPython does."""

import numpy as np
import pytest

import hussar
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.frontend.options import Options
from hussar.ir import ops
from hussar.targets import target_named
from hussar.types.typeof import typeof
from support import random_loops
from support.execute_python import Scalar, View, check_kernel, defined

EVERYWHERE, X86, WIDE = ("amd64:v4", "amd64:v3", "arm64"), ("amd64:v4", "amd64:v3"), ("amd64:v4",)

# The dtype, the targets that vectorise it, and the loop's body. `s` starts as `x[0]`, and `k` as 0.
KINDS = {
    "pairs": ("float32", EVERYWHERE, "out[i] = x[2 * i] + x[2 * i + 1]"),
    "every third": ("int16", EVERYWHERE, "out[i] = x[3 * i] * 3"),
    "backward": ("float32", EVERYWHERE, "out[i] = x[n - 1 - i] + x[i]"),
    "channels": ("uint8", EVERYWHERE, "for c in range(3):\n   out[3 * i + c] = x[3 * i + 2 - c]"),
    "complex": ("complex64", EVERYWHERE, "out[i] += x[i] * x[i + 1].conjugate()"),
    "table": ("float64", X86, "out[i] = x[int(x[i] / 9)] / x[i] / (x[i] + 1)"),
    "narrow int": ("float64", EVERYWHERE, "small[i] = int(x[i] * 2.6)"),
    "one narrow int": ("float64", EVERYWHERE, "small[i] = int(out[0] * 2.6)"),
    "check after store": ("float64", EVERYWHERE, "out[i] = 1.0\n  small[i] = int(x[i] * 2.6)"),
    "search": ("float64", EVERYWHERE, "if x[i] > 98:\n   k = i\n   break"),
    "search in a range": ("int32", EVERYWHERE, "if x[i] > 97 and x[i] < 100:\n   k = i\n   break"),
    "first least": ("float64", EVERYWHERE, "if x[i] < s:\n   s, k = x[i], i"),
    "last greatest": ("int32", EVERYWHERE, "if x[i] >= s:\n   s, k = x[i], i"),
    "last match": ("float32", EVERYWHERE, "if x[i] < 9:\n   k = i"),
    "compaction": ("float64", WIDE, "if x[i] > 50:\n   out[k] = x[i]\n   k += 1"),
    "compaction in place": ("uint8", WIDE, "if x[i] != 7:\n   x[k] = x[i]\n   k += 1"),
    "delay": ("float32", EVERYWHERE, "v = x[i]\n  out[i] = v - s\n  s = v"),
    "sum in order": ("float64", X86, "s += math.sqrt(x[i])"),
    "call of C": ("float64", X86, "out[i] = math.atan(math.sqrt(x[i] / 3 + x[i + 1] / 7) / 9) / 3"),
    "checked call of C": ("float64", X86, "s += math.log(math.sqrt(x[i] / 3 + x[i + 1] / 7 - 2) / 9) / (x[i] + 1) / 3"),
    "checked sum": ("int64", EVERYWHERE, "k += int(x[i])"),
    "either test": ("uint8", EVERYWHERE, "if x[i] == 67 or x[i] == 71 or x[i] < 9:\n   k += 1"),
    "both tests": ("int16", EVERYWHERE, "if x[i] > 9 and x[i + 1] < 70:\n   out[i] = 1\n  else:\n   out[i] = x[i]"),
    "wrapping": ("float64", EVERYWHERE, "out[i] = x[(i + 1) % n] - x[i - 1] + x[(i - 2 + n) % n]"),
    "clamping": ("float32", EVERYWHERE, "out[i] = x[min(i + 2, n - 1)] - x[max(i - 1, 0)]"),
    "first and last": ("float64", EVERYWHERE, "out[i] = 0.0 if i == 0 or i == n - 1 else x[i - 1] + x[i + 1]"),
    "ratio of ints": ("float64", WIDE, "out[i] = x[i] * (i / n)"),
    "mean of bytes": ("uint8", X86, "out[i] = (int(x[i]) * 250 + int(x[i + 1]) * 5) // 255"),
    "cells": ("int32", EVERYWHERE, "out[0] += x[i]\n  out[1] += x[i] * x[i]"),
}


def source_of(name):
    return f"def kernel(x, out, small, n):\n s, k = x[0], 0\n for i in range(n):\n  {KINDS[name][2]}\n return s, k\n"


def call(name, n, overlap=None):
    """Each array ends at a guard page, and `x` is no longer than the loop needs."""
    dtype, _, body = KINDS[name]
    length = 3 * n - 2 * (name == "every third") if "3 * i" in body else 2 * n if "2 * i" in body else n + 1
    numbers = [(37 * k + 11) % 97 for k in range(61)] + [99] * (n % 2)
    views = [
        View(dtype, (max(length, 12),), (1,), 0, True, 0, numbers),
        View(dtype, (max(length, 12),), (1,), int(overlap is None), True, overlap or 0, numbers),
        View("uint8", (n,), (1,), 2, True, 0, [0]),
    ]
    return [*views, Scalar("int", n)]


@pytest.mark.parametrize("name", KINDS)
def test_kind_is_vectorised(name):
    function, types = defined(source_of(name), "<kind>"), [typeof(arg.make()) for arg in call(name, 8)]
    for target in KINDS[name][1]:
        program = optimised(function, types, Options(), CpuBackend(target_named(target)))
        assert any(value.type.lanes > 1 for value in program.module[program.entry].values()), target


@pytest.mark.parametrize("name", KINDS)
def test_kind_is_exact_at_any_length_and_overlap(name):
    calls = [call(name, n) for n in (0, 5, 8, 16, 31, 64, 65, 150, 301)]
    check_kernel(source_of(name), calls + [call(name, 70, overlap) for overlap in (0, 8, 24, 128)])


@pytest.mark.parametrize("seed", range(len(random_loops.KINDS)))
def test_random_loops(seed):
    check_kernel(*random_loops.random_loop(seed))


@pytest.mark.parametrize("width", [7, 1, -1, -3, 0])
def test_a_remainder_beside_its_quotient(width):
    source = "def kernel(out, w):\n for k in range(-9, len(out) - 9):\n  out[k] = k // w * 100 + k % w\n"
    check_kernel(source, [[View("int64", (20,), (1,), 0, True, 0, [0]), Scalar("int", width)]])


def test_a_sweep_that_branches_on_its_counter():
    source = "def kernel(u, k):\n for i in range(1, len(u)):\n  if i % 2 == k:\n   u[i] = 0.5 * u[i - 1] + u[i]\n"
    args = [View("float64", (20,), (1,), 0, True, 0, [1.0, 2.0, 5.0]), Scalar("int", 1)]
    check_kernel(source, [args])
    types, backend = [typeof(arg.make()) for arg in args], CpuBackend(target_named("amd64:v3"))
    program = optimised(defined(source, "<sweep>"), types, Options(), backend)
    assert all(value.op is not ops.SELECT for value in program.module[program.entry].values())


def test_a_copy_into_an_array_whose_order_is_chosen_at_run_time():
    stacked = hussar.jit(lambda a, b: np.stack((a, b)))
    a = np.arange(1600, dtype=np.float32).reshape(40, 40)
    for part in (a[1:-1, 1:-1], a.T[1:-1, 1:-1]):
        ours, numpys = stacked(part, part[::-1]), np.stack((part, part[::-1]))
        assert np.array_equal(ours, numpys) and ours.strides == numpys.strides
    assert "ymm" in stacked.inspect_asm(target="amd64:v3")


def test_an_array_of_any_layout_has_a_contiguous_version():
    @hussar.jit("(c16[:], f8[:, :], f8[:])")
    def scale(z, m, x):
        for i in range(len(x)):
            z[i] *= 1j
        for i in range(len(x)):
            m[1, i] += x[i]

    assert str(scale.explain(target="amd64:v3")).count(" vectorised, ") == 2
    for step in (1, 2, -1):
        z, m, x = np.arange(80) + 2j, np.ones((2, 80)), np.arange(80.0)
        scale(z[::step], m[:, ::step], x[::step])
        assert np.array_equal(z[::step], (x[::step] + 2j) * 1j)
        assert np.array_equal(m[1, ::step], x[::step] + 1)


@pytest.mark.parametrize("x", [0.5, -0.5, -3.5, 3.99, 4.0, -4.5, -5.0, -(2.0**63), float("nan"), float("inf")])
def test_a_float_as_an_index(x):
    source = "def kernel(t, x):\n s = 0\n for v in x:\n  s += t[int(v)]\n  t[0] = int(v) >> 60\n return s\n"
    views = [
        View("int64", (4,), (1,), 0, True, 0, [1, 20, 300, 4000]),
        View("float64", (2,), (1,), 1, True, 0, [1.5, x]),
    ]
    check_kernel(source, [views])
