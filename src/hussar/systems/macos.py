"""macOS 11 and later, after Apple's "Porting just-in-time compilers to Apple silicon". It has not run on a Mac.

Pages mapped with MAP_JIT are writable or executable by a switch that each thread has, and may not be given to
`mprotect`. Intel CPUs have no such switch. The Hardened Runtime refuses the flag without the entitlement `allow-jit`,
or for a second region; a program with `allow-unsigned-executable-memory` may then still protect ordinary pages.
"""

from __future__ import annotations

import ctypes
import mmap
import operator
from collections.abc import Callable
from ctypes import c_size_t, c_void_p
from itertools import starmap

from hussar.systems import Pages, System, posix

_MAP_JIT = 0x800


def _map_code(size: int, image_at: Callable[[int], bytes], flush: bytes) -> Pages:
    library = posix.PROCESS
    try:
        start, pages = posix.new_pages(size, _MAP_JIT, mmap.PROT_EXEC)
        switched = library.pthread_jit_write_protect_supported_np()
    except OSError:
        (start, pages), switched = posix.new_pages(size), False
    image = image_at(start)
    if switched:
        # In between, this thread cannot run compiled code. So no bytecode runs, where a signal's handler could.
        protect = library.pthread_jit_write_protect_np
        list(starmap(operator.call, [(protect, 0), (ctypes.memmove, start, image, size), (protect, 1)]))
    else:
        posix.write_and_seal(start, image)
    library.sys_icache_invalidate(c_void_p(start), c_size_t(size))
    return Pages(start, pages)


def _stack() -> range:
    thread = ctypes.CFUNCTYPE(c_void_p)(("pthread_self", posix.PROCESS))()
    top, size = (
        ctypes.CFUNCTYPE(c_size_t, c_void_p)((name, posix.PROCESS))(thread)
        for name in ("pthread_get_stackaddr_np", "pthread_get_stacksize_np")
    )
    return range(top - size, top)


SYSTEM = System("macos", posix.machine, _map_code, posix.symbol, _stack)
