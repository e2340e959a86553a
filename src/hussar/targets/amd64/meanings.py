"""What each machine op and mode computes, after the instruction set's manual. See `hussar.codegen.model`."""

from __future__ import annotations

from functools import reduce
from operator import add, and_
from typing import Any

from hussar.codegen import common_meanings as common
from hussar.codegen.common_meanings import Meaning, bits_of
from hussar.codegen.model import Model, Pointer, RegisterValue
from hussar.ir import ops as ir
from hussar.ir.types import BOOL, F32, F64, I8, I16, I32, I64, INTEGERS, Type, mask_of, vector_of
from hussar.targets.amd64 import ops

_INTEGER = {
    "add": ir.ADD,
    "sub": ir.SUB,
    "imul": ir.MUL,
    "and": ir.AND,
    "or": ir.OR,
    "xor": ir.XOR,
    "neg": ir.NEG,
    "not": ir.NOT,
    "popcnt": ir.POPCOUNT,
    "lzcnt": ir.CLZ,
    "tzcnt": ir.CTZ,
    "shl": ir.SHL,
    "shr": ir.LSHR,
    "sar": ir.ASHR,
    "shlx": ir.SHL,
    "shrx": ir.LSHR,
    "sarx": ir.ASHR,
    "andps": ir.AND,
    "orps": ir.OR,
    "xorps": ir.XOR,
}
_OVERFLOWS = {"add": ir.ADD_OVERFLOWS, "sub": ir.SUB_OVERFLOWS, "imul": ir.MUL_OVERFLOWS}
_EXTENSIONS = {
    "movzx.1": (ir.ZEXT, I8),
    "movzx.2": (ir.ZEXT, I16),
    "mov": (ir.ZEXT, I32),
    "movsx.1": (ir.SEXT, I8),
    "movsx.2": (ir.SEXT, I16),
    "movsxd": (ir.SEXT, I32),
}
_AFTER_CMP = {"e": ir.EQ, "ne": ir.NE, "l": ir.LT, "le": ir.LE, "b": ir.ULT, "be": ir.ULE}
_MIRRORED = {"g": "l", "ge": "le", "a": "b", "ae": "be"}
_FLOAT = {"add": ir.FADD, "sub": ir.FSUB, "mul": ir.FMUL, "div": ir.FDIV}
_PREDICATES = {0: ir.FEQ, 1: ir.FLT, 2: ir.FLE, 4: ir.FNE}
_LANE_PREDICATES = {
    "vcmp": _PREDICATES,
    "vpcmp": {0: ir.EQ, 1: ir.LT, 2: ir.LE, 4: ir.NE},
    "vpcmpu": {1: ir.ULT, 2: ir.ULE},
}
_ROUNDINGS = {8: ir.NEAREST, 9: ir.FLOOR, 10: ir.CEIL, 11: ir.FTRUNC}
_PACKED = {
    "vpadd": ir.ADD,
    "vpsub": ir.SUB,
    "vpmull": ir.MUL,
    "vpabs": ir.ABS,
    "vpcmpeq": ir.EQ,
    "vsqrt": ir.SQRT,
    "vadd": ir.FADD,
    "vsub": ir.FSUB,
    "vmul": ir.FMUL,
    "vpmins": ir.SMIN,
    "vpmaxs": ir.SMAX,
    "vpminu": ir.UMIN,
    "vpmaxu": ir.UMAX,
}
_PACKED_SHIFTS = {"vpsll": ir.SHL, "vpsrl": ir.LSHR, "vpsra": ir.ASHR}
_ON_WORDS = {"vpmullw": ir.MUL, "vpmulhw": ir.SMULH, "vpmulhuw": ir.UMULH}
_ON_BITS = {"vpand": ir.AND, "vpor": ir.OR, "vpxor": ir.XOR}
_CONVERSIONS = {
    "vcvtdq2ps": (ir.SITOF, I32, F32),
    "vcvtdq2pd": (ir.SITOF, I32, F64),
    "vcvtudq2ps": (ir.UITOF, I32, F32),
    "vcvtudq2pd": (ir.UITOF, I32, F64),
    "vcvtqq2ps": (ir.SITOF, I64, F32),
    "vcvtqq2pd": (ir.SITOF, I64, F64),
    "vcvtuqq2ps": (ir.UITOF, I64, F32),
    "vcvtuqq2pd": (ir.UITOF, I64, F64),
    "vcvttps2qq": (ir.FTOSI, F32, I64),
    "vcvttpd2qq": (ir.FTOSI_OR_LOWEST, F64, I64),
    "vcvttps2dq": (ir.FTOSI, F32, I32),
    "vcvttpd2dq": (ir.FTOSI, F64, I32),
    "vcvtps2pd": (ir.FCONVERT, F32, F64),
    "vcvtpd2ps": (ir.FCONVERT, F64, F32),
}


