"""Takes hold of an object's memory, by Python's buffer protocol. The process has one copy of this."""

from __future__ import annotations

from hussar.library.primitives import Word, call_c, peek, peek_int, poke, scratch_ints

_STRIDES_AND_FORMAT = 0x1C  # PyBUF_RECORDS_RO
# Py_buffer, which is part of the stable ABI.
_DATA, _ITEM_SIZE, _READ_ONLY, _NDIM, _FORMAT, _SHAPE, _STRIDES, _WORDS = 0, 24, 32, 36, 40, 48, 56, 10


def export(arena: Word, exporter: Word, format: Word, read_only: Word, words: Word) -> Word:
    """Store the address and the number of the items in two words, and return an owner that keeps them valid.

    Return 0 if they are not one contiguous row of that format, and -1 with an exception set.
    """
    view, room, owner = call_c("PyMemoryView_FromObject", exporter), scratch_ints(_WORDS), 0
    buffer = room.ctypes.data
    if view and call_c("PyObject_GetBuffer", view, buffer, _STRIDES_AND_FORMAT) & 1 == 0:
        is_row = peek_int(buffer + _NDIM) == 1 and peek(peek(buffer + _STRIDES)) == peek(buffer + _ITEM_SIZE)
        has_format = call_c("strcmp", peek(buffer + _FORMAT), format) & 0xFFFF_FFFF == 0
        if is_row and has_format and (peek_int(buffer + _READ_ONLY) != 0) == read_only:
            poke(words, peek(buffer + _DATA))
            poke(words + 8, peek(peek(buffer + _SHAPE)))
            owner = call_c("hussar.heap.adopt", arena, view)
        call_c("PyBuffer_Release", buffer)
    else:
        call_c("PyErr_Clear")
    call_c("Py_DecRef", view)
    return owner
