"""The representations of None and other static values, tuples, optionals, and objects."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from hussar.frontend.emitting.box import Boxer, box_tuple, call_with
from hussar.frontend.emitting.conversion import absent
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import (
    Held,
    Representation,
    as_tuple,
    coerce,
    may_raise,
    owners_in,
    represents,
    take_apart,
)
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.inference.raising import is_exception_class
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.support.error_templates import FString
from hussar.types import object_layout
from hussar.types.callables import object_of
from hussar.types.core import (
    NONE,
    Compound,
    OptionalOf,
    PyObject,
    RefCounted,
    Static,
    TupleOf,
    Type,
    Virtual,
)
from hussar.types.guards import Guard
from hussar.types.joins import UNBOUND, MaybeUnbound

Words = tuple[Value, ...]
_PLAIN_MAKERS = (list, range, slice, getattr)


@represents(Static)
class StaticRepresentation(Representation):
    def assemble(self, e: Emitter, type: Static, parts: Iterator[Value], bounded: bool) -> None:
        return None

    def take_apart(self, held: None, type: Static) -> list[Value]:
        return []

    owners = take_apart

    def coerce(self, e: Emitter, held: Held, source: Type, target: Static) -> None:
        raise TypeError(f"{source} cannot have joined in {target}")

    def box(self, boxer: Boxer, type: Static) -> Value:
        return boxer.existing(object_of(type.value))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Static, guard: Guard) -> list[Value]:
        unboxer.expect(boxed, unboxer.b.address_of(type.value))
        return []


class CompoundRepresentation(Representation):
    """The base of the representations that hold a tuple of what holds each item."""

    def assemble(self, e: Emitter, type: Compound, parts: Iterator[Value], bounded: bool) -> tuple[Held, ...]:
        return tuple([e.assemble(item, parts, bounded) for item in type.items])

    def take_apart(self, held: tuple[Held, ...], type: Compound) -> list[Value]:
        return [part for pair in zip(held, type.items, strict=True) for part in take_apart(*pair)]

    def owners(self, held: tuple[Held, ...], type: Compound) -> list[Value]:
        return [owner for pair in zip(held, type.items, strict=True) for owner in owners_in(*pair)]

    def coerce(self, e: Emitter, held: tuple[Held, ...], source: Compound, target: Compound) -> tuple[Held, ...]:
        return tuple([coerce(e, *each) for each in zip(held, source.items, target.items, strict=True)])

    def may_raise(self, source: Type, target: Compound) -> bool:
        return isinstance(source, Compound) and any(map(may_raise, source.items, target.items))


@represents(TupleOf)
class TupleRepresentation(CompoundRepresentation):
    def box(self, boxer: Boxer, type: TupleOf) -> Value:
        return box_tuple(boxer, type)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: TupleOf, guard: Guard) -> list[Value]:
        return unboxer.items(boxed, guard.items)


@represents(Virtual)
class VirtualRepresentation(CompoundRepresentation):
    def can_box(self, type: Virtual) -> bool:
        return type.maker in _PLAIN_MAKERS or isinstance(type.maker, FString) or is_exception_class(type.maker)

    def box(self, boxer: Boxer, type: Virtual) -> Value:
        return call_with(boxer, type.maker, type)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Virtual, guard: Guard) -> list[Value]:
        bounds = [unboxer.b.field(boxed, object_layout.SLICE_BOUNDS + 8 * n) for n in range(len(guard.items))]
        return [part for pair in zip(bounds, guard.items, strict=True) for part in unboxer.parts(*pair)]


@represents(OptionalOf)
class OptionalRepresentation(Representation):
    def assemble(self, e: Emitter, type: OptionalOf, parts: Iterator[Value], bounded: bool) -> tuple[Value, Held]:
        return next(parts), e.assemble(type.item, parts, bounded)

    def take_apart(self, held: tuple[Value, Held], type: OptionalOf) -> list[Value]:
        return [held[0], *take_apart(held[1], type.item)]

    def owners(self, held: tuple[Value, Held], type: OptionalOf) -> list[Value]:
        return owners_in(held[1], type.item)

    def coerce(self, e: Emitter, held: Held, source: Type, target: OptionalOf) -> Held:
        if source == (UNBOUND if isinstance(target, MaybeUnbound) else NONE):
            return e.assemble(target, iter(absent(e, target)))
        if isinstance(source, OptionalOf) and source.__class__ is target.__class__:
            is_there, item = as_tuple(held)
            return is_there, coerce(e, item, source.item, target.item)
        return e.const(ir.BOOL, 1), coerce(e, held, source, target.item)

    def may_raise(self, source: Type, target: OptionalOf) -> bool:
        return may_raise(source.non_optional, target.item)

    def box(self, boxer: Boxer, type: OptionalOf) -> Value:
        b, absent, done = boxer.b, Block(), Block(I64)
        b.proceed_if(next(boxer.values), absent)
        b.jump(done, boxer.box(type.item))
        b.place(absent)
        b.jump(done, boxer.existing(None))
        return b.place(done)[0]

    def unbox(self, unboxer: Unboxer, boxed: Value, type: OptionalOf, guard: Guard) -> list[Value]:
        b, done = unboxer.b, Block(*type.parts)
        b.proceed_if(b.op(ops.NE, boxed, b.address_of(None)), done, *absent(b, type))
        b.jump(done, 1, *unboxer.parts(boxed, guard.items[0]))
        return b.place(done)


@represents(RefCounted)
class WordsRepresentation(Representation):
    """A tuple of words, of which the last is the owner."""

    def assemble(self, e: Emitter, type: RefCounted, parts: Iterator[Value], bounded: bool) -> Words:
        return tuple([next(parts) for _ in range(type.words)])

    def take_apart(self, held: Words, type: RefCounted) -> list[Value]:
        return [*held]

    def owners(self, held: Words, type: RefCounted) -> list[Value]:
        return [held[-1]]

    def coerce(self, e: Emitter, held: Words, source: Type, target: RefCounted) -> Words:
        assert source.parts == target.parts
        return held


@represents(PyObject)
class ObjectRepresentation(WordsRepresentation):
    def box(self, boxer: Boxer, type: PyObject) -> Value:
        address, _ = islice(boxer.values, type.words)
        return boxer.new_reference(address)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: PyObject, guard: Guard) -> list[Value]:
        return [boxed, unboxer.b.op(ops.ADD, boxed, 0)]  # the owner is a value of its own, so that it can be replaced
