"""Lists the handlers that may take an operation, in the order in which they are tried.

The first that gives a result wins. The semantics come first, then the classes of the operands' types, then the key
alone.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np

from hussar.frontend.inference.operators import SYMMETRIC, goes_by_element
from hussar.frontend.registry import ANY_KEY, CALL, COMPLEX_NUMBERS, FOREIGN_UFUNC, REGISTRY, Handler
from hussar.tuples import NamedTuple
from hussar.types.arrays import Array
from hussar.types.callables import TypeObject
from hussar.types.containers import Container
from hussar.types.core import Compound, Constant, Number, RefCounted, Static, Type, is_complex, text_type
from hussar.types.declared import EnumOf, NamedTupleOf, StructuredArray, declared_by
from hussar.types.encoded import Chars, Half, Time
from hussar.types.lasting import Instance
from hussar.types.pointers import Pointer
from hussar.types.unsigned import UnsignedInt

SEEING_NONE = (operator.eq, operator.ne, operator.truth)
# The classes whose handlers see every operation on one of their values, or on an array of them.
_SEEING_ALL = (Instance, NamedTupleOf, EnumOf, StructuredArray, Pointer, UnsignedInt, Time, Half, Chars)


class Candidate(NamedTuple):
    handler: Handler
    not_none: Sequence[int] = ()  # the operands that raise if they are None, and that it gets unwrapped
    takes_key: bool = False  # before the operands


def family_of(type: Type) -> type[Type]:
    """Find the class that qualifies the keys of operations on a type. A static value may stand for a run-time one."""
    type = type.non_optional
    if isinstance(type, Static) and isinstance(type.value, np.dtype) and type.value.names:
        return StructuredArray
    return type.family if isinstance(type, Container) else (text_type(type) or type).__class__


def is_foreign_ufunc(key: object) -> bool:
    return isinstance(key, np.ufunc) and vars(np).get(key.__name__) is not key


def candidates(key: object, types: Sequence[Type], keyword_types: Sequence[Type]) -> Iterator[Candidate]:
    if isinstance(key, TypeObject) and (handler := REGISTRY.find((key.__class__, CALL))):
        yield Candidate(handler, takes_key=True)
    families = [family_of(type) for type in (*types, *keyword_types)]
    elements = [array.scalar.__class__ for type in types if isinstance(array := type.non_optional, Array)]
    for family in dict.fromkeys([declared_by(key), *families, *elements]):
        if family in _SEEING_ALL and (handler := REGISTRY.find((family, ANY_KEY))):
            yield Candidate(handler, takes_key=True)
    if Array in families and goes_by_element(key) and (handler := REGISTRY.find((Array, ANY_KEY))):
        yield Candidate(handler, _unless_taken(key, types), takes_key=True)
    for place, type in enumerate(types[: 2 if key in SYMMETRIC else 1]):
        is_seen = key in SEEING_NONE and type is not type.non_optional
        if issubclass(families[place], RefCounted | Compound) and not is_seen and not REGISTRY.is_primitive(key):
            if handler := REGISTRY.find((families[place], key)):
                yield Candidate(handler, [place])
    if is_foreign_ufunc(key):
        yield Candidate(cast(Handler, REGISTRY.find(FOREIGN_UFUNC)), range(len(types)), takes_key=True)
    elif entry := REGISTRY.entry(key):
        numbers = types if entry.takes_none else [type.non_optional for type in types]
        is_on_complex = any(map(is_complex, numbers)) and all(isinstance(x, Number | Constant) for x in numbers)
        handler = REGISTRY.find((COMPLEX_NUMBERS, key)) if is_on_complex else None
        yield Candidate(handler or entry.handler, _unless_taken(key, types))


def _unless_taken(key: object, types: Sequence[Type]) -> Sequence[int]:
    entry = None if is_foreign_ufunc(key) else REGISTRY.entry(key)
    return () if entry and entry.takes_none else range(len(types))
