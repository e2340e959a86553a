"""Where CPython keeps the table of a set. Importing this module tries the layout on a real one."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from ctypes import c_int64, c_void_p, pythonapi

from hussar.library.containers.routines.set_tables import LINEAR_PROBES, PERTURB_SHIFT

_HEADER = object.__basicsize__
# PySetObject, and the bytes of a setentry, which is a key and its hash.
SET_FILL = _HEADER
SET_USED = _HEADER + 8
SET_MASK = _HEADER + 16
SET_TABLE = _HEADER + 24
SET_FINGER = _HEADER + 40
ENTRY_BYTES = 16


def _word(address: int) -> int:
    return c_int64.from_address(address).value


def _entries(sample: set[object]) -> list[tuple[int, int]]:
    table, size = _word(id(sample) + SET_TABLE), _word(id(sample) + SET_MASK) + 1
    return [(_word(at), _word(at + 8)) for at in range(table, table + size * ENTRY_BYTES, ENTRY_BYTES)]


def _probes(code: int, mask: int) -> Iterator[int]:
    perturb = code % (1 << 64)
    start = perturb & mask
    while True:
        yield from range(start, start + LINEAR_PROBES + 1) if start + LINEAR_PROBES <= mask else [start]
        perturb >>= PERTURB_SHIFT
        start = (5 * start + 1 + perturb) & mask


def size_and_insertion_order(sample: set[object]) -> tuple[int, list[object]]:
    """Return the number of slots of a set with no dummies, and an insertion order that puts each key where it is."""
    entries = _entries(sample)
    keys = dict(zip([slot for slot, (key, _) in enumerate(entries) if key], sample, strict=True))
    order: dict[int, object] = {}
    pending = list(keys)[::-1]
    while pending:  # a key comes after all that its probes pass
        slot = pending[-1]
        earlier = next(at for at in _probes(entries[slot][1], len(entries) - 1) if at == slot or at not in order)
        if earlier == slot:
            order[pending.pop()] = keys[slot]
        else:
            pending.append(earlier)
    return len(entries), list(order.values())


def _holds() -> bool:
    sample: set[object] = {2, 5}
    sample.pop()
    counts = [_word(id(sample) + offset) for offset in (SET_FILL, SET_USED, SET_MASK, SET_FINGER)]
    dummy = c_void_p.in_dll(pythonapi, "_PySet_Dummy").value
    return counts == [2, 1, 7, 3] and _entries(sample)[2:6] == [(dummy, -1), (0, 0), (0, 0), (id(5), 5)]


if not _holds():
    raise ImportError(f"Hussar does not know how Python {sys.version} lays out sets")
