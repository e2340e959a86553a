"""Numba has one type where Hussar has two: Python's int is its int64, and Python's float its float64."""

from __future__ import annotations

from hussar.types.core import INT, UINT64, Constant, Number
from hussar.types.semantics import fits

RAISING = "numba"  # the name of the policy under which a division by zero raises


def numpy_number(type: Number | Constant) -> Number:
    """Return the NumPy type that stands for Numba's. A constant is unsigned only if it is too large for int64."""
    number = type.number if isinstance(type, Constant) else type
    large = isinstance(type, Constant) and number is INT and not fits(type.value, INT) and type.value > 0
    return UINT64 if large else Number(number.kind, number.bits)


def python_number(number: Number) -> Number:
    """Return Python's type of the same kind and width if there is one, and otherwise NumPy's."""
    python = (number.kind, number.bits) in (("bool", 8), ("int", 64), ("float", 64), ("complex", 128))
    return Number(number.kind, number.bits, python)
