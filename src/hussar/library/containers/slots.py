"""How a list is laid out, and the unchecked steps that its methods, and other containers, are written in.

A list is a block that starts with three words: its length, its capacity, and the owner of the block of its slots. A
slot has a word for each part of an item. If items hold references, each slot's are counted, an empty slot is zeros, and
the block has a pattern that says which words they are.

A string that is stored in a slot is copied if it is a small part of a large one, which it would keep alive. The pieces
of a split are not, as together they use the whole. Their list is marked, and copies them when it first loses an item.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import OUT_OF_MEMORY, Emitter
from hussar.frontend.emitting.representation import Held, coerce, owners_in, take_apart
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import I64
from hussar.library.memory.heap import CAPACITY_OF_LIST, LENGTH, LIST_BYTES, MASK, SLOTS
from hussar.library.primitives import primitive
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Element
from hussar.types.containers import Container, ListOf
from hussar.types.core import BOOL, INEXACT, INT, INT64, NONE, Compound, OptionalOf, Str, TupleOf, Type
from hussar.types.encoded import Half, Time
from hussar.types.unions import class_of

HAS_PIECES = MASK  # a word that only a table has another use for
MOST_PARTS = 62  # of an item that holds references
_HEADER = Access("list", bounded=True)
_SLOTS = Access("slots", bounded=True)
_UNCHECKED = Access("slots")
_OUT_OF_RANGE = ErrorTemplate(IndexError, ("list index out of range",))
List = tuple[Value]  # holds a container: the owner of its block


def item_type(items: Operand) -> Type | None:
    if not isinstance(items.type, ListOf):
        raise NotApplicable
    return items.type.items[0]


def has_floats(type: Type | None) -> bool:
    """Whether a value may hold a NaN or a NaT, which does not equal itself."""
    if isinstance(type, Time | Half):
        return True
    if isinstance(type, Compound | Container):
        return any(map(has_floats, type.items))
    if isinstance(type, OptionalOf):
        return has_floats(type.item)
    return type is not None and any(class_of(member).kind in INEXACT for member in type.members)


def _word(e: Emitter, items: List, offset: int) -> Value:
    return e.fold(ops.ADD, e.binary(ops.AND, items[0], -2), offset)


def load_word(e: Emitter, items: List, offset: int) -> Value:
    return e.load(I64, _word(e, items, offset), _HEADER)


def store_word(e: Emitter, items: List, offset: int, x: Value) -> None:
    e.store(_word(e, items, offset), x, _HEADER._replace(bounded=False))


def pattern_of(item: Type) -> int:
    if item.holds_references and len(item.parts) > MOST_PARTS:
        raise CompileError(f"an item of a container is too large: {item}", "Keep its parts in several containers.")
    return item.owner_mask | (1 << len(item.parts)) if item.owner_mask else 0


def slot_size(item: Type) -> int:
    return 8 * max(len(item.parts), 1)


def _slot(e: Emitter, items: List, item: Type, k: Value) -> Value:
    return e.offset(e.binary(ops.ADD, load_word(e, items, SLOTS), -1), [k], [e.word(slot_size(item))])


def read_slot(e: Emitter, slot: Value, item: Type, access: Access = _SLOTS) -> Held:
    words = [Element("", part).load(e, e.fold(ops.ADD, slot, 8 * n), access) for n, part in enumerate(item.parts)]
    return e.assemble(item, iter(words))


def write_slot(e: Emitter, slot: Value, held: Held, item: Type) -> None:
    for owner in owners_in(held, item):
        e.retain(owner)
    for n, part in enumerate(take_apart(held, item)):
        Element("", part.type).store(e, e.fold(ops.ADD, slot, 8 * n), part, _UNCHECKED)


def keep_slots(e: Emitter, items: List, first: Value, count: Value | int, item: Type) -> None:
    """Emit what must follow a store of that many items, in case the container is a lasting one."""
    if e.lasting and item.owner_mask:
        e.keep(items[0], first, e.fold(ops.MUL, e.word(slot_size(item)), count), pattern_of(item))


def keep_blocks(e: Emitter, items: List) -> None:
    """Emit what must follow a change of a container's block of slots, or of its index."""
    if e.lasting:
        e.keep(items[0], _word(e, items, SLOTS), 16, 0b11)


