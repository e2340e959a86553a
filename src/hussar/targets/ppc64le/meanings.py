"""What each machine op and mode computes, after the instruction set's manual. See `hussar.codegen.model`."""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_meanings as common
from hussar.codegen.common_meanings import Meaning, at, converts, lanewise, mirrored
from hussar.codegen.model import Model, RegisterValue
from hussar.ir import ops as ir
from hussar.ir.types import I32, I64, Type
from hussar.targets.ppc64le import ops


def _ordering(less: ir.Op, at_most: ir.Op) -> Meaning:
    codes = {"eq": ir.EQ, "ne": ir.NE, "lt": less, "le": at_most}
    return common.comparison(
        {code: (op, False) for code, op in codes.items()} | {"gt": (less, True), "ge": (at_most, True)}
    )


_COMPARISONS = {"cmp": _ordering(ir.LT, ir.LE), "cmpl": _ordering(ir.ULT, ir.ULE)}


def _shifted_immediate(op: ir.Op) -> Meaning:
    return lambda m, t, x, number: m.apply(op, I64, x, number << 16)


def _shift(unit: Type, op: ir.Op) -> Meaning:
    """Model a shift whose count has one bit more than it needs. Beyond the width all bits are shifted out."""

    def mean(m: Model, t: Type, x: Any, count: Any) -> RegisterValue:
        x, count = m.read(x, unit), m.read(count, unit)
        beyond = x >> unit.bits - 1 if op is ir.ASHR else m.read(0, unit)
        return m.held(unit, m.d.ite(count & unit.bits == 0, m.term(op, unit, x, count), beyond))

    return mean


def _rotate(m: Model, t: Type, x: Any, count: int, mask: int) -> RegisterValue:
    return m.held(I64, common.rotated(m, I64, x, count) & m.read(mask, I64))


def _rotate_word(m: Model, t: Type, x: Any, count: int, mask: int) -> RegisterValue:
    return m.held(I64, m.d.zext(common.rotated(m, I32, x, count) & m.read(mask, I32), 64))


def _extension(bits: int) -> Meaning:
    return lambda m, t, x, count=0: m.apply(ir.SHL, I64, converts(ir.SEXT, bits)(m, I64, x), count)


def _bitwise(function: Meaning) -> Meaning:
    return lambda m, t, *sources: lanewise(function)(m, common.bits_of(t), *sources)


_ON_DOUBLEWORDS = {"add": ir.ADD, "addi": ir.ADD, "sub": ir.SUB, "neg": ir.NEG, "mulld": ir.MUL, "mulli": ir.MUL}
_ON_DOUBLEWORDS |= {"mulhd": ir.SMULH, "mulhdu": ir.UMULH, "divd": ir.SDIV, "divdu": ir.UDIV, "sradi": ir.ASHR}
_ON_DOUBLEWORDS |= {"modsd": ir.SREM, "modud": ir.UREM, "not": ir.NOT}
_ON_DOUBLEWORDS |= {"popcntd": ir.POPCOUNT, "cntlzd": ir.CLZ, "cnttzd": ir.CTZ}
_ON_DOUBLEWORDS |= {"and": ir.AND, "andi.": ir.AND, "or": ir.OR, "ori": ir.OR, "xor": ir.XOR, "xori": ir.XOR}
_ON_WORDS = {"divw": ir.SDIV, "divwu": ir.UDIV, "modsw": ir.SREM, "moduw": ir.UREM, "srawi": ir.ASHR}
_ON_WORDS |= {"popcntw": ir.POPCOUNT, "cntlzw": ir.CLZ, "cnttzw": ir.CTZ}

