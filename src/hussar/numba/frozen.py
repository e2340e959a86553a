"""Globals that Numba reads and Hussar does not: an array is copied when the function is compiled.

So is a tuple of numbers that is too long to have a type for each item, which becomes an array.
"""

from __future__ import annotations

from functools import partial
from hashlib import blake2b
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.registry import Handler
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand
from hussar.numba.refused import Refused
from hussar.numba.registered.registries import is_registered
from hussar.tensor.graph import Strided, dense
from hussar.types import object_layout
from hussar.types.arrays import Array
from hussar.types.core import MAX_TUPLE_ITEMS
from hussar.types.typeof import typeof

_COPIES: WeakValueDictionary[object, np.ndarray[Any, Any]] = WeakValueDictionary()  # equal arrays share one


def reader_of(value: object) -> Handler | None:
    if isinstance(value, Refused):
        return value
    if is_registered(value):
        from hussar.numba.registered.lowering import frozen

        return partial(frozen, value)
    if isinstance(value, np.ndarray):
        return partial(_array, value)
    if type(value) is tuple and len(value) > MAX_TUPLE_ITEMS and _are_numbers(value):
        return partial(_array, np.array(value))
    return partial(_tuple, value) if isinstance(value, tuple) and any(map(reader_of, value)) else None


def _are_numbers(items: tuple[object, ...]) -> bool:
    """Whether all are numbers of one class, which an array holds exactly."""
    cls, *others = set(map(type, items))
    return not others and issubclass(cls, int | float | complex | np.number) and np.array(items).dtype == np.dtype(cls)


def _tuple(value: tuple[object, ...], site: Site) -> Operand:
    items = [site.outside(item, "an item of this tuple") for item in value]
    return pack(items) if type(value) is tuple else site.apply(type(value), *items)


def _array(original: np.ndarray[Any, Any], site: Site) -> Operand:
    copy = np.array(original, order="A")
    copy.flags.writeable = False
    type = typeof(copy)
    assert isinstance(type, Array)
    copy = _COPIES.setdefault((type, copy.shape, blake2b(copy.tobytes("A")).digest()), copy)

    def emit(e: Emitter) -> Strided:
        owner, shape = e.address_of(copy), list(map(e.word, copy.shape))
        return dense(e, storage(type.dtype), shape, e.field(owner, object_layout.ARRAY_DATA), type.layout, owner)

    return site.compute(type, emit)
