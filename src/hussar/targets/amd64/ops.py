"""Machine ops and modes. Most take the name of their instruction as the first operand.

Two-address instructions are offered as three-address ops: they add a move when the result's register is not
the first operand's, which the `reuses` hint makes rare.
"""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_ops
from hussar.codegen.machine import MachineOp, Mode, Register, mask
from hussar.ir.types import I64, Type
from hussar.targets.amd64 import shuffles
from hussar.targets.amd64.assembler import Amd64Assembler as Asm
from hussar.targets.amd64.assembler import vector_size, word_size
from hussar.targets.amd64.encode import AsmOperand, MemoryOperand, Only, is_upper
from hussar.targets.amd64.registers import RAX, RCX, RDX, SCRATCH

OPPOSITE = common_ops.OPPOSITE
LOAD = common_ops.LOAD
STORE = common_ops.STORE
COPY = common_ops.COPY
IOTA = common_ops.IOTA
BRANCHING = common_ops.BRANCHING

_COMMUTING = frozenset({"add", "imul", "and", "or", "xor", "mul", "andps", "orps", "xorps"})
_LANE_LETTERS = {8: "b", 16: "w", 32: "d", 64: "q"}
_UNPACKS = {1: "vpunpcklbw", 2: "vpunpcklwd", 4: "vpunpckldq", 8: "vpunpcklqdq"}  # by the bytes that they interleave


def _suffix(t: Type) -> str:
    """Return what an instruction's name ends in, for this type."""
    if t.kind != "float":
        return _LANE_LETTERS[t.bits]
    return ("p" if t.lanes > 1 else "s") + ("s" if t.bits == 32 else "d")


# Addresses

BASED = Mode(lambda asm, t, base, offset: MemoryOperand(base, None, 1, offset))
INDEXED = Mode(lambda asm, t, base, index, scale, offset: MemoryOperand(base, index, scale, offset))


# Conditions


def _compare(asm: Asm, t: Type, name: str, x: AsmOperand, y: AsmOperand, condition: str) -> str:
    asm.put(name, t.size, x, y)
    return condition


def _compare_floats(asm: Asm, t: Type, x: Register, y: AsmOperand, condition: str) -> str:
    asm.put(f"{asm.v}ucomi{_suffix(t)}", 16, x, y)
    return condition


def _overflow(asm: Asm, t: Type, name: str, x: Register, y: AsmOperand) -> str:
    _arithmetic(asm, t, SCRATCH, name, x, y)
    return "o"


def _all_lanes(asm: Asm, t: Type, lanes: Register) -> str:
    asm.put("vpmovmskb", vector_size(t), SCRATCH, lanes)
    asm.put("not", 4, SCRATCH)
    asm.put("test", 4, SCRATCH, -1 if t.size == 32 else (1 << t.size) - 1)
    return "e"


COMPARE = Mode(_compare)
COMPARE_FLOATS = Mode(_compare_floats)
OVERFLOW = Mode(_overflow)
ALL_LANES = Mode(_all_lanes)


# Integers


def _arithmetic(asm: Asm, t: Type, out: Register, name: str, x: Register, y: AsmOperand) -> None:
    """Emit integer arithmetic, and leave the instruction's flags set."""
    size = word_size(t)
    if name == "imul" and isinstance(y, int):
        asm.put(name, size, out, x, y)
    elif out is y and name in _COMMUTING:
        asm.put(name, size, out, x)
    else:
        overwrites = out is not x and (out is y or (isinstance(y, MemoryOperand) and out in (y.base, y.scaled)))
        work = SCRATCH if overwrites else out
        asm.copy(t, work, x)
        asm.put(name, size, work, y)
        asm.copy(t, out, work)


def _add(asm: Asm, t: Type, out: Register, x: Register, y: Register | MemoryOperand | int) -> None:
    if out is x or out is y or isinstance(y, MemoryOperand):
        _arithmetic(asm, t, out, "add", x, y)
    else:
        asm.put("lea", word_size(t), out, MemoryOperand(x, None, 1, y) if isinstance(y, int) else MemoryOperand(x, y))


