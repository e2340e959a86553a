"""Where the generators keep what a native draw needs. None of it is public, so each is found on a real object.

Whatever is not found is None, and the draws that need it are then made by a call.
"""

from __future__ import annotations

import ctypes
import math
import random
import struct
import sys
from _thread import get_ident
from functools import cache
from typing import Any

import numpy as np

from hussar.tuples import NamedTuple

_BITGEN_BYTES = 40  # of a bitgen_t: the address of the state, and four functions
HAS_GAUSS, GAUSS = _BITGEN_BYTES + 8, _BITGEN_BYTES + 16  # from a RandomState's bitgen_t, which an aug_bitgen_t follows
TWISTER_NEXT, TWISTER_WORDS, READY_WORDS = object.__basicsize__, object.__basicsize__ + 4, 624


class Fields(NamedTuple):
    bitgen: int
    lock: int
    lock_class: type
    held: int  # in the lock: a byte that is not 0 while a thread has it


def _bytes_of(sample: object) -> bytes:
    return ctypes.string_at(id(sample), type(sample).__basicsize__)


def _has_gil() -> bool:
    return getattr(sys, "_is_gil_enabled", lambda: True)()


@cache
def knows_twister() -> bool:
    sample = random.Random(0)
    sample.random()
    *words, place = sample.getstate()[1]
    return _has_gil() and _bytes_of(sample).startswith(struct.pack(f"i{READY_WORDS}I", place, *words), TWISTER_NEXT)


@cache
def fields_of(cls: Any) -> Fields | None:
    if not _has_gil():
        return None  # a native draw only sees that the lock is free, and counts on the GIL to keep it so
    source = np.random.MT19937(0)
    generator, lock = cls(source), source.lock
    bitgen = _bytes_of(generator).find(ctypes.string_at(source.ctypes.bit_generator, _BITGEN_BYTES))
    lock_at = _bytes_of(generator).find(struct.pack("P", id(lock)))
    before = _bytes_of(lock)
    with lock:
        during = _bytes_of(lock).replace(struct.pack("L", get_ident()), bytes(struct.calcsize("L")))
    states = list(zip(before, during, _bytes_of(lock), strict=True))[object.__basicsize__ :]
    if min(bitgen, lock_at) < 0 or (0, 1, 0) not in states:
        return None
    return Fields(bitgen, lock_at, type(lock), object.__basicsize__ + states.index((0, 1, 0)))


@cache
def knows_numpys_twister() -> bool:
    """Return whether a RandomState has its words and then the place of the next, where its bitgen_t points."""
    sample = np.random.RandomState(0)
    sample.random_sample()
    state: Any = sample.get_state()
    if not ((fields := fields_of(np.random.RandomState)) and knows_legacy_normal()):
        return False
    (address,) = struct.unpack_from("P", _bytes_of(sample), fields.bitgen)
    return ctypes.string_at(address, 4 * READY_WORDS + 4) == struct.pack(f"{READY_WORDS}Ii", *state[1], state[2])


@cache
def knows_legacy_normal() -> bool:
    """Return whether the spare deviate is where it is expected, and NumPy's compiler has not fused the arithmetic."""
    fields, ours, theirs = fields_of(np.random.RandomState), np.random.RandomState(0), np.random.RandomState(0)
    for _ in range(40):
        square = 0.0
        while not 0 < square < 1:
            x, y = 2 * ours.random_sample() - 1, 2 * ours.random_sample() - 1
            square = x * x + y * y
        factor = math.sqrt(-2 * math.log(square) / square)
        if not fields or theirs.normal(0.3, 1.7) != 0.3 + 1.7 * (factor * y):
            return False
        if struct.unpack_from("id", _bytes_of(theirs), fields.bitgen + HAS_GAUSS) != (1, factor * x):
            return False
        theirs.normal()
    return True
