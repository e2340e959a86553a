"""The C functions that this process can call, by name."""

from __future__ import annotations

import ctypes
from functools import cache

PROCESS = ctypes.CDLL(None, use_errno=True)  # the program and every library loaded with it


class LinkError(Exception):
    """The code names a symbol that nothing defines."""


@cache
def process_symbol(name: str) -> int:
    """The address of a symbol of the program or its libraries. CPython brings libc and libm with it."""
    try:
        return ctypes.addressof(ctypes.c_char.in_dll(PROCESS, name))
    except ValueError:
        raise LinkError(f"this process has no symbol {name!r}") from None
