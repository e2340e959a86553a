"""Views that rearrange an array: transposes, new axes, reshapes and other dtypes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hussar.frontend.emitting.emitter import Emitter, storage
from hussar.frontend.emitting.representation import Held
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, pack
from hussar.frontend.typed import Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.library.arrays.creation import made_dense, shared_or_copied
from hussar.library.arrays.kernels import cast_copy, stretched
from hussar.library.arrays.operands import (
    any_dtype_of,
    as_array,
    check,
    constant_axes,
    integers_of,
    is_given,
    text_of,
    type_of,
)
from hussar.library.arrays.orders import ranks_of
from hussar.library.keys import ONLY_ITEM
from hussar.library.numbers.representation import as_index
from hussar.library.subscripts import array_type
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.builder import known
from hussar.tensor.graph import Item, Node, Strided, dense_strides
from hussar.tensor.loops import item_at
from hussar.tensor.views import Axis, rearranged, reshaped_strides, stretches, view
from hussar.types.arrays import MAX_DIMENSION, VIEW_OR_COPY, Array, Order
from hussar.types.core import INT, Constant, Number, text_type
from hussar.types.encoded import Chars, Half, ScalarType, Time

_SIZE_CHANGES = ErrorTemplate(ValueError, ("cannot reshape the array: the new shape has another size",))
_BAD_AXES = ErrorTemplate(ValueError, ("axes don't match array",))
_NOT_ONE = ErrorTemplate(ValueError, ("cannot select an axis to squeeze out which has size not equal to one",))
_BAD_LENGTH = ErrorTemplate(ValueError, ("bad length {0} in a shape",), (INT,))
_OUTSIDE = ErrorTemplate(ValueError, ("as_strided must step by whole elements, and stay within its array",))
_UNEVEN = ErrorTemplate(
    ValueError, ("to change to a dtype of another size, the last axis must be contiguous and divide evenly",)
)


def viewed(
    site: Site,
    array: Operand,
    sources: Sequence[int | None],
    layout: str,
    emit: Callable[..., Node],
    *operands: Operand,
) -> Operand:
    """Return a view that steps along these of the array's axes, and has a new one for each None.

    `emit` takes the emitter, the node, the layout to give the view, and the operands.
    """
    source, ndim = type_of(array), len(sources)
    layout = "C" if ndim == 0 or (ndim == 1 and layout == "F") else layout

    def emit_view(e: Emitter, node: Node, *held: Held) -> Node:
        # An array that is only read may be held in another order than its type says.
        return emit(e, node, layout if getattr(node, "layout", None) == source.layout else "A", *held)

    type = Array(source.dtype, ndim, layout, source.writable, True, source.order.of_view(sources))
    return site.compute(type, emit_view, array, *operands, role=Role.VIEWS)


def with_axes(site: Site, array: Operand, sources: Sequence[int | None]) -> Operand:
    """Return a view with these of the array's axes, and a new one for each None. Any left out must have length 1."""
    kept = [axis for axis in sources if axis is not None]
    layout = type_of(array).layout
    if kept != sorted(kept):
        layout = {"C": "F", "F": "C"}.get(layout, "A") if kept == sorted(kept, reverse=True) else "A"
    return viewed(site, array, sources, layout, lambda e, node, layout: rearranged(e, node, sources, layout))


@REGISTRY.register(ONLY_ITEM)
def _only_item(site: Site, array: Operand, message: str) -> Operand:
    def emit(e: Emitter, node: Node) -> Item:
        size = e.product(node.shape)
        e.require(e.fold(ops.EQ, size, 1), ErrorTemplate(ValueError, (message,), (INT,)), size)
        return item_at(e, node, [e.word(0)] * len(node.shape))

    return site.compute(type_of(array).scalar, emit, array, role=Role.PICKS)


@REGISTRY.register(".T", ".transpose()", np.transpose, takes_none=True)
def _transpose(site: Site, a: Operand, *order: Operand, axes: Operand | None = None) -> Operand:
    ndim = type_of(a := as_array(site, a)).ndim
    axes = axes or (order[0] if len(order) == 1 else pack(order) if order else None)
    sources = constant_axes(site, axes, ndim) if axes and is_given(axes) else range(ndim)[::-1]
    if len(sources) != ndim:
        site.fail(_BAD_AXES)
    return with_axes(site, a, sources)


