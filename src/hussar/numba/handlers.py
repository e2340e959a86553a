"""Which of the policy's handlers, if any, takes the library's place."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hussar.frontend.declarations.type_objects import DictType, ListType
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.counting import UNROLLED
from hussar.frontend.registry import LIST, MIXED_DICT, Handler
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.numbers.comparisons import either
from hussar.numba import predicates, threads, typed
from hussar.numba.functions import FUNCTIONS
from hussar.numba.operators import OPERATORS
from hussar.numba.overload_table import CONSTRUCTORS, OVERLOADS
from hussar.numba.special import cross2d, literal_unroll, literally
from hussar.types.arrays import Array
from hussar.types.core import INT, NONE, Compound, Constant, Number, TupleOf, Type, Virtual
from hussar.types.encoded import Encoded
from hussar.types.joins import join
from hussar.types.lasting import TypedContainer
from hussar.types.modelled import Modelled

_ON_NUMBERS = OPERATORS | FUNCTIONS
_MAKERS = {typed.List, typed.List.empty_list, typed.Dict, typed.Dict.empty, ListType, DictType}
_NUMPY_FUNCTIONS = {np.cross, cross2d, np.interp, np.lib.stride_tricks.as_strided, np.argwhere, np.flatnonzero}
_BOUNDS = (".start", ".stop", ".step")


def handler_for(key: object, types: Sequence[Type]) -> Handler | None:
    if key in OVERLOADS and any(each.may_take(types) for each in OVERLOADS[key]):
        from hussar.numba.overloads import overloaded

        return partial(overloaded, key)
    return built_in(key, types)


def built_in(key: object, types: Sequence[Type]) -> Handler | None:
    types = [type.non_optional for type in types]
    if key in _ON_ANYTHING:
        return _ON_ANYTHING[key]
    if key in CONSTRUCTORS:
        return CONSTRUCTORS[key]
    if key == MIXED_DICT or (types and isinstance(types[0], Compound) and types[0].python_class is dict):
        from hussar.numba import literal_dicts

        return literal_dicts.display if key == MIXED_DICT else literal_dicts.handler_on(key)
    if types and isinstance(types[0], Modelled) and str(key)[1:] in types[0].python_class.attributes:
        from hussar.numba.registered.lowering import member

        return partial(member, str(key)[1:])
    if key in _MAKERS or (types and isinstance(types[0], TypedContainer)):
        from hussar.numba import typed_handlers

        return typed_handlers.MAKERS[key] if key in _MAKERS else typed_handlers.handler_on(key, types[0])
    if any(isinstance(type.scalar if isinstance(type, Array) else type, Encoded) for type in types):
        from hussar.numba import encoded

        return encoded.handler_for(key, types)
    if key in _NUMPY_FUNCTIONS:
        from hussar.numba.numpy_functions import HANDLERS

        return HANDLERS[key]
    if key in _BOUNDS and isinstance(types[0], Virtual) and types[0].maker is slice:
        return partial(_bound_of_slice, _BOUNDS.index(key))
    if not types or not all(isinstance(type, Number | Constant | Array) for type in types):
        return None
    whole = any(isinstance(type, Array) for type in types)
    if not whole and not isinstance(key, np.ufunc):
        return partial(_without_none, _ON_NUMBERS[key]) if key in _ON_NUMBERS else None
    from hussar.numba import arrays

    ufunc = arrays.UFUNCS.get(key, key)
    if isinstance(ufunc, np.ufunc) and ufunc.signature is None:
        return partial(_without_none, partial(arrays.by_loop, ufunc))
    handler = partial(arrays.update, arrays.UPDATES[key]) if key in arrays.UPDATES else arrays.ON_ARRAYS.get(key)
    return handler and partial(_without_none, handler)


def _without_none(handler: Handler, site: Site, /, *operands: Operand, **keywords: Operand) -> Operand:
    return handler(site, *map(site.present, operands), **keywords)


def _sum(site: Site, items: Operand, /, start: Operand | None = None) -> Operand:
    from hussar.numba.casts import call_routine
    from hussar.numba.routines import total

    return call_routine(site, total, site.present(items), start or constant(0))


def _unroll(site: Site, items: Operand, /) -> Operand:
    items = site.unwrapped(items)
    return pack(site.items(items), UNROLLED) if isinstance(items.type, TupleOf) else items


def _bound_of_slice(place: int, site: Site, span: Operand, /) -> Operand:
    """Read a bound. In place of None, Numba's slices have the int that does the same."""
    bounds = site.items(site.present(span))
    if bounds[place].type != NONE:
        return bounds[place]
    forward, backward = ((0, INT.highest), (INT.highest, INT.lowest), (1, 1))[place]
    rises = constant(True) if bounds[2].type == NONE else site.apply(operator.ge, bounds[2], constant(0))
    return either(site, rises, constant(forward), constant(backward))


def _list_display(site: Site, /, *items: Operand) -> Operand:
    """Make a list. Items that have no common type make one that cannot change, as Numba's literal list."""
    if items and not site.target.library and not join([x.type for x in items], site.semantics):
        return pack([pack(items)], list)
    return site.apply(LIST, *items)


def _thread_number(e: Emitter) -> Value:
    return e.fold(ops.SMAX, e.call_shared("pool.member", e.word(0)), 0)


def _in_python(function: Callable[..., object], result: Type, site: Site, /, *operands: Operand) -> Operand:
    from hussar.library.python.calls import call_python

    return call_python(site, function, operands, {}, result, stores=False)


_ON_ANYTHING: dict[object, Handler] = {
    sum: _sum,
    LIST: _list_display,
    isinstance: predicates.is_instance,
    **{key: partial(predicates.identical, key) for key in (operator.is_, operator.is_not)},
    literal_unroll: _unroll,
    literally: lambda site, value: value,
    threads.get_thread_id: lambda site: site.compute(INT, _thread_number),
    threads.get_num_threads: partial(_in_python, threads.get_num_threads, INT),
    threads.set_num_threads: partial(_in_python, threads.set_num_threads, NONE),
}
