"""The type of a Python int that is held as an unsigned word, as a 64-bit hash is.

It is no `Number`, so a handler that does not know it refuses it, and cannot take its top bit for a sign.
"""

from __future__ import annotations

from collections.abc import Sequence

from hussar.ir import types as ir
from hussar.types.core import INT, UINT64, Compound, Constant, Joiner, OptionalOf, Type, _Keyed


class UnsignedInt(_Keyed):
    """A Python int from 0 to 2**64 - 1. `UINT` is the only instance."""

    __slots__ = ()
    python_class = int
    children = ()
    parts = (ir.I64,)
    owner_mask = 0

    def __init__(self) -> None:
        self._key = None

    def __reduce__(self) -> str:
        return "UINT"

    def __str__(self) -> str:
        return "unsigned int"

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return None


UINT = UnsignedInt()


def int_constant(type: Type) -> int | None:
    """Return the value of a constant Python int, and None for any other type."""
    return type.value if isinstance(type, Constant) and type.number is INT else None


def is_unsigned(type: Type) -> bool:
    """Return whether it is the type of Python ints that only an unsigned word can hold."""
    return type is UINT or INT.highest < (int_constant(type) or 0) <= UINT64.highest


def joins_unsigned(types: Sequence[Type]) -> bool:
    """Return whether these join as `UINT`. An `int` among them overflows if it turns out to be negative."""
    if not any(map(is_unsigned, types)):
        return False
    return all(t is INT or is_unsigned(t) or (int_constant(t) is not None and _is_small(t)) for t in types)


def _is_small(type: Type) -> bool:
    return 0 <= (int_constant(type) or 0) <= INT.highest


def with_unsigned(type: Type) -> Type:
    """Replace each constant in the type that needs an unsigned word by `UINT`."""
    if isinstance(type, Compound):
        return type.with_items(tuple(map(with_unsigned, type.items)))
    if isinstance(type, OptionalOf):
        return type.__class__(with_unsigned(type.item))
    return UINT if is_unsigned(type) else type
