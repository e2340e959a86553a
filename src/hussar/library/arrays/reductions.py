"""Reductions of arrays, with `axis=` and `keepdims=`, and running totals."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, Scalar, take_apart
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack, value_of
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.elementwise import write_out
from hussar.library.arrays.kernels import Kernel, as_type, cast_either, mapped, ordered_as_copy
from hussar.library.arrays.operands import (
    as_array,
    bad_axis,
    check,
    constant_axes,
    dtype_of,
    flag_of,
    is_given,
    is_sequence,
    new_type,
    type_of,
)
from hussar.library.arrays.orders import Arrangement, dense_type, in_layout, of_ufunc
from hussar.library.numbers.representation import as_element, as_index
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Item, Node, Strided, dense
from hussar.tensor.loops import laid_out
from hussar.tensor.order import Ranks
from hussar.tensor.reduce import Count, FloatSum, Reducer, Search, accumulate, reduce_all, reduce_axes
from hussar.types.arrays import Array, Order
from hussar.types.core import FLOAT64, INEXACT, INT, INT64, NONE, NP_BOOL, UINT8, UINT64, Number, Static, is_complex
from hussar.types.encoded import Half

_EMPTY = ErrorTemplate(ValueError, ("zero-size array to a reduction that has no identity",))
_OUTPUT_SHAPE = ErrorTemplate(ValueError, ("the output does not have the shape of the result",))
_ALL_NAN = ErrorTemplate(ValueError, ("All-NaN slice encountered",))
Relation = Callable[[Any, Any], Any]
Axes = Sequence[int] | Operand  # an operand is one axis that is known only at run time, and is in range


def _extreme(relation: Relation, site: Site, best: Operand, x: Operand) -> Operand:
    """Take the lesser or greater of two elements. Floats use the pattern that the vectoriser recognises."""
    if not (isinstance(x.type, Number) and x.type.kind == "float"):
        return site.apply(np.minimum if relation is operator.lt else np.maximum, best, x)

    def emit(e: Emitter, best: Value, x: Value) -> Value:
        better = e.binary(ops.FLT, *((x, best) if relation is operator.lt else (best, x)))
        return e.select(e.binary(ops.OR, better, e.binary(ops.FNE, x, x)), x, best)

    return site.compute(x.type, emit, best, x)


def _beats(relation: Relation, site: Site, x: Operand, best: Operand) -> Operand:
    """Test whether an element beats the best so far. The first NaN beats everything."""
    better = site.apply(relation, x, best)
    if isinstance(x.type, Number) and x.type.kind in INEXACT:
        better = site.apply(operator.or_, better, site.apply(np.isnan, x))
        return site.apply(operator.and_, better, site.apply(operator.invert, site.apply(np.isnan, best)))
    return better


def _worst(relation: Relation, number: Number) -> complex:
    if number.kind not in INEXACT:
        return number.highest if relation is operator.lt else number.lowest
    infinity = math.inf if relation is operator.lt else -math.inf
    return complex(infinity, infinity) if number.kind == "complex" else infinity


def _axes(site: Site, axis: Operand | None, ndim: int) -> Axes:
    if axis is None or axis.type == NONE:
        return range(ndim)
    axis = site.present(axis)
    if is_sequence(site, axis) or value_of(axis) is not None:
        return [] if not ndim and value_of(axis) in (0, -1) else constant_axes(site, axis, ndim)
    checked = site.compute(INT, lambda e, k: e.checked(ops.INDEX, k, ndim or 1, bad_axis(ndim)), as_index(site, axis))
    return checked if ndim > 1 else range(ndim)


def _for_axes(e: Emitter, axes: Sequence[int] | Value, type: Array, rank: int, emit: Callable[..., Strided]) -> Held:
    """Emit a reduction along the axes. An axis that is known only at run time selects among copies of the loops."""
    if not isinstance(axes, Value):
        return emit(axes)

    def among(axis: int) -> Sequence[Value]:
        here = e.fold(ops.LE, axes, axis) if axis < rank - 1 else e.all_of([])
        return e.either(here, lambda: take_apart(emit([axis]), type), lambda: among(axis + 1))

    return e.assemble(type, iter(among(0)))


def _order_left(whole: Arrangement, axes: Axes, keepdims: bool) -> Order:
    """Return the order of a reduction's result."""
    order, every = Order(whole.axes, whole.certain, True), range(len(whole.axes))
    if keepdims:
        return order
    choices = [[axis] for axis in every] if isinstance(axes, Operand) else [axes]
    orders = [order.of_view([axis for axis in every if axis not in reduced]) for reduced in choices]
    return orders[0] if len(set(orders)) == 1 else orders[0]._replace(certain=False)


