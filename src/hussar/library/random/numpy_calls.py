"""Leaves a draw to one of NumPy's generators, as a typed call."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand
from hussar.library.python.typed_calls.trial import typed_call
from hussar.support.long_draws import AsInt64
from hussar.types.core import Constant, Number, PyObject

_COUNTS = "binomial geometric hypergeometric logseries multinomial negative_binomial poisson random_integers zipf"


def draw_by_numpy(
    site: Site,
    function: Callable[..., Any],
    stand_in: Callable[..., Any],
    operands: Sequence[Operand],
    keywords: Mapping[str, Operand],
) -> Operand:
    """Call a method, whose first operand is the generator, or a function of `np.random`."""
    if ELSEWHERE.get() and _gives_longs(stand_in, operands, keywords):
        function, stand_in = AsInt64(function), AsInt64(stand_in)
    return typed_call(site, function, operands, keywords, stand_in=stand_in)


def _gives_longs(method: Any, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> bool:
    if operands and operands[0].type == PyObject(np.random.RandomState):
        operands = operands[1:]
    elif not isinstance(getattr(method, "__self__", None), np.random.RandomState):
        return False
    if method.__name__ in ("choice", "permutation"):
        among = [*operands, *[keywords[name] for name in ("a", "x") if name in keywords]][:1]
        return any(isinstance(each.type, Number | Constant) for each in among)
    if method.__name__ == "randint":
        return len(operands) < 4 and "dtype" not in keywords
    return method.__name__ in _COUNTS.split()
