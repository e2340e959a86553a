"""The ends of a `deque`, read and written in place. CPython does whatever needs a new block, or frees one."""

from __future__ import annotations

import operator
from collections import deque
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.emitting.containers import builtin_base, position, size_of
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import Real, boxed
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import known
from hussar.tuples import NamedTuple


class _End(NamedTuple):
    """The offsets of an end's block and of its index in that, and the step that leads outwards."""

    block: int
    place: int
    outwards: int


_LEFT = _End(layout.DEQUE_LEFT_BLOCK, layout.DEQUE_LEFT_INDEX, -1)
_RIGHT = _End(layout.DEQUE_RIGHT_BLOCK, layout.DEQUE_RIGHT_INDEX, 1)
_ENDS = {deque.append: _RIGHT, deque.pop: _RIGHT, deque.appendleft: _LEFT, deque.popleft: _LEFT}


def _is_deque(e: Control, value: Abstract) -> bool:
    return isinstance(value, Const | Boxed) and issubclass(e.class_of(value) or object, deque)


def _index_from(e: Control, items: Real, end: _End, steps: Value | int) -> Value:
    """Give the index that is some steps from an end, which is often but not always in that end's block."""
    index = e.b.fold(ops.ADD, e.b.field(e.pointer(items), end.place), steps)
    e.guard(e.b.op(ops.ULT, index, layout.DEQUE_BLOCK_LENGTH), may_fail=True)
    return index


def _item_address(e: Control, items: Real, end: _End, index: Value) -> Value:
    return e.b.at(e.b.at(e.b.field(e.pointer(items), end.block), layout.DEQUE_BLOCK_ITEMS), e.b.op(ops.MUL, index, 8))


def _move(e: Control, items: Real, end: _End, index: Value, growth: int) -> None:
    b, word = e.b, e.pointer(items)
    b.set_field(word, end.place, index)
    b.set_field(word, layout.SIZE, b.op(ops.ADD, size_of(e, items, deque), growth))
    b.set_field(word, layout.DEQUE_STATE, b.op(ops.ADD, b.field(word, layout.DEQUE_STATE), 1))
    e.forget("size")


@handles(deque.append, deque.appendleft, named=True)
def _append(e: Control, method: Any, items: Real, value: Abstract) -> Abstract | None:
    if not _is_deque(e, items):
        return None
    b, end, (added,) = e.b, _ENDS[method], boxed(e, value)
    e.guard(b.op(ops.ULT, size_of(e, items, deque), b.field(e.pointer(items), layout.DEQUE_BOUND)), may_fail=True)
    index = _index_from(e, items, end, end.outwards)
    b.set_field(_item_address(e, items, end, index), 0, e.take(added))
    _move(e, items, end, index, 1)
    return e.none


@handles(deque.pop, deque.popleft, named=True)
def _pop(e: Control, method: Any, items: Real) -> Abstract | None:
    if not _is_deque(e, items):
        return None
    b, end = e.b, _ENDS[method]
    e.guard(b.op(ops.NE, size_of(e, items, deque), 0))
    index = _index_from(e, items, end, -end.outwards)
    e.keep_alive(only_inert=True)
    popped = b.field(_item_address(e, items, end, b.op(ops.ADD, index, end.outwards)), 0)
    _move(e, items, end, index, -1)
    return e.new(popped)


@handles(operator.getitem)
def _get_item(e: Control, items: Real, key: Abstract) -> Abstract | None:
    if builtin_base(e, items, "__getitem__") is not deque or (index := e.int_of(key)) is None:
        return None
    place = position(e, index, size_of(e, items, deque))
    end, steps = (_RIGHT, index.aux + 1) if (known(index) or 0) < 0 else (_LEFT, place)
    return Boxed(e.b.field(_item_address(e, items, end, _index_from(e, items, end, steps)), 0))


@handles(getattr)
def _bound(e: Control, items: Real, name: Abstract) -> Abstract | None:
    if e.constant_of(name) != "maxlen" or e.known_class(items) is not deque:
        return None
    bound = e.b.field(e.pointer(items), layout.DEQUE_BOUND)
    e.complete_unless(e.b.op(ops.LE, 0, bound), e.none)
    return Number(int, bound)