def _unary(asm: Asm, t: Type, out: Register, name: str, x: Register) -> None:
    asm.copy(t, out, x)
    asm.put(name, word_size(t), out)


def _shift_by_cl(asm: Asm, t: Type, out: Register, name: str, count: Register, x: Register) -> None:
    asm.copy(t, out, x)
    asm.put(name, word_size(t), out, count)


def _divide(asm: Asm, t: Type, out: Register, name: str, x: Register, y: Register) -> None:
    if name == "idiv":
        asm.put("cqo" if t.size == 8 else "cdq", t.size)
    else:
        asm.put("xor", 4, RDX, RDX)
    asm.put(name, t.size, y)


def _set(asm: Asm, t: Type, out: Register, condition: str) -> None:
    asm.put(f"set{condition}", 1, out)
    asm.put("movzx.1", 4, out, out)


def _choose(asm: Asm, t: Type, out: Register, no: Register, yes: Register, condition: str) -> None:
    if out is yes:
        asm.put(f"cmov{asm.opposite(condition)}", word_size(t), out, no)
    else:
        asm.copy(t, out, no)
        asm.put(f"cmov{condition}", word_size(t), out, yes)


def _checked(asm: Asm, t: Type, out: Register, name: str, x: Register, y: AsmOperand) -> None:
    _arithmetic(asm, t, out, name, x, y)
    asm.jump_if("o", asm.exit())


def _index(asm: Asm, t: Type, out: Register, i: Register, n: Register) -> None:
    done, outside = asm.label(), asm.exit(i, n)

    def wrap() -> None:
        _arithmetic(asm, I64, SCRATCH, "add", i, n)
        asm.jump_if("ae", outside)  # only -n <= i < 0 carries
        asm.copy(I64, out, SCRATCH)
        asm.jump(done)

    asm.put("cmp", 8, i, n)
    asm.jump_if("ae", asm.out_of_line(wrap))
    asm.copy(I64, out, i)
    asm.place(done)


_RAX_RDX: dict[str, Any] = {"fixed": (RAX.id,), "clobbers": mask(RAX.id, RDX.id)}

UPDATE = MachineOp(lambda asm, t, out, name, address, source: asm.put(name, t.size, address, source))
PLAIN = MachineOp(lambda asm, t, out, name, *sources: asm.put(name, word_size(t), out, *sources))
ARITHMETIC = MachineOp(_arithmetic, reuses=0)
ADD = MachineOp(_add, reuses=0)
UNARY = MachineOp(_unary, reuses=0)
SHIFT_BY_CL = MachineOp(_shift_by_cl, fixed=(RCX.id,), reuses=1)
QUOTIENT = MachineOp(_divide, result=RAX.id, **_RAX_RDX)
REMAINDER = MachineOp(_divide, result=RDX.id, **_RAX_RDX)
HIGH_PRODUCT = MachineOp(lambda asm, t, out, name, x, y: asm.put(name, 8, y), result=RDX.id, **_RAX_RDX)
SET = MachineOp(_set)
CHOOSE = MachineOp(_choose, reuses=0)
CHECKED = MachineOp(_checked, reuses=0)
INDEX = MachineOp(_index, reuses=0)


# Atomics. An ordinary load acquires and an ordinary store releases, and a locked instruction is a fence too.


def _atomic_add(asm: Asm, t: Type, out: Register, address: Register, x: Register) -> None:
    asm.copy(t, SCRATCH, x)
    asm.put("lock", 4)
    asm.put("xadd", t.size, MemoryOperand(address), SCRATCH)
    asm.copy(t, out, SCRATCH)


def _compare_exchange(asm: Asm, t: Type, out: Register, address: Register, expected: Register, new: Register) -> None:
    asm.put("lock", 4)
    asm.put("cmpxchg", t.size, MemoryOperand(address), new)


