"""Reads and writes the references that objects hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import layout
from hussar.dynamic.emitting.accessors import add_references, set_digits, signed_size
from hussar.dynamic.emitting.allocating import HIGHEST_SHARED, LOWEST_SHARED, new_float, new_int, shared_int
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.freeing import free
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.routines import is_between, is_of, return_if, routine
from hussar.dynamic.emitting.values import Abstract, Boxed, Number
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import F64, I64

Key = tuple[Any, ...]  # of a place. Two places can be the same only if their keys start alike
DICT_VALUE = "dict value"


def load(e: Control, key: Key, address: Callable[[], Value], may_be_empty: bool = False) -> Abstract:
    def read() -> Abstract:
        word = e.b.field(address(), 0)
        if may_be_empty:
            e.guard(e.b.op(ops.NE, word, 0))
        return Boxed(word)

    return e.cached(key, read)  # type: ignore[no-any-return]


def store(
    e: Control, key: Key, address: Callable[[], Value], value: Abstract, if_empty: Callable[[], Value] | None = None
) -> None:
    """Store a value. `if_empty` prepares a place that may hold nothing yet, and gives a reference for its old value."""
    number = None if type(value) is Boxed else e.known_number(value)
    is_first = if_empty and key not in e.state.loads and e.step.activation.unit.code.co_name == "__init__"
    if isinstance(number, Number) and number.cls in (int, float) and not e.step.at.failures and not is_first:
        _store_number(e, address(), number, may_be_empty=bool(if_empty) and key not in e.state.loads)
        stored: Abstract = number
    else:
        (stored,) = boxed(e, value)
        place, old = address(), e.state.loads.get(key)
        if type(old) is Boxed and e.state.is_fragile(old):
            e.state.owned[old] = None  # the place's reference becomes the code's
        else:
            word = e.b.field(place, 0)
            if if_empty and not old:
                (word,) = e.b.either(e.b.op(ops.EQ, word, 0), lambda: [if_empty()], lambda: [word], rare=True)
            e.state.owned[Boxed(word)] = None
        e.keep_alive(stored, only_inert=True)
        e.b.set_field(place, 0, e.take(stored))
    if key[0] == DICT_VALUE:  # which may also be an attribute or a global
        e.state.loads = {}
    e.forget(key[0])
    e.forget(DICT_VALUE)
    e.state.loads[key] = stored


def _store_number(e: Control, place: Value, number: Number, may_be_empty: bool) -> None:
    """Overwrite the old number if nothing else refers to it. That frees no other object, so it is no barrier."""
    b = e.b
    e.keep_alive(only_inert=True)
    old = b.field(place, 0)
    if may_be_empty:
        e.guard(b.op(ops.NE, old, 0))

    def overwrite() -> list[Value]:
        b.set_field(old, layout.FLOAT_VALUE, number.word)
        return [b.word(1)]

    if number.cls is int:
        is_stored = _store_int(b, place, number.word)
    else:
        fields = {layout.REFERENCES: 1, layout.TYPE: id(float)}
        is_shared = b.op(ops.NE, b.op(ops.OR, *[b.op(ops.XOR, b.field(old, at), x) for at, x in fields.items()]), 0)
        (is_stored,) = b.either(is_shared, lambda: [_store_float(b, place, number.word)], overwrite, rare=True)
    e.guard(b.op(ops.NE, is_stored, 0))


def _replace_number(b: StubBuilder, address: Value, old: Value, make: Callable[[], Value]) -> None:
    """Store a new number, unless that would free something other than a number. Return whether it was stored."""
    is_last = b.op(ops.EQ, b.field(old, layout.REFERENCES), 1)
    is_other = b.op(ops.NOT, b.any_of([is_of(b, old, int), is_of(b, old, float)]))
    return_if(b, b.op(ops.AND, is_last, is_other), 0)
    new = make()
    b.when(b.op(ops.EQ, new, 0), lambda: b.perform("PyErr_Clear"), rare=True)
    return_if(b, b.op(ops.EQ, new, 0), 0)
    b.set_field(address, 0, new)
    b.when(b.op(ops.EQ, add_references(b, old, -1), 0), lambda: free(b, old))
    b.ret(1)


@routine(I64, F64)
def _store_float(b: StubBuilder, address: Value, number: Value) -> None:
    _replace_number(b, address, b.field(address, 0), lambda: new_float(b, number))


@routine(I64, I64)
def _replace_int(b: StubBuilder, address: Value, number: Value) -> None:
    _replace_number(b, address, b.field(address, 0), lambda: new_int(b, number))


@routine(I64, I64)
def _store_int(b: StubBuilder, address: Value, number: Value) -> None:
    """An int that nothing else refers to is overwritten, if it has the digits for the new value."""
    old, size = b.field(address, 0), b.op(ops.ABS, number)
    is_alone, unshared, otherwise = b.op(ops.EQ, b.field(old, layout.REFERENCES), 1), Block(), Block(cold=True)
    b.proceed_if(is_between(b, number, LOWEST_SHARED, HIGHEST_SHARED), unshared)
    b.proceed_if(b.op(ops.NOT, is_alone), otherwise)
    add_references(b, old, -1)
    b.set_field(address, 0, shared_int(b, number))
    b.ret(1)
    b.place(unshared)
    b.proceed_if(is_alone, otherwise)
    b.proceed_if(is_of(b, old, int), otherwise)
    for digits in (1, 2):
        b.proceed_if(b.op(ops.ULT, size, 1 << digits * layout.DIGIT_BITS), longer := Block())
        set_digits(b, old, number, digits)
        b.ret(1)
        b.place(longer)
        b.proceed_if(b.op(ops.LT, digits, b.op(ops.ABS, signed_size(b, old))), otherwise)
    b.jump(otherwise)
    b.place(otherwise)
    b.ret(_replace_int(b, address, number))
