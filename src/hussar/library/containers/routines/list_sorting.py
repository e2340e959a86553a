"""`sorted` and `list.sort`: a stable merge sort of the runs that a list already has.

Where the keys have a total order, every stable sort gives one result. Where they turn out not to, as with NaNs or sets,
the result depends on the very comparisons that are made. Those differ between CPython's versions, so the running one
is asked for the order.
"""

from __future__ import annotations

from typing import Any

from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.containers.routines.lists import clear, copy, of, replace
from hussar.library.containers.slots import has_floats, item_type
from hussar.library.primitives import item_at, primitive
from hussar.types.arrays import Array
from hussar.types.containers import Container, SetOf
from hussar.types.core import INT64, Compound, OptionalOf, Type

_RUN = 8  # items, to which a shorter run is extended by insertion


def _has_sets(type: Type | None) -> bool:
    if isinstance(type, Compound | Container):
        return isinstance(type, SetOf) or any(map(_has_sets, type.items))
    return isinstance(type, OptionalOf) and _has_sets(type.item)


@primitive
def _may_lack_order(site: Site, keys: Operand) -> Operand:
    return constant(has_floats(item_type(keys)) or _has_sets(item_type(keys)))


@primitive
def _may_see_lists(site: Site, function: Operand) -> Operand:
    return constant(function.type.holds_references)


@primitive
def _order_by_python(site: Site, keys: Operand, reverse: Operand) -> Operand:
    from hussar.library.python.calls import call_python
    from hussar.support.callees import positions_in_order

    return call_python(site, positions_in_order, [keys, reverse], {}, Array(INT64.dtype, 1, "C", True), stores=False)


def _sort_run(items: Any, start: int, rank: Any) -> int:
    """Sort the run that begins at `start`, and return where it ends."""
    length, end, falls = len(items), start + 1, False
    while end < length:
        is_less = bool(rank(item_at(items, end)) < rank(item_at(items, end - 1)))
        if end > start + 1 and is_less != falls:
            break
        end, falls = end + 1, is_less
    for k in range((end - start) // 2 if falls else 0):
        items[start + k], items[end - 1 - k] = item_at(items, end - 1 - k), item_at(items, start + k)
    while end < min(start + _RUN, length):
        item, at = item_at(items, end), end
        while at > start and rank(item) < rank(item_at(items, at - 1)):
            items[at] = item_at(items, at - 1)
            at -= 1
        items[at] = item
        end += 1
    return end


def _merge(items: Any, target: Any, start: int, middle: int, end: int, rank: Any) -> None:
    left, right = start, middle
    for k in range(start, end):
        takes_right = left == middle or (right < end and bool(rank(item_at(items, right)) < rank(item_at(items, left))))
        target[k] = item_at(items, right if takes_right else left)
        left, right = left + (not takes_right), right + takes_right


def _merge_sorted(items: Any, rank: Any) -> Any:
    """Return the items in order, by merging their runs. The list is consumed."""
    end = _sort_run(items, 0, rank)
    if end >= len(items):
        return items
    bounds = [0, end]
    while bounds[-1] < len(items):
        bounds.append(_sort_run(items, bounds[-1], rank))
    spare, runs, width = copy(items), len(bounds) - 1, 1
    while width < runs:
        for k in range(0, runs, 2 * width):
            _merge(items, spare, bounds[k], bounds[min(k + width, runs)], bounds[min(k + 2 * width, runs)], rank)
        items, spare, width = spare, items, 2 * width
    return items


def _is_ascending(items: Any, rank: Any) -> bool:
    for k in range(1, len(items)):  # noqa: SIM110
        if not rank(item_at(items, k - 1)) <= rank(item_at(items, k)):
            return False
    return True


def _itself(item: Any) -> Any:
    return item


def _first(pair: Any) -> Any:
    return pair[0]


def in_order(iterable: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    listed = of(iterable)
    keys = listed if key is None else [key(item) for item in listed]
    items = listed if key is None else [(item_at(keys, k), item_at(listed, k)) for k in range(len(keys))]
    rank = _itself if key is None else _first
    if reverse or (key is None and _may_lack_order(keys)):
        items = items[:: -1 if reverse else 1]
    items = _merge_sorted(items, rank)
    if _may_lack_order(keys) and not _is_ascending(items, rank):
        return [listed[k] for k in _order_by_python(keys, bool(reverse))]
    if reverse:
        items.reverse()
    return items if key is None else [pair[1] for pair in items]


def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    """Sort a list in place. As in CPython, it looks empty to the key function, which may not change it."""
    if not _may_see_lists(key):
        replace(items, 0, len(items), 1, in_order(items, key=key, reverse=reverse))
        return
    taken = copy(items)
    clear(items)
    try:
        replace(taken, 0, len(taken), 1, in_order(taken, key=key, reverse=reverse))
    finally:
        added = len(items)
        replace(items, 0, added, 1, taken)
    if added:
        raise ValueError("list modified during sort")
