"""What an op's meaning may use, and that interface on plain numbers.

A meaning takes a domain `d`, the result's lane type and its operands. On bit-vectors it may use
`+ - * & | ^ ~ <<`, the arithmetic `>>`, signed comparisons, and the methods of `Numbers`. It never
branches on an operand, so a domain of solver terms can evaluate the very same function.
"""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable
from typing import Any

from hussar.ir.types import F32, Type
from hussar.tuples import NamedTuple

Number = int | float


def _arithmetic(function: Callable[[int, int], int]) -> Callable[[Bits, Bits | int], Bits]:
    return lambda x, y: Bits(function(x.signed, y if isinstance(y, int) else y.signed), x.bits)


def _comparison(function: Callable[[int, int], bool]) -> Callable[[Bits, Any], Any]:
    return lambda x, y: function(x.signed, y if isinstance(y, int) else y.signed)


class Bits:
    """A two's complement integer of fixed width."""

    __slots__ = ("bits", "signed")

    def __init__(self, number: int, bits: int) -> None:
        half = 1 << bits - 1
        self.signed = (number + half & 2 * half - 1) - half
        self.bits = bits

    @property
    def unsigned(self) -> int:
        return self.signed & (1 << self.bits) - 1

    __add__ = _arithmetic(operator.add)
    __sub__ = _arithmetic(operator.sub)
    __mul__ = _arithmetic(operator.mul)
    __and__ = _arithmetic(operator.and_)
    __or__ = _arithmetic(operator.or_)
    __xor__ = _arithmetic(operator.xor)
    __lshift__ = _arithmetic(operator.lshift)
    __rshift__ = _arithmetic(operator.rshift)
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)

    def __hash__(self) -> int:
        return self.signed

    def __neg__(self) -> Bits:
        return Bits(-self.signed, self.bits)

    def __invert__(self) -> Bits:
        return Bits(~self.signed, self.bits)


class Float(NamedTuple):
    value: float
    bits: int


def round_to(value: float, bits: int) -> float:
    """Return the nearest float of that width."""
    if bits == 64:
        return value
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def _rounded(value: float, bits: int) -> Float:
    # Rounding + - * / or sqrt of singles to double first is harmless: 53 >= 2 * 24 + 2.
    return Float(round_to(value, bits), bits)


def _nearest(numerator: int, denominator: int, bits: int) -> Float:
    """Round a ratio whose denominator is a power of two, only once."""
    excess = abs(numerator).bit_length() - 53
    if bits == 32 and excess > 0 and numerator & (1 << excess) - 1:
        numerator = (numerator >> excess | 1) << excess  # round to odd, so that rounding twice is exact
    try:
        return _rounded(numerator / denominator, bits)
    except OverflowError:
        return Float(math.inf if numerator > 0 else -math.inf, bits)


_FORMATS = {32: "<f", 64: "<d"}
_ROUNDINGS: dict[str, Callable[[float], int]] = {
    "down": math.floor,
    "up": math.ceil,
    "zero": math.trunc,
    "even": round,
}


