"""What the meanings of machine ops are written against.

A target's `meanings.py` has `MEANINGS`, which gives each of its ops and modes a function of
`(model, type, *operands)`, with the operands that its `emit` gets. There a register is `RegisterValue`, an address
mode is a `Pointer`, a condition is a boolean, and an immediate is itself. An op returns its result's `RegisterValue`.

Like those of the IR's ops, these meanings never branch on a register's contents, and compute only through the
domain, so that numbers and a solver's terms can both stand in them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from hussar.ir.ops import Op
from hussar.ir.types import BOOL, I64, INTEGERS, Type, by_letter, vector_of
from hussar.tuples import NamedTuple


class RegisterValue(NamedTuple):
    """Lanes of one scalar type. Read as another type, lane 0 is the lowest bits, and the rest are arbitrary."""

    lane: Type
    terms: list[Any]


class Pointer(NamedTuple):
    address: Any


class Model(ABC):
    def __init__(self, domain: Any) -> None:
        self.d = domain

    @abstractmethod
    def arbitrary(self, bits: int) -> Any: ...

    @abstractmethod
    def load(self, pointer: Pointer, type: Type) -> RegisterValue: ...

    @abstractmethod
    def store(self, pointer: Pointer, type: Type, source: Any) -> None: ...

    @abstractmethod
    def exit_unless(self, condition: Any, *payload: Any) -> None: ...

    @abstractmethod
    def traps_unless(self, condition: Any) -> None: ...

    def held(self, type: Type, *terms: Any) -> RegisterValue:
        """Put terms in a register. A boolean fills a whole register with 0 or 1, and a mask's lane is 0 or -1."""
        if type is BOOL:
            return RegisterValue(I64, [self.d.zext(terms[0], 64)])
        if type.kind == "bool":
            return RegisterValue(INTEGERS[type.bits], [-self.d.zext(term, type.bits) for term in terms])
        return RegisterValue(type.lane, list(terms))

    def lanes(self, operand: Any, type: Type) -> list[Any]:
        """Read a register, the memory at a pointer, or an immediate in every lane. Masks are read as integers."""
        lane = type.lane if type.kind != "bool" else INTEGERS.get(type.bits, I64)
        if isinstance(operand, Pointer):
            operand = self.load(operand, vector_of(lane, type.lanes))
        elif not isinstance(operand, RegisterValue):
            return [self.d.constant(lane, operand)] * type.lanes
        if operand.lane is lane and len(operand.terms) >= type.lanes:
            return list(operand.terms[: type.lanes])
        d, old = self.d, operand.lane
        width = 2 * max(lane.bits * type.lanes, old.bits * len(operand.terms))
        whole = self.arbitrary(width)
        for term in reversed(operand.terms):
            whole = whole << old.bits | d.zext(d.to_bits(term) if old.kind == "float" else term, width)
        parts = [d.trunc(whole >> n * lane.bits, lane.bits) for n in range(type.lanes)]
        return list(map(d.from_bits, parts)) if lane.kind == "float" else parts

    def read(self, operand: Any, type: Type) -> Any:
        """Read the first lane."""
        return self.lanes(operand, type.lane)[0]

    def places(self, places: bytes, type: Type) -> list[Any]:
        """Return the places of a `shuffle` as the lanes of a vector of integers."""
        return [self.d.constant(type.lane, place) for place in places]

    def picked(self, terms: list[Any], places: list[Any]) -> list[Any]:
        """Take the term at each of the places, of which only the low bits count."""
        chosen = []
        for place in places:
            left, bit = terms, 1
            while len(left) > 1:
                left = [self.d.ite(place & bit == 0, *pair) for pair in zip(left[::2], left[1::2], strict=True)]
                bit *= 2
            chosen += left
        return chosen

    def term(self, op: Op, type: Type, *terms: Any) -> Any:
        """Return what an IR op with that result type gives."""
        assert op.meaning
        if op.requires and op.pinned:
            self.traps_unless(op.requires(self.d, type.lane, *terms))
        return op.meaning(self.d, type.lane, *terms)

    def apply(self, op: Op, type: Type, *operands: Any, result: Type | None = None) -> RegisterValue:
        """Apply an IR op, lane by lane, on operands that are read as `type`. A conversion needs its `result`."""
        result = result or by_letter(op.result, type)
        columns = zip(*[self.lanes(operand, type) for operand in operands], strict=True)
        return self.held(result, *[self.term(op, result, *column) for column in columns])
