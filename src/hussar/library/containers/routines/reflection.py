"""The records by which `hussar.library.containers.representation` follows the containers that a call was given."""

from __future__ import annotations

from hussar.library.containers.routines.set_tables import FINGER
from hussar.library.memory.heap import LENGTH, LIVE, OBJECT, PATTERN, SLOTS, TRACED
from hussar.library.primitives import Word, call_c, peek, poke
from hussar.types.object_layout import LIST_ITEMS

# A record's words. The copy of the slots follows them. SNAPSHOT is a list of the items, until they have been taken.
OWNER, EARLIER, BLOCK, SNAPSHOT, CHAIN, OLD_LENGTH, OLD_FINGER, BYTES, COPY = range(0, 72, 8)
# The memo is a dict of the records by their containers, and then whether a container was entered under two types.
HAS_CLASH = 8


def _holding(arena: Word, size: Word, held: Word) -> Word:
    """Allocate a zeroed block that takes over the reference until the arena closes. Return 0 with an exception set."""
    block = call_c("hussar.heap.allocate", arena, size, 1) if held else 0
    if block:
        poke(block + OBJECT, held)
    elif held:
        call_c("Py_DecRef", held)
        call_c("PyErr_NoMemory")
    return block


def enter(
    arena: Word, memo: Word, chain: Word, container: Word, snapshot: Word, length: Word, size: Word, pattern: Word
) -> Word:
    """Return the container's record, or 0 with an exception set. A new one has a block of `length` zeroed slots."""
    record = _holding(arena, COPY + length * size, snapshot)
    if record and not peek(memo) and (holder := _holding(arena, 0, call_c("PyDict_New"))):
        poke(memo, peek(holder + OBJECT))
    if not (record and peek(memo)):
        return 0
    key, value = call_c("PyLong_FromLongLong", container), call_c("PyLong_FromLongLong", record)
    found = call_c("PyDict_SetDefault", peek(memo), key, value) if key and value else 0
    first = call_c("PyLong_AsLongLong", found) if found else 0
    call_c("Py_DecRef", key)
    call_c("Py_DecRef", value)
    if first and first != record and peek(first + CHAIN) != chain:
        poke(memo + HAS_CLASH, 1)  # no error yet, as the arguments may turn out to be for another entry
    elif first != record:
        return first
    block = call_c("hussar.heap.new_list", arena)
    if not block or (length and not call_c("hussar.heap.grow_list", arena, block, length, size, pattern)):
        return call_c("PyErr_NoMemory")
    if length:
        call_c("memset", peek(block + SLOTS) - 1, 0, length * size)
    poke(block + OBJECT, call_c("Py_NewRef", container))
    poke(block + LENGTH, length << 3)
    poke(block + LIVE, length)
    poke(record + EARLIER, peek(chain))
    poke(record + OWNER, block + 1)
    poke(record + PATTERN, 0b11)
    poke(record + TRACED, 8)
    poke(record + BLOCK, block)
    poke(record + SNAPSHOT, snapshot)
    poke(record + CHAIN, chain)
    poke(record + OLD_LENGTH, length << 3)
    poke(record + BYTES, length * size)
    poke(chain, record)
    return record


def refuse_clash() -> Word:
    raise TypeError("one container is passed twice, and is given items of two types")


def remember(record: Word) -> Word:
    poke(record + SNAPSHOT, 0)
    poke(record + OLD_FINGER, peek(peek(record + BLOCK) + FINGER))
    return call_c("memcpy", record + COPY, peek(peek(record + BLOCK) + SLOTS) - 1, peek(record + BYTES))


def _differs(record: Word, skipped: int) -> bool:
    """Return whether the slots differ from their copy, ignoring the first `skipped` bytes of each."""
    block = peek(record + BLOCK)
    if peek(block + LENGTH) != peek(record + OLD_LENGTH):
        return True
    slots, length = peek(block + SLOTS) - 1, peek(block + LENGTH) >> 3
    size = peek(record + BYTES) // max(length, 1)
    for start in range(0, length * size, max(size, 8)):
        for offset in range(start + skipped, start + size, 8):
            if peek(slots + offset) != peek(record + COPY + offset):
                return True
    return False


def dict_has_changed(record: Word) -> Word:
    """Return whether a dict has changed. Filling in its hashes does not count."""
    return int(peek(peek(record + BLOCK) + LIVE) != peek(record + OLD_LENGTH) >> 3 or _differs(record, 8))


def set_has_changed(record: Word) -> Word:
    return int(peek(peek(record + BLOCK) + FINGER) != peek(record + OLD_FINGER) or _differs(record, 0))


def put_item(items: Word, k: Word, item: Word) -> Word:
    """Store in a Python list, taking over the reference to the item. Return 0 with an exception set."""
    if call_c("PyList_SetItem", items, k, item) & 1:
        call_c("PyErr_Clear")
        raise RuntimeError("a list was shortened while compiled code changed its items")
    return 1


def remove_keys(record: Word, entry: Word, start: Word, size: Word, key_size: Word, key_error: Word) -> Word:
    """Delete a dict's old keys from number `start` on, up to the one that the entry has. An entry of 0 has none.

    Return the number of that key, or the count of the old keys, or -1 with an exception set.
    """
    target, pairs = peek(peek(record + BLOCK) + OBJECT), peek(peek(record + OBJECT) + LIST_ITEMS)
    count = peek(record + OLD_LENGTH) >> 3
    for k in range(start, count):
        if entry and call_c("memcmp", entry + 8, record + COPY + k * size + 8, key_size) & 0xFFFF_FFFF == 0:
            return k
        if call_c("PyDict_DelItem", target, call_c("PyTuple_GetItem", peek(pairs + 8 * k), 0)) & 1:
            if not call_c("PyErr_ExceptionMatches", key_error) & 1:
                return -1
            call_c("PyErr_Clear")  # Python has deleted it too
    return count
