"""Numba's markers, which in Python do what the plain function does."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from hussar.types.callables import TypeObject

_T = TypeVar("_T")


class _Parallel(TypeObject):
    """Marks a loop whose iterations may run in any order."""

    def __init__(self, serial: Callable[..., Any]) -> None:
        self._serial = serial

    def __call__(self, *bounds: Any) -> Any:
        return self._serial(*bounds)

    def in_compiled_code(self) -> object:
        return self._serial


pndindex = _Parallel(np.ndindex)


def literal_unroll(container: _T) -> _T:
    """Have a loop's body compiled once for each item, so that the items may differ in type."""
    return container


def literally(value: _T) -> _T:
    """Keep a parameter a constant, if compiled code passes one."""
    return value
