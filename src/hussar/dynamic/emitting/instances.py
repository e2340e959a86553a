"""Finds where an instance keeps an attribute of its own.

They lie in an array of values, in the order of keys that all instances of its class share. So one test of its class
makes each a load at a fixed offset. An instance that has been given a real dict is searched.
"""

from __future__ import annotations

from hussar.dynamic import layout
from hussar.dynamic.bytecode.instructions import Speculation
from hussar.dynamic.emitting import searching
from hussar.dynamic.emitting.accessors import is_unwatched, own_values
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.searching import NOWHERE, place_in_dict
from hussar.dynamic.emitting.values import Boxed, Const
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import BOOL, I64


def may_have_dict(e: Control, cls: type) -> bool:
    """Whether instances have been seen to keep their values in a dict, as they do once something has asked for it."""
    return id(cls) in e.following.have_dicts or not layout.shared_keys(cls) or not layout.holds_values(cls)


def has_dicts(cls: type) -> bool:
    return bool(layout.shared_keys(cls)) or cls.__dictoffset__ > 0


def dict_of(e: Control, instance: Const | Boxed, cls: type) -> Value:
    return e.b.field(e.pointer(instance), layout.INSTANCE_DICT if layout.shared_keys(cls) else cls.__dictoffset__)


def values_if_own(e: Control, instance: Const | Boxed, cls: type) -> tuple[Value, Value]:
    word = e.pointer(instance)
    may_hold = layout.shared_keys(cls) and layout.holds_values(cls)
    return own_values(e.b, word, cls.__basicsize__) if may_hold else (e.b.const(BOOL, 0), word)


def plain_values(e: Control, instance: Const | Boxed, cls: type) -> Value:
    """Give the address of the values of an instance that is taken to have no dict."""

    def read() -> Value:
        is_own, own = values_if_own(e, instance, cls)
        e.guard(is_own, Speculation())  # the interpreter will see why
        return own

    return e.cached(("values", instance), read)  # type: ignore[no-any-return]


def index_of(e: Control, cls: type, name: str) -> int | None:
    """Find a name among the shared keys, or assume that it stays out of them."""
    if layout.shared_keys(cls):
        if name in (names := layout.shared_names(cls)):
            return names.index(name)
        e.assumptions.unshared(cls, name)
    return None


def place_of(e: Control, instance: Const | Boxed, cls: type, name: str) -> Value:
    """Give the address of an instance's own attribute. It holds 0 if there is none."""
    b, index = e.b, index_of(e, cls, name)

    def among(values: Value) -> Value:
        return b.word(NOWHERE) if index is None else b.at(values, 8 * index)

    def searched() -> list[Value]:
        hash(text := e.constant(name).value)  # which it then keeps
        where = layout.shared_keys(cls), -1 if index is None else 8 * index
        return [place_in_dict(b, dict_of(e, instance, cls), *where, e.address(text))]

    def in_dict() -> list[Value]:
        if not (hint := e.following.have_dicts.get(id(cls), {}).get(name)):
            return searched()
        table, elsewhere, found = dict_of(e, instance, cls), Block(cold=True), Block(I64)
        b.proceed_if(b.op(ops.NE, table, 0), elsewhere)
        keys = b.field(table, layout.DICT_KEYS)
        form = b.op(ops.AND, b.field(keys, layout.KEYS_BITS), layout.KEYS_FORM)
        b.proceed_if(b.fold(ops.AND, b.op(ops.EQ, form, hint[0]), is_unwatched(b, table)), elsewhere)
        b.proceed_if(b.op(ops.EQ, b.field(keys, hint[1]), e.address(name)), elsewhere)
        b.jump(found, b.at(keys, hint[1] + 8))
        b.place(elsewhere)
        b.jump(found, *searched())
        return b.place(found)

    def find() -> Value:
        is_own, own = values_if_own(e, instance, cls)
        (place,) = b.either(is_own, lambda: [among(own)], in_dict)
        e.guard(b.op(ops.NE, place, searching.UNSURE))
        return place

    return e.cached(("place", instance, name), find) if may_have_dict(e, cls) else among(plain_values(e, instance, cls))
