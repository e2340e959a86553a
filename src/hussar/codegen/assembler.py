"""The part of writing machine code that all targets share, and the methods that each must add.

One assembler writes a whole module: its functions, then a pool of constants and of outside symbols' addresses.
Registers are handed to the target's methods as the objects in `Target.registers`.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

from hussar.codegen.buffer import Buffer, Label
from hussar.codegen.code import EXIT_CONTEXT, EXIT_HANDLER, POLL_HANDLER, Code, Exit, Relocation
from hussar.codegen.frame import Frame
from hussar.codegen.machine import GENERAL, class_of
from hussar.codegen.moves import Move
from hussar.codegen.placement import WORD
from hussar.codegen.target import Target
from hussar.ir import ops
from hussar.ir.domain import Number, pack
from hussar.ir.function import Value
from hussar.ir.types import F64, I64, Type

if TYPE_CHECKING:
    from hussar.codegen.notes import Notes


class Assembler(ABC):
    alignment: ClassVar[int]  # of functions, hot loops and the constants
    entry: Label  # of the function being written
    frame: Frame
    current: Value  # the instruction being written

    def __init__(self, target: Target, listing: bool) -> None:
        self.target = target
        self.buffer = Buffer()
        self.lines: list[str] | None = [] if listing else None
        self.functions: dict[str, Label] = {}
        self.pool = Label(".Lpool")  # where the constants begin
        self.notes: Notes | None = None  # only code for a file has them
        self._labels = 0
        self._constants: dict[bytes, Label] = {}
        self._symbols: dict[str, Label] = {}
        self._exits: dict[Exit, int] = {}
        self._stack_bytes: dict[str, int] = {}
        # Of the function being written.
        self.caller_stack = 0
        self._cold: list[Callable[[], None]] = []
        self._stubs: dict[tuple[Any, ...], Label] = {}
        self._report = self._failed = Label()
        self._fails_silently = False

    # What a target provides

    @abstractmethod
    def copy(self, type: Type, to: Any, source: Any) -> None: ...

    @abstractmethod
    def load_frame(self, type: Type, to: Any, offset: int) -> None:
        """Load from an offset above the stack pointer. An integer or boolean takes a whole word."""

    @abstractmethod
    def store_frame(self, type: Type, source: Any, offset: int) -> None: ...

    @abstractmethod
    def frame_address(self, to: Any, offset: int) -> None: ...

    @abstractmethod
    def load_constant(self, type: Type, to: Any, number: Number) -> None: ...

    @abstractmethod
    def symbol_address(self, to: Any, name: str) -> None: ...

    @abstractmethod
    def jump(self, label: Label) -> None: ...

    @abstractmethod
    def jump_if(self, condition: Any, label: Label) -> None:
        """Jump to the label under a condition, which a mode of the target's `condition` rules returned."""

    @abstractmethod
    def opposite(self, condition: Any) -> Any: ...

    @abstractmethod
    def nonzero(self, register: Any) -> Any:
        """Return the condition that a whole register is not zero."""

    @abstractmethod
    def call(self, name: str) -> None:
        """Call one of `functions`, or else an outside symbol."""

    @abstractmethod
    def call_address(self, register: Any) -> None: ...

    @abstractmethod
    def prologue(self) -> int:
        """Make `frame`, and return how far the stack pointer now is below where the caller had it."""

    @abstractmethod
    def epilogue(self) -> None:
        """Undo the prologue and return, keeping the result and status registers."""

    @abstractmethod
    def padding(self, length: int) -> bytes:
        """Return instructions that do nothing."""

    # What machine ops and targets use

    def label(self) -> Label:
        self._labels += 1
        return Label(f".L{self._labels}")

    def place(self, label: Label) -> None:
        self.buffer.place(label)
        if self.lines is not None:
            self.lines.append(f"{label.name}:")

    def align(self, boundary: int = 0) -> None:
        boundary = max(boundary, self.alignment)
        self.buffer.align(boundary)
        if self.lines is not None:
            self.lines.append(f"    .balign {boundary}")

    def constant(self, data: bytes) -> Label:
        """Add bytes to the pool, aligned to their length, which is a power of two."""
        if data not in self._constants:
            self._constants[data] = Label(f".C{len(self._constants)}")
        return self._constants[data]

    def lanes(self, type: Type, numbers: list[Number]) -> bytes:
        return b"".join([pack(type, number, self.target.byte_order) for number in numbers])

    def symbol_word(self, name: str) -> Label:
        """Return the label of the word where the linker will put the symbol's address."""
        if name not in self._symbols:
            self._symbols[name] = Label(f".S{len(self._symbols)}")
        return self._symbols[name]

    def note(self, event: str, register: int = 0, amount: int = 0) -> None:
        """Record what the last instruction did to the frame, as a `FrameNote`."""
        if self.notes:
            self.notes.frame(self.buffer, event, register, amount)

    def out_of_line(self, write: Callable[[], None]) -> Label:
        """Return a label for code that `write` adds after the function's last block."""
        label = self.label()
        self._cold += [lambda: self.place(label), write]
        return label

    def exit(self, *payload: Any) -> Label:
        """Return the label that the current instruction jumps to for its exit, with these registers to report."""
        exit = Exit(self.current.aux.reason, self.current.position)
        key = (exit, *payload)
        if key not in self._stubs:
            self._stubs[key] = self.out_of_line(lambda: self._write_exit(exit, payload))
        return self._stubs[key]

    def poll(self, condition: Any, kept: list[tuple[int, Type]]) -> None:
        """Call the poll's handler if the condition holds. `kept` are the registers in use that a call would change."""
        target, back, leave = self.target, self.label(), self.exit()

        def write() -> None:
            places = [
                (type, target.registers[n], self.frame.kept + self.frame.widest * k) for k, (n, type) in enumerate(kept)
            ]
            for place in places:
                self.store_frame(*place)
            self.call(POLL_HANDLER)
            self.jump_if(self.nonzero(target.registers[target.convention.results[GENERAL]]), leave)
            for place in places:
                self.load_frame(*place)
            self.jump(back)

        self.jump_if(condition, self.out_of_line(write))
        self.place(back)

    def call_function(self, callee: Any, fallible: bool) -> None:
        """Call a function by its name, or by the register that has its address."""
        if isinstance(callee, str):
            self.call(callee)
        else:
            self.call_address(callee)
        if fallible:
            status = self.target.registers[self.target.convention.status]
            self.jump_if(self.nonzero(status), self.exit() if self.current.position else self._failed)
            self._fails_silently |= not self.current.position

    def succeed(self) -> None:
        if self.frame.fallible:
            self.load_constant(I64, self.target.registers[self.target.convention.status], 0)
        self._leave()

    # What `hussar.codegen.emit` drives

    def begin_function(self, name: str, frame: Frame) -> None:
        self.frame = frame
        self._stubs, self._fails_silently = {}, False
        self._report, self._failed = self.label(), self.label()
        self.align()
        self.entry = self.functions[name]
        self.place(self.entry)
        if self.notes:
            self.notes.begin_function(name)
        self.caller_stack = self._stack_bytes[name] = self.prologue()

    def end_function(self) -> None:
        for write in self._cold:  # may grow
            write()
        self._cold = []
        registers, convention = self.target.registers, self.target.convention
        if self._stubs:
            self.place(self._report)
            self.symbol_address(registers[convention.arguments[GENERAL][0]], EXIT_CONTEXT)
            self.frame_address(registers[convention.arguments[GENERAL][2]], self.frame.payload)
            self.call(EXIT_HANDLER)
        if self._stubs or self._fails_silently:
            self.place(self._failed)
            self.load_constant(I64, registers[convention.results[GENERAL]], 0)
            self.load_constant(I64, registers[convention.status], 1)
            self._leave()
        if self.notes:
            self.notes.end_function(self.buffer)

    def move(self, move: Move) -> None:
        to, source, type = move
        registers = self.target.registers
        through = registers[to if isinstance(to, int) else self.target.scratch[class_of(type)]]
        if isinstance(source, int):
            if isinstance(to, int):
                self.copy(type, through, registers[source])
            through = registers[source]
        elif source.block:
            self.load_frame(type, through, self._home(source))
        elif source.op is ops.CONST:
            self.load_constant(source.type, through, source.aux)
        elif source.op is ops.SYMBOL:
            self.symbol_address(through, source.aux)
        else:
            self.frame_address(through, self.frame.offsets[source])
        if not isinstance(to, int):
            self.store_frame(type, through, self._home(to))

    def finish(self) -> Code:
        pool = [(data, label, f".byte {', '.join(map(str, data))}") for data, label in self._constants.items()]
        pool += [(bytes(WORD), label, f".quad {quoted(name)}") for name, label in self._symbols.items()]
        self.align(max(map(len, self._constants), default=0))
        self.place(self.pool)
        for data, label, directive in sorted(pool, key=lambda entry: -len(entry[0])):
            self.place(label)
            self.buffer.tail += data
            if self.lines is not None:
                self.lines.append(f"    {directive}")
        image = self.buffer.finish(self.padding)
        return Code(
            image,
            {name: label.offset for name, label in self.functions.items()},
            [Relocation(label.offset, name) for name, label in self._symbols.items()],
            list(self._exits),
            self._stack_bytes,
            "".join(f"{line}\n" for line in self.lines or ()),
            self.target.flush,
            linkage=self.notes.linkage(self.pool) if self.notes else None,
        )

    def _leave(self) -> None:
        self.note("leaving")
        self.epilogue()
        self.note("left")

    def _home(self, value: Value) -> int:
        frame = self.frame
        return frame.offsets[value] if value in frame.offsets else self.caller_stack + frame.incoming[value]

    def _write_exit(self, exit: Exit, payload: tuple[Any, ...]) -> None:
        target = self.target
        if self.notes:
            self.notes.position(self.buffer, exit.position)
        for number, register in enumerate(payload):
            general = target.allocatable[GENERAL] >> target.registers.index(register) & 1
            self.store_frame(I64 if general else F64, register, self.frame.payload + WORD * number)
        number = self._exits.setdefault(exit, len(self._exits))
        self.load_constant(I64, target.registers[target.convention.arguments[GENERAL][1]], number)
        self.jump(self._report)


def quoted(symbol: str) -> str:
    """Return a symbol as an assembler reads it."""
    if symbol.isascii() and symbol.replace(".", "_").isidentifier():
        return symbol
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else "_" for c in symbol) + '"'