_SCALAR: dict[str, ir.Op | Meaning] = {
    **{name: at(I64, op) for name, op in _ON_DOUBLEWORDS.items()},
    **{name: at(I32, op) for name, op in _ON_WORDS.items()},
    **{name: _shifted_immediate(op) for name, op in (("addis", ir.ADD), ("oris", ir.OR), ("xoris", ir.XOR))},
    **{f"{name}w": _shift(I32, op) for name, op in (("sl", ir.SHL), ("sr", ir.LSHR), ("sra", ir.ASHR))},
    **{f"{name}d": _shift(I64, op) for name, op in (("sl", ir.SHL), ("sr", ir.LSHR), ("sra", ir.ASHR))},
    **{name: _extension(bits) for name, bits in (("extsb", 8), ("extsh", 16), ("extsw", 32), ("extswsli", 32))},
    "subfic": mirrored(ir.SUB),
    "maddld": lanewise(lambda d, x, y, z: x * y + z),
    "andc": lanewise(lambda d, x, y: x & ~y),
    "orc": lanewise(lambda d, x, y: x | ~y),
    "eqv": lanewise(lambda d, x, y: ~(x ^ y)),
    "rlwinm": _rotate_word,
    **{name: ir.BY_NAME[name] for name in ("fadd", "fsub", "fmul", "fdiv", "fneg", "fabs")},
    "fsqrt": ir.SQRT,
    "xsrdpic": ir.NEAREST,
    "frim": ir.FLOOR,
    "frip": ir.CEIL,
    "friz": ir.FTRUNC,
    "fmadd": lanewise(lambda d, x, y, z: d.fma(x, y, z)),
    "fmsub": lanewise(lambda d, x, y, z: d.fma(x, y, d.fneg(z))),
    "fcpsgn": mirrored(ir.COPYSIGN),
    "frsp": converts(ir.FCONVERT, 64),
    "fcfid": converts(ir.SITOF, 64),
    "fcfidu": converts(ir.UITOF, 64),
}
_PACKED: dict[str, ir.Op | Meaning] = {
    "vaddu?m": ir.ADD,
    "vsubu?m": ir.SUB,
    "vadds?s": ir.ADD_SAT,
    "vmuluwm": ir.MUL,
    "vmins?": ir.SMIN,
    "vmaxs?": ir.SMAX,
    "vminu?": ir.UMIN,
    "vmaxu?": ir.UMAX,
    "vsl?": ir.SHL,
    "vsr?": ir.LSHR,
    "vsra?": ir.ASHR,
    "xxland": ir.AND,
    "xxlor": ir.OR,
    "xxlxor": ir.XOR,
    "vmladduhm": lanewise(lambda d, x, y, z: x * y + z),
    "xxlnor": _bitwise(lambda d, x, y: ~(x | y)),
    "xxlandc": _bitwise(lambda d, x, y: x & ~y),
    "xxsel": common.blend_bits,
    "vcmpequ?": ir.EQ,
    "vcmpgts?": mirrored(ir.LT),
    "vcmpgtu?": mirrored(ir.ULT),
    "xvcmpeq?p": ir.FEQ,
    "xvcmpgt?p": mirrored(ir.FLT),
    "xvcmpge?p": mirrored(ir.FLE),
    **{f"xv{name}?p": ir.BY_NAME[f"f{name}"] for name in ("add", "sub", "mul", "div", "neg", "abs")},
    "xvsqrt?p": ir.SQRT,
    "xvr?pic": ir.NEAREST,
    "xvr?pim": ir.FLOOR,
    "xvr?pip": ir.CEIL,
    "xvr?piz": ir.FTRUNC,
    "xvcpsgn?p": mirrored(ir.COPYSIGN),
    "xvcvsxwsp": converts(ir.SITOF),
    "xvcvuxwsp": converts(ir.UITOF),
    "xvcvspsxws": converts(ir.FTOSI),
    "xvcvsxddp": converts(ir.SITOF),
    "xvcvuxddp": converts(ir.UITOF),
    "xvcvdpsxds": converts(ir.FTOSI),
}

MEANINGS: dict[object, Meaning] = {
    **common.COMMON,
    **common.atomics(ops),
    **dict.fromkeys((ops.PLAIN, ops.FLOAT, ops.FROM_INTEGER), common.by_name(_SCALAR)),
    ops.PACKED: common.by_name(_PACKED),
    ops.COMPARE: lambda m, t, name, *operands: _COMPARISONS[name](m, I32 if t is I32 else I64, *operands),
    ops.COMPARE_FLOATS: common.comparison(
        {code: (op, False) for code, op in (("eq", ir.FEQ), ("ne", ir.FNE), ("lt", ir.FLT), ("le", ir.FLE))}
    ),
    ops.TEST: lambda m, t, x, y, code: _COMPARISONS["cmp"](m, I64, m.apply(ir.AND, I64, x, y), 0, code),
    ops.ALL_LANES: common.all_ones,
    ops.SIGNED_LOAD: common.signed_load,
    ops.ROTATE: _rotate,
    ops.INSERT: lambda m, t, old, x, count: common.blend_bits(m, I64, old, m.apply(ir.SHL, I64, x, count), -1 << count),
    ops.CHOOSE: lambda m, t, *operands: common.choose(m, I64, *operands),
    ops.CHECKED: common.checked,
    ops.TO_INTEGER: lambda m, t, x: m.apply(ir.FTOSI, t, x, result=I64),
    ops.TO_DOUBLE: converts(ir.FCONVERT, 32),
    ops.MOVE_BITS: common.moved_bits,
    ops.FUSED: lanewise(lambda d, z, x, y: d.fma(x, y, z)),
    ops.SPLAT: common.splat,
    ops.FIRST_LANE: common.moved_bits,
    ops.WIDEN: common.widen,
    ops.NARROW: common.narrow,
    ops.CONVERT_FLOATS: lambda m, t, x: converts(ir.FCONVERT, 96 - t.bits)(m, t, x),
    ops.UPPER_HALF: common.upper_half,
}
