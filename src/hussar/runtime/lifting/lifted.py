"""A loop of an interpreted function, which decides each time that it starts whether to run as native code.

It does if it can be compiled for the values at hand, and is long enough to pay for the call and for copying the
containers that it is given. A `for` loop tells its length beforehand. A `while` loop is interpreted until it has taken
about as long as those would, and goes on natively from there. A loop that keeps declining is asked less and less often.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Sequence

from hussar.errors import CompileError, PerformanceWarning
from hussar.runtime.lifting import paths, side_exits
from hussar.runtime.lifting.liveness import Loop, read_in
from hussar.runtime.lifting.native_loop import Host, NativeLoop
from hussar.runtime.lifting.outline import function_of
from hussar.runtime.lifting.regions import Outcome, Region, exit_tests
from hussar.runtime.lifting.side_exits import COUNT, EXIT, FIRST, POLL, POSITION, Block

# Work is counted in simple interpreted statements, of some 50 ns each.
_WORK_TO_CALL = 300
_WORK_TO_COMPILE = 4000
_INNER_TRIPS = 30  # assumed of a loop inside this one, or of a function that it calls
_FREE_EXITS = 100  # before their cost is judged
_LONGEST_WAIT = 1 << 12


class LiftedLoop:
    """`wait` is how often a `for` loop is to start, or a `while` loop to iterate, before it asks.

    `cold` has the blocks at which the native loop leaves to CPython, each with what stood in the way.
    """

    __slots__ = ("__dict__", "wait")
    wait: int

    def __init__(self, host: Host, region: Region) -> None:
        self.host, self.region = host, region
        self.native = self._whole = NativeLoop(host, region)
        self.cold: dict[Block, Exception] = {}
        self.obstacle: Exception | None = None
        self.has_run = False  # natively
        inside = [each for statement in region.node.body for each in ast.walk(statement)]
        self.is_innermost = not any(isinstance(each, Loop) for each in inside)
        inner = sum(isinstance(each, Loop | ast.comprehension) or self._calls_users(each) for each in inside)
        repeats = inner > (".once" in region.assigned)  # a lifted comprehension is the loop itself
        self._weight = sum(isinstance(each, ast.stmt) for each in inside) * (_INNER_TRIPS if repeats else 1)
        self._least_work = _WORK_TO_CALL if repeats else _WORK_TO_COMPILE
        self._work_declined = self._backoff = 0
        self._exits_pay = "super" not in read_in([region.node])
        self._ends_early = bool(exit_tests(region.node))
        self._is_quantifier = ".once" in region.assigned and bool(read_in(region.node.body) & {"any", "all"})
        self._keeps_lengths = side_exits.keeps_lengths(region.node)
        self._continuations: dict[object, Callable[..., object]] = {}
        self._reset()

    def _calls_users(self, node: ast.AST) -> bool:
        name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
        return name in self.host.function.__globals__ or name in self.region.inputs

    def start(self, *inputs: object) -> Outcome | None:
        """Run a whole `for` loop, natively as far as that goes, or return None."""
        trips = self.region.trips(inputs)
        work = trips * self._weight
        if self._is_quantifier and self._whole.copy_work(dict(zip(self.region.inputs, inputs, strict=True))):
            return self._decline()  # `any` and `all` may well be done before a copy is
        if work < _WORK_TO_CALL or work + self._work_declined < self._least_work:
            self._work_declined += work * (self._backoff + 1)
            return self._decline()
        return self._run(inputs, trips)

    def resume(self, trips: int, *inputs: object) -> Outcome | None:
        """Run the rest of a `while` loop, or return None. It is taken to go on for as long as it has run."""
        return self._run(inputs, trips + 1)

    def _decline(self) -> Outcome | None:
        if isinstance(self.region.node, ast.For):
            self._backoff = min(2 * self._backoff + 1, _LONGEST_WAIT)
            self.wait = self._backoff - 1
        elif self.obstacle:
            self.wait = min(2 * self.wait + 1, _LONGEST_WAIT)
        return None

    def _reset(self) -> None:
        self._backoff = 0
        self.wait = 0 if isinstance(self.region.node, ast.For) else self._least_work // self._weight

    def _run(self, inputs: Sequence[object], trips: int) -> Outcome | None:
        values = dict(zip(self.region.inputs, inputs, strict=True)) | {FIRST: 0, COUNT: trips, POSITION: -1}
        node, budget = self.region.node, trips * self._weight
        can_restart = isinstance(node, ast.While) or side_exits.can_count(node.iter, values, self._keeps_lengths)
        may_leave = can_restart and self._exits_pay and not self.region.is_volatile
        if self._ends_early and POLL not in self.cold and self._whole.waits_for_flag(values):
            self._leave_at([POLL], CompileError("it looks now and then whether its flag has been set"))
        if (
            self._ends_early
            and isinstance(node, ast.For)
            and (work := self._whole.copy_work(values)) > _WORK_TO_COMPILE
        ):
            return self._search(values, int(work) // self._weight) if may_leave and work < budget else self._decline()
        return self._enter(values, budget, may_leave) or self._decline()

    def _enter(self, values: dict[str, object], budget: float, may_leave: bool) -> Outcome | None:
        while True:
            native, cold = self.native, list(self.cold)
            if native is not self._whole and not may_leave:
                return None
            if outcome := native.run(values, budget):
                break
            if not (may_leave and self._add_exits(native)):
                self._note(native.obstacle)
                return None
        self._least_work, self.has_run = _WORK_TO_CALL, True
        self._reset()
        return outcome if native is self._whole else self._finish(native, cold, values, outcome)

    def _search(self, values: dict[str, object], first: int) -> Outcome:
        """Run a loop that may end early in CPython, until it has taken as long as its copies would."""
        count, values[COUNT] = values[COUNT], first
        outcome = self._continue(None, values)
        if outcome[1]:
            values |= {FIRST: first, COUNT: count}
            if self.native is self._whole:
                self._leave_at([], None)
            if rest := self._enter(values, math.inf, may_leave=True):
                return rest
            outcome = self._continue(None, values)
        self._decline()
        return self._with_outputs(outcome, values)

    def _with_outputs(self, outcome: Outcome, values: dict[str, object]) -> Outcome:
        return (*outcome[:3], tuple([(values[name],) if name in values else None for name in self.region.outputs]))

    def _leave_at(self, blocks: Sequence[Block], obstacle: Exception | None) -> None:
        self.cold = self.cold | dict.fromkeys(blocks, obstacle or Exception())
        self.native = NativeLoop(self.host, side_exits.hot_part(self.region, list(self.cold)))

    def _note(self, obstacle: Exception | None) -> None:
        if obstacle and not self.obstacle:
            self.obstacle = obstacle
            if self.is_innermost:
                PerformanceWarning.issue(self.host.function, self.region.node.lineno, "this loop", obstacle)

    def _add_exits(self, native: NativeLoop) -> bool:
        """Make cold the blocks that the last refusal was about. Return whether there are any, and they hold it all."""
        if native.culprits:
            uses = [node for path, node in paths.paths_in([native.region.node]) if path in native.culprits]
            positions = [(node.lineno, node.col_offset) for node in uses]
        else:
            excerpts = getattr(native.obstacle, "excerpts", ())[-1:]
            positions = [(each.line, len(each.text[: each.start].encode())) for each in excerpts]
        blocks = [side_exits.innermost_block(self.region.node, *position) for position in positions]
        new = [block for block in blocks if block and block not in self.cold]
        if not native.obstacle or not new or None in blocks:
            return False
        self._leave_at(new, native.obstacle)
        return True

    def _finish(self, native: NativeLoop, cold: list[Block], values: dict[str, object], outcome: Outcome) -> Outcome:
        """Alternate between CPython and the native loop, which has run once, until the loop ends."""
        exits = 0
        while True:
            values |= {name: value[0] for name, value in zip(native.region.outputs, outcome[3], strict=True) if value}
            number = values.pop(EXIT, None)
            if not isinstance(number, int):
                break
            values[FIRST] = done = values[POSITION] + 1  # type: ignore[operator]
            outcome = self._continue(cold[number], values)
            if not outcome[1]:
                break
            exits += 1
            pays = exits < _FREE_EXITS + done * self._weight // _WORK_TO_CALL
            following = native.run(values, self._budget(exits, done)) if pays else None
            if following is None:
                self._exits_pay = False
                why = getattr(self.cold[cold[number]], "problem", "")
                self._note(native.obstacle or CompileError(f"a branch that is often taken needs CPython: {why}"))
                outcome = self._continue(None, values)
                break
            outcome = following
        return self._with_outputs(outcome, values)

    def _budget(self, exits: int, iterations: int) -> float:
        """Bound the work of the copies for one more start, by the mean work between two exits so far."""
        return math.inf if exits < 3 else iterations * self._weight / exits + _WORK_TO_CALL

    def _continue(self, block: Block | None, values: dict[str, object]) -> Outcome:
        key = (block, *values)
        if key not in self._continuations:
            node = side_exits.continuation(self.region, self.host.function.__code__.co_name, block, list(values))
            self._continuations[key] = self.host.interpret(function_of(node, *self.host[:2]))
        return side_exits.run_continuation(self._continuations[key], values)
