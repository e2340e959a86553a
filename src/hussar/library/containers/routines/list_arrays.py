"""Arrays made from lists."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.library.primitives import primitive
from hussar.types.arrays import Array
from hussar.types.containers import ListOf
from hussar.types.core import TupleOf, Type


def _rank(type: Type | None) -> int:
    if isinstance(type, ListOf | TupleOf):
        return 1 + _rank(type.items[0] if type.items else None)
    return type.ndim if isinstance(type, Array) else 0


@primitive
def no_lengths(site: Site, items: Operand) -> Operand:
    return pack([constant(0)] * (_rank(items.type) - 1))


def array_of(items: Any, dtype: Any) -> Any:
    """Make an array of a list. If the list is empty and its items would have axes, those axes have length 0."""
    if len(items) == 0:
        result = np.empty((0, *no_lengths(items)), dtype)
    else:
        result = np.empty((len(items), *np.shape(items[0])), dtype)
    for k, item in enumerate(items):
        if result.ndim == 1:
            result[k] = item
        else:
            row = np.asarray(item, dtype)
            if row.shape != result.shape[1:]:
                raise ValueError("setting an array element with a sequence: the parts differ in length")
            result[k] = row
    return result
