"""Indexing with anything but integers alone: slices, new axes and the ellipsis give views, and arrays select copies."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Scalar
from hussar.frontend.messages import ZERO_STEP
from hussar.frontend.registry import REGISTRY, NotApplicable
from hussar.frontend.site import Site, is_slice, number_of, pack, value_of
from hussar.frontend.typed import Compute, Operand, Role, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.elementwise import scalar_if_rankless, store_array
from hussar.library.arrays.kernels import as_type, broadcast, stretched
from hussar.library.arrays.operands import as_array, check, deferred, in_memory, new_type, type_of
from hussar.library.arrays.orders import arranged, of_selection
from hussar.library.arrays.shapes import viewed
from hussar.library.keys import GET_SELECTION, SET_SELECTION
from hussar.library.numbers.representation import as_element, as_index, is_scalar_for
from hussar.library.subscripts import WHOLE_AXIS, checked_index, out_of_bounds, too_many_indices
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor import select
from hussar.tensor.assign import assign_selected, assign_where, scatter
from hussar.tensor.graph import Fill, Map, Node, Ramp, Strided, positions
from hussar.tensor.masks import Selection
from hussar.tensor.reduce import count_true
from hussar.tensor.views import Axis, slice_axis, view
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.core import INEXACT, INT, INT64, NONE, NP_BOOL, Constant, Number, OptionalOf, Static, TupleOf
from hussar.types.declared import EnumOf
from hussar.types.encoded import ScalarType

_Bound = Value | tuple[Value, Value] | None  # of a slice: an int, an optional one with its flag, or None
_HeldIndex = Value | tuple[_Bound, _Bound, _Bound] | None  # an integer, a slice or a new axis

_RECENT = 200  # steps, among which a mask's count is looked for
_SELECTION_COST = 4  # which is not cheap, so a selection with two readers is packed once
_ELLIPSIS = Static(...)
_MASK_SHAPE = ErrorTemplate(
    IndexError, ("boolean index did not match: the axis has length {0} and the mask {1}",), (INT, INT)
)
_INDEX_SHAPES = ErrorTemplate(
    IndexError, ("indexing arrays could not be broadcast together: lengths {0} and {1}",), (INT, INT)
)


class _Index(NamedTuple):
    """An index in which each item stands for one axis, or is None. `arrays` go by the axes of the `basic` view."""

    basic: list[Operand]
    arrays: dict[int, Operand]
    place: int  # of the arrays' common axes in the result


def _normal(site: Site, item: Operand) -> Operand:
    item = site.present(item) if isinstance(item.type, OptionalOf) else item
    if item.type in (NONE, _ELLIPSIS):
        return item
    if is_slice(item):
        return pack([x if x.type == NONE else _bound(site, x) for x in site.items(item)], slice)
    if isinstance(item.type, Number | Constant):
        if number_of(item).kind == "bool":
            raise NotApplicable("NumPy takes a bool index as a mask. Convert it with int().")
        return as_index(site, item)
    if isinstance(item.type, EnumOf):
        return as_index(site, item)
    empty = site.unwrapped(item).type == TupleOf(())
    type = type_of(array := as_array(site, item, INT64 if empty else None))
    if type.element.kind in INEXACT or (type.element is NP_BOOL and not type.ndim):
        raise NotApplicable("An array that is an index must hold integers, or be a mask with at least one axis.")
    return array if type.element is NP_BOOL else as_type(site, array, INT64)


def _bound(site: Site, x: Operand) -> Operand:
    if isinstance(x.type, OptionalOf):
        if x.type.item.widened() not in (INT, INT64):
            raise NotApplicable("A bound that may be None must otherwise be an int. Convert it with int().")
        return x
    at = value_of(x)
    return Operand(Constant(INT, min(max(at, -INT.highest), INT.highest))) if type(at) is int else as_index(site, x)


def _width(item: Operand) -> int:
    """Count the axes of the array that an item of an index consumes."""
    return type_of(item).ndim if _is_mask(item) else item.type not in (NONE, _ELLIPSIS)


def _is_mask(item: Operand) -> bool:
    return isinstance(item.type, Array) and item.type.scalar is NP_BOOL


def _items(site: Site, array: Operand, index: Operand) -> list[Operand]:
    items = [_normal(site, x) for x in (site.items(index) if isinstance(index.type, TupleOf) else [index])]
    if sum(map(_width, items)) > type_of(array).ndim:
        raise too_many_indices(type_of(array))
    if sum(item.type == _ELLIPSIS for item in items) > 1:
        raise NotApplicable("An index can have only one ellipsis.")
    return items


def _parsed(site: Site, array: Operand, items: list[Operand]) -> _Index:
    spare = [WHOLE_AXIS] * (type_of(array).ndim - sum(map(_width, items)))
    advanced = [n for n, item in enumerate(items) if not (is_slice(item) or item.type in (NONE, _ELLIPSIS))]
    basic: list[Operand] = []
    arrays: dict[int, Operand] = {}
    place = 0
    for n, item in enumerate(items if any(item.type == _ELLIPSIS for item in items) else [*items, Operand(_ELLIPSIS)]):
        made = sum(x.type == NONE or is_slice(x) for x in basic)
        if advanced == list(range(n, n + len(advanced))):
            place = made
        if isinstance(item.type, Array):
            if _is_mask(item):
                _check_mask(site, array, item, sum(x.type != NONE for x in basic))
            selected = site.items(_nonzero(site, item)) if _is_mask(item) else [item]
            arrays.update(enumerate(selected, made))
            basic += [WHOLE_AXIS] * len(selected)
        else:
            basic += spare if item.type == _ELLIPSIS else [item]
    return _Index(basic, arrays, place)


def _check_mask(site: Site, array: Operand, mask: Operand, first: int) -> None:
    def emit(e: Emitter, array: Node, mask: Node) -> None:
        for lengths in zip(array.shape[first:], mask.shape, strict=False):
            fits = e.fold(ops.OR, e.fold(ops.EQ, *lengths), e.fold(ops.EQ, lengths[1], 0))  # as NumPy allows
            e.require(fits, _MASK_SHAPE, *lengths)

    check(site, emit, array, mask)


def _under_mask(site: Site, array: Operand, mask: Operand) -> Operand:
    """Return a view with the mask's shape: the whole array, or nothing if the mask is empty."""
    _check_mask(site, array, mask, 0)

    def emit(e: Emitter, node: Node, layout: str, shape: Sequence[Value]) -> Node:
        return view(e, node, [e.word(0)] * len(shape), [Axis(n, axis) for axis, n in enumerate(shape)], layout)

    return viewed(site, array, range(type_of(array).ndim), type_of(array).layout, emit, site.apply(".shape", mask))


