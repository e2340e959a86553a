"""Calls of Python objects from compiled code, through handlers that these tests register."""

import sys
import traceback
import weakref
from collections import namedtuple

import numpy as np
import pytest

import hussar
from hussar.frontend.registry import REGISTRY
from hussar.library.python.calls import call_python
from hussar.types.arrays import Array
from hussar.types.core import FLOAT, FLOAT64, INT, INT64, NONE, OptionalOf, TupleOf

VECTOR = Array(FLOAT64.dtype, 1, "C", True, view=None)
Pair = namedtuple("Pair", "first second")


def typed(function, result):
    """A class, which compiled code looks up rather than compiles."""
    key = type("Typed", (), {})
    REGISTRY.register(key, takes_none=True)(lambda site, *xs, **named: call_python(site, function, xs, named, result))
    return key


def test_arguments_of_every_kind_arrive():
    seen = []
    record = typed(lambda *xs, **named: seen.append((xs, named)), NONE)

    @hussar.jit
    def f(a, n):
        record(a, a[1:] * 2, (n, 2.5, a[0]), range(n), None if n else 1j, "text", key=np.float32(n), big=2**70)

    a = np.arange(3.0)
    f(a, 2)
    ((same, doubled, *rest), named), *_ = seen
    assert same is a and doubled.tolist() == [2, 4]
    assert repr(rest) == repr([(2, 2.5, a[0]), range(2), None, "text"])
    assert repr(named) == repr({"key": np.float32(2), "big": 2**70})


@pytest.mark.parametrize(
    "value, type, expected",
    [
        (3, FLOAT, 3.0),
        (np.array(2), INT64, np.int64(2)),
        (np.arange(6, dtype=np.int32)[::2], VECTOR, np.array([0.0, 2, 4])),
        (np.arange(2, dtype=np.longlong), Array(INT64.dtype, 1, "A", True, None), np.arange(2)),
        (Pair(np.ones(2), True), TupleOf((VECTOR, INT)), (np.ones(2), 1)),
        (None, OptionalOf(VECTOR), None),
        (np.ones(1), OptionalOf(VECTOR), np.ones(1)),
        (2.5, INT, TypeError),
        (2**70, INT, OverflowError),
        (np.ones((2, 2)), VECTOR, TypeError),
        (np.ma.array([1.0]), VECTOR, TypeError),
        ((1, 2), TupleOf((INT,)), TypeError),
        ({}, NONE, TypeError),
    ],
)
def test_a_result_is_converted_or_refused(value, type, expected):
    give = typed(lambda: value, type)
    f = hussar.jit(lambda: give())
    if callable(expected):
        with pytest.raises(expected, match="returned"):
            f()
    else:
        assert repr(f()) == repr(expected)


def test_an_exception_has_the_frames_on_both_sides():
    def failing(x):
        raise KeyError(x)

    fail = typed(failing, INT)

    @hussar.jit
    def outer(x):
        return fail(x) + 1

    with pytest.raises(KeyError, match="7") as caught:
        outer(7)
    frames = traceback.extract_tb(caught.tb)[-2:]
    assert [frame.line for frame in frames] == ["return fail(x) + 1", "raise KeyError(x)"]


def test_a_store_is_seen_by_what_follows_and_not_by_what_came_before():
    clear = typed(lambda a: a.fill(0) or 1, INT)

    @hussar.jit
    def f(a):
        before = a + 1
        return clear(a), before.sum(), a[0]

    assert f(np.ones(3)) == (1, 6, 0)


@pytest.mark.parametrize("ending", ["returns", "raises", "misfits", "raises later"])
def test_nothing_leaks(ending):
    made = []

    def callee(a, temporary, last):
        result = np.ones(2)
        made.extend(map(weakref.ref, (temporary, result)))
        if last and ending == "raises":
            raise ValueError
        return result, "wrong" if last and ending == "misfits" else a[1:]

    call = typed(callee, TupleOf((VECTOR, VECTOR)))

    @hussar.jit
    def f(a, index):
        x, y = call(a, a + 1, False)
        for i in range(3):
            x, y = call(a, x * 2, i == 2)
        return x[index] + y[0]

    def attempt():
        try:
            return f(a, 9 if ending == "raises later" else 0)
        except (ValueError, TypeError, IndexError):
            return None

    a = np.arange(3.0)
    assert attempt() == (2 if ending == "returns" else None)
    count = sys.getrefcount(a)
    for _ in range(50):
        attempt()
    assert sys.getrefcount(a) == count
    assert len(made) == 51 * 8 and not any(ref() is not None for ref in made)
