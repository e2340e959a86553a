"""Named tuples and enums."""

import enum
from collections import namedtuple
from typing import NamedTuple

import numpy as np
import pytest
from frontend.oracle import agree, define, formula, needs_numpy_2

import hussar

Point = namedtuple("Point", "x y", defaults=[2.5])
Pair = namedtuple("Pair", "x y")


class Model(NamedTuple):
    weights: np.ndarray
    origin: Point
    name: str = "plain"


class Vector(Point):
    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)


class Scaled(Point):
    def __new__(cls, x):
        return super().__new__(cls, 2 * x)


class Colour(enum.Enum):
    RED = 0
    GREEN = 5
    BLUE = -2
    CRIMSON = RED


class Level(enum.IntEnum):
    LOW = 0
    MID = 1
    HIGH = 200


class Right(enum.IntFlag):
    READ = 1
    WRITE = 2
    RUN = 4


NAMES = {cls.__name__: cls for cls in (Point, Pair, Model, Vector, Scaled, Colour, Level, Right)}
NAMES |= {"ORIGIN": Point(1, 0.5), "DEFAULTS": Pair(Colour.BLUE, Level.MID)}


@pytest.mark.parametrize(
    "text",
    [
        "p, p.x, p[1], p[-2], len(p), p[::-1], p + p, p._fields, sum(p)",
        "Point(n), Point(y=n, x=p), Point(*p), Pair(n, y=p.x), type(p)(n, n)",
        "p._replace(y=n), ORIGIN._replace(x=p.y), ORIGIN, ORIGIN.y * n, DEFAULTS",
        "p == (3, 4.5), p == Pair(3, 4.5), p < ORIGIN, isinstance(p, Point), isinstance(p, (Pair, tuple))",
        "p._replace(x=7) if n else p, (p if n else None)",
        "[Point(k) for k in range(n)][-1], sorted([Pair(n, 1), Pair(1, 2)])[0]",
        "(p if n else None).x",
        "(p if n else None)._replace(x=1)",
    ],
)
def test_named_tuples(text):
    agree(formula(text, "p, n", **NAMES), [(cls(3, 4.5), n) for cls in (Point, Pair) for n in (0, 2)])


def test_named_tuples_hold_arrays_through_loops_and_calls():
    step = formula("Model(m.weights * m.origin.y, Point(m.origin.x + 1), m.name)", "m", **NAMES)
    source = """
        def f(m, n):
            for i in range(n):
                m = step(m)
            weights, (x, y), name = m
            return m, weights.sum() + x * y, name
    """
    cases = [(Model(np.arange(30.0), Point(1, 2.0), "".join(["a", "b"])), n) for n in (0, 1, 5)]
    agree(define(source, step=step), cases)


@pytest.mark.parametrize(
    "text",
    [
        "c, c.name, c.value, c == Colour.RED, c != Colour.BLUE, c is Colour.CRIMSON, c is not Level.LOW, c == 0, not c",
        "c in (Colour.RED, Colour.BLUE), (c, n) == (Colour.GREEN, 5), c == Level.LOW, c is None",
        "Colour.GREEN.name, Colour.BLUE.value, Colour(5), Level(200), DEFAULTS.x is c, isinstance(c, Colour)",
        "[c, Colour.RED][1], c in [x for x in (Colour.RED, Colour.BLUE)], ([Level.LOW] * n)[0]",
        "Colour(n)",
        "Level(n), Level(np.uint8(n))",
        "Colour(7)",
        "Colour.RED if n else Colour.BLUE, (c if n else None) is Colour.RED, (c if n else None) == c",
        "bool(c if n else None), (c if n else None)",
    ],
)
def test_enums(text):
    agree(formula(text, "c, n", **NAMES), [(c, n) for c in Colour for n in (0, 1, 5)])


@needs_numpy_2
@pytest.mark.parametrize(
    "text",
    [
        "k, k.value, k + 1, -k, 2.5 * k, k < Level.MID, k == 1, k is Level.LOW, bool(k), not k, int(k), math.sqrt(k)",
        "k in (0, 200), max(k, Level.MID), len(range(k)), isinstance(k, int), k | 2, (k or Level.HIGH)",
        "a[k, Level.MID], a[Level.LOW, k:], a[:, k], (4, 5)[k]",
        "a[0, 0] + k, k * a, a == k, np.float32(2) * k, np.uint8(k), np.full(2, k)",
    ],
)
def test_int_enums(text):
    agree(formula(text, "k, a", **NAMES), [(k, np.arange(4, dtype=np.int8).reshape(2, 2)) for k in Level])


def test_int_flags():
    text = "r | Right.RUN, r & s, r ^ s, r & ~Right.READ, Right.READ in r, s in r, r | 8, r + s, bool(r & 2), r.value"
    agree(formula(text, "r, s", **NAMES), [(Right(r), Right(s)) for r in range(8) for s in (0, 3, 4)])


def test_a_state_machine():
    source = """
        def f(a):
            state, level = Colour.RED, Level.LOW
            for i in range(len(a)):
                if state is Colour.RED and a[i] > 1:
                    state, level = Colour.GREEN, Level.HIGH
                elif state == Colour.GREEN:
                    state = Colour.BLUE
                a[i] = level
            return state, level
    """
    agree(define(source, **NAMES), [lambda n=n: (np.arange(n),) for n in range(6)])


def test_members_share_a_specialisation():
    f = hussar.jit(formula("x", "x"))
    assert [f(c) for c in Colour] == list(Colour)
    assert len(f.signatures) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Pair(1)", "missing its field `y`"),
        ("Pair(1, 2, 3)", "each field once"),
        ("Pair(1, x=2)", "each field once"),
        ("ORIGIN._replace(z=1)", "no field `z`"),
        ("ORIGIN.z", ".z of Point"),
        ("Vector(1, 2)", "its own __add__"),
        ("Scaled(1)", "__new__ of its own"),
        ("Colour.RED + x", "IntEnum"),
        ("Colour.RED if x else Level.LOW", "both Colour and Level"),
        ("Right.READ | x", "flags of one class"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(hussar.CompileError, match=message):
        hussar.jit(formula(text, "x", **NAMES))(1)
