"""`sorted` and `list.sort`.

Each key is abbreviated to a word, so that a lesser word means a lesser key. `word_sorting` orders the positions by
those, and a stable merge sort that compares the keys themselves settles each run of ties. A list that is nearly in
order needs none of that. The items move once, at the end, so a comparison that raises leaves the list whole.

Where the keys have a total order, every stable sort gives one result. Where they turn out not to, as with NaNs or sets,
the result depends on the very comparisons that are made. Those differ between CPython's versions, so the running one
is asked for the order.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import WORDS, Emitter
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.library.containers.routines.lists import clear, copy, replace
from hussar.library.containers.routines.word_sorting import SPARE_WORDS
from hussar.library.containers.slots import borrow, has_floats, item_type, item_words, slot_address, slot_size
from hussar.library.primitives import Word, call_c, peek, primitive
from hussar.tensor.graph import Strided
from hussar.types.arrays import Array
from hussar.types.containers import Container, SetOf
from hussar.types.core import FLOAT, INT, INT64, NONE, UINT64, Compound, Number, OptionalOf, TupleOf, Type, text_type
from hussar.types.unions import NumberUnion

_COMPARED_OTHERWISE = {"float32", "complex64", "complex128"}  # than their values as float64 are
_FEW = 12  # keys after the first run, which are inserted one by one


def _has_sets(type: Type | None) -> bool:
    if isinstance(type, Compound | Container):
        return isinstance(type, SetOf) or any(map(_has_sets, type.items))
    return isinstance(type, OptionalOf) and _has_sets(type.item)


@primitive
def _may_lack_order(site: Site, keys: Operand) -> Operand:
    return constant(has_floats(item_type(keys)) or _has_sets(item_type(keys)))


@primitive
def _may_see_lists(site: Site, function: Operand) -> Operand:
    return constant(function.type.holds_references)


@primitive
def _order_by_python(site: Site, keys: Operand, reverse: Operand) -> Operand:
    from hussar.library.python.calls import call_python
    from hussar.support.callees import positions_in_order

    return call_python(site, positions_in_order, [keys, reverse], {}, Array(INT64.dtype, 1, "C", True), stores=False)


@primitive
def _abbreviation_at(site: Site, keys: Operand, k: Operand) -> Operand:
    """Abbreviate a key. Given the key itself, a primitive would see each class of a union by itself."""
    return _abbreviation(site, borrow(site, keys, k))


def _abbreviation(site: Site, key: Operand) -> Operand:
    """Return a signed word that is less than another key's only if this key is less, and equal if it is equal."""
    type = key.type
    if isinstance(type, TupleOf) and type.items:
        return _abbreviation(site, site.items(key)[0])
    if text_type(type):
        from hussar.library.text.characters import any_text
        from hussar.library.text.routines.strings import abbreviated

        return site.call_library(abbreviated, any_text(site, key))
    if isinstance(type, Number) and type.kind in ("bool", "int", "uint"):
        bias = INT.lowest if type.kind == "uint" else 0
        return site.compute(INT64, lambda e, x: e.binary(ops.XOR, cast(e, x, type, UINT64), bias), key)
    if isinstance(type, Number) and type.kind == "float":
        return site.compute(INT64, _ordered_bits, site.convert(key, FLOAT))
    if isinstance(type, NumberUnion) and not {x.number.name for x in type.cases} & _COMPARED_OTHERWISE:
        return site.compute(INT64, _ordered_bits, site.convert(key, FLOAT))
    return site.convert(constant(0), INT64)


def _ordered_bits(e: Emitter, x: Value) -> Value:
    bits = e.convert(ops.TO_BITS, I64, x)
    return e.select(e.binary(ops.LT, bits, 0), e.binary(ops.SUB, INT.lowest, bits), bits)  # both zeros give 0


@primitive
def _sort_words(site: Site, *words: Operand) -> Operand:
    return site.compute(INT64, lambda e, *words: e.call_shared("word_sorting.sort", *words), *words)


@primitive
def _address(site: Site, room: Operand) -> Operand:
    """Return the address of an array's elements, which holds until the array's last use."""
    return site.compute(INT64, lambda e, room: room.data, room)


@primitive
def _set(site: Site, address: Operand, entry: Operand) -> Operand:
    """Store an entry. Nothing outside of the sort sees it, so this is no effect."""
    return site.compute(NONE, lambda e, address, entry: e.store(address, entry, WORDS), address, entry)


@primitive
def _arrange(site: Site, items: Operand, room: Operand, mask: Operand) -> Operand:
    """Put the items in the order of the entries with which the array starts."""

    def emit(e: Emitter, items: object, slots: Value, room: Strided, length: Value, mask: Value) -> None:
        spare = e.offset(room.data, [length], [e.word(8)])
        e.call_shared("word_sorting.arrange", slots, e.word(words), room.data, length, mask, spare)

    words = slot_size(item_type(items) or NONE) // 8
    return site.store(emit, items, slot_address(site, items), room, site.apply(len, items), mask)


