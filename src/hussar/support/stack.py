"""How far down each thread's stack compiled recursion may go.

That address, the floor, is in CPython's thread-specific storage, which an entry reads with one short call. It is
zero in a thread that has not been measured, and the entry then leaves the call to the dispatcher.
"""

from __future__ import annotations

from ctypes import PYFUNCTYPE, c_int, c_void_p, pythonapi

MARGIN = 128 << 10  # for the C functions that the deepest call makes, and for Python to report its error
PYTHON_ROOM = 2 << 20  # below dynamic code, for CPython to recur through C as deep as its own limit allows
MAX_DEPTH = 256 << 20  # a stack without a limit reaches further than memory does
FLOOR_SYMBOL = "hussar_stack_floor_key"
MEASURE_SYMBOL = "hussar_measure_thread"  # a Python function, for the pool's workers

_get = PYFUNCTYPE(c_void_p, c_void_p)(("PyThread_tss_get", pythonapi))
_set = PYFUNCTYPE(c_int, c_void_p, c_void_p)(("PyThread_tss_set", pythonapi))


def new_key() -> int:
    """Return the address of a new Py_tss_t, under which each thread has a word."""
    key: int = PYFUNCTYPE(c_void_p)(("PyThread_tss_alloc", pythonapi))()
    if not key or PYFUNCTYPE(c_int, c_void_p)(("PyThread_tss_create", pythonapi))(key):
        raise MemoryError("no key is left for thread-specific storage")
    return key


def set_word(key: int, word: int) -> None:
    if _set(key, word):
        raise MemoryError("no room in this thread's specific storage")


FLOOR_KEY, DYNAMIC_FLOOR_KEY = new_key(), new_key()


def floor(key: int = FLOOR_KEY) -> int:
    return _get(key) or 0


def is_measured() -> bool:
    return bool(floor())


def note_stack(stack: range) -> None:
    depth = min(len(stack) - min(MARGIN, len(stack) // 2), MAX_DEPTH)
    set_word(DYNAMIC_FLOOR_KEY, stack.stop - depth + min(PYTHON_ROOM, depth // 2))
    set_word(FLOOR_KEY, stack.stop - depth)
