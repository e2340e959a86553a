"""Numba's `isinstance` and `is`, which go by its types: an int is an int64, and numbers are their values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from hussar.frontend.declarations import type_objects
from hussar.frontend.declarations.type_mapping import from_frontend
from hussar.frontend.site import Site, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.numba.casts import numba_type
from hussar.numba.scalars import python_number
from hussar.types.core import BOOL, NONE, Constant, Number, OptionalOf, Static, TupleOf, Type
from hussar.types.pointers import Pointer


def _leaves(named: Type) -> list[Type]:
    return [leaf for item in named.items for leaf in _leaves(item)] if isinstance(named, TupleOf) else [named]


def _is_type_object(value: object) -> bool:
    return isinstance(value, type_objects.Type) or (isinstance(value, type) and issubclass(value, type_objects.Type))


def _matches(kind: Type, named: Any) -> bool | None:
    """Return whether a value of the type is an instance, or None if that is as in Python."""
    if _is_type_object(named):
        own = from_frontend(kind)
        return own == named if isinstance(named, type_objects.Type) else isinstance(own, named)
    if isinstance(kind, Number | Constant) and isinstance(named, type):
        number = numba_type(Operand(kind))
        if named in (bool, int, float, complex):
            return python_number(number).scalar_class is named
        if issubclass(named, np.generic):
            return issubclass(number.scalar_class, named)
    return None


def is_instance(site: Site, x: Operand, named: Operand, /) -> Operand:
    leaves = _leaves(named.type)
    found = {leaf: _matches(x.type.non_optional, leaf.value) if isinstance(leaf, Static) else None for leaf in leaves}
    others = pack([Operand(leaf) for leaf, verdict in found.items() if verdict is None])
    if not any(found.values()):
        return site.apply(isinstance, x, others)
    if isinstance(x.type, OptionalOf) and not value_of(site.apply(isinstance, Operand(NONE), others)):
        return site.is_there(x)
    return constant(True)


def identical(key: Callable[..., Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    """Compare numbers of one type by value, and pointers by address."""
    is_same = key is operator.is_
    if isinstance(x.type, Pointer) and x.type == y.type:
        return site.compute(BOOL, lambda e, x, y: e.binary(ops.EQ if is_same else ops.NE, x[0], y[0]), x, y)
    if not all(isinstance(each.type, Number | Constant) for each in (x, y)):
        return site.apply(key, x, y)
    if numba_type(x) is not numba_type(y):
        return constant(not is_same)
    return site.apply(operator.eq if is_same else operator.ne, x, y)
