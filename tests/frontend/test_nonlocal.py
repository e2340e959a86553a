"""Inner functions that assign the variables around them."""

import numpy as np
import pytest
from frontend.oracle import agree, define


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


@pytest.mark.parametrize("rest", ["if x:\n  n = 0", "n = 0\n [n for n in range(x)]", "n = 0\n if x:\n  del n"])
def test_nonlocal_that_is_bound_in_other_ways(rest):
    agree(define(f"def f(x):\n def g():\n  nonlocal n\n  n += 1\n {rest}\n g()\n return n"), [(0,), (3,)])
