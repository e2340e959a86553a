"""`jitclass`: a class whose instances are blocks with typed fields, and whose methods are compiled.

The new class derives from the user's and from `Handle`. Its methods are dispatchers, and each field is a property
whose getter and setter are compiled too.
"""

from __future__ import annotations

import inspect
import typing
from abc import ABCMeta
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any

import hussar
from hussar.errors import CompileError
from hussar.frontend.declarations.type_objects import Type
from hussar.numba import config
from hussar.numba.annotations import as_numba_type
from hussar.numba.decorators import compiled
from hussar.numba.handles import new_handle
from hussar.numba.instance_types import ClassInstanceType
from hussar.types.callables import Jitted, SelfTyping
from hussar.types.core import NONE
from hussar.types.lasting import Handle, Instance, tag_of

__all__ = ["jitclass"]

_BINARY = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor")
_SPECIAL = {
    *("init", "call", "len", "contains", "getitem", "setitem", "delitem", "hash", "eq", "ne", "lt", "le", "gt", "ge"),
    *("bool", "int", "index", "float", "complex", "str", "repr", "abs", "neg", "pos", "invert"),
    *[prefix + name for prefix in ("", "i", "r") for name in _BINARY],
}


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


class Field(property):
    """A field, as Python reads and assigns it."""

    def __init__(self, name: str) -> None:
        def read(instance: Any) -> Any:
            return getattr(instance, name)

        def assign(instance: Any, value: Any) -> None:
            setattr(instance, name, value)

        super().__init__(compiled(read), compiled(assign))
        self.name = name

    def __reduce__(self) -> tuple[Any, ...]:
        return Field, (self.name,)


class WithFields(Handle):
    """The base class of the handles of instances, which are pickled and copied as the values of their fields."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        type, state = self._numba_type_, {}
        for name in type.struct:
            try:
                state[name] = self._field(name).__get__(self)
            except AttributeError:  # it has not been assigned
                continue
        return _blank, (self.__class__, type), state

    def __setstate__(self, state: Mapping[str, object]) -> None:
        for name, value in state.items():
            self._field(name).__set__(self, value)

    def _field(self, name: str) -> Field:
        tag = self._tag
        if tag.operations is None:
            tag.operations = {}
        return tag.operations.get(name) or tag.operations.setdefault(name, Field(name))  # type: ignore[no-any-return]

    @property
    def _numba_type_(self) -> Any:
        assert isinstance(self._tag.type, Instance)
        return self._tag.type.definition


def _blank(cls: type, type: Any) -> Any:
    return new_handle(cls, tag_of(Instance(type)))


class _Instance(WithFields):
    __slots__ = ()

    def __new__(cls: Any, /, *args: object, **keywords: object) -> Any:
        if "_instance_tag" not in vars(cls):
            cls._instance_tag = tag_of(Instance(cls.class_type.instance_type))
        return new_handle(cls, cls._instance_tag)

    def __setattr__(self, name: str, value: object) -> None:
        if not isinstance(member := getattr(self.__class__, name, None), property):
            raise AttributeError(f"{self.__class__.__name__!r} object has no attribute {name!r} to assign")
        member.__set__(self, value)


class JitClassType(ABCMeta, SelfTyping):
    """The class of a jitclass, which types the calls of that in compiled code."""

    class_type: Any

    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        if any(isinstance(base, JitClassType) for base in bases):
            raise TypeError("cannot subclass from a jitclass")
        super().__init__(name, bases, namespace)

    def made_of(cls) -> tuple[object, ...]:
        return (cls.class_type.instance_type,)

    def typed_call(cls, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        from hussar.library.lasting.fields import new_instance
        from hussar.library.lasting.instances import call_compiled

        definition = cls.class_type.instance_type
        instance = new_instance(site, Instance(definition))
        if initialiser := definition.member("__init__"):
            if (result := call_compiled(site, initialiser, [instance, *operands], keywords).type) != NONE:
                raise CompileError(f"__init__() should return None, not {result}")
        elif operands or keywords:
            raise CompileError(f"{cls.__name__}() takes no arguments")
        return instance


def _fields_of(cls: type, spec: Any) -> dict[str, Type]:
    """Return the fields of the spec, and then those that only have an annotation."""
    fields = dict(spec or ())
    for name, type in fields.items():
        if not isinstance(name, str):
            raise TypeError(f"spec keys should be strings, got {name!r}")
        if not isinstance(type, Type):
            raise TypeError(f"spec values should be Numba type instances, got {type!r}")
    own = f"_{cls.__name__.lstrip('_')}"
    fields = {own + name if name[:2] == "__" and not _is_special(name) else name: x for name, x in fields.items()}
    for base in reversed(cls.__mro__):
        for name, annotation in inspect.get_annotations(base).items():
            if name not in fields:
                fields[name] = as_numba_type(annotation if isinstance(annotation, Type) else _hint(base, annotation))
    return fields


def _hint(cls: type, annotation: object) -> object:
    """Evaluate one annotation of a class. The others may name what is not defined yet, if the spec has their fields."""
    holder = type(cls.__name__, (), {"__annotations__": {"field": annotation}, "__module__": cls.__module__})
    return typing.get_type_hints(holder)["field"]


def _members_of(cls: type, compile: Callable[[Any], Any]) -> dict[str, Any]:
    """Compile the methods, static methods and properties of a class and of its bases."""
    given = {
        name: x for base in reversed(cls.__mro__[:-1]) if base is not typing.Generic for name, x in vars(base).items()
    }
    members: dict[str, Any] = {}
    for name, member in given.items():
        if isinstance(member, FunctionType | Jitted) and name != "__annotate_func__":
            if _is_special(name) and name.strip("_") not in _SPECIAL:
                raise TypeError(f"Method '{name}' is not supported.")
            members[name] = compile(member)
        elif isinstance(member, staticmethod) and not _is_special(name):
            members[name] = staticmethod(compile(member.__func__))
        elif isinstance(member, property):
            if member.fdel:
                raise TypeError(f"deleter is not supported: {name}")
            getter, setter = [function and compile(function) for function in (member.fget, member.fset)]
            members[name] = property(getter, setter, doc=member.__doc__)
    if others := [name for name in given if not (name in members or _is_special(name) or name == "_abc_impl")]:
        raise TypeError(f"class members are not yet supported: {', '.join(others)}")
    return members


def jitclass(cls_or_spec: Any = None, spec: Any = None, **options: Any) -> Any:
    """Compile a class. The spec gives the types of its fields, as annotations may. The options are those of `njit`."""
    if not isinstance(cls_or_spec, type):
        return partial(jitclass, spec=spec if cls_or_spec is None else cls_or_spec, **options)
    cls = cls_or_spec
    if config.DISABLE_JIT or hussar._is_set("HUSSAR_DISABLE"):
        return cls
    fields, members = _fields_of(cls, spec), _members_of(cls, partial(compiled, **options))
    if shadowed := sorted(fields.keys() & members.keys()):
        raise NameError(f"name shadowing: {', '.join(shadowed)}")
    names = {"__module__": cls.__module__, "__qualname__": cls.__qualname__, "__doc__": cls.__doc__}
    made = JitClassType(cls.__name__, (cls, _Instance), names | members | {name: Field(name) for name in fields})
    definition = ClassInstanceType(made)
    definition.struct, definition.member_names = fields, tuple(members)
    return made
