"""The routines that make numbers, tuples, lists and instances. Each gives 0, with `MemoryError` set, if it fails.

None of them runs any code: a container counts towards the next collection, but only a poll starts that. See
`_PyObject_GC_Link` and `_PyObject_GC_TRACK` in CPython. Where the collector is of another design, CPython makes the
containers, and it then waits for a poll too.
"""

from __future__ import annotations

from functools import cache

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import collector, layout
from hussar.dynamic.emitting.accessors import add_references, set_digits
from hussar.dynamic.emitting.free_lists import ITEMS, OBJECTS, FreeLists
from hussar.dynamic.emitting.routines import Routine, is_between, return_if, routine
from hussar.dynamic.emitting.shapes import Shape
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Signature, Value, indirect
from hussar.ir.types import F64, I8, I32, I64

LOWEST_SHARED, HIGHEST_SHARED = -5, 256  # CPython has one object for each of these ints
_ROOMS = (0, 4, 8, 16)  # of a list, as CPython's `append` grows it


def _block(b: StubBuilder, lists: FreeLists, size: int) -> Value:
    block = lists.take(b, size)
    failed, onward = Block(cold=True), Block()
    b.branch(b.op(ops.EQ, block, 0), failed, onward)
    b.place(failed)
    b.ret(b.invoke("PyErr_NoMemory"))
    b.place(onward)
    return block


def _object(b: StubBuilder, cls: Operand, size: int, before: int = 0) -> Value:
    word = b.at(_block(b, OBJECTS, size), before)
    b.set_field(word, layout.REFERENCES, b.word(1))
    b.set_field(word, layout.TYPE, b.word(cls))
    return word


def _clear(b: StubBuilder, word: Value, start: int, stop: int) -> None:
    for offset in range(start, stop, 8):
        b.set_field(word, offset, b.word(0))


def _track(b: StubBuilder, word: Value) -> None:
    link, young = b.at(word, layout.COLLECTOR_LINK), b.word(collector.YOUNG)
    last = b.field(young, layout.LINK_PREVIOUS)
    for holder, offset, target in ((last, 0, link), (link, 0, young), (link, layout.LINK_PREVIOUS, last)):
        b.set_field(holder, offset, target)
    b.set_field(young, layout.LINK_PREVIOUS, link)
    b.set_field(young, layout.YOUNG_COUNT, b.op(ops.ADD, b.field(young, layout.YOUNG_COUNT, I32), 1))


@routine(F64)
def new_float(b: StubBuilder, number: Value) -> None:
    word = _object(b, id(float), float.__basicsize__)
    b.set_field(word, layout.FLOAT_VALUE, number)
    b.ret(word)


def shared_int(b: StubBuilder, number: Value) -> Value:
    word = b.op(ops.ADD, b.op(ops.MUL, number, id(1) - id(0)), id(0))  # they lie in one array
    if not layout.HAS_IMMORTALS:
        add_references(b, word, 1)
    return word


@routine(I64)
def new_int(b: StubBuilder, number: Value) -> None:
    b.proceed_if(is_between(b, number, LOWEST_SHARED, HIGHEST_SHARED), other := Block())
    b.ret(shared_int(b, number))
    b.place(other)
    for digits in (1, 2):
        b.proceed_if(b.op(ops.ULT, b.op(ops.ABS, number), 1 << digits * layout.DIGIT_BITS), other := Block())
        word = _object(b, id(int), layout.DIGITS + 4 * digits)
        set_digits(b, word, number, digits)
        b.ret(word)
        b.place(other)
    b.ret(b.invoke("PyLong_FromLongLong", number))


@cache
def new_tuple(length: int, is_exact: bool, is_tracked: bool) -> Routine:
    """Make the routine that takes a class of bare tuples. Its caller sets the items before anything collects."""

    def make_tuple(b: StubBuilder, cls: Value) -> None:
        before = -layout.COLLECTOR_LINK
        word = _object(b, cls, before + layout.TUPLE_ITEMS + 8 * length, before)
        b.set_field(word, layout.SIZE, b.word(length))
        if not is_exact:
            add_references(b, cls, 1)
        if is_tracked:
            _track(b, word)
        else:
            _clear(b, word, -before, 0)
        b.ret(word)

    return Routine(make_tuple, (I64,))