@REGISTRY.register(np.swapaxes, ".swapaxes()")
def _swapaxes(site: Site, a: Operand, axis1: Operand, axis2: Operand) -> Operand:
    ndim = type_of(a := as_array(site, a)).ndim
    (x,), (y,) = (constant_axes(site, axis, ndim) for axis in (axis1, axis2))
    return with_axes(site, a, [{x: y, y: x}.get(axis, axis) for axis in range(ndim)])


@REGISTRY.register(np.moveaxis)
def _moveaxis(site: Site, a: Operand, source: Operand, destination: Operand) -> Operand:
    ndim = type_of(a := as_array(site, a)).ndim
    moved, places = (constant_axes(site, axes, ndim) for axes in (source, destination))
    if len(moved) != len(places):
        site.fail(_BAD_AXES)
    rest = iter([axis for axis in range(ndim) if axis not in moved])
    return with_axes(site, a, [moved[places.index(n)] if n in places else next(rest) for n in range(ndim)])


@REGISTRY.register(np.expand_dims)
def _expand_dims(site: Site, a: Operand, axis: Operand) -> Operand:
    old = type_of(a := as_array(site, a)).ndim
    ndim, rest = old + len(integers_of(site, axis)), iter(range(old))
    added = constant_axes(site, axis, ndim)
    return with_axes(site, a, [None if n in added else next(rest) for n in range(ndim)])


@REGISTRY.register(np.squeeze, ".squeeze()")
def _squeeze(site: Site, a: Operand, axis: Operand | None = None) -> Operand:
    if axis is None:
        raise NotApplicable("The number of axes would depend on the shape. Name the axis.")
    ndim = type_of(a := as_array(site, a)).ndim
    dropped = constant_axes(site, axis, ndim)

    def fits(e: Emitter, node: Node) -> Value:
        return e.all_of(e.fold(ops.EQ, node.shape[n], 1) for n in dropped)

    check(site, lambda e, node: e.require(fits(e, node), _NOT_ONE), a)
    a = viewed(site, a, range(ndim), type_of(a).layout, lambda e, node, _: _tied(e, node, fits(e, node), _NOT_ONE))
    return with_axes(site, a, [axis for axis in range(ndim) if axis not in dropped])


def _at_least(patterns: Sequence[Sequence[int | None]], site: Site, array: Operand, /) -> Operand:
    ndim = type_of(array := as_array(site, array)).ndim
    return with_axes(site, array, patterns[ndim]) if ndim < len(patterns) else array


REGISTRY.register(np.atleast_1d)(partial(_at_least, [[None]]))
REGISTRY.register(np.atleast_2d)(partial(_at_least, [[None, None], [None, 0]]))
REGISTRY.register(np.atleast_3d)(partial(_at_least, [[None] * 3, [None, 0, None], [0, 1, None]]))


@REGISTRY.register(np.broadcast_to)
def _broadcast_to(site: Site, array: Operand, shape: Operand) -> Operand:
    type, lengths = type_of(array := as_array(site, array)), integers_of(site, shape)
    if len(lengths) < type.ndim:
        site.fail(ErrorTemplate(ValueError, ("the array has more axes than the shape to broadcast it to",)))

    def emit(e: Emitter, node: Node, *shape: Value) -> Node:
        for length in shape:
            e.require(e.fold(ops.ULT, length, MAX_DIMENSION), _BAD_LENGTH, length)
        e.checked_size(shape, node.element.size)
        added, ranks, node = len(shape) - type.ndim, ranks_of(e, node, type), stretched(e, node, shape)
        steps = [
            e.pick(e.fold(ops.EQ, own, length), 1, 0) for own, length in zip(node.shape, shape[added:], strict=True)
        ]
        axes = [
            Axis(length) if n < added else Axis(length, n - added, steps[n - added]) for n, length in enumerate(shape)
        ]
        fits = e.all_of(stretches(e, own, length) for own, length in zip(node.shape, shape[added:], strict=True))
        result = _tied(e, view(e, node, [e.word(0)] * type.ndim, axes), fits, _SIZE_CHANGES)
        result.ranks = [*[e.word(0)] * added, *map(partial(e.fold, ops.MUL), ranks, steps)]
        return result

    return site.compute(Array(type.dtype, len(lengths), "A", False, view=True), emit, array, *lengths, role=Role.VIEWS)


