"""Lists: their displays, indexing and operators. The rest is in `hussar.library.containers.routines.lists`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import coerce
from hussar.frontend.inference.binding import bind
from hussar.frontend.messages import ZERO_STEP
from hussar.frontend.registry import COUNT, ITEM, LIST, REGISTRY, Handler, NotApplicable
from hussar.frontend.site import Site, is_slice, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.containers import slots
from hussar.library.containers.routines import lists, sequences
from hussar.library.numbers.representation import as_index
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.views import slice_axis
from hussar.types.containers import ListOf
from hussar.types.core import BOOL, INT, NONE, Static, Str, TupleOf, Virtual

_NO_SUCH_PLACE = ErrorTemplate(IndexError, ("list assignment index out of range",))


def by_routine(routine: Callable[..., Any]) -> Handler:
    """Make a handler that takes the routine's own parameters."""
    assert isinstance(routine, FunctionType)

    def handler(site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
        try:
            bound = bind(routine, operands, keywords)
        except CompileError:
            raise NotApplicable("These are not the arguments that it takes.") from None
        return site.call_library(routine, *bound)

    return handler


def _on_lists(*keys: object) -> Callable[[Handler], Handler]:
    return REGISTRY.register(*[(ListOf, key) for key in keys], takes_none=True)


@REGISTRY.register(LIST, takes_none=True)
def _display(site: Site, *items: Operand) -> Operand:
    return slots.list_of(site, items)


@REGISTRY.register(list)
def as_new_list(site: Site, iterable: Operand | None = None, /) -> Operand:
    """Make a list of an iterable's items. The list's origin is the user's line, and not the routine's."""
    iterable = site.unwrapped(iterable) if iterable else pack([])
    if isinstance(iterable.type, TupleOf):
        return slots.list_of(site, site.items(iterable))
    result = slots.list_of(site, [])
    _extend(site, result, iterable)
    return result


@_on_lists(COUNT, len)
def _length(site: Site, items: Operand, /) -> Operand:
    return slots.length(site, items)


@_on_lists(operator.truth)
def _truth(site: Site, items: Operand, /) -> Operand:
    return site.convert(slots.length(site, items), BOOL)


_on_lists(ITEM)(slots.take)  # checked, as the list may have shrunk since it was counted


def span(site: Site, length: Operand, index: Operand) -> list[Operand]:
    """Resolve a slice of a sequence to its first index, its number of items and its step."""

    def emit(
        e: Emitter, length: Value, start: Value | None, stop: Value | None, step: Value | None
    ) -> tuple[Value, ...]:
        step = step or e.word(1)
        e.require(e.fold(ops.NE, step, 0), ZERO_STEP)
        step = e.fold(ops.SMAX, step, -INT.highest)
        return *slice_axis(e, length, start, stop, step), step

    bounds = [x if x.type == NONE else as_index(site, site.present(x)) for x in site.items(index)]
    return list(site.items(site.compute(TupleOf((INT,) * 3), emit, length, *bounds)))


@_on_lists(operator.getitem)
def _get(site: Site, items: Operand, index: Operand, /) -> Operand:
    if is_slice(index):
        start, count, step = span(site, slots.length(site, items), index)
        if site.items(index)[2].type == NONE:
            return site.call_library(lists.run, items, start, count)
        return site.call_library(lists.part, items, start, count, step)
    return slots.take(site, items, as_index(site, site.present(index)))


def _place(site: Site, items: Operand, index: Operand) -> Operand:
    bounds = as_index(site, site.present(index)), slots.length(site, items)
    return site.compute(INT, lambda e, k, length: e.checked(ops.INDEX, k, length, _NO_SUCH_PLACE), *bounds)


def _slices_before_reading() -> bool:
    """Return whether CPython resolves a slice's bounds before it reads the iterable to assign, as it did until 3.12."""
    sample = [0]
    sample[1:] = map(sample.append, [0])  # type: ignore[arg-type]
    return len(sample) == 3


def _set_slice(site: Site, items: Operand, index: Operand, value: Operand) -> Operand:
    length = slots.length(site, items)
    others = as_new_list(site, site.present(value))
    if item := slots.item_type(others):
        slots.admit(site, items, Operand(item))
    length = length if _slices_before_reading() else slots.length(site, items)
    return site.call_library(lists.replace, items, *span(site, length, index), others)


@_on_lists(operator.setitem)
def _set(site: Site, items: Operand, index: Operand, value: Operand, /) -> Operand:
    if is_slice(index):
        return _set_slice(site, items, index, value)
    slots.admit(site, items, value)
    at, item, source = _place(site, items, index), slots.item_type(items) or NONE, value.type
    value = site.compute(item, lambda e, x: coerce(e, x, source, item), value)  # which may raise
    slots.drop(site, items, at)
    slots.put(site, items, at, value)
    return Operand(NONE)


@_on_lists(operator.delitem)
def _delete(site: Site, items: Operand, index: Operand, /) -> Operand:
    if is_slice(index):
        return site.call_library(lists.delete, items, *span(site, slots.length(site, items), index))
    return site.call_library(lists.delete, items, _place(site, items, index), constant(1), constant(1))


@_on_lists(".append()")
def _append(site: Site, items: Operand, item: Operand, /) -> Operand:
    return slots.append(site, items, item)


@_on_lists(".extend()")
def _extend(site: Site, items: Operand, others: Operand, /) -> Operand:
    others = site.unwrapped(site.present(others))
    if isinstance(others.type, ListOf):
        return site.call_library(lists.extend_by_list, items, others)
    return site.call_library(lists.extend_by_text if type(others.type) is Str else lists.extend, items, others)


def _as_list(site: Site, x: Operand) -> Operand:
    """Return the operand as a list. A starred target is converted to one."""
    x = site.present(x)
    if isinstance(x.type, Virtual) and x.type.maker is list:
        return as_new_list(site, x)
    slots.item_type(x)
    return x


@_on_lists(operator.add)
def _add(site: Site, x: Operand, y: Operand, /) -> Operand:
    return site.call_library(lists.joined, _as_list(site, x), _as_list(site, y))


@_on_lists(operator.mul)
def _multiply(site: Site, x: Operand, y: Operand, /) -> Operand:
    items, times = (x, y) if isinstance(x.type, ListOf) else (y, x)
    return site.call_library(lists.repeated, items, as_index(site, site.present(times)))


@_on_lists(operator.iadd)
def _add_to(site: Site, items: Operand, others: Operand, /) -> Operand:
    _extend(site, items, others)
    return items


@_on_lists(operator.imul)
def _repeat(site: Site, items: Operand, times: Operand, /) -> Operand:
    site.call_library(lists.repeat, items, as_index(site, site.present(times)))
    return items


def _compare(relation: Callable[[Any, Any], Any], site: Site, x: Operand, y: Operand, /) -> Operand:
    if relation not in (operator.eq, operator.ne):
        return site.call_library(lists.compare, _as_list(site, x), _as_list(site, y), Operand(Static(relation)))
    if any(each.type.members or isinstance(each.type, Static | TupleOf) for each in (x, y)):
        return constant(relation is operator.ne)
    equal = site.call_library(lists.equal, _as_list(site, x), _as_list(site, y))
    return equal if relation is operator.eq else site.apply(operator.not_, equal)


@_on_lists(operator.contains)
def _contains(site: Site, items: Operand, item: Operand, /) -> Operand:
    return site.call_library(sequences.contains, site.unwrapped(items), item)


def _in_tuple(routine: Callable[..., Any], site: Site, items: Operand, /, *operands: Operand) -> Operand:
    if not isinstance(site.unwrapped(items).type, TupleOf):
        raise NotApplicable
    return by_routine(routine)(site, site.unwrapped(items), *operands)


def _sorting(name: str, site: Site, items: Operand, /, **options: Operand) -> Operand:
    from hussar.library.containers.routines import list_sorting

    return by_routine(getattr(list_sorting, name))(site, site.present(items), **options)


REGISTRY.register(".index()")(partial(_in_tuple, lists.index))
REGISTRY.register(".count()")(partial(_in_tuple, lists.occurrences))
for _relation in (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge):
    _on_lists(_relation)(partial(_compare, _relation))
for _name in ("insert", "pop", "clear", "index", "remove", "reverse", "copy"):
    _on_lists(f".{_name}()")(by_routine(getattr(lists, _name)))
_on_lists(".count()")(by_routine(lists.occurrences))
_on_lists(".sort()")(partial(_sorting, "sort"))
REGISTRY.register(sorted, takes_none=True)(partial(_sorting, "in_order"))
