"""The routines that free objects, as `tp_dealloc` would and in its order, but into Hussar's free lists.

A table gives the routine for a class. Any other class, an instance that needs more than its memory freed, and whatever
lies too deep in a structure go to CPython, whose trashcan bounds the recursion from there.
"""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Callable
from functools import cache

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import collector, layout
from hussar.dynamic.emitting.accessors import add_references, own_values, signed_size, unsigned
from hussar.dynamic.emitting.allocating import has_settled
from hussar.dynamic.emitting.free_lists import ITEMS, OBJECTS
from hussar.dynamic.emitting.routines import Routine, return_if, routine
from hussar.dynamic.emitting.shapes import Shape
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.function import Block, Signature, Value, indirect
from hussar.ir.types import I8, I32, I64
from hussar.support.addresses import keep_for_good

_DEEPEST = 24
_ROWS, _SHIFT = 1024, 6  # a class has the row that is given by these bits of its address
_TABLE = (ctypes.c_int64 * 2 * _ROWS)()  # classes, and their routines
_WATCHERS: dict[int, object] = {}
_DEALLOCATE = ctypes.cast(ctypes.pythonapi._Py_Dealloc, ctypes.c_void_p).value or 0
_FREES = Signature((I64, I64), (I64,))  # takes an object, and its depth in what is being freed
keep_for_good(_TABLE)


def register(cls: type, free: Routine) -> None:
    """Have the routine free the class's instances, unless another class has its row."""
    number = id(cls) >> _SHIFT & _ROWS - 1
    row = _TABLE[number]
    if row[0] in (0, id(cls)):
        address = free.address()
        _WATCHERS[number] = weakref.ref(cls, lambda _: row.__setitem__(0, 0))
        row[:] = [id(cls), address]


@cache
def _register_builtins() -> None:
    containers = [(tuple, free_tuple(True)), (list, _free_list)] if layout.COLLECTOR_IS_PLAIN else []
    for cls, free in ((float, _free_float), (int, _free_int), *containers):
        _TABLE[id(cls) >> _SHIFT & _ROWS - 1][0] = 0
        register(cls, free)


def _dispatch(b: ObjectBuilder, word: Value, depth: Value) -> None:
    cls = b.field(word, layout.TYPE)
    row = b.at(b.op(ops.AND, b.op(ops.LSHR, cls, _SHIFT - 4), 16 * (_ROWS - 1)), ctypes.addressof(_TABLE))
    is_own = b.fold(ops.AND, b.op(ops.EQ, b.field(row, 0), cls), b.fold(ops.LT, depth, _DEEPEST))
    b.call(indirect(_FREES), b.pick(is_own, b.field(row, 8), _DEALLOCATE), word, b.fold(ops.ADD, depth, 1))


def _release(b: ObjectBuilder, word: Value, depth: Value) -> None:
    b.when(b.op(ops.EQ, add_references(b, word, -1), 0), lambda: _dispatch(b, word, depth))


def _release_any(b: ObjectBuilder, word: Value, depth: Value) -> None:
    b.when(b.op(ops.NE, word, 0), lambda: _release(b, word, depth))


@routine(I64)
def free(b: StubBuilder, word: Value) -> None:
    """Free an object whose last reference has gone."""
    _register_builtins()
    _dispatch(b, word, b.word(0))
    b.ret(0)


@routine(I64)
def release(b: StubBuilder, word: Value) -> None:
    """Give up a reference, if the word is not 0."""
    _register_builtins()
    _release_any(b, word, b.word(0))
    b.ret(0)


def _leave_to_cpython_unless(b: StubBuilder, word: Value, condition: Value) -> None:
    otherwise, onward = Block(cold=True), Block()
    b.branch(condition, onward, otherwise)
    b.place(otherwise)
    b.perform("_Py_Dealloc", word)
    b.ret(0)
    b.place(onward)


def _has_no_finaliser(b: StubBuilder, cls: Value) -> Value:
    return b.op(ops.EQ, b.op(ops.OR, b.field(cls, layout.TYPE_FINALISE), b.field(cls, layout.TYPE_DELETE)), 0)


