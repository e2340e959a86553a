"""Lists, tuples and the other builtin containers, read and written in place."""

from __future__ import annotations

import array
import operator
from collections import deque
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.emitting.allocating import grow_list, new_list
from hussar.dynamic.emitting.attributes import tuple_item
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.generic import CONTAINERS, generic_call, likely_classes
from hussar.dynamic.emitting.making import Real, Record, boxed, pointers
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.storing import load, store
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number, Virtual
from hussar.dynamic.kinds import LONGEST_TUPLE
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I32
from hussar.tensor.builder import known

_SMALL_ROOM = 64  # items, up to which a list is not worth shrinking
_SIZES: dict[Any, int] = dict.fromkeys((list, tuple, str, bytes, bytearray, deque, array.array, dict), layout.SIZE)
_SIZES |= dict.fromkeys((set, frozenset), layout.SET_USED)


def builtin_base(e: Control, value: Abstract, method: str) -> Any:
    """Return the builtin class from which a value has that method, or None."""
    cls = e.class_of(value)
    base = getattr(e.lookup(cls, method), "__objclass__", None) if cls else None
    return base if cls and base in cls.__mro__ else None


def size_of(e: Control, value: Real, base: Any) -> Value:
    if type(value) is Const and base in (tuple, str, bytes):
        return e.b.word(base.__len__(value.value))
    return e.cached(("size", value), lambda: e.b.field(e.pointer(value), _SIZES[base]))  # type: ignore[no-any-return]


@handles(len)
def length(e: Control, value: Abstract) -> Abstract | None:
    base = builtin_base(e, value, "__len__")
    if base not in _SIZES:
        return None
    if isinstance(value, Const | Boxed):
        return Number(int, size_of(e, value, base))
    return e.constant(len(e.contents(value)[1]) if type(value) is Virtual else 1)


def position(e: Control, index: Value, size: Value) -> Value:
    """Check an index. One that is not a constant is taken to count from the start, until that has proved wrong."""
    b = e.b
    if (known(index) or 0) < 0:
        index = b.fold(ops.ADD, index, size)
    elif known(index) is None and e.step.at.failures:
        index = b.pick(b.op(ops.LT, index, 0), b.op(ops.ADD, index, size), index)
    if ("inside", index, size) not in e.state.loads:
        e.guard(b.fold(ops.ULT, index, size))
        e.state.loads["inside", index, size] = True
    return index


def _item_address(e: Control, items: Real, index: Value) -> Value:
    first = e.cached(("size", items, "items"), lambda: e.b.field(e.pointer(items), layout.LIST_ITEMS))
    return e.b.fold(ops.ADD, first, e.b.fold(ops.MUL, index, 8))


def item(e: Control, items: Real, base: type, index: Value) -> Abstract:
    """Read an item of a list or a tuple, at an index that is known to be inside it."""
    if base is list:
        return load(e, ("list item", items, index), lambda: _item_address(e, items, index))
    if known(index) is not None:
        return tuple_item(e, items, index.aux)
    word = e.b.field(e.b.at(e.pointer(items), layout.TUPLE_ITEMS), e.b.op(ops.MUL, index, 8))
    return Boxed(word, (), type(items) is Const or items.is_stable)  # type: ignore[union-attr]


@handles(operator.getitem)
def _get_item(e: Control, items: Abstract, key: Abstract) -> Abstract | None:
    base = builtin_base(e, items, "__getitem__")
    if base not in (list, tuple):
        return None
    if e.contents(key)[0] is slice:
        return _slice(e, items, base, e.contents(key)[1])
    if (index := e.int_of(key)) is None:
        return None
    parts = e.contents(items)[1]
    if known(index) is not None and -len(parts) <= index.aux < len(parts):
        return parts[index.aux]  # type: ignore[no-any-return]
    (real,) = boxed(e, items)
    index = position(e, index, size_of(e, real, base))
    return (
        None
        if type(real) is Const and base is tuple and (known(index) or 0) >= len(real.value)
        else item(e, real, base, index)
    )


