"""Which of the policy's handlers, if any, takes the library's place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType

import numpy as np

from hussar.frontend.declarations import type_objects
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.inference.counting import UNROLLED
from hussar.frontend.registry import Handler, NotApplicable
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.numba import threads, typed
from hussar.numba.functions import FUNCTIONS
from hussar.numba.operators import OPERATORS
from hussar.numba.overload_table import OVERLOADS
from hussar.numba.special import literal_unroll, literally
from hussar.types.arrays import Array, element_of
from hussar.types.containers import DictOf, ListOf
from hussar.types.core import INT, NONE, Constant, Number, Static, TupleOf, Type

_ON_NUMBERS = OPERATORS | FUNCTIONS


def handler_for(key: object, types: Sequence[Type]) -> Handler | None:
    if key in OVERLOADS:
        from hussar.numba.overloads import overloaded

        return partial(overloaded, key)
    return built_in(key, types)


def built_in(key: object, types: Sequence[Type]) -> Handler | None:
    types = [type.non_optional for type in types]
    if key in _ON_ANYTHING:
        return _ON_ANYTHING[key]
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
    from hussar.numba.routines import total

    assert isinstance(total, FunctionType)
    operands = site.present(items), start or constant(0)
    types = tuple([x.type.widened() for x in operands])
    return site.call(site.inferrer.specialise(total, types, site.target.options._replace(locals=()), True), operands)


def _unroll(site: Site, items: Operand, /) -> Operand:
    items = site.unwrapped(items)
    return pack(site.items(items), UNROLLED) if isinstance(items.type, TupleOf) else items


def _thread_number(e: Emitter) -> Value:
    return e.fold(ops.SMAX, e.call_shared("pool.member", e.word(0)), 0)


def _in_python(function: Callable[..., object], result: Type, site: Site, /, *operands: Operand) -> Operand:
    from hussar.library.python.calls import call_python

    return call_python(site, function, operands, {}, result, stores=False)


def _declared(operand: Operand) -> Type:
    """Return the type that an operand names. A scalar type stands in compiled code as its NumPy class."""
    value = operand.type.value if isinstance(operand.type, Static) else None
    if isinstance(value, type | np.dtype):
        return element_of(np.dtype(value))
    if not isinstance(value, type_objects.Type):
        raise NotApplicable("It takes types such as float64 or int64[::1], which are named outside of the function.")
    return type_objects.to_frontend(value)


def _empty_list(site: Site, item_type: Operand, allocated: Operand | None = None) -> Operand:
    from hussar.library.containers.slots import new_list

    return new_list(site, ListOf((_declared(item_type),)))


def _empty_dict(site: Site, key_type: Operand, value_type: Operand, n_keys: Operand | None = None) -> Operand:
    from hussar.library.containers.slots import new_list

    return new_list(site, DictOf((_declared(key_type), _declared(value_type))))


_ON_ANYTHING: dict[object, Handler] = {
    typed.List: lambda site, *items: site.apply(list, *items),
    typed.Dict: lambda site, *pairs: site.apply(dict, *pairs),
    typed.List.empty_list: _empty_list,
    typed.Dict.empty: _empty_dict,
    sum: _sum,
    literal_unroll: _unroll,
    literally: lambda site, value: value,
    threads.get_thread_id: lambda site: site.compute(INT, _thread_number),
    threads.get_num_threads: partial(_in_python, threads.get_num_threads, INT),
    threads.set_num_threads: partial(_in_python, threads.set_num_threads, NONE),
}
