"""Numba's typed containers: handles on lists and dicts that compiled code works on in place.

Each method calls a small compiled function, so that there is one implementation of a list and one of a dict. One
without an item type is empty, and takes the type of the first thing that is stored in it.
"""

from __future__ import annotations

import operator
from collections.abc import (
    Callable,
    ItemsView,
    Iterable,
    Iterator,
    Mapping,
    MutableMapping,
    MutableSequence,
    ValuesView,
)
from typing import Any, Self, TypeVar

import numpy as np

import hussar
from hussar.errors import CompileError
from hussar.frontend.declarations.type_mapping import from_frontend, to_frontend
from hussar.frontend.declarations.type_objects import Signature, Type
from hussar.numba import config
from hussar.numba.addresses import WrapperAddressProtocol
from hussar.numba.handles import Operations, new_handle
from hussar.numba.policy import NumbaSemantics
from hussar.types import core
from hussar.types.callables import Jitted
from hussar.types.containers import Container
from hussar.types.joins import join
from hussar.types.lasting import Handle, Tag, TypedDictOf, TypedListOf, as_stored, is_untyped, tag_of
from hussar.types.typeof import typeof

T = TypeVar("T")
K = TypeVar("K")
_SCALARS = (int, float, complex, str, np.generic)  # whose classes decide their types


def _is_disabled() -> bool:
    return bool(config.DISABLE_JIT or hussar._is_set("HUSSAR_DISABLE"))


def _type_of(values: Iterable[object]) -> core.Type:
    """Return the item type for these first items: that of the first, or one that holds them all if there is one."""
    types = list(dict.fromkeys([_function_type(value) or as_stored(typeof(value)) for value in values]))
    type = join(types, NumbaSemantics()) or types[0]
    if is_untyped(type):
        raise TypeError("the first item of a typed container cannot be an empty container without an item type")
    return type


def _function_type(value: Any) -> core.Type | None:
    """Return the `FunctionType` of a function that has just one signature, so that others like it can join it."""
    if isinstance(value, Jitted):
        signatures: Any = getattr(value, "nopython_signatures", ()) if value.closed else ()
        return to_frontend(signatures[0].as_type()) if len(signatures) == 1 else None
    signature = value.signature() if isinstance(value, WrapperAddressProtocol) else getattr(value, "_sig", None)
    return to_frontend(signature.as_type()) if isinstance(signature, Signature) else None


def _declared(type: Any) -> core.Type:
    if not isinstance(type, Type):
        raise TypeError(f"{type!r} is not a type such as float64 or int32[:]")
    return to_frontend(type)


class _Container(Handle):
    _untyped: Tag
    __hash__ = None  # type: ignore[assignment]

    @classmethod
    def _new(cls, tag: Tag) -> Self:
        return new_handle(cls, tag)  # type: ignore[no-any-return]

    @classmethod
    def _unpickled(cls, encoded: object) -> Self:
        from hussar.runtime.pickles.types import decoded

        return cls._new(tag_of(decoded(encoded)))

    def _reduced(self) -> tuple[Any, ...]:
        from hussar.runtime.pickles.types import encoded

        return self._unpickled, (encoded(self._tag.type),), vars(self) or None

    @property
    def _compiled(self) -> Any:
        tag = self._tag
        if tag.operations is None:
            tag.operations = Operations()
        return tag.operations

    @property
    def _typed(self) -> bool:
        return self._tag is not self._untyped

    @property
    def _numba_type_(self) -> Any:
        if not self._typed:
            raise TypeError(f"invalid operation on untyped {self._tag.type}")
        return from_frontend(self._tag.type)

    def _start_with(self, *columns: Iterable[object]) -> None:
        assert isinstance(self._tag.type, Container)
        self._settle(self._tag.type.__class__(tuple(map(_type_of, columns))))

    def __len__(self) -> int:
        return self._compiled.length(self) if self._tag is not self._untyped else 0

    def clear(self) -> None:
        if self._typed:
            self._compiled.clear(self)

    def copy(self) -> Self:
        return self._compiled.copy(self) if self._typed else self._new(self._tag)


