"""The steps of a loop over a dict or a set, for `hussar.library.containers.cursors`."""

from __future__ import annotations

from typing import Any

from hussar.frontend.registry import ADVANCE, AT_CURSOR
from hussar.library.containers.tables import SERIAL, entries, hash_at, is_live
from hussar.library.primitives import primitive
from hussar.support.error_templates import ReplacedKeys

_advance = primitive(lambda site, view, cursor: site.apply(ADVANCE, view, cursor))
_at_cursor = primitive(lambda site, view, cursor: site.apply(AT_CURSOR, view, cursor))


def last_serial(table: Any) -> Any:
    return hash_at(table, len(entries(table)) - 1) & SERIAL if len(table) else 0


def next_in_dict(table: Any, size: int, serial: int, position: int, number: int, step: int) -> tuple[bool, int, int]:
    """Advance a cursor over a dict.

    A dict of the same size and with the same last entry has all of its old keys, since new ones go to the end.

    Keys that came and went meanwhile may have had its gaps closed, and then the position follows from the number.
    """
    if len(table) != size:
        raise RuntimeError("dictionary changed size during iteration")
    if last_serial(table) != serial:
        raise ReplacedKeys("dictionary keys changed during iteration")
    length, number = len(entries(table)), number + 1
    if length == size:
        return number < size, number if step > 0 else size - 1 - number, number
    position += step
    while number < size and 0 <= position < length and not is_live(table, position):
        position += step
    return number < size, position, number


def next_in_set(table: Any, size: int, position: int) -> tuple[bool, int, int]:
    if len(table) != size:
        raise RuntimeError("Set changed size during iteration")
    length = len(entries(table))
    position += 1
    while position < length and not is_live(table, position):
        position += 1
    return position < length, position, 0


def item_number(view: Any, k: int) -> Any:
    cursor = _advance(view, None)
    for _ in range(k):
        cursor = _advance(view, cursor)
    return _at_cursor(view, cursor)
