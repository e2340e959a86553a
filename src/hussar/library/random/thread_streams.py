"""The generators that each thread has for itself in a parallel loop, under Numba's semantics.

A thread's word under `KEY` is the address of its pair of generators, NumPy's and Python's. The word is odd while the
thread runs a task that draws. The thread that starts a loop swaps its states with those of the two modules for that
time. So a loop on one thread draws what a plain loop would, and no two threads ever have the same state.
"""

from __future__ import annotations

import ctypes
import os
import random
import threading
from typing import Any

import numpy as np

from hussar.library.random.fields import GAUSS, HAS_GAUSS, READY_WORDS, TWISTER_NEXT, fields_of
from hussar.support.stack import new_key, set_word

KEY = new_key()
_STATE_BYTES = 4 * READY_WORDS + 4  # the words, and the place of the next


class OwnState(np.random.RandomState):
    """One thread's generator, which compiled code uses without the GIL."""


class OwnRandom(random.Random):
    """One thread's generator, which compiled code uses without the GIL. NaN in `spare` stands for no deviate."""

    __slots__ = ("spare",)

    def __init__(self) -> None:
        self.spare = ctypes.c_double()
        super().__init__()

    @property
    def gauss_next(self) -> float | None:
        return deviate if (deviate := self.spare.value) == deviate else None

    @gauss_next.setter
    def gauss_next(self, deviate: float | None) -> None:
        self.spare.value = float("nan") if deviate is None else deviate


SPARE_FIELD = OwnRandom.__basicsize__ - 8  # of `spare`, as its one slot comes last
_PAIRS: dict[int, tuple[OwnState, OwnRandom]] = {}  # by thread. A later thread with the same id takes a pair over


def prepare() -> tuple[OwnState, OwnRandom]:
    """Give this thread its generators, which the system seeds."""
    if (pair := _PAIRS.get(thread := threading.get_ident())) is None:
        pair = _PAIRS[thread] = OwnState(), OwnRandom()
    set_word(KEY, id(pair))
    return pair


def _swap_bytes(first: int, second: int, size: int) -> None:
    ours, theirs = ((ctypes.c_char * size).from_address(address) for address in (first, second))
    ours.raw, theirs.raw = theirs.raw, ours.raw


def swap_with_numpy() -> None:
    own, shared = prepare()[0], np.random.mtrand._rand
    fields: Any = fields_of(np.random.RandomState)
    if type(source := shared._bit_generator) is np.random.MT19937:
        first, second = id(own) + fields.bitgen, id(shared) + fields.bitgen
        with source.lock:
            states = [ctypes.c_size_t.from_address(bitgen).value for bitgen in (first, second)]
            _swap_bytes(states[0], states[1], _STATE_BYTES)
            _swap_bytes(first + HAS_GAUSS, second + HAS_GAUSS, GAUSS + 8 - HAS_GAUSS)


def swap_with_python() -> None:
    own, shared = prepare()[1], vars(random)["_inst"]
    _swap_bytes(id(own) + TWISTER_NEXT, id(shared) + TWISTER_NEXT, _STATE_BYTES)
    own.gauss_next, shared.gauss_next = shared.gauss_next, own.gauss_next


def _reseed() -> None:
    for pair in _PAIRS.values():
        pair[0].seed()
        pair[1].seed()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reseed)
