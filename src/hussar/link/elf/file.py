"""What every ELF file has: its header, sections and symbols. A relocatable object is little more."""

from __future__ import annotations

import struct
from collections.abc import Sequence

from hussar.link.elf.contents import ElfContents
from hussar.link.elf.sections import (
    ALLOC,
    ENTRY_BYTES,
    INFO_LINK,
    RELA,
    SYMTAB,
    Section,
    Symbol,
    relocation_entry,
    string_table,
    symbol_entries,
)

HEADER_BYTES, SEGMENT_BYTES, _SECTION_BYTES = 64, 56, 64
_RELOCATABLE, _SHARED = 1, 3


def relocatable(contents: ElfContents) -> bytes:
    c = contents
    sections = [c.text, c.constants, c.unwind.section, c.relocated, c.variables, c.zeros, *c.lines.sections]
    sections.append(Section(".note.GNU-stack"))  # without it, a linker makes the stack executable
    number(sections)
    table, symbols = symbol_table(contents, [section.start for section in sections])
    numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
    for section in [section for section in sections if section.links]:
        sections.append(Section(f".rela{section.name}", INFO_LINK, 8, RELA, ENTRY_BYTES, table, section.number))
        for offset, type, symbol, addend in section.links:
            sections[-1].append(relocation_entry(offset, type.number, numbers[symbol], addend, c.order))
    return file(contents, sections, table)


def number(sections: Sequence[Section]) -> None:
    for place, section in enumerate(sections, 1):
        section.number = place


def symbol_table(contents: ElfContents, others: Sequence[Symbol] = ()) -> tuple[Section, list[Symbol]]:
    symbols = sorted([*others, *contents.defined, *contents.outside.values()], key=lambda symbol: symbol.exported)
    names = string_table(".strtab")
    table = Section(".symtab", 0, 8, SYMTAB, ENTRY_BYTES, names, 1 + sum(not symbol.exported for symbol in symbols))
    table.content = symbol_entries(symbols, [names.string(symbol.name) for symbol in symbols], contents.order)
    return table, symbols


def file(
    contents: ElfContents, sections: Sequence[Section], symbols: Section, segments: Sequence[bytes] = (), entry: int = 0
) -> bytes:
    """Write an ELF file. If there are segments, the sections in them come first, and have their offsets."""
    assert symbols.related
    abi, order, names = contents.abi, contents.order, string_table(".shstrtab")
    sections = [*sections, symbols, symbols.related, names]
    number(sections)
    named = [names.string(section.name) for section in sections]
    image = bytearray(HEADER_BYTES) + b"".join(segments)
    headers = bytearray(_SECTION_BYTES)
    for s, name in zip(sections, named, strict=True):
        if not (segments and s.flags & ALLOC):
            s.offset = len(image) + -len(image) % s.alignment
        if s.content:
            image += bytes(s.offset - len(image)) + s.content
        place = s.address, s.offset, s.size, s.related.number if s.related else 0
        headers += struct.pack(f"{order}IIQQQQIIQQ", name, s.type, s.flags, *place, s.info, s.alignment, s.entry_bytes)
    image += bytes(-len(image) % 8)
    image[:HEADER_BYTES] = struct.pack(
        f"{order}4sBBB9xHHIQQQIHHHHHH",
        *(b"\x7fELF", 2, 1 if order == "<" else 2, 1),  # 64 bits, the byte order, and the version
        *(_SHARED if segments else _RELOCATABLE, abi.machine, 1, entry),
        *(HEADER_BYTES if segments else 0, len(image), abi.flags, HEADER_BYTES),
        *(SEGMENT_BYTES if segments else 0, len(segments), _SECTION_BYTES, len(sections) + 1, names.number),
    )
    return bytes(image + headers)
