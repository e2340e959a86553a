"""Machine ops and modes. Most take the name of their instruction as the first operand.

In the name of a vector instruction, `?` stands for the letter of its lanes. Conditions are in cr0.
"""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_ops, field_assembler
from hussar.codegen.field_assembler import Address, Condition
from hussar.codegen.machine import MachineOp, Mode, Register
from hussar.ir.types import F32, I64, Type
from hussar.rewrite.arithmetic import log2, lowest_one
from hussar.targets.ppc64le.assembler import PowerAssembler as Asm
from hussar.targets.ppc64le.assembler import flags
from hussar.targets.ppc64le.encodings import CONDITION_BITS, LANE_LETTERS, OPPOSITES
from hussar.targets.ppc64le.registers import FLOAT_SCRATCH, SCRATCH, SPARE, VECTOR_SCRATCH

BASED = field_assembler.BASED
INDEXED = field_assembler.INDEXED
OPPOSITE = common_ops.OPPOSITE
LOAD = common_ops.LOAD
STORE = common_ops.STORE
COPY = common_ops.COPY
IOTA = common_ops.IOTA
INDEX = field_assembler.INDEX
BRANCHING = common_ops.BRANCHING


def _rotate(asm: Asm, t: Type, out: Register, x: Register, count: int, mask: int, record: str = "") -> None:
    """Rotate and mask. The mask's ones reach the lowest bit or the highest, or begin at `count`."""
    above = 64 - mask.bit_length()
    if mask & 1:
        asm.put(f"rldicl{record}", out, x, count, above)
    elif above:
        asm.put(f"rldic{record}", out, x, count, above)
    else:
        asm.put(f"rldicr{record}", out, x, count, 63 - lowest_one(mask))


# Conditions


def _compare(asm: Asm, t: Type, name: str, x: Register, y: Register | int, code: str) -> Condition:
    asm.put(f"{name}{'w' if t.bits == 32 else 'd'}{'i' if isinstance(y, int) else ''}", x, y)
    return flags(code)


def _compare_floats(asm: Asm, t: Type, x: Register, y: Register, code: str) -> Condition:
    asm.put("fcmpu", x, y)
    if code != "le":
        return flags(code)
    asm.put("cror")  # "not greater" would hold for NaN
    return flags("eq")


def _test(asm: Asm, t: Type, x: Register, y: Register | int, code: str) -> Condition:
    """Test `x & y` by a record form, which compares its whole result with zero."""
    if isinstance(y, Register) or y < 1 << 16:
        asm.put("and." if isinstance(y, Register) else "andi.", SCRATCH, x, y)
    else:
        _rotate(asm, t, SCRATCH, x, -lowest_one(y) % 64, y >> lowest_one(y), ".")
    return flags(code)


def _all_lanes(asm: Asm, t: Type, lanes: Register) -> Condition:
    asm.lowest_bits(SCRATCH, lanes)
    if t.size == 16:
        asm.put("mfvsrd", SPARE, lanes)
        asm.put("and", SCRATCH, SCRATCH, SPARE)
    asm.put("not", SCRATCH, SCRATCH)
    return _test(asm, I64, SCRATCH, (1 << 8 * min(t.size, 8)) - 1, "eq")


COMPARE = Mode(_compare)
COMPARE_FLOATS = Mode(_compare_floats)
TEST = Mode(_test)
ALL_LANES = Mode(_all_lanes)


# Integers


def _choose(asm: Asm, t: Type, out: Register, no: Register | int, yes: Register | int, condition: Condition) -> None:
    """Select between two registers. `isel` reads zero for r0 as its first choice only."""
    code = condition.code
    if code not in CONDITION_BITS:
        no, yes, code = yes, no, OPPOSITES[code]
    if isinstance(yes, int) and yes:
        asm.load_integer(SPARE, yes)
        yes = SPARE
    if isinstance(no, int):
        asm.load_integer(SCRATCH, no)
        no = SCRATCH
    asm.put("isel", out, yes, no, CONDITION_BITS[code])


