"""What compiled code takes for granted about globals, classes and functions, and the words that show it still holds.

Native code compares the words on entry, after each call of code that it cannot see into, and at polls. If one has
changed, each assumption is looked at again. If they all hold, the words are renewed. Otherwise this table is invalid
for good, and all code that relies on it leaves to the interpreter at its next comparison.

A dict is watched by its version, if it has one and its other entries seldom change. After a call, the fields of
functions and classes are compared only if the program names the attributes by which those can be assigned.
"""

from __future__ import annotations

import abc
import ctypes
from collections import Counter
from collections.abc import Callable, Iterator
from enum import Enum
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.dynamic import layout
from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.collector import Pacer
from hussar.dynamic.frames import Raised
from hussar.dynamic.units import rebound_globals
from hussar.tuples import NamedTuple

COUNTDOWN, ALL_WORDS, JUDGE, TICK, QUICK_WORDS = 0, 8, 16, 24, 32  # the fields of the header
_SCALARS = (int, float, bool, str, bytes, complex, type(None), range, frozenset, np.float64, np.int64)
_OF_GENERATORS = ("gi_", "getgenerator", "f_back")
_FIELDS = {"__code__", "__defaults__", "__kwdefaults__", "__bases__"}
_MOST_CHANGES = 3  # of a function or a class under one name


def _find_registrations() -> int | None:
    """Find the counter behind `abc.get_cache_token`, which is in its module's state after one pointer."""
    get_state = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object)(("PyModule_GetState", ctypes.pythonapi))
    state: int | None = get_state(abc.get_cache_token.__self__)  # type: ignore[attr-defined]
    return state + 8 if state and layout.word(state + 8) == abc.get_cache_token() else None


_REGISTRATIONS = _find_registrations()


class Unwind(BaseException):
    """Stands for a call's outcome, if the caller's code cannot go on with it."""

    def __init__(self, outcome: object) -> None:
        self.outcome = outcome


class Place(NamedTuple):
    """A name in a dict, or the offset of a field in an object."""

    holder: int
    key: str | int


def is_code(value: object) -> bool:
    """Whether it is a function, class, module or descriptor, which programs seldom rebind."""
    return callable(value) or issubclass(type(value), ModuleType) or hasattr(type(value), "__get__")


def is_immutable(value: Any) -> bool:
    if type(value) is tuple:
        return all(is_code(item) or is_immutable(item) for item in value)
    return any(type(value) is cls for cls in _SCALARS) or issubclass(type(value), Enum)


class History:
    """What outlasts a table: the places that have been seen to change."""

    def __init__(self) -> None:
        self.changes: Counter[Place] = Counter()
        self.noise: Counter[int] = Counter()  # by the id of a dict, the changes that were of no concern
        self.assigns_fields = self.inspects_generators = False
        self._rebound: dict[int, set[str]] = {}

    def note_code(self, scope: dict[str, Any], code: CodeType) -> None:
        """Take note of what a function, and the others of its module, may assign."""
        is_new = id(scope) not in self._rebound
        codes = [code, *[function.__code__ for function in (_functions_in(scope) if is_new else ())]]
        for each in codes:  # grows as it goes
            codes += [inner for inner in each.co_consts if type(inner) is CodeType]
            self._rebound.setdefault(id(scope), set()).update(rebound_globals(each))
            self.inspects_generators |= any(name.startswith(_OF_GENERATORS) for name in each.co_names)
            self.assigns_fields |= not _FIELDS.isdisjoint(each.co_names)

    def is_rebound(self, scope: dict[str, Any], name: str) -> bool:
        """Whether a function of the module declares the name `global`, and assigns it."""
        if id(scope) not in self._rebound:
            self.note_code(scope, _field.__code__)
        return name in self._rebound[id(scope)]


def _functions_in(scope: dict[str, Any]) -> Iterator[FunctionType]:
    values = list(scope.values())
    seen = set()
    for value in values:  # grows as it goes
        cls = type(value)
        if id(value) in seen:
            continue
        seen.add(id(value))
        if cls is FunctionType:
            yield from [value] * (value.__globals__ is scope)
            values += [vars(value).get("__wrapped__")]
        elif issubclass(cls, type) and vars(value).get("__module__") == scope.get("__name__"):
            values += vars(value).values()
        elif cls is property:
            values += [value.fget, value.fset]
        elif cls is staticmethod or cls is classmethod or cls is layout.MEMO:
            values.append(value.__wrapped__)


