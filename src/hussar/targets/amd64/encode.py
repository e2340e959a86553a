"""Turns an instruction into bytes, or into Intel syntax, by the rows of `encodings`."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from hussar.codegen.buffer import Label
from hussar.codegen.machine import Register
from hussar.targets.amd64.encodings import ENCODINGS, EVEX_NAMES
from hussar.tuples import NamedTuple


class MemoryOperand(NamedTuple):
    """An address in memory. With a label and no base it is relative to RIP, and its displacement is left zero."""

    base: Register | None
    scaled: Register | None = None
    scale: int = 1
    offset: int = 0
    label: Label | None = None
    kind: str = "m"


class Only(NamedTuple):
    """An opmask after the operands of an EVEX instruction, which then writes only the lanes that are set in it."""

    lanes: Register
    zeroes: bool = False  # the other lanes


AsmOperand = Register | MemoryOperand | Only | int
_OPERAND = re.compile(r"(\w):([a-z]+)(/?)(\d*)")
_VEX_PREFIXES = {b"": 0, b"\x66": 1, b"\xf3": 2, b"\xf2": 3}
_VEX_MAPS = {b"\x0f": 1, b"\x0f\x38": 2, b"\x0f\x3a": 3}
_SCALES = {1: 0, 2: 0x40, 4: 0x80, 8: 0xC0}


def is_upper(operand: AsmOperand) -> bool:
    """Tell whether the operand is a register that only EVEX can name."""
    return isinstance(operand, Register) and operand.number >= 16


class Encoding:
    """A row of the table, at one size and with one kind of prefix."""

    def __init__(self, operands: str, spec: str, size: int, evex: bool) -> None:
        self.roles: list[str] = []
        self.classes: list[str] = []
        self.widths: list[int] = []
        for role, kinds, divided, number in _OPERAND.findall(operands):
            self.roles.append(role)
            self.classes.append(kinds)
            self.widths.append(size // int(number) if divided else int(number or size))
        words = spec.split()
        code = bytes.fromhex("".join(word for word in words if len(word) == 2 and word[0] not in "/W"))
        self.evex = evex
        self.vex = evex or "VEX" in words
        self.prefix = code[:1] if code[0] in b"\x66\xf2\xf3" else b""
        self.opcode = code[len(self.prefix) :]
        self.digit = next((int(word[1]) for word in words if word[0] == "/"), 0)
        self.wide = "W1" in words or (size == 8 and ("W" in words if self.vex else "W0" not in words))
        self.wide |= evex and "EVEX1" in words
        self.length = size // 32
        if size == 2:
            self.prefix = b"\x66"
        self._fields = list(zip(self.classes, self.widths, strict=True))

    def accepts(self, operands: tuple[AsmOperand, ...]) -> bool:
        if len(operands) - (self.evex and type(operands[-1]) is Only) != len(self._fields):
            return False
        following: Callable[[], Any] = iter(operands).__next__
        for kinds, width in self._fields:
            operand = following()
            if type(operand) is Register:
                if operand.kind not in kinds or (operand.number >= 16 and not self.evex):
                    return False
            elif isinstance(operand, int):
                lowest = 0 if kinds == "u" else -(1 << 8 * width - 1)
                if kinds not in ("i", "u") or not 0 <= operand - lowest < 1 << 8 * width:
                    return False
            elif type(operand) is Only or "m" not in kinds:
                return False
        return True


@cache
def encodings_of(name: str, size: int) -> list[Encoding]:
    """List an instruction's encodings at one size. EVEX is longer, so it comes last."""
    rows = [(operands, spec) for operands, spec, sizes in ENCODINGS[name] if size in sizes]
    short = [Encoding(*row, size, False) for row in rows if size < 64 and not row[1].startswith("EVEX")]
    return short + [Encoding(*row, size, True) for row in rows if "EVEX" in row[1]]


def encoding_for(name: str, size: int, operands: tuple[AsmOperand, ...]) -> Encoding:
    for encoding in encodings_of(name, size):
        if encoding.accepts(operands):
            return encoding
    raise ValueError(f"{name} of size {size} has no encoding for {operands}")


