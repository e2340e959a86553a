"""Remainders and high halves of int expressions that may need more than 64 bits, as in `(a * b + c) % m`.

The operand's *term* is recovered from the applications that made it, and is worked out again from its leaves. The steps
that computed it are then not used, so `hussar.frontend.inference.demands` takes their checks away.

A remainder first tries signed 64-bit arithmetic. If anything overflows, it starts again with *residues*: unsigned words
that are congruent to the true values. Each product, with what is added to it, is formed in 128 bits and reduced. Where
the modulus is a constant, and no overflow is possible if the leaves are as small as it, nothing of this is emitted.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator
from functools import partial
from typing import Any

from hussar.frontend.applications import SAME
from hussar.frontend.emitting.conversion import INT_OVERFLOW
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.demands import ALL, UNUSED, WORD, Truncating
from hussar.frontend.messages import reason_of
from hussar.frontend.site import Site, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.library.numbers import integers
from hussar.library.numbers.words import as_signed, as_unsigned, is_python_int, word_of
from hussar.support.symbol_names import SHARED
from hussar.tensor.builder import known
from hussar.tuples import NamedTuple
from hussar.types.core import INT, UINT64
from hussar.types.unsigned import UINT, int_constant, is_unsigned

_DEEPEST = 5
_OPS = {operator.add: ops.ADD, operator.sub: ops.SUB, operator.mul: ops.MUL}


class Node(NamedTuple):
    """A sum, difference or product."""

    key: Any
    left: Term
    right: Term


Term = Node | Operand


def term_of(site: Site, x: Operand, depth: int = _DEEPEST) -> Term:
    application = site.inferrer.applications.get(x)
    if not application or application.result is not x or not (x.type is INT or x.type is UINT):
        return x
    key, operands = application.key, application.operands
    if key is SAME and operands[0].type is UINT64:
        return operands[0]
    if not (operands and all(map(is_python_int, operands))):
        return x
    if key is SAME:
        return term_of(site, operands[0], depth)
    if not depth or key not in (*_OPS, operator.neg, operator.lshift, operator.pow):
        return x
    first, count = term_of(site, operands[0], depth - 1), int_constant(operands[-1].type)
    if key in _OPS:
        return Node(key, first, term_of(site, operands[1], depth - 1))
    if key is operator.neg:
        return Node(operator.sub, constant(0), first)
    if key is operator.lshift and count in range(WORD):
        return Node(operator.mul, first, constant(1 << (count or 0)))
    if key is operator.pow and (count == 2 or (count == 3 and not isinstance(first, Node))):
        return Node(operator.mul, first if count == 2 else Node(operator.mul, first, first), first)
    return x


def _leaves(term: Term) -> Iterator[Operand]:
    if isinstance(term, Node):
        yield from _leaves(term.left)
        yield from _leaves(term.right)
    else:
        yield term


def _is_word(leaf: Operand) -> bool:
    return leaf.type is UINT64 or is_unsigned(leaf.type)


def _bound(term: Term, usual: int) -> int:
    """Bound a term's size, if each signed variable is below the usual size."""
    if isinstance(term, Node):
        left, right = _bound(term.left, usual), _bound(term.right, usual)
        return left * right if term.key is operator.mul else left + right
    if (value := value_of(term)) is not None:
        return int(abs(value))
    return UINT64.highest if _is_word(term) else usual


def _held(site: Site, leaf: Operand) -> Operand:
    return (as_unsigned if _is_word(leaf) else as_signed)(site, leaf)


def remainder(site: Site, x: Operand, y: Operand) -> Operand | None:
    """Compute `x % y`, or return None if 64 bits should do."""
    term, fixed = term_of(site, x), value_of(y)
    if not isinstance(term, Node):
        return None
    if fixed is not None and (not 1 < fixed <= UINT64.highest or fixed.bit_count() == 1):
        return None
    if fixed and _bound(term, fixed) <= INT.highest:
        return None
    if not (fixed or y.type is UINT or _has_product(term) or any(map(_is_word, _leaves(term)))):
        return None
    leaves = {leaf: _held(site, leaf) for leaf in _leaves(term)}
    modulus = _held(site, y)

    def emit(e: Emitter, unused: Value, m: Value, *values: Value) -> Value:
        return _Remainder(e, dict(zip(leaves, values, strict=True)), m, modulus.type is UINT).of(term)

    margins = (UNUSED, *[ALL] * (1 + len(leaves)))
    return site.compute(modulus.type.widened(), Truncating(emit, emit, margins), x, modulus, *leaves.values())


