"""`reduce`, `reduceat` and `at` of a vectorized function, in compiled code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import TYPE_CHECKING, Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.inference.namespace import frozen_type
from hussar.frontend.inference.operators import describe
from hussar.frontend.registry import NotApplicable
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, constant
from hussar.library.arrays.kernels import as_type
from hussar.library.arrays.operands import as_array, dtype_of, is_given, type_of
from hussar.library.numpy import folds
from hussar.types.arrays import Array
from hussar.types.callables import SelfTyping
from hussar.types.core import NONE, Static

if TYPE_CHECKING:
    from hussar.runtime.ufuncs.elementwise import Vectorized

_NONE, _FIRST = Operand(NONE), constant(0)


@dataclass(frozen=True)
class Method(SelfTyping):
    ufunc: Vectorized
    name: str

    @property
    def __name__(self) -> str:
        return f"{self.ufunc.__name__}.{self.name}"

    def made_of(self) -> tuple[object, ...]:
        return self.ufunc, self.name

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(self.ufunc, self.name)(*args, **kwargs)

    def typed_call(self, site: Site, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> Operand:
        handler = getattr(self, f"_{self.name}")
        problem = f"{describe(self, operands, keywords)} is not supported"
        try:
            signature(handler).bind(site, *operands, **keywords)
        except TypeError:
            raise CompileError(problem, "These are not the arguments that it takes in compiled code.") from None
        try:
            result: Operand = handler(site, *operands, **keywords)
        except NotApplicable as refusal:
            raise CompileError(problem, str(refusal)) from None
        return result

    def _folded(self, site: Site, array: Operand, dtype: Operand) -> tuple[Operand, Operand]:
        """Return the array as the function is to take its items, and the dtype of the totals."""
        if self.ufunc.nin != 2:
            raise NotApplicable("It needs a function of two numbers.")
        array = as_array(site, array)
        item, total = self.ufunc.types_of_fold(dtype_of(dtype, type_of(array).element))
        return as_type(site, array, item), Operand(Static(np.dtype(dtype_of(dtype, total).name)))

    def _reduce(
        self, site: Site, array: Operand, axis: Operand = _FIRST, dtype: Operand = _NONE, *, initial: Any = None
    ) -> Operand:
        array, dtype = self._folded(site, array, dtype)
        if initial is None or (site.semantics.casts_wrap and not is_given(initial)):  # to NumPy, None is no identity
            initial = Operand(frozen_type(self.ufunc.identity, "the identity"))
        function, reorderable = Operand(Static(self.ufunc)), constant(self.ufunc.is_reorderable)
        return site.apply(folds.reduced, function, array, axis, dtype, initial, reorderable)

    def _reduceat(
        self,
        site: Site,
        array: Operand,
        indices: Operand,
        axis: Operand = _FIRST,
        dtype: Operand = _NONE,
        out: Operand = _NONE,
    ) -> Operand:
        if is_given(out) and not isinstance(out.type, Array):
            raise NotApplicable("The output must be an array.")
        array, dtype = self._folded(site, array, dtype)
        function = Operand(Static(self.ufunc))
        return site.apply(folds.reduced_at, function, array, as_array(site, indices), axis, dtype, out)

    def _at(self, site: Site, a: Operand, indices: Operand, b: Operand = _NONE) -> Operand:
        others = [as_array(site, b)] if is_given(b) else []
        if not isinstance(a.type, Array) or len(others) != self.ufunc.nin - 1:
            raise NotApplicable("It takes an array, indices, and a second operand if the function has two.")
        return site.apply(folds.applied_at, Operand(Static(self.ufunc)), a, indices, *others)