def _comparison(relation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    return lambda self, other: relation(list(self), list(other)) if isinstance(other, List | list) else NotImplemented


class List(_Container, MutableSequence[T]):
    """A list with one type of item, which compiled code uses in place."""

    _untyped = tag_of(TypedListOf((None,)))

    def __new__(cls, *args: Any, lsttype: Any = None, allocated: int = 0) -> Any:
        if _is_disabled():
            return list(*args)
        return cls._new(cls._untyped if lsttype is None else tag_of(_declared(lsttype)))

    def __init__(self, iterable: Iterable[T] = (), /, *, lsttype: Any = None, allocated: int = 0) -> None:
        self.extend([iterable.item()] if getattr(iterable, "ndim", None) == 0 else iterable)  # type: ignore[attr-defined]

    @staticmethod
    def empty_list(item_type: Any, allocated: int = 0) -> Any:
        if allocated < 0:
            raise RuntimeError("expecting *allocated* to be >= 0")
        return [] if _is_disabled() else List._new(tag_of(TypedListOf((_declared(item_type),))))

    def __reduce__(self) -> tuple[Any, ...]:
        return *self._reduced(), iter(self)

    @property
    def _list_type(self) -> Any:
        return self._numba_type_ if self._typed else None

    @property
    def _dtype(self) -> Any:
        if not self._typed:
            raise RuntimeError("invalid operation on untyped list")
        return self._numba_type_.dtype

    def _is_mutable(self) -> bool:
        return bool(self._compiled.is_mutable(self))

    def _make_mutable(self) -> None:
        self._compiled.freeze(self, False)

    def _make_immutable(self) -> None:
        self._compiled.freeze(self, True)

    def _bounds(self, index: slice) -> tuple[int, int, int]:
        """Resolve a slice to three ints, so that one compiled function serves all."""
        start, stop, step = index.indices(length := len(self))
        return start if start >= 0 else -length - 1, stop if stop >= 0 else -length - 1, step

    def __getitem__(self, index: Any) -> Any:
        if type(index) is slice:
            return self._compiled.get_slice(self, *self._bounds(index)) if self._typed else self.copy()
        if self._tag is self._untyped:
            raise IndexError("list index out of range")
        return self._compiled.getitem(self, operator.index(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        if type(index) is slice:
            items = self._new(self._tag)
            items.extend(value)
            self._settle(items._tag.type)
            if self._typed:
                self._compiled.set_slice(self, *self._bounds(index), items)
        elif self._tag is self._untyped:
            raise IndexError("list assignment index out of range")
        else:
            self._compiled.setitem(self, operator.index(index), value)

    def __delitem__(self, index: Any) -> None:
        if type(index) is not slice:
            if not self._typed:
                raise IndexError("list assignment index out of range")
            self._compiled.delitem(self, operator.index(index))
        elif self._typed:
            self._compiled.delete_slice(self, *self._bounds(index))

    def __iter__(self) -> Iterator[T]:
        if self._typed:
            length, getitem, k = self._compiled.length, self._compiled.getitem, 0
            while k < length(self):
                yield getitem(self, k)
                k += 1

    def __contains__(self, item: object) -> bool:
        return self._search("contains", item)  # type: ignore[no-any-return]

    def _search(self, name: str, *args: object) -> Any:
        """Run a method that compares. Python takes over where compiled code cannot compare the two types."""
        try:
            if self._typed:
                return getattr(self._compiled, name)(self, *args)
        except (CompileError, OverflowError):
            pass
        return getattr(list(self), "__contains__" if name == "contains" else name)(*args)

    def count(self, value: Any) -> int:
        return self._search("count", value)  # type: ignore[no-any-return]

    def index(self, value: Any, start: int | None = None, stop: int | None = None) -> int:
        return self._search("index", value, *self._bounds(slice(start, stop))[:2])  # type: ignore[no-any-return]

    def append(self, value: T) -> None:
        if self._tag is self._untyped:
            self._start_with([value])
        self._compiled.append(self, value)

    def insert(self, index: int, value: T) -> None:
        if not self._typed:
            self._start_with([value])
        self._compiled.insert(self, operator.index(index), value)

    def extend(self, values: Iterable[T]) -> None:
        items = list(values)
        if items and not self._typed:
            self._start_with({type(x): x for x in items}.values() if isinstance(items[0], _SCALARS) else items)
        if items:
            append = self._compiled.append
            for item in items:
                append(self, item)

    def pop(self, index: int = -1) -> T:
        if not self._typed:
            raise IndexError("pop from empty list")
        return self._compiled.pop(self, operator.index(index))  # type: ignore[no-any-return]

    def reverse(self) -> None:
        if self._typed:
            self._compiled.reverse(self)

    def sort(self, key: Callable[[T], Any] | None = None, reverse: bool = False) -> None:
        if key:
            self[:] = sorted(self, key=key, reverse=reverse)
        elif self._typed:
            self._compiled.sort(self, bool(reverse))

    __eq__, __lt__, __le__, __gt__, __ge__ = map(
        _comparison, (operator.eq, operator.lt, operator.le, operator.gt, operator.ge)
    )

    def __add__(self, other: Any) -> Any:
        return [*self, *other] if isinstance(other, List | list) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return [*other, *self] if isinstance(other, list) else NotImplemented

    def __mul__(self, times: int) -> list[T]:
        return list(self) * times

    __rmul__ = __mul__

    def __imul__(self, times: int) -> Self:
        self[:] = self * times
        return self

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self))}]"

    def __repr__(self) -> str:
        return f"{self._list_type or 'ListType[Undefined]'}({self})"


