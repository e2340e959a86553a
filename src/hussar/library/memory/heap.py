"""The memory that compiled code makes: counted blocks, which belong to the arena of the call that made them.

A block is known by the address of its data, which has a header before it. The arena lists all of its blocks, so closing
it frees them whatever their counts: an exception leaks nothing. A block that is released goes on a ready list, by size,
for the next allocation. One that Python is to see is given to an array object, which the block then holds a reference
to, and which frees the memory in the end. One that Python holds by a handle leaves the arena, as `lasting` describes.

With HUSSAR_QUARANTINE=1 each block has pages of its own, which fault from when it is released, as does the next page.
All numbers here are np.int64, so that nothing is checked and nothing raises.
"""

from __future__ import annotations

import os

import numpy as np

from hussar.frontend.emitting.emitter import ARENA_BYTES, COUNT, COUNTED, HOME, LASTING
from hussar.frontend.emitting.emitter import OBJECT as OBJECT
from hussar.library.memory.pages import PAGE, guarded, retire
from hussar.library.primitives import Word, add_atomically, call_c, enter_python, leave_python, peek, poke
from hussar.support.symbol_names import HUGE_PAGES

QUARANTINE = os.environ.get("HUSSAR_QUARANTINE") == "1"

# The words of a header, after COUNT, HOME and OBJECT. LINK is the address of the word that points at the block.
# Unless PATTERN is 0, the first TRACED bytes hold references. It has a bit for each word of an item, and then a 1.
CAPACITY, START, GIVEN, NEXT, LINK, READY, PATTERN, TRACED = range(OBJECT - 8, OBJECT - 72, -8)
HEADER, ALIGNMENT = 96, 64
# The words of a list, and those that a dict or set adds. SLOTS and INDEX are owners.
LENGTH, CAPACITY_OF_LIST, SLOTS, INDEX, MASK, LIVE, FILLED, LIST_BYTES = range(0, 64, 8)
LIST_PATTERN, LIST_TRACED = 0b11100, MASK
# The words of an arena: all blocks, the large ones that are ready, COUNTED, and the ready ones of each power of two.
ALL, LARGE, SMALL = 0, 8, 24
SMALLEST = 64
LARGEST_SMALL = SMALLEST << (ARENA_BYTES - SMALL) // 8 - 1

_HUGE = 4 << 20  # bytes, from which NumPy too asks for huge pages
_MADV_HUGEPAGE, _LARGEST_PAGE = 14, 1 << 16


def obtain(capacity: Word, zeroed: Word) -> Word:
    """Allocate a block that is in no arena, or return 0."""
    if capacity >> 62:
        return 0
    if QUARANTINE:
        size = (capacity + HEADER + 16 + PAGE) & -PAGE
        start = guarded(size)
        if start == 0:
            return 0
        block = (start + size - capacity) & -16
    else:
        alignment = ALIGNMENT if capacity > SMALLEST else 16  # which spares a quarter of a small one
        size = capacity + HEADER + alignment - 8  # as `start` is a multiple of 8
        start = call_c("calloc", size, 1) if zeroed else call_c("malloc", size)
        if start == 0:
            return 0
        block = (start + HEADER + alignment - 1) & -alignment
        if capacity >= _HUGE:
            call_c(HUGE_PAGES, (start + _LARGEST_PAGE) & -_LARGEST_PAGE, capacity - _LARGEST_PAGE, _MADV_HUGEPAGE)
    poke(block + CAPACITY, capacity)
    poke(block + START, start)
    poke(block + OBJECT, 0)
    poke(block + GIVEN, 0)
    poke(block + PATTERN, 0)
    return block


def discard(block: Word) -> Word:
    start = peek(block + START)
    if QUARANTINE:
        retire(start, (block + peek(block + CAPACITY) - start + PAGE - 1) & -PAGE)
    else:
        call_c("free", start)
    return 0


def probe(size: Word) -> Word:
    """Return whether that much could be allocated."""
    start = call_c("malloc", size)
    call_c("free", start)
    return start


def unlink(block: Word) -> None:
    following, link = peek(block + NEXT), peek(block + LINK)
    poke(link, following)
    if following:
        poke(following + LINK, link)


def _link(arena: Word, block: Word) -> None:
    following = peek(arena + ALL)
    if following:
        poke(following + LINK, block + NEXT)
    poke(block + NEXT, following)
    poke(block + LINK, arena + ALL)
    poke(arena + ALL, block)
    poke(block + HOME, arena)


def ready_list(arena: Word, size: Word) -> tuple[Word, Word]:
    """Return the address of the ready list for a size, and the capacity of a new block for it."""
    if size > LARGEST_SMALL or QUARANTINE:
        return arena + LARGE, size
    ready, capacity = arena + SMALL, SMALLEST
    while capacity < size:
        ready, capacity = ready + 8, capacity * 2
    return ready, capacity


def allocate(arena: Word, size: Word, zeroed: Word) -> Word:
    """Allocate a block with one reference, or return 0."""
    ready, capacity = ready_list(arena, size)
    block = peek(ready)
    while block and not capacity <= peek(block + CAPACITY) <= capacity + (capacity >> 2):
        ready = block + READY
        block = peek(ready)
    if block == 0:
        return _add_block(arena, capacity, zeroed)
    poke(ready, peek(block + READY))
    poke(block + COUNT, 1)
    return call_c("memset", block, 0, size) if zeroed else block


