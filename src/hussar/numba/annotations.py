"""`as_numba_type`: the type that an annotation names."""

from __future__ import annotations

import typing
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations import type_mapping, type_objects
from hussar.frontend.declarations.type_objects import Type
from hussar.numba.typed import Dict, List


def _optional(*members: Type) -> Type | None:
    others = [member for member in members if member != type_objects.none]
    return type_objects.Optional(others[0]) if len(others) == 1 else None


_GENERIC: dict[object, Callable[..., Type | None]] = {
    **dict.fromkeys((list, List), type_objects.ListType),
    **dict.fromkeys((dict, Dict), type_objects.DictType),
    **dict.fromkeys((typing.Union, UnionType), _optional),
    set: type_objects.Set,
    tuple: lambda *items: type_objects.Tuple(items),
}
_PLAIN: dict[object, Type] = {cls: type_mapping.typeof(cls()) for cls in (bool, int, float, complex, str, NoneType)}


class _AsNumbaType:
    def __call__(self, annotation: Any) -> Type:
        if (found := self.try_infer(annotation)) is None:
            raise CompileError(f"the annotation {annotation!r} names no type", "Give a type such as float64[:].")
        return found

    def try_infer(self, annotation: Any) -> Type | None:
        if isinstance(annotation, Type):
            return annotation
        if isinstance(annotation, type) and "class_type" in vars(annotation):
            return annotation.class_type.instance_type  # type: ignore[attr-defined, no-any-return]
        if (generic := _GENERIC.get(typing.get_origin(annotation))) and (items := typing.get_args(annotation)):
            return generic(*map(self, items))
        return _PLAIN.get(annotation)

    def register(self, annotation: object, type: Type) -> None:
        _PLAIN[annotation] = type


as_numba_type = _AsNumbaType()
