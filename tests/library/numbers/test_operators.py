import functools
import itertools
import math
import random

import numpy as np
import pytest
from frontend.oracle import TYPES, agree, agree_or_refuse, formula, grid, needs_numpy_2, same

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
