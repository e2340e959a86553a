"""Version needs, by which a dynamic symbol asks for one version of a library's function. The format is the LSB's."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence

from hussar.link.elf.sections import ALLOC, Section, Symbol

_NEEDS_TYPE, _INDICES_TYPE = 0x6FFFFFFE, 0x6FFFFFFF
_LOCAL, _UNVERSIONED, _FIRST_NEED = 0, 1, 2  # version indices
_RECORD_BYTES = 16  # of a library, and of each of its versions


def version_sections(
    known: Mapping[tuple[str, str], str],
    libraries: Sequence[str],
    symbols: Sequence[Symbol],
    table: Section,
    order: str,
) -> tuple[Section, Section]:
    """Make `.gnu.version` and `.gnu.version_r` for a table of symbols. Both are empty if no symbol needs a version."""
    strings = table.related
    assert strings
    undefined = {symbol.name for symbol in symbols if not symbol.section}
    index_of: dict[str, int] = {}
    wanted: dict[str, list[tuple[str, int]]] = {}
    for (library, version), text in known.items():
        if library in libraries and (names := undefined.intersection(text.split())):
            index = _FIRST_NEED + sum(map(len, wanted.values()))
            wanted.setdefault(library, []).append((version, index))
            index_of |= dict.fromkeys(names, index)

    indices = Section(".gnu.version", ALLOC, 2, _INDICES_TYPE, 2, table)
    needs = Section(".gnu.version_r", ALLOC, 8, _NEEDS_TYPE, related=strings, info=len(wanted))
    if wanted:
        words = [_LOCAL, *[index_of.get(symbol.name, _UNVERSIONED) for symbol in symbols]]
        indices.append(struct.pack(f"{order}{len(words)}H", *words))
    for library, versions in wanted.items():
        to_next = 0 if library == [*wanted][-1] else _RECORD_BYTES * (1 + len(versions))
        needs.append(struct.pack(f"{order}HHIII", 1, len(versions), strings.string(library), _RECORD_BYTES, to_next))
        for version, index in versions:
            to_next = 0 if index == versions[-1][1] else _RECORD_BYTES
            needs.append(struct.pack(f"{order}IHHII", _hash(version), 0, index, strings.string(version), to_next))
    return indices, needs


def _hash(name: str) -> int:
    """Compute the System V ABI's hash function."""
    total = 0
    for byte in name.encode():
        total = (total << 4) + byte
        total = (total ^ (total >> 24 & 0xF0)) & 0x0FFFFFFF
    return total
