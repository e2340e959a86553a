"""Brings the lanes of reductions and choices together, after a vector loop."""

from __future__ import annotations

from functools import partial, reduce
from itertools import groupby

from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import INTEGERS, vector_of
from hussar.opt.analysis.induction import all_of
from hussar.opt.vector.recurrences import STRICT, Choice, Reduction
from hussar.opt.vector.widen import ValueMap, Widener


def combined(w: Widener, reduction: Reduction, x: Value, y: Value) -> Value:
    if reduction.op is not ops.SELECT:
        return w.op(reduction.op, x, y, aux=True if reduction.op.aux else None)
    better = w.op(ops.FLT, *((y, x) if reduction.least else (x, y)))
    if reduction.nan_wins:
        better = w.op(ops.OR, better, w.op(ops.FNE, y, y))
    return w.op(ops.SELECT, better, y, x)


def folded(w: Widener, reduction: Reduction, vector: Value, lanes: int) -> Value:
    """Combine halves until so many lanes are left. A mask can only become a scalar."""
    if vector.type.kind == "bool":
        if reduction.op is ops.AND:
            return w.op(ops.ALL, vector)
        return w.op(ops.NOT, w.op(ops.ALL, w.op(ops.NOT, vector)))
    while vector.type.lanes > lanes:
        vector = combined(w, reduction, w.op(ops.LOW, vector), w.op(ops.HIGH, vector))
    return vector


def is_unambiguous(w: Widener, result: Value, accumulators: list[Value]) -> Value:
    """Emit the test that a least or greatest float is not a zero of which some lane has the opposite."""
    b = w.b
    opposite = b.convert(ops.TO_BITS, INTEGERS[result.type.bits], b.op(ops.FNEG, result))
    tests = []
    for lanes, vectors in groupby(accumulators, key=lambda vector: vector.type.lanes):
        integers = vector_of(opposite.type, lanes)
        opposites = w.emit(ops.SPLAT, integers, (opposite,))
        differing = [w.op(ops.NE, w.emit(ops.TO_BITS, integers, (x,)), opposites) for x in vectors]
        tests.append(w.op(ops.ALL, reduce(partial(w.op, ops.AND), differing)))
    return b.op(ops.OR, b.op(ops.FNE, result, 0.0), all_of(b, tests))


def decided(w: Widener, choice: Choice, vectors: ValueMap, when: Value) -> ValueMap:
    """Find the lane whose choice the scalar loop would have kept. `when` has the iteration that made each, or -1.

    It has the best key. Among equals it is the latest, unless the test is strict and so keeps the earliest. A lane
    that never chose has the key from before the loop, which is then either a NaN in all lanes, or in none.
    """
    key, test = choice.key, choice.test
    vectors = {param: vectors[param] for param in choice.params}
    while when.type.lanes > 1:
        low, high = ({param: w.op(half, vector) for param, vector in vectors.items()} for half in (ops.LOW, ops.HIGH))
        times = w.op(ops.LOW, when), w.op(ops.HIGH, when)
        wins = w.op(ops.LT, *times[:: -1 if test and STRICT[test.op] is test.op else 1])
        if key and test:
            keys = (low[key], high[key]) if test.args[0] is key else (high[key], low[key])
            better, worse = (w.remasked(w.op(STRICT[test.op], *pair), 64) for pair in (keys, keys[::-1]))
            wins = w.op(ops.OR, better, w.op(ops.AND, w.op(ops.NOT, worse), wins))
        vectors = {p: w.op(ops.SELECT, w.remasked(wins, p.type.bits), high[p], low[p]) for p in vectors}
        when = w.op(ops.SELECT, wins, *times[::-1])
    return vectors
