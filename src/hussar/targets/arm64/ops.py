"""Machine ops and modes. Most take the name of their instruction as the first operand, and add the type's shape."""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_ops, field_assembler
from hussar.codegen.field_assembler import Address, Condition
from hussar.codegen.machine import MachineOp, Mode, Register
from hussar.ir.types import F32, F64, I64, Type
from hussar.rewrite.arithmetic import log2
from hussar.targets.arm64.assembler import Arm64Assembler as Asm
from hussar.targets.arm64.assembler import Shifted, flags, shape
from hussar.targets.arm64.encodings import ARRANGEMENTS, CODES
from hussar.targets.arm64.registers import FLOAT_SCRATCH, SCRATCH, SPARE, ZERO

BASED = field_assembler.BASED
INDEXED = field_assembler.INDEXED
OPPOSITE = common_ops.OPPOSITE
LOAD = common_ops.LOAD
STORE = common_ops.STORE
COPY = common_ops.COPY
IOTA = common_ops.IOTA
INDEX = field_assembler.INDEX

SHIFTED = Mode(lambda asm, t, *parts: Shifted(*parts))


# Conditions


def _compare(asm: Asm, t: Type, name: str, x: Register, y: Any, code: str) -> Condition:
    asm.arithmetic(name, t, x, y)
    return flags(code)


def _overflow(asm: Asm, t: Type, out: Register, name: str, x: Register, y: Any) -> Condition:
    if name != "mul":
        asm.arithmetic(f"{name}s", I64, out, x, y)
        return flags("vs")
    asm.put("smulh.x", SPARE, x, y)
    asm.put("mul.x", out, x, y)
    return _compare(asm, I64, "cmp", SPARE, Shifted("asr", out, 63), "ne")


def _all_lanes(asm: Asm, t: Type, lanes: Register) -> Condition:
    if t.size == 16:
        asm.put("uminp", FLOAT_SCRATCH, lanes, lanes)
    asm.put("fmov.x", SCRATCH, FLOAT_SCRATCH if t.size == 16 else lanes)
    if t.size >= 8:
        return _compare(asm, I64, "cmp", SCRATCH, -1, "eq")
    asm.put("mvn.x", SCRATCH, SCRATCH)
    return _compare(asm, I64, "tst", SCRATCH, (1 << 8 * t.size) - 1, "eq")


COMPARE = Mode(_compare)
OVERFLOW = Mode(lambda asm, t, *operands: _overflow(asm, t, SCRATCH, *operands))
ALL_LANES = Mode(_all_lanes)
ZERO_TEST = Mode(lambda asm, t, x, code: Condition(f"cb{{}}.{shape(t)}", code, (x,)))
BIT_TEST = Mode(lambda asm, t, x, bit, code: Condition("tb{}", code, (x, bit)))


# Instructions


def _plain(asm: Asm, t: Type, out: Register, name: str, *sources: Any) -> None:
    asm.put(f"{name}.{shape(t)}", out, *sources)


def _conditional(asm: Asm, t: Type, out: Register, name: str, *operands: Any) -> None:
    _plain(asm, t, out, name, *operands[:-1], CODES.index(operands[-1].code))


def _updating(asm: Asm, t: Type, out: Register, name: str, old: Register, *sources: Any) -> None:
    asm.update(t, f"{name}.{shape(t)}", out, old, *sources)


def _signed_load(asm: Asm, t: Type, out: Register, address: Address) -> None:
    asm.access(f"ldrs{'bhw'[log2(t.size)]}.x", t.size, out, address)


def _blend(asm: Asm, t: Type, out: Register, no: Register, yes: Register, chosen: Register) -> None:
    if out is no:
        _plain(asm, t, out, "bit", yes, chosen)
    elif out is yes:
        _plain(asm, t, out, "bif", no, chosen)
    else:
        _updating(asm, t, out, "bsl", chosen, yes, no)


def _widen(asm: Asm, t: Type, out: Register, signed: int, bits: int, x: Register) -> None:
    for wider in range(log2(bits), log2(t.bits)):
        asm.put(f"{'us'[signed]}xtl.{ARRANGEMENTS[2 << wider]}", out, x)
        x = out


def _narrow(asm: Asm, t: Type, out: Register, bits: int, x: Register) -> None:
    for narrower in reversed(range(log2(t.bits), log2(bits))):
        asm.put(f"xtn.{ARRANGEMENTS[1 << narrower]}", out, x)
        x = out


