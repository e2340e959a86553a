"""The addresses of the symbols that need no compiler: NumPy's C interface, and Hussar's state in this process."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from importlib import import_module

import numpy as np

from hussar.support import stack
from hussar.support.symbol_names import (
    CHARACTER_HASHES,
    DTYPE_NUMBER,
    HUGE_PAGES,
    NOTHING,
    NOTHING_BYTES,
    SHARED,
    THREADS,
)
from hussar.systems import host_system

_NUMPY = "numpy."
# Places in NumPy's table, from __multiarray_api.h. They are the same in NumPy 1 and 2.
_NUMPY_API = {
    "PyArray_Type": 2,
    "PyArray_Scalar": 60,
    "PyArray_New": 93,
    "PyArray_NewFromDescr": 94,
    "PyArray_EquivTypes": 182,
    "PyArray_EquivTypenums": 191,
    "PyArray_SetBaseObject": 282,
}
_UFUNC_API = {"PyUFunc_clearfperr": 27, "PyUFunc_FromFuncAndDataAndSignatureAndIdentity": 42}  # __ufunc_api.h
_ALLOCATOR = ("malloc", "calloc", "realloc", "free")
ALLOCATOR_ROUTINES = [f"{SHARED}array_objects.{name}" for name in _ALLOCATOR]
MEMORY_HANDLER = "numpy.hussar_handler"
_BEFORE_3_13 = {
    "PyThreadState_GetUnchecked": "_PyThreadState_UncheckedGet",
    "PyTime_PerfCounterRaw": "_PyTime_GetPerfCounter",  # which returns the time, where the other stores it
}
_TP_ALLOC = 47  # from CPython's typeslots.h
_slot_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)(("PyType_GetSlot", ctypes.pythonapi))
keep_for_good = ctypes.PYFUNCTYPE(None, ctypes.py_object)(("Py_IncRef", ctypes.pythonapi))


class _Handler(ctypes.Structure):
    """NumPy's PyDataMem_Handler, and then the name that its capsule must have."""

    _fields_ = (
        ("name", ctypes.c_char * 127),
        ("version", ctypes.c_uint8),
        ("context", ctypes.c_void_p),
        *[(name, ctypes.c_void_p) for name in _ALLOCATOR],
        ("capsule_name", ctypes.c_char * 12),
    )


def runtime_address(symbol: str, routine: Callable[[str], int]) -> int | None:
    """Return the symbol's address, or None if it is one of the process. `routine` finds a shared routine."""
    if symbol.endswith(".tp_alloc"):
        return int(_slot_of(np.dtype(symbol.split(".")[1]).type, _TP_ALLOC))
    if symbol == stack.FLOOR_SYMBOL:
        return stack.FLOOR_KEY
    if symbol == THREADS:
        from hussar.support.threads import state_address

        return state_address()
    if symbol in _BEFORE_3_13 and sys.version_info < (3, 13):
        return ctypes.cast(getattr(ctypes.pythonapi, _BEFORE_3_13[symbol]), ctypes.c_void_p).value
    if symbol == NOTHING:
        keep_for_good(zeros := (ctypes.c_int64 * (NOTHING_BYTES // 8))())
        return ctypes.addressof(zeros)
    if symbol == CHARACTER_HASHES:
        keep_for_good(hashes := (ctypes.c_int64 * 256)(*[hash(chr(code)) for code in range(256)]))
        return ctypes.addressof(hashes)
    if symbol.startswith("numpy.PyUFunc_"):
        return ufunc_api(symbol.removeprefix(_NUMPY))
    if symbol.startswith(DTYPE_NUMBER):
        return int(np.dtype(symbol.removeprefix(DTYPE_NUMBER)).num)
    if symbol == HUGE_PAGES:
        return host_system().symbol("madvise" if host_system().name == "linux" else "abs")
    if symbol.startswith(("numpy.loop.", "numpy.sort.", "numpy.argsort.", "numpy.search.")):
        from hussar.support.numpy_loops import array_function, inner_loop

        _, family, name, dtype = symbol.split(".")
        if family == "loop":
            return ctypes.addressof(inner_loop(name, dtype))
        return array_function(family, name, dtype, _numpy_api)
    if symbol == MEMORY_HANDLER:
        return _memory_handler(list(map(routine, ALLOCATOR_ROUTINES)))
    return _numpy_api(_NUMPY_API[symbol.removeprefix(_NUMPY)]) if symbol.startswith(_NUMPY) else None


def ufunc_api(name: str) -> int:
    return _numpy_api(_UFUNC_API[name], "_UFUNC_API")


def _numpy_api(place: int, capsule: str = "_ARRAY_API") -> int:
    core = "numpy._core" if np.lib.NumpyVersion(np.__version__).major > 1 else "numpy.core"
    prototype = ctypes.PYFUNCTYPE(ctypes.POINTER(ctypes.c_size_t), ctypes.py_object, ctypes.c_char_p)
    table = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(
        getattr(import_module(f"{core}._multiarray_umath"), capsule), None
    )
    return int(table[place])


def _memory_handler(routines: list[int]) -> int:
    handler = _Handler(b"hussar", 1, None, *routines, b"mem_handler")
    start = ctypes.addressof(handler)
    prototype = ctypes.PYFUNCTYPE(ctypes.py_object, *[ctypes.c_void_p] * 3)
    capsule = prototype(("PyCapsule_New", ctypes.pythonapi))(start, start + _Handler.capsule_name.offset, None)
    keep_for_good((handler, capsule))
    return id(capsule)
