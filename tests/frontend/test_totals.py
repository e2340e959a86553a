import warnings

import numpy as np
import pytest
from frontend.oracle import define

import hussar

BYTES = np.full(3, 200, np.uint8)


def looping(start, statement):
    return hussar.jit(define(f"def f(a):\n    s = {start}\n    for x in a:\n        {statement}\n    return s\n"))


@pytest.mark.parametrize(
    ("start", "statement"),
    [("0", "s += x"), ("1", "s = s * 31 + x"), ("len(a)", "s += x"), ("0", "if x: s -= x"), ("0", "s = sum(a)")],
)
def test_a_narrow_total_is_warned_of_once(start, statement):
    f = looping(start, statement)
    with pytest.warns(hussar.WrapWarning, match=r"np\.uint8.*255.*np\.int64") as caught:
        f(BYTES)
        f(BYTES.astype(np.int16))
    assert [(each.filename, each.lineno) for each in caught] == [(f.py_func.__code__.co_filename, 4)]


@pytest.mark.parametrize(
    ("start", "statement", "result"),
    [
        ("np.int64(0)", "s += x", 600),
        ("0", "s += int(x)", 600),
        ("np.uint8(0)", "s += x", 88),
        ("0", "s = max(s, x)", 200),
        ("0", "s ^= x", 200),
        ("0", "s = x + 1", 201),
    ],
)
def test_the_cures_and_the_harmless_are_silent(start, statement, result):
    with warnings.catch_warnings(action="error"):
        assert looping(start, statement)(BYTES) == result


def test_the_warning_can_be_an_error():
    with warnings.catch_warnings(action="error"), pytest.raises(hussar.WrapWarning):
        looping("0", "s += x")(BYTES)
