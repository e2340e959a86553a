"""Runs one loop as native code on the values of its variables, compiling it for them if need be."""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Callable, Collection, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from hussar.errors import CompileError
from hussar.frontend.reads import MISSING
from hussar.runtime.lifting import paths
from hussar.runtime.lifting.outline import outline
from hussar.runtime.lifting.paths import CONTAINERS, Path, Step
from hussar.runtime.lifting.regions import PART, Outcome, Region, bound_in, exit_tests, only_tested
from hussar.runtime.lifting.saving import call_saving
from hussar.tuples import NamedTuple

_MOST_KERNELS = 12
_BYTES_SAVED = 16  # for each statement that the loop is expected to run
_ADVICE = (
    "Give the loop numbers, arrays, strings and plain containers, or attributes that hold those and exist already."
)
_ANY_LITERAL = (math.inf, -math.inf)
_ABOUT_ARGUMENT = re.compile(r"argument `(.*?)` of .*?\(\): ")


class Host(NamedTuple):
    """The function that a loop is in, and what its loops need of the layers above.

    `decorate` makes a dispatcher that returns None where it cannot compile, after telling its second argument why.
    `is_dynamic` tells whether the function runs as dynamic code, and not in CPython. If it `needs_arrays`, a loop
    without any is left to that.
    """

    function: Any  # a FunctionType, which mypy would take for a method
    lines: list[str]
    decorate: Callable[[FunctionType, Callable[[Exception], None]], Any]
    is_dynamic: bool
    needs_arrays: bool


class _Plan(NamedTuple):
    """How the loop is outlined. The `variables` are paths, or the names of globals."""

    constants: tuple[tuple[str, type, object], ...]
    variables: tuple[Path, ...]
    stored: tuple[Path, ...]
    dropped: frozenset[str]  # inputs that are only the roots of those