class _Values(ValuesView[Any]):
    _mapping: Dict[Any, Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._mapping._listed("values"))


class _Items(ItemsView[Any, Any]):
    _mapping: Dict[Any, Any]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._mapping._listed("items"))


class Dict(_Container, MutableMapping[K, T]):
    """A dict with one type of key and one of value, which compiled code uses in place."""

    _untyped = tag_of(TypedDictOf((None, None)))

    def __new__(cls, *args: Any, dcttype: Any = None, n_keys: int = 0, **named: Any) -> Any:
        if _is_disabled():
            return dict(*args, **named)
        return cls._new(cls._untyped if dcttype is None else tag_of(_declared(dcttype)))

    def __init__(self, pairs: Any = (), /, *, dcttype: Any = None, n_keys: int = 0, **named: T) -> None:
        given = dict(pairs, **named)
        if given and not self._typed:
            self._start_with(given, given.values())
        self.update(given)

    @staticmethod
    def empty(key_type: Any, value_type: Any, n_keys: int = 0) -> Any:
        if n_keys < 0:
            raise RuntimeError("expecting *n_keys* to be >= 0")
        return {} if _is_disabled() else Dict._new(tag_of(TypedDictOf((_declared(key_type), _declared(value_type)))))

    @classmethod
    def fromkeys(cls, keys: Iterable[K], value: Any = None) -> Self:
        return cls(dict.fromkeys(keys, value))

    def __reduce__(self) -> tuple[Any, ...]:
        return *self._reduced(), None, iter(self.items())

    @property
    def _dict_type(self) -> Any:
        return self._numba_type_ if self._typed else None

    def _listed(self, view: str) -> list[Any]:
        return getattr(self._compiled, view)(self) if self._typed else []

    def __getitem__(self, key: K) -> T:
        if self._tag is self._untyped:
            raise KeyError(key)
        try:
            return self._compiled.getitem(self, key)  # type: ignore[no-any-return]
        except (CompileError, OverflowError):  # for a key of a type that none of its own can equal
            raise KeyError(key) from None

    def __setitem__(self, key: K, value: T) -> None:
        if self._tag is self._untyped:
            self._start_with([key], [value])
        self._compiled.setitem(self, key, value)

    def __delitem__(self, key: K) -> None:
        if key not in self:
            raise KeyError(key)
        self._compiled.delitem(self, key)

    def __contains__(self, key: object) -> bool:
        try:
            return self._tag is not self._untyped and self._compiled.contains(self, key)
        except (CompileError, OverflowError):
            return False

    def __iter__(self) -> Iterator[K]:
        yield from self._listed("keys")

    def __reversed__(self) -> Iterator[K]:
        yield from self._listed("keys")[::-1]

    def values(self) -> ValuesView[T]:
        return _Values(self)

    def items(self) -> ItemsView[K, T]:
        return _Items(self)

    def get(self, key: K, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401 - this is that method

    def setdefault(self, key: K, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def popitem(self) -> tuple[K, T]:
        if not self._typed:
            raise KeyError("popitem(): dictionary is empty")
        return self._compiled.popitem(self)  # type: ignore[no-any-return]

    def __or__(self, other: Any) -> Any:
        return {**self, **other} if isinstance(other, Mapping) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        return {**other, **self} if isinstance(other, Mapping) else NotImplemented

    def __ior__(self, other: Any) -> Self:
        self.update(other)
        return self

    def __str__(self) -> str:
        return f"{{{', '.join(f'{key}: {value}' for key, value in self.items())}}}"

    def __repr__(self) -> str:
        return f"{self._dict_type or 'DictType[Undefined,Undefined]'}({self})"


TypedListOf.handle_class, TypedDictOf.handle_class = List, Dict
