"""Thaws and freezes the frame of a generator that is driven. See `hussar.dynamic.drivers`."""

from __future__ import annotations

from typing import cast

from hussar.dynamic import drivers, layout
from hussar.dynamic.emitting.attributes import tuple_item
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.storing import load, store
from hussar.dynamic.emitting.values import Abstract, Boxed, Const
from hussar.dynamic.frames import Paused
from hussar.dynamic.kinds import Refined
from hussar.ir import ops


def _frozen(e: Control, state: Boxed) -> Abstract:
    return load(e, ("cell", state), lambda: e.b.at(state.word, layout.CELL_VALUE))


def _keep(e: Control, state: Boxed, value: Abstract) -> None:
    store(e, ("cell", state), lambda: e.b.at(state.word, layout.CELL_VALUE), value)


@handles(drivers.point_in)
def _point_in(e: Control, state: Boxed, sent: Const | Boxed) -> Abstract:
    b, frozen = e.b, _frozen(e, state)
    assert type(frozen) is Boxed
    e.step.is_generic = True  # no other form of it can be compiled
    e.complete_unless(e.has_class(frozen, tuple), e.none)
    which = e.pointer(cast(Boxed, tuple_item(e, frozen, 0)))
    for point in [kind.detail for kind in list(e.step.at.results) if type(kind) is Refined]:
        with e.aside(e.split(b.op(ops.NE, which, e.address(point)))):
            if point.paused.is_delegating:
                e.complete_unless(b.fold(ops.EQ, e.pointer(sent), id(None)), e.none)
            e.complete(e.constant(point if point.paused.unit.stays_driven() else None))
    e.guard(b.fold(ops.EQ, 0, 1))
    return e.none


@handles(drivers.thaw)
def _thaw(e: Control, state: Boxed, which: Const, sent: Abstract) -> Abstract:
    point, frozen = which.value, _frozen(e, state)
    slots = point.spread([tuple_item(e, frozen, 1 + n) for n in range(sum(point.present))], e.null)
    for value in slots:
        if type(value) is Boxed:
            value.is_new = True
    generator = e.virtual(point.paused, *slots, *[sent] * point.paused.has_started)
    _keep(e, state, e.none)
    return generator


@handles(drivers.freeze)
def _freeze(e: Control, generator: Abstract, item: Abstract, state: Boxed) -> Abstract:
    maker, (*slots, _) = e.contents(generator)
    assert type(maker) is Paused
    for place, value in enumerate(slots):
        if type(value) is Boxed and value.optional:
            if not maker.at.live >> place & 1:  # it is only kept alive, so None will do for it
                slots[place] = Boxed(e.b.pick(e.b.op(ops.EQ, value.word, 0), id(None), value.word))
            elif (value, None) in e.state.excluded:
                slots[place] = e.null
            else:
                e.fork(e.b.op(ops.NE, value.word, 0), value, None)
    point = drivers.point_of(maker, [each is not e.null for each in slots])
    frozen = e.virtual_tuple(e.constant(point), *[each for each in slots if each is not e.null])
    e.state.replace(generator, e.none)
    del e.state.heap[generator]  # type: ignore[arg-type]
    _keep(e, state, boxed(e, frozen)[0])
    return item
