import itertools

import numpy as np
import pytest
from frontend.oracle import NUMPY_TYPES, agree, define, edges, formula, needs_numpy_2


def unaligned(a):
    moved = np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    moved[...] = a
    return moved


def read_only(a):
    a.flags.writeable = False
    return a


def field(a):
    records = np.zeros(a.shape, [("pad", "u1"), ("value", a.dtype)])
    records["value"] = a
    return records["value"]


FORMS = {
    "C": lambda a: a,
    "F": lambda a: a.copy("F"),
    "reversed": lambda a: np.flip(a) if a.ndim else a,
    "strided": lambda a: np.stack([a, a], -1)[..., 0],
    "broadcast": lambda a: np.broadcast_to(a.flat[1 % a.size], a.shape),
    "unaligned": unaligned,
    "read-only": read_only,
    "field": field,
}


@pytest.mark.parametrize("shape", [(), (3,), (2, 3), (2, 1, 3)])
@pytest.mark.parametrize("form", FORMS)
def test_elements_of_any_layout(form, shape):
    function = define("""
        def f(a, index):
            old = a[index]
            if old > 2:
                a[index] += old
            return old, a.shape, a.ndim, a.size, a.itemsize, a.nbytes
    """)

    def make():
        return FORMS[form](np.resize(np.array([3, 4, 0, 5, 2], np.int32), shape).copy())

    indices = itertools.product(*[range(-n - 1, n + 1) for n in shape])
    agree(function, [lambda index=index: (make(), index) for index in indices])


@pytest.mark.parametrize("form", FORMS)
def test_rows(form):
    function = define("""
        def f(a):
            total = 0.0
            for i, plane in enumerate(a):
                for row in reversed(plane):
                    first, second = row
                    total = total * 2 + first - second + len(plane) + a[i][-1][0] + a[i, 0][1]
            a[-1][0][1] = total
            return total
    """)
    agree(function, [lambda: (FORMS[form](np.arange(12.0).reshape(2, 3, 2)),)])


@needs_numpy_2
@pytest.mark.parametrize("dtype", NUMPY_TYPES)
def test_a_store_converts_as_numpy_does(dtype):
    function = define("def f(a, x):\n a[0] = x\n return a[0]")
    values = [x for cls in (bool, int, float, np.int64, np.uint64, np.int8) for x in edges(cls)]
    values += [np.float32(x) for x in (0.5, 100.9)]
    agree(function, [lambda x=x: (np.zeros(1, dtype), x) for x in values])


def test_any_integer_indexes():
    indices = [i for cls in (int, np.int8, np.uint8, np.int64) for i in edges(cls)] + [np.uint64(2)]
    agree(formula("x[y]"), [(np.arange(64.0), i) for i in indices])


def test_a_bool_array_may_hold_any_byte():
    agree(formula("x[y], ~x[y], int(x[y])"), [(np.array([0, 1, 2, 255], "u1").view(bool), i) for i in range(4)])


def test_empty_arrays():
    function = define("def f(a):\n n = 0\n for row in a:\n  n += 1 + len(row)\n return n, a.size, len(a)")
    agree(function, [(np.zeros(shape),) for shape in ((0, 3), (3, 0), (0, 0))])
    agree(formula("x[y]"), [(np.zeros(0), 0), (np.zeros(0), -1)])


def test_writes_before_an_error_remain():
    function = define("def f(a, b):\n for i in range(len(a)):\n  a[i] = 100 // int(b[i])")
    agree(function, [lambda n=n: (np.zeros(40, "i8"), np.arange(n, n - 30, -1)) for n in (20, 50)])


def test_an_assignment_runs_in_pythons_order():
    function = define("def f(a, i):\n i, a[i] = a[i], i\n a[i], a[0] = a[0], a[i]\n a[a[1]] += 1 // int(a[2])")
    agree(function, [lambda i=i, p=p: (np.array(p), i) for i in range(4) for p in itertools.permutations((0, 1, 3))])


def test_a_loop_sees_writes_through_an_alias():
    function = define("def f(a, b):\n for i, x in enumerate(a):\n  b[i] = x + 1")

    def overlapping():
        whole = np.zeros(50)
        return whole[:-1], whole[1:]

    agree(function, [overlapping])


def test_arrays_swap_join_and_return():
    function = define("""
        def f(a, b, n):
            first = a
            for _ in range(n):
                a[0] += b[1]
                a, b = b, a
            for each in (a, b):
                each[1] += 1
            return a, a is first
    """)
    agree(function, [lambda n=n: (np.arange(3.0), np.arange(6.0)[::2], n) for n in range(4)])


def test_an_optional_array():
    function = define("def f(a, weights=None):\n return a[0] if weights is None else a[0] * weights[0]")
    agree(function, [(np.full(1, 2.0),), (np.full(1, 2.0), np.full(1, 3.0))])
    agree(
        define("def f(a, x):\n b = a if x else None\n return b[0], len(b)"), [(np.ones(1), True), (np.ones(1), False)]
    )
