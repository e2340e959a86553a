"""What each machine op and mode computes, after the instruction set's manual. See `hussar.codegen.model`.

A vector's lanes lie in the other order here than `RegisterValue` has them, so no meaning reads them at another width.
"""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_meanings as common
from hussar.codegen.common_meanings import Meaning, at, converts, lanewise, mirrored
from hussar.codegen.model import Model, RegisterValue
from hussar.ir import ops as ir
from hussar.ir.types import BOOL, F32, F64, I8, I16, I32, I64, Type
from hussar.targets.s390x import ops


def _ordering(equal: ir.Op, unequal: ir.Op, less: ir.Op, at_most: ir.Op) -> Meaning:
    codes = {code: (op, False) for code, op in (("e", equal), ("ne", unequal), ("l", less), ("le", at_most))}
    return common.comparison(codes | {"h": (less, True), "he": (at_most, True)})


_COMPARISONS = {"c": _ordering(ir.EQ, ir.NE, ir.LT, ir.LE), "cl": _ordering(ir.EQ, ir.NE, ir.ULT, ir.ULE)}
_ROUNDINGS = {4: ir.NEAREST, 5: ir.FTRUNC, 6: ir.CEIL, 7: ir.FLOOR}
_PAIRS = {
    "dsgr": (ir.SREM, ir.SDIV),
    "dlgr": (ir.UREM, ir.UDIV),
    "mlgr": (ir.UMULH, ir.MUL),
    "mgrk": (ir.SMULH, ir.MUL),
}


def _compare(m: Model, t: Type, name: str, *operands: Any) -> Any:
    return _COMPARISONS[name](m, I32 if t is I32 else I64, *operands)


def _word_shift(op: ir.Op) -> Meaning:
    """Model a shift whose count has six bits. Beyond the width all bits are shifted out."""

    def mean(m: Model, t: Type, x: Any, count: Any) -> RegisterValue:
        wide = m.apply(ir.SEXT if op is ir.ASHR else ir.ZEXT, I32, x, result=I64)
        return m.held(I32, m.read(m.apply(op, I64, wide, count), I32))

    return mean


def _ones_by_byte(m: Model, t: Type, x: Any) -> RegisterValue:
    word, counts = m.read(x, I64), m.read(0, I64)
    for shift in range(56, -8, -8):
        counts = counts << 8 | m.d.zext(m.term(ir.POPCOUNT, I8, m.d.trunc(word >> shift, 8)), 64)
    return m.held(I64, counts)


def _selected(m: Model, t: Type, x: Any, mask: int, count: int) -> RegisterValue:
    return m.held(I64, common.rotated(m, I64, x, count) & m.read(mask, I64))


def _combined(op: ir.Op) -> Meaning:
    return lambda m, t, old, *selection: m.apply(op, I64, old, _selected(m, t, *selection))


def _conversion(op: ir.Op, source: Type) -> Meaning:
    return lambda m, t, x: m.apply(op, source, x, result=I64)


