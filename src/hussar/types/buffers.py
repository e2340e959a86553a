"""The type of a `bytearray`, an `array.array` or a `memoryview` of numbers, whose memory is used in place."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.types.arrays import element_of
from hussar.types.core import Number, RefCounted

CODES = tuple("bBhHiIlLqQfd")  # of the `struct` module


class Buffer(RefCounted):
    """Its words are the address of its items, their number, its object, and an owner.

    The owner holds a memoryview, so the object cannot be resized while compiled code uses it.
    """

    __slots__ = ("cls", "code", "writable")
    words = 4

    def __init__(self, cls: type, code: str, writable: bool = True) -> None:
        self._key = self.cls, self.code, self.writable = cls, code, writable

    @property
    def python_class(self) -> type:
        return self.cls

    @property
    def element(self) -> Number:
        """The type in which an item is stored."""
        return element_of(np.dtype(self.code))

    def __str__(self) -> str:
        name = f"{'' if self.writable else 'readonly '}{self.cls.__name__}"
        return name if self.cls is bytearray else f"{name}[{self.code!r}]"


def is_buffer(value: object) -> bool:
    cls = type(value)
    return cls is bytearray or cls is memoryview or (cls.__module__, cls.__name__) == ("array", "array")


def buffer_type(value: Any) -> Buffer:
    try:
        with memoryview(value) as view:
            if view.format in CODES and view.strides == (view.itemsize,) and not view.suboffsets:
                return Buffer(type(value), view.format, not view.readonly)
    except ValueError:  # it has been released
        pass
    problem = f"this {type(value).__name__} is not one contiguous row of integers or floats"
    raise CompileError(problem, "Pass np.asarray() of it.")
