"""Numba computes a whole array expression by its rules for numbers, and casts only the result to the array's dtype.

So `(a + b) // 2` does not wrap for arrays of uint8, though `a + b` alone does. Each sum or product is first recorded
in its narrow type, and is recorded again in 64 bits if it proves to be an operand of something that would notice.
The first is then never read, and so never evaluated.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hussar.frontend.site import Site
from hussar.frontend.typed import Compute, Emit, Operand
from hussar.numba.casts import cast, numba_type
from hussar.types.core import INT64, UINT64

WRAPPING = (np.add, np.subtract, np.multiply, np.left_shift)
_FURTHEST = 200  # steps between an operand and its use


@dataclass(frozen=True, eq=False)
class _Wraps:
    """The emitter of a step that may have to be done again."""

    emit: Emit
    ufunc: np.ufunc
    operands: Sequence[Operand | Compute]

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.emit(*args, **keywords)


def origins(site: Site, operands: Sequence[Operand]) -> list[Operand | Compute]:
    """Find the step of each operand that is a narrow sum or product within this very expression."""
    inner = list(ast.iter_child_nodes(site.node))
    steps = [step for step in site.steps[-_FURTHEST:] if isinstance(step, Compute) and isinstance(step.emit, _Wraps)]
    found = {step.result: step for step in steps if step.node in inner}
    return [found.get(x, x) for x in operands]


def note(site: Site, result: Operand, ufunc: np.ufunc, operands: Sequence[Operand | Compute]) -> None:
    step = site.steps[-1]
    if isinstance(step, Compute) and step.result is result:
        site.steps[-1] = step._replace(emit=_Wraps(step.emit, ufunc, operands))


def unwrapped(site: Site, origin: Operand | Compute) -> Operand:
    if isinstance(origin, Operand):
        return origin
    assert isinstance(origin.emit, _Wraps)
    return site.apply(origin.emit.ufunc, *as_words(site, [unwrapped(site, x) for x in origin.emit.operands]))


def as_words(site: Site, integers: Sequence[Operand]) -> list[Operand]:
    word = UINT64 if all(numba_type(x).kind == "uint" for x in integers) else INT64
    return [cast(site, x, word) for x in integers]