def encode(name: str, size: int, operands: tuple[AsmOperand, ...]) -> bytes:
    encoding = encoding_for(name, size, operands)
    opcode, reg, vvvv = encoding.opcode, encoding.digit, 0
    extension = 0  # REX's X and B
    needs_rex = False
    modrm: int | None = None
    tail = immediate = b""
    for operand, role, width in zip(operands, encoding.roles, encoding.widths, strict=False):
        if isinstance(operand, Register):
            number = operand.number
            needs_rex = needs_rex or (width == 1 and number >= 4 and operand.kind == "r")  # or it would be AH...BH
            if role == "R":
                reg = number
            elif role == "M":
                modrm, extension = 0xC0 | number & 7, number >> 3
            elif role == "V":
                vvvv = number
            elif role == "O":
                opcode, extension = bytes([opcode[0] | number & 7]), number >> 3
            elif role == "S":
                immediate = bytes([number << 4])
        elif isinstance(operand, int):
            immediate = (operand & (1 << 8 * width) - 1).to_bytes(width, "little")
        elif isinstance(operand, MemoryOperand):
            modrm, extension, tail = _address(operand, width if encoding.evex else 1)
    if modrm is not None:
        tail = bytes([modrm | (reg & 7) << 3]) + tail
    extension |= (reg & 8) >> 1
    if not encoding.vex:
        rex = encoding.wide << 3 | extension
        return encoding.prefix + (bytes([0x40 | rex]) if rex or needs_rex else b"") + opcode + tail + immediate
    last = (~vvvv & 15) << 3 | _VEX_PREFIXES[encoding.prefix]
    table = _VEX_MAPS[opcode[:-1]]
    if encoding.evex:
        only = operands[-1].lanes.number | operands[-1].zeroes << 7 if isinstance(operands[-1], Only) else 0
        first, third = (~extension & 7) << 5 | ~reg & 16 | table, encoding.length << 5 | (~vvvv & 16) >> 1 | only
        return bytes([0x62, first, encoding.wide << 7 | last | 4, third, opcode[-1]]) + tail + immediate
    last |= encoding.length << 2
    if table == 1 and not encoding.wide and not extension & 3:
        return bytes([0xC5, (~extension & 4) << 5 | last, opcode[-1]]) + tail + immediate
    return bytes([0xC4, (~extension & 7) << 5 | table, encoding.wide << 7 | last, opcode[-1]]) + tail + immediate


def _address(memory: MemoryOperand, unit: int) -> tuple[int, int, bytes]:
    """Encode ModRM without its reg field, REX's X and B, and the SIB byte with the displacement.

    A displacement of one byte counts in `unit`s.
    """
    base, scaled, scale, offset, _, _ = memory
    if base is None:
        return 5, 0, bytes(4)
    low = base.number & 7
    if not offset and low != 5:  # RBP and R13 have no encoding without a displacement
        mode, displacement = 0, b""
    elif offset % unit == 0 and -128 <= offset // unit < 128:
        mode, displacement = 0x40, (offset // unit).to_bytes(1, "little", signed=True)
    else:
        mode, displacement = 0x80, offset.to_bytes(4, "little", signed=True)
    if scaled is None and low != 4:  # RSP and R12 have none without a SIB byte
        return mode | low, base.number >> 3, displacement
    index = scaled.number if scaled else 4
    return mode | 4, index >> 3 << 1 | base.number >> 3, bytes([_SCALES[scale] | (index & 7) << 3 | low]) + displacement


_OLD_NAMES = ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")
_POINTERS = {0: "", 1: "byte", 2: "word", 4: "dword", 8: "qword", 16: "xmmword", 32: "ymmword", 64: "zmmword"}


def spell(name: str, size: int, operands: tuple[AsmOperand, ...]) -> str:
    encoding = encoding_for(name, size, operands)
    words = list(map(_spell_operand, operands, [*encoding.widths, 0]))
    if len(words) > len(encoding.widths):
        words[0] += words.pop()
    name = EVEX_NAMES.get(name, name) if encoding.evex else name
    return f"{name.partition('.')[0]} {', '.join(words)}".strip()


def _spell_operand(operand: AsmOperand, width: int) -> str:
    if isinstance(operand, int):
        return str(operand)
    if isinstance(operand, Register):
        return _spell_register(operand, width)
    if isinstance(operand, Only):
        return f" {{k{operand.lanes.number}}}" + " {z}" * operand.zeroes
    address = _spell_register(operand.base, 8) if operand.base else "rip"
    if operand.label:
        address += f" + {operand.label.name}"
    if operand.scaled:
        address += f" + {operand.scale}*{_spell_register(operand.scaled, 8)}"
    if operand.offset:
        address += f" {'-' if operand.offset < 0 else '+'} {abs(operand.offset)}"
    return f"{_POINTERS[width]} ptr [{address}]" if width else f"[{address}]"


def _spell_register(register: Register, width: int) -> str:
    if register.kind == "x":
        return f"{'xyz'[width // 32]}mm{register.number}"
    if register.kind == "k":
        return f"k{register.number}"
    if register.number >= 8:
        return f"r{register.number}" + {1: "b", 2: "w", 4: "d", 8: ""}[width]
    word = _OLD_NAMES[register.number]
    return {1: f"{word.removesuffix('x')}l", 2: word, 4: f"e{word}", 8: f"r{word}"}[width]
