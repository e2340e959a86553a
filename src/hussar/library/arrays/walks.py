"""`.flat`, `np.ndindex`, `np.ndenumerate` and `np.nditer`.

Each is a virtual value with a range of positions in C order, a shape, and any array. An index gives its item.
"""

from __future__ import annotations

import operator
from functools import partial, reduce

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.counting import index_at
from hussar.frontend.messages import NEGATIVE_DIMENSION
from hussar.frontend.registry import ITEM, REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.operands import as_array, integers_of, text_of, type_of
from hussar.library.numbers.representation import as_element, as_index, is_scalar_for
from hussar.library.subscripts import array_type, check_writable, part_of
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Node
from hussar.types.arrays import Array
from hussar.types.containers import ListOf
from hussar.types.core import INT, NONE, Constant, Number, Static, TupleOf

_NO_ELEMENTS = ErrorTemplate(ValueError, ("Iteration of zero-sized operands is not enabled",))
_OUTSIDE = ErrorTemplate(IndexError, ("index {0} is out of bounds for size {1}",), (INT, INT))


def _walk(site: Site, maker: type, count: Operand, shape: Operand, *array: Operand) -> Operand:
    return pack([pack([constant(0), count, constant(1)], range), shape, *array], maker)


@REGISTRY.register(np.ndindex)
def _ndindex(site: Site, *shape: Operand) -> Operand:
    lengths = integers_of(site, shape[0] if len(shape) == 1 else pack(shape))

    def checked(e: Emitter, length: Value) -> Value:
        e.require(e.fold(ops.LE, 0, length), NEGATIVE_DIMENSION)
        return length

    count = constant(1)
    for length in lengths:
        count = site.apply(operator.mul, count, site.compute(INT, checked, length))
    return _walk(site, np.ndindex, count, pack(lengths))


REGISTRY.register((ITEM, np.ndindex))(lambda site, index: index)


@REGISTRY.register(".flat")
def _flat(site: Site, array: Operand) -> Operand:
    line = site.apply(np.ravel, array) if array_type(array).layout == "C" else array
    return _walk(site, np.flatiter, site.apply(".size", line), site.apply(".shape", line), line)


@REGISTRY.register((ITEM, np.flatiter))
def _element_at(site: Site, index: Operand, array: Operand) -> Operand:
    def inside(e: Emitter, array: Node, axis: int, k: Value) -> Value:
        return e.binary(ops.INSIDE, k, array.shape[axis])

    return part_of(site, array, type_of(array), site.items(index), inside)


def _index_of(site: Site, array: Operand, index: Operand) -> Operand:
    size = site.apply(".size", array)
    k = site.compute(INT, lambda e, k, n: e.checked(ops.INDEX, k, n, _OUTSIDE), as_index(site, index), size)
    return index_at(site, site.apply(".shape", array), k)


@REGISTRY.register((operator.getitem, np.flatiter))
def _get_from_flat(site: Site, array: Operand, index: Operand) -> Operand:
    if isinstance(index.type, Number | Constant):
        return _element_at(site, _index_of(site, array, index), array)
    if isinstance(index.type, TupleOf):
        raise NotApplicable("It takes one index.")
    return site.apply(np.copy, site.apply(operator.getitem, site.apply(np.ravel, array), index))


@REGISTRY.register((operator.setitem, np.flatiter))
def _store_in_flat(site: Site, array: Operand, index: Operand, value: Operand) -> Operand:
    if not is_scalar_for(value, type_of(array).scalar) or isinstance(index.type, TupleOf):
        raise NotApplicable("Only a number can be stored through .flat, at one index.")
    if isinstance(index.type, Number | Constant):
        index = _index_of(site, array, index)
    elif type_of(array).ndim == 1:
        value = as_element(site, value, type_of(array).scalar, wraps=True)
    else:
        raise NotApplicable("Unless the array is contiguous, the index must be an integer.")
    return site.apply(operator.setitem, array, index, value)


