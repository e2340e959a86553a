"""Machine ops and modes. Most take the name of their instruction as the first operand.

In a name, `?` stands for the letter of the type. Integers of every width are added and multiplied in 64 bits.
"""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_ops, field_assembler
from hussar.codegen.field_assembler import Address, Condition
from hussar.codegen.machine import MachineOp, Mode, Register
from hussar.ir.types import F32, F64, I64, Type
from hussar.rewrite.arithmetic import fits, log2
from hussar.targets.s390x.assembler import ZAssembler as Asm
from hussar.targets.s390x.assembler import flags
from hussar.targets.s390x.encodings import ENCODER, LANE_LETTERS
from hussar.targets.s390x.registers import SCRATCH, SPARE

BASED = field_assembler.BASED
INDEXED = field_assembler.INDEXED
OPPOSITE = common_ops.OPPOSITE
LOAD = common_ops.LOAD
STORE = common_ops.STORE
COPY = common_ops.COPY
IOTA = common_ops.IOTA
INDEX = field_assembler.INDEX
BRANCHING = common_ops.BRANCHING

_COMMUTING = frozenset({"msgr", "a?br", "m?br"})
_THREE_ADDRESS = {f"{letter}?br": f"wf{letter}db" for letter in "asmd"}


def _lettered(name: str, t: Type) -> str:
    if t.kind != "float":
        return name.replace("?", LANE_LETTERS.get(t.bits, ""))
    single = "s" if t.lanes > 1 else "ee" if name.startswith("m?") else "e"
    return name.replace("?", single if t.lane is F32 else "d")


def _plain(asm: Asm, t: Type, out: Register, name: str, *sources: Any) -> None:
    asm.put(_lettered(name, t), out, *sources)


def _updating(asm: Asm, t: Type, out: Register, name: str, x: Register, *sources: Any) -> None:
    """Emit an instruction that replaces its first operand."""
    if isinstance(sources[0], Address):
        encoding, *parts = asm.reached(_lettered(name, t), sources[0])
        asm.update(t, encoding, out, x, *parts)
    elif name in _COMMUTING and out is sources[0]:
        _plain(asm, t, out, name, x)
    elif name in _THREE_ADDRESS and out is not x and t is F64 and asm.target.vector_bytes:
        asm.put(_THREE_ADDRESS[name], out, x, *sources)
    else:
        asm.update(t, _lettered(name, t), out, x, *sources)


# Conditions


def _compare(asm: Asm, t: Type, name: str, x: Register, y: Register | int, code: str) -> Condition:
    asm.put(f"{name}{'g' * (t.bits != 32)}{'fi' if isinstance(y, int) else 'r'}", x, y)
    return flags(code)


def _compare_and_branch(asm: Asm, t: Type, name: str, x: Register, y: Register | int, code: str) -> Condition:
    branch = f"{name}{'g' * (t.bits != 32)}{'i' if isinstance(y, int) else 'r'}j{{}}"
    if isinstance(y, int) and not ENCODER.holds(branch.format(code), y, 1):
        return _compare(asm, t, name, x, y, code)
    return Condition(branch, code, (x, y))


def _compare_floats(asm: Asm, t: Type, x: Register, y: Register, code: str) -> Condition:
    _plain(asm, t, x, "c?br", y)
    return flags(code)


def _test(asm: Asm, t: Type, x: Register, y: Register | int, code: str) -> Condition:
    asm.put(*(("tmll", x, y) if isinstance(y, int) else ("ngrk", SCRATCH, x, y)))
    return flags(code)


def _overflow(asm: Asm, t: Type, out: Register, name: str, x: Register, y: Register | int) -> Condition:
    if name == "add":
        asm.add(out, x, y)
    else:
        asm.put("sgrk" if name == "sub" else "msgrkc", out, x, y)
    return flags("o")


def _all_lanes(asm: Asm, t: Type, lanes: Register) -> Condition:
    asm.put("vlgvg", SCRATCH, lanes)
    if t.size == 16:
        asm.put("vlgvg.second", SPARE, lanes)
        asm.put("ngrk", SCRATCH, SCRATCH, SPARE)
    elif t.size < 8:
        asm.put("srag", SCRATCH, SCRATCH, 64 - 8 * t.size)
    return _compare(asm, I64, "c", SCRATCH, -1, "e")


COMPARE = Mode(_compare)
COMPARE_AND_BRANCH = Mode(_compare_and_branch)
COMPARE_FLOATS = Mode(_compare_floats)
TEST = Mode(_test)
OVERFLOW = Mode(lambda asm, t, *operands: _overflow(asm, t, SCRATCH, *operands))
ALL_LANES = Mode(_all_lanes)


# Integers


def _paired(asm: Asm, t: Type, out: Register, name: str, half: int, x: Register, y: Register) -> None:
    """Use a register pair, whose first gets the remainder or the high product, and whose second the quotient."""
    if name == "mgrk":
        asm.put(name, SCRATCH, x, y)
    else:
        if name == "dlgr":
            asm.load_integer(SCRATCH, 0)
        asm.copy(t, SPARE, x)
        asm.put(name, SCRATCH, y)
    asm.copy(t, out, (SCRATCH, SPARE)[half])


