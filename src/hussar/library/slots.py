"""How a list is laid out, and the unchecked steps that its methods, and other containers, are written in.

A list is a block of three words: its length, its capacity, and the owner of the block of its slots. A slot has a word
for each part of an item. If items hold references, each slot's are counted, an empty slot is zeros, and the block has
a pattern that says which words they are.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.frontend.conversion import coerce
from hussar.frontend.emitter import OUT_OF_MEMORY, Emitter, Held, owners_in, take_apart
from hussar.frontend.errors import CompileError
from hussar.frontend.program import Reason
from hussar.frontend.registry import Refusal
from hussar.frontend.site import Site, value_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.frontend.types import INT, NONE, Container, ListOf, Type, holds_references, parts, reference_mask
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.ir.types import I64
from hussar.library.routines.blocks import CAPACITY_OF_LIST, LENGTH, LIST_BYTES, SLOTS
from hussar.library.routines.primitives import primitive
from hussar.tensor.graph import Element

MOST_PARTS = 62  # of an item that holds references
_HEADER = Access("list", bounded=True)
_SLOTS = Access("slots", bounded=True)
_EMPTY = Reason(IndexError, ("the list is empty",))
List = tuple[Value]


def item_type(items: Operand) -> Type | None:
    if not isinstance(items.type, ListOf):
        raise Refusal
    return items.type.items[0]


def _word(e: Emitter, items: List, offset: int) -> Value:
    return e.fold(ops.ADD, e.binary(ops.AND, items[0], -2), offset)


def _load(e: Emitter, items: List, offset: int) -> Value:
    return e.load(I64, _word(e, items, offset), _HEADER)


def _size(item: Type) -> int:
    return 8 * max(len(parts(item)), 1)


def _slot(e: Emitter, items: List, item: Type, k: Value) -> Value:
    return e.offset(e.binary(ops.ADD, _load(e, items, SLOTS), -1), [k], [e.word(_size(item))])


def _read(e: Emitter, slot: Value, item: Type) -> Held:
    words = [Element("", part).load(e, e.fold(ops.ADD, slot, 8 * n), _SLOTS) for n, part in enumerate(parts(item))]
    return e.assemble(item, iter(words))


def new_list(site: Site, type: ListOf) -> Operand:
    def emit(e: Emitter) -> List:
        block = e.call_shared("blocks.new_list", e.use_arena())
        e.require(e.binary(ops.NE, block, 0), OUT_OF_MEMORY, e.word(LIST_BYTES))
        e.fresh.add(owner := e.binary(ops.ADD, block, 1))
        return (owner,)

    return site.compute(type, emit, role=Role.KEEPS)


def list_of(site: Site, items: Sequence[Operand], tag: object = None) -> Operand:
    """A new list, whose origin is this place and the tag."""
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
    return site.compute(INT, lambda e, items: e.binary(ops.LSHR, _load(e, items, LENGTH), 3), items)


def take(site: Site, items: Operand, k: Operand, check: Callable[[Emitter, Value, Value], Value]) -> Operand:
    """`check` takes the index and the length."""
    item = item_type(items) or site.fail(_EMPTY)

    def emit(e: Emitter, items: List, k: Value, length: Value) -> Held:
        return _read(e, _slot(e, items, item, check(e, k, length)), item)

    return site.compute(item, emit, items, k, length(site, items), role=Role.TAKES)


@primitive
def like(site: Site, items: Operand) -> Operand:
    """An empty list, which is to hold at least what that one does."""
    return new_list(site, site.container(ListOf, [list(filter(None, [item_type(items)]))]))


@primitive
def admit(site: Site, container: Operand, item: Operand, slot: Operand | None = None) -> Operand:
    """See that the container's type holds the item, as the one of its kinds that `slot` counts to."""
    assert isinstance(container.type, Container)
    site.admit(container.type, value_of(slot) if slot else 0, item)
    return Operand(NONE)


