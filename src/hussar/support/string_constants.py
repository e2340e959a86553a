"""Decides which string arguments are constants of a specialisation: only those without which it cannot be typed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from hussar.types.core import STR, TupleOf, Type, is_text
from hussar.types.guards import Guard


def at_run_time(forms: Sequence[Guard], constants: frozenset[int] = frozenset()) -> tuple[Guard, ...]:
    """With each string a run-time one, except for those of the given numbers."""
    return _replaced(forms, constants, count())


def _replaced(forms: Sequence[Guard], constants: frozenset[int], numbers: Iterator[int]) -> tuple[Guard, ...]:
    result = []
    for form in forms:
        if isinstance(form.type, TupleOf):
            items = _replaced(form.items, constants, numbers)
            form = form._replace(type=form.type.with_items(tuple([item.type for item in items])), items=items)
        elif is_text(form.type) and next(numbers) not in constants:
            form = form._replace(type=STR)
        result.append(form)
    return tuple(result)


def needed_constants(forms: Sequence[Guard], can_be_typed: Callable[[tuple[Type, ...]], bool]) -> frozenset[int]:
    """For a function that cannot be typed with none."""
    numbers = count()
    _replaced(forms, frozenset(), numbers)
    constants = frozenset(range(next(numbers)))
    for number in sorted(constants) if len(constants) > 1 else ():
        if can_be_typed(tuple([form.type for form in at_run_time(forms, constants - {number})])):
            constants -= {number}
    return constants
