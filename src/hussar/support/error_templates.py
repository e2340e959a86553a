"""The exceptions that compiled code raises, as templates that its exits fill in."""

from __future__ import annotations

import ctypes
import math
import operator
import struct
import sys
from collections.abc import Callable, Sequence
from typing import Any

from hussar.tuples import NamedTuple
from hussar.types.core import Number

_WORD_FORMATS = {"bool": "q", "int": "q", "uint": "Q", "float": "d"}


class OutgrownInt(OverflowError):
    """Marks an error that CPython would not raise, as its ints have no limit. `reported_as` replaces it."""


class PowerOfAnotherType(ValueError):
    """Marks an error that CPython would not raise, as it gives such a power another type."""


class ReplacedKeys(RuntimeError):
    """Marks an error that CPython raises only sometimes, as its loop over a dict may go on with the new keys."""


class Departure(BaseException):
    """Carries a marked error past all `except` clauses to the entry, which may have CPython run the call again."""

    stands_for: type[Exception]


class _OverflowDeparture(Departure):
    stands_for = OverflowError


class _ValueDeparture(Departure):
    stands_for = ValueError


class _RuntimeDeparture(Departure):
    stands_for = RuntimeError


_DEPARTURES: dict[type, type[Departure]] = {
    OutgrownInt: _OverflowDeparture,
    PowerOfAnotherType: _ValueDeparture,
    ReplacedKeys: _RuntimeDeparture,
}


def reported_as(kind: type[BaseException], strict: bool) -> type[BaseException]:
    """Return the class that compiled code raises for a template's class."""
    if kind not in _DEPARTURES:
        return kind
    return _DEPARTURES[kind].stands_for if strict else _DEPARTURES[kind]


class ErrorTemplate(NamedTuple):
    """An exception, waiting for the numbers that its exit reports.

    Each of `arguments` is a `str.format` template over those numbers, or the index of one of them, or a
    constant in a tuple of its own.
    """

    kind: type[BaseException]
    arguments: tuple[str | int | tuple[object], ...] = ()
    payload: tuple[Number, ...] = ()  # each is widened to one 8-byte word
    if_nan: ErrorTemplate | None = None  # raised instead when the first number is NaN
    already_set: bool = False  # Python has the exception, and the exit only adds its frames
    if_infinite: ErrorTemplate | None = None  # raised instead when the first number is infinite

    @property
    def words(self) -> int:
        return len(self.payload)

    def filled(self, numbers: Sequence[Any]) -> tuple[object, ...]:
        """Return the exception's arguments."""
        if len(self.arguments) == 1:  # as most have, and quicker
            return (_filled(self.arguments[0], numbers),)
        return tuple([_filled(argument, numbers) for argument in self.arguments])

    def maker(self) -> Callable[[int], BaseException]:
        """Return a function that makes the exception, given the address of the exit's words."""
        classes = [number.scalar_class for number in self.payload]
        unpack = struct.Struct("=" + "".join(_WORD_FORMATS[number.kind] for number in self.payload)).unpack
        bytes_at = (ctypes.c_char * (8 * self.words)).from_address
        if_nan, if_infinite = [other and other.maker() for other in (self.if_nan, self.if_infinite)]
        are_plain = all(cls in (int, float) for cls in classes)

        def make(address: int) -> BaseException:
            words = unpack(bytes_at(address))
            if if_nan and words[0] != words[0]:
                return if_nan(address)
            if if_infinite and math.isinf(words[0]):
                return if_infinite(address)
            return self.kind(*self.filled(words if are_plain else list(map(operator.call, classes, words))))

        return make


ALREADY_SET = ErrorTemplate(BaseException, ("from Python",), already_set=True)
PASSED_ON = ErrorTemplate(BaseException, ("passed on",), already_set=True)  # and has its frames


class FString(NamedTuple):
    """An f-string, such as an exception's message, that waits for its items. Each has its `!r:spec` ending."""

    endings: tuple[str, ...]

    def __str__(self) -> str:
        return "f-string"

    def __call__(self, *items: object) -> str:
        return "".join([f"{{0{ending}}}".format(item) for item, ending in zip(items, self.endings, strict=True)])


def add_context(error: BaseException, handled: BaseException) -> None:
    """Make `handled` the context of the oldest exception in the chain that began while compiled code handled it.

    Python knew nothing of that, so the chain ends there, or goes on with what the caller of the compiled code handles.
    """
    outer, seen = sys.exc_info()[1], {id(error)}
    while error is not handled:
        following = error.__context__
        if following is None or following is outer or id(following) in seen:
            _break_cycle(handled, error)
            error.__context__ = handled
            return
        error = following
        seen.add(id(error))


def _break_cycle(link: BaseException, error: BaseException) -> None:
    """Cut the chain of contexts where it leads to the error, as CPython does."""
    seen = set()
    while link.__context__ is not None and id(link) not in seen:
        seen.add(id(link))
        if link.__context__ is error:
            link.__context__ = None
        else:
            link = link.__context__


def _filled(argument: str | int | tuple[object], numbers: Sequence[Any]) -> object:
    if isinstance(argument, str):
        return argument.format(*numbers)
    return numbers[argument] if isinstance(argument, int) else argument[0]
