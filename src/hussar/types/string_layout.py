"""Where CPython keeps the characters of a string, so that compiled code can read them in place.

Only a compact string is read so: its characters follow its header. Importing this module tries the layout on real ones.
"""

from __future__ import annotations

import sys
from ctypes import c_int64, c_uint32, string_at

LENGTH, STATE = object.__basicsize__, object.__basicsize__ + 16
_SAMPLES = [chr(code) * 3 for code in (0x61, 0xE9, 0x3B1, 0x1F600)]
ASCII_DATA, OTHER_DATA = (sys.getsizeof(sample) - 4 for sample in _SAMPLES[:2])


def _place(first: int, bits: int) -> int:
    """Return the position of a C bit field's lowest bit in its word."""
    return first if sys.byteorder == "little" else 32 - first - bits


def shift_of(text: str) -> int:
    highest = ord(max(text, default=" "))
    return (highest > 0xFF) + (highest > 0xFFFF)


def _data_of(text: str) -> int:
    return ASCII_DATA if text.isascii() else OTHER_DATA


def _flags_are_at(first: int, text: str) -> bool:
    state, size = c_uint32.from_address(id(text) + STATE).value, 1 << shift_of(text)
    return (
        [state >> _place(first + at, bits) & (1 << bits) - 1 for at, bits in ((0, 3), (3, 1), (4, 1))]
        == [size, True, text.isascii()]
        and c_int64.from_address(id(text) + LENGTH).value == len(text)
        and string_at(id(text) + _data_of(text), size) == ord(text[0]).to_bytes(size, sys.byteorder)
    )


# The bits before them say whether it is interned, and their number differs between builds.
_FIRST = next((first for first in (2, 8, 16) if all(_flags_are_at(first, sample) for sample in _SAMPLES)), None)
if _FIRST is None:
    raise ImportError(f"Hussar does not know how Python {sys.version} lays out strings")
BYTES_DATA = bytes.__basicsize__ - 1
SHIFT_AT, COMPACT, ASCII = _place(_FIRST, 3) + 1, 1 << _place(_FIRST + 3, 1), 1 << _place(_FIRST + 4, 1)


def compact(text: str) -> str:
    """Return the string in compact storage. Before Python 3.12, an extension could make one that is not."""
    return text if c_uint32.from_address(id(text) + STATE).value & COMPACT else (text + " ")[:-1]
