"""Encodes and spells the instructions of a CPU whose operands are fields of bits.

An encoding is a line of assembly, with the name of a field in braces for each operand, and the bits that are set
when all fields are zero. An instruction is as many halfwords long as those bits need.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Any, Literal

from hussar.codegen.machine import Register
from hussar.tuples import NamedTuple

EncodingTable = dict[str, tuple[str, int]]
Instruction = tuple[Any, ...]  # the name of an encoding, then its operands
Piece = tuple[int, int, int]  # its place in the longest instruction, its width, and its place in the field's code
_OPERAND = re.compile(r"\{(\w+)\}")


class Field(NamedTuple):
    pieces: Sequence[Piece]
    code: Callable[[int], int | None]  # None for a number that it cannot hold
    spell: Callable[[Any], str] = str


def field(numbers: range, *pieces: Piece, spell: Callable[[Any], str] = str) -> Field:
    return Field(pieces, lambda number: number // numbers.step if number in numbers else None, spell)


def unsigned(place: int, width: int, step: int = 1, spell: Callable[[Any], str] = str) -> Field:
    return field(range(0, step << width, step), (place, width, 0), spell=spell)


def signed(place: int, width: int, step: int = 1, spell: Callable[[Any], str] = str) -> Field:
    return field(range(-step << width - 1, step << width - 1, step), (place, width, 0), spell=spell)


def from_here(distance: int | str) -> str:
    return distance if isinstance(distance, str) else f".{distance:+}"


def encodings(operands: str, opcodes: str, variant: str = "", bits: int = 0, suffix: str = "") -> EncodingTable:
    """Make the rows for instructions that share their operands. `opcodes` has a word `mnemonic:hexadecimal` for each.

    An encoding's name is the mnemonic, `suffix` and `variant`.
    """
    pairs = (word.split(":") for word in opcodes.split())
    return {
        name + suffix + variant: (f"{name}{suffix} {operands}".strip(), int(code, 16) | bits) for name, code in pairs
    }


class Encoder:
    def __init__(
        self, fields: dict[str, Field], table: EncodingTable, order: Literal["little", "big"], longest: int
    ) -> None:
        self.table = table
        self.fields_of = cache(lambda name: [fields[word] for word in _OPERAND.findall(table[name][0])])
        self.encode = lru_cache(maxsize=4096)(self._encode)
        self._order = order
        self._longest = longest

    def holds(self, name: str, number: int, operand: int = -1) -> bool:
        return self.fields_of(name)[operand].code(number) is not None

    def join(self, instructions: Sequence[Instruction]) -> bytes:
        return b"".join([self.encode(*instruction) for instruction in instructions])

    def spell(self, name: str, *operands: Register | int | str) -> str:
        numbers = [operand.number if isinstance(operand, Register) else operand for operand in operands]
        words = iter([each.spell(number) for each, number in zip(self.fields_of(name), numbers, strict=True)])
        return _OPERAND.sub(lambda _: next(words), self.table[name][0])

    def _encode(self, name: str, *operands: Register | int) -> bytes:
        opcode = self.table[name][1]
        size = (opcode.bit_length() + 15) // 16 * 2
        filled = 0
        for each, operand in zip(self.fields_of(name), operands, strict=True):
            code = each.code(operand.number if isinstance(operand, Register) else operand)
            if code is None:
                raise ValueError(f"{self.table[name][0]!r} cannot hold {operand}")
            for place, width, low in each.pieces:
                filled |= (code >> low & (1 << width) - 1) << place
        return (opcode | filled >> 8 * (self._longest - size)).to_bytes(size, self._order)
