"""What the assemblers share whose instructions come from a table of `hussar.codegen.fields`."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from hussar.codegen.assembler import Assembler
from hussar.codegen.buffer import Label, ReferenceEncoding
from hussar.codegen.fields import Encoder, Instruction
from hussar.codegen.machine import GENERAL, MachineOp, Mode, Register, class_of
from hussar.ir.domain import Number
from hussar.ir.types import I64, Type
from hussar.tuples import NamedTuple

PAGE = 4096  # the smallest guard below a stack
_SLACK = 16  # lets an instruction that is not the first of its way reach as far

# The signed bits of distance that it reaches, and its instructions for a distance. The first way of a
# reference is also given the label's name, for the listing.
Way = tuple[int, Callable[[Any], list[Instruction]]]


class Address(NamedTuple):
    """The address `base + (scaled << shift) + offset`. What no instruction can add goes through a spare register."""

    base: Register
    scaled: Register | None = None
    shift: int = 0
    offset: int = 0


class Condition(NamedTuple):
    """A condition, tested by the encoding `branch` with `code` in its braces, on `operands` and a distance."""

    branch: str
    code: str
    operands: tuple[Any, ...] = ()


class FieldAssembler(Assembler):
    alignment = 16
    encoder: ClassVar[Encoder]  # with an encoding "nop"
    opposites: ClassVar[dict[str, str]]  # of the codes of conditions
    jumps: ClassVar[tuple[str, ...]]  # the encodings of a jump, from the shortest
    stack_pointer: ClassVar[Register]

    @abstractmethod
    def load(self, type: Type, to: Register, address: Address) -> None:
        """Load a register. A narrow integer is zero-extended."""

    @abstractmethod
    def store(self, type: Type, address: Address, source: Register) -> None: ...

    @abstractmethod
    def load_integer(self, to: Register, number: int) -> None: ...

    @abstractmethod
    def load_labelled(self, type: Type, to: Register, label: Label) -> None: ...

    @abstractmethod
    def load_far_word(self, to: Register) -> None:
        """Load a word from a distance of zero, for `ElfAbi.load` to complete."""

    @abstractmethod
    def label_address(self, to: Register, label: Label) -> None: ...

    @abstractmethod
    def clear(self, to: Register) -> None:
        """Set a floating or vector register to zero."""

    @abstractmethod
    def add(self, to: Register, x: Register, y: Register | int) -> None: ...

    @abstractmethod
    def not_below(self, x: Register, y: Register) -> Condition: ...

    def put(self, name: str, *operands: Any) -> None:
        self.buffer.tail += self.encoder.encode(name, *operands)
        if self.lines is not None:
            self.lines.append(f"    {self.encoder.spell(name, *operands)}")

    def update(self, type: Type, name: str, out: Register, old: Register, *sources: Any) -> None:
        """Emit an instruction that replaces its first operand, which is to hold `old` before and `out` after."""
        work = self.scratch(type) if out is not old and out in sources else out
        self.copy(type, work, old)
        self.put(name, work, *sources)
        self.copy(type, out, work)

    def scratch(self, type: Type) -> Register:
        register: Register = self.target.registers[self.target.scratch[class_of(type)]]
        return register

    def refer(self, label: Label, *ways: Way, origin: Label | None = None) -> None:
        """Refer to a label in the shortest way that reaches.

        Distances count from `origin`, or else from the way's start.
        """
        self.buffer.refer(label, [self._encoding(*way) for way in ways], origin)
        if self.lines is not None:
            distance = f"{label.name}-{origin.name}" if origin else label.name
            self.lines += [f"    {self.encoder.spell(*instruction)}" for instruction in ways[0][1](distance)]

    def near(self, name: str, *operands: Any) -> Way:
        """Make a way of one instruction, whose last operand is the distance."""
        return self._reach(name), lambda distance: [(name, *operands, distance)]

    def jump(self, label: Label) -> None:
        self.refer(label, *map(self.near, self.jumps))

    def jump_if(self, condition: Condition, label: Label) -> None:
        branch, code, operands = condition
        skip, jump = (branch.format(self.opposites[code]), *operands), self.jumps[-1]
        before = len(self.encoder.encode(*skip, 0))
        after = before + len(self.encoder.encode(jump, 0))
        far: Way = self._reach(jump), lambda distance: [(*skip, after), (jump, distance - before)]
        self.refer(label, self.near(branch.format(code), *operands), far)

    def opposite(self, condition: Condition) -> Condition:
        return condition._replace(code=self.opposites[condition.code])

    def frame_place(self, type: Type, offset: int) -> Address:
        return Address(self.stack_pointer, offset=offset)

    def load_frame(self, type: Type, to: Register, offset: int) -> None:
        self.load(I64 if class_of(type) == GENERAL else type, to, self.frame_place(type, offset))

    def store_frame(self, type: Type, source: Register, offset: int) -> None:
        self.store(I64 if class_of(type) == GENERAL else type, self.frame_place(type, offset), source)

    def frame_address(self, to: Register, offset: int) -> None:
        self.add(to, self.stack_pointer, offset)

    def load_constant(self, type: Type, to: Register, number: Number) -> None:
        if class_of(type) == GENERAL:
            self.load_integer(to, int(number))
        else:
            self.load_lanes(type, to, [number] * type.lanes)

    def load_lanes(self, type: Type, to: Register, numbers: list[Number]) -> None:
        data = self.lanes(type, numbers)
        if any(data):
            self.load_labelled(type, to, self.constant(data.ljust(16, b"\0") if type.lanes > 1 else data))
        else:
            self.clear(to)

    def symbol_address(self, to: Register, name: str) -> None:
        if name in self.functions:
            self.label_address(to, self.functions[name])
        elif self.notes:
            self.load_far_word(to)
            self.notes.load(self.buffer, name)
        else:
            self.load_labelled(I64, to, self.symbol_word(name))

    def padding(self, length: int) -> bytes:
        filler = self.encoder.encode("nop")
        return filler * (length // len(filler))

    def _reach(self, name: str) -> int:
        distance = self.encoder.fields_of(name)[-1]
        step = next(step for step in (1, 2, 4) if distance.code(step) is not None)
        return sum([width for _, width, _ in distance.pieces]) + step // 2

    def _encoding(self, bits: int, instructions: Callable[[Any], list[Instruction]]) -> ReferenceEncoding:
        join, reach = self.encoder.join, (1 << bits - 1) - _SLACK
        return ReferenceEncoding(
            len(join(instructions(0))), -reach, reach, lambda distance: join(instructions(distance))
        )


def _index(asm: FieldAssembler, t: Type, out: Register, i: Register, n: Register) -> None:
    done, outside = asm.label(), asm.exit(i, n)
    scratch = asm.scratch(I64)

    def wrap() -> None:
        asm.add(scratch, i, n)
        asm.jump_if(asm.not_below(scratch, n), outside)
        asm.copy(I64, out, scratch)
        asm.jump(done)

    asm.jump_if(asm.not_below(i, n), asm.out_of_line(wrap))
    asm.copy(I64, out, i)
    asm.place(done)


# The modes and the op that all these targets write alike.
BASED = Mode(lambda asm, t, base, offset: Address(base, offset=offset))
INDEXED = Mode(lambda asm, t, *parts: Address(*parts))
INDEX = MachineOp(_index, reuses=0)
