"""The addresses of what generated code names: shared routines, NumPy's C interface, and the rest of the process.

A shared routine is compiled when it is first named, and stays for good: an array may be freed as Python shuts down.
"""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from hussar.codegen.code import EXIT_HANDLER, POLL_HANDLER
from hussar.frontend.options import Options
from hussar.frontend.program import NOTHING, SHARED, THREADS, Program
from hussar.library import SHARED_ROUTINES
from hussar.link.symbols import process_symbol
from hussar.runtime import stack
from hussar.runtime.builds import ON_DISK, Builds
from hussar.targets import host_target
from hussar.types.core import INT64

if TYPE_CHECKING:
    from hussar.codegen.target import Target

_NUMPY = "numpy."
# Places in NumPy's table, from __multiarray_api.h. They are the same in NumPy 1 and 2.
_NUMPY_API = {
    "PyArray_Type": 2,
    "PyArray_New": 93,
    "PyArray_NewFromDescr": 94,
    "PyArray_EquivTypes": 182,
    "PyArray_EquivTypenums": 191,
    "PyArray_SetBaseObject": 282,
}
_UFUNC_API = {"PyUFunc_clearfperr": 27, "PyUFunc_FromFuncAndDataAndSignatureAndIdentity": 42}  # __ufunc_api.h
_ALLOCATOR = ("malloc", "calloc", "realloc", "free")
ALLOCATOR_ROUTINES = [f"{SHARED}array_objects.{name}" for name in _ALLOCATOR]
MEMORY_HANDLER, POLL_ROUTINE = "numpy.hussar_handler", f"{SHARED}pool.poll"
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


@cache
def address_of(symbol: str) -> int:
    if symbol == EXIT_HANDLER:
        return shared_code(symbol, _exit_handler)
    if symbol.startswith(SHARED):
        return shared_code(symbol, partial(_routine, symbol))
    if symbol == POLL_HANDLER:
        return address_of(POLL_ROUTINE)
    if symbol == stack.MEASURE_SYMBOL:
        keep_for_good(stack.measure_thread)
        return id(stack.measure_thread)
    if symbol.startswith("numpy.random_"):
        from hussar.library.random.exports import distribution

        return distribution(symbol)
    return runtime_address(symbol, address_of) or process_symbol(symbol)


def runtime_address(symbol: str, routine: Callable[[str], int]) -> int | None:
    """Of what needs no compiler, given the shared routines. None for a symbol of the process."""
    if symbol.endswith(".tp_alloc"):
        return int(_slot_of(np.dtype(symbol.split(".")[1]).type, _TP_ALLOC))
    if symbol == stack.FLOOR_SYMBOL:
        return stack.FLOOR_KEY
    if symbol == THREADS:
        from hussar.runtime.threads import state_address

        return state_address()
    if symbol == "PyThreadState_GetUnchecked" and sys.version_info < (3, 13):
        return ctypes.cast(ctypes.pythonapi._PyThreadState_UncheckedGet, ctypes.c_void_p).value
    if symbol == NOTHING:
        keep_for_good(zeros := (ctypes.c_int64 * 8)())
        return ctypes.addressof(zeros)
    if symbol.startswith("numpy.PyUFunc_"):
        return _numpy_api(_UFUNC_API[symbol.removeprefix(_NUMPY)], "_UFUNC_API")
    if symbol == MEMORY_HANDLER:
        return _memory_handler(list(map(routine, ALLOCATOR_ROUTINES)))
    return _numpy_api(_NUMPY_API[symbol.removeprefix(_NUMPY)]) if symbol.startswith(_NUMPY) else None


def shared_code(what: object, build: Callable[[], Any], on_disk: bool = False) -> int:
    """`build` gives a `Native`. It is also cached if the code that first needs it is."""
    native = Builds().obtain(what, build, on_disk or ON_DISK.get())
    keep_for_good(native)
    return int(native.address)


def _exit_handler() -> object:
    from hussar.runtime.handler import exit_handler

    return exit_handler()


def routine_program(symbol: str, target: Target) -> Program:
    from hussar.runtime.kernel import optimised

    module, name = symbol.removeprefix(SHARED).split(".")
    routine = getattr(import_module(SHARED_ROUTINES[module]), name)
    return optimised(routine, [INT64] * routine.__code__.co_argcount, Options(), target, library=True)


def _routine(symbol: str) -> object:
    from hussar.runtime.kernel import load_kernel

    return load_kernel(routine_program(symbol, host_target()), host_target()).native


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
