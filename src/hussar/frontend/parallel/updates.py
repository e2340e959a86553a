"""Recognises, in the source of a parallel loop, the variables and arrays that it only adds to, or the like."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable
from types import FunctionType
from typing import Any

from hussar.frontend.inference.expressions import Expressions
from hussar.tuples import NamedTuple

Combine = Callable[[Any, Any], Any]
_COMBINED_BY: dict[object, Combine] = {
    ast.Add: operator.add,
    ast.Sub: operator.add,
    ast.Mult: operator.mul,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    "min": min,
    "max": max,
}
_MEASURES = ("shape", "size", "ndim", "dtype")


class _Update(NamedTuple):
    combine: Combine
    mentions: int  # of the variable


def _is_named(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _is_builtin(function: FunctionType, node: ast.expr, *names: str) -> bool:
    if not isinstance(node, ast.Name) or node.id not in names:
        return False
    code, builtin = function.__code__, getattr(builtins, node.id)
    hidden = node.id in (*code.co_varnames, *code.co_cellvars, *code.co_freevars)
    return not hidden and function.__globals__.get(node.id, builtin) is builtin


def _update(function: FunctionType, node: ast.AST, is_target: Callable[[ast.expr], bool]) -> _Update | None:
    """Recognise `x += ...`, `x = x + ...` or `x = max(x, ...)`."""
    if isinstance(node, ast.AugAssign) and is_target(node.target) and type(node.op) in _COMBINED_BY:
        return _Update(_COMBINED_BY[type(node.op)], 1)
    if not (isinstance(node, ast.Assign) and len(node.targets) == 1 and is_target(target := node.targets[0])):
        return None
    value = node.value
    if isinstance(target, ast.Subscript) and not _is_steady(function, target, value):
        return None

    def is_same(x: ast.expr) -> bool:
        return ast.unparse(x) == ast.unparse(target)

    if isinstance(value, ast.Call) and _is_builtin(function, value.func, "min", "max"):
        plain = len(value.args) > 1 and not value.keywords and any(map(is_same, value.args))
        return _Update(_COMBINED_BY[ast.unparse(value.func)], 2) if plain else None
    combine = _COMBINED_BY.get(type(value.op)) if isinstance(value, ast.BinOp) else None
    while combine and isinstance(value, ast.BinOp) and _COMBINED_BY.get(type(value.op)) is combine:
        if is_same(value.left) or (is_same(value.right) and not isinstance(value.op, ast.Sub)):
            return _Update(combine, 2)
        value = value.left
    return None


def _is_steady(function: FunctionType, target: ast.Subscript, value: ast.expr) -> bool:
    """Whether a subscript selects the same elements before the value is computed and after."""
    calls = [each for each in ast.walk(target) if isinstance(each, ast.Call)]
    assigns = any(isinstance(each, ast.NamedExpr) for root in (target, value) for each in ast.walk(root))
    return not assigns and all(_is_builtin(function, call.func, "int", "len", "min", "max", "abs") for call in calls)


def _only_updated(
    site: Expressions, loop: ast.For, name: str, updates: list[_Update | None], measures: int = 0
) -> Combine | None:
    names = [name, *[inner for inner, read in site.liveness.captures.by_name.items() if name in read]]
    nodes = [each for root in (loop.target, *loop.body) for each in ast.walk(root)]
    mentions = sum(isinstance(each, ast.Name) and each.id in names for each in nodes)
    found = list(filter(None, updates))
    is_whole = measures + sum(update.mentions for update in found) == mentions
    return found[0].combine if is_whole and len({update.combine for update in found}) == 1 else None


def total_update(site: Expressions, loop: ast.For, name: str) -> Combine | None:
    """Find the one operation by which the loop updates a variable, if it has no other use of it."""
    nodes = [each for root in loop.body for each in ast.walk(root)]
    updates = [_update(site.target.function, each, lambda x: _is_named(x, name)) for each in nodes]
    return _only_updated(site, loop, name, updates)


def element_update(site: Expressions, loop: ast.For, name: str) -> Combine | None:
    """Find the one operation by which the loop updates an array in place, if it has no other use of its elements."""
    function, nodes = site.target.function, [each for root in loop.body for each in ast.walk(root)]

    def is_part(x: ast.expr) -> bool:
        return _is_named(x, name) or (isinstance(x, ast.Subscript) and is_part(x.value))

    def is_measure(x: ast.AST) -> bool:
        if isinstance(x, ast.Call) and len(x.args) == 1:
            return _is_builtin(function, x.func, "len") and _is_named(x.args[0], name)
        return isinstance(x, ast.Attribute) and x.attr in _MEASURES and _is_named(x.value, name)

    in_place = [each for each in nodes if not (isinstance(each, ast.Assign) and _is_named(each.targets[0], name))]
    updates = [_update(function, each, is_part) for each in in_place]
    return _only_updated(site, loop, name, updates, sum(map(is_measure, nodes)))