def _layout(site: Site, layout: str, basic: Sequence[Operand]) -> str:
    """Find a view's layout.

    It stays contiguous if, from the outermost axis, it takes integers, one run, and then all.
    """
    items = [item for item in basic if item.type != NONE][:: -1 if layout == "F" else 1]
    while items and not is_slice(items[0]):
        del items[0]
    if items and site.items(items[0])[2].type not in (NONE, Constant(INT, 1)):
        return "A"
    return layout if all(item.type == WHOLE_AXIS.type for item in items[1:]) else "A"


def _sliced(site: Site, array: Operand, basic: Sequence[Operand]) -> Operand:
    def emit(e: Emitter, node: Node, layout: str, *held: _HeldIndex) -> Node:
        starts: list[Value] = []
        axes = []
        for x in held:
            axis = len(starts)
            if x is None:
                axes.append(Axis(e.word(1)))
            elif isinstance(x, tuple):
                start, stop, step = _bounds(e, *x)
                first, length = slice_axis(e, node.shape[axis], start, stop, step)
                starts.append(first)
                axes.append(Axis(length, axis, step))
            else:
                starts.append(checked_index(e, node, axis, x))
        return view(e, node, starts, axes, layout)

    axis_numbers, sources = count(), []
    for item in basic:
        source = None if item.type == NONE else next(axis_numbers)
        if item.type == NONE or is_slice(item):
            sources.append(source)
    return viewed(site, array, sources, _layout(site, type_of(array).layout, basic), emit, *basic)


