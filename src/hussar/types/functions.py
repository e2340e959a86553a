"""The types of functions that are chosen at run time. One that is known at compile time is a `Static`."""

from __future__ import annotations

from collections.abc import Sequence
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from hussar.ir import types as ir
from hussar.types.callables import CFunction, Jitted, SelfTyping
from hussar.types.core import Joiner, Static, Type, _Keyed

MOST_FUNCTIONS = 64  # in a union, each call of which is typed once for every one of them
_FUNCTIONS = (FunctionType, BuiltinFunctionType, Jitted, SelfTyping, CFunction, np.ufunc, type(np.sum))


class FunctionValue(_Keyed):
    """A function that is held in one word."""

    __slots__ = ()
    children = ()
    parts = (ir.I64,)
    owner_mask = 0

    def join(self, types: Sequence[Type], joiner: Joiner) -> Type | None:
        return join_functions(types)


class FunctionUnion(FunctionValue):
    """One of several known functions. Its word is the place of that one among them."""

    __slots__ = ("functions",)

    def __init__(self, functions: tuple[Any, ...]) -> None:
        self._key = self.functions = functions

    def __str__(self) -> str:
        return " | ".join([str(Static(function)) for function in self.functions])


class FunctionOf(FunctionValue):
    """Any function with this signature. Its word is the address of two more: of its code, and of its object."""

    __slots__ = ("parameters", "result")

    def __init__(self, parameters: tuple[Type, ...], result: Type) -> None:
        self.parameters, self.result = self._key = parameters, result

    def __str__(self) -> str:
        return f"function[{self.result}({', '.join(map(str, self.parameters))})]"


def functions_in(type: Type) -> tuple[Any, ...]:
    """Return the known functions that a value of the type may be."""
    if isinstance(type, FunctionUnion):
        return type.functions
    return (type.value,) if isinstance(type, Static) and isinstance(type.value, _FUNCTIONS) else ()


def join_functions(types: Sequence[Type]) -> Type | None:
    declared = {type for type in types if isinstance(type, FunctionOf)}
    if len(declared) > 1 or not all(type in declared or functions_in(type) for type in types):
        return None
    if declared:
        return declared.pop()
    functions = {function for type in types for function in functions_in(type)}
    # The order must not depend on that of the paths, or the types at a loop's header might never settle.
    ordered = sorted(functions, key=lambda function: (str(Static(function)), hash(function)))
    return FunctionUnion(tuple(ordered)) if len(ordered) <= MOST_FUNCTIONS else None