def _reduce(
    site: Site,
    array: Operand,
    axes: Axes,
    keepdims: bool,
    name: str,
    start: complex,
    combine: Callable[..., Operand],
    kind: Callable[..., Reducer] = Reducer,
    needs_one: bool = False,
    beats: Callable[..., Operand] | None = None,
    initial: Operand | None = None,
    final: int | None = None,
) -> Operand:
    """Reduce an array. `combine` takes the site and two elements, and so does `beats`, which a search needs."""
    source = type_of(array)
    initial = as_element(site, site.present(initial), source.element, wraps=True) if initial else None
    params = [Operand(source.element), Operand(source.element)]
    kernels = [Kernel(site, partial(function, site), params, params) for function in (combine, beats) if function]
    element = INT64 if kind is Search else source.element
    left = source.ndim - (1 if isinstance(axes, Operand) else len(axes))
    ordered = left > 1 and kind is not Search and site.semantics.follows_strides
    keeps_f = source.layout == "F" and left == source.ndim
    whole = of_ufunc(site, [array]) if ordered else in_layout(source.layout if keeps_f else "C", source.ndim)
    type = dense_type(element, _order_left(whole, axes, keepdims))

    def emit(
        e: Emitter, node: Node, chosen: Value | None, first: Scalar, held_ranks: Ranks | None, *outer: tuple[Held, ...]
    ) -> Held:
        bound = [kernel.bound(e, held) for kernel, held in zip(kernels, outer, strict=True)]
        reducer = kind(e, name, node.element, first, *bound)
        reducer.final = None if final is None else e.const(node.element.type, final)
        ranks = whole.held_ranks(e, held_ranks)

        def along(axes: Sequence[int]) -> Item | Strided:
            if needs_one and not initial:
                e.require(e.all_of(e.fold(ops.NE, node.shape[axis], 0) for axis in axes), _EMPTY)
            if not type.ndim:
                return reduce_all(reducer, node, source.order.axes)
            result = reduce_axes(reducer, node, axes, source.order.axes, ranks)
            shape = [e.word(1) if axis in axes else length for axis, length in enumerate(node.shape)]
            return laid_out(e, result.element, tuple(shape), result.data, result.owner, ranks) if keepdims else result

        return _for_axes(e, chosen if isinstance(axes, Operand) else axes, type, source.ndim, along)  # type: ignore[arg-type]

    first = site.convert(constant(start), source.element)
    chosen = axes if isinstance(axes, Operand) else Operand(NONE)
    operands = [array, chosen, first, whole.ranks, *[pack(k.outer) for k in kernels]]
    result = site.compute(type if type.ndim else element, emit, *operands, role=Role.READS)
    return combine(site, result, initial) if initial else result


def _ufunc(ufunc: np.ufunc, site: Site, x: Operand, y: Operand) -> Operand:
    if ufunc is np.multiply and is_complex(x.type):  # a chain of products cannot take NumPy's vector loop
        return site.apply(operator.mul, x, y)
    return site.apply(ufunc, x, y)


def _widened(element: Number) -> Number:
    if element.kind in INEXACT:
        return element
    return UINT64 if element.kind == "uint" else INT64


def _without_nan(site: Site, array: Operand, instead: complex) -> Operand:
    if type_of(array).element.kind not in INEXACT:
        return array
    return ordered_as_copy(site, site.apply(np.where, site.apply(np.isnan, array), constant(instead), array), array)


def _total(
    site: Site, array: Operand, axes: Axes, keepdims: bool, dtype: Operand | None = None, **initial: Any
) -> Operand:
    is_half = isinstance(type_of(array).scalar, Half) and is_given(dtype)
    element = dtype_of(dtype, FLOAT64 if is_half else _widened(type_of(array).element))
    counts = type_of(array).scalar is NP_BOOL and element.bits == 64
    kind = FloatSum if element.kind in INEXACT else Count if counts else Reducer
    return _reduce(
        site, as_type(site, array, element), axes, keepdims, "sum", 0, partial(_ufunc, np.add), kind, **initial
    )


def _product(
    site: Site, array: Operand, axes: Axes, keepdims: bool, dtype: Operand | None = None, **initial: Any
) -> Operand:
    array = as_type(site, array, dtype_of(dtype, _widened(type_of(array).element)))
    return _reduce(site, array, axes, keepdims, "prod", 1, partial(_ufunc, np.multiply), **initial)


