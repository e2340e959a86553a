"""The interface of `hussar.ir.domain.Numbers`, on terms.

A float is the bit-vector that holds it, so moves and sign changes keep every bit, a NaN's too. Only arithmetic
goes through the solver's floats, or for fastmath rules through its reals.
"""

from __future__ import annotations

import math
from typing import Any

from hussar.ir.domain import NUMBERS, Float, round_to
from hussar.ir.types import F32, F64, Type
from hussar.prover import terms
from hussar.prover.paths import Unreadable
from hussar.prover.terms import BOOLEAN, NUMERIC, Term, apply
from hussar.prover.unbounded import Double, Whole

_TO_FLOAT = {32: "(_ to_fp 8 24)", 64: "(_ to_fp 11 53)"}
_ROUNDINGS = {"down": "RTN", "up": "RTP", "zero": "RTZ", "even": "RNE"}
_WIDEST_INTEGER = 65  # an unsigned word, with a sign


def _condition(x: Term | bool) -> Term:
    return x if isinstance(x, Term) else terms.constant(x, BOOLEAN)


def _sorted(*operands: Term) -> list[Term]:
    return sorted(operands, key=lambda term: term.order)


class Symbols:
    def constant(self, type: Type, number: Any) -> Term:
        if isinstance(number, Term):
            number = Whole.of(number)
        if isinstance(number, Double) and type.kind == "float":
            return self.fconvert(number.source, type.bits)
        if type.kind == "float":
            return self._literal(round_to(float(number), type.bits), type.bits)
        if type.kind == "bool":
            return _condition(number != 0)
        return number.cut(type.bits) if isinstance(number, Whole) else terms.constant(int(number), type.bits)

    def ite(self, condition: Term | bool, yes: Any, no: Any) -> Term:
        return terms.ite(_condition(condition), _condition(yes), _condition(no))

    def invert(self, x: Term | bool) -> Term:
        return ~_condition(x)

    def width(self, x: Term) -> int:
        return x.bits

    def sext(self, x: Term, bits: int) -> Term:
        return terms.resize(x, bits)

    def zext(self, x: Term | bool, bits: int) -> Term:
        return terms.zero_extend(_condition(x), bits)

    trunc = sext

    def lshr(self, x: Term, count: Term) -> Term:
        return terms.binary("bvlshr", x, count)

    def ult(self, x: Term, y: Term) -> Term:
        return terms.binary("bvult", x, y)

    def udiv(self, x: Term, y: Term) -> Term:
        return terms.binary("bvudiv", x, y)

    def sdiv(self, x: Term, y: Term) -> Term:
        return terms.binary("bvsdiv", x, y)

    def fadd(self, x: Term, y: Term) -> Term:
        return self._compute("fp.add RNE", x.bits, *_sorted(x, y))

    def fsub(self, x: Term, y: Term) -> Term:
        return self._compute("fp.sub RNE", x.bits, x, y)

    def fmul(self, x: Term, y: Term) -> Term:
        return self._compute("fp.mul RNE", x.bits, *_sorted(x, y))

    def fdiv(self, x: Term, y: Term) -> Term:
        return self._compute("fp.div RNE", x.bits, x, y)

    def fma(self, x: Term, y: Term, z: Term) -> Term:
        return self._compute("fp.fma RNE", x.bits, *_sorted(x, y), z)

    def sqrt(self, x: Term) -> Term:
        return self._compute("fp.sqrt RNE", x.bits, x)

    def fneg(self, x: Term) -> Term:
        return x ^ 1 << x.bits - 1

    def fabs(self, x: Term) -> Term:
        return x & (1 << x.bits - 1) - 1

    def is_negative(self, x: Term) -> Any:
        return x < 0

    def integral(self, x: Term, toward: str) -> Term:
        return self._compute(f"fp.roundToIntegral {_ROUNDINGS[toward]}", x.bits, x)

    def feq(self, x: Term, y: Term) -> Term:
        return self._ask("fp.eq", BOOLEAN, *_sorted(x, y))

    def flt(self, x: Term, y: Term) -> Term:
        return self._ask("fp.lt", BOOLEAN, x, y)

    def fconvert(self, x: Term, bits: int) -> Term:
        return x if bits == x.bits else self._compute(f"{_TO_FLOAT[bits]} RNE", bits, x)

    def sitof(self, x: Term, bits: int) -> Term:
        number = terms.resize(x, max(x.bits, _WIDEST_INTEGER))  # at one width, equal numbers are equal terms
        return self._held(apply(f"{_TO_FLOAT[bits]} RNE", NUMERIC, number), bits)

    def ftosi(self, x: Term, bits: int) -> Term:
        return self._ask(f"(_ fp.to_sbv {bits}) RTZ", bits, x)

    def fits_signed(self, x: Term, bits: int) -> Term:
        top = 1 << bits - 1
        below, lowest, above = (self.constant(F32 if x.bits == 32 else F64, n) for n in (-top - 1, -top, top))
        return (self.flt(below, x) | self.feq(lowest, x)) & self.flt(x, above)  # `below` may round to `lowest`

    def to_bits(self, x: Term) -> Term:
        return x

    from_bits = to_bits

    def same_float(self, x: Term, y: Term) -> Term:
        """Compare two floats for identity. Any NaN is the same as any other, and the two zeros differ."""
        return terms.binary("=", self.number(x), self.number(y))

    def number(self, x: Term) -> Term:
        return x.args[0] if x.op == "fp.to_ieee_bv" else apply(_TO_FLOAT[x.bits], NUMERIC, x)

    def _literal(self, number: float, bits: int) -> Term:
        return terms.constant(NUMBERS.to_bits(Float(number, bits)).signed, bits)

    def _held(self, number: Term, bits: int) -> Term:
        return apply("fp.to_ieee_bv", bits, number)

    def _ask(self, op: str, bits: int, *operands: Term) -> Term:
        return apply(op, bits, *map(self.number, operands))

    def _compute(self, op: str, bits: int, *operands: Term) -> Term:
        return self._held(self._ask(op, NUMERIC, *operands), bits)


