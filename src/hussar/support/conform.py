"""Runs when a call from compiled code returns an object that is not of the usual class for the expected type."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from hussar.errors import CompileError
from hussar.tuples import NamedTuple
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.core import Bytes, Number, OptionalOf, PyObject, Static, Str, TupleOf, Type
from hussar.types.declared import NamedTupleOf
from hussar.types.encoded import Chars, Encoded, Half, Time
from hussar.types.joins import join
from hussar.types.lasting import Handle, Instance, TypedDictOf, TypedListOf, tag_of
from hussar.types.semantics import CPYTHON, RANKS
from hussar.types.string_layout import compact
from hussar.types.typeof import typeof


class Misfit(Exception):
    """The value cannot stand for one of the type."""


class Conformer(NamedTuple):
    """Converts a result to an equal object of the class that compiled code expects, or raises.

    If the type was declared, a number may be widened, and an array copied. If it was inferred it is `exact`, and
    nothing is converted that a program could tell from the original.
    """

    name: str
    type: Type
    exact: bool

    def __call__(self, value: object) -> object:
        try:
            return self.conformed(value, self.type)
        except (Misfit, CompileError):
            problem = f"{self.name} returned {_described(value)}, where compiled code expects {self.type}"
        if self.exact:
            raise ValueError(f"{problem}. The type of its result depends on the values of its arguments.")
        raise TypeError(problem)

    def conformed(self, value: object, type: Type) -> object:
        if type.lasts:
            _demand(value.__class__ is type.python_class)
            cast(Handle, value)._settle(type)
            _demand(typeof(value) == type)
            return value
        return CONFORMERS[type.__class__](self, value, type)


def _described(value: object) -> str:
    try:
        return str(typeof(tuple(value) if isinstance(value, tuple) else value))
    except CompileError:
        return f"a value of type {type(value).__name__}"


def _demand(condition: object) -> None:
    if not condition:
        raise Misfit


def _static(conformer: Conformer, value: object, type: Static) -> object:
    _demand(typeof(value) == type)
    return type.value


def _instance(conformer: Conformer, value: object, type: PyObject) -> object:
    _demand(value.__class__ is type.cls)
    return value


def _number(conformer: Conformer, value: Any, type: Number) -> object:
    found = typeof(value[()] if isinstance(value, np.ndarray) and not conformer.exact else value)
    if not isinstance(found, Number):
        raise Misfit
    _demand(found is type if conformer.exact else RANKS[found.kind] <= RANKS[type.kind])
    if type.kind in ("int", "uint") and not type.lowest <= int(value) <= type.highest:
        raise OverflowError(f"{conformer.name} returned {value}, which does not fit in {type.name}")
    return type.scalar_class(value)


def _encoded(conformer: Conformer, value: Any, type: Encoded) -> object:
    found = typeof(value)
    _demand(found is type or (isinstance(found, Chars) and join([found, type], CPYTHON) is type))
    return value


def _array(conformer: Conformer, value: Any, type: Array) -> object:
    _demand(isinstance(value, np.ndarray) and value.ndim == type.ndim and max(value.shape, default=0) < MAX_DIMENSION)
    dtype = np.dtype(type.dtype.name)
    _demand(np.can_cast(value.dtype, dtype, "no" if conformer.exact else "safe"))
    if conformer.exact:
        _demand(type.layout == "A" or value.flags[type.layout])
        _demand(not type.writable or value.flags.writeable)
    array = np.asarray(value, dtype, "C" if type.layout == "C" else "F" if type.layout == "F" else "K")
    typeof(value if value.dtype.isnative else array)  # refuses a subclass that is more than data
    array = array if array.dtype.__class__ is dtype.__class__ and array.dtype.name == dtype.name else array.view(dtype)
    return array.copy("K") if type.writable and not array.flags.writeable else array


def _text(conformer: Conformer, value: Any, type: Str) -> str | bytes:
    _demand(isinstance(value, type.python_class))
    return compact(str.__str__(value)) if isinstance(value, str) else bytes(memoryview(value))


def _tuple(conformer: Conformer, value: Any, type: TupleOf) -> object:
    _demand(isinstance(value, tuple | list) and len(value) == len(type.items))
    return tuple.__new__(type.python_class, map(conformer.conformed, value, type.items))


def _handle(conformer: Conformer, value: object, type: Type) -> object:
    if isinstance(value, Handle):
        value._settle(type)
    _demand(isinstance(value, Handle) and value._tag is tag_of(type))
    return value


CONFORMERS: dict[type, Callable[[Conformer, Any, Any], object]] = {
    Static: _static,
    PyObject: _instance,
    Number: _number,
    **dict.fromkeys((Time, Half, Chars), _encoded),
    **dict.fromkeys((TypedListOf, TypedDictOf, Instance), _handle),
    Array: _array,
    Str: _text,
    Bytes: _text,
    TupleOf: _tuple,
    NamedTupleOf: _tuple,
    OptionalOf: lambda conformer, value, type: None if value is None else conformer.conformed(value, type.item),
}
