"""The one error that compiling raises, and its warnings."""

from __future__ import annotations

import warnings
from types import CodeType, FunctionType

from hussar.tuples import NamedTuple


class Excerpt(NamedTuple):
    """A line of source and a span of it, in characters."""

    file: str
    function: str
    line: int
    text: str
    start: int = 0
    end: int = 0

    @staticmethod
    def at_start_of(code: CodeType) -> Excerpt:
        """Name a function's first line, without its text."""
        return Excerpt(code.co_filename, code.co_name, code.co_firstlineno, "")

    def __str__(self) -> str:
        heading = f'  File "{self.file}", line {self.line}, in {self.function}'
        shown = self.text.strip()
        if not shown:
            return heading
        indent = len(self.text) - len(self.text.lstrip())
        carets = " " * (self.start - indent) + "^" * (min(self.end, indent + len(shown)) - self.start)
        return f"{heading}\n    {shown.expandtabs(1)}\n    {carets}".rstrip()


class CompileError(Exception):
    """Hussar cannot compile this. `excerpts` has the place, then the calls that led there."""

    wants_constants = False  # whether the callers are to try again, with their int arguments as constants

    def __init__(self, problem: str, advice: str = "", excerpts: tuple[Excerpt, ...] = ()) -> None:
        super().__init__(problem)
        self.problem = problem
        self.advice = advice
        self.excerpts = excerpts
        self.others: list[CompileError] = []  # of further lines of the same function

    def __str__(self) -> str:
        lines = [self.problem, *map(str, self.excerpts[:1]), self.advice]
        if len(self.excerpts) > 1:
            lines += ["Called from:", *map(str, self.excerpts[1:])]
        if self.others:
            lines += ["Also refused:", *[f"  line {each.excerpts[-1].line}: {each.problem}" for each in self.others]]
        return "\n".join(filter(None, lines))


class WrapWarning(RuntimeWarning):
    """A total has a narrow integer type that its author may not have meant."""


class ParallelWarning(RuntimeWarning):
    """A loop over `prange` runs on one thread, because its iterations share an element or a stream."""


class PerformanceWarning(RuntimeWarning):
    """A loop or a function leaves much of its work to CPython, and so runs at about CPython's speed."""

    @classmethod
    def issue(cls, function: FunctionType, line: int, subject: str, obstacle: Exception) -> None:
        """Warn at a line of the function, with the obstacle's own line and its cure."""
        problem, file = getattr(obstacle, "problem", str(obstacle)), function.__code__.co_filename
        places = [each for each in getattr(obstacle, "excerpts", ()) if each.file == file and each.text]
        where = f" (line {places[0].line}: {places[0].text.strip()})" if places else ""
        advice = getattr(obstacle, "advice", "") if places[:1] == list(getattr(obstacle, "excerpts", ())[:1]) else ""
        message = f"{subject} runs in CPython: {problem}{where}. {advice}".strip()
        warnings.warn_explicit(message, cls, file, line, function.__module__ or "")
