"""A dict display with constant strings for keys, and values of unlike types. As in Numba, it cannot be changed."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from hussar.frontend.declarations.type_mapping import from_frontend
from hussar.frontend.declarations.type_objects import IntegerLiteral
from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.representation import represents
from hussar.frontend.registry import Handler, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir.function import Value
from hussar.library.python.representation import CompoundRepresentation
from hussar.numba.literal_types import LiteralStrKeyDict
from hussar.types.core import INT, NONE, Compound, Constant, Static, Type


class LiteralDict(Compound):
    """Its items are the values."""

    __slots__ = ("keys",)
    python_class = dict

    def __init__(self, keys: tuple[str, ...], items: tuple[Type, ...]) -> None:
        self._key = self.keys, self.items = keys, items

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return LiteralDict(self.keys, items)

    def __str__(self) -> str:
        return f"{{{', '.join(f'{key!r}: {item}' for key, item in zip(self.keys, self.items, strict=True))}}}"


@represents(LiteralDict)
class LiteralDictRepresentation(CompoundRepresentation):
    def box(self, boxer: Boxer, type: LiteralDict) -> Value:
        return call_with(boxer, dict, type, type.keys)


def _spelled(type: LiteralDict) -> Any:
    items = [
        IntegerLiteral(x.value) if isinstance(x, Constant) and x.number is INT else from_frontend(x) for x in type.items
    ]
    return LiteralStrKeyDict(dict(zip([from_frontend(Static(key)) for key in type.keys], items, strict=True)))


from_frontend.register(LiteralDict, _spelled)


def display(site: Site, /, **values: Operand) -> Operand:
    return Operand(LiteralDict(tuple(values), tuple([x.type for x in values.values()])), list(values.values()))


def _key(x: Operand) -> Any:
    if not isinstance(x.type, Static):
        raise NotApplicable("The values have several types, so the key must be a constant.")
    return x.type.value


def _getitem(site: Site, values: Mapping[str, Operand], key: Operand, /) -> Operand:
    if _key(key) not in values:
        raise NotApplicable("It has no such key.")
    return values[_key(key)]


def _keys(site: Site, values: Mapping[str, Operand], /) -> Operand:
    return pack([Operand(Static(key)) for key in values])


def _equal(site: Site, values: Mapping[str, Operand], other: Operand, /) -> Operand:
    if not isinstance(other.type, LiteralDict):
        raise NotApplicable
    others = dict(zip(other.type.keys, site.items(other), strict=True))
    if values.keys() != others.keys():
        return constant(False)
    return site.apply(operator.eq, pack(list(values.values())), pack([others[key] for key in values]))


_OPERATIONS: dict[object, Callable[..., Operand]] = {
    len: lambda site, values: constant(len(values)),
    operator.getitem: _getitem,
    operator.contains: lambda site, values, key: site.apply(operator.contains, _keys(site, values), key),
    operator.eq: _equal,
    operator.ne: lambda site, values, other: site.apply(operator.not_, _equal(site, values, other)),
    ".get()": lambda site, values, key, default=None: values.get(_key(key), default or Operand(NONE)),
    ".copy()": lambda site, values: display(site, **values),
    ".keys()": _keys,
    ".values()": lambda site, values: pack(list(values.values())),
    ".items()": lambda site, values: pack([pack([Operand(Static(key)), x]) for key, x in values.items()]),
}


def _operation(key: object, site: Site, table: Operand, /, *operands: Operand) -> Operand:
    table = site.present(table)
    assert isinstance(table.type, LiteralDict)
    try:
        return _OPERATIONS[key](site, dict(zip(table.type.keys, site.items(table), strict=True)), *operands)
    except TypeError:
        raise NotApplicable("These are not the arguments that it takes.") from None


def handler_on(key: object) -> Handler | None:
    return partial(_operation, key) if key in _OPERATIONS else None