def _add_block(arena: Word, capacity: Word, zeroed: Word) -> Word:
    while capacity > LARGEST_SMALL and peek(arena + LARGE):  # so those that are ready never add to the peak
        spare = peek(arena + LARGE)
        poke(arena + LARGE, peek(spare + READY))
        unlink(spare)
        discard(spare)
    block = obtain(capacity, zeroed)
    if block:
        _link(arena, block)
        poke(block + COUNT, 1)
    return block


def adopt(arena: Word, held: Word) -> Word:
    """Return an owner that has a new reference to the object, or -1 with an exception set. NULL needs none.

    The block of a handle, which is given as its owner, is counted once more.
    """
    if held & 1:
        add_atomically(held - 1 + COUNT, 1)
    if held == 0 or held & 1:
        return held
    block = allocate(arena, np.int64(0), np.int64(0))
    if block == 0:
        return call_c("PyErr_NoMemory") - 1
    poke(block + OBJECT, call_c("Py_NewRef", held))
    return block + 1


def _dispose(block: Word) -> None:
    held = peek(block + OBJECT)
    if not peek(block + GIVEN):
        discard(block)
    if held:
        state = enter_python()
        call_c("Py_DecRef", held)
        leave_python(state)


def _give_up(arena: Word, owner: Word, dead: Word) -> Word:
    """Drop a reference, unless it is borrowed from another thread. Return the chain of dead blocks, perhaps longer."""
    if owner & 1 == 0:
        return dead
    block = owner - 1
    if peek(block + HOME) == arena:
        count = peek(block + COUNT) - 1
        poke(block + COUNT, count)
        if count:
            return dead
    elif peek(block + HOME) == peek(arena + COUNTED) and add_atomically(block + COUNT, -1) == 1:
        _link(arena, block)
    else:
        return dead
    poke(block + READY, dead)
    return block


def release(arena: Word, owner: Word) -> Word:
    dead = _give_up(arena, owner, 0)
    while dead:
        block, dead = dead, peek(dead + READY)
        if pattern := peek(block + PATTERN):
            poke(block + PATTERN, 0)
            size, first, end = 0, block, block + peek(block + TRACED)
            while pattern >> (size >> 3) > 1:
                size += 8
            while pattern > 1:  # a word of all the items at a time
                at = first if pattern & 1 else end
                while at < end:
                    dead, at = _give_up(arena, peek(at), dead), at + size
                first, pattern = first + 8, pattern >> 1
        if peek(block + OBJECT) or QUARANTINE:
            unlink(block)
            _dispose(block)
        else:
            ready = ready_list(arena, peek(block + CAPACITY))[0]
            poke(block + READY, peek(ready))
            poke(ready, block)
    return 0


def sweep(arena: Word, entry: Word) -> Word:
    """Release the references in a ledger, from that word to its end, and clear them."""
    while (owner := peek(entry)) != -1:
        if owner:
            poke(entry, 0)
            call_c("hussar.heap.release", arena, owner)
        entry += 8
    return 0


def new_list(arena: Word) -> Word:
    block = call_c("hussar.heap.allocate", arena, LIST_BYTES, 0)
    if block:
        for offset in range(0, LIST_BYTES, 8):
            poke(block + offset, 0)
        poke(block + PATTERN, LIST_PATTERN)
        poke(block + TRACED, LIST_TRACED)
    return block


def grow_list(arena: Word, items: Word, wanted: Word, size: Word, pattern: Word) -> Word:
    """Make room for that many items of that size. Return 0 if there is none."""
    old = peek(items + CAPACITY_OF_LIST)
    capacity = max(wanted, 2 * old, SMALLEST // size)
    block = call_c("hussar.heap.allocate", arena, capacity * size, pattern) if capacity < (1 << 56) // size else 0
    if block:
        if owner := peek(items + SLOTS):
            call_c("memcpy", block, owner - 1, old * size)
            poke(owner - 1 + PATTERN, 0)
            call_c("hussar.heap.release", arena, owner)
        poke(block + PATTERN, pattern)
        poke(block + TRACED, capacity * size)
        poke(items + SLOTS, block + 1)
        poke(items + CAPACITY_OF_LIST, capacity)
    return block


def _release_lasting(arena: Word, block: Word) -> None:
    """Release the lasting blocks that one of the arena's refers to."""
    pattern, words = peek(block + PATTERN), 0
    while pattern >> words > 1:
        words += 1
    for n in range(peek(block + TRACED) >> 3 if pattern else 0):
        owner = peek(block + 8 * n)
        if pattern >> n % np.int64(words) & owner & 1 and peek(owner - 1 + HOME) == LASTING:
            call_c("hussar.heap.release", arena, owner)


def close(arena: Word) -> Word:
    block = peek(arena + ALL) if peek(arena + COUNTED) else 0
    while block:  # those that join meanwhile come before it
        _release_lasting(arena, block)
        block = peek(block + NEXT)
    block = peek(arena + ALL)
    while block:
        following = peek(block + NEXT)
        _dispose(block)
        block = following
    return 0
