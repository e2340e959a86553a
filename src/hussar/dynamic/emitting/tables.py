"""Looks keys up in CPython's dicts and sets, in place.

A key is an int, a string, an object that is equal only to itself, or a short tuple of those. Its hash is computed as
CPython computes it, and it need not be boxed. A lookup runs no code, so it is no barrier. Where CPython would have to
ask an object whether it is equal, the lookup is *unsure*, and a guard fails.
"""

from __future__ import annotations

import operator
from enum import Enum
from functools import cache

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import layout
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.accessors import change_version, is_unwatched, short_int, unsigned
from hussar.dynamic.emitting.attributes import get_attribute, tuple_item
from hussar.dynamic.emitting.containers import builtin_base, call_for_effect
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.generic import generic_call
from hussar.dynamic.emitting.making import boxed, pointers
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.routines import Routine, is_between, is_of, return_if
from hussar.dynamic.emitting.storing import load, store
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number, Virtual
from hussar.dynamic.kinds import LARGE_INTS
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I8, I64
from hussar.tuples import NamedTuple

MISSING, UNSURE = 0, 1  # what a lookup gives in place of an address
_LONGEST_KEY = 4
_PRIMES = (11400714785074694791, 14029467366897019727, 2870177450012600261)  # of xxHash, see Objects/tupleobject.c
_PERTURB_SHIFT, _LINEAR_PROBES = 5, 9
_HASHED_AS_ITSELF = (1 << 61) - 2


class _Key(NamedTuple):
    """`classes` has int, str or object for each word."""

    hash: Value
    classes: tuple[type, ...]
    words: tuple[Value, ...]
    is_tuple: bool = False


def _simple_key(e: Control, value: Abstract) -> _Key | None:
    b, cls = e.b, e.class_of(value)
    if cls is int:
        if type(value) is Virtual or (type(value) is Boxed and not LARGE_INTS.isdisjoint(e.kinds(value))):
            return None
        if (word := e.int_of(value)) is None:
            return None
        e.guard(is_between(b, word, -_HASHED_AS_ITSELF, _HASHED_AS_ITSELF))
        return _Key(b.pick(b.fold(ops.EQ, word, -1), -2, word), (int,), (word,))
    if not cls or type(value) is Virtual or (type(value) is Number and cls is not str):
        return None
    word = e.pointer(boxed(e, value)[0])
    if cls is str:
        return _Key(_hash_of_text(e, value, word), (str,), (word,))
    if e.lookup(cls, "__eq__") is not vars(object)["__eq__"]:
        return None
    if (method := e.lookup(cls, "__hash__")) is Enum.__hash__:
        name = get_attribute(e, value, e.constant("_name_"))
        if type(name) is not Boxed:
            return None
        e.guard(e.has_class(name, str))
        return _Key(_hash_of_text(e, name, name.word), (object,), (word,))
    rotated = b.fold(ops.OR, b.fold(ops.LSHR, word, 4), b.fold(ops.SHL, word, 60))
    return _Key(rotated, (object,), (word,)) if method is vars(object)["__hash__"] else None


def _hash_of_text(e: Control, value: Abstract, word: Value) -> Value:
    b = e.b
    if type(value) is Const:
        return b.word(hash(value.value))
    kept = b.field(word, layout.TEXT_HASH)
    return b.either(b.op(ops.EQ, kept, -1), lambda: [b.invoke("PyObject_Hash", word)], lambda: [kept], rare=True)[0]


def _key(e: Control, value: Abstract) -> _Key | None:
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
    return (
        _Key(total, tuple([x.classes[0] for x in parts]), tuple([x.words[0] for x in parts]), True) if parts else None
    )


