"""The frozenset that CPython's compiler makes of a set display of constants. Its order is not the display's."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from types import CodeType

_FOLDABLE = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load)


def folded_set(node: ast.Set, codes: Iterable[CodeType], only_read: bool) -> frozenset[object] | None:
    """Return a display's frozenset, or None if it is not folded. More are folded if `only_read`, as after `in`.

    The constant is taken from one of the code objects if it is there, since its order also depends on equal displays
    elsewhere in the module, and on whether that was loaded from a .pyc file.
    """
    if not all(isinstance(part, _FOLDABLE) for item in node.elts for part in ast.walk(item)):
        return None
    use = ast.Compare(ast.Name("x", ast.Load()), [ast.In()], [node]) if only_read else node
    compiled = compile(ast.fix_missing_locations(ast.Expression(use)), "<set>", "eval")
    folded = next(_frozensets([compiled]), None)
    if folded is None:
        return None
    spelling = sorted(map(repr, folded))  # which tells 1 from 1.0
    return next((own for own in _frozensets(codes) if own == folded and sorted(map(repr, own)) == spelling), folded)


def _frozensets(codes: Iterable[CodeType]) -> Iterator[frozenset[object]]:
    for code in codes:
        yield from (each for each in code.co_consts if isinstance(each, frozenset))
        yield from _frozensets(each for each in code.co_consts if isinstance(each, CodeType))
