"""Reductions of arrays that are long enough to be taken in blocks."""

import math

import numpy as np
import pytest
from frontend.oracle import agree, formula

import hussar

LENGTH = 200_000


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "text",
    [
        "x[0].sum()",
        "x[0, ::-1].sum()",
        "x.sum(axis=1)[0]",
        "x.T.sum(axis=0)[0]",
        "x[::2].T.sum(axis=0)[0]",
        "x[0].reshape(-1, len(x) - 2).sum(axis=0)[0]",
        "x[0].mean() * x.shape[1]",
    ],
)
def test_the_error_of_a_sum_does_not_grow_with_its_length(text, dtype):
    """Adding one by one would err by thousands of units here."""
    compiled = hussar.jit(formula(text, "x"))
    for x in (np.full((3, LENGTH), 0.1, dtype), np.random.default_rng(0).random((3, LENGTH), dtype)):
        exact = math.fsum(x[0].tolist())
        assert abs(float(compiled(x)) - exact) <= 32 * np.finfo(dtype).eps * exact


def test_a_variance_does_not_cancel():
    x = 1e9 + np.random.default_rng(0).random(LENGTH)
    assert hussar.jit(formula("x.var()", "x"))(x) == pytest.approx(x.var(), rel=1e-12)


@pytest.mark.parametrize("dtype", [np.float64, np.int8, np.complex64])
def test_a_search_finds_the_first_of_the_best(dtype):
    rng, cases = np.random.default_rng(0), []
    for length in (255, 256, 257, 512, 513, 1500):
        for peak in (0, 1, -1, *[math.nan, math.inf] * (dtype is not np.int8)):
            x = np.zeros((2, length), dtype)
            x.flat[rng.integers(x.size, size=3)] = peak
            cases += [(x,), (np.full_like(x, peak),)]
    agree(formula("x.argmax(), x.argmin(axis=1), x[:, 1:].argmax(), x.T.argmax(keepdims=True)", "x"), cases)
