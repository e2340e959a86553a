"""The sizes beyond which a function is refused at once, where compiling it might take minutes or all memory."""

from __future__ import annotations

from types import CodeType

from hussar.errors import CompileError, Excerpt

MAX_LINES = 50_000  # that hold code, in one function


def check_lines(code: CodeType) -> None:
    if len({line for _, _, line in code.co_lines() if line}) > MAX_LINES:
        place = Excerpt.at_start_of(code)
        advice = "Use loops over arrays of data in place of repeated statements."
        raise CompileError(f"{code.co_name} has more than {MAX_LINES:,} lines of code", advice, (place,))
