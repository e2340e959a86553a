"""The pickle of a compiled function or a ufunc. It holds source and values, and no code, so any CPU can open it.

It is a stored format, which every later release must read: a call of `hussar._unpickle(VERSION, recipe)`, and then the
state of `functions.py`. Both are plain data, in which anything else of Hussar's has its public name. The values are in
the state, as they may lead back to the object. `tests/runtime/version1*.pickle` are samples, and are never made again.
"""

from __future__ import annotations

import pickle
from functools import WRAPPER_ASSIGNMENTS
from importlib import import_module
from typing import Any

import hussar
from hussar.frontend.options import Options
from hussar.runtime.pickles import functions, types
from hussar.support.matching import Declared
from hussar.types.semantics import CPYTHON

VERSION = 1
_FLAGS = ("fastmath", "cache", "nogil", "parallel")
_OF_WRAPPERS = (*WRAPPER_ASSIGNMENTS, "__wrapped__")


def reduced(made: Any, options: Options, attributes: dict[str, Any], **recipe: Any) -> str | tuple[object, ...]:
    """`recipe` has the `kind` of decorator, the `signatures`, and what else that kind needs."""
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


def restored(version: int, recipe: dict[str, Any]) -> Any:
    """Nothing is compiled before the first call, as other objects of the pickle may not be whole yet."""
    if version > VERSION:
        raise pickle.UnpicklingError(
            f"this function was pickled in format {version} by a newer Hussar, and {hussar.__version__} reads "
            f"formats up to {VERSION}. Upgrade it."
        )
    from hussar.runtime.dispatch import dispatcher

    door: Any = dispatcher
    arithmetic = CPYTHON
    if recipe["arithmetic"] != CPYTHON.name:
        door = import_module("hussar.numba.decorators")
        arithmetic = door.NumbaSemantics(raises=recipe["arithmetic"] == "numba")
    options = Options(semantics=arithmetic, locals=types.decoded(recipe["locals"]), **recipe["flags"])
    signatures = [Declared(*each) for each in types.decoded(recipe["signatures"])]
    table = list(map(functions.recreated, recipe["functions"]))
    made: Any
    if recipe["kind"] == "jit":
        made = dispatcher.decorate(table[0], options, None, door._NativeDispatcher)
        made.declared, made.closed = tuple(signatures), recipe["closed"]
    else:
        from hussar.runtime.ufuncs.elementwise import Vectorized
        from hussar.runtime.ufuncs.generalised import Generalised

        cls: Any = {"vectorize": Vectorized, "guvectorize": Generalised}[recipe["kind"]]
        made = cls(table[0], options, signatures or None, *recipe["settings"], at_once=False)
    made._unfilled = table
    return made


def fill(made: Any, state: Any) -> None:
    table, (scopes, own) = vars(made).pop("_unfilled"), state
    for function, scope in zip(table, scopes, strict=True):
        if scope:
            functions.fill(function, scope, table)
    vars(made).update({name: functions.decoded(value, table) for name, value in own.items()})
