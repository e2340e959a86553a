"""Takes the calls in the user's code that have no handler, or that their handler refuses."""

from __future__ import annotations

from typing import Any

from hussar.frontend.registry import FALLBACK, REGISTRY, NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.types.arrays import Array

_RANDOM_MODULES = ("numpy.random", "random", "_random")


@REGISTRY.register(FALLBACK)
def _fallback(site: Site, function: Any, /, *operands: Operand, **keywords: Operand) -> Operand:
    from hussar.library.python.typed_calls.functions import is_typed, typed_functions
    from hussar.library.python.typed_calls.trial import typed_call

    if isinstance(function, str):
        name, operands = function.strip(".()"), (site.present(operands[0]), *operands[1:])
        function = typed_functions().get(f"np.ndarray.{name}") if isinstance(operands[0].type, Array) else None
    if is_typed(function):
        return typed_call(site, function, operands, keywords)
    homes = [getattr(each, "__module__", None) or "" for each in (function, type(getattr(function, "__self__", None)))]
    if any(home.startswith(_RANDOM_MODULES) for home in homes):
        from hussar.library.random.calls import call_function

        return call_function(site, function, operands, keywords)
    raise NotApplicable
