"""The record of what one compilation reads from outside: globals, cells, attributes, defaults and callees' code.

The runtime watches these places for rebinding, and keys kept code on their values. What Hussar's own functions read
never changes, and is left out.
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from contextvars import ContextVar
from enum import Enum
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.frontend.packages import is_fixed
from hussar.tuples import NamedTuple
from hussar.types.callables import CFunction, Jitted, SelfTyping

MISSING: Any = type("Missing", (), {})()
FIELDS = ("__code__", "__defaults__", "__kwdefaults__")  # of a function
SLOT_STEP = 16  # bytes for each number of a live value
IMMUTABLE = 1 << 8  # a flag of classes


class Place(NamedTuple):
    """An entry of a dict, the contents of a cell, or an attribute of anything else."""

    holder: Any
    name: str

    @property
    def key(self) -> tuple[int, str]:
        return id(self.holder), self.name

    def value(self) -> Any:
        if isinstance(self.holder, dict):
            return self.holder.get(self.name, MISSING)
        try:
            return getattr(self.holder, self.name, MISSING)
        except ValueError:  # an empty cell
            return MISSING

    @property
    def is_field(self) -> bool:
        if isinstance(self.holder, type):
            return self.name == "__mro__"
        return isinstance(self.holder, CellType) or (isinstance(self.holder, FunctionType) and self.name in FIELDS)

    def stores(self, value: object) -> list[Place]:
        """List the entries, cells and fields whose rebinding would change the value, or this place if computed."""
        holder, name = self
        if isinstance(holder, dict) or self.is_field:
            return [self]
        entries = [Place(scope, name) for scope in _scopes(holder, name)]
        stored = entries[-1].value() if entries else MISSING
        if stored is value or (isinstance(stored, staticmethod) and stored.__func__ is value):
            is_inherited = isinstance(holder, type) and name not in vars(holder)
            return [Place(holder, "__mro__"), *entries] if is_inherited else entries
        is_member = isinstance(value, Enum) and type(value) is holder
        return entries if is_member or _is_fixed_module(holder) else [self]


def _scopes(holder: object, name: str) -> list[dict[str, object]]:
    """List the dicts in which the attribute is sought, up to the one that has it."""
    if not isinstance(holder, type):
        return [vars(holder)] if hasattr(holder, "__dict__") else []
    from gc import get_referents

    last = next((n for n, cls in enumerate(holder.__mro__) if name in vars(cls)), len(holder.__mro__))
    return [get_referents(vars(cls))[0] for cls in holder.__mro__[: last + 1] if not cls.__flags__ & IMMUTABLE]


class Read(NamedTuple):
    place: Place
    value: Any
    seen: tuple[tuple[Place, object], ...] = ()  # in its stores; none if the read is frozen
    slot: Any = None  # for a live value, the array of bytes that holds it


class Reads:
    """All the reads of one compilation. `slot_for(store, value)` gives a slot if the value is to be read live."""

    def __init__(self, slot_for: Callable[[Place, object], Any]) -> None:
        self.all: dict[tuple[int, str, bool], Read] = {}
        self.last_live: Read | None = None
        self.needed: set[tuple[int, str]] = set()  # the stores of live values that should have been constants
        self.complete = True  # unless code of the user's has had a say in the compilation
        self._slot_for = slot_for

    def take(self, place: Place, frozen: bool, instead: object = MISSING) -> Read:
        """Read a place, with one result throughout a compilation. `instead` is what the place is about to hold."""
        key = (*place.key, frozen)
        if key not in self.all:
            stores = [] if frozen else place.stores(place.value())
            seen = [(store, store.value() if instead is MISSING else instead) for store in stores]
            if instead is not MISSING:
                value = instead
            elif [store.key for store in stores] == [place.key]:
                value = seen[0][1]
            else:
                value = place.value()
            plain = seen and seen[-1][1] is value and place.name not in FIELDS and not isinstance(place.holder, Enum)
            self.all[key] = Read(place, value, tuple(seen), self._slot_for(seen[-1][0], value) if plain else None)
        if self.all[key].slot is not None:
            self.last_live = self.all[key]
        return self.all[key]


RECORD: ContextVar[Reads | None] = ContextVar("reads", default=None)


def recorded(reader: FunctionType, place: Place, frozen: bool, instead: object = MISSING) -> Read:
    """Read a place on behalf of the code of `reader`, and record the read if the value can change."""
    record = RECORD.get()
    if record is None or is_own(reader) or not _can_change(place.holder):
        return Read(place, place.value() if instead is MISSING else instead)
    return record.take(place, frozen, instead)


def _is_fixed_module(value: object) -> bool:
    return isinstance(value, ModuleType) and is_fixed(value.__name__)


def is_own(function: FunctionType) -> bool:
    """Whether it is part of the library, which also compiles some methods of `random` as its own."""
    module = str(function.__globals__.get("__name__"))
    return module.startswith("hussar.") or (module == "random" and is_fixed(module))


def prefer_constant(expression: ast.AST) -> None:
    """Ask that the live values in an expression be constants, since more can be compiled then."""
    if (record := RECORD.get()) and record.last_live:
        names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(expression)}
        for read in record.all.values():
            if read.slot is not None and (read.place.name in names or isinstance(read.place.holder, CellType)):
                record.needed.add(read.seen[-1][0].key)


def note_unknown_reads() -> None:
    if record := RECORD.get():
        record.complete = False


def _can_change(holder: object) -> bool:
    if isinstance(holder, type):
        return not holder.__flags__ & IMMUTABLE
    if isinstance(holder, np.dtype):
        return holder.names is not None  # its fields can be renamed
    return isinstance(holder, dict | CellType | ModuleType | FunctionType | Enum | Jitted | SelfTyping | CFunction)
