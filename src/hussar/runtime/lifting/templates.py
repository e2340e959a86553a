"""Writes syntax trees from templates of Python text."""

from __future__ import annotations

import ast
from typing import Any


class _Filler(ast.NodeTransformer):
    def __init__(self, place: ast.AST, parts: dict[str, Any]) -> None:
        self._place, self._parts = place, parts

    def visit(self, node: ast.AST) -> Any:
        name = node.value if isinstance(node, ast.Expr) else node
        if isinstance(name, ast.Name) and isinstance(part := self._parts.get(name.id, f".{name.id}"), list | ast.expr):
            return part
        if isinstance(node, ast.Name):
            node.id = part
        elif isinstance(node, ast.ExceptHandler) and node.name:
            node.name = f".{node.name}"
        return self.generic_visit(ast.copy_location(node, self._place))


def filled(template: str, place: ast.AST, **parts: Any) -> list[ast.stmt]:
    """Parse a template, and put a name, an expression or statements in the place of each of its capitals.

    Its other names get a dot before them, so that they meet none of the user's.
    """
    module: ast.Module = _Filler(place, parts).visit(ast.parse(template))
    return module.body
