"""Sections and symbols, before they have addresses. The numbers are from the System V ABI."""

from __future__ import annotations

import struct
from dataclasses import dataclass, field

from hussar.codegen.elf_abi import RelocationType
from hussar.tuples import NamedTuple

PROGBITS, SYMTAB, STRTAB, RELA, DYNAMIC, NOBITS, DYNSYM = 1, 2, 3, 4, 6, 8, 11
WRITE, ALLOC, EXECUTE, INFO_LINK = 1, 2, 4, 0x40
NO_TYPE, OBJECT, FUNCTION, SECTION = range(4)
ENTRY_BYTES = 24  # of a symbol, and of a relocation


@dataclass(eq=False)
class Symbol:
    name: str
    section: Section | None = None  # None if another file defines it
    offset: int = 0
    size: int = 0
    type: int = NO_TYPE
    exported: bool = True
    other: int = 0

    @property
    def address(self) -> int:
        return self.section.address + self.offset if self.section else 0


class Link(NamedTuple):
    offset: int
    type: RelocationType
    symbol: Symbol
    addend: int


@dataclass(eq=False)
class Section:
    name: str
    flags: int = 0
    alignment: int = 1
    type: int = PROGBITS
    entry_bytes: int = 0
    related: Section | None = None  # its strings or symbols
    info: int = 0
    content: bytearray = field(default_factory=bytearray)
    zeros: int = 0  # bytes after the content, which take no room in the file
    links: list[Link] = field(default_factory=list)
    address: int = 0
    offset: int = 0  # in the file
    number: int = 0

    def __post_init__(self) -> None:
        self.start = Symbol("", self, type=SECTION, exported=False)

    @property
    def size(self) -> int:
        return len(self.content) + self.zeros

    def append(self, content: bytes, alignment: int = 1) -> int:
        """Append bytes, and return their offset."""
        self.alignment = max(self.alignment, alignment)
        self.content += bytes(-len(self.content) % alignment) + content
        return len(self.content) - len(content)

    def reserve(self, size: int, alignment: int) -> int:
        self.alignment = max(self.alignment, alignment)
        self.zeros += -self.zeros % alignment + size
        return self.zeros - size

    def append_link(self, type: RelocationType, symbol: Symbol, addend: int = 0) -> int:
        self.links.append(Link(offset := self.append(bytes(type.size)), type, symbol, addend))
        return offset

    def string(self, text: str) -> int:
        """Add a text to a table of strings, and return its offset."""
        return self.append(terminated(text)) if text else 0


def terminated(text: str) -> bytes:
    return text.encode(errors="surrogateescape") + b"\0"


def string_table(name: str, flags: int = 0) -> Section:
    return Section(name, flags, type=STRTAB, content=bytearray(1))


def symbol_entries(symbols: list[Symbol], names: list[int], order: str) -> bytearray:
    entries = bytearray(ENTRY_BYTES)
    for symbol, name in zip(symbols, names, strict=True):
        info, section = symbol.exported << 4 | symbol.type, symbol.section.number if symbol.section else 0
        entries += struct.pack(f"{order}IBBHQQ", name, info, symbol.other, section, symbol.address, symbol.size)
    return entries


def relocation_entry(place: int, type: int, symbol: int, addend: int, order: str) -> bytes:
    return struct.pack(f"{order}QQq", place, symbol << 32 | type, addend)
