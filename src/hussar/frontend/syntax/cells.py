"""`nonlocal`. A variable that an inner function assigns becomes a list of one item, which that function only reads."""

from __future__ import annotations

import ast
import copy
from collections.abc import Collection, Iterator

from hussar.frontend.errors import CompileError
from hussar.frontend.syntax.scopes import Scope, own_nodes


def with_cells(body: list[ast.stmt], names: Collection[str], parameters: Collection[str]) -> list[ast.stmt]:
    """A copy. Each list is made after the first statement that names its variable, or at once for a parameter."""
    body = copy.deepcopy(body)
    for name in sorted(names):
        if any(_rebinds(node, name) for statement in body for node in ast.walk(statement)):
            raise CompileError(f"the nonlocal `{name}` is bound in another way too", "Give that use another name.")
        first = -1 if name in parameters else next(n for n, each in enumerate(body) if any(_uses(each, name)))
        if first >= 0 and not _starts(body[first], name):
            advice = "Assign it first, outside of any branch or loop."
            raise CompileError(f"the nonlocal `{name}` may have no value", advice)
        made = ast.Assign([ast.Name(name, ast.Store())], ast.List([ast.Name(name, ast.Load())], ast.Load()))
        made = ast.fix_missing_locations(ast.copy_location(made, body[max(first, 0)]))
        body = [each if n == first else _Rewriter(name).visit(each) for n, each in enumerate(body)]
        body.insert(first + 1, made)
    return body


def _uses(root: ast.AST, name: str) -> Iterator[ast.Name]:
    return (node for node in own_nodes([root]) if isinstance(node, ast.Name) and node.id == name)


def _starts(statement: ast.stmt, name: str) -> bool:
    uses = [node for node in ast.walk(statement) if isinstance(node, ast.Name) and node.id == name]
    assigns = isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
    return assigns and all(isinstance(x.ctx, ast.Store) for x in uses)


def _rebinds(node: ast.AST, name: str) -> bool:
    """Otherwise than by an assignment to the one variable."""
    if isinstance(node, ast.arg):
        return node.arg == name
    if isinstance(node, ast.Name | ast.NamedExpr):
        target = node.target if isinstance(node, ast.NamedExpr) else node
        return target.id == name and (target is not node or isinstance(target.ctx, ast.Del))
    if isinstance(node, Scope):
        inside = list(ast.iter_child_nodes(node))
        shared = any(isinstance(each, ast.Nonlocal) and name in each.names for each in own_nodes(inside))
        if not shared and any(isinstance(use.ctx, ast.Store) for each in inside for use in _uses(each, name)):
            return True
    return getattr(node, "name", None) == name or (isinstance(node, ast.Global) and name in node.names)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, name: str) -> None:
        self.name = name

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id != self.name:
            return node
        item = ast.Subscript(ast.Name(node.id, ast.Load()), ast.Constant(0), node.ctx)
        return ast.fix_missing_locations(ast.copy_location(item, node))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.simple = 0
        return self.generic_visit(node)

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.stmt:
        node.names = [name for name in node.names if name != self.name]
        return node if node.names else ast.copy_location(ast.Pass(), node)
