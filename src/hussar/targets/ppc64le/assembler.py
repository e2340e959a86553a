"""Moves, accesses, calls and frames.

The module's pool of constants is its TOC. A function makes r2 point there from its own address in r12, and calls
within the module skip that. A single lies in its register as a double. A vector's first lane is its lowest bits,
so a short one is in what the manual calls the second doubleword.
"""

from __future__ import annotations

from hussar.codegen.buffer import Label
from hussar.codegen.code import RETURN_ADDRESS
from hussar.codegen.field_assembler import PAGE, Address, Condition, FieldAssembler, Way
from hussar.codegen.fields import Instruction
from hussar.codegen.machine import Register
from hussar.codegen.target import Target
from hussar.ir.types import F64, I64, INTEGERS, Type
from hussar.rewrite.arithmetic import fits, lowest_one
from hussar.targets.ppc64le.encodings import ENCODER, OPPOSITES
from hussar.targets.ppc64le.registers import ALL, SCRATCH, SPARE, STACK_POINTER, TOC, VECTOR_SCRATCH, R

_SAVED_LINK, _SAVED_TOC = 16, 24  # in a caller's frame
_SHORTEST_LINE = 32
_LOADS = {"i8": "lbz", "i16": "lhz", "i32": "lwz", "i64": "ld", "f32": "lfs", "f64": "lfd"}
_STORES = {"i8": "stb", "i16": "sth", "i32": "stw", "i64": "std", "f32": "stfs", "f64": "stfd"}
_COPIES = {"r": "mr", "f": "fmr"}


def flags(code: str) -> Condition:
    return Condition("b{}", code)


def flush_routine() -> bytes:
    def each_line(encoding: str, place: Register) -> list[Instruction]:
        return [
            (encoding, place),
            ("addi", place, place, _SHORTEST_LINE),
            ("cmpld", place, R[4]),
            ("blt", -12),
            ("sync",),
        ]

    return ENCODER.join([("mr", R[5], R[3]), *each_line("dcbst", R[5]), *each_line("icbi", R[3]), ("isync",), ("blr",)])


def _sum(to: Register, base: Register) -> Way:
    return 31, lambda distance: [("addis.ha", to, base, distance), ("addi.lo", to, to, distance)]


