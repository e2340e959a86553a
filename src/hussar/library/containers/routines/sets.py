"""The methods and operators of sets.

Each puts keys in the slots where CPython puts them, so that a set iterates and pops in the same order. That takes the
same hashes, probes, dummies and points of growth, and for each operation the same choice of which operand to walk and
whether to start from a copy. Those choices also give each operation CPython's cost.
"""

# ruff: noqa: SIM110 (a loop compiles sooner than a generator expression)

from __future__ import annotations

import sys
from typing import Any

from hussar.library.containers.hashing import python_hash
from hussar.library.containers.routines.set_tables import (
    DUMMY,
    EMPTY,
    FINGER,
    SMALLEST_MASK,
    first_probe,
    mark_of,
    next_probe,
)
from hussar.library.containers.slots import drop, is_same, put
from hussar.library.containers.tables import (
    clear_set,
    entries,
    fill_set,
    has_items_like,
    has_keys_like,
    hash_at,
    held_as,
    holds_nan,
    is_live,
    is_typed,
    key_at,
    missing,
    move_set,
    new_like,
    new_twin,
    require_like_numbers,
    resize_set,
    scatter,
    set_hash_at,
    set_word,
    word,
)
from hussar.library.memory.heap import FILLED, LIVE, MASK

_SUBSET_READS_ALL = sys.version_info < (3, 12)
_LARGE = 50000  # keys, beyond which a table doubles, where a smaller one quadruples


def _mark(key: Any) -> Any:
    return mark_of(python_hash(key))


def _find(table: Any, key: Any, mark: int) -> Any:
    """Return the key's slot, or -1."""
    if len(table) == 0:
        return -1
    mask = word(table, MASK)
    at, start, perturb = first_probe(mark, mask)
    while (found := hash_at(table, at)) != EMPTY:
        if found == mark and key_at(table, at) == key:
            return at
        at, start, perturb = next_probe(at, start, perturb, mask)
    return -1


def contains(table: Any, key: Any) -> bool:
    return bool(_find(table, key, _mark(key)) >= 0)


def _has_entry(table: Any, other: Any, k: int) -> bool:
    """Return whether the key in that slot of the other set is in the table."""
    return bool(_find(table, key_at(other, k), hash_at(other, k)) >= 0)


def _grow(table: Any) -> None:
    resize_set(table, len(table) * (2 if len(table) > _LARGE else 4))


def _insert(table: Any, key: Any, mark: int) -> None:
    """Insert a key. A new key takes the last dummy that its probes pass, or else the empty slot where they end."""
    if word(table, MASK) == 0:
        resize_set(table, 0)
    mask, dummy = word(table, MASK), -1
    at, start, perturb = first_probe(mark, mask)
    while (found := hash_at(table, at)) != EMPTY:
        if found == mark and key_at(table, at) == key:
            return
        if found == DUMMY:
            dummy = at
        at, start, perturb = next_probe(at, start, perturb, mask)
    put(entries(table), at if dummy < 0 else dummy, (mark, key, None))
    set_word(table, LIVE, len(table) + 1)
    if dummy < 0:
        set_word(table, FILLED, word(table, FILLED) + 1)
        if word(table, FILLED) * 5 >= mask * 3:
            _grow(table)


def add(table: Any, key: Any, /) -> None:
    key = held_as(table, 0, key)
    _insert(table, key, mark_of(scatter(word(table, FILLED))) if holds_nan(key) else _mark(key))


def _add_entry(table: Any, other: Any, k: int) -> None:
    if has_keys_like(table, other):
        _insert(table, held_as(table, 0, key_at(other, k)), hash_at(other, k))
    else:
        add(table, key_at(other, k))


def _remove_at(table: Any, k: int) -> None:
    drop(entries(table), k)
    set_hash_at(table, k, DUMMY)
    set_word(table, LIVE, len(table) - 1)


def _discard(table: Any, key: Any, mark: int) -> bool:
    """Remove a key, and return whether it was there."""
    if is_typed(table) and (k := _find(table, key, mark)) >= 0:
        _remove_at(table, k)
        return True
    return False


def discard(table: Any, key: Any, /) -> None:
    _discard(table, key, _mark(key))


def remove(table: Any, key: Any, /) -> None:
    if not _discard(table, key, _mark(key)):
        missing(key)


def pop(table: Any, /) -> Any:
    if len(table) == 0:
        raise KeyError("pop from an empty set")
    mask = word(table, MASK)
    k = word(table, FINGER) & mask
    while not is_live(table, k):
        k = k + 1 & mask
    key = key_at(table, k)
    _remove_at(table, k)
    set_word(table, FINGER, k + 1)
    return key


def clear(table: Any, /) -> None:
    clear_set(table)


def _make_room(table: Any, more: int) -> None:
    if (word(table, FILLED) + more) * 5 >= max(word(table, MASK), SMALLEST_MASK) * 3:
        resize_set(table, (len(table) + more) * 2)
    elif word(table, MASK) == 0:
        resize_set(table, 0)


def merge(table: Any, other: Any) -> None:
    if len(other) == 0 or is_same(table, other):
        return
    _make_room(table, len(other))
    if has_items_like(table, other) and word(table, FILLED) == 0:
        fill_set(table, other)
        return
    for k in range(len(entries(other))):
        if is_live(other, k):
            _add_entry(table, other, k)


