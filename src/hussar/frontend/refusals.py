"""Lists every line of a function that cannot be compiled, where typing stops at the first.

The function is typed again without each statement that was refused, and without those that use what it assigns.
"""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator, Sequence
from types import FunctionType

from hussar.errors import CompileError
from hussar.frontend.options import Options
from hussar.frontend.syntax.scopes import bound_by
from hussar.frontend.syntax.source import define, definition_of
from hussar.frontend.translate import infer
from hussar.types.core import Type

_MOST = 30


def further_refusals(
    function: FunctionType, types: Sequence[Type], options: Options, first: CompileError
) -> Iterator[CompileError]:
    node, lines = definition_of(function)
    node, error = copy.deepcopy(node), first
    for _ in range(_MOST):
        if not isinstance(node, ast.FunctionDef) or not error.excerpts or not _remove(node, error.excerpts[-1].line):
            return
        twin = FunctionType(function.__code__, function.__globals__, closure=function.__closure__)
        define(twin, node := copy.deepcopy(node), lines)
        try:
            infer(twin, types, options)
            return
        except CompileError as another:
            error = another
            yield from [error] if error.excerpts else []


def _blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    for each in ast.walk(node):
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(each, field, None), list):
                yield block


def _heading(statement: ast.stmt) -> list[ast.AST]:
    """List the nodes of a statement that are not in a block of its own."""
    parts = [each for each in ast.iter_child_nodes(statement) if isinstance(each, ast.expr | ast.withitem | ast.alias)]
    return [statement, *[each for part in parts for each in ast.walk(part)]]


def _remove(function: ast.FunctionDef, line: int) -> bool:
    """Remove the innermost statement at the line, and what depends on it. Return whether there is one."""
    statements = [each for block in _blocks(function) for each in block if not isinstance(each, ast.Pass)]
    removed = [each for each in statements if each.lineno <= line <= (each.end_lineno or 0)][-1:]
    for statement in removed:  # grows as it goes
        nodes = _heading(statement) if isinstance(statement, ast.With) else ast.walk(statement)
        names = {each.asname or each.name if isinstance(each, ast.alias) else bound_by(each) for each in nodes}
        for other in statements:
            if other not in removed and any(isinstance(x, ast.Name) and x.id in names for x in _heading(other)):
                removed.append(other)
    for _ in removed:  # the body of a `with` stays, and may hold another
        for block in list(_blocks(function)):
            block[:] = [new for each in block for new in (_left_of(each) if each in removed else [each])]
    return bool(removed)


def _left_of(statement: ast.stmt) -> list[ast.stmt]:
    return statement.body if isinstance(statement, ast.With) else [ast.copy_location(ast.Pass(), statement)]
