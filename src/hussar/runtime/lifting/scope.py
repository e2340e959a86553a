"""The facts about a function's variables that decide which of its loops can be lifted, and how."""

from __future__ import annotations

import ast
from contextlib import suppress

from hussar.frontend.syntax.scopes import own_nodes
from hussar.runtime.lifting.liveness import Liveness, Names, read_in
from hussar.runtime.lifting.regions import bound_in

_CLOSURES = (ast.FunctionDef, ast.Lambda, ast.GeneratorExp)
_MAKERS = ("empty", "zeros", "ones", "full", "array", "arange", "linspace", "eye", "copy", "astype")
REDUCERS = ("sum", "min", "max", "any", "all")
_CONSUMERS = (*REDUCERS, "list", "tuple", "set", "dict", "sorted", "sort", "join", "fsum", "prod")


def _used_up_by(node: ast.AST) -> list[ast.expr]:
    """List the generator expressions and key functions that a call is done with when it returns."""
    if not isinstance(node, ast.Call) or getattr(node.func, "id", getattr(node.func, "attr", "")) not in _CONSUMERS:
        return []
    generators = [each for each in node.args if isinstance(each, ast.GeneratorExp)]
    return [*generators, *[each.value for each in node.keywords if each.arg == "key"]]


def _makes_array(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "attr", "").removesuffix("_like") in _MAKERS


def _free_in(scope: ast.AST) -> Names:
    if not isinstance(scope, ast.FunctionDef | ast.Lambda):
        return read_in([scope])
    body = scope.body if isinstance(scope.body, list) else [scope.body]
    return read_in(body) - bound_in([scope.args, *body])


class Scope:
    """The facts about one function's variables. `outer` has the locals of the functions around it."""

    def __init__(self, node: ast.FunctionDef, outer: Names) -> None:
        self.name, own = node.name, list(own_nodes(node.body))
        declared = {name for each in own if isinstance(each, ast.Global) for name in each.names}
        everything = [each for statement in node.body for each in ast.walk(statement)]
        used_up = {part for each in everything for part in _used_up_by(each)}
        inner = [each for each in everything if isinstance(each, _CLOSURES) and each not in used_up]
        self.locals = (outer | bound_in([node.args, *node.body])) - declared
        # What others can see of a variable cannot wait for the end of a loop.
        self.shared = frozenset(
            name for each in ast.walk(node) if isinstance(each, ast.Nonlocal) for name in each.names
        )
        self.shared |= declared
        self.shared |= frozenset(name for each in inner for name in _free_in(each))
        self.liveness = Liveness(node.body)
        made = [each.targets[0] for each in own if isinstance(each, ast.Assign) and _makes_array(each.value)]
        others = [each for each in own if isinstance(each, ast.Name) and each not in made]
        self.own_arrays = bound_in([each for each in made if isinstance(each, ast.Name)]) - bound_in(
            [node.args, *others]
        )
        self.literals: dict[str, list[object]] = {}
        for each in own:
            for target in each.targets if isinstance(each, ast.Assign) else ():
                self._note_literals(target, each.value)  # type: ignore[attr-defined]

    def _note_literals(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for pair in zip(target.elts, value.elts, strict=False):
                self._note_literals(*pair)
        elif isinstance(target, ast.Name) and isinstance(value, ast.Constant | ast.UnaryOp):
            with suppress(ValueError):
                self.literals.setdefault(target.id, []).append(ast.literal_eval(value))
