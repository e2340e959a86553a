"""Globals, closure cells and defaults, whose values are read at compile time."""

from __future__ import annotations

import sys
from collections import ChainMap
from types import FunctionType

import numpy as np

from hussar.frontend.errors import CompileError
from hussar.frontend.types import Constant, Number, Static, TupleOf, Type, typeof


def look_up(function: FunctionType, name: str) -> object:
    free = function.__code__.co_freevars
    builtins = function.__builtins__  # type: ignore[attr-defined, unused-ignore]
    try:
        if name in free:
            return (function.__closure__ or ())[free.index(name)].cell_contents
        return ChainMap(function.__globals__, builtins)[name]
    except (KeyError, ValueError):
        raise CompileError(f"name `{name}` is not defined", "Define it before the first call.") from None


def frozen_type(value: object, subject: str) -> Type:
    """A type that holds the whole value."""
    if type(value) is tuple:
        return TupleOf(tuple([frozen_type(item, subject) for item in value]))
    if isinstance(value, np.iinfo | np.finfo) or value is sys.float_info:
        return Static(value)
    if isinstance(value, np.ndarray):
        raise CompileError(f"{subject} is an array from outside of the function", "Pass it as an argument.")
    try:
        found = typeof(value)
    except CompileError as error:
        raise CompileError(f"{subject}: {error.problem}", "Use a number, or a tuple of numbers.") from None
    if isinstance(found, Number):
        return Constant(found, value.item() if isinstance(value, np.generic) else value)  # type: ignore[arg-type]
    return found