def merge_unless_same(table: Any, other: Any, original: Any) -> None:
    if not is_same(other, original):
        merge(table, other)


def add_all(table: Any, keys: Any) -> None:
    for key in keys:
        add(table, key)


def add_keys_of_dict(table: Any, keys: Any) -> None:
    _make_room(table, len(keys))
    add_all(table, keys)


def _copy(table: Any) -> Any:
    result = new_like(table)
    merge(result, table)
    return result


def intersection(table: Any, other: Any) -> Any:
    """Intersect two sets.

    The smaller set is walked, and its keys are taken, unless they are of another type than the first set's.
    """
    require_like_numbers(table, other)
    result = new_like(table)
    if is_same(table, other):
        merge(result, table)
    elif len(other) > len(table):
        for k in range(len(entries(table))):
            if is_live(table, k) and _has_entry(other, table, k):
                _add_entry(result, table, k)
    elif is_typed(table):
        for k in range(len(entries(other))):
            if is_live(other, k) and (at := _find(table, key_at(other, k), hash_at(other, k))) >= 0:
                if has_keys_like(table, other):
                    _add_entry(result, other, k)
                else:
                    _add_entry(result, table, at)
    return result


def intersection_with_iterable(table: Any, keys: Any) -> Any:
    result: set[Any] = set()
    for key in keys:
        if contains(table, key):
            add(result, key)
            if len(result) >= len(table):
                break
    return result


def take_over(table: Any, subset: Any) -> None:
    """Give the table the keys and slots of a set that nothing else holds, and whose keys all equal keys of its own."""
    require_like_numbers(table, subset)
    if has_keys_like(table, subset):
        move_set(table, subset)
    elif is_typed(table):
        own = new_twin(table)
        resize_set(own, word(subset, MASK))
        for k in range(len(entries(subset))):
            if is_live(subset, k) and (at := _find(table, key_at(subset, k), hash_at(subset, k))) >= 0:
                put(entries(own), k, (hash_at(table, at), key_at(table, at), None))
                set_word(own, LIVE, len(own) + 1)
        set_word(own, FILLED, len(own))
        if len(own) < len(subset):  # the iterable changed the table, and the missing keys would cut probes short
            resize_set(own, word(subset, MASK))
        move_set(table, own)


def _purge(table: Any) -> None:
    if word(table, FILLED) - len(table) > word(table, MASK) // 4:
        _grow(table)


def subtract(table: Any, other: Any) -> None:
    if is_same(table, other):
        clear_set(table)
        return
    if len(other) >> 3 > len(table):
        for k in range(len(entries(table))):
            if is_live(table, k) and _has_entry(other, table, k):
                _remove_at(table, k)
    else:
        for k in range(len(entries(other))):
            if is_live(other, k):
                _discard(table, key_at(other, k), hash_at(other, k))
    _purge(table)


def discard_all(table: Any, keys: Any) -> None:
    for key in keys:
        discard(table, key)
    _purge(table)


def copy_without(table: Any, keys: Any) -> Any:
    result = _copy(table)
    result.difference_update(keys)
    return result


def difference(table: Any, other: Any) -> Any:
    """Subtract a set or a dict from a set."""
    if len(table) >> 2 > len(other):
        return copy_without(table, other)
    result = new_like(table)
    for k in range(len(entries(table))):
        if is_live(table, k) and not (
            _has_entry(other, table, k) if isinstance(other, set) else key_at(table, k) in other
        ):
            _add_entry(result, table, k)
    return result


def toggle(table: Any, other: Any) -> None:
    if is_same(table, other):
        clear_set(table)
        return
    for k in range(len(entries(other))):
        if is_live(other, k) and not _discard(table, key_at(other, k), hash_at(other, k)):
            _add_entry(table, other, k)


def toggle_distinct(table: Any, keys: Any) -> None:
    toggle(table, set(keys))


def toggle_keys_of_dict(table: Any, keys: Any) -> None:
    for key in keys:
        if not _discard(table, key, _mark(key)):
            add(table, key)


def issubset(table: Any, other: Any) -> bool:
    if len(table) > len(other):
        return False
    for k in range(len(entries(table))):
        if is_live(table, k) and not _has_entry(other, table, k):
            return False
    return True


def is_within_iterable(table: Any, keys: Any) -> bool:
    if _SUBSET_READS_ALL:
        return issubset(table, set(keys))
    return len(intersection_with_iterable(table, keys)) == len(table)


def issuperset(table: Any, other: Any) -> bool:
    return issubset(other, table)


def contains_all(table: Any, keys: Any) -> bool:
    for key in keys:
        if not contains(table, key):
            return False
    return True


def _meets(table: Any, other: Any) -> bool:
    for k in range(len(entries(other))):
        if is_live(other, k) and _has_entry(table, other, k):
            return True
    return False


def isdisjoint(table: Any, other: Any) -> bool:
    return not (_meets(other, table) if len(other) > len(table) else _meets(table, other))


def contains_none(table: Any, keys: Any) -> bool:
    for key in keys:
        if contains(table, key):
            return False
    return True


def compare(first: Any, second: Any, relation: Any) -> bool:
    """Compare two sets by any relation but `!=`."""
    if not relation(len(first), len(second)):
        return False
    return issubset(second, first) if len(first) > len(second) else issubset(first, second)
