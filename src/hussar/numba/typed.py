"""Numba's typed containers. Here they are lists and dicts that know the types of their items."""

from __future__ import annotations

from typing import Any

from hussar.frontend.declarations.type_objects import to_frontend
from hussar.types.core import Number
from hussar.types.typeof import DeclaresItems


def _as_declared(container: DeclaresItems, slot: int, value: Any) -> Any:
    type = container.item_types[slot] if container.item_types else None
    return type.scalar_class(value).item() if isinstance(type, Number) and not type.python else value


class List(DeclaresItems, list[Any]):
    @staticmethod
    def empty_list(item_type: Any, allocated: int = 0) -> List:
        made = List()
        made.item_types = (to_frontend(item_type),)
        return made

    def append(self, item: Any) -> None:
        super().append(_as_declared(self, 0, item))


class Dict(DeclaresItems, dict[Any, Any]):
    @staticmethod
    def empty(key_type: Any, value_type: Any, n_keys: int = 0) -> Dict:
        made = Dict()
        made.item_types = (to_frontend(key_type), to_frontend(value_type))
        return made

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(_as_declared(self, 0, key), _as_declared(self, 1, value))
