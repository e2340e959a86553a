"""Models of `map`, `filter`, `enumerate` and `itertools`, as generators. See `hussar.dynamic.models`.

Each runs only for a loop that nothing else can see. Any other use makes CPython's own iterator. What CPython does as it
makes one is either known to have no effect, or is done first, by a model that is no generator. A `StopIteration` from
the program's code ends the iterator.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import cache
from typing import Any

from hussar.dynamic.bytecode.operations import define
from hussar.dynamic.units import call_text


@cache
def mapping(count: int) -> Any:
    """Make `map` for that many iterables."""
    iterables = call_text(count, ())[0]
    items = iterables.replace("a", "x")
    source = f"""def f(function, {iterables}, /):
        for {items} in {iterables if count == 1 else f"zip({iterables})"}:
            try:
                result = function({items})
            except StopIteration:
                return
            yield result"""
    return define(source)


def starmap(function: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        try:
            result = function(*(item if type(item) is tuple else tuple(item)))
        except StopIteration:
            return
        yield result


@cache
def selection(test: str) -> Any:
    """Make a filter, from statements that skip an item or end the loop by whether it `passes`."""
    source = f"""def f(function, items, /):
        for item in items:
            try:
                passes = bool(item if function is None else function(item))
            except StopIteration:
                return
            {test}
            yield item"""
    return define(source)


def enumerate_(items: Any, /, start: Any = 0) -> Iterator[Any]:
    for item in items:
        yield start, item
        start += 1


def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step


def repeat(item: Any, times: int, /) -> Iterator[Any]:
    for _ in range(times):
        yield item


def first_items(items: Any, stop: int, /) -> Iterator[Any]:
    if stop:
        for item in items:
            yield item
            stop -= 1
            if not stop:
                return


def chain(first: Any, second: Any, /) -> Iterator[Any]:
    for item in first:
        yield item
    for item in second:
        yield item


def pairwise(items: Any, /) -> Iterator[Any]:
    previous, is_first = None, True
    for item in items:
        if not is_first:
            yield previous, item
        previous, is_first = item, False


def accumulate(items: Any, function: Any = None, /) -> Iterator[Any]:
    total, is_first = None, True
    for item in items:
        try:
            total = item if is_first else total + item if function is None else function(total, item)
        except StopIteration:
            return
        is_first = False
        yield total


@cache
def product(count: int) -> Any:
    """Make `product` for that many tuples or ranges."""
    loops = [f"{' ' * (n + 1)}for x{n} in a{n}:\n" for n in range(count)]
    pools = call_text(count, ())[0]
    return define(f"def f({pools}, /):\n{''.join(loops)}{' ' * (count + 1)}yield {pools.replace('a', 'x')},")


@cache
def combinations(length: int) -> Any:
    """Make `combinations` of that length, for a tuple."""
    loops = [f"{' ' * (n + 1)}for i{n} in range({f'i{n - 1} + 1' if n else 0}, len(pool)):\n" for n in range(length)]
    items = "".join([f"pool[i{n}], " for n in range(length)])
    return define(f"def f(pool, length, /):\n{''.join(loops)}{' ' * (length + 1)}yield {items}")


@cache
def pooling(function: Any, are_pools: tuple[bool, ...]) -> Any:
    """Make the start of a combinatoric iterator, which turns some of its arguments into tuples."""
    arguments = [f"tuple(a{n})" if is_pool else f"a{n}" for n, is_pool in enumerate(are_pools)]
    source = f"def f({call_text(len(are_pools), ())[0]}, /): return function({', '.join(arguments)})"
    return define(source, {"function": function})


SELECTIONS = {
    filter: "if not passes: continue",
    itertools.filterfalse: "if passes: continue",
    itertools.takewhile: "if not passes: return",
}
