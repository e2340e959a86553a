"""Finds the type of a Python value. That of a list, dict or set is the join of what it holds."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Hashable, Iterable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.types.arrays import Array, scalar_of
from hussar.types.buffers import buffer_type, is_buffer
from hussar.types.callables import CFunction, Jitted, TypeObject
from hussar.types.containers import Container, DictOf, ListOf, SetOf
from hussar.types.core import BYTES, PYTHON_NUMBERS, STR, PyObject, Static, TupleOf, Type, Virtual, is_text
from hussar.types.declared import EnumOf, declared_type, struct_type
from hussar.types.encoded import type_of_string
from hussar.types.functions import functions_in
from hussar.types.joins import join
from hussar.types.lasting import Handle
from hussar.types.modelled import Members, Modelled, Reference
from hussar.types.semantics import CPYTHON

_ARRAY_BEHAVIOUR = (
    *("__getitem__", "__setitem__", "__iter__", "__len__", "__getattribute__", "__array_function__", "__array_ufunc__"),
    *(name for name in vars(np.ndarray) if not name.startswith("_")),
)
KINDS: dict[type, type[Container]] = {list: ListOf, dict: DictOf, set: SetOf}


def typeof(value: object) -> Type:
    """Return the type of an argument."""
    if number := PYTHON_NUMBERS.get(type(value)):
        return number
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        return struct_type(value)
    if isinstance(value, np.ndarray):
        return _array_type(value)
    if type(value) is tuple:
        return TupleOf(tuple(map(typeof, value)))
    if isinstance(value, np.generic) and type(value) is value.dtype.type:
        return (type_of_string(value) if isinstance(value, np.character) else None) or scalar_of(value.dtype)
    if (
        value is None
        or value is ...
        or type(value) is str
        or isinstance(value, np.dtype | ModuleType | FunctionType | Jitted | type)
    ):
        return Static(value)
    if type(value) is slice and all(isinstance(x, int | np.integer | None) for x in bounds_of(value)):
        return Virtual(slice, tuple(map(typeof, bounds_of(value))))
    if type(value) is bytes:
        return BYTES
    if isinstance(value, list | dict | set):
        return container_type(value)
    if isinstance(value, Members):
        return Modelled(type(value), tuple(map(typeof, value)))
    if isinstance(value, Reference):
        return PyObject(Reference)
    if isinstance(value, Handle):
        return value._tag.type
    if is_buffer(value):
        return buffer_type(value)
    if isinstance(value, TypeObject):
        return Static(value.in_compiled_code())
    if isinstance(value, ctypes.CDLL):
        return Static(value)
    if isinstance(value, ctypes._CFuncPtr):  # type: ignore[attr-defined]
        return Static(CFunction(value))
    home = type(value).__module__
    if callable(value) and home.startswith("_cython"):
        home = getattr(value, "__module__", None) or home
    if callable(value) and isinstance(value, Hashable) and home.partition(".")[0] in ("builtins", "numpy"):
        return Static(value)
    if home.startswith("numpy.random") and type(value) in (np.random.Generator, np.random.RandomState):
        return PyObject(type(value))
    if home == "random" and type(value) is sys.modules[home].Random:
        return PyObject(type(value))
    if declared := declared_type(value, typeof):
        return EnumOf(type(value)) if isinstance(declared, EnumOf) else declared
    raise CompileError(
        f"values of type {type(value).__name__} are not supported",
        "Use a bool, int, float, complex, NumPy scalar, NumPy array, or a plain tuple or container of these.",
    )


def bounds_of(span: slice) -> tuple[object, ...]:
    return span.start, span.stop, span.step


def _array_type(array: np.ndarray[Any, Any]) -> Array:
    cls = type(array)
    # A memmap's own __getitem__ only chooses the class of its views.
    if cls is not np.ndarray and cls is not np.memmap:
        for name in _ARRAY_BEHAVIOUR:
            if getattr(cls, name) is not getattr(np.ndarray, name):
                raise CompileError(
                    f"{cls.__name__} is a subclass of ndarray with its own {name}, which compiled code would ignore",
                    "Pass np.asarray(...) of it if its plain data is what you mean.",
                )
    flags = array.flags
    layout = "C" if flags.c_contiguous else "F" if flags.f_contiguous else "A"
    return Array(scalar_of(array.dtype).dtype, array.ndim, layout, flags.writeable)


def container_type(value: Any) -> Container:
    base = next(cls for cls in KINDS if isinstance(value, cls))
    if type(value) is not base:
        raise CompileError(f"values of type {type(value).__name__} are not supported", f"Pass {base.__name__}() of it.")
    columns: Any = [value, value.values()] if isinstance(value, dict) else [value]
    try:
        return KINDS[base](tuple(map(_common_type, columns)))
    except RecursionError:
        raise CompileError("a container holds itself, or is nested too deeply", "Pass a flatter one.") from None


def _common_type(items: Iterable[object]) -> Type | None:
    types = list(dict.fromkeys(PYTHON_NUMBERS.get(type(item)) or _item_type(typeof(item)) for item in items))
    joined = join(types, CPYTHON) if types else None
    # Plain functions are often made anew for each call, and each set of them would be compiled for.
    if types and (not joined or (len(types) > 1 and any(isinstance(x, FunctionType) for x in functions_in(joined)))):
        listed = " and ".join(list(dict.fromkeys(map(str, types)))[:3])
        raise CompileError(f"a container holds both {listed}", "Give its items one type, or pass a tuple.")
    return joined


def _item_type(type: Type) -> Type:
    if isinstance(type, TupleOf):
        return type.with_items(tuple(map(_item_type, type.items)))
    return STR if is_text(type) else type