ATOMIC_LOAD = MachineOp(lambda asm, t, out, address: asm.load(t, out, MemoryOperand(address)))
ATOMIC_STORE = MachineOp(lambda asm, t, out, address, x: asm.store(t, MemoryOperand(address), x))
ATOMIC_ADD = MachineOp(_atomic_add)
COMPARE_EXCHANGE = MachineOp(_compare_exchange, fixed=(None, RAX.id), result=RAX.id)
FENCE = MachineOp(lambda asm, t, out: asm.put("mfence", 4))
PREFETCH = MachineOp(lambda asm, t, out, address: asm.put("prefetcht0", 4, address))


# Floats, and vectors of any kind


def _sse(asm: Asm, t: Type, out: Register, name: str, x: Register, y: AsmOperand, *immediate: int) -> None:
    """Emit an SSE instruction, or its VEX twin. `name` already has its suffix."""
    if asm.avx:
        asm.put(f"v{name}", vector_size(t), out, x, y, *immediate)
    elif out is y and (name in _COMMUTING or name[:-2] in _COMMUTING):
        asm.put(name, 16, out, x)
    else:
        work = asm.float_scratch if out is y and out is not x else out
        asm.copy(t, work, x)
        asm.put(name, 16, work, y, *immediate)
        asm.copy(t, out, work)


def _float(asm: Asm, t: Type, out: Register, name: str, x: Register, y: AsmOperand, *predicate: int) -> None:
    if predicate and any(map(is_upper, (out, x, y))):  # EVEX compares only into an opmask
        _from_opmask(asm, t, out, _compare_lanes(asm, t, "vcmp", x, y, *predicate))
    else:
        _sse(asm, t, out, name + _suffix(t), x, y, *predicate)


def _bitwise_constant(asm: Asm, t: Type, out: Register, name: str, x: Register, bits: int) -> None:
    constant = asm.constant(bits.to_bytes(16, "little"))
    if asm.avx:
        asm.put_relative(f"v{name}", 16, constant, out, x)
    else:
        asm.copy(t, out, x)
        asm.put_relative(name, 16, constant, out)


def _merging(asm: Asm, t: Type, out: Register, name: str, x: Register, *immediate: int) -> None:
    """Emit a scalar instruction that keeps upper lanes.

    It takes them from its operand, so it waits for nothing more.
    """
    _sse(asm, t, out, name, x, x, *immediate)


def _from_integer(asm: Asm, t: Type, out: Register, name: str, size: int, x: Register) -> None:
    asm.clear(out)  # or it would wait for the register's last value
    asm.put(asm.v + name + _suffix(t), size, *[out] * (1 + asm.avx), x)


def _move_bits(asm: Asm, t: Type, out: Register, x: Register) -> None:
    asm.put(asm.v + ("movq" if t.size == 8 else "movd"), word_size(t), out, x)


def _blend(asm: Asm, t: Type, out: Register, no: Register, yes: Register, chosen: Register) -> None:
    if any(map(is_upper, (out, no, yes, chosen))):
        _blend_under(asm, t, out, no, yes, _to_opmask(asm, t, chosen))
    else:
        name = f"vblendvp{'s' if t.bits == 32 else 'd'}" if t.bits >= 32 else "vpblendvb"
        asm.put(name, vector_size(t), out, no, yes, chosen)


def _fused(asm: Asm, t: Type, out: Register, name: str, z: Register, x: Register, y: AsmOperand) -> None:
    if out is not z and (out is x or out is y):
        if isinstance(y, MemoryOperand):
            asm.load(t, asm.float_scratch, y)
            y = asm.float_scratch
        asm.put(f"v{name}213{_suffix(t)}", vector_size(t), out, y if out is x else x, z)
    else:
        asm.copy(t, out, z)
        asm.put(f"v{name}231{_suffix(t)}", vector_size(t), out, x, y)


def _splat(asm: Asm, t: Type, out: Register, x: Register) -> None:
    if x.kind == "r":
        _move_bits(asm, t.lane, out, x)
    asm.put(f"vpbroadcast{_LANE_LETTERS[t.bits]}", vector_size(t), out, out if x.kind == "r" else x)


