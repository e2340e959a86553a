"""`is` between two arrays. Compiled code has no object for a view, so an array is known by its elements."""

from __future__ import annotations

from functools import partial

from hussar.frontend.emitting.emitter import WORDS, Emitter
from hussar.frontend.registry import REGISTRY
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.library.arrays.operands import type_of
from hussar.library.keys import SAME_ARRAY
from hussar.library.memory.heap import OBJECT
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Strided
from hussar.types.core import BOOL

_UNDECIDED = ErrorTemplate(
    NotImplementedError,
    (
        "compiled code cannot tell whether two views of the same elements are one object: "
        "keep a flag, or use np.shares_memory",
    ),
)


@REGISTRY.register(SAME_ARRAY)
def _is_same(site: Site, x: Operand, y: Operand) -> Operand:
    ours, theirs = type_of(x), type_of(y)
    if ours.dtype != theirs.dtype or ours.ndim != theirs.ndim or {ours.view, theirs.view} == {True, False}:
        return constant(False)

    def emit(e: Emitter, first: Strided, second: Strided) -> Value:
        if first is second:
            return e.all_of([])
        alike = _have_same_elements(e, first, second)
        if ours.view or theirs.view:
            e.forbid(alike, _UNDECIDED)
        return alike

    return site.compute(BOOL, emit, x, y)


def _holder(e: Emitter, owner: Value) -> Value:
    """Return the array object that a block holds, or else the owner. Several blocks may hold the same object."""

    def held() -> list[Value]:
        found = e.load(I64, e.binary(ops.ADD, owner, OBJECT - 1), WORDS)
        return [e.select(e.binary(ops.EQ, found, 0), owner, found)]

    return e.either(e.fold(ops.NE, e.fold(ops.AND, owner, 1), 0), held, lambda: [owner])[0]


def _have_same_elements(e: Emitter, *pair: Strided) -> Value:
    ours, theirs = ([_holder(e, array.owner), array.data, *array.shape] for array in pair)
    strides = zip(pair[0].shape, pair[0].strides, pair[1].strides, strict=True)
    even = [e.fold(ops.OR, e.fold(ops.LE, n, 1), e.fold(ops.EQ, x, y)) for n, x, y in strides]
    return e.all_of([*map(partial(e.fold, ops.EQ), ours, theirs), *even])
