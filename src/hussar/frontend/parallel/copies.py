"""The private copies of an array that the iterations of a parallel loop all add to, or the like.

The first run works on the array itself. Each other run has a copy that starts at the operation's identity, and the
copies are merged into the array in the order of the runs.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from functools import partial

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.parallel.updates import Combine
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.tensor.builder import State
from hussar.tensor.graph import Fill, Item, Map, Strided
from hussar.tensor.loops import store_all
from hussar.tensor.order import strides_in
from hussar.types.arrays import Array
from hussar.types.core import INEXACT, INT, Number, Type

_LINE = 128  # bytes, so that no two copies share a cache line
_BITWISE: dict[object, ops.Op] = {operator.and_: ops.AND, operator.or_: ops.OR, operator.xor: ops.XOR}
_INTEGER: dict[object, ops.Op] = {operator.add: ops.ADD, operator.mul: ops.MUL, **_BITWISE}
_OPS: dict[str, dict[object, ops.Op]] = {  # a comparison says when the copy's element replaces the array's
    "bool": {operator.add: ops.OR, operator.mul: ops.AND, min: ops.AND, max: ops.OR, **_BITWISE},
    "int": {**_INTEGER, min: ops.SMIN, max: ops.SMAX},
    "uint": {**_INTEGER, min: ops.UMIN, max: ops.UMAX},
    "float": {operator.add: ops.FADD, operator.mul: ops.FMUL, min: ops.FLT, max: ops.FLT},
    "complex": {operator.add: ops.FADD},
}


def can_copy(array: Type, combine: Combine, stored: Iterable[Type]) -> bool:
    """Whether updates that store values of these types give the same in any grouping, but for rounding."""
    assert isinstance(array, Array)
    element = array.scalar
    if not isinstance(element, Number):
        return False

    def is_exact(type: Type) -> bool:
        number = type.scalar if isinstance(type, Array) else type
        if not isinstance(number, Number):
            return bool(type.members) and combine in (min, max) and all(map(is_exact, type.members))
        if number is INT and combine in (min, max):
            return element.kind != "bool"
        return number is element or number.kind == element.kind in INEXACT

    return array.writable is True and combine in _OPS[element.kind] and all(map(is_exact, stored))


def _identity(element: Number, combine: Combine) -> float:
    op = _OPS[element.kind][combine]
    if op is ops.FLT:
        return math.inf if combine is min else -math.inf
    if op in (ops.AND, ops.UMIN):
        return 1 if element.kind == "bool" else -1
    if op in (ops.SMIN, ops.SMAX):
        return element.highest if op is ops.SMIN else element.lowest
    return {ops.MUL: 1, ops.FMUL: 1.0, ops.FADD: -0.0}.get(op, 0)


class Copies:
    def __init__(self, e: Emitter, array: Strided, type: Array, combine: Combine, runs: Value) -> None:
        self.e, self.array, self.type, self.combine, self.runs = e, array, type, combine, runs
        self.step = e.fold(ops.AND, e.fold(ops.ADD, e.product([*array.shape, array.element.size]), _LINE), -_LINE)
        others = e.fold(ops.SMAX, e.fold(ops.SUB, runs, 1), 0)
        self.data, self.owner = e.allocate([others, self.step], 1)

    def _copy(self, run: Value) -> Strided:
        e, array = self.e, self.array
        data = e.offset(self.data, [e.fold(ops.SUB, run, 1)], [self.step])
        strides = strides_in(e, array.shape, array.element.size, self.type.order.axes)
        return Strided(array.element, array.shape, data, strides, array.layout, e.word(0))

    def begin(self, run: Value) -> Strided:
        """Return the array that a run is to update."""
        e, array, element = self.e, self.array, self.array.element
        copy, is_later = self._copy(run), e.fold(ops.NE, run, 0)
        identity = element.join([e.const(element.type, _identity(self.type.element, self.combine))] * element.parts)
        start = Fill(element, (), identity)
        e.when(is_later, partial(store_all, e, copy.addresses(), element, start, self.type.order.axes))
        pairs = zip([copy.data, *copy.strides], [array.data, *array.strides], strict=True)
        data, *strides = [e.pick(is_later, *pair) for pair in pairs]
        return copy.moved(array.shape, data, strides, array.layout)

    def merge(self) -> None:
        e, array, element = self.e, self.array, self.array.element
        op = _OPS[self.type.element.kind][self.combine]

        def combined(total: Item, item: Item) -> Item:
            if op is ops.FLT:
                return e.select(e.binary(op, *((item, total) if self.combine is min else (total, item))), item, total)
            return element.join([e.binary(op, *pair) for pair in zip(*map(element.split, (total, item)), strict=True)])

        def one(run: Value, state: State) -> State:
            merged = Map("merge", element, array.shape, [array, self._copy(run)], combined)
            store_all(e, array.addresses(), element, merged, self.type.order.axes, apart=True)
            return state

        e.count(self.runs, (), one, 1)
        e.release(self.owner)
