"""What each machine op and mode computes, after the instruction set's manual. See `hussar.codegen.model`."""

from __future__ import annotations

from typing import Any

from hussar.codegen import common_meanings as common
from hussar.codegen.common_meanings import Meaning, converts, lanewise, mirrored
from hussar.codegen.model import Model, RegisterValue
from hussar.ir import ops as ir
from hussar.ir.types import BOOL, I8, I16, I32, I64, Type
from hussar.rewrite.arithmetic import lowest_one
from hussar.targets.arm64 import ops

_SHIFTS = {"lsl": ir.SHL, "lsr": ir.LSHR, "asr": ir.ASHR}
_EXTENSIONS = {
    f"{sign}xt{letter}": converts(op, bits)
    for sign, op in (("u", ir.ZEXT), ("s", ir.SEXT))
    for letter, bits in (("b", 8), ("h", 16), ("w", 32))
}
_AFTER_CMP = common.comparison(
    {code: (op, False) for code, op in (("eq", ir.EQ), ("ne", ir.NE))}
    | {code: (op, False) for code, op in (("lt", ir.LT), ("le", ir.LE), ("lo", ir.ULT), ("ls", ir.ULE))}
    | {code: (op, True) for code, op in (("gt", ir.LT), ("ge", ir.LE), ("hi", ir.ULT), ("hs", ir.ULE))}
)
_AFTER_FCMP = common.comparison(
    {code: (op, False) for code, op in (("eq", ir.FEQ), ("ne", ir.FNE), ("mi", ir.FLT), ("ls", ir.FLE))}
)


def _word(t: Type) -> Type:
    return I32 if t in (I8, I16) else I64 if t is BOOL else t


def _shifted(m: Model, t: Type, how: str, x: Any, amount: int) -> RegisterValue:
    if how in _SHIFTS:
        return m.apply(_SHIFTS[how], t, x, amount)
    return m.apply(ir.SHL, I64, _EXTENSIONS[how](m, I64, x), amount)


def _compare(m: Model, t: Type, name: str, x: Any, y: Any, code: str) -> Any:
    if name == "tst":
        x, y = m.apply(ir.AND, _word(t), x, y), 0
    return (_AFTER_FCMP if name == "fcmp" else _AFTER_CMP)(m, _word(t), x, y, code)


def _is_zero(m: Model, t: Type, x: Any, code: str) -> Any:
    return _AFTER_CMP(m, _word(t), x, 0, "eq" if code == "z" else "ne")


def _extracted(m: Model, t: Type, x: Any, mask: int) -> RegisterValue:
    return m.apply(ir.LSHR, t, m.apply(ir.AND, t, x, mask), lowest_one(mask))


def _sign_extracted(m: Model, t: Type, x: Any, mask: int) -> RegisterValue:
    above = t.bits - lowest_one(mask + (mask & -mask))
    return m.apply(ir.ASHR, t, m.apply(ir.SHL, t, x, above), above + lowest_one(mask))


def _placed(m: Model, t: Type, x: Any, mask: int) -> RegisterValue:
    return m.apply(ir.AND, t, m.apply(ir.SHL, t, x, lowest_one(mask)), mask)


def _reversed_bits(m: Model, t: Type, x: Any) -> RegisterValue:
    bits, result = m.read(x, t), m.read(0, t)
    for n in range(t.bits):
        result = result << 1 | bits >> n & 1
    return m.held(t, result)