class Assumptions:
    """`on_change` is called when the table becomes invalid."""

    def __init__(self, history: History, on_change: Callable[[], None]) -> None:
        self.history, self._on_change = history, on_change
        self.is_valid = True
        self._held: dict[Place, tuple[Any, object]] = {}  # each holder, and the value that is assumed there
        self._unshared: dict[int, tuple[type, set[str]]] = {}  # names that no instance of a class has been given
        self._unrelated: list[tuple[type, type]] = []
        self._versions: dict[int, int] = {}
        self._table: object = None
        self.header = (ctypes.c_int64 * 5)()
        self.address = ctypes.addressof(self.header)
        self._callbacks = (self._judge, Pacer(ctypes.c_int64.from_buffer(self.header, COUNTDOWN)))
        self.header[JUDGE // 8], self.header[TICK // 8] = map(id, self._callbacks)
        self.publish()

    def _is_settled(self, place: Place, value: object) -> bool:
        return self.history.changes[place] < (_MOST_CHANGES if value is NULL or is_code(value) else 1)

    def entry(self, scope: dict[str, Any], name: str) -> bool:
        """Assume that the name keeps its value, or stays absent. Return False if that has failed too often."""
        place, value = Place(id(scope), name), scope.get(name, NULL)
        if is_settled := self._is_settled(place, value) and not layout.word_of(scope, layout.DICT_VALUES):
            self._held.setdefault(place, (scope, value))
        return is_settled

    def is_constant(self, scope: dict[str, Any], name: str) -> bool:
        """Assume that a global keeps its value, if that is likely and keeps no data alive."""
        value = scope[name]
        is_likely = (is_code(value) or is_immutable(value)) and not self.history.is_rebound(scope, name)
        return is_likely and self.entry(scope, name)

    def field(self, holder: object, offset: int) -> bool:
        """Assume that a field of the object keeps pointing to the same."""
        place, value = Place(id(holder), offset), _field(holder, offset)
        if is_settled := self.history.changes[place] < _MOST_CHANGES:
            self._held.setdefault(place, (holder, value))
        return is_settled

    def is_constant_cell(self, cell: CellType, name: str) -> bool:
        """Assume that a cell keeps its value, if it is one that no statement of the program can assign."""
        is_hidden = name == "__class__" or name.startswith((".", "_dflt_", "_HAS_DEFAULT_FACTORY", "__dataclass_"))
        return is_hidden and _field(cell, layout.CELL_VALUE) is not NULL and self.field(cell, layout.CELL_VALUE)

    def owner_of(self, cls: type, name: str, after: type | None = None) -> Any:
        """Find the base that has an attribute, or else NULL, and assume that no earlier one gains it.

        Return None if that cannot be assumed.
        """
        bases = cls.__mro__
        if not cls.__flags__ & layout.IMMUTABLE and not self.field(cls, layout.TYPE_MRO):
            return None
        for base in bases[bases.index(after) + 1 :] if after else bases:
            if name in base.__dict__:
                return base
            if not base.__flags__ & layout.IMMUTABLE and not self.entry(layout.namespace_of(base), name):
                return None
        return NULL

    def is_no_subclass(self, cls: type, abstract: type) -> bool:
        """Assume that a class is not registered with an abstract one. Any registration changes a counter."""
        if is_unrelated := _REGISTRATIONS is not None and not issubclass(cls, abstract):
            self._unrelated.append((cls, abstract))
        return is_unrelated

    def unshared(self, cls: type, name: str) -> None:
        """Assume that the name stays out of the keys that the class's instances share."""
        self._unshared.setdefault(id(cls), (cls, set()))[1].add(name)

    def give_up(self) -> None:
        if self.is_valid:
            self.is_valid = False
            self.publish()
            self._held = {place: (holder, NULL) for place, (holder, _) in self._held.items()}  # old values may now end
            self._on_change()

    def publish(self) -> None:
        """Renew the words, or find the table invalid. A dict's word comes before those in its keys."""
        for address, expected in self._versions.items():
            self.history.noise[address - layout.DICT_VERSION] += layout.word(address) != expected
        quick: dict[int, int] = {}
        rest: dict[int, int] = {}
        self._versions = {}
        for place, (holder, _) in list(self._held.items()):
            if isinstance(place.key, int):
                is_quick = self.history.assigns_fields or type(holder) is CellType
                addresses, words = [id(holder) + place.key], quick if is_quick else rest
            elif layout.DICTS_HAVE_VERSIONS and self.history.noise[id(holder)] < _MOST_CHANGES:
                addresses, words = [id(holder) + layout.DICT_VERSION], self._versions
            else:
                addresses, words = _entry_words(holder, place.key), quick
            words.update({address: layout.word(address) for address in addresses if address not in words})
        for cls, _ in list(self._unshared.values()):
            address = layout.shared_keys(cls) + layout.KEYS_COUNT
            quick[address] = layout.word(address)
        if self._unrelated and _REGISTRATIONS:
            quick[_REGISTRATIONS] = layout.word(_REGISTRATIONS)
        if self.is_valid and not self._all_hold():
            return self.give_up()
        pairs = (
            [*rest.items(), *self._versions.items(), *quick.items()] if self.is_valid else [(self.address + JUDGE, 0)]
        )
        table = (ctypes.c_int64 * (2 * len(pairs) + 1))(*[number for pair in pairs for number in pair])
        older, first = self._table, ctypes.addressof(table)
        self.header[ALL_WORDS // 8], self.header[QUICK_WORDS // 8] = first, first + 16 * len(rest) * self.is_valid
        self._table = table
        del older
        return None

    def _all_hold(self) -> bool:
        changed = [
            place
            for place, (holder, value) in list(self._held.items())
            if value is not (_field(holder, place.key) if isinstance(place.key, int) else holder.get(place.key, NULL))
        ]
        self.history.changes.update(changed)
        if any(issubclass(*pair) for pair in list(self._unrelated)):
            return False
        return not changed and all(names.isdisjoint(layout.shared_names(cls)) for cls, names in self._unshared.values())

    def _judge(self, result: object, error: BaseException | None) -> BaseException | None:
        """Look again after a word has changed during a call. Return what that call is to raise."""
        self.publish()
        return error if self.is_valid else Unwind(Raised(error) if error else result)


def _field(holder: object, offset: int) -> object:
    return layout.field_of(holder, offset) if layout.word_of(holder, offset) else NULL


def _entry_words(scope: dict[str, Any], name: str) -> list[int]:
    keys = id(scope) + layout.DICT_KEYS
    key = layout.key_address(scope, name)
    return [keys, key + 8 if key else layout.word(keys) + layout.KEYS_COUNT]
