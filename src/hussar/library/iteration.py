"""Ranges and iterators, and for every iterable how many items it has and what the kth is."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.conversion import INT_OVERFLOW
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.counting import index_at, is_stepped
from hussar.frontend.registry import COUNT, ITEM, REGISTRY, NotApplicable
from hussar.frontend.site import ITERATORS, WALKS, Site, is_generator, is_iterator, pack, value_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers.integers import plain
from hussar.library.numbers.operators import folded
from hussar.library.numbers.representation import as_index
from hussar.library.subscripts import part_of, tuple_item
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.builder import known
from hussar.types.arrays import Array
from hussar.types.callables import Step
from hussar.types.core import INT, NONE, RefCounted, Static, TupleOf, Virtual, text_type
from hussar.types.declared import StructuredArray

_ZERO_STEP = ErrorTemplate(ValueError, ("range() arg 3 must not be zero",))
_COUNT_OF = Step(lambda site, items: site.apply(COUNT, items))
_ITEM_OF = Step(lambda site, items, k: site.apply(ITEM, items, k))


def _maker(operand: Operand) -> object:
    return operand.type.maker if isinstance(operand.type, Virtual) else None


def _iterable(operand: Operand) -> Operand:
    type = operand.type
    if (
        isinstance(type, TupleOf | RefCounted)
        or text_type(type)
        or (isinstance(type, Array) and type.ndim)
        or (isinstance(type, StructuredArray) and type.starts.ndim)
        or _maker(operand) in (range, list, *ITERATORS)
    ):
        return operand
    raise NotApplicable("Ranges, tuples, containers and arrays with an axis can be iterated over.")


@REGISTRY.register(range)
def _range(site: Site, first: Operand, second: Operand | None = None, step: Operand | None = None, /) -> Operand:
    start, stop = (first, second) if second else (constant(0), first)
    start, stop, step = (as_index(site, x) for x in (start, stop, step or constant(1)))
    if value_of(step) == 0:
        site.fail(_ZERO_STEP)
    if value_of(step) is None:
        site.compute(NONE, lambda e, step: e.require(e.binary(ops.NE, step, 0), _ZERO_STEP), step)
    return pack([start, stop, step], range)


@REGISTRY.register(enumerate)
def _enumerate(site: Site, iterable: Operand, start: Operand | None = None) -> Operand:
    return pack([_source(site, iterable), as_index(site, start or constant(0))], enumerate)


@REGISTRY.register(zip)
def _zip(site: Site, *iterables: Operand, strict: Operand | None = None) -> Operand:
    if strict and value_of(strict) is not False:
        raise NotApplicable("Compare the lengths before the loop instead of passing `strict`.")
    return pack([_source(site, x) for x in iterables], zip)


@REGISTRY.register(reversed)
def _reversed(site: Site, sequence: Operand, /) -> Operand:
    if _maker(_iterable(sequence)) in ITERATORS:
        raise NotApplicable("Only a range, a tuple or an array can be reversed.")
    if isinstance(site.unwrapped(sequence).type, TupleOf):
        return pack([pack(site.items(site.unwrapped(sequence))[::-1])], iter)
    if _maker(sequence) is range:
        start, stop, step = site.items(sequence)
        if value_of(step) == 1 and value_of(start) not in (None, INT.lowest):  # stays a plain counted loop
            last = site.compute(INT, lambda e, stop: e.binary(ops.ADD_SAT, stop, -1), stop)
            return pack([pack([last, constant(value_of(start) - 1), constant(-1)], range)], iter)
    if isinstance(sequence.type, RefCounted):  # which may change meanwhile
        return pack([site.started(sequence), site.apply(COUNT, sequence)], reversed)
    return pack([sequence], reversed)


def _source(site: Site, iterable: Operand) -> Operand:
    return iterable if is_generator(iterable.type) else site.started(_iterable(iterable))


def _lazily(site: Site, name: str, *operands: Operand) -> Operand:
    """Call a library generator. It is compiled with the caller's options, with which it calls the function."""
    from hussar.library.containers.routines import sequences

    types, options = tuple([x.type.widened() for x in operands]), site.target.options._replace(locals=())
    return site.call(site.inferrer.specialise(getattr(sequences, name), types, options, False), operands)


@REGISTRY.register(map)
def _map(site: Site, function: Operand, first: Operand, /, *others: Operand) -> Operand:
    if others:
        return _lazily(site, "mapped", function, _zip(site, first, *others), constant(True))
    return _lazily(site, "mapped", function, _source(site, first), Operand(NONE))


@REGISTRY.register(filter, takes_none=True)
def _filter(site: Site, function: Operand, iterable: Operand, /) -> Operand:
    return _lazily(site, "filtered", function, _source(site, site.present(iterable)))


@REGISTRY.register(iter)
def _iter(site: Site, iterable: Operand, /) -> Operand:
    """Make an iterator. That of a sequence may be kept and read any number of times, and any other only once."""
    if is_iterator(iterable.type):
        return iterable
    source = _source(site, iterable)
    if is_stepped(site, source.type):
        return pack([source], iter)
    place = site.apply(np.zeros, constant(1), Operand(Static(np.int64)))
    return _lazily(site, "iterator", source, place, Operand(Static(_COUNT_OF)), Operand(Static(_ITEM_OF)))


