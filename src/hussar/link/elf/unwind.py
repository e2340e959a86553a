"""`.eh_frame`, which tells how to find the caller from any instruction: DWARF's call frame information, as the Linux
Standard Base has it."""

from __future__ import annotations

import struct

from hussar.codegen.code import RETURN_ADDRESS
from hussar.codegen.elf_abi import ElfAbi
from hussar.codegen.notes import FrameNote
from hussar.link.elf.leb128 import signed, unsigned
from hussar.link.elf.sections import ALLOC, Link, Section, Symbol

_ADVANCE, _ADVANCE_FAR, _RESTORE, _UNDEFINED, _REMEMBER, _RECALL = 0x40, 0x04, 0x06, 0x07, 0x0A, 0x0B
_DEFINE_FRAME, _FRAME_OFFSET, _SAVED_AT, _HAS_VALUE = 0x0C, 0x0E, 0x11, 0x15
_UNSIGNED_4, _FROM_HERE_4, _FROM_HEADER_4 = 0x03, 0x1B, 0x3B  # encodings of pointers
_STEP = -8  # what the offsets of saved registers count in


class UnwindTable:
    def __init__(self, abi: ElfAbi, order: str) -> None:
        self._abi, self._order = abi, order
        self.section = Section(".eh_frame", ALLOC, 8)
        self._entries: list[tuple[Symbol, int]] = []
        rules = bytes([_DEFINE_FRAME, abi.stack_pointer]) + unsigned(abi.pushed + abi.frame_bias)
        if abi.pushed:
            rules += self._rule(FrameNote(0, "saved", RETURN_ADDRESS, -abi.pushed))
        if abi.frame_bias:
            rules += bytes([_HAS_VALUE, abi.stack_pointer]) + signed(-abi.frame_bias // _STEP)
        columns = bytes([abi.dwarf_registers[RETURN_ADDRESS], 1, _FROM_HERE_4])
        self._record(bytes(4) + b"\1zR\0" + unsigned(1) + signed(_STEP) + columns + rules)  # the common one

    def add(self, function: Symbol, notes: list[FrameNote], offset: int, outermost: bool) -> None:
        """Add a function's unwind rules. `offset` is where the function starts, as the notes count."""
        rules = bytearray([_UNDEFINED, self._abi.dwarf_registers[RETURN_ADDRESS]] if outermost else [])
        for note in notes:
            if (step := note.offset - offset) >= _ADVANCE:
                rules += struct.pack(f"{self._order}BI", _ADVANCE_FAR, step)
            elif step:
                rules.append(_ADVANCE | step)
            rules += self._rule(note)
            offset = note.offset
        start = self.section.size
        self._record(struct.pack(f"{self._order}IIIB", start + 4, 0, function.size, 0) + rules)
        assert function.section
        self.section.links.append(Link(start + 8, self._abi.distance, function.section.start, function.offset))
        self._entries.append((function, start))

    def index(self, address: int) -> bytearray:
        """Make `.eh_frame_hdr`, if it lies at this address."""
        table = self.section.address
        words = [table - address - 4, len(self._entries)]
        for function, start in self._entries:  # they were added in the order of their addresses
            words += function.address - address, table + start - address
        encodings = bytearray([1, _FROM_HERE_4, _UNSIGNED_4, _FROM_HEADER_4])
        return encodings + struct.pack(f"{self._order}{len(words)}i", *words)

    def _rule(self, note: FrameNote) -> bytes:
        bias, number = self._abi.frame_bias, self._abi.dwarf_registers[note.register]
        return {
            "below": bytes([_FRAME_OFFSET]) + unsigned(abs(note.amount) + bias),
            "saved": bytes([_SAVED_AT, number]) + signed((note.amount - bias) // _STEP),
            "restored": bytes([_RESTORE, number]),
            "leaving": bytes([_REMEMBER]),
            "left": bytes([_RECALL]),
        }[note.event]

    def _record(self, body: bytes) -> None:
        body += bytes(-(len(body) + 4) % 8)
        self.section.append(struct.pack(f"{self._order}I", len(body)) + body)