def _extend(asm: Asm, t: Type, out: Register, name: str, bits: int, x: AsmOperand) -> None:
    asm.put(name + _LANE_LETTERS[bits] + _LANE_LETTERS[t.bits], vector_size(t), out, x)


def _narrow(asm: Asm, t: Type, out: Register, bits: int, x: Register) -> None:
    """Truncate lanes of type `t`. Bytes move only within their half of the register, so the halves are joined after."""
    kept = [n for n in range(16) if n % (t.bits // 8) < bits // 8]
    size = vector_size(t)
    asm.put_relative("vpshufb", size, asm.constant(bytes(kept).ljust(16, b"\x80") * (size // 16)), out, x)
    if size == 32:
        asm.put("vextracti128", 32, asm.float_scratch, out, 1)
        asm.put(_UNPACKS[len(kept)], 16, out, out, asm.float_scratch)


def _upper_half(asm: Asm, t: Type, out: Register, x: Register) -> None:
    if t.size >= 32:
        asm.put("vextracti128" if t.size == 32 else "vextracti64x4", t.size, out, x, 1)
    else:
        asm.put("vpsrldq", 16, out, x, t.size // 2)


def _join(asm: Asm, t: Type, out: Register, x: Register, y: Register) -> None:
    if t.size >= 32:
        asm.put("vinserti128" if t.size == 32 else "vinserti64x4", t.size, out, x, y, 1)
    else:
        asm.put(_UNPACKS[t.size // 2], 16, out, x, y)


JOIN = MachineOp(_join)
SHUFFLE_BYTES = MachineOp(shuffles.shuffle_bytes, early=True)
PERMUTE_AND_BLEND = MachineOp(shuffles.permute_and_blend, early=True)
FLOAT = MachineOp(_float, reuses=0)
BITWISE = MachineOp(_sse, reuses=0)
BITWISE_CONSTANT = MachineOp(_bitwise_constant, reuses=0)
MERGING = MachineOp(_merging, reuses=0)
FROM_INTEGER = MachineOp(_from_integer)
TO_INTEGER = MachineOp(lambda asm, t, out, name, x: asm.put(asm.v + name, t.size, out, x))
MOVE_BITS = MachineOp(_move_bits)
BLEND = MachineOp(_blend)
FUSED = MachineOp(_fused, reuses=0)
MASKED_STORE = MachineOp(lambda asm, t, out, *operands: asm.put(f"vpmaskmov{_LANE_LETTERS[t.bits]}", t.size, *operands))
PACKED = MachineOp(lambda asm, t, out, name, *sources: asm.put(name + _suffix(t), vector_size(t), out, *sources))
VECTOR = MachineOp(lambda asm, t, out, name, *sources: asm.put(name, vector_size(t), out, *sources))
SPLAT = MachineOp(_splat)
EXTEND = MachineOp(_extend)
NARROW = MachineOp(_narrow)
UPPER_HALF = MachineOp(_upper_half)


# AVX-512. An opmask is a mode, like a condition. Its bits beyond the vector's lanes are arbitrary.


def _compare_lanes(asm: Asm, t: Type, name: str, x: Register, y: AsmOperand, predicate: int) -> Register:
    asm.put(name + _suffix(t), vector_size(t), lanes := next(asm.opmasks), x, y, predicate)
    return lanes


def _to_opmask(asm: Asm, t: Type, x: Register) -> Register:
    asm.put(f"vpmov{_LANE_LETTERS[t.bits]}2m", vector_size(t), lanes := next(asm.opmasks), x)
    return lanes


def _opmask_logic(asm: Asm, t: Type, name: str, *sources: Register) -> Register:
    asm.put(f"k{name}q", 16 * len(sources), sources[0], *sources)
    return sources[0]


def _all_set(asm: Asm, t: Type, lanes: Register) -> str:
    if t.lanes >= 8:
        asm.put(f"kortest{_LANE_LETTERS[t.lanes]}", 16, lanes, lanes)
        return "b"
    asm.put("kmovd", 16, SCRATCH, lanes)
    asm.put("not", 4, SCRATCH)
    asm.put("test", 4, SCRATCH, (1 << t.lanes) - 1)
    return "e"


def _from_opmask(asm: Asm, t: Type, out: Register, lanes: Register) -> None:
    asm.put(f"vpmovm2{_LANE_LETTERS[t.bits]}", vector_size(t), out, lanes)


def _blend_under(asm: Asm, t: Type, out: Register, no: Register, yes: AsmOperand, lanes: Register) -> None:
    asm.put(f"vpblendm{_LANE_LETTERS[t.bits]}", vector_size(t), out, no, yes, Only(lanes))


def _packed_under(asm: Asm, t: Type, out: Register, name: str, x: Register, y: AsmOperand, lanes: Register) -> None:
    """Emit a packed instruction under an opmask. The other lanes are those of `x`."""
    work = asm.float_scratch if out is y and out is not x else out
    asm.copy(t, work, x)
    asm.put(name + _suffix(t), vector_size(t), work, x, y, Only(lanes))
    asm.copy(t, out, work)


def _clipped(asm: Asm, t: Type, lanes: Register) -> Register:
    """Clear an opmask's bits for the lanes that the register has and the vector has not."""
    if t.size < 16:
        asm.put("kshiftlw", 16, lanes, lanes, 16 - t.lanes)
        asm.put("kshiftrw", 16, lanes, lanes, 16 - t.lanes)
    return lanes


def _load_under(asm: Asm, t: Type, out: Register, address: MemoryOperand, lanes: Register) -> None:
    asm.put(f"vmovdqu{t.bits}", vector_size(t), out, address, Only(_clipped(asm, t, lanes), zeroes=True))


def _store_under(asm: Asm, t: Type, out: None, address: MemoryOperand, x: Register, lanes: Register) -> None:
    asm.put(f"vmovdqu{t.bits}", vector_size(t), address, x, Only(_clipped(asm, t, lanes)))


def _compress(asm: Asm, t: Type, out: Register, x: Register, lanes: Register) -> None:
    asm.put(f"vpcompress{_LANE_LETTERS[t.bits]}", t.size, out, x, Only(lanes, zeroes=True))


def _count_set(asm: Asm, t: Type, out: Register, bits: int, count: int, lanes: Register) -> None:
    asm.put("kmovq" if count == 64 else "kmovd", 16, out, lanes)
    if count < 32:
        asm.put("and", 4, out, (1 << count) - 1)
    asm.put("popcnt", 8 if count == 64 else 4, out, out)


def _or_of_three(asm: Asm, t: Type, out: Register, *sources: Register) -> None:
    first, *others = sorted(sources, key=lambda source: source is not out)
    asm.copy(t, out, first)
    asm.put("vpternlogq", vector_size(t), out, *others, 0xFE)


def _truncate(asm: Asm, t: Type, out: AsmOperand, bits: int, x: Register) -> None:
    asm.put(f"vpmov{_LANE_LETTERS[t.bits]}{_LANE_LETTERS[bits]}", vector_size(t), out, x)


COMPARE_LANES = Mode(_compare_lanes)
TO_OPMASK = Mode(_to_opmask)
OPMASK_LOGIC = Mode(_opmask_logic)
SAME_OPMASK = Mode(lambda asm, t, bits, lanes: lanes)  # for lanes of another width
ALL_SET = Mode(_all_set)
FROM_OPMASK = MachineOp(_from_opmask)
BLEND_UNDER = MachineOp(_blend_under)
PACKED_UNDER = MachineOp(_packed_under, reuses=0)
COMPRESS = MachineOp(_compress)
OR_OF_THREE = MachineOp(_or_of_three, reuses=0)
COUNT_SET = MachineOp(_count_set)
PERMUTE = MachineOp(shuffles.permute, reuses=0)
PERMUTE_BYTES = MachineOp(shuffles.permute_bytes, early=True)
LOAD_UNDER = MachineOp(_load_under)
STORE_UNDER = MachineOp(_store_under)
TRUNCATE = MachineOp(_truncate)
STORE_TRUNCATED = MachineOp(lambda asm, t, out, address, bits, x: _truncate(asm, t, address, bits, x))
