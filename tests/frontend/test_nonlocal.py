"""Inner functions that assign the variables around them."""

import numpy as np
import pytest
from frontend.oracle import agree, define

import hussar


def test_nonlocal():
    def f(n, best):
        def visit(k):
            nonlocal calls, best, row

            def deeper():
                nonlocal calls
                calls += 10
                return calls

            calls += deeper() if k == 2 else 1
            if k > best:
                best, row = k, row + k

        calls, row = 0, np.zeros(2)
        first = row
        for k in range(n):
            visit(k)
            calls *= 2
        return calls, best, row, first, sum([calls + k for k in range(2)])

    agree(f, [(0, 1), (4, 1), (4, 9)])


@pytest.mark.parametrize(
    ("rest", "problem"),
    [("if x:\n  n = 0", "may have no value"), ("n = 0\n [n for n in range(x)]", "bound in another way")],
)
def test_nonlocal_is_refused(rest, problem):
    with pytest.raises(hussar.CompileError, match=problem):
        hussar.jit(define(f"def f(x):\n def g():\n  nonlocal n\n  n += 1\n {rest}\n g()"))(1)
