"""The index of a dict, as `hussar.library.containers.tables` lays it out. This part needs no types."""

from __future__ import annotations

from hussar.library.memory.heap import FILLED, INDEX, LENGTH, LIVE, MASK, PATTERN, SLOTS
from hussar.library.primitives import Word, call_c, peek, peek_int, poke, poke_int

_MOST = 1 << 29  # entries, so that their numbers fit in 31 bits


def rebuild(arena: Word, table: Word, size: Word) -> Word:
    """Close the gaps between the entries, and index them with room to spare. Return 0 if there is no memory."""
    live, slots, places = peek(table + LIVE), peek(table + SLOTS) - 1, 16
    while places < 4 * live:
        places *= 2
    index = call_c("hussar.heap.allocate", arena, 4 * places, 1) if live < _MOST else 0
    if index == 0:
        return index
    length, kept = peek(table + LENGTH) >> 3, 0
    for k in range(length):
        code = peek(slots + k * size)
        if code >= 0:
            if kept < k:
                call_c("memcpy", slots + kept * size, slots + k * size, size)
            at = code & places - 1
            while peek_int(index + 4 * at):
                at = at + 1 & places - 1
            kept += 1
            poke_int(index + 4 * at, kept)
    if kept < length and peek(slots + PATTERN):
        call_c("memset", slots + kept * size, 0, (length - kept) * size)
    call_c("hussar.heap.release", arena, peek(table + INDEX))
    poke(table + INDEX, index + 1)
    poke(table + MASK, places - 1)
    poke(table + LENGTH, kept << 3)
    poke(table + FILLED, peek(table + FILLED) & -(1 << 32) | kept)
    return index


def duplicate(arena: Word, table: Word, source: Word, size: Word, pattern: Word) -> Word:
    """Give a new dict the source's entries and index as they are, uncounted. Return 0 if there is no memory."""
    length, index_bytes = peek(source + LENGTH) >> 3, 4 * (peek(source + MASK) + 1)
    if not call_c("hussar.heap.grow_list", arena, table, length, size, pattern):
        return 0
    if peek(source + MASK):
        index = call_c("hussar.heap.allocate", arena, index_bytes, 0)
        if index == 0:
            return 0
        poke(table + INDEX, call_c("memcpy", index, peek(source + INDEX) - 1, index_bytes) + 1)
    for offset in (LENGTH, MASK, LIVE, FILLED):
        poke(table + offset, peek(source + offset))
    return call_c("memcpy", peek(table + SLOTS) - 1, peek(source + SLOTS) - 1, length * size)
