"""The table of a set, which has its keys where CPython's has them. This part needs no types.

A set is a list of 2**n slots, each a mark and a key. The mark is the complement of the key's hash, which is never -1,
so an empty slot is zeros. A key that is removed leaves a dummy, which searches go past. LIVE counts the keys, and
FILLED the dummies too. A set with no table has the mask 0, and stands for one with eight empty slots.

A search starts at the hash's low bits and takes ten slots in a row, or one if they would pass the end. It then jumps,
by a recurrence that brings in five more of the hash's bits each time.
"""

from __future__ import annotations

import numpy as np

from hussar.library.memory.heap import CAPACITY_OF_LIST, FILLED, LENGTH, LIVE, MASK, PATTERN, SLOTS, TRACED
from hussar.library.primitives import Word, call_c, peek, poke

EMPTY, DUMMY = 0, -(1 << 63)
FINGER = CAPACITY_OF_LIST  # the word with the slot at which `pop` starts to look
SMALLEST_MASK = 7
LINEAR_PROBES, PERTURB_SHIFT = 9, 5


def mark_of(code: Word) -> Word:
    """Return the mark for a hash. The one hash whose mark would be a dummy's gets another."""
    return ~code if code != ~DUMMY else DUMMY | 1 << 62


def is_key(mark: Word) -> Word:
    return mark & ~DUMMY != 0


def first_probe(mark: Word, mask: Word) -> tuple[Word, Word, Word]:
    """Return the first probe: a slot, the slot that its run started at, and the bits of the hash still to be used."""
    return ~mark & mask, ~mark & mask, ~mark


def next_probe(at: Word, start: Word, perturb: Word, mask: Word) -> tuple[Word, Word, Word]:
    if at < np.int64(start) + LINEAR_PROBES <= mask:
        return at + 1, start, perturb
    perturb = perturb >> PERTURB_SHIFT & (1 << 64 - PERTURB_SHIFT) - 1
    start = int(np.int64(start) * 5 + 1 + perturb & mask)
    return start, start, perturb


def _copy_slot(target: Word, source: Word, size: Word) -> None:
    if size == 16:  # a number, for which a call would be most of the cost
        poke(target, peek(source))
        poke(target + 8, peek(source + 8))
    else:
        call_c("memcpy", target, source, size)


def _place_keys(block: Word, mask: Word, source: Word, size: Word) -> None:
    """Put the keys of a set in an empty block of slots, in the order of their old slots."""
    slot = peek(source + SLOTS) - 1
    for _ in range(peek(source + LENGTH) >> 3):
        if is_key(peek(slot)):
            at, start, perturb = first_probe(peek(slot), mask)
            while peek(block + at * size) != EMPTY:
                at, start, perturb = next_probe(at, start, perturb, mask)
            _copy_slot(block + at * size, slot, size)
        slot += size


def fill(table: Word, source: Word, size: Word) -> Word:
    """Give a set whose slots are all empty, and are enough, the source's keys, uncounted."""
    block, mask = peek(table + SLOTS) - 1, peek(table + MASK)
    if mask == peek(source + MASK) and peek(source + FILLED) == peek(source + LIVE):
        call_c("memcpy", block, peek(source + SLOTS) - 1, (mask + 1) * size)
    else:
        _place_keys(block, mask, source, size)
    poke(table + LIVE, peek(source + LIVE))
    poke(table + FILLED, peek(source + LIVE))
    return block


def resize(arena: Word, table: Word, least: Word, size: Word, pattern: Word) -> Word:
    """Move the keys to a table of more than `least` slots of that size. Return 0 if there is no memory."""
    mask = np.int64(SMALLEST_MASK)
    while mask < least:
        mask = 2 * mask + 1
    block = call_c("hussar.heap.allocate", arena, (mask + 1) * size, 1)
    if block == 0:
        return block
    if owner := peek(table + SLOTS):
        _place_keys(block, mask, table, size)
        poke(owner - 1 + PATTERN, 0)
        call_c("hussar.heap.release", arena, owner)
    poke(block + PATTERN, pattern)
    poke(block + TRACED, (mask + 1) * size)
    poke(table + SLOTS, block + 1)
    poke(table + LENGTH, mask + 1 << 3)
    poke(table + MASK, mask)
    poke(table + FILLED, peek(table + LIVE))
    return block


def _forget_table(table: Word) -> Word:
    for offset in (LENGTH, SLOTS, MASK, LIVE, FILLED):
        poke(table + offset, 0)
    return 0


def clear(arena: Word, table: Word) -> Word:
    """Empty a set. The finger stays where it is, as in CPython."""
    call_c("hussar.heap.release", arena, peek(table + SLOTS))
    return _forget_table(table)


def move(arena: Word, table: Word, source: Word) -> Word:
    """Give the set the source's table, which leaves the source empty."""
    call_c("hussar.heap.release", arena, peek(table + SLOTS))
    for offset in (LENGTH, SLOTS, MASK, LIVE, FILLED):
        poke(table + offset, peek(source + offset))
    return _forget_table(source)
