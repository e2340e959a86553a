"""The methods and operators of lists."""

from __future__ import annotations

from typing import Any

from hussar.frontend.messages import message_of
from hussar.library.containers.slots import (
    admit,
    append_piece,
    append_run,
    borrow,
    drop,
    exchange,
    holds_alike,
    is_same,
    like,
    move,
    put,
    reserve,
    set_length,
)
from hussar.library.primitives import item_at

_SHOWS_ITEM = message_of(list[int]().index, 0).startswith("0")  # before Python 3.14


def extend(items: Any, others: Any, /) -> None:
    for item in others:
        items.append(item)


def extend_by_list(items: Any, others: Any, /) -> None:
    """Extend a list by another, which may be the same list."""
    length = len(others)
    if holds_alike(items, others):
        append_run(items, others, 0, length, length)
    else:
        for k in range(length):
            items.append(item_at(others, k))


def extend_by_text(items: Any, text: Any, /) -> None:
    for character in text:
        append_piece(items, character)


def copy(items: Any, /) -> Any:
    return run(items, 0, len(items))


def run(items: Any, start: int, length: int) -> Any:
    """Take a slice whose step is 1."""
    result = like(items)
    if holds_alike(result, items):
        append_run(result, items, start, length, length)
    else:
        for k in range(length):
            result.append(item_at(items, start + k))
    return result


def part(items: Any, start: int, length: int, step: int) -> Any:
    result = like(items)
    reserve(result, length)
    for k in range(length):
        put(result, k, item_at(items, start + k * step))
    set_length(result, length)
    return result


def joined(first: Any, second: Any) -> Any:
    result: list[Any] = []
    reserve(result, len(first) + len(second))
    extend_by_list(result, first)
    extend_by_list(result, second)
    return result


def repeated(items: Any, times: int) -> Any:
    result = like(items)
    if holds_alike(result, items):
        append_run(result, items, 0, len(items), len(items) * max(times, 0))
    elif times > 0:
        extend_by_list(result, items)
        append_run(result, result, 0, len(items), len(items) * (times - 1))
    return result


def repeat(items: Any, times: int) -> None:
    if times != 1:
        replace(items, 0, len(items), 1, repeated(items, times))


def _make_room(items: Any, start: int, old: int, new: int) -> None:
    """Replace `old` items from `start` by `new` empty slots."""
    length = len(items)
    reserve(items, length + new - old)
    for k in range(start, start + old):
        drop(items, k)
    if new != old:
        move(items, start + new, start + old, length - start - old)
    set_length(items, length + new - old)


def replace(items: Any, start: int, length: int, step: int, others: Any) -> None:
    """Assign to a slice.

    The others are a list that nothing else holds. Making it may have shortened the list since it was sliced.
    """
    if step == 1:
        start = min(start, len(items))
        _make_room(items, start, min(length, len(items) - start), len(others))
    elif len(others) != length:
        raise ValueError(f"attempt to assign sequence of size {len(others)} to extended slice of size {length}")
    elif length and max(start, start + (length - 1) * step) >= len(items):
        raise IndexError("list assignment index out of range")
    for k in range(len(others)):
        admit(items, item_at(others, k))
        drop(items, start + k * step)
        put(items, start + k * step, item_at(others, k))


def delete(items: Any, start: int, length: int, step: int) -> None:
    if step < 0:
        start, step = start + (length - 1) * step, -step
    if step == 1 or length == 0:
        _make_room(items, max(start, 0) if length else 0, length, 0)
        return
    total = len(items)
    for k in range(length):
        at = start + k * step
        drop(items, at)
        move(items, at - k, at + 1, step - 1 if k < length - 1 else total - at - 1)
    set_length(items, total - length)


def insert(items: Any, index: int, item: Any, /) -> None:
    at = min(int(index), len(items)) if index >= 0 else max(int(index) + len(items), 0)
    admit(items, item)
    _make_room(items, at, 0, 1)
    put(items, at, item)


def pop(items: Any, index: int = -1, /) -> Any:
    length = len(items)
    if length == 0:
        raise IndexError("pop from empty list")
    at = int(index) + length if index < 0 else int(index)
    if not 0 <= at < length:
        raise IndexError("pop index out of range")
    item = item_at(items, at)
    drop(items, at)
    if at < length - 1:
        move(items, at, at + 1, length - 1 - at)
    set_length(items, length - 1)
    return item


def clear(items: Any, /) -> None:
    _make_room(items, 0, len(items), 0)


def _position(items: Any, item: Any, start: int, stop: int) -> int:
    length = len(items)
    first, end = (max(start + length, 0) if start < 0 else start), (stop + length if stop < 0 else min(stop, length))
    for k in range(first, end):
        if item_at(items, k) == item:
            return k
    return -1


def index(items: Any, item: Any, start: int = 0, stop: int = 2**62, /) -> int:
    at = _position(items, item, start, stop)
    if at >= 0:
        return at
    if isinstance(items, tuple):
        raise ValueError("tuple.index(x): x not in tuple")
    if _SHOWS_ITEM:
        raise ValueError(f"{item!r} is not in list")
    raise ValueError("list.index(x): x not in list")


def remove(items: Any, item: Any, /) -> None:
    at = _position(items, item, 0, len(items))
    if at < 0:
        raise ValueError("list.remove(x): x not in list")
    _make_room(items, at, 1, 0)


def occurrences(items: Any, item: Any, /) -> int:
    total = 0
    for each in items:
        if each == item:
            total += 1
    return total


def reverse(items: Any, /) -> None:
    last = len(items) - 1
    for k in range(len(items) // 2):
        exchange(items, k, last - k)


def compare(first: Any, second: Any, relation: Any) -> bool:
    for x, y in zip(first, second):  # noqa: B905
        if not x == y:  # noqa: SIM201
            return bool(relation(x, y))
    return bool(relation(len(first), len(second)))


def equal(first: Any, second: Any) -> bool:
    if is_same(first, second):
        return True
    if len(first) != len(second):
        return False
    for k in range(len(first)):  # noqa: SIM110
        if not borrow(first, k) == borrow(second, k):  # noqa: SIM201
            return False
    return True


def best(items: Any, beats: Any, key: Any, *default: Any) -> Any:
    """Compute `min` or `max` of the items."""
    found = False
    for item in items:
        other = item if key is None else key(item)
        if not found or beats(other, rank):  # type: ignore[has-type]  # noqa: F821
            found, chosen, rank = True, item, other  # noqa: F841
    if found:
        return chosen
    if len(default) == 0:
        raise ValueError("iterable argument is empty")
    return default[0]
