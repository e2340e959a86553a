"""Turns the exits that compiled code takes into an exception, with a traceback through the user's lines."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping, Sequence
from types import FrameType, TracebackType
from typing import TYPE_CHECKING, Any, Protocol

from hussar.support.error_templates import ErrorTemplate

if TYPE_CHECKING:

    class Position(Protocol):
        """The fields of the IR's `Position`, whose module a built module does not carry."""

        @property
        def file(self) -> str: ...
        @property
        def function(self) -> str: ...
        @property
        def line(self) -> int: ...
        @property
        def column(self) -> int: ...
        @property
        def end_line(self) -> int: ...
        @property
        def end_column(self) -> int: ...
        @property
        def caller(self) -> Position | None: ...

    # What makes an exit's exception unless that is set already, the entries that it adds, and their traceback.
    _Taken = tuple[Callable[[int], BaseException] | None, list[tuple[FrameType, int, int]], TracebackType | None]
    Exit = tuple[str | None, Position | None]  # the name of its reason, and where it is


class Reporter(dict[int, tuple[type[BaseException] | None, tuple[object, ...], TracebackType | None]]):
    """The exit context of one module. The exit handler calls it, and raises what it returns.

    Once an exit with no payload has been taken, this holds under its number the class, the arguments and the traceback
    of its exceptions, from which the handler makes the later ones by itself. The class is None if the exception is set
    already, and then the traceback is for one that has none yet.
    """

    def __init__(self, exits: Sequence[Exit], reasons: Mapping[str, ErrorTemplate]) -> None:
        self._exits = exits
        self._reasons = reasons
        self._frames: dict[Position, tuple[FrameType, int]] = {}
        self._taken: dict[int, _Taken] = {}

    def __call__(self, number: int, payload: int, pending: Any = None) -> BaseException:
        """Return the exit's exception. After a failed call, that is the `pending` one, with more frames."""
        make, entries, traceback = self._taken.get(number) or self._first_taken(number)
        if make:
            return make(payload).with_traceback(traceback)
        for frame, offset, line in entries:
            pending.__traceback__ = TracebackType(pending.__traceback__, frame, offset, line)
        return pending  # type: ignore[no-any-return]

    def _first_taken(self, number: int) -> _Taken:
        name, position = self._exits[number]
        entries, traceback, make = [], None, None
        while position:
            if position not in self._frames:
                self._frames[position] = _frame_at(position)
            entries.append((*self._frames[position], position.line))
            traceback, position = TracebackType(traceback, *entries[-1]), position.caller
        if name is not None and not (reason := self._reasons[name]).already_set:
            make = reason.maker()
            if not reason.payload:
                self.setdefault(number, (reason.kind, reason.filled(()), traceback))
        elif traceback:
            self.setdefault(number, (None, (), traceback))
        return self._taken.setdefault(number, (make, entries, traceback))


def _frame_at(position: Position) -> tuple[FrameType, int]:
    """Make a frame, and find the offset of an instruction in its code that has the position's span.

    It is the frame of a generator that never starts, because that links to no caller, and so keeps none of
    the program's objects alive.
    """
    line, column = position.line, position.column
    end_line, end_column = max((position.end_line, position.end_column), (line, column))
    body = ast.Yield(lineno=line, col_offset=column, end_lineno=end_line, end_col_offset=end_column)
    no_parameters = ast.arguments(posonlyargs=[], args=[], kwonlyargs=[], kw_defaults=[], defaults=[])
    tree = ast.fix_missing_locations(ast.Expression(ast.copy_location(ast.Lambda(no_parameters, body), body)))
    generator = eval(compile(tree, position.file, "eval"), {})
    code = generator.__code__ = generator.__code__.replace(co_name=position.function, co_qualname=position.function)
    spans = list(code.co_positions())  # one for every two bytes; without columns under -X no_debug_ranges
    span = (line, end_line, column, end_column)
    return generator().gi_frame, 2 * spans.index(span) if span in spans else 0
