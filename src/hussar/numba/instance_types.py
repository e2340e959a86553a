"""The type objects of `jitclass` and `structref`, which also define their instances for the compiler."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import Any, ClassVar

from hussar.errors import CompileError
from hussar.frontend.declarations.type_mapping import to_frontend
from hussar.frontend.declarations.type_objects import Type
from hussar.types import core
from hussar.types.lasting import Definition, Instance, as_stored

_SERIALS = count(1)  # which tell apart the types of classes that have one name


class _WithFields(Type, Definition):
    struct: dict[str, Type]

    @cached_property
    def field_types(self) -> dict[str, core.Type]:
        return {name: as_stored(to_frontend(type)) for name, type in self.struct.items()}


class ClassInstanceType(_WithFields):
    """The type of a jitclass's instances. `members` has its compiled methods, static methods and properties."""

    def __init__(self, cls: Any, name: str = "") -> None:
        super().__init__(name or f"instance.jitclass.{cls.__name__}#{id(cls):x}")
        self.handle_class, self.title = cls, cls.__name__
        self.struct = {}
        self.member_names: tuple[str, ...] = ()
        self.class_type = cls.class_type = ClassType(self)

    @property
    def members(self) -> dict[str, Any]:
        return {name: vars(self.handle_class)[name] for name in self.member_names}

    def member(self, name: str) -> object:
        return vars(self.handle_class)[name] if name in self.member_names else None

    def made_of(self) -> tuple[object, ...]:
        def functions(member: Any) -> object:
            if isinstance(member, property):
                return member.fget, member.fset
            return (member.__func__,) if isinstance(member, staticmethod) else member

        members = tuple([(name, functions(member)) for name, member in self.members.items()])
        return self.handle_class, self.title, tuple(self.field_types.items()), members

    def __reduce__(self) -> tuple[Any, ...]:
        return _instance_type, (self.handle_class, self.name), (self.struct, self.member_names)

    def __setstate__(self, state: Any) -> None:
        """Finish the type of a class that came by value, as cloudpickle sends those of `__main__`."""
        if not (self.struct or self.member_names):
            self.struct, self.member_names = state


def _instance_type(cls: Any, name: str) -> ClassInstanceType:
    return cls.class_type.instance_type if "class_type" in vars(cls) else ClassInstanceType(cls, name)


class ClassType(Type):
    """The type of a jitclass itself."""

    def __init__(self, instance_type: ClassInstanceType) -> None:
        super().__init__(instance_type.name.removeprefix("instance."))
        self.instance_type, self.class_name = instance_type, instance_type.title

    @property
    def struct(self) -> Mapping[str, Type]:
        return self.instance_type.struct

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.instance_type, "class_type")


class DeferredType(Type):
    """Stands for a type that is defined later, so that a class can have a field of its own type."""

    def __init__(self) -> None:
        super().__init__(f"DeferredType#{next(_SERIALS)}")
        self._type: Type | None = None

    def define(self, type: Type) -> None:
        if self._type is not None:
            raise TypeError("this deferred type is defined already")
        if not isinstance(type, Type):
            raise TypeError(f"{type!r} is not a type, such as Node.class_type.instance_type")
        self._type = type

    def get(self) -> Type:
        if self._type is None:
            raise CompileError("a deferred type is used before it is defined", "Call its define() first.")
        return self._type


class StructRef(_WithFields):
    """The type of a mutable struct. Each subclass is a family of types, which differ in their fields."""

    handle_class: ClassVar[type | None] = None  # type: ignore[misc]

    def __init__(self, fields: Iterable[tuple[str, Type]]) -> None:
        self._fields = tuple(map(tuple, self.preprocess_fields(fields)))
        for name, type in self._fields:
            if not isinstance(name, str):
                raise ValueError(f"expecting a str for field name, not {name!r}")
            if not isinstance(type, Type):
                raise ValueError(f"expecting a Numba Type for field type, not {type!r}")
        self.struct = dict(self._fields)
        super().__init__(f"numba.{self.__class__.__name__}{self._fields}")
        self.title = self.name

    def preprocess_fields(self, fields: Any) -> Any:
        return fields

    @property
    def field_dict(self) -> Mapping[str, Type]:
        return self.struct

    def __reduce__(self) -> tuple[Any, ...]:
        return object.__new__, (self.__class__,), {k: x for k, x in vars(self).items() if k != "field_types"}


to_frontend.register(_WithFields, Instance)
to_frontend.register(DeferredType, lambda type: to_frontend(type.get()))
