"""Indexing of arrays and tuples, and the attributes of arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from hussar.frontend.conversion import cast, choose, converted_constant, keep_imaginary, truth
from hussar.frontend.emitter import ArrayValue, Emitter, Held
from hussar.frontend.program import Reason
from hussar.frontend.registry import ITEM, Refusal
from hussar.frontend.site import Site, number_of, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.frontend.types import INT, NONE, NP_BOOL, Array, Constant, Number, Record, Static, TupleOf, Type
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import I8
from hussar.library import REGISTRY

_ELEMENTS = Access("array", bounded=True)
_READ_ONLY = Reason(ValueError, ("assignment destination is read-only",))
_OUT_OF_RANGE = Reason(IndexError, ("index {0} is out of range for a sequence of length {1}",), (INT, INT))


def as_index(site: Site, operand: Operand) -> Operand:
    """What `operator.index` accepts, as a Python int."""
    number = number_of(operand)
    if number.kind == "float" or number is NP_BOOL:
        raise Refusal("An integer is needed here. Convert with int(), or divide with //.")
    return site.convert(operand, INT)


def _array_indices(site: Site, type: Array, index: Operand) -> list[Operand]:
    indices = [site.present(i) for i in site.items(index)] if isinstance(index.type, TupleOf) else [index]
    if not all(isinstance(i.type, Number | Constant) and number_of(i).kind != "bool" for i in indices):
        raise Refusal("Index with integers, one element or one row at a time.")
    if len(indices) > type.ndim:
        raise Refusal(f"The array has {type.ndim} dimension{'s' * (type.ndim != 1)}.")
    return [as_index(site, i) for i in indices]


def _checked(e: Emitter, array: ArrayValue, indices: Sequence[Value]) -> list[Value]:
    return [e.checked(ops.INDEX, i, array.shape[axis], _out_of_bounds(axis)) for axis, i in enumerate(indices)]


def _out_of_bounds(axis: int) -> Reason:
    return Reason(IndexError, (f"index {{0}} is out of bounds for axis {axis} with size {{1}}",), (INT, INT))


def _address(e: Emitter, array: ArrayValue, type: Array, indices: Sequence[Value]) -> Value:
    """The largest stride comes first, so that what an inner loop leaves unchanged is one subexpression."""
    terms = list(zip(indices, e.strides(array, type), strict=False))
    address = array.data
    for index, stride in reversed(terms) if type.layout == "F" else terms:
        address = e.binary(ops.ADD, address, e.binary(ops.MUL, index, stride))
    return address


def part_type(type: Array, indices: int) -> Type:
    """Of an array indexed on its first axes."""
    if indices == type.ndim:
        return type.element
    return Array(type.element, type.ndim - indices, "C" if type.layout == "C" else "A", type.writable, view=True)


def part_at(e: Emitter, array: ArrayValue, type: Array, indices: Sequence[Value]) -> Held:
    """The element or view at indices that are known to be in bounds."""
    address, count = _address(e, array, type, indices), len(indices)
    if count < type.ndim:
        return ArrayValue(address, array.shape[count:], e.strides(array, type)[count:] * (type.layout != "C"), ())
    return load_element(e, address, type.element)


def load_element(e: Emitter, address: Value, element: Number, access: Access = _ELEMENTS) -> Held:
    if element is NP_BOOL:
        return truth(e, e.load(I8, address, access))
    if element.kind == "complex":
        return tuple(
            [e.load(element.ir, at, access) for at in (address, e.binary(ops.ADD, address, element.bits // 16))]
        )
    return e.load(element.ir, address, access)


def store_element(e: Emitter, address: Value, x: Held, access: Access = _ELEMENTS) -> None:
    if isinstance(x, tuple):
        e.store(address, x[0], access)
        e.store(e.binary(ops.ADD, address, x[0].type.bits // 8), x[1], access)
    else:
        e.store(address, e.convert(ops.ZEXT, I8, x) if x.type.kind == "bool" else x, access)


@REGISTRY.register(operator.getitem)
def _get(site: Site, container: Operand, index: Operand, /) -> Operand:
    type = container.type
    if isinstance(type, Array):
        indices = _array_indices(site, type, index)

        def emit(e: Emitter, array: ArrayValue, *indices: Value) -> Held:
            return part_at(e, array, type, _checked(e, array, indices))

        return site.compute(part_type(type, len(indices)), emit, container, *indices)
    if isinstance(type, TupleOf) and isinstance(index.type, Record) and index.type.maker is slice:
        bounds = site.items(index)
        if not all(b.type == NONE or isinstance(value_of(b), int) for b in bounds) or value_of(bounds[2]) == 0:
            raise Refusal("The bounds of a tuple's slice must be constant.")
        return pack(site.items(container)[slice(*map(value_of, bounds))])
    if not (isinstance(type, TupleOf) or (isinstance(type, Record) and type.maker in (range, list))):
        raise Refusal
    index, count = as_index(site, index), site.apply(len, container)
    at, length = value_of(index), value_of(count)
    if length is not None and (length == 0 or (at is not None and not -length <= at < length)):
        site.fail(_OUT_OF_RANGE, index, count)
    if at is not None and length is not None:
        return site.apply(ITEM, container, constant(at % length))
    wrapped = site.compute(INT, lambda e, i, n: e.checked(ops.INDEX, i, n, _OUT_OF_RANGE), index, count)
    return site.apply(ITEM, container, wrapped)


def tuple_item(site: Site, container: Operand, type: TupleOf, k: Operand) -> Operand:
    """For a k that is known to be in range."""
    if value_of(k) is not None:
        return site.items(container)[int(value_of(k))]
    joined = site.join(type.items, "an item of this tuple")
    return site.compute(joined, lambda e, items, k: choose(e, k, items, type.items, joined), container, k)


def as_element(site: Site, value: Operand, element: Number, wraps: bool) -> Operand:
    """Python's numbers must fit the type. NumPy's are cast as in C if `wraps`, and otherwise must fit too."""
    source = number_of(value)
    keep_imaginary(source, element)
    if source.python or not wraps or source is element:
        return site.convert(value, element)
    if isinstance(value.type, Constant) and (result := converted_constant(value.type, element)):
        return Operand(result)
    return site.compute(element, lambda e, x: cast(e, x, source, element), value)


@REGISTRY.register(operator.setitem)
def _set(site: Site, container: Operand, index: Operand, value: Operand, /) -> Operand:
    type = container.type
    if not isinstance(type, Array):
        raise Refusal("Only an array's elements can be assigned.")
    indices = _array_indices(site, type, index)
    if len(indices) < type.ndim or not isinstance(value.type, Number | Constant):
        raise Refusal("Store one number at a time, with an index for each axis.")
    if type.writable is None:
        raise Refusal("This array is read-only on some paths. Store through a name that is always writable.")
    if not type.writable:
        site.fail(_READ_ONLY)
    address = site.compute(
        INT, lambda e, a, *indices: _address(e, a, type, _checked(e, a, indices)), container, *indices
    )
    # NumPy stores its own scalars in signed arrays by way of a Python int, and casts them for all others.
    return site.compute(NONE, store_element, address, as_element(site, value, type.element, type.element.kind != "int"))


def _array_type(operand: Operand) -> Array:
    if not isinstance(operand.type, Array):
        raise Refusal
    return operand.type


def _element(operand: Operand) -> Number:
    """Of an array or a NumPy scalar."""
    number = operand.type.element if isinstance(operand.type, Array) else number_of(operand)
    if number.python:
        raise Refusal
    return number


@REGISTRY.register(".shape")
def _shape(site: Site, array: Operand) -> Operand:
    return site.compute(TupleOf((INT,) * _array_type(array).ndim), lambda e, array: array.shape, array)


@REGISTRY.register(".ndim")
def _ndim(site: Site, array: Operand) -> Operand:
    return constant(_array_type(array).ndim)


@REGISTRY.register(".size")
def _size(site: Site, array: Operand) -> Operand:
    if not _array_type(array).ndim:
        return constant(1)
    return site.compute(INT, lambda e, array: reduce(partial(e.binary, ops.MUL), array.shape), array)


@REGISTRY.register(".itemsize")
def _itemsize(site: Site, x: Operand) -> Operand:
    return constant(_element(x).bits // 8)


@REGISTRY.register(".nbytes")
def _nbytes(site: Site, array: Operand) -> Operand:
    return site.apply(operator.mul, _size(site, array), _itemsize(site, array))


@REGISTRY.register(".dtype")
def _dtype(site: Site, x: Operand) -> Operand:
    return Operand(Static(np.dtype(_element(x).name)))
