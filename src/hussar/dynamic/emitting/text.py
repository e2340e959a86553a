"""Strings. A character of an ASCII string is its code, and needs no object."""

from __future__ import annotations

import operator
from collections import Counter
from functools import cache
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.bytecode import operations as do
from hussar.dynamic.bytecode.instructions import Op
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.accessors import is_compact_ascii
from hussar.dynamic.emitting.containers import position, size_of, slice_bounds
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.emitter import CHARACTERS
from hussar.dynamic.emitting.making import boxed, pointers
from hussar.dynamic.emitting.numbers import compared
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number
from hussar.dynamic.emitting.writing import decimal_text, join_text
from hussar.dynamic.kinds import CHARACTER, UNICODE
from hussar.dynamic.models import SYMBOLS
from hussar.dynamic.operators import with_in_place
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I32

_TESTS = [getattr(str, f"is{name}") for name in ("digit", "alpha", "alnum", "space", "upper", "lower", "decimal")]


def is_ascii(e: Control, text: Abstract) -> bool:
    """Make sure that a string is ASCII, unless it has been seen not to be."""
    if type(text) is Const:
        return bool(text.value.isascii())
    if type(text) is Boxed and ("ascii", text) not in e.state.loads:
        if UNICODE in e.kinds(text):
            return False
        e.guard(is_compact_ascii(e.b, text.word))
        e.state.loads["ascii", text] = True
    return True


def character(e: Control, text: Const | Boxed, index: Value) -> Number:
    return Number(str, e.byte(e.b.at(e.pointer(text), layout.ASCII_ITEMS), index))


def _code(e: Control, value: Abstract, is_tested: bool = True) -> Value | None:
    """Give the code of a character. A boxed string `is_tested` for being one, if it has mostly been."""
    number, b = e.known_number(value), e.b
    if isinstance(number, Number):
        return number.word if number.cls is str else None
    kinds = e.kinds(value) if type(value) is Boxed and is_tested else Counter[Any]()
    if type(value) is not Boxed or 4 * kinds[CHARACTER] <= 3 * kinds.total() or e.class_of(value) is not str:
        return None
    is_compact = is_compact_ascii(b, value.word)
    e.guard(b.op(ops.AND, is_compact, b.op(ops.EQ, b.field(value.word, layout.SIZE), 1)), may_fail=len(kinds) > 1)
    number = e.state.numbers[value] = character(e, value, b.word(0))
    return number.word


def _new_text(e: Control, word: Value) -> Abstract:
    e.check(e.b.op(ops.NE, word, 0))
    return e.new(word, str)


@handles(operator.getitem)
def _get_item(e: Control, text: Abstract, key: Abstract) -> Abstract | None:
    if e.class_of(text) is not str or not isinstance(text, Const | Boxed):
        return None
    if e.contents(key)[0] is slice:
        bounds = slice_bounds(e, e.contents(key)[1], size_of(e, text, str))
        return bounds and _new_text(e, e.b.invoke("PyUnicode_Substring", e.pointer(text), *bounds))
    if (index := e.int_of(key)) is None or not is_ascii(e, text):
        return None
    return character(e, text, position(e, index, size_of(e, text, str)))


def order_of_texts(b: ObjectBuilder, first: Value, second: Value) -> Value:
    return b.convert(ops.SEXT, first.type, b.convert(ops.TRUNC, I32, b.invoke("PyUnicode_Compare", first, second)))


@handles(*SYMBOLS, named=True)
def _compare(e: Control, function: Any, x: Abstract, y: Abstract) -> Abstract | None:
    if e.class_of(x) is not str or e.class_of(y) is not str:
        return None
    b, codes = e.b, (_code(e, x, is_tested=False), _code(e, y, is_tested=False))
    if codes[0] and codes[1]:
        return e.boolean(compared(e, function, Number(int, codes[0]), Number(int, codes[1])))
    if type(x) is Const and type(y) is Const:
        return e.constant(function(x.value, y.value))
    first, second = map(e.pointer, boxed(e, x, y))
    if function not in (operator.eq, operator.ne):
        order = order_of_texts(b, first, second)
        return e.boolean(compared(e, function, Number(int, order), Number(int, b.word(0))))

    def by_content() -> list[Value]:
        # CPython interns constants that look like names, and two interned strings are equal only if they are one.
        states = b.op(ops.AND, e.byte(first, layout.TEXT_STATE), e.byte(second, layout.TEXT_STATE))
        is_open = b.op(ops.EQ, b.op(ops.AND, states, layout.INTERNED), 0)
        is_open = b.op(ops.AND, is_open, b.op(ops.EQ, b.field(first, layout.SIZE), b.field(second, layout.SIZE)))
        return list(b.either(is_open, lambda: [routines.same_text(b, first, second)], lambda: [b.word(0)], rare=True))

    (is_equal,) = b.either(b.op(ops.EQ, first, second), lambda: [b.word(1)], by_content)
    return Number(bool, b.op(ops.NE if function is operator.eq else ops.EQ, is_equal, 0))