@REGISTRY.register(np.lib.stride_tricks.as_strided)
def _as_strided(site: Site, x: Operand, shape: Operand, strides: Operand) -> Operand:
    type, lengths, steps = array_type(x), integers_of(site, shape), integers_of(site, strides)
    if len(lengths) != len(steps):
        site.fail(ErrorTemplate(ValueError, ("mismatch in length of strides and shape",)))

    def reach(e: Emitter, shape: Sequence[Value], strides: Sequence[Value]) -> tuple[Value, Value]:
        """Return the least and the greatest offset of an element."""
        low, high, reason = e.word(0), e.word(0), e.reasons.name(_OUTSIDE)
        for length, stride in zip(shape, strides, strict=True):
            last = e.fold(ops.CHECKED_MUL, e.fold(ops.SMAX, e.fold(ops.SUB, length, 1), 0), stride, reason)
            low = e.fold(ops.CHECKED_ADD, low, e.fold(ops.SMIN, last, 0), reason)
            high = e.fold(ops.CHECKED_ADD, high, e.fold(ops.SMAX, last, 0), reason)
        return low, high

    def emit(e: Emitter, array: Strided, *numbers: Value) -> Strided:
        shape, strides = list(numbers[: len(lengths)]), list(numbers[len(lengths) :])
        for length in shape:
            e.require(e.fold(ops.ULT, length, MAX_DIMENSION), _BAD_LENGTH, length)
        e.checked_size(shape, array.element.size)
        (low, high), (lowest, highest) = reach(e, shape, strides), reach(e, array.shape, array.strides)
        inside = [e.fold(ops.LE, lowest, low), e.fold(ops.LE, high, highest), e.fold(ops.NE, e.product(array.shape), 0)]
        whole = [e.fold(ops.EQ, e.fold(ops.UREM, e.unary(ops.ABS, x), array.element.size), 0) for x in strides]
        fits = e.all_of([*whole, e.any_of([e.all_of(inside), e.fold(ops.EQ, e.product(shape), 0)])])
        e.require(fits, _OUTSIDE)
        return array.moved(shape, _vouched(e, array.data, fits, _OUTSIDE), strides, layout)

    layout = "A" if lengths else "C"
    return site.compute(Array(type.dtype, len(lengths), layout, type.writable, view=True), emit, x, *lengths, *steps)


def _tied(e: Emitter, node: Node, checked: Value, reason: ErrorTemplate) -> Node:
    """Tie a view's address to the check that shows it to be in bounds."""
    if not isinstance(node, Strided):
        return node
    tied = node.moved(node.shape, _vouched(e, node.data, checked, reason), node.strides, node.layout)
    tied.ranks = node.ranks
    return tied


def _vouched(e: Emitter, data: Value, condition: Value, reason: ErrorTemplate) -> Value:
    """Make an address depend on a check, since a load from it may be hoisted to wherever its index is in bounds."""
    if known(condition):
        return data
    return e.binary(
        ops.ADD, data, e.checked(ops.INDEX, e.convert(ops.ZEXT, I64, e.unary(ops.NOT, condition)), 1, reason)
    )


def _new_shape(e: Emitter, size: Value, wanted: Sequence[Value]) -> tuple[list[Value], Value]:
    """Resolve any negative length in a shape. Return the shape, and whether it has the given size."""
    unknown = [e.fold(ops.LT, length, 0) for length in wanted]
    rest, count = e.word(1), e.word(0)
    for length, is_unknown in zip(wanted, unknown, strict=True):
        rest = e.fold(ops.CHECKED_MUL, rest, e.pick(is_unknown, 1, length), e.reasons.name(_SIZE_CHANGES))
        count = e.fold(ops.ADD, count, e.pick(is_unknown, 1, 0))
    missing = e.fold(ops.UDIV, size, e.fold(ops.SMAX, rest, 1))
    shape = [e.pick(is_unknown, missing, length) for length, is_unknown in zip(wanted, unknown, strict=True)]
    decided = e.fold(ops.LE, count, e.fold(ops.SMIN, rest, 1))
    small = [e.fold(ops.ULT, length, MAX_DIMENSION) for length in shape]
    return shape, e.all_of([decided, e.fold(ops.EQ, e.product(shape), size), *small])