def _count(site: Site, array: Operand, axes: Axes) -> Operand:
    """Count the elements that go into each result."""
    shape = site.apply(".shape", array)
    if isinstance(axes, Operand):
        return site.convert(site.apply(operator.getitem, shape, axes), INT64)
    return site.compute(INT64, lambda e, shape: e.product(shape[axis] for axis in axes), shape)


def _present(site: Site, array: Operand, axes: Axes, keepdims: bool, skips_nan: bool) -> Operand:
    if skips_nan and type_of(array).element.kind in INEXACT:
        return _total(site, as_array(site, site.apply(np.invert, site.apply(np.isnan, array))), axes, keepdims)
    return _count(site, array, axes)


def _float_type(array: Operand, dtype: Operand | None) -> Number:
    element = type_of(array).element
    return dtype_of(dtype, element if element.kind in INEXACT else FLOAT64)


def _mean(
    skips_nan: bool, site: Site, array: Operand, axes: Axes, keepdims: bool, dtype: Operand | None = None
) -> Operand:
    element = _float_type(array, dtype)
    terms = _without_nan(site, array, 0) if skips_nan else array
    total = _total(site, terms, axes, keepdims, Operand(Static(np.dtype(element.name))))
    mean = site.apply(np.divide, total, _present(site, array, axes, keepdims, skips_nan))
    if skips_nan and isinstance(mean.type, Array):  # NumPy divides the total in place
        mean = ordered_as_copy(site, mean, total)
    return cast_either(site, mean, element)


def _squared_size(site: Site, z: Operand) -> Operand:
    return site.apply(operator.add, *[site.apply(np.square, site.apply(part, z)) for part in (".real", ".imag")])


def _variance(
    skips_nan: bool,
    site: Site,
    array: Operand,
    axes: Axes,
    keepdims: bool,
    dtype: Operand | None = None,
    ddof: Operand | None = None,
) -> Operand:
    element = _float_type(array, dtype)
    whole = not isinstance(axes, Operand) and len(axes) == type_of(array).ndim
    deviation = site.apply(np.subtract, array, _mean(skips_nan, site, array, axes, not whole, dtype))
    if type_of(array).element.kind == "complex":
        squares = mapped(site, "square", partial(_squared_size, site), [as_array(site, deviation)], cost=3)
    else:
        squares = as_array(site, site.apply(np.square, deviation))
    if skips_nan and type_of(array).element.kind in INEXACT:
        squares = site.apply(np.where, site.apply(np.isnan, array), constant(0), squares)
    total = _total(site, squares, axes, keepdims, Operand(Static(np.dtype(element.real.name))))
    freedom = site.apply(np.subtract, _present(site, array, axes, keepdims, skips_nan), ddof or constant(0))
    if skips_nan and type_of(array).element.kind in INEXACT:
        freedom = site.apply(np.where, site.apply(np.greater, freedom, constant(0)), freedom, constant(math.nan))
    return cast_either(site, site.apply(np.divide, total, site.apply(np.maximum, freedom, constant(0))), element.real)


def _deviation(skips_nan: bool, site: Site, *given: Any, **keywords: Any) -> Operand:
    return site.apply(np.sqrt, _variance(skips_nan, site, *given, **keywords))


def _best(
    relation: Relation, skips_nan: bool, site: Site, array: Operand, axes: Axes, keepdims: bool, **initial: Any
) -> Operand:
    element, name = type_of(array).element, "min" if relation is operator.lt else "max"
    if skips_nan and element.kind == "float":
        return _best_number(relation, site, array, axes, keepdims, **initial)
    if skips_nan and element.kind in INEXACT:
        combine = partial(_ufunc, np.fmin if relation is operator.lt else np.fmax)
        return _reduce(site, array, axes, keepdims, f"nan{name}", math.nan, combine, needs_one=True, **initial)
    return _reduce(
        site,
        array,
        axes,
        keepdims,
        name,
        _worst(relation, element),
        partial(_extreme, relation),
        needs_one=True,
        **initial,
    )


