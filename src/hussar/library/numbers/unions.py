"""The representation of a union of numbers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter, Reasons
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import (
    Held,
    Representation,
    as_scalar,
    as_tuple,
    represents,
    take_apart,
)
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.emitting.unions import Tagged, case_of, has_tag, retagged, tagged
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.types.core import Number, Type
from hussar.types.guards import Guard
from hussar.types.unions import Member, NumberUnion, class_of, embeds


def _emitter(b: ObjectBuilder) -> Emitter:
    """Make an emitter that adds to the builder's block."""
    e = Emitter(b.function, Reasons(), b.objects, False, NotImplemented)
    e.block, e.position = b.block, b.position
    return e


@represents(NumberUnion)
class UnionRepresentation(Representation):
    def assemble(self, e: Emitter, type: NumberUnion, parts: Iterator[Value], bounded: bool) -> Tagged:
        return next(parts), *[e.assemble(carrier, parts) for carrier in type.carriers]

    def take_apart(self, held: Tagged, type: NumberUnion) -> list[Value]:
        return [held[0], *[part for pair in zip(held[1:], type.carriers, strict=True) for part in take_apart(*pair)]]

    def owners(self, held: Tagged, type: NumberUnion) -> list[Value]:
        return []

    def coerce(self, e: Emitter, held: Held, source: Member | NumberUnion, target: NumberUnion) -> Tagged:
        if isinstance(source, NumberUnion):
            return retagged(e, as_tuple(held), source, target)
        return tagged(e, as_scalar(held), source, target)

    def may_raise(self, source: Type, target: NumberUnion) -> bool:
        return any(not embeds(each, class_of(each)) and each not in target.members for each in source.members)

    def box(self, boxer: Boxer, type: NumberUnion) -> Value:
        b, done = boxer.b, Block(I64)
        held = self.assemble(_emitter(b), type, islice(boxer.values, len(type.parts)), False)
        for place, case in enumerate(type.cases):
            others = Block() if case is not type.cases[-1] else None
            if others:
                b.proceed_if(has_tag(_emitter(b), held[0], place), others)
            parts = take_apart(case_of(_emitter(b), held, type, case), case.type)
            b.jump(done, boxer._replace(values=iter(parts)).box(case.type))
            if others:
                b.place(others)
        return b.place(done)[0]

    def unbox(self, unboxer: Unboxer, boxed: Value, type: NumberUnion, guard: Guard) -> list[Value]:
        b, done = unboxer.b, Block(*type.parts)
        for each in guard.items:
            assert isinstance(each.type, Number)
            otherwise = Block()
            parts = unboxer._replace(mismatch=otherwise).parts(boxed, each)
            e = _emitter(b)
            number = as_scalar(e.assemble(each.type, iter(parts)))
            alike = [case.number for case in type.cases if case.number.name == each.type.name]  # as a signature allows
            b.jump(done, *self.take_apart(tagged(e, number, each.type if each.type in alike else alike[0], type), type))
            b.place(otherwise)
        b.jump(unboxer.mismatch)
        return b.place(done)
