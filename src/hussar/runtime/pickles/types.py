"""The types of declared signatures, as a name and the arguments of a constructor. The names are stored for ever."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from hussar.types import core
from hussar.types.arrays import Array
from hussar.types.containers import DictOf, ListOf, SetOf
from hussar.types.declared import EnumOf, NamedTupleOf, StructuredArray
from hussar.types.encoded import Chars, Half, Time
from hussar.types.functions import FunctionOf
from hussar.types.lasting import Instance, TypedDictOf, TypedListOf
from hussar.types.pointers import Pointer

_ROWS: dict[str, tuple[type, Callable[[Any], tuple[object, ...]]]] = {
    "number": (core.Number, lambda x: (x.kind, x.bits, x.python)),
    "array": (Array, lambda x: (x.scalar, x.ndim, x.layout, x.writable, x.view)),
    "constant": (core.Constant, lambda x: (x.number, x.value)),
    "static": (core.Static, lambda x: (x.value,)),
    "tuple": (core.TupleOf, lambda x: (x.items,)),
    "named tuple": (NamedTupleOf, lambda x: (x.python_class, x.items)),
    "enum": (EnumOf, lambda x: (x.python_class, *x.items)),
    "records": (StructuredArray, lambda x: (x.dtype, x.python_class, x.starts)),
    "optional": (core.OptionalOf, lambda x: (x.item,)),
    "pointer": (Pointer, lambda x: (x.element,)),
    "function": (FunctionOf, lambda x: (x.parameters, x.result)),
    "instance": (core.PyObject, lambda x: (x.cls,)),
    "list": (ListOf, lambda x: (x.items,)),
    "dict": (DictOf, lambda x: (x.items,)),
    "set": (SetOf, lambda x: (x.items,)),
    "typed list": (TypedListOf, lambda x: (x.items,)),
    "typed dict": (TypedDictOf, lambda x: (x.items,)),
    "fields": (Instance, lambda x: (x.definition,)),
    "time": (Time, lambda x: x._key),
    "half": (Half, lambda x: x._key),
    "chars": (Chars, lambda x: x._key),
    "str": (core.Str, lambda x: ()),
    "bytes": (core.Bytes, lambda x: ()),
}
_NAMES = {cls: name for name, (cls, _) in _ROWS.items()}


def encoded(value: Any) -> object:
    """Replace each type in the value by a list of its name and its arguments."""
    if isinstance(value, core.Type):
        name = _NAMES[type(value)]
        return [name, *map(encoded, _ROWS[name][1](value))]
    return tuple(map(encoded, value)) if type(value) is tuple else value


def decoded(value: Any) -> Any:
    if type(value) is list and value[0] == "array":
        element, *others = map(decoded, value[1:])
        return Array(element.dtype, *others)
    if type(value) is list:
        return _ROWS[value[0]][0](*map(decoded, value[1:]))
    return tuple(map(decoded, value)) if type(value) is tuple else value
