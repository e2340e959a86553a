"""The one type that a variable has where paths join."""

from __future__ import annotations

from collections.abc import Sequence

from hussar.types.core import (
    INT,
    NONE,
    Array,
    Compound,
    Constant,
    Container,
    Number,
    OptionalOf,
    Order,
    Static,
    Type,
    text_type,
)
from hussar.types.semantics import Semantics, fits

UNBOUND = Static(NotImplemented)  # of a local that has no value


class MaybeUnbound(OptionalOf):
    """Of a local that only some paths assign."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(self.item)


def join(types: Sequence[Type], semantics: Semantics) -> Type | None:
    """None if no type holds them all."""
    first = types[0]
    if types.count(first) == len(types):
        return first
    numbers = [t for t in types if isinstance(t, Number | Constant)]
    if len(numbers) == len(types):
        return semantics.join(numbers)
    for absent, wrapper in ((UNBOUND, MaybeUnbound), (NONE, OptionalOf)):
        if any(t == absent or type(t) is wrapper for t in types):
            item = join([t.item if type(t) is wrapper else t for t in types if t != absent], semantics)
            return item and wrapper(item)
    if (text := text_type(first)) and all(text_type(t) is text for t in types):
        return text
    arrays = [t for t in types if isinstance(t, Array)]
    if len(arrays) == len(types):
        return _join_arrays(arrays)
    containers = [t for t in types if isinstance(t, Container) and type(t) is type(first)]
    if len(containers) == len(types):
        return _join_containers(containers, semantics)
    if isinstance(first, Compound):
        shape = first.with_items((NONE,) * len(first.items))
        alike = [t for t in types if isinstance(t, Compound) and t.with_items((NONE,) * len(t.items)) == shape]
        if len(alike) == len(types):
            items = [join(column, semantics) for column in zip(*[t.items for t in alike], strict=True)]
            return first.with_items(tuple(filter(None, items))) if all(items) else None
    return None


def _join_containers(containers: list[Container], semantics: Semantics) -> Container | None:
    """Those that hold less than this must still be widened."""
    columns = [list(filter(None, column)) for column in zip(*[each.items for each in containers], strict=True)]
    items = tuple([join(column, semantics) if column else None for column in columns])
    if any(column and not item for column, item in zip(columns, items, strict=True)):
        return None
    return type(containers[0])(items, frozenset().union(*[each.origins for each in containers]))


def _join_arrays(arrays: list[Array]) -> Array | None:
    first = arrays[0]
    if any(a.element is not first.element or a.ndim != first.ndim for a in arrays):
        return None
    layout = first.layout if all(a.layout == first.layout for a in arrays) else "A"
    writable = first.writable if all(a.writable is first.writable for a in arrays) else None
    view = first.view if all(a.view is first.view for a in arrays) else None
    orders = [a.order for a in arrays]
    axes = min(order.axes for order in orders)  # C order if any has it
    certain = all(order.certain and order.axes == axes for order in orders)
    order = Order(axes, certain, all(order.distinct for order in orders))
    return Array(first.element, first.ndim, layout, writable, view, order)


def widened(type: Type, keep_large: bool = True) -> Type:
    """The type with its constants forgotten, except for ints too large to be anything but constants."""
    if isinstance(type, Constant):
        return type if keep_large and type.number is INT and not fits(type.value, INT) else type.number
    if isinstance(type, Compound):
        return type.with_items(tuple([widened(item, keep_large) for item in type.items]))
    if isinstance(type, OptionalOf):
        return type.__class__(widened(type.item, keep_large))
    return type
