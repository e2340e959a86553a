"""Python's numbers, symbolic: what a `$constant` is to guards, to bracketed expressions and to meanings.

An integer carries bounds, and its term is as wide as they need, so nothing wraps. Where Python would raise, these
branch and raise too.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from hussar.ir.types import F64, Type
from hussar.prover import terms
from hussar.prover.paths import Unreadable
from hussar.prover.terms import Term, signed_width

_LONGEST_SHIFT = 128
_MOST_VALUES = 65  # that are tried, where Python insists on a real `int`


def _whole(number: Any) -> Whole:
    if isinstance(number, Whole):
        return number
    if isinstance(number, int):
        return Whole(terms.constant(number, signed_width(number)), number, number)
    if isinstance(number, Term):
        return Whole.of(number)
    raise Unreadable


def _both_ways(function: Callable[[Whole, Whole], Whole]) -> tuple[Callable[[Whole, Any], Any], ...]:
    def reflected(y: Whole, x: Any) -> Any:
        result = function(_whole(x), y)
        return result.cut(x.bits) if isinstance(x, Term) and x.bits else result  # a register's contents wrap

    return lambda x, y: function(x, _whole(y)), reflected


def _combine(op: str, x: Whole, y: Whole, *bounds: int) -> Whole:
    bits = max(x.term.bits, y.term.bits, *map(signed_width, bounds))
    return Whole(terms.binary(op, x.cut(bits), y.cut(bits)), min(bounds), max(bounds))


def _corners(op: str, function: Callable[[int, int], int]) -> Callable[[Whole, Whole], Whole]:
    """Lift a function that is greatest and least at its operands' bounds."""
    return lambda x, y: _combine(op, x, y, *[function(a, b) for a in (x.low, x.high) for b in (y.low, y.high)])


def _bitwise(op: str) -> Callable[[Whole, Whole], Whole]:
    def combine(x: Whole, y: Whole) -> Whole:
        top = 1 << max(x.term.bits, y.term.bits) - 1
        if op == "bvand" and (masks := [each.high for each in (x, y) if each.low >= 0]):
            return _combine(op, x, y, 0, min(masks))
        return _combine(op, x, y, -top if min(x.low, y.low) < 0 else 0, top - 1)

    return combine


def _shift(op: str, function: Callable[[int, int], int]) -> Callable[[Whole, Whole], Whole]:
    def combine(x: Whole, count: Whole) -> Whole:
        if count < 0:
            raise ValueError("negative shift count")
        if count.low != count.high and count > _LONGEST_SHIFT:
            raise Unreadable
        low = max(count.low, 0)
        return _corners(op, function)(x, Whole(count.term, low, max(low, min(count.high, _LONGEST_SHIFT))))

    return combine


def _modulo(x: Whole, y: Whole) -> Whole:
    if y.low != y.high:
        raise Unreadable  # the solver would not finish
    if y == 0:
        raise ZeroDivisionError("division by zero")
    return _combine("bvsmod", x, y, min(y.low + 1, 0), max(y.high - 1, 0))


def _quotient(x: Whole, y: Whole) -> Whole:
    most = max(-x.low, x.high)
    return _combine("bvsdiv", x - _modulo(x, y), y, -most, most)


def _less(x: Whole, y: Whole) -> Term:
    if x.high < y.low or x.low >= y.high:
        return terms.constant(x.high < y.low, terms.BOOLEAN)
    bits = max(x.term.bits, y.term.bits)
    return terms.binary("bvslt", x.cut(bits), y.cut(bits))


def _equal(x: Whole, y: Whole) -> Term:
    bits = max(x.term.bits, y.term.bits)
    return terms.FALSE if x.high < y.low or y.high < x.low else terms.binary("=", x.cut(bits), y.cut(bits))


def _relation(function: Callable[[Whole, Whole], Term]) -> Callable[[Whole, Any], Any]:
    return lambda x, y: function(x, _whole(y)) if isinstance(y, int | float | Whole | Term) else NotImplemented


def _unreadable(*operands: Any) -> NoReturn:
    raise Unreadable


