"""Moves, jumps, calls and frames.

A condition is the suffix of a `jcc`, or "feq" or "fne", which also look at the parity flag.
"""

from __future__ import annotations

from functools import cache, lru_cache
from itertools import cycle

from hussar.codegen.assembler import Assembler
from hussar.codegen.buffer import Label, ReferenceEncoding
from hussar.codegen.machine import FLOATING, GENERAL, Register, class_of
from hussar.codegen.target import Target
from hussar.ir.domain import Number
from hussar.ir.types import I64, Type
from hussar.targets.amd64.encode import AsmOperand, MemoryOperand, encode, spell
from hussar.targets.amd64.encodings import CONDITIONS
from hussar.targets.amd64.registers import ALL, OPMASKS, RSP, SCRATCH

_PAGE = 4096
_OPPOSITES = {name: CONDITIONS[n ^ 1] for n, name in enumerate(CONDITIONS)} | {"feq": "fne", "fne": "feq"}
_NOPS = [
    bytes.fromhex(nop)
    for nop in "90 6690 0f1f00 0f1f4000 0f1f440000 660f1f440000 0f1f8000000000 0f1f840000000000".split()  # noqa: SIM905
]
_encoded = lru_cache(maxsize=4096)(encode)


def vector_size(type: Type) -> int:
    """Return the size of the register that holds the type. Shorter vectors and floats are in its low lanes."""
    return type.size if type.size > 16 else 16


def word_size(type: Type) -> int:
    """Return the operand size for arithmetic. Narrow integers are computed in 32 bits."""
    return 8 if type.size == 8 else 4


def _relative(before: bytes, length: int, after: bytes = b"") -> ReferenceEncoding:
    """Describe an instruction that holds the distance from its own end."""
    size, reach = len(before) + length + len(after), 1 << 8 * length - 1
    return ReferenceEncoding(
        size,
        size - reach,
        size + reach - 1,
        lambda distance: before + (distance - size).to_bytes(length, "little", signed=True) + after,
    )


@cache
def _jump_encodings(name: str) -> list[ReferenceEncoding]:
    if name == "call":
        return [_relative(b"\xe8", 4)]
    if name == "jmp":
        return [_relative(b"\xeb", 1), _relative(b"\xe9", 4)]
    number = CONDITIONS.index(name[1:])
    return [_relative(bytes([0x70 + number]), 1), _relative(bytes([0x0F, 0x80 + number]), 4)]


@cache
def _relative_encodings(name: str, size: int, registers: tuple[Register, ...]) -> list[ReferenceEncoding]:
    return [_relative(encode(name, size, (*registers, MemoryOperand(None)))[:-4], 4)]


@lru_cache(maxsize=1024)
def _in_frame(offset: int) -> MemoryOperand:
    return MemoryOperand(RSP, offset=offset)


