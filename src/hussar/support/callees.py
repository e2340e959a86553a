"""Small Python functions that the library has compiled code call."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any

import numpy as np

from hussar.tuples import NamedTuple
from hussar.types.core import Type


class Picker(NamedTuple):
    """Gives an item of what `function` has returned. An error names that function."""

    function: Callable[..., Any]
    item: Type

    def __call__(self, items: list[object], k: int) -> object:
        return items[k]


def positions_in_order(keys: list[Any], reverse: bool) -> Any:
    """Return the permutation by which this Python sorts the keys."""
    return np.array(sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse), np.int64)


def sample_and_discard(length: int, k: int, total: int) -> None:
    """Raise whatever this Python's `random.sample` raises for such counts."""
    random.sample(range(length), k, counts=[total] * length)