def _word(t: Type) -> Type:
    return I64 if t.size == 8 else I32


def _written(m: Model, result: RegisterValue) -> RegisterValue:
    """Model a write to a register. Writing 32 bits of a general register clears the rest."""
    return m.apply(ir.ZEXT, I32, result, result=I64) if result.lane is I32 else result


def _integer(m: Model, t: Type, name: str, *sources: Any) -> RegisterValue:
    if name == "lea":
        return _written(m, m.held(_word(t), m.d.trunc(sources[0].address, _word(t).bits)))
    if name in _EXTENSIONS:
        op, source = _EXTENSIONS[name]
        return _written(m, m.apply(op, source, *sources, result=_word(t)))
    return _written(m, m.apply(_INTEGER[name], _word(t), *sources))


def _compare(m: Model, t: Type, name: str, x: Any, y: Any, condition: str) -> Any:
    x, y = m.read(x, t), m.read(y, t)
    if name == "test":
        x, y = x & y, m.read(0, t)
    if condition in _MIRRORED:
        x, y, condition = y, x, _MIRRORED[condition]
    return m.term(_AFTER_CMP[condition], BOOL, x, y)


def _compare_floats(m: Model, t: Type, x: Any, y: Any, condition: str) -> Any:
    op = {"a": ir.FLT, "ae": ir.FLE, "feq": ir.FEQ, "fne": ir.FNE}[condition]
    return m.term(op, BOOL, m.read(y, t), m.read(x, t))


def _overflow(m: Model, t: Type, name: str, x: Any, y: Any) -> Any:
    return m.term(_OVERFLOWS[name], BOOL, m.read(x, t), m.read(y, t))


def _all_lanes(m: Model, t: Type, lanes: Any) -> Any:
    first, *others = m.lanes(lanes, vector_of(I8, t.size))
    for other in others:
        first &= other
    return first < 0


def _checked(m: Model, t: Type, name: str, x: Any, y: Any) -> RegisterValue:
    m.exit_unless(m.d.invert(_overflow(m, t, name, x, y)))
    return _integer(m, t, name, x, y)


def _index(m: Model, t: Type, i: Any, n: Any) -> RegisterValue:
    index, length = m.read(i, t), m.read(n, t)
    below, carries = m.d.ult(index, length), m.d.ult(index + length, length)
    m.exit_unless(below | carries, i, n)
    return m.held(t, m.d.ite(below, index, index + length))


def _division(signed: ir.Op, unsigned: ir.Op) -> Meaning:
    return lambda m, t, name, x, y: _written(m, m.apply(signed if name[0] == "i" else unsigned, t, x, y))


def _float(m: Model, t: Type, name: str, x: Any, y: Any, predicate: int = 0) -> RegisterValue:
    if name in _FLOAT:
        return m.apply(_FLOAT[name], t, x, y)
    d, pairs = m.d, zip(m.lanes(x, t), m.lanes(y, t), strict=True)
    if name == "cmp":
        return m.held(mask_of(t.bits, 2), *[m.term(_PREDICATES[predicate], BOOL, a, b) for a, b in pairs])
    return m.held(t, *[d.ite(d.flt(a, b) if name == "min" else d.flt(b, a), a, b) for a, b in pairs])


def _merging(m: Model, t: Type, name: str, x: Any, rounding: int = 0) -> RegisterValue:
    if name.startswith("cvt"):
        return m.apply(ir.FCONVERT, F64 if name == "cvtsd2ss" else F32, x, result=F32 if name == "cvtsd2ss" else F64)
    return m.apply(_ROUNDINGS[rounding] if name.startswith("round") else ir.SQRT, F32 if name[-1] == "s" else F64, x)


def _blend(m: Model, t: Type, no: Any, yes: Any, chosen: Any) -> RegisterValue:
    unit = bits_of(t) if t.kind == "bool" else t
    unit = unit if t.bits >= 32 else vector_of(I8, t.size)
    columns = zip(m.lanes(chosen, bits_of(unit)), m.lanes(yes, unit), m.lanes(no, unit), strict=True)
    return m.held(unit, *[m.d.ite(sign < 0, a, b) for sign, a, b in columns])


def _fused(m: Model, t: Type, name: str, *operands: Any) -> RegisterValue:
    d, columns = m.d, zip(*[m.lanes(operand, t) for operand in operands], strict=True)
    terms = [(d.fneg(x) if name == "fnmadd" else x, y, d.fneg(z) if name == "fmsub" else z) for z, x, y in columns]
    return m.held(t, *[d.fma(*each) for each in terms])


