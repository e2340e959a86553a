"""What tells the Python objects of one type apart."""

from __future__ import annotations

import numpy as np

from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import OptionalOf, TupleOf, Type, Virtual
from hussar.types.unions import NumberUnion


class Guard(NamedTuple):
    """What an entry tests an argument against: a type, and the exact classes that the type leaves open."""

    type: Type
    cls: object
    dtype_class: object = None  # of an array; equal dtypes need not be one object, but have one class
    items: tuple[Guard, ...] = ()  # of what it holds; for a number or an array, of the several kinds that it joins


def usual_guard(type: Type) -> Guard:
    """Return the guard for a type with the classes that boxing gives."""
    if isinstance(type, Array):
        return Guard(type, np.ndarray, np.dtype(type.dtype.name).__class__)
    if isinstance(type, TupleOf | Virtual):
        return Guard(type, type.python_class, items=tuple(map(usual_guard, type.items)))
    if isinstance(type, OptionalOf):
        return Guard(type, None, items=(usual_guard(type.item),))
    if isinstance(type, NumberUnion):
        return Guard(type, None, items=tuple([usual_guard(case.number) for case in type.cases]))
    return Guard(type, type.python_class)
