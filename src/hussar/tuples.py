"""A `NamedTuple` whose classes are made quickly, as the first compile makes about a hundred.

The standard one compiles each field's annotation and then a constructor, which takes a tenth of a cold start. This one
renames the parameters of a constructor that all classes with as many fields share.
"""

from __future__ import annotations

from collections import namedtuple
from functools import cache
from types import FunctionType
from typing import TYPE_CHECKING, Any


@cache
def _prototype(count: int) -> Any:
    return namedtuple("Prototype", [f"field{number}" for number in range(count)])


class _Maker(type):
    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(cls, name, bases, body)
        fields = tuple(body["__annotations__"])
        prototype = _prototype(len(fields))
        defaults = {field: body[field] for field in fields if field in body}
        code = prototype.__new__.__code__.replace(co_varnames=("_cls", *fields), co_qualname=name)
        members: dict[str, Any] = {"__slots__": (), "_fields": fields, "__match_args__": fields}
        members["__new__"] = FunctionType(code, prototype.__new__.__globals__, name, tuple(defaults.values()))
        members |= {"_replace": _replace, "__repr__": _repr, "__getnewargs__": prototype.__getnewargs__}
        getters = {field: vars(prototype)[f"field{number}"] for number, field in enumerate(fields)}
        return type(name, (tuple,), members | body | getters)


def _replace(self: Any, /, **changes: object) -> object:
    changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
    if changes:
        raise ValueError(f"{type(self).__name__} has no field {next(iter(changes))}")
    return changed


def _repr(self: Any) -> str:
    return f"{type(self).__name__}({', '.join(map('{}={!r}'.format, self._fields, self))})"


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class NamedTuple(metaclass=_Maker):
        """The base class in a definition. The class that results derives from `tuple` alone."""
