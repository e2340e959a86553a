"""From a module's contents to the bytes of an extension module for Linux.

The file has the code that the JIT would make, a table of words through which that reaches all else, and a cargo: the
Python objects that the code names, and the files of Hussar's source that those need. On import, `startup` runs
`support.built.importer`, which has `support.built.extension` unpack the objects and fill the table.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Mapping

from hussar.building.contents import Contents
from hussar.building.image import Image, Piece
from hussar.building.pickling import PROTOCOL
from hussar.building.startup import TABLE, startup_code
from hussar.link.elf.contents import ElfContents
from hussar.link.elf.dynamic import linked
from hussar.link.elf.sections import Symbol
from hussar.support.built.importer import EXTENSION

_LIBRARIES = ("libc.so.6",)  # by which tools tell the C library. musl takes the name for its own


def extension_module(contents: Contents, cpu: str, inputs: Mapping[str, int] = {}) -> bytes:
    """Return the module. `inputs` has the checksums of the files that it was built from, the source's first."""
    image = Image(cpu, contents.relative, for_file=True)
    parcel, elf = contents.compile_into(image), ElfContents(image.target)
    elf.zeros.reserve(8 * image.word_count, 8)
    pieces = [*image.pieces, *filter(None, [image.probe])]
    symbols = {f"piece.{n}": _add(elf, piece, contents.relative) for n, piece in enumerate(pieces)}
    probe = len(image.pieces) if image.probe else None
    cargo = contents.sources(EXTENSION), len(pieces), probe, inputs, list(contents.blobs), parcel
    name = contents.module.__name__.rpartition(".")[2]
    startup = startup_code(name, pickle.dumps(cargo, PROTOCOL), list(symbols), image.target)
    elf.add(startup, symbols | {TABLE: elf.zeros.start})
    return linked(elf, _LIBRARIES)


def _add(elf: ElfContents, piece: Piece, relative: Callable[[str], str]) -> Symbol:
    code, functions, extents = piece.code, {}, {}
    assert code.linkage
    for name, extent in code.linkage.extents.items():
        lines = [(at, position._replace(file=relative(position.file))) for at, position in extent.lines]
        functions[_shown(name)] = code.functions[name]
        extents[_shown(name)] = extent._replace(exported=False, lines=lines)
    code = code._replace(functions=functions, linkage=code.linkage._replace(extents=extents))
    words = {symbol: Symbol("", elf.zeros, 8 * number) for symbol, number in piece.words.items()}
    return elf.add(code, words=words)[_shown(piece.entry)]


def _shown(name: str) -> str:
    """Return the name of a kernel for debuggers, which is that of its function."""
    return name.removesuffix(".entry")
