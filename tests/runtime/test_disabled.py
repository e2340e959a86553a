import numpy as np
import pytest

import hussar
from hussar import numba


@pytest.fixture(autouse=True)
def disabled(monkeypatch):
    monkeypatch.setenv("HUSSAR_DISABLE", "1")


def test_decorators_give_the_plain_function(monkeypatch):
    def f(x):
        return x

    for decorator in (hussar.jit, hussar.jit("i8(i8)", cache=True), numba.njit, numba.jit(parallel=True)):
        assert decorator(f) is f is f.py_func
    assert numba.stencil(lambda a: a[-1])(np.arange(3)).tolist() == [0, 0, 1]
    monkeypatch.setenv("HUSSAR_DISABLE", "0")
    assert hussar.jit(f) is not f


def test_ufuncs_call_the_plain_function():
    seen = []

    @hussar.vectorize(identity=0)
    def plus(x, y):
        seen.append(x)
        return x + y

    @hussar.guvectorize("(f8[:, :], i8, f8[:])", "(m,n),()->(n)")
    def row(x, i, out):
        seen.append(i)
        out[:] = x[i]

    assert plus(np.arange(3)[::-1], 0.5).tolist() == [2.5, 1.5, 0.5]
    assert plus.reduce([3.0, 4.0]) == 7
    assert row(np.arange(4.0).reshape(2, 2).T, [1, 0]).tolist() == [[1, 3], [0, 2]]
    assert seen == [2, 1, 0, 0, 3, 1, 0]
    with pytest.raises(IndexError):
        row(np.ones((2, 2)), [5, 0])
    assert seen[-1] == 5
    assert numba.vectorize(lambda x: x > 1)(np.arange(3)).dtype == bool
