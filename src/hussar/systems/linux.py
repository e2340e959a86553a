"""Linux, with glibc or musl."""

from __future__ import annotations

import ctypes
import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from ctypes import byref, c_size_t, c_void_p
from functools import cache

from hussar.systems import Pages, System, posix

_GUARD_PAGES = 256  # that the kernel keeps free below a stack
_THREAD_STACK = 8 << 20
_ATTRIBUTE_WORDS = 32  # room for a pthread_attr_t, which takes at most 8


def _map_code(size: int, image_at: Callable[[int], bytes], flush: bytes) -> Pages:
    start, pages = posix.new_pages(size)
    posix.write_and_seal(start, image_at(start))
    if flush:
        _flusher(flush)(start, start + size)
    return Pages(start, pages)


@cache
def _flusher(routine: bytes) -> Callable[[int, int], object]:
    """Load a routine that flushes the instruction cache. Linux flushes its own page when that is first executed."""
    pages = SYSTEM.executable(routine, b"")
    return lambda start, end: ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(pages.start)(start, end)


def thread_stack() -> range:
    def call(name: str, *args: object) -> None:
        if number := getattr(posix.PROCESS, name)(*args):
            raise OSError(number, f"cannot find the size of this thread's stack: {name}: {os.strerror(number)}")

    attributes, lowest, size = (ctypes.c_uint64 * _ATTRIBUTE_WORDS)(), c_size_t(), c_size_t()
    thread = ctypes.CFUNCTYPE(c_void_p)(("pthread_self", posix.PROCESS))()
    call("pthread_getattr_np", c_void_p(thread), attributes)
    call("pthread_attr_getstack", attributes, byref(lowest), byref(size))
    call("pthread_attr_destroy", attributes)
    stack = range(lowest.value, lowest.value + size.value)
    return stack if hasattr(posix.PROCESS, "gnu_get_libc_version") else _fully_grown(stack)


def _fully_grown(stack: range) -> range:
    """Extend the main thread's stack to its limit, as glibc does. musl gives only what has been mapped so far."""
    import resource

    limit, below = resource.getrlimit(resource.RLIMIT_STACK)[0], 0
    with suppress(OSError), open("/proc/self/maps", "rb") as mappings:
        for line in mappings:
            start, end = (int(address, 16) for address in line.split()[0].split(b"-"))
            if line.endswith(b" [stack]\n") and start < stack.stop <= end:
                lowest = 0 if limit == resource.RLIM_INFINITY else end - limit  # the program's arguments count too
                return range(min(stack.start, max(lowest, below + _GUARD_PAGES * mmap.PAGESIZE)), stack.stop)
            below = end
    return stack


def _enlarge_default_stack() -> None:
    """Give new threads glibc's usual stack on musl, where the default of 128 KiB holds a recursion only 20 deep."""
    if not hasattr(posix.PROCESS, "gnu_get_libc_version"):
        attributes = (ctypes.c_uint64 * _ATTRIBUTE_WORDS)()
        posix.PROCESS.pthread_attr_init(attributes)
        posix.PROCESS.pthread_attr_setstacksize(attributes, c_size_t(_THREAD_STACK))
        posix.PROCESS.pthread_setattr_default_np(attributes)


SYSTEM = System(
    "linux",
    posix.machine,
    _map_code,
    posix.symbol,
    thread_stack,
    prepare_threads=_enlarge_default_stack,
    familiar=True,
)
