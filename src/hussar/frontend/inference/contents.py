"""Works out what lists, sets and dicts hold.

A container is made with the join of the items in its display, or with no item type at all, and then it is known to be
empty. Its type names its origins, the places that may have made it. When something is stored in it that its item type
cannot hold, or it joins a container that holds more, that is noted for each origin, and the whole program is typed
again. The notes of an origin are joined by its own semantics, whoever stores, so they only widen and this ends. A
container with no origins has a fixed type. One that Python passes in may only come to hold more classes of number.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from hussar.errors import CompileError
from hussar.tuples import NamedTuple
from hussar.types.containers import Container
from hussar.types.core import Compound, OptionalOf, Str, TupleOf, Type, Virtual
from hussar.types.joins import join
from hussar.types.semantics import Semantics


class MixedItems(CompileError):
    """An error in what the user put in a container, which is reported even if a routine finds it."""


class _Given(NamedTuple):
    """The origin of all the arguments' containers of one type. They widen together, as they may be one object."""

    type: Container


class Contents:
    def __init__(self) -> None:
        self._noted: dict[tuple[Hashable, int], Type] = {}
        self._semantics: dict[Hashable, Semantics] = {}
        self.stale = False  # whether a container has been typed with less than it holds
        self.uses = 0

    def item_type(self, origin: Hashable, slot: int, given: Sequence[Type], semantics: Semantics) -> Type | None:
        """Return the item type of a container that starts with items of the given types."""
        self.uses += 1
        self._semantics.setdefault(origin, semantics)
        types = [*given, *filter(None, [self._noted.get((origin, slot))])]
        if not types:
            return None
        joined = semantics.at_run_time(_joined(types, semantics))
        for type in given:
            self.reconcile(type, joined, semantics)
        return joined

    def as_argument(self, type: Type, origin: tuple[Hashable, ...], semantics: Semantics) -> Type:
        """Give origins to an argument's containers that are empty or hold numbers, so that they can widen."""
        if type.lasts:
            return type
        if isinstance(type, Container) and not any(type.items):
            items = [self.item_type(origin, slot, (), semantics) for slot in range(len(type.items))]
            return type.__class__(tuple(items), frozenset([origin]))
        if isinstance(type, Container) and semantics.has_unions and _holds_plain_numbers(type):
            items = [self.item_type(_Given(type), slot, [item], semantics) for slot, item in enumerate(type.children)]
            return type.__class__(tuple(items), frozenset([_Given(type)]))
        if isinstance(type, Container | Compound) and type.holds_references:
            items = [item and self.as_argument(item, (*origin, n), semantics) for n, item in enumerate(type.items)]
            if isinstance(type, Compound):
                return type.with_items(tuple(filter(None, items)))
            return type.__class__(tuple(items))
        return type

    def widen(self, container: Container, slot: int, item: Type, semantics: Semantics) -> None:
        self.uses += 1
        for origin in container.origins:
            before = self._noted.get((origin, slot))
            after = _joined([before or item, item], self._semantics.get(origin, semantics))
            if isinstance(origin, _Given):
                own = origin.type.children[slot]
                if not _differ_in_numbers(own, _joined([own, after], semantics)):
                    raise MixedItems(f"a {container} cannot hold {item}", "Convert it to the type of the others.")
            self._noted[origin, slot] = after
            self.stale |= after != before

    def reconcile(self, type: Type, wider: Type, semantics: Semantics) -> None:
        """See that the containers in a value hold what those do in a type that it has joined in."""
        type, wider = type.non_optional, wider.non_optional
        if isinstance(type, Container) and isinstance(wider, Container):
            for slot, (own, wanted) in enumerate(zip(type.items, wider.items, strict=True)):
                if wanted and own != wanted:
                    if not type.origins and not same_spelling(own, wanted):
                        raise MixedItems(f"a {type} cannot be taken as a {wider}", "Make a new one from its items.")
                    self.widen(type, slot, wanted, semantics)
        elif isinstance(type, Compound) and isinstance(wider, Compound):
            for pair in zip(type.items, wider.items, strict=True):
                self.reconcile(*pair, semantics)
        elif isinstance(wider, OptionalOf):
            self.reconcile(type, wider, semantics)


def _holds_plain_numbers(container: Container) -> bool:
    """Whether it holds numbers, and no arrays or containers."""
    held = [each for item in container.children for each in item.walk()]
    is_plain = all(isinstance(each, Compound | OptionalOf | Str) or not each.holds_references for each in held)
    return is_plain and any(each.members for each in held)


def _differ_in_numbers(a: Type, b: Type) -> bool:
    """Whether a type and a join of it are the same but for their numbers."""
    if isinstance(a, TupleOf | OptionalOf) and a.__class__ is b.__class__:
        return all(map(_differ_in_numbers, a.children, b.children))
    return a == b or bool(a.members and b.members)


def same_spelling(a: Type | None, b: Type | None) -> bool:
    """Whether two types are equal but for what a user never sees: constants, origins, and facts about views."""
    return str(a) == str(b)


def outline(type: Type | None) -> Hashable:
    """Return a key that tells types apart, but not by constants or origins, so an origin may be named after it."""
    if isinstance(type, Virtual) and hasattr(type.maker, "outline"):  # whose items change from one attempt to the next
        return type.maker.outline  # type: ignore[no-any-return]
    if isinstance(type, Compound | Container):
        head: Hashable = type.maker if isinstance(type, Virtual) else type.__class__.__name__
        return head, *map(outline, type.items)
    return (OptionalOf, outline(type.item)) if isinstance(type, OptionalOf) else str(type)


def _joined(types: Sequence[Type], semantics: Semantics) -> Type:
    joined = join(types, semantics)
    if joined is None:
        listed = " and ".join(dict.fromkeys(map(str, types)))
        raise MixedItems(f"one container would need to hold both {listed}", "Give its items one type, or use a tuple.")
    return joined
