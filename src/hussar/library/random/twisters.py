"""Shared routines that seed and step a Mersenne Twister which one thread has for itself."""

from __future__ import annotations

from typing import Any

from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.ir.function import Value
from hussar.library.primitives import Word, call_c, peek_int, poke_int, primitive
from hussar.support.symbol_names import SHARED
from hussar.tensor.graph import Strided, dense
from hussar.types.arrays import Array
from hussar.types.core import UINT32

_WORDS, _AHEAD = 624, 397
_RENEW = f"{SHARED}twisters.renew"


@primitive
def _words_at(site: Site, address: Operand) -> Operand:
    def emit(e: Emitter, address: Value) -> Strided:
        return dense(e, storage(UINT32.dtype), [e.word(_WORDS)], address, "C", e.word(0))

    return site.compute(Array(UINT32.dtype, 1, "C", True, view=True), emit, address)


def _mixed(own: Any, following: Any, ahead: Any) -> Any:
    joined = own & 0x80000000 | following & 0x7FFFFFFF
    return ahead ^ joined >> 1 ^ -(joined & 1) & 0x9908B0DF


def renew(address: Word) -> Word:
    """Make the next 624 words from those before."""
    words = _words_at(address)
    for k in range(_WORDS - _AHEAD):
        words[k] = _mixed(words[k], words[k + 1], words[k + _AHEAD])
    for k in range(_WORDS - _AHEAD, _WORDS - 1):
        words[k] = _mixed(words[k], words[k + 1], words[k + _AHEAD - _WORDS])
    words[-1] = _mixed(words[-1], words[0], words[_AHEAD - 1])
    return 0


def take(words: Word, place: Word) -> Word:
    """Return the next word, which is still to be tempered. `place` is the address of its number."""
    if peek_int(place) >= _WORDS:
        call_c(_RENEW, words)  # which is not to be inlined, as it sees the words as an array
        poke_int(place, 0)
    k = peek_int(place)
    poke_int(place, k + 1)
    return peek_int(words + 4 * k)


def seed(words: Word, value: Word) -> Word:
    """Fill the words as NumPy does for an int of 32 bits."""
    for k in range(_WORDS):
        poke_int(words + 4 * k, value)
        value = 1812433253 * (value ^ value >> 30) + k + 1 & 0xFFFFFFFF
    return 0
