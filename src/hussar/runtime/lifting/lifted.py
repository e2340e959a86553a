"""A loop of a function without static types, which decides each time that it starts whether to run as typed code.

It does if it can be typed for the values at hand, and is long enough to pay for the call and for copying the containers
that it is given. A `for` loop tells its length beforehand. A `while` loop runs where it is until it has taken about as
long as those would, and goes on as typed code from there. A loop that keeps declining is asked less and less often.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import cached_property
from types import CellType

from hussar.errors import PerformanceWarning
from hussar.runtime.lifting.liveness import Loop
from hussar.runtime.lifting.native_loop import Host, NativeLoop
from hussar.runtime.lifting.regions import Outcome, Region, exit_tests
from hussar.runtime.lifting.work import USUAL_TRIPS, Work

# Work is counted in simple interpreted statements, of some 50 ns each.
_WORK_TO_CALL = 300
_WORK_TO_COMPILE = 4000
_GAIN_OVER_DYNAMIC = 0.06  # the share of its work that a loop without arrays saves as typed code
_LEAST_PLAIN_WORK = 20_000  # with which that pays for the call
_LONGEST_WAIT = 1 << 12
_MOST_DECLINED = 30  # starts of a loop in dynamic code


class LiftedLoop:
    """`wait` is how often a `for` loop is to start, or a `while` loop to iterate, before it asks.

    It never asks once its cell `is_open` is false. In dynamic code that comes soon for a loop without arrays, or one
    that has only declined, since typed code would gain it little and the question would cost it much.
    """

    __slots__ = ("__dict__", "wait")
    wait: int

    def __init__(self, host: Host, region: Region) -> None:
        self.host, self.region, self.line = host, region, region.node.lineno
        self.native = NativeLoop(host, region)
        self.is_open = CellType(True)
        self.obstacle: Exception | None = None
        self.has_run = False  # as typed code
        inside = [each for statement in region.node.body for each in ast.walk(statement)]
        self.is_innermost = not any(isinstance(each, Loop) for each in inside)
        inner = sum(isinstance(each, Loop | ast.comprehension) or self._calls_users(each) for each in inside)
        repeats = inner > (".once" in region.assigned)  # a lifted comprehension is the loop itself
        self._weight = sum(isinstance(each, ast.stmt) for each in inside) * (USUAL_TRIPS if repeats else 1)
        self._least_work = _WORK_TO_CALL if repeats else _WORK_TO_COMPILE
        self._work_declined = self._backoff = self._declined = 0
        called = {getattr(each.func, "id", "") for each in inside if isinstance(each, ast.Call)}
        self._ends_early = bool(exit_tests(region.node) or (".once" in region.assigned and called & {"any", "all"}))
        self._reset()

    @cached_property
    def _work(self) -> Work:
        """The work of an iteration, more closely than `_weight` has it."""
        return Work(self.region.node.body, self._calls_users)

    def _calls_users(self, node: ast.AST) -> bool:
        name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
        return name in self.host.function.__globals__ or name in self.region.inputs

    def start(self, *inputs: object) -> Outcome | None:
        """Run a whole `for` loop as typed code, or return None."""
        work = self.region.trips(inputs) * self._weight
        if work < _WORK_TO_CALL or work + self._work_declined < self._least_work:
            self._work_declined += work * (self._backoff + 1)
            return self._decline(inputs)
        return self._run(inputs, min(work, _WORK_TO_CALL) if self._ends_early else work)  # it may end before a copy has

    def resume(self, trips: int, *inputs: object) -> Outcome | None:
        """Run the rest of a `while` loop, or return None. It is taken to go on for as long as it has run."""
        return self._run(inputs, (trips + 1) * self._weight)

    def _values(self, inputs: Sequence[object]) -> dict[str, object]:
        return dict(zip(self.region.inputs, inputs, strict=True))

    def _decline(self, inputs: Sequence[object]) -> Outcome | None:
        self._declined += 1
        if self.host.is_dynamic and not self.has_run:
            is_hopeless = self.host.needs_arrays and not self.native.has_arrays(self._values(inputs))
            if self.obstacle or self._declined > _MOST_DECLINED or is_hopeless:
                self.is_open.cell_contents = False
        elif isinstance(self.region.node, ast.For):
            self._backoff = min(2 * self._backoff + 1, _LONGEST_WAIT)
            self.wait = self._backoff - 1
        else:
            self.wait = min(2 * self.wait + 1, _LONGEST_WAIT)
        return None

    def _reset(self) -> None:
        self._backoff = 0
        is_prompt = isinstance(self.region.node, ast.For) or (self.host.is_dynamic and not self.has_run)
        self.wait = 0 if is_prompt else self._least_work // self._weight

    def _run(self, inputs: Sequence[object], budget: float) -> Outcome | None:
        values, native = self._values(inputs), self.native
        is_plain = self.host.is_dynamic and not native.has_arrays(values)
        if (is_plain and self.host.needs_arrays) or native.waits_for_flag(values):
            return self._decline(inputs)
        if is_plain:
            work = budget / self._weight * self._work.given(values)
            if work < _LEAST_PLAIN_WORK:
                return self._decline(inputs)
            # A `while` loop may be waiting for another thread to change a container, so it takes no copy.
            budget = work * _GAIN_OVER_DYNAMIC if isinstance(self.region.node, ast.For) else 0
        if outcome := native.run(values, budget):
            self._least_work, self.has_run = _WORK_TO_CALL, True
            self._reset()
            return outcome
        if native.obstacle and not self.obstacle:
            self.obstacle = native.obstacle
            if self.is_innermost and not self.host.is_dynamic:
                PerformanceWarning.issue(self.host.function, self.line, "this loop", native.obstacle)
        return self._decline(inputs)
