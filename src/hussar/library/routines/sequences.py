"""Searches and reductions over whatever a `for` loop can take."""

# ruff: noqa: SIM110 (the loops here are what any() and all() compile to)

from __future__ import annotations

import math
from typing import Any

import numpy as np

from hussar.library.routines.primitives import cast_like, count, item_at, magnitude


def in_range(x: Any, start: int, stop: int, step: int) -> bool:
    if not (start <= x < stop if step > 0 else stop < x <= start):
        return False
    distance = cast_like(np.int64(x) - start, np.uint64(0))
    return bool((distance if step > 0 else -distance) % magnitude(step) == 0)


def contains(items: Any, x: Any) -> bool:
    for item in items:
        if item == x:
            return True
    return False


def least(items: Any) -> Any:
    if count(items) == 0:
        raise ValueError("min() iterable argument is empty")
    best = item_at(items, 0)
    for item in items:
        best = min(best, item)
    return best


def greatest(items: Any) -> Any:
    if count(items) == 0:
        raise ValueError("max() iterable argument is empty")
    best = item_at(items, 0)
    for item in items:
        best = max(best, item)
    return best


def total(items: Any, result: Any) -> Any:
    for item in items:
        result = result + item
    return result


def total_of_rows(rows: Any, start: Any) -> Any:
    result = start + (rows[0] if len(rows) else np.zeros(rows.shape[1:], rows.dtype))
    for row in rows[1:]:
        result += row
    return result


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


def compensated_step(partial: float, error: float, x: float) -> tuple[float, float]:
    """Neumaier's summation: the new sum, and all that rounding has lost so far."""
    rounded = partial + x
    return rounded, error + ((partial - rounded) + x if abs(partial) >= abs(x) else (x - rounded) + partial)


def compensated_total(partial: float, error: float) -> float:
    return partial + error if error != 0 and math.isfinite(error) else partial


def combined(function: Any, total: Any, partials: Any, model: Any) -> Any:
    for partial in partials:
        total = function(total, cast_like(partial, model))
    return total


def mapped(function: Any, items: Any) -> Any:
    for item in items:
        yield function(item)


def filtered(function: Any, items: Any) -> Any:
    for item in items:
        if item if function is None else function(item):
            yield item
