"""ELF64 files for Linux, from code that was assembled `for_file`. The same code gives the same bytes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.codegen.buffer import Label
from hussar.codegen.code import Code
from hussar.codegen.elf_abi import MAIN
from hussar.codegen.notes import Notes
from hussar.codegen.target import Target
from hussar.link.elf.contents import ElfContents
from hussar.link.elf.dynamic import linked
from hussar.link.elf.file import relocatable
from hussar.link.symbols import LinkError

C_LIBRARIES = ("libm.so.6", "libc.so.6")
_START = "_start"


def object_file(code: Code, target: Target) -> bytes:
    """Make a relocatable object, for another linker to take."""
    contents = ElfContents(target)
    contents.add(code)
    return relocatable(contents)


def shared_library(code: Code, target: Target, libraries: Sequence[str] = C_LIBRARIES, soname: str = "") -> bytes:
    contents = ElfContents(target)
    contents.add(code)
    return linked(contents, libraries, soname)


def executable(code: Code, target: Target, libraries: Sequence[str] = C_LIBRARIES) -> bytes:
    """Make a position-independent executable that is linked to glibc and runs C's `main`."""
    if MAIN not in code.functions:
        raise LinkError(f"an executable needs a function named {MAIN!r}")
    contents = ElfContents(target)
    scope = contents.add(code)
    entry = contents.add(written_by_hand(target, _START, contents.abi.start), {MAIN: scope[MAIN]}, outermost=True)[
        _START
    ]
    return linked(contents, libraries, entry=entry)


def written_by_hand(target: Target, name: str, write: Callable[[Any], None]) -> Code:
    """Assemble one function, without a frame. `write` is given the target's assembler."""
    asm = target.assembler(target, False)
    asm.notes = Notes(exported=())
    asm.functions = {name: Label()}
    asm.place(asm.functions[name])
    asm.notes.begin_function(name)
    write(asm)
    asm.notes.end_function(asm.buffer)
    return asm.finish()
