"""`.flat`, `np.ndindex` and `np.ndenumerate`.

Each is a virtual value with a range of positions in C order, a shape, and any array. An index gives its item.
"""

from __future__ import annotations

import operator

import numpy as np

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.counting import index_at
from hussar.frontend.registry import ITEM, REGISTRY, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.arrays.operands import as_array, integers_of, type_of
from hussar.library.numbers.representation import as_element, as_index, is_scalar_for
from hussar.library.subscripts import array_type, part_of
from hussar.support.error_templates import ErrorTemplate
from hussar.tensor.graph import Node
from hussar.types.core import INT, Constant, Number, TupleOf

_NEGATIVE = ErrorTemplate(ValueError, ("negative dimensions are not allowed",))
_OUTSIDE = ErrorTemplate(IndexError, ("index {0} is out of bounds for size {1}",), (INT, INT))


def _walk(site: Site, maker: type, count: Operand, shape: Operand, *array: Operand) -> Operand:
    return pack([pack([constant(0), count, constant(1)], range), shape, *array], maker)


@REGISTRY.register(np.ndindex)
def _ndindex(site: Site, *shape: Operand) -> Operand:
    lengths = integers_of(site, shape[0] if len(shape) == 1 else pack(shape))

    def checked(e: Emitter, length: Value) -> Value:
        e.require(e.fold(ops.LE, 0, length), _NEGATIVE)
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
