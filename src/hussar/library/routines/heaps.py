"""`heapq` and `bisect`. Items move as they do in CPython, so a heap's list has the same order."""

from __future__ import annotations

from typing import Any

from hussar.library.routines.primitives import item_at


def _rise(heap: Any, top: int, at: int, item: Any) -> None:
    while at > top:
        parent = item_at(heap, (at - 1) >> 1)
        if not item < parent:
            break
        heap[at] = parent
        at = (at - 1) >> 1
    heap[at] = item


def _sink(heap: Any, top: int, item: Any) -> None:
    """The hole at the top goes down to a leaf by the lesser children, and the item rises from there."""
    at, length = top, len(heap)
    while (child := 2 * at + 1) < length:
        if child + 1 < length:
            child += not item_at(heap, child) < item_at(heap, child + 1)
        heap[at] = item_at(heap, child)
        at = child
    _rise(heap, top, at, item)


def heappush(heap: Any, item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1, heap[-1])


def heappop(heap: Any, /) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: Any, item: Any, /) -> Any:
    least = heap[0]
    heap[0] = item
    _sink(heap, 0, heap[0])
    return least


def heappushpop(heap: Any, item: Any, /) -> Any:
    return heapreplace(heap, item) if heap and heap[0] < item else item


def heapify(heap: Any, /) -> None:
    for top in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, top, heap[top])


def nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


def nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]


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
