"""NumPy's questions about types give its answers for every kind of value."""

import enum
from typing import NamedTuple

import numpy as np
import pytest
from frontend.oracle import agree, formula, needs_numpy_2


class Colour(enum.Enum):
    RED = 1


class Level(enum.IntEnum):
    LOW = 1


class Pair(NamedTuple):
    x: int
    z: complex


RECORDS = np.zeros(2, [("z", "c16")])
VALUES = [
    *("abc", b"abc", None, 3, 1j, np.complex64(1), np.array(1j), np.float32, np.dtype("c8")),
    *((1, 2.0), Pair(1, 1j), [1j], {1: 1j}, {1j}, Colour.RED, Level.LOW, RECORDS, RECORDS[0]),
]
QUESTIONS = "np.isscalar({0}), np.iscomplexobj({0}), np.isrealobj({0})"


def test_arguments():
    agree(formula(QUESTIONS.format("x"), "x"), [(x,) for x in VALUES])


@pytest.mark.parametrize(
    "value", ["str(n)", "1j if n else None", "'a' if n else None", "np.ones(n) * 1j if n else None", "[1j] * n"]
)
def test_values_that_depend_on_the_path(value):
    agree(formula(QUESTIONS.format(value), "n"), [(0,), (1,)])


@needs_numpy_2
@pytest.mark.parametrize(
    "text",
    [
        "np.result_type(None), np.result_type(None, np.int8), np.result_type(2**63), np.result_type(n, np.int8)",
        "np.issubdtype(None, np.floating), np.promote_types(np.uint8(n), np.int8)",
        "np.promote_types(n, np.int8)",
        "np.promote_types(np.ones(n), np.int8)",
    ],
)
def test_dtypes(text):
    agree(formula(text, "n"), [(1,)])
