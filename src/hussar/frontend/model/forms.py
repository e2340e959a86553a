"""What tells the Python objects of one type apart."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hussar.frontend.model.types import Array, OptionalOf, TupleOf, Type


class Form(NamedTuple):
    """A type, and the exact classes that it leaves open."""

    type: Type
    cls: object
    dtype_class: object = None  # of an array; equal dtypes need not be one object, but have one class
    items: tuple[Form, ...] = ()  # of what it holds; for a number or an array, of the several kinds that it joins


def usual_form(type: Type) -> Form:
    """With the classes that boxing gives."""
    if isinstance(type, Array):
        return Form(type, np.ndarray, np.dtype(type.element.name).__class__)
    if isinstance(type, TupleOf):
        return Form(type, type.python_class, items=tuple(map(usual_form, type.items)))
    if isinstance(type, OptionalOf):
        return Form(type, None, items=(usual_form(type.item),))
    return Form(type, type.python_class)
