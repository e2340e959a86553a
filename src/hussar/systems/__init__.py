"""What differs between operating systems, other than calling conventions. Each has a module with a `SYSTEM`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module

from hussar.tuples import NamedTuple

_BY_PLATFORM = {"linux": "linux", "darwin": "macos", "win32": "windows"}


class UnsupportedTarget(ValueError):
    pass


class Pages(NamedTuple):
    """Executable memory, which lasts until `holder` is deallocated.

    The collector does not finalise a holder, so in a dead cycle the pages outlast every `__del__` that might call them.
    """

    start: int
    holder: object


class System(NamedTuple):
    name: str
    machine: Callable[[], str]  # the CPU that this Python is built for, in the system's words
    executable: Callable[[bytes, bytes], Pages]  # of an image and `Target.flush`
    symbol: Callable[[str], int | None]  # an address in CPython or the C library
    stack: Callable[[], range]  # the addresses of this thread's
    huge_pages: int = 0  # the advice that asks `madvise` for them
    prepare_threads: Callable[[], None] = lambda: None  # before the pool starts its first
    familiar: bool = False  # the tests run on the real thing, so the checks at start can be spared


@cache
def host_system() -> System:
    if sys.platform not in _BY_PLATFORM or sys.implementation.name != "cpython" or sys.maxsize < 2**32:
        here = f"{sys.maxsize.bit_length() + 1}-bit {sys.implementation.name} on {sys.platform}"
        raise UnsupportedTarget(f"Hussar runs in 64-bit CPython on Linux, macOS and Windows; this is {here}")
    system: System = import_module(f"{__name__}.{_BY_PLATFORM[sys.platform]}").SYSTEM
    return system
