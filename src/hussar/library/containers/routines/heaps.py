"""`heapq` and `bisect`. Items move as they do in CPython, so a heap's list has the same order."""

from __future__ import annotations

from typing import Any

from hussar.frontend.site import is_iterator
from hussar.frontend.typed import constant
from hussar.library.primitives import item_at, primitive

_is_sized = primitive(lambda site, iterable: constant(not is_iterator(iterable.type)))


def _less(x: Any, y: Any) -> Any:
    return x < y


def _rise(heap: Any, top: int, at: int, item: Any, less: Any) -> None:
    while at > top:
        parent = item_at(heap, (at - 1) >> 1)
        if not less(item, parent):
            break
        heap[at] = parent
        at = (at - 1) >> 1
    heap[at] = item


def _sink(heap: Any, top: int, item: Any, less: Any) -> None:
    """Sift an item down: the hole at the top sinks to a leaf by the lesser children, and the item rises from there."""
    at, length = top, len(heap)
    while (child := 2 * at + 1) < length:
        if child + 1 < length:
            child += not less(item_at(heap, child), item_at(heap, child + 1))
        heap[at] = item_at(heap, child)
        at = child
    _rise(heap, top, at, item, less)


def heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, heap[-1], _less)


def heappop(heap: Any, /) -> Any:
    if not heap:
        raise IndexError("index out of range")
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: Any, item: Any, /) -> Any:
    if not heap:
        raise IndexError("index out of range")
    least = heap[0]
    heap[0] = item
    _sink(heap, 0, heap[0], _less)
    return least


def heappushpop(heap: Any, item: Any, /) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def _arrange(heap: Any, less: Any) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top, heap[top], less)


def heapify(heap: Any, /) -> None:
    _arrange(heap, _less)


def _rank(entry: Any) -> Any:
    return entry[0]


def _ranks_lower(x: Any, y: Any) -> Any:
    return x[0] < y[0]


def _ranks_higher(x: Any, y: Any) -> Any:
    return y[0] < x[0]


def _select(n: int, iterable: Any, key: Any, worse: Any, step: int) -> Any:
    """Select the n best items.

    They are kept in a heap with the worst on top. A rank is a key and a number that breaks ties.
    """
    heap: list[Any] = []
    takes_all = _is_sized(iterable) and n >= len(iterable)
    if n > 0:
        number = 0
        for item in iterable:
            entry = (item if key is None else key(item), number), item
            if len(heap) < n:
                heap.append(entry)
                if len(heap) == n and not takes_all:
                    _arrange(heap, worse)
            elif worse(heap[0][0], entry[0]):
                _sink(heap, 0, entry, worse)
            number += 0 if takes_all else step
    if len(heap) < n and not takes_all:
        _arrange(heap, worse)
    return [entry[1] for entry in sorted(heap, key=_rank, reverse=step < 0)]


def nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return _select(n, iterable, key, _ranks_higher, 1)


def nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return _select(n, iterable, key, _ranks_lower, -1)


def _bisect(a: Any, x: Any, lo: int, hi: Any, right: bool) -> int:
    if lo < 0:
        raise ValueError("lo must be non-negative")
    low, high = int(lo), len(a) if hi is None else int(hi)
    while low < high:
        middle = (low + high) >> 1
        if (not x < a[middle]) if right else a[middle] < x:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None) -> int:
    return _bisect(a, x, lo, hi, False)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None) -> int:
    return _bisect(a, x, lo, hi, True)


def insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None) -> None:
    a.insert(bisect_left(a, x, lo, hi), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None) -> None:
    a.insert(bisect_right(a, x, lo, hi), x)
