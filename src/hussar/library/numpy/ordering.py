"""The primitives with which routines give a new array the memory order that NumPy's has."""

from __future__ import annotations

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.library.arrays import kernels
from hussar.library.arrays.creation import filled
from hussar.library.arrays.operands import any_dtype_of, type_of
from hussar.library.arrays.orders import at_run_time, of_axes, of_copy, ranks_of
from hussar.library.primitives import primitive
from hussar.tensor.graph import Node
from hussar.tensor.order import Votes, ranks_of_concatenation, with_votes
from hussar.types.arrays import Array
from hussar.types.containers import Container
from hussar.types.core import BOOL, FLOAT64, NONE, Compound, TupleOf, Type


def _is_all_in_c_order(type: Type | None) -> bool:
    if isinstance(type, Compound | Container):
        return all(map(_is_all_in_c_order, type.items))
    return not isinstance(type, Array) or type.order.is_c


@primitive
def no_votes(site: Site, parts: Operand, first: Operand) -> Operand:
    """Return the votes of `hussar.tensor.order` before any part has been seen, or None if the types give C order."""
    ndim = type_of(first).ndim
    if ndim < 2 or _is_all_in_c_order(parts.type):
        return Operand(NONE)
    return pack([pack([constant(False)] * 2)] * (ndim * (ndim - 1) // 2))


@primitive
def voted(site: Site, votes: Operand, part: Operand) -> Operand:
    """Add the votes of one more part."""
    if not isinstance(votes.type, TupleOf):
        return votes

    def emit(e: Emitter, votes: Votes, node: Node) -> Votes:
        counted = [e.fold(ops.NE, length, 1) for length in node.shape]
        return tuple(with_votes(e, votes, ranks_of(e, node, type_of(part)), counted))

    type = TupleOf((TupleOf((BOOL, BOOL)),) * len(votes.type.items))
    return site.compute(type, emit, votes, part, role=Role.MEASURES)


@primitive
def empty_as_voted(site: Site, votes: Operand, first: Operand, shape: Operand, dtype: Operand) -> Operand:
    element, likely = any_dtype_of(dtype, FLOAT64), type_of(first).order.axes
    if votes.type == NONE:
        return filled(site, shape, None, element, "C")
    arrangement = at_run_time(site, likely, lambda e, votes: ranks_of_concatenation(e, len(likely), votes), votes)
    return filled(site, shape, None, element, arrangement)


ordered_as_copy = primitive(kernels.ordered_as_copy)


@primitive
def empty_without_last_axis(site: Site, model: Operand, dtype: Operand) -> Operand:
    """Allocate the result of reducing a copy of the model along its last axis."""
    arrangement = of_axes(site, of_copy(site, model), range(type_of(model).ndim - 1))
    return filled(
        site, pack(site.items(site.apply(".shape", model))[:-1]), None, any_dtype_of(dtype, FLOAT64), arrangement
    )
