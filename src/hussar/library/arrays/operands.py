"""Helpers that read arrays, dtypes, shapes and axes from the operands of whole-array handlers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Scalar
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Emit, Operand, Role
from hussar.library.numbers.representation import as_element, as_index
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Items, Node
from hussar.types.arrays import Array, scalar_of
from hussar.types.core import INT, NONE, UINT64, Constant, Number, Static, TupleOf, text_type
from hussar.types.encoded import Chars, Encoded, ScalarType
from hussar.types.semantics import fits

AxisError: Any = getattr(np, "exceptions", np).AxisError
_RAGGED = ErrorTemplate(ValueError, ("setting an array element with a sequence: the parts differ in length",))


def is_given(operand: Operand | None) -> bool:
    return operand is not None and operand.type != NONE


def new_type(element: ScalarType, ndim: int) -> Array:
    return Array(element.dtype, ndim, "C", True)


def type_of(array: Operand) -> Array:
    assert isinstance(array.type, Array)
    return array.type


def deferred(site: Site, type: Array, emit: Emit, *operands: Operand, cost: int = 1) -> Operand:
    """Record a new array that may be fused. `emit` returns its node, and makes every check that it needs."""
    return site.compute(type, emit, *operands, role=Role.DEFERS, cost=cost)


def check(site: Site, emit: Emit, *operands: Operand) -> None:
    """Record a step that may raise, and that neither reads nor writes any array's elements."""
    site.compute(TupleOf(()), lambda e, *held: emit(e, *held) or (), *operands, role=Role.MEASURES)


def in_memory(site: Site, array: Operand) -> Operand:
    return site.compute(array.type, lambda e, array: array, array)


def numpy_type(x: Operand) -> Number:
    """Return the type of an array's elements, or the type in which NumPy would store a number."""
    if isinstance(x.type, Array):
        return x.type.element
    number = number_of(x)
    large = number is INT and not fits(value_of(x) or 0, INT)
    return UINT64 if large else Number(number.kind, number.bits)


def stored_type(x: Operand) -> ScalarType:
    """Return the same as `numpy_type`, for an operation that takes elements of any kind."""
    if isinstance(x.type, Array):
        return x.type.scalar
    if isinstance(x.type, Static) and text_type(x.type):
        return scalar_of(np.array(x.type.value).dtype)
    if isinstance(x.type, Chars) or text_type(x.type):
        raise NotApplicable("The dtype would depend on the length of the string. Pass a dtype, such as 'U8'.")
    return x.type.dtype.scalar if isinstance(x.type, Encoded) else numpy_type(x)


def common_scalar(site: Site, types: Sequence[ScalarType]) -> ScalarType:
    """Return the same as `common_type`, for elements of any kind. Python's numbers give way to the others."""
    numbers = [type for type in types if isinstance(type, Number)]
    if len(numbers) == len(types):
        return common_type(site, numbers)
    kinds = {type.kind for type in types if isinstance(type, Encoded)}
    if len(kinds) > 1 or (numbers and not kinds <= {"f", "m"}):
        raise NotApplicable("Convert them to one kind of dtype.")
    try:
        given = [type.scalar_class(0) if isinstance(type, Number) and type.python else type.name for type in types]
        return scalar_of(np.result_type(*given))
    except (TypeError, OverflowError) as error:
        raise NotApplicable(str(error)) from None


def common_type(site: Site, numbers: Sequence[Number]) -> Number:
    common = numbers[0]
    for number in sorted(numbers, key=lambda number: number.kind not in ("float", "complex")):
        common = site.semantics.promote(common, number)
    return common


def dtype_of(operand: Operand | None, default: Number) -> Number:
    """Read a dtype of numbers."""
    return any_dtype_of(operand, default).dtype.number if is_given(operand) else default


def any_dtype_of(operand: Operand | None, default: ScalarType) -> ScalarType:
    if operand is None or operand.type == NONE:
        return default
    if not isinstance(operand.type, Static):
        raise NotApplicable("The dtype must be known when the function is compiled.")
    try:
        return scalar_of(np.dtype(operand.type.value))
    except TypeError as error:
        raise NotApplicable(str(error)) from None


def text_of(operand: Operand | None, default: str) -> str:
    if operand is None or operand.type == NONE:
        return default
    if not (isinstance(operand.type, Static) and isinstance(operand.type.value, str)):
        raise NotApplicable("A constant string is needed here.")
    return operand.type.value


def flag_of(site: Site, operand: Operand | None, default: bool = False) -> bool:
    flag = default if operand is None else value_of(site.truth(operand))
    if flag is None:
        raise NotApplicable("This option decides the type of the result, so it must be a constant.")
    return bool(flag)


def integers_of(site: Site, operand: Operand) -> list[Operand]:
    """Read a shape or axes, given as one integer or as a tuple or list of them."""
    operand = site.unwrapped(site.present(operand))
    return [as_index(site, x) for x in (site.items(operand) if isinstance(operand.type, TupleOf) else [operand])]


def constant_axes(site: Site, operand: Operand, ndim: int) -> list[int]:
    axes = []
    for axis in integers_of(site, operand):
        if value_of(axis) is None:
            raise NotApplicable("The axes must be constants here.")
        if not -ndim <= value_of(axis) < ndim:
            site.fail(bad_axis(ndim), axis)
        axes.append(value_of(axis) % ndim)
    if len(set(axes)) < len(axes):
        site.fail(ErrorTemplate(ValueError, ("repeated axis",)))
    return axes


def bad_axis(ndim: int) -> ErrorTemplate:
    return ErrorTemplate(AxisError, (0, (ndim,)), (INT,))


def is_sequence(site: Site, operand: Operand) -> bool:
    return isinstance(site.unwrapped(operand).type, TupleOf)


def as_array(site: Site, operand: Operand, dtype: ScalarType | None = None) -> Operand:
    """Convert a number, or nested tuples and lists, to a new array of any given dtype.

    An array is returned as it is.
    """
    operand = site.present(operand)
    if isinstance(operand.type, Array):
        return operand
    if not _is_item(operand) and not is_sequence(site, operand):
        return _converted(site, site.apply(np.array, operand), dtype)
    shape: list[int] = []
    items: Sequence[Operand] = [operand]
    while items and all(is_sequence(site, x) for x in items):
        rows = [site.items(site.unwrapped(x)) for x in items]
        if len(set(map(len, rows))) > 1:
            site.fail(_RAGGED)
        shape.append(len(rows[0]))
        items = [site.present(x) for row in rows for x in row]
    if not all(map(_is_item, items)):
        return _converted(site, site.apply(np.ascontiguousarray, site.apply(np.stack, operand)), dtype)
    element = dtype or common_scalar(site, list(map(stored_type, items)) or [Number("float", 64)])

    def emit(e: Emitter, *items: Scalar) -> Node:
        return Items(e, storage(element.dtype), list(map(e.word, shape)), items)

    wraps = element.kind != "int" or not shape
    return deferred(
        site, new_type(element, len(shape)), emit, *[as_element(site, x, element, wraps) for x in items], cost=0
    )


def _is_item(x: Operand) -> bool:
    return isinstance(x.type, Number | Constant | Encoded) or text_type(x.type) is not None


def _converted(site: Site, array: Operand, dtype: ScalarType | None) -> Operand:
    return site.apply(".astype()", array, Operand(Static(np.dtype(dtype.name)))) if dtype else array
