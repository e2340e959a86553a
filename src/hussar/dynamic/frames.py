"""The frames of the interpreter, and the generators that live in them."""

from __future__ import annotations

from collections.abc import Sequence
from types import GeneratorType
from typing import Any

from hussar.dynamic.bytecode.instructions import NULL, Instruction, Loop
from hussar.dynamic.bytecode.resuming import resumption
from hussar.dynamic.kinds import Unknown, refine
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

    Without a model, the first argument is the generator's function.
    """

    names: tuple[str, ...]
    callee: Any = None
    model: Any = None

    @property
    def cls(self) -> Any:
        return self.callee if self.model else GeneratorType

    def __call__(self, *args: Any) -> Any:
        callee, args = (self.callee, args) if self.model else (args[0], args[1:])
        count = len(args) - len(self.names)
        return callee(*args[:count], **dict(zip(self.names, args[count:], strict=True)))


class Paused(NamedTuple):
    """Makes a generator that has yielded, from the slots of its frame. It goes on `at` an instruction."""

    unit: Unit
    at: Instruction
    cls = GeneratorType

    def __call__(self, *slots: object) -> Any:
        generator = resumption(self.unit.code, self.unit.scope, self.at.offset, [*slots, None])()
        next(generator)
        return generator


class Lazy:
    """A generator that no Python code has seen, so that a loop may run its instructions. Any other use makes it real.

    Only frames and other lazy generators hold one. While it runs, it has no `maker`.
    """

    __slots__ = ("made", "maker", "parts")

    def __init__(self, maker: Call | Paused | None, parts: Sequence[Any]) -> None:
        self.maker, self.parts = maker, parts
        self.made: Any = NULL


def real(value: Any) -> Any:
    if type(value) is not Lazy:
        return value
    if value.made is NULL:
        assert value.maker
        value.made, value.parts = value.maker(*map(real, value.parts)), ()
    return value.made


LAZY = Unknown  # its kind: compiled code that is given the real generator cannot go by it
refine(Lazy, lambda value: LAZY)