@REGISTRY.register(np.ndenumerate)
def _ndenumerate(site: Site, arr: Operand) -> Operand:
    array = as_array(site, arr)
    return _walk(site, np.ndenumerate, site.apply(".size", array), site.apply(".shape", array), array)


@REGISTRY.register((ITEM, np.ndenumerate))
def _pair_at(site: Site, index: Operand, array: Operand) -> Operand:
    return pack([index, _element_at(site, index, array)])


@REGISTRY.register(np.nditer, takes_none=True)
def _nditer(site: Site, op: Operand, *, op_flags: Operand | None = None, order: Operand | None = None) -> Operand:
    given = site.unwrapped(site.present(op))
    arrays = [as_array(site, x) for x in (site.items(given) if isinstance(given.type, TupleOf) else [given])]
    if not arrays or isinstance(given.type, ListOf):
        raise NotApplicable("It takes an array, or a tuple of them.")
    flags = site.items(site.unwrapped(op_flags)) if op_flags else ()
    names = [text_of(flag, "") for flag in flags]
    if names not in ([], ["readonly"], ["readwrite"], ["writeonly"]) or (names and len(arrays) > 1):
        raise NotApplicable("`op_flags` may only say whether a single array is written.")
    writes = names not in ([], ["readonly"])
    if writes:
        if not isinstance(site.items(given)[0].type if isinstance(given.type, TupleOf) else given.type, Array):
            raise NotApplicable("Only an array can be written.")
        check_writable(site, arrays[0])
    whole = reduce(partial(site.apply, np.logical_or), arrays)  # which is only measured
    lengths = site.items(site.apply(".shape", whole)) if isinstance(whole.type, Array) else ()
    count = site.apply(".size", whole) if lengths else constant(1)
    is_numpy = site.semantics.follows_strides
    if is_numpy:
        site.compute(NONE, lambda e, count: e.require(e.binary(ops.NE, count, 0), _NO_ELEMENTS), count)
    step = -1 if _order_of_walk([type_of(x) for x in arrays], text_of(order, "K"), is_numpy) == "F" else 1
    shape = pack(lengths[::step])
    if len(arrays) == 1 and type_of(arrays[0]).layout == " CF"[step]:
        arrays, shape = [site.apply(np.ravel, site.apply(".T", arrays[0]) if step < 0 else arrays[0])], pack([count])
    options = Operand(Static((step, writes or not is_numpy)))
    return _walk(site, np.nditer, count, shape, options, *arrays)


def _order_of_walk(types: list[Array], order: str, is_numpy: bool) -> str:
    """Return the order in which `nditer` goes. NumPy's default is that of the memory, and Numba's that of the types."""
    layouts = [type.layout for type in types if type.ndim]
    if order in ("C", "F"):
        return order
    if order == "K" and not is_numpy:
        widest = {type.layout for type in types if type.ndim > 1}
        return "F" if "F" in widest and "C" not in widest else "C"
    if order == "K" and (set(layouts) <= {"C"} or layouts == ["F"]):
        return "F" if "F" in layouts else "C"
    raise NotApplicable("Its order would depend on the strides. Pass order='C' or order='F'.")


@REGISTRY.register((ITEM, np.nditer))
def _views_at(site: Site, index: Operand, options: Operand, *arrays: Operand) -> Operand:
    """View each array's element as an array without axes. An axis of length 1 is broadcast."""
    assert isinstance(options.type, Static)
    step, writable = options.type.value
    indices, views = site.items(index)[::step], []
    for array in arrays:
        lengths = site.items(site.apply(".shape", array))
        own = indices[len(indices) - len(lengths) :]
        if len(arrays) > 1:
            own = [site.compute(INT, _within, *pair) for pair in zip(own, lengths, strict=True)]
        view = site.apply(operator.getitem, array, pack([*own, Operand(Static(...))]))
        type = type_of(view)
        views.append(view if writable else site.coerced(view, Array(type.dtype, 0, type.layout, False, True)))
    return pack(views) if len(views) > 1 else views[0]


def _within(e: Emitter, k: Value, length: Value) -> Value:
    return e.select(e.binary(ops.EQ, length, 1), 0, k)
