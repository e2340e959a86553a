"""The ufuncs of a built module. Each is a real `np.ufunc`, unless its calls need some Python first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.support.ufuncs.numpy_ufunc import UfuncShape


class Guarded:
    """Wraps a ufunc that is plain, or may write to `inputs`, or is recursive, so that `prepare` measures the stack."""

    def __init__(
        self, ufunc: np.ufunc, prepare: Callable[[], None] | None, inputs: Sequence[int], drops: bool, module: str
    ) -> None:
        self._ufunc, self._prepare, self._inputs, self._drops = ufunc, prepare, inputs, drops
        self.__module__, self.__doc__ = module, ufunc.__doc__

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if not self._inputs or len(args) < self._ufunc.nin:
            return self._call(self._ufunc, *args, **kwargs)
        from hussar.support.ufuncs.write_back import call_with_write_back

        if not isinstance(kwargs.get("out", ()), tuple):
            kwargs["out"] = (kwargs["out"],)
        return self._call(call_with_write_back, self._ufunc, args, kwargs, self._inputs, self._drops)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._ufunc, name)
        return partial(self._call, found) if callable(found) else found

    def __reduce__(self) -> str:
        return self._ufunc.__name__

    def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._prepare:
            self._prepare()
        return function(*args, **kwargs)


def plain_ufunc(shape: UfuncShape, function: Callable[..., Any], loops: Sequence[tuple[Any, Any]]) -> object:
    """Make a ufunc whose loops call the Python function. Each is given as its parameters' and its elements' types."""
    from hussar.support.ufuncs.layouts import read_layout
    from hussar.support.ufuncs.numpy_ufunc import numpy_ufunc
    from hussar.support.ufuncs.plain import Raising, plain_loop

    layout = read_layout(shape.layout) if shape.layout else None
    made = [([x.name for x in elements], plain_loop(function, types, elements, layout)) for types, elements in loops]
    return Raising(numpy_ufunc(shape, made))
