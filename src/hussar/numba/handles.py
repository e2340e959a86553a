"""Makes handles from Python, and has the compiled functions behind the methods of `typed.List` and `typed.Dict`."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any

from hussar.numba.decorators import compiled
from hussar.support.symbol_names import SHARED
from hussar.types.lasting import Instance, Tag


@cache
def _maker() -> Callable[..., Any]:
    from hussar.driver.code_provider import COMPILING
    from hussar.driver.symbols import address_of

    prototype = ctypes.PYFUNCTYPE(*[ctypes.py_object] * 3, *[ctypes.c_int64] * 3)
    with COMPILING:
        return prototype(address_of(f"{SHARED}lasting.new_handle"))


@cache
def _shape(tag: Tag) -> tuple[int, int, int]:
    """Return the size of a block of that type, its pattern, and the bytes that hold references."""
    if isinstance(tag.type, Instance):
        from hussar.library.lasting.fields import EVERY_WORD, layout_of

        return layout_of(tag.type).size, EVERY_WORD, layout_of(tag.type).traced
    from hussar.library.memory.heap import LIST_BYTES, LIST_PATTERN, LIST_TRACED

    return LIST_BYTES, LIST_PATTERN, LIST_TRACED


def new_handle(cls: type, tag: Tag) -> Any:
    """Make an empty container, or an instance with no field assigned."""
    return _maker()(cls, tag, *_shape(tag))


def _setitem(container: Any, key: Any, value: Any) -> None:
    container[key] = value


def _delitem(container: Any, key: Any) -> None:
    del container[key]


def _set_slice(items: Any, start: int, stop: int, step: int, others: Any) -> None:
    items[start:stop:step] = others


def _delete_slice(items: Any, start: int, stop: int, step: int) -> None:
    del items[start:stop:step]


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "length": lambda container: len(container),
    "contains": lambda container, key: key in container,
    "getitem": lambda container, key: container[key],
    "setitem": _setitem,
    "delitem": _delitem,
    "clear": lambda container: container.clear(),
    "copy": lambda container: container.copy(),
    "get_slice": lambda items, start, stop, step: items[start:stop:step],
    "set_slice": _set_slice,
    "delete_slice": _delete_slice,
    "append": lambda items, item: items.append(item),
    "insert": lambda items, index, item: items.insert(index, item),
    "pop": lambda items, index: items.pop(index),
    "count": lambda items, item: items.count(item),
    "index": lambda items, item, start, stop: items.index(item, start, stop),
    "reverse": lambda items: items.reverse(),
    "sort": lambda items, reverse: items.sort(reverse=reverse),
    "is_mutable": lambda items: items._is_mutable(),
    "freeze": lambda items, frozen: items._make_immutable() if frozen else items._make_mutable(),
    "keys": lambda table: list(table),
    "values": lambda table: list(table.values()),
    "items": lambda table: list(table.items()),
    "popitem": lambda table: table.popitem(),
}


class Operations:
    """The compiled functions for one type of container. Like the shared routines, they are cached on disk."""

    def __getattr__(self, name: str) -> Any:
        if name not in _FUNCTIONS:
            raise AttributeError(name)
        return vars(self).setdefault(name, compiled(_FUNCTIONS[name], cache=True))