def _strings_in(item: Type, offset: int = 0) -> Iterator[int]:
    """Yield the offset in a slot of each string in an item."""
    if isinstance(item, Str):
        yield offset
    elif isinstance(item, OptionalOf):
        yield from _strings_in(item.item, offset + 8)
    elif isinstance(item, Compound):
        for each in item.items:
            yield from _strings_in(each, offset)
            offset += 8 * len(each.parts)


def _unpin_strings(e: Emitter, slot: Value, held: Held, item: Type) -> None:
    for offset in _strings_in(item):
        from hussar.library.text.characters import unpin

        unpin(e, e.at(slot, offset), take_apart(held, item)[offset // 8 + Str.words - 1])


def _part(e: Emitter, items: List, item: TupleOf, k: Value, n: int) -> Value:
    return e.fold(ops.ADD, _slot(e, items, item, k), 8 * len(TupleOf(item.items[:n]).parts))


def take_part(site: Site, items: Operand, item: TupleOf, k: Operand, n: int) -> Operand:
    """Read the nth part of the kth item, which must exist."""

    def emit(e: Emitter, items: List, k: Value) -> Held:
        return read_slot(e, _part(e, items, item, k, n), item.items[n], _UNCHECKED)

    return site.compute(item.items[n], emit, items, k, role=Role.TAKES)


def put_part(site: Site, items: Operand, item: TupleOf | None, k: Operand, n: int, value: Operand) -> Operand:
    """Replace the nth part of the kth item, and release the old one."""
    if item is None:
        return Operand(NONE)
    part = item.items[n]

    def emit(e: Emitter, items: List, k: Value, held: Held) -> None:
        slot = _part(e, items, item, k, n)
        old = read_slot(e, slot, part, _UNCHECKED)
        held = coerce(e, held, value.type, part)
        write_slot(e, slot, held, part)
        _unpin_strings(e, slot, held, part)
        keep_slots(e, items, slot, 1, part)
        for owner in owners_in(old, part):
            e.release(owner)

    return site.store(emit, items, k, value, role=Role.DROPS if part.holds_references else Role.PLAIN)


def new_list(site: Site, type: Container) -> Operand:
    def emit(e: Emitter) -> List:
        block = e.call_shared("heap.new_list", e.use_arena())
        e.require(e.binary(ops.NE, block, 0), OUT_OF_MEMORY, e.word(LIST_BYTES))
        e.fresh.add(owner := e.binary(ops.ADD, block, 1))
        return (owner,)

    return site.compute(type, emit, role=Role.KEEPS)


def empty_like(site: Site, container: Operand) -> Operand:
    """Make an empty container that can hold at least what the given one does. A declared item type stays as it is."""
    type = container.type
    assert isinstance(type, Container)
    if not (type.lasts and all(type.items)) or type.origins:
        type = site.container(type.__class__, [[item] if item else [] for item in type.items])
    return new_list(site, type)


def list_of(site: Site, items: Sequence[Operand], tag: object = None) -> Operand:
    """Make a list of the items, whose origin is this place and the tag."""
    result = new_list(site, site.container(ListOf, [[item.type for item in items]], tag))
    if items:
        reserve(site, result, constant(len(items)))
        for k, item in enumerate(items):
            put(site, result, constant(k), item)
        set_length(site, result, constant(len(items)))
    return result


def length(site: Site, items: Operand) -> Operand:
    if item_type(items) is None:
        return constant(0)
    return site.compute(INT, lambda e, items: e.binary(ops.LSHR, load_word(e, items, LENGTH), 3), items)


def take(site: Site, items: Operand, k: Operand) -> Operand:
    item = item_type(items) or site.fail(_OUT_OF_RANGE)

    def emit(e: Emitter, items: List, k: Value, length: Value) -> Held:
        return read_slot(e, _slot(e, items, item, e.checked(ops.INDEX, k, length, _OUT_OF_RANGE)), item)

    return site.compute(item, emit, items, k, length(site, items), role=Role.TAKES)


@primitive
def like(site: Site, items: Operand) -> Operand:
    """Make an empty list that can hold at least what the given one does."""
    item_type(items)
    return empty_like(site, items)


@primitive
def admit(site: Site, container: Operand, item: Operand) -> Operand:
    """Widen the list's item type to hold the item."""
    assert isinstance(container.type, Container)
    site.admit(container.type, 0, item)
    return Operand(NONE)


@primitive
def reserve(site: Site, items: Operand, wanted: Operand) -> Operand:
    item = item_type(items)
    if item is None:
        return Operand(NONE)
    pattern = pattern_of(item)

    def emit(e: Emitter, items: List, wanted: Value) -> Value:
        def grow() -> None:
            words = [_word(e, items, 0), wanted, e.word(slot_size(item)), e.word(pattern)]
            grown = e.call_shared("heap.grow_list", e.use_arena(), *words)
            e.require(e.binary(ops.NE, grown, 0), OUT_OF_MEMORY, e.binary(ops.MUL, wanted, slot_size(item)))
            keep_blocks(e, items)

        e.when(e.binary(ops.LT, load_word(e, items, CAPACITY_OF_LIST), wanted), grow, rare=True)
        return wanted

    return site.compute(INT, emit, items, site.convert(wanted, INT), role=Role.KEEPS)


@primitive
def set_length(site: Site, items: Operand, length: Operand) -> Operand:
    """Set a list's length. It is stored times 8, so that the optimiser sees that it is small."""

    def emit(e: Emitter, items: List, length: Value) -> None:
        store_word(e, items, LENGTH, e.fold(ops.SHL, length, 3))

    return site.store(emit, items, site.convert(length, INT))


@primitive
def put(site: Site, items: Operand, k: Operand, value: Operand, *, unpins: bool = True) -> Operand:
    """Store an item in a slot that is empty, or whose item holds no references."""
    admit(site, items, value)
    item = item_type(items)
    assert item

    def emit(e: Emitter, items: List, k: Value, held: Held) -> None:
        slot = _slot(e, items, item, k)
        held = coerce(e, held, value.type, item)
        write_slot(e, slot, held, item)
        if unpins:
            _unpin_strings(e, slot, held, item)
        keep_slots(e, items, slot, 1, item)

    return site.store(emit, items, k, value, role=Role.KEEPS if item.holds_references else Role.PLAIN)


@primitive
def append_piece(site: Site, items: Operand, piece: Operand) -> Operand:
    """Append a piece of a split, which stays a view."""
    append(site, items, piece, unpins=False)
    return site.store(lambda e, items: store_word(e, items, HAS_PIECES, e.word(1)), items)


def append(site: Site, items: Operand, item: Operand, /, *, unpins: bool = True) -> Operand:
    """Append an item. This is a handler, since a constant would not stay one in a routine."""
    admit(site, items, item)
    old = length(site, items)
    longer = site.compute(INT, lambda e, length: e.binary(ops.ADD, length, 1), old)
    reserve(site, items, longer)
    put(site, items, old, item, unpins=unpins)
    return set_length(site, items, longer)  # type: ignore[no-any-return]


@primitive
def drop(site: Site, items: Operand, k: Operand) -> Operand:
    """Release the item in a slot, and leave the slot empty."""
    item = item_type(items)
    if item is None or not item.holds_references:
        return Operand(NONE)

    def emit(e: Emitter, items: List, k: Value) -> None:
        slot = _slot(e, items, item, k)
        places = [e.fold(ops.ADD, slot, 8 * n) for n in range(len(item.parts)) if item.owner_mask >> n & 1]
        for place in places:
            owner = e.load(I64, place, _UNCHECKED)
            e.store(place, e.word(0), _UNCHECKED)
            e.release(owner)
        _unpin_pieces(e, items, item)

    return site.store(emit, items, k, role=Role.DROPS)


@primitive
def move(site: Site, items: Operand, to: Operand, start: Operand, count: Operand) -> Operand:
    """Move a run of items to slots that are empty or its own. Those that it leaves are then empty."""
    item = item_type(items)

    def emit(e: Emitter, items: List, to: Value, start: Value, count: Value) -> None:
        assert item
        size = slot_size(item)
        e.op(ops.COPY_BLOCK, _slot(e, items, item, to), _slot(e, items, item, start), e.binary(ops.MUL, count, size))
        if item.holds_references:
            left = e.binary(ops.SMIN, e.unary(ops.ABS, e.binary(ops.SUB, to, start)), count)
            first = e.select(
                e.binary(ops.LT, to, start), e.binary(ops.SUB, e.binary(ops.ADD, start, count), left), start
            )
            e.op(ops.ZERO_BLOCK, _slot(e, items, item, first), e.binary(ops.MUL, left, size))

    return site.store(emit, items, to, start, count) if item else Operand(NONE)


@primitive
def slot_address(site: Site, items: Operand) -> Operand:
    """Return the address of the first slot, which holds until the list grows."""
    return site.compute(INT64, lambda e, items: e.binary(ops.ADD, load_word(e, items, SLOTS), -1), items)


@primitive
def item_words(site: Site, items: Operand) -> Operand:
    return constant(slot_size(item_type(items) or NONE) // 8)


@primitive
def borrow(site: Site, items: Operand, k: Operand) -> Operand:
    """Read an item that must exist, without counting its references. It is valid until the list changes."""
    item = item_type(items) or site.fail(_OUT_OF_RANGE)
    return site.compute(item, lambda e, items, k: read_slot(e, _slot(e, items, item, k), item, _UNCHECKED), items, k)


@primitive
def exchange(site: Site, items: Operand, j: Operand, k: Operand) -> Operand:
    """Exchange two items, which must exist."""
    item = item_type(items) or NONE

    def emit(e: Emitter, items: List, *places: Value) -> None:
        slots = [_slot(e, items, item, place) for place in places]
        contents = [[e.load(I64, e.at(slot, n), _UNCHECKED) for n in range(0, slot_size(item), 8)] for slot in slots]
        for slot, words in zip(slots, contents[::-1], strict=True):
            for n, word in enumerate(words):
                e.store(e.at(slot, 8 * n), word, _UNCHECKED)

    return site.store(emit, items, j, k)


@primitive
def holds_alike(site: Site, items: Operand, others: Operand) -> Operand:
    """Widen a list to hold the other's items. Return whether their slots are then the same."""
    if item := item_type(others):
        admit(site, items, Operand(item))
    return constant(item is not None and item == item_type(items))


def retain_slots(e: Emitter, first: Value, count: Value, item: Type) -> None:
    if item.owner_mask:
        home = e.arena if e.threaded and e.arena else e.word(0)
        e.call_shared("slot_words.retain", home, first, count, e.word(slot_size(item)), e.word(pattern_of(item)))


def _unpin_pieces(e: Emitter, items: List, item: Type) -> None:
    """Copy the strings that keep larger ones alive, if the list has pieces."""
    if isinstance(item.non_optional, Str):
        from hussar.library.text.characters import unpin_pieces

        def unpin() -> None:
            unpin_pieces(e, _word(e, items, 0), slot_size(item))
            length = e.binary(ops.LSHR, load_word(e, items, LENGTH), 3)
            keep_slots(e, items, _slot(e, items, item, e.word(0)), length, item)

        e.when(e.binary(ops.NE, load_word(e, items, HAS_PIECES), 0), unpin, rare=True)


@primitive
def append_run(site: Site, items: Operand, others: Operand, start: Operand, count: Operand, total: Operand) -> Operand:
    """Append `total` items, by repeating a run of the other list's. The two must hold alike."""
    item, old = item_type(items) or NONE, length(site, items)
    new = site.apply(operator.add, old, total)
    reserve(site, items, new)

    def emit(e: Emitter, items: List, others: List, start: Value, count: Value, total: Value, old: Value) -> None:
        def copy() -> None:
            first, (filled, wanted) = _slot(e, items, item, old), [e.fold(ops.MUL, n, size) for n in (count, total)]
            e.op(ops.COPY_BLOCK, first, _slot(e, others, item, start), filled)
            if total is not count:
                e.call_shared("slot_words.repeat", first, filled, wanted)
            retain_slots(e, first, total, item)
            keep_slots(e, items, first, total, item)

        size = slot_size(item)
        e.when(e.binary(ops.LT, 0, total), copy)
        store_word(e, items, LENGTH, e.fold(ops.SHL, e.fold(ops.ADD, old, total), 3))
        if isinstance(item.non_optional, Str):
            _inherit_pieces(e, items, others, count, item)

    role = Role.DROPS if isinstance(item.non_optional, Str) else Role.KEEPS
    return site.store(emit, items, others, start, count, total, old, role=role)


def _inherit_pieces(e: Emitter, items: List, others: List, count: Value, item: Type) -> None:
    """Mark a list that has taken all the pieces of a split. One that has taken only some gets copies of them."""

    def inherit() -> None:
        store_word(e, items, HAS_PIECES, e.word(1))
        is_part = e.binary(ops.LT, count, e.binary(ops.LSHR, load_word(e, others, LENGTH), 3))
        e.when(is_part, lambda: _unpin_pieces(e, items, item))

    e.when(e.binary(ops.NE, load_word(e, others, HAS_PIECES), 0), inherit, rare=True)


@primitive
def is_same(site: Site, first: Operand, second: Operand) -> Operand:
    return site.compute(BOOL, lambda e, x, y: e.binary(ops.EQ, _word(e, x, 0), _word(e, y, 0)), first, second)