def _bounds(e: Emitter, start: _Bound, stop: _Bound, given_step: _Bound) -> tuple[Value | None, Value | None, Value]:
    """Resolve a slice's bounds. An optional bound that is None becomes one beyond the end."""

    def given(bound: _Bound, absent: Value | int) -> Value | None:
        return e.pick(bound[0], bound[1], absent) if isinstance(bound, tuple) else bound

    step = given(given_step, 1) or e.word(1)
    e.require(e.fold(ops.NE, step, 0), ZERO_STEP)
    step = e.fold(ops.SMAX, step, -INT.highest)
    back = e.fold(ops.LT, step, 0)
    return given(start, e.pick(back, INT.highest, 0)), given(stop, e.pick(back, INT.lowest, INT.highest)), step


def _addresses(e: Emitter, array: Strided, index: _Index, nodes: Sequence[Node]) -> Node:
    common = broadcast(e, [node.shape for node in nodes], _INDEX_SHAPES)
    return select.addresses(e, array, dict(zip(index.arrays, nodes, strict=True)), tuple(common), index.place)


def _check_bounds(e: Emitter, array: Strided, index: _Index, nodes: Sequence[Node]) -> None:
    unused = e.any_of(e.fold(ops.EQ, length, 0) for node in nodes for length in node.shape)
    for axis, node in zip(index.arrays, nodes, strict=True):
        within, outlier = select.farthest(e, node, array.shape[axis])
        e.require(e.fold(ops.OR, within, unused), out_of_bounds(axis), outlier, array.shape[axis])


def _is_whole_mask(array: Operand, items: Sequence[Operand]) -> bool:
    return len(items) == 1 and _is_mask(items[0]) and type_of(items[0]).ndim == type_of(array).ndim


def _count(site: Site, mask: Operand) -> Operand:
    """Count a mask's true elements, unless that was done in this block and nothing was stored since."""
    for step in reversed(site.steps[-_RECENT:]):
        if not isinstance(step, Compute) or step.stores:
            break
        if step.emit is count_true and step.operands[0] is mask:
            return step.result
    return site.compute(INT, count_true, mask)


def _selected(site: Site, element: ScalarType, source: Callable[..., Node], mask: Operand, *array: Operand) -> Operand:
    """Select by a mask. `source` takes the emitter, the mask and any array, and gives the node to select from."""

    def emit(e: Emitter, count: Value, mask: Strided, *node: Node) -> Node:
        return Selection(e, source(e, mask, *node), mask, count)

    count = _count(site, mask)
    return deferred(site, new_type(element, 1), emit, count, in_memory(site, mask), *array, cost=_SELECTION_COST)


@REGISTRY.register(GET_SELECTION)
def _get(site: Site, array: Operand, index: Operand) -> Operand:
    items, element = _items(site, array, index), type_of(array).scalar
    if _is_whole_mask(array, items):
        array = _under_mask(site, array, items[0])
        return _selected(site, element, lambda e, mask, node: node, items[0], array)
    parsed = _parsed(site, array, items)
    source = _sliced(site, array, parsed.basic)
    if not parsed.arrays:
        return source

    def emit(e: Emitter, source: Strided, *nodes: Node) -> Node:
        places = _addresses(e, source, parsed, nodes)
        _check_bounds(e, source, parsed, nodes)
        return Map(
            "gather", source.element, places.shape, [places], lambda at: source.element.load(e, at), reads=source
        )

    source = in_memory(site, source)
    arrangement = of_selection(site, source, parsed.arrays, parsed.place)
    selected = arranged(site, element, arrangement, emit, source, *parsed.arrays.values(), cost=3)
    return scalar_if_rankless(site, selected)


