"""The methods and operators of lists, and sorting."""

from __future__ import annotations

from typing import Any

from hussar.library.collections.slots import admit, drop, like, move, put, reserve, set_length
from hussar.library.routines.primitives import item_at


def extend(items: Any, others: Any, /) -> None:
    for item in others:
        items.append(item)


def extend_by_list(items: Any, others: Any, /) -> None:
    """They may be one list."""
    for k in range(len(others)):
        items.append(item_at(others, k))


def of(iterable: Any) -> Any:
    items = []
    for item in iterable:
        items.append(item)
    return items


def copy(items: Any, /) -> Any:
    return part(items, 0, len(items), 1)


def part(items: Any, start: int, length: int, step: int) -> Any:
    result = like(items)
    reserve(result, length)
    for k in range(length):
        put(result, k, item_at(items, start + k * step))
    set_length(result, length)
    return result


def joined(first: Any, second: Any) -> Any:
    result = []
    for item in first:
        result.append(item)
    for item in second:
        result.append(item)
    return result


def repeated(items: Any, times: int) -> Any:
    result, length = like(items), len(items)
    total = length * max(times, 0)
    reserve(result, total)
    if length == 1:
        for k in range(total):
            put(result, k, item_at(items, 0))
    else:
        for k in range(total):
            put(result, k, item_at(items, k % length))
    set_length(result, total)
    return result


def repeat(items: Any, times: int) -> None:
    replace(items, 0, len(items), 1, repeated(items, times))


def _make_room(items: Any, start: int, old: int, new: int) -> None:
    """Turn that many items into so many empty slots."""
    length = len(items)
    reserve(items, length + new - old)
    for k in range(start, start + old):
        drop(items, k)
    move(items, start + new, start + old, length - start - old)
    set_length(items, length + new - old)


def replace(items: Any, start: int, length: int, step: int, others: Any) -> None:
    """The others are a list that nothing else holds."""
    if step == 1:
        _make_room(items, start, length, len(others))
    elif len(others) != length:
        raise ValueError(f"attempt to assign sequence of size {len(others)} to extended slice of size {length}")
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


def index(items: Any, item: Any, start: int = 0, stop: int = 2**62, /) -> int:
    length = len(items)
    first, end = (max(start + length, 0) if start < 0 else start), (stop + length if stop < 0 else min(stop, length))
    for k in range(first, end):
        if item_at(items, k) == item:
            return k
    raise ValueError("x is not in list")


def remove(items: Any, item: Any, /) -> None:
    _make_room(items, index(items, item), 1, 0)


def occurrences(items: Any, item: Any, /) -> int:
    total = 0
    for each in items:
        if each == item:
            total += 1
    return total


def reverse(items: Any, /) -> None:
    last = len(items) - 1
    for k in range(len(items) // 2):
        items[k], items[last - k] = items[last - k], items[k]


def compare(first: Any, second: Any, relation: Any) -> bool:
    for x, y in zip(first, second):  # noqa: B905
        if not x == y:  # noqa: SIM201
            return bool(relation(x, y))
    return bool(relation(len(first), len(second)))


def equal(first: Any, second: Any) -> bool:
    if len(first) != len(second):
        return False
    for x, y in zip(first, second):  # noqa: B905, SIM110
        if not x == y:  # noqa: SIM201
            return False
    return True


_RUN = 8  # items that are sorted by insertion before they are merged


def _merge_sorted(items: Any, less: Any) -> Any:
    """Stable. The list is used up."""
    length = len(items)
    for start in range(0, length, _RUN):
        for k in range(start + 1, min(start + _RUN, length)):
            item, at = item_at(items, k), k
            while at > start and less(item, item_at(items, at - 1)):
                items[at] = item_at(items, at - 1)
                at -= 1
            items[at] = item
    spare, width = copy(items) if length > _RUN else items, _RUN
    while width < length:
        for start in range(0, length, 2 * width):
            middle, end = min(start + width, length), min(start + 2 * width, length)
            left, right = start, middle
            for k in range(start, end):
                takes_right = left == middle or (right < end and less(item_at(items, right), item_at(items, left)))
                spare[k] = item_at(items, right if takes_right else left)
                left, right = left + (not takes_right), right + takes_right
        items, spare, width = spare, items, 2 * width
    return items


def _less(x: Any, y: Any) -> bool:
    return bool(x < y)


def _first_is_less(x: Any, y: Any) -> bool:
    return bool(x[0] < y[0])


def in_order(iterable: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    listed = of(iterable)
    items = listed if key is None else [(key(item), item) for item in listed]
    items = _merge_sorted(items[::-1] if reverse else items, _less if key is None else _first_is_less)
    items = items[::-1] if reverse else items
    return items if key is None else [pair[1] for pair in items]


def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    replace(items, 0, len(items), 1, in_order(items, key=key, reverse=reverse))


def best(items: Any, beats: Any, key: Any, *default: Any) -> Any:
    """`min` or `max`."""
    found = False
    for item in items:
        other = item if key is None else key(item)
        if not found or beats(other, rank):  # noqa: F821
            found, chosen, rank = True, item, other  # noqa: F841
    if found:
        return chosen
    if len(default) == 0:
        raise ValueError("iterable argument is empty")
    return default[0]
