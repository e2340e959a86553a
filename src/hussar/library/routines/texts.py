"""Routines on the words of a string, of which the process has one copy."""

from __future__ import annotations

import sys
from ctypes import c_int64
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import HOME
from hussar.frontend.model.text import LENGTH
from hussar.library.routines.blocks import OBJECT
from hussar.library.routines.primitives import call_at, call_c, peek, poke
from hussar.library.text.characters import CACHED_HASH, CHARACTERS, USED_TO, code_at, from_words, set_code

_OBJECT_HASH = LENGTH + 8  # where both str and bytes cache theirs

if any(hash(sample) != c_int64.from_address(id(sample) + _OBJECT_HASH).value for sample in ("sample", b"sample")):
    raise ImportError(f"Hussar does not know where Python {sys.version} keeps the hash of a string")


def _hash_of_bytes(data: Any, size: Any) -> Any:
    code = call_at(peek(call_c("PyHash_GetFuncDef")), data, size)
    return -2 if code == -1 else code


def _computed_hash(data: Any, length: Any, shift: Any) -> Any:
    """Python hashes the characters at the least width that holds them all."""
    text, bits = from_words(data, length, shift), 0
    for k in range(length if shift else 0):
        bits |= code_at(text, k)
    least = np.int64((bits > 0xFF) + (bits > 0xFFFF))
    if least == shift:
        return _hash_of_bytes(data, length << shift)
    room = call_c("malloc", length << least)
    if room == 0:
        return -1
    for k in range(length):
        set_code(from_words(room, length, least), k, code_at(text, k))
    code = _hash_of_bytes(room, length << least)
    call_c("free", room)
    return code


def _cache_of(arena: Any, data: Any, length: Any, shift: Any, owner: Any) -> Any:
    """The address of the word that caches the string's hash, or 0 if it is only a part of what its owner holds."""
    whole = peek(owner - 1 + OBJECT) if owner & 1 else owner
    if whole:
        return whole + _OBJECT_HASH if peek(whole + LENGTH) == length else 0
    block = owner - 1
    if owner & 1 and peek(block + HOME) == arena:  # another thread may be extending its own
        if data == block + CHARACTERS and peek(block + USED_TO) == data + (length << shift):
            return block + CACHED_HASH
    return 0


def python_hash(arena: Any, data: Any, length: Any, shift: Any, owner: Any) -> Any:
    """Returns -1 if there is no memory."""
    if length == 0:
        return 0
    cache = _cache_of(arena, data, length, shift, owner)
    if cache and peek(cache) != -1:
        return peek(cache)
    code = _computed_hash(data, length, shift)
    if cache:
        poke(cache, code)
    return code
