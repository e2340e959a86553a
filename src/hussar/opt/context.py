"""What a pass may consult besides the code that it changes."""

from __future__ import annotations

from hussar.ir.function import Function, Module, Value
from hussar.opt.analysis.intervals import Interval
from hussar.opt.analysis.propagate import propagate
from hussar.opt.machine import Machine
from hussar.opt.polls import Polling


class Context:
    """The target, the options and the cached analyses of one run of the pipeline."""

    def __init__(self, machine: Machine, polling: Polling | None = None, pool: str | None = None) -> None:
        self.machine = machine
        self.polling = polling
        self.pool = pool  # the symbol of the routine that runs a `parallel_for` on several threads
        self.module: Module = {}  # all functions, once they are inlined
        self._intervals: dict[Function, dict[Value, Interval]] = {}

    def intervals(self, function: Function) -> dict[Value, Interval]:
        """Return the interval of each integer where it is defined. A value that is left out may be anything."""
        if function not in self._intervals:
            self._intervals[function] = propagate(function)
        return self._intervals[function]

    def set_intervals(self, function: Function, intervals: dict[Value, Interval]) -> None:
        self._intervals[function] = intervals

    def invalidate(self, function: Function) -> None:
        """Forget the analyses of a function that has changed."""
        self._intervals.pop(function, None)
