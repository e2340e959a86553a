"""How an instance is laid out, and the steps that make one, and read and write its fields.

The block starts with the owners of all its fields, so that any number of them has one pattern. A word for each of the
other parts follows. A field that has not been assigned is zeros.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import count

from hussar.frontend.emitting.emitter import OUT_OF_MEMORY, WORDS, Emitter
from hussar.frontend.emitting.representation import Held, owners_in, take_apart
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Access, Value
from hussar.library.lasting.storing import stored_as
from hussar.library.memory.heap import PATTERN, TRACED
from hussar.support.error_templates import ErrorTemplate
from hussar.support.symbol_names import NOTHING, NOTHING_BYTES
from hussar.tensor.graph import Element
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import Compound, RefCounted, Type
from hussar.types.functions import FunctionOf
from hussar.types.lasting import Instance

EVERY_WORD = 0b11  # the pattern


class Layout(NamedTuple):
    size: int
    traced: int  # the bytes that the owners take
    offsets: dict[str, list[int]]  # of each field's parts


@cache
def layout_of(type: Instance) -> Layout:
    fields = type.definition.field_types
    traced = 8 * sum([field.owner_mask.bit_count() for field in fields.values()])
    owners, others = count(0, 8), count(traced, 8)
    offsets = {
        name: [next(owners if field.owner_mask >> n & 1 else others) for n in range(len(field.parts))]
        for name, field in fields.items()
    }
    return Layout(next(others), traced, offsets)


def new_instance(site: Site, type: Instance) -> Operand:
    size, traced, _ = layout_of(type)

    def emit(e: Emitter) -> tuple[Value]:
        block = e.call_shared("heap.allocate", e.use_arena(), e.word(size), e.word(0))
        e.require(e.binary(ops.NE, block, 0), OUT_OF_MEMORY, e.word(size))
        e.fresh.add(owner := e.binary(ops.ADD, block, 1))
        for name, field in type.definition.field_types.items():
            for part, (address, access) in zip(field.parts, _places(e, owner, type, name), strict=True):
                Element("", part).store(e, address, e.const(part, 0), access._replace(bounded=False))
        if traced:
            e.store(e.at(block, PATTERN), e.word(EVERY_WORD), WORDS)
            e.store(e.at(block, TRACED), e.word(traced), WORDS)
        return (owner,)

    return site.compute(type, emit, role=Role.KEEPS)


def _places(e: Emitter, owner: Value, type: Instance, name: str) -> list[tuple[Value, Access]]:
    """List where a field's parts lie. Those of an optional instance that is None can be read too, if it is small."""
    block = e.binary(ops.AND, owner, -2)
    return [
        (e.fold(ops.ADD, block, offset), Access(f"field{offset}", bounded=offset < NOTHING_BYTES))
        for offset in layout_of(type).offsets[name]
    ]


def _addresses_in(type: Type, start: int = 0) -> Iterator[int]:
    """Yield the numbers of the parts that are addresses, and so not zero, in any value of the type."""
    if isinstance(type, Array | RefCounted | FunctionOf):
        yield start
    elif isinstance(type, Compound):
        for item in type.items:
            yield from _addresses_in(item, start)
            start += len(item.parts)


def get_field(site: Site, instance: Operand, name: str) -> Operand:
    type = instance.type
    assert isinstance(type, Instance)
    field = type.definition.field_types[name]
    unassigned = ErrorTemplate(AttributeError, (f"the field '{name}' of this {type} has not been assigned",))

    def emit(e: Emitter, instance: tuple[Value]) -> Held:
        places = zip(field.parts, _places(e, instance[0], type, name), strict=True)
        parts = [Element("", part).load(e, *place) for part, place in places]
        if (first := next(_addresses_in(field), None)) is not None:
            e.require(e.binary(ops.NE, parts[first], 0), unassigned)
        for n, owner in enumerate(parts):
            if field.owner_mask >> n & 1:  # so that it can be read through, even before the test above
                parts[n] = e.select(e.binary(ops.EQ, owner, 0), e.symbol(NOTHING), owner)
        return e.assemble(field, iter(parts), bounded=True)

    return site.compute(field, emit, instance, role=Role.TAKES)


def set_field(site: Site, instance: Operand, name: str, value: Operand) -> Operand:
    type = instance.type
    assert isinstance(type, Instance)
    field = type.definition.field_types[name]

    def emit(e: Emitter, instance: tuple[Value], held: Held) -> None:
        places = [(address, access._replace(bounded=False)) for address, access in _places(e, instance[0], type, name)]
        owning = [place for n, place in enumerate(places) if field.owner_mask >> n & 1]
        old = [e.load(instance[0].type, *place) for place in owning]
        for owner in owners_in(held, field):
            e.retain(owner)
        for part, (address, access) in zip(take_apart(held, field), places, strict=True):
            Element("", part.type).store(e, address, part, access)
        if owning:
            e.keep(instance[0], owning[0][0], 8 * len(owning), EVERY_WORD)
        for owner in old:
            e.release(owner)

    value = stored_as(site, value, field, f"the field `{name}` of {type}")
    return site.store(emit, instance, value, role=Role.DROPS if field.holds_references else Role.PLAIN)
