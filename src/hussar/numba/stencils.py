"""`numba.stencil`: a kernel whose array indices are relative to the element that is being computed."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from inspect import signature
from types import FunctionType
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.syntax.source import remember
from hussar.numba.decorators import options_of
from hussar.runtime.dispatch.dispatcher import decorate
from hussar.types.callables import SelfTyping


class Stencil(SelfTyping):
    def __init__(
        self,
        kernel: FunctionType,
        neighborhood: Sequence[Sequence[int]] | None = None,
        cval: complex | None = None,
        standard_indexing: Sequence[str] = (),
    ) -> None:
        remember(kernel)
        if "out" in signature(kernel).parameters:
            raise CompileError("a stencil's kernel cannot have a parameter `out`", "That keyword names the result.")
        functools.update_wrapper(self, kernel)
        self.kernel, self.neighborhood, self.cval = kernel, neighborhood, cval
        self.standard_indexing = [standard_indexing] if isinstance(standard_indexing, str) else standard_indexing
        self.loops: dict[object, Any] = {}  # what `stencil_loops` has written for it
        self._entry = decorate(lambda out, *args: self(*args, out=out), options_of())  # it has no plain form

    def __call__(self, /, *args: Any, out: Any = None, **keywords: Any) -> Any:
        return self._entry(out, *(signature(self.kernel).bind(*args, **keywords).args if keywords else args))

    def typed_call(self, site: Any, operands: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
        from hussar.numba.stencil_loops import apply_stencil

        return apply_stencil(self, site, *operands, **keywords)


def stencil(func_or_mode: Any = "constant", **options: Any) -> Any:
    """Make a stencil of a kernel. The options are `neighborhood`, `cval` and `standard_indexing`."""
    if unknown := options.keys() - {"neighborhood", "cval", "standard_indexing"}:
        raise ValueError(f"Unknown stencil option {min(unknown)}")
    if isinstance(func_or_mode, FunctionType):
        return Stencil(func_or_mode, **options)
    if func_or_mode != "constant":
        raise ValueError(f"Unsupported mode style {func_or_mode}")
    return lambda kernel: Stencil(kernel, **options)