def _long_product(op: ir.Op) -> Meaning:
    return lambda m, t, *sources: m.apply(ir.MUL, t, *[converts(op, t.bits // 2)(m, t, x) for x in sources])


def _signed_shift(right: ir.Op) -> Meaning:
    """Model a shift whose count is the lowest byte of its lane, and goes to the right if that is negative."""

    def mean(m: Model, t: Type, x: Any, counts: Any) -> RegisterValue:
        d, results = m.d, []
        for lane, whole in zip(m.lanes(x, t), m.lanes(counts, t), strict=True):
            count = d.sext(d.trunc(whole, 8), t.bits)
            beyond = lane >> t.bits - 1 if right is ir.ASHR else m.read(0, t)
            left = d.ite(count < t.bits, m.term(ir.SHL, t, lane, count), m.read(0, t))
            results.append(d.ite(count < 0, d.ite(count > -t.bits, m.term(right, t, lane, -count), beyond), left))
        return m.held(t, *results)

    return mean


_INSTRUCTIONS: dict[str, ir.Op | Meaning] = {
    **{name: ir.BY_NAME[name] for name in ("add", "sub", "mul", "neg", "abs", "and", "sdiv", "udiv", "smulh", "umulh")},
    **{name: ir.BY_NAME[name] for name in ("smin", "smax", "umin", "umax", "shl")},
    **{name: ir.BY_NAME[name] for name in ("fadd", "fsub", "fmul", "fdiv", "fneg", "fabs")},
    **{f"{name}{by}": op for name, op in _SHIFTS.items() for by in ("", ".by")},
    **_EXTENSIONS,
    "orr": ir.OR,
    "eor": ir.XOR,
    "mvn": ir.NOT,
    "clz": ir.CLZ,
    "cnt": ir.POPCOUNT,
    "rbit": _reversed_bits,
    "sqadd": ir.ADD_SAT,
    "ushr": ir.LSHR,
    "sshr": ir.ASHR,
    "fsqrt": ir.SQRT,
    "frintn": ir.NEAREST,
    "frintm": ir.FLOOR,
    "frintp": ir.CEIL,
    "frintz": ir.FTRUNC,
    "bic": lanewise(lambda d, x, y: x & ~y),
    "orn": lanewise(lambda d, x, y: x | ~y),
    "eon": lanewise(lambda d, x, y: x ^ ~y),
    "madd": lanewise(lambda d, x, y, z: z + x * y),
    "msub": lanewise(lambda d, x, y, z: z - x * y),
    "mla": lanewise(lambda d, z, x, y: z + x * y),
    "umull": _long_product(ir.ZEXT),
    "smull": _long_product(ir.SEXT),
    "ushl": _signed_shift(ir.LSHR),
    "sshl": _signed_shift(ir.ASHR),
    "ror.by": lambda m, t, x, count: m.held(t, common.rotated(m, t, x, -count)),
    "ubfx": _extracted,
    "sbfx": _sign_extracted,
    "ubfiz": _placed,
    "bfxil": lambda m, t, old, x, mask: common.blend_bits(
        m, t, old, _extracted(m, t, x, mask), mask >> lowest_one(mask)
    ),
    "bfi": lambda m, t, old, x, mask: common.blend_bits(m, t, old, _placed(m, t, x, mask), mask),
    "cset": lambda m, t, condition: m.held(BOOL, condition),
    "csel": lambda m, t, yes, no, condition: common.choose(m, t, no, yes, condition),
    "fcsel": lambda m, t, yes, no, condition: common.choose(m, t, no, yes, condition),
    "cinc": lambda m, t, x, condition: common.choose(m, t, x, m.apply(ir.ADD, t, x, 1), condition),
    "cneg": lambda m, t, x, condition: common.choose(m, t, x, m.apply(ir.NEG, t, x), condition),
    "cmeq": ir.EQ,
    "fcmeq": ir.FEQ,
    **{f"cm{code}": mirrored(op) for code, op in (("gt", ir.LT), ("ge", ir.LE), ("hi", ir.ULT), ("hs", ir.ULE))},
    **{f"fcm{code}": mirrored(op) for code, op in (("gt", ir.FLT), ("ge", ir.FLE))},
    "fmadd": lanewise(lambda d, x, y, z: d.fma(x, y, z)),
    "fmsub": lanewise(lambda d, x, y, z: d.fma(d.fneg(x), y, z)),
    "fnmsub": lanewise(lambda d, x, y, z: d.fma(x, y, d.fneg(z))),
    "fmla": lanewise(lambda d, z, x, y: d.fma(x, y, z)),
    "fmls": lanewise(lambda d, z, x, y: d.fma(d.fneg(x), y, z)),
    "fmov": common.moved_bits,
    **{
        name: converts(ir.FCONVERT, bits)
        for name, bits in (("fcvt.s", 32), ("fcvtl", 32), ("fcvt.d", 64), ("fcvtn", 64))
    },
    **{f"scvtf{source}": converts(ir.SITOF, bits) for source, bits in (("", 0), (".w", 32), (".x", 64))},
    **{f"ucvtf{source}": converts(ir.UITOF, bits) for source, bits in (("", 0), (".w", 32), (".x", 64))},
    **{f"fcvtzs{source}": converts(ir.FTOSI, bits) for source, bits in (("", 0), (".s", 32), (".d", 64))},
}
_BY_NAME = common.by_name(_INSTRUCTIONS, _word)

MEANINGS: dict[object, Meaning] = {
    **common.COMMON,
    **common.atomics(ops),
    **dict.fromkeys((ops.PLAIN, ops.ARITHMETIC, ops.CONDITIONAL, ops.UPDATING), _BY_NAME),
    ops.SHIFTED: _shifted,
    ops.COUNT_ONES: lambda m, t, x: m.apply(ir.POPCOUNT, t, x),
    ops.COMPARE: _compare,
    ops.OVERFLOW: common.overflows,
    ops.ALL_LANES: common.all_ones,
    ops.ZERO_TEST: _is_zero,
    ops.BIT_TEST: lambda m, t, x, bit, code: _is_zero(m, I64, m.apply(ir.AND, I64, x, 1 << bit), code),
    ops.SIGNED_LOAD: common.signed_load,
    ops.STORE_ZERO: lambda m, t, address: m.store(address, t, 0),
    ops.CHECKED: common.checked,
    ops.BLEND: common.blend_bits,
    ops.SPLAT: common.splat,
    ops.SHUFFLE: common.shuffle,
    ops.JOIN: common.join,
    ops.WIDEN: common.widen,
    ops.NARROW: common.narrow,
    ops.UPPER_HALF: common.upper_half,
}
