"""Writes the pickle of a decorated function or a ufunc, and takes in its state again."""

from __future__ import annotations

from functools import WRAPPER_ASSIGNMENTS
from typing import Any

import hussar
from hussar.frontend.options import Options
from hussar.runtime.pickles import VERSION, functions, types

_FLAGS = ("fastmath", "cache", "nogil", "parallel", "strict", "bigints")
_OF_WRAPPERS = (*WRAPPER_ASSIGNMENTS, "__wrapped__")


def reduced(made: Any, options: Options, attributes: dict[str, Any], **recipe: Any) -> str | tuple[object, ...]:
    """Implement `__reduce__`. `recipe` has the `kind` of decorator, the `signatures`, and that kind's settings."""
    if functions.goes_by_name(made, made.py_func):
        return str(made.py_func.__qualname__)
    table = functions.Table(made.py_func)
    own = {name: table.encoded(value) for name, value in attributes.items() if name not in _OF_WRAPPERS}
    sources, scopes = table.finished()
    recipe |= {
        "signatures": types.encoded(tuple(map(tuple, recipe["signatures"]))),
        "flags": {name: getattr(options, name) for name in _FLAGS},
        "arithmetic": options.semantics.name,
        "locals": types.encoded(options.locals),
        "functions": sources,
    }
    return hussar._unpickle, (VERSION, recipe), (scopes, own)


def fill(made: Any, state: Any) -> None:
    table, (scopes, own) = vars(made).pop("_unfilled"), state
    for function, scope in zip(table, scopes, strict=True):
        if scope:
            functions.fill(function, scope, table)
    vars(made).update({name: functions.decoded(value, table) for name, value in own.items()})