def slice_bounds(e: Control, parts: tuple[Abstract, ...], size: Value) -> tuple[Value, Value] | None:
    """Give the start and the stop of a slice without a step. The stop is not before the start."""
    if any(part is not e.none for part in parts[2:]):
        return None
    b, bounds = e.b, []
    for part, absent in zip(parts[:2], (b.word(0), size), strict=True):
        index = absent if part is e.none else e.int_of(part)
        if index is None:
            return None
        from_end = b.fold(ops.SMAX, b.fold(ops.ADD, index, size), 0)
        bounds.append(
            index if part is e.none else b.pick(b.fold(ops.LT, index, 0), from_end, b.fold(ops.SMIN, index, size))
        )
    return bounds[0], b.fold(ops.SMAX, *bounds)


def _slice(e: Control, items: Abstract, base: type, parts: tuple[Abstract, ...]) -> Abstract | None:
    if not isinstance(items, Const | Boxed) or not (bounds := slice_bounds(e, parts, size_of(e, items, base))):
        return None
    word = e.b.invoke("PyList_GetSlice" if base is list else "PyTuple_GetSlice", *pointers(e, items), *bounds)
    e.check(e.b.op(ops.NE, word, 0))
    return e.new(word, base)


@handles(slice)
def _make_slice(e: Control, start: Abstract, stop: Abstract, step: Abstract | None = None) -> Abstract:
    return e.virtual(slice, start, stop, step or e.none)


@handles(operator.setitem)
def _set_item(e: Control, items: Abstract, key: Abstract, value: Abstract) -> Abstract | None:
    base = builtin_base(e, items, "__setitem__")
    if base is not list or not isinstance(items, Const | Boxed) or (index := e.int_of(key)) is None:
        return None
    value = boxed(e, value)[0] if type(value) is Virtual else value
    place = position(e, index, size_of(e, items, list))
    store(e, ("list item", items, place), lambda: _item_address(e, items, place), value)
    return e.none


def call_for_effect(e: Control, name: str, *args: Abstract) -> Abstract:
    status = e.b.convert(ops.TRUNC, I32, e.b.invoke(name, *pointers(e, *args)))
    e.check(e.b.op(ops.EQ, status, 0))
    return e.none


@handles(list.append)
def _append(e: Control, items: Abstract, value: Abstract) -> Abstract | None:
    if not isinstance(items, Const | Boxed) or not issubclass(e.class_of(items) or object, list):
        return None
    b, (added,) = e.b, boxed(e, value)
    word, size = e.pointer(items), size_of(e, items, list)
    is_full = b.op(ops.LE, b.field(word, layout.LIST_ROOM), size)
    b.when(is_full, lambda: e.check(b.op(ops.NE, grow_list(b, word), 0)), rare=True)
    e.forget("size")
    b.set_field(_item_address(e, items, size), 0, e.take(added))
    b.set_field(word, layout.SIZE, b.op(ops.ADD, size, 1))
    return e.none


@handles(list.pop)
def _pop(e: Control, items: Abstract) -> Abstract | None:
    if not isinstance(items, Const | Boxed) or not issubclass(e.class_of(items) or object, list):
        return None
    b, word = e.b, e.pointer(items)
    last = position(e, b.word(-1), size_of(e, items, list))
    e.keep_alive(only_inert=True)
    popped = b.field(_item_address(e, items, last), 0)

    def shrink() -> list[Value]:
        b.perform("Py_IncRef", popped)
        b.perform("PyList_SetSlice", word, last, b.op(ops.ADD, last, 1), 0)
        return []

    def shorten() -> list[Value]:
        b.set_field(word, layout.SIZE, last)
        return []

    is_roomy = b.op(ops.LT, b.op(ops.ADD, b.op(ops.MUL, last, 2), _SMALL_ROOM), b.field(word, layout.LIST_ROOM))
    b.either(is_roomy, shrink, shorten, rare=True)
    e.forget("size")
    e.forget("list item")
    return e.new(popped)


