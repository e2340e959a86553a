"""Refuses a typed call whose result has a width, a unit or a class that may depend on the values of its arguments."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from hussar.frontend.registry import NotApplicable
from hussar.types.arrays import Array
from hussar.types.core import Static, Str, Type
from hussar.types.encoded import Chars, Encoded, Time


def steady(result: Type, function: object, types: Sequence[Type]) -> Type:
    """Return the type that a trial has found for a call on these types, if all values would give it."""
    given = _scalars(types)
    is_varying = any(isinstance(each, Chars) for each in result.walk())
    is_varying |= function is np.ndarray.item and isinstance(given[0], Time)
    if is_varying or not all(_follows(each, given) for each in _scalars([result]) if isinstance(each, Time | Chars)):
        raise NotApplicable("The type of its result may depend on the values of its arguments.")
    return result


def _scalars(types: Sequence[Type]) -> list[Type]:
    return [each.scalar if isinstance(each, Array) else each for type in types for each in type.walk()]


def _follows(found: Encoded, given: Sequence[Type]) -> bool:
    """Whether the arguments' types decide this one. NumPy finds a width or a unit by looking at what is converted."""
    if any(isinstance(each, Static) and _names(each.value, found) for each in given):
        return True
    widths = [each.width for each in given if isinstance(each, Chars)]
    if isinstance(found, Chars):
        return bool(widths) and found.width >= max(widths) and not any(isinstance(each, Str) for each in given)
    return not widths and not any(isinstance(each, Str) for each in given)


def _names(value: object, type: Encoded) -> bool:
    with suppress(TypeError, ValueError, SyntaxError):
        return isinstance(value, np.dtype | str) and np.dtype(value) == np.dtype(type.name)
    return False