class PowerAssembler(FieldAssembler):
    encoder = ENCODER
    opposites = OPPOSITES
    jumps = ("b",)
    stack_pointer = STACK_POINTER

    def __init__(self, target: Target, listing: bool) -> None:
        super().__init__(target, listing)
        self.power9 = "power9" in target.features
        self._local_entries: dict[Label, Label] = {}

    def copy(self, type: Type, to: Register, source: Register) -> None:
        if to is not source:
            self.put(*((_COPIES[to.kind], to, source) if to.kind in _COPIES else ("xxlor", to, source, source)))

    def add(self, to: Register, x: Register, y: Register | int) -> None:
        if isinstance(y, Register):
            self.put("add", to, x, y)
        elif fits(y, 16):
            self.put("addi", to, x, y)
        else:
            self.load_integer(SPARE, y)
            self.put("add", to, x, SPARE)

    def access(self, name: str, register: Register, address: Address) -> None:
        """Emit a load or a store. `name` is the encoding with a displacement."""
        if not address.scaled and ENCODER.holds(name, address.offset, 1):
            self.put(name, register, address.offset, address.base)
        else:
            self._indexed(f"{name}x", register, address)

    def load(self, type: Type, to: Register, address: Address) -> None:
        if type.lanes == 1:
            self.access(_LOADS[type.name], to, address)
        elif type.size == 16 and self.power9:
            self.access("lxv", to, address)
        elif type.size == 8:
            self._indexed("lxvdsx", to, address)
        else:
            if type.size == 16:
                self._indexed("lxvd2x", to, address)
            else:
                self.load(INTEGERS[8 * type.size], SCRATCH, address)
                self.put("mtvsrd", to, SCRATCH)
            self.put("xxswapd", to, to)

    def store(self, type: Type, address: Address, source: Register) -> None:
        if type.lanes == 1:
            self.access(_STORES[type.name], source, address)
        elif type.size == 16 and self.power9:
            self.access("stxv", source, address)
        elif type.size >= 8:
            self.put("xxswapd", VECTOR_SCRATCH, source)
            self._indexed("stxsdx" if type.size == 8 else "stxvd2x", VECTOR_SCRATCH, address)
        else:
            self.lowest_bits(SCRATCH, source)
            self.store(INTEGERS[8 * type.size], address, SCRATCH)

    def lowest_bits(self, to: Register, vector: Register) -> None:
        self.put("xxswapd", VECTOR_SCRATCH, vector)
        self.put("mfvsrd", to, VECTOR_SCRATCH)

    def load_integer(self, to: Register, number: int) -> None:
        if fits(number, 16):
            self.put("li", to, number)
            return
        if fits(number, 32):
            self.put("lis", to, number >> 16)
        else:
            shift = lowest_one(number) if fits(number >> lowest_one(number), 32) else 32
            self.load_integer(to, number >> shift)
            self.put("rldicr", to, to, shift, 63 - shift)
            number &= (1 << shift) - 1
            if number >> 16:
                self.put("oris", to, to, number >> 16)
        if number & 0xFFFF:
            self.put("ori", to, to, number & 0xFFFF)

    def load_labelled(self, type: Type, to: Register, label: Label) -> None:
        if type.lanes > 1:
            self.refer(label, self.near("addi", SPARE, TOC), _sum(SPARE, TOC), origin=self.pool)
            self.load(type, to, Address(SPARE))
            return
        name, (bits, far) = _LOADS[type.name], _sum(SPARE, TOC)
        near: Way = 16, lambda distance: [(name, to, distance, TOC)]
        self.refer(label, near, (bits, lambda distance: [*far(distance), (name, to, 0, SPARE)]), origin=self.pool)

    def load_far_word(self, to: Register) -> None:
        self.put("addis.ha", SPARE, TOC, 0)
        self.put("ld", to, 0, SPARE)

    def find_pool(self) -> None:
        """Find the pool without r12, which a direct call from another object of the same file does not set."""
        self.put("mflr", SCRATCH)
        self.put("bcl")
        self.place(here := self.label())
        self.put("mflr", SPARE)
        self.put("mtlr", SCRATCH)
        self.refer(self.pool, _sum(TOC, SPARE), origin=here)

    def label_address(self, to: Register, label: Label) -> None:
        self.refer(label, _sum(SPARE, TOC), origin=self.pool)
        self.copy(I64, to, SPARE)

    def clear(self, to: Register) -> None:
        self.put("xxlxor", to, to, to)

    def nonzero(self, register: Register) -> Condition:
        self.put("cmpdi", register, 0)
        return flags("ne")

    def not_below(self, x: Register, y: Register) -> Condition:
        self.put("cmpld", x, y)
        return flags("ge")

    def call(self, name: str) -> None:
        if name in self.functions:
            self.refer(self._local_entry(self.functions[name]), self.near("bl"))
        else:
            self.symbol_address(SPARE, name)
            self.call_address(SPARE)

    def call_address(self, register: Register) -> None:
        if register is not SPARE:  # where the callee finds its TOC from
            self.copy(I64, SPARE, register)
        self.put("mtctr", SPARE)
        self.put("bctrl")
        self.put("ld", TOC, _SAVED_TOC, STACK_POINTER)

    def prologue(self) -> int:
        if self.notes:
            self.find_pool()
        else:
            self.refer(self.pool, _sum(TOC, SPARE), origin=self.entry)
        self.place(self._local_entry(self.entry))
        if self._calls():
            self.put("mflr", SCRATCH)
            self.put("std", SCRATCH, _SAVED_LINK, STACK_POINTER)
            self.note("saved", RETURN_ADDRESS, _SAVED_LINK)
        for type, register, address in self._saves():
            self.store(type, address, register)
            self.note("saved", register.id, address.offset)
        pages, rest = divmod(self._reserved(), PAGE)
        back_chain = SCRATCH if pages else STACK_POINTER
        if pages:  # touch each, so that none of them can skip the guard page
            self.load_integer(SCRATCH, pages)
            self.put("mtctr", SCRATCH)
            self.copy(I64, back_chain, STACK_POINTER)
            self.put("stdu", back_chain, -PAGE, STACK_POINTER)
            self.put("bdnz", -4)
        if rest:
            self.put("stdu", back_chain, -rest, STACK_POINTER)
        self.note("below", amount=self._reserved())
        if self._calls():
            self.put("std", TOC, _SAVED_TOC, STACK_POINTER)
        return self._reserved()

    def epilogue(self) -> None:
        if self._reserved():
            self.add(STACK_POINTER, STACK_POINTER, self._reserved())
            self.note("below")
        if self._calls():
            self.put("ld", SCRATCH, _SAVED_LINK, STACK_POINTER)
            self.put("mtlr", SCRATCH)
        for type, register, address in self._saves():
            self.load(type, register, address)
        self.put("blr")

    def _calls(self) -> bool:
        return self.frame.calls or self.frame.fallible

    def _saves(self) -> list[tuple[Type, Register, Address]]:
        """Place the saved registers in the 288 bytes below the caller's frame, which no signal handler overwrites."""
        places = [(ALL[id], Address(STACK_POINTER, offset=-8 * n)) for n, id in enumerate(self.frame.saved, 1)]
        return [(I64 if register.kind == "r" else F64, register, address) for register, address in places]

    def _reserved(self) -> int:
        if self._calls() or self.frame.offsets:
            return self.frame.size + (len(self.frame.saved) + 1) // 2 * 16
        return 0

    def _local_entry(self, function: Label) -> Label:
        if function not in self._local_entries:
            self._local_entries[function] = self.label()
        return self._local_entries[function]

    def _indexed(self, name: str, register: Register, address: Address) -> None:
        base, index, _, offset = address
        if offset:
            self.load_integer(index := SPARE, offset)
        self.put(name, register, *((base, index) if index else (0, base)))
