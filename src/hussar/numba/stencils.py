"""`numba.stencil`: a kernel whose array indices are relative to the element that is being computed."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from types import FunctionType
from typing import Any

from hussar.frontend.source import remember
from hussar.numba.decorators import njit


class Stencil:
    def __init__(
        self,
        kernel: FunctionType,
        neighborhood: Sequence[Sequence[int]] | None = None,
        cval: complex | None = None,
        standard_indexing: Sequence[str] = (),
    ) -> None:
        remember(kernel)
        functools.update_wrapper(self, kernel)
        self.kernel, self.neighborhood, self.cval = kernel, neighborhood, cval
        self.standard_indexing = [standard_indexing] if isinstance(standard_indexing, str) else standard_indexing
        self.loops: dict[object, Any] = {}  # what `stencil_loops` has written for it
        self._entry = njit(lambda out, *args: self(*args, out=out))

    def __call__(self, *args: Any, out: Any = None) -> Any:
        return self._entry(out, *args)


def stencil(func_or_mode: Any = "constant", **options: Any) -> Any:
    """The options are `neighborhood`, `cval` and `standard_indexing`."""
    if unknown := options.keys() - {"neighborhood", "cval", "standard_indexing"}:
        raise ValueError(f"Unknown stencil option {min(unknown)}")
    if isinstance(func_or_mode, FunctionType):
        return Stencil(func_or_mode, **options)
    if func_or_mode != "constant":
        raise ValueError(f"Unsupported mode style {func_or_mode}")
    return lambda kernel: Stencil(kernel, **options)
