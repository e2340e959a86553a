"""The native forms of builtins and operators, by callee.

A handler takes the positional arguments of a call. It gives the result, or None if it has no form for them.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module
from inspect import CO_VARARGS
from typing import Any, TypeVar

from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.values import Abstract

Handler = Callable[..., Abstract | None]
_H = TypeVar("_H", bound=Handler)
# The modules that have handlers, in the order in which those are tried
_SUBJECTS = (
    "wide",
    "numbers",
    "attributes",
    "containers",
    "deques",
    "text",
    "extremes",
    "tables",
    "buffers",
    "moments",
    "iteration",
    "objects",
    "draws",
    "memos",
    "steps",
)
_HANDLERS: dict[int, list[tuple[Any, Handler, bool]]] = {}  # a callee need not be hashable


def handles(*callees: object, named: bool = False) -> Callable[[_H], _H]:
    """Register a handler. One that is `named` gets the callee before the arguments."""

    def register(handler: _H) -> _H:
        for callee in callees:
            rows = _HANDLERS.setdefault(id(callee), [])
            rows.append((callee, handler, named))
            rows.sort(key=lambda row: _SUBJECTS.index(row[1].__module__.rpartition(".")[2]))
        return handler

    return register


@cache
def _load_subjects() -> None:
    for name in _SUBJECTS:
        import_module(f"{__package__}.{name}")


def native_form(e: Control, callee: object, args: Sequence[Abstract]) -> Abstract | None:
    _load_subjects()
    for _, handler, named in _HANDLERS.get(id(callee), ()):
        code = handler.__code__
        most = code.co_argcount - 1 - named
        if most - len(handler.__defaults__ or ()) <= len(args) and (len(args) <= most or code.co_flags & CO_VARARGS):
            if (result := handler(e, *[callee] * named, *map(e.current, args))) is not None:
                return result
    return None
