"""Warns of a total that starts as a Python int, takes a narrow NumPy type from its terms, and so wraps."""

from __future__ import annotations

import ast

from hussar.errors import WrapWarning
from hussar.frontend.typed import Specialisation
from hussar.types.core import INT, Number, Type

_GROWING = ast.Add | ast.Sub | ast.Mult | ast.LShift


def narrowed(start: Type, end: Type) -> Number | None:
    """Return the narrow NumPy integer that a Python int may have become, if there is one."""
    narrow = (x for x in end.members if isinstance(x, Number) and x.kind in ("int", "uint") and x.bits < 64)
    return next(narrow, None) if start.widened() is INT else None


def check_carried(target: Specialisation, loop: ast.stmt, name: str, start: Type, end: Type) -> None:
    """Warn if a variable grows in a loop and narrows to `end`. One that only takes a term's value is safe."""
    if not (narrow := narrowed(start, end)):
        return
    for node in ast.walk(loop):
        if isinstance(node, ast.AugAssign | ast.Assign) and _grows(node, name):
            warn_of_total(target, node.lineno, f"`{name}`", narrow)
            return


def _grows(node: ast.AugAssign | ast.Assign, name: str) -> bool:
    def is_it(x: ast.AST) -> bool:
        return isinstance(x, ast.Name) and x.id == name

    if isinstance(node, ast.AugAssign):
        return is_it(node.target) and isinstance(node.op, _GROWING)
    grown = isinstance(node.value, ast.BinOp) and isinstance(node.value.op, _GROWING)
    return grown and any(map(is_it, node.targets)) and any(map(is_it, ast.walk(node.value)))


def warn_of_total(target: Specialisation, line: int, subject: str, type: Number) -> None:
    from hussar.frontend.warning import warn_once  # late, for a quick start

    message = (
        f"{subject} starts as a Python int and becomes {type} from its terms, so it wraps past {type.highest}, "
        f"as it does in CPython. Start it as np.int64(...), or convert each term with int()."
    )
    warn_once(target, line, subject, WrapWarning(message))
