"""The types of declared signatures, as a name and the arguments of a constructor. The names are stored for ever."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.frontend.model import types
from hussar.frontend.model.declared import EnumOf, NamedTupleOf, StructOf
from hussar.frontend.model.pointers import Pointer

_ROWS: dict[str, tuple[type, Callable[[Any], tuple[object, ...]]]] = {
    "number": (types.Number, lambda x: (x.kind, x.bits, x.python)),
    "array": (types.Array, lambda x: (x.element, x.ndim, x.layout, x.writable, x.view)),
    "constant": (types.Constant, lambda x: (x.number, x.value)),
    "static": (types.Static, lambda x: (x.value,)),
    "tuple": (types.TupleOf, lambda x: (x.items,)),
    "named tuple": (NamedTupleOf, lambda x: (x.python_class, x.items)),
    "enum": (EnumOf, lambda x: (x.python_class, *x.items)),
    "records": (StructOf, lambda x: (x.dtype, x.python_class, x.starts)),
    "optional": (types.OptionalOf, lambda x: (x.item,)),
    "pointer": (Pointer, lambda x: (x.element,)),
    "instance": (types.Instance, lambda x: (x.cls,)),
    "list": (types.ListOf, lambda x: (x.items,)),
    "dict": (types.DictOf, lambda x: (x.items,)),
    "set": (types.SetOf, lambda x: (x.items,)),
    "str": (types.Str, lambda x: ()),
    "bytes": (types.Bytes, lambda x: ()),
}
_NAMES = {cls: name for name, (cls, _) in _ROWS.items()}


def encoded(value: Any) -> object:
    """A type becomes a list."""
    if isinstance(value, types.Type):
        name = _NAMES[type(value)]
        return [name, *map(encoded, _ROWS[name][1](value))]
    return tuple(map(encoded, value)) if type(value) is tuple else value


def decoded(value: Any) -> Any:
    if type(value) is list:
        return _ROWS[value[0]][0](*map(decoded, value[1:]))
    return tuple(map(decoded, value)) if type(value) is tuple else value
