"""Named tuples: their classes as constructors, their fields, and `_replace`."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Sequence
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.representation import represents
from hussar.frontend.inference.namespace import frozen_type
from hussar.frontend.reads import Place
from hussar.frontend.registry import ANY_KEY, REGISTRY, NotApplicable
from hussar.frontend.site import Site, stored
from hussar.frontend.typed import Operand
from hussar.ir.function import Value
from hussar.library.python.representation import TupleRepresentation
from hussar.types.core import Static, TupleOf
from hussar.types.declared import NamedTupleOf, check_plain, declared_by

_GETTER = type(namedtuple("Sample", "field").field)  # type: ignore[attr-defined]


@REGISTRY.register((NamedTupleOf, ANY_KEY))
def _operate(site: Site, key: Any, /, *operands: Operand, **keywords: Operand) -> Operand | None:
    if declared_by(key) is NamedTupleOf:
        return _construct(site, key, operands, keywords)
    if not (isinstance(key, str) and operands and isinstance(operands[0].type, NamedTupleOf)):
        return None
    cls = operands[0].type.python_class
    if key == "._fields":
        return Operand(frozen_type(cls._fields, key))
    if key == "._replace()" and len(operands) == 1:
        return _named(cls, dict(zip(cls._fields, site.items(operands[0]), strict=True)) | keywords)
    if key[1:] in cls._fields and isinstance(getattr(cls, key[1:]), _GETTER):
        return site.items(operands[0])[int(cls._fields.index(key[1:]))]
    return None


def _construct(site: Site, cls: Any, operands: Sequence[Operand], keywords: dict[str, Operand]) -> Operand:
    check_plain(cls)
    if "_make" not in next(vars(base) for base in cls.__mro__ if "__new__" in vars(base)):
        raise NotApplicable("It has a __new__ of its own. Make it outside, and pass it in.")
    fields = dict(zip(cls._fields, operands, strict=False))
    if len(operands) > len(fields) or fields.keys() & keywords.keys():
        raise NotApplicable(f"Give each field once: {', '.join(cls._fields)}.")
    fields |= keywords
    defaults = site.read(Place(cls.__new__, "__defaults__")).value if len(fields) < len(cls._fields) else ()
    for name, default in zip(reversed(cls._fields), reversed(defaults or ()), strict=False):
        if name not in fields:
            fields[name] = site.outside(default, f"the default of `{name}`")
    return _named(cls, fields)


def _named(cls: Any, fields: dict[str, Operand]) -> Operand:
    for name in sorted(fields.keys() ^ set(cls._fields)):
        raise CompileError(f"{cls.__name__} {'has no' if name in fields else 'is missing its'} field `{name}`")
    items = [stored(fields[name]) for name in cls._fields]
    return Operand(NamedTupleOf(cls, tuple([item.type for item in items])), items)


@represents(NamedTupleOf)
class NamedTupleRepresentation(TupleRepresentation):
    def box(self, boxer: Boxer, type: TupleOf) -> Value:
        return call_with(boxer, tuple.__new__, TupleOf((Static(type.python_class), TupleOf(type.items))))
