"""Works out what lists, sets and dicts hold.

A container is made with the join of the items in its display, or with no item type at all, and then it is known to be
empty. Its type names its origins, the places that may have made it. When something is stored in it that its item type
cannot hold, or it joins a container that holds more, that is noted for each origin, and the whole program is typed
again. The notes of an origin are joined by its own arithmetic, whoever stores, so they only widen and this ends. A
container with no origins has a fixed type.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from hussar.frontend.errors import CompileError
from hussar.frontend.model.arithmetic import Arithmetic
from hussar.frontend.model.joins import join, widened
from hussar.frontend.model.types import Compound, Container, OptionalOf, Record, Type, holds_references


class MixedItems(CompileError):
    """About what the user put in a container, even if a routine finds it."""


class Contents:
    def __init__(self) -> None:
        self._noted: dict[tuple[Hashable, int], Type] = {}
        self._arithmetics: dict[Hashable, Arithmetic] = {}
        self.stale = False  # whether a container has been typed with less than it holds
        self.uses = 0

    def item_type(self, origin: Hashable, slot: int, given: Sequence[Type], arithmetic: Arithmetic) -> Type | None:
        """Of a container that starts with items of the given types."""
        self.uses += 1
        self._arithmetics.setdefault(origin, arithmetic)
        types = [*given, *filter(None, [self._noted.get((origin, slot))])]
        if not types:
            return None
        joined = widened(_joined(types, arithmetic), keep_large=False)
        for type in given:
            self.reconcile(type, joined, arithmetic)
        return joined

    def as_argument(self, type: Type, origin: tuple[Hashable, ...], arithmetic: Arithmetic) -> Type:
        """A container that is passed in empty holds whatever it is given. Any other has a fixed type."""
        if isinstance(type, Container) and not any(type.items):
            items = [self.item_type(origin, slot, (), arithmetic) for slot in range(len(type.items))]
            return type.__class__(tuple(items), frozenset([origin]))
        if isinstance(type, Container | Compound) and holds_references(type):
            items = [item and self.as_argument(item, (*origin, n), arithmetic) for n, item in enumerate(type.items)]
            return type.with_items(tuple(items)) if isinstance(type, Compound) else type.__class__(tuple(items))  # type: ignore[arg-type]
        return type

    def widen(self, container: Container, slot: int, item: Type, arithmetic: Arithmetic) -> None:
        self.uses += 1
        for origin in container.origins:
            before = self._noted.get((origin, slot))
            after = _joined([before or item, item], self._arithmetics.get(origin, arithmetic))
            self._noted[origin, slot] = after
            self.stale |= after != before

    def reconcile(self, type: Type, wider: Type, arithmetic: Arithmetic) -> None:
        """See that the containers in a value hold what those do in a type that it has joined in."""
        type, wider = (each.item if isinstance(each, OptionalOf) else each for each in (type, wider))
        if isinstance(type, Container) and isinstance(wider, Container):
            for slot, (own, wanted) in enumerate(zip(type.items, wider.items, strict=True)):
                if wanted and own != wanted:
                    if not type.origins and str(own) != str(wanted):
                        raise MixedItems(f"a {type} cannot be taken as a {wider}", "Make a new one from its items.")
                    self.widen(type, slot, wanted, arithmetic)
        elif isinstance(type, Compound) and isinstance(wider, Compound):
            for pair in zip(type.items, wider.items, strict=True):
                self.reconcile(*pair, arithmetic)
        elif isinstance(wider, OptionalOf):
            self.reconcile(type, wider, arithmetic)


def outline(type: Type | None) -> Hashable:
    """Tells types apart, but not by constants or by the origins of containers, so an origin may be named after it."""
    if isinstance(type, Record) and hasattr(type.maker, "outline"):  # whose items change from one attempt to the next
        return type.maker.outline  # type: ignore[no-any-return]
    if isinstance(type, Compound | Container):
        head: Hashable = type.maker if isinstance(type, Record) else type.__class__.__name__
        return head, *map(outline, type.items)
    return (OptionalOf, outline(type.item)) if isinstance(type, OptionalOf) else str(type)


def _joined(types: Sequence[Type], arithmetic: Arithmetic) -> Type:
    joined = join(types, arithmetic)
    if joined is None:
        listed = " and ".join(dict.fromkeys(map(str, types)))
        raise MixedItems(f"one container would need to hold both {listed}", "Give its items one type, or use a tuple.")
    return joined
