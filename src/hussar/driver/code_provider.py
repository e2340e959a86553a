"""Gets the code of one function, from the cache or the compiler, and knows whether what it read still holds.

A place that has changed often is read from a slot if it can be, so that its changes cost no compilation. From the
first change on, code is kept in memory: a value that comes back, or an array of the same type, then only costs linking.
"""

from __future__ import annotations

import os
from _thread import RLock
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from hussar.driver import collector
from hussar.driver.global_slots import classes_in, is_worth_a_slot, words_of
from hussar.errors import CompileError
from hussar.frontend.reads import RECORD, Place, Read, Reads

T = TypeVar("T")

CHANGES_BEFORE_SLOT = 3

# One compilation at a time, as the compiler fills its tables on first use. A fork waits for it to end.
COMPILING = RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=COMPILING.acquire, after_in_parent=COMPILING.release, after_in_child=COMPILING.release)

ON_DISK = ContextVar("on_disk", default=False)  # whether the code that is being obtained is cached


@contextmanager
def compiling_alone() -> Iterator[None]:
    """Hold the lock, and pause the collector."""
    with COMPILING, collector.paused():
        yield


class GlobalBinding:
    """The value that the code assumes a place to hold. If the code reads it from a slot, only its classes count."""

    def __init__(self, place: Place, value: Any, slot: Any) -> None:
        self.place, self.value, self.slot = place, value, slot

    def follow(self) -> bool:
        """Adopt the place's present value if the code is still right for it, and return whether it is."""
        now = self.place.value()
        if self.slot is not None and classes_in(now) == classes_in(self.value):
            self.slot.data[:] = words_of(now)
        elif not _is_alike(now, self.value):
            return False
        self.value = now
        return True


def _is_alike(a: Any, b: Any) -> bool:
    if a is b or type(a) is not type(b):
        return a is b
    if type(a) is tuple:
        return len(a) == len(b) and all(map(_is_alike, a, b))
    if type(a) in (int, str, bytes):
        return bool(a == b)
    return classes_in(a) is not None and words_of(a) == words_of(b)


def _bindings_of(read: Read) -> Iterator[tuple[object, GlobalBinding]]:
    for number, (place, value) in enumerate(read.seen, 1):
        slot = read.slot if number == len(read.seen) else None
        yield (*place.key, id(value if slot is None else slot)), GlobalBinding(place, value, slot)


class CodeProvider:
    """Provides one function's code, and tracks the places that it depends on. The caller holds `COMPILING`."""

    def __init__(self, in_memory: bool = False) -> None:
        self.in_memory = in_memory
        self.bindings: dict[object, GlobalBinding] = {}  # replaced, never changed
        self._changes: dict[tuple[int, str], int] = {}
        self._slots: dict[object, Any] = {}
        self._needed_as_constants: set[tuple[int, str]] = set()

    def obtain(self, what: object, build: Callable[[], T], on_disk: bool, given: Sequence[object] = ()) -> T:
        """Return cached code, or call `build`. `what` must cover all its inputs but its reads and what is `given`."""
        request = found = None
        cached = ON_DISK.set(on_disk)
        try:
            if on_disk or self.in_memory:
                from hussar.driver.cache.store import Request

                request = Request(what, given, self.in_memory, on_disk)
                found = request.find(self._new_reads)
            product, reads = found or self._built(build)
            if request and not found:
                request.keep(product, reads)
        finally:
            ON_DISK.reset(cached)
        self.bindings = self.bindings | dict(pair for read in reads.all.values() for pair in _bindings_of(read))
        return product  # type: ignore[no-any-return]

    def depend_on(self, places: Sequence[Place]) -> None:
        """Record that the code is right only while these places keep their present values."""
        bindings = [GlobalBinding(place, place.value(), None) for place in places]
        self.bindings = self.bindings | {(*each.place.key, id(each.value)): each for each in bindings}

    def is_unchanged(self) -> bool:
        """Return whether each place still holds the very same object. This is quick, and needs no lock."""
        for each in self.bindings.values():  # noqa: SIM110 - a generator is slower
            if each.place.value() is not each.value:
                return False
        return True

    def refresh(self, forget: Callable[[], None]) -> None:
        """Call `forget` unless all code so far is still right."""
        if changed := {each.place.key for each in self.bindings.values() if not each.follow()}:
            forget()
            self._changes.update({key: self._changes.get(key, 0) + 1 for key in changed})
            self.bindings, self.in_memory = {}, True

    def _built(self, build: Callable[[], T]) -> tuple[T, Reads]:
        """Run `build` and record its reads. If a value in a slot prevents typing, retry with it as a constant."""
        before = self._needed_as_constants.copy()
        while True:
            recording = RECORD.set(reads := self._new_reads())
            try:
                product = build()
                if not reads.needed:
                    return product, reads
                self._needed_as_constants |= reads.needed
            except CompileError:
                if reads.last_live is None:
                    self._needed_as_constants = before
                    raise
                self._needed_as_constants.add(reads.last_live.seen[-1][0].key)
            finally:
                RECORD.reset(recording)

    def _new_reads(self) -> Reads:
        return Reads(self._slot_for)

    def _slot_for(self, place: Place, value: object) -> Any:
        changes_often = self._changes.get(place.key, 0) >= CHANGES_BEFORE_SLOT
        if not changes_often or place.key in self._needed_as_constants or not is_worth_a_slot(value):
            return None
        words = words_of(value)
        slot = self._slots.setdefault((place.key, classes_in(value)), np.empty(len(words), np.uint8))
        slot.data[:] = words
        return slot
