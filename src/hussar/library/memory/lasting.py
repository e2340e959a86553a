"""Lasting blocks, which belong to no arena: those that Python holds by a handle, and all that they refer to.

Every block starts in an arena. It leaves that when it is boxed as a handle, or stored in a block that has left, and
takes along all that it refers to. So a lasting block refers only to lasting blocks. An object that it borrowed is
adopted then. A block leaves once, so this costs a constant for each block, and it is done without recursion.

The count of a lasting block is exact, and changes atomically. An arena counts them only if its word COUNTED says so:
those of a parallel loop's tasks do not, as such a loop drops and stores no reference that its iterations share. When
the count reaches zero, the block joins the arena that dropped it, and is released like any other.
"""

from __future__ import annotations

from hussar.frontend.emitting.emitter import ARENA_BYTES, COUNT, COUNTED, HOME, LASTING
from hussar.library.memory.heap import NEXT, OBJECT, PATTERN, READY, TRACED, obtain, ready_list, unlink
from hussar.library.primitives import (
    Word,
    add_atomically,
    call_c,
    enter_python,
    leave_python,
    peek,
    poke,
    scratch_bytes,
    symbol,
)
from hussar.support.symbol_names import NOTHING
from hussar.types.lasting import HANDLE_CAPSULE, HANDLE_TAG

HANDLE = NEXT  # which only an arena has another use for: the handle that the block has now, borrowed, or 0


def _new_block(size: Word) -> Word:
    block = obtain(size, 1)
    if block:
        poke(block + HOME, LASTING)
        poke(block + COUNT, 1)
    return block


def _take_out(place: Word, pending: Word) -> Word:
    """Make the owner at that address a lasting one. Return the chain of blocks to look into, perhaps longer."""
    owner = peek(place)
    if owner & 1:
        block = owner - 1
        if peek(block + HOME) != LASTING:
            unlink(block)
            poke(block + HOME, LASTING)
            poke(block + HANDLE, 0)
            poke(block + READY, pending)
            return block
    elif owner and owner != symbol(NOTHING):
        state = enter_python()
        call_c("Py_IncRef", owner)
        leave_python(state)
        if block := _new_block(0):  # or else the object is kept for good
            poke(block + OBJECT, owner)
            poke(place, block + 1)
    return pending


def keep(first: Word, extent: Word, pattern: Word) -> Word:
    """Make lasting all that is referred to from that many bytes, whose items have the pattern."""
    pending = 0
    while True:
        size, end = 0, first + extent
        while pattern >> (size >> 3) > 1:
            size += 8
        while pattern > 1:
            at = first if pattern & 1 else end
            while at < end:
                pending, at = _take_out(at, pending), at + size
            first, pattern = first + 8, pattern >> 1
        if pending == 0:
            return 0
        first, pending = pending, peek(pending + READY)
        extent, pattern = peek(first + TRACED), peek(first + PATTERN)


def bequeath(arena: Word, owner: Word) -> Word:
    """Leave a reference to the arena, to be released when that closes. Without memory, it never is."""
    if owner & 1 and (block := call_c("hussar.heap.allocate", arena, 8, 0)):
        poke(block, owner)
        poke(block + PATTERN, 0b11)
        poke(block + TRACED, 8)
    return 0


def _let_go(block: Word) -> None:
    arena = call_c("memset", scratch_bytes(ARENA_BYTES), 0, ARENA_BYTES)
    poke(arena + COUNTED, LASTING)
    call_c("hussar.heap.release", arena, block + 1)
    poke(arena + COUNTED, 0)
    call_c("hussar.heap.close", arena)


def drop_capsule(capsule: Word) -> Word:
    """Release a handle's reference. This is the destructor of its capsule."""
    block = call_c("PyCapsule_GetPointer", capsule, 0) - 1
    if peek(block + HANDLE) == call_c("PyCapsule_GetContext", capsule):
        poke(block + HANDLE, 0)
    _let_go(block)
    return 0


def box(owner: Word, cls: Word, tag: Word) -> Word:
    """Return a new reference to a block's handle, or 0 with an exception set."""
    block = owner - 1
    if peek(block + HOME) != LASTING:
        if original := peek(block + OBJECT):  # a plain container that was passed in
            return call_c("Py_NewRef", original)
        poke(place := scratch_bytes(8), owner)
        call_c("hussar.lasting.keep", place, 8, 0b11)
    handle = peek(block + HANDLE)
    if handle and peek(handle) and peek(handle + HANDLE_TAG):  # its count is 0 while it is being freed
        return call_c("Py_NewRef", handle)
    handle = call_c("PyType_GenericAlloc", cls, 0)
    capsule = call_c("PyCapsule_New", owner, 0, symbol("hussar.lasting.drop_capsule")) if handle else 0
    if capsule == 0:
        call_c("Py_DecRef", handle)
        return 0
    call_c("PyCapsule_SetContext", capsule, handle)
    add_atomically(block + COUNT, 1)
    poke(handle + HANDLE_CAPSULE, capsule)
    poke(handle + HANDLE_TAG, call_c("Py_NewRef", tag))
    poke(block + HANDLE, handle)
    return handle


def new_handle(cls: Word, tag: Word, size: Word, pattern: Word, traced: Word) -> Word:
    """Make a block of zeros with its handle, or return 0 with an exception set."""
    block = _new_block(ready_list(0, size)[1])  # so that an arena can use it again
    if block == 0:
        return call_c("PyErr_NoMemory")
    poke(block + PATTERN, pattern)
    poke(block + TRACED, traced)
    poke(block + COUNT, 0)
    handle = call_c("hussar.lasting.box", block + 1, cls, tag)
    if handle == 0:
        poke(block + COUNT, 1)
        _let_go(block)
    return handle
