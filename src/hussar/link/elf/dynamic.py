"""Links contents into a file that the dynamic loader can map.

There are four segments: tables and constants, code, what is read-only once relocated, and variables. No two share a
page of 64 KiB in memory, though they follow each other closely in the file. All symbols are bound at load.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence

from hussar.link.elf.contents import ElfContents
from hussar.link.elf.file import HEADER_BYTES, SEGMENT_BYTES, file, number, symbol_table
from hussar.link.elf.sections import (
    ALLOC,
    DYNAMIC,
    DYNSYM,
    ENTRY_BYTES,
    OBJECT,
    RELA,
    WRITE,
    Section,
    Symbol,
    relocation_entry,
    string_table,
    symbol_entries,
    terminated,
)
from hussar.link.elf.versions import version_sections

PAGE = 1 << 16  # the largest that Linux has on these CPUs
_LOAD, _DYNAMIC, _INTERPRETER, _HEADERS = 1, 2, 3, 6
_UNWIND, _STACK, _READ_ONLY_AFTER = 0x6474E550, 0x6474E551, 0x6474E552
_READ, _READ_EXECUTE, _READ_WRITE = 4, 5, 6
_NEEDED, _SONAME, _DEBUG, _FLAGS, _FLAGS_1, _GNU_HASH = 1, 14, 21, 30, 0x6FFFFFFB, 0x6FFFFEF5
_STRINGS, _SYMBOLS, _STRINGS_BYTES, _SYMBOL_BYTES = 5, 6, 10, 11
_RELOCATIONS, _RELOCATIONS_BYTES, _RELOCATION_BYTES = 7, 8, 9
_VERSION_INDICES, _VERSION_NEEDS, _VERSION_NEEDS_COUNT = 0x6FFFFFF0, 0x6FFFFFFE, 0x6FFFFFFF
_BIND_NOW, _NOW, _PIE = 8, 1, 1 << 27
_GNU_HASH_TYPE = 0x6FFFFFF6


def linked(contents: ElfContents, libraries: Sequence[str], soname: str = "", entry: Symbol | None = None) -> bytes:
    """Link a shared library, or an executable if there is an `entry`."""
    c, order = contents, contents.order
    exported = [symbol for symbol in c.defined if symbol.exported]
    exported, hashes = _hash_table(exported, 1 + len(c.outside), order)
    symbols = [*c.outside.values(), *exported]
    strings = string_table(".dynstr", ALLOC)
    names = [strings.string(symbol.name) for symbol in symbols]
    table = Section(".dynsym", ALLOC, 8, DYNSYM, ENTRY_BYTES, strings, 1, symbol_entries(symbols, names, order))
    hashed = Section(".gnu.hash", ALLOC, 8, _GNU_HASH_TYPE, related=table, content=hashes)
    versions, needs = version_sections(c.abi.glibc_versions, libraries, symbols, table, order)
    relocations = Section(".rela.dyn", ALLOC, 8, RELA, ENTRY_BYTES, table)
    relocations.append(bytes(ENTRY_BYTES * (len(c.relocated.links) + len(c.variables.links))))
    index = Section(".eh_frame_hdr", ALLOC, 4, content=c.unwind.index(0))
    c.unwind.section.append(bytes(4))  # ends the records
    interpreter = Section(".interp", ALLOC, content=bytearray(terminated(c.abi.interpreter) if entry else b""))

    tags: list[tuple[int, int | Section]] = [(_NEEDED, strings.string(name)) for name in libraries]
    if soname:
        tags.append((_SONAME, strings.string(soname)))
    if entry:
        tags.append((_DEBUG, 0))
    tags += (_GNU_HASH, hashed), (_STRINGS, strings), (_STRINGS_BYTES, strings.size)
    tags += (_SYMBOLS, table), (_SYMBOL_BYTES, ENTRY_BYTES)
    if needs.size:
        tags += (_VERSION_INDICES, versions), (_VERSION_NEEDS, needs), (_VERSION_NEEDS_COUNT, needs.info)
    if relocations.size:
        tags += (_RELOCATIONS, relocations), (_RELOCATIONS_BYTES, relocations.size), (_RELOCATION_BYTES, ENTRY_BYTES)
    tags += (_FLAGS, _BIND_NOW), (_FLAGS_1, _NOW | _PIE * bool(entry)), (0, 0)
    dynamic = Section(".dynamic", ALLOC | WRITE, 8, DYNAMIC, 16, strings, content=bytearray(16 * len(tags)))

    used = {symbol.section for symbol in c.defined}
    tables, code, relocated, variables = groups = [
        [section for section in group if section.size or section in used]
        for group in (
            [interpreter, hashed, table, strings, versions, needs, relocations, c.constants, index, c.unwind.section],
            [c.text],
            [dynamic, c.relocated],
            [c.variables, c.zeros],
        )
    ]
    count = sum(map(bool, groups)) + 4 + 2 * bool(entry)
    _place(groups, HEADER_BYTES + SEGMENT_BYTES * count)
    sections = [*tables, *code, *relocated, *variables, *c.lines.sections]
    number(sections)
    table.content, index.content = symbol_entries(symbols, names, order), c.unwind.index(index.address)
    relocations.content = _relocate(contents, sections, symbols)
    words = [word.address if isinstance(word, Section) else word for tag in tags for word in tag]
    dynamic.content[:] = struct.pack(f"{order}{len(words)}Q", *words)

    def segment(type: int, rights: int, offset: int, address: int, stored: int, size: int, alignment: int) -> bytes:
        return struct.pack(f"{order}IIQQQQQQ", type, rights, offset, address, address, stored, size, alignment)

    def around(type: int, rights: int, group: Sequence[Section], alignment: int, whole_pages: bool = False) -> bytes:
        offset, address = (0, 0) if group is tables else (group[0].offset, group[0].address)
        stored = max([s.address + len(s.content) - address for s in group if s.content], default=0)
        end = group[-1].address + group[-1].size
        return segment(type, rights, offset, address, stored, end + -end % PAGE * whole_pages - address, alignment)

    segments = []
    if entry:
        size = SEGMENT_BYTES * count
        segments.append(segment(_HEADERS, _READ, HEADER_BYTES, HEADER_BYTES, size, size, 8))
        segments.append(around(_INTERPRETER, _READ, [interpreter], 1))
    # Only whole pages are made read-only, so that segment reaches to the end of its last.
    for group, rights in zip(groups, (_READ, _READ_EXECUTE, _READ_WRITE, _READ_WRITE), strict=True):
        if group:
            segments.append(around(_LOAD, rights, group, PAGE, whole_pages=group is relocated))
    segments += around(_DYNAMIC, _READ_WRITE, [dynamic], 8), around(_UNWIND, _READ, [index], 4)
    segments += segment(_STACK, _READ_WRITE, 0, 0, 0, 0, 16), around(_READ_ONLY_AFTER, _READ, relocated, 1, True)
    return file(contents, sections, symbol_table(contents)[0], segments, entry.address if entry else 0)


def _place(groups: Sequence[Sequence[Section]], offset: int) -> None:
    address = offset
    for group in groups:
        for section in group:
            padding = -address % section.alignment
            section.address, section.offset = address + padding, offset + padding
            address, offset = section.address + section.size, section.offset + len(section.content)
        address += -address % PAGE + offset % PAGE


def _relocate(contents: ElfContents, sections: Sequence[Section], symbols: Sequence[Symbol]) -> bytearray:
    """Complete what does not depend on where the file is loaded, and return the loader's table of the rest."""
    abi, order = contents.abi, contents.order
    numbers = {symbol: number for number, symbol in enumerate(symbols, 1)}
    left = bytearray()
    for section in sections:
        for offset, type, symbol, addend in section.links:
            place = section.address + offset
            if not section.flags & WRITE:
                word = order + {2: "H", 4: "I", 8: "Q"}[type.size]
                bits = type.bits(symbol.address + addend, place) % (1 << 8 * type.size)
                (old,) = struct.unpack_from(word, section.content, offset)
                struct.pack_into(word, section.content, offset, old | bits)
            elif not symbol.section or (symbol.exported and symbol.type == OBJECT):  # an executable may copy our data
                left += relocation_entry(place, type.number, numbers[symbol], addend, order)
            else:
                left += relocation_entry(place, abi.relative, 0, symbol.address + addend, order)
    return left


def _hash_table(exported: Sequence[Symbol], first: int, order: str) -> tuple[list[Symbol], bytearray]:
    """Make GNU's hash table, and the order that it needs of the symbols from `first` on. Its filter passes any name."""
    hashes, count = {symbol: _hash(symbol.name) for symbol in exported}, len(exported) or 1
    ordered = sorted(exported, key=lambda symbol: hashes[symbol] % count)
    buckets, chains = [0] * count, []
    for place, symbol in reversed(list(enumerate(ordered, first))):
        bucket = hashes[symbol] % count
        chains.append(hashes[symbol] & ~1 | (not buckets[bucket]))  # the lowest bit ends a chain
        buckets[bucket] = place
    words = [*buckets, *reversed(chains)]
    return ordered, bytearray(struct.pack(f"{order}4Iq{len(words)}I", count, first, 1, 6, -1, *words))


def _hash(name: str) -> int:
    total = 5381
    for byte in terminated(name)[:-1]:
        total = (total * 33 + byte) & 0xFFFFFFFF
    return total
