"""The sizes beyond which a function is refused at once, where compiling it might take minutes or all memory."""

from __future__ import annotations

from types import CodeType

from hussar.frontend.errors import CompileError, Excerpt

MAX_LINES = 50_000  # that hold code, in one function
MAX_TUPLE_ITEMS = 10_000  # nested ones included
MAX_TUPLE_DEPTH = 64  # types are walked by recursion


def check_lines(code: CodeType) -> None:
    if len({line for _, _, line in code.co_lines() if line}) > MAX_LINES:
        place = Excerpt(code.co_filename, code.co_name, code.co_firstlineno, "")
        advice = "Use loops over arrays of data in place of repeated statements."
        raise CompileError(f"{code.co_name} has more than {MAX_LINES:,} lines of code", advice, (place,))


def check_tuple(items: int, depth: int = 0) -> None:
    if items > MAX_TUPLE_ITEMS:
        raise CompileError(f"this tuple has more than {MAX_TUPLE_ITEMS:,} items in all", "Use an array instead.")
    if depth > MAX_TUPLE_DEPTH:
        raise CompileError(f"tuples are nested more than {MAX_TUPLE_DEPTH} deep here", "Use a flatter tuple.")
