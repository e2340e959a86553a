"""The types whose layout the user declares, by a class or a dtype: named tuples, enums and structured arrays.

Each is a compound of plainer types, so that it is joined, passed and kept alive as its items are.
"""

from __future__ import annotations

import copy
import enum
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.types.arrays import MAX_DIMENSION, Array
from hussar.types.core import INT, UINT8, Compound, Constant, TupleOf, Type

# Special methods that no compiled operation would call.
_HARMLESS = {"new", "new_member", "repr", "str", "format", "getnewargs", "replace", "annotate", "annotate_func"}


class NamedTupleOf(TupleOf):
    __slots__ = ("python_class",)
    python_class: Any

    def __init__(self, cls: Any, items: tuple[Type, ...]) -> None:
        super().__init__(items)
        self.python_class = cls
        self._key = (cls, self.items)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return NamedTupleOf(self.python_class, items)

    def __str__(self) -> str:
        return f"{self.python_class.__name__}[{', '.join(map(str, self.items))}]"


class EnumOf(Compound):
    """A member of an enum. Its item is an int: the member's value if it is an int, and else its place in the class."""

    __slots__ = ("python_class",)
    python_class: Any

    def __init__(self, cls: Any, code: Type = INT) -> None:
        self.python_class = cls
        self.items = (code,)
        self._key = (cls, code)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return EnumOf(self.python_class, *items)

    def __str__(self) -> str:
        return str(self.python_class.__name__)

    @property
    def is_int(self) -> bool:
        return issubclass(self.python_class, int)


class StructuredArray(Compound):
    """A structured array, or one record of one. Its item is the strided array of the first byte of each record."""

    __slots__ = ("dtype", "python_class")
    dtype: Any  # a structured one, so it has names and fields
    python_class: Any  # np.ndarray or np.recarray, and for a record np.void or np.record

    def __init__(self, dtype: Any, cls: type, starts: Type) -> None:
        self.dtype = dtype = snapshot(dtype)
        self.python_class = cls
        self.items = (starts,)
        self._key = (dtype, dtype.type, cls, starts)

    def with_items(self, items: tuple[Type, ...]) -> Compound:
        return StructuredArray(self.dtype, self.python_class, *items)

    def __str__(self) -> str:
        record = f"record({', '.join(f'{name}: {self.dtype[name]}' for name in self.dtype.names)})"
        return record if self.is_record else str(self.starts).replace(UINT8.name, record)

    @property
    def is_record(self) -> bool:
        return issubclass(self.python_class, np.void)

    @property
    def starts(self) -> Array:
        assert isinstance(self.items[0], Array)
        return self.items[0]


def snapshot(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Copy a dtype and its nested dtypes, since Python can rename the fields of any dtype that it can reach."""
    if dtype.names and len(dtype.fields or ()) > len(dtype.names):  # `newbyteorder` would lose the titles' entries
        return copy.deepcopy(dtype)
    return dtype.newbyteorder("|")


def check_dtype(dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or not dtype.itemsize:
        raise CompileError(f"dtype {dtype} is not supported", "A record must hold data, and no Python objects.")


def struct_type(value: Any) -> StructuredArray:
    """Return the type of an array or a scalar whose dtype has fields."""
    check_dtype(value.dtype)
    cls = np.ndarray if type(value) is np.memmap else type(value)
    if cls not in (np.ndarray, np.recarray, np.void, np.record) or max(value.shape, default=0) >= MAX_DIMENSION:
        raise CompileError(f"this structured {cls.__name__} is not supported", "Pass a plain array, or np.recarray.")
    return StructuredArray(value.dtype, cls, Array(UINT8.dtype, value.ndim, "A", value.flags.writeable))


def declared_by(value: object) -> type[Type] | None:
    """Find the class of type that the instances of a user's class have, if the value is such a class."""
    if not isinstance(value, type):
        return None
    if issubclass(value, tuple) and hasattr(value, "_fields"):
        return NamedTupleOf
    return EnumOf if issubclass(value, enum.Enum) else None


def declared_type(value: Any, type_of_item: Callable[[object], Type]) -> Type | None:
    """Return the type of a named tuple or of an enum's member, or None. A member's type says which it is."""
    cls = type(value)
    if declared_by(cls) is NamedTupleOf:
        check_plain(cls)
        return NamedTupleOf(cls, tuple(map(type_of_item, value)))
    return member_type(value) if isinstance(value, enum.Enum) else None


def member_type(member: Any) -> EnumOf:
    cls: Any = type(member)
    check_plain(cls, "init")
    if isinstance(member, int):
        if not INT.lowest <= int(member) <= INT.highest:
            raise CompileError(f"{member!r} does not fit in 64 bits")
        return EnumOf(cls, Constant(INT, int(member)))
    if cls._member_type_ is not object or isinstance(member, enum.Flag) or member not in list(cls):
        raise CompileError(f"the enum {cls.__name__} is not supported", "Derive it from Enum, IntEnum or IntFlag.")
    return EnumOf(cls, Constant(INT, list(cls).index(member)))


def check_plain(cls: type, *harmless: str) -> None:
    for base in cls.__mro__:
        for name, method in vars(base).items():
            special = name.startswith("__") and name.strip("_") not in (*_HARMLESS, *harmless)
            if special and isinstance(method, FunctionType) and method.__module__ not in ("enum", "typing"):
                problem = f"{cls.__name__} has its own {name}, which compiled code would ignore"
                raise CompileError(problem, "Use a class without it.")
