"""The types of values that Python holds in place, by a handle: typed lists, typed dicts and instances.

All kernels read such a value where it lies, so they must agree on the type of what it holds. That type says only what
decides the layout: it has no constants, no facts about views, and one spelling for each number.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Any, ClassVar

from hussar.types.arrays import Array
from hussar.types.containers import Container, DictOf, ListOf
from hussar.types.core import (
    BOOL,
    COMPLEX,
    FLOAT,
    INT,
    Compound,
    Number,
    OptionalOf,
    RefCounted,
    TupleOf,
    Type,
    text_type,
)

_PYTHON_NUMBERS = {number.name: number for number in (BOOL, INT, FLOAT, COMPLEX)}


def as_stored(type: Type) -> Type:
    """Return the type with which a lasting value holds one of this type. Nested containers keep their origins."""
    type = type.widened(keep_large=False)
    if isinstance(type, Number):
        return _PYTHON_NUMBERS.get(type.name, type)
    if isinstance(type, Array):
        return Array(type.dtype, type.ndim, type.layout, type.writable, view=None)
    if isinstance(type, TupleOf):
        return type.with_items(tuple(map(as_stored, type.items)))
    if isinstance(type, OptionalOf):
        return OptionalOf(as_stored(type.item))
    if isinstance(type, Container):
        cls = _TYPED.get(type.family, type.family)  # so that Python sees a nested one in place too
        return cls(tuple([item and as_stored(item) for item in type.items]), type.origins)
    return text_type(type) or type


class TypedContainer(Container):
    """A list or dict that is laid out and used as any other, and that reaches Python as a handle and not as a copy."""

    __slots__ = ()
    lasts = True
    handle_class: ClassVar[type | None] = None  # which `hussar.numba.typed` sets

    def __init__(self, items: tuple[Type | None, ...], origins: frozenset[Hashable] = frozenset()) -> None:
        super().__init__(tuple([item and as_stored(item) for item in items]), origins)

    @property
    def python_class(self) -> type | None:
        return self.handle_class


class TypedListOf(TypedContainer, ListOf):
    __slots__ = ()


class TypedDictOf(TypedContainer, DictOf):
    __slots__ = ()


_TYPED: dict[type[Container], type[Container]] = {ListOf: TypedListOf, DictOf: TypedDictOf}


class Definition:
    """What an instance's type takes from its class."""

    title: str  # for messages
    handle_class: type | None

    @property
    def field_types(self) -> dict[str, Type]:
        """The type of each field, as stored. It may mention this class, so it is worked out when it is first needed."""
        raise NotImplementedError

    def member(self, name: str) -> object:
        """Return the compiled function, static method or property of that name, or None."""
        return None

    def made_of(self) -> tuple[object, ...] | None:
        """Return all that shapes its code. Without that, code which uses it is not cached."""
        return None


class Instance(RefCounted):
    """An instance of a `jitclass` or a `structref`: a block with a fixed type for each field."""

    __slots__ = ("definition",)
    lasts = True

    def __init__(self, definition: Definition) -> None:
        self._key = self.definition = definition

    def __reduce__(self) -> tuple[Any, ...]:
        return Instance, (self.definition,)

    def __str__(self) -> str:
        return self.definition.title

    @property
    def python_class(self) -> type | None:
        return self.definition.handle_class


def any_lasts(types: Iterable[Type]) -> bool:
    return any(each.lasts for type in types for each in type.walk())


def reachable(types: Iterable[Type]) -> Iterator[Type]:
    """Visit these types and all that they hold, also in the fields of instances."""
    pending, seen = list(types), set[Type]()
    while pending:
        for type in pending.pop().walk():
            if isinstance(type, Instance) and type not in seen:
                seen.add(type)
                pending += type.definition.field_types.values()
            yield type


def rebuilt(type: Type, copied: bool = False) -> Type:
    """Return the type without its containers' origins. If they are to be `copied`, typed ones become plain."""
    if isinstance(type, Container):
        items = tuple([item and rebuilt(item, copied) for item in type.items])
        return (type.family if copied else type.__class__)(items)
    if isinstance(type, OptionalOf):
        return OptionalOf(rebuilt(type.item, copied))
    if isinstance(type, Compound) and type.holds_references:
        return type.with_items(tuple([rebuilt(item, copied) for item in type.items]))
    return type


class Tag:
    """The one object that stands for a type in its handles, so that an entry tests the type with one comparison."""

    def __init__(self, type: Type) -> None:
        self.type = type
        self.operations: Any = None  # the compiled functions behind the handle's methods

    def __reduce__(self) -> tuple[Any, ...]:
        return tag_of, (self.type,)


_TAGS: dict[Type, Tag] = {}


def tag_of(type: Type) -> Tag:
    type = rebuilt(type)
    return _TAGS.get(type) or _TAGS.setdefault(type, Tag(type))


class Handle:
    """The base class of the objects by which Python holds a lasting block. The capsule owns a reference to it."""

    __slots__ = ("_capsule", "_tag")
    _capsule: object
    _tag: Tag

    def _settle(self, type: Type) -> None:
        """Give a container that has no item type yet, and so is empty, the items of this type."""
        own, type = self._tag.type, type.non_optional
        if is_untyped(own) and isinstance(own, Container) and isinstance(type, own.family) and not is_untyped(type):
            self._tag = tag_of(own.__class__(type.items))


HANDLE_CAPSULE, HANDLE_TAG = object.__basicsize__, object.__basicsize__ + 8  # slots lie in the order of their names


def is_untyped(type: Type) -> bool:
    """Whether it has a typed container that lacks an item type."""
    return any(isinstance(each, TypedContainer) and not all(each.items) for each in type.walk())
