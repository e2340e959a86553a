"""Sets: making them, and which routine each method and operator is.

CPython treats a set, a dict and any other iterable differently as an operand, and the order of the result shows it.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from hussar.frontend.inference.namespace import frozen_type
from hussar.frontend.lookup import family_of
from hussar.frontend.registry import CONSTANT_SET, REGISTRY, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.containers import slots, tables
from hussar.library.containers.cursors import on
from hussar.library.containers.lists import by_routine
from hussar.library.containers.routines import sets
from hussar.types.containers import DictOf, SetOf
from hussar.types.core import NONE, Static, TupleOf

_on_sets = partial(on, (SetOf,))
_Routine = Callable[..., Any]


def _apply(
    site: Site, table: Operand, other: Operand, to_set: _Routine, to_iterable: _Routine, to_dict: _Routine | None = None
) -> Operand:
    """Call the routine for the kind of operand that `other` is."""
    other = site.unwrapped(site.present(other))
    by_kind: dict[type, _Routine | None] = {SetOf: to_set, DictOf: to_dict}
    return site.call_library(by_kind.get(family_of(other.type)) or to_iterable, table, other)


@REGISTRY.register(set)
def _new_set(site: Site, keys: Operand | None = None, /) -> Operand:
    result = slots.new_list(site, site.container(SetOf, [[]]))
    if keys:
        _update(site, result, keys)
    return result


@REGISTRY.register(CONSTANT_SET)
def _constant_set(site: Site, frozen: Operand, /) -> Operand:
    """Make a constant set.

    The keys are added, and not copied, because their hashes may differ in the process that runs the code.
    """
    from hussar.library.containers.set_layout import size_and_insertion_order

    assert isinstance(frozen.type, Static)
    size, order = size_and_insertion_order(set(frozen.type.value))
    keys = [Operand(frozen_type(key, "this constant")) for key in order]
    result = slots.new_list(site, site.container(SetOf, [[key.type for key in keys]]))
    tables.resize_set(site, result, constant(size - 1))
    for key in keys:
        _add(site, result, key)
    return result


@_on_sets(".add()")
def _add(site: Site, table: Operand, key: Operand, /) -> Operand:
    """Add a key. A constant is admitted here, as it would not stay one in the routine."""
    return site.call_library(sets.add, table, tables.held_as(site, table, constant(0), key))


@_on_sets(".update()")
def _update(site: Site, table: Operand, /, *others: Operand) -> Operand:
    for other in others:
        _apply(site, table, other, sets.merge, sets.add_all, sets.add_keys_of_dict)
    return Operand(NONE)


@_on_sets(".copy()")
def _copy(site: Site, table: Operand, /) -> Operand:
    return _new_set(site, table)


@_on_sets(".union()")
def _union(site: Site, table: Operand, /, *others: Operand) -> Operand:
    result = _copy(site, table)
    for other in others:
        if isinstance(other.type, SetOf):
            site.call_library(sets.merge_unless_same, result, other, table)
        else:
            _update(site, result, other)
    return result


@_on_sets(".intersection()")
def _intersection(site: Site, table: Operand, /, *others: Operand) -> Operand:
    for other in others:
        table = _apply(site, table, other, sets.intersection, sets.intersection_with_iterable)
    return table if others else _copy(site, table)


@_on_sets(".intersection_update()")
def _intersection_update(site: Site, table: Operand, /, *others: Operand) -> Operand:
    return site.call_library(sets.take_over, table, _intersection(site, table, *others))


@_on_sets(".difference()")
def _difference(site: Site, table: Operand, /, *others: Operand) -> Operand:
    if not others:
        return _copy(site, table)
    result = _apply(site, table, others[0], sets.difference, sets.copy_without, sets.difference)
    _difference_update(site, result, *others[1:])
    return result


@_on_sets(".difference_update()")
def _difference_update(site: Site, table: Operand, /, *others: Operand) -> Operand:
    for other in others:
        _apply(site, table, other, sets.subtract, sets.discard_all)
    return Operand(NONE)


@_on_sets(".symmetric_difference()")
def _symmetric_difference(site: Site, table: Operand, other: Operand, /) -> Operand:
    result = _new_set(site, other)
    site.call_library(sets.toggle, result, table)
    return result


def _compare(relation: Callable[[Any, Any], Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    if relation is operator.ne:
        return site.apply(operator.not_, _compare(operator.eq, site, x, y))
    if relation is operator.eq and any(isinstance(each.type, Static | TupleOf) for each in (x, y)):
        return constant(False)
    return site.call_library(sets.compare, _set(site, x), _set(site, y), Operand(Static(relation)))


def _set(site: Site, x: Operand) -> Operand:
    x = site.present(x)
    if not isinstance(x.type, SetOf):
        raise NotApplicable
    return x


def _operator(method: str, in_place: bool, site: Site, x: Operand, y: Operand, /) -> Operand:
    result = site.apply(f".{method}()", _set(site, x), _set(site, y))
    return x if in_place else result


def _binary(routines: tuple[_Routine, ...], site: Site, table: Operand, other: Operand, /) -> Operand:
    return _apply(site, table, other, *routines)


_OPERATORS = [
    (operator.or_, "union", operator.ior, "update"),
    (operator.and_, "intersection", operator.iand, "intersection_update"),
    (operator.sub, "difference", operator.isub, "difference_update"),
    (operator.xor, "symmetric_difference", operator.ixor, "symmetric_difference_update"),
]
_BINARY: dict[str, tuple[_Routine, ...]] = {  # for a set, another iterable, and a dict if that differs
    "symmetric_difference_update": (sets.toggle, sets.toggle_distinct, sets.toggle_keys_of_dict),
    "issubset": (sets.issubset, sets.is_within_iterable),
    "issuperset": (sets.issuperset, sets.contains_all),
    "isdisjoint": (sets.isdisjoint, sets.contains_none),
}
for _plain, _method, _in_place, _update_method in _OPERATORS:
    _on_sets(_plain)(partial(_operator, _method, False))
    _on_sets(_in_place)(partial(_operator, _update_method, True))
for _name, _routines in _BINARY.items():
    _on_sets(f".{_name}()")(partial(_binary, _routines))
for _relation in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    _on_sets(_relation)(partial(_compare, _relation))
for _name in ("remove", "discard", "pop", "clear"):
    _on_sets(f".{_name}()")(by_routine(getattr(sets, _name)))
_on_sets(operator.contains)(by_routine(sets.contains))
