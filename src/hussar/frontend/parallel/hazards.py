"""Emits the tests, made when a parallel loop starts, of whether its iterations are independent this time."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.parallel.dependence import Dependences
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.inequalities import Polynomial, polynomial
from hussar.ir.types import F64, I64
from hussar.tensor.assign import overlaps, overlaps_itself
from hussar.tensor.graph import Strided
from hussar.types.arrays import Array
from hussar.types.core import BOOL, INT, TupleOf

_MANY = 1e15  # updates, beyond which an estimate is capped


def schedule(site: Site, dependences: Dependences, count: Operand) -> Sequence[Operand]:
    """Record a step that gives whether threads may be used, the number of the pivot, and the updates of copies."""
    hazards, pivot, trips = dependences.hazards, dependences.pivot or polynomial(0), dependences.trips()
    sources = dependences.sources([pivot, *[row for rows in (*hazards, *trips) for row in rows]])
    arrays = [array for overlap in dependences.overlaps for array in overlap[:2]]
    may_be_identical = [overlap.may_be_identical for overlap in dependences.overlaps]
    doubtful = [x for x in dependences.copied if isinstance(x.type, Array) and not x.type.order.distinct]

    def emit(
        e: Emitter, count: Value, numbers: tuple[Value, ...], copied: tuple[Strided, ...], *pairs: Strided
    ) -> tuple[Value, ...]:
        values, middle = dict(zip(sources, numbers, strict=True)), e.fold(ops.ASHR, count, 1)

        def evaluated(row: Polynomial) -> Value:
            total = e.const(F64, 0.0)  # in floats, which cannot wrap
            for monomial, factor in row.items():
                factors = [e.convert(ops.SITOF, F64, values.get(number, middle)) for number in monomial]
                term = reduce(partial(e.binary, ops.FMUL), factors, e.const(F64, float(factor)))
                total = e.binary(ops.FADD, total, term)
            return total

        tests = [e.all_of(e.binary(ops.FLE, 0.0, evaluated(row)) for row in rows) for rows in hazards]
        tests += [overlaps(e, *pair) for pair in zip(pairs[::2], pairs[1::2], may_be_identical, strict=True)]
        tests += [overlaps_itself(e, array) for array in copied]
        terms = [e.product([factor, *[values[number] for number in monomial]]) for monomial, factor in pivot.items()]
        updates = e.const(F64, 0.0)
        for rows in trips:
            each = reduce(partial(e.binary, ops.FMUL), map(evaluated, rows), e.convert(ops.SITOF, F64, count))
            updates = e.binary(ops.FADD, updates, e.unary(ops.FABS, each))
        capped = e.convert(ops.FTOSI, I64, e.select(e.binary(ops.FLT, updates, _MANY), updates, _MANY))
        return e.op(ops.NOT, e.any_of(tests)), reduce(partial(e.fold, ops.ADD), terms, e.word(0)), capped

    numbers = [site.convert(source, INT) for source in sources.values()]
    return site.items(site.compute(TupleOf((BOOL, INT, INT)), emit, count, pack(numbers), pack(doubtful), *arrays))
