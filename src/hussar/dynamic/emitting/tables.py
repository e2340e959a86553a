"""Looks keys up in CPython's dicts and sets, in place.

A key is an int, a string, an object that is equal only to itself, or a short tuple of those. Its hash is computed as
CPython computes it, and it need not be boxed. A lookup runs no code, so it is no barrier. Where CPython would have to
ask an object whether it is equal, the lookup is *unsure*, and a guard fails.
"""

from __future__ import annotations

import operator
from enum import Enum
from typing import Any

from hussar.dynamic import hashing, layout
from hussar.dynamic.emitting.accessors import change_version, is_unwatched
from hussar.dynamic.emitting.attributes import get_attribute, tuple_item
from hussar.dynamic.emitting.containers import builtin_base, call_for_effect, size_of
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.generic import generic_call
from hussar.dynamic.emitting.making import boxed, is_quiet, pointers
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.routines import is_between
from hussar.dynamic.emitting.searching import MISSING, UNSURE, Key, finder, placer, scanner
from hussar.dynamic.emitting.storing import DICT_VALUE, load, store
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number, Virtual
from hussar.dynamic.kinds import LARGE_INTS
from hussar.dynamic.plans import has_own_hash
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import BOOL, I32

_LONGEST_KEY = 4
_PRIMES = (11400714785074694791, 14029467366897019727, 2870177450012600261)  # of xxHash, see Objects/tupleobject.c
_HASHED_AS_ITSELF = (1 << 61) - 2


def _simple_key(e: Control, value: Abstract) -> Key | None:
    b, cls = e.b, e.class_of(value)
    if cls is int:
        if type(value) is Virtual or (type(value) is Boxed and not LARGE_INTS.isdisjoint(e.kinds(value))):
            return None
        if (word := e.int_of(value)) is None:
            return None
        e.guard(is_between(b, word, -_HASHED_AS_ITSELF, _HASHED_AS_ITSELF))
        return Key(b.pick(b.fold(ops.EQ, word, -1), -2, word), (int,), (word,))
    if not cls or type(value) is Virtual or (type(value) is Number and cls is not str):
        return None
    word = e.pointer(boxed(e, value)[0])
    if cls is str:
        return Key(_hash_of_text(e, value, word), (str,), (word,))
    if e.lookup(cls, "__eq__") is not vars(object)["__eq__"]:
        return None
    if (method := e.lookup(cls, "__hash__")) is Enum.__hash__:
        name = get_attribute(e, value, e.constant("_name_"))
        if type(name) is not Boxed:
            return None
        e.guard(e.has_class(name, str))
        return Key(_hash_of_text(e, name, name.word), (object,), (word,))
    rotated = b.fold(ops.OR, b.fold(ops.LSHR, word, 4), b.fold(ops.SHL, word, 60))
    return Key(rotated, (object,), (word,)) if method is vars(object)["__hash__"] else None


def _hash_of_text(e: Control, value: Abstract, word: Value) -> Value:
    b = e.b
    if type(value) is Const:
        return b.word(hash(value.value))
    kept = b.field(word, layout.TEXT_HASH)
    return b.either(b.op(ops.EQ, kept, -1), lambda: [b.invoke("PyObject_Hash", word)], lambda: [kept], rare=True)[0]


def _key(e: Control, value: Abstract) -> Key | None:
    b, cls = e.b, e.class_of(value)
    if not cls or not issubclass(cls, tuple):
        return _simple_key(e, value)
    if any(e.lookup(cls, name) is not vars(tuple)[name] for name in ("__hash__", "__eq__")):
        return None
    length = e.length_of(value, _LONGEST_KEY)
    parts, total = [], b.word(_PRIMES[2])
    for place in range(length or 0):
        item = tuple_item(e, value, place)
        if type(item) is Boxed and not item.hint:
            item.hint = {kinds[place] for kinds in list(e.step.at.keys) if len(kinds) == length}
        if not (part := _simple_key(e, item)):
            return None
        total = b.fold(ops.ADD, total, b.fold(ops.MUL, part.hash, _PRIMES[1]))
        total = b.fold(ops.MUL, b.fold(ops.OR, b.fold(ops.SHL, total, 31), b.fold(ops.LSHR, total, 33)), _PRIMES[0])
        parts.append(part)
    total = b.fold(ops.ADD, total, len(parts) ^ _PRIMES[2] ^ 3527539)
    total = b.pick(b.fold(ops.EQ, total, -1), 1546275796, total)
    return Key(total, tuple([x.classes[0] for x in parts]), tuple([x.words[0] for x in parts]), True) if parts else None


def _find(e: Control, table: Abstract, base: type, value: Abstract) -> Value | None:
    """Give the address at which the table has the key, or MISSING."""
    if not isinstance(table, Const | Boxed) or not issubclass(e.class_of(table) or object, base):
        return None
    if ("found", table, value) not in e.state.loads:
        if not (key := _key(e, value)):
            return None
        found = finder(base is dict, key.classes, key.is_tuple)(e.b, e.pointer(table), key.hash, *key.words)
        e.guard(e.b.op(ops.NE, found, UNSURE))
        e.state.loads["found", table, value] = found
    return e.state.loads["found", table, value]  # type: ignore[no-any-return]


def _value_at(e: Control, address: Value) -> Abstract:
    return load(e, (DICT_VALUE, address), lambda: address)


