"""Iteration. Every `for` loop has one counter: the value itself for a range, and otherwise the item's number.
Over several axes it is a tuple of that number and the index. What has no kth item is stepped through: the counter is a
generator's state or a table's cursor, or in a `zip` or an `enumerate` a tuple of counters.

The counter steps with a saturating add, so a range that ends near the limit of an int needs no overflow check.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.messages import wrong_count
from hussar.frontend.registry import ADVANCE, AT_CURSOR, COUNT, ITEM, REGISTRY
from hussar.frontend.site import WALKS, Diverges, Site, is_generator, pack, value_of
from hussar.frontend.typed import Branch, Goto, Label, Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.support.error_templates import ErrorTemplate
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.containers import ListOf
from hussar.types.core import BOOL, INT, NONE, UINT64, OptionalOf, RefCounted, Str, TupleOf, Type, Virtual

UNROLLED = "unrolled tuple"  # the maker of a virtual for whose every item a loop's body is typed anew


class Counter(NamedTuple):
    """Steps a loop through an iterable. Each function takes the counter's present value."""

    iterable: Operand
    first: Operand
    test: Callable[[Operand], Operand]
    item: Callable[[Operand], Operand]
    next: Callable[[Operand], Operand]
    fixed_type: Type | None = None

    @property
    def type(self) -> Type:
        return self.fixed_type or self.first.type.widened()


Begin = Callable[[Operand | None], Counter]  # takes the counter's previous value if a loop is resumed, and else None


def counter_of(site: Site, iterable: Operand, previous: Operand | None = None) -> Counter:
    """Make the counter of a loop. A loop that is resumed starts at what follows its `previous` value."""
    return _prepared(site, iterable)(previous)


def _prepared(site: Site, iterable: Operand) -> Begin:
    """Compute what all iterations use. Only the function that it returns asks for an item."""
    iterable = site.started(site.unwrapped(site.present(iterable)))
    type = iterable.type
    if not is_stepped(site, type):
        counter = _by_count(site, iterable)
        return lambda previous: counter._replace(first=counter.next(previous)) if previous else counter
    if is_generator(type):
        from hussar.frontend.inference.generators import generator_counter

        return partial(generator_counter, site, iterable)
    if not isinstance(type, Virtual):
        return partial(_by_cursor, site, iterable)
    items = site.items(iterable)
    if type.maker is enumerate:
        return partial(_numbered, site, iterable, items[1], _prepared(site, items[0]))
    return partial(_zipped, site, iterable, [_prepared(site, item) for item in items])


def is_stepped(site: Site, iterable: Type) -> bool:
    """Whether its items can only be had one after another."""
    if isinstance(iterable, Virtual) and iterable.maker in (enumerate, zip, iter):
        return any(is_stepped(site, item) for item in iterable.items)
    if isinstance(iterable, RefCounted):
        return REGISTRY.find((iterable.__class__, ADVANCE)) is not None
    return is_generator(iterable)


def _by_cursor(site: Site, table: Operand, previous: Operand | None) -> Counter:
    first = site.apply(ADVANCE, table, previous or Operand(NONE))
    is_empty = value_of(site.items(first)[0]) is False  # so its items have no type
    return Counter(
        table,
        first,
        lambda cursor: constant(False) if is_empty else site.items(cursor)[0],
        partial(site.apply, AT_CURSOR, table),
        partial(site.apply, ADVANCE, table),
    )


def _numbered(site: Site, iterable: Operand, number: Operand, begin: Begin, previous: Operand | None) -> Counter:
    """Make the counter of an `enumerate`: the item's number and the counter of its source."""
    inner = begin(previous and site.items(previous)[1])

    def following(both: Operand) -> Operand:
        return site.compute_as(operator.add, INT, _advance, site.items(both)[0], constant(1))

    return Counter(
        iterable,
        pack([following(previous) if previous else number, inner.first]),
        lambda both: inner.test(site.items(both)[1]),
        lambda both: pack([site.items(both)[0], inner.item(site.items(both)[1])]),
        lambda both: pack([following(both), inner.next(site.items(both)[1])]),
        TupleOf((INT, inner.type)),
    )


def _zipped(site: Site, iterable: Operand, begins: list[Begin], previous: Operand | None) -> Counter:
    """Make the counter of a `zip`: a tuple of the counters of its sources, or None once one of them has ended."""
    counters: list[Counter] = []

    def parts(state: Operand) -> Sequence[Operand]:
        return site.items(site.item_of(state))

    def started() -> Iterator[tuple[Counter, Operand]]:
        for begin, before in zip(begins, parts(previous) if previous else [None] * len(begins), strict=True):
            counters.append(begin(before))
            yield counters[-1], counters[-1].first

    def following(state: Operand) -> Operand:
        return _all_or_none(site, ((each, each.next(x)) for each, x in zip(counters, parts(state), strict=True)))

    def item(state: Operand) -> Operand:
        return pack([each.item(x) for each, x in zip(counters, parts(state), strict=True)])

    first = _all_or_none(site, started())
    test = site.is_there if first.type != NONE else lambda state: constant(False)
    return Counter(iterable, first, test, item, following, first.type)