class Whole:
    def __init__(self, term: Term, low: int, high: int) -> None:
        bits = max(signed_width(low), signed_width(high))
        self.term = terms.resize(term, bits)
        self.low, self.high = low, high

    @staticmethod
    def of(term: Term) -> Whole:
        """Read a bit-vector as signed, or a condition as a number."""
        if term.bits == terms.BOOLEAN:
            return Whole(terms.zero_extend(term, 2), 0, 1)
        return Whole(term, -1 << term.bits - 1, (1 << term.bits - 1) - 1)

    def cut(self, bits: int) -> Term:
        return terms.resize(self.term, bits)

    __add__, __radd__ = _both_ways(_corners("bvadd", operator.add))
    __sub__, __rsub__ = _both_ways(_corners("bvsub", operator.sub))
    __mul__, __rmul__ = _both_ways(_corners("bvmul", operator.mul))
    __and__, __rand__ = _both_ways(_bitwise("bvand"))
    __or__, __ror__ = _both_ways(_bitwise("bvor"))
    __xor__, __rxor__ = _both_ways(_bitwise("bvxor"))
    __lshift__, __rlshift__ = _both_ways(_shift("bvshl", operator.lshift))
    __rshift__, __rrshift__ = _both_ways(_shift("bvashr", operator.rshift))
    __mod__, __rmod__ = _both_ways(_modulo)
    __floordiv__, __rfloordiv__ = _both_ways(_quotient)
    __truediv__ = __rtruediv__ = __float__ = _unreadable
    __eq__ = _relation(_equal)
    __ne__ = _relation(lambda x, y: ~_equal(x, y))
    __lt__ = _relation(_less)
    __le__ = _relation(lambda x, y: ~_less(y, x))
    __gt__ = _relation(lambda x, y: _less(y, x))
    __ge__ = _relation(lambda x, y: ~_less(x, y))

    def __neg__(self) -> Any:
        return 0 - self

    def __invert__(self) -> Whole:
        return Whole(~self.term, ~self.high, ~self.low)

    def __abs__(self) -> Whole:
        bits = self.term.bits + 1
        return Whole(terms.ite(self < 0, -self.cut(bits), self.cut(bits)), 0, max(-self.low, self.high))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __index__(self) -> int:
        first = self.low if self.high - self.low < _MOST_VALUES else max(self.low, 0)
        for number in range(first, min(self.high + 1, first + _MOST_VALUES)):
            if self == number:
                return number
        raise Unreadable

    def __hash__(self) -> int:
        return hash(self.__index__())

    def bit_length(self) -> Whole:
        size = abs(self)
        longest = size.high.bit_length()
        bits = signed_width(longest)
        length = terms.constant(0, bits)
        for n in range(longest):
            length = terms.ite(terms.extract(size.term, n, 1) == 0, length, terms.constant(n + 1, bits))
        return Whole(length, 0, longest)


def _on_floats(function: Callable[[Any, Term, Term], Term]) -> Callable[[Double, Any], Any]:
    def method(x: Double, y: Any) -> Any:
        if isinstance(y, int) and y != float(y):
            raise Unreadable  # Python compares these exactly
        result = function(x.domain, x.term, x.domain.constant(F64, y))
        return Double(x.domain, result) if result.bits else result

    return method


def _divide(d: Any, x: Term, y: Term) -> Any:
    if d.feq(y, d.constant(F64, 0.0)):
        raise ZeroDivisionError("division by zero")
    return d.fdiv(x, y)


class Double:
    """A symbolic Python float. `source` is the constant as its own type holds it."""

    def __init__(self, domain: Any, source: Term) -> None:
        self.domain = domain
        self.source = source
        self.term = domain.fconvert(source, 64)

    __add__ = __radd__ = _on_floats(lambda d, x, y: d.fadd(x, y))
    __mul__ = __rmul__ = _on_floats(lambda d, x, y: d.fmul(x, y))
    __sub__ = _on_floats(lambda d, x, y: d.fsub(x, y))
    __rsub__ = _on_floats(lambda d, x, y: d.fsub(y, x))
    __truediv__ = _on_floats(_divide)
    __rtruediv__ = _on_floats(lambda d, x, y: _divide(d, y, x))
    __eq__ = _on_floats(lambda d, x, y: d.feq(x, y))
    __ne__ = _on_floats(lambda d, x, y: ~d.feq(x, y))
    __lt__ = _on_floats(lambda d, x, y: d.flt(x, y))
    __le__ = _on_floats(lambda d, x, y: d.flt(x, y) | d.feq(x, y))
    __gt__ = _on_floats(lambda d, x, y: d.flt(y, x))
    __ge__ = _on_floats(lambda d, x, y: d.flt(y, x) | d.feq(x, y))
    __float__ = __int__ = __hash__ = _unreadable

    def __neg__(self) -> Double:
        return Double(self.domain, self.domain.fneg(self.source))

    def __abs__(self) -> Double:
        return Double(self.domain, self.domain.fabs(self.source))

    def __bool__(self) -> bool:
        return bool(self != 0)


def unknown(domain: Any, term: Term, type: Type) -> Whole | Double:
    return Double(domain, term) if type.kind == "float" else Whole.of(term)