class NativeLoop:
    """`obstacle` tells why the last run was refused."""

    def __init__(self, host: Host, region: Region) -> None:
        self.host, self.region = host, region
        self.obstacle: Exception | None = None
        self._written: dict[object, frozenset[int]] = {}
        self.dispatchers: dict[_Plan, Any] = {}
        found = list(paths.paths_in([x for x in ast.iter_child_nodes(region.node) if x not in region.node.orelse]))
        inner = [each for each in ast.walk(region.node) if isinstance(each, ast.comprehension | ast.arguments)]
        hidden = region.assigned | bound_in([getattr(each, "target", each) for each in inner])
        self._paths = list(dict.fromkeys(path for path, _ in found if path.root not in hidden))
        self._stored = {path for path, node in found if not isinstance(node.ctx, ast.Load)}
        self._exit_paths = [path for path, _ in paths.paths_in(exit_tests(region.node))]
        self._only_tested = only_tested(region.node)

    def run(self, values: dict[str, object], budget: float) -> Outcome | None:
        """Run the loop to its end, or return None with nothing changed. Copies may take the `budget` of work."""
        if self.region.in_with and not set(np.geterr().values()) <= {"ignore", "warn"}:
            return None
        found, places = self._followed(values)
        if places is None:
            return None
        plan = self._plan(values, found)
        fixed = {name for name, *_ in plan.constants} | plan.dropped
        arguments = [*[value for name, value in values.items() if name not in fixed], *found.values()]
        if sum(map(paths.work_to_copy, arguments)) > budget or _may_alias(arguments, places):
            return None
        dispatcher = self._dispatcher(plan, fixed)
        if not dispatcher:
            return None
        saved = self._to_save(dispatcher, [name for name in values if name not in fixed], arguments, budget)
        try:
            outcome: Outcome | None = call_saving(dispatcher, arguments, saved)
        except BaseException as error:  # which the loop's own function is to raise, without the frames between
            trace = error.__traceback__
            trace = trace and trace.tb_next and trace.tb_next.tb_next
            return None, False, error.with_traceback(trace), (None,) * len(self.region.outputs)
        if outcome is None:
            return None
        count = len(self.region.outputs)
        for path, value in zip(plan.stored, outcome[3][count:], strict=True):
            assert value
            if not _is_same(value[0], found[path]):  # so that another thread's store stays
                paths.store(*places[path], *value)
        return (*outcome[:3], outcome[3][:count])

    def _to_save(self, dispatcher: Any, names: list[str], arguments: list[Any], budget: float) -> Collection[int]:
        """List the arguments that it may write and then overflow, if they are the function's own and cheap to copy."""
        own = {n for n, name in enumerate(names) if name in self.region.own_arrays and type(arguments[n]) is np.ndarray}
        if not own:
            return ()
        key = dispatcher, *[each.dtype if type(each) is np.ndarray else type(each) for each in arguments]
        if key not in self._written:
            self._written[key] = dispatcher.written_before_departing(arguments)
        written = self._written[key]
        return written if written <= own and sum(arguments[n].nbytes for n in written) <= budget * _BYTES_SAVED else ()

    def has_arrays(self, values: dict[str, object]) -> bool:
        """Whether the loop is given an array, or names NumPy."""
        named = [self.host.function.__globals__.get(name) for name in self.region.globals]
        given = [*values.values(), *self._followed(values)[0].values(), *named]
        return any(value is np or type(value) in (np.ndarray, np.ufunc) for value in given)

    def waits_for_flag(self, values: dict[str, object]) -> bool:
        """Whether a flag that it only reads may end the loop. Another thread, or a signal's handler, may set that."""
        found = self._followed(values)[0]
        for path in self._exit_paths:
            is_global = path.root in self.region.globals and not path.steps
            value = self.host.function.__globals__.get(path.root, 0) if is_global else found.get(path, 0)
            if path not in self._stored and (value is None or type(value) is bool):
                return True
        scope = self.host.function.__globals__
        tested = [scope.get(x) if x in self.region.globals else values.get(x) for x in self._only_tested]
        return any(type(value) in CONTAINERS for value in tested)

    def _followed(self, values: dict[str, object]) -> tuple[dict[Path, object], dict[Path, tuple[Any, Step]] | None]:
        """Follow each path as far as it leads through holders. Return the values, and the place of each."""
        found: dict[Path, object] = {}
        places: dict[Path, tuple[Any, Step]] = {}
        whole = {path.root for path in self._paths if not path.steps}
        for root, steps in self._paths:
            is_global = root in self.region.globals
            value, count = self.host.function.__globals__.get(root) if is_global else values.get(root), 0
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
        used = {path.root for path in self._paths if _variable_of(path, found) not in found}
        dropped = frozenset({path.root for path in found} & values.keys() - used)
        return _Plan(tuple(constants), tuple(found), tuple([path for path in found if path in self._stored]), dropped)

    def _dispatcher(self, plan: _Plan, fixed: set[str]) -> Any:
        if sum(len(each.signatures) or 1 for each in self.dispatchers.values()) > _MOST_KERNELS:
            self._refused(CompileError(f"it has met over {_MOST_KERNELS} combinations of types and functions"))
            return None
        if plan not in self.dispatchers:
            region, constants = self.region, {name: value for name, _, value in plan.constants}
            parameters = [*[name for name in region.inputs if name not in fixed], *map(str, plan.variables)]
            outputs, catches = [*region.outputs, *map(str, plan.stored)], region.catches or bool(plan.stored)
            place = *self.host[:2], region.function, region.node
            function = outline(*place, parameters, constants, plan.variables, outputs, catches)
            self.dispatchers[plan] = self.host.decorate(function, self._refused)
        return self.dispatchers[plan]

    def _refused(self, obstacle: Exception) -> None:
        """Keep the obstacle, in words that name what the user wrote."""
        self.obstacle = obstacle
        if about := _ABOUT_ARGUMENT.match(problem := getattr(obstacle, "problem", str(obstacle))):
            subject = "what it iterates over" if about[1].startswith(PART) else f"`{about[1]}`"
            self.obstacle = CompileError(f"of {subject}, {problem[about.end() :]}", _ADVICE)


def _is_same(new: object, old: object) -> bool:
    return new is old or (type(new) is type(old) and isinstance(new, int | float | str) and repr(new) == repr(old))


def _variable_of(path: Path, variables: Collection[Path]) -> Path:
    """Find the variable that a path starts with: a prefix that was followed, or else its root."""
    prefixes = [Path(path.root, path.steps[:n]) for n in range(len(path.steps) + 1)]
    return next((prefix for prefix in prefixes if prefix in variables), prefixes[0])


def _may_alias(arguments: Sequence[object], places: dict[Path, tuple[Any, Step]]) -> bool:
    """Whether native code might be given a dict that a path leads through."""
    holders = [holder if type(holder) is dict else getattr(holder, "__dict__", None) for holder, _ in places.values()]
    for argument in filter(paths.holds_dicts, arguments):
        is_flat = type(argument) is dict and not any(map(paths.holds_dicts, list(argument.values())[:1]))
        if any(holder is argument or (type(holder) is dict and not is_flat) for holder in holders):
            return True
    return False
