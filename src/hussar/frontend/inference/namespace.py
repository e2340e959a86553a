"""Globals, closure cells and defaults, whose values are read at compile time."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import FunctionType

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.emitting.objects import byte_order
from hussar.frontend.reads import MISSING, Place, Read
from hussar.types.buffers import is_buffer
from hussar.types.core import Constant, Number, Static, TupleOf, Type, Virtual
from hussar.types.declared import declared_type
from hussar.types.encoded import Encoded
from hussar.types.lasting import Handle
from hussar.types.typeof import bounds_of, typeof

BEING_DECORATED: dict[FunctionType, object] = {}  # functions that are compiled before their names are bound


def look_up(function: FunctionType, name: str, read: Callable[[Place], Read]) -> Read:
    for place in _places(function, name):
        if (found := read(place)).value is not MISSING:
            return found
    when = "a function with a signature, which is compiled at once" if BEING_DECORATED else "the first call"
    raise CompileError(f"name `{name}` is not defined", f"Define it before {when}.")


def _places(function: FunctionType, name: str) -> list[Place]:
    if name in (free := function.__code__.co_freevars):
        return [Place((function.__closure__ or ())[free.index(name)], "cell_contents")]
    builtins = function.__builtins__  # type: ignore[attr-defined, unused-ignore]
    return [Place(function.__globals__, name), Place(builtins, name)]


def about_to_be(place: Place) -> object:
    """Return what the decorator will give if the place names a function that is being decorated, else MISSING."""
    for function, made in BEING_DECORATED.items():
        code = function.__code__
        own = _places(function, code.co_name)[0] if code.co_name in (code.co_qualname, *code.co_freevars) else None
        if own and own.key == place.key and getattr(place.value(), "__wrapped__", place.value()) is not function:
            return made
    return MISSING


def frozen_type(value: object, subject: str) -> Type:
    """Return a type that holds the whole value, but for what is in an array or a generator."""
    if type(value) is tuple:
        return TupleOf(tuple([frozen_type(item, subject) for item in value]))
    if type(value) is slice and all(isinstance(x, int | np.integer | None) for x in bounds_of(value)):
        return Virtual(slice, tuple([frozen_type(bound, subject) for bound in bounds_of(value)]))
    if declared := declared_type(value, lambda item: frozen_type(item, subject)):
        return declared
    if isinstance(value, np.iinfo | np.finfo) or type(value) is bytes or value is sys.float_info:
        return Static(value)
    if isinstance(value, np.ndarray | np.void) and value.dtype.names:
        raise CompileError(f"{subject} has records from outside of the function", "Pass it as an argument.")
    if isinstance(value, list | dict | set | Handle) or is_buffer(value):
        problem = f"{subject} is a {type(value).__name__} from outside of the function, and may change"
        raise CompileError(problem, "Pass it as an argument, or make it a tuple.")
    try:
        found = typeof(value)
    except CompileError as error:
        raise CompileError(f"{subject}: {error.problem}", "Use a number, an array, or a tuple of these.") from None
    if isinstance(found, Encoded):
        return found.holding(value, byte_order())
    if isinstance(found, Number):
        return Constant(found, value.item() if isinstance(value, np.generic) else value)  # type: ignore[arg-type]
    return found
