"""An argument that only resembles one that compiled code takes is refused by name, or is read rightly."""

import functools
import weakref
from unittest import mock

import numpy as np
import pytest

import hussar

ARRAY = np.arange(6.0)


def same(x):
    return x


def with_own(**attributes):
    return ARRAY[::2].view(type("Special", (np.ndarray,), attributes))


class EqualToInt(type):
    def __eq__(cls, other):
        return other is int

    def __hash__(cls):
        return hash(int)


UNFIT = {
    "int subclass": lambda: type("Count", (int,), {})(3),
    "float subclass": lambda: type("Metres", (float,), {})(3),
    "scalar subclass": lambda: type("Metres", (np.float64,), {})(3),
    "wide strings": lambda: np.ones(3, "U999"),
    "objects": lambda: ARRAY.astype(object),
    "swapped ints": lambda: np.ones(3, np.dtype(np.int64).newbyteorder()),
    "matrix": lambda: ARRAY.reshape(2, 3).view(np.matrix),
    "masked": lambda: np.ma.masked,
    "own rank": lambda: with_own(ndim=2),
    "own flags": lambda: with_own(flags=ARRAY.flags),
    "own sum": lambda: with_own(sum=lambda self: 0),
    "own functions": lambda: with_own(__array_function__=lambda *args: 0),
    "proxy": lambda: weakref.proxy(ARRAY),
    "mock": lambda: mock.Mock(spec=np.float64),
    "metaclass": lambda: EqualToInt("Seeming", (), {})(),
    "class of a metaclass": lambda: EqualToInt("Seeming", (), {}),
    "polynomial": lambda: np.poly1d([1, 2]),
    "deep tuple": lambda: functools.reduce(lambda inner, _: (inner,), range(900), 1),
}


@pytest.fixture(scope="module")
def warm():
    """With an entry for each thing that the unfit values resemble."""
    f = hussar.jit(same)
    for value in (1, 1.0, np.float64(1), (1, 2), ((1,),), ARRAY, ARRAY[::2], ARRAY.reshape(2, 3), np.ones(3, np.int64)):
        f(value)
    return f


@pytest.mark.parametrize("name", UNFIT)
def test_it_is_refused_alone_and_inside_a_tuple(name, warm):
    for value in (UNFIT[name](), (1, UNFIT[name]())):
        with pytest.raises(hussar.CompileError, match=r"argument `x` of same\(\)"):
            warm(value)


def test_an_int_too_long_to_print_is_an_overflow(warm):
    with pytest.raises(OverflowError, match="argument `x`"):
        warm(10**5000)


def test_the_most_dimensions_that_numpy_has():
    rank = 32 if np.__version__.startswith("1.") else 64
    array = ARRAY.reshape((2,) + (1,) * (rank - 2) + (3,))[..., ::-2]
    f = hussar.jit(lambda x, index: (x.shape, x[index]))
    assert f(array, (-1,) * rank) == (array.shape, 3.0)


def test_any_byte_but_zero_is_true():
    f = hussar.jit(lambda x: (int(x[0]), x[0] == x[1], ~x[1]))
    assert f(np.array([2, 255], np.uint8).view(bool)) == (1, True, False)
