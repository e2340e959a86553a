"""The methods and operators of dicts."""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.library.containers.slots import drop, put, reserve, set_length
from hussar.library.containers.tables import (
    FREE,
    HASH,
    SERIAL,
    VACATED,
    digest,
    duplicate_dict,
    entries,
    entry_at,
    has_items_like,
    hash_at,
    hash_of,
    holds_nan,
    is_live,
    is_typed,
    key_at,
    lasts,
    missing,
    new_like,
    reindex,
    scatter,
    set_entry_at,
    set_hash_at,
    set_value_at,
    set_word,
    value_at,
    word,
)
from hussar.library.memory.heap import FILLED, LIVE, MASK
from hussar.library.primitives import keeps_classes, seldom

_ONE_OF_EACH = (1 << 32) + 1  # to the serial, and to the count of insertions


def digest_of_optional(key: Any) -> Any:
    return 0 if key is None else digest(key)


def _stored_hash(key: Any, number: int) -> Any:
    """Return the hash to store. A key that holds a NaN equals no other, so it is placed by a number of its own."""
    return scatter(number) if holds_nan(key) else hash_of(key)


def _index(table: Any) -> None:
    if word(table, MASK) == 0:
        seldom()
        for k in range(len(entries(table))):
            set_hash_at(table, k, _stored_hash(key_at(table, k), k))
    reindex(table)


def require_index(table: Any) -> None:
    if word(table, MASK) == 0:
        seldom()
        _index(table)


def _find(table: Any, key: Any, code: int) -> Any:
    """Return the number of the key's entry, or -1. There must be an index."""
    mask = word(table, MASK)
    at = code & mask
    while (k := entry_at(table, at)) != FREE:
        if k >= 0 and hash_at(table, k) & HASH == code and key_at(table, k) == key:
            return k
        at = at + 1 & mask
    return -1


def find(table: Any, key: Any) -> Any:
    """Return the number of the key's entry, or -1. A typed dict does not change, so threads may search it at once."""
    if not is_typed(table):
        return -1
    if not lasts(table):
        require_index(table)
    elif word(table, MASK) == 0:
        seldom()
        return _scan(table, key)
    return _find(table, key, hash_of(key))


def _scan(table: Any, key: Any) -> Any:
    for k in range(len(entries(table))):
        if key_at(table, k) == key:
            return k
    return -1


def contains(table: Any, key: Any) -> bool:
    return bool(find(table, key) >= 0)


def has_item(table: Any, key: Any, value: Any) -> bool:
    return bool(is_typed(table) and (k := find(table, key)) >= 0 and value_at(table, k) == value)


def _enter(table: Any, key: Any, value: Any, overwrites: bool) -> Any:
    """Enter a key and a value, which have the table's types, and return the number of their entry."""
    code = _stored_hash(key, word(table, FILLED))
    require_index(table)
    k = _find(table, key, code)
    if k >= 0:
        if overwrites:
            set_value_at(table, k, value)
        return k
    items, mask = entries(table), word(table, MASK)
    length, at, filled = len(items), code & mask, int(np.int64(word(table, FILLED)) + _ONE_OF_EACH)
    reserve(items, length + 1)
    put(items, length, (filled & SERIAL | code, key, value))
    set_length(items, length + 1)
    while entry_at(table, at) >= 0:
        at = at + 1 & mask
    set_entry_at(table, at, length)
    set_word(table, LIVE, word(table, LIVE) + 1)
    set_word(table, FILLED, filled)
    if 2 * (filled & HASH) > mask:
        seldom()
        reindex(table)
    return len(items) - 1


def setitem(table: Any, key: Any, value: Any, /) -> None:
    _enter(table, key, value, True)


def setdefault(table: Any, key: Any, default: Any, /) -> Any:
    return value_at(table, _enter(table, key, default, False))


def _found(table: Any, key: Any) -> Any:
    k = find(table, key)
    if k < 0:
        missing(key)
    return k


def getitem(table: Any, key: Any, /) -> Any:
    return value_at(table, _found(table, key))


@keeps_classes
def get(table: Any, key: Any, default: Any = None, /) -> Any:
    if is_typed(table) and (k := find(table, key)) >= 0:
        return value_at(table, k)
    return default


def _remove_at(table: Any, k: int) -> None:
    if lasts(table):
        require_index(table)
    mask, length = word(table, MASK), len(entries(table))
    at = hash_at(table, k) & HASH & mask
    while entry_at(table, at) != k:
        at = at + 1 & mask
    set_entry_at(table, at, VACATED)
    drop(entries(table), k)
    set_hash_at(table, k, -1)
    set_word(table, LIVE, word(table, LIVE) - 1)
    while length and not is_live(table, length - 1):
        length -= 1
    set_length(entries(table), length)


def delitem(table: Any, key: Any, /) -> None:
    _remove_at(table, _found(table, key))


@keeps_classes
def pop(table: Any, key: Any, /, *default: Any) -> Any:
    if is_typed(table) and (k := find(table, key)) >= 0:
        value = value_at(table, k)
        _remove_at(table, k)
        return value
    if len(default) == 0:
        missing(key)
    return default[0]


def popitem(table: Any, /) -> Any:
    if len(table) == 0:
        raise KeyError("popitem(): dictionary is empty")
    require_index(table)
    k = len(entries(table)) - 1
    item = key_at(table, k), value_at(table, k)
    _remove_at(table, k)
    return item


def clear(table: Any, /) -> None:
    if is_typed(table):
        for k in range(len(entries(table))):
            drop(entries(table), k)
        set_length(entries(table), 0)
        set_word(table, LIVE, 0)
        reindex(table)


def update_by_pairs(table: Any, pairs: Any, /) -> None:
    for key, value in pairs:
        table[key] = value


def fill(table: Any, other: Any) -> None:
    """Update a dict that is new. Entries with few gaps between them are copied as they lie."""
    if has_items_like(table, other) and 2 * len(other) > len(entries(other)):
        duplicate_dict(table, other)
    else:
        update_by_pairs(table, other.items())


def update_by_dict(table: Any, other: Any, /) -> None:
    update_by_pairs(table, other.items())


def set_all(table: Any, keys: Any, value: Any, /) -> None:
    for key in keys:
        table[key] = value


def copy(table: Any, /) -> Any:
    result = new_like(table)
    fill(result, table)
    return result


def merged(first: Any, second: Any) -> Any:
    result = copy(first)
    result.update(second)
    return result


def equal(first: Any, second: Any) -> bool:
    if len(first) != len(second):
        return False
    for key, value in first.items():  # noqa: SIM110
        if not has_item(second, key, value):
            return False
    return True
