"""Loads code into this process. No page is ever writable and executable at once."""

from __future__ import annotations

import ctypes
import mmap
import os
import struct
from collections.abc import Callable
from functools import cache

from hussar.codegen.code import Code
from hussar.link.symbols import PROCESS, process_symbol

_protect = PROCESS["mprotect"]
_protect.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)


class LoadedCode:
    """Executable pages, with the address of each function in `addresses`. Whoever runs them must hold this.

    The pages go when the `mmap` object is deallocated. That needs no finaliser, so in a dead reference cycle
    they outlast every `__del__` that might still call them.
    """

    __slots__ = ("_pages", "addresses")

    def __init__(self, code: Code, resolve: Callable[[str], int] = process_symbol) -> None:
        size = (max(len(code.image), 1) + mmap.PAGESIZE - 1) // mmap.PAGESIZE * mmap.PAGESIZE
        pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE)
        pages.write(code.image)
        for offset, symbol in code.relocations:
            struct.pack_into("=Q", pages, offset, resolve(symbol))
        start = ctypes.addressof(ctypes.c_char.from_buffer(pages))
        if _protect(start, size, mmap.PROT_READ | mmap.PROT_EXEC):
            number = ctypes.get_errno()
            raise OSError(number, f"the system refuses to make compiled code executable: {os.strerror(number)}")
        if code.flush:
            _flusher(code.flush)(start, start + len(code.image))
        self._pages = pages
        self.addresses = {name: start + offset for name, offset in code.functions.items()}


@cache
def _flusher(routine: bytes) -> Callable[[int, int], object]:
    """Its own page cannot flush itself. That relies on Linux, which does so when a page is first executed."""
    loaded = LoadedCode(Code(routine, {"flush": 0}, [], [], {}, "", flush=b""))
    prototype = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    return lambda start, end: prototype(loaded.addresses["flush"])(start, end)
