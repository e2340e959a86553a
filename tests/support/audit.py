"""Counts the references to blocks that are left when a compiled call ends."""

import contextlib
import ctypes
import functools
from unittest import mock

from hussar.driver import symbols
from hussar.frontend.emitting.emitter import COUNT, HOME
from hussar.library.memory import heap
from hussar.library.primitives import peek, poke
from hussar.support.symbol_names import SHARED

references = ctypes.c_int64()  # in the arena that was closed last
roots = ctypes.c_int64()  # those of them that no block holds
_REFERENCES, _ROOTS = ctypes.addressof(references), ctypes.addressof(roots)


def _close(arena):
    block, total, held = peek(arena + heap.ALL), 0, 0
    while block:
        total += peek(block + COUNT)
        bits = pattern = peek(block + heap.PATTERN)
        for offset in range(0, peek(block + heap.TRACED) if pattern else 0, 8):
            owner = peek(block + offset)
            if bits & owner & 1 and peek(owner - 1 + HOME) == arena:
                held += 1
            bits = pattern if bits < 4 else bits >> 1
        block = peek(block + heap.NEXT)
    poke(_REFERENCES, total)
    poke(_ROOTS, total - held)
    return heap.close(arena)


@functools.cache
def _auditor():
    with mock.patch.object(heap, "audited_close", _close, create=True):
        return symbols.address_of(f"{SHARED}heap.audited_close")


@contextlib.contextmanager
def audited():
    """Code that is compiled meanwhile sets `references` and `roots`."""
    plain, close = symbols.address_of, f"{SHARED}heap.close"
    with mock.patch.object(symbols, "address_of", lambda name: _auditor() if name == close else plain(name)):
        yield
