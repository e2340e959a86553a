"""Emits the work on a union of numbers, which is held as its tag and then what holds each payload."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from hussar.frontend.emitting.conversion import INT_OVERFLOW, cast, choose, convert
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Scalar, as_scalar, take_apart
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Value
from hussar.types.core import FLOAT32, INT, Constant, Number
from hussar.types.unions import Case, Member, NumberUnion, class_of, embeds

Tagged = tuple[Any, ...]


def has_tag(e: Emitter, tag: Value, place: int) -> Value:
    if tag.type is ir.BOOL:
        return tag if place else e.unary(ops.NOT, tag)
    return e.binary(ops.EQ, tag, place)


def by_tag(e: Emitter, tag: Value, options: Sequence[Value | None]) -> Value:
    """Select the option that the tag numbers. Any value will do in place of one that is None."""
    chosen, *others = [option for option in options if option]
    if all(other is chosen for other in others):
        return chosen
    if list(options) == [e.const(tag.type, place) for place in range(2 if tag.type is ir.BOOL else len(options))]:
        return tag
    first = chosen
    for place, option in enumerate(options):
        if option and option is not first:
            chosen = e.select(has_tag(e, tag, place), option, chosen)
    return chosen


def case_of(e: Emitter, held: Tagged, type: NumberUnion, case: Case) -> Scalar:
    """Read a union as one of its cases. The result is any value if the tag is another's."""
    if case.payload is None or isinstance(case.type, Constant):
        return as_scalar(e.assemble(case.type, iter(())))
    return cast(e, held[1 + case.payload], type.carriers[case.payload], case.number)


def converted(e: Emitter, held: Tagged, source: NumberUnion, target: Number) -> Scalar:
    """Convert a union as `convert` would each of its cases."""
    if source.carrier and not (target.real is FLOAT32 and INT in source.members):  # which is rounded twice
        return convert(e, held[1], source.carrier, target)
    options = [case_of(e, held, source, case) for case in source.cases]
    return as_scalar(choose(e, held[0], options, [case.type for case in source.cases], target))


def tagged(e: Emitter, held: Scalar, source: Member, target: NumberUnion) -> Tagged:
    """Put a number in a union that has its class."""
    place = target.place_of(class_of(source))
    payloads = [_zero(e, carrier) for carrier in target.carriers]
    if (payload := target.cases[place].payload) is not None:
        carrier = target.carriers[payload]
        is_constant = isinstance(source, Constant)
        payloads[payload] = (
            convert(e, held, source, carrier) if is_constant else cast(e, held, class_of(source), carrier)
        )
    return e.const(target.tag, place), *payloads


def retagged(e: Emitter, held: Tagged, source: NumberUnion, target: NumberUnion) -> Tagged:
    """Put a union in one that has all of its classes."""
    tag, places = held[0], [target.place_of(case.number) for case in source.cases]

    def carried(place: int, carrier: Number) -> Scalar:
        case = source.cases[place]
        own = None if case.payload is None else source.carriers[case.payload]
        if not isinstance(case.type, Constant) or (own and own.parts == carrier.parts):
            assert own and case.payload is not None
            return cast(e, held[1 + case.payload], own, carrier)
        if embeds(case.type, carrier):
            return convert(e, case_of(e, held, source, case), case.type, carrier)
        return _zero(e, carrier)

    payloads = []
    for payload, carrier in enumerate(target.carriers):
        own = [n for n, place in enumerate(places) if target.cases[place].payload == payload]
        parts = {n: take_apart(carried(n, carrier), carrier) for n in own} or {
            0: take_apart(_zero(e, carrier), carrier)
        }
        columns = [[parts[n][k] if n in parts else None for n in range(len(places))] for k in range(len(carrier.parts))]
        payloads.append(e.assemble(carrier, iter([by_tag(e, tag, column) for column in columns])))
    for n, (case, place) in enumerate(zip(source.cases, places, strict=True)):
        if not embeds(case.type, case.number) and target.cases[place].type != case.type:
            e.forbid(has_tag(e, tag, n), INT_OVERFLOW)
    return by_tag(e, tag, [e.const(target.tag, place) for place in places]), *payloads


def _zero(e: Emitter, number: Number) -> Scalar:
    return as_scalar(e.assemble(Constant(number, 0), iter(())))
