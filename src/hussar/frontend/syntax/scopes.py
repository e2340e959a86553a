"""Which of the enclosing function's variables a lambda, an inner function or a comprehension reads."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

from hussar.frontend.options import Options

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scope = ast.Lambda | ast.FunctionDef | Comprehension
SCOPES = frozenset([ast.Lambda, ast.FunctionDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp])


class Closure(NamedTuple):
    """A function that was lifted out of another.

    As a static value it waits for its variables. As the maker of a record, the items are their values.
    """

    function: FunctionType
    captured: tuple[str, ...]
    options: Options
    unsteady_in: tuple[FunctionType, ...]  # the function around it, if that may go on to change the variables

    def __str__(self) -> str:
        return self.function.__name__


def yields(code: CodeType) -> bool:
    return bool(code.co_flags & 0x20)  # inspect.CO_GENERATOR


def own_nodes(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """All that are in one scope. Of an inner scope, only its own node."""
    pending = list(roots)
    for node in pending:  # grows as it goes
        yield node
        if type(node) not in SCOPES:
            pending += ast.iter_child_nodes(node)


def _names(roots: Iterable[ast.AST]) -> tuple[set[str], set[str]]:
    """Those that are read, and those that are bound."""
    read: set[str] = set()
    bound: set[str] = set()
    for node in own_nodes(roots):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, Scope):
            read |= free_names(node)
        if isinstance(node, ast.arg | ast.FunctionDef | ast.ExceptHandler | ast.MatchAs):
            bound.add(node.arg if isinstance(node, ast.arg) else node.name or "")
    return read, bound


def free_names(scope: Scope) -> set[str]:
    if isinstance(scope, ast.Lambda | ast.FunctionDef):
        args = scope.args
        params = [*args.posonlyargs, *args.args, *args.kwonlyargs, *filter(None, [args.vararg])]
        read, bound = _names(scope.body if isinstance(scope, ast.FunctionDef) else [scope.body])
        return read - bound - {param.arg for param in params}
    read, bound = _names(ast.iter_child_nodes(scope))
    return read - bound | _names([scope.generators[0].iter])[0]


def named_function(node: ast.AST) -> tuple[str, ast.Lambda | ast.FunctionDef] | None:
    """Of a statement that defines a function under a name."""
    if isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda) and isinstance(node.targets[-1], ast.Name):
        return (node.targets[0].id, node.value) if len(node.targets) == 1 else None  # type: ignore[attr-defined]
    return (node.name, node) if isinstance(node, ast.FunctionDef) else None


class Captures:
    """A named function reads its variables whenever it is used, and so do the functions that use it."""

    def __init__(self, body: Iterable[ast.stmt], names: Iterable[str]) -> None:
        self._locals = set(names)
        self._direct: dict[str, set[str]] = {}
        self._last_stores: dict[str, tuple[float, int]] = {}
        for node in own_nodes(body):
            if named := named_function(node):
                self._direct.setdefault(named[0], set()).update(free_names(named[1]))
            if isinstance(node, ast.For | ast.While):
                self._last_stores |= dict.fromkeys(_names([node])[1], (float("inf"), 0))
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                place = (node.lineno, node.col_offset)
                self._last_stores[node.id] = max(place, self._last_stores.get(node.id, place))
        self.by_name = {name: self.closed(direct) for name, direct in self._direct.items()}

    def closed(self, names: set[str]) -> list[str]:
        """The locals among the names, and those that the functions among them read."""
        found = sorted(names & self._locals)
        for name in found:  # grows as it goes
            found += sorted(self._direct.get(name, set()) & self._locals - set(found))
        return found

    def stay_after(self, scope: Scope, names: Iterable[str]) -> bool:
        """Whether none of them can be assigned once the scope has been reached."""
        return all(self._last_stores.get(name, (0, 0)) < (scope.lineno, 0) for name in names)