def _checked(asm: Asm, t: Type, out: Register, name: str, x: Register, y: Register | int) -> None:
    """Emit checked arithmetic. The overflow bit is slow to read, so the signs are compared instead."""
    if isinstance(y, int):
        asm.copy(t, old := SPARE if out is x else x, x)
        asm.put("addi", out, x, y)
        overflowed = _compare(asm, t, "cmp", out, old, "gt" if y < 0 else "lt")
    elif name == "mul":
        asm.put("mulhd", SCRATCH, x, y)
        asm.put("mulld", out, x, y)
        asm.put("sradi", SPARE, out, 63)
        overflowed = _compare(asm, t, "cmp", SCRATCH, SPARE, "ne")
    else:
        asm.put("eqv" if name == "add" else "xor", SCRATCH, x, y)
        kept = x if out is not x else y if out is not y else SPARE
        if kept is SPARE:
            asm.copy(t, kept, x)
        asm.put(name, out, x, y)
        asm.put("eqv" if name == "sub" and kept is y else "xor", SPARE, out, kept)
        overflowed = _test(asm, t, SCRATCH, SPARE, "lt")
    asm.jump_if(overflowed, asm.exit())


def _signed_load(asm: Asm, t: Type, out: Register, address: Address) -> None:
    asm.access("lha" if t.bits == 16 else "lwa", out, address)


SIGNED_LOAD = MachineOp(_signed_load)
PLAIN = MachineOp(lambda asm, t, out, name, *sources: asm.put(name, out, *sources))
ROTATE = MachineOp(_rotate)
INSERT = MachineOp(lambda asm, t, out, old, x, count: asm.update(t, "rldimi", out, old, x, count, 0), reuses=0)
CHOOSE = MachineOp(_choose)
CHECKED = MachineOp(_checked)


# Atomics. `sync` comes before whatever is sequentially consistent, and `lwsync` after a load or before a store.


def _atomic_load(asm: Asm, t: Type, out: Register, address: Register) -> None:
    asm.put("sync")
    asm.load(t, out, Address(address))
    asm.put("lwsync")


def _atomic_store(asm: Asm, t: Type, out: None, address: Register, x: Register) -> None:
    asm.put("lwsync")
    asm.store(t, Address(address), x)


def _update(asm: Asm, t: Type, out: Register, address: Register, x: Register, new: Register | None = None) -> None:
    """Add `x`, or else store `new` in its place, until the reservation holds."""
    letter, again, done = "d" if t is I64 else "w", asm.label(), asm.label()
    asm.put("sync")
    asm.place(again)
    asm.put(f"l{letter}arx", out, address)
    if new:
        asm.jump_if(_compare(asm, t, "cmp", out, x, "ne"), done)
    else:
        asm.add(SCRATCH, out, x)
    asm.put(f"st{letter}cx.", new or SCRATCH, address)
    asm.jump_if(flags("ne"), again)
    asm.place(done)
    asm.put("lwsync")


ATOMIC_LOAD = MachineOp(_atomic_load)
ATOMIC_STORE = MachineOp(_atomic_store)
ATOMIC_ADD = MachineOp(_update, early=True)
COMPARE_EXCHANGE = MachineOp(_update, early=True)
FENCE = MachineOp(lambda asm, t, out: asm.put("sync"))
PREFETCH = MachineOp(lambda asm, t, out, address: asm.put("dcbt", address))


# Floats, and vectors of any kind


def _from_integer(asm: Asm, t: Type, out: Register, name: str, x: Register) -> None:
    asm.put("mtvsrd", out, x)
    asm.put(name + "s" * (t is F32), out, out)


def _to_integer(asm: Asm, t: Type, out: Register, x: Register) -> None:
    """Convert a float of type `t` to an integer."""
    asm.put("fctidz", FLOAT_SCRATCH, x)
    asm.put("mfvsrd", out, FLOAT_SCRATCH)