def _precedes(keys: Any, first: Word, second: Word, mask: Word, reverse: bool) -> bool:
    lesser, greater = (second, first) if reverse else (first, second)
    return bool(borrow(keys, lesser & mask) < borrow(keys, greater & mask))


def _settle(keys: Any, start: Word, end: Word, spare: Word, mask: Word, reverse: bool) -> None:
    """Sort the entries between two addresses by their keys. Halves that are in order already cost one comparison."""
    width = np.int64(8)
    while width < end - start:
        middle = start + width
        while middle < end:
            if _precedes(keys, peek(middle), peek(middle - 8), mask, reverse):
                target, stop, left, right = middle - width, min(middle + width, end), spare, middle
                call_c("memcpy", spare, target, width)
                while left < spare + width:
                    takes_right = right < stop and _precedes(keys, peek(right), peek(left), mask, reverse)
                    _set(target, peek(right if takes_right else left))
                    target, left, right = target + 8, left + 8 * (not takes_right), right + 8 * takes_right
            middle += 2 * width
        width *= 2


def _is_in_order(keys: Any, entries: Word, mask: Word, reverse: bool) -> bool:
    for k in range(1, len(keys)):
        first, second = peek(entries + 8 * k - 8) & mask, peek(entries + 8 * k) & mask
        if not borrow(keys, second if reverse else first) <= borrow(keys, first if reverse else second):
            return False
    return True


def _first_run(keys: Any, reverse: bool) -> tuple[int, bool]:
    """Count the keys at the start that are in order, or that fall strictly, and say whether they fall."""
    falls, later = _precedes(keys, 1, 0, -1, reverse), np.int64(reverse)
    for end in range(2, len(keys)):
        if bool(borrow(keys, end - later) < borrow(keys, end - 1 + later)) != falls:
            return end, falls
    return len(keys), falls


def _insert_rest(keys: Any, entries: Word, head: int, falls: bool, reverse: bool) -> None:
    """Order the positions of the first run, and insert each of the others by bisection."""
    first, step = (np.int64(head) - 1, -1) if falls else (np.int64(0), 1)
    for k in range(head):
        _set(entries + 8 * k, first)
        first += step
    for k in range(head, len(keys)):
        low, high = 0, k
        while low < high:
            middle = (low + high) >> 1
            is_before = _precedes(keys, k, peek(entries + 8 * middle), -1, reverse)
            low, high = (low, middle) if is_before else (middle + 1, high)
        for later in range(k, low, -1):
            _set(entries + 8 * later, peek(entries + 8 * later - 8))
        _set(entries + 8 * low, k)


def _sort_abbreviated(keys: Any, entries: Word, reverse: bool) -> Word:
    """Order the entries, and return the mask of the positions in them."""
    start, spare, flip = entries, entries + 8 * len(keys), -np.int64(reverse)
    for k in range(len(keys)):
        _set(entries + 8 * k, _abbreviation_at(keys, k) ^ flip)
    mask = _sort_words(entries, len(keys), spare)
    while start < spare:
        end = start + 8
        while end < spare and peek(end) ^ peek(start) <= mask:
            end += 8
        if end > start + 8:
            _settle(keys, start, end, spare, mask, reverse)
        start = end
    return mask


def _sort_by(items: Any, keys: Any, reverse: bool) -> None:
    length = len(keys)
    if length < 2:
        return
    head, falls = _first_run(keys, reverse)
    if head == length:
        if falls:
            items.reverse()
        return
    room = np.empty(length * (1 + max(SPARE_WORDS, item_words(items))) + 2, np.int64)
    entries, mask = _address(room), np.int64(-1)
    if length - head <= _FEW:
        _insert_rest(keys, entries, head, falls, reverse)
    else:
        mask = _sort_abbreviated(keys, entries, reverse)
    if _may_lack_order(keys) and not _is_in_order(keys, entries, mask, reverse):
        for k, position in enumerate(_order_by_python(keys, reverse)):
            _set(entries + 8 * k, position)
    _arrange(items, room, mask)


def _sort(items: Any, key: Any, reverse: bool) -> None:
    _sort_by(items, items if key is None else [key(item) for item in items], bool(reverse))


def in_order(iterable: Any, /, *, key: Any = None, reverse: bool = False) -> Any:
    items = list(iterable)
    _sort(items, key, reverse)
    return items


def sort(items: Any, /, *, key: Any = None, reverse: bool = False) -> None:
    """Sort a list in place. As in CPython, it looks empty to the key function, which may not change it."""
    if not _may_see_lists(key):
        _sort(items, key, reverse)
        return
    taken = copy(items)
    clear(items)
    try:
        _sort(taken, key, reverse)
    finally:
        added = len(items)
        replace(items, 0, added, 1, taken)
    if added:
        raise ValueError("list modified during sort")
