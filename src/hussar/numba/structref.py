"""`numba.experimental.structref`: mutable structs, whose types are made from the types of their fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from hussar.errors import CompileError
from hussar.frontend.declarations.type_mapping import from_frontend
from hussar.numba.classes import WithFields
from hussar.numba.decorators import compiled
from hussar.numba.instance_types import StructRef
from hussar.numba.overload_table import CONSTRUCTORS
from hussar.types.callables import SelfTyping
from hussar.types.core import Static
from hussar.types.lasting import Instance, as_stored

_S = TypeVar("_S", bound=type[StructRef])


class StructRefProxy(WithFields):
    """The base class of the objects by which Python holds structs."""

    __slots__ = ()

    def __new__(cls: Any, *args: object) -> Any:
        return _constructor(cls)(*args)

    @property
    def _type(self) -> Any:
        return self._numba_type_


@cache
def _constructor(cls: Any) -> Any:
    def construct(*args: object) -> Any:
        return cls(*args)

    return compiled(construct)


def register(struct_type: _S) -> _S:
    """Check a family of types. Each has its fields as attributes, with nothing more to register."""
    if struct_type is StructRef:
        raise ValueError(f"cannot register {StructRef}")
    return struct_type


define_attributes = register


def define_boxing(struct_type: type[StructRef], obj_class: type) -> None:
    if not issubclass(obj_class, StructRefProxy):
        raise TypeError(f"{obj_class.__name__} is not a subclass of StructRefProxy")
    register(struct_type).handle_class = obj_class


def define_constructor(py_class: type, struct_typeclass: type[StructRef], fields: Sequence[str]) -> None:
    CONSTRUCTORS[py_class] = partial(_construct, py_class.__name__, struct_typeclass, tuple(fields))


def define_proxy(py_class: type, struct_typeclass: type[StructRef], fields: Sequence[str]) -> None:
    define_constructor(py_class, struct_typeclass, fields)
    define_boxing(struct_typeclass, py_class)


def _construct(
    title: str, family: type[StructRef], names: Sequence[str], site: Any, /, *operands: Any, **keywords: Any
) -> Any:
    from hussar.library.lasting.fields import new_instance, set_field

    if len(operands) > len(names) or keywords.keys() != set(names[len(operands) :]):
        raise CompileError(f"{title}() takes one value for each of its fields: {', '.join(names)}")
    values = dict(zip(names, operands, strict=False)) | keywords
    instance = new_instance(site, Instance(family([(x, from_frontend(as_stored(values[x].type))) for x in names])))
    for name in names:
        set_field(site, instance, name, values[name])
    return instance


class _New(SelfTyping):
    __name__ = "new"

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        from hussar.library.lasting.fields import new_instance

        given = [x.type.value for x in (*operands, *keywords.values()) if isinstance(x.type, Static)]
        if len(given) != 1 or not isinstance(given[0], StructRef):
            raise CompileError("structref.new() takes the type of a struct", "Make that outside of the function.")
        return new_instance(site, Instance(given[0]))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError("structref.new() can be called only from compiled code")


new = _New()