class Numbers:
    """The domain of the interpreter and the constant folder."""

    def constant(self, type: Type, number: Number) -> Any:
        if type.kind == "int":
            return Bits(int(number), type.bits)
        return bool(number) if type.kind == "bool" else Float(number, type.bits)

    def ite(self, condition: bool, yes: Any, no: Any) -> Any:
        return yes if condition else no

    def invert(self, x: Bits | bool) -> Bits | bool:
        return not x if isinstance(x, bool) else ~x

    def width(self, x: Bits) -> int:
        return x.bits

    def sext(self, x: Bits, bits: int) -> Bits:
        return Bits(x.signed, bits)

    def zext(self, x: Bits | bool, bits: int) -> Bits:
        return Bits(x if isinstance(x, bool) else x.unsigned, bits)

    def trunc(self, x: Bits, bits: int) -> Bits:
        return Bits(x.signed, bits)

    def lshr(self, x: Bits, count: Bits) -> Bits:
        return Bits(x.unsigned >> count.unsigned, x.bits)

    def ult(self, x: Bits, y: Bits) -> bool:
        return x.unsigned < y.unsigned

    def udiv(self, x: Bits, y: Bits) -> Bits:
        return Bits(x.unsigned // y.unsigned, x.bits)

    def sdiv(self, x: Bits, y: Bits) -> Bits:
        quotient = abs(x.signed) // abs(y.signed)
        return Bits(quotient if (x.signed < 0) == (y.signed < 0) else -quotient, x.bits)

    def fadd(self, x: Float, y: Float) -> Float:
        return _rounded(x.value + y.value, x.bits)

    def fsub(self, x: Float, y: Float) -> Float:
        return _rounded(x.value - y.value, x.bits)

    def fmul(self, x: Float, y: Float) -> Float:
        return _rounded(x.value * y.value, x.bits)

    def fdiv(self, x: Float, y: Float) -> Float:
        if y.value == 0:
            return Float(x.value * math.copysign(math.inf, y.value), x.bits)
        return _rounded(x.value / y.value, x.bits)

    def fma(self, x: Float, y: Float, z: Float) -> Float:
        if not (math.isfinite(x.value) and math.isfinite(y.value)):
            return Float(x.value * y.value + z.value, x.bits)
        if not math.isfinite(z.value):
            return z
        (a, b), (c, d), (e, f) = (operand.value.as_integer_ratio() for operand in (x, y, z))
        if numerator := a * c * f + e * b * d:
            return _nearest(numerator, b * d * f, x.bits)
        return Float(x.value * y.value + z.value, x.bits)  # exact, and gives zero its sign

    def sqrt(self, x: Float) -> Float:
        return _rounded(math.nan if x.value < 0 else math.sqrt(x.value), x.bits)

    def fneg(self, x: Float) -> Float:
        return Float(-x.value, x.bits)

    def fabs(self, x: Float) -> Float:
        return Float(abs(x.value), x.bits)

    def is_negative(self, x: Float) -> bool:
        return math.copysign(1.0, x.value) < 0

    def integral(self, x: Float, toward: str) -> Float:
        if not math.isfinite(x.value):
            return x
        return Float(math.copysign(_ROUNDINGS[toward](x.value), x.value), x.bits)

    def feq(self, x: Float, y: Float) -> bool:
        return x.value == y.value

    def flt(self, x: Float, y: Float) -> bool:
        return x.value < y.value

    def fconvert(self, x: Float, bits: int) -> Float:
        return _rounded(x.value, bits)

    def sitof(self, x: Bits, bits: int) -> Float:
        return _nearest(x.signed, 1, bits)

    def ftosi(self, x: Float, bits: int) -> Bits:
        return Bits(int(x.value) if math.isfinite(x.value) else 0, bits)

    def fits_signed(self, x: Float, bits: int) -> bool:
        return math.isfinite(x.value) and -(1 << bits - 1) <= int(x.value) < 1 << bits - 1

    def to_bits(self, x: Float) -> Bits:
        return Bits(int.from_bytes(struct.pack(_FORMATS[x.bits], x.value), "little"), x.bits)

    def from_bits(self, x: Bits) -> Float:
        return Float(struct.unpack(_FORMATS[x.bits], x.unsigned.to_bytes(x.bits // 8, "little"))[0], x.bits)


NUMBERS = Numbers()


def plain(result: Bits | Float | bool) -> Number:
    """Return a meaning's result as the number that a constant holds."""
    if isinstance(result, Bits):
        return result.signed
    return result.value if isinstance(result, Float) else int(result)


def normalise(type: Type, number: Number) -> Number:
    """Return the number as a constant of that type holds it."""
    if type.kind != "float":
        return type.wrap(int(number))
    return round_to(float(number), 32) if type.lane is F32 else float(number)


def pack(type: Type, number: Number, order: str) -> bytes:
    """Pack one lane as it lies in memory. `order` is struct's "<" or ">"."""
    if type.kind == "bool" and type.lanes > 1:
        number = -number
    return struct.pack(order + lane_format(type), number)


def lane_format(type: Type) -> str:
    """Return the `struct` letter of one lane."""
    return _FORMATS[type.bits][1] if type.kind == "float" else {1: "b", 8: "b", 16: "h", 32: "i", 64: "q"}[type.bits]
