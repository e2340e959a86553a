"""What a C signature says beyond the IR's types: unsigned integers, structs by value, and variadic arguments.

In the IR a struct argument is the address of a copy, which the callee may overwrite. A struct result is stored at an
address that comes before the arguments, and that the callee reaches in no other way. So the optimiser and the
interpreter see only addresses, and `hussar.codegen.prototypes` alone knows how the bytes travel.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from hussar.ir.types import F32, F64, I32, I64, INTEGERS, Type
from hussar.tuples import NamedTuple

MAX_BYTES = 1 << 30  # of a struct, a slot or a piece of data
MAX_NESTING = 64


class Unsigned(NamedTuple):
    type: Type

    def __repr__(self) -> str:
        return f"u{self.type.bits}"


UNSIGNED = {f"u{bits}": Unsigned(type) for bits, type in INTEGERS.items()}


class Array(NamedTuple):
    element: Member
    length: int

    def __repr__(self) -> str:
        return f"{self.element}[{self.length}]"

    @property
    def size(self) -> int:
        return self.element.size * self.length


class Struct:
    """A struct, laid out as by every supported C compiler: each scalar is aligned to its size."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = tuple(members)
        self.alignment: int = max(map(alignment_of, members))
        self.offsets: list[int] = []
        end = 0
        for member in members:
            self.offsets.append(end + -end % alignment_of(member))
            end = self.offsets[-1] + member.size
        self.size: int = end + -end % self.alignment

    def __repr__(self) -> str:
        return f"{{{', '.join(map(str, self.members))}}}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Struct) and other.members == self.members

    def __hash__(self) -> int:
        return hash(self.members)


Member: TypeAlias = Type | Array | Struct
CType: TypeAlias = Type | Unsigned | Struct


class Prototype(NamedTuple):
    params: tuple[CType, ...]
    result: CType | None
    fixed: int | None = None  # how many of the parameters come before the `...`, if there is one


def alignment_of(member: Member) -> int:
    while isinstance(member, Array):
        member = member.element
    return member.alignment if isinstance(member, Struct) else member.size


def scalars(member: Member, start: int = 0) -> Iterator[tuple[int, Type]]:
    """Yield each scalar of a member with its offset."""
    if isinstance(member, Struct):
        for offset, inner in zip(member.offsets, member.members, strict=True):
            yield from scalars(inner, start + offset)
    elif isinstance(member, Array):
        for number in range(member.length):
            yield from scalars(member.element, start + number * member.element.size)
    else:
        yield start, member


def promoted(type: CType) -> CType:
    """Promote a type as C does after `...`."""
    if type is F32:
        return F64
    return I32 if held_as(type).bits < 32 else type


def held_as(type: CType) -> Type:
    if isinstance(type, Unsigned):
        return type.type
    return I64 if isinstance(type, Struct) else type
