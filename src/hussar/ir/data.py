"""Named data. Its numbers have types and no byte order, so that it serves every target."""

from __future__ import annotations

from typing import TypeAlias

from hussar.ir.domain import Number, pack
from hussar.ir.function import Module
from hussar.ir.types import I64, Type
from hussar.tuples import NamedTuple

FORMAT_VERSION = 1  # of the text. Raise it when older readers would not understand what is written


class Scalar(NamedTuple):
    type: Type
    number: Number


class Zeros(NamedTuple):
    size: int


Item: TypeAlias = Scalar | Zeros | bytes | str  # a string is the address of the symbol of that name


class Data(NamedTuple):
    """A named block of data. The items follow one another, and each number or address is aligned to its size."""

    items: tuple[Item, ...]
    writable: bool = False
    exported: bool = False

    def layout(self) -> tuple[list[int], int]:
        """Return the offset of each item, and the size of the whole."""
        offsets, end = [], 0
        for item in self.items:
            if isinstance(item, bytes | Zeros):
                start, size = end, len(item) if isinstance(item, bytes) else item.size
            else:
                size = I64.size if isinstance(item, str) else item.type.size
                start = end + -end % size
            offsets.append(start)
            end = start + size
        return offsets, end

    def content(self, byte_order: str) -> bytes:
        """Return the bytes, without the addresses and without any zeros at the end."""
        content = bytearray()
        for offset, item in zip(self.layout()[0], self.items, strict=True):
            if isinstance(item, bytes | Scalar):
                content += bytes(offset - len(content))
                content += item if isinstance(item, bytes) else pack(*item, byte_order)
        return bytes(content)

    def addresses(self) -> list[tuple[int, str]]:
        return [(at, item) for at, item in zip(self.layout()[0], self.items, strict=True) if isinstance(item, str)]


class Unit(NamedTuple):
    """The functions and data of one text."""

    functions: Module
    data: dict[str, Data]
