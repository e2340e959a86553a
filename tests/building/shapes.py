"""A module to build that has classes, ufuncs and plain Python."""

from __future__ import annotations

import abc
import enum
import functools
import os.path
from dataclasses import dataclass, field
from typing import ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

import hussar
from hussar import numba, prange

SIDES = 4
CALLS = np.zeros(1, np.int64)
MADE, KINDS = [], {}
T = TypeVar("T")


@hussar.jit("float64(float64, float64)")
def norm(x, y):
    CALLS[0] += 1
    return np.sqrt(x * x + y * y)


@hussar.jit
def twice(x):
    return sum([x for _ in prange(2)])


def registered(cls):
    KINDS[cls.__name__] = cls
    return cls


class Shape(abc.ABC):
    count = 0
    family: ClassVar[list[str]] = []

    def __init_subclass__(cls):
        Shape.family.append(cls.__name__)
        Shape.count += 10

    def __init__(self):
        Shape.count += 1
        MADE.append(type(self).__name__)

    @abc.abstractmethod
    def area(self): ...


@registered
class Square(Shape):
    def __init__(self, side):
        super().__init__()
        self.__side = side

    @hussar.jit(strict=False)
    def area(self):
        return self.__side**2

    @property
    def perimeter(self):
        return SIDES * self.__side

    @staticmethod
    @hussar.jit(
        "int64(int64[:])",
    )
    def total(sides):
        return (sides * sides).sum()

    def fails(self):
        return 1 // int(self.__side - self.__side)


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float = 0.0
    tags: tuple[str, ...] = field(default_factory=tuple)
    ORIGIN: ClassVar[Point]

    def length(self):
        return norm(self.x, self.y), twice(self.x), CALLS[0]


Point.ORIGIN = Point(0.0)


class Box(Generic[T]):
    class Lid:
        colour = "red"


class TooLong(ValueError):
    def __str__(self):
        return f"{self.args[0]} is too long for {SIDES} sides"


class Unit(enum.Enum):
    METRE = 1
    FOOT = 2

    def symbol(self):
        return self.name[0].lower()


class Extent(NamedTuple):
    low: float
    high: float

    def width(self):
        return self.high - self.low


@hussar.jit("(float64[:],)")
def extent(a):
    if len(a) > 9:
        raise TooLong(len(a))
    return Extent(a.min(), a.max()), Unit.FOOT


@hussar.jit("(int64,)")
def counts(n):
    """Draws that are C longs, which have 32 bits on Windows."""
    np.random.seed(1)
    return np.random.randint(0, 9, n)[-3:], np.random.poisson(2.0, n)[-3:], np.random.permutation(n)[-3:]


def _scaling(by):
    return lambda x, more=1: x * by + more


tripled = _scaling(3)


@functools.lru_cache(maxsize=8)
def stem(name):
    return os.path.splitext(name)[0]


def described():
    return hussar.__version__


@hussar.vectorize(["int32(int32, int32)", "int64(int64, int64)", "float64(float64, float64)"], identity=0)
def gap(x, y):
    """The distance between two numbers."""
    if x == 13:
        raise ValueError("unlucky")
    return abs(x - y)


@hussar.guvectorize(["(float64[:], float64[:])"], "(n)->()")
def spread(row, out):
    out[0] = row.max() - row.min()


@hussar.guvectorize(["(float64[:], float64[:])"], "(n)->()")
def drain(row, out):
    out[0] = row.sum()
    row[:] = 0


@hussar.jit
def _steps(n):
    return 0 if n <= 1 else 1 + _steps(n // 2)


@numba.vectorize(["int64(int64)"])
def halvings(n):
    return _steps(n)
