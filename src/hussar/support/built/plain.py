"""The functions of a portable module on a platform for which it has no code."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any

from hussar.support.built.binding import Parameters, with_keywords
from hussar.support.matching import Declared
from hussar.types.core import Number


def with_signatures(
    function: FunctionType, parameters: Parameters, signatures: Sequence[Declared], casts_wrap: bool, module: str
) -> object:
    """Have the function take and convert its arguments as its signatures say, and a number that it returns."""
    if sys.implementation.name != "cpython" or sys.maxsize < 2**32:  # the types of values are read from memory
        return function
    from hussar.support.built.calling import Fallback

    def entry(result: Any, *values: Any) -> object:
        code = function.__code__
        positional, named = code.co_argcount, code.co_argcount + code.co_kwonlyargcount
        keywords = dict(zip(parameters.names[positional:named], values[positional:named], strict=True))
        returned = function(*values[:positional], *(values[named] if values[named:] else ()), **keywords)
        return fallback.converted(returned, result) if isinstance(result, Number) else returned

    entries: list[Any] = [(each, partial(entry, each.result)) for each in signatures]
    fallback: Fallback = Fallback(parameters, entries, lambda *values: fallback(*values), casts_wrap, None)
    return with_keywords(parameters, fallback, module, function.__doc__)


def unavailable(name: str, reason: str) -> Callable[..., object]:
    def call(*args: object, **kwargs: object) -> object:
        raise RuntimeError(f"{name} has no code for this platform, and cannot run as plain Python: {reason}")

    return call
