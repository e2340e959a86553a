"""Draws from sequences: `random.choice`, `choices`, `sample` and `shuffle`, and NumPy's shuffle of a list.

A sequence never goes to Python, which would see a copy of it. Only positions are drawn, in the order and from the
ranges that Python draws them, so the stream is the same. Compiled code takes the items at those positions.

`sample` and `choices` fill a list that the caller makes, so that the list of each call has an item type of its own.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.library.numpy.support import routine
from hussar.library.primitives import primitive
from hussar.library.python.calls import call_python
from hussar.library.random.python_draws import python_draw
from hussar.support.callees import sample_and_discard
from hussar.support.error_templates import ErrorTemplate
from hussar.types.core import NONE, Compound, Number, OptionalOf, TupleOf, Type

_NO_SEQUENCE = ErrorTemplate(TypeError, ("Population must be a sequence.  For dicts or sets, use sorted(d).",))
_POOL = 21  # `random.sample` keeps a pool of what is left if the population is no larger than this, or than its set
_SMALL_SET = 5  # items that fit in a set without a table of its own


@primitive
def _below(site: Site, generator: Operand, limit: Operand) -> Operand:
    drawn = python_draw(site, "randrange", generator, [limit])
    assert drawn
    return drawn


@primitive
def _unit(site: Site, generator: Operand) -> Operand:
    drawn = python_draw(site, "random", generator, [])
    assert drawn
    return drawn


@primitive
def _require_one_type(site: Site, population: Operand) -> Operand:
    """Refuse a tuple whose numbers would have to be converted to give its items one type."""
    if isinstance(population.type, TupleOf):
        if len({_numbers_in(item.widened()) for item in population.type.items if item != NONE}) > 1:
            raise NotApplicable("The items of this tuple differ in type. Give them one type.")
    return Operand(NONE)


def _numbers_in(type: Type) -> tuple[Number, ...]:
    if isinstance(type, Compound):
        return tuple([number for item in type.items for number in _numbers_in(item)])
    if isinstance(type, OptionalOf):
        return _numbers_in(type.item)
    return (type,) if isinstance(type, Number) else ()


@primitive
def _require_sequence(site: Site, population: Operand) -> Operand:
    if not issubclass(site.present(population).type.python_class or object, Sequence):
        site.fail(_NO_SEQUENCE)
    return Operand(NONE)


@primitive
def _sample_of_nothing(site: Site, length: Operand, k: Operand, total: Operand) -> Operand:
    """Leave counts whose total is not positive to Python. Whether they raise depends on its version."""
    return call_python(site, sample_and_discard, [length, k, total], {}, NONE)


@routine()
def choice(generator: Any, /, seq: Any) -> Any:
    _require_one_type(seq)
    if len(seq) == 0:
        raise IndexError("Cannot choose from an empty sequence")
    return seq[_below(generator, len(seq))]


@routine()
def shuffle(generator: Any, /, x: Any) -> None:
    for i in range(len(x) - 1, 0, -1):
        j = _below(generator, i + 1)
        x[i], x[j] = x[j], x[i]


@routine()
def rearrange(items: Any, order: Any) -> None:
    """Put the item from position `order[k]` at position k."""
    before = items.copy()
    for k in range(len(before)):
        items[k] = before[order[k]]


def _running_totals(terms: Any) -> Any:
    totals: list[Any] = []
    for term in terms:
        totals.append(totals[-1] + term if len(totals) else term)
    return totals


def _bisect(totals: Any, x: Any, high: int) -> int:
    """Return the first position below `high` whose total exceeds x, or else `high`."""
    low = 0
    while low < high:
        middle = (low + high) >> 1
        if x < totals[middle]:
            high = middle
        else:
            low = middle + 1
    return low


def _distinct_positions(generator: Any, length: int, k: int) -> Any:
    if not 0 <= k <= length:
        raise ValueError("Sample larger than population or is negative")
    table = 0
    if k > _SMALL_SET:
        table = 4
        while table < 3 * k:
            table *= 4
    positions = np.empty(k, np.int64)
    if length <= _POOL + table:
        pool = np.arange(length)
        for i in range(k):
            j = _below(generator, length - i)
            positions[i] = pool[j]
            pool[j] = pool[length - i - 1]
        return positions
    taken: set[int] = set()
    while len(taken) < k:
        j = _below(generator, length)
        positions[len(taken)] = j
        taken.add(j)
    return positions


@routine()
def sample(generator: Any, picked: Any, /, population: Any, k: Any, *, counts: Any = None) -> None:
    _require_sequence(population)
    _require_one_type(population)
    length = len(population)
    if counts is None:
        for j in _distinct_positions(generator, length, operator.index(k)):
            picked.append(population[int(j)])
        return
    totals = _running_totals(counts)
    if len(totals) != length:
        raise ValueError("The number of counts does not match the population")
    total = 0
    if length:
        if not isinstance(totals[-1], int):
            raise TypeError("Counts must be integers")
        total = int(totals[-1])
    if total <= 0:
        _sample_of_nothing(length, k, total)
    for j in _distinct_positions(generator, total, operator.index(k)):
        picked.append(population[_bisect(totals, j, length - 1)])


def _weighted(generator: Any, picked: Any, population: Any, totals: Any, k: Any) -> None:
    if len(totals) != len(population):
        raise ValueError("The number of weights does not match the population")
    total = totals[-1] + 0.0
    if total <= 0.0:
        raise ValueError("Total of weights must be greater than zero")
    if not math.isfinite(total):
        raise ValueError("Total of weights must be finite")
    for _ in range(k):
        picked.append(population[_bisect(totals, _unit(generator) * total, len(population) - 1)])


@routine()
def choices(
    generator: Any, picked: Any, /, population: Any, weights: Any = None, *, cum_weights: Any = None, k: Any = 1
) -> None:
    _require_one_type(population)
    if cum_weights is not None:
        if weights is not None:
            raise TypeError("Cannot specify both weights and cumulative weights")
        _weighted(generator, picked, population, cum_weights, k)
    elif weights is not None:
        _weighted(generator, picked, population, _running_totals(weights), k)
    else:
        for _ in range(k):
            picked.append(population[int(_unit(generator) * len(population))])
