"""A table from which machine code can tell, in a few nanoseconds, that nothing a function read has been rebound.

Its first rows are an address, a mask and the word that must be there. A cell, a function's field or a class's MRO is
one such row. A dict's entry is found by following its hash chain now, and the rows say that the dict has the same
table, of the same size, with this key and this value in that entry; or for a name that must stay absent, with the same
chain up to an empty index. Each row is only read if those before it hold, which makes its address valid. A failed row
proves nothing, as the entry may only have moved: Python then looks, and makes a new table.

Its other rows are calls that look a value up. They serve numbers in slots, computed attributes, and dicts that cannot
be read in place.
"""

from __future__ import annotations

import ctypes
import struct
import sys
from collections.abc import Callable, Iterable
from functools import cache
from types import CellType
from typing import Any

from hussar.driver.code_provider import GlobalBinding
from hussar.driver.native import Native
from hussar.driver.symbols import shared_code
from hussar.frontend.reads import FIELDS, MISSING, Place

# Offsets in a `Watch`, and the sizes of its rows.
ENTRY = bytes.__basicsize__ - 1  # where the content of a bytes object starts
OUTDATED = ENTRY + 8
WORDS_END = ENTRY + 16
CALLS_END = ENTRY + 24
ROWS = ENTRY + 32
WORD_ROW = 24
# A call is a function and three arguments, and then the object that it must give. For a number in a slot it has that
# object's class instead, and then the slot and how many bytes to copy to it, or 0 for an int.
CALLED, ARGUMENTS, EXPECTED, SLOT, BYTES, CALL_ROW = 0, 8, 32, 40, 48, 56

_ALL = (1 << 64) - 1
# PyDictObject and PyDictKeysObject of pycore_dict.h. Without the GIL, another thread could free a table in use.
_KEYS, _SIZES, _INDICES = object.__basicsize__ + 16, 8, 32
_STRING_KEYS, _EMPTY = 1, -1
_Rows = dict[tuple[int, int], int]  # in order, by address and mask
_guard_addresses: list[int] = []  # one, when it has been needed


class Watch(bytes):
    """The table that the globals guard reads. A call holds it, and with it the code, for as long as it runs."""

    needs: object


def watch(bindings: Iterable[GlobalBinding], entry: Native, outdated: Callable[..., object]) -> Watch:
    """Make a table that sends a call to `entry` if the bindings hold, and otherwise to `outdated`."""
    rows: _Rows = {}
    calls: list[int] = []
    needs: list[object] = [entry, outdated]
    for binding in bindings:
        place, value, slot = binding.place, binding.value, binding.slot
        needs += [place, value, slot]
        in_slot = slot is not None and type(value) is not tuple  # Python copies a tuple's numbers
        found = None if in_slot else _rows(place, value, needs)
        if found and all(rows.get(key, word) == word for key, word in found.items()):
            rows |= found
            continue
        called = dict.get if isinstance(place.holder, dict) else getattr
        calls += map(id, (called, place.holder, place.name, MISSING, type(value) if in_slot else value))
        if in_slot:
            calls += [slot.ctypes.data, 0 if type(value) is int else _size_of(value)]
        else:
            calls += [0, 0]
    words = [word for key, expected in rows.items() for word in (*key, expected)]
    words_end = ROWS + 8 * len(words)
    words = [entry.address, id(outdated), words_end, words_end + 8 * len(calls), *words, *calls]
    table = Watch(struct.pack(f"={len(words)}Q", *words))
    table.needs = needs
    return table


def globals_guard_address(dispatcher: Any, on_disk: bool) -> int:
    def build() -> Native:
        from hussar.runtime.globals.globals_guard import build_globals_guard

        return build_globals_guard(offset)

    if not _guard_addresses:
        offset = _offset_of(dispatcher, dispatcher._watch)
        _guard_addresses.append(shared_code(("globals guard", offset), build, on_disk))
    return _guard_addresses[0]


def _size_of(number: Any) -> int:
    return {float: 8, complex: 16}.get(type(number)) or int(number.itemsize)


