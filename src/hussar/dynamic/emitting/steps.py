"""Thaws and freezes the frame of a generator that is driven. See `hussar.dynamic.drivers`."""

from __future__ import annotations

from hussar.dynamic import drivers, layout
from hussar.dynamic.emitting.attributes import tuple_item
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.making import boxed
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.storing import load, store
from hussar.dynamic.emitting.values import Abstract, Boxed
from hussar.dynamic.frames import Paused
from hussar.ir import ops


def _frozen(e: Control, state: Boxed) -> Abstract:
    return load(e, ("cell", state), lambda: e.b.at(state.word, layout.CELL_VALUE))


def _keep(e: Control, state: Boxed, value: Abstract) -> None:
    store(e, ("cell", state), lambda: e.b.at(state.word, layout.CELL_VALUE), value)


@handles(drivers.point_in)
def _point_in(e: Control, state: Boxed) -> Abstract:
    return tuple_item(e, _frozen(e, state), 0)


@handles(drivers.thaw)
def _thaw(e: Control, state: Boxed, which: Boxed, sent: Abstract) -> Abstract:
    points = [kind.detail for kind, _ in e.kinds(which).most_common() if (which, kind.detail) not in e.state.excluded]
    point, is_generic = points[0], e.step.is_generic
    e.step.is_generic = True  # no other form of it can be compiled
    e.test_case(e.b.op(ops.EQ, which.word, e.address(point)), which, point, is_last=len(points) == 1)
    e.step.is_generic = is_generic
    frozen = _frozen(e, state)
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
            if (value, None) in e.state.excluded:
                slots[place] = e.null
            else:
                e.fork(e.b.op(ops.NE, value.word, 0), value, None)
    point = drivers.point_of(maker, [each is not e.null for each in slots])
    frozen = e.virtual_tuple(e.constant(point), *[each for each in slots if each is not e.null])
    e.state.replace(generator, e.none)
    del e.state.heap[generator]  # type: ignore[arg-type]
    _keep(e, state, boxed(e, frozen)[0])
    return item