def _compare(b: StubBuilder, held: Value, key: _Key, different: Block) -> None:
    """Go on if a key of the table, which has the same hash, is equal. Return if that is unsure."""
    if key.is_tuple:
        compares = b.field(b.field(held, layout.TYPE), layout.TYPE_COMPARE)
        is_tuple = b.op(ops.EQ, compares, layout.word_of(tuple, layout.TYPE_COMPARE))
        return_if(b, b.op(ops.NOT, is_tuple), UNSURE)
        b.proceed_if(b.op(ops.EQ, b.field(held, layout.SIZE), len(key.words)), different)
    for place, (cls, word) in enumerate(zip(key.classes, key.words, strict=True)):
        item = b.field(held, layout.TUPLE_ITEMS + 8 * place) if key.is_tuple else held
        if cls is int:
            return_if(b, b.op(ops.NOT, is_of(b, item, int)), UNSURE)
            is_short, number = short_int(b, item)
            (number,) = b.either(is_short, lambda: [number], lambda: [routines.wide_int(b, item)])  # noqa: B023
            b.proceed_if(b.op(ops.EQ, number, word), different)
            continue
        b.proceed_if(b.op(ops.NE, item, word), same := Block())
        return_if(b, b.op(ops.NOT, is_of(b, item, str)) if cls is str else b.fold(ops.EQ, 0, 0), UNSURE)
        b.branch(b.op(ops.NE, routines.same_text(b, item, word), 0), same, different)
        b.place(same)


def _search_dict(b: StubBuilder, table: Value, key: _Key) -> None:
    """Return the address of the key's value. See `_Py_dict_lookup` in CPython's Objects/dictobject.c."""
    return_if(b, b.op(ops.NE, b.field(table, layout.DICT_VALUES), 0), UNSURE)
    keys = b.field(table, layout.DICT_KEYS)
    bits, index_bits = (unsigned(b, keys, offset, I8) for offset in (layout.KEYS_BITS, layout.KEYS_INDEX_BYTES))
    width = b.op(ops.SUB, index_bits, bits)  # the logarithm of an index's bytes
    return_if(b, b.op(ops.LT, 2, width), UNSURE)
    mask, spare = b.op(ops.SUB, b.op(ops.SHL, 1, bits), 1), b.op(ops.SUB, 64, b.op(ops.SHL, 8, width))
    entries = b.op(ops.ADD, b.at(keys, layout.KEYS_INDICES), b.op(ops.SHL, 1, index_bits))
    has_hashes = b.op(ops.EQ, unsigned(b, keys, layout.KEYS_KIND, I8), 0)
    if key.classes != (str,) or key.is_tuple:
        return_if(b, b.op(ops.NOT, has_hashes), MISSING)
    header, different = Block(I64, I64), Block()
    b.jump(header, b.op(ops.AND, key.hash, mask), key.hash)
    slot, perturb = b.place(header)
    word = b.field(b.at(keys, layout.KEYS_INDICES), b.op(ops.SHL, slot, width))
    index = b.op(ops.ASHR, b.op(ops.SHL, word, spare) if layout.IS_LITTLE_ENDIAN else word, spare)
    return_if(b, b.op(ops.EQ, index, -1), MISSING)
    b.proceed_if(b.op(ops.LE, 0, index), different)

    def with_hash() -> list[Value]:
        entry = b.op(ops.ADD, entries, b.op(ops.MUL, index, 24))
        return [b.at(entry, 8), b.field(entry, 0)]

    def without_hash() -> list[Value]:
        entry = b.op(ops.ADD, entries, b.op(ops.MUL, index, 16))
        return [entry, b.field(b.field(entry, 0), layout.TEXT_HASH)]

    place, its_hash = b.either(has_hashes, with_hash, without_hash) if key.classes == (str,) else with_hash()
    b.proceed_if(b.op(ops.EQ, its_hash, key.hash), different)
    _compare(b, b.field(place, 0), key, different)
    b.ret(b.at(place, 8))
    b.place(different)
    rest = b.op(ops.LSHR, perturb, _PERTURB_SHIFT)
    b.jump(header, b.op(ops.AND, b.op(ops.ADD, b.op(ops.ADD, b.op(ops.MUL, slot, 5), rest), 1), mask), rest)


