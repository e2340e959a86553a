"""Finds the source of dynamic code, and names its instructions as their author wrote them."""

from __future__ import annotations

import ast
from contextlib import suppress
from itertools import islice
from types import CellType, FunctionType

from hussar.dynamic.bytecode.instructions import Instruction, Loop, Op
from hussar.dynamic.units import Unit
from hussar.errors import CompileError
from hussar.frontend.packages import is_standard
from hussar.frontend.syntax.source import Definition, definition_of

_LONGEST_QUOTE = 48


class Sources:
    """`functions` has those that may have been rewritten or have inner ones. The first is the decorated function."""

    def __init__(self, root: FunctionType) -> None:
        self.functions = [root]
        self._definitions: dict[Unit, Definition | None] = {}

    def is_root(self, unit: Unit) -> bool:
        return _is_inside(unit, self.functions[0]) and unit.code.co_qualname == self.functions[0].__code__.co_qualname

    def is_users(self, unit: Unit) -> bool:
        """Whether the user can edit it, as opposed to a function of Python's own or one that a library has written."""
        if _is_inside(unit, self.functions[0]):
            return True
        return not unit.is_hidden and not is_standard(unit.scope.get("__name__")) and self.definition(unit) is not None

    def definition(self, unit: Unit) -> Definition | None:
        """Return that of the unit, or of a function around it."""
        if unit not in self._definitions:
            self._definitions[unit] = None
            itself = FunctionType(unit.code, unit.scope, closure=tuple([CellType() for _ in unit.code.co_freevars]))
            with suppress(CompileError):
                self._definitions[unit] = definition_of(
                    next((f for f in self.functions if _is_inside(unit, f)), itself)
                )
        return self._definitions[unit]

    def name(self, unit: Unit, at: Instruction, otherwise: str) -> str:
        """Name what the instruction does, with code between backticks."""
        node = self._node(unit, at)
        is_call = at.op in (Op.CALL, Op.CALL_STARRED)
        if iterates(at):
            return f"the iteration over {_quote(node.iter)}" if isinstance(node, ast.For) else "the iteration"
        if isinstance(node, ast.With):
            return f"`with {_quote(node.items[0].context_expr)[1:]}"
        if isinstance(node, ast.Call) and is_call:
            return _callee(node.func)
        if node:
            return _callee(node) if at.op is Op.METHOD else _quote(node)
        return f"`{otherwise}`" if otherwise.endswith("()") else otherwise

    def _node(self, unit: Unit, at: Instruction) -> ast.AST | None:
        """Find the smallest node that ends with the instruction. That of a method's call may start before it."""
        line, last, column, end = position(unit, at)
        if column is None or not (definition := self.definition(unit)):
            return None
        nodes = [node for node in ast.walk(definition.node) if isinstance(node, ast.expr | ast.stmt)]
        nodes = [node for node in nodes if (node.end_lineno, node.end_col_offset) == (last, end)]
        around = [node for node in nodes if (node.lineno, node.col_offset) <= (line, column)]
        return max(reversed(around), key=lambda node: (node.lineno, node.col_offset), default=None)


def iterates(at: Instruction) -> bool:
    return at.op is Op.NEXT or at.function is iter


def position(unit: Unit, at: Instruction) -> tuple[int | None, ...]:
    """Give the first and last line, and the first and last column. What lifting has added has no columns."""
    return next(islice(unit.code.co_positions(), at.offset // 2, None), (None,) * 4)


def line_of(unit: Unit, loop: Loop) -> int:
    """Find the line of a loop's statement. The test of a `while` loop is at its bottom."""
    first = unit.code.co_firstlineno  # which an instruction without a line has too
    return min([at.line for at in unit.instructions if at.loop is loop and at.line != first] + [loop.header.line])


def _is_inside(unit: Unit, function: FunctionType) -> bool:
    own, outer = unit.code, function.__code__
    if unit.scope is not function.__globals__ or own.co_filename != outer.co_filename:
        return False
    if own.co_qualname == outer.co_qualname:
        return own.co_name != "<lambda>" or own is outer
    return own.co_qualname.startswith(f"{outer.co_qualname}.<locals>.")


def _quote(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0].replace("`", "'")
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[:_LONGEST_QUOTE]}...`"


def _callee(node: ast.AST) -> str:
    text = ast.unparse(node)
    return f"`{node.attr if isinstance(node, ast.Attribute) and len(text) > _LONGEST_QUOTE else text}()`"
