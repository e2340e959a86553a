"""Signatures and ufuncs of `hussar.numba`, against Numba's."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hussar.numba

numba = pytest.importorskip("numba")
SMALL = np.array([[100, -7, 0], [3, 127, 9]], np.int8)


def agree(use):
    with np.errstate(all="ignore"):
        for ours, theirs in zip(use(hussar.numba), use(numba), strict=True):
            assert type(ours) is type(theirs)
            assert_array_equal(ours, theirs, strict=True)


def test_signatures():
    def use(nb):
        narrow = nb.njit(nb.int8(nb.int32))(lambda x: x * 3)
        either = nb.njit(["f4(f4)", "i8(i8)"])(lambda x: x / 3)
        caller = nb.njit("f8(f8)")(lambda x: narrow(x) + nb.uint8(x))
        return narrow(100), narrow(2.9), narrow(2**32 + 1), either(7), either(np.float32(7)), caller(70.5)

    agree(use)


def test_vectorize():
    def use(nb):
        lazy = nb.vectorize(lambda x, y: x * y)
        eager = nb.vectorize([nb.int8(nb.int8, nb.int8), "f8(f8, f8)"], nopython=True, identity="reorderable")(
            lambda x, y: x // y + x
        )
        inside = nb.njit(lambda a: eager(a, a[0]) + lazy(a, 2))
        return lazy(SMALL, SMALL), eager(SMALL, SMALL[0]), eager(1.0, 0.0), eager.reduce(SMALL), inside(SMALL)

    agree(use)


def test_guvectorize():
    def spread(x, by, out):
        out[0] = (x.max() - x.min()) / by

    def use(nb):
        eager = nb.guvectorize([(nb.int8[:], nb.int64, nb.float32[:])], "(n),()->()", target="parallel")(spread)
        return eager(SMALL, [0, 3]), eager(SMALL.T, 2), nb.guvectorize("(n),()->()")(spread)(SMALL, 2, np.ones(2))

    agree(use)
