"""Matches the arguments of a call with the parameters of a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType
from typing import Any

from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.bytecode.operations import build_dict, build_tuple


def bind(
    code: CodeType,
    args: Sequence[Any],
    names: Sequence[str],
    default: Callable[[int | str], Any],
    pack: Callable[[Callable[..., object], Sequence[Any]], Any],
) -> list[Any] | None:
    """Give each parameter's value, or None if the call is wrong. The last arguments have the `names`.

    `default` gives a default, by its place from the end or by a keyword-only name, or else NULL. `pack` calls a
    builder for `*args` or `**kwargs`, on arguments and on names.
    """
    count, positional = code.co_argcount, len(args) - len(names)
    parameters = code.co_varnames[: count + code.co_kwonlyargcount]
    if positional > count and not code.co_flags & CO_VARARGS:
        return None
    values = [*args[: min(positional, count)], *[NULL] * (len(parameters) - min(positional, count))]
    extra: list[Any] = []
    for name, value in zip(names, args[positional:], strict=True):
        if name in parameters[code.co_posonlyargcount :]:
            if values[parameters.index(name)] is not NULL:
                return None
            values[parameters.index(name)] = value
        elif code.co_flags & CO_VARKEYWORDS:
            extra += [name, value]
        else:
            return None
    for place, value in enumerate(values):
        if value is NULL:
            values[place] = default(place - count if place < count else parameters[place])
            if values[place] is NULL:
                return None
    if code.co_flags & CO_VARARGS:
        values.append(pack(build_tuple, args[count:positional]))
    if code.co_flags & CO_VARKEYWORDS:
        values.append(pack(build_dict, extra))
    return values


def default_of(function: Any, which: int | str) -> Any:
    if isinstance(which, str):
        return (function.__kwdefaults__ or {}).get(which, NULL)
    defaults = function.__defaults__ or ()
    return defaults[which] if -which <= len(defaults) else NULL
