"""`prange` where it is a plain range, and the end of a parallel reduction."""

from __future__ import annotations

from types import FunctionType

from hussar.frontend.prange import prange
from hussar.frontend.registry import COMBINE, REGISTRY
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand

REGISTRY.register(prange)(lambda site, *bounds: site.apply(range, *bounds))


@REGISTRY.register(COMBINE)
def _combine(site: Site, function: Operand, total: Operand, partials: Operand, type: Operand) -> Operand:
    from hussar.library.containers.routines.sequences import combined  # late, as a plain `prange` needs none of it

    assert isinstance(combined, FunctionType)
    operands = [function, total, partials, type]
    types = tuple([x.type for x in operands])
    options = site.target.options._replace(locals=(), parallel=False, fastmath=False)
    return site.call(site.inferrer.specialise(combined, types, options, True), operands)
