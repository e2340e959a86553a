"""Searches and reductions over whatever a `for` loop can take."""

# ruff: noqa: SIM110 (the loops here are what any() and all() compile to)

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np

from hussar.frontend.messages import message_of
from hussar.library.primitives import cast_like, count, gathered, has_class, item_at, keeps_classes, magnitude

NO_LEAST, NO_GREATEST = message_of(min, ()), message_of(max, ())
_COMPENSATES_INTS = sys.version_info >= (3, 14)


def in_range(x: Any, start: int, stop: int, step: int) -> bool:
    if not (start <= x < stop if step > 0 else stop < x <= start):
        return False
    distance = cast_like(np.int64(x) - start, np.uint64(0))
    return bool((distance if step > 0 else -distance) % magnitude(step) == 0)


def inexact_in_range(number: Any, start: int, stop: int, step: int) -> bool:
    x = float(number.real)
    is_whole = number.imag == 0 and -(2.0**63) <= x < 2.0**63 and x == math.floor(x)
    return bool(is_whole) and in_range(int(x), start, stop, step)


def slice_indices(start: Any, stop: Any, step: Any, length: int) -> tuple[int, int, int]:
    stride = 1 if step is None else int(step)
    if length < 0:
        raise ValueError("length should not be negative")
    if stride == 0:
        raise ValueError("slice step cannot be zero")
    low, high = (0, length) if stride > 0 else (-1, length - 1)
    first = (low if stride > 0 else high) if start is None else _clipped(int(start), low, high, length)
    return first, (high if stride > 0 else low) if stop is None else _clipped(int(stop), low, high, length), stride


def _clipped(bound: int, low: int, high: int, length: int) -> int:
    return max(bound + length, low) if bound < 0 else min(bound, high)


def contains(items: Any, x: Any) -> bool:
    for item in items:
        if item == x:
            return True
    return False


@keeps_classes
def least(items: Any) -> Any:
    if count(items) == 0:
        raise ValueError(NO_LEAST)
    best = item_at(items, 0)
    for item in items:
        best = min(best, item)
    return best


@keeps_classes
def greatest(items: Any) -> Any:
    if count(items) == 0:
        raise ValueError(NO_GREATEST)
    best = item_at(items, 0)
    for item in items:
        best = max(best, item)
    return best


@keeps_classes
def total(items: Any, result: Any) -> Any:
    for item in items:
        result = result + item
    return result


def total_of_rows(rows: Any, start: Any) -> Any:
    result = start + (rows[0] if len(rows) else np.zeros(rows.shape[1:], rows.dtype))
    for row in rows[1:]:
        result += row
    return result


@keeps_classes
def product(items: Any, result: Any) -> Any:
    for item in items:
        result = result * item
    return result


def any_true(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_true(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


@keeps_classes
def folded(items: Any, step: Any, stops: bool, value: Any, context: Any) -> Any:
    for item in items:
        value = step(value, item, *context)
        if stops and value:
            break
    return value


def plus(total: Any, item: Any) -> Any:
    return total + item


@keeps_classes
def plus_compensated(state: Any, item: Any) -> Any:
    """Take a step of sum() as from Python 3.12. Compensation lasts while the total is one of Python's floats."""
    total, error = state
    if has_class(total, float):
        if has_class(item, float) or (_COMPENSATES_INTS and (has_class(item, int) or has_class(item, bool))):
            return compensated_step(float(total.real), error, float(item.real))
        if not (has_class(item, int) or has_class(item, bool)):
            return compensated_total(float(total.real), error) + item, 0.0
    return total + item, error


@keeps_classes
def with_error(total: Any, error: float) -> Any:
    """Finish what `plus_compensated` has summed."""
    return compensated_total(float(total.real), error) if has_class(total, float) else total


@keeps_classes
def related(relation: Any, x: Any, y: Any) -> Any:
    """Compare numbers that may be None, by `==` or `!=`."""
    if x is None:
        return relation(None, None) if y is None else relation(None, y)
    return relation(x, None) if y is None else relation(x, y)


def is_true(_: Any, item: Any) -> bool:
    return bool(item)


def is_false(_: Any, item: Any) -> bool:
    return not item


def boxed(_: Any, item: Any) -> Any:
    return (item,)


@keeps_classes
def better(best: Any, item: Any, beats: Any, key: Any) -> Any:
    """Take a step of min() or max(). `best` is None, or the best item so far with its rank."""
    rank = item if key is None else key(item)
    if best is None or beats(rank, best[1]):
        return item, rank
    return best


@keeps_classes
def best(result: Any, complaint: str, default: Any) -> Any:
    """Extract the item from the last result of `better`."""
    if result is not None:
        return result[0]
    if len(default) > 0:
        return default[0]
    raise ValueError(complaint)


@keeps_classes
def first(result: Any, default: Any) -> Any:
    """Extract the item from the result of `boxed`."""
    if result is not None:
        return result[0]
    if len(default) > 0:
        return default[0]
    raise StopIteration


def compensated_step(partial: float, error: float, x: float) -> tuple[float, float]:
    """Take a step of Neumaier's summation. Return the new sum, and all that rounding has lost so far."""
    rounded = partial + x
    return rounded, error + ((partial - rounded) + x if abs(partial) >= abs(x) else (x - rounded) + partial)


def compensated_total(partial: float, error: float) -> float:
    return partial + error if error != 0 and math.isfinite(error) else partial


@keeps_classes
def combined(function: Any, total: Any, partials: Any, type: Any) -> Any:
    for k in range(len(partials[0])):
        total = function(total, gathered(partials, k, type))
    return total


def mapped(function: Any, rows: Any, spread: Any) -> Any:
    for row in rows:
        try:
            result = function(row) if spread is None else function(*row)
        except StopIteration:
            return
        yield result


def filtered(function: Any, items: Any) -> Any:
    for item in items:
        try:
            wanted = item if function is None else function(item)
        except StopIteration:
            return
        if wanted:
            yield item


def iterator(items: Any, place: Any, count: Any, item: Any) -> Any:
    """Yield the items from `place[0]` on, and note there what has been taken. One that has ended stays so."""
    while place[0] < count(items):
        place[0] += 1
        yield item(items, int(place[0]) - 1)
    place[0] = 2**63 - 1


iterator.is_resumable = True  # type: ignore[attr-defined]
