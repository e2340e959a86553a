"""Follows the lists, dicts and sets that a generator yields to Python and also keeps.

Python is given a copy. So that the two act as one object, each step reports what the generator's containers hold now.
The copy is brought up to date, and is what Python gets whenever that container is yielded again. A change that cannot
be followed raises: one that Python makes, or one to a container of containers.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, as_tuple, as_value
from hussar.types.containers import Container
from hussar.types.core import Compound, OptionalOf, Type

_ADVICE = "Yield a copy of it, made with list(), dict() or set()"


def _containers(type: Type | None, depth: int = 0) -> Iterator[tuple[Container, int]]:
    """Yield each container in the type, with the number of containers around it. Python shares a typed one."""
    if type and type.lasts:
        return
    if isinstance(type, Container):
        yield type, depth
    if isinstance(type, Compound | Container):
        for item in type.items:
            yield from _containers(item, depth + isinstance(type, Container))
    elif isinstance(type, OptionalOf):
        yield from _containers(type.item, depth)
    elif table := getattr(type, "table", None):  # of a view of a dict
        yield from _containers(table, depth + 1)


def shared_origins(item: Type, state: Type) -> frozenset[Hashable]:
    """Return the origins of containers that may be both yielded and kept. Refuse any that cannot be followed."""

    def origins(type: Type, outermost: bool) -> frozenset[Hashable]:
        return frozenset().union(*[each.origins for each, depth in _containers(type) if outermost == (depth == 0)])

    shared = origins(item, True) & origins(state, True)
    within = [
        inner for each, depth in _containers(state) if not depth and each.origins & shared for inner in each.items
    ]
    followed = shared.union(*[each.origins for type in within for each, _ in _containers(type)])
    yielded, kept = (origins(type, True) | origins(type, False) for type in (item, state))
    if yielded & kept - followed or shared & origins(state, False):
        raise CompileError(
            "a generator that Python runs cannot yield a container that it keeps in another", _ADVICE + "."
        )
    return shared


def each_container(e: Emitter, held: Held, type: Type, visit: Callable[[Held, Container], object]) -> None:
    """Emit a visit of each outermost container in the value, unless it is None at run time."""
    if isinstance(type, Container) and not type.lasts:
        visit(held, type)
    elif isinstance(type, OptionalOf) and any(_containers(type)):
        flag, present = as_tuple(held)
        e.when(as_value(flag), partial(each_container, e, present, type.item, visit))
    elif isinstance(type, Compound):
        for part, item in zip(as_tuple(held), type.items, strict=True):
            each_container(e, part, item, visit)


def _contents(value: Any) -> Any:
    """Take a snapshot, which equals another only if the two have the same items in the same order."""
    if isinstance(value, tuple | list | dict | set):
        return [_contents(item) for item in (value.items() if isinstance(value, dict) else value)]
    return (value.ctypes.data, value.shape, value.strides) if getattr(value, "ndim", 0) else repr(value)


def _is_nested(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value
    return any(isinstance(x, list | dict | set) or (isinstance(x, tuple) and _is_nested(x)) for x in items)


class SharedContainers:
    """The containers of one generator, by owner. Compiled code fills the public attributes during a step."""

    def __init__(self) -> None:
        self.kept_before: dict[int, Any] = {}  # a copy of each, as it is after the step
        self.kept: list[int] = []
        self.yielded: list[int] = []  # in the order in which they stand in the item
        self._twins: dict[int, tuple[Any, object]] = {}  # Python's object, and what it held after the last step

    def check(self) -> None:
        if any(_contents(twin) != contents for twin, contents in self._twins.values()):
            raise RuntimeError(f"a container that a compiled generator still uses has been changed. {_ADVICE}")

    def update(self, item: object) -> object:
        """Bring Python's copies up to date. Return the item, with the copies that Python already has in place."""
        twins = {}
        for owner, (twin, contents) in self._twins.items():
            twins[owner], now = twin, self.kept_before[owner]
            if _contents(now) == contents:
                continue
            if _is_nested(twin):
                raise RuntimeError(f"a compiled generator has changed nested containers after yielding them. {_ADVICE}")
            twin.clear()
            if isinstance(twin, list):
                twin.extend(now)
            else:
                twin.update(now)
        item = _replaced(item, iter(self.yielded), twins)
        self._twins = {owner: (twin, _contents(twin)) for owner, twin in twins.items() if owner in self.kept}
        self.kept_before, self.kept, self.yielded = {}, [], []
        return item


def _replaced(item: Any, owners: Iterator[int], twins: dict[int, Any]) -> object:
    if isinstance(item, tuple):
        return tuple.__new__(type(item), [_replaced(each, owners, twins) for each in item])
    return twins.setdefault(next(owners), item) if isinstance(item, list | dict | set) else item
