"""Iteration. Every `for` loop has one counter: the value itself for a range, and otherwise the item's number.
Over several axes it is a tuple of that number and the index.

The counter steps with a saturating add, so a range that ends near the limit of an int needs no overflow check.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.errors import CompileError
from hussar.frontend.model.joins import widened
from hussar.frontend.model.types import BOOL, INT, NONE, UINT64, Counted, Record, TupleOf, Type
from hussar.frontend.program import Reason
from hussar.frontend.registry import COUNT, ITEM
from hussar.frontend.site import WALKS, Site, is_generator, pack, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value

UNROLLED = "unrolled tuple"  # the maker of a record for whose every item a loop's body is typed anew


class Counter(NamedTuple):
    """Each function takes the counter's present value."""

    iterable: Operand
    first: Operand
    test: Callable[[Operand], Operand]
    item: Callable[[Operand], Operand]
    next: Callable[[Operand], Operand]
    fixed_type: Type | None = None

    @property
    def type(self) -> Type:
        return self.fixed_type or widened(self.first.type)


def counter_of(site: Site, iterable: Operand, previous: Operand | None = None) -> Counter:
    """A loop that is resumed starts at what follows its `previous` value."""
    iterable = site.started(site.unwrapped(site.present(iterable)))
    if is_generator(iterable.type):
        from hussar.frontend.syntax.generators import generator_counter

        return generator_counter(site, iterable, previous)
    if isinstance(iterable.type, Record) and iterable.type.maker is enumerate and is_generator(iterable.type.items[0]):
        return _numbered(site, iterable, previous)
    counter = _by_count(site, iterable)
    return counter._replace(first=counter.next(previous)) if previous else counter


def _numbered(site: Site, iterable: Operand, previous: Operand | None) -> Counter:
    """`enumerate` of what has no count."""
    source, number = site.items(iterable)
    inner = counter_of(site, source, previous and site.items(previous)[1])

    def following(both: Operand) -> Operand:
        return site.compute(INT, _advance, site.items(both)[0], constant(1))

    return Counter(
        iterable,
        pack([following(previous) if previous else number, inner.first]),
        lambda both: inner.test(site.items(both)[1]),
        lambda both: pack([site.items(both)[0], inner.item(site.items(both)[1])]),
        lambda both: pack([following(both), inner.next(site.items(both)[1])]),
        TupleOf((INT, inner.type)),
    )


def _by_count(site: Site, iterable: Operand) -> Counter:
    if isinstance(iterable.type, Record) and iterable.type.maker is range:
        start, stop, step = site.items(iterable)
        counter = _stepping(site, iterable, start, stop, step)
        if widened(stop.type) is UINT64:  # as only Numba's ranges are
            return counter._replace(item=lambda i: site.compute(UINT64, lambda e, i: i, i))
        return counter
    count = site.apply(COUNT, iterable)
    counter = _stepping(site, iterable, constant(0), count, constant(1))
    if value_of(count) == 0:  # its items have no type
        return counter._replace(test=lambda k: constant(False))
    if isinstance(iterable.type, Record) and (maker := iterable.type.maker) in WALKS:
        _, shape, *rest = site.items(iterable)
        if len(site.items(shape)) > 1:
            return _odometer(site, counter, shape, lambda index: site.apply((ITEM, maker), index, *rest))
    if _may_change(iterable.type):
        counter = counter._replace(test=lambda k: site.compute(BOOL, _less, k, site.apply(COUNT, iterable)))
    return counter._replace(item=lambda k: site.apply(ITEM, iterable, k))


def _may_change(iterable: Type) -> bool:
    """Whether its count must be taken again in each round."""
    return any(map(_may_change, iterable.items)) if isinstance(iterable, Record) else isinstance(iterable, Counted)


def _odometer(site: Site, plain: Counter, shape: Operand, item: Callable[[Operand], Operand]) -> Counter:
    """Carries the index along, which `index_at` would have to divide for."""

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
    """Of the kth element in C order."""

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
        # Inverting both sides turns the comparison round.
        sign = site.compute(INT, lambda e, step: e.binary(ops.ASHR, step, 63), step)
        stop = site.compute(INT, lambda e, stop, sign: e.binary(ops.XOR, stop, sign), stop, sign)

    def test(i: Operand) -> Operand:
        if stride is None:
            i = site.compute(INT, lambda e, i, sign: e.binary(ops.XOR, i, sign), i, sign)
        return site.compute(BOOL, _less, i, stop) if (stride or 0) >= 0 else site.compute(BOOL, _less, stop, i)

    return Counter(iterable, start, test, lambda i: i, lambda i: site.compute(INT, _advance, i, step))


def _less(e: Emitter, x: Value, y: Value) -> Value:
    return e.binary(ops.LT, x, y)


def _advance(e: Emitter, i: Value, step: Value) -> Value:
    return e.binary(ops.ADD_SAT, i, step)


def unpack(site: Site, operand: Operand, wanted: int, star: int | None) -> Sequence[Operand]:
    """One operand for each of that many targets. `star` is the place of the starred one."""
    operand = site.unwrapped(site.present(operand))
    if isinstance(operand.type, TupleOf):
        items = site.items(operand)
        if star is not None and len(items) >= wanted - 1:
            end = len(items) - (wanted - 1 - star)
            return [*items[:star], pack([pack(items[star:end])], list), *items[end:]]
        if len(items) != wanted:
            site.fail(_miscount(wanted - (star is not None)), constant(len(items)))
        return items
    if star is not None:
        raise CompileError(f"{operand.type} cannot be unpacked into a starred target", "Only a tuple can.")

    def check(e: Emitter, count: Value) -> None:
        e.require(e.binary(ops.EQ, count, wanted), _miscount(wanted), count)

    count = site.apply(COUNT, operand)
    if value_of(count) not in (None, wanted):  # so some of the items have no type
        site.fail(_miscount(wanted), count)
    site.compute(NONE, check, count)
    return [site.apply(ITEM, operand, constant(k)) for k in range(wanted)]


def _miscount(wanted: int) -> Reason:
    return Reason(ValueError, (f"wrong number of values to unpack (expected {wanted}, got {{0}})",), (INT,))
