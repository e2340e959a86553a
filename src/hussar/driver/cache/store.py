"""Finds code that was built for an equal request, from equal reads.

What a compilation will read is not known before it runs, so a request's key leads to trails: the places that earlier
compilations of it have read, in order. Following one gives the present values, and their description completes the
key of the code. So nothing is ever invalidated: other values are another key.
"""

from __future__ import annotations

import marshal
import mmap
import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

import hussar
from hussar.driver.cache.description import Describer, Indescribable
from hussar.driver.cache.folder import Folder, digest
from hussar.driver.cache.packing import pack, unpack
from hussar.driver.global_slots import classes_in
from hussar.frontend.inference.namespace import about_to_be
from hussar.frontend.reads import Place, Read, Reads
from hussar.support import contraction
from hussar.targets import host_cpu

_TRAILS = 8  # for one request
_MEMORY_BYTES = 32 << 20
_Trail = tuple[tuple[int, str, bool], ...]  # the number of each holder, the name, and whether the read is frozen


class _MemoryStore:
    def __init__(self) -> None:
        self._data: dict[str, bytes] = {}  # the least recently used first
        self._size = 0

    def get(self, key: str) -> bytes | None:
        if key in self._data:
            self._data[key] = self._data.pop(key)
        return self._data.get(key)

    def put(self, key: str, data: bytes) -> None:
        self._size += len(data) - len(self._data.pop(key, b""))
        self._data[key] = data
        while self._size > _MEMORY_BYTES:
            self._size -= len(self._data.pop(next(iter(self._data))))


_MEMORY = _MemoryStore()


class Request:
    """A lookup of code in the caches. `given` are objects that the code may name; only their classes matter."""

    def __init__(self, what: object, given: Sequence[object], in_memory: bool, on_disk: bool) -> None:
        self._stores: list[tuple[_MemoryStore | Folder, str]] = []
        self._describer = Describer()
        with suppress(Indescribable, RecursionError):
            classes = [(self._describer.number(each), type(each).__name__) for each in given]
            key = digest((classes, self._describer.describe(what)))
            if in_memory:
                self._stores.append((_MEMORY, key))
            if on_disk and (setting := _setting()):
                self._stores.append((Folder(), digest((setting, key))))

    def find(self, new_reads: Callable[[], Reads]) -> tuple[Any, Reads] | None:
        for store, key in self._stores:
            for trail in _trails(store, key):
                describer, reads, values = self._started(), new_reads(), []
                with suppress(Indescribable, RecursionError):
                    for number, name, frozen in trail:
                        if number >= len(describer.objects):
                            raise Indescribable
                        place = Place(describer.objects[number], name)
                        values.append(_described(describer, reads.take(place, frozen, about_to_be(place)), frozen))
                    if data := store.get(digest((key, trail, values))):
                        return unpack(data, describer), reads
        return None

    def keep(self, product: object, reads: Reads) -> None:
        if not (self._stores and reads.complete):
            return
        describer, steps, values = self._started(), [], []
        with suppress(Indescribable, RecursionError):
            for (holder, name, frozen), read in reads.all.items():
                if holder not in describer.numbers:
                    raise Indescribable
                steps.append((describer.numbers[holder], name, frozen))
                values.append(_described(describer, read, frozen))
            data, trail = pack(product, describer), tuple(steps)
            for store, key in self._stores:
                store.put(digest((key, trail, values)), data)
                if trail not in (known := _trails(store, key)):
                    store.put(key, marshal.dumps([trail, *known[:-1]][:_TRAILS]))

    def _started(self) -> Describer:
        describer = Describer()
        describer.objects, describer.numbers = self._describer.objects.copy(), self._describer.numbers.copy()
        return describer


def _trails(store: _MemoryStore | Folder, key: str) -> list[_Trail]:
    """Return the key's stored trails, followed by the empty trail of code that reads nothing."""
    return [*(marshal.loads(data) if (data := store.get(key)) else []), ()]


def _described(describer: Describer, read: Read, frozen: bool) -> object:
    if read.slot is None:
        return describer.describe(read.value, frozen)
    return "slot", describer.number(read.slot), describer.describe(classes_in(read.value))


@cache
def _setting() -> str | None:
    """Digest all that shapes any code. Return None if Hussar's files have changed under this process."""
    files, pending = [], list(hussar.__path__)
    try:
        for folder in pending:  # grows as it goes
            with os.scandir(folder) as listing:
                for each in listing:
                    if each.name.endswith((".py", ".pyc")):
                        files.append((each.path, each.stat().st_size, each.stat().st_mtime_ns))
                    elif each.name != "__pycache__" and each.is_dir():
                        pending.append(each.path)
    except OSError:  # as in a zip file
        return None
    now = time.time_ns()
    if any(hussar._IMPORTED <= changed <= now for _, _, changed in files):
        return None
    cpu, features = host_cpu()
    python = sys.version, sys.platform, getattr(sys, "abiflags", ""), sys.flags.optimize, object.__basicsize__
    process = mmap.PAGESIZE, os.environ.get("HUSSAR_QUARANTINE"), contraction.findings()
    return digest(
        (sorted(files), hussar.__version__, cpu, sorted(features), python, np.__version__, np.__file__, process)
    )
