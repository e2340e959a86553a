"""Moves, accesses, calls and frames. Vectors that are shorter than a register are in its low lanes."""

from __future__ import annotations

from hussar.codegen.buffer import Label
from hussar.codegen.field_assembler import PAGE, Address, Condition, FieldAssembler, Way
from hussar.codegen.fields import Instruction
from hussar.codegen.machine import Register
from hussar.ir.types import BOOL, I64, Type
from hussar.rewrite.arithmetic import log2
from hussar.targets.arm64.encodings import ARRANGEMENTS, CODES, ENCODER
from hussar.targets.arm64.registers import ALL, FLOAT_SCRATCH, FRAME_POINTER, LINK, SCRATCH, SPARE, STACK_POINTER, X
from hussar.tuples import NamedTuple

_LOGICAL = ("and", "orr", "eor", "tst")
_NEGATED = {"add": "sub", "adds": "subs", "cmp": "cmn"}
_FAR_BITS = 24
_SHORTEST_LINE = 16


class Shifted(NamedTuple):
    """A shifted register operand. `how` is a shift, or an extension that is followed by a shift to the left."""

    how: str
    register: Register
    amount: int


def shape(type: Type) -> str:
    """Return the register letter or vector arrangement for a type. Narrow integers are computed in 32 bits."""
    if type.lanes > 1:
        return ARRANGEMENTS[type.bits]
    if type.kind == "float":
        return "s" if type.bits == 32 else "d"
    return "x" if type is I64 or type is BOOL else "w"


def flags(code: str) -> Condition:
    return Condition("b.{}", code)


def flush_routine() -> bytes:
    def each_line(encoding: str, place: Register) -> list[Instruction]:
        return [(encoding, place), ("add.low.x", place, place, _SHORTEST_LINE), ("cmp.x", place, X[1]), ("b.lo", -12)]

    cleaning = [("mov.x", X[2], X[0]), *each_line("dc", X[2]), ("dsb",)]
    return ENCODER.join([*cleaning, *each_line("ic", X[0]), ("dsb",), ("isb",), ("ret",)])


def _far_address(to: Register, distance: int) -> list[Instruction]:
    pages = distance & -4096
    return [("adr", to, distance - pages), ("sub.high.x" if pages < 0 else "add.high.x", to, to, abs(pages))]


