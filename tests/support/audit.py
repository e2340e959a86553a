"""Counts the references to blocks that are left when a compiled call ends."""

import contextlib
import ctypes
import functools
from unittest import mock

from hussar.frontend.emitting.emitter import COUNT, SHARED
from hussar.library.routines import blocks
from hussar.library.routines.primitives import peek, poke
from hussar.runtime import symbols

references = ctypes.c_int64()  # in the arena that was closed last
_REFERENCES = ctypes.addressof(references)


def _close(arena):
    block, total = peek(arena + blocks.ALL), 0
    while block:
        block, total = peek(block + blocks.NEXT), total + peek(block + COUNT)
    poke(_REFERENCES, total)
    return blocks.close(arena)


@functools.cache
def _auditor():
    with mock.patch.object(blocks, "audited_close", _close, create=True):
        return symbols.address_of(f"{SHARED}blocks.audited_close")


@contextlib.contextmanager
def audited():
    """Code that is compiled meanwhile sets `references`."""
    plain, close = symbols.address_of, f"{SHARED}blocks.close"
    with mock.patch.object(symbols, "address_of", lambda name: _auditor() if name == close else plain(name)):
        yield
