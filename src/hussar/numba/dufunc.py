"""What Numba's `vectorize` gives: a ufunc to which loops can be added, until it is frozen."""

from __future__ import annotations

from typing import Any

from hussar.frontend.declarations.signature_text import read_signature
from hussar.frontend.declarations.type_objects import Signature
from hussar.runtime.ufuncs.elementwise import Vectorized


class DUFunc(Vectorized):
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
