"""Finds which argument of a call goes to which parameter. CPython does the work, so its errors are exact."""

from __future__ import annotations

from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FunctionType

from hussar.frontend.reads import Place
from hussar.frontend.syntax.source import parameters as parameter_names
from hussar.tuples import NamedTuple


class CallShape(NamedTuple):
    """A call without its values: the number of positional arguments, then the keywords of the others."""

    positional: int
    keywords: tuple[str, ...]


class Default(NamedTuple):
    value: object


ArgumentSource = int | tuple[int, ...] | Default  # numbers count through the call's arguments; a tuple is `*args`


def twin_source(code: CodeType) -> str:
    """Return the source of a lambda that has the code's parameters, without defaults, and lists their values."""
    names = [name if name.isidentifier() else f"_{n}_" for n, name in enumerate(parameter_names(code))]  # of a loop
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
    """Binds calls through a twin of the function, which has the same parameters and returns their values."""

    def __init__(self, function: FunctionType) -> None:
        self.names = parameter_names(function.__code__)
        self._function = function
        self._twin = eval(twin_source(function.__code__), {})
        self._twin.__qualname__ = function.__qualname__

    def sources(self, shape: CallShape) -> list[ArgumentSource]:
        """Return where each parameter gets its value. Raise TypeError if the call does not fit the function."""
        function, twin = self._function, self._twin
        twin.__defaults__ = tuple(map(Default, function.__defaults__ or ()))
        twin.__kwdefaults__ = {name: Default(value) for name, value in (function.__kwdefaults__ or {}).items()}
        keywords = {name: number for number, name in enumerate(shape.keywords, shape.positional)}
        sources: list[ArgumentSource] = twin(*range(shape.positional), **keywords)
        return sources

    def default_places(self, sources: list[ArgumentSource]) -> list[Place]:
        """Return the places that hold the defaults which a call uses."""
        function, places = self._function, []
        for number, (name, source) in enumerate(zip(self.names, sources, strict=True)):
            if isinstance(source, Default) and number < function.__code__.co_argcount:
                places.append(Place(function, "__defaults__"))
            elif isinstance(source, Default):
                places += [Place(function, "__kwdefaults__"), Place(function.__kwdefaults__, name)]
        return places