def _has_product(term: Term) -> bool:
    return isinstance(term, Node) and (term.key is operator.mul or _has_product(term.left) or _has_product(term.right))


class _Remainder:
    """Emits the remainder of one term."""

    def __init__(self, e: Emitter, values: dict[Operand, Value], modulus: Value, is_unsigned: bool) -> None:
        self.e = e
        self.values = values
        self.modulus = self.size = modulus  # the second loses its sign
        self.is_unsigned = is_unsigned

    def of(self, term: Term) -> Value:
        e, modulus = self.e, self.modulus
        integers.require_divisor(e, modulus, reason_of(operator.mod, 1, 0))
        is_fixed = known(modulus) is not None
        if (is_fixed and self.is_unsigned) or any(is_unsigned(x.type) and value_of(x) for x in self.values):
            return self._finished(self._wide(term), is_fixed)
        wide, done = Block(cold=True), Block(I64)
        if self.is_unsigned:
            e.proceed_if(e.binary(ops.LE, 0, modulus), wide)
        narrow = self._narrow(term, wide)
        e.jump(done, e.binary(ops.FLOORMOD, narrow, modulus) if is_fixed or self.is_unsigned else narrow)
        e.place(wide)
        e.jump(done, self._wide(term))
        return self._finished(e.place(done)[0], is_fixed)

    def _finished(self, x: Value, is_fixed: bool) -> Value:
        """Give a signed variable's remainder its sign, by an op whose bounds the optimiser knows."""
        if self.is_unsigned:
            return x
        if is_fixed:
            return self.e.op(ops.INSIDE, x, self.modulus)
        return integers.python_remainder(self.e, x, self.modulus)

    def _narrow(self, term: Term, wide: Block) -> Value:
        e = self.e
        if not isinstance(term, Node):
            if _is_word(term):
                e.proceed_if(e.binary(ops.LE, 0, self.values[term]), wide)
            return self.values[term]
        op, x, y = _OPS[term.key], self._narrow(term.left, wide), self._narrow(term.right, wide)
        e.branch(e.op(ops.OVERFLOW_TESTS[op], x, y), wide, fits := Block())
        e.place(fits)
        return e.binary(op, x, y)

    def _wide(self, term: Term) -> Value:
        if not self.is_unsigned and known(self.modulus) is None:
            self.size = self.e.unary(ops.ABS, self.modulus)
        return self._residue(term)

    def _residue(self, term: Term) -> Value:
        """Emit a word that is congruent to the term. That of a node is below the modulus."""
        e = self.e
        if not isinstance(term, Node):
            x = self.values[term]
            if _is_word(term) or (known(x) is not None and known(x) >= 0):
                return x
            return e.usually([e.binary(ops.LE, 0, x)], x, lambda: self._negated(e.unary(ops.NEG, x)))
        key, left, right = term
        if key is operator.mul:
            return self._reduced(self._residue(left), self._residue(right), e.word(0))
        if key is operator.add and _is_product(right):
            left, right = right, left
        added = self._residue(right)
        if key is operator.sub:
            added = e.binary(ops.SUB, self.size, added) if isinstance(right, Node) else self._negated(added)
        if isinstance(left, Node) and _is_product(left):
            return self._reduced(self._residue(left.left), self._residue(left.right), added)
        return self._reduced(self._residue(left), e.word(1), added)

    def _negated(self, x: Value) -> Value:
        return self.e.binary(ops.SUB, self.size, self.e.binary(ops.UREM, x, self.size))

    def _reduced(self, x: Value, y: Value, added: Value) -> Value:
        """Emit the remainder of `x * y + added`."""
        e = self.e
        low = e.fold(ops.ADD, e.fold(ops.MUL, x, y), added)
        high = e.word(0) if known(y) == 1 else e.binary(ops.UMULH, x, y)
        if known(added) != 0:
            high = e.fold(ops.ADD, high, e.convert(ops.ZEXT, I64, e.binary(ops.ULT, low, added)))
        if known(self.size) is None:
            return e.pure_call(f"{SHARED}wide.remainder", I64, high, low, self.size)
        high = e.usually([e.binary(ops.ULT, high, self.size)], high, lambda: e.binary(ops.UREM, high, self.size))
        return _by_reciprocal(e, high, low, known(self.size) % 2**WORD)


