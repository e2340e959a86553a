"""Dicts and sets: making them, iterating over them, and which routine each method and operator is."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.model.types import BOOL, INT, NONE, Container, Counted, DictOf, SetOf, Static, TupleOf
from hussar.frontend.program import Reason
from hussar.frontend.registry import COUNT, ITEM, START, Handler, Refusal
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library import REGISTRY
from hussar.library.collections import slots, tables
from hussar.library.collections.lists import by_routine
from hussar.library.routines import dicts, sequences
from hussar.library.routines.blocks import LIVE

_RESIZED = Reason(RuntimeError, ("a dict or set changed size during iteration",))
_REKEYED = Reason(RuntimeError, ("a dict's or set's keys changed during iteration",))


class View(Counted):
    """A table's keys, values or items. Once a loop has `started` on it, its first word is the size to keep."""

    __slots__ = ("kind", "started", "table")
    words = 2
    module = __name__

    def __init__(self, table: Container, kind: str, started: bool) -> None:
        self._key = self.table, self.kind, self.started = table, kind, started

    def __str__(self) -> str:
        return f"{self.table}.{self.kind}()"


def _on(kinds: tuple[type, ...], *keys: object) -> Callable[[Handler], Handler]:
    return REGISTRY.register(*[(kind, key) for kind in kinds for key in keys], takes_none=True)


_TABLES, _ALL = (DictOf, SetOf), (DictOf, SetOf, View)


@REGISTRY.register(dict)
def new_dict(site: Site, pairs: Operand | None = None, /, **named: Operand) -> Operand:
    result = slots.new_list(site, site.container(DictOf, [[], []]))
    _update(site, result, pairs, **named)
    return result


@REGISTRY.register(set)
def _new_set(site: Site, keys: Operand | None = None, /) -> Operand:
    result = slots.new_list(site, site.container(SetOf, [[]]))
    if keys:
        site.call_library(dicts.add_all, result, pack([site.unwrapped(keys)]))
    return result


@_on((DictOf,), ".update()")
def _update(site: Site, table: Operand, pairs: Operand | None = None, /, **named: Operand) -> Operand:
    if pairs:
        pairs = site.unwrapped(site.present(pairs))
        pairs = _view("items", site, pairs) if isinstance(pairs.type, DictOf) else pairs
        site.call_library(dicts.update_by_pairs, table, pairs)
    for name, value in named.items():
        site.apply(operator.setitem, table, Operand(Static(name)), value)
    return Operand(NONE)


def _storing(routine: Callable[..., Any], site: Site, table: Operand, /, *operands: Operand) -> Operand:
    """Constants are admitted here, as they would not stay constants in the routine."""
    type = tables.table_type(table)
    if len(operands) > len(type.items):
        raise Refusal
    held = [*operands, Operand(NONE)][: len(type.items)]
    site.admit_all(type, held)
    return by_routine(routine)(site, table, *[tables.held_as(site, table, constant(n), x) for n, x in enumerate(held)])


def _table(site: Site, x: Operand) -> Operand:
    return site.compute(x.type.table, lambda e, view: view[1:], x) if isinstance(x.type, View) else x


@_on(_ALL, len)
def _length(site: Site, x: Operand, /) -> Operand:
    table = _table(site, x)
    if not tables.entry_type(tables.table_type(table)):
        return constant(0)
    return site.compute(INT, lambda e, table: slots.load_word(e, table, LIVE), table)


@_on(_ALL, operator.truth)
def _truth(site: Site, x: Operand, /) -> Operand:
    return site.convert(_length(site, x), BOOL)


def _view(kind: str, site: Site, table: Operand, /) -> Operand:
    return site.compute(View(tables.table_type(table), kind, False), lambda e, table: (e.word(0), *table), table)


@_on(_ALL, START)
def _start(site: Site, x: Operand, /) -> Operand:
    if isinstance(x.type, View) and x.type.started:
        return x
    table = _table(site, x)
    site.call_library(dicts.close_gaps, table)
    view = View(tables.table_type(table), x.type.kind if isinstance(x.type, View) else "keys", True)
    return site.compute(view, lambda e, size, table: (size, *table), _length(site, table), table)


@_on(_ALL, COUNT)
def _count(site: Site, x: Operand, /) -> Operand:
    size = _length(site, x)
    if isinstance(x.type, View) and x.type.started:
        site.compute(NONE, lambda e, view, size: e.require(e.binary(ops.EQ, view[0], size), _RESIZED), x, size)
    return size


