"""What Linux and macOS have in common."""

from __future__ import annotations

import ctypes
import mmap
import os
from ctypes import c_char, c_size_t, c_void_p

PROCESS = ctypes.CDLL(None, use_errno=True)  # the program and every library loaded with it


def machine() -> str:
    return os.uname().machine


def symbol(name: str) -> int | None:
    try:
        return ctypes.addressof(c_char.in_dll(PROCESS, name))
    except ValueError:
        return None


def new_pages(size: int, flags: int = 0, protection: int = 0) -> tuple[int, mmap.mmap]:
    """Map writable pages, and return them with their address."""
    pages = mmap.mmap(-1, size or 1, mmap.MAP_PRIVATE | flags, mmap.PROT_READ | mmap.PROT_WRITE | protection)
    return ctypes.addressof(c_char.from_buffer(pages)), pages


def write_and_seal(start: int, image: bytes) -> None:
    ctypes.memmove(start, image, len(image))
    if PROCESS.mprotect(c_void_p(start), c_size_t(len(image)), mmap.PROT_READ | mmap.PROT_EXEC):
        number = ctypes.get_errno()
        raise OSError(number, f"the system refuses to make compiled code executable: {os.strerror(number)}")
