"""Array code in which fusing, storing in place or counting references is easy to get wrong."""

import pytest

from support.execute_python import Scalar, View, check_kernel
from support.random_arrays import random_array_kernel

HELPERS = """

def either(x, y, k):
    if k:
        return x
    return y + 1

def bump(x):
    if len(x):
        x += 1
        return 1
    return 0
"""
HAZARDS = [
    "t = a + b; a[0] = 9; return t * 2",
    "t = a + b; bump(b); return t * 2",
    "t = (a + b)[1:]; a[1] = 9; return t * 2",
    "t = a + b\n    for i in range(3):\n        k += t[i]; a[i + 1] = 9\n    return k",
    "a[1:] = a[:-1] + 1",
    "a[...] = b + 1",
    "a[: 5 + k] = a[6 + k : 1 : -1]",
    "a[...] = a[np.arange(len(a)) // 2]",
    "a[np.arange(len(a))[::-1]] = a",
    "t = a + 1; u = t if k else b; t[1:] = u[:-1]; return t",
    "t = a + 1; u = t[1:]; t[0] = 0; return u * 2",
    "t = a + 1; u = either(t, b, k); return t, u",
    "t = a + 1; t[0] = 0\n    if k:\n        return b\n    return t",
    "for i in range(4):\n        a, b = a + b, a\n    return b",
    "p = a[:2] + 1\n    for i in range(4):\n        q = p; p = p + np.array([i, 1]); p[k] += q[k]\n    return p",
]


@pytest.mark.parametrize("body", HAZARDS)
def test_hazard(body):
    arrays = [View("int64", (20,), (1,), 0, False, gap, list(range(gap, 50, 2))) for gap in (8, 0)]  # which overlap
    check_kernel(f"def kernel(a, b, k):\n    {body}\n{HELPERS}", [[*arrays, Scalar("int", k)] for k in (0, 1)])


@pytest.mark.parametrize("first", range(0, 12, 4))
def test_random_array_kernels_agree_with_numpy(first):
    for seed in range(first, first + 4):
        check_kernel(*random_array_kernel(seed))
