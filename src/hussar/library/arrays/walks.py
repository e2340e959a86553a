"""`.flat`, `np.ndindex` and `np.ndenumerate`. Each is a record of a range of positions in C order, and its subject."""

from __future__ import annotations

import operator

import numpy as np

from hussar.frontend.emitter import Emitter
from hussar.frontend.program import Reason
from hussar.frontend.registry import ITEM, Refusal
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.frontend.types import INT, Constant, Number, TupleOf
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library import REGISTRY
from hussar.library.arrays.operands import as_array, integers_of, type_of
from hussar.library.containers import array_type, as_element, as_index, part_of

_NEGATIVE = Reason(ValueError, ("negative dimensions are not allowed",))
_OUTSIDE = Reason(IndexError, ("index {0} is out of bounds for size {1}",), (INT, INT))


def _walk(site: Site, maker: type, count: Operand, subject: Operand) -> Operand:
    return pack([pack([constant(0), count, constant(1)], range), subject], maker)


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


@REGISTRY.register((ITEM, np.ndindex))
def _index_at(site: Site, shape: Operand, k: Operand) -> Operand:
    def emit(e: Emitter, shape: tuple[Value, ...], k: Value) -> tuple[Value, ...]:
        index: list[Value] = []
        for length in shape[:0:-1]:
            outer = e.fold(ops.UDIV, k, e.fold(ops.SMAX, length, 1))
            index.append(e.fold(ops.SUB, k, e.fold(ops.MUL, outer, length)))
            k = outer
        return (k, *index[::-1])

    ndim = len(site.items(shape))
    return site.compute(TupleOf((INT,) * ndim), emit, shape, k) if ndim else pack([])


@REGISTRY.register(".flat")
def _flat(site: Site, array: Operand) -> Operand:
    line = site.apply(np.ravel, array) if array_type(array).layout == "C" else array
    return _walk(site, np.flatiter, site.apply(".size", array), line)


@REGISTRY.register((ITEM, np.flatiter))
def _element_at(site: Site, array: Operand, k: Operand) -> Operand:
    index = site.items(_index_at(site, site.apply(".shape", array), k))
    return part_of(site, array, type_of(array), index, lambda e, a, axis, k: e.binary(ops.INSIDE, k, a.shape[axis]))


def _position(site: Site, array: Operand, index: Operand) -> Operand:
    size = site.apply(".size", array)
    return site.compute(INT, lambda e, k, n: e.checked(ops.INDEX, k, n, _OUTSIDE), as_index(site, index), size)


@REGISTRY.register((operator.getitem, np.flatiter))
def element_of_flat(site: Site, array: Operand, index: Operand) -> Operand:
    if isinstance(index.type, Number | Constant):
        return _element_at(site, array, _position(site, array, index))
    if isinstance(index.type, TupleOf):
        raise Refusal("It takes one index.")
    return site.apply(np.copy, site.apply(operator.getitem, site.apply(np.ravel, array), index))


@REGISTRY.register((operator.setitem, np.flatiter))
def _store_in_flat(site: Site, array: Operand, index: Operand, value: Operand) -> Operand:
    if not isinstance(value.type, Number | Constant) or isinstance(index.type, TupleOf):
        raise Refusal("Only a number can be stored through .flat, at one index.")
    if isinstance(index.type, Number | Constant):
        index = _index_at(site, site.apply(".shape", array), _position(site, array, index))
    elif type_of(array).ndim == 1:
        value = as_element(site, value, type_of(array).element, wraps=True)
    else:
        raise Refusal("Unless the array is contiguous, the index must be an integer.")
    return site.apply(operator.setitem, array, index, value)


@REGISTRY.register(np.ndenumerate)
def _ndenumerate(site: Site, arr: Operand) -> Operand:
    array = as_array(site, arr)
    return _walk(site, np.ndenumerate, site.apply(".size", array), array)


@REGISTRY.register((ITEM, np.ndenumerate))
def _pair_at(site: Site, array: Operand, k: Operand) -> Operand:
    return pack([_index_at(site, site.apply(".shape", array), k), _element_at(site, array, k)])
