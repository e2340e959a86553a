"""Routines on the words of a string, of which the process has one copy."""

from __future__ import annotations

import sys
from ctypes import c_int64

import numpy as np

from hussar.frontend.emitting.emitter import HOME, LASTING
from hussar.library.containers.slots import HAS_PIECES
from hussar.library.memory import heap
from hussar.library.memory.heap import CAPACITY, OBJECT, SLOTS
from hussar.library.primitives import Word, call_at, call_c, peek, poke, symbol
from hussar.library.text.characters import CACHED_HASH, CHARACTERS, SPARE_BYTES, USED_TO, code_at, from_words, set_code
from hussar.support.symbol_names import CHARACTER_HASHES
from hussar.types.string_layout import LENGTH

_OBJECT_HASH = LENGTH + 8  # where both str and bytes cache theirs

if any(hash(sample) != c_int64.from_address(id(sample) + _OBJECT_HASH).value for sample in ("sample", b"sample")):
    raise ImportError(f"Hussar does not know where Python {sys.version} keeps the hash of a string")


def _hash_of_bytes(data: Word, size: Word) -> Word:
    code = call_at(peek(call_c("PyHash_GetFuncDef")), data, size)
    return -2 if code == -1 else code


def _computed_hash(data: Word, length: Word, shift: Word) -> Word:
    """Hash the characters as Python does, at the least width that holds them all."""
    text, bits = from_words(data, length, shift), 0
    for k in range(length if shift else 0):
        bits |= code_at(text, k)
    least = np.int64((bits > 0xFF) + (bits > 0xFFFF))
    if least == shift:
        return _hash_of_bytes(data, length << shift)
    room = call_c("malloc", length << least)
    if room == 0:
        return -1
    call_c("hussar.texts.convert", room, least, data, length, shift)
    code = _hash_of_bytes(room, length << least)
    call_c("free", room)
    return code


def _cache_of(arena: Word, data: Word, length: Word, shift: Word, owner: Word) -> Word:
    """Return the address of the word that caches the string's hash, or 0 if it is only a part of its owner's text."""
    if length == 1 and (code := code_at(from_words(data, length, shift), 0)) < 256:
        return symbol(CHARACTER_HASHES) + 8 * code
    whole = peek(owner - 1 + OBJECT) if owner & 1 else owner
    if whole:
        return whole + _OBJECT_HASH if peek(whole + LENGTH) == length else 0
    block = owner - 1
    if owner & 1 and peek(block + HOME) in (arena, LASTING):  # another thread may extend its own
        if data == block + CHARACTERS and peek(block + USED_TO) == data + (length << shift):
            return block + CACHED_HASH
    return 0


def python_hash(arena: Word, data: Word, length: Word, shift: Word, owner: Word) -> Word:
    """Return Python's hash of a string, or -1 if there is no memory."""
    if length == 0:
        return 0
    cache = _cache_of(arena, data, length, shift, owner)
    if cache and peek(cache) != -1:
        return peek(cache)
    code = _computed_hash(data, length, shift)
    if cache:
        poke(cache, code)
    return code


def unpin(arena: Word, words: Word, latin: Word, latin_owner: Word) -> Word:
    """Copy the string whose words are at that address, if it keeps a much larger one alive and there is memory.

    `latin` is the address of a constant string of the first 256 characters, where single ones can be found.
    """
    data, length, shift, owner = peek(words), peek(words + 8), peek(words + 16), peek(words + 24)
    if owner & 1 == 0:
        return 0
    held, size = peek(owner - 1 + OBJECT), length << shift
    if (peek(held + LENGTH) << shift if held else peek(owner - 1 + CAPACITY)) <= 4 * size + SPARE_BYTES:
        return 0
    first = code_at(from_words(data, length, shift), 0) if length else 0
    if length <= 1 and first < 256:
        poke(words, latin + first)
        poke(words + 16, 0)
        poke(words + 24, latin_owner)
    elif block := call_c("hussar.heap.allocate", arena, CHARACTERS + size, 0):
        poke(block + USED_TO, block + CHARACTERS + size)
        poke(block + CACHED_HASH, -1)
        poke(words, call_c("memcpy", block + CHARACTERS, data, size))
        poke(words + 24, block + 1)
    else:
        return 0
    return call_c("hussar.heap.release", arena, owner)


def unpin_pieces(arena: Word, items: Word, size: Word, latin: Word, latin_owner: Word) -> Word:
    """Unpin each string in a list of pieces. Each slot of `size` bytes ends with a string's words."""
    for k in range(peek(items + heap.LENGTH) >> 3):
        end = peek(items + SLOTS) - 1 + (k + 1) * size
        call_c("hussar.texts.unpin", arena, end - 32, latin, latin_owner)
    poke(items + HAS_PIECES, 0)
    return 0


def convert(target: Word, target_shift: Word, data: Word, length: Word, shift: Word) -> Word:
    """Copy characters to a place where they have another width."""
    for k in range(length):
        set_code(from_words(target, length, target_shift), k, code_at(from_words(data, length, shift), k))
    return 0
