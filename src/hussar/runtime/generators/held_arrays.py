"""Guards the arrays that a suspended generator holds, whose addresses and shapes are copied into its state.

Python may resize or reshape one between two steps. That is noticed before the next step, which raises instead of
running. An array whose memory compiled code counts must not move at all, as its block is linked into the arena: a
weak reference to it makes NumPy refuse to resize it, even with `refcheck=False`.
"""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from hussar.library.memory.heap import OBJECT
from hussar.types import object_layout
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import Compound, OptionalOf, Type

_Array = np.ndarray[Any, Any]
_Fields = ctypes.c_char * (object_layout.ARRAY_FLAGS + 4 - object_layout.ARRAY_DATA)


def array_owners(type: Type, start: int = 0) -> Iterator[int]:
    """Yield the index of each part of the type that is the owner of an array."""
    if isinstance(type, Array):
        yield start + len(type.parts) - 1
    elif isinstance(type, OptionalOf):
        yield from array_owners(type.item, start + 1)
    elif isinstance(type, Compound):
        for item in type.items:
            yield from array_owners(item, start)
            start += len(item.parts)


def hides_arrays(type: Type | None, in_container: bool = False) -> bool:
    """Return whether the type has arrays in containers, where they would take too long to find at each step."""
    if isinstance(type, OptionalOf):
        return hides_arrays(type.item, in_container)
    if isinstance(type, Compound | Container):
        return any(hides_arrays(item, in_container or isinstance(type, Container)) for item in type.items)
    if table := getattr(type, "table", None):  # of a view of a dict
        return hides_arrays(table)
    return in_container and isinstance(type, Array)


def arrays_in(value: object) -> Iterator[_Array]:
    """Yield the arrays in a value, and the arrays that they are views of."""
    if isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(item)
    while isinstance(value, np.ndarray | np.void):
        if isinstance(value, np.ndarray):
            yield value
        value = value.base


def _word(address: int) -> int:
    return ctypes.c_int64.from_address(address).value


def _object_of(owner: int) -> object:
    """Return the Python object that an owner is or holds, or None."""
    address = _word(owner - 1 + OBJECT) if owner & 1 else owner
    return ctypes.cast(address, ctypes.py_object).value if address and _word(address + object_layout.TYPE) else None


class HeldArrays:
    def __init__(self) -> None:
        self._owners: Sequence[int] = ()
        self._facts: list[tuple[_Array, Any, object]] = []
        self._pins: list[object] = []
        self._lasting_pins: weakref.WeakValueDictionary[int, _Array] = weakref.WeakValueDictionary()

    def hold(self, owners: Sequence[int], others: Iterable[object] = ()) -> None:
        """Record the address, shape and strides of the arrays with these owners, and of the arrays in `others`."""
        if owners == self._owners and not others:  # which are all borrowed objects
            return
        objects = [_object_of(owner) for owner in owners]
        counted = [each for owner, each in zip(owners, objects, strict=True) if owner & 1]
        self._owners = () if counted else owners
        self._pins = [weakref.ref(each) for each in counted if isinstance(each, np.ndarray)]
        self._facts = []
        for array in arrays_in([*objects, *others]):
            fields = _Fields.from_address(id(array) + object_layout.ARRAY_DATA)
            self._facts.append((array, fields, (fields.raw, array.shape, array.strides)))

    def pin(self, value: object) -> None:
        """Keep the arrays in the value from moving, for as long as this object lives."""
        self._lasting_pins.update({id(array): array for array in arrays_in(value)})

    def check(self) -> None:
        for array, fields, facts in self._facts:
            if (fields.raw, array.shape, array.strides) != facts:
                problem = "an array that a compiled generator holds has changed its size, shape, dtype or flags"
                raise RuntimeError(f"{problem}. Give the generator a copy, or make a new generator after the change")
