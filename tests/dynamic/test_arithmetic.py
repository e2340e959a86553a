"""Unboxed arithmetic in dynamic code gives the values, classes and errors of CPython, as operands change kinds."""

import random
import warnings

import numpy as np
import pytest

import hussar
from support.dynamic_code import interpreted_iterations, load, needs_dynamic_code
from support.lifting import eager

pytestmark = needs_dynamic_code

SMALL = [0, 1, -1, 2, 3, -7, 63, 64, 300, 2**30 - 1]
WIDE = [2**30, -(2**31), 2**53 + 1, 2**62, 2**63 - 1, 1 - 2**63, -(2**63)]
FLOATS = [0.0, -0.0, 1.0, -1.5, 2.0, 0.1, 1e308, -1e-320, 2.0**53, float("inf")]
POOLS = {
    "small": SMALL,
    "wide": SMALL + WIDE,
    "unsigned": [5, 2**63, 2**64 - 1, 0xCBF29CE484222325, 2**64, -3],
    "floats": FLOATS,
    "mixed": [0, -2, 3, 2**29, 0.0, -0.0, -2.5, 3.0],
    "bools": [True, False, 2],
    "numpy": [np.float64(-1.5), np.float64(0), np.int64(3), np.int64(-(2**62)), np.True_, 2, 0.5],
}
GROUPS = {
    "sums": ["x + y", "x - y", "x * y", "x * y * y - x", "-x", "abs(x)", "x * x", "x ** 2", "+x"],
    "quotients": ["x / y", "x // y", "x % y", "divmod(x, y)", "x % 7", "x // -4", "x ** 0.5 if x > 0 else 0"],
    "bits": ["x & y", "x | y", "x ^ y", "~x", "x >> (y & 127)", "x << (y & 127)", "x.bit_length()", "hash((x, y))"],
    "tests": ["x < y", "x >= y", "x == y", "not x", "max(x, y)", "min(x, 1, y)", "(x, y) < (y, x)", "x in [y, 3]"],
    "casts": ["int(x)", "float(x)", "round(x)", "math.floor(x)", "math.sqrt(x)", "math.log(x)", "math.atan2(x, y)"],
    "masks": ["(x * y + 1) & 0xFFFFFFFF", "(x ^ y) * 0x100000001B3 & 2**64 - 1", "((x << 13) % 2**64) >> 7"],
    "moduli": ["x * y % 1000003", "(x * x - y) % (2**61 - 1)", "x * x % y", "pow(x, 65537, y)"],
}
STEP = """
            try:
                results.append({})
            except Exception as error:
                results.append(error)"""
SOURCE = """
import math
class Pair:
    def __init__(self, x, y): self.x, self.y = x, y
def f(pairs):
    results = []
    for pair in pairs:
        for x, y in [(pair.x, pair.y)]:{}
    return results
"""


def cases():
    """Each pair of pools is tried in the long run, and one for each group always."""
    pairs = [(first, second) for first in POOLS for second in POOLS]
    for group in GROUPS:
        usual = random.Random(group).choice(pairs)
        for pair in pairs:
            if pair == usual or pair[0] == pair[1] or pair[0] == "small":
                yield pytest.param(group, *pair, marks=() if pair == usual else pytest.mark.everywhere)


@pytest.mark.parametrize(("group", "first", "later"), list(cases()))
def test_operators_agree_with_cpython(group, first, later):
    plain = load(SOURCE.format("".join(map(STEP.format, GROUPS[group]))))
    rng, pair = random.Random(1), plain.__globals__["Pair"]
    pairs = [pair(*rng.choices(POOLS[name], k=2)) for name in [first] * 250 + [later] * 150]
    with eager(hot=6000), warnings.catch_warnings(action="ignore"):
        got, expected = (compiled := hussar.jit(plain, strict=False))(pairs), plain(pairs)
    interpreted_iterations(compiled)  # fails unless the loop has been compiled
    for number, (ours, theirs) in enumerate(zip(got, expected, strict=True)):
        place, which = divmod(number, len(GROUPS[group]))
        assert repr(ours) == repr(theirs), (GROUPS[group][which], vars(pairs[place]))
