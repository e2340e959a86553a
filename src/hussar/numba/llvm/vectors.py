"""Vectors, whatever the target's are. A short one is its lanes. A long one from memory stays `Lazy` as it goes through
operations on lanes, and so becomes one loop where it is stored or reduced, which the optimiser makes a vector loop.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import byte_order
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.numba.llvm.scalars import resize
from hussar.numba.llvm.types import Type, VectorType
from hussar.numba.llvm.values import I1, TEMPORARIES, Lazy, items_of, load, scalar_type, size_of, store

_LONG = 16  # lanes


def lane_type(type: Type) -> Type:
    return type.element if isinstance(type, VectorType) else type


def shaped_like(model: Type, lane: Type) -> Type:
    return VectorType(lane, model.count) if isinstance(model, VectorType) else lane


def lanewise(e: Emitter, type: Type, emit: Callable[..., Any], operands: Sequence[Any]) -> Any:
    """Apply a function of numbers to operands that have the shape of the type."""
    if not isinstance(type, VectorType):
        return emit(*operands)
    if any(isinstance(x, Lazy) for x in operands) and all(isinstance(x, Lazy) or len(set(x)) == 1 for x in operands):
        return Lazy(e, lambda k: emit(*[x(k) if isinstance(x, Lazy) else x[0] for x in operands]))
    return tuple(map(emit, *[items_of(e, type, x) for x in operands]))


def loaded(e: Emitter, type: Type, address: Value, access: Access, may_change: bool = False) -> Any:
    """Load a value. A long vector is only copied if the memory may change before its use."""
    if not isinstance(type, VectorType) or type.count < _LONG:
        return load(e, type, address, access)
    step = e.word(size_of(type.element))
    lanes = Lazy(e, lambda k: load(e, type.element, e.offset(address, [k], [step]), access), (address, access))
    return _through_memory(e, type, type, lanes) if may_change else lanes


def _through_memory(e: Emitter, source: Type, target: Type, held: Any) -> Any:
    store(e, source, slot := e.slot(size_of(source)), held, TEMPORARIES)
    return loaded(e, target, slot, TEMPORARIES)


def reinterpreted(e: Emitter, source: Type, target: Type, held: Any) -> Any:
    """Emit a bitcast between types of one size, of which at least one is a vector."""
    if isinstance(source, VectorType) and source.element == I1:
        lanes = items_of(e, source, held)[:: 1 if byte_order() == "<" else -1]
        bits = [e.binary(ops.SHL, resize(e, lane, scalar_type(target)), n) for n, lane in enumerate(lanes)]
        return reduce(lambda x, y: e.binary(ops.OR, x, y), bits)
    if isinstance(held, Lazy) and held.address:
        return loaded(e, target, *held.address)
    return _through_memory(e, source, target, held)


def reduced(e: Emitter, type: VectorType, held: Any, combine: Callable[[Value, Value], Value], start: Any) -> Value:
    """Combine `start` with each lane in turn."""
    if isinstance(held, Lazy):
        return e.count(e.word(type.count), [start], lambda k, state: [combine(state[0], held(k))])[0]
    return reduce(combine, held, start)  # type: ignore[no-any-return]
