import functools
import itertools
import math
import random

import numpy as np
import pytest
from frontend.oracle import TYPES, agree, agree_or_refuse, define, edges, formula, grid, needs_numpy_2, same

import hussar

BINARY = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "==", "!=", "<", "<=", ">", ">="]
SAMPLE = 12  # of the combinations of types, for each operator
ALWAYS = [(int, int), (float, float), (int, float), (np.uint64, np.int64), (np.int8, int), (np.float32, float)]
CONSTANTS = [
    "0",
    "1",
    "-1",
    "2",
    "3",
    "8",
    "63",
    "64",
    "300",
    "2**53 + 1",
    "2**63",
    "-2**63",
    "0.5",
    "2.0",
    "True",
    "1e300",
    "-0.0",
    "np.int8(-3)",
    "np.uint64(2**63)",
    "np.float32(0.1)",
]


def reference(symbol, function):
    """CPython, spared the ints that would fill memory."""

    def run(x, y):
        if symbol in ("**", "<<") and type(x) in (bool, int) and type(y) in (bool, int):
            y = min(y, 100 + y % 2)
            if symbol == "**" and y < 0 and x:
                return ValueError
        if symbol == "**" and type(x) in (int, float) and type(y) is float and -math.inf < x < 0 and y % 1 > 0:
            return ValueError  # also where the complex number would overflow
        return function(x, y)

    return run


def comparison(symbol, *types):
    """Scalars of mixed types go to np.power, which has vector code of its own on some CPUs."""
    return functools.partial(
        same, ulps=4 * (symbol == "**" and len(set(types)) > 1 and not {bool, int, float} >= set(types))
    )


@needs_numpy_2
@pytest.mark.parametrize("symbol", BINARY)
def test_binary_operator(symbol):
    function = formula(f"x {symbol} y")
    for pair in ALWAYS + random.Random(symbol).sample(list(itertools.product(TYPES, TYPES)), SAMPLE):
        agree_or_refuse(function, grid(*pair), comparison(symbol, *pair), reference(symbol, function))


@needs_numpy_2
@pytest.mark.parametrize("symbol", BINARY)
def test_operator_with_a_constant(symbol):
    general = reference(symbol, formula(f"x {symbol} y"))
    choices = list(itertools.product(TYPES, CONSTANTS, (True, False)))
    for cls, text, on_left in random.Random(symbol).sample(choices, SAMPLE):
        value = eval(text)
        python_ints = cls in (bool, int) and type(value) in (bool, int)
        if (python_ints and value == 2**63 and symbol not in BINARY[12:]) or (
            python_ints and symbol == "**" and value < 0
        ):
            continue  # see the two tests below
        function = formula(f"({text}) {symbol} x" if on_left else f"x {symbol} ({text})", "x")
        agree_or_refuse(
            function,
            grid(cls),
            comparison(symbol, cls, type(value)),
            lambda x, c=value, f=on_left: general(*((c, x) if f else (x, c))),
        )


def test_a_constant_beyond_64_bits_overflows_only_when_it_meets_a_variable():
    agree(formula("(2**70 >> 10, x < 2**70, x * (2**70 / 2**69), min(x, 2**70), max(-2**70, x))", "x"), [(5,), (-3,)])
    agree(formula("x < 10**400, x == 10**400, -10**400 >= x, x <= 2**70 + 1", "x"), grid(float))
    with pytest.raises(OverflowError):
        hussar.jit(formula("x % 2**70", "x"))(1)


def test_a_constant_negative_exponent_gives_a_float():
    agree(formula("x ** -2", "x"), grid(int))


@needs_numpy_2
@pytest.mark.parametrize("text", ["-x", "+x", "~x", "not x", "abs(x)"])
def test_unary_operator(text):
    for cls in TYPES:
        agree_or_refuse(formula(text, "x"), grid(cls))


def test_random_ints_divide_and_compare_exactly():
    r = random.Random(1)
    ints = [r.choice((-1, 1)) * r.getrandbits(r.randint(40, 63)) for _ in range(3000)]
    agree(formula("x / y, x // y, x % y"), list(zip(ints, reversed(ints), strict=True)))
    agree(formula("x < y, x == y, y <= x"), [(n + r.randint(-1, 1), float(n)) for n in ints])


@needs_numpy_2
@pytest.mark.parametrize("cls", [float, np.float64, np.float32])
def test_a_square_has_every_bit_of_pow(cls):
    def squares(xs, out):
        for i in range(len(xs)):
            out[i] = cls(xs[i]) ** 2

    r = np.random.default_rng(2)
    spread = 60 if cls is np.float32 else 500
    xs = np.ldexp(r.uniform(-2, 2, 60_000), np.concatenate([r.integers(-n, n, 30_000) for n in (8, spread)]))
    agree(squares, [lambda: (xs, np.zeros(len(xs)))])
    agree(formula("x ** 2", "x"), grid(cls))


@pytest.mark.parametrize("exponent", [3, 4, 7, 16, 0.5, 1.5, -0.5, -1, -2, -3.5])
def test_a_small_power_has_every_bit_of_pow(exponent):
    powers = define(f"def f(xs, out):\n    for i in range(len(xs)):\n        out[i] = xs[i] ** {exponent}")
    r = np.random.default_rng(3)
    xs = np.ldexp(r.uniform(-1, 2, 12_000), np.concatenate([r.integers(-n, n, 6_000) for n in (4, 300)]))
    agree(powers, [lambda: (np.append(xs, edges(float)), np.zeros(len(xs) + len(edges(float))))])
    agree(formula(f"x ** {exponent}", "x"), [(x,) for x in edges(float) if x >= 0 or exponent % 1 == 0])


@pytest.mark.parametrize("terms", ["t + x ** 2", "x ** 3 + t", "t ** 2 + x ** 2", "(x ** 2 + t) - x ** 2"])
def test_a_power_in_a_sum_has_every_bit_too(terms):
    sums = define(f"def f(a, out):\n    for i in range(len(a)):\n        x, t = a[i]\n        out[i] = {terms}")
    r = np.random.default_rng(4)
    pairs = np.ldexp(r.uniform(-2, 2, (20_000, 2)), r.integers(-3, 3, (20_000, 2)))
    agree(sums, [lambda: (pairs, np.zeros(len(pairs)))])


def test_a_fast_square_is_one_product():
    square = hussar.jit(fastmath=True)(formula("x ** 2", "x"))
    assert square(1.5) == 2.25
    assert "pow" not in square.inspect_ir()
