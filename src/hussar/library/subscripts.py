"""Indexing of tuples, and of arrays by integers, and the attributes of arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence

import numpy as np

from hussar.frontend.emitting.conversion import choose
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import ITEM, REGISTRY, NotApplicable
from hussar.frontend.site import Site, holds_union, number_of, pack, value_of
from hussar.frontend.typed import Emit, Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.library.keys import GET_SELECTION, SET_SELECTION, delegate
from hussar.library.numbers.representation import as_element, as_index, is_scalar_for
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.builder import known
from hussar.tensor.graph import Item, Node, Strided
from hussar.types.arrays import Array
from hussar.types.core import INT, NONE, Constant, Number, OptionalOf, Static, TupleOf, Type, Virtual
from hussar.types.declared import EnumOf, declared_by
from hussar.types.encoded import Half, ScalarType, Time
from hussar.types.unions import NumberUnion

_CHECKED = Access("array", bounded=True)
WHOLE_AXIS = pack([Operand(NONE)] * 3, slice)
READ_ONLY = ErrorTemplate(ValueError, ("assignment destination is read-only",))
_OUT_OF_RANGE = ErrorTemplate(IndexError, ("index {0} is out of range for a sequence of length {1}",), (INT, INT))


def _integer_indices(site: Site, type: Array, index: Operand) -> list[Operand] | None:
    """Return the indices as ints, or None if any of them is not an integer."""
    indices = site.items(index) if isinstance(index.type, TupleOf) else [index]
    indices = [site.present(i) if isinstance(i.type, OptionalOf) else i for i in indices]
    indices = [as_index(site, i) if _is_integer_union(i.type) else i for i in indices]
    indices = [as_index(site, i) if isinstance(i.type, EnumOf) else i for i in indices]
    if not all(isinstance(i.type, Number | Constant) and number_of(i).kind != "bool" for i in indices):
        return None
    if len(indices) > type.ndim:
        raise too_many_indices(type)
    return [as_index(site, i) for i in indices]


def _is_integer_union(type: Type) -> bool:
    return isinstance(type, NumberUnion) and all(case.number.kind in ("int", "uint") for case in type.cases)


def too_many_indices(type: Array) -> NotApplicable:
    return NotApplicable(f"The array has {type.ndim} dimension{'s' * (type.ndim != 1)}.")


def out_of_bounds(axis: int) -> ErrorTemplate:
    return ErrorTemplate(IndexError, (f"index {{0}} is out of bounds for axis {axis} with size {{1}}",), (INT, INT))


def checked_index(e: Emitter, array: Node, axis: int, index: Value) -> Value:
    at, length = known(index), known(array.shape[axis])
    if not isinstance(array, Strided) and None not in (at, length) and -length <= at < length:
        return e.word(at % length)  # so that an array in registers can stay there
    return e.checked(ops.INDEX, index, array.shape[axis], out_of_bounds(axis))


def _address(e: Emitter, array: Strided, indices: Sequence[Value]) -> Value:
    """Compute an element's address.

    The largest stride comes first, so that what an inner loop leaves unchanged is one subexpression.
    """
    terms = list(zip(indices, array.strides, strict=False))
    address = array.data
    for index, stride in reversed(terms) if array.layout == "F" else terms:
        address = e.binary(ops.ADD, address, e.binary(ops.MUL, index, stride))
    return address


def part_of(site: Site, container: Operand, type: Array, indices: Sequence[Operand], check: Emit) -> Operand:
    """Return the element or view at indices along the first axes. `check` takes the array, an axis and its index."""
    count = len(indices)

    def emit(e: Emitter, array: Node, *given: Value) -> Item | Node:
        at = [check(e, array, axis, index) for axis, index in enumerate(given)]
        if not isinstance(array, Strided):
            from hussar.tensor import loops, views

            if count == type.ndim:
                return loops.item_at(e, array, at)
            rest = [views.Axis(array.shape[axis], axis) for axis in range(count, type.ndim)]
            return views.view(e, array, [*at, *[e.word(0)] * len(rest)], rest)
        if count == type.ndim:
            return array.element.load(e, _address(e, array, at), _CHECKED._replace(bounded=count > 0))
        layout = "C" if array.layout == "C" else "A"
        part = array.moved(array.shape[count:], _address(e, array, at), array.strides[count:], layout)
        part.ranks = array.ranks and array.ranks[count:]
        return part

    if count == type.ndim:
        return site.compute(type.scalar, emit, container, *indices, role=Role.PICKS)
    order = type.order.of_view(range(count, type.ndim))
    part = Array(type.dtype, type.ndim - count, "C" if type.layout == "C" else "A", type.writable, True, order)
    return site.compute(part, emit, container, *indices, role=Role.VIEWS)


@REGISTRY.register(operator.getitem, takes_none=True)
def _get(site: Site, container: Operand, index: Operand, /) -> Operand:
    container = site.present(container)
    type = container.type
    if isinstance(type, Array):
        if (indices := _integer_indices(site, type, index)) is not None:
            return part_of(site, container, type, indices, checked_index)
        return delegate(GET_SELECTION, site, container, index)
    index = site.present(index)
    if isinstance(type, Virtual) and type.maker is np.flatiter:
        return site.apply((operator.getitem, np.flatiter), site.items(container)[2], index)
    if isinstance(type, Static) and declared_by(type.value) is EnumOf:
        from hussar.library.python.enums import by_name

        return by_name(site, type.value, index)
    if isinstance(type, TupleOf) and isinstance(index.type, Virtual) and index.type.maker is slice:
        bounds = site.items(index)
        if not all(b.type == NONE or isinstance(value_of(b), int) for b in bounds) or value_of(bounds[2]) == 0:
            raise NotApplicable("The bounds of a tuple's slice must be constant.")
        return pack(site.items(container)[slice(*map(value_of, bounds))])
    if not (isinstance(type, TupleOf) or (isinstance(type, Virtual) and type.maker in (range, list))):
        raise NotApplicable
    index, count = as_index(site, index), site.apply(len, container)
    at, length = value_of(index), value_of(count)
    if length is not None and (length == 0 or (at is not None and not -length <= at < length)):
        site.fail(_OUT_OF_RANGE, index, count)
    if at is not None and length is not None:
        return site.apply(ITEM, container, constant(at % length))
    wrapped = site.compute(INT, lambda e, i, n: e.checked(ops.INDEX, i, n, _OUT_OF_RANGE), index, count)
    return site.apply(ITEM, container, wrapped)


def tuple_item(site: Site, container: Operand, type: TupleOf, k: Operand) -> Operand:
    """Take the kth item of a tuple, for a k that is known to be in range."""
    if value_of(k) is not None:
        return site.items(container)[int(value_of(k))]
    if type.is_table:
        from hussar.library.constant_tables import table_item

        if item := table_item(site, type, k):
            return item
    joined = site.join(type.items, "an item of this tuple", exactly=True)
    return site.compute(joined, lambda e, items, k: choose(e, k, items, type.items, joined), container, k)


def require_writable(site: Site, type: Array) -> None:
    if type.writable is None:
        raise NotApplicable("This array is read-only on some paths. Store through a name that is always writable.")
    if not type.writable:
        site.fail(READ_ONLY)


def check_writable(site: Site, array: Operand) -> None:
    """Raise where the array is read-only. Unlike `require_writable`, this can ask at run time."""
    type = array_type(array)
    if type.writable is None:
        site.compute(TupleOf(()), lambda e, array: e.require(array.writable, READ_ONLY) or (), array)
    else:
        require_writable(site, type)


@REGISTRY.register(operator.setitem, takes_none=True)
def _set(site: Site, container: Operand, index: Operand, value: Operand, /) -> Operand:
    if isinstance(value.type, OptionalOf) and holds_union(value.type.item):
        return site.apply(operator.setitem, container, index, site.present(value))
    container, value = site.present(container), site.present(value)
    type = container.type
    if isinstance(type, Virtual) and type.maker is np.flatiter:
        return site.apply((operator.setitem, np.flatiter), site.items(container)[2], index, value)
    if not isinstance(type, Array):
        raise NotApplicable("Only an array's elements can be assigned.")
    indices = _integer_indices(site, type, index)
    check_writable(site, container)
    if indices is None or len(indices) < type.ndim or not is_scalar_for(value, type.scalar):
        return delegate(SET_SELECTION, site, container, index, value)

    def locate(e: Emitter, array: Strided, *given: Value) -> Value:
        return _address(e, array, [checked_index(e, array, axis, index) for axis, index in enumerate(given)])

    address = site.compute(INT, locate, container, *indices)
    # NumPy stores its own scalars in signed arrays by way of a Python int, and casts them for all others.
    item = as_element(site, value, type.scalar, type.scalar.kind != "int")
    return site.store(lambda e, array, *rest: array.element.store(e, *rest, _CHECKED), container, address, item)


def array_type(operand: Operand) -> Array:
    if not isinstance(operand.type, Array):
        raise NotApplicable
    return operand.type


def _element(operand: Operand) -> ScalarType:
    """Return the element type of an array or of a NumPy scalar."""
    if isinstance(operand.type, Time | Half):
        return operand.type
    number = operand.type.scalar if isinstance(operand.type, Array) else number_of(operand)
    if number.python:
        raise NotApplicable
    return number


@REGISTRY.register(".shape")
def _shape(site: Site, array: Operand) -> Operand:
    return site.compute(
        TupleOf((INT,) * array_type(array).ndim), lambda e, array: array.shape, array, role=Role.MEASURES
    )


@REGISTRY.register(".ndim")
def _ndim(site: Site, array: Operand) -> Operand:
    return constant(array_type(array).ndim)


@REGISTRY.register(".size")
def _size(site: Site, array: Operand) -> Operand:
    if not array_type(array).ndim:
        return constant(1)
    return site.compute(INT, lambda e, array: e.product(array.shape), array, role=Role.MEASURES)


@REGISTRY.register(".itemsize")
def _itemsize(site: Site, x: Operand) -> Operand:
    return constant(_element(x).bits // 8)


@REGISTRY.register(".nbytes")
def _nbytes(site: Site, array: Operand) -> Operand:
    return site.apply(operator.mul, _size(site, array), _itemsize(site, array))


@REGISTRY.register(".dtype")
def _dtype(site: Site, x: Operand) -> Operand:
    return Operand(Static(np.dtype(_element(x).name)))


@REGISTRY.register(".strides")
def _strides(site: Site, array: Operand) -> Operand:
    type = array_type(array)

    def emit(e: Emitter, array: Strided) -> tuple[Value, ...]:
        if type.view is not False:
            return array.strides
        empty = e.fold(ops.EQ, e.product(array.shape), 0)  # NumPy makes an empty array with strides of 0
        return tuple([e.pick(empty, 0, stride) for stride in array.strides])

    return site.compute(TupleOf((INT,) * type.ndim), emit, array)


@REGISTRY.register(slice, takes_none=True)
def _slice(site: Site, *bounds: Operand) -> Operand:
    if not 1 <= len(bounds) <= 3:
        raise NotApplicable
    none = Operand(NONE)
    if len(bounds) == 1:
        return pack([none, bounds[0], none], slice)
    return pack([*bounds, none][:3], slice)
