"""The fields of a `functools.cache` and a `functools.partial`, for their models."""

from __future__ import annotations

from functools import partial

from hussar.dynamic import layout
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number
from hussar.ir import ops


@handles(layout.word_of)
def _word_of(e: Control, holder: Const | Boxed, offset: Const) -> Abstract:
    word = e.b.word(layout.word_of(holder.value, offset.value)) if type(holder) is Const else None
    return Number(int, word or e.b.field(e.pointer(holder), offset.value))


@handles(layout.field_of)
def _field_of(e: Control, holder: Const | Boxed, offset: Const) -> Abstract:
    if isinstance(holder, Const):
        return e.constant(layout.field_of(holder.value, offset.value))
    return Boxed(e.b.field(holder.word, offset.value), (), holder.is_stable)


@handles(layout.increment)
def _increment(e: Control, holder: Const | Boxed, offset: Const) -> Abstract:
    word = e.pointer(holder)
    e.b.set_field(word, offset.value, e.b.op(ops.ADD, e.b.field(word, offset.value), 1))
    e.state.exit = None
    return e.none


@handles(getattr)
def _of_partial(e: Control, holder: Const | Boxed, name: Abstract) -> Abstract | None:
    is_named = e.known_class(holder) is partial and type(text := e.constant_of(name)) is str
    offset = is_named and layout.PARTIAL_FIELDS.get(text)
    return Boxed(e.b.field(e.pointer(holder), offset)) if offset else None
