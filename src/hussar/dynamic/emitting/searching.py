"""The routines that search CPython's dicts, sets and lists for a key, without running any code."""

from __future__ import annotations

import ctypes
from functools import cache

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import layout
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.accessors import is_unwatched, short_int, unsigned
from hussar.dynamic.emitting.routines import Routine, is_of, return_if, routine
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import BOOL, I8, I64
from hussar.tuples import NamedTuple

MISSING, UNSURE = 0, 1  # what a lookup gives in place of an address
_PERTURB_SHIFT, _LINEAR_PROBES = 5, 9
_EMPTY = ctypes.c_int64()
NOWHERE = ctypes.addressof(_EMPTY)  # the place of an attribute that an instance lacks


class Key(NamedTuple):
    """`classes` has int, str or object for each word."""

    hash: Value
    classes: tuple[type, ...]
    words: tuple[Value, ...]
    is_tuple: bool = False


def _compare(b: StubBuilder, held: Value, key: Key, different: Block) -> None:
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


def _search_dict(b: StubBuilder, table: Value, key: Key, missing: int = MISSING) -> None:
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
        is_sure = b.fold(ops.OR, b.const(BOOL, bool(key.classes)), b.op(ops.EQ, b.field(table, layout.DICT_USED), 0))
        return_if(b, b.op(ops.NOT, has_hashes), b.pick(is_sure, missing, UNSURE))
    header, different = Block(I64, I64), Block()
    b.jump(header, b.op(ops.AND, key.hash, mask), key.hash)
    slot, perturb = b.place(header)
    word = b.field(b.at(keys, layout.KEYS_INDICES), b.op(ops.SHL, slot, width))
    index = b.op(ops.ASHR, b.op(ops.SHL, word, spare) if layout.IS_LITTLE_ENDIAN else word, spare)
    return_if(b, b.op(ops.EQ, index, -1), missing)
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


def _search_set(b: StubBuilder, table: Value, key: Key, or_vacancy: bool = False) -> None:
    """Return the address of the key's entry, or of an empty one if asked. See `set_lookkey` in CPython."""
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
    return_if(b, b.op(ops.EQ, held, 0), entry if or_vacancy else MISSING)
    b.proceed_if(b.op(ops.EQ, b.field(entry, 8), key.hash), different)
    _compare(b, held, key, different)
    b.ret(entry)
    b.place(different)
    b.branch(b.op(ops.LT, slot, last), inner, onward, [b.op(ops.ADD, slot, 1)])
    b.place(onward)
    rest = b.op(ops.LSHR, perturb, _PERTURB_SHIFT)
    b.jump(outer, b.op(ops.AND, b.op(ops.ADD, b.op(ops.ADD, b.op(ops.MUL, first, 5), rest), 1), mask), rest)


@cache
def finder(is_dict: bool, classes: tuple[type, ...], is_tuple: bool) -> Routine:
    def find(b: StubBuilder, table: Value, hashed: Value, *words: Value) -> None:
        (_search_dict if is_dict else _search_set)(b, table, Key(hashed, classes, words, is_tuple))

    return Routine(find, (I64,) * (2 + len(classes)))


@cache
def placer(classes: tuple[type, ...], is_tuple: bool) -> Routine:
    """Make the search for the entry of a set that has the key, or that would get it if nothing had been removed."""

    def place_in_set(b: StubBuilder, table: Value, hashed: Value, *words: Value) -> None:
        _search_set(b, table, Key(hashed, classes, words, is_tuple), or_vacancy=True)

    return Routine(place_in_set, (I64,) * (2 + len(classes)))


@cache
def scanner(cls: type) -> Routine:
    """Make the search of a list's items for an int or a string. It gives the address of the first, as a lookup does."""

    def scan(b: StubBuilder, items: Value, count: Value, word: Value) -> None:
        def compare(index: Value, state: object) -> list[Value]:
            place, different = b.op(ops.ADD, items, b.op(ops.MUL, index, 8)), Block()
            _compare(b, b.field(place, 0), Key(word, (cls,), (word,)), different)
            b.ret(place)
            b.place(different)
            return []

        b.count(count, [], compare)
        b.ret(MISSING)

    return Routine(scan, (I64, I64, I64))


@routine(I64, I64, I64, I64)
def place_in_dict(b: StubBuilder, table: Value, shared_keys: Value, offset: Value, name: Value) -> None:
    """Find an attribute in an instance's dict, if it has one. `offset` is its place under the shared keys, or -1."""
    return_if(b, b.op(ops.EQ, table, 0), NOWHERE)
    return_if(b, b.op(ops.NOT, is_unwatched(b, table)), UNSURE)
    among_values = b.op(ops.ADD, b.fold(ops.ADD, b.field(table, layout.DICT_VALUES), layout.VALUES_HEAD), offset)
    is_shared = b.op(ops.EQ, b.field(table, layout.DICT_KEYS), shared_keys)
    return_if(b, is_shared, b.pick(b.op(ops.LT, offset, 0), NOWHERE, among_values))
    _search_dict(b, table, Key(b.field(name, layout.TEXT_HASH), (str,), (name,)), NOWHERE)
