"""What differs between operating systems, other than calling conventions. Each has a module with a `SYSTEM`."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import cache

from hussar.tuples import NamedTuple

_BY_PLATFORM = {"linux": "linux", "darwin": "macos", "win32": "windows"}
NAMES = tuple(_BY_PLATFORM.values())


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
    # Takes a size, a function from the pages' address to their image, and `Target.flush`.
    map_code: Callable[[int, Callable[[int], bytes], bytes], Pages]
    symbol: Callable[[str], int | None]  # an address in CPython or the C library
    stack: Callable[[], range]  # the addresses of this thread's
    prepare_threads: Callable[[], None] = lambda: None  # before the pool starts its first
    familiar: bool = False  # the tests run on the real thing, so the checks at start can be spared

    def executable(self, image: bytes, flush: bytes) -> Pages:
        return self.map_code(len(image), lambda start: image, flush)


@cache
def host_system() -> System:
    if sys.platform not in _BY_PLATFORM or sys.implementation.name != "cpython" or sys.maxsize < 2**32:
        here = f"{sys.maxsize.bit_length() + 1}-bit {sys.implementation.name} on {sys.platform}"
        raise UnsupportedTarget(f"Hussar runs in 64-bit CPython on Linux, macOS and Windows; this is {here}")
    # A built module has an `__import__` of its own, which `importlib` would pass over.
    system: System = __import__(f"{__name__}.{_BY_PLATFORM[sys.platform]}", fromlist=["SYSTEM"]).SYSTEM
    return system
