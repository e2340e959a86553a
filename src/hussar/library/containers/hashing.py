"""`hash()` of each type of key, equal to CPython's in the same process. A NaN's is 0, as it has no identity."""

from __future__ import annotations

import numpy as np

from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand, constant
from hussar.library.containers.routines import hashes
from hussar.library.keys import PLAIN_KEY
from hussar.library.primitives import primitive
from hussar.types.core import (
    FLOAT,
    INT,
    NONE,
    UINT64,
    Constant,
    Number,
    OptionalOf,
    TupleOf,
    Type,
    text_type,
)
from hussar.types.declared import EnumOf
from hussar.types.encoded import Chars, Half, Time
from hussar.types.unions import NumberUnion
from hussar.types.unsigned import UINT


def unhashable(type: Type) -> NotApplicable:
    return NotApplicable(f"A {type} cannot be a key. Use numbers, strings or tuples of them.")


@primitive
def python_hash(site: Site, key: Operand) -> Operand:
    type = key.type
    if type == NONE:  # which is by its address before Python 3.12. The call needs no GIL
        return site.compute(INT, lambda e: e.invoke("PyObject_Hash", e.address_of(None)))
    if isinstance(type, OptionalOf):
        return site.call_library(_of_optional, key)
    if isinstance(type, EnumOf):
        return python_hash(site, site.items(key)[0] if type.is_int else site.apply(".name", key))  # type: ignore[no-any-return]
    if isinstance(type, Time) and not (site.semantics.has_unions or type.is_generic):  # Numba's sets have no order
        return python_hash(site, site.apply(PLAIN_KEY, key))  # type: ignore[no-any-return]
    if isinstance(type, Time):  # which is that of an equal object of Python's, if there is one
        from hussar.library.python.calls import call_python

        return call_python(site, hash, [key], {}, INT, stores=False)
    if text_type(type) or isinstance(type, Half | Chars):
        return site.apply(hash, key)
    if isinstance(type, TupleOf):
        state = site.convert(constant(hashes.TUPLE_START), UINT64)
        for item in site.items(key):
            state = site.call_library(hashes.tuple_step, state, python_hash(site, item))
        return site.call_library(hashes.tuple_end, state, constant(len(type.items)))
    if isinstance(type, Constant) and type.value == type.value:
        return constant(hash(type.number.scalar_class(type.value)))
    if type is UINT:
        return _of_number(site, site.apply(np.uint64, key))
    if isinstance(type, NumberUnion):
        return site.apply(python_hash, key)
    if not isinstance(type, Number | Constant):
        raise unhashable(type)
    return _of_number(site, key)


def _of_optional(key: object) -> int:
    return python_hash(None) if key is None else python_hash(key)  # type: ignore[no-any-return]


def _of_number(site: Site, x: Operand) -> Operand:
    kind = number_of(x).kind
    if kind == "complex":
        real, imag = [site.convert(site.apply(part, x), FLOAT) for part in (".real", ".imag")]
        return site.call_library(hashes.of_complex, real, imag)
    if kind == "float":
        return site.call_library(hashes.of_float, site.convert(x, FLOAT))
    return site.call_library(hashes.of_integer, site.convert(x, UINT64 if kind == "uint" else INT))
