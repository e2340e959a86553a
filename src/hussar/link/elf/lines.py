"""DWARF 4 for debuggers and profilers: each function's name and extent, and each instruction's line of source."""

from __future__ import annotations

import struct
from itertools import groupby

from hussar.codegen.code import Position
from hussar.codegen.elf_abi import ElfAbi
from hussar.link.elf.leb128 import signed, unsigned
from hussar.link.elf.sections import Section, Symbol, terminated

Rows = list[tuple[int, Position]]  # by offset in the section

_VERSION = 4
_UNIT, _FUNCTION, _BLOCK, _TYPEDEF = range(1, 5)
_NAME, _START, _LENGTH = (0x03, 0x08), (0x11, 0x01), (0x12, 0x06)  # an attribute, and its form
_PRODUCER, _LANGUAGE, _LINES, _EXTERNAL = (0x25, 0x08), (0x13, 0x0B), (0x10, 0x17), (0x3F, 0x0C)
_ABBREVIATIONS = bytes(
    [
        *(_UNIT, 0x11, True, *_NAME, *_PRODUCER, *_LANGUAGE, *_START, *_LENGTH, *_LINES, 0, 0),
        *(_FUNCTION, 0x2E, True, *_NAME, *_EXTERNAL, *_START, *_LENGTH, 0, 0),
        *(_BLOCK, 0x0B, True, *_START, *_LENGTH, 0, 0),
        *(_TYPEDEF, 0x16, False, *_NAME, 0, 0),
        0,
    ]
)
_C99 = 0x0C  # what a debugger should read expressions as
_ROW, _ADVANCE, _ADVANCE_LINE, _SET_FILE, _PROLOGUE_END = b"\1", b"\2", b"\3", b"\4", b"\x0a"
_SET_ADDRESS, _END_SEQUENCE = b"\0\x09\2", b"\0\1\1"
# One byte to a step, one operation to an instruction, rows are statements; special opcodes, which go unused; then
# how many operands each standard opcode has, and no directories.
_PARAMETERS = bytes([1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0])


def _lines_at(rows: Rows) -> dict[int, tuple[str, int]]:
    """Map offsets to lines. Of the rows at one offset, only the last has instructions."""
    return {offset: (position.file, position.line) for offset, position in rows}


class LineTables:
    def __init__(self, abi: ElfAbi, order: str) -> None:
        self._abi, self._order = abi, order
        self._info, self._lines = Section(".debug_info"), Section(".debug_line")
        self._abbreviations = Section(".debug_abbrev", content=bytearray(_ABBREVIATIONS))

    @property
    def sections(self) -> list[Section]:
        return [self._info, self._abbreviations, self._lines] if self._info.size else []

    def add(self, functions: list[tuple[Symbol, Rows]]) -> None:
        """Add a compilation unit for functions that follow each other."""
        files = list(dict.fromkeys(position.file for _, rows in functions for _, position in rows))
        if not files:
            return
        info, first, last = self._info, functions[0][0], functions[-1][0]
        start = self._begin(info)
        info.append_link(self._abi.offset, self._abbreviations.start)
        info.append(bytes([8, _UNIT]) + terminated(files[0]) + terminated("Hussar") + bytes([_C99]))
        self._address(info, first)
        info.append(self._word(last.offset + last.size - first.offset))
        info.append_link(self._abi.offset, self._lines.start, self._lines.size)
        for function, rows in functions:
            if rows:  # a debugger steps over the others
                info.append(bytes([_FUNCTION]) + terminated(function.name) + bytes([function.exported]))
                self._address(info, function)
                info.append(self._word(function.size))
                self._blocks(function, rows)
                info.append(b"\0")
        info.append(b"\0")
        self._end(info, start)

        start = self._begin(self._lines)
        header = _PARAMETERS + b"".join([terminated(file or "?") + bytes(3) for file in files]) + b"\0"
        self._lines.append(self._word(len(header)) + header)
        numbers = {file: number for number, file in enumerate(files, 1)}
        for function, rows in functions:
            if rows:
                self._sequence(function, rows, numbers)
        self._end(self._lines, start)

    def _blocks(self, function: Symbol, rows: Rows) -> None:
        """Put a lexical block around each stretch of a line but its first.

        A loop may have several versions, and gdb breaks only once in a block. It drops a block that declares nothing.
        """
        assert function.section
        stretches = [next(run) for _, run in groupby(_lines_at(rows).items(), lambda row: row[1])]
        ends, seen = [*(start for start, _ in stretches[1:]), function.offset + function.size], set()
        for (start, line), end in zip(stretches, ends, strict=True):
            if line in seen and start < end:
                self._info.append(bytes([_BLOCK]))
                self._info.append_link(self._abi.address, function.section.start, start)
                self._info.append(self._word(end - start) + bytes([_TYPEDEF]) + terminated("_") + b"\0")
            seen.add(line)

    def _sequence(self, function: Symbol, rows: Rows, files: dict[str, int]) -> None:
        self._lines.append(_SET_ADDRESS)
        self._address(self._lines, function)
        lines = {offset: (files[file], line) for offset, (file, line) in _lines_at(rows).items()}
        body = next(iter(lines))  # the prologue has a row of its own
        program, offset, file, line = bytearray(), function.offset, 1, 1
        for to, (next_file, next_line) in ({offset: lines[body]} | lines).items():
            if to <= body or (next_file, next_line) != (file, line):
                if next_file != file:
                    program += _SET_FILE + unsigned(next_file)
                if to == body:
                    program += _PROLOGUE_END
                program += _ADVANCE + unsigned(to - offset) + _ADVANCE_LINE + signed(next_line - line) + _ROW
                offset, file, line = to, next_file, next_line
        self._lines.append(bytes(program + _ADVANCE + unsigned(function.offset + function.size - offset)))
        self._lines.append(_END_SEQUENCE)

    def _address(self, section: Section, function: Symbol) -> None:
        assert function.section
        section.append_link(self._abi.address, function.section.start, function.offset)

    def _word(self, number: int) -> bytes:
        return struct.pack(f"{self._order}I", number)

    def _begin(self, section: Section) -> int:
        return section.append(struct.pack(f"{self._order}IH", 0, _VERSION))

    def _end(self, section: Section, start: int) -> None:
        section.content[start : start + 4] = self._word(section.size - start - 4)
