"""Which of the policy's handlers, if any, takes the library's place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hussar.frontend.declarations.type_objects import DictType, ListType
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.counting import UNROLLED
from hussar.frontend.registry import Handler
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.numba import threads, typed
from hussar.numba.functions import FUNCTIONS
from hussar.numba.operators import OPERATORS
from hussar.numba.overload_table import CONSTRUCTORS, OVERLOADS
from hussar.numba.special import literal_unroll, literally
from hussar.types.arrays import Array
from hussar.types.core import INT, NONE, Constant, Number, TupleOf, Type
from hussar.types.encoded import Encoded
from hussar.types.lasting import TypedContainer

_ON_NUMBERS = OPERATORS | FUNCTIONS
_MAKERS = {typed.List, typed.List.empty_list, typed.Dict, typed.Dict.empty, ListType, DictType}


def handler_for(key: object, types: Sequence[Type]) -> Handler | None:
    if key in OVERLOADS:
        from hussar.numba.overloads import overloaded

        return partial(overloaded, key)
    return built_in(key, types)


def built_in(key: object, types: Sequence[Type]) -> Handler | None:
    types = [type.non_optional for type in types]
    if key in _ON_ANYTHING:
        return _ON_ANYTHING[key]
    if key in CONSTRUCTORS:
        return CONSTRUCTORS[key]
    if key in _MAKERS or (types and isinstance(types[0], TypedContainer)):
        from hussar.numba import typed_handlers

        return typed_handlers.MAKERS[key] if key in _MAKERS else typed_handlers.handler_on(key, types[0])
    if any(isinstance(type.scalar if isinstance(type, Array) else type, Encoded) for type in types):
        from hussar.numba import encoded

        return encoded.handler_for(key, types)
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


def _thread_number(e: Emitter) -> Value:
    return e.fold(ops.SMAX, e.call_shared("pool.member", e.word(0)), 0)


def _in_python(function: Callable[..., object], result: Type, site: Site, /, *operands: Operand) -> Operand:
    from hussar.library.python.calls import call_python

    return call_python(site, function, operands, {}, result, stores=False)


_ON_ANYTHING: dict[object, Handler] = {
    sum: _sum,
    literal_unroll: _unroll,
    literally: lambda site, value: value,
    threads.get_thread_id: lambda site: site.compute(INT, _thread_number),
    threads.get_num_threads: partial(_in_python, threads.get_num_threads, INT),
    threads.set_num_threads: partial(_in_python, threads.set_num_threads, NONE),
}
