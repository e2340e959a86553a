"""Estimates the work of a parallel loop as it starts: whether threads are worth it, and into how many runs to cut it.

The estimates rest on lengths and bounds alone. So the runs, and with them the rounding, are the same on every machine.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hussar.frontend import typed
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held
from hussar.frontend.typed import Specialisation
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import RUNS
from hussar.tensor.graph import Strided
from hussar.tensor.order import magnitude
from hussar.types.core import INT, Number, TupleOf, Type

STEPS_IN_A_RUN = 8192  # at least, which take about a microsecond
UPDATES_FOR_A_COPY, UPDATES_FOR_AN_ELEMENT = 2048, 4  # that pay for making and merging a private copy
RUNS_FOR_THREADS = 4  # below which the pool is not even asked
_MOST_COPIES, _MOST_BYTES = 64, 1 << 28
_LARGEST = 1 << 40  # at which sizes are capped, so that no sum of them wraps


def steps_in(body: Specialisation, loops: int = 1) -> int | None:
    """Bound the steps of one iteration, if it has no further loop and works on numbers alone."""
    count = 0
    for step in body.steps:
        if isinstance(step, typed.Label) and step.loop:
            loops -= 1
        elif isinstance(step, typed.Call):
            if step.callee in typed.reachable_from(step.callee) or not (inner := steps_in(step.callee, 0)):
                return None
            count += inner
        elif isinstance(step, typed.Compute):
            if step.clobbers or step.role not in (typed.Role.PLAIN, typed.Role.MEASURES, typed.Role.PICKS):
                return None
            count += 1
    return count + 1 if loops >= 0 else None


def _magnitudes(e: Emitter, held: Held, type: Type, with_integers: bool) -> Iterator[Value]:
    if isinstance(held, Strided):
        yield e.product(held.shape)
    elif isinstance(type, TupleOf) and isinstance(held, tuple):
        for pair in zip(held, type.items, strict=True):
            yield from _magnitudes(e, *pair, with_integers)
    elif with_integers and isinstance(type, Number) and isinstance(held, Value) and held.type is INT.ir:
        yield magnitude(e, held)


def size_of(e: Emitter, count: Value, held: Sequence[Held], types: Sequence[Type], with_integers: bool) -> Value:
    """Add up the iterations, the elements of the loop's arrays, and perhaps its ints, any of which may be a bound."""
    total = e.fold(ops.UMIN, count, _LARGEST)
    for each in _magnitudes(e, tuple(held), TupleOf(tuple(types)), with_integers):
        total = e.fold(ops.ADD, total, e.fold(ops.UMIN, each, _LARGEST))
    return total


def in_runs(e: Emitter, count: Value, steps: int, runs: int = 1) -> Value:
    """Return how many times the iterations would fill so many shortest runs."""
    return e.fold(ops.UDIV, count, max(runs * STEPS_IN_A_RUN // steps, 1))


def runs_for(e: Emitter, count: Value, steps: int | None) -> Value:
    """Cut the iterations into runs that are each worth their call."""
    most = e.fold(ops.UMAX, in_runs(e, count, steps), 1) if steps else count
    return e.fold(ops.UMIN, e.fold(ops.UMIN, most, count), RUNS)


def runs_with_copies(e: Emitter, updates: Value, arrays: Sequence[Strided]) -> Value:
    """Return how many runs can have a copy of each array, at a cost that is small beside that of the updates."""
    cost, size = e.word(UPDATES_FOR_A_COPY), e.word(1)
    for array in arrays:
        elements = e.fold(ops.UMIN, e.product(array.shape), _LARGEST)
        cost = e.offset(cost, [elements], [e.word(UPDATES_FOR_AN_ELEMENT)])
        size = e.offset(size, [elements], [e.word(array.element.size)])
    most = e.fold(ops.UMIN, e.fold(ops.UDIV, _MOST_BYTES, size), _MOST_COPIES)
    return e.fold(ops.SMAX, e.fold(ops.UMIN, e.fold(ops.UDIV, updates, cost), most), 1)
