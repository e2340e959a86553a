"""Decides which string arguments are constants of a specialisation: only those without which it cannot be typed.

Numba's `literally` has ints treated in the same way.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from hussar.types.core import INT, STR, Constant, TupleOf, Type, is_text
from hussar.types.guards import Guard
from hussar.types.modelled import Modelled


def as_literal(guard: Guard, value: Any) -> Guard:
    """Give an int the type of a constant, as a string has at first."""
    return guard._replace(type=Constant(INT, value)) if guard.type is INT else guard


def at_run_time(guards: Sequence[Guard], constants: frozenset[int] = frozenset()) -> tuple[Guard, ...]:
    """Make each string in the guards a run-time value, except those whose numbers are in `constants`."""
    return _replaced(guards, constants, count())


def _replaced(guards: Sequence[Guard], constants: frozenset[int], numbers: Iterator[int]) -> tuple[Guard, ...]:
    result = []
    for guard in guards:
        if isinstance(guard.type, TupleOf | Modelled):
            items = _replaced(guard.items, constants, numbers)
            guard = guard._replace(type=guard.type.with_items(tuple([item.type for item in items])), items=items)
        elif is_text(guard.type) and next(numbers) not in constants:
            guard = guard._replace(type=STR)
        elif isinstance(guard.type, Constant) and next(numbers) not in constants:
            guard = guard._replace(type=INT)
        result.append(guard)
    return tuple(result)


def needed_constants(guards: Sequence[Guard], can_be_typed: Callable[[tuple[Type, ...]], bool]) -> frozenset[int]:
    """Return the numbers of the strings that must be constants. At least one must be."""
    numbers = count()
    _replaced(guards, frozenset(), numbers)
    constants = frozenset(range(next(numbers)))
    if len(constants) == 1:
        return constants
    for number in sorted(constants):
        if can_be_typed(tuple([guard.type for guard in at_run_time(guards, constants - {number})])):
            constants -= {number}
    return constants
