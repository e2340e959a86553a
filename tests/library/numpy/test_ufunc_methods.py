"""`reduce`, `reduceat` and `at` in compiled code, and `np.nditer`."""

import numpy as np
import pytest
from frontend.oracle import agree, formula

import hussar

CUBE = np.arange(24).reshape(2, 3, 4)[:, ::-1]
less = hussar.vectorize(lambda x, y: x - 2 * y)
plus = hussar.vectorize(identity=0)(lambda x, y: x + y)


def test_reduce_of_a_vectorized_function():
    agree(formula("less.reduce(x, y)", less=less), [(a, k) for a in (CUBE, CUBE[:, :0]) for k in range(-4, 4)])


@pytest.mark.everywhere
def test_reduce_over_several_axes():
    axes = [(0, 2), (-1, 1), (1, 1), (0, 3)]
    agree(formula("plus.reduce(x, y, initial=5)", plus=plus), [(a, k) for a in (CUBE, CUBE[:, :0]) for k in axes])
    agree(formula("plus.reduce(x, None), less.reduce(x[0, 0])", "x", plus=plus, less=less), [(CUBE,)])
    agree(formula("less.reduce(x, None)", "x", less=less), [(CUBE,)])


@pytest.mark.everywhere
def test_reduceat():
    indices = [np.array(each, int) for each in ([0, 2, 1, 1], [], [3], [-1])]
    agree(formula("less.reduceat(x, y, 1)", less=less), [(CUBE, each) for each in indices])


def test_at_repeats_and_checks_first():
    def case(*indices):
        return lambda: (np.arange(4, dtype=np.int8), np.array(indices, int))

    agree(formula("np.add.at(x, y, 300)"), [case(1, 1, -1), case(0, 4), case()])


@pytest.mark.everywhere
def test_at_with_other_indices_and_overlap():
    f = formula("np.subtract.at(x, (y, y[:, None]), x[0]), less.at(x, (slice(None), y), 1.5)", less=less)
    agree(f, [lambda: (np.arange(9.0).reshape(3, 3), np.array([0, 2, 0]))])
    agree(formula("np.bitwise_and.reduce(x, y), np.bitwise_xor.reduce(x, None)"), [(CUBE[0] + 96, 1), (CUBE[0, :0], 0)])


def test_nditer_goes_in_numpys_order():
    def f(a, b):
        pairs = [x - 10 * y for x, y in np.nditer((a, b))]
        for x in np.nditer(a.T, op_flags=["readwrite"]):
            x[...] = 2 * x + a[0, 0]
        return pairs, [x + 0 for x in np.nditer(a, order="F")]

    agree(f, [lambda n=n: (np.arange(1, 7).reshape(2, 3), np.arange(n)) for n in (3, 1, 2)])
    with pytest.raises(hussar.CompileError, match="would depend on the strides"):
        hussar.jit(lambda a: [x + 0 for x in np.nditer(a)])(CUBE)


def test_nditer_gives_read_only_views_of_an_array_with_elements():
    def f(a):
        for x in np.nditer(a):
            x[...] = 0

    agree(f, [(np.ones(2),), (np.ones(0),)])
