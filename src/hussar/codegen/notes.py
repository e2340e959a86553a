"""Collects, as code for a file is written, what its linker, an unwinder and a debugger need to know."""

from __future__ import annotations

from collections.abc import Container

from hussar.codegen.buffer import Buffer, Label
from hussar.codegen.code import Relocation
from hussar.ir.function import Position
from hussar.tuples import NamedTuple


class FrameNote(NamedTuple):
    """What an unwinder must know from `offset` on. Amounts are bytes, from the stack pointer before the call."""

    offset: int
    event: str  # the stack pointer is "below" by so much, a register is "saved" or "restored", "leaving" or "left"
    register: int = 0
    amount: int = 0


class Extent(NamedTuple):
    """A function's end, with its notes on the frame and on source lines."""

    end: int
    exported: bool
    frame: list[FrameNote]
    lines: list[tuple[int, Position]]


class Linkage(NamedTuple):
    """What a linker needs for code in a file. The image is never written to, so the words to relocate lie elsewhere."""

    loads: list[Relocation]  # the instructions that load a symbol's word, for `ElfAbi.load` to complete
    pool: int  # where the constants begin
    extents: dict[str, Extent]


class _Function:
    def __init__(self) -> None:
        self.end = Label()
        self.frame: list[tuple[Label, str, int, int]] = []
        self.lines: list[tuple[Label, Position]] = []


class Notes:
    def __init__(self, exported: Container[str]) -> None:
        self._exported = exported
        self._loads: list[tuple[Label, str]] = []
        self._functions: dict[str, _Function] = {}
        self._current = _Function()

    def begin_function(self, name: str) -> None:
        self._current = self._functions[name] = _Function()

    def end_function(self, buffer: Buffer) -> None:
        buffer.place(self._current.end)

    def load(self, buffer: Buffer, symbol: str) -> None:
        """Record that the instructions which end here load the symbol's word."""
        self._loads.append((_here(buffer), symbol))

    def frame(self, buffer: Buffer, event: str, register: int, amount: int) -> None:
        self._current.frame.append((_here(buffer), event, register, amount))

    def position(self, buffer: Buffer, position: Position | None) -> None:
        lines = self._current.lines
        if position and not (lines and lines[-1][1] == position):
            lines.append((_here(buffer), position))

    def linkage(self, pool: Label) -> Linkage:
        """Resolve the notes, once the labels have their offsets."""
        extents = {
            name: Extent(
                function.end.offset,
                name in self._exported,
                [FrameNote(label.offset, event, register, amount) for label, event, register, amount in function.frame],
                [(label.offset, position) for label, position in function.lines],
            )
            for name, function in self._functions.items()
        }
        return Linkage([Relocation(label.offset, symbol) for label, symbol in self._loads], pool.offset, extents)


def _here(buffer: Buffer) -> Label:
    buffer.place(label := Label())
    return label