def _untrack(b: StubBuilder, word: Value) -> None:
    following = b.field(word, layout.COLLECTOR_LINK)

    def unlink() -> None:
        previous = b.op(ops.AND, b.field(word, layout.COLLECTOR_LINK + layout.LINK_PREVIOUS), ~layout.LINK_FLAGS)
        b.set_field(previous, 0, following)
        flags = b.op(ops.AND, b.field(following, layout.LINK_PREVIOUS), layout.LINK_FLAGS)
        b.set_field(following, layout.LINK_PREVIOUS, b.op(ops.OR, flags, previous))
        young = b.word(collector.YOUNG)
        count = b.field(young, layout.YOUNG_COUNT, I32)
        b.set_field(young, layout.YOUNG_COUNT, b.op(ops.SUB, count, b.convert(ops.ZEXT, I32, b.op(ops.LT, 0, count))))

    b.when(b.op(ops.NE, following, 0), unlink)


def _release_backwards(b: StubBuilder, items: Value, count: Value, depth: Value) -> None:
    def release_last(state: object) -> list[Value]:
        place = b.op(ops.SUB, state[0], 8)  # type: ignore[index]
        _release_any(b, b.field(place, 0), depth)
        return [place]

    b.repeat([b.op(ops.ADD, items, b.op(ops.MUL, count, 8))], lambda state: b.op(ops.NE, state[0], items), release_last)


def _freeing(write: Callable[[StubBuilder, Value, Value], None]) -> Routine:
    return Routine(write, _FREES.params)


@_freeing
def _free_float(b: StubBuilder, word: Value, depth: Value) -> None:
    OBJECTS.give(b, word, float.__basicsize__)
    b.ret(0)


@_freeing
def _free_int(b: StubBuilder, word: Value, depth: Value) -> None:
    digits = b.op(ops.ABS, signed_size(b, word))
    _leave_to_cpython_unless(b, word, b.op(ops.ULT, b.op(ops.SUB, digits, 1), 2))
    OBJECTS.give(b, word, b.op(ops.ADD, b.op(ops.MUL, digits, 4), layout.DIGITS))
    b.ret(0)


@cache
def free_tuple(is_exact: bool) -> Routine:
    def free_tuple(b: StubBuilder, word: Value, depth: Value) -> None:
        cls, length = b.field(word, layout.TYPE), b.field(word, layout.SIZE)
        if not is_exact:
            _leave_to_cpython_unless(b, word, _has_no_finaliser(b, cls))
        _untrack(b, word)
        _release_backwards(b, b.at(word, layout.TUPLE_ITEMS), length, depth)
        size = b.op(ops.ADD, b.op(ops.MUL, length, 8), layout.TUPLE_ITEMS - layout.COLLECTOR_LINK)
        OBJECTS.give(b, b.at(word, layout.COLLECTOR_LINK), size)
        if not is_exact:
            _release(b, cls, depth)
        b.ret(0)

    return _freeing(free_tuple)


@_freeing
def _free_list(b: StubBuilder, word: Value, depth: Value) -> None:
    _untrack(b, word)
    items, room = b.field(word, layout.LIST_ITEMS), b.field(word, layout.LIST_ROOM)
    _release_backwards(b, items, b.field(word, layout.SIZE), depth)
    OBJECTS.give(b, b.at(word, layout.COLLECTOR_LINK), list.__basicsize__ - layout.COLLECTOR_LINK)
    return_if(b, b.op(ops.EQ, items, 0), 0)
    ITEMS.give(b, items, b.pick(b.op(ops.LT, 0, room), b.op(ops.MUL, room, 8), -1))
    b.ret(0)


@cache
def free_instance(shape: Shape) -> Routine:
    """Make the routine for a shape. See `subtype_dealloc` in CPython's Objects/typeobject.c."""

    def free_instance(b: StubBuilder, word: Value, depth: Value) -> None:
        cls = b.field(word, layout.TYPE)
        tests = [_has_no_finaliser(b, cls)]
        if shape.weak_list:
            tests.append(b.op(ops.EQ, b.field(word, shape.weak_list), 0))
        if shape.values:
            is_own, values = own_values(b, word, shape.size)
            tests += [is_own, has_settled(b, cls, shape)]
        _leave_to_cpython_unless(b, word, b.all_of(tests))
        _untrack(b, word)
        for offset in shape.slots:
            _release_any(b, b.field(word, offset), depth)
        for place in range(shape.values):
            _release_any(b, b.field(values, 8 * place), depth)
        if shape.values and not layout.VALUES_ARE_INLINE:
            ITEMS.give(b, b.op(ops.SUB, values, unsigned(b, values, layout.VALUES_PREFIX, I8)), shape.values_size)
        OBJECTS.give(b, b.at(word, -shape.before), shape.block_size)
        _release(b, cls, depth)
        b.ret(0)

    return _freeing(free_instance)