_ON_DOUBLEWORDS = {
    ir.ADD: "agrk aghik agfi ag",
    ir.SUB: "sgrk sg",
    ir.MUL: "msgr msgrkc mghi msgfi msg",
    ir.AND: "ngrk ng",
    ir.OR: "ogrk og oilf",
    ir.XOR: "xgrk xg xilf",
    ir.NEG: "lcgr",
    ir.ABS: "lpgr",
    ir.SHL: "sllg sllg.by",
    ir.LSHR: "srlg srlg.by",
    ir.ASHR: "srag srag.by",
}
_ON_LANES = {
    ir.ADD: "va?",
    ir.SUB: "vs?",
    ir.MUL: "vml?",
    ir.SMULH: "vmh?",
    ir.UMULH: "vmlh?",
    ir.NEG: "vlc?",
    ir.SMIN: "vmn?",
    ir.SMAX: "vmx?",
    ir.UMIN: "vmnl?",
    ir.UMAX: "vmxl?",
    ir.ABS: "vlp?",
    ir.AND: "vn",
    ir.OR: "vo",
    ir.XOR: "vx",
    ir.EQ: "vceq?",
    ir.FEQ: "vfce?b",
    ir.SHL: "vesl? veslv?",
    ir.LSHR: "vesrl? vesrlv?",
    ir.ASHR: "vesra? vesrav?",
    **{op: f"{c}?b {c}?br vf{c}?b" for c, op in zip("asmd", (ir.FADD, ir.FSUB, ir.FMUL, ir.FDIV), strict=True)},
    ir.FNEG: "lcdfr vflc?b",
    ir.FABS: "lpdfr vflp?b",
    ir.SQRT: "sq?br vfsq?b",
}
_INSTRUCTIONS: dict[str, ir.Op | Meaning] = {
    **{name: at(I64, op) for op, names in _ON_DOUBLEWORDS.items() for name in names.split()},
    **{name: op for op, names in _ON_LANES.items() for name in names.split()},
    **{
        f"{name}{by}": _word_shift(op)
        for name, op in (("sllk", ir.SHL), ("srlk", ir.LSHR), ("srak", ir.ASHR))
        for by in ("", ".by")
    },
    **{name: _conversion(ir.ZEXT, source) for name, source in (("llgcr", I8), ("llghr", I16), ("llgfr", I32))},
    **{name: _conversion(ir.SEXT, source) for name, source in (("lgbr", I8), ("lghr", I16), ("lgfr", I32))},
    "lpr": at(I32, ir.ABS),
    "popcnt": _ones_by_byte,
    "rll": lambda m, t, x, count: m.held(I32, common.rotated(m, I32, x, count)),
    "rllg": lambda m, t, x, count: m.held(I64, common.rotated(m, I64, x, count)),
    "risbgn.only": _selected,
    "risbgn": lambda m, t, old, x, mask, n: common.blend_bits(m, I64, old, _selected(m, t, x, mask, n), mask),
    "rosbg": _combined(ir.OR),
    "rxsbg": _combined(ir.XOR),
    "ma?br": lanewise(lambda d, z, x, y: d.fma(x, y, z)),
    "ms?br": lanewise(lambda d, z, x, y: d.fma(x, y, d.fneg(z))),
    "vfma?b": lanewise(lambda d, x, y, z: d.fma(x, y, z)),
    "vfms?b": lanewise(lambda d, x, y, z: d.fma(x, y, d.fneg(z))),
    "fi?br": lambda m, t, rounding, x: m.apply(_ROUNDINGS[rounding], t, x),
    "vfi?b": lambda m, t, x, rounding: m.apply(_ROUNDINGS[rounding], t, x),
    "cpsdr": mirrored(ir.COPYSIGN),
    "ledbr": converts(ir.FCONVERT, 64),
    "ldebr": converts(ir.FCONVERT, 32),
    **dict.fromkeys(("c?gbr", "vcdgb"), converts(ir.SITOF, 64)),
    **dict.fromkeys(("c?lgbr", "vcdlgb"), converts(ir.UITOF, 64)),
    "cgebr": _conversion(ir.FTOSI, F32),
    "cgdbr": _conversion(ir.FTOSI, F64),
    "vcgdb": converts(ir.FTOSI, 64),
    "vno": lanewise(lambda d, x, y: ~(x | y)),
    "vnc": lanewise(lambda d, x, y: x & ~y),
    "vsel": lambda m, t, yes, no, chosen: common.blend_bits(m, t, no, yes, chosen),
    "vch?": mirrored(ir.LT),
    "vchl?": mirrored(ir.ULT),
    "vfch?b": mirrored(ir.FLT),
    "vfche?b": mirrored(ir.FLE),
    "vlgv?": common.moved_bits,
}

MEANINGS: dict[object, Meaning] = {
    **common.COMMON,
    **common.atomics(ops),
    **dict.fromkeys((ops.PLAIN, ops.UPDATING), common.by_name(_INSTRUCTIONS)),
    **dict.fromkeys((ops.COMPARE, ops.COMPARE_AND_BRANCH), _compare),
    ops.COMPARE_FLOATS: _ordering(ir.FEQ, ir.FNE, ir.FLT, ir.FLE),
    ops.TEST: lambda m, t, x, y, code: _compare(m, I64, "c", m.apply(ir.AND, I64, x, y), 0, code),
    ops.OVERFLOW: common.overflows,
    ops.LEADING_ZEROS: at(I64, ir.CLZ),
    ops.ALL_LANES: common.all_ones,
    ops.SIGNED_LOAD: common.signed_load,
    ops.ADDRESS: lambda m, t, address: m.held(I64, address.address),
    ops.ADD_TO_MEMORY: lambda m, t, address, step: m.store(address, t, m.apply(ir.ADD, t, address, step)),
    ops.PAIRED: lambda m, t, name, half, x, y: m.apply(_PAIRS[name][half], I64, x, y),
    ops.SET: lambda m, t, condition: m.held(BOOL, condition),
    ops.CHOOSE: lambda m, t, *operands: common.choose(m, I64, *operands),
    ops.CHECKED: common.checked,
    ops.CHECKED_PRODUCT: lambda m, t, x, y: common.checked(m, t, "mul", x, y),
    ops.MOVE_BITS: common.moved_bits,
    ops.SPLAT: common.splat,
    ops.WIDEN: common.widen,
    ops.NARROW: common.narrow,
    ops.CONVERT_FLOATS: lambda m, t, x: converts(ir.FCONVERT, 96 - t.bits)(m, t, x),
    ops.UPPER_HALF: common.upper_half,
}
