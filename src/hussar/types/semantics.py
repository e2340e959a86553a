"""The choices in which Python and Numba differ, such as the type in which two numbers are computed.

The rules are NumPy 2's, written out, so that they do not depend on the NumPy that is installed.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from types import FunctionType
from typing import Any

from hussar.types.core import (
    COMPLEX,
    COMPLEX64,
    COMPLEX128,
    FLOAT,
    FLOAT32,
    FLOAT64,
    INEXACT,
    INT,
    UINT64,
    Constant,
    Number,
    Type,
)
from hussar.types.unsigned import with_unsigned

RANKS = {"bool": 0, "int": 1, "uint": 1, "float": 2, "complex": 3}
_FLOAT_LIMITS = {32: 2**128 - 2**103, 64: 2**1024 - 2**970}  # the least numbers that round to infinity


def fits(value: Any, number: Number) -> bool:
    """Whether the type holds the value: exactly, or for a float type without rounding it to infinity."""
    if number.kind == "complex":
        return fits(value.real, number.real) and fits(value.imag, number.real)
    if number.kind == "float":
        return not _FLOAT_LIMITS[number.bits] <= abs(value) < math.inf
    return not isinstance(value, float) and number.lowest <= value <= number.highest


class Semantics:
    """The semantics of CPython with NumPy 2. Numba's are a subclass that overrides these methods."""

    name = "python"  # in pickles
    has_unions = True  # whether numbers of different classes join in a union, and are not converted
    freezes_globals = False  # whether code goes on with the values that it was compiled for
    fields_come_first = False  # whether `r.size` is a record's field of that name, and not NumPy's attribute
    casts_wrap = False  # whether even a Python number is cast as in C when it becomes an element
    follows_strides = True  # whether a new array has NumPy's memory order, and not just C or F order by its type
    contracts = True  # whether x * y + z is fused where this CPython or this NumPy fuses it
    refuses_unshareable = True  # whether a parallel loop that carries a variable is an error, or runs on one thread
    widens_ints = True  # whether a Python int may be held unsigned, and masks and remainders see past 64 bits
    allows_races = False  # whether a parallel loop uses threads even if its iterations share an element

    def identity(self) -> object:
        """Return all in the semantics that shapes code, as plain data."""
        return self.name

    def handler(self, key: object, types: Sequence[Type]) -> Callable[..., Any] | None:
        """Return a handler to use in place of the library's where the user's code applies the key to these types."""
        return None

    def outside(self, value: object) -> Callable[..., Any] | None:
        """Return a handler without operands that gives a global's value, if that is read in a way of its own."""
        return None

    def argument(self, value: object) -> object:
        """Return what to take in place of an argument from Python that no entry accepts."""
        return value

    def literal_parameters(self, function: FunctionType) -> Collection[str]:
        """Name the parameters for which a constant that compiled code passes stays a constant."""
        return ()

    def at_run_time(self, type: Type) -> Type:
        """Return the type without its constants, as a result or an item of a container has it."""
        return (with_unsigned(type) if self.widens_ints else type).widened(keep_large=False)

    def boxed(self, type: Type) -> Type:
        """Return the type, with the same parts, as which a result reaches Python."""
        return type

    def promote(self, a: Number, b: Number) -> Number:
        """Return the type that an operator brings both operands to."""
        if a is b:
            return a
        if RANKS[a.kind] > RANKS[b.kind] or (RANKS[a.kind] == RANKS[b.kind] and b.python):
            a, b = b, a
        if a.python:
            return b
        if b.kind == "complex":
            return COMPLEX64 if self.promote(a.real, b.real) is FLOAT32 else COMPLEX128
        if b.python:
            return Number(b.kind, 64)
        if a.kind == "bool":
            return b
        if a.kind == b.kind:
            return a if a.bits > b.bits else b
        if b.kind == "float":
            return b if a.bits < b.bits else FLOAT64
        signed, unsigned = (a, b) if a.kind == "int" else (b, a)
        return FLOAT64 if unsigned is UINT64 else Number("int", max(signed.bits, 2 * unsigned.bits))

    def join(self, types: Sequence[Number | Constant]) -> Number:
        """Return the one type that these numbers are converted to, where there is to be no union of them."""
        weak = [t for t in types if isinstance(t, Constant) and t.number.python]
        firm = [t.number if isinstance(t, Constant) else t for t in types if not _is_weak(t)]
        joined = firm[0] if firm else weak[0].number
        for number in firm:
            joined = self._holding(joined, number)
        for constant in weak:
            if constant.number is INT and joined.kind not in INEXACT and not fits(constant.value, INT):
                joined = UINT64 if joined.kind == "uint" else INT
        for constant in weak:
            if RANKS[constant.number.kind] > RANKS[joined.kind] or not fits(constant.value, joined):
                negative_beside_unsigned = joined is UINT64 and constant.number is INT
                joined = INT if negative_beside_unsigned else self._holding(joined, constant.number)
        return joined

    def brought_together(self, types: Sequence[Type]) -> list[Type]:
        """Return what types that have no join are converted to, so that they may have one."""
        return list(types)

    def stores_as(self, number: Number, item: Number) -> bool:
        """Whether a container whose items have a fixed type takes a number that is converted."""
        return (number.kind, number.bits) == (item.kind, item.bits)

    def _holding(self, a: Number, b: Number) -> Number:
        if b.python:
            a, b = b, a
        if a.python and a.kind != "bool" and b.real.bits < 64:
            # Python's type holds the narrow one, and still gives way to it in the next operation.
            if "complex" in (a.kind, b.kind):
                return COMPLEX
            return FLOAT if b is FLOAT32 else a
        if UINT64 in (a, b) and not a.python and "int" in (a.kind, b.kind):
            return INT  # never float64, which would drop digits in silence
        return self.promote(a, b)


def _is_weak(type: Number | Constant) -> bool:
    return isinstance(type, Constant) and type.number.python


class _Converting(Semantics):
    """The semantics of the library's own numbers, whose classes no user sees."""

    has_unions = False


CPYTHON, CONVERTING = Semantics(), _Converting()
