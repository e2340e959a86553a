"""Keeps the memory of small objects that native code has freed, for those that it makes next.

Each block came from one of CPython's allocators, and may go back to it, so CPython can free what native code has made.
There is a short list for each allocator and size. A block is at least as large as its list says. The GIL guards them.
"""

from __future__ import annotations

import ctypes
import os

from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Value
from hussar.support.addresses import keep_for_good

LARGEST = 512  # bytes
_GRAIN = 4  # bytes, of which each size is a multiple
_FIRST, _COUNT, _ROW = 0, 8, 16
_MOST_KEPT = 0 if os.environ.get("HUSSAR_QUARANTINE") == "1" else 256


class FreeLists:
    """The lists of one allocator, such as `PyObject` for `PyObject_Malloc` and `PyObject_Free`."""

    def __init__(self, allocator: str) -> None:
        self._allocator = allocator
        self._rows = ctypes.create_string_buffer(_ROW * (LARGEST // _GRAIN + 1))
        keep_for_good(self._rows)

    def _row(self, b: ObjectBuilder, size: Operand) -> Value:
        return b.fold(ops.ADD, b.fold(ops.MUL, size, _ROW // _GRAIN), ctypes.addressof(self._rows))

    def take(self, b: ObjectBuilder, size: int) -> Value:
        """Give a block, or 0 if there is no memory."""
        if size > LARGEST:
            return b.invoke(f"{self._allocator}_Malloc", size)
        row = self._row(b, size)
        first = b.field(row, _FIRST)

        def pop() -> list[Value]:
            b.set_field(row, _FIRST, b.field(first, 0))
            b.set_field(row, _COUNT, b.op(ops.SUB, b.field(row, _COUNT), 1))
            return [first]

        return b.either(b.op(ops.NE, first, 0), pop, lambda: [b.invoke(f"{self._allocator}_Malloc", size)])[0]

    def give(self, b: ObjectBuilder, block: Value, size: Operand) -> None:
        """Free a block that has at least that size."""
        row = self._row(b, b.fold(ops.UMIN, size, LARGEST))
        count = b.field(row, _COUNT)

        def push() -> list[Value]:
            b.set_field(block, 0, b.field(row, _FIRST))
            b.set_field(row, _FIRST, block)
            b.set_field(row, _COUNT, b.op(ops.ADD, count, 1))
            return []

        def free() -> list[Value]:
            b.perform(f"{self._allocator}_Free", block)
            return []

        b.either(b.fold(ops.AND, b.op(ops.LT, count, _MOST_KEPT), b.fold(ops.ULE, size, LARGEST)), push, free)


OBJECTS, ITEMS = FreeLists("PyObject"), FreeLists("PyMem")