def _best_number(
    relation: Relation, site: Site, array: Operand, axes: Axes, keepdims: bool, initial: Operand | None = None
) -> Operand:
    """Find the least or greatest float that is not NaN. It compares integers in the same order, which vectorises."""
    element = type_of(array).element
    integer = Number("int", element.bits)
    worst = int(_worst(relation, integer).real)

    def flipped(e: Emitter, bits: Value) -> Value:
        return e.binary(ops.XOR, bits, e.binary(ops.LSHR, e.binary(ops.ASHR, bits, element.bits - 1), 1))

    def to_key(e: Emitter, x: Value) -> Value:
        return e.select(e.binary(ops.FEQ, x, x), flipped(e, e.convert(ops.TO_BITS, integer.ir, x)), worst)

    def from_key(e: Emitter, key: Value) -> Value:
        return e.select(e.binary(ops.NE, key, worst), e.convert(ops.FROM_BITS, element.ir, flipped(e, key)), math.nan)

    def converted(name: str, type: Number, emit: Callable[..., Value], x: Operand) -> Operand:
        convert = partial(site.compute, type, emit)
        return mapped(site, name, convert, [x]) if isinstance(x.type, Array) else convert(x)

    first = initial and converted("", integer, to_key, as_element(site, site.present(initial), element, wraps=True))
    best = _best(relation, False, site, converted("isnan", integer, to_key, array), axes, keepdims, initial=first)
    return converted("cast", element, from_key, best)


def _place(relation: Relation, skips_nan: bool, site: Site, array: Operand, axes: Axes, keepdims: bool) -> Operand:
    type, name = type_of(array), "argmin" if relation is operator.lt else "argmax"
    worst = _worst(relation, type.element)
    if not isinstance(axes, Operand) and len(axes) not in (1, type.ndim):
        raise NotApplicable("It takes one axis, or None.")
    if skips_nan and type.element.kind in INEXACT:
        missing = site.apply(np.any, _truth(np.bitwise_and, site, site.apply(np.isnan, array), axes, False))
        check(site, lambda e, missing: e.forbid(missing, _ALL_NAN), missing)
        array = _without_nan(site, array, worst.real)
    better, beats, final = partial(_extreme, relation), partial(_beats, relation), None
    if type.element is NP_BOOL:
        array, final = as_type(site, array, UINT8), int(not worst)
    return _reduce(site, array, axes, keepdims, name, worst, better, Search, needs_one=True, beats=beats, final=final)


def _truth(ufunc: np.ufunc, site: Site, array: Operand, axes: Axes, keepdims: bool) -> Operand:
    """Reduce with `any` or `all`. The flags are held as bytes, so that the loop can be vectorised."""
    flags = as_type(site, as_type(site, as_array(site, array), NP_BOOL), UINT8)
    every = ufunc is np.bitwise_and
    name, combine = "all" if every else "any", partial(_ufunc, ufunc)
    return cast_either(site, _reduce(site, flags, axes, keepdims, name, every, combine, final=int(not every)), NP_BOOL)


def _nonzero_count(site: Site, array: Operand, axes: Axes, keepdims: bool) -> Operand:
    return _total(site, as_type(site, array, NP_BOOL), axes, keepdims)


def _range(site: Site, array: Operand, axes: Axes, keepdims: bool) -> Operand:
    return site.apply(
        np.subtract, *[_best(each, False, site, array, axes, keepdims) for each in (operator.gt, operator.lt)]
    )


def _skipping(
    instead: int, reduction: Callable[..., Operand], site: Site, array: Operand, *rest: Any, **keywords: Operand
) -> Operand:
    return reduction(site, _without_nan(site, array, instead), *rest, **keywords)


def _running(
    ufunc: np.ufunc, site: Site, array: Operand, axes: Axes, keepdims: bool, dtype: Operand | None = None
) -> Operand:
    source = type_of(array)
    element = dtype_of(dtype, _widened(source.element))
    flat = not isinstance(axes, Operand) and len(axes) == source.ndim
    if keepdims or not (flat or isinstance(axes, Operand) or len(axes) == 1):
        raise NotApplicable("It takes one axis, or None.")
    params = [Operand(element), Operand(element)]
    kernel = Kernel(site, partial(_ufunc, ufunc, site), params, params)
    whole = of_ufunc(site, [array]) if not flat and site.semantics.follows_strides else in_layout("C", source.ndim)
    type = new_type(element, 1) if flat else whole.type(element)

    def emit(
        e: Emitter, node: Node, chosen: Value | None, first: Scalar, held_ranks: Ranks | None, *outer: Held
    ) -> Held:
        reducer = Reducer(e, ufunc.__name__, node.element, first, kernel.bound(e, outer))
        if flat:
            result = accumulate(reducer, node, None)
            return dense(e, result.element, [e.product(node.shape)], result.data, "C", result.owner)
        ranks = whole.held_ranks(e, held_ranks)
        return _for_axes(e, chosen or axes, type, source.ndim, lambda axes: accumulate(reducer, node, axes[0], ranks))  # type: ignore[arg-type]

    neutral = 1 if ufunc is np.multiply else complex(-0.0, -0.0) if element.kind == "complex" else -0.0
    operands = [
        axes if isinstance(axes, Operand) else Operand(NONE),
        site.convert(constant(neutral), element),
        whole.ranks,
        *kernel.outer,
    ]
    return site.compute(type, emit, as_type(site, array, element), *operands, role=Role.READS)


