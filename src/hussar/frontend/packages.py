"""Tells whose code a function or a module is: the user's, Python's own, or that of an installed package."""

from __future__ import annotations

import ast
import os
import sys
from types import FunctionType

_STANDARD_LIBRARY = os.path.join(os.path.dirname(ast.__file__), "")
_INSTALLED = tuple(f"{os.sep}{kind}-packages{os.sep}" for kind in ("site", "dist"))


def package_of(function: FunctionType) -> str:
    """Name the top-level package that has its globals, which `functools.wraps` does not change."""
    return str(function.__globals__.get("__name__", "")).partition(".")[0]


def is_standard(module: object) -> bool:
    """Whether the module of that name is in Python's library. The user may have a `wave.py` of their own."""
    package = str(module).partition(".")[0]
    if package not in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return not file.endswith(".py") or file.startswith(_STANDARD_LIBRARY)


def is_fixed(module: object) -> bool:
    """Whether the versions of Python, NumPy and Hussar say what is in the module of that name."""
    return str(module).partition(".")[0] in ("numpy", "hussar") or is_standard(module)


def is_installed(file: str) -> bool:
    return any(each in file for each in _INSTALLED)


def is_foreign(callee: FunctionType, caller: FunctionType) -> bool:
    """Whether the callee belongs to Python's library or to another installed package, which a user cannot edit."""
    package, file = package_of(callee), callee.__code__.co_filename
    return package != package_of(caller) and (is_fixed(package) or is_installed(file))
