"""Makes a function of one loop, for the compiler.

It takes the loop's inputs, and returns a tuple of four: the value of a `return` in a tuple of its own, or None; whether
the loop ran to its end; the exception that ended it, or None; and for each output its value in a tuple, or None if it
has none. An exception is caught only if some output can be seen after it.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Collection, Mapping, Sequence
from types import CodeType, FunctionType
from typing import Any

from hussar.frontend.syntax.scopes import IF_BOUND
from hussar.frontend.syntax.source import define
from hussar.runtime.lifting.liveness import Loop
from hussar.runtime.lifting.paths import Path, path_of

_COMPLETED, _ERROR = ".completed", ".error"


def load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def assign(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def function_node(name: str, parameters: Sequence[str], body: list[ast.stmt]) -> ast.FunctionDef:
    node = ast.parse("def f(): pass").body[0]
    assert isinstance(node, ast.FunctionDef)
    node.name, node.args.args, node.body = name, [ast.arg(each) for each in parameters], body
    return node


def inner_code(code: CodeType) -> CodeType:
    """Return the code of the last function that the code defines."""
    return [each for each in code.co_consts if isinstance(each, CodeType)][-1]


def _result(outputs: Sequence[str], returned: ast.expr | None = None, error: bool = False) -> ast.Return:
    names = [load(name) for name in outputs]
    for name in names:
        setattr(name, IF_BOUND, True)
    nothing = ast.Constant(None)
    completed = ast.Constant(False) if returned or error else load(_COMPLETED)
    first = ast.Tuple([returned], ast.Load()) if returned else nothing
    items: list[ast.expr] = [first, completed, load(_ERROR) if error else nothing, ast.Tuple([*names], ast.Load())]
    return ast.Return(ast.Tuple(items, ast.Load()))


class _Rewriter(ast.NodeTransformer):
    def __init__(self, paths: Collection[Path], outputs: Sequence[str]) -> None:
        self._paths, self._outputs, self._depth = paths, outputs, 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Attribute | ast.Subscript) and (path := path_of(node)) in self._paths:
            return ast.copy_location(ast.Name(str(path), node.ctx), node)
        is_scope = isinstance(node, ast.FunctionDef)
        self._depth += is_scope
        self.generic_visit(node)
        self._depth -= is_scope
        if isinstance(node, ast.Return) and not self._depth:
            return ast.copy_location(_result(self._outputs, node.value or ast.Constant(None)), node)
        return node


def outline(
    outer: FunctionType,
    lines: list[str],
    name: str,
    loop: Loop,
    parameters: Sequence[str],
    constants: Mapping[str, Any],
    paths: Collection[Path],
    outputs: Sequence[str],
    catches: bool,
) -> FunctionType:
    """Make the function. Each of the `paths` is a variable in it, and each of the `constants` starts with its value."""
    own = _Rewriter(paths, outputs).visit(copy.deepcopy(loop))
    own.orelse = [assign(_COMPLETED, ast.Constant(True))] if loop.orelse else []
    body: list[ast.stmt] = [own]
    if catches:
        handler = ast.ExceptHandler(load("Exception"), _ERROR, [_result(outputs, error=True)])
        body = [ast.copy_location(ast.Try(body, [handler], [], []), loop)]
    starts = [assign(each, ast.Constant(value)) for each, value in {**constants, _COMPLETED: False}.items()]
    node = function_node(name, parameters, [*starts, *body, _result(outputs)])
    for each in (node, *node.body):
        ast.fix_missing_locations(ast.copy_location(each, loop))
    return function_of(node, outer, lines)


def function_of(node: ast.FunctionDef, outer: FunctionType, lines: list[str]) -> FunctionType:
    """Make a function of a tree whose lines are those of the outer function, and which has its globals."""
    code = inner_code(compile(ast.Module([node], []), outer.__code__.co_filename, "exec", dont_inherit=True))
    function = FunctionType(code, outer.__globals__)
    define(function, node, lines)
    return function
