"""The C functions that `scipy.special.cython_special` exports, by symbols such as "scipy.jv.dd".

The last part has a letter for each parameter: d for a double, and n for an integer of 64 bits. The result is a double.
Each function also takes a last int, which Cython adds.
"""

from __future__ import annotations

import ctypes
import re
from functools import cache
from importlib import import_module

SPECIAL = "scipy."  # starts each symbol
_LETTERS = {"double": "d", "Py_ssize_t": "n", "long": "n" if ctypes.sizeof(ctypes.c_long) == 8 else ""}
_name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))
_pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@cache
def special_function(symbol: str) -> int:
    """Return the function's address, or 0 if SciPy has none with those parameters."""
    _, name, letters = symbol.split(".")
    is_named = re.compile(rf"(__pyx_fuse_[0-9_]+)?{name}").fullmatch
    for label, capsule in import_module("scipy.special.cython_special").__pyx_capi__.items():
        if is_named(label):
            match = re.fullmatch(r"double \((.*), int __pyx_skip_dispatch\)", _name_of(capsule).decode())
            if match and [_LETTERS.get(each) for each in match[1].split(", ")] == list(letters):
                return int(_pointer_of(capsule, _name_of(capsule)))
    return 0
