"""The records by which `hussar.library.containers.representation` follows the containers that a call was given."""

from __future__ import annotations

from hussar.frontend.emitting.emitter import COUNT
from hussar.library.containers.routines.set_tables import FINGER
from hussar.library.memory.heap import LENGTH, LIVE, OBJECT, SLOTS
from hussar.library.primitives import Word, call_c, peek, poke

# A record's words. The copy of the slots follows them. SNAPSHOT is a list of the items, until they have been taken.
EARLIER, BLOCK, SNAPSHOT, CHAIN, OLD_LENGTH, OLD_FINGER, BYTES, COPY = range(0, 64, 8)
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
        if first:
            poke(peek(first + BLOCK) + COUNT, peek(peek(first + BLOCK) + COUNT) + 1)
        return first
    block = call_c("hussar.heap.new_list", arena)
    if not block or (length and not call_c("hussar.heap.grow_list", arena, block, length, size, pattern)):
        return call_c("PyErr_NoMemory")
    if length:
        call_c("memset", peek(block + SLOTS) - 1, 0, length * size)
    poke(block + COUNT, 2)  # the record's, and its user's
    poke(block + OBJECT, call_c("Py_NewRef", container))
    poke(block + LENGTH, length << 3)
    poke(block + LIVE, length)
    poke(record + EARLIER, peek(chain))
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


def list_has_changed(record: Word) -> Word:
    return int(_differs(record, 0))


def dict_has_changed(record: Word) -> Word:
    """Return whether a dict has changed. Filling in its hashes does not count."""
    return int(peek(peek(record + BLOCK) + LIVE) != peek(record + OLD_LENGTH) >> 3 or _differs(record, 8))


def set_has_changed(record: Word) -> Word:
    return int(peek(peek(record + BLOCK) + FINGER) != peek(record + OLD_FINGER) or _differs(record, 0))


def refill(container: Word, contents: Word, clear: Word, extend: Word) -> Word:
    """Refill a container, taking over the reference to the contents, which may be NULL. Return 0 if that raises."""
    result = call_c("PyObject_CallOneArg", clear, container) if contents else 0
    if result:
        call_c("Py_DecRef", result)
        bound = call_c("PyMethod_New", extend, container)
        result = call_c("PyObject_CallOneArg", bound, contents) if bound else 0
        call_c("Py_DecRef", bound)
        call_c("Py_DecRef", result)
    call_c("Py_DecRef", contents)
    return result