def _offset_of(holder: object, value: object) -> int:
    """Return the offset of the field in which the holder keeps the value."""
    words = (ctypes.c_size_t * (type(holder).__basicsize__ // 8)).from_address(id(holder))
    return 8 * list(words).index(id(value))


@cache
def _field(name: str) -> int:
    def sample(x: object = 0, *, y: object = 0) -> None: ...

    holder = sample if name in FIELDS else Watch if name == "__mro__" else CellType(MISSING)
    return _offset_of(holder, getattr(holder, name))


def _rows(place: Place, value: object, needs: list[object]) -> _Rows | None:
    if place.is_field:
        absent = value is MISSING or (value is None and place.name in FIELDS)
        return {(id(place.holder) + _field(place.name), _ALL): 0 if absent else id(value)}
    in_place = isinstance(place.holder, dict) and _knows_dicts()
    return _entry_rows(place.holder, place.name, value, needs) if in_place else None


def _entry_rows(scope: dict[str, object], name: str, value: object, needs: list[object]) -> _Rows | None:
    """Make the rows for a dict's entry. Other threads may run, so each read is tested in the same expression."""
    field = id(scope) + _KEYS
    octets: Any
    objects: Any
    octets, objects = (ctypes.POINTER(kind).from_address(field) for kind in (ctypes.c_char, ctypes.py_object))
    head = octets[_SIZES : _SIZES + 3]
    start, (log_size, log_index_bytes, kind) = ctypes.c_size_t.from_address(field).value, head
    if kind != _STRING_KEYS:
        return None
    width, perturb = 1 << log_index_bytes - log_size, hash(name) & _ALL
    rows: _Rows = {(field, _ALL): start} | _bytes_row(start + _SIZES, head)
    chain: _Rows = {}
    position = perturb & (1 << log_size) - 1
    while True:
        at = _INDICES + width * position
        if not (found := octets[_SIZES : _SIZES + 3] == head and octets[at : at + width]):
            return None
        chain |= _bytes_row(start + at, found)
        index = int.from_bytes(found, sys.byteorder, signed=True)
        if index == _EMPTY:
            return rows | chain if value is MISSING else None
        if index >= 0:
            at = _INDICES + (1 << log_index_bytes) + 16 * index
            if not (octets[_SIZES : _SIZES + 3] == head and octets[at : at + 8] != b"\0" * 8):
                return None
            needs.append(key := objects[at // 8])
            if key == name:
                return rows | {(start + at, _ALL): id(key), (start + at + 8, _ALL): id(value)}
            chain[start + at, _ALL] = id(key)
        perturb >>= 5
        position = (5 * position + perturb + 1) & (1 << log_size) - 1


def _bytes_row(address: int, data: bytes) -> _Rows:
    mask, word = (
        int.from_bytes((bytes(address % 8) + part).ljust(8, b"\0"), sys.byteorder)
        for part in (b"\xff" * len(data), data)
    )
    return {(address - address % 8, mask): word}


@cache
def _knows_dicts() -> bool:
    """Test the assumed layout on real dicts. No pointer is followed before the numbers around it are found."""
    if "t" in getattr(sys, "abiflags", "") or object.__basicsize__ != 16 or dict.__basicsize__ != _KEYS + 16:
        return False
    for count, head in ((5, b"\3\3\1"), (100, b"\x08\x09\1")):
        sample: dict[str, object] = {f"k{n}": [] for n in range(count)}
        used, _, start, values = (ctypes.c_size_t * 4).from_address(id(sample) + object.__basicsize__)
        if (used, values) != (count, 0) or ctypes.string_at(start + _SIZES, 3) != head:
            return False
        entries = (ctypes.c_size_t * (2 * count)).from_address(start + _INDICES + (1 << head[1]))
        if list(entries) != [id(each) for pair in sample.items() for each in pair]:
            return False
        if not all(_entry_rows(sample, name, sample[name], []) for name in list(sample)[-16:]):
            return False
    return True