def _handler(
    reduction: Callable[..., Operand], names: str, site: Site, a: Operand, *given: Operand, **keywords: Operand
) -> Operand:
    """Bind a reduction's arguments and apply it. `names` are the parameters after the array, in NumPy's order."""
    allowed = names.split()
    if len(given) > len(allowed) or not set(keywords) <= set(allowed[len(given) :]):
        raise NotApplicable(f"It takes an array, and then {', '.join(allowed)}.")
    keywords.update(zip(allowed, given, strict=False))
    array, out = as_array(site, a), keywords.pop("out", None)
    if getattr(reduction, "func", None) in _COUNTING and not type_of(array).ndim and is_given(keywords.get("axis")):
        constant_axes(site, keywords["axis"], 0)
    axes = _axes(site, keywords.pop("axis", None), type_of(array).ndim)
    keepdims = flag_of(site, keywords.pop("keepdims", None))
    if not (out and is_given(out)):
        return reduction(site, array, axes, keepdims, **keywords)
    if not isinstance((out := site.present(out)).type, Array):
        raise NotApplicable("`out` must be one array.")
    if "dtype" in allowed and not is_given(keywords.get("dtype")):
        wider = site.semantics.promote(type_of(array).element, out.type.element)
        keywords["dtype"] = Operand(Static(np.dtype(wider.name)))
    result = as_array(site, reduction(site, array, axes, keepdims, **keywords))
    if type_of(result).ndim != out.type.ndim:
        site.fail(_OUTPUT_SHAPE)

    def same_shapes(e: Emitter, *nodes: Node) -> None:
        e.require(e.all_of(map(partial(e.fold, ops.EQ), *[node.shape for node in nodes])), _OUTPUT_SHAPE)

    check(site, same_shapes, result, out)
    return write_out(site, out, as_type(site, result, out.type.element))


_COUNTING = (_mean, _variance, _deviation)  # which, unlike the rest, take no axis of an array that has none
_TYPED, _PLAIN, _SPREAD = "axis dtype out keepdims", "axis out keepdims", "axis dtype out ddof keepdims"
_REDUCTIONS: dict[str, tuple[Callable[..., Operand], str]] = {
    "sum": (_total, f"{_TYPED} initial"),
    "prod": (_product, f"{_TYPED} initial"),
    "cumsum": (partial(_running, np.add), "axis dtype out"),
    "cumprod": (partial(_running, np.multiply), "axis dtype out"),
    "any": (partial(_truth, np.bitwise_or), _PLAIN),
    "all": (partial(_truth, np.bitwise_and), _PLAIN),
    "ptp": (_range, _PLAIN),
    "count_nonzero": (_nonzero_count, "axis keepdims"),
}
for _name, _neutral in {"sum": 0, "prod": 1, "cumsum": 0, "cumprod": 1}.items():
    _REDUCTIONS[f"nan{_name}"] = (partial(_skipping, _neutral, _REDUCTIONS[_name][0]), _REDUCTIONS[_name][1])
for _prefix, _skips in {"": False, "nan": True}.items():
    _REDUCTIONS[f"{_prefix}mean"] = (partial(_mean, _skips), _TYPED)
    _REDUCTIONS[f"{_prefix}var"] = (partial(_variance, _skips), _SPREAD)
    _REDUCTIONS[f"{_prefix}std"] = (partial(_deviation, _skips), _SPREAD)
    for _name, _relation in {"min": operator.lt, "max": operator.gt}.items():
        _REDUCTIONS[f"{_prefix}{_name}"] = (partial(_best, _relation, _skips), f"{_PLAIN} initial")
        _REDUCTIONS[f"{_prefix}arg{_name}"] = (partial(_place, _relation, _skips), _PLAIN)
_REDUCTIONS |= {"amin": _REDUCTIONS["min"], "amax": _REDUCTIONS["max"]}

for _name, _row in _REDUCTIONS.items():
    _methods = [f".{_name}()"] if hasattr(np.ndarray, _name) else []
    REGISTRY.register(getattr(np, _name), *_methods, takes_none=True)(partial(_handler, *_row))
