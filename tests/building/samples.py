"""A module to build, with something of each kind."""

import enum
import random
from typing import NamedTuple

import numpy as np

import hussar
from hussar import numba

WEIGHTS = np.array([[1.5, 2.5], [3.5, 4.5]], order="F")
COUNTS = np.zeros(2, np.int32)
GENERATOR = np.random.default_rng(3)
RECORD = np.dtype([("x", "f4"), ("n", "i8")])
NOON, DELAY, STOPS = np.datetime64("2020-01-01T12"), np.timedelta64(2, "D"), np.array(["Ås", "Bø"])


class Diverged(ArithmeticError):
    """No fixed point."""


class Mode(enum.Enum):
    UP = "up"
    DOWN = "down"


class Span(NamedTuple):
    low: float
    high: float


@hussar.jit
def at(a, i):
    return a[i]


@hussar.jit("float64(float64[:], int64, float64)")
def pick(a, i=0, scale=1.0):
    """One element, scaled."""
    return at(a, i) * scale


@hussar.jit(["(float32[::1], float32)", "(float64[::1], float64)", "(float64[:], float64)", "(int32[::1], int32)"])
def shifted(a, by):
    return a + by, a[1:]


@hussar.jit(["(int32,)", "(int64,)", "(float32,)", "(float64,)"])
def same(x):
    return x


@hussar.jit("(uint8, UniTuple(float32, 2), optional(int64))")
def narrow(n, /, pair, *, extra=None):
    return n, pair[0] + pair[1], extra


@numba.njit("int8(int8, float64)", locals={"y": numba.int16})
def wrapping(n, x):
    y = x
    return n + y


@hussar.jit("(int64,)")
def fibonacci(n):
    if n > 40:
        raise Diverged(f"{n} is too many")
    return n if 0 <= n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@hussar.jit("(float64[:, ::1],)", parallel=True)
def row_sums(a):
    out = np.empty(len(a))
    for i in hussar.prange(len(a)):
        if a[i, 0] < 0:
            raise ValueError("negative")
        out[i] = np.sqrt(a[i]).sum()
    return out


@hussar.jit("(unicode_type, List(float64))")
def words(text, lengths):
    for word in text.split():
        lengths.append(float(len(word)))
    return text[1] + "é" + text.upper(), {len(text): ord(text[-1])}


@hussar.jit("(float64[:],)", nogil=True)
def summary(a):
    COUNTS[0] += 1
    return Span(np.median(a), a.max() * WEIGHTS[0, 1]), Mode.UP if a[0] < a[1] else Mode.DOWN, COUNTS[0]


@hussar.jit("(int64,)")
def draws(seed):
    np.random.seed(seed)
    random.seed(int(seed))
    return np.random.random(), np.random.randint(9), random.random(), random.randint(1, 99), GENERATOR.integers(999)


@hussar.jit((numba.from_dtype(RECORD)[:],))
def tally(records):
    for k in range(len(records)):
        records[k]["n"] += int(records[k]["x"])
    return records[1:]


@hussar.jit("(NPDatetime('D')[::1], NPTimedelta('D'))")
def delayed(days, by=DELAY):
    return days + by, NOON, STOPS[::-1], STOPS[1]


@hussar.jit
def depth(n):
    return 1 + depth(n - 1) if n else 0


@hussar.jit("(int64,)", parallel=True)
def depths(n):
    total = 0
    for i in hussar.prange(64):
        total += depth(n + i)
    return total


@hussar.jit("(int64, int64)")
def größe(a, b):
    try:
        return a // b
    except IndexError:
        return np.int64(np.empty(a).size)