def _move_bits(asm: Asm, t: Type, out: Register, x: Register) -> None:
    """Move bits between a float and an integer. Those of a single are the upper half of the doubleword."""
    if t.bits == 64:
        asm.put("mfvsrd" if out.kind == "r" else "mtvsrd", out, x)
    elif out.kind == "r":
        asm.put("xscvdpspn", FLOAT_SCRATCH, x)
        asm.put("mfvsrd", out, FLOAT_SCRATCH)
        asm.put("rldicl", out, out, 32, 32)
    else:
        asm.put("rldicr", SCRATCH, x, 32, 31)
        asm.put("mtvsrd", out, SCRATCH)
        asm.put("xscvspdpn", out, out)


def _packed(asm: Asm, t: Type, out: Register, name: str, *sources: Any) -> None:
    letter = "s" if t.lane is F32 else LANE_LETTERS[t.bits]
    asm.put(name.replace("?", letter), out, *sources)


def _fused(asm: Asm, t: Type, out: Register, z: Register, x: Register, y: Register) -> None:
    asm.update(t, "xvmaddasp" if t.lane is F32 else "xvmaddadp", out, z, x, y)


def _splat(asm: Asm, t: Type, out: Register, x: Register) -> None:
    if x.kind == "r":
        asm.put("mtvsrd", out, x)
        asm.put("xxspltd" if t.bits == 64 else f"vsplt{LANE_LETTERS[t.bits]}", out, out)
    elif t.bits == 64:
        asm.put("xxspltd", out, x)
    else:
        asm.put("xscvdpspn", out, x)
        asm.put("vspltw.single", out, out)


def _first_lane(asm: Asm, t: Type, out: Register, x: Register) -> None:
    if out.kind == "r":
        asm.lowest_bits(out, x)
    elif t.bits == 64:
        asm.put("xxswapd", out, x)
    else:
        asm.put("xxsldwi", out, x, x, 3)
        asm.put("xscvspdpn", out, out)


def _widen(asm: Asm, t: Type, out: Register, signed: int, bits: int, x: Register) -> None:
    if not signed:
        asm.clear(VECTOR_SCRATCH)
    for narrow in range(log2(bits), log2(t.bits)):
        letter = LANE_LETTERS[1 << narrow]
        asm.put(*((f"vupkls{letter}", out, x) if signed else (f"vmrgl{letter}", out, VECTOR_SCRATCH, x)))
        x = out


def _narrow(asm: Asm, t: Type, out: Register, bits: int, x: Register) -> None:
    for wide in range(log2(bits), log2(t.bits), -1):
        asm.put(f"vpku{LANE_LETTERS[1 << wide]}um", out, x, x)
        x = out


def _convert_floats(asm: Asm, t: Type, out: Register, x: Register) -> None:
    """Convert between precisions. The instructions have their singles in the upper half of each doubleword."""
    if t.bits == 64:
        asm.put("xxmrglw", out, x, x)
        asm.put("xvcvspdp", out, out)
    else:
        asm.put("xvcvdpsp", out, x)
        asm.put("xxsldwi", out, out, out, 3)
        asm.put("vpkudum", out, out, out)


FLOAT = MachineOp(lambda asm, t, out, name, *sources: asm.put(name + "s" * (t is F32), out, *sources))
FROM_INTEGER = MachineOp(_from_integer)
TO_INTEGER = MachineOp(_to_integer)
TO_DOUBLE = MachineOp(lambda asm, t, out, x: asm.copy(t, out, x), reuses=0)
MOVE_BITS = MachineOp(_move_bits)
PACKED = MachineOp(_packed)
FUSED = MachineOp(_fused, reuses=0)
SPLAT = MachineOp(_splat)
FIRST_LANE = MachineOp(_first_lane)
WIDEN = MachineOp(_widen)
NARROW = MachineOp(_narrow)
CONVERT_FLOATS = MachineOp(_convert_floats)
UPPER_HALF = MachineOp(lambda asm, t, out, x: asm.put("vsldoi", out, x, x, 16 - t.size // 2))
