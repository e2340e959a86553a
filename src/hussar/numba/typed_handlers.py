"""`typed.List` and `typed.Dict` in compiled code: making them, and casting what is stored to a declared item type."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.declarations import type_mapping, type_objects
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import Handler, NotApplicable
from hussar.frontend.site import Site, is_slice, pack, value_of
from hussar.frontend.typed import Operand
from hussar.frontend.warning import warn_once
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import I64
from hussar.library.containers import slots
from hussar.library.lasting.storing import index_dicts, stored_as
from hussar.library.memory.heap import FILLED
from hussar.numba import routines, typed
from hussar.numba.casts import call_routine
from hussar.numba.errors import NumbaTypeSafetyWarning
from hussar.support.error_templates import ErrorTemplate
from hussar.support.matching import cost_of
from hussar.types.arrays import Array, scalar_of
from hussar.types.containers import Container, DictOf, ListOf
from hussar.types.core import BOOL, INEXACT, NONE, STR, Number, Static, Str, TupleOf, Type
from hussar.types.encoded import Chars
from hussar.types.lasting import TypedDictOf, TypedListOf, is_untyped, rebuilt

_FROZEN = Access("frozen", bounded=True)
_IMMUTABLE = ErrorTemplate(ValueError, ("list is immutable",))


def _declared(operand: Operand) -> Type:
    """Return the type that an operand names. A scalar type stands in compiled code as its NumPy class."""
    if operand.type.lasts and not is_untyped(operand.type):
        return rebuilt(operand.type)
    value = operand.type.value if isinstance(operand.type, Static) else None
    if isinstance(value, type | np.dtype):
        return STR if value is str else scalar_of(np.dtype(value))
    if not isinstance(value, type_objects.Type):
        raise NotApplicable("It takes types such as float64 or int64[::1], which are named outside of the function.")
    return type_mapping.to_frontend(value)


def _spelled(spelling: Any, site: Site, /, *types: Operand) -> Operand:
    """Make a type object, as in `ListType(int64)`."""
    return Operand(Static(spelling(*[type_mapping.from_frontend(_declared(x)) for x in types])))


def _require_size(site: Site, size: Operand | None, name: str) -> None:
    if size and not (value_of(size) or -1) >= 0:
        negative = ErrorTemplate(RuntimeError, (f"expecting *{name}* to be >= 0",))
        site.compute(NONE, lambda e, x: e.forbid(e.binary(ops.LT, x, 0), negative), site.apply(int, size))


def _empty_list(site: Site, item_type: Operand, allocated: Operand | None = None) -> Operand:
    _require_size(site, allocated, "allocated")
    items = slots.new_list(site, TypedListOf((_declared(item_type),)))
    if allocated:
        slots.reserve(site, items, allocated)
    return items


def _empty_dict(site: Site, key_type: Operand, value_type: Operand, n_keys: Operand | None = None) -> Operand:
    _require_size(site, n_keys, "n_keys")
    return slots.new_list(site, TypedDictOf((_declared(key_type), _declared(value_type))))


def _new_list(site: Site, iterable: Operand | None = None, /) -> Operand:
    items = slots.new_list(site, site.container(TypedListOf, [[]]))
    if iterable and isinstance(iterable.type, Array) and not iterable.type.ndim:
        site.apply(".append()", items, site.apply(".item()", iterable))
    elif iterable:
        _widening(".extend()", site, items, iterable)
    return items


def _new_dict(site: Site, /, *pairs: Operand, **named: Operand) -> Operand:
    table = slots.new_list(site, site.container(TypedDictOf, [[], []]))
    _widening(".update()", site, table, *pairs, **named)
    return table


MAKERS: dict[object, Handler] = {
    typed.List: _new_list,
    typed.Dict: _new_dict,
    typed.List.empty_list: _empty_list,
    typed.Dict.empty: _empty_dict,
    **{spelling: partial(_spelled, spelling) for spelling in (type_objects.ListType, type_objects.DictType)},
}


def _is_inexact(type: Type) -> bool:
    return any(isinstance(each, Number) and each.kind in INEXACT for each in type.widened().walk())


def _stored(site: Site, container: Container, slot: int, x: Operand) -> Operand:
    item = container.children[slot]
    if isinstance(x.type, Chars) and isinstance(item, Str):
        x = site.apply(".item()", x)
    if _is_inexact(x.type) and x.type.members and not _is_inexact(item):
        warning = NumbaTypeSafetyWarning(f"unsafe cast from {x.type} to {item}. Precision may be lost.")
        warn_once(site.target, site.node.lineno, "cast", warning)
    return stored_as(site, x, item, f"{'a key' if slot < len(container.items) - 1 else 'an item'} of this {container}")


def _sought(site: Site, container: Container, slot: int, x: Operand) -> Operand:
    """Cast what is looked up as it would be if it were stored. A list of integers is searched for the very number."""
    item = container.children[slot]
    is_numeric = all(isinstance(each, Number | TupleOf) for each in item.walk())
    if not is_numeric or cost_of(x.type, item, any_real=True) is None or x.type is not x.type.non_optional:
        return x
    return stored_as(site, x, item, "a key") if isinstance(container, DictOf) or _is_inexact(item) else x


def _all_stored(site: Site, container: Container, slot: int, others: Operand) -> Operand:
    """Make a container of that type from an iterable's items, unless that is one."""
    if others.type == container:
        return others
    made = slots.new_list(site, container)
    if isinstance(container, ListOf):
        call_routine(site, routines.append_all, made, site.unwrapped(site.present(others)))
    else:
        is_dict = isinstance(others.type.non_optional, DictOf)
        call_routine(site, routines.set_all, made, site.apply(".items()", others) if is_dict else others)
    return made