def _search_set(b: StubBuilder, table: Value, key: _Key) -> None:
    """Return the address of the key's entry. See `set_lookkey` in CPython's Objects/setobject.c."""
    mask, entries = b.field(table, layout.SET_MASK), b.field(table, layout.SET_TABLE)
    outer, inner, different, onward = Block(I64, I64), Block(I64), Block(), Block()
    b.jump(outer, b.op(ops.AND, key.hash, mask), key.hash)
    first, perturb = b.place(outer)
    last = b.op(ops.ADD, first, _LINEAR_PROBES)
    last = b.pick(b.op(ops.LE, last, mask), last, first)
    b.jump(inner, first)
    (slot,) = b.place(inner)
    entry = b.op(ops.ADD, entries, b.op(ops.MUL, slot, 16))
    held = b.field(entry, 0)
    return_if(b, b.op(ops.EQ, held, 0), MISSING)
    b.proceed_if(b.op(ops.EQ, b.field(entry, 8), key.hash), different)
    _compare(b, held, key, different)
    b.ret(entry)
    b.place(different)
    b.branch(b.op(ops.LT, slot, last), inner, onward, [b.op(ops.ADD, slot, 1)])
    b.place(onward)
    rest = b.op(ops.LSHR, perturb, _PERTURB_SHIFT)
    b.jump(outer, b.op(ops.AND, b.op(ops.ADD, b.op(ops.ADD, b.op(ops.MUL, first, 5), rest), 1), mask), rest)


@cache
def _finder(is_dict: bool, classes: tuple[type, ...], is_tuple: bool) -> Routine:
    def find(b: StubBuilder, table: Value, hashed: Value, *words: Value) -> None:
        (_search_dict if is_dict else _search_set)(b, table, _Key(hashed, classes, words, is_tuple))

    return Routine(find, (I64,) * (2 + len(classes)))


def _find(e: Control, table: Abstract, base: type, value: Abstract) -> Value | None:
    """Give the address at which the table has the key, or MISSING."""
    if not isinstance(table, Const | Boxed) or not issubclass(e.class_of(table) or object, base):
        return None
    if ("found", table, value) not in e.state.loads:
        if not (key := _key(e, value)):
            return None
        found = _finder(base is dict, key.classes, key.is_tuple)(e.b, e.pointer(table), key.hash, *key.words)
        e.guard(e.b.op(ops.NE, found, UNSURE))
        e.state.loads["found", table, value] = found
    return e.state.loads["found", table, value]  # type: ignore[no-any-return]


def _value_at(e: Control, address: Value) -> Abstract:
    return load(e, ("dict value", address), lambda: address)


@handles(operator.getitem)
def _get_item(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    if builtin_base(e, table, "__getitem__") is not dict:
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
    found = _find(e, table, base, key) if base in (dict, set, frozenset) else None
    return Number(bool, e.b.op(ops.NE, found, MISSING)) if found else None


@handles(operator.setitem)
def _set_item(e: Control, table: Abstract, key: Abstract, value: Abstract) -> Abstract | None:
    """A number replaces one that has just been looked up. A dict's place with the collector stays right then."""
    found = e.state.loads.get(("found", table, key))
    if builtin_base(e, table, "__setitem__") is not dict or not isinstance(table, Const | Boxed):
        return None
    if found and ("dict value", found) in e.state.loads and type(value) is Number and value.cls in (int, float):
        e.guard(is_unwatched(e.b, e.pointer(table)))
        store(e, ("dict value", found), lambda: found, value)
        change_version(e.b, e.pointer(table))
        return e.none
    return call_for_effect(e, "PyDict_SetItem", table, key, value)


@handles(hash)
def _hash(e: Control, value: Abstract) -> Abstract | None:
    return Number(int, key.hash) if (key := _key(e, value)) else None


@handles(set.add)
def _add(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    if e.class_of(table) is not set or not _key(e, key):
        return None
    return call_for_effect(e, "PySet_Add", table, key)


@handles(set.discard)
def _discard(e: Control, table: Abstract, key: Abstract) -> Abstract | None:
    if not (found := _find(e, table, set, key)):
        return None
    e.complete_unless(e.b.op(ops.NE, found, MISSING), e.none)
    e.b.perform("PySet_Discard", *pointers(e, table, key))
    return e.none
