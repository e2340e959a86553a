"""The length of dicts and sets, and iteration over them or over a view of a dict.

Their entries have gaps, so a loop steps a cursor, which is whether it has found an entry, that entry's position, and
how many came before. Iterating never changes a table.
"""

from __future__ import annotations

import operator
from collections.abc import Callable

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.registry import ADVANCE, AT_CURSOR, COUNT, ITEM, REGISTRY, START, Handler
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.containers import slots, tables
from hussar.library.containers.routines import cursors
from hussar.library.memory.heap import LIVE
from hussar.support.error_templates import ErrorTemplate, ReplacedKeys
from hussar.types.containers import Container, DictOf, SetOf
from hussar.types.core import BOOL, INT, NONE, RefCounted

_REKEYED = ErrorTemplate(ReplacedKeys, ("a dict's or set's keys changed during iteration",))
_PARTS = {"keys": [tables.key_at], "values": [tables.value_at], "items": [tables.key_at, tables.value_at]}


class View(RefCounted):
    """A table's keys, values or items. `step` is 0 until a loop starts on it, and then 1, or -1 if it is reversed.

    From then on its first words are the table's size and the serial of its last entry, which must stay as they are.
    """

    __slots__ = ("kind", "step", "table")
    words = 3

    def __init__(self, table: Container, kind: str, step: int = 0) -> None:
        self._key = self.table, self.kind, self.step = table, kind, step

    def __str__(self) -> str:
        return f"{self.table}.{self.kind}()"


def on(kinds: tuple[type, ...], *keys: object) -> Callable[[Handler], Handler]:
    return REGISTRY.register(*[(kind, key) for kind in kinds for key in keys], takes_none=True)


_ALL = (DictOf, SetOf, View)


def table_of(site: Site, x: Operand) -> Operand:
    return site.compute(x.type.table, lambda e, view: view[-1:], x) if isinstance(x.type, View) else x


def view_of(kind: str, site: Site, table: Operand, /) -> Operand:
    return site.compute(View(tables.table_type(table), kind), lambda e, table: (e.word(0), e.word(0), *table), table)


def _is_typed(table: Operand) -> bool:
    return tables.entry_type(tables.table_type(table)) is not None


@on(_ALL, len, COUNT)
def _length(site: Site, x: Operand, /) -> Operand:
    table = table_of(site, x)
    if not _is_typed(table):
        return constant(0)
    return site.compute(INT, lambda e, table: slots.load_word(e, table, LIVE), table)


@on(_ALL, operator.truth)
def _truth(site: Site, x: Operand, /) -> Operand:
    return site.convert(_length(site, x), BOOL)


@on(_ALL, START)
def _start(site: Site, x: Operand, /, step: int = 1) -> Operand:
    if isinstance(x.type, View) and x.type.step:
        return x
    table = table_of(site, x)
    view = View(tables.table_type(table), x.type.kind if isinstance(x.type, View) else "keys", step)
    has_serials = isinstance(table.type, DictOf) and _is_typed(table)
    serial = site.call_library(cursors.last_serial, table) if has_serials else constant(0)
    return site.compute(view, lambda e, size, serial, table: (size, serial, *table), _length(site, x), serial, table)


@on((DictOf, View), reversed)
def _reversed(site: Site, x: Operand, /) -> Operand:
    return pack([_start(site, x, -1)], iter)


@on(_ALL, ADVANCE)
def _advance(site: Site, view: Operand, cursor: Operand, /) -> Operand:
    assert isinstance(view.type, View)
    table = table_of(site, view)
    if not _is_typed(table):
        return pack([constant(False), constant(0), constant(0)])
    size, serial = [site.compute(INT, lambda e, view, n=n: view[n], view) for n in range(2)]
    if cursor.type != NONE:
        _, position, number = site.items(cursor)
    else:
        position = constant(-1) if view.type.step > 0 else slots.length(site, tables.entries(site, table))
        number = constant(-1)
    if isinstance(table.type, SetOf):
        return site.call_library(cursors.next_in_set, table, size, position)
    return site.call_library(cursors.next_in_dict, table, size, serial, position, number, constant(view.type.step))


@on(_ALL, AT_CURSOR)
def _at_cursor(site: Site, view: Operand, cursor: Operand, /) -> Operand:
    """Read the entry at a cursor.

    The entry is checked again, as the other iterables of a `zip` may have run code since it was found.
    """
    assert isinstance(view.type, View)
    table = table_of(site, view)

    def check(e: Emitter, position: Value, length: Value) -> Value:
        e.require(e.binary(ops.ULT, position, length), _REKEYED)
        return position

    position = site.compute(INT, check, site.items(cursor)[1], slots.length(site, tables.entries(site, table)))
    site.compute(NONE, lambda e, live: e.require(live, _REKEYED), tables.is_live(site, table, position))
    taken: list[Operand] = [part(site, table, position) for part in _PARTS[view.type.kind]]
    return pack(taken) if len(taken) > 1 else taken[0]


@on(_ALL, ITEM)
def _item(site: Site, x: Operand, k: Operand, /) -> Operand:
    """Take the kth item by walking from the start. This is for unpacking, and not for loops."""
    return site.call_library(cursors.item_number, _start(site, x), k)