@REGISTRY.register(next, takes_none=True)
def _next(site: Site, iterator: Operand, /, *default: Operand) -> Operand:
    """Take the next item. An iterator is read only once, or keeps its place itself, so that is its first."""
    from hussar.library.containers.routines import sequences

    if not is_iterator(iterator.type) or len(default) > 1:
        raise NotApplicable
    found = reduced(site, iterator, sequences.boxed, Operand(NONE), stops=True)
    return site.call_library(sequences.first, found, pack(default))


def reduced(
    site: Site, iterable: Operand, step: Callable[..., Any], first: Operand, *context: Operand, stops: bool = False
) -> Operand:
    """Combine the items by `step(value, item, *context)`, a routine. If it `stops`, a true value is the last."""
    from hussar.library.containers.routines import sequences

    if is_generator(iterable.type):
        from hussar.frontend.inference.generators import Fold, fold

        return fold(site, iterable, Fold(step, stops), first, context)
    operands = iterable, Operand(Static(step)), constant(stops), first, pack(context)
    types = [x.type if x is first or x is operands[2] else x.type.widened() for x in operands]
    return site.call(site.library(sequences.folded, *types), operands)


def _bound(n: int, site: Site, span: Operand, /) -> Operand:
    if _maker(span) not in (range, slice):
        raise NotApplicable
    return site.items(span)[n]


for _n, _name in enumerate((".start", ".stop", ".step")):
    REGISTRY.register(_name)(partial(_bound, _n))


@REGISTRY.register(".indices()")
def _indices(site: Site, span: Operand, length: Operand, /) -> Operand:
    from hussar.library.containers.routines.sequences import slice_indices

    if _maker(span) is not slice:
        raise NotApplicable
    bounds = [x if x.type == NONE else as_index(site, site.present(x)) for x in site.items(span)]
    return site.call_library(slice_indices, *bounds, as_index(site, length))


@REGISTRY.register(tuple)
def _tuple(site: Site, items: Operand | None = None, /) -> Operand:
    if items and not isinstance(site.unwrapped(items).type, TupleOf):
        raise NotApplicable("A tuple's length must be known when the function is compiled. Use a list.")
    return pack(site.items(site.unwrapped(items)) if items else [])


def _range_length(e: Emitter, bounds: tuple[Value, Value, Value]) -> Value:
    """Compute a range's length. It is unsigned, as it may reach 2**64 - 1."""
    start, stop, step = bounds
    if known(step) == 1 and known(start) == 0:
        return e.binary(ops.SMAX, stop, 0)
    rising = e.binary(ops.LT, 0, step)
    low, high = e.select(rising, start, stop), e.select(rising, stop, start)
    further = e.binary(ops.UDIV, e.binary(ops.SUB, e.binary(ops.SUB, high, low), 1), e.unary(ops.ABS, step))
    return e.select(e.binary(ops.LT, low, high), e.binary(ops.ADD, further, 1), 0)


def _checked_range_length(e: Emitter, bounds: tuple[Value, Value, Value]) -> Value:
    length = _range_length(e, bounds)
    e.require(e.binary(ops.LE, 0, length), INT_OVERFLOW)
    return length


@REGISTRY.register(len)
def _len(site: Site, sequence: Operand, /) -> Operand:
    if _maker(sequence) in ITERATORS and _maker(sequence) is not np.flatiter:
        raise NotApplicable
    return site.compute(INT, _checked_range_length, sequence) if _maker(sequence) is range else _count(site, sequence)


@REGISTRY.register(COUNT)
def _count(site: Site, iterable: Operand) -> Operand:
    type, maker = _iterable(iterable).type, _maker(iterable)
    if isinstance(type, Array):
        return site.compute(INT, lambda e, array: array.shape[0], iterable, role=Role.MEASURES)
    if isinstance(type, TupleOf):
        return constant(len(type.items))
    if maker is range:
        return site.compute(INT, lambda e, r: e.binary(ops.UMIN, _range_length(e, r), INT.highest), iterable)
    if maker is reversed and len(site.items(iterable)) > 1:
        return site.items(iterable)[1]
    counts = [site.apply(COUNT, x) for x in site.items(iterable)[: None if maker is zip else 1]]
    if not counts or 0 in map(value_of, counts):
        return constant(0)
    least = counts[0]
    for count in counts[1:]:
        least = folded(min, least, count) or site.compute(INT, plain(ops.SMIN), least, count)
    return least


@REGISTRY.register(ITEM)
def _item(site: Site, iterable: Operand, k: Operand) -> Operand:
    type, maker = iterable.type, _maker(iterable)
    if isinstance(type, Array):
        return part_of(site, iterable, type, [k], lambda e, array, _, k: e.binary(ops.INSIDE, k, array.shape[0]))
    if isinstance(type, TupleOf):
        return tuple_item(site, iterable, type, k)
    if maker is range:
        return site.compute(INT, lambda e, r, k: e.binary(ops.ADD, r[0], e.binary(ops.MUL, k, r[2])), iterable, k)
    items = site.items(iterable)
    if maker in WALKS:
        return site.apply((ITEM, maker), index_at(site, items[1], k), *items[2:])
    if maker is zip:
        return pack([site.apply(ITEM, x, k) for x in items])
    if maker is enumerate:
        return pack(
            [k if value_of(items[1]) == 0 else site.apply(operator.add, items[1], k), site.apply(ITEM, items[0], k)]
        )
    if maker is reversed:
        count = site.compute(INT, _range_length, items[0]) if _maker(items[0]) is range else _count(site, iterable)
        k = site.compute(INT, lambda e, n, k: e.binary(ops.SUB, e.binary(ops.SUB, n, 1), k), count, k)
    return site.apply(ITEM, items[0], k)
