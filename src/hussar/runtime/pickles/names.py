"""Hussar's own objects among a function's values, such as `float64` or `carray`.

Left to itself, pickle would name the modules that define them, and those may move. These go by their public names.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

from hussar import _PUBLIC_MODULES, _TYPES_MODULE
from hussar.frontend.declarations.type_objects import Type

# What makes a type that has no name of its own.
_ARGUMENTS: dict[str, Callable[[Any], tuple[object, ...]]] = {
    "Array": lambda x: (x.dtype, x.ndim, x.layout, not x.mutable, x.aligned),
    "UniTuple": lambda x: (x.dtype, x.count),
    "Tuple": lambda x: (x.types,),
    "NamedUniTuple": lambda x: (x.dtype, x.count, x.instance_class),
    "NamedTuple": lambda x: (x.types, x.instance_class),
    "DictType": lambda x: (x.key_type, x.value_type),
    "Optional": lambda x: (x.type,),
    "Omitted": lambda x: (x.value,),
    **dict.fromkeys(("List", "ListType", "Set", "CPointer", "Record"), lambda x: (x.dtype,)),
}


class _Call:
    """A call that is made when it is unpickled, and is replaced by its result."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._reduced = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reduced


def public(value: object) -> object:
    """Return what to pickle in place of the value, so that Hussar's objects go by their public names."""
    if type(value) is tuple:
        return tuple(map(public, value))
    if str(getattr(value, "__module__", "")).partition(".")[0] != "hussar":
        return value
    for home in filter(sys.modules.__contains__, _PUBLIC_MODULES):
        module = sys.modules[home]
        if names := [name for name in getattr(module, "__all__", ()) if getattr(module, name) is value]:
            own = str(value)  # as `int64` is, on any system, what `long_` is only on some
            return _Call(resolve_name, f"{home}:{own if own in names else names[0]}")
    if isinstance(value, Type) and (arguments := _ARGUMENTS.get(name := type(value).__name__)):
        return _Call(operator.call, _Call(resolve_name, f"{_TYPES_MODULE}:{name}"), *map(public, arguments(value)))
    return value