@handles(do.build_tuple)
def _build_tuple(e: Control, *items: Abstract) -> Abstract:
    """A tuple is made at once if the order in which it releases its items could be seen."""
    classes = [cls for each in items if type(each) is Boxed for cls in likely_classes(e, each)]
    has_finalisers = any(cls and do.lookup(cls, "__del__") is not NULL for cls in classes)
    return boxed(e, e.virtual_tuple(*items))[0] if has_finalisers else e.virtual_tuple(*items)


@handles(tuple.__new__)
def _build_record(e: Control, maker: Abstract, items: Abstract) -> Abstract | None:
    cls, (builder, parts) = e.constant_of(maker), e.contents(items)
    if builder is not do.build_tuple or not isinstance(cls, type) or tuple not in cls.__mro__[1:]:
        return None
    is_plain = not cls.__flags__ & layout.IMMUTABLE and not callable(e.lookup(cls, "__del__"))
    return e.virtual(Record(cls), *parts) if is_plain else None


@handles(do.build_list)
def _build_list(e: Control, *items: Abstract) -> Abstract:
    b, real = e.b, boxed(e, *items)
    word = e.ensure_allocated(new_list(len(items))(b))
    first = b.field(word, layout.LIST_ITEMS)
    for place, each in enumerate(real):
        b.set_field(first, 8 * place, e.take(each))
    return e.new(word, list)


@handles(do.build_dict, do.build_set, named=True)
def _build_table(e: Control, function: Any, *items: Abstract) -> Abstract:
    b, words = e.b, pointers(e, *items)
    is_dict = function is do.build_dict
    table = e.new(
        e.ensure_allocated(b.invoke("PyDict_New") if is_dict else b.invoke("PySet_New", 0)), dict if is_dict else set
    )
    for place in range(0, len(words), 1 + is_dict):
        status = b.invoke("PyDict_SetItem" if is_dict else "PySet_Add", table.word, *words[place : place + 1 + is_dict])
        e.check(b.op(ops.EQ, b.convert(ops.TRUNC, I32, status), 0))
    return table


@handles(do.extend_list)
def _extend(e: Control, target: Abstract, items: Abstract) -> Abstract | None:
    if e.class_of(items) not in (*CONTAINERS, range, str) or type(target) is not Boxed:
        return None
    return generic_call(e, e.constant(list.extend), [e.with_class(target, list), items])


@handles(do.merge_keywords)
def _merge_keywords(e: Control, target: Abstract, items: Abstract, callee: Abstract) -> Abstract | None:
    if e.class_of(items) is not dict or type(target) is not Boxed:
        return None
    assert isinstance(items, Const | Boxed)
    count = size_of(e, target, dict)
    total = e.b.op(ops.ADD, count, size_of(e, items, dict))
    call_for_effect(e, "PyDict_Update", target, items)
    with e.aside(e.split(e.b.op(ops.EQ, size_of(e, target, dict), total), cold=True)):
        e.complete(generic_call(e, e.constant(do.refuse_keywords), [target, Number(int, count), items, callee]))
    return e.none


@handles(do.update_dict)
def _update_dict(e: Control, target: Abstract, items: Abstract) -> Abstract | None:
    return call_for_effect(e, "PyDict_Update", target, items) if e.class_of(items) is dict else None


@handles(do.unpack)
def unpack(e: Control, items: Abstract, before: Const, after: Const) -> Abstract | None:
    base, count = builtin_base(e, items, "__iter__"), before.value
    if after is not e.none or base not in (list, tuple) or count > 4 * LONGEST_TUPLE:
        return generic_call(e, e.constant(do.unpacker(count, after.value)), [items])
    if type(items) is Virtual:
        return e.virtual_tuple(*e.contents(items)[1]) if len(e.contents(items)[1]) == count else None
    assert isinstance(items, Const | Boxed)
    if known(size := size_of(e, items, base)) not in (None, count):
        return None
    e.guard(e.b.fold(ops.EQ, size, count))
    return e.virtual_tuple(*[item(e, items, base, e.b.word(place)) for place in range(count)])
