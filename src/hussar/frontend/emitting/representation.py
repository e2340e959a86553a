"""How the values of each type are held while IR is built, and how they become Python objects and back.

A real number or constant is held as one IR value, a complex one as a pair, an array as a node of the tensor graph, a
compound as a tuple of what holds its items, an optional as a pair of its flag and its item, and the static as None.
Each class of type has a `Representation` in the library, beside its handlers.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from hussar.frontend.registry import REGISTRY
from hussar.ir.function import Value
from hussar.types.core import Type
from hussar.types.guards import Guard

if TYPE_CHECKING:
    from hussar.frontend.emitting.box import Boxer
    from hussar.frontend.emitting.emitter import Emitter
    from hussar.frontend.emitting.unbox import Unboxer
    from hussar.tensor.graph import Node

Held: TypeAlias = "Value | Node | tuple[Held, ...] | None"
Scalar = Value | tuple[Value, Value]  # holds a number, which has two parts if it is complex


def as_value(held: Held) -> Value:
    """Narrow what holds a real number to its one IR value."""
    assert isinstance(held, Value)
    return held


def as_tuple(held: Held) -> tuple[Held, ...]:
    """Narrow what holds a compound, an optional or a reference-counted value to its tuple."""
    assert isinstance(held, tuple)
    return held


def as_scalar(held: Held) -> Scalar:
    """Narrow what holds a number to its IR value, or to its pair of them."""
    return (as_value(held[0]), as_value(held[1])) if isinstance(held, tuple) else as_value(held)


class Representation(ABC):
    """Says how one class of type is held and boxed. Each method takes a type of that class."""

    @abstractmethod
    def assemble(self, e: Emitter, type: Any, parts: Iterator[Value], bounded: bool) -> Held:
        """Take the type's parts from the iterator. `bounded` tells the optimiser that no dimension is large."""

    @abstractmethod
    def take_apart(self, held: Any, type: Any) -> list[Value]:
        """List a value's parts."""

    @abstractmethod
    def owners(self, held: Any, type: Any) -> list[Value]:
        """List the parts that are references. An array that is not in memory has none."""

    @abstractmethod
    def coerce(self, e: Emitter, held: Any, source: Any, target: Any) -> Held:
        """Convert a value of another type, which has joined in the target."""

    def may_raise(self, source: Type, target: Any) -> bool:
        """Whether coercing may raise."""
        return False

    def can_box(self, type: Any) -> bool:
        """Whether `box` takes the type, given that the types that it holds can be boxed."""
        return self.__class__.box is not Representation.box

    def box(self, boxer: Boxer, type: Any) -> Value:
        """Emit a new reference to an object, or NULL with an exception set. The parts come from the boxer."""
        raise NotImplementedError(f"{type} has no Python object")

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Any, guard: Guard) -> list[Value]:
        """Emit the tests of an object that has the guard's class, and list its parts."""
        raise NotImplementedError(f"{type} cannot be taken from Python")


_R = TypeVar("_R", bound=type[Representation])
_BY_CLASS: dict[type, Representation] = {}


def represents(*classes: type[Type]) -> Callable[[_R], _R]:
    """Register a representation for these classes of type, and for their subclasses that have no other."""

    def enter(representation: _R) -> _R:
        _BY_CLASS.update(dict.fromkeys(classes, representation()))
        return representation

    return enter


def representation_of(type: Type) -> Representation:
    cls = type.__class__
    if cls not in _BY_CLASS:
        REGISTRY.load_representation(cls)
        _BY_CLASS[cls] = next(_BY_CLASS[base] for base in cls.__mro__ if base in _BY_CLASS)
    return _BY_CLASS[cls]


def take_apart(held: Held, type: Type) -> list[Value]:
    return representation_of(type).take_apart(held, type)


def owners_in(held: Held, type: Type) -> list[Value]:
    return representation_of(type).owners(held, type)


def coerce(e: Emitter, held: Held, source: Type, target: Type) -> Held:
    """Convert a value to a type that is a join of its own with others."""
    return held if source == target else representation_of(target).coerce(e, held, source, target)


def may_raise(source: Type, target: Type) -> bool:
    return source != target and representation_of(target).may_raise(source, target)


def can_box(type: Type) -> bool:
    return all(representation_of(each).can_box(each) for each in type.walk())
