"""Dicts: making them, and which routine each method and operator is."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.containers import sets as sets
from hussar.library.containers import slots, tables
from hussar.library.containers.cursors import View, on, table_of, view_of
from hussar.library.containers.lists import by_routine
from hussar.library.containers.routines import dicts, sequences
from hussar.types.containers import DictOf
from hussar.types.core import NONE, Static, TupleOf

_on_dicts = partial(on, (DictOf,))


@REGISTRY.register(dict)
def new_dict(site: Site, pairs: Operand | None = None, /, **named: Operand) -> Operand:
    result = slots.new_list(site, site.container(DictOf, [[], []]))
    if pairs and isinstance(pairs.type, DictOf):
        site.call_library(dicts.fill, result, pairs)
        pairs = None
    _update(site, result, pairs, **named)
    return result


@REGISTRY.register(dict.fromkeys, takes_none=True)
def _from_keys(site: Site, keys: Operand, value: Operand | None = None, /) -> Operand:
    result = new_dict(site)
    site.call_library(dicts.set_all, result, site.unwrapped(site.present(keys)), value or Operand(NONE))
    return result


@_on_dicts(".update()")
def _update(site: Site, table: Operand, pairs: Operand | None = None, /, **named: Operand) -> Operand:
    if pairs:
        pairs = site.unwrapped(site.present(pairs))
        update = dicts.update_by_dict if isinstance(pairs.type, DictOf) else dicts.update_by_pairs
        site.call_library(update, table, pairs)
    for name, value in named.items():
        site.apply(operator.setitem, table, Operand(Static(name)), value)
    return Operand(NONE)


@_on_dicts(operator.ior)
def _update_in_place(site: Site, table: Operand, pairs: Operand, /) -> Operand:
    _update(site, _dict(site, table), pairs)
    return table


def _storing(
    routine: Callable[..., Any], site: Site, table: Operand, key: Operand, value: Operand | None = None, /
) -> Operand:
    """Call a routine that stores a key and a value.

    Constants are admitted here, as they would not stay constants in the routine.
    """
    pair = [key, value or Operand(NONE)]
    site.admit_all(tables.table_type(table), pair)
    return site.call_library(routine, table, *[tables.held_as(site, table, constant(n), x) for n, x in enumerate(pair)])


@on((View,), operator.contains)
def _in_view(site: Site, view: Operand, item: Operand, /) -> Operand:
    assert isinstance(view.type, View)
    if view.type.kind == "keys":
        return site.call_library(dicts.contains, table_of(site, view), item)
    if view.type.kind == "items" and isinstance(item.type, TupleOf) and len(item.type.items) == 2:
        return site.call_library(dicts.has_item, table_of(site, view), *site.items(item))
    return site.call_library(sequences.contains, view, item)


def _dict(site: Site, x: Operand) -> Operand:
    x = site.present(x)
    if not isinstance(x.type, DictOf):
        raise NotApplicable
    return x


@_on_dicts(operator.eq)
def _equal(site: Site, x: Operand, y: Operand, /) -> Operand:
    if any(each.type.members or isinstance(each.type, Static | TupleOf) for each in (x, y)):
        return constant(False)
    return site.call_library(dicts.equal, _dict(site, x), _dict(site, y))


_on_dicts(operator.ne)(lambda site, x, y: site.apply(operator.not_, _equal(site, x, y)))
_on_dicts(operator.or_)(lambda site, x, y: site.call_library(dicts.merged, _dict(site, x), _dict(site, y)))
_on_dicts(operator.setitem)(partial(_storing, dicts.setitem))
_on_dicts(".setdefault()")(partial(_storing, dicts.setdefault))
for _kind in ("keys", "values", "items"):
    _on_dicts(f".{_kind}()")(partial(view_of, _kind))
for _key in (operator.contains, operator.getitem, operator.delitem):
    _on_dicts(_key)(by_routine(getattr(dicts, _key.__name__)))
for _name in ("clear", "copy", "get", "pop", "popitem"):
    _on_dicts(f".{_name}()")(by_routine(getattr(dicts, _name)))
