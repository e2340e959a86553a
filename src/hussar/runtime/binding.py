"""Finds which argument of a call goes to which parameter. CPython does the work, so its errors are exact."""

from __future__ import annotations

from collections.abc import Callable
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType
from typing import NamedTuple

from hussar.frontend.syntax.source import parameters as parameter_names


class Shape(NamedTuple):
    """A call without its values: the number of positional arguments, then the keywords of the others."""

    positional: int
    keywords: tuple[str, ...]


class Default(NamedTuple):
    value: object


Source = int | tuple[int, ...] | Default  # numbers count through the call's arguments; a tuple is `*args`


def twin_source(code: CodeType) -> str:
    """Of a function with the same parameters, but no defaults, that lists their values."""
    names = parameter_names(code)
    parameters = list(names)
    if code.co_flags & CO_VARARGS:
        parameters.insert(code.co_argcount, f"*{parameters.pop()}")
    elif code.co_kwonlyargcount:
        parameters.insert(code.co_argcount, "*")
    if code.co_posonlyargcount:
        parameters.insert(code.co_posonlyargcount, "/")
    if code.co_flags & CO_VARKEYWORDS:
        parameters.append(f"**{code.co_varnames[len(names)]}")
    return f"lambda {', '.join(parameters)}: [{', '.join(names)}]"


class Binder:
    """Holds the function's defaults as they were when it was made."""

    def __init__(self, function: FunctionType) -> None:
        code = function.__code__
        self.names = parameter_names(code)
        twin = eval(twin_source(code), {})
        twin.__qualname__ = function.__qualname__
        twin.__defaults__ = tuple(map(Default, function.__defaults__ or ()))
        twin.__kwdefaults__ = {name: Default(value) for name, value in (function.__kwdefaults__ or {}).items()}
        self._twin: Callable[..., list[Source]] = twin

    def sources(self, shape: Shape) -> list[Source]:
        """Where each parameter gets its value. Raises TypeError if the function cannot be called so."""
        keywords = {name: number for number, name in enumerate(shape.keywords, shape.positional)}
        return self._twin(*range(shape.positional), **keywords)