@primitive
def reserve(site: Site, items: Operand, wanted: Operand) -> Operand:
    item = item_type(items)
    if item is None:
        return Operand(NONE)
    if holds_references(item) and len(parts(item)) > MOST_PARTS:
        raise CompileError(f"an item of a container is too large: {item}", "Keep its parts in several containers.")
    pattern = reference_mask(item) and reference_mask(item) | 1 << len(parts(item))

    def emit(e: Emitter, items: List, wanted: Value) -> Value:
        def grow() -> None:
            words = [_word(e, items, 0), wanted, e.word(_size(item)), e.word(pattern)]
            grown = e.call_shared("blocks.grow_list", e.use_arena(), *words)
            e.require(e.binary(ops.NE, grown, 0), OUT_OF_MEMORY, e.binary(ops.MUL, wanted, _size(item)))

        e.when(e.binary(ops.LT, _load(e, items, CAPACITY_OF_LIST), wanted), grow, rare=True)
        return wanted

    return site.compute(INT, emit, items, site.convert(wanted, INT), role=Role.KEEPS)


@primitive
def set_length(site: Site, items: Operand, length: Operand) -> Operand:
    """It is kept times 8, so that the optimiser sees that it is small."""

    def emit(e: Emitter, items: List, length: Value) -> None:
        e.store(_word(e, items, LENGTH), e.fold(ops.SHL, length, 3), _HEADER._replace(bounded=False))

    return site.compute(NONE, emit, items, site.convert(length, INT))


@primitive
def put(site: Site, items: Operand, k: Operand, value: Operand) -> Operand:
    """In a slot that is empty, or whose item holds no references."""
    admit(site, items, value)
    item = item_type(items)
    assert item

    def emit(e: Emitter, items: List, k: Value, held: Held) -> None:
        held, slot = coerce(e, held, value.type, item), _slot(e, items, item, k)
        for owner in owners_in(held, item):
            e.retain(owner)
        for n, part in enumerate(take_apart(held, item)):
            Element("", part.type).store(e, e.fold(ops.ADD, slot, 8 * n), part, _SLOTS._replace(bounded=False))

    return site.compute(NONE, emit, items, k, value, role=Role.KEEPS if holds_references(item) else Role.PLAIN)


@primitive
def drop(site: Site, items: Operand, k: Operand) -> Operand:
    """Empty a slot."""
    item = item_type(items)
    if item is None or not holds_references(item):
        return Operand(NONE)

    def emit(e: Emitter, items: List, k: Value) -> None:
        slot = _slot(e, items, item, k)
        access = _SLOTS._replace(bounded=False)
        places = [e.fold(ops.ADD, slot, 8 * n) for n in range(len(parts(item))) if reference_mask(item) >> n & 1]
        for place in places:
            owner = e.load(I64, place, access)
            e.store(place, e.word(0), access)
            e.release(owner)

    return site.compute(NONE, emit, items, k, role=Role.DROPS)


@primitive
def move(site: Site, items: Operand, to: Operand, start: Operand, count: Operand) -> Operand:
    """Move a run of items to slots that are empty or its own. Those that it leaves are then empty."""
    item = item_type(items)

    def emit(e: Emitter, items: List, to: Value, start: Value, count: Value) -> None:
        assert item
        size: Any = _size(item)
        e.op(ops.COPY_BLOCK, _slot(e, items, item, to), _slot(e, items, item, start), e.binary(ops.MUL, count, size))
        if holds_references(item):
            left = e.binary(ops.SMIN, e.unary(ops.ABS, e.binary(ops.SUB, to, start)), count)
            first = e.select(
                e.binary(ops.LT, to, start), e.binary(ops.SUB, e.binary(ops.ADD, start, count), left), start
            )
            e.op(ops.ZERO_BLOCK, _slot(e, items, item, first), e.binary(ops.MUL, left, size))

    return site.compute(NONE, emit, items, to, start, count) if item else Operand(NONE)
