"""Numba's arithmetic, as the policy that type inference is handed.

Numba has one type where Hussar has two: Python's int is its int64, and Python's float its float64. So a Python
number never gives way to a narrower one. The policy's handlers choose types as Numba does, cast the operands to
them, and leave the rest to the library, whose NumPy scalars already wrap and never raise.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from types import FunctionType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.syntax.source import definition_of
from hussar.numba.overload_table import OVERLOADS
from hussar.numba.registered.registries import taken
from hussar.numba.scalars import RAISING, numpy_number, python_number
from hussar.types.containers import Container
from hussar.types.core import FLOAT32, Compound, Constant, Number, OptionalOf, Static, Type
from hussar.types.encoded import WIDEST, Chars, Half, encoded_as
from hussar.types.semantics import Semantics
from hussar.types.typeof import typeof


@dataclass(frozen=True)
class NumbaSemantics(Semantics):
    raises: bool = True  # on a division by zero, which is error_model="python"
    casts_wrap = fields_come_first = freezes_globals = allows_races = True
    follows_strides = contracts = refuses_unshareable = widens_ints = has_unions = False

    @property
    def name(self) -> str:  # type: ignore[override]
        return RAISING if self.raises else "numba, not raising"

    def identity(self) -> object:
        return self.name, sorted([str(getattr(key, "__name__", key)) for key in OVERLOADS])

    def argument(self, value: object) -> object:
        """Unbox a type that a library has registered, and view a subclass of ndarray as a plain array unless masked."""
        value = taken(value)
        if issubclass(type(value), np.ndarray) and type(value) is not np.ndarray and not hasattr(value, "_mask"):
            try:
                typeof(value)
            except CompileError:
                return np.asarray(value)
        return value

    def literal_parameters(self, function: FunctionType) -> Collection[str]:
        if "literally" not in function.__code__.co_names:
            return ()
        calls = [node for node in ast.walk(definition_of(function).node) if isinstance(node, ast.Call)]
        return {ast.unparse(x) for call in calls if ast.unparse(call.func).endswith("literally") for x in call.args}

    def join(self, types: Sequence[Number | Constant]) -> Number:
        return python_number(reduce(self.promote, map(numpy_number, types)))

    def brought_together(self, types: Sequence[Type]) -> list[Type]:
        """Take a half float beside other numbers for a float32, and a constant string beside an element for one."""
        if any(type.members for type in types):
            return [FLOAT32 if isinstance(type, Half) else type for type in types]
        if any(isinstance(type, Chars) for type in types):
            return [_as_element(type.value) or type if isinstance(type, Static) else type for type in types]
        return list(types)

    def handler(self, key: object, types: Sequence[Type]) -> Callable[..., Any] | None:
        from hussar.numba.handlers import handler_for

        return handler_for(key, types)

    def outside(self, value: object) -> Callable[..., Any] | None:
        from hussar.numba.frozen import reader_of

        return reader_of(value)

    def stores_as(self, number: Number, item: Number) -> bool:
        return number.kind != "complex" or item.kind == "complex"

    def boxed(self, type: Type) -> Type:
        if type.lasts:
            return type
        if isinstance(type, Chars):
            return Chars(type.name, python=True).with_items(type.items)
        if isinstance(type, Compound):
            return type.with_items(tuple(map(self.boxed, type.items)))
        if isinstance(type, Container):
            return type.__class__(tuple([item and self.boxed(item) for item in type.items]))
        if isinstance(type, OptionalOf):
            return OptionalOf(self.boxed(type.item))
        return Number(type.kind, type.bits, True) if isinstance(type, Number) else type


def _as_element(value: object) -> Type | None:
    """Return the type of an element that holds a string exactly, if there is one."""
    if not isinstance(value, str | bytes) or (array := np.array(value)).item() != value or array.itemsize > WIDEST:
        return None
    return encoded_as(array.dtype)
