"""How far down each thread's stack compiled recursion may go.

That address, the floor, is a thread-specific value of pthreads, which an entry reads with one short call. It is
zero in a thread that has not been measured, and the entry then leaves the call to the dispatcher.
"""

from __future__ import annotations

import ctypes
import os
from ctypes import byref, c_size_t, c_uint, c_void_p

from hussar.link.symbols import PROCESS

MARGIN = 128 << 10  # for the C functions that the deepest call makes, and for Python to report its error
MAX_DEPTH = 256 << 20  # a stack without a limit reaches further than memory does
FLOOR_KEY = c_uint()  # a pthread_key_t
_ATTRIBUTE_WORDS = 32  # room for a pthread_attr_t, which takes at most 8

PROCESS.pthread_self.restype = c_void_p
PROCESS.pthread_getspecific.restype = c_void_p


def measure_thread() -> None:
    if PROCESS.pthread_getspecific(FLOOR_KEY):
        return
    attributes = (ctypes.c_uint64 * _ATTRIBUTE_WORDS)()
    lowest, size = c_size_t(), c_size_t()
    _call("pthread_getattr_np", c_void_p(PROCESS.pthread_self()), attributes)
    _call("pthread_attr_getstack", attributes, byref(lowest), byref(size))
    _call("pthread_attr_destroy", attributes)
    depth = min(size.value - min(MARGIN, size.value // 2), MAX_DEPTH)
    _call("pthread_setspecific", FLOOR_KEY, c_void_p(lowest.value + size.value - depth))


def _call(name: str, *args: object) -> None:
    if number := getattr(PROCESS, name)(*args):
        raise OSError(number, f"cannot find the size of this thread's stack: {name}: {os.strerror(number)}")


_call("pthread_key_create", byref(FLOOR_KEY), None)