@handles(operator.getitem)
def _get_item(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    if builtin_base(e, table, "__getitem__") is not dict:
        return None
    if has_own_hash(e, key):
        return None
    if not (found := _find(e, table, dict, key)):
        return generic_call(e, e.constant(dict.__getitem__), [table, key])
    e.guard(e.b.op(ops.NE, found, MISSING), may_fail=e.known_class(table) is not dict)
    return _value_at(e, found)


@handles(dict.get)
def _get(e: Control, table: Abstract, key: Abstract, default: Abstract | None = None) -> Abstract | None:
    if not (found := _find(e, table, dict, key)):
        return None
    e.complete_unless(e.b.op(ops.NE, found, MISSING), default or e.none)
    return _value_at(e, found)


@handles(dict.setdefault)
def _set_default(e: Control, table: Abstract, key: Abstract, default: Abstract) -> Abstract | None:
    if not (found := _find(e, table, dict, key)):
        return None
    e.guard(e.b.op(ops.NE, found, MISSING), may_fail=True)
    return _value_at(e, found)


@handles(operator.contains)
def _contains(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    base = builtin_base(e, table, "__contains__")
    if (
        base is list
        and isinstance(table, Const | Boxed)
        and e.class_of(key) in (int, str)
        and (simple := _simple_key(e, key))
    ):
        items = e.b.field(e.pointer(table), layout.LIST_ITEMS)
        place = scanner(simple.classes[0])(e.b, items, size_of(e, table, list), *simple.words)
        e.guard(e.b.op(ops.NE, place, UNSURE))
        return Number(bool, e.b.op(ops.NE, place, MISSING))
    found = _find(e, table, base, key) if base in (dict, set, frozenset) else None
    return Number(bool, e.b.op(ops.NE, found, MISSING)) if found else None


@handles(operator.setitem)
def _set_item(e: Control, table: Abstract, key: Abstract, value: Abstract) -> Abstract | None:
    """A number replaces a value in place, as the dict's place with the collector stays right."""
    if builtin_base(e, table, "__setitem__") is not dict or not isinstance(table, Const | Boxed):
        return None
    if has_own_hash(e, key):
        return None
    is_number = type(value) is Number and value.cls in (int, float)
    if is_number and (found := e.state.loads.get(("found", table, key))):
        if (DICT_VALUE, found) not in e.state.loads:
            with e.aside(e.split(e.b.op(ops.NE, found, MISSING))):
                e.complete(call_for_effect(e, "PyDict_SetItem", table, key, value))
        e.guard(is_unwatched(e.b, e.pointer(table)))
        store(e, (DICT_VALUE, found), lambda: found, value)
        change_version(e.b, e.pointer(table))
        return e.none
    return call_for_effect(e, "PyDict_SetItem", table, key, value)


@handles(hash)
def _hash(e: Control, value: Abstract) -> Abstract | None:
    return Number(int, key.hash) if (key := _key(e, value)) else None


@handles(set.add)
def _add(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    """CPython adds a key to a set that is about to grow, or in which it may take the place of a removed one."""
    if e.class_of(table) is not set or not isinstance(table, Const | Boxed) or not (found := _key(e, key)):
        return None
    b, word = e.b, e.pointer(table)
    entry = placer(found.classes, found.is_tuple)(b, word, found.hash, *found.words)
    e.guard(b.op(ops.NE, entry, UNSURE))
    e.complete_unless(b.op(ops.EQ, b.field(entry, 0), 0), e.none)
    used = b.field(word, layout.SET_USED)
    count = b.op(ops.ADD, used, 1)
    has_room = b.op(ops.LT, b.op(ops.MUL, count, 5), b.op(ops.MUL, b.field(word, layout.SET_MASK), 3))
    is_simple = b.fold(ops.AND, has_room, b.op(ops.EQ, b.field(word, layout.SET_FILLED), used))
    with e.aside(e.split(b.fold(ops.AND, is_simple, b.const(BOOL, is_quiet(e, key))))):
        e.complete(call_for_effect(e, "PySet_Add", table, key))
    b.set_field(entry, 0, e.take(boxed(e, key)[0]))
    b.set_field(entry, 8, found.hash)
    b.set_field(word, layout.SET_FILLED, count)
    b.set_field(word, layout.SET_USED, count)
    e.forget("size")
    e.forget("found")
    return e.none


@handles(set.discard)
def _discard(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    if not (found := _find(e, table, set, key)):
        return None
    e.complete_unless(e.b.op(ops.NE, found, MISSING), e.none)
    e.b.perform("PySet_Discard", *pointers(e, table, key))
    return e.none


@handles(*hashing.READERS, named=True)
def _read_by_hash(e: Control, function: Any, table: Abstract, hashed: Abstract) -> Abstract | None:
    if not (word := e.int_of(hashed)):
        return None
    found = e.new(hashing.reader(*hashing.READERS[function])(e.b, e.pointer(boxed(e, table)[0]), word))
    found.is_new = False
    return found


@handles(hashing.store_in_dict)
def _store_by_hash(e: Control, table: Abstract, key: Abstract, value: Abstract, hashed: Abstract) -> Abstract | None:
    if not (word := e.int_of(hashed)):
        return None
    status = e.b.invoke(hashing.STORE, *pointers(e, table, key, value), word)
    e.check(e.b.op(ops.EQ, e.b.convert(ops.TRUNC, I32, status), 0))
    return e.none
