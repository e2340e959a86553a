"""Nests that are blocked, interchanged or cut into strips give the bits, writes and errors of the loops as written."""

from itertools import permutations

import numpy as np
import pytest

import hussar
from hussar.driver.backends import CpuBackend
from hussar.driver.compiler import optimised
from hussar.frontend.options import Options
from hussar.ir import ops
from hussar.targets import NAMES, target_named
from hussar.types.typeof import typeof
from support.execute_python import check_kernel, defined
from support.random_boxes import random_box

RANGES = {"i": "range(len(a))", "j": "range(b.shape[1])", "k": "range(len(b))"}


def product_in(order):
    loops = [f"{' ' * depth} for {counter} in {RANGES[counter]}:\n" for depth, counter in enumerate(order)]
    return defined(f"def kernel(a, b, c):\n{''.join(loops)}    c[i, j] += a[i, k] * b[k, j]\n", f"<{order}>")


def matrices(rows, columns, depth, order="C"):
    rng = np.random.default_rng(0)
    return [np.asarray(rng.random(shape), order=order) for shape in ((rows, depth), (depth, columns), (rows, columns))]


def in_order(a, b, c):
    for k in range(len(b)):
        c += a[:, k, None] * b[k]
    return c


@pytest.mark.parametrize("order", ["".join(each) for each in permutations("ijk")])
def test_a_product_is_exact_in_any_order(order):
    compiled = hussar.jit(product_in(order))
    for size in [(101, 70, 131), (8, 32, 8), (7, 31, 7)]:
        a, b, c = matrices(*size)
        expected = in_order(a, b, c.copy())
        compiled(a, b, c)
        assert np.array_equal(c, expected)


@pytest.mark.parametrize("target", ["amd64:v3", "amd64:v4", *NAMES[1:]])
def test_totals_stay_in_registers(target):
    program = optimised(
        product_in("jki"), list(map(typeof, matrices(2, 2, 2))), Options(), CpuBackend(target_named(target))
    )
    bodies = [[v for block in loop.blocks for v in block.values] for loop in program.module[program.entry].loops]
    sums = [
        sum(v.op is ops.FADD and v.type.lanes > 1 for v in body)
        for body in bodies
        if not any(v.op.writes for v in body)
    ]
    assert max(sums) >= 8


def test_a_product_into_its_own_operand_or_a_short_array():
    function = product_in("ijk")
    compiled = hussar.jit(function)
    (a, b, _), (same_a, same_b, _) = matrices(33, 33, 33), matrices(33, 33, 33)
    compiled(a, b / 99, a)
    function(same_a, same_b / 99, same_a)
    assert np.array_equal(a, same_a)
    a, b, c = matrices(33, 33, 9)
    expected = in_order(a, b, c.copy())
    with pytest.raises(IndexError):
        compiled(a, b, c[:32])
    assert np.array_equal(c[:32], expected[:32])


@pytest.mark.parametrize("shape", [(520, 9), (700, 256)])
def test_a_transposition_in_strips(shape):
    @hussar.jit
    def transpose(a, out):
        for i in range(out.shape[0]):
            for j in range(out.shape[1]):
                out[i, j] = a[j, i]

    a, out = np.random.default_rng(0).random(shape), np.zeros(shape[::-1])
    transpose(a, out)
    assert np.array_equal(out, a.T)
    assert "in strips" in str(transpose.explain())


@pytest.mark.parametrize("seed", range(10))
def test_random_boxes(seed):
    check_kernel(*random_box(seed))
