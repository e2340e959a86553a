"""Finds which variables are live around each loop of a function, for any syntax that CPython takes.

It errs towards live. Only a plain assignment, a loop's target and `del` end a value's life, and whatever a handler may
read is live throughout its `try`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence

from hussar.frontend.syntax.scopes import Comprehension
from hussar.tuples import NamedTuple

Loop = ast.For | ast.While
Names = frozenset[str]
_NOTHING: Names = frozenset()


class Exits(NamedTuple):
    """What is live where control goes if it leaves a statement other than by its end."""

    on_break: Names = _NOTHING
    on_continue: Names = _NOTHING
    on_raise: Names = _NOTHING  # also on the way through a `finally`


class Surroundings(NamedTuple):
    after: Names  # live once the loop has ended, in its `else` clause or behind it
    on_raise: Names


def read_in(nodes: Iterable[ast.AST | None]) -> Names:
    """Name the variables that these nodes may read, but for those that a comprehension binds itself."""
    names: set[str] = set()
    pending = [node for node in nodes if node]
    while pending:
        node = pending.pop()
        if isinstance(node, Comprehension):
            targets = [each for loop in node.generators for each in ast.walk(loop.target)]
            own = {each.id for each in targets if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
            names |= (read_in(ast.iter_child_nodes(node)) - own) | read_in([node.generators[0].iter])
            continue
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
            names.add(node.target.id)
        pending += ast.iter_child_nodes(node)
    return frozenset(names)


def _assigned_by(targets: Iterable[ast.expr]) -> Names:
    names: set[str] = set()
    for target in targets:
        if isinstance(target, ast.Name):
            names.add(target.id)
        elif isinstance(target, ast.Tuple | ast.List):
            names |= _assigned_by(target.elts)
    return frozenset(names)


class Liveness:
    def __init__(self, body: Sequence[ast.stmt]) -> None:
        self.loops: dict[Loop, Surroundings] = {}
        self._exposed: dict[Loop, Names] = {}
        self._block(body, _NOTHING, Exits())

    def exposed(self, loop: Loop) -> Names:
        """Name the variables that an iteration, or the test of a `while`, may read before it assigns them."""
        if loop not in self._exposed:
            known = dict(self.loops)
            inside = self._block(loop.body, _NOTHING, Exits())
            self.loops = known
            if isinstance(loop, ast.For):
                self._exposed[loop] = (inside - _assigned_by([loop.target])) | read_in([loop.target])
            else:
                self._exposed[loop] = inside | read_in([loop.test])
        return self._exposed[loop]

    def _block(self, body: Sequence[ast.stmt], live: Names, exits: Exits) -> Names:
        for statement in reversed(body):
            live = self._statement(statement, live, exits) | exits.on_raise
        return live

    def _statement(self, node: ast.stmt, live: Names, exits: Exits) -> Names:
        if isinstance(node, ast.Assign):
            return (live - _assigned_by(node.targets)) | read_in([node])
        if isinstance(node, ast.Break | ast.Continue):
            return exits.on_break if isinstance(node, ast.Break) else exits.on_continue
        if isinstance(node, ast.Return | ast.Raise):
            return read_in([node])
        if isinstance(node, ast.If):
            return self._block(node.body, live, exits) | self._block(node.orelse, live, exits) | read_in([node.test])
        if isinstance(node, ast.For | ast.While):
            return self._loop(node, live, exits)
        if isinstance(node, ast.With):  # which may swallow an exception
            return self._block(node.body, live, exits._replace(on_raise=exits.on_raise | live)) | read_in(node.items)
        if isinstance(node, ast.Match):
            arms = [self._block(case.body, live, exits) | read_in([case.pattern, case.guard]) for case in node.cases]
            return live.union(*arms, read_in([node.subject]))
        if isinstance(node, ast.Try | ast.TryStar):
            return self._try(node, live, exits)
        return live | read_in([node])

    def _loop(self, node: Loop, live: Names, exits: Exits) -> Names:
        ended = self._block(node.orelse, live, exits)
        header = ended | live | self.exposed(node) | exits.on_raise
        self._block(node.body, header, Exits(live, header, exits.on_raise))
        self.loops[node] = Surroundings(ended | live, exits.on_raise)
        return header | read_in([node.iter]) if isinstance(node, ast.For) else header

    def _try(self, node: ast.Try | ast.TryStar, live: Names, exits: Exits) -> Names:
        final = self._block(node.finalbody, live.union(*exits), exits) if node.finalbody else _NOTHING
        exits, live = exits._replace(on_raise=exits.on_raise | final), live | final
        handlers = [self._block(each.body, live, exits) | read_in([each.type]) for each in node.handlers]
        inner = exits._replace(on_raise=exits.on_raise.union(*handlers))
        return self._block(node.body, self._block(node.orelse, live, exits), inner)
