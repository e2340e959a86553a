"""Emits the tests, made when a parallel loop starts, of whether its iterations are independent this time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.parallel.dependence import Dependences
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.inequalities import Polynomial, polynomial
from hussar.ir.types import F64
from hussar.tensor.assign import overlaps
from hussar.tensor.graph import Strided
from hussar.types.core import BOOL, INT, TupleOf


def schedule(site: Site, dependences: Dependences) -> Sequence[Operand]:
    """Record a step that gives whether threads may be used, and the number of the pivot."""
    sources = dependences.sources()
    arrays = [array for overlap in dependences.overlaps for array in overlap[:2]]
    hazards, pivot = dependences.hazards, dependences.pivot or polynomial(0)
    may_be_identical = [overlap.may_be_identical for overlap in dependences.overlaps]

    def emit(e: Emitter, numbers: tuple[Value, ...], *pairs: Strided) -> tuple[Value, Value]:
        values = dict(zip(sources, numbers, strict=True))

        def is_met(row: Polynomial) -> Value:
            total = e.const(F64, 0.0)  # in floats, which cannot wrap
            for monomial, factor in row.items():
                factors = [e.convert(ops.SITOF, F64, values[number]) for number in monomial]
                term = reduce(lambda x, y: e.binary(ops.FMUL, x, y), factors, e.const(F64, float(factor)))
                total = e.binary(ops.FADD, total, term)
            return e.binary(ops.FLE, e.const(F64, 0.0), total)

        tests = [e.all_of(map(is_met, rows)) for rows in hazards]
        tests += [overlaps(e, *pair) for pair in zip(pairs[::2], pairs[1::2], may_be_identical, strict=True)]
        terms = [e.product([factor, *[values[number] for number in monomial]]) for monomial, factor in pivot.items()]
        return e.op(ops.NOT, e.any_of(tests)), reduce(lambda x, y: e.fold(ops.ADD, x, y), terms, e.word(0))

    numbers = [site.convert(source, INT) for source in sources.values()]
    return site.items(site.compute(TupleOf((BOOL, INT)), emit, pack(numbers), *arrays))
