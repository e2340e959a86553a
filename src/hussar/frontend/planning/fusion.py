"""Decides where each array expression is computed: in the loops that read it, or where it is written.

Putting it off cannot be seen as long as no array is stored to in between, since an element never raises. It is worth
it if the readers are in the same loop of the user's, and there is one of them or the expression is cheap. The steps are
in the order of the source, so those on any path from a definition to a use in the same loop stand between the two.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum

from hussar.frontend import typed
from hussar.frontend.typed import Gives, Needs, Operand, Role, Specialisation, Step
from hussar.types.arrays import Array

CHEAP = 3  # operations on an element that may be repeated for each reader
MOST_FUSED = 48  # operations in one loop, so that it can still be vectorised
_SEVERAL = object()
_LAZY = (Gives.DEFERRED, Gives.VIEW)


class Fate(Enum):
    FUSED = "computed by its readers"
    EVALUATED = "computed where it is written, and then only read: it may stay in registers"
    STORED = "computed where it is written, into memory"


class _Demand:
    """What the uses of an array have in common."""

    def __init__(self) -> None:
        self.memory = False
        self.place: object = None
        self.reader: object = None

    def add(self, place: object, reader: object) -> None:
        if reader is not None:
            self.place = place if self.place in (None, place) else _SEVERAL
            self.reader = reader if self.reader in (None, reader) else _SEVERAL


def fates(steps: Sequence[Step], stores: Callable[[Specialisation], bool]) -> dict[Operand, Fate]:
    """Decide the fate of each deferred result. `stores` says whether a callee may store to an array."""
    places, weights = _places(steps, stores), _weights(steps)
    demands: dict[Operand, _Demand] = {}
    decided: dict[Operand, Fate] = {}
    for number in reversed(range(len(steps))):
        step = steps[number]
        role = step.role if isinstance(step, typed.Compute) else Role.PLAIN
        memory, place = role.needs is Needs.MEMORY, places[number]
        reader: object = None if role.needs is Needs.SHAPE else number
        if isinstance(step, typed.Compute) and role.gives in _LAZY:
            own = demands.pop(step.result, _Demand())
            if role.gives is Gives.VIEW:  # each view is another reading of its source
                memory, place = own.memory, own.place
                reader = own.reader if own.reader in (None, _SEVERAL) else (own.reader, number)
            else:
                decided[step.result] = fate = _fate(own, place, weights[step.result])
                reader = own.reader if fate is Fate.FUSED else number
        for operand in arrays_in(typed.operands_of(step)):
            demand = demands.setdefault(operand, _Demand())
            demand.memory |= memory
            demand.add(place, reader)
    return decided


def _fate(demand: _Demand, place: object, weight: int) -> Fate:
    if demand.memory:
        return Fate.STORED
    in_reach = demand.place in (None, place) and weight <= MOST_FUSED
    return Fate.FUSED if in_reach and (demand.reader is not _SEVERAL or weight <= CHEAP) else Fate.EVALUATED


def arrays_in(operands: Sequence[Operand]) -> list[Operand]:
    return [operand for operand in typed.flattened(operands) if isinstance(operand.type, Array)]


def _places(steps: Sequence[Step], stores: Callable[[Specialisation], bool]) -> list[object]:
    """List for each step its innermost loop, and how many steps before it may store."""
    starts = {step: number for number, step in enumerate(steps) if isinstance(step, typed.Label)}
    ends = {step.target: n for n, step in enumerate(steps) if isinstance(step, typed.Goto) and starts[step.target] < n}
    places: list[object] = []
    loops, stored = [len(steps)], 0
    for number, step in enumerate(steps):
        if isinstance(step, typed.Label) and step in ends:
            loops.append(ends[step])
        places.append((loops[-1], stored))
        if isinstance(step, typed.Call):
            stored += stores(step.callee)
        elif isinstance(step, typed.Compute):
            stored += step.stores
        if number == loops[-1]:
            loops.pop()
    return places


def _weights(steps: Sequence[Step]) -> dict[Operand, int]:
    """Estimate the work for one element of each expression, were all of its parts fused into it."""
    weights: dict[Operand, int] = {}
    for step in steps:
        if isinstance(step, typed.Compute) and step.role.gives in _LAZY:
            inputs = [weights.get(operand, 0) for operand in set(arrays_in(step.operands))]
            weights[step.result] = step.cost + sum(weight for weight in inputs if weight <= MOST_FUSED)
    return weights
