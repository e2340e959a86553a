"""Numba's markers, which in Python do what the plain function does."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

import numpy as np

from hussar.types.callables import TypedBlock, TypeObject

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


class _ObjectMode(TypedBlock, AbstractContextManager[None]):
    """Marks a block that CPython runs. Its keywords give the types of the variables that it leaves to compiled code."""

    __name__ = "objmode"

    def __call__(self, **types: object) -> _ObjectMode:
        return self

    def __exit__(self, *exception: object) -> None:
        pass

    def type_block(self, site: Any, node: Any) -> None:
        from hussar.numba.python_blocks import type_block

        type_block(site, node)


objmode = _ObjectMode()


def literal_unroll(container: _T) -> _T:
    """Have a loop's body compiled once for each item, so that the items may differ in type."""
    return container


def cross2d(a: Any, b: Any) -> Any:
    """Return the cross product of vectors in the plane, which is a number for each pair."""
    a, b = np.asarray(a), np.asarray(b)
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def literally(value: _T) -> _T:
    """Make a parameter a constant, if the function does not compile otherwise."""
    return value
