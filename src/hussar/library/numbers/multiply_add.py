"""`x * y + z`, rounded once or twice as the host's C code rounds it. The module `contraction` probes that."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Scalar
from hussar.frontend.registry import REGISTRY
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Emit, Operand
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.types.semantics import CPYTHON


def as_on_host(site: Site, probe: str, fused: Emit, separate: Emit) -> Emit:
    """Choose between two emitters of a tuple of values. A built module has both, for the Python that imports it."""
    from hussar.support import contraction

    def emit(e: Emitter, *held: Scalar) -> Sequence[Value]:
        contracts = e.fold(ops.NE, e.measured(contraction.__name__, probe), e.word(0))
        return tuple(e.either(contracts, partial(fused, e, *held), partial(separate, e, *held)))

    follows_host = site.semantics.name == CPYTHON.name and not site.target.options.fastmath
    return emit if follows_host else separate


def _fused(e: Emitter, x: Value, y: Value, z: Value) -> tuple[Value]:
    return (e.op(ops.FMA, x, y, z),)


def _separate(e: Emitter, x: Value, y: Value, z: Value) -> tuple[Value]:
    return (e.binary(ops.FADD, e.binary(ops.FMUL, x, y, e.fast), z, e.fast),)


def multiply_add(probe: str) -> Callable[..., Any]:
    """Make a handler for three floats of the first one's type. Routines can call it as a primitive."""

    def handler(site: Site, x: Operand, y: Operand, z: Operand) -> Operand:
        number, emit = number_of(x), as_on_host(site, probe, _fused, _separate)
        return site.compute(number, lambda *args: emit(*args)[0], *[site.convert(v, number) for v in (x, y, z)])

    return REGISTRY.register(handler)(handler)
