"""The C functions that this process can call, by name."""

from __future__ import annotations

from functools import cache

from hussar.systems import host_system


class LinkError(Exception):
    """The code names a symbol that nothing defines."""


@cache
def process_symbol(name: str) -> int:
    """Find the address of a symbol of the program or its libraries. CPython brings libc and libm with it."""
    if address := host_system().symbol(name):
        return address
    raise LinkError(f"this process has no symbol {name!r}")
