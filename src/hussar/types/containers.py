"""The type of a list, dict or set that is passed in: the join of what it holds."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from hussar.errors import CompileError
from hussar.types.core import (
    PYTHON_NUMBERS,
    STR,
    Container,
    DictOf,
    ListOf,
    SetOf,
    TupleOf,
    Type,
    is_text,
    typeof,
)
from hussar.types.joins import join
from hussar.types.semantics import CPYTHON

KINDS: dict[type, type[Container]] = {list: ListOf, dict: DictOf, set: SetOf}


class DeclaresItems:
    """A subclass of list or dict that behaves as one, and may know the types of its items while it is empty."""

    __slots__ = ()
    item_types: tuple[Type, ...] | None = None


def container_type(value: Any) -> Container:
    base = next(cls for cls in KINDS if isinstance(value, cls))
    if type(value) is not base and not isinstance(value, DeclaresItems):
        raise CompileError(f"values of type {type(value).__name__} are not supported", f"Pass {base.__name__}() of it.")
    if isinstance(value, DeclaresItems) and value.item_types:
        return KINDS[base](value.item_types)
    columns: Any = [value, value.values()] if isinstance(value, dict) else [value]
    try:
        return KINDS[base](tuple(map(_common_type, columns)))
    except RecursionError:
        raise CompileError("a container holds itself, or is nested too deeply", "Pass a flatter one.") from None


def _common_type(items: Iterable[object]) -> Type | None:
    types = list(dict.fromkeys(PYTHON_NUMBERS.get(type(item)) or _item_type(typeof(item)) for item in items))
    joined = join(types, CPYTHON) if types else None
    if types and not joined:
        listed = " and ".join(list(dict.fromkeys(map(str, types)))[:3])
        raise CompileError(f"a container holds both {listed}", "Give its items one type, or pass a tuple.")
    return joined


def _item_type(type: Type) -> Type:
    if isinstance(type, TupleOf):
        return type.with_items(tuple(map(_item_type, type.items)))
    return STR if is_text(type) else type