def _put_under_mask(site: Site, array: Operand, mask: Operand, item: Operand) -> Operand:
    order = type_of(array).order

    def emit(e: Emitter, target: Strided, mask: Node, item: Scalar) -> None:
        assign_where(e, target, mask, Fill(target.element, (), item), order.axes, order.distinct)

    return site.store(emit, in_memory(site, array), mask, item, role=Role.READS)


def _put_in_order(site: Site, array: Operand, mask: Operand, values: Operand) -> Operand:
    order = type_of(array).order

    def emit(e: Emitter, target: Strided, mask: Strided, count: Value, node: Node) -> None:
        assign_selected(e, target, mask, count, stretched(e, node, [count]), order.axes, order.distinct)

    return site.store(emit, in_memory(site, array), in_memory(site, mask), _count(site, mask), values, role=Role.READS)


@REGISTRY.register(SET_SELECTION)
def _set(site: Site, array: Operand, index: Operand, value: Operand) -> Operand:
    items, element = _items(site, array, index), type_of(array).scalar
    if _is_whole_mask(array, items) and is_scalar_for(value, element):
        array = _under_mask(site, array, items[0])
        return _put_under_mask(site, array, items[0], as_element(site, value, element, wraps=True))
    if _is_whole_mask(array, items) and isinstance(value.type, Array) and value.type.ndim > 1:
        _check_mask(site, array, items[0], 0)
        site.fail(ErrorTemplate(TypeError, ("the values to store through a mask must have at most one axis",)))
    if _is_whole_mask(array, items) and isinstance(value.type, Array):
        return _put_in_order(site, _under_mask(site, array, items[0]), items[0], as_type(site, value, element))
    parsed = _parsed(site, array, items)
    target = _sliced(site, array, parsed.basic)
    if is_scalar_for(value, element):
        value = as_element(site, value, element, wraps=bool(parsed.arrays) or element.kind != "int")
    source = as_type(site, as_array(site, value, element), element)
    if not parsed.arrays:
        if type_of(source).ndim and all(item.type is INT or isinstance(item.type, Constant) for item in items):
            if not type_of(target).ndim:
                kind = TypeError if element.kind == "complex" else ValueError  # as NumPy has it
                site.fail(ErrorTemplate(kind, ("setting an array element with a sequence",)))
        return store_array(site, target, source)

    def emit(e: Emitter, target: Strided, node: Node, *nodes: Node) -> None:
        places = _addresses(e, target, parsed, nodes)
        node = stretched(e, node, places.shape)
        _check_bounds(e, target, parsed, nodes)
        scatter(e, target, places, node)

    return site.store(emit, in_memory(site, target), source, *parsed.arrays.values(), role=Role.READS)


@REGISTRY.register(np.nonzero, ".nonzero()")
def _nonzero_as_columns(site: Site, a: Operand) -> Operand:
    """Return the indices as the columns of one table, as NumPy does, so that they are not contiguous."""
    columns = site.items(indices := _nonzero(site, a))
    if len(columns) == 1:
        return indices
    table = site.apply(np.stack, indices, constant(1))
    return pack([site.apply(operator.getitem, table, pack([WHOLE_AXIS, constant(n)])) for n in range(len(columns))])


def _nonzero(site: Site, a: Operand) -> Operand:
    mask = as_type(site, as_array(site, a), NP_BOOL)
    if not (ndim := type_of(mask).ndim):
        site.fail(ErrorTemplate(ValueError, ("nonzero of an array with no axes is not allowed",)))

    def indices(axis: int, e: Emitter, mask: Node) -> Node:
        return Ramp(mask.shape, e.word(0), [e.word(int(each == axis)) for each in range(ndim)], "A")

    return pack([in_memory(site, _selected(site, INT64, partial(indices, axis), mask)) for axis in range(ndim)])


@REGISTRY.register(np.flatnonzero)
def _flatnonzero(site: Site, a: Operand) -> Operand:
    mask = as_type(site, site.apply(np.atleast_1d, a), NP_BOOL)
    return in_memory(site, _selected(site, INT64, lambda e, mask: positions(e, mask.shape), mask))
