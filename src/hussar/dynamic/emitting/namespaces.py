"""Globals, and other entries of dicts whose keys seldom change. One that may be rebound is read where it lies."""

from __future__ import annotations

from typing import Any

from hussar.dynamic import layout
from hussar.dynamic.bytecode.instructions import Speculation
from hussar.dynamic.emitting.accessors import is_unwatched
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.storing import load, store
from hussar.dynamic.emitting.values import Abstract, Virtual
from hussar.ir import ops
from hussar.ir.function import Value


def _entry_address(e: Control, scope: dict[str, Any], name: str) -> Value | None:
    b, key = e.b, layout.key_address(scope, name)
    if key is None:
        return None
    blame = Speculation()  # a new version will know better
    if ("keys", id(scope)) not in e.state.loads:
        e.guard(
            b.op(ops.EQ, b.field(e.address(scope), layout.DICT_KEYS), layout.word_of(scope, layout.DICT_KEYS)), blame
        )
        e.state.loads["keys", id(scope)] = True
    if ("key", key) not in e.state.loads:
        e.guard(b.op(ops.EQ, b.field(b.word(key), 0), layout.word(key)), blame)
        e.state.loads["key", key] = e.constant(layout.object_at(key))
    return b.word(key + 8)


def entry(e: Control, scope: dict[str, Any], name: str) -> Abstract | None:
    address = _entry_address(e, scope, name)
    return load(e, (("entry", id(scope), name),), lambda: address) if address else None


def global_value(e: Control, scope: dict[str, Any], builtins: dict[str, Any], name: str) -> Abstract | None:
    if name not in scope:
        return global_value(e, builtins, {}, name) if name in builtins and e.assumptions.entry(scope, name) else None
    return e.constant(scope[name]) if e.assumptions.is_constant(scope, name) else entry(e, scope, name)


def store_global(e: Control, scope: dict[str, Any], name: str, value: Abstract) -> bool:
    if name not in scope or not e.assumptions.history.is_rebound(scope, name):
        return False
    value = boxed(e, value)[0] if type(value) is Virtual else value
    if address := _entry_address(e, scope, name):
        e.guard(is_unwatched(e.b, e.address(scope)))
        store(e, (("entry", id(scope), name),), lambda: address, value)
    return bool(address)
