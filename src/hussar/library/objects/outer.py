"""Arrays and generators that are globals, closure variables or defaults. The object is fixed, and its contents live.

An array's fields are read, and tested against its type, each time the function that names it is entered.
"""

from __future__ import annotations

from hussar.frontend.emitter import Emitter, Held
from hussar.frontend.program import Reason
from hussar.frontend.registry import OUTER
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.frontend.types import Type
from hussar.ir.function import Block
from hussar.library import REGISTRY
from hussar.library.objects.unbox import Form, Unboxer


@REGISTRY.register(OUTER)
def _borrowed(site: Site, value: object, type: Type, subject: str) -> Operand:
    form = Form(type, value.__class__, getattr(value, "dtype", None).__class__)
    changed = Reason(TypeError, ((f"{subject} is no longer the {type} that this function was compiled for",),))

    def emit(e: Emitter) -> Held:
        mismatch, fits = Block(cold=True), Block()
        parts = Unboxer(e, mismatch, exact=False).parts(e.address_of(value), form)
        e.jump(fits)
        e.place(mismatch)
        e.fail(e.reasons.name(changed))
        e.place(fits)
        return e.assemble(type, iter(parts), bounded=True)

    return site.compute(type, emit)