@cache
def new_list(length: int) -> Routine:
    """Make the routine for a list whose items its caller sets, before any call that may collect."""

    def make_list(b: StubBuilder) -> None:
        if not layout.COLLECTOR_IS_PLAIN:
            return b.ret(b.invoke("PyList_New", length))
        items, before = _block(b, ITEMS, 8 * length) if length else b.word(0), -layout.COLLECTOR_LINK
        word = _object(b, id(list), before + list.__basicsize__, before)
        for offset, value in ((layout.SIZE, length), (layout.LIST_ITEMS, items), (layout.LIST_ROOM, length)):
            b.set_field(word, offset, b.word(value))
        _track(b, word)
        return b.ret(word)

    return Routine(make_list, ())


@routine(I64)
def grow_list(b: StubBuilder, items: Value) -> None:
    """Make room in a list that is full, and return 1. Its size is then to be set."""
    size, old = b.field(items, layout.SIZE), b.field(items, layout.LIST_ITEMS)
    for room, more in zip(_ROOMS, _ROOMS[1:], strict=False):  # noqa: RUF007
        is_so = b.op(ops.AND, b.op(ops.EQ, size, room), b.op(ops.EQ, b.field(items, layout.LIST_ROOM), room))
        b.proceed_if(is_so if room else b.op(ops.AND, is_so, b.op(ops.EQ, old, 0)), other := Block())
        new = _block(b, ITEMS, 8 * more)
        for offset in range(0, 8 * room, 8):
            b.set_field(new, offset, b.field(old, offset))
        b.set_field(items, layout.LIST_ITEMS, new)
        b.set_field(items, layout.LIST_ROOM, b.word(more))
        if room:
            ITEMS.give(b, old, 8 * room)
        b.ret(1)
        b.place(other)
    return_if(b, b.op(ops.NE, b.convert(ops.TRUNC, I32, b.invoke("PyList_Append", items, id(None))), 0), 0)
    add_references(b, b.word(id(None)), -1)
    b.ret(1)


def has_settled(b: StubBuilder, cls: Value, shape: Shape) -> Value:
    """Test that the class gives its instances just the shape's room for values, and so always will."""
    keys = b.field(cls, layout.TYPE_SHARED_KEYS)
    usable = b.field(keys, layout.KEYS_USABLE)
    room = b.op(ops.ADD, b.field(keys, layout.KEYS_COUNT), usable)
    return b.op(ops.AND, b.op(ops.EQ, room, shape.values), b.op(ops.LE, usable, 1))


def _instance_from_cpython(b: StubBuilder, cls: Value) -> Value:
    """The count is 0 meanwhile, so that CPython does not collect."""
    young, new = b.word(collector.YOUNG), layout.word_of(object, layout.TYPE_NEW)
    count = b.field(young, layout.YOUNG_COUNT, I32)
    b.set_field(young, layout.YOUNG_COUNT, b.const(I32, 0))
    (word,) = b.call(indirect(Signature((I64,) * 3, (I64,))), new, cls, id(()), 0)
    b.set_field(young, layout.YOUNG_COUNT, b.op(ops.ADD, count, 1))
    return word


@cache
def new_instance(shape: Shape) -> Routine:
    """Make the routine that takes a class. See `object_new` in CPython."""

    def make_instance(b: StubBuilder, cls: Value) -> None:
        if shape.values:
            b.proceed_if(has_settled(b, cls, shape), unsettled := Block(cold=True))
        is_apart = shape.values and not layout.VALUES_ARE_INLINE
        block = _block(b, ITEMS, shape.values_size) if is_apart else None
        word = _object(b, cls, shape.block_size, shape.before)
        _clear(b, word, -shape.before, layout.COLLECTOR_LINK)
        _clear(b, word, layout.SIZE, shape.size)
        if block:
            values = b.at(block, shape.order_size)
            b.set_field(values, layout.VALUES_PREFIX, b.const(I8, shape.order_size))
            b.set_field(word, layout.INSTANCE_VALUES, b.fold(ops.SUB, values, layout.VALUES_TAG))
        elif shape.values:
            values = b.at(word, shape.size + layout.VALUES_HEAD)
            flags = {layout.VALUES_ROOM: shape.values, layout.VALUES_EMBEDDED: 1, layout.VALUES_VALID: 1}
            for offset, flag in flags.items():
                b.set_field(values, offset, b.const(I8, flag))
        if shape.values:
            b.set_field(values, layout.VALUES_COUNT, b.const(I8, 0))
            _clear(b, values, 0, 8 * shape.values)
        add_references(b, cls, 1)
        _track(b, word)
        b.ret(word)
        if shape.values:
            b.place(unsettled)
            b.ret(_instance_from_cpython(b, cls))

    return Routine(make_instance, (I64,))
