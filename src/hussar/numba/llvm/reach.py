"""Describes all that an intrinsic's definition can reach, so that code which calls it can be cached.

A code generator is plain Python, whose reads the compiler does not see. So this follows each name in its code, through
globals, cells, defaults, classes and modules. It gives up on what is not plain data, a type or more such code.
"""

from __future__ import annotations

from collections.abc import Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.frontend.declarations import type_objects
from hussar.frontend.packages import is_fixed
from hussar.numba.llvm import types
from hussar.numba.llvm.intrinsics import Intrinsic
from hussar.numba.refused import Refused

_PLAIN = (type(None), int, float, complex, str, bytes, np.dtype, np.generic, types.Type, types.Constant, Refused)


class _Unknown(Exception):
    pass


def description(*roots: object) -> tuple[object, ...] | None:
    try:
        return tuple(_walk(roots, (), {}))
    except _Unknown:
        return None


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *[name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each)]]


def _walk(value: Any, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[object]:
    """`names` are those of the code that names the value, and so the attributes that it may read of a module."""
    key = (id(value), names if isinstance(value, ModuleType) else ())
    if isinstance(value, (*_PLAIN, type_objects.Type)):
        yield f"{type(value).__name__} {value!r} {getattr(value, 'literal_value', '')}"
    elif isinstance(value, tuple | list | dict | set | frozenset):
        yield type(value).__name__, len(value)
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        for item in value.items() if isinstance(value, dict) else items:
            yield from _walk(item, names, seen)
    elif key in seen:
        yield seen[key]
    else:
        seen[key] = len(seen)
        yield from _inside(value, names, seen)


def _inside(value: Any, names: tuple[str, ...], seen: dict[object, int]) -> Iterator[object]:
    if isinstance(value, ModuleType):
        yield value.__name__
        is_constant = is_fixed(value.__name__) and not value.__name__.endswith(".config")
        yield from _walk({} if is_constant else {x: vars(value)[x] for x in names if x in vars(value)}, names, seen)
    elif isinstance(value, Intrinsic | staticmethod | classmethod | property):
        yield from _walk([getattr(value, x, None) for x in ("definition", "__func__", "fget", "fset")], (), seen)
    elif is_fixed(getattr(value, "__module__", None)) and hasattr(value, "__qualname__"):
        yield value.__module__, value.__qualname__
        yield from _walk(getattr(value, "__wrapped__", None), (), seen)
    elif isinstance(value, type):
        own = {name: x for name, x in vars(value).items() if name not in ("__dict__", "__weakref__", "__slotnames__")}
        yield from _walk((value.__bases__, own), (), seen)
    elif isinstance(value, FunctionType):
        yield value.__code__
        names = tuple(_names(value.__code__))
        try:
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
        except ValueError:
            raise _Unknown from None
        named = {name: value.__globals__[name] for name in names if name in value.__globals__}
        yield from _walk((named, cells, value.__defaults__, value.__kwdefaults__), names, seen)
    else:
        raise _Unknown
