"""Moves, accesses, calls and frames.

A single is the left half of its register, and a vector's first lane is its leftmost: so is a short vector.
"""

from __future__ import annotations

from typing import Any

from hussar.codegen.buffer import Label
from hussar.codegen.field_assembler import PAGE, Address, Condition, FieldAssembler
from hussar.codegen.machine import Register
from hussar.ir.types import F32, F64, I64, Type
from hussar.rewrite.arithmetic import fits
from hussar.targets.s390x.encodings import ENCODER, LANE_LETTERS, OPPOSITES
from hussar.targets.s390x.registers import ALL, LINK, SCRATCH, SPARE, STACK_POINTER

_LOADS = {"i8": "llgc", "i16": "llgh", "i32": "llgf", "i64": "lg", "f32": "le", "f64": "ld"}
_STORES = {"i8": "stc", "i16": "sth", "i32": "st", "i64": "stg", "f32": "ste", "f64": "std"}
_COPIES = {"r": "lgr", "f": "ldr", "v": "vlr"}


def flags(code: str) -> Condition:
    return Condition("j{}", code)


class ZAssembler(FieldAssembler):
    encoder = ENCODER
    opposites = OPPOSITES
    jumps = ("j", "jg")
    stack_pointer = STACK_POINTER

    def copy(self, type: Type, to: Register, source: Register) -> None:
        if to is not source:
            self.put(_COPIES[to.kind if to.kind == source.kind else "v"], to, source)

    def add(self, to: Register, x: Register, y: Register | int) -> None:
        """Add, and leave the condition code of a signed addition."""
        if isinstance(y, Register) or fits(y, 16):
            self.put("agrk" if isinstance(y, Register) else "aghik", to, x, y)
        else:
            self.update(I64, "agfi", to, x, y)

    def reached(self, name: str, address: Address) -> tuple[str, int, Any, Register]:
        """Return an encoding that can take the address (a long one ends in `y`), its displacement, index and base."""
        base, index, _, offset = address
        for encoding in (name, f"{name}y"):
            if encoding in ENCODER.table and ENCODER.holds(encoding, offset, 1):
                return encoding, offset, index or 0, base
        self.load_integer(SPARE, offset)
        if index:
            self.put("la", SPARE, 0, SPARE, index)
        return name, 0, SPARE, base

    def access(self, name: str, register: Register, address: Address) -> None:
        encoding, *parts = self.reached(name, address)
        self.put(encoding, register, *parts)

    def load(self, type: Type, to: Register, address: Address) -> None:
        short = f"vlrep{LANE_LETTERS[8 * type.size]}" if type.size < 16 else "vl"
        self.access(_LOADS.get(type.name, short), to, address)

    def store(self, type: Type, address: Address, source: Register) -> None:
        short = f"vste{LANE_LETTERS[8 * type.size]}" if type.size < 16 else "vst"
        self.access(_STORES.get(type.name, short), source, address)

    def frame_place(self, type: Type, offset: int) -> Address:
        """Address a word of the frame. C passes a single in the second half of its word."""
        return Address(STACK_POINTER, offset=offset + 4 * (type is F32))

    def load_integer(self, to: Register, number: int) -> None:
        high, low = divmod(number & (1 << 64) - 1, 1 << 32)
        if fits(number, 32):
            self.put("lghi" if fits(number, 16) else "lgfi", to, number)
        elif high:
            self.put("llihf", to, high)
            if low:
                self.put("iilf", to, low)
        else:
            self.put("llilf", to, low)

    def load_labelled(self, type: Type, to: Register, label: Label) -> None:
        if type is I64:
            self.refer(label, self.near("lgrl", to))
        else:
            self.label_address(SPARE, label)
            self.load(type, to, Address(SPARE))

    def load_far_word(self, to: Register) -> None:
        self.put("lgrl", to, 0)

    def label_address(self, to: Register, label: Label) -> None:
        self.refer(label, self.near("larl", to))

    def clear(self, to: Register) -> None:
        self.put("lzdr" if to.kind == "f" else "vzero", to)

    def nonzero(self, register: Register) -> Condition:
        return Condition("cgij{}", "ne", (register, 0))

    def not_below(self, x: Register, y: Register) -> Condition:
        return Condition("clgrj{}", "nl", (x, y))

    def call(self, name: str) -> None:
        if name in self.functions:
            self.refer(self.functions[name], self.near("brasl", LINK))
        else:
            self.symbol_address(SPARE, name)
            self.call_address(SPARE)

    def call_address(self, register: Register) -> None:
        self.put("basr", LINK, register)

    def prologue(self) -> int:
        if first := self._first_saved():
            self.put("stmg", first, LINK, 8 * first.number, STACK_POINTER)  # the caller has made room
            for id in range(first.id, LINK.id + 1):
                self.note("saved", id, 8 * id)
        pages, rest = divmod(self._reserved(), PAGE)
        if pages:  # touch each, so that none of them can skip the guard page
            self.load_integer(SCRATCH, pages)
            self.place(probe := self.label())
            self.add(STACK_POINTER, STACK_POINTER, -PAGE)
            self.store_frame(I64, SCRATCH, 0)
            self.refer(probe, self.near("brctg", SCRATCH))
        if rest:
            self.add(STACK_POINTER, STACK_POINTER, -rest)
        self.note("below", amount=self._reserved())
        for offset, register in self._saved_floats():
            self.store_frame(F64, register, offset)
            self.note("saved", register.id, offset - self._reserved())
        return self._reserved()

    def epilogue(self) -> None:
        for offset, register in self._saved_floats():
            self.load_frame(F64, register, offset)
            self.note("restored", register.id)
        if self._reserved():
            self.add(STACK_POINTER, STACK_POINTER, self._reserved())
            self.note("below")
        if first := self._first_saved():
            self.put("lmg", first, LINK, 8 * first.number, STACK_POINTER)
        self.put("br", LINK)

    def _calls(self) -> bool:
        return self.frame.calls or self.frame.fallible

    def _first_saved(self) -> Register | None:
        """Find the lowest saved register. All from there to the link register are saved at once."""
        saved = [ALL[id] for id in self.frame.saved if ALL[id].kind == "r"]
        if saved:
            return saved[0]
        return LINK if self._calls() or self.frame.used >> LINK.id & 1 else None

    def _saved_floats(self) -> list[tuple[int, Register]]:
        saved = [ALL[id] for id in self.frame.saved if ALL[id].kind == "f"]
        return [(self.frame.size + 8 * n, register) for n, register in enumerate(saved)]

    def _reserved(self) -> int:
        floats = len(self._saved_floats())
        return self.frame.size + 8 * floats if floats or self._calls() or self.frame.offsets else 0
