"""A loop of an interpreted function, which decides each time that it starts whether to run as native code.

It does if it can be compiled for the values at hand, and is long enough to pay for the call and for copying the
containers that it is given. A `for` loop tells its length beforehand. A `while` loop is interpreted until it has taken
about as long as those would, and goes on natively from there. A loop that keeps declining is asked less and less often.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from hussar.errors import CompileError, PerformanceWarning
from hussar.frontend.options import Options
from hussar.frontend.reads import MISSING
from hussar.runtime.lifting import paths
from hussar.runtime.lifting.liveness import Loop
from hussar.runtime.lifting.outline import outline
from hussar.runtime.lifting.paths import CONTAINERS, Path, Step

# Work is counted in simple interpreted statements, of some 50 ns each.
_WORK_TO_CALL = 150
_WORK_TO_COMPILE = 4000
_COPIED_PER_WORK = 4  # items
_INNER_TRIPS = 30  # assumed of a loop inside this one, or of a function that it calls
_MOST_KERNELS = 12
_LONGEST_WAIT = 1 << 12
_ANY_LITERAL = (math.inf, -math.inf)

Outcome = tuple[tuple[object] | None, bool, BaseException | None, tuple[tuple[object] | None, ...]]
Decorate = Callable[[FunctionType, Options, Callable[[Exception], None]], Any]  # see `LiftedLoop`


class Region(NamedTuple):
    """What the syntax says of a loop."""

    node: Loop  # whose iterable has only variables left in it
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    globals: frozenset[str]
    assigned: frozenset[str]
    literals: dict[str, list[object]]  # that the function assigns to each variable
    catches: bool  # whether an output can be seen after an exception
    in_with: bool
    trips: Callable[[Sequence[object]], int]  # of a `for` loop, from its inputs


class _Plan(NamedTuple):
    """How the loop is outlined. The `variables` are paths, or the names of globals."""

    constants: tuple[tuple[str, type, object], ...]
    variables: tuple[Path, ...]
    stored: tuple[Path, ...]
    dropped: frozenset[str]  # inputs that are only the roots of those


class LiftedLoop:
    """`decorate` makes a dispatcher that returns None where it cannot compile, after telling its third argument why."""

    __slots__ = ("__dict__", "wait")

    def __init__(self, outer: FunctionType, lines: list[str], options: Options, region: Region, decorate: Decorate):
        self.outer, self.region = outer, region
        self.wait = 0  # how many times the loop is to start before it is asked again
        self.obstacle: Exception | None = None
        self.dispatchers: dict[_Plan, Any] = {}
        self._lines, self._options, self._decorate = lines, options, decorate
        inside = [each for statement in region.node.body for each in ast.walk(statement)]
        self.is_innermost = not any(isinstance(each, Loop) for each in inside)
        repeats = any(isinstance(each, Loop | ast.comprehension) or self._calls_users(each) for each in inside)
        statements = sum(isinstance(each, ast.stmt) for each in inside)
        self._weight = statements * (_INNER_TRIPS if repeats else 1)
        self._least_work = _WORK_TO_CALL if repeats else _WORK_TO_COMPILE
        self._backoff = self._work_declined = 0
        found = list(
            paths.paths_in([each for each in ast.iter_child_nodes(region.node) if each not in region.node.orelse])
        )
        self._paths = list(dict.fromkeys(path for path, _ in found if path.root not in region.assigned))
        self._stored = {path for path, is_stored in found if is_stored}

    def _calls_users(self, node: ast.AST) -> bool:
        name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
        return name in self.outer.__globals__ or name in self.region.inputs

    def schedule(self, *inputs: object) -> Iterator[bool]:
        """Tell for each iteration of a `while` loop whether to try `resume` before it."""
        work = self._least_work + sum(map(paths.size_of, inputs)) // _COPIED_PER_WORK
        return chain(repeat(False, max(work // self._weight, 1)), [True], repeat(False))

    def start(self, *inputs: object) -> Outcome | None:
        """Run a whole `for` loop natively, or return None."""
        work = self.region.trips(inputs) * self._weight
        if work < _WORK_TO_CALL or work + self._work_declined < self._least_work:
            self._work_declined += work * (self._backoff + 1)
            return self._decline()
        return self._run(inputs, work)

    def resume(self, *inputs: object) -> Outcome | None:
        """Run the rest of a `while` loop natively, or return None."""
        return self._run(inputs, math.inf)

    def _decline(self) -> Outcome | None:
        self.wait = self._backoff = min(2 * self._backoff + 1, _LONGEST_WAIT)
        self.wait -= 1
        return None

    def _run(self, inputs: Sequence[object], work: float) -> Outcome | None:
        values = dict(zip(self.region.inputs, inputs, strict=True))
        if self.region.in_with and not set(np.geterr().values()) <= {"ignore", "warn"}:
            return self._decline()
        found, places = self._followed(values)
        if places is None:
            return self._decline()
        plan = self._plan(values, found)
        fixed = {name for name, *_ in plan.constants} | plan.dropped
        arguments = [*[value for name, value in values.items() if name not in fixed], *found.values()]
        if sum(map(paths.size_of, arguments)) > work * _COPIED_PER_WORK or _may_alias(arguments, places):
            return self._decline()
        dispatcher = self._dispatcher(plan, fixed)
        outcome: Outcome | None = dispatcher and dispatcher(*arguments)
        if outcome is None:
            return self._decline()
        self.wait = self._backoff = 0
        self._least_work = _WORK_TO_CALL
        for path, value in zip(plan.stored, outcome[3][len(self.region.outputs) :], strict=True):
            assert value
            paths.store(*places[path], *value)
        return outcome

    def _followed(self, values: dict[str, object]) -> tuple[dict[Path, object], dict[Path, tuple[Any, Step]] | None]:
        """Follow each path as far as it leads through holders. Return the values, and the place of each."""
        found: dict[Path, object] = {}
        places: dict[Path, tuple[Any, Step]] = {}
        whole = {path.root for path in self._paths if not path.steps}
        for root, steps in self._paths:
            is_global = root in self.region.globals
            value, count = self.outer.__globals__.get(root) if is_global else values.get(root), 0
            while root not in whole and count < len(steps) and paths.is_holder(value):
                if (inner := paths.follow(value, steps[count])) is MISSING:
                    break
                count += 1
                places[Path(root, steps[:count])], value = (value, steps[count - 1]), inner
            if count or (is_global and type(value) in CONTAINERS):
                found[Path(root, steps[:count])] = value
        stored = [places[path] for path in self._stored if path in places]
        spots = [(id(holder), step) for holder, step in places.values()]
        is_sound = all(
            paths.can_store(holder, step) and spots.count((id(holder), step)) == 1 for holder, step in stored
        )
        is_sound &= all(path in found for path in self._stored if path in places)
        is_sound &= not any(Path(root, steps[:n]) in found for root, steps in found for n in range(len(steps)))
        return found, places if is_sound else None

    def _plan(self, values: dict[str, object], found: dict[Path, object]) -> _Plan:
        """A total that still has its first value starts as a constant, and so can take the type of its terms."""
        constants = []
        for name in sorted(self.region.assigned & values.keys()):
            value = values[name]
            known = [*self.region.literals.get(name, ()), *_ANY_LITERAL]
            if type(value) in (bool, int, float) and repr(value) in map(repr, known):
                constants.append((name, type(value), value))
        used = {
            path.root
            for path in self._paths
            if not any(Path(path.root, path.steps[:n]) in found for n in range(1, len(path.steps) + 1))
        }
        dropped = frozenset({path.root for path in found} & values.keys() - used)
        return _Plan(tuple(constants), tuple(found), tuple([path for path in found if path in self._stored]), dropped)

    def _dispatcher(self, plan: _Plan, fixed: set[str]) -> Any:
        if sum(len(each.signatures) or 1 for each in self.dispatchers.values()) >= _MOST_KERNELS:
            self._refused(CompileError(f"it has met over {_MOST_KERNELS} combinations of types and functions"))
            return None
        if plan not in self.dispatchers:
            region, constants = self.region, {name: value for name, _, value in plan.constants}
            parameters = [*[name for name in region.inputs if name not in fixed], *map(str, plan.variables)]
            outputs, catches = [*region.outputs, *map(str, plan.stored)], region.catches or bool(plan.stored)
            function = outline(
                self.outer, self._lines, region.node, parameters, constants, plan.variables, outputs, catches
            )
            self.dispatchers[plan] = self._decorate(function, self._options, self._refused)
        return self.dispatchers[plan]

    def _refused(self, obstacle: Exception) -> None:
        is_first, self.obstacle = self.obstacle is None, obstacle
        if is_first and self.is_innermost:
            PerformanceWarning.issue(self.outer, self.region.node.lineno, "this loop", obstacle)


def _may_alias(arguments: Sequence[object], places: dict[Path, tuple[Any, Step]]) -> bool:
    """Whether native code might be given a dict that a path leads through."""
    holders = [holder if type(holder) is dict else getattr(holder, "__dict__", None) for holder, _ in places.values()]
    for argument in filter(paths.holds_dicts, arguments):
        is_flat = type(argument) is dict and not any(map(paths.holds_dicts, list(argument.values())[:1]))
        if any(holder is argument or (type(holder) is dict and not is_flat) for holder in holders):
            return True
    return False