class Arm64Assembler(FieldAssembler):
    encoder = ENCODER
    opposites = {code: CODES[n ^ 1] for n, code in enumerate(CODES)} | {"z": "nz", "nz": "z"}
    jumps = ("b",)
    stack_pointer = STACK_POINTER

    def arithmetic(self, name: str, type: Type, *operands: Register | Shifted | int) -> None:
        """Emit an arithmetic instruction, whose last operand may be shifted, or a number."""
        *registers, last = operands
        if isinstance(last, Shifted):
            self.put(f"{name}.{last.how}.{shape(type)}", *registers, last.register, last.amount)
        elif isinstance(last, Register):
            self.put(f"{name}.{shape(type)}", *operands)
        elif name in _LOGICAL:
            self.put(f"{name}.logical.{shape(type)}", *registers, last)
        else:
            name = _NEGATED[name] if last < 0 else name
            self.put(f"{name}.{'low' if abs(last) < 4096 else 'high'}.{shape(type)}", *registers, abs(last))

    def copy(self, type: Type, to: Register, source: Register) -> None:
        if to is not source:
            self.put("mov.x" if to.kind == "x" else "mov.v", to, source)

    def add(self, to: Register, x: Register, y: Register | int) -> None:
        if isinstance(y, Register):
            self.put("add.x", to, x, y)
        elif abs(y) >= 1 << 24:
            self.load_integer(SPARE, y)
            self.put("add.address", to, x, SPARE, 0)
        else:
            sign, (pages, rest) = -1 if y < 0 else 1, divmod(abs(y), 4096)
            if pages:
                self.arithmetic("add", I64, to, x, sign * 4096 * pages)
            if rest or not pages:
                self.arithmetic("add", I64, to, to if pages else x, sign * rest)

    def access(self, encoding: str, size: int, register: Register, address: Address) -> None:
        base, index, shift, offset = address
        if index and shift in (0, log2(size)):
            self.put(f"{encoding}.index{shift}", register, base, index)
        elif index:
            self.put("add.address", SPARE, base, index, shift)
            self.put(encoding, register, SPARE, 0)
        elif fitting := [each for each in (encoding, f"{encoding}.unscaled") if ENCODER.holds(each, offset)]:
            self.put(fitting[0], register, base, offset)
        else:
            self.load_integer(SPARE, offset)
            self.put(f"{encoding}.index0", register, base, SPARE)

    def load(self, type: Type, to: Register, address: Address) -> None:
        self.access(f"ldr{_access_ending(type.size, to)}", type.size, to, address)

    def store(self, type: Type, address: Address, source: Register) -> None:
        self.access(f"str{_access_ending(type.size, source)}", type.size, source, address)

    def load_integer(self, to: Register, number: int) -> None:
        bits = number & (1 << 64) - 1
        halves = {place: bits >> place & 0xFFFF for place in range(0, 64, 16)}
        background = 0xFFFF if list(halves.values()).count(0xFFFF) > list(halves.values()).count(0) else 0
        first, *others = [place for place, half in halves.items() if half != background] or [0]
        if others and ENCODER.holds("orr.only.x", bits):
            self.put("orr.only.x", to, bits)
            return
        self.put("movn.x" if background else "movz.x", to, halves[first] ^ background, first)
        for place in others:
            self.put("movk.x", to, halves[place], place)

    def load_labelled(self, type: Type, to: Register, label: Label) -> None:
        encoding = f"ldr{_access_ending(16 if type.lanes > 1 else type.size, to)}"
        far: Way = _FAR_BITS, lambda distance: [*_far_address(SPARE, distance), (encoding, to, SPARE, 0)]
        self.refer(label, self.near(f"{encoding}.literal", to), far)

    def load_far_word(self, to: Register) -> None:
        self.put("adrp", to)
        self.put("ldr.x", to, to, 0)

    def label_address(self, to: Register, label: Label) -> None:
        self.refer(label, self.near("adr", to), (_FAR_BITS, lambda distance: _far_address(to, distance)))

    def clear(self, to: Register) -> None:
        self.put("movi", to)

    def nonzero(self, register: Register) -> Condition:
        return Condition("cb{}.x", "nz", (register,))

    def not_below(self, x: Register, y: Register) -> Condition:
        self.put("cmp.x", x, y)
        return flags("hs")

    def call(self, name: str) -> None:
        if name in self.functions:
            self.refer(self.functions[name], self.near("bl"))
        else:
            self.symbol_address(SCRATCH, name)
            self.call_address(SCRATCH)

    def call_address(self, register: Register) -> None:
        self.put("blr", register)

    def prologue(self) -> int:
        pairs = self._saved_pairs()
        for number, (first, second) in enumerate(pairs, 1):
            self.put("stp.x" if first.kind == "x" else "stp.d", first, second)
            self.note("below", amount=16 * number)
            self.note("saved", first.id, -16 * number)
            self.note("saved", second.id, 8 - 16 * number)
            if first is FRAME_POINTER:
                self.add(FRAME_POINTER, STACK_POINTER, 0)
        pages, rest = divmod(self.frame.size, PAGE)
        if pages:  # touch each, so that none of them can skip the guard page
            self.load_integer(SCRATCH, pages)
            self.place(probe := self.label())
            self.add(STACK_POINTER, STACK_POINTER, -PAGE)
            self.put("str.x", SCRATCH, STACK_POINTER, 0)
            self.add(SCRATCH, SCRATCH, -1)
            self.jump_if(self.nonzero(SCRATCH), probe)
        if rest:
            self.add(STACK_POINTER, STACK_POINTER, -rest)
        self.note("below", amount=self.frame.size + 16 * len(pairs))
        return self.frame.size + 16 * len(pairs)

    def epilogue(self) -> None:
        if self.frame.size:
            self.add(STACK_POINTER, STACK_POINTER, self.frame.size)
        pairs = self._saved_pairs()
        self.note("below", amount=16 * len(pairs))
        while pairs:
            first, second = pairs.pop()
            self.put("ldp.x" if first.kind == "x" else "ldp.d", first, second)
            self.note("below", amount=16 * len(pairs))
            self.note("restored", first.id)
            self.note("restored", second.id)
        self.put("ret")

    def _saved_pairs(self) -> list[tuple[Register, Register]]:
        """Pair the saved registers. An odd one out is paired with a scratch register."""
        pairs = [(FRAME_POINTER, LINK)] if self.frame.calls or self.frame.fallible else []
        for filler in (SCRATCH, FLOAT_SCRATCH):
            saved = [*(ALL[id] for id in self.frame.saved if ALL[id].kind == filler.kind), filler]
            pairs += zip(saved[::2], saved[1::2], strict=False)
        return pairs


def _access_ending(size: int, register: Register) -> str:
    return ("b.w", "h.w", ".w", ".x")[log2(size)] if register.kind == "x" else f".{'bhsdq'[log2(size)]}"