def _order_once_split(type: Array, ndim: int) -> Order:
    """Return the order of an array with the same bytes in C order, whose axes are cut or joined anew."""
    order = type.order
    return Order(tuple(range(ndim)), ndim < 2 or (order.is_c and order.distinct), order.distinct)


def _reshaped(site: Site, array: Operand, lengths: Sequence[Operand]) -> Operand:
    type = type_of(array)

    def emit(e: Emitter, array: Strided, *wanted: Value) -> Strided:
        size = e.product(array.shape)
        shape, fits = ([size], e.all_of([])) if list(map(known, wanted)) == [-1] else _new_shape(e, size, wanted)
        data = _vouched(e, array.data, fits, _SIZE_CHANGES)
        packed = dense_strides(e, shape, array.element.size, "C")
        if type.layout == "C":
            return array.moved(shape, data, packed, "C")
        strides, possible = reshaped_strides(e, array, tuple(shape))
        checked = array.moved(array.shape, data, array.strides, array.layout)
        start, owner, writable = shared_or_copied(e, checked, type, possible, "C")
        steps = [e.pick(possible, *pair) for pair in zip(strides, packed, strict=True)]
        return Strided(array.element, shape, start, steps, "A", owner, writable)

    if type.layout == "C":
        return site.compute(Array(type.dtype, len(lengths), "C", type.writable, view=True), emit, array, *lengths)
    result = Array(type.dtype, len(lengths), "A", type.writable or None, True, _order_once_split(type, len(lengths)))
    return site.compute(result, emit, array, *lengths, role=Role.KEEPS)


def _in_order(site: Site, array: Operand, order: Operand | None, change: Callable[[Operand, bool], Operand]) -> Operand:
    """Apply a reshaping in C or F order. F order is C order on the transpose."""
    letter = text_of(order, "C").upper()
    if letter not in ("C", "F"):
        raise NotApplicable("The order must be 'C' or 'F'.")
    if letter == "C":
        return change(array, False)
    changed = change(_transpose(site, array), True)
    return changed if type_of(changed).ndim < 2 else _transpose(site, changed)


@REGISTRY.register(".reshape()")
def _reshape_method(site: Site, a: Operand, first: Operand, /, *more: Operand, order: Operand | None = None) -> Operand:
    return _reshape(site, a, pack([first, *more]) if more else first, order)


@REGISTRY.register(np.reshape)
def _reshape(site: Site, a: Operand, /, shape: Operand, order: Operand | None = None) -> Operand:
    lengths = integers_of(site, shape)
    return _in_order(site, as_array(site, a), order, lambda x, back: _reshaped(site, x, lengths[:: -1 if back else 1]))


@REGISTRY.register(".ravel()", np.ravel)
def ravel(site: Site, a: Operand, order: Operand | None = None) -> Operand:
    def flat(x: Operand, _: bool) -> Operand:
        if type_of(x).layout == "C":
            return _reshaped(site, x, [constant(-1)])
        line = _reshaped(site, made_dense(site, x, "C"), [constant(-1)])
        view_or_copy = Array(type_of(x).dtype, 1, "C", type_of(line).writable, VIEW_OR_COPY)
        return site.compute(view_or_copy, lambda e, line: line, line)

    return _in_order(site, as_array(site, a), order, flat)


@REGISTRY.register(".flatten()")
def _flatten(site: Site, a: Operand, /, order: Operand | None = None) -> Operand:
    def flat(x: Operand, _: bool) -> Operand:
        copy = cast_copy(site, x, type_of(x).scalar, "C")
        if type_of(x).ndim == 1:
            return copy
        whole = Array(type_of(x).dtype, 1, "C", True)
        return site.compute(whole, lambda e, flat: flat, _reshaped(site, copy, [constant(-1)]))

    return _in_order(site, as_array(site, a), order, flat)


