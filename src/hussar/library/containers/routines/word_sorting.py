"""Sorts positions by words that abbreviate their keys. This part of a list's sort needs no types.

An entry is one word: as many high bits of the abbreviation as there is room for, and below them the position. So no two
entries are equal, and the sort is stable. A range of entries is dealt into about as many buckets as it has entries, by
the highest bits in which they differ. Large buckets are dealt again, and one insertion sort finishes the small ones.
Each dealing takes at least four bits, which bounds the time by a multiple of the length.
"""

from __future__ import annotations

import numpy as np

from hussar.library.primitives import Word, call_c, peek, poke, to_bits

_FEW = 16  # entries, which are left to the insertion sort
_MOST_BITS = 12  # of a bucket's number, so that the counts stay in the cache
SPARE_WORDS = 3  # for each entry: a copy, at most a count, and the ranges that wait


def _width(x: Word) -> Word:
    """Count the bits of an unsigned word, or give one too many."""
    return np.int64(64) if x < 0 else np.int64(max((to_bits(float(x)) >> 52) - 1022, 0))


def _extremes(entries: Word, length: Word) -> tuple[Word, Word]:
    least = greatest = peek(entries)
    for k in range(length):
        least, greatest = min(least, peek(entries + 8 * k)), max(greatest, peek(entries + 8 * k))
    return least, greatest


def _deal(entries: Word, length: Word, copy: Word, counts: Word, waiting: Word) -> Word:
    """Order a range by its buckets. Push the large ones on the stack whose top is `waiting`, and return the new top."""
    least, greatest = _extremes(entries, length)
    shift = max(_width(greatest - least) - min(_width(length) - 1, _MOST_BITS), 0) & 63
    buckets = (greatest - least >> shift) + 1
    call_c("memcpy", copy, entries, 8 * length)
    call_c("memset", counts, 0, 8 * buckets)
    for k in range(length):
        count = counts + 8 * (peek(copy + 8 * k) - least >> shift)
        poke(count, peek(count) + 1)
    place = entries
    for k in range(buckets):
        count = peek(counts + 8 * k)
        if count > _FEW:
            poke(waiting, place)
            poke(waiting + 8, count)
            waiting += 16
        poke(counts + 8 * k, place)
        place += 8 * count
    for k in range(length):
        entry = peek(copy + 8 * k)
        count = counts + 8 * (entry - least >> shift)
        place = peek(count)
        poke(count, place + 8)
        poke(place, entry)
    return waiting


def _ascending(entries: Word, length: Word) -> Word:
    """Count the entries at the start that are in order."""
    k = np.int64(1)
    while k < length and peek(entries + 8 * k - 8) < peek(entries + 8 * k):
        k += 1
    return k


def _sort(entries: Word, length: Word, spare: Word) -> None:
    bottom = spare + 16 * length
    poke(bottom, entries)
    poke(bottom + 8, length)
    waiting = bottom + 16 * (length > _FEW)
    while waiting > bottom:
        waiting -= 16
        start, count = peek(waiting), peek(waiting + 8)
        if _ascending(start, count) < count:
            waiting = _deal(start, count, spare, spare + 8 * length, waiting)
    for k in range(1, length):
        at = entries + 8 * k
        entry = peek(at)
        while at > entries and entry < peek(at - 8):
            poke(at, peek(at - 8))
            at -= 8
        poke(at, entry)


def _merge(entries: Word, head: Word, length: Word, spare: Word) -> None:
    """Merge the first `head` entries with the others, from the end."""
    call_c("memcpy", spare, entries + 8 * head, 8 * (length - head))
    left, target = entries + 8 * head, entries + 8 * length
    for k in range(length - head):
        entry = peek(spare + 8 * (length - head - 1 - k))
        while left > entries and entry < peek(left - 8):
            left, target = left - 8, target - 8
            poke(target, peek(left))
        target -= 8
        poke(target, entry)


def sort(entries: Word, length: Word, spare: Word) -> Word:
    """Turn two or more signed abbreviations into entries in order. Return the mask of the positions in them."""
    least, greatest = _extremes(entries, length)
    low_bits = _width(length - 1) & 63
    dropped = np.uint64(max(_width(greatest - least) + low_bits - 63, 0) & 63)
    for k in range(length):
        poke(entries + 8 * k, np.int64(np.uint64(peek(entries + 8 * k) - least) >> dropped) << low_bits | k)
    head = _ascending(entries, length)
    if head < length:
        head = head if head > length >> 1 else np.int64(0)  # as when a few items were added to a sorted list
        _sort(entries + 8 * head, length - head, spare)
        if head:
            _merge(entries, head, length, spare)
    return (np.int64(1) << low_bits) - 1


def arrange(slots: Word, words: Word, entries: Word, length: Word, mask: Word, spare: Word) -> Word:
    """Put slots of that many words in the order of the positions in the entries."""
    call_c("memcpy", spare, slots, 8 * words * length)
    if words == 1:
        for k in range(length):
            poke(slots + 8 * k, peek(spare + 8 * (peek(entries + 8 * k) & mask)))
        return 0
    for k in range(length):
        source, end = spare + 8 * words * (peek(entries + 8 * k) & mask), slots + 8 * words
        while slots < end:
            poke(slots, peek(source))
            slots, source = slots + 8, source + 8
    return 0