def _as_it_is(site: Site, container: Container, slot: int, x: Operand) -> Operand:
    return x


_Cast = Callable[[Site, Container, int, Operand], Operand]
# How each operand after the container is cast. A list's go by its one slot, and a dict's by their places.
_CASTS: dict[tuple[type, object], Sequence[_Cast]] = {
    (ListOf, ".append()"): [_stored],
    **{(ListOf, key): [_as_it_is, _stored] for key in (".insert()", operator.setitem)},
    **{(ListOf, key): [_all_stored] for key in (".extend()", operator.iadd)},
    **{(ListOf, key): [_sought] for key in (operator.contains, ".index()", ".count()", ".remove()")},
    **{(DictOf, key): [_stored, _stored] for key in (operator.setitem, ".setdefault()")},
    **{(DictOf, key): [_all_stored] for key in (".update()", operator.ior)},
    **{(DictOf, key): [_sought] for key in (operator.contains, operator.getitem, operator.delitem, ".get()", ".pop()")},
}


def _casting(key: object, site: Site, container: Operand, /, *operands: Operand, **keywords: Operand) -> Operand:
    container = site.present(container)
    type = container.type
    assert isinstance(type, Container)
    casts = _CASTS[type.family, key]
    if isinstance(type, ListOf) and key is operator.setitem and is_slice(operands[0]):
        casts = [_as_it_is, _all_stored]
    slots = range(2) if isinstance(type, DictOf) else (0, 0)
    given = [cast(site, type, slot, x) for cast, slot, x in zip(casts, slots, operands, strict=False)]
    return site.apply(key, container, *given, *operands[len(given) :], **keywords)


def _widening(key: object, site: Site, container: Operand, /, *operands: Operand, **keywords: Operand) -> Operand:
    index_dicts(site, pack([*operands, *keywords.values()]))
    return site.apply(key, container, *operands, **keywords)


def _item_dtype(site: Site, items: Operand, /) -> Operand:
    item = slots.item_type(items)
    if not isinstance(item, Number):
        raise NotApplicable("Only a list of numbers has one in compiled code.")
    return Operand(Static(np.dtype(item.name)))


def _frozen_word(e: Emitter, items: slots.List) -> Value:
    return e.at(e.binary(ops.AND, items[0], -2), FILLED)  # which only a table has another use for


def _is_mutable(site: Site, items: Operand, /) -> Operand:
    return site.compute(BOOL, lambda e, x: e.binary(ops.EQ, e.load(I64, _frozen_word(e, x), _FROZEN), 0), items)


def _freeze(frozen: bool, site: Site, items: Operand, /) -> Operand:
    access = _FROZEN._replace(bounded=False)
    return site.store(lambda e, x: e.store(_frozen_word(e, x), e.word(frozen), access), items)


def _changing(handler: Handler, site: Site, items: Operand, /, *operands: Operand, **keywords: Operand) -> Operand:
    items = site.present(items)
    site.compute(NONE, lambda e, mutable: e.require(mutable, _IMMUTABLE), _is_mutable(site, items))
    return handler(site, items, *operands, **keywords)


_OF_LISTS: dict[object, Handler] = {
    "._dtype": _item_dtype,
    "._is_mutable()": _is_mutable,
    "._make_mutable()": partial(_freeze, False),
    "._make_immutable()": partial(_freeze, True),
}
_CHANGES = {f".{name}()" for name in ("append", "insert", "extend", "pop", "remove", "clear", "reverse", "sort")}
_CHANGES |= {operator.setitem, operator.delitem, operator.iadd, operator.imul}  # type: ignore[arg-type]


def handler_on(key: object, type: Type) -> Handler | None:
    """Return the handler that takes the library's place for a typed container. One that can widen needs no casts."""
    assert isinstance(type, Container)
    handler = None
    if (type.family, key) in _CASTS:
        handler = partial(_casting if all(type.items) and not type.origins else _widening, key)
    if isinstance(type, ListOf) and key in _CHANGES:
        return partial(_changing, handler or (lambda site, *operands, **named: site.apply(key, *operands, **named)))
    return handler or (_OF_LISTS.get(key) if isinstance(type, ListOf) else None)
