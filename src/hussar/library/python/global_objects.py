"""Arrays and generators that are globals, closure variables or defaults. The object is fixed, and its contents live.

An array's fields are read, and tested against its type, each time the function that names it is entered.
"""

from __future__ import annotations

from itertools import count
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held
from hussar.frontend.emitting.unbox import Unboxer
from hussar.frontend.reads import SLOT_STEP
from hussar.frontend.registry import LIVE, OUTER, REGISTRY
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.ir import ops
from hussar.ir.function import Block
from hussar.ir.types import I8
from hussar.support.error_templates import ErrorTemplate
from hussar.types import object_layout
from hussar.types.core import Number, Type
from hussar.types.guards import Guard


@REGISTRY.register(OUTER)
def _borrowed(site: Site, value: object, type: Type, subject: str) -> Operand:
    guard = Guard(type, value.__class__, getattr(value, "dtype", None).__class__)
    changed = ErrorTemplate(TypeError, ((f"{subject} is no longer the {type} that this function was compiled for",),))

    def emit(e: Emitter) -> Held:
        mismatch, fits = Block(cold=True), Block()
        parts = Unboxer(e, mismatch, exact=False).parts(e.address_of(value), guard)
        e.jump(fits)
        e.place(mismatch)
        e.fail(e.reasons.name(changed))
        e.place(fits)
        return e.assemble(type, iter(parts), bounded=True)

    return site.compute(type, emit)


@REGISTRY.register(LIVE)
def _live(site: Site, slot: object, type: Type, subject: str) -> Operand:
    def emit(e: Emitter) -> Held:
        data, parts = e.field(e.address_of(slot), object_layout.ARRAY_DATA), []
        for start, number in zip(count(0, SLOT_STEP), _numbers_in(type)):
            if number.kind == "bool":
                parts.append(e.binary(ops.NE, e.field(data, start, I8), 0))
            else:
                offsets = range(0, number.bits // 8, number.ir.size)
                parts += [e.field(data, start + offset, number.ir) for offset in offsets]
        return e.assemble(type, iter(parts))

    return site.compute(type, emit)


def _numbers_in(type: Any) -> list[Number]:
    return [type] if isinstance(type, Number) else [number for item in type.items for number in _numbers_in(item)]
