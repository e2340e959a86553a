"""The methods and operators of dicts and sets."""

from __future__ import annotations

from typing import Any

from hussar.library.collections.slots import drop, put, reserve, set_length
from hussar.library.collections.tables import (
    digest,
    entries,
    entry_at,
    hash_at,
    hash_of,
    held_as,
    is_typed,
    key_at,
    missing,
    new_like,
    reindex,
    set_entry_at,
    set_hash_at,
    set_value_at,
    set_word,
    value_at,
    word,
)
from hussar.library.routines.blocks import FILLED, LIVE, MASK


def digest_of_optional(key: Any) -> Any:
    return 0 if key is None else digest(key)


def _index(table: Any) -> None:
    if word(table, MASK) == 0:
        for k in range(len(entries(table))):
            set_hash_at(table, k, hash_of(table, key_at(table, k)))
    reindex(table)


def _find(table: Any, key: Any, code: int) -> Any:
    """The number of its entry, or else the complement of the place where the search ended."""
    if word(table, MASK) == 0:
        _index(table)
    mask = word(table, MASK)
    at = code & mask
    while (k := entry_at(table, at)) >= 0:
        if hash_at(table, k) == code and key_at(table, k) == key:
            return k
        at = at + 1 & mask
    return ~at


def find(table: Any, key: Any) -> Any:
    return _find(table, key, hash_of(table, key)) if is_typed(table) else -1


def contains(table: Any, key: Any) -> bool:
    return bool(find(table, key) >= 0)


def _enter(table: Any, key: Any, value: Any, overwrites: bool) -> Any:
    key, value = held_as(table, 0, key), held_as(table, 1, value)
    code = hash_of(table, key)
    k = _find(table, key, code)
    if k >= 0:
        if overwrites:
            set_value_at(table, k, value)
        return k
    items = entries(table)
    length = len(items)
    reserve(items, length + 1)
    put(items, length, (code, key, value))
    set_length(items, length + 1)
    set_entry_at(table, ~k, length)
    set_word(table, LIVE, word(table, LIVE) + 1)
    set_word(table, FILLED, word(table, FILLED) + 1)
    if 2 * word(table, FILLED) > word(table, MASK):
        reindex(table)
    return len(items) - 1


def setitem(table: Any, key: Any, value: Any, /) -> None:
    _enter(table, key, value, True)


def add(table: Any, key: Any, /) -> None:
    _enter(table, key, None, False)


def setdefault(table: Any, key: Any, default: Any = None, /) -> Any:
    return value_at(table, _enter(table, key, default, False))


def _found(table: Any, key: Any) -> Any:
    k = find(table, key)
    if k < 0:
        missing(key)
    return k


def getitem(table: Any, key: Any, /) -> Any:
    return value_at(table, _found(table, key))


def get(table: Any, key: Any, default: Any = None, /) -> Any:
    if is_typed(table) and (k := find(table, key)) >= 0:
        return value_at(table, k)
    return default


def _remove_at(table: Any, k: int) -> None:
    drop(entries(table), k)
    set_hash_at(table, k, -1)
    set_word(table, LIVE, word(table, LIVE) - 1)


def remove(table: Any, key: Any, /) -> None:
    _remove_at(table, _found(table, key))


def discard(table: Any, key: Any, /) -> None:
    if is_typed(table) and (k := find(table, key)) >= 0:
        _remove_at(table, k)


def pop(table: Any, key: Any, /, *default: Any) -> Any:
    if is_typed(table) and (k := find(table, key)) >= 0:
        value = value_at(table, k)
        _remove_at(table, k)
        return value
    if len(default) == 0:
        missing(key)
    return default[0]


def popitem(table: Any, /) -> Any:
    """The index may go on naming entries beyond the end. They keep the hash -1 until they are used again."""
    if len(table) == 0:
        raise KeyError("pop from an empty dict or set")
    if word(table, MASK) == 0:
        _index(table)
    k = len(entries(table)) - 1
    while hash_at(table, k) < 0:
        k -= 1
    item = key_at(table, k), value_at(table, k)
    _remove_at(table, k)
    set_length(entries(table), k)
    return item


def pop_key(table: Any, /) -> Any:
    return popitem(table)[0]


def close_gaps(table: Any) -> None:
    if is_typed(table) and len(table) < len(entries(table)):
        reindex(table)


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


def copy_dict(table: Any, /) -> Any:
    result = new_like(table)
    result.update(table)
    return result


def merged(first: Any, second: Any) -> Any:
    result = copy_dict(first)
    result.update(second)
    return result


def equal_dicts(first: Any, second: Any) -> bool:
    return len(first) == len(second) and all(key in second and second[key] == value for key, value in first.items())


def add_all(table: Any, /, *others: Any) -> None:
    if len(others) > 0:
        for key in others[0]:
            table.add(key)
        add_all(table, *others[1:])


def union(table: Any, /, *others: Any) -> Any:
    result = new_like(table)
    add_all(result, table, *others)
    return result


def intersection(table: Any, other: Any, /) -> Any:
    keys = set(other)
    return {key for key in table if key in keys}


def difference(table: Any, other: Any, /) -> Any:
    result = union(table)
    difference_update(result, other)
    return result


def symmetric_difference(table: Any, other: Any, /) -> Any:
    result = union(table)
    symmetric_difference_update(result, other)
    return result


def intersection_update(table: Any, other: Any, /) -> None:
    difference_update(table, difference(table, other))


def difference_update(table: Any, other: Any, /) -> None:
    for key in list(other):
        discard(table, key)


def symmetric_difference_update(table: Any, other: Any, /) -> None:
    for key in set(other):
        if key in table:
            discard(table, key)
        else:
            table.add(key)


def issuperset(table: Any, other: Any, /) -> bool:
    return all(key in table for key in other)


def issubset(table: Any, other: Any, /) -> bool:
    return issuperset(set(other), table)


def isdisjoint(table: Any, other: Any, /) -> bool:
    return not any(key in table for key in other)


def compare_sets(first: Any, second: Any, relation: Any) -> bool:
    """For every relation but `!=`."""
    if not relation(len(first), len(second)):
        return False
    return issuperset(first, second) if len(first) > len(second) else issuperset(second, first)
