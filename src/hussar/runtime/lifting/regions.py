"""What the syntax says of a loop that is to be lifted, and what running it gives."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence

from hussar.frontend.prange import prange
from hussar.frontend.syntax.scopes import Comprehension, own_nodes
from hussar.runtime.lifting.liveness import Loop, Names, read_in
from hussar.tuples import NamedTuple

ITERATORS = {"range": range, "prange": prange, "enumerate": enumerate, "zip": zip, "reversed": reversed}
VIEWS = ("items", "keys", "values")
PART = ".part"  # starts the names of the variables that hold the parts of an iterable
NOT_LIFTED = "not_lifted"  # an attribute of a loop that is to stay as it is
# See `hussar.runtime.lifting.outline`.
Outcome = tuple[tuple[object] | None, bool, BaseException | None, tuple[tuple[object] | None, ...]]


class Region(NamedTuple):
    """What the syntax says of a loop."""

    function: str  # the name of the one that it is in
    node: Loop  # whose iterable has only variables left in it
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    globals: frozenset[str]
    assigned: frozenset[str]
    literals: dict[str, list[object]]  # that the function assigns to each variable
    own_arrays: frozenset[str]  # variables that the function gives only arrays which it makes
    catches: bool  # whether an output can be seen after an exception
    in_with: bool
    trips: Callable[[Sequence[object]], int]  # of a `for` loop, from its inputs


def bound_in(nodes: Sequence[ast.AST]) -> Names:
    names = set()
    for node in own_nodes(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, Comprehension):
            names |= {each.target.id for each in ast.walk(node) if isinstance(each, ast.NamedExpr)}
        elif isinstance(node, ast.alias):
            names.add((node.asname or node.name).partition(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif not isinstance(node, ast.keyword):
            names |= {name for field in ("name", "rest") if isinstance(name := getattr(node, field, None), str)}
    return frozenset(names)


def exit_tests(loop: Loop) -> list[ast.expr]:
    """List the conditions that may end a loop early: its own, and those around a `break` or a `return` in it."""
    branches = [node for node in own_nodes(loop.body) if isinstance(node, ast.If)]
    tests = [node.test for node in branches if any(isinstance(x, ast.Break | ast.Return) for x in own_nodes([node]))]
    return [loop.test, *tests] if isinstance(loop, ast.While) else tests


def unbound_in(nodes: Sequence[ast.AST]) -> Names:
    """Name the variables that `del`, or the end of an `except` clause, may leave without a value."""
    own = list(own_nodes(nodes))
    deleted = [node.id for node in own if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)]
    return frozenset([*deleted, *[node.name for node in own if isinstance(node, ast.ExceptHandler) and node.name]])


def only_tested(loop: Loop) -> Names:
    """Name the variables that a `while` loop tests and does nothing else with. Others may change what those hold."""
    return read_in([loop.test]) - read_in(loop.body) if isinstance(loop, ast.While) else frozenset()