@_on(_ALL, ITEM)
def _item(site: Site, x: Operand, k: Operand, /) -> Operand:
    view = _start(site, x)
    assert isinstance(view.type, View)
    table = _table(site, view)

    def check(e: Emitter, k: Value, length: Value) -> Value:
        e.require(e.binary(ops.ULT, k, length), _REKEYED)
        return k

    k = site.compute(INT, check, k, slots.length(site, tables.entries(site, table)))
    site.compute(NONE, lambda e, code: e.require(e.binary(ops.LE, 0, code), _REKEYED), tables.hash_at(site, table, k))
    parts = {"keys": [tables.key_at], "values": [tables.value_at], "items": [tables.key_at, tables.value_at]}
    taken: list[Operand] = [part(site, table, k) for part in parts[view.type.kind]]
    return pack(taken) if len(taken) > 1 else taken[0]


@_on((View,), operator.contains)
def _in_view(site: Site, view: Operand, item: Operand, /) -> Operand:
    assert isinstance(view.type, View)
    if view.type.kind == "keys":
        return site.call_library(dicts.contains, _table(site, view), item)
    return site.call_library(sequences.contains, view, item)


def _alike(site: Site, x: Operand, y: Operand) -> tuple[Operand, Operand]:
    x, y = site.present(x), site.present(y)
    if type(tables.table_type(x)) is not type(tables.table_type(y)):
        raise Refusal
    return x, y


def _compare(relation: Callable[[Any, Any], Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    if relation is operator.ne:
        return site.apply(operator.not_, _compare(operator.eq, site, x, y))
    if relation is operator.eq and any(isinstance(each.type, Static | TupleOf) for each in (x, y)):
        return constant(False)
    x, y = _alike(site, x, y)
    if isinstance(x.type, SetOf):
        return site.call_library(dicts.compare_sets, x, y, Operand(Static(relation)))
    if relation is not operator.eq:
        raise Refusal
    return site.call_library(dicts.equal_dicts, x, y)


def _operator(method: str, in_place: bool, site: Site, x: Operand, y: Operand, /) -> Operand:
    result = site.apply(f".{method}()", *_alike(site, x, y))
    return x if in_place else result


for _relation in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    _on(_TABLES, _relation)(partial(_compare, _relation))
for _kind in ("keys", "values", "items"):
    _on((DictOf,), f".{_kind}()")(partial(_view, _kind))
_on((DictOf,), operator.setitem)(partial(_storing, dicts.setitem))
_on((DictOf,), ".setdefault()")(partial(_storing, dicts.setdefault))
_on((SetOf,), ".add()")(partial(_storing, dicts.add))
_on((DictOf,), operator.ior)(partial(_operator, "update", True))
_on((DictOf,), operator.or_)(lambda site, x, y: site.call_library(dicts.merged, *_alike(site, x, y)))
for _key, _method in {"or": "union", "and": "intersection", "sub": "difference", "xor": "symmetric_difference"}.items():
    _on((SetOf,), getattr(operator, _key, None) or getattr(operator, f"{_key}_"))(partial(_operator, _method, False))
    _on((SetOf,), getattr(operator, f"i{_key}"))(partial(_operator, f"{_method}_update".removeprefix("union_"), True))

_SET_METHODS = "remove discard union intersection difference symmetric_difference issubset issuperset isdisjoint"
_ROUTINES: dict[tuple[type, ...], dict[object, Callable[..., Any]]] = {
    _TABLES: {operator.contains: dicts.contains, ".clear()": dicts.clear},
    (DictOf,): {
        operator.getitem: dicts.getitem,
        operator.delitem: dicts.remove,
        ".copy()": dicts.copy_dict,
        **{f".{name}()": getattr(dicts, name) for name in ("get", "pop", "popitem")},
    },
    (SetOf,): {
        ".pop()": dicts.pop_key,
        ".copy()": dicts.union,
        ".update()": dicts.add_all,
        **{f".{name}()": getattr(dicts, name) for name in _SET_METHODS.split()},
        **{f".{name}()": routine for name, routine in vars(dicts).items() if name.endswith("_update")},
    },
}
for _kinds, _routines in _ROUTINES.items():
    for _name, _routine in _routines.items():
        _on(_kinds, _name)(by_routine(_routine))
