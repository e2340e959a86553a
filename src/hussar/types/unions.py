"""The type of a number whose class depends on the path that was taken, such as `int | np.float64`.

A value is a tag, which is the place of its class, and then its payloads. Classes whose values another type holds
exactly share that type's payload, their *carrier*: the `0` of `total = 0` lies in the float64 of `total += a[i]`. So
arithmetic mostly needs no tag, which is then dead unless something looks. A payload that the tag does not select may
hold any value.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from hussar.ir import types as ir
from hussar.tuples import NamedTuple
from hussar.types.core import INEXACT, Constant, DType, Joiner, Number, Type, _join_numbers, _Keyed
from hussar.types.semantics import RANKS, fits

Member = Number | Constant
MOST_CONSTANTS = 3  # of one class. A counter that starts as a constant must come to an end of them
_REMEMBERED = 1024
_EXACT_BITS = {32: 24, 64: 53}  # of the integers that a float of each width holds


class Case(NamedTuple):
    """One class of a union. A lone constant that fits no carrier needs none, as the tag tells its value."""

    number: Number
    members: tuple[Member, ...]  # the class itself, or its constants
    payload: int | None

    @property
    def type(self) -> Member:
        return self.members[0] if len(self.members) == 1 else self.number


def class_of(member: Member) -> Number:
    return member.number if isinstance(member, Constant) else member


@lru_cache(_REMEMBERED)
def embeds(member: Member, carrier: Number) -> bool:
    """Whether each value of the member can be converted to the carrier and back without a change."""
    number = class_of(member)
    if number.kind == "complex" and carrier.kind != "complex":
        return False
    if isinstance(member, Constant):
        return _is_exact(member.value.real, carrier.real) and _is_exact(member.value.imag, carrier.real)
    if carrier.kind not in INEXACT:
        return number.kind not in INEXACT and carrier.lowest <= number.lowest and number.highest <= carrier.highest
    return number.real.bits <= (carrier.real.bits if number.kind in INEXACT else _EXACT_BITS[carrier.real.bits])


def _is_exact(value: Any, real: Number) -> bool:
    if real.kind == "float":
        return value != value or (fits(value, real) and float(np.dtype(real.name).type(float(value))) == value)
    if isinstance(value, float) and not (value.is_integer() and (value != 0 or math.copysign(1, value) > 0)):
        return False
    return bool(real.lowest <= value <= real.highest)


class NumberUnion(_Keyed):
    """A number of one of several classes. `union_of` makes one."""

    __slots__ = ("carrier", "carriers", "cases", "members", "parts", "tag")
    members: tuple[Member, ...]
    parts: tuple[ir.Type, ...]
    children = ()
    owner_mask = 0

    def __init__(self, classes: dict[Number, tuple[Member, ...]]) -> None:
        carriers: list[Number] = []
        payloads: dict[Number, int | None] = {}
        for number in sorted(classes, key=lambda n: (classes[n] == (n,), RANKS[n.kind], n.bits, _order(n)))[::-1]:
            members = classes[number]
            payload = next((n for n, each in enumerate(carriers) if all(embeds(m, each) for m in members)), None)
            if payload is None and (len(members) > 1 or not carriers or members == (number,)):
                if all(embeds(member, number) for member in members):
                    payload = len(carriers)
                    carriers.append(number)
            payloads[number] = payload
        self.carriers = tuple(carriers)
        self.cases = tuple([Case(number, classes[number], payloads[number]) for number in sorted(classes, key=_order)])
        self.carrier = carriers[0] if set(payloads.values()) == {0} else None  # if one carries every member
        self.tag = ir.BOOL if len(classes) == 2 else ir.I64
        self.parts = (self.tag, *[part for carrier in carriers for part in carrier.parts])
        self._key = self.members = tuple([member for case in self.cases for member in case.members])

    def __reduce__(self) -> tuple[Any, ...]:
        return union_of, (self.members,)

    def __str__(self) -> str:
        return " | ".join([str(case.number) for case in self.cases])

    @property
    def dtype(self) -> DType | None:
        """The dtype that NumPy gives to each of its classes, if they agree."""
        first, *others = {case.number.dtype for case in self.cases}
        return None if others else first

    def place_of(self, number: Number) -> int:
        """Return the tag of a class."""
        return [case.number for case in self.cases].index(number)

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return _join_numbers(types, joiner)

    def widened(self, keep_large: bool = True) -> Type:
        """Keep the constants, which may spare a payload, unless even large ones are to be forgotten."""
        return self if keep_large else union_of([case.number for case in self.cases])


def _order(number: Number) -> tuple[bool, int, int, str]:
    return not number.python, RANKS[number.kind], number.bits, number.kind


def union_of(members: Iterable[Member]) -> Member | NumberUnion:
    """Return the type that holds just these numbers, each in its own class."""
    return _union_of(tuple(dict.fromkeys(members)))


@lru_cache(_REMEMBERED)
def _union_of(members: tuple[Member, ...]) -> Member | NumberUnion:
    found: dict[Number, list[Member]] = {}
    for member in members:
        found.setdefault(class_of(member), []).append(member)
    classes: dict[Number, tuple[Member, ...]] = {}
    for number, alike in found.items():
        is_few = number not in alike and len(alike) <= MOST_CONSTANTS and len(found) > 1
        if len(alike) == 1 or (is_few and all(embeds(member, number) for member in alike)):
            classes[number] = tuple(sorted(alike, key=lambda member: repr(getattr(member, "value", None))))
        else:
            classes[number] = (number,)
    return NumberUnion(classes) if len(classes) > 1 else next(iter(classes.values()))[0]
