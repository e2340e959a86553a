"""Converts a value to the type of the field or the item that it is to become."""

from __future__ import annotations

from typing import Any

from hussar.errors import CompileError
from hussar.frontend.declarations.signatures import conformed
from hussar.frontend.site import Site, stored
from hussar.frontend.typed import Operand
from hussar.library.containers.routines.dicts import require_index
from hussar.library.numbers.representation import as_element
from hussar.library.primitives import primitive
from hussar.support.error_templates import ErrorTemplate
from hussar.support.matching import cost_of
from hussar.types.containers import Container, DictOf, ListOf
from hussar.types.core import NONE, Constant, Number, OptionalOf, TupleOf, Type
from hussar.types.lasting import as_stored, rebuilt

_RETYPED = ErrorTemplate(SystemError, ("a container was typed with less than it holds",))


def stored_as(site: Site, x: Operand, type: Type, place: str) -> Operand:
    """Convert a value to exactly that type. Numbers are cast as an array's elements are. `place` is for the message."""
    source = stored(x).type
    if source == type:
        return x
    if isinstance(type, OptionalOf):
        if isinstance(source, OptionalOf):
            item = stored_as(site, site.item_of(x), type.item, place)
            return site.compute(type, lambda e, x, item: (x[0], item), x, item)
        return site.coerced(x if source == NONE else stored_as(site, x, type.item, place), type)
    if isinstance(source, OptionalOf):
        return stored_as(site, site.present(x), type, place)
    if isinstance(source, TupleOf) and isinstance(type, TupleOf) and len(source.items) == len(type.items):
        items = [stored_as(site, *pair, place) for pair in zip(site.items(x), type.items, strict=True)]
        return site.compute(type, lambda e, *items: items, *items)
    if isinstance(source, Container) and isinstance(type, Container):
        if source.family is type.family and _holds_alike(site, source, type):
            index_dicts(site, x)
            return site.coerced(x, type)
    elif cost_of(source, type, any_real=True) is not None:
        if isinstance(source, Number | Constant) and isinstance(type, Number):
            return site.coerced(as_element(site, x, type, wraps=True), type)
        return site.coerced(conformed(site, x, type, site.semantics), type)
    raise CompileError(f"{place} is {type}, and cannot take {source}", "Convert the value, or declare another type.")


def _holds_alike(site: Site, source: Container, type: Container) -> bool:
    """Whether a container has the items of that type. One that the function makes is given them, if it can be."""
    contents = site.inferrer.contents
    if source.origins:
        contents.reconcile(source, type, site.semantics)
    if rebuilt(as_stored(source)) == type:
        return True
    if contents.stale:
        site.fail(_RETYPED)  # for this attempt only
    return False


@primitive
def index_dicts(site: Site, x: Operand) -> Operand:
    """Index each plain dict in a value that is to be stored. Searching a typed one never does, and is slow without."""
    type = x.type
    if not any(isinstance(each, DictOf) and all(each.items) and not each.lasts for each in type.walk()):
        return Operand(NONE)
    if isinstance(type, TupleOf):
        for item in site.items(x):
            index_dicts(site, item)
    elif isinstance(type, ListOf | DictOf):
        site.call_library(_index_dict if isinstance(type, DictOf) else _index_items, x)
    return Operand(NONE)


def _index_items(items: Any) -> None:
    for item in items:
        index_dicts(item)


def _index_dict(table: Any) -> None:
    require_index(table)
    _index_items(table.values())
