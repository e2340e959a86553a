"""Keeps copies of the arrays that a lifted loop writes, so that it can be started again after an overflow."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextvars import ContextVar
from typing import Any

# Of the loop that this thread runs: by their places, arguments with a copy of each
_saved: ContextVar[dict[int, tuple[Any, Any]]] = ContextVar("saved")


def call_saving(function: Callable[..., Any], arguments: Sequence[Any], places: Iterable[int]) -> Any:
    token = _saved.set({n: (arguments[n], arguments[n].copy(order="K")) for n in places})
    try:
        return function(*arguments)
    finally:
        _saved.reset(token)


def restore(places: Collection[int]) -> bool:
    """Put back these arguments of the call that is running, unless some were not saved."""
    saved = _saved.get({})
    if not saved.keys() >= {*places}:
        return False
    for array, before in map(saved.__getitem__, places):
        array[...] = before
    return True
