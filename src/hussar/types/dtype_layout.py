"""Where NumPy keeps a dtype's size and its unit of time, which differs between NumPy 1 and 2.

Importing this module tries the offsets on real objects, and refuses to go on if one is wrong.
"""

from __future__ import annotations

from ctypes import c_int, c_int64, c_void_p

import numpy as np

_HEADER = object.__basicsize__
_IS_FIRST = np.lib.NumpyVersion(np.__version__).major < 2

# PyArray_Descr in ndarraytypes.h. NumPy 1 has the size as an int, and NumPy 2 as a word.
SIZE, _LOW_HALF = _HEADER + (16 if _IS_FIRST else 24), not _IS_FIRST and not np.little_endian
SIZE += 4 * _LOW_HALF  # so that it can be read as an int, since no size exceeds that
METADATA = _HEADER + (64 if _IS_FIRST else 96)

# A PyArray_DatetimeMetaData is two ints: the unit, and its multiple.
UNIT_IN_METADATA, UNIT_IN_SCALAR = 32, _HEADER + 8
UNITS = ("Y", "M", "W", "", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs", "as", "generic")  # by their numbers


def _holds() -> bool:
    def unit_at(address: int) -> list[int]:
        return list((c_int * 2).from_address(address))

    text, dtype, scalar = np.dtype("U77"), np.dtype("M8[25ms]"), np.timedelta64(-5, ("ms", 25))
    return (
        c_int.from_address(id(text) + SIZE).value == text.itemsize
        and c_int64.from_address(id(scalar) + _HEADER).value == -5
        and unit_at(id(scalar) + UNIT_IN_SCALAR) == [UNITS.index("ms"), 25]
        and bool(metadata := c_void_p.from_address(id(dtype) + METADATA).value or 0)
        and unit_at(metadata + UNIT_IN_METADATA) == [UNITS.index("ms"), 25]
    )


if not _holds():
    raise ImportError(f"Hussar does not know how NumPy {np.__version__} lays out dtypes")