@cache
def _table(answers: tuple[int, ...]) -> bytes:
    return bytes(answers)


def _look_up(e: Control, code: Value, answers: list[Any]) -> Value:
    return e.byte(e.b.at(e.address(_table(tuple(answers))), layout.BYTES_ITEMS), code)


@handles(operator.contains)
def _contains(e: Control, items: Abstract, value: Abstract) -> Abstract | None:
    held = e.constant_of(items)
    is_text = type(held) is str or (type(held) in (tuple, frozenset) and all(type(each) is str for each in held))
    if not is_text or not (code := _code(e, value)):
        return None
    return Number(bool, e.b.op(ops.NE, _look_up(e, code, [each in held for each in CHARACTERS]), 0))


@handles(*_TESTS, str.upper, str.lower, named=True)
def _classify(e: Control, method: Any, value: Abstract) -> Abstract | None:
    if not (code := _code(e, value)):
        return None
    if method in _TESTS:
        return Number(bool, e.b.op(ops.NE, _look_up(e, code, [*map(method, CHARACTERS)]), 0))
    return Number(str, _look_up(e, code, [ord(method(each)) for each in CHARACTERS]))


@handles(ord)
def _ord(e: Control, value: Abstract) -> Abstract | None:
    return Number(int, code) if (code := _code(e, value)) else None


@handles(chr)
def _chr(e: Control, value: Abstract) -> Abstract | None:
    if UNICODE in e.step.at.results or (code := e.int_of(value)) is None:
        return None
    e.guard(e.b.fold(ops.ULT, code, len(CHARACTERS)))
    return Number(str, code)


@handles(*with_in_place(operator.add))
def _concatenate(e: Control, x: Abstract, y: Abstract) -> Abstract | None:
    if e.class_of(x) is not str or e.class_of(y) is not str:
        return None
    at, slots, b = e.step.at, e.state.slots, e.b
    variable = e.step.activation.base + at.next.arg if at.next.op is Op.STORE else None
    if type(x) is not Boxed or at.handler or variable is None or slots.count(x) > 1 + (slots[variable] is x) or x is y:
        return _new_text(e, b.invoke("PyUnicode_Concat", *map(e.pointer, boxed(e, x, y))))
    # The old string is about to be replaced, so it can grow in place if nothing else refers to it.
    (other,) = pointers(e, y)
    if x in e.state.reachable([each for each in slots if each is not x]) or x not in e.state.owned:
        return _new_text(e, b.invoke("PyUnicode_Concat", x.word, other))
    place = e.array_of([e.take(x)])
    e.state.replace(x, e.null)
    b.perform("PyUnicode_Append", place, other)
    return _new_text(e, b.field(place, 0))


@handles(format)
def _format(e: Control, value: Abstract, specification: Abstract) -> Abstract | None:
    return _as_text(e, value) if e.constant_of(specification) == "" else None


@handles(str)
def _as_text(e: Control, value: Abstract) -> Abstract | None:
    if e.class_of(value) is str:
        return value
    number = e.int_of(value) if e.known_class(value) is int else None
    return None if number is None else _new_text(e, decimal_text(e.b, number))


@handles(str.join)
def _join(e: Control, separator: Abstract, pieces: Abstract) -> Abstract | None:
    if e.class_of(separator) is not str or e.class_of(pieces) is not list:
        return None
    b, (gap, items) = e.b, pointers(e, separator, pieces)
    return _new_text(e, join_text(b, gap, b.field(items, layout.LIST_ITEMS), b.field(items, layout.SIZE)))


@handles(do.build_string)
def _build_string(e: Control, *pieces: Abstract) -> Abstract:
    words = [*map(e.pointer, boxed(e, *pieces))]
    return _new_text(e, join_text(e.b, e.address(""), e.array_of(words), len(words)))
