"""Makes a decorated function or a ufunc from the recipe in its pickle."""

from __future__ import annotations

import pickle
from typing import Any

import hussar
from hussar.frontend.options import Options
from hussar.runtime.dispatch.dispatcher import POLICIES, decorate
from hussar.runtime.pickles import VERSION, functions, types
from hussar.support.matching import Declared


def restored(version: int, recipe: dict[str, Any]) -> Any:
    """Make the object without compiling it, as other objects of the pickle may not be whole yet."""
    if version > VERSION:
        raise pickle.UnpicklingError(
            f"this function was pickled in format {version} by a newer Hussar, and {hussar.__version__} reads "
            f"formats up to {VERSION}. Upgrade it."
        )
    semantics, dispatcher_class = POLICIES[recipe["arithmetic"]]
    options = Options(semantics=semantics, locals=types.decoded(recipe["locals"]), **recipe["flags"])
    signatures = [Declared(*each) for each in types.decoded(recipe["signatures"])]
    table = list(map(functions.recreated, recipe["functions"]))
    made: Any
    if recipe["kind"] == "jit":
        made = decorate(table[0], options, None, dispatcher_class)
        made.declared, made.closed = tuple(signatures), recipe["closed"]
    else:
        from hussar.runtime.ufuncs.elementwise import Vectorized
        from hussar.runtime.ufuncs.generalised import Generalised

        cls: Any = {"vectorize": Vectorized, "guvectorize": Generalised}[recipe["kind"]]
        made = cls(table[0], options, signatures or None, *recipe["settings"], at_once=False)
    made._unfilled = table
    return made
