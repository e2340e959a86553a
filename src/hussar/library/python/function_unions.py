"""A value that is one of several known functions. A call of it branches, so that each function can be inlined."""

from __future__ import annotations

from collections.abc import Iterator

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import Held, Representation, as_value, represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.types.callables import object_of
from hussar.types.core import Type
from hussar.types.functions import FunctionUnion, functions_in
from hussar.types.guards import Guard


class WordRepresentation(Representation):
    """The base of the representations that hold one word, which is no reference."""

    def assemble(self, e: Emitter, type: Type, parts: Iterator[Value], bounded: bool) -> Value:
        return next(parts)

    def take_apart(self, held: Value, type: Type) -> list[Value]:
        return [held]

    def owners(self, held: Value, type: Type) -> list[Value]:
        return []


def picked(e: ObjectBuilder, place: Held, words: list[Value]) -> Value:
    """Select among a word for each function of a static or a union."""
    chosen = words[0]
    for number, word in enumerate(words[1:], 1):
        chosen = e.pick(e.op(ops.EQ, as_value(place), number), word, chosen)
    return chosen


@represents(FunctionUnion)
class FunctionUnionRepresentation(WordRepresentation):
    def coerce(self, e: Emitter, held: Held, source: Type, target: FunctionUnion) -> Value:
        return picked(e, held, [e.word(target.functions.index(function)) for function in functions_in(source)])

    def box(self, boxer: Boxer, type: FunctionUnion) -> Value:
        b, place = boxer.b, next(boxer.values)
        return boxer.new_reference(picked(b, place, [b.address_of(object_of(each)) for each in type.functions]))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: FunctionUnion, guard: Guard) -> list[Value]:
        b, place = unboxer.b, unboxer.b.word(-1)
        for number, function in enumerate(type.functions):
            place = b.pick(b.op(ops.EQ, boxed, b.address_of(object_of(function))), number, place)
        b.proceed_if(b.op(ops.LE, 0, place), unboxer.mismatch)
        return [place]
