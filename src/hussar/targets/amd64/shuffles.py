"""The instructions for a `shuffle`. Where the patterns come from the pool, `out` is neither operand's register."""

from __future__ import annotations

from hussar.codegen.machine import Register
from hussar.ir.types import I16, I32, Type, vector_of
from hussar.targets.amd64.assembler import Amd64Assembler as Asm
from hussar.targets.amd64.assembler import vector_size

_ZERO = 0x80  # in a pattern of `vpshufb`
_SWAP_HALVES = 0b01_00_11_10


def permute(asm: Asm, t: Type, out: Register, x: Register, y: Register, places: Register) -> None:
    """Emit the form that overwrites the first operand, or the one that overwrites a copy of the places."""
    letter = "wdq"[t.bits // 32]
    if out is x:
        asm.put(f"vpermt2{letter}", t.size, out, places, y)
    else:
        work = asm.float_scratch if out is y else out
        asm.copy(t, work, places)
        asm.put(f"vpermi2{letter}", t.size, work, x, y)
        asm.copy(t, out, work)


def permute_bytes(asm: Asm, t: Type, out: Register, x: Register, y: Register, places: bytes) -> None:
    """Fetch the words that hold the even bytes, and those that hold the odd ones. `vpermi2b` is not in the level."""
    for parity, work in enumerate((out, asm.float_scratch)):
        asm.load_lanes(vector_of(I16, t.lanes // 2), work, [place // 2 for place in places[parity::2]])
        asm.put("vpermi2w", t.size, work, x, y)
        within = [n & 14 | place & 1 if n % 2 == parity else _ZERO for n, place in enumerate(places)]
        asm.put_relative("vpshufb", t.size, asm.constant(bytes(within)), work, work)
    asm.put("vpor", t.size, out, out, asm.float_scratch)


def permute_and_blend(asm: Asm, t: Type, out: Register, x: Register, y: Register, places: bytes) -> None:
    """Bring what is needed into one register and permute that, or else permute each operand by itself. For AVX2."""
    words = _parts(places, t.bits // 32)
    halves = sorted({word // 4 for word in words})
    columns = [sorted({word % 4 for word in words if word // 8 == operand}) for operand in (0, 1)]
    if not all(columns):
        _permute_words(asm, out, x if columns[0] else y, [word % 8 for word in words])
    elif len(halves) == 2:
        asm.put("vperm2i128", 32, out, x, y, halves[0] | halves[1] << 4)
        _permute_words(asm, out, out, [4 * halves.index(word // 4) + word % 4 for word in words])
    elif max(map(len, columns)) <= 2:
        pairs = [column for each in columns for column in (each[0], each[-1])]
        asm.put("vshufps", 32, out, x, y, sum(column << 2 * n for n, column in enumerate(pairs)))
        moved = [(word & 4) + word // 8 * 2 + columns[word // 8].index(word % 4) for word in words]
        _permute_words(asm, out, out, moved)
    else:
        _permute_words(asm, out, x, [word % 8 for word in words])
        _permute_words(asm, asm.float_scratch, y, [word % 8 for word in words])
        asm.put("vpblendd", 32, out, out, asm.float_scratch, sum(word // 8 << n for n, word in enumerate(words)))


def _permute_words(asm: Asm, out: Register, source: Register, words: list[int]) -> None:
    pairs = [word // 2 for word in words[::2]]
    if words == _parts(bytes(pairs), 2):
        asm.put("vpermq", 32, out, source, sum(pair << 2 * n for n, pair in enumerate(pairs)))
    else:
        pattern = asm.float_scratch if out is source else out
        asm.load_lanes(vector_of(I32, 8), pattern, list(words))
        asm.put("vpermd", 32, out, pattern, source)


def shuffle_bytes(asm: Asm, t: Type, out: Register, x: Register, y: Register, places: bytes) -> None:
    """Merge what comes from each operand. Bytes move only within 16, so those from the other half need a swap first."""
    size = vector_size(t)
    patterns: dict[tuple[Register, bool], bytearray] = {}
    for n, byte in enumerate(_parts(places, t.bits // 8)):
        key = (x if byte < t.size else y, byte % t.size // 16 != n // 16)
        patterns.setdefault(key, bytearray([_ZERO] * size))[n] = byte % t.size % 16
    for number, ((source, swapped), pattern) in enumerate(patterns.items()):
        work = asm.float_scratch if number else out
        if swapped:
            asm.put("vpermq", 32, work, source, _SWAP_HALVES)
        asm.put_relative("vpshufb", size, asm.constant(bytes(pattern)), work, work if swapped else source)
        if number:
            asm.put("vpor", size, out, out, work)


def _parts(places: bytes, count: int) -> list[int]:
    """List the places of the lanes' parts, where each lane has that many."""
    return [place * count + n for place in places for n in range(count)]
