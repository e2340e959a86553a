"""Finds the C functions behind NumPy's ufuncs, sorts and searches, which compiled code calls without the GIL.

The symbol `numpy.loop.tan.float64` is the address of two words: the inner loop of `np.tan` whose first operand has that
dtype, and the last argument to give it. `numpy.sort.stable.int8`, `numpy.argsort.quick.float32` and
`numpy.search.argmin.bool` are functions.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache

import numpy as np

_HEADER = object.__basicsize__
# In PyUFuncObject, from ufuncobject.h.
_INPUTS, _FUNCTIONS, _DATA = _HEADER, _HEADER + 16, _HEADER + 24
# From ndarraytypes.h: places in PyArray_ArrFuncs, and where NumPy 1's PyArray_Descr points at that.
_PLACES = {"sort": {"quick": 33, "stable": 35}, "argsort": {"quick": 36, "stable": 38}}
_PLACES["search"] = {"argmax": 26, "argmin": 46}
_ARRAY_FUNCTIONS = _HEADER + 48
_GET_ARRAY_FUNCTIONS = 365  # NumPy 2's function for it, in __multiarray_api.h


def _word(address: int) -> int:
    return ctypes.c_size_t.from_address(address).value


def _found(function: int, name: str) -> int:
    if not function:
        raise ImportError(f"Hussar cannot find the C function of {name} in NumPy {np.__version__}")
    return function


@cache
def inner_loop(name: str, dtype: str) -> ctypes.Array[ctypes.c_size_t]:
    """Return a ufunc's inner loop for inputs of one dtype, and its data."""
    ufunc = getattr(np, name)
    inputs = [[np.dtype(letter) for letter in types[: ufunc.nin]] for types in ufunc.types]
    place = 8 * inputs.index([np.dtype(dtype)] * ufunc.nin)
    is_known = ctypes.c_int.from_address(id(ufunc) + _INPUTS).value == ufunc.nin
    function = _found(is_known and _word(_word(id(ufunc) + _FUNCTIONS) + place), name)
    data = _word(id(ufunc) + _DATA)
    return (ctypes.c_size_t * 2)(function, data and _word(data + place))


def array_function(name: str, kind: str, dtype: str, numpy_api: Callable[[int], int]) -> int:
    """Return the function that sorts or searches contiguous elements. `numpy_api` reads NumPy's table."""
    if np.lib.NumpyVersion(np.__version__).major > 1:
        table = ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.py_object)(numpy_api(_GET_ARRAY_FUNCTIONS))(np.dtype(dtype))
    else:
        table = _word(id(np.dtype(dtype)) + _ARRAY_FUNCTIONS)
    return _found(_word(table + 8 * _PLACES[name][kind]), name)