def _all_or_none(site: Site, advanced: Iterator[tuple[Counter, Operand]]) -> Operand:
    """Pack the counters' values. The result is None as soon as one has no item, and the rest are left alone."""
    exits: list[Goto] = []
    result: Type = NONE

    def leave(goto: Goto, value: Operand) -> None:
        goto.args = [value]
        exits.append(goto)

    with suppress(Diverges):
        values, types = [], []
        for counter, value in advanced:
            values.append(site.coerced(value, counter.type))
            types.append(counter.type)
            found, yes, no = counter.test(values[-1]), Goto(site.node), Goto(site.node)
            leave(no, Operand(NONE))
            if value_of(found) is False:
                site.steps.append(no)
                break
            yes.target = Label()
            site.steps += [Branch(site.node, site.compute(BOOL, lambda e, x: x, found), yes, no), yes.target]
        else:
            leave(Goto(site.node), pack(values))
            site.steps.append(exits[-1])
            result = OptionalOf(TupleOf(tuple(types)))
    if not exits:
        raise Diverges
    meeting = Label([Operand(result)])
    for goto in exits:
        goto.target = meeting
    site.steps.append(meeting)
    return meeting.params[0]


def _by_count(site: Site, iterable: Operand) -> Counter:
    if isinstance(iterable.type, Virtual) and iterable.type.maker is range:
        start, stop, step = site.items(iterable)
        counter = _stepping(site, iterable, start, stop, step)
        if stop.type.widened() is UINT64:  # as only Numba's ranges are
            return counter._replace(item=lambda i: site.compute(UINT64, lambda e, i: i, i))
        return counter
    count = site.apply(COUNT, iterable)
    counter = _stepping(site, iterable, constant(0), count, constant(1))
    if value_of(count) == 0:  # its items have no type
        return counter._replace(test=lambda k: constant(False))
    if isinstance(iterable.type, Virtual) and (maker := iterable.type.maker) in WALKS:
        _, shape, *rest = site.items(iterable)
        if len(site.items(shape)) > 1:
            return _odometer(site, counter, shape, lambda index: site.apply((ITEM, maker), index, *rest))
    if _may_change(iterable.type):
        counter = counter._replace(test=partial(_has_item, site, iterable))
    return counter._replace(item=lambda k: site.apply(ITEM, iterable, k))


def _has_item(site: Site, iterable: Operand, k: Operand) -> Operand:
    found = site.compute(BOOL, _less, k, site.apply(COUNT, iterable))
    for sequence, count in _reversed_lists(site, iterable):  # each ends if it has shrunk to before the next index
        found = site.compute(BOOL, _is_left, found, k, count, site.apply(COUNT, sequence))
    return found


def _reversed_lists(site: Site, iterable: Operand) -> Iterator[Sequence[Operand]]:
    """Yield each list that is being reversed, with the length that it had at first."""
    if isinstance(type := iterable.type, Virtual) and _may_change(type):
        if type.maker is reversed and isinstance(type.items[0], ListOf):
            yield site.items(iterable)
        else:
            for item in site.items(iterable):
                yield from _reversed_lists(site, item)


def _is_left(e: Emitter, found: Value, k: Value, count: Value, length: Value) -> Value:
    return e.binary(ops.AND, found, e.binary(ops.LE, e.binary(ops.SUB, count, k), length))


def _may_change(iterable: Type) -> bool:
    """Whether its count must be taken again in each iteration."""
    return any(map(_may_change, iterable.items)) if isinstance(iterable, Virtual) else isinstance(iterable, RefCounted)


def _odometer(site: Site, plain: Counter, shape: Operand, item: Callable[[Operand], Operand]) -> Counter:
    """Make a counter that carries its index along, which `index_at` would have to divide for."""

    def advance(e: Emitter, index: Sequence[Value], shape: Sequence[Value]) -> tuple[Value, ...]:
        carry, digits = e.word(1), []
        for k, length in zip(index[::-1], shape[::-1], strict=True):
            k = e.binary(ops.ADD, k, carry)
            full = e.binary(ops.EQ, k, length)
            carry = e.convert(ops.ZEXT, INT.ir, full)
            digits.append(e.select(full, 0, k))
        return tuple(digits[::-1])

    def next(state: Operand) -> Operand:
        k, index = site.items(state)
        return pack([plain.next(k), site.compute(index.type, advance, index, shape)])

    first = pack([plain.first, pack([constant(0)] * len(site.items(shape)))])
    return Counter(
        plain.iterable, first, lambda x: plain.test(site.items(x)[0]), lambda x: item(site.items(x)[1]), next
    )


