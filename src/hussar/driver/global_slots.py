"""Values that compiled code reads from a slot, as they keep changing: numbers, and plain tuples of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.frontend.reads import SLOT_STEP
from hussar.types.arrays import ELEMENTS
from hussar.types.core import INT, PYTHON_NUMBERS

_CLASSES = frozenset([*PYTHON_NUMBERS, *[element.scalar_class for element in ELEMENTS]])
_BOOLS = (bool, np.bool_)


def classes_in(value: Any) -> Any:
    """Return the value's class, or a tuple of its items' classes, or None if no slot can hold it."""
    if type(value) is tuple:
        classes = tuple(map(classes_in, value))
        return classes if classes and None not in classes else None
    fits = type(value) is not int or INT.lowest <= value <= INT.highest
    return type(value) if type(value) in _CLASSES and fits else None


def is_worth_a_slot(value: object) -> bool:
    """Return whether to read the value from a slot. A bool needs none: the code for both values is kept."""
    return classes_in(value) not in (None, *_BOOLS)


def words_of(value: object) -> bytes:
    """Return the bytes that a slot holds for the value."""
    if type(value) is tuple:
        return b"".join(map(words_of, value))
    return np.array(value, np.int64 if type(value) is int else None).tobytes().ljust(SLOT_STEP, b"\0")
