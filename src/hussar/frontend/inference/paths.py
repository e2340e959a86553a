"""Forks and joins of control flow during typing, with the environment that maps each local to its operand.

A fork that shows whether an optional is None narrows it: on each side, the locals that hold it hold its item or None
instead. Where sides meet that disagree, such a local holds the optional again.
"""

from __future__ import annotations

from hussar.frontend import typed
from hussar.frontend.site import Site, TypeInferrer
from hussar.frontend.syntax.liveness import Liveness, Meeting
from hussar.frontend.typed import Operand, Specialisation
from hussar.tuples import NamedTuple
from hussar.types.core import NONE, Constant, OptionalOf
from hussar.types.joins import UNBOUND

NO_VALUE = Operand(UNBOUND)
_DEAD_LOCALS_KEPT = 32


class Path(NamedTuple):
    """An edge that has no target yet. It owns its environment."""

    goto: typed.Goto
    env: dict[str, Operand]


class Paths(Site):
    def __init__(self, inferrer: TypeInferrer, target: Specialisation, node: typed.Node, liveness: Liveness) -> None:
        super().__init__(inferrer, target, node)
        self.liveness = liveness
        self.env: dict[str, Operand] = {}
        self._narrowed: dict[str, None] = {}  # the locals that ever were, in order
        self._origins: dict[Operand, Operand] = {}  # the optional that each was narrowed from

    def leave(self) -> Path:
        goto = typed.Goto(self.node)
        self.steps.append(goto)
        return Path(goto, self.env)

    def fork(self, operand: Operand) -> tuple[list[Path], list[Path]]:
        """Branch on the operand, and return the paths on which it is true and false. A constant has only one."""
        condition = self.truth(operand)
        if isinstance(condition.type, Constant):
            return ([self.leave()], []) if condition.type.value else ([], [self.leave()])
        yes, no = Path(typed.Goto(self.node), self.env), Path(typed.Goto(self.node), self.env.copy())
        if condition in self.presences:
            optional, sense = self.presences[condition]
            self._narrow(optional, self.item_of(optional), yes if sense else no)
            self._narrow(optional, Operand(NONE), no if sense else yes)
        elif isinstance(operand.type, OptionalOf):
            self._narrow(operand, self.item_of(operand), yes)
        self.steps.append(typed.Branch(self.node, condition, yes.goto, no.goto))
        return [yes], [no]

    def _narrow(self, optional: Operand, narrowed: Operand, path: Path) -> None:
        self._origins[narrowed] = optional
        for name in [name for name, operand in path.env.items() if operand is optional]:
            path.env[name] = narrowed
            self._narrowed[name] = None

    def _reconciled(self, paths: list[Path]) -> dict[str, Operand]:
        """Undo narrowing on which the paths disagree. Return the origins of the locals that all narrow alike."""
        alike = {}
        for name in self._narrowed:
            column = [path.env.get(name, NO_VALUE) for path in paths]
            origin, *others = {self._origins.get(x, x) for x in column}
            if others:  # it is assigned on the way, or dead
                continue
            if all(x.type == column[0].type for x in column):
                alike[name] = origin
            else:
                for path in paths:
                    path.env[name] = origin
        return alike

    def enter(self, paths: list[Path], meeting: Meeting | None = None) -> bool:
        """Go on where the paths meet, if there are any. By default they have forked within one expression."""
        if not paths:
            return False
        merged, dead, live = meeting or self.liveness.in_expression
        env = self.env = paths[0].env
        for name in dead:
            env.pop(name, None)
        if len(paths) == 1 and self.steps[-1] is paths[0].goto:
            self.steps.pop()
            return True
        params, columns = [], []
        alike = self._reconciled(paths)
        for name in dict.fromkeys([*merged, *alike]):
            column = [path.env.get(name, NO_VALUE) for path in paths]
            if column.count(column[0]) < len(column):
                env[name] = Operand(self.join([x.type for x in column], f"`{name}`" if name else "this expression"))
                params.append(env[name])
                columns.append(column)
                if name in alike:
                    self._origins[env[name]] = alike[name]
        label = typed.Label(params)
        self.steps.append(label)
        for n, (goto, _) in enumerate(paths):
            goto.target, goto.args = label, [column[n] for column in columns]
        if live >= 0 and len(env) > 2 * live.bit_count() + _DEAD_LOCALS_KEPT:  # every fork copies them
            self.env = {name: x for name, x in env.items() if self.liveness.bits[name] & live}
        return True
