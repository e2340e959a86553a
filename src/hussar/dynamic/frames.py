"""The frames of the interpreter, and the generators that live in them."""

from __future__ import annotations

from collections.abc import Sequence
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import FunctionType, GeneratorType
from typing import Any

from hussar.dynamic.binding import bind, default_of
from hussar.dynamic.bytecode.instructions import NULL, Instruction, Loop, Op
from hussar.dynamic.bytecode.resuming import resumption
from hussar.dynamic.kinds import MOST_SEEN, Unknown, kind_of, refine
from hussar.dynamic.units import Unit
from hussar.tuples import NamedTuple


class Frame:
    """`slots` has the variables and then the stack. While a callee runs, `at` is the call, whose operands are gone."""

    __slots__ = ("at", "depth", "marks", "parent", "slots", "started", "unit")

    def __init__(self, unit: Unit, at: Instruction, slots: list[Any]) -> None:
        self.unit, self.at, self.slots = unit, at, slots
        self.parent: Frame | None = None
        self.depth = 0
        self.started: int | None = None  # the time on the world's clock
        self.marks: dict[Loop, int] = {}  # when each loop last began an iteration

    def call_from(self, parent: Frame) -> Frame:
        self.parent, self.depth = parent, parent.depth + 1 + (parent.at.loop.depth if parent.at.loop else 0)
        return self


class Raised(NamedTuple):
    error: BaseException


class Call(NamedTuple):
    """Makes a generator, or an iterator for which a `model` stands in, from its arguments.

    Without a model, the first argument is the generator's function, of that `unit`.
    """

    names: tuple[str, ...]
    unit: Any = None
    callee: Any = None
    model: Any = None

    @property
    def cls(self) -> Any:
        return self.callee if self.model else GeneratorType

    def __call__(self, *args: Any) -> Any:
        callee, args = (self.callee, args) if self.model else (args[0], args[1:])
        if self.unit and self.unit.is_driven:
            parameters = parameters_of(callee, args, self.names)
            assert parameters is not None
            return self.unit.drive(Paused(self.unit, self.unit.entry), new_frame(self.unit, callee, parameters).slots)
        count = len(args) - len(self.names)
        return callee(*args[:count], **dict(zip(self.names, args[count:], strict=True)))


class Paused(NamedTuple):
    """Makes a generator from the slots of its frame. If it has yielded, the last is the value that it goes on with."""

    unit: Unit
    at: Instruction  # its entry, or a yield

    @property
    def cls(self) -> Any:
        return GeneratorType

    @property
    def has_started(self) -> bool:
        return self.at.op is Op.YIELD

    @property
    def is_delegating(self) -> bool:
        return self.has_started and self.at.arg

    @property
    def following(self) -> Instruction:
        return self.at.next if self.has_started else self.at

    def __call__(self, *slots: object) -> Any:
        return self.unit.drive(self, slots) if self.unit.is_driven else self.in_cpython(slots)

    def in_cpython(self, slots: Sequence[object]) -> Any:
        self.unit.note_conversion()
        generator = resumption(self.unit.code, self.unit.scope, self.at.start, slots)()
        if self.has_started:
            next(generator)
        return generator


class Closing(NamedTuple):
    """Makes a generator that is about to be closed."""

    paused: Paused

    def __call__(self, *slots: object) -> Any:
        return self.paused.in_cpython(slots)


class Lazy:
    """A generator that no Python code has seen, so that a loop may run its instructions. Any other use makes it real.

    Only frames and other lazy generators hold one. While it runs, it has no `maker`.
    """

    __slots__ = ("made", "maker", "parts")

    def __init__(self, maker: Any, parts: Sequence[Any]) -> None:
        self.maker, self.parts = maker, parts
        self.made: Any = NULL

    def __del__(self) -> None:
        if self.made is NULL and type(self.maker) is Paused and self.maker.at.handler:
            self.maker.in_cpython([*map(real, self.parts)])  # which closes it


def real(value: Any) -> Any:
    if type(value) is not Lazy:
        return value
    if value.made is NULL:
        assert value.maker
        value.made, value.parts = value.maker(*map(real, value.parts)), ()
    return value.made


LAZY = Unknown  # its kind: compiled code that is given the real generator cannot go by it
refine(Lazy, lambda value: LAZY)


def parameters_of(function: Any, args: Sequence[Any], names: Sequence[str]) -> list[Any] | None:
    code = function.__code__
    if not (names or code.co_kwonlyargcount or code.co_flags & (CO_VARARGS | CO_VARKEYWORDS)):
        if len(args) == code.co_argcount:
            return list(args)
    return bind(code, args, names, lambda which: default_of(function, which), lambda f, xs: f(*map(real, xs)))


def new_frame(unit: Unit, function: FunctionType, parameters: list[Any]) -> Frame:
    for kinds, value in zip(unit.parameters, parameters, strict=True):
        if len(kinds) < MOST_SEEN:
            kinds[kind_of(value)] = None
    cells = function.__closure__ or ()
    return Frame(unit, unit.entry, [*parameters, *[NULL] * (unit.size - len(parameters) - len(cells)), *cells])
