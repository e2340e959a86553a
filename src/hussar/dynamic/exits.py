"""An exit: how the interpreter's frames are rebuilt from the words that native code has left in a buffer."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable, Sequence
from enum import Enum
from types import CellType
from typing import Any

from hussar.dynamic.bytecode.instructions import NULL, Instruction
from hussar.dynamic.frames import Call, Frame, Lazy, Paused, real
from hussar.dynamic.units import Unit
from hussar.tuples import NamedTuple

RESULT, NUMBER, BLAME, FIRST = range(4)  # the words of the buffer
release = ctypes.PYFUNCTYPE(None, ctypes.c_int64)(("Py_DecRef", ctypes.pythonapi))

# The source of a slot's value is a tuple, which starts with one of these
CONSTANT = 0  # the value
OBJECT = 1  # the number of a word
NATIVE = 2  # a function that makes the value from words, and their numbers
VIRTUAL = 3  # the number of a virtual object
Source = tuple[Any, ...]


class Instance(NamedTuple):
    """Makes an instance of a plain class, with these attributes."""

    cls: Any
    names: tuple[str, ...] = ()


class Reason(Enum):
    GUARD = "the instruction has not begun"
    WAITING = "its operands are gone, and its outcome is the pending exception"
    POLL = "an interruption, or a change of the assumptions"
    LEFT = "the loop that was compiled has ended"
    TOO_DEEP = "the stack is nearly full"


class Exit(NamedTuple):
    """`frames` has the outermost first, each with the start of its slots. `owned` has the words that are references."""

    reason: Reason
    frames: Sequence[tuple[Unit, Instruction, int]]
    slots: Sequence[Source]
    virtuals: Sequence[tuple[Any, Sequence[Source]]]
    owned: Sequence[int]
    size: int


def as_float(word: int) -> float:
    return struct.unpack("d", struct.pack("q", word))[0]  # type: ignore[no-any-return]


def rebuild(exit: Exit, buffer: int) -> list[Frame]:
    """Make the frames, and give up the references that native code held."""
    words = (ctypes.c_int64 * exit.size).from_address(buffer)[:]
    slots = _Builder(exit, words).values(exit.slots)
    for number in exit.owned:
        release(words[number])
    frames: list[Frame] = []
    for n, (unit, at, start) in enumerate(exit.frames):
        frames.append(Frame(unit, at, slots[start : exit.frames[n + 1][2] if n + 1 < len(exit.frames) else None]))
        if n and unit.is_generator:
            frames[-2].slots[-1] = Lazy(None, ())
        if n:
            frames[-1].call_from(frames[-2])
    return frames


class _Builder:
    """Instances and cells are filled last, as only they can close a cycle."""

    def __init__(self, exit: Exit, words: Sequence[int]) -> None:
        self._exit, self._words = exit, words
        self._made: dict[int, object] = {}
        self._unfilled: list[tuple[Callable[[Any, str, Any], None], object, str, Source]] = []

    def values(self, sources: Sequence[Source]) -> list[Any]:
        values = list(map(self._value, sources))
        for store, holder, name, source in self._unfilled:  # grows as it goes
            if (value := real(self._value(source))) is not NULL:
                store(holder, name, value)
        return values

    def _value(self, source: Source) -> Any:
        if source[0] == CONSTANT:
            return source[1]
        if source[0] == OBJECT:
            address = self._words[source[1]]
            return ctypes.cast(address, ctypes.py_object).value if address else NULL
        if source[0] == NATIVE:
            return source[1](*[self._words[number] for number in source[2:]])
        if source[1] not in self._made:
            self._made[source[1]] = self._virtual(*self._exit.virtuals[source[1]])
        return self._made[source[1]]

    def _virtual(self, maker: Any, parts: Sequence[Source]) -> object:
        if maker is CellType or type(maker) is Instance:
            made, names = (
                (CellType(), ("cell_contents",)) if maker is CellType else (object.__new__(maker.cls), maker.names)
            )
            self._unfilled += [(object.__setattr__, made, *pair) for pair in zip(names, parts, strict=True)]
            return made
        values = list(map(self._value, parts))
        return Lazy(maker, values) if type(maker) in (Call, Paused) or maker is getattr else maker(*map(real, values))
