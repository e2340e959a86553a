"""Where the front end looks up everything that is not syntax: operators, functions, attributes and iteration.

A handler runs during typing. It takes the `Site` and the operands, records steps, and returns the result's
operand, or raises `NotApplicable`. Its key is the Python object that it stands for (`operator.add`, `math.sin`), or
".name" for an attribute, ".name()" for a method, or one of the keys below. A key may be qualified by a class of type,
as in `(ListOf, len)`. `hussar.frontend.lookup` has the order in which they are tried.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import TypeVar, cast

import numpy as np

from hussar.frontend.typed import Operand
from hussar.tuples import NamedTuple

Handler = Callable[..., Operand]
_H = TypeVar("_H", bound=Callable[..., Operand | None])

COUNT = "iterating over"  # (iterable) -> how many items it gives, or the largest int if that is more
ITEM = "taking an item of"  # (iterable, k) -> the item, for a k that is known to be below the count
START = "starting on"  # (a counted iterable) -> what to count and take items of, if that is not the iterable itself
ADVANCE = "advancing in"  # (a started iterable, a cursor or None) -> the next cursor, or the first: (found, state...)
AT_CURSOR = "reading from"  # (a started iterable, a cursor that has found an item) -> the item
COMBINE = "combining"  # (function, total, array of the runs' totals, their type) -> the total of a parallel loop
LIST = "a list of"  # (items...) -> a new list
MIXED_DICT = "a dict of"  # (**values) of unlike types, if the semantics have a handler for such a display
CONSTANT_SET = "a set of"  # (a static frozenset) -> the new set that CPython makes of it for a display
SET_EXCEPTION = "raising"  # (exception) makes the object, and sets it as Python's current exception
MAKE_EXCEPTION = "making an exception"  # (an operand of its type, class, arguments...) -> its object
TAKE_EXCEPTION = "taking an exception"  # (an operand of its type, a deferred one) -> Python's, unless it was deferred
RESTORE_EXCEPTION = "raising again"  # (exception) gives it back to Python as it was
RAISE_OBJECT = "raising the object"  # (exception[, the one that is being handled]) sets it as `raise` does
SET_CAUSE = "giving a cause to"  # (exception, cause)
GENERATOR_OBJECT = "returning"  # (a generator) -> one that Python can run
CALL = "calling an instance"  # (key, operands...), qualified by the class of the key
ANY_KEY = "any operation"  # (key, operands...), qualified by a class of type. A result of None passes the key on.
OUTER = "outer"  # (object, type, subject), and no operands: an object from outside whose contents may change
LIVE = "live"  # as OUTER, of the slot that holds a number or a tuple of them: see `hussar.frontend.reads`
FALLBACK = "calling"  # (key, operands...) takes a call that has no handler, or that its handler refuses
FOREIGN_UFUNC = "another package's ufunc"  # (ufunc, numbers...)
COMPLEX_NUMBERS = "complex numbers"  # qualifies a key whose operands are all numbers, and one of them complex


class NotApplicable(Exception):
    """A handler cannot take these operands. Its argument, if any, says what to write instead."""


class Entry(NamedTuple):
    handler: Handler
    takes_none: bool  # whether it deals with None and optional operands itself


class TypeModules(NamedTuple):
    """The modules that register the representation of a class of type, and the keys that it qualifies."""

    representation: str
    handlers: str = ""


class Registry:
    """Holds the handlers. Modules register them when imported, and are imported only for a key that they may have."""

    def __init__(self) -> None:
        self._entries: dict[object, Entry] = {}
        self._modules: list[str] = []
        self._by_home: dict[str, list[str]] = {}
        self._by_type: dict[object, TypeModules] = {}

    def add_modules(self, homes: Mapping[str, str], by_type: Mapping[object, TypeModules]) -> None:
        """Enter the library's index. `homes` lists each module's homes, with commas: see `home_of`."""
        for module, listed in homes.items():
            for home in listed.split(", "):
                self._by_home.setdefault(home, []).append(module)
        self._modules += homes
        self._by_type |= by_type

    def register(self, *keys: object, takes_none: bool = False) -> Callable[[_H], _H]:
        def enter(handler: _H) -> _H:
            self._entries.update(dict.fromkeys(keys, Entry(cast(Handler, handler), takes_none)))
            return handler

        return enter

    def entry(self, key: object) -> Entry | None:
        if key not in self._entries:
            for module in self._modules_for(key):
                import_module(module)
                if key in self._entries:
                    break
        return self._entries.get(key)

    def find(self, key: object) -> Handler | None:
        entry = self.entry(key)
        return entry.handler if entry else None

    def is_primitive(self, key: object) -> bool:
        """Whether the key is a handler that stands for itself, whatever its operands' types."""
        return key in self._entries and self._entries[key].handler is key

    def load_representation(self, cls: type) -> None:
        rows = [self._by_type[base] for base in cls.__mro__ if base in self._by_type]
        if not rows:
            raise TypeError(f"{cls.__name__} has no representation: give it a row in hussar.library.TYPES")
        import_module(rows[0].representation)

    def all_keys(self) -> list[object]:
        for module in self._modules:
            import_module(module)
        return list(self._entries)

    def _modules_for(self, key: object) -> Sequence[str]:
        if not isinstance(key, tuple):
            return self._by_home.get(home_of(key), ())
        modules = self._by_type.get(key[0])
        return [modules.handlers] if modules and modules.handlers else ()


def home_of(key: object) -> str:
    """Name the package of a function, or "attributes" for those and methods. Any other string is its own home."""
    if isinstance(key, str):
        return "attributes" if key.startswith(".") else key
    owner = getattr(key, "__self__", None)
    if isinstance(key, np.ufunc) or isinstance(owner, np.ufunc):
        return "numpy"
    module = getattr(key, "__module__", None) or getattr(owner, "__module__", None)
    return str(module).partition(".")[0].lstrip("_")


REGISTRY = Registry()
