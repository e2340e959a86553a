"""`numba.extending.models`: the classes by which a library says what a value of its type is made of."""

from __future__ import annotations

from collections.abc import Iterable

from hussar.frontend.declarations.type_objects import Type
from hussar.numba.refused import Refused
from hussar.numba.registered.registries import pyobject


class DataModel:
    """The base class of models. Only the subclasses below describe a value by its members."""

    members: list[tuple[str, Type]] | None = None

    def __init__(self, dmm: object, fe_type: Type, *details: object, **more: object) -> None:
        self.fe_type = fe_type


class StructModel(DataModel):
    def __init__(self, dmm: object, fe_type: Type, members: Iterable[tuple[str, Type]]) -> None:
        self.fe_type, self.members = fe_type, list(members)

    def __class_getitem__(cls, parameter: object) -> type:
        return cls


class OpaqueModel(DataModel):
    """The model of a value that is a Python object."""

    def __init__(self, dmm: object, fe_type: Type) -> None:
        self.fe_type, self.members = fe_type, [("", pyobject)]


def __getattr__(name: str) -> Refused:
    if name.startswith("__"):
        raise AttributeError(name)
    return Refused(f"numba.extending.models.{name}")
