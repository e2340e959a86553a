"""Addresses as sums of terms, modulo 2**64, each with at most one induction variable in it.

A `Sum` maps a product of values to its coefficient, and the empty product to the constant term.
"""

from __future__ import annotations

from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.opt.analysis.induction import Shape, place_of
from hussar.opt.scalar.load_forwarding import split_offset

Sum = dict[tuple[Value, ...], int]
_MOST_TERMS, _MOST_FACTORS = 12, 4
_DERIVED = {ops.ADD, ops.SUB, ops.MUL, ops.SHL, ops.NEG}


def add(x: Sum, y: Sum, factor: int = 1) -> Sum:
    result = dict(x)
    for term, coefficient in y.items():
        if total := I64.wrap(result.get(term, 0) + factor * coefficient):
            result[term] = total
        else:
            result.pop(term, None)
    return result


def multiply(x: Sum, y: Sum) -> Sum:
    result: Sum = {}
    for term, coefficient in y.items():
        result = add(result, {other + term: number for other, number in x.items()}, coefficient)
    return result


def constant(x: Sum) -> int | None:
    return x.get((), 0) if x.keys() <= {()} else None


def leaf(value: Value) -> Sum:
    if value.op is ops.CONST:
        return {(): value.aux} if value.aux else {}
    base, offset = split_offset(value)
    return {(base,): 1, (): offset} if offset else {(value,): 1}


def compute(b: Builder, x: Sum) -> Value:
    """Adds the terms in the order of their definitions, so that outer loops can keep the early sums."""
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
    """The sums of one loop's values."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.steps = {p: step for p in shape.header.params if p.type is I64 and (step := shape.step(p))}
        self.sums: dict[Value, Sum] = {param: {(param,): 1} for param in self.steps}
        for value in shape.values():
            if value.type is I64 and value.op in _DERIVED:
                result = self._derive(value)
                if result is not None and len(result) <= _MOST_TERMS:
                    self.sums[value] = result

    def of(self, value: Value) -> Sum | None:
        return leaf(value) if self.shape.is_outside(value) else self.sums.get(value)

    def varying(self, x: Sum) -> Sum:
        return {term: number for term, number in x.items() if not self.steps.keys().isdisjoint(term)}

    def first(self, x: Sum) -> Sum:
        """Its value in the first round."""
        varying = self.varying(x)
        return add(add(x, varying, -1), self._substitute(varying, self.shape.start))

    def stride(self, x: Sum) -> Sum:
        """What each round adds to it."""
        return self._substitute(self.varying(x), self.steps)

    def _substitute(self, varying: Sum, by: dict[Value, Value]) -> Sum:
        result: Sum = {}
        for term, coefficient in varying.items():
            (param,) = self.steps.keys() & term
            rest = tuple(value for value in term if value is not param)
            result = add(result, multiply({rest: coefficient}, leaf(by[param])))
        return result

    def _derive(self, value: Value) -> Sum | None:
        if (x := self.of(value.args[0])) is None or (y := self.of(value.args[-1])) is None:
            return None
        if value.op is ops.NEG:
            return add({}, x, -1)
        if value.op is ops.SHL:
            return None if (count := constant(y)) is None else add({}, x, 1 << (count & 63))
        if value.op is not ops.MUL:
            return add(x, y, 1 if value.op is ops.ADD else -1)
        if self.varying(x) and self.varying(y):
            return None
        product = multiply(x, y)
        return product if all(len(term) <= _MOST_FACTORS for term in product) else None
