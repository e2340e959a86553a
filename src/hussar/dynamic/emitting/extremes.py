"""`min` and `max` of two strings, and of a list, a tuple or a set of plain numbers."""

from __future__ import annotations

from functools import cache
from typing import Any

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import layout
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.emitting.accessors import short_int
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.registry import handles, native_form
from hussar.dynamic.emitting.routines import Routine, is_of, return_if
from hussar.dynamic.emitting.text import order_of_texts
from hussar.dynamic.emitting.values import Abstract, Boxed, Const
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import F64, I64


def _as_float(b: StubBuilder, word: Value) -> Value:
    """Read a float, or an int of one digit, which a float holds exactly. Return 0 for anything else."""

    def from_int() -> list[Value]:
        return_if(b, b.op(ops.NOT, is_of(b, word, int)), 0)
        is_short, number = short_int(b, word)
        return_if(b, b.op(ops.NOT, is_short), 0)
        return [b.convert(ops.SITOF, F64, number)]

    return b.either(is_of(b, word, float), lambda: [b.field(word, layout.FLOAT_VALUE, F64)], from_int)[0]


@cache
def _search(is_greatest: bool, is_set: bool) -> Routine:
    """Make the routine that gives the first of the best items, or 0 if CPython is to find that."""

    def find_extreme(b: StubBuilder, first: Value, count: Value) -> None:
        stride, header, ended = 16 if is_set else 8, Block(I64, I64, F64), Block()
        stop = b.op(ops.ADD, first, b.op(ops.MUL, count, stride))
        b.jump(header, first, 0, b.const(F64, 0.0))
        place, best, rank = b.place(header)
        b.proceed_if(b.op(ops.NE, place, stop), ended)
        item, following = b.field(place, 0), b.op(ops.ADD, place, stride)
        if is_set:
            is_used = b.op(ops.AND, b.op(ops.NE, item, 0), b.op(ops.NE, b.field(place, 8), -1))
            b.proceed_if(is_used, header, following, best, rank)
        number = _as_float(b, item)
        wins = b.op(ops.OR, b.op(ops.EQ, best, 0), b.op(ops.FLT, *((rank, number) if is_greatest else (number, rank))))
        b.jump(header, following, b.pick(wins, item, best), b.pick(wins, number, rank))
        b.place(ended)
        b.ret(best)

    return Routine(find_extreme, (I64, I64))


@handles(min, max, named=True)
def _of_container(e: Control, function: Any, items: Abstract) -> Abstract | None:
    b, cls, (maker, parts) = e.b, e.class_of(items), e.contents(items)
    if maker is do.build_tuple and len(parts) > 1:
        return native_form(e, function, parts)
    if cls not in (list, tuple, set, frozenset) or not isinstance(items, Const | Boxed):
        return None
    word, is_set = e.pointer(items), cls in (set, frozenset)
    if is_set:
        first, count = b.field(word, layout.SET_TABLE), b.op(ops.ADD, b.field(word, layout.SET_MASK), 1)
    else:
        first = b.field(word, layout.LIST_ITEMS) if cls is list else b.at(word, layout.TUPLE_ITEMS)
        count = b.field(word, layout.SIZE)
    best = _search(function is max, is_set)(b, first, count)
    e.guard(b.op(ops.NE, best, 0), may_fail=True)
    return Boxed(best)


@handles(min, max, named=True)
def _of_texts(e: Control, function: Any, x: Abstract, y: Abstract) -> Abstract | None:
    if e.class_of(x) is not str or e.class_of(y) is not str:
        return None
    b, (first, second) = e.b, map(e.pointer, boxed(e, x, y))
    order = order_of_texts(b, *((first, second) if function is max else (second, first)))
    best = e.with_class(Boxed(b.pick(b.op(ops.LT, order, 0), second, first)), str)
    e.pin(best)  # as the operands are about to be released
    return best
