"""Structured arrays and their records.

A field is a strided view of the same memory. Whatever moves whole records (indexing, copying, creation) is done to
a view of the bytes, which has one more axis. A store goes field by field, as in NumPy, so that it leaves gaps alone.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.lookup import family_of
from hussar.frontend.reads import Place
from hussar.frontend.registry import ANY_KEY, COUNT, ITEM, REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.library.arrays.operands import as_array, integers_of, is_given, type_of
from hussar.library.subscripts import WHOLE_AXIS, check_writable
from hussar.tensor.graph import Strided, dense_strides
from hussar.types.arrays import Array, Order, scalar_of
from hussar.types.core import NONE, UINT8, Number, Static, TupleOf
from hussar.types.declared import StructuredArray, check_dtype, snapshot
from hussar.types.encoded import ScalarType

_BYTE = Operand(Static(np.dtype(np.uint8)))
_MEASURES = (".shape", ".ndim", ".size", ".strides")
_LIKE = (np.zeros_like, np.empty_like)
_MAKERS = (np.zeros, np.empty, *_LIKE)


@REGISTRY.register((StructuredArray, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    for operand in (*operands, *keywords.values()):
        if isinstance(operand.type, Static) and family_of(operand.type) is StructuredArray:
            _watch_names(site, operand.type.value)
    if key in _MAKERS:
        return _new(site, key, *operands, **keywords)
    if not operands or family_of(operands[0].type) is not StructuredArray or isinstance(operands[0].type, Static):
        return None
    if key in _OPERATIONS and not keywords:
        handler, count = _OPERATIONS[key]
        return handler(site, site.present(operands[0]), *operands[1:]) if len(operands) == count else None
    return _attribute(site, operands[0], key[1:]) if isinstance(key, str) and key[0] == "." else None


def _watch_names(site: Site, dtype: np.dtype[Any]) -> None:
    """Have the function compiled again if Python renames a field."""
    if dtype.names:
        site.read(Place(dtype, "names"))
        for name in dtype.names:
            _watch_names(site, dtype[name].base)


def _type(x: Operand) -> StructuredArray:
    assert isinstance(x.type, StructuredArray)
    return x.type


def _view(site: Site, x: Operand, element: ScalarType, offset: int, inner: Sequence[int], size: int) -> Operand:
    """View the elements at an offset in each record, with further axes of the `inner` lengths over items of `size`."""
    starts = _type(x).starts
    layout = "A" if starts.ndim or size != element.bits // 8 else "C"

    def emit(e: Emitter, held: tuple[Strided]) -> Strided:
        (array,), lengths = held, list(map(e.word, inner))
        strides = [*array.strides, *dense_strides(e, lengths, size, "C")]
        data = e.fold(ops.ADD, array.data, offset)
        return array.moved([*array.shape, *lengths], data, strides, layout, storage(element.dtype))

    order = _with_inner_axes(starts.order, len(inner), starts.order.certain and (starts.order.distinct or not inner))
    return site.compute(Array(element.dtype, len(order.axes), layout, starts.writable, True, order), emit, x)


def _with_inner_axes(order: Order, count: int, certain: bool) -> Order:
    axes = (*order.axes, *range(len(order.axes), len(order.axes) + count))
    return Order(axes, certain, order.distinct)


def _bytes(site: Site, x: Operand, offset: int = 0, size: int | None = None) -> Operand:
    size = _type(x).dtype.itemsize if size is None else size
    return _with_byte_axis(site, _view(site, x, UINT8, offset, [], 1), size)


def _with_byte_axis(site: Site, starts: Operand, size: int) -> Operand:
    """View `size` bytes at each element. Any copy has that axis innermost, even if the other strides are 0."""
    type = type_of(starts)
    layout = "A" if type.ndim else "C"

    def emit(e: Emitter, array: Strided) -> Strided:
        shape, strides = [*array.shape, e.word(size)], [*array.strides, e.word(1)]
        view = array.moved(shape, array.data, strides, layout, storage(UINT8.dtype))
        view.ranks = [*array.strides, e.word(0)]
        return view

    order = _with_inner_axes(type.order, 1, type.order.certain)
    return site.compute(Array(UINT8.dtype, type.ndim + 1, layout, type.writable, True, order), emit, starts)


def _records(site: Site, array: Operand, dtype: np.dtype[Any], cls: type, ndim: int, single: bool = False) -> Operand:
    """View the records that start at the bytes along the first `ndim` axes. If `single`, no axes make one record."""
    source = type_of(array)
    starts = Array(UINT8.dtype, ndim, "A", source.writable, source.view, source.order.of_view(range(ndim)))
    if single and not ndim:
        cls = dtype.type
    elif issubclass(cls, np.void):
        cls = np.ndarray
    type = StructuredArray(dtype, cls, starts)
    return site.compute(type, lambda e, a: (a.moved(a.shape[:ndim], a.data, a.strides[:ndim], "A"),), array)


def _from_bytes(site: Site, array: Operand, like: StructuredArray, single: bool) -> Operand:
    return _records(site, array, like.dtype, like.python_class, type_of(array).ndim - 1, single)


def _name(type: StructuredArray, index: Operand) -> str | None:
    """Return the name of the field that the index selects, or None if it selects records."""
    names = type.dtype.names
    if isinstance(index.type, Static) and index.type.value in type.dtype.fields:  # which has the titles too
        return str(index.type.value)
    if type.is_record and value_of(index) in range(-len(names), len(names)):
        return str(names[value_of(index)])
    if type.is_record or index.type.python_class is str:
        raise NotApplicable(f"A constant must name one of its fields: {', '.join(names)}.")
    return None


def _field(site: Site, x: Operand, name: str) -> Operand:
    """View a field as an array, even if it belongs to a single record."""
    type = _type(x)
    dtype, offset = type.dtype[name], type.dtype.fields[name][1]
    item, shape = dtype.base, dtype.shape
    if not item.names:
        return _view(site, x, scalar_of(item), offset, shape, item.itemsize)
    item = np.dtype((np.record, item)) if type.dtype.type is np.record and not (shape and type.is_record) else item
    starts = _view(site, x, UINT8, offset, shape, item.itemsize)
    return _records(site, starts, item, type.python_class, type_of(starts).ndim, type.is_record)


def _read(site: Site, x: Operand, name: str) -> Operand:
    field = _field(site, x, name)
    if _type(x).is_record and isinstance(field.type, Array) and not field.type.ndim:
        return site.compute(field.type.scalar, lambda e, a: a.element.load(e, a.data), field)
    return field


def _indices(site: Site, index: Operand) -> list[Operand]:
    return [*site.items(index)] if isinstance(index.type, TupleOf) else [index]


def _get(site: Site, x: Operand, index: Operand) -> Operand:
    if (name := _name(_type(x), index)) is not None:
        return _read(site, x, name)
    indices = _indices(site, index)
    selected = _select(site, _bytes(site, x), indices)
    return _from_bytes(site, selected, _type(x), all(i.type != Static(...) for i in indices))


def _select(site: Site, array: Operand, indices: Sequence[Operand]) -> Operand:
    return site.apply(operator.getitem, array, pack([*indices, WHOLE_AXIS]))


def _item(site: Site, x: Operand, k: Operand) -> Operand:
    return _from_bytes(site, site.apply(ITEM, _bytes(site, x), k), _type(x), True)


def _set(site: Site, x: Operand, index: Operand, value: Operand) -> Operand:
    type, value = _type(x), site.present(value)
    check_writable(site, site.items(x)[0])
    if (name := _name(type, index)) is None:
        return _store(site, x, _indices(site, index), value)
    field = _field(site, x, name)
    if isinstance(field.type, StructuredArray):
        return _store(site, field, [], value)
    return site.apply(operator.setitem, field, pack([]), value)


def _store(site: Site, x: Operand, indices: list[Operand], value: Operand) -> Operand:
    """Store in records: from records, from a tuple with an item for each field, or from one number for all fields."""
    dtype, source = _type(x).dtype, value.type
    names, fields = dtype.names, dtype.fields
    if isinstance(source, StructuredArray):
        theirs = source.dtype.names
    items = site.items(value) if isinstance(source, TupleOf) else [value] * len(names)
    if len(theirs if isinstance(source, StructuredArray) else items) != len(names) or isinstance(source, Array):
        raise NotApplicable(f"It takes a number, or records or a tuple of {len(names)} fields.")
    for number, (name, item) in enumerate(zip(names, items, strict=True)):
        own, offset = fields[name][:2]
        axes = len(own.shape)
        if isinstance(source, StructuredArray) and not _is_usable(own) and own == source.dtype[number]:
            item = _bytes(site, value, source.dtype.fields[theirs[number]][1], own.itemsize)
            target, axes = _bytes(site, x, offset, own.itemsize), 1
        else:
            if isinstance(source, StructuredArray) and source.dtype[number].shape != own.shape:
                raise NotApplicable(f"The two differ in the shape of field {name}.")
            item = _read(site, value, theirs[number]) if isinstance(source, StructuredArray) else item
            target = _field(site, x, name)
            if isinstance(source, StructuredArray) and isinstance(item.type, Number):  # a cast, which never raises
                item = item if item.type is getattr(target.type, "scalar", None) else site.apply(np.array, item)
        if isinstance(target.type, StructuredArray):
            _store(site, target, [*indices, *[WHOLE_AXIS] * axes], item)
        else:
            site.apply(operator.setitem, target, pack([*indices, *[WHOLE_AXIS] * axes]), item)
    return Operand(NONE)


def _is_usable(dtype: np.dtype[Any]) -> bool:
    try:
        return bool(dtype.base.names or scalar_of(dtype.base))
    except CompileError:
        return False


def _is_field(site: Site, type: StructuredArray, name: str) -> bool:
    hidden = hasattr(np.void if type.is_record else np.ndarray, name)
    return name in type.dtype.names and (not hidden or (type.is_record and site.semantics.fields_come_first))


def _attribute(site: Site, x: Operand, name: str) -> Operand | None:
    type = _type(x)
    if _is_field(site, type, name):
        return _read(site, x, name)
    if f".{name}" in _MEASURES:
        return site.apply(f".{name}", site.items(x)[0])
    if name == "nbytes":
        return site.apply(".size", _bytes(site, x))
    return {"dtype": Operand(Static(snapshot(type.dtype))), "itemsize": constant(type.dtype.itemsize)}.get(name)


def _set_attribute(site: Site, x: Operand, name: Operand, value: Operand) -> Operand:
    if not (isinstance(name.type, Static) and _is_field(site, _type(x), name.type.value)):
        raise NotApplicable("Only a field can be assigned. Write r['name'] if NumPy has an attribute of its name.")
    return _set(site, x, name, value)


def _length(site: Site, x: Operand) -> Operand:
    return constant(len(_type(x).dtype)) if _type(x).is_record else _count(site, x)


def _count(site: Site, x: Operand) -> Operand:
    return site.apply(COUNT, site.items(x)[0])


def _copy(site: Site, x: Operand) -> Operand:
    return _from_bytes(site, site.apply(".copy()", _bytes(site, x)), _type(x), _type(x).is_record)


def _viewed_as(site: Site, x: Operand, cls: Operand) -> Operand:
    type = _type(x)
    if cls.type != Static(np.recarray) or type.is_record:
        raise NotApplicable("A structured array can be viewed only as np.recarray.")
    return _records(site, _bytes(site, x), np.dtype((np.record, type.dtype)), np.recarray, type.starts.ndim)


def _new(site: Site, key: Any, *operands: Operand, **keywords: Operand) -> Operand | None:
    given = dict(zip(("shape", "dtype", "order"), operands, strict=False)) | keywords
    if "shape" not in given or given.keys() - {"shape", "dtype"} or (key in _LIKE and "shape" in keywords):
        raise NotApplicable("With a structured dtype it takes only the shape or the model, and the dtype.")
    shape, dtype = site.present(given["shape"]), given.get("dtype")
    cls: type = np.recarray if shape.type.python_class is np.recarray else np.ndarray
    if key in _LIKE:
        dtype = dtype if is_given(dtype) else site.apply(".dtype", shape)
        shape = site.items(shape)[0] if isinstance(shape.type, StructuredArray) else as_array(site, shape)
    if not (dtype and isinstance(dtype.type, Static) and family_of(dtype.type) is StructuredArray):
        return site.apply(key, shape, dtype) if dtype and key in _LIKE else None
    check_dtype(dtype.type.value)
    size = dtype.type.value.itemsize
    model = _with_byte_axis(site, shape, size) if key in _LIKE else pack([*integers_of(site, shape), constant(size)])
    array = site.apply(key, model, _BYTE)
    return _records(site, array, dtype.type.value, cls, type_of(array).ndim - 1)


# Each key has a handler, and the number of operands that it takes.
_OPERATIONS: dict[object, tuple[Callable[..., Operand], int]] = {
    operator.getitem: (_get, 2),
    operator.setitem: (_set, 3),
    setattr: (_set_attribute, 3),
    len: (_length, 1),
    COUNT: (_count, 1),
    ITEM: (_item, 2),
    ".copy()": (_copy, 1),
    ".view()": (_viewed_as, 2),
}
