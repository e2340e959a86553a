"""Numba's two kinds of ufunc."""

from __future__ import annotations

from typing import Any

from hussar.frontend.declarations.signature_text import read_signature
from hussar.frontend.declarations.type_objects import Signature
from hussar.frontend.options import Options
from hussar.runtime.ufuncs.base import identity_value
from hussar.runtime.ufuncs.elementwise import Vectorized
from hussar.runtime.ufuncs.generalised import Generalised
from hussar.support.ufuncs.layouts import read_layout


class DUFunc(Vectorized):
    """What Numba's `vectorize` gives: a ufunc to which loops can be added, until it is frozen."""

    def add(self, sig: Any) -> None:
        """Compile a loop for the signature."""
        if self._frozen:
            raise RuntimeError(f"compilation disabled for {self!r}")
        self._for_types(read_signature(sig))

    def _compile_for_argtys(self, argtys: Any, return_type: Any = None) -> None:
        self.add(Signature(return_type, tuple(argtys)))

    def disable_compile(self) -> None:
        """Take no other types than those of the loops that it has, to which NumPy then casts."""
        if not self._frozen:
            if not self._loops:
                raise RuntimeError(f"{self!r} has no loop yet")
            self._declared = [loop.signature for loop in self._loops]
            self._only = self._gathered(self._loops)

    @property
    def _frozen(self) -> bool:
        return bool(self._declared)

    @_frozen.setter
    def _frozen(self, frozen: bool) -> None:
        if frozen:
            self.disable_compile()
        else:
            self._declared, self._only = [], None

    @property
    def ufunc(self) -> Any:
        """NumPy's own ufunc, with the loops that are compiled so far."""
        return self._declared_ufunc() or self._gathered(self._loops)


class GUFunc(Generalised):
    """What Numba's `guvectorize` gives. As in NumPy, it has no `signature` if all its operands are numbers."""

    def __init__(
        self, function: Any, options: Options, signatures: Any, layout: Any, written: Any, identity: object
    ) -> None:
        _, inputs, cores = read_layout(layout)
        known = {axis for core in cores[:inputs] for axis in core}
        if unknown := sorted({axis for core in cores for axis in core if not axis.isdigit()} - known):
            raise NameError(f"undefined output symbols: {','.join(unknown)}")
        self.identity, self._identity = identity_value(identity), identity
        super().__init__(function, options, signatures, layout, written)
        if not any(cores):
            self.signature = None
