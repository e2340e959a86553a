"""Copies the table of a set to and from a Python set, slot by slot, so that both go on in the same order."""

from __future__ import annotations

import sysconfig

from hussar.library.containers.routines.set_tables import DUMMY, FINGER, SMALLEST_MASK, is_key, mark_of
from hussar.library.containers.set_layout import ENTRY_BYTES, SET_FILL, SET_FINGER, SET_MASK, SET_TABLE, SET_USED
from hussar.library.memory.heap import FILLED, LENGTH, LIVE, MASK, SLOTS
from hussar.library.primitives import Word, call_c, peek, poke, scratch_ints, symbol
from hussar.types.object_layout import LIST_ITEMS, TUPLE_SIZE

_FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))


def _copy_marks(table: Word, source: Word, keys: Word, size: Word) -> Word:
    """Copy a Python set's marks. Return whether it still has the table's size, and the given keys."""
    length, taken = peek(table + LENGTH) >> 3, 0
    if peek(source + SET_MASK) + 1 != length or peek(source + SET_USED) != peek(keys + TUPLE_SIZE):
        return False
    for k in range(length):
        entry, slot = peek(source + SET_TABLE) + k * ENTRY_BYTES, peek(table + SLOTS) - 1 + k * size
        if peek(entry + 8) == -1:
            poke(slot, DUMMY)
        elif peek(entry):
            if peek(entry) != peek(peek(keys + LIST_ITEMS) + 8 * taken):
                return False
            poke(slot, mark_of(peek(entry + 8)))
            taken += 1
    poke(table + MASK, length - 1)
    poke(table + LIVE, taken)
    poke(table + FILLED, peek(source + SET_FILL))
    poke(table + FINGER, peek(source + SET_FINGER))
    return True


def read_marks(table: Word, source: Word, keys: Word, size: Word) -> Word:
    """Fill in all of a new table but its keys, which are in a list. Return 0 with an exception set."""
    if _FREE_THREADED:
        section = scratch_ints(2)
        call_c("PyCriticalSection_Begin", section.ctypes.data, source)
    is_unchanged = _copy_marks(table, source, keys, size)
    if _FREE_THREADED:
        call_c("PyCriticalSection_End", section.ctypes.data)
    if not is_unchanged:
        raise RuntimeError("a set changed while it was being passed")
    return 1


def _hashes_agree(table: Word, keys: Word, size: Word) -> Word:
    """Return 1 if Python's hashes match the marks, 0 if not, as with a NaN, and -1 with an exception set."""
    key = peek(keys + LIST_ITEMS)
    for k in range(peek(table + LENGTH) >> 3):
        mark = peek(peek(table + SLOTS) - 1 + k * size)
        if is_key(mark):
            code = call_c("PyObject_Hash", peek(key))
            if code != ~mark:
                return -1 if code == -1 else 0
            key += 8
    return 1


def _install(target: Word, table: Word, keys: Word, size: Word) -> Word:
    """Install the keys in a Python set that has just been cleared, and so has its own small table."""
    length, key = peek(table + LENGTH) >> 3, peek(keys + LIST_ITEMS)
    entries = call_c("PyMem_Calloc", length, ENTRY_BYTES) if length > SMALLEST_MASK + 1 else peek(target + SET_TABLE)
    if entries == 0:
        return call_c("PyErr_NoMemory")
    for k in range(length):
        mark, entry = peek(peek(table + SLOTS) - 1 + k * size), entries + k * ENTRY_BYTES
        if is_key(mark):
            poke(entry, call_c("Py_NewRef", peek(key)))
            poke(entry + 8, ~mark)
            key += 8
        elif mark == DUMMY:
            poke(entry, peek(symbol("_PySet_Dummy")))
            poke(entry + 8, -1)
    poke(target + SET_TABLE, entries)
    poke(target + SET_MASK, max(length - 1, SMALLEST_MASK))
    poke(target + SET_USED, peek(table + LIVE))
    poke(target + SET_FILL, peek(table + FILLED))
    poke(target + SET_FINGER, peek(table + FINGER))
    return 1


def _fill(target: Word, table: Word, keys: Word, size: Word) -> Word:
    agree = _hashes_agree(table, keys, size)
    if agree < 0 or call_c("PySet_Clear", target) & 1:
        return 0
    if agree and peek(target + SET_FILL) == 0 and peek(target + SET_MASK) == SMALLEST_MASK:
        return _install(target, table, keys, size)
    for k in range(peek(keys + TUPLE_SIZE)):
        if call_c("PySet_Add", target, peek(peek(keys + LIST_ITEMS) + 8 * k)) & 1:
            return 0
    return 1


def _still_has(target: Word, keys: Word) -> bool:
    """Return whether a Python set has just these objects, in this order."""
    if peek(target + SET_USED) != peek(keys + TUPLE_SIZE):
        return False
    key, first = peek(keys + LIST_ITEMS), peek(target + SET_TABLE)
    for k in range(peek(target + SET_MASK) + 1):
        entry = first + k * ENTRY_BYTES
        if peek(entry) and peek(entry + 8) != -1:
            if peek(entry) != peek(key):
                return False
            key += 8
    return True


def _apply_difference(target: Word, keys: Word, others: Word, adds: Word) -> Word:
    """Add or discard each of the keys that is not among the others. Return 0 with an exception set."""
    excluded = call_c("PySet_New", others)
    failed = excluded == 0
    for k in range(peek(keys + TUPLE_SIZE)):
        key = peek(peek(keys + LIST_ITEMS) + 8 * k)
        status = -1 if failed else call_c("PySet_Contains", excluded, key)
        if status & 1 == 0:
            status = call_c("PySet_Add", target, key) if adds else call_c("PySet_Discard", target, key)
        failed = status & 2 != 0  # of C's -1, 0 and 1
    call_c("Py_DecRef", excluded)
    return int(not failed)


def refill(target: Word, table: Word, keys: Word, size: Word, old_keys: Word) -> Word:
    """Give a Python set the table's keys, taking over the reference to their list, which may be NULL.

    `old_keys` lists what it had when it was passed in, or is NULL for a new set. If Python has changed it since, or
    another thread may be using it, only the difference is applied, perhaps in another order. Return 0 if that raises.
    """
    if keys == 0:
        return 0
    if old_keys and (_FREE_THREADED or not _still_has(target, old_keys)):
        result = _apply_difference(target, old_keys, keys, 0) and _apply_difference(target, keys, old_keys, 1)
    else:
        result = _fill(target, table, keys, size)
    call_c("Py_DecRef", keys)
    return result
