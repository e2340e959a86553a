"""Work on runs of slots that needs no types: only their size, and the pattern of the words that are references."""

from __future__ import annotations

from hussar.frontend.emitting.emitter import COUNT, COUNTED, HOME
from hussar.library.primitives import Word, add_atomically, call_c, peek, poke


def retain(arena: Word, first: Word, length: Word, size: Word, pattern: Word) -> Word:
    """Count the references in that many slots once more. Given an arena, pass over the blocks of other arenas."""
    while pattern > 1:
        if pattern & 1:
            for k in range(length):
                owner = peek(first + k * size)
                if owner & 1 and (arena == 0 or peek(owner - 1 + HOME) == arena):
                    poke(owner - 1 + COUNT, peek(owner - 1 + COUNT) + 1)
                elif owner & 1 and peek(owner - 1 + HOME) == peek(arena + COUNTED):
                    add_atomically(owner - 1 + COUNT, 1)
        first, pattern = first + 8, pattern >> 1
    return 0


def repeat(first: Word, filled: Word, total: Word) -> Word:
    """Repeat the first `filled` bytes until there are `total`."""
    if filled == 8:
        word = peek(first)
        for k in range(total >> 3):
            poke(first + 8 * k, word)
        return 0
    while 0 < filled < total:
        call_c("memcpy", first + filled, first, min(filled, total - filled))
        filled *= 2
    return 0