def _shuffle(asm: Asm, t: Type, out: Register, x: Register, y: Register, places: bytes) -> None:
    """Emit the instruction that has this pattern, or else look up the bytes in each operand."""
    for half in (0, 1) if t.size == 16 else ():
        zipped = [(half * t.lanes + n) // 2 + n % 2 * t.lanes for n in range(t.lanes)]
        for name, pattern in (("uzp", range(half, 2 * t.lanes, 2)), ("zip", zipped)):
            if places == bytes(pattern):
                _plain(asm, t, out, f"{name}{half + 1}", x, y)
                return
    wanted = [place * t.lane.size + n for place in places for n in range(t.lane.size)]
    name = "tbl"  # which clears the bytes whose place is out of range. `tbx` leaves them
    for source, start in ((x, 0), (y, t.size)):
        own = bytes([byte - start if 0 <= byte - start < t.size else 255 for byte in wanted])
        if min(own) < 255:
            asm.load_labelled(t, FLOAT_SCRATCH, asm.constant(own.ljust(16, b"\xff")))
            asm.put(name, out, source, FLOAT_SCRATCH)
            name = "tbx"


def _count_ones(asm: Asm, t: Type, out: Register, x: Register) -> None:
    _plain(asm, F64 if t is I64 else F32, FLOAT_SCRATCH, "fmov", x)
    asm.put("cnt.16b", FLOAT_SCRATCH, FLOAT_SCRATCH)
    asm.put("addv", FLOAT_SCRATCH, FLOAT_SCRATCH)
    asm.put("fmov.w", out, FLOAT_SCRATCH)


COUNT_ONES = MachineOp(_count_ones)
SHUFFLE = MachineOp(_shuffle, early=True)
JOIN = MachineOp(lambda asm, t, out, x, y: asm.put(f"zip1.{ARRANGEMENTS[4 * t.size]}", out, x, y))
SIGNED_LOAD = MachineOp(_signed_load)
STORE_ZERO = MachineOp(lambda asm, t, out, address: asm.store(t, address, ZERO))
PLAIN = MachineOp(_plain)
ARITHMETIC = MachineOp(lambda asm, t, out, name, x, y: asm.arithmetic(name, t, out, x, y))
CONDITIONAL = MachineOp(_conditional)
UPDATING = MachineOp(_updating, reuses=0)
CHECKED = MachineOp(lambda asm, t, out, *operands: asm.jump_if(_overflow(asm, t, out, *operands), asm.exit()))
BLEND = MachineOp(_blend, reuses=0)
SPLAT = MachineOp(lambda asm, t, out, x: _plain(asm, t, out, f"dup.{x.kind}", x))
WIDEN = MachineOp(_widen)
NARROW = MachineOp(_narrow)
UPPER_HALF = MachineOp(lambda asm, t, out, x: asm.put("ext", out, x, x, t.size // 2))


# Atomics, by exclusive accesses: not every such CPU has the instructions of ARMv8.1.


def _atomic_add(asm: Asm, t: Type, out: Register, address: Register, x: Register) -> None:
    asm.place(again := asm.label())
    _plain(asm, t, out, "ldaxr", address)
    asm.add(SCRATCH, out, x)
    _plain(asm, t, address, "stlxr")
    asm.jump_if(asm.nonzero(SPARE), again)


def _compare_exchange(asm: Asm, t: Type, out: Register, address: Register, expected: Register, new: Register) -> None:
    asm.copy(t, SCRATCH, new)
    asm.place(again := asm.label())
    _plain(asm, t, out, "ldaxr", address)
    asm.jump_if(_compare(asm, t, "cmp", out, expected, "ne"), done := asm.label())
    _plain(asm, t, address, "stlxr")
    asm.jump_if(asm.nonzero(SPARE), again)
    asm.place(done)


ATOMIC_LOAD = MachineOp(lambda asm, t, out, address: _plain(asm, t, out, "ldar", address))
ATOMIC_STORE = MachineOp(lambda asm, t, out, address, x: _plain(asm, t, x, "stlr", address))
ATOMIC_ADD = MachineOp(_atomic_add, early=True)
COMPARE_EXCHANGE = MachineOp(_compare_exchange, early=True)
FENCE = MachineOp(lambda asm, t, out: asm.put("dmb"))
PREFETCH = MachineOp(lambda asm, t, out, address: asm.put("prfm", address))
