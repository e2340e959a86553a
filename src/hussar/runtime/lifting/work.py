"""Estimates from the syntax how many statements some code runs, to weigh that against a copy of its containers."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.syntax.source import definition_of
from hussar.runtime.lifting.regions import ITERATORS, VIEWS, exit_tests
from hussar.types.callables import Jitted

USUAL_TRIPS = 30  # assumed of an inner loop of unknown length, or of a function that is called
_LEAST_FOR_ITEM = 20  # statements, beside which the copy of an item costs little


class Work:
    """An estimate of the work of some nodes. `is_call` tells which of those call a function of the user's."""

    def __init__(self, nodes: Iterable[ast.AST], is_call: Callable[[ast.AST], bool]) -> None:
        self._statements = 0
        self._loops: list[tuple[list[ast.expr | None], Work]] = []  # with their iterables, unless they may end early
        pending = list(nodes)
        for node in pending:  # grows as it goes
            self._statements += isinstance(node, ast.stmt | ast.comprehension) + USUAL_TRIPS * is_call(node)
            if isinstance(node, ast.For | ast.While):
                self._loops.append(([None if exit_tests(node) else node.iter], Work(node.body, is_call)))  # type: ignore[union-attr]
            elif clauses := getattr(node, "generators", ()):
                self._loops.append(([each.iter for each in clauses], Work(ast.iter_child_nodes(node), is_call)))
            else:
                pending += ast.iter_child_nodes(node)

    def given(self, values: Mapping[str, Any]) -> int:
        return self._statements + sum(
            math.prod([max(USUAL_TRIPS, _length(each, values)) for each in iterables]) * body.given(values)
            for iterables, body in self._loops
        )


def is_worked_on(body: Iterable[ast.AST], name: str) -> bool:
    """Whether the loops of a function's body are sure to do much for each item of this parameter."""
    length, work = 10**6, 0
    values: dict[str, object] = {name: range(length)}
    for node in body:
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            values[target.id] = _number(node.value, values)
        elif isinstance(node, ast.For):
            loop = Work([node], lambda node: False)
            work += loop.given(values) - loop.given({})
    return work >= _LEAST_FOR_ITEM * length


def divides_and_conquers(function: FunctionType) -> bool:
    """Whether it or a helper calls itself twice beside a loop, as a sort does. A search in a tree has no such loop."""
    for each in (function, *_helpers(function)):
        calls = [node for node in _nodes(each) if isinstance(node, ast.Call)]
        if sum(getattr(call.func, "id", "") == each.__name__ for call in calls) >= 2:
            if any(isinstance(node, ast.For | ast.While) for x in (each, *_helpers(each)) for node in _nodes(x)):
                return True
    return False


def makes_one_pass(function: FunctionType) -> bool:
    """Whether it does no more than a comprehension without an inner loop, and calls neither a helper nor NumPy."""
    nodes, named = list(_nodes(function)), named_globals(function)
    if function.__closure__ or any(isinstance(each, FunctionType | Jitted) or is_numpy(each) for each in named):
        return False
    if any(isinstance(node, ast.For | ast.While | ast.Yield | ast.YieldFrom) for node in nodes):
        return False
    return all(
        sum(isinstance(each, ast.comprehension) for each in ast.walk(x)) == 1 for x in nodes if hasattr(x, "generators")
    )


def named_globals(function: FunctionType) -> list[Any]:
    """List the globals that the function or an inner one may name, with None for each other name."""
    return [function.__globals__.get(name) for name in sorted(_names_in(function.__code__))]


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*[_names_in(each) for each in code.co_consts if isinstance(each, CodeType)])


def is_numpy(value: object) -> bool:
    cls = type(value)
    return value.__name__.startswith("numpy") if cls is ModuleType else cls is np.ndarray or cls is np.ufunc  # type: ignore[attr-defined]


def _helpers(function: FunctionType) -> list[FunctionType]:
    named = [function.__globals__.get(name) for name in function.__code__.co_names]
    plain = [each.py_func if isinstance(each, Jitted) else each for each in named]
    return [each for each in plain if isinstance(each, FunctionType)]


def _nodes(function: FunctionType) -> Iterable[ast.AST]:
    try:
        return ast.walk(definition_of(function).node)
    except CompileError:
        return ()


def _length(node: ast.expr | None, values: Mapping[str, Any]) -> int:
    """Tell the length of an iterable from the values before the loop around it, or return 0."""
    if isinstance(node, ast.Name):
        return len(values[node.id]) if type(values.get(node.id)) in (list, dict, set, tuple, str, range) else 0
    if not isinstance(node, ast.Call) or node.keywords:
        return 0
    if isinstance(node.func, ast.Attribute):
        return _length(node.func.value, values) if node.func.attr in VIEWS else 0
    if (name := getattr(node.func, "id", "")) == "range":
        with suppress(TypeError, ValueError, OverflowError):
            return len(range(*[_number(each, values) for each in node.args]))
    return _length(node.args[0], values) if name in ITERATORS and node.args else 0


def _number(node: ast.expr, values: Mapping[str, Any]) -> int:
    """Work out a sum of ints and lengths. Anything else counts as 0."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        return _number(node.left, values) + _number(node.right, values) * (1 if isinstance(node.op, ast.Add) else -1)
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return -_number(node.operand, values)
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "len" and node.args:
        return _length(node.args[0], values)
    value = values.get(node.id) if isinstance(node, ast.Name) else node.value if isinstance(node, ast.Constant) else 0
    return value if type(value) is int else 0
