"""Vectors with Python's operators, so that a formula that builds IR reads as a formula.

Every operator is one IR op that rounds once. Nothing is fused or reordered unless the formula says so, which is why
all targets give the same bits.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.ops import Op
from hussar.ir.types import F32, F64, INTEGERS, vector_of

Table = Mapping[int, Sequence[float]]  # by width


def _operator(on_floats: Op, on_others: Op, swapped: bool = False) -> Callable[[Lanes, Lanes | float], Lanes]:
    def apply(x: Lanes, y: Lanes | float) -> Lanes:
        op = on_floats if x.value.type.kind == "float" else on_others
        return x.apply(op, y, x) if swapped else x.apply(op, x, y)

    return apply


class Lanes:
    def __init__(self, b: Builder, value: Value) -> None:
        self.b = b
        self.value = value
        self.bits = value.type.bits
        self.fraction_bits, self.bias = (52, 1023) if self.bits == 64 else (23, 127)

    def apply(self, op: Op, *operands: Lanes | float) -> Lanes:
        """Emit an op. Numbers among the operands take this vector's type."""
        values = [x.value if isinstance(x, Lanes) else self.b.const(self.value.type, x) for x in operands]
        return Lanes(self.b, self.b.op(op, *values))

    __add__ = __radd__ = _operator(ops.FADD, ops.ADD)
    __mul__ = __rmul__ = _operator(ops.FMUL, ops.MUL)
    __sub__, __rsub__ = _operator(ops.FSUB, ops.SUB), _operator(ops.FSUB, ops.SUB, swapped=True)
    __truediv__, __rtruediv__ = _operator(ops.FDIV, ops.SDIV), _operator(ops.FDIV, ops.SDIV, swapped=True)
    __lt__, __gt__ = _operator(ops.FLT, ops.LT), _operator(ops.FLT, ops.LT, swapped=True)
    __le__, __ge__ = _operator(ops.FLE, ops.LE), _operator(ops.FLE, ops.LE, swapped=True)
    equals = _operator(ops.FEQ, ops.EQ)
    __and__, __or__, __xor__ = (_operator(op, op) for op in (ops.AND, ops.OR, ops.XOR))
    __lshift__, __rshift__ = (_operator(op, op) for op in (ops.SHL, ops.LSHR))

    def __neg__(self) -> Lanes:
        return self.apply(ops.FNEG, self)

    def __abs__(self) -> Lanes:
        return self.apply(ops.FABS, self)

    def __invert__(self) -> Lanes:
        return self.apply(ops.NOT, self)

    @cached_property
    def square(self) -> Lanes:
        return self * self

    @property
    def as_bits(self) -> Lanes:
        type = vector_of(INTEGERS[self.bits], self.value.type.lanes)
        return Lanes(self.b, self.b.convert(ops.TO_BITS, type, self.value))

    @property
    def as_floats(self) -> Lanes:
        type = vector_of(F64 if self.bits == 64 else F32, self.value.type.lanes)
        return Lanes(self.b, self.b.convert(ops.FROM_BITS, type, self.value))

    def bits_of(self, number: float) -> int:
        return int.from_bytes(struct.pack(">d" if self.bits == 64 else ">f", number), signed=True)

    def by_width(self, single: float, double: float) -> float:
        return double if self.bits == 64 else single

    def constant(self, number: float) -> Lanes:
        return Lanes(self.b, self.b.const(self.value.type, number))

    def at_most(self, limit: float) -> Lanes:
        """Clamp from above. NaN stays NaN, here and in `at_least`."""
        return where(self > limit, limit, self)

    def at_least(self, limit: float) -> Lanes:
        return where(self < limit, limit, self)

    def with_sign_of(self, other: Lanes) -> Lanes:
        return self.apply(ops.COPYSIGN, self, other)

    def is_positive_normal(self) -> Lanes:
        """Test for a positive normal float. Adding one to the exponent field wraps infinity and NaN around."""
        unit = 1 << self.fraction_bits
        return self.as_bits + unit > 2 * unit - 1

    def nearest_multiple(self, unit: float, offset: int = 0) -> tuple[Lanes, Lanes]:
        """Round self / unit to a whole number: as a float, and plus `offset` in the low bits of an integer."""
        shift = math.ldexp(1.5, self.fraction_bits) + offset
        shifted = self + shift if unit == 1 else fma(self, 1 / unit, shift)
        return shifted - shift, shifted.as_bits


def fma(x: Lanes, y: Lanes | float, z: Lanes | float) -> Lanes:
    return x.apply(ops.FMA, x, y, z)


def where(condition: Lanes, yes: Lanes | float, no: Lanes | float) -> Lanes:
    """Select lane by lane. At least one choice is a vector."""
    vector = yes if isinstance(yes, Lanes) else no
    assert isinstance(vector, Lanes)
    return vector.apply(ops.SELECT, condition, yes, no)


def polynomial(x: Lanes, table: Table) -> Lanes:
    """Evaluate by Estrin's scheme, whose short chains let calls overlap.

    The constant decides the error, so it is last.
    """
    first, *terms = map(x.constant, table[x.bits])
    power = x
    while len(terms) > 1:
        pairs = [fma(power, high, low) for low, high in zip(terms[::2], terms[1::2], strict=False)]
        terms = pairs + terms[2 * len(pairs) :]
        power = power.square if len(terms) > 1 else power
    return fma(x, terms[0], first) if terms else first