def _is_product(term: Term) -> bool:
    return isinstance(term, Node) and term.key is operator.mul


def _by_reciprocal(e: Emitter, high: Value, low: Value, modulus: int) -> Value:
    """Emit the remainder of two words, of which the high one is below the modulus, as Möller and Granlund (2011) do."""
    shift = WORD - modulus.bit_length()
    divisor, reciprocal = word_of(e, modulus << shift), word_of(e, (2**128 - 1) // (modulus << shift))
    if shift:
        high = e.binary(ops.OR, e.binary(ops.SHL, high, shift), e.binary(ops.LSHR, low, WORD - shift))
        low = e.binary(ops.SHL, low, shift)
    fraction = e.binary(ops.ADD, e.binary(ops.MUL, high, reciprocal), low)
    carry = e.convert(ops.ZEXT, I64, e.binary(ops.ULT, fraction, low))
    quotient = e.binary(
        ops.ADD, e.binary(ops.ADD, e.binary(ops.UMULH, high, reciprocal), carry), e.fold(ops.ADD, high, 1)
    )
    rest = e.binary(ops.SUB, low, e.binary(ops.MUL, quotient, divisor))
    rest = e.select(e.binary(ops.ULT, fraction, rest), e.binary(ops.ADD, rest, divisor), rest)
    return e.binary(ops.LSHR, e.binary(ops.UMIN, rest, e.binary(ops.SUB, rest, divisor)), shift)


def high_part(site: Site, x: Operand, count: int) -> Operand | None:
    """Compute `x >> count` of a product, or return None if 64 bits should do."""
    term = term_of(site, x, depth=1)
    if not (isinstance(term, Node) and term.key is operator.mul and 0 < count < 2 * WORD):
        return None
    factors = [*_leaves(term)]
    unsigned = [*map(_is_word, factors)]
    if count < WORD and not any(unsigned):
        return None
    is_word = count < WORD or (count == WORD and all(unsigned))

    def shifted(e: Emitter, unused: Value, a: Value, b: Value, checks: bool = True) -> Value:
        high = e.binary(ops.UMULH if any(unsigned) else ops.SMULH, a, b)
        if unsigned[0] != unsigned[1]:
            word, signed = (a, b) if unsigned[0] else (b, a)
            high = e.binary(ops.SUB, high, e.binary(ops.AND, word, e.binary(ops.ASHR, signed, WORD - 1)))
        if count >= WORD:
            return e.binary(ops.LSHR if all(unsigned) else ops.ASHR, high, count - WORD)
        if checks:
            e.require(e.binary(ops.ULT, high, word_of(e, 1 << count)), INT_OVERFLOW)
        low = e.binary(ops.LSHR, e.binary(ops.MUL, a, b), count)
        return e.binary(ops.OR, e.binary(ops.SHL, high, WORD - count), low)

    margin = count if count < WORD else ALL
    emit = Truncating(shifted, partial(shifted, checks=False), (UNUSED, margin, margin))
    return site.compute(UINT if is_word else INT, emit, x, *[_held(site, factor) for factor in factors])


def beyond_a_word(site: Site, key: object, x: Operand, y: Operand) -> Operand | None:
    """Apply `%`, `>>` or `//` to Python ints if the left one's term may need 128 bits, and otherwise return None."""
    if site.target.library:
        return None
    if key is operator.mod:
        return remainder(site, x, y)
    fixed = int_constant(y.type) or 0
    if key is operator.floordiv and fixed > 0 and fixed.bit_count() == 1:
        return high_part(site, x, fixed.bit_length() - 1)
    return high_part(site, x, fixed) if key is operator.rshift else None
