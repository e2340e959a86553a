"""Where the front end looks up everything that is not syntax: operators, functions, attributes and iteration.

A handler runs during typing. It takes the `Site` and the operands, records steps, and returns the result's
operand, or raises `NotApplicable`. Its key is the Python object that it stands for (`operator.add`, `math.sin`), or
".name" for an attribute, ".name()" for a method, or one of the keys below.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TypeVar

from hussar.frontend.typed import Operand
from hussar.types.core import RefCounted

Handler = Callable[..., Operand]
_H = TypeVar("_H", bound=Handler)

COUNT = "iterating over"  # (iterable) -> how many items it gives, or the largest int if that is more
ITEM = "taking an item of"  # (iterable, k) -> the item, for a k that is known to be below the count
START = "starting on"  # (a counted iterable) -> what to count and take items of, if that is not the iterable itself
ADVANCE = "advancing in"  # (a started iterable, a cursor or None) -> the next cursor, or the first: (found, state...)
AT_CURSOR = "reading from"  # (a started iterable, a cursor that has found an item) -> the item
COMBINE = "combining"  # (function, total, array of the runs' totals, their type) -> the total of a parallel loop
LIST = "a list of"  # (items...) -> a new list
CONSTANT_SET = "a set of"  # (a static frozenset) -> the new set that CPython makes of it for a display
SET_EXCEPTION = "raising"  # (exception) makes the object, and sets it as Python's current exception
MAKE_EXCEPTION = "making an exception"  # (an operand of its type, class, arguments...) -> its object
TAKE_EXCEPTION = "taking an exception"  # (an operand of its type, a deferred one) -> Python's, unless it was deferred
RESTORE_EXCEPTION = "raising again"  # (exception) gives it back to Python as it was
RAISE_OBJECT = "raising the object"  # (exception[, the one that is being handled]) sets it as `raise` does
SET_CAUSE = "giving a cause to"  # (exception, cause)
GENERATOR_OBJECT = "returning"  # (a generator) -> one that Python can run
BY_ELEMENT = "by element"  # (key, operands...) stands in for a function of numbers where an operand is an array
OUTER = "outer"  # (object, type, subject), and no operands: an object from outside whose contents may change
LIVE = "live"  # as OUTER, of the slot that holds a number or a tuple of them: see `hussar.frontend.reads`
FALLBACK = "calling"  # (callee, operands...) takes a call that has no handler, or that its handler refuses
ON_COMPLEX = "complex"  # (ON_COMPLEX, key) goes before the key where all operands are numbers, and one is complex


class NotApplicable(Exception):
    """A handler cannot take these operands. Its argument, if any, says what to write instead."""


class Registry:
    """`modules` register handlers when imported. They are imported in order, and only until a key is found."""

    def __init__(self, package: str, modules: Sequence[str]) -> None:
        self._package = package
        self._modules = [f"{package}.{name}" for name in modules]
        self._handlers: dict[object, Handler] = {}
        self.taking_none: set[object] = set()  # the keys whose handlers deal with None and optional operands

    def register(self, *keys: object, takes_none: bool = False) -> Callable[[_H], _H]:
        def enter(handler: _H) -> _H:
            self._handlers.update(dict.fromkeys(keys, handler))
            if takes_none:
                self.taking_none.update(keys)
            return handler

        return enter

    def find(self, key: object) -> Handler | None:
        for module in self._modules:
            if key in self._handlers:
                break
            import_module(module)
        return self._handlers.get(key)

    def interceptor(self, name: str) -> Callable[..., Operand | None]:
        """`intercept(site, key, operands, keywords)` of that module. Its None leaves the key to its handler."""
        return import_module(f"{self._package}.{name}").intercept  # type: ignore[no-any-return]

    def find_own(self, type: RefCounted, key: object) -> Handler | None:
        import_module(type.module)
        return self._handlers.get((type.__class__, key))

    def is_primitive(self, key: object) -> bool:
        """Whether the key is a handler that stands for itself, whatever its operands' types."""
        return self._handlers.get(key, self) is key

    def holds(self, key: object) -> bool:
        """Whether a module that is imported already has registered the key."""
        return key in self._handlers

    def all_keys(self) -> list[object]:
        for module in self._modules:
            import_module(module)
        return list(self._handlers)
