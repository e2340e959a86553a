"""Kinds: what the interpreter notes about a value. A kind is a class, or a class with one more detail."""

from __future__ import annotations

import array
from collections.abc import Callable
from typing import Any

import numpy as np

from hussar.dynamic.layout import ARRAY_DESCRIPTOR, DIGIT_BITS, VIEW_FLAGS, VIEW_RELEASED, half_word, word_of
from hussar.tuples import NamedTuple

LONGEST_TUPLE = 6  # whose length is noted
MOST_SEEN = 48  # combinations at one instruction


class Refined(NamedTuple):
    cls: Any
    detail: Any


class Unknown:
    """The kind of a value about which nothing may be assumed."""


# The kind `int` is an int of one digit, and `str` is a string of ASCII.
WIDE_INT = Refined(int, "64 bits")
UNSIGNED_INT = Refined(int, "64 bits, and no sign")
BIG_INT = Refined(int, "more")
LARGE_INTS = frozenset({UNSIGNED_INT, BIG_INT})
CHARACTER = Refined(str, "one character of ASCII")
UNICODE = Refined(str, "unicode")
_TUPLES = [Refined(tuple, length) for length in range(LONGEST_TUPLE + 1)]
_CODES = frozenset("bBhHiIlLqQfd")
_ONE_DIGIT = 1 << DIGIT_BITS


def _of_int(value: int) -> object:
    if -_ONE_DIGIT < value < _ONE_DIGIT:
        return int
    return WIDE_INT if -(1 << 63) < value < 1 << 63 else UNSIGNED_INT if 0 < value < 1 << 64 else BIG_INT


def _of_array(value: Any) -> object:
    dtype = value.dtype
    is_plain = (dtype.isbuiltin == 1 and dtype.kind in "biuf") or (dtype.kind in "mM" and dtype.isnative)
    return Refined(np.ndarray, (dtype, value.ndim)) if is_plain else np.ndarray


def _of_view(value: memoryview) -> object:
    is_usable = not half_word(id(value) + VIEW_FLAGS) & VIEW_RELEASED
    return Refined(memoryview, value.format) if is_usable and value.ndim == 1 and value.format in _CODES else memoryview


_REFINERS: dict[type, Callable[[Any], object]] = {
    int: _of_int,
    str: lambda value: (CHARACTER if len(value) == 1 else str) if value.isascii() else UNICODE,
    tuple: lambda value: _TUPLES[len(value)] if len(value) <= LONGEST_TUPLE else tuple,
    np.ndarray: _of_array,
    memoryview: _of_view,
    **dict.fromkeys((np.datetime64, np.timedelta64), lambda value: Refined(type(value), value.dtype)),
    array.array: lambda value: (
        Refined(array.array, (value.typecode, word_of(value, ARRAY_DESCRIPTOR)))
        if value.typecode not in "uw"
        else array.array
    ),
}


def refine(cls: type, refiner: Callable[[Any], object]) -> None:
    _REFINERS[cls] = refiner


def kind_of(value: object) -> Any:
    cls: Any = type(value)
    if cls is int and -_ONE_DIGIT < value < _ONE_DIGIT:  # type: ignore[operator]
        return int
    if type(cls) is not type and type(cls).__hash__ is not vars(object)["__hash__"]:
        return Unknown
    return _REFINERS[cls](value) if cls in _REFINERS else cls


def class_of_kind(kind: Any) -> Any:
    return kind.cls if type(kind) is Refined else kind