class Amd64Assembler(Assembler):
    alignment = 32

    def __init__(self, target: Target, listing: bool) -> None:
        super().__init__(target, listing)
        self.float_scratch = ALL[target.scratch[FLOATING]]
        self.avx = "v3" in target.features
        self.v = "v" if self.avx else ""  # turns the name of an SSE instruction into that of its VEX encoding
        self.opmasks = cycle(OPMASKS)  # no op needs more than a few

    def put(self, name: str, size: int, *operands: AsmOperand) -> None:
        self.buffer.tail += _encoded(name, size, operands)
        if self.lines is not None:
            self.lines.append(f"    {spell(name, size, operands)}")

    def put_relative(self, name: str, size: int, label: Label, *registers: Register) -> None:
        """Emit an instruction whose last operand, after the registers, is the memory at the label."""
        self.buffer.refer(label, _relative_encodings(name, size, registers))
        if self.lines is not None:
            self.lines.append(f"    {spell(name, size, (*registers, MemoryOperand(None, label=label)))}")

    def copy(self, type: Type, to: Register, source: AsmOperand) -> None:
        if to is source:
            return
        if to.kind == "r":
            self.put("mov", 8, to, source)
        else:
            self.put(f"{self.v}movaps", vector_size(type), to, source)

    def load(self, type: Type, to: Register, address: MemoryOperand) -> None:
        if to.kind == "x":
            self.put(self._float_move(type), vector_size(type), to, address)
        else:
            self.put("mov" if type.size >= 4 else f"movzx.{type.size}", word_size(type), to, address)

    def store(self, type: Type, address: MemoryOperand, source: AsmOperand) -> None:
        if class_of(type) == GENERAL:
            self.put("mov", type.size, address, source)
        else:
            self.put(self._float_move(type), vector_size(type), address, source)

    def load_frame(self, type: Type, to: Register, offset: int) -> None:
        self.load(I64 if to.kind == "r" else type, to, _in_frame(offset))

    def store_frame(self, type: Type, source: Register, offset: int) -> None:
        self.store(I64 if source.kind == "r" else type, _in_frame(offset), source)

    def frame_address(self, to: Register, offset: int) -> None:
        self.put("lea", 8, to, _in_frame(offset))

    def load_constant(self, type: Type, to: Register, number: Number | bytes) -> None:
        if isinstance(number, bytes):
            self.load_lanes(type, to, list(number))
        elif to.kind == "x":
            self.load_lanes(type, to, [number] * type.lanes)
        elif number == 0:
            self.put("xor", 4, to, to)
        elif type.size < 8 or 0 < number < 1 << 32:
            self.put("mov", 4, to, (int(number) + (1 << 31)) % (1 << 32) - (1 << 31))
        else:
            self.put("mov" if -(1 << 31) <= number < 0 else "movabs", 8, to, int(number))

    def load_lanes(self, type: Type, to: Register, numbers: list[Number]) -> None:
        data = self.lanes(type, numbers).ljust(4, b"\0")
        if not any(data):
            self.clear(to)
        elif len(data) > 16 and data == data[:8] * (len(data) // 8):
            self.put_relative("vpbroadcastq", len(data), self.constant(data[:8]), to)
        else:
            self.put_relative(self._float_move(type), vector_size(type), self.constant(data), to)

    def clear(self, register: Register) -> None:
        self.put(f"{self.v}xorps", 16, *[register] * (3 if self.avx else 2))

    def symbol_address(self, to: Register, name: str) -> None:
        if name in self.functions:
            self.put_relative("lea", 8, self.functions[name], to)
        else:
            self._put_with_word("mov", name, to)

    def jump(self, label: Label) -> None:
        self._go("jmp", label)

    def jump_if(self, condition: str, label: Label) -> None:
        if condition == "fne":
            self._go("jne", label)
            self._go("jp", label)
        elif condition == "feq":
            unequal = self.label()
            self._go("jp", unequal)  # which is rare, so that unequal numbers take no jump
            self._go("je", label)
            self.place(unequal)
        else:
            self._go(f"j{condition}", label)

    def opposite(self, condition: str) -> str:
        return _OPPOSITES[condition]

    def nonzero(self, register: Register) -> str:
        self.put("test", 8, register, register)
        return "ne"

    def call_address(self, register: Register) -> None:
        self._clear_upper_halves()
        self.put("call", 8, register)

    def call(self, name: str) -> None:
        self._clear_upper_halves()
        if name in self.functions:
            self._go("call", self.functions[name])
        else:
            self._put_with_word("call", name)

    def call_function(self, name: str, fallible: bool) -> None:
        if self.current.type.lanes > 1:  # its arguments need their upper halves
            self._go("call", self.functions[name])
        else:
            super().call_function(name, fallible)

    def prologue(self) -> int:
        pushed = 8  # the return address
        for register in self._saved("r"):
            self.put("push", 8, register)
            self.note("below", amount=(pushed := pushed + 8))
            self.note("saved", register.id, -pushed)
        pages, rest = divmod(self._reserved(), _PAGE)
        if pages:  # touch each, so that none of them can skip the guard page
            self.load_constant(I64, SCRATCH, pages)
            self.place(probe := self.label())
            self.put("sub", 8, RSP, _PAGE)
            self.put("test", 8, MemoryOperand(RSP), SCRATCH)
            self.put("sub", 4, SCRATCH, 1)
            self.jump_if("ne", probe)
        if rest:
            self.put("sub", 8, RSP, rest)
        self.note("below", amount=self._reserved() + pushed)
        for number, register in enumerate(self._saved("x")):
            self.put(f"{self.v}movaps", 16, MemoryOperand(RSP, offset=self.frame.size + 16 * number), register)
        return self._reserved() + pushed

    def epilogue(self) -> None:
        if not self.frame.returns_vector:
            self._clear_upper_halves()
        for number, register in enumerate(self._saved("x")):
            self.put(f"{self.v}movaps", 16, register, MemoryOperand(RSP, offset=self.frame.size + 16 * number))
        if self._reserved():
            self.put("add", 8, RSP, self._reserved())
        self.note("below", amount=(pushed := 8 * len(self._saved("r")) + 8))
        for register in reversed(self._saved("r")):
            self.put("pop", 8, register)
            self.note("below", amount=(pushed := pushed - 8))
        self.put("ret", 4)

    def padding(self, length: int) -> bytes:
        whole, rest = divmod(length, len(_NOPS))
        return _NOPS[-1] * whole + (_NOPS[rest - 1] if rest else b"")

    def _put_with_word(self, name: str, symbol: str, *registers: Register) -> None:
        if self.notes:
            self.put(name, 8, *registers, MemoryOperand(None, label=self.pool))  # the distance is left zero
            self.notes.load(self.buffer, symbol)
        else:
            self.put_relative(name, 8, self.symbol_word(symbol), *registers)

    def _saved(self, kind: str) -> list[Register]:
        return [ALL[id] for id in self.frame.saved if ALL[id].kind == kind]

    def _reserved(self) -> int:
        """Count the bytes below the pushed registers. Calls need the stack aligned to 16."""
        return self.frame.size + 16 * len(self._saved("x")) + (8 if len(self._saved("r")) % 2 == 0 else 0)

    def _clear_upper_halves(self) -> None:
        # SSE code runs slowly while they are in use.
        if self.frame.widest >= 32:
            self.put("vzeroupper", 16)

    def _float_move(self, type: Type) -> str:
        return self.v + ("movups" if type.size >= 16 else "movsd" if type.size == 8 else "movss")

    def _go(self, name: str, label: Label) -> None:
        self.buffer.refer(label, _jump_encodings(name))
        if self.lines is not None:
            self.lines.append(f"    {name} {label.name}")
