"""Reads and writes the references that objects hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.values import Abstract, Boxed, Number
from hussar.ir import ops
from hussar.ir.function import Value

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
    if number.cls is int:
        is_stored = routines.store_int(b, place, number.word)
    else:

        def overwrite() -> list[Value]:
            b.set_field(old, layout.FLOAT_VALUE, number.word)
            return [b.word(1)]

        differences = [
            b.op(ops.XOR, b.field(old, at), expected)
            for at, expected in ((layout.REFERENCES, 1), (layout.TYPE, id(float)))
        ]
        is_shared = b.op(ops.NE, b.op(ops.OR, *differences), 0)
        (is_stored,) = b.either(is_shared, lambda: [routines.store_float(b, place, number.word)], overwrite, rare=True)
    e.guard(b.op(ops.NE, is_stored, 0))
