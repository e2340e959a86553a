"""Compiles a function once more, and listens.

The stages of the compiler tell a watcher what they decide, where they decide it: `Site.note` in the front end and
`Function.note` after it. Each event is the name of a method here, or of one of the listeners. An ordinary compile has
no watcher. Listeners only read, so the code that is explained is the code that runs.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from time import perf_counter
from typing import Any, get_args

from hussar.codegen.assemble import assemble
from hussar.codegen.emit import mark_cold_blocks
from hussar.codegen.target import Target
from hussar.explain.checks import Checks
from hussar.explain.columns import Columns
from hussar.explain.loops import Loops
from hussar.explain.report import Place, Remark, Report, Topic
from hussar.explain.source import Source
from hussar.explain.variables import Variables
from hussar.explain.work import call_remarks, fusion_remarks
from hussar.frontend.program import Program
from hussar.frontend.typed import Specialisation, reachable_from
from hussar.ir import flow
from hussar.ir.function import Function


def record(optimised: Callable[..., Program], target: Target, times: bool) -> Report:
    if times:  # or they would include loading the compiler
        assemble(optimised().module, target, True)
    recorder = _Recorder()
    program = optimised(watcher=recorder.hear)
    recorder.hear("optimised", program, target)
    recorder.hear("assembled", assemble(program.module, target, True).listing)
    entry = recorder.functions[0]
    title = f"{entry.function.__name__}({', '.join(map(str, entry.types))})"
    remarks: dict[Place, list[Remark]] = {}
    for remark in sorted(dict.fromkeys(recorder.remarks), key=lambda each: get_args(Topic).index(each.topic)):
        remarks.setdefault(remark.place, []).append(remark)
    return Report(title, target.name, recorder.source.lines, remarks, recorder.rows, recorder.seconds if times else {})


class _Recorder:
    def __init__(self) -> None:
        self.variables = Variables()
        self.listeners: list[object] = [self, self.variables]
        self.seconds: dict[str, float] = {}
        self._spent = 0.0  # by the compiler itself, since the last stage ended
        self._resumed = perf_counter()

    def hear(self, event: str, *details: Any) -> None:
        self._spent += perf_counter() - self._resumed
        next(getattr(each, event) for each in self.listeners if hasattr(each, event))(*details)
        self._resumed = perf_counter()

    def _end(self, stage: str) -> None:
        self.seconds[stage], self._spent = self.seconds.get(stage, 0) + self._spent, 0

    def typed(self, entry: Specialisation) -> None:
        self._end("typing")
        callees = [each for each in reachable_from(entry) - {entry} if not each.library]
        self.functions = [entry, *sorted(callees, key=_in_source_order)]
        self.source = Source(self.functions)

    def translated(self, program: Program) -> None:
        self._end("translate")
        self.checks, self.columns = Checks(self.source, program.reasons), Columns(self.source)
        self.loops = Loops(self.source, self.checks.fallbacks)
        self.listeners += [self.checks, self.loops, self.columns]
        for function in program.module.values():
            function.watcher = self.hear
            self.columns.add("translate", function)

    def passed(self, function: Function, stage: str) -> None:
        self._end(stage)
        self.columns.add(stage, function)
        if stage == "inline":
            self.checks.inlined(function)

    def optimised(self, program: Program, target: Target) -> None:
        for function in program.module.values():
            function.watcher = self.hear
            flow.analyse(function)  # these two are also the first steps of `assemble`
            mark_cold_blocks(function)
            self.columns.add("optimised", function, always=True)
        found = chain(
            self.variables.remarks(self.functions),
            self.loops.remarks(program, target.vector_bytes > 0),
            fusion_remarks(self.source, program),
            call_remarks(self.source, program, self.functions),
            self.checks.remarks(program.module),
        )
        self.remarks = list(found)

    def timed(self, function: Function, stage: str) -> None:
        self._end(stage)

    def assembled(self, listing: str) -> None:
        self._end("emit")
        self.rows = self.columns.finish(listing)


def _in_source_order(each: Specialisation) -> tuple[str, int, str]:
    return each.function.__code__.co_filename, each.function.__code__.co_firstlineno, each.name
