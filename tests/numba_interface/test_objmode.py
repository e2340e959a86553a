"""Blocks that CPython runs in the middle of compiled code."""

import numpy as np
import pytest

import hussar
import hussar.numba as numba
from hussar.numba import objmode, types

VECTOR = types.float64[:]


def test_a_block_reads_and_assigns_variables():
    seen = []

    @numba.njit
    def f(a, n):
        total, last = 0, "none"
        for i in range(n):
            with objmode(total="intp", b=VECTOR, last=types.unicode_type, words="List(int32)"):
                import fractions

                seen.append(fractions.Fraction(i, 2))
                a[i] = -1
                total += i
                b, words = np.sort(a)[::2], [i, i + 1]
                if i == 1:
                    last = repr(seen[-1])
            total += len(b) + words[1]
        with numba.objmode:
            seen.append(total)
        return total, last

    a, b = np.arange(4.0), np.arange(4.0)
    assert f(a, 3) == f.py_func(b, 3) == (15, "Fraction(1, 2)")
    assert a.tolist() == b.tolist()
    assert seen[:4] == seen[4:] == [0, 0.5, 1, 15]


def test_a_block_gets_pythons_own_numbers():
    @numba.njit
    def f(a):
        x, pair = a[0], (np.int8(a[1]), a[1] > 0)
        with objmode(text="string"):
            text = repr((x, pair))
        return text

    assert f(np.float32([0.5, 2])) == "(0.5, (2, True))"


def test_errors_of_a_block():
    @numba.njit(nogil=True)
    def f(k):
        items = [1, 2]
        with objmode(y="int64"):
            y = [7, "text", None][k]
            if y is None:
                y = items.pop()
        return y

    assert f(0) == 7
    with pytest.raises(TypeError, match=r"block at line \d+, for `y`, returned .* expects"):
        f(1)
    with pytest.raises(TypeError, match="changed `items`, of which it has a copy"):
        f(2)
    with pytest.raises(IndexError):
        f(3)


def undeclared(x):
    with objmode():
        y = x
    return y


def leaves(x):
    with objmode():
        return x


def unassigned(x):
    with objmode(y="int64"):
        print(x)


def no_type(x):
    with objmode(y="int65"):
        y = x
    return y


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (undeclared, "`y` is assigned in an objmode block and read after it"),
        (leaves, "must run to its end"),
        (unassigned, "declares `y`, which its block does not assign"),
        (no_type, "cannot read the type of `y`"),
    ],
)
def test_refusals(function, message):
    with pytest.raises(hussar.CompileError, match=message):
        numba.njit(function)(1)


@pytest.mark.everywhere
def test_typed_containers_are_shared_with_a_block():
    @numba.njit
    def f(n):
        items = numba.typed.List([n])
        with objmode(table="DictType(int64, float64)"):
            items.append(n + 1)
            table = numba.typed.Dict({k: k / 2 for k in items})
        return len(items), table[n + 1]

    assert f(2) == (2, 1.5)


@pytest.mark.everywhere
def test_numbers_are_cast_and_arrays_are_not():
    @numba.njit
    def f(x):
        with objmode(whole="int64", is_set="boolean", view="float64[:]"):
            whole, is_set, view = np.ceil(x[0]), len(x), x.view()
        view[0] = whole + is_set
        return x[0]

    assert f(np.array([2.5])) == 4.0
    with pytest.raises(TypeError, match="for `view`, returned an array of int32"):
        f(np.ones(1, np.int32))
