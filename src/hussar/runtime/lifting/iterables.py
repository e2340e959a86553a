"""Splits what a loop iterates over into values and the iterators around them, and tells its length from those."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from types import FunctionType
from typing import Any

from hussar.runtime.lifting.outline import assign, load
from hussar.runtime.lifting.regions import ITERATORS, PART, VIEWS

_SIZED = ("builtins", "numpy", "collections", "array", "pandas")  # whose classes tell a length with no other effect
_UNKNOWN_TRIPS = 20  # assumed of an iterable that does not tell its length


def split(node: ast.expr, function: FunctionType, before: list[ast.stmt]) -> ast.expr:
    """Evaluate the parts of an iterable beforehand, and keep the iterators that native code can make itself."""
    if isinstance(node, ast.Call) and not any(isinstance(each, ast.Starred) for each in node.args):
        if _iterator_named(node.func, function) and all(each.arg for each in node.keywords):
            node.args = [split(each, function, before) for each in node.args]
            for keyword in node.keywords:
                keyword.value = split(keyword.value, function, before)
            return node
        if isinstance(node.func, ast.Attribute) and node.func.attr in VIEWS and not node.args + node.keywords:
            node.func.value = split(node.func.value, function, before)
            return node
    if isinstance(node, ast.Constant):
        return node
    name = f"{PART}{node.lineno}.{node.col_offset}"
    before.append(ast.copy_location(assign(name, node), node))
    return ast.copy_location(load(name), node)


def _iterator_named(node: ast.expr, function: FunctionType) -> bool:
    name = getattr(node, "id", getattr(node, "attr", ""))
    if isinstance(node, ast.Attribute):
        return name == "prange" and isinstance(node.value, ast.Name)
    is_local = name in (*function.__code__.co_varnames, *function.__code__.co_cellvars, *function.__code__.co_freevars)
    return not is_local and function.__globals__.get(name, vars(builtins).get(name, ...)) is ITERATORS.get(name)


def trip_counter(node: ast.expr, inputs: Sequence[str]) -> Callable[[Sequence[Any]], int]:
    """Make a function that tells the length of a split iterable from the inputs, and runs no code of the user's."""

    def value_of(part: ast.expr, values: Sequence[Any]) -> Any:
        return values[inputs.index(part.id)] if isinstance(part, ast.Name) else getattr(part, "value", None)

    def count(part: ast.expr, values: Sequence[Any]) -> int:
        if not isinstance(part, ast.Call):
            value = value_of(part, values)
            is_sized = type(value).__module__.partition(".")[0] in _SIZED and getattr(value, "shape", None) != ()
            with suppress(OverflowError):
                return operator.length_hint(value, _UNKNOWN_TRIPS) if is_sized else _UNKNOWN_TRIPS
            return _UNKNOWN_TRIPS
        name = getattr(part.func, "id", getattr(part.func, "attr", ""))
        if isinstance(part.func, ast.Attribute) and name in VIEWS:
            return count(part.func.value, values)
        if name in ("range", "prange"):
            bounds = [value_of(each, values) for each in part.args]
            if all(type(each).__module__ in ("builtins", "numpy") for each in bounds):
                with suppress(TypeError, ValueError, OverflowError):
                    return len(range(*bounds))
            return _UNKNOWN_TRIPS
        return min([count(each, values) for each in part.args[: None if name == "zip" else 1]], default=0)

    return partial(count, node)
