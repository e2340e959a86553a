"""Values that compiled code reads from a slot, as they keep changing: numbers, and plain tuples of them."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.frontend.reads import SLOT_STEP
from hussar.types.core import ELEMENTS, INT, PYTHON_NUMBERS

_CLASSES = frozenset([*PYTHON_NUMBERS, *[element.scalar_class for element in ELEMENTS]])
_BOOLS = (bool, np.bool_)


def classes_in(value: Any) -> Any:
    """Its class, or a tuple of those of its items. None if it cannot be live."""
    if type(value) is tuple:
        classes = tuple(map(classes_in, value))
        return classes if classes and None not in classes else None
    fits = type(value) is not int or INT.lowest <= value <= INT.highest
    return type(value) if type(value) in _CLASSES and fits else None


def is_worth_a_slot(value: object) -> bool:
    """A bool has only two values, and the code for each is kept."""
    return classes_in(value) not in (None, *_BOOLS)


def words_of(value: object) -> bytes:
    """As a slot holds it."""
    if type(value) is tuple:
        return b"".join(map(words_of, value))
    return np.array(value, np.int64 if type(value) is int else None).tobytes().ljust(SLOT_STEP, b"\0")