_ON_REALS = {"fp.add RNE": "+", "fp.sub RNE": "-", "fp.mul RNE": "*", "fp.div RNE": "/", "fp.eq": "=", "fp.lt": "<"}


class Reals(Symbols):
    """The domain in which nothing rounds. A float's bits are a variable that stands only for its real number."""

    def __init__(self) -> None:
        self.numbers: dict[Term, Term] = {}

    def fma(self, x: Term, y: Term, z: Term) -> Term:
        return self.fadd(self.fmul(x, y), z)

    def fneg(self, x: Term) -> Term:
        return self._held(apply("-", NUMERIC, self.number(x)), x.bits)

    def fabs(self, x: Term) -> Term:
        return self._held(apply("abs", NUMERIC, self.number(x)), x.bits)

    def fconvert(self, x: Term, bits: int) -> Term:
        return x if bits == x.bits else self._held(self.number(x), bits)

    def sitof(self, x: Term, bits: int) -> Term:
        raise Unreadable

    def number(self, x: Term) -> Term:
        if x.op == "ite":
            return terms.ite(x.args[0], self.number(x.args[1]), self.number(x.args[2]))
        return self.numbers.setdefault(x, terms.variable(f"real#{len(self.numbers)}", NUMERIC))

    def _literal(self, number: float, bits: int) -> Term:
        if not math.isfinite(number):
            raise Unreadable
        above, below = abs(number).as_integer_ratio()
        return self._held(apply(f"(/ ({'-' if number < 0 else '+'} {above}.0) {below}.0)", NUMERIC), bits)

    def _held(self, number: Term, bits: int) -> Term:
        held = terms.variable(f"held#{len(self.numbers)}", bits)
        self.numbers[held] = number
        return held

    def _ask(self, op: str, bits: int, *operands: Term) -> Term:
        if op not in _ON_REALS:
            raise Unreadable
        return super()._ask(_ON_REALS[op], bits, *operands)
