"""Addresses as polynomials modulo 2**64, with at most one induction variable in each term."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.polynomial import BasePolynomial
from hussar.ir.types import I64
from hussar.opt.analysis.induction import LoopInfo, place_of
from hussar.opt.analysis.intervals import UNCHECKED
from hussar.opt.scalar.load_forwarding import split_offset

_MOST_TERMS, _MOST_FACTORS = 12, 4
_PLAIN_OPS = {op: op for op in (ops.ADD, ops.SUB, ops.MUL, ops.SHL, ops.NEG)}
# What each op computes, given that no check fails and no index is negative.
_PASSING_OPS = _PLAIN_OPS | UNCHECKED | {ops.INDEX: ops.INSIDE, ops.INSIDE: ops.INSIDE}


class Sum(BasePolynomial[Value]):
    """A polynomial modulo 2**64, whose variables are IR values."""

    __slots__ = ()

    normal_coefficient = staticmethod(I64.wrap)


def leaf(value: Value) -> Sum:
    """Make a sum of a value that is not looked into, apart from a constant offset."""
    if value.op is ops.CONST:
        return Sum({(): value.aux}) if value.aux else Sum()
    base, offset = split_offset(value)
    return Sum({(base,): 1, (): offset} if offset else {(value,): 1})


def compute(b: Builder, x: Sum) -> Value:
    """Emit a sum, with its terms in the order of their definitions, so that outer loops can keep the early ones."""
    total: Value | None = None
    for term in sorted(filter(None, x), key=lambda term: max(map(place_of, term))):
        product = term[0]
        for factor in term[1:]:
            product = b.op(ops.MUL, product, factor)
        if x[term] != 1:
            product = b.op(ops.MUL, product, x[term])
        total = b.op(ops.ADD, total, product) if total else product
    if total is None:
        return b.const(I64, x.get((), 0))
    return b.op(ops.ADD, total, x[()]) if () in x else total


class Affine:
    """The polynomials of those values that are affine in the induction variables, whose steps are in `steps`."""

    def __init__(
        self,
        steps: dict[Value, Sum],
        values: Iterable[Value],
        is_invariant: Callable[[Value], bool],
        checks_pass: bool = False,
    ) -> None:
        self._steps = steps
        self._is_invariant = is_invariant
        self._sums = {param: Sum({(param,): 1}) for param in steps}
        meanings = _PASSING_OPS if checks_pass else _PLAIN_OPS
        for value in values:
            if value.type is I64 and value.op in meanings:
                result = self._derive(meanings[value.op], value)
                if result is not None and len(result) <= _MOST_TERMS:
                    self._sums[value] = result

    def of(self, value: Value) -> Sum | None:
        return leaf(value) if self._is_invariant(value) else self._sums.get(value)

    def varying(self, x: Sum) -> Sum:
        """Select the terms that have an induction variable."""
        is_fixed = self._steps.keys().isdisjoint
        return Sum([each for each in x.items() if not is_fixed(each[0])])

    def stride(self, x: Sum) -> Sum:
        """Compute what each iteration adds to a sum."""
        return self._substitute(self.varying(x), self._steps.__getitem__)

    def _substitute(self, varying: Sum, replacement: Callable[[Value], Sum]) -> Sum:
        result = Sum()
        for term, coefficient in varying.items():
            (param,) = self._steps.keys() & term
            rest = tuple(value for value in term if value is not param)
            result += Sum({rest: coefficient}) * replacement(param)
        return result

    def _derive(self, op: ops.Op, value: Value) -> Sum | None:
        x, y = self.of(value.args[0]), self.of(value.args[-1])
        if x is None or y is None:
            return None
        if op is ops.ADD:
            return x + y
        if op is ops.SUB:
            return x - y
        if op is ops.NEG:
            return -x
        if op is ops.INSIDE:
            return x
        if op is ops.SHL:
            count = y.constant
            return None if count is None else x * (1 << (count & 63))
        if self.varying(x) and self.varying(y):
            return None
        product = x * y
        return product if all(len(term) <= _MOST_FACTORS for term in product) else None


class LoopAffine(Affine):
    """The sums of one loop's values, in all of its 64-bit induction variables."""

    def __init__(self, info: LoopInfo) -> None:
        steps = {p: leaf(step) for p in info.header.params if p.type is I64 and (step := info.step(p))}
        super().__init__(steps, info.values(), info.is_outside)
        self._start = info.start

    def first(self, x: Sum) -> Sum:
        """Compute a sum's value in the first iteration."""
        varying = self.varying(x)
        return x - varying + self._substitute(varying, lambda param: leaf(self._start[param]))