def _same_bits(site: Site, x: Operand, new: ScalarType) -> Operand:
    if isinstance(new, Time | Half):
        return Operand(new, [_same_bits(site, x, new.word)])
    new = new.dtype.number
    old = number_of(x)
    if old.bits != new.bits or {old.kind, new.kind} & {"bool", "complex"}:
        raise NotApplicable("An integer or a float can be viewed as another of its size.")
    if old.ir is new.ir:
        return site.compute(new, lambda e, x: x, x)
    return site.compute(
        new, lambda e, x: e.append(ops.FROM_BITS if new.kind == "float" else ops.TO_BITS, new.ir, (x,)), x
    )


@REGISTRY.register(".view()")
def _view(site: Site, array: Operand, /, dtype: Operand | None = None) -> Operand:
    if isinstance(array.type, Number | Constant) and (number := number_of(array)) and not number.python:
        return _same_bits(site, site.convert(array, number), any_dtype_of(dtype, number))
    if isinstance(scalar := array.type, Time | Half):
        word = site.compute(scalar.word, lambda e, words: words[0], array)
        return _same_bits(site, word, any_dtype_of(dtype, scalar.dtype.scalar))
    type = array_type(array)
    element = any_dtype_of(dtype, type.scalar)
    old, new = type.dtype.size, element.bits // 8
    if old != new and not type.ndim:
        site.fail(_UNEVEN)
    layout = type.layout if old == new or type.layout == "C" else "A"

    def emit(e: Emitter, array: Strided) -> Strided:
        if old == new:
            return array.moved(array.shape, array.data, array.strides, layout, storage(element.dtype))
        *outer, length = array.shape
        size = e.fold(ops.MUL, length, old)
        even = [
            e.fold(ops.EQ, array.strides[-1], old),
            e.fold(ops.EQ, length, 1),
            e.fold(ops.EQ, e.product(array.shape), 0),
        ]
        fits = e.all_of(
            [e.any_of(even), e.fold(ops.EQ, e.fold(ops.UREM, size, new), 0), e.fold(ops.ULT, size, MAX_DIMENSION)]
        )
        shape, data = [*outer, e.fold(ops.UDIV, size, new)], _vouched(e, array.data, fits, _UNEVEN)
        return array.moved(shape, data, [*array.strides[:-1], e.word(new)], layout, storage(element.dtype))

    order = type.order if old == new else _order_once_split(type, type.ndim)
    return site.compute(Array(element.dtype, type.ndim, layout, type.writable, True, order), emit, array)


@REGISTRY.register(np.diagonal, ".diagonal()")
def _diagonal(site: Site, a: Operand, offset: Operand | None = None) -> Operand:
    type = type_of(a := as_array(site, a))
    if type.ndim < 2:
        site.fail(ErrorTemplate(ValueError, ("diag requires an array of at least two dimensions",)))

    def emit(e: Emitter, array: Strided, k: Value) -> Strided:
        (rows, columns, *shape), (down, across, *strides) = array.shape, array.strides
        k = e.fold(ops.SMIN, e.fold(ops.SMAX, k, e.fold(ops.SUB, 0, rows)), columns)
        top, left = e.fold(ops.SMAX, e.fold(ops.SUB, 0, k), 0), e.fold(ops.SMAX, k, 0)
        length = e.fold(ops.SMIN, e.fold(ops.SUB, rows, top), e.fold(ops.SUB, columns, left))
        data = e.offset(array.data, [top, left], [down, across])
        return array.moved((*shape, length), data, [*strides, e.fold(ops.ADD, down, across)], "A")

    result = Array(type.dtype, type.ndim - 1, "A", False, view=True)
    return site.compute(result, emit, a, as_index(site, offset or constant(0)))


def _measure(attribute: str, site: Site, a: Operand) -> Operand:
    is_string = isinstance(a.type, Chars) or text_type(a.type)  # whose dtype would depend on its length
    return site.apply(attribute, as_array(site, constant(0) if is_string else a))


for _name in ("shape", "ndim", "size"):
    REGISTRY.register(getattr(np, _name))(partial(_measure, f".{_name}"))
