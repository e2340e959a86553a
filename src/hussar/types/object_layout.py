"""Where CPython and NumPy keep the fields that generated code reads and writes.

The object header's size differs between builds, so offsets are counted from it. Importing this module tries
each of them on real objects, and refuses to go on if one is wrong.
"""

from __future__ import annotations

import sys
from ctypes import c_char, c_double, c_int, c_int16, c_int64, c_void_p
from typing import Any

import numpy as np

_HEADER = object.__basicsize__

TYPE = _HEADER - 8
CTYPES_BUFFER = _HEADER  # `b_ptr`, the address of any ctypes object's bytes
TUPLE_SIZE = _HEADER
LIST_ITEMS = _HEADER + 8  # a list has its size where a tuple does, and then the address of its items
TUPLE_ITEMS = tuple.__basicsize__
SLICE_BOUNDS = _HEADER  # its start, stop and step
NUMBER_VALUE = _HEADER  # of a Python float or complex, and of every NumPy scalar

# PyArrayObject_fields and PyArray_Descr in ndarraytypes.h, which are alike this far in NumPy 1 and 2.
ARRAY_DATA = _HEADER
ARRAY_NDIM = _HEADER + 8
ARRAY_SHAPE = _HEADER + 16
ARRAY_STRIDES = _HEADER + 24
ARRAY_DTYPE = _HEADER + 40
ARRAY_FLAGS = _HEADER + 48
ARRAY_HANDLER = _HEADER + 72
DTYPE_CLASS = _HEADER
DTYPE_BYTE_ORDER = _HEADER + 10
DTYPE_NUMBER = _HEADER + 12
# PyVoidScalarObject in arrayscalars.h
RECORD_DATA = _HEADER + 8
RECORD_DTYPE = _HEADER + 16
RECORD_FLAGS = _HEADER + 24

C_CONTIGUOUS = 0x1
F_CONTIGUOUS = 0x2
OWNS_DATA = 0x4
WRITEABLE = 0x400
SWAPPED = {"<": ">", ">": "<"}  # by the CPU's order. The other orders of a dtype are "=", "|" and that one


def _holds() -> bool:
    def field(sample: object, offset: int, kind: Any = c_void_p) -> Any:
        return kind.from_address(id(sample) + offset).value

    def pair_at(offset: int) -> tuple[int, ...]:
        return tuple((c_int64 * 2).from_address(field(array, offset)))

    array = np.empty((3, 5), np.dtype(np.int16).newbyteorder())
    pair, listed = (array, None), [array]
    records = np.empty(1, [("x", "i1")])
    record = records[0]
    return bool(
        field(array, TYPE) == id(np.ndarray)
        and field(pair, TUPLE_SIZE) == 2
        and field(pair, TUPLE_ITEMS) == id(array)
        and field([1, 2, 3], TUPLE_SIZE) == 3
        and c_void_p.from_address(field(listed, LIST_ITEMS)).value == id(array)
        and field(slice(None, None, array), SLICE_BOUNDS + 16) == id(array)
        and field(1.5, NUMBER_VALUE, c_double) == 1.5
        and field(2.5j, NUMBER_VALUE + 8, c_double) == field(np.complex128(2.5j), NUMBER_VALUE + 8, c_double) == 2.5
        and field(np.int16(-300), NUMBER_VALUE, c_int16) == -300
        and field(array, ARRAY_DATA) == array.__array_interface__["data"][0]
        and field(array, ARRAY_NDIM, c_int) == 2
        and field(array, ARRAY_DTYPE) == id(array.dtype)
        and field(array, ARRAY_FLAGS, c_int) & (C_CONTIGUOUS | F_CONTIGUOUS | WRITEABLE) == C_CONTIGUOUS | WRITEABLE
        and field(array.dtype, DTYPE_BYTE_ORDER, c_char) == array.dtype.byteorder.encode()
        and field(array.dtype, DTYPE_NUMBER, c_int) == array.dtype.num
        and field(array, ARRAY_HANDLER) == field(np.empty(1), ARRAY_HANDLER) != field(array.T, ARRAY_HANDLER)
        and field(array.dtype, DTYPE_CLASS) == id(np.int16)
        and field(record, RECORD_DATA) == field(records, ARRAY_DATA)
        and field(record, RECORD_DTYPE) == id(record.dtype)
        and field(record, RECORD_FLAGS, c_int) & WRITEABLE
        and pair_at(ARRAY_SHAPE) == array.shape  # pointers are followed last
        and pair_at(ARRAY_STRIDES) == array.strides
    )


if not _holds():
    raise ImportError(f"Hussar does not know how Python {sys.version} and NumPy {np.__version__} lay out objects")
