"""Value types. Each exists once, so they compare with `is`.

Integers have no sign: ops have. Addresses are `i64`. A vector of booleans is a mask, and is as wide as
the vectors it was compared from and selects between.
"""

from __future__ import annotations


class Type:
    __slots__ = ("bits", "highest", "kind", "lane", "lanes", "lowest", "name", "size")

    def __init__(self, name: str, kind: str, bits: int, lanes: int = 1, lane: Type | None = None) -> None:
        self.name = name
        self.kind = kind  # "void", "bool", "int" or "float"
        self.bits = bits  # of one lane
        self.lanes = lanes
        self.lane = lane or self
        self.size = (bits + 7) // 8 * lanes
        self.lowest = -(1 << bits - 1) if kind == "int" else 0
        self.highest = (1 << bits - 1) - 1 if kind == "int" else 1

    def __repr__(self) -> str:
        return self.name

    def wrap(self, number: int) -> int:
        """Return the number as a lane holds it: signed for integers, 0 or 1 for booleans."""
        return (number - self.lowest & self.highest - self.lowest) + self.lowest


VOID = Type("void", "void", 0)
BOOL = Type("bool", "bool", 1)
I8, I16, I32, I64 = (Type(f"i{bits}", "int", bits) for bits in (8, 16, 32, 64))
F32, F64 = (Type(f"f{bits}", "float", bits) for bits in (32, 64))

INTEGERS = {t.bits: t for t in (I8, I16, I32, I64)}
MAX_VECTOR_BITS = 512

_SHAPES = [(bits, 1 << n) for bits in INTEGERS for n in range(1, 7) if bits << n <= MAX_VECTOR_BITS]
_MASKS = {(bits, lanes): Type(f"m{bits}x{lanes}", "bool", bits, lanes, BOOL) for bits, lanes in _SHAPES}
_VECTORS = {
    (lane, lanes): Type(f"{lane}x{lanes}", lane.kind, bits, lanes, lane)
    for lane in (I8, I16, I32, I64, F32, F64)
    for bits, lanes in _SHAPES
    if bits == lane.bits
}

BY_NAME = {t.name: t for t in (VOID, BOOL, *INTEGERS.values(), F32, F64, *_VECTORS.values(), *_MASKS.values())}


def vector_of(lane: Type, lanes: int) -> Type:
    return _VECTORS[lane, lanes] if lanes > 1 else lane


def mask_of(bits: int, lanes: int) -> Type:
    return _MASKS[bits, lanes]


def condition_of(compared: Type) -> Type:
    """Return the type that comparing two such values gives, and that selects between them."""
    return _MASKS[compared.bits, compared.lanes] if compared.lanes > 1 else BOOL


def half_of(vector: Type) -> Type:
    return vector_of(vector.lane, vector.lanes // 2)


def by_letter(letter: str, main: Type) -> Type:
    """Return the type that a word of an op's signature stands for, given its `T`."""
    if letter == "T":
        return main
    return BY_NAME.get(letter) or (condition_of(main) if letter == "C" else half_of(main))
