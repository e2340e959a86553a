"""Writes syntax trees from templates of Python text."""

from __future__ import annotations

import ast
from typing import Any


class _Filler(ast.NodeTransformer):
    def __init__(self, line: int, parts: dict[str, Any]) -> None:
        self._line, self._parts = line, parts

    def visit(self, node: ast.AST) -> Any:
        name = node.value if isinstance(node, ast.Expr) else node
        if isinstance(name, ast.Name) and isinstance(part := self._parts.get(name.id, f".{name.id}"), list | ast.expr):
            return part
        if isinstance(node, ast.Name):
            node.id = part
        elif isinstance(node, ast.ExceptHandler) and node.name:
            node.name = f".{node.name}"
        if hasattr(node, "lineno"):
            vars(node).update(lineno=self._line, end_lineno=self._line, col_offset=-1, end_col_offset=-1)
        return self.generic_visit(node)


def filled(template: str, place: ast.stmt | ast.expr, **parts: Any) -> list[ast.stmt]:
    """Parse a template, and put a name, an expression or statements in the place of each of its capitals.

    Its other names get a dot before them, so that they meet none of the user's. Its nodes have the line of the `place`
    and no columns, which tells them from the user's.
    """
    module: ast.Module = _Filler(place.lineno, parts).visit(ast.parse(template))
    return module.body