def _packed(m: Model, t: Type, name: str, x: Any, *more: Any) -> RegisterValue:
    t = bits_of(t) if t.kind == "bool" else t
    if name == "vpcmpgt":
        return m.apply(ir.LT, t, *more, x)
    if name == "vround":
        return m.apply(_ROUNDINGS[more[0]], t, x)
    if name == "vprol":
        return m.apply(ir.OR, t, m.apply(ir.SHL, t, x, more[0]), m.apply(ir.LSHR, t, x, -more[0]))
    if name in _PACKED:
        return m.apply(_PACKED[name], t, x, *more)
    # Counts are not taken modulo the width: beyond it, all bits are shifted out.
    op, d, results = _PACKED_SHIFTS[name.removesuffix("v")], m.d, []
    for lane, count in zip(m.lanes(x, t), m.lanes(more[0], t), strict=True):
        beyond = lane >> t.bits - 1 if op is ir.ASHR else m.read(0, t)
        results.append(d.ite(d.ult(count, m.read(t.bits, t)), m.term(op, t, lane, count), beyond))
    return m.held(t, *results)


def _vector(m: Model, t: Type, name: str, x: Any, *more: Any) -> RegisterValue:
    words, quads, bits = vector_of(I16, t.size // 2), vector_of(I64, t.size // 8), bits_of(t)
    if name in _CONVERSIONS:
        op, source, result = _CONVERSIONS[name]
        return m.apply(op, vector_of(source, t.lanes), x, result=vector_of(result, t.lanes))
    if name[:-1] in _PACKED_SHIFTS:
        return _packed(m, words if name[-1] == "w" else quads, name[:-1], x, *more)
    if name == "vpbroadcastb":
        return m.held(I8, *[m.read(x, I8)] * t.size)
    if name == "vpmuludq":
        return m.apply(ir.MUL, quads, *[m.apply(ir.AND, quads, each, 0xFFFFFFFF) for each in (x, *more)])
    if name == "vpandn":
        return m.apply(ir.AND, bits, m.apply(ir.NOT, bits, x), *more)
    return m.apply(_ON_WORDS[name], words, x, *more) if name in _ON_WORDS else m.apply(_ON_BITS[name], bits, x, *more)


def _extend(m: Model, t: Type, name: str, bits: int, x: Any) -> RegisterValue:
    op = ir.ZEXT if name == "vpmovzx" else ir.SEXT
    return m.apply(op, vector_of(INTEGERS[bits], t.lanes), x, result=bits_of(t))


def _masked_store(m: Model, t: Type, address: Pointer, chosen: Any, x: Any) -> None:
    m.store(address, t, _blend(m, t, address, x, chosen))


def _from_integer(m: Model, t: Type, name: str, size: int, x: Any) -> RegisterValue:
    return m.apply(ir.SITOF if name == "cvtsi2" else ir.UITOF, INTEGERS[8 * size], x, result=t)


def _to_integer(m: Model, t: Type, name: str, x: Any) -> RegisterValue:
    return _written(m, m.apply(ir.FTOSI_OR_LOWEST, F32 if "ss2" in name else F64, x, result=t))


def _truncated(m: Model, t: Type, bits: int, x: Any) -> RegisterValue:
    return m.apply(ir.TRUNC, bits_of(t), x, result=vector_of(INTEGERS[bits], t.lanes))


# An opmask stands here as the mask that has the same lanes set.


def _set_lanes(m: Model, t: Type, lanes: Any) -> list[Any]:
    return [lane < 0 for lane in m.lanes(lanes, bits_of(t))]


def _opmask(m: Model, t: Type, lanes: Any) -> RegisterValue:
    return m.held(t, *_set_lanes(m, t, lanes))


def _compare_lanes(m: Model, t: Type, name: str, x: Any, y: Any, predicate: int) -> RegisterValue:
    if predicate > 4:  # "not less" and "not less or equal", of integers
        x, y, predicate = y, x, 7 - predicate
    return m.apply(_LANE_PREDICATES[name][predicate], t, x, y)


def _blend_under(m: Model, t: Type, no: Any, yes: Any, lanes: Any) -> RegisterValue:
    t = bits_of(t) if t.kind == "bool" else t
    return m.held(t, *map(m.d.ite, _set_lanes(m, t, lanes), m.lanes(yes, t), m.lanes(no, t)))


def _compress(m: Model, t: Type, x: Any, lanes: Any) -> RegisterValue:
    return m.held(t, *ir.compressed(m.d, m.lanes(x, t), _set_lanes(m, t, lanes), m.read(0, t)))


def _count_set(m: Model, t: Type, bits: int, count: int, lanes: Any) -> RegisterValue:
    return m.held(t, reduce(add, [m.d.zext(lane, 64) for lane in _set_lanes(m, mask_of(bits, count), lanes)]))


MEANINGS: dict[object, Meaning] = {
    **common.COMMON,
    ops.BASED: lambda m, t, base, offset: Pointer(m.read(base, I64) + m.read(offset, I64)),
    ops.INDEXED: lambda m, t, base, index, scale, offset: Pointer(
        m.read(base, I64) + m.read(index, I64) * m.read(scale, I64) + m.read(offset, I64)
    ),
    ops.COMPARE: _compare,
    ops.COMPARE_FLOATS: _compare_floats,
    ops.OVERFLOW: _overflow,
    ops.ALL_LANES: _all_lanes,
    ops.UPDATE: lambda m, t, name, address, source: m.store(address, t, m.apply(_INTEGER[name], t, address, source)),
    ops.PLAIN: _integer,
    ops.ARITHMETIC: _integer,
    ops.UNARY: _integer,
    ops.ADD: lambda m, t, x, y: _integer(m, t, "add", x, y),
    ops.SHIFT_BY_CL: lambda m, t, name, count, x: _integer(m, t, name, x, count),
    ops.QUOTIENT: _division(ir.SDIV, ir.UDIV),
    ops.REMAINDER: _division(ir.SREM, ir.UREM),
    ops.HIGH_PRODUCT: _division(ir.SMULH, ir.UMULH),
    ops.SET: lambda m, t, condition: m.held(BOOL, condition),
    ops.CHOOSE: lambda m, t, *operands: _written(m, common.choose(m, _word(t), *operands)),
    ops.CHECKED: _checked,
    ops.INDEX: _index,
    ops.FLOAT: _float,
    ops.BITWISE: lambda m, t, name, x, y: m.apply(_INTEGER[name], bits_of(t), x, y),
    ops.BITWISE_CONSTANT: lambda m, t, name, x, bits: m.apply(_INTEGER[name], bits_of(t), x, bits),
    ops.MERGING: _merging,
    ops.FROM_INTEGER: _from_integer,
    ops.TO_INTEGER: _to_integer,
    ops.MOVE_BITS: lambda m, t, x: _written(m, m.held(_word(t), m.read(x, _word(t)))),
    ops.BLEND: _blend,
    ops.FUSED: _fused,
    ops.OR_OF_THREE: lambda m, t, x, y, z: m.apply(ir.OR, t, m.apply(ir.OR, t, x, y), z),
    ops.MASKED_STORE: _masked_store,
    ops.PACKED: _packed,
    ops.VECTOR: _vector,
    ops.SPLAT: common.splat,
    ops.EXTEND: _extend,
    ops.NARROW: _truncated,
    ops.UPPER_HALF: common.upper_half,
    **common.atomics(ops),
    ops.JOIN: common.join,
    **dict.fromkeys((ops.SHUFFLE_BYTES, ops.PERMUTE_AND_BLEND, ops.PERMUTE_BYTES), common.shuffle),
    ops.PERMUTE: lambda m, t, x, y, places: m.held(
        t, *m.picked(m.lanes(x, t) + m.lanes(y, t), m.lanes(places, bits_of(t)))
    ),
    ops.COMPRESS: _compress,
    ops.COUNT_SET: _count_set,
    ops.LOAD_UNDER: lambda m, t, address, lanes: _blend_under(m, t, 0, address, lanes),
    ops.COMPARE_LANES: _compare_lanes,
    ops.TO_OPMASK: _opmask,
    ops.OPMASK_LOGIC: lambda m, t, name, *sources: m.apply(_INTEGER[name], bits_of(t), *sources),
    ops.SAME_OPMASK: lambda m, t, bits, lanes: m.held(t, *_set_lanes(m, mask_of(bits, t.lanes), lanes)),
    ops.ALL_SET: lambda m, t, lanes: reduce(and_, _set_lanes(m, t, lanes)),
    ops.FROM_OPMASK: _opmask,
    ops.BLEND_UNDER: _blend_under,
    ops.PACKED_UNDER: lambda m, t, name, x, y, lanes: _blend_under(m, t, x, _packed(m, t, name, x, y), lanes),
    ops.STORE_UNDER: lambda m, t, address, x, lanes: m.store(address, t, _blend_under(m, t, address, x, lanes)),
    ops.TRUNCATE: _truncated,
    ops.STORE_TRUNCATED: lambda m, t, address, bits, x: m.store(
        address, vector_of(INTEGERS[bits], t.lanes), _truncated(m, t, bits, x)
    ),
}
