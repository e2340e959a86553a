"""The values of a type that a library has described to Numba by a data model, such as a sparse matrix."""

from __future__ import annotations

from typing import Any, ClassVar

from hussar.types.core import Compound, Type


class Members(tuple[Any, ...]):
    """The members of such a value, on their way into compiled code. Each of the library's types has a subclass."""

    __slots__ = ()
    spelling: ClassVar[Any]  # the library's type object
    declared: ClassVar[dict[str, Any]]  # the type object of each member, by name
    attributes: ClassVar[dict[str, str]]  # the member that each attribute reads

    @classmethod
    def boxed(cls, members: tuple[Any, ...]) -> object:
        """Make the library's object."""
        raise NotImplementedError


class Reference:
    """A member that is any Python object. Compiled code can only pass it on."""

    __slots__ = ("target",)

    def __init__(self, target: object) -> None:
        self.target = target


class Modelled(Compound):
    """A compound of the members. Their types may say more than the model does, such as that an array is contiguous."""

    __slots__ = ("python_class",)
    python_class: type[Members]

    def __init__(self, cls: type[Members], items: tuple[Type, ...]) -> None:
        self.python_class, self.items = cls, items
        self._key = (cls, items)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return Modelled(self.python_class, items)

    def __str__(self) -> str:
        return self.python_class.__name__


def boxed(cls: type[Members], members: tuple[Any, ...]) -> object:
    return cls.boxed(members)
