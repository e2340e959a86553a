"""`@`, `np.dot` and their kin, for vectors and matrices. Higher ranks and options are left to typed calls.

Two real vectors make a fused sum. Otherwise a test at run time chooses between plain loops and BLAS, which is reached
through the inner loop of `np.matmul`. That takes any strides with which BLAS can, and other operands are copied.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.elementwise import scalar_if_rankless, write_out
from hussar.library.arrays.kernels import COSTLY, Kernel, as_type
from hussar.library.arrays.numpy_loops import call_inner_loop
from hussar.library.arrays.operands import as_array, common_type, deferred, in_memory, new_type, type_of
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.builder import State
from hussar.tensor.graph import Item, Node, Strided
from hussar.tensor.loops import materialise, new_array, zero
from hussar.tensor.order import order_of, ranks_in
from hussar.tensor.products import Product
from hussar.tensor.views import is_aligned
from hussar.types.arrays import Array
from hussar.types.core import INEXACT, INT, NONE, Static

MOST_INLINE = 128  # real multiplications that take about as long as a call of BLAS
_UNALIGNED = ErrorTemplate(
    ValueError, ("shapes are not aligned for a product: axes have lengths {0} and {1}",), (INT, INT)
)
_NO_AXES = ErrorTemplate(ValueError, ("matmul: an operand does not have enough dimensions",))


def _factors(site: Site, x: Operand, y: Operand) -> list[Operand]:
    arrays = [as_array(site, each) for each in (x, y)]
    element = common_type(site, [type_of(array).element for array in arrays])
    return [as_type(site, array, element) for array in arrays]


def _require_equal(site: Site, x: Operand, x_axis: int, y: Operand, y_axis: int) -> None:
    def emit(e: Emitter, x: Node, y: Node) -> Value:
        e.require(e.fold(ops.EQ, x.shape[x_axis], y.shape[y_axis]), _UNALIGNED, x.shape[x_axis], y.shape[y_axis])
        return x.shape[x_axis]

    site.compute(INT, emit, x, y, role=Role.MEASURES)


def _product(site: Site, x: Operand, y: Operand) -> Operand:
    """Multiply two arrays of one dtype, with one or two axes each."""
    element, rank = type_of(x).element, type_of(x).ndim + type_of(y).ndim - 2
    _require_equal(site, x, -1, y, 0)
    if not rank and element.kind != "complex":
        return site.apply(np.sum, site.apply(np.multiply, x, y), dtype=Operand(Static(np.dtype(element.name))))
    params = [Operand(element) for _ in range(3)]
    kernel = Kernel(
        site, lambda total, *pair: site.apply(np.add, total, site.apply(np.multiply, *pair)), params, params
    )

    def multiply(e: Emitter, outer: Sequence[Held], x: Strided, y: Strided, result: Strided) -> None:
        # NumPy has only plain loops for integers. The size of the result is checked, so neither product wraps.
        size, terms = (e.fold(ops.UMIN, n, MOST_INLINE + 1) for n in (e.product(result.shape), y.shape[0]))
        small = e.fold(ops.LE, e.product([size, terms, x.element.parts**2]), MOST_INLINE)
        e.either(
            e.any_of([small, e.fold(ops.EQ, terms, 1)]) if element.kind in INEXACT else e.all_of([]),
            lambda: _in_loops(e, x, y, result, kernel.bound(e, outer)),
            lambda: _by_blas(e, x, y, result),
        )

    def emit_node(e: Emitter, matrix: Strided, vector: Node, *outer: Held) -> Node:
        return Product(e, matrix, vector, partial(multiply, e, outer))

    def emit(e: Emitter, x: Strided, y: Strided, *outer: Held) -> Strided:
        result = new_array(e, x.element, (*x.shape[:-1], *y.shape[1:]), on_stack=not rank)
        multiply(e, outer, x, y, result)
        return result

    if rank == 1 and element.kind in INEXACT:
        matrix, vector = (x, y) if type_of(x).ndim == 2 else (site.apply(".T", y), x)
        operands = [in_memory(site, matrix), vector, *kernel.outer]
        return deferred(site, new_type(element, 1), emit_node, *operands, cost=COSTLY)
    operands = [in_memory(site, x), in_memory(site, y), *kernel.outer]
    return scalar_if_rankless(site, site.compute(new_type(element, rank), emit, *operands, role=Role.READS))


def _in_loops(e: Emitter, x: Strided, y: Strided, result: Strided, add_product: Callable[..., Item]) -> State:
    element, rows = x.element, len(x.shape) - 1

    def fill(index: list[Value], state: State) -> State:
        row, column = e.offset(x.data, index[:rows], x.strides[:-1]), e.offset(y.data, index[rows:], y.strides[1:])

        def add(k: Value, total: State) -> State:
            places = e.offset(row, [k], x.strides[-1:]), e.offset(column, [k], y.strides[:1])
            return element.split(add_product(element.join(total), *[element.load(e, place) for place in places]))

        total = e.count(y.shape[0], element.split(zero(e, element)), add)
        element.store(e, e.offset(result.data, index, result.strides), element.join(total))
        return state

    return e.nest(result.shape, (), fill)


def _for_blas(e: Emitter, array: Strided) -> Strided:
    """Return the array or a copy that BLAS can read. Only a copy has an owner."""
    size, strides = array.element.size, array.strides

    def has_rows(inner: int, outer: int) -> Value:
        row = e.fold(ops.MUL, array.shape[inner], size)
        return e.all_of([e.fold(ops.EQ, strides[inner], size), e.fold(ops.LE, row, strides[outer])])

    def copied() -> State:
        copy = materialise(e, array, ranks_in(e, order_of(array.layout, len(strides))))
        return [copy.owner, copy.data, *copy.strides]

    if array.layout != "A":
        fits = e.all_of([])
    else:
        fits = e.fold(ops.LT, 0, strides[0]) if len(strides) == 1 else e.any_of([has_rows(0, 1), has_rows(1, 0)])
    usable = e.all_of([fits, is_aligned(e, array)])
    owner, data, *steps = e.either(usable, lambda: [e.word(0), array.data, *strides], copied)
    return Strided(array.element, array.shape, data, steps, "A", owner)


def _by_blas(e: Emitter, x: Strided, y: Strided, result: Strided) -> State:
    x, y = _for_blas(e, x), _for_blas(e, y)
    none = e.word(0)
    single = e.word(1), none, none  # the axis that a vector lacks
    rows, down, out_down = (x.shape[0], x.strides[0], result.strides[0]) if x.shape[1:] else single
    columns, across, out_across = (y.shape[1], y.strides[1], result.strides[-1]) if y.shape[1:] else single
    lengths = [e.word(1), rows, y.shape[0], columns]
    strides = [none, none, none, down, x.strides[-1], y.strides[0], across, out_down, out_across]
    call_inner_loop(e, "matmul", x.element.name, [x.data, y.data, result.data], lengths, strides)
    e.release(x.owner)
    e.release(y.owner)
    return ()


@REGISTRY.register(operator.matmul, np.matmul)
def _matmul(site: Site, x: Operand, y: Operand, /) -> Operand:
    if not any(isinstance(each.type, Array) for each in (x, y)):
        raise NotApplicable("It needs arrays.")
    x, y = _factors(site, x, y)
    ranks = {type_of(x).ndim, type_of(y).ndim}
    if 0 in ranks:
        site.fail(_NO_AXES)
    if ranks <= {1, 2}:
        return _product(site, x, y)
    from hussar.library.python.typed_calls.trial import typed_call

    return typed_call(site, np.matmul, [x, y], {})


@REGISTRY.register(operator.imatmul)
def _matmul_in_place(site: Site, x: Operand, y: Operand, /) -> Operand:
    y = as_array(site, y)
    if type_of(y).ndim < 2:
        site.fail(_NO_AXES)
    _require_equal(site, y, -2, y, -1)
    return write_out(site, x, _matmul(site, x, y))


def _contracted(site: Site, x: Operand, y: Operand, transposed: bool) -> Operand:
    x, y = _factors(site, x, y)
    ranks = {type_of(x).ndim, type_of(y).ndim}
    if 0 in ranks:
        return site.apply(np.multiply, x, y)
    if not ranks <= {1, 2}:
        raise NotApplicable
    return _product(site, x, site.apply(".T", y) if transposed and type_of(y).ndim > 1 else y)


@REGISTRY.register(np.dot, ".dot()")
def _dot(site: Site, a: Operand, b: Operand) -> Operand:
    return _contracted(site, a, b, transposed=False)


@REGISTRY.register(np.inner)
def _inner(site: Site, a: Operand, b: Operand, /) -> Operand:
    return _contracted(site, a, b, transposed=True)


def _flat(site: Site, array: Operand) -> Operand:
    return array if type_of(array).ndim == 1 else site.apply(np.ravel, array)


@REGISTRY.register(np.vdot)
def _vdot(site: Site, a: Operand, b: Operand, /) -> Operand:
    a, b = (_flat(site, array) for array in _factors(site, a, b))
    return _product(site, site.apply(np.conjugate, a) if type_of(a).element.kind == "complex" else a, b)


@REGISTRY.register(np.outer)
def _outer(site: Site, a: Operand, b: Operand) -> Operand:
    a, b = (_flat(site, array) for array in _factors(site, a, b))
    column = site.apply(operator.getitem, a, pack([Operand(Static(...)), Operand(NONE)]))
    return site.apply(np.multiply, column, b)
