"""Emits a parallel loop: hands ranges of its iterations to the threads, in phases or in runs where it needs those."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.frontend import typed
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.outlining import PerThread
from hussar.frontend.emitting.representation import Held, as_scalar, as_tuple, coerce
from hussar.frontend.parallel import sizes
from hussar.frontend.parallel.copies import Copies
from hussar.frontend.parallel.updates import Combine
from hussar.frontend.typed import Specialisation
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import RUNS, State
from hussar.tensor.graph import Strided, dense
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import NONE, Number, TupleOf, Type
from hussar.types.unions import NumberUnion


class Bounds(NamedTuple):
    """A loop's range, and what the test before it has found."""

    length: Value
    first: Value
    stop: Value
    step: Value
    independent: Value
    pivot: Value
    updates: Value


class Sharing:
    """The emitter of a loop whose body is `piece`, and whose operands have the `types`.

    Each run's totals have the types `results`, and go into arrays of the `numbers`. Each run has its own copy of the
    operands in `copied`, which go by their places. If it `splits`, one iteration must run apart from the others.
    """

    def __init__(
        self,
        piece: Specialisation,
        types: Sequence[Type],
        results: Sequence[Type],
        numbers: Sequence[Number],
        copied: dict[int, tuple[Array, Combine]],
        splits: bool,
    ) -> None:
        self._piece, self._types, self._results = piece, types, results
        self._numbers, self._copied, self._splits = numbers, copied, splits
        self._steps, self._states = sizes.steps_in(piece), _states_in(piece)

    def emit(self, e: Emitter, parts: tuple[Value, ...], *held: Held) -> Held:
        bounds = Bounds(*parts)
        runs = sizes.runs_for(e, bounds.length, self._steps)
        if self._steps:
            size = sizes.in_runs(e, bounds.length, self._steps, sizes.RUNS_FOR_THREADS)
        else:
            size = sizes.size_of(e, bounds.length, held, self._types, with_integers=True)
        size = e.pick(bounds.independent, size, 0)
        if self._splits:
            self._in_phases(e, bounds, held, size)
        elif self._numbers or self._copied:
            return self._in_runs(e, bounds, held, size, runs)
        else:
            e.share_out(bounds.length, size, lambda low, high: self._run(e, bounds, held, low, high), self._states)
        return ()

    def _run(self, e: Emitter, bounds: Bounds, held: Sequence[Held], low: Value, high: Value) -> Held:
        first, step = bounds.first, bounds.step
        end = e.select(e.binary(ops.EQ, high, bounds.length), bounds.stop, e.offset(first, [high], [step]))
        result = e.call_function(self._piece, (e.offset(first, [low], [step]), end, step), *held)
        return coerce(e, result, self._piece.result or NONE, TupleOf(tuple(self._results)))

    def _in_phases(self, e: Emitter, bounds: Bounds, held: Sequence[Held], size: Value) -> None:
        """Run the iterations before the pivot, then the pivot, and then those after it."""
        count, pivot = bounds.length, bounds.pivot

        def one_phase(phase: Value, state: State) -> State:
            before, after = [e.fold(ops.SMAX, e.fold(ops.SMIN, e.fold(ops.ADD, pivot, n), count), 0) for n in (0, 1)]
            is_first, is_last = e.fold(ops.EQ, phase, 0), e.fold(ops.EQ, phase, 2)
            start = e.pick(is_first, 0, e.pick(is_last, after, before))
            length = e.fold(ops.SUB, e.pick(is_first, before, e.pick(is_last, count, after)), start)

            def run(low: Value, high: Value) -> Held:
                return self._run(e, bounds, held, e.fold(ops.ADD, start, low), e.fold(ops.ADD, start, high))

            e.share_out(length, size, run)
            return state

        e.count(e.word(3), (), one_phase)

    def _in_runs(self, e: Emitter, bounds: Bounds, held: Sequence[Held], size: Value, runs: Value) -> Held:
        """Cut the iterations into runs, merge their copies, and return the arrays of their totals."""
        count, copied = bounds.length, self._copied
        targets = {n: x for n in copied if isinstance(x := held[n], Strided)}
        if targets:
            read = sizes.size_of(e, count, [() if n in copied else x for n, x in enumerate(held)], self._types, False)
            most = sizes.runs_with_copies(e, e.fold(ops.SMAX, bounds.updates, read), list(targets.values()))
            runs = e.fold(ops.SMIN, runs, e.pick(bounds.independent, most, 1))
        copies = {n: Copies(e, x, *copied[n], runs) for n, x in targets.items()}
        arrays = [dense(e, storage(n.dtype), [runs], e.slot(RUNS * n.bits // 8), "C", e.word(0)) for n in self._numbers]

        def one_run(k: Value, state: State) -> State:
            own = [copies[n].begin(k) if n in copies else x for n, x in enumerate(held)]
            totals = self._run(e, bounds, own, *e.bounds_of_run(k, runs, count))
            pairs = zip(as_tuple(totals), self._results, strict=True)
            items = [x for each, type in pairs for x in (as_tuple(each) if isinstance(type, NumberUnion) else [each])]
            for array, item in zip(arrays, items, strict=True):
                array.element.store(e, e.offset(array.data, [k], array.strides), as_scalar(item))
            return state

        e.share_out(runs, size, lambda low, high: e.count(high, (), one_run, low), self._states)
        for each in copies.values():
            each.merge()
        return tuple(arrays)


def _states_in(piece: Specialisation) -> list[PerThread]:
    steps = [step for each in (piece, *typed.reachable_from(piece)) for step in each.steps]
    emitters: list[object] = [step.emit for step in steps if isinstance(step, typed.Compute)]
    return sorted({each for each in emitters if isinstance(each, PerThread)}, key=repr)
