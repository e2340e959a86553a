"""Spares the cycle collector the compiler's own objects."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

_pauses: list[bool] = []  # for each that is under way, whether the collector was on before it


@contextmanager
def paused() -> Iterator[None]:
    """Nearly all that the compiler allocates lives until it is done, so collecting meanwhile only costs time."""
    _pauses.append(was_on := gc.isenabled())
    gc.disable()
    try:
        yield
    finally:
        _pauses.remove(was_on)
        if was_on:
            gc.enable()


def preload(name: str) -> None:
    """Import a module's objects straight into the oldest generation, which spares a tenth of a cold start.

    The young generations are collected first, so that none of the program's garbage goes with them.
    """
    if name in sys.modules or not (gc.isenabled() or any(_pauses)) or gc.get_freeze_count():
        return
    with paused():
        gc.collect(1)
        import_module(name)
        gc.freeze()
        gc.unfreeze()
