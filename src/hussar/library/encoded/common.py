"""What the handlers of dates, half floats and fixed-width strings share.

A handler sees each operation that has such a scalar, or an array of them, among its operands. It passes on those that
only move or measure elements, and the element-wise ones on arrays, which come back to it one element at a time.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hussar.frontend.emitting.objects import byte_order
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand
from hussar.library.numbers.numpy_functions import OPERATORS
from hussar.library.numbers.representation import as_element
from hussar.types.arrays import Array, scalar_of
from hussar.types.core import INT, NONE, OptionalOf
from hussar.types.encoded import Encoded, ScalarType
from hussar.types.semantics import fits

UFUNCS: dict[object, np.ufunc] = {key: ufunc for ufunc, key in OPERATORS.items()}
RELATIONS = {UFUNCS[key]: key for key in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)}


def wrapped(type: Encoded, word: Operand) -> Operand:
    """Make a value of a type that has one word."""
    return Operand(type.with_items((word.type,)), [word])


def word_of(site: Site, x: Operand) -> Operand:
    return site.items(x)[0]


def encoded_type(x: Operand) -> Encoded:
    assert isinstance(x.type, Encoded)
    return x.type


def known_value(type: Encoded, value: object) -> Operand:
    """Make the constant that NumPy converts the value to."""
    try:
        with np.errstate(all="ignore"):
            return Operand(type.holding(value, byte_order()))
    except (TypeError, ValueError, OverflowError) as error:
        raise NotApplicable(str(error)) from None


def has_arrays(operands: Sequence[Operand]) -> bool:
    return any(isinstance(x.type.non_optional, Array) for x in operands)


def may_be_none(operands: Sequence[Operand]) -> bool:
    return any(x.type == NONE or isinstance(x.type, OptionalOf) for x in operands)


def in_loop_of(site: Site, ufunc: np.ufunc, operands: Sequence[Operand]) -> tuple[list[Operand], list[ScalarType]]:
    """Convert the operands for the loop that NumPy chooses for them. Return them, and the types of its results."""

    def dtype(x: Operand) -> Any:
        if isinstance(x.type, Encoded):
            return np.dtype(x.type.name)
        number = number_of(x)
        if number is INT and not fits(value_of(x) or 0, INT):
            raise NotApplicable("The integer does not fit in 64 bits.")
        return number.scalar_class if number.python and number.kind != "bool" else np.dtype(number.name)

    if len(operands) != ufunc.nin:
        raise NotApplicable(f"It takes {ufunc.nin} value{'s' * (ufunc.nin > 1)}, and no output array.")
    try:
        types = list(map(scalar_of, ufunc.resolve_dtypes((*map(dtype, operands), *[None] * ufunc.nout))))
    except (TypeError, ValueError, OverflowError) as error:
        raise NotApplicable(f"NumPy says: {error}") from None
    return [as_element(site, *pair, wraps=True) for pair in zip(operands, types, strict=False)], types[ufunc.nin :]


def each(site: Site, name: str, function: Callable[[Operand], Operand], x: Operand) -> Operand:
    """Apply a function to a scalar, or to each element of an array."""
    from hussar.library.arrays.kernels import mapped

    return mapped(site, name, function, [x]) if isinstance(x.type, Array) else function(x)


def keys_of(*names: str) -> list[object]:
    """List NumPy's functions of these names, and the methods of arrays that have them too."""
    return [*[getattr(np, name) for name in names], *[f".{name}()" for name in names if hasattr(np.ndarray, name)]]


def clipped(site: Site, a: Operand, a_min: Operand, a_max: Operand) -> Operand:
    for ufunc, bound in ((np.maximum, a_min), (np.minimum, a_max)):
        a = a if bound.type == NONE else site.apply(ufunc, a, bound)
    return a