def index_at(site: Site, shape: Operand, k: Operand) -> Operand:
    """Compute the index of the kth element in C order."""

    def emit(e: Emitter, shape: tuple[Value, ...], k: Value) -> tuple[Value, ...]:
        index: list[Value] = []
        for length in shape[:0:-1]:
            outer = e.fold(ops.UDIV, k, e.fold(ops.SMAX, length, 1))
            index.append(e.fold(ops.SUB, k, e.fold(ops.MUL, outer, length)))
            k = outer
        return (k, *index[::-1])

    ndim = len(site.items(shape))
    return site.compute(TupleOf((INT,) * ndim), emit, shape, k) if ndim else pack([])


def _stepping(site: Site, iterable: Operand, start: Operand, stop: Operand, step: Operand) -> Counter:
    stride = value_of(step)
    if stride is None:
        # Inverting both sides reverses the comparison.
        sign = site.compute(INT, lambda e, step: e.binary(ops.ASHR, step, 63), step)
        stop = site.compute(INT, lambda e, stop, sign: e.binary(ops.XOR, stop, sign), stop, sign)

    def test(i: Operand) -> Operand:
        if stride is None:
            i = site.compute(INT, lambda e, i, sign: e.binary(ops.XOR, i, sign), i, sign)
        return site.compute_as(operator.lt, BOOL, _less, *((i, stop) if (stride or 0) >= 0 else (stop, i)))

    return Counter(iterable, start, test, lambda i: i, lambda i: site.compute_as(operator.add, INT, _advance, i, step))


def _less(e: Emitter, x: Value, y: Value) -> Value:
    return e.binary(ops.LT, x, y)


def _advance(e: Emitter, i: Value, step: Value) -> Value:
    return e.binary(ops.ADD_SAT, i, step)


def unpack(site: Site, operand: Operand, wanted: int, star: int | None) -> Sequence[Operand]:
    """Return one operand for each of that many targets. `star` is the place of the starred one."""
    operand = site.unwrapped(site.present(operand))
    too_few, too_many = wrong_count(operand.type, wanted - (star is not None), star is not None)
    if isinstance(operand.type, TupleOf):
        items = site.items(operand)
        if star is not None and len(items) >= wanted - 1:
            end = len(items) - (wanted - 1 - star)
            return [*items[:star], pack([pack(items[star:end])], list), *items[end:]]
        if len(items) != wanted:
            site.fail(too_few if len(items) < wanted else too_many, constant(len(items)))
        return items
    if star is not None:
        return _unpack_starred(site, operand, star, wanted - 1 - star, too_few)
    if isinstance(operand.type, Virtual) and is_stepped(site, operand.type):
        return _unpack_in_steps(site, counter_of(site, operand), wanted, too_few, too_many)

    def check(e: Emitter, count: Value) -> None:
        e.require(e.binary(ops.LE, wanted, count), too_few, count)
        e.require(e.binary(ops.LE, count, wanted), too_many, count)

    count = site.apply(COUNT, operand)
    if value_of(count) not in (None, wanted):  # so some of the items have no type
        site.fail(too_few if value_of(count) < wanted else too_many, count)
    site.compute(NONE, check, count)
    return [site.apply(ITEM, operand, constant(k)) for k in range(wanted)]


def _unpack_starred(site: Site, iterable: Operand, before: int, after: int, too_few: ErrorTemplate) -> list[Operand]:
    """Unpack any iterable into a list, with that many items before and after it."""
    has_slices = isinstance(iterable.type, Array | ListOf | Str)
    whole = iterable if has_slices else site.apply(list, iterable)
    count = site.apply(COUNT, whole)
    if value_of(count) is not None and value_of(count) < before + after:  # so its items have no type
        site.fail(too_few, count)
    site.compute(NONE, lambda e, count: e.require(e.binary(ops.LE, before + after, count), too_few, count), count)
    bounds = constant(before), constant(-after) if after else Operand(NONE), Operand(NONE)
    rest = site.apply(operator.getitem, whole, pack(bounds, slice))
    items = [site.apply(operator.getitem, whole, constant(k)) for k in (*range(before), *range(-after, 0))]
    return [*items[:before], rest if isinstance(rest.type, ListOf) else site.apply(list, rest), *items[before:]]


def _unpack_in_steps(
    site: Site, counter: Counter, wanted: int, too_few: ErrorTemplate, too_many: ErrorTemplate
) -> list[Operand]:
    """Unpack an iterator, asking for one item more than is wanted and no further."""

    def require(condition: Operand, reason: ErrorTemplate, count: int) -> None:
        if value_of(condition) is False:
            site.fail(reason, constant(count))
        site.compute(NONE, lambda e, condition: e.require(condition, reason, e.word(count)), condition)

    items, state = [], counter.first
    for k in range(wanted):
        require(counter.test(state), too_few, k)
        items.append(counter.item(state))
        state = counter.next(state)
    require(site.apply(operator.not_, counter.test(state)), too_many, wanted)
    return items