def _checked_product(asm: Asm, t: Type, out: Register, x: Register, y: Register) -> None:
    """Multiply with a check.

    Before the z14 the long product is unsigned. A negative factor has added the other to its high half.
    """
    asm.copy(t, SPARE, x)
    asm.put("mlgr", SCRATCH, y)
    for sign, other in ((x, y), (y, x)):
        asm.put("srag", out, sign, 63)
        asm.put("ngrk", out, out, other)
        asm.put("sgrk", SCRATCH, SCRATCH, out)
    asm.put("srag", out, SPARE, 63)
    asm.jump_if(_compare_and_branch(asm, t, "c", SCRATCH, out, "ne"), asm.exit())
    asm.copy(t, out, SPARE)


def _set(asm: Asm, t: Type, out: Register, condition: Condition) -> None:
    asm.put("lghi", out, 0)
    asm.put(f"locghi{condition.code}", out, 1)


def _choose(asm: Asm, t: Type, out: Register, no: Register, yes: Register | int, condition: Condition) -> None:
    if out is yes:
        asm.put(f"locgr{asm.opposite(condition).code}", out, no)
    else:
        asm.update(t, f"{'locghi' if isinstance(yes, int) else 'locgr'}{condition.code}", out, no, yes)


def _add_to_memory(asm: Asm, t: Type, out: None, address: Address, step: int) -> None:
    if address.scaled or not fits(address.offset, 20):
        asm.access("la", SPARE, address)
        address = Address(SPARE)
    asm.put("agsi" if t is I64 else "asi", address.offset, address.base, step)


def _leading_zeros(asm: Asm, t: Type, out: Register, x: Register) -> None:
    asm.put("flogr", SCRATCH, x)
    asm.copy(t, out, SCRATCH)


def _atomic_add(asm: Asm, t: Type, out: Register, address: Register, x: Register) -> None:
    asm.put("laag" if t is I64 else "laa", out, x, address)
    asm.put("fence")


def _compare_exchange(asm: Asm, t: Type, out: Register, address: Register, expected: Register, new: Register) -> None:
    asm.update(t, "csg" if t is I64 else "csy", out, expected, new, address)


# An ordinary load acquires and an ordinary store releases, and compare-and-swap is a fence too.
ATOMIC_LOAD = MachineOp(lambda asm, t, out, address: asm.load(t, out, Address(address)))
ATOMIC_STORE = MachineOp(lambda asm, t, out, address, x: asm.store(t, Address(address), x))
ATOMIC_ADD = MachineOp(_atomic_add)
COMPARE_EXCHANGE = MachineOp(_compare_exchange, reuses=1)
FENCE = MachineOp(lambda asm, t, out: asm.put("fence"))
PREFETCH = MachineOp(lambda asm, t, out, address: asm.put("pfd", address))
LEADING_ZEROS = MachineOp(_leading_zeros)
SIGNED_LOAD = MachineOp(lambda asm, t, out, address: asm.access(f"lg{LANE_LETTERS[t.bits]}", out, address))
ADDRESS = MachineOp(lambda asm, t, out, address: asm.access("la", out, address))
ADD_TO_MEMORY = MachineOp(_add_to_memory)
PLAIN = MachineOp(_plain)
UPDATING = MachineOp(_updating, reuses=0)
PAIRED = MachineOp(_paired)
SET = MachineOp(_set)
CHOOSE = MachineOp(_choose, reuses=0)
CHECKED = MachineOp(lambda asm, t, out, *operands: asm.jump_if(_overflow(asm, t, out, *operands), asm.exit()))
CHECKED_PRODUCT = MachineOp(_checked_product, early=True)


# Floats, and vectors of any kind


def _move_bits(asm: Asm, t: Type, out: Register, x: Register) -> None:
    if out.kind == "r":
        asm.put("lgdr", out, x)
        if t.bits == 32:
            asm.put("srlg", out, out, 32)
    else:
        if t.bits == 32:
            asm.put("sllg", SCRATCH, x, 32)
        asm.put("ldgr", out, SCRATCH if t.bits == 32 else x)


def _splat(asm: Asm, t: Type, out: Register, x: Register) -> None:
    if x.kind == "r":
        asm.put(f"vlvg{LANE_LETTERS[t.bits]}", out, x)
    asm.put(f"vrep{LANE_LETTERS[t.bits]}", out, out if x.kind == "r" else x)


def _widen(asm: Asm, t: Type, out: Register, signed: int, bits: int, x: Register) -> None:
    for narrow in range(log2(bits), log2(t.bits)):
        asm.put(f"vup{'h' if signed else 'lh'}{LANE_LETTERS[1 << narrow]}", out, x)
        x = out


def _narrow(asm: Asm, t: Type, out: Register, bits: int, x: Register) -> None:
    for wide in range(log2(bits), log2(t.bits), -1):
        asm.put(f"vpk{LANE_LETTERS[1 << wide]}", out, x, x)
        x = out


def _convert_floats(asm: Asm, t: Type, out: Register, x: Register) -> None:
    """Convert between precisions. The instructions have their singles in the left half of each doubleword."""
    if t.bits == 64:
        asm.put("vmrhf", out, x, x)
        asm.put("vldeb", out, out)
    else:
        asm.put("vledb", out, x)
        asm.put("vesrlg", out, out, 32)
        asm.put("vpkg", out, out, out)


MOVE_BITS = MachineOp(_move_bits)
SPLAT = MachineOp(_splat)
WIDEN = MachineOp(_widen)
NARROW = MachineOp(_narrow)
CONVERT_FLOATS = MachineOp(_convert_floats)
UPPER_HALF = MachineOp(lambda asm, t, out, x: asm.put("vsldb", out, x, x, t.size // 2))
