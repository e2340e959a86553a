"""Generated from expand.rules by `python -m hussar.rewrite.generate`. Do not edit."""

from typing import Any

from hussar.ir.function import Value
from hussar.ir.ops import ABS, ADD, ADD_OVERFLOWS, ADD_SAT, AND, ASHR, CEIL, CLZ, CONST, COPYSIGN, CTZ, EQ, FABS, FADD, FEQ, FLOOR, FLOORDIV, FLOORMOD, FLT, FMA, FNE, FNEG, FROM_BITS, FSUB, FTOSI, FTOSI_OR_LOWEST, FTRUNC, INSIDE, LE, LSHR, LT, MUL, MUL_OVERFLOWS, NE, NEAREST, NEG, NOT, OR, Op, POPCOUNT, PURE_CALL, SDIV, SELECT, SEXT, SHL, SITOF, SMAX, SMIN, SMULH, SREM, SUB, SUB_OVERFLOWS, TO_BITS, TRUNC, UDIV, UITOF, ULE, ULT, UMAX, UMIN, UMULH, UREM, XOR, ZEXT
from hussar.ir.types import BOOL, F32, F64, I32, I64, condition_of, vector_of
from hussar.rewrite.maker import Matcher, named_types

_INT_OR_VINT = named_types('i8 i16 i32 i64 i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_NARROW = named_types('i8 i16')
_VI8 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64')
_VI16 = named_types('i16x2 i16x4 i16x8 i16x16 i16x32')
_I32_OR_I64 = named_types('i32 i64')
_NARROW_OR_I32 = named_types('i8 i16 i32')
_INT = named_types('i8 i16 i32 i64')
_VF32 = named_types('f32x2 f32x4 f32x8 f32x16')
_VF64 = named_types('f64x2 f64x4 f64x8')
_VINT = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_VFLOAT = named_types('f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8')
_MASK = named_types('m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VI8_OR_VI16 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32')
_VI32 = named_types('i32x2 i32x4 i32x8 i32x16')
_VI64 = named_types('i64x2 i64x4 i64x8')


def _expand_inside(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 5: (inside i _) => i
    return a0


def _expand_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_VINT:
        # line 6: (not x:int|vint) => (xor x -1)
        n0 = m.make(XOR, a0.type, (a0, m.const(a0.type, -1)))
        return n0
    if a0.type is BOOL:
        # line 7: (not x:bool) => (xor x true)
        n0 = m.make(XOR, a0.type, (a0, m.const(a0.type, True)))
        return n0
    if a0.type in _MASK:
        # line 75: (not x:mask) => (xor x true)
        n0 = m.make(XOR, a0.type, (a0, m.const(a0.type, True)))
        return n0
    return None


def _expand_neg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 8: (neg x) => (sub 0 x)
    n0 = m.make(SUB, a0.type, (m.const(a0.type, 0), a0))
    return n0


def _expand_abs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 9: (abs x) => (select (lt x 0) (neg x) x)
    n0 = m.make(LT, condition_of(a0.type), (a0, m.const(a0.type, 0)))
    n1 = m.make(NEG, a0.type, (a0,))
    n2 = m.make(SELECT, a0.type, (n0, n1, a0))
    return n2


def _expand_smin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 10: (smin x y) => (select (lt x y) x y)
    n0 = m.make(LT, condition_of(a0.type), (a0, a1))
    n1 = m.make(SELECT, a0.type, (n0, a0, a1))
    return n1


def _expand_umin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 10: (umin x y) => (select (ult x y) x y)
    n0 = m.make(ULT, condition_of(a0.type), (a0, a1))
    n1 = m.make(SELECT, a0.type, (n0, a0, a1))
    return n1


def _expand_smax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 11: (smax x y) => (select (lt x y) y x)
    n0 = m.make(LT, condition_of(a0.type), (a0, a1))
    n1 = m.make(SELECT, a1.type, (n0, a1, a0))
    return n1


def _expand_umax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 11: (umax x y) => (select (ult x y) y x)
    n0 = m.make(ULT, condition_of(a0.type), (a0, a1))
    n1 = m.make(SELECT, a1.type, (n0, a1, a0))
    return n1


def _expand_add_sat(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux >= 0:
            # line 12: (add_sat x $c) if c >= 0 => (add (smin x [(1 << bits(x) - 1) - 1 - c]) c)
            n0 = m.make(SMIN, a0.type, (a0, m.const(a0.type, (1 << a0.type.bits - 1) - 1 - a1.aux)))
            n1 = m.make(ADD, a0.type, (n0, a1))
            return n1
        # line 13: (add_sat x $c) => (add (smax x [-(1 << bits(x) - 1) - c]) c)
        n0 = m.make(SMAX, a0.type, (a0, m.const(a0.type, -(1 << a0.type.bits - 1) - a1.aux)))
        n1 = m.make(ADD, a0.type, (n0, a1))
        return n1
    # line 14: (add_sat x y) => (select (lt (and (xor x sum=(add x y)) (xor y sum)) 0) (xor (ashr y [bits(x) - 1]) [(1 << bits(x) - 1) - 1]) sum)
    n0 = m.make(ADD, a0.type, (a0, a1))
    n1 = m.make(XOR, a0.type, (a0, n0))
    n2 = m.make(XOR, a1.type, (a1, n0))
    n3 = m.make(AND, a0.type, (n1, n2))
    n4 = m.make(LT, condition_of(a0.type), (n3, m.const(a0.type, 0)))
    n5 = m.make(ASHR, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
    n6 = m.make(XOR, a1.type, (n5, m.const(a1.type, (1 << a0.type.bits - 1) - 1)))
    n7 = m.make(SELECT, a1.type, (n4, n6, n0))
    return n7


def _expand_popcount(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _NARROW:
        # line 18: (popcount x:narrow) => (trunc (popcount (zext:i32 x)))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(POPCOUNT, I32, (n0,))
        n2 = m.make(TRUNC, v.type, (n1,))
        return n2
    if a0.type in _VI8:
        # line 19: (popcount x:vi8) => (and (add nibbles=(add (and pairs=(sub x (and (lshr x 1) 0x55)) 0x33) (and (lshr pairs 2) 0x33)) (lshr nibbles 4)) 15)
        n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 1)))
        n1 = m.make(AND, a0.type, (n0, m.const(a0.type, 85)))
        n2 = m.make(SUB, a0.type, (a0, n1))
        n3 = m.make(AND, a0.type, (n2, m.const(a0.type, 51)))
        n4 = m.make(LSHR, n2.type, (n2, m.const(n2.type, 2)))
        n5 = m.make(AND, n2.type, (n4, m.const(n2.type, 51)))
        n6 = m.make(ADD, a0.type, (n3, n5))
        n7 = m.make(LSHR, n6.type, (n6, m.const(n6.type, 4)))
        n8 = m.make(ADD, a0.type, (n6, n7))
        n9 = m.make(AND, a0.type, (n8, m.const(a0.type, 15)))
        return n9
    if a0.type in _VI16:
        # line 21: (popcount x:vi16) => (and (add octets=(and (add nibbles=(add (and pairs=(sub x (and (lshr x 1) 0x5555)) 0x3333) (and (lshr pairs 2) 0x3333)) (lshr nibbles 4)) 0x0F0F) (lshr octets 8)) 31)
        n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 1)))
        n1 = m.make(AND, a0.type, (n0, m.const(a0.type, 21845)))
        n2 = m.make(SUB, a0.type, (a0, n1))
        n3 = m.make(AND, a0.type, (n2, m.const(a0.type, 13107)))
        n4 = m.make(LSHR, n2.type, (n2, m.const(n2.type, 2)))
        n5 = m.make(AND, n2.type, (n4, m.const(n2.type, 13107)))
        n6 = m.make(ADD, a0.type, (n3, n5))
        n7 = m.make(LSHR, n6.type, (n6, m.const(n6.type, 4)))
        n8 = m.make(ADD, a0.type, (n6, n7))
        n9 = m.make(AND, a0.type, (n8, m.const(a0.type, 3855)))
        n10 = m.make(LSHR, n9.type, (n9, m.const(n9.type, 8)))
        n11 = m.make(ADD, a0.type, (n9, n10))
        n12 = m.make(AND, a0.type, (n11, m.const(a0.type, 31)))
        return n12
    # line 25: (popcount x) => (lshr (mul (and (add nibbles=(add (and pairs=(sub x (and (lshr x 1) [(1 << bits(x)) // 3])) [(1 << bits(x)) // 5]) (and (lshr pairs 2) [(1 << bits(x)) // 5])) (lshr nibbles 4)) [(1 << bits(x)) // 17]) [(1 << bits(x)) // 255]) [bits(x) - 8])
    n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 1)))
    n1 = m.make(AND, a0.type, (n0, m.const(a0.type, (1 << a0.type.bits) // 3)))
    n2 = m.make(SUB, a0.type, (a0, n1))
    n3 = m.make(AND, a0.type, (n2, m.const(a0.type, (1 << a0.type.bits) // 5)))
    n4 = m.make(LSHR, n2.type, (n2, m.const(n2.type, 2)))
    n5 = m.make(AND, n2.type, (n4, m.const(n2.type, (1 << a0.type.bits) // 5)))
    n6 = m.make(ADD, a0.type, (n3, n5))
    n7 = m.make(LSHR, n6.type, (n6, m.const(n6.type, 4)))
    n8 = m.make(ADD, a0.type, (n6, n7))
    n9 = m.make(AND, a0.type, (n8, m.const(a0.type, (1 << a0.type.bits) // 17)))
    n10 = m.make(MUL, a0.type, (n9, m.const(a0.type, (1 << a0.type.bits) // 255)))
    n11 = m.make(LSHR, a0.type, (n10, m.const(a0.type, a0.type.bits - 8)))
    return n11


def _expand_ctz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _NARROW:
        # line 30: (ctz x:narrow) => (trunc (ctz (or (zext:i32 x) [1 << bits(x)])))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(OR, I32, (n0, m.const(I32, 1 << a0.type.bits)))
        n2 = m.make(CTZ, I32, (n1,))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    # line 31: (ctz x) => (popcount (and (not x) (add x -1)))
    n0 = m.make(NOT, a0.type, (a0,))
    n1 = m.make(ADD, a0.type, (a0, m.const(a0.type, -1)))
    n2 = m.make(AND, a0.type, (n0, n1))
    n3 = m.make(POPCOUNT, a0.type, (n2,))
    return n3


def _expand_clz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _NARROW:
        # line 32: (clz x:narrow) => (add (trunc:x (clz (zext:i32 x))) [bits(x) - 32])
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(CLZ, I32, (n0,))
        n2 = m.make(TRUNC, a0.type, (n1,))
        n3 = m.make(ADD, a0.type, (n2, m.const(a0.type, a0.type.bits - 32)))
        return n3
    if a0.type is I32:
        # line 33: (clz x:i32) => (add (trunc:x (clz (zext:i64 x))) -32)
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(CLZ, I64, (n0,))
        n2 = m.make(TRUNC, a0.type, (n1,))
        n3 = m.make(ADD, a0.type, (n2, m.const(a0.type, -32)))
        return n3
    if a0.type is I64:
        # line 34: (clz x:i64) => (popcount (not (or by16=(or by8=(or by4=(or by2=(or by1=(or x (lshr x 1)) (lshr by1 2)) (lshr by2 4)) (lshr by4 8)) (lshr by8 16)) (lshr by16 32))))
        n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 1)))
        n1 = m.make(OR, a0.type, (a0, n0))
        n2 = m.make(LSHR, n1.type, (n1, m.const(n1.type, 2)))
        n3 = m.make(OR, a0.type, (n1, n2))
        n4 = m.make(LSHR, n3.type, (n3, m.const(n3.type, 4)))
        n5 = m.make(OR, a0.type, (n3, n4))
        n6 = m.make(LSHR, n5.type, (n5, m.const(n5.type, 8)))
        n7 = m.make(OR, a0.type, (n5, n6))
        n8 = m.make(LSHR, n7.type, (n7, m.const(n7.type, 16)))
        n9 = m.make(OR, a0.type, (n7, n8))
        n10 = m.make(LSHR, n9.type, (n9, m.const(n9.type, 32)))
        n11 = m.make(OR, a0.type, (n9, n10))
        n12 = m.make(NOT, a0.type, (n11,))
        n13 = m.make(POPCOUNT, a0.type, (n12,))
        return n13
    return None


def _expand_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 39: (add_overflows x y) => (lt (and (xor x sum=(add x y)) (xor y sum)) 0)
    n0 = m.make(ADD, a0.type, (a0, a1))
    n1 = m.make(XOR, a0.type, (a0, n0))
    n2 = m.make(XOR, a1.type, (a1, n0))
    n3 = m.make(AND, a0.type, (n1, n2))
    n4 = m.make(LT, condition_of(a0.type), (n3, m.const(a0.type, 0)))
    return n4


def _expand_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 40: (sub_overflows x y) => (lt (and (xor x y) (xor x (sub x y))) 0)
    n0 = m.make(XOR, a0.type, (a0, a1))
    n1 = m.make(SUB, a0.type, (a0, a1))
    n2 = m.make(XOR, a0.type, (a0, n1))
    n3 = m.make(AND, a0.type, (n0, n2))
    n4 = m.make(LT, condition_of(a0.type), (n3, m.const(a0.type, 0)))
    return n4


def _expand_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 41: (mul_overflows x y) => (ne (smulh x y) (ashr (mul x y) 63))
    n0 = m.make(SMULH, a0.type, (a0, a1))
    n1 = m.make(MUL, a0.type, (a0, a1))
    n2 = m.make(ASHR, a0.type, (n1, m.const(a0.type, 63)))
    n3 = m.make(NE, condition_of(a0.type), (n0, n2))
    return n3


def _expand_smulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type is I64:
        # line 42: (smulh x:i64 y) => (sub (sub (umulh x y) (and (ashr x 63) y)) (and (ashr y 63) x))
        n0 = m.make(UMULH, a0.type, (a0, a1))
        n1 = m.make(ASHR, a0.type, (a0, m.const(a0.type, 63)))
        n2 = m.make(AND, a0.type, (n1, a1))
        n3 = m.make(SUB, a0.type, (n0, n2))
        n4 = m.make(ASHR, a1.type, (a1, m.const(a1.type, 63)))
        n5 = m.make(AND, a1.type, (n4, a0))
        n6 = m.make(SUB, a0.type, (n3, n5))
        return n6
    if a0.type in _NARROW_OR_I32:
        # line 52: (smulh x:narrow|i32 y) => (trunc (lshr (mul (sext:i64 x) (sext:i64 y)) [bits(x)]))
        n0 = m.make(SEXT, I64, (a0,))
        n1 = m.make(SEXT, I64, (a1,))
        n2 = m.make(MUL, I64, (n0, n1))
        n3 = m.make(LSHR, I64, (n2, m.const(I64, a0.type.bits)))
        n4 = m.make(TRUNC, v.type, (n3,))
        return n4
    return None


def _expand_floordiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 45: (floordiv x y) => (sub q=(sdiv x y) (zext:x (and (ne r=(sub x (mul q y)) 0) (lt (xor r y) 0))))
    n0 = m.make(SDIV, a0.type, (a0, a1))
    n1 = m.make(MUL, n0.type, (n0, a1))
    n2 = m.make(SUB, a0.type, (a0, n1))
    n3 = m.make(NE, condition_of(a0.type), (n2, m.const(a0.type, 0)))
    n4 = m.make(XOR, n2.type, (n2, a1))
    n5 = m.make(LT, condition_of(n2.type), (n4, m.const(n2.type, 0)))
    n6 = m.make(AND, condition_of(a0.type), (n3, n5))
    n7 = m.make(ZEXT, a0.type, (n6,))
    n8 = m.make(SUB, a0.type, (n0, n7))
    return n8


def _expand_floormod(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 46: (floormod x y) => (add r=(srem x y) (select (and (ne r 0) (lt (xor r y) 0)) y 0))
    n0 = m.make(SREM, a0.type, (a0, a1))
    n1 = m.make(NE, condition_of(n0.type), (n0, m.const(n0.type, 0)))
    n2 = m.make(XOR, n0.type, (n0, a1))
    n3 = m.make(LT, condition_of(n0.type), (n2, m.const(n0.type, 0)))
    n4 = m.make(AND, condition_of(n0.type), (n1, n3))
    n5 = m.make(SELECT, a1.type, (n4, a1, m.const(a1.type, 0)))
    n6 = m.make(ADD, a0.type, (n0, n5))
    return n6


def _expand_srem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _I32_OR_I64:
        # line 47: (srem x:i32|i64 y) => (sub x (mul (sdiv x y) y))
        n0 = m.make(SDIV, a0.type, (a0, a1))
        n1 = m.make(MUL, a0.type, (n0, a1))
        n2 = m.make(SUB, a0.type, (a0, n1))
        return n2
    if a0.type in _NARROW:
        # line 50: (srem x:narrow y) => (trunc (srem (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(SREM, I32, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _expand_urem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _I32_OR_I64:
        # line 47: (urem x:i32|i64 y) => (sub x (mul (udiv x y) y))
        n0 = m.make(UDIV, a0.type, (a0, a1))
        n1 = m.make(MUL, a0.type, (n0, a1))
        n2 = m.make(SUB, a0.type, (a0, n1))
        return n2
    if a0.type in _NARROW:
        # line 50: (urem x:narrow y) => (trunc (urem (zext:i32 x) (zext:i32 y)))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(ZEXT, I32, (a1,))
        n2 = m.make(UREM, I32, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _expand_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 50: (sdiv x:narrow y) => (trunc (sdiv (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(SDIV, I32, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _expand_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 50: (udiv x:narrow y) => (trunc (udiv (zext:i32 x) (zext:i32 y)))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(ZEXT, I32, (a1,))
        n2 = m.make(UDIV, I32, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _expand_umulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW_OR_I32:
        # line 52: (umulh x:narrow|i32 y) => (trunc (lshr (mul (zext:i64 x) (zext:i64 y)) [bits(x)]))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(ZEXT, I64, (a1,))
        n2 = m.make(MUL, I64, (n0, n1))
        n3 = m.make(LSHR, I64, (n2, m.const(I64, a0.type.bits)))
        n4 = m.make(TRUNC, v.type, (n3,))
        return n4
    return None


def _expand_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 53: (shl x:narrow $n) => (trunc (shl (zext:i32 x) [n & bits(x) - 1]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(SHL, I32, (n0, m.const(I32, a1.aux & a0.type.bits - 1)))
            n2 = m.make(TRUNC, v.type, (n1,))
            return n2
        # line 54: (shl x:narrow n) => (trunc (shl (zext:i32 x) (and (zext:i32 n) [bits(x) - 1])))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(ZEXT, I32, (a1,))
        n2 = m.make(AND, I32, (n1, m.const(I32, a0.type.bits - 1)))
        n3 = m.make(SHL, I32, (n0, n2))
        n4 = m.make(TRUNC, v.type, (n3,))
        return n4
    return None


def _expand_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 53: (lshr x:narrow $n) => (trunc (lshr (zext:i32 x) [n & bits(x) - 1]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(LSHR, I32, (n0, m.const(I32, a1.aux & a0.type.bits - 1)))
            n2 = m.make(TRUNC, v.type, (n1,))
            return n2
        # line 54: (lshr x:narrow n) => (trunc (lshr (zext:i32 x) (and (zext:i32 n) [bits(x) - 1])))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(ZEXT, I32, (a1,))
        n2 = m.make(AND, I32, (n1, m.const(I32, a0.type.bits - 1)))
        n3 = m.make(LSHR, I32, (n0, n2))
        n4 = m.make(TRUNC, v.type, (n3,))
        return n4
    return None


def _expand_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 53: (ashr x:narrow $n) => (trunc (ashr (sext:i32 x) [n & bits(x) - 1]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(ASHR, I32, (n0, m.const(I32, a1.aux & a0.type.bits - 1)))
            n2 = m.make(TRUNC, v.type, (n1,))
            return n2
        # line 54: (ashr x:narrow n) => (trunc (ashr (sext:i32 x) (and (zext:i32 n) [bits(x) - 1])))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(ZEXT, I32, (a1,))
        n2 = m.make(AND, I32, (n1, m.const(I32, a0.type.bits - 1)))
        n3 = m.make(ASHR, I32, (n0, n2))
        n4 = m.make(TRUNC, v.type, (n3,))
        return n4
    if a0.type in _VINT:
        if a1.op is CONST:
            # line 77: (ashr x:vint $n) => (sub (xor (lshr x n) [1 << bits(x) - 1 - (n & bits(x) - 1)]) [1 << bits(x) - 1 - (n & bits(x) - 1)])
            n0 = m.make(LSHR, a0.type, (a0, a1))
            n1 = m.make(XOR, a0.type, (n0, m.const(a0.type, 1 << a0.type.bits - 1 - (a1.aux & a0.type.bits - 1))))
            n2 = m.make(SUB, a0.type, (n1, m.const(a0.type, 1 << a0.type.bits - 1 - (a1.aux & a0.type.bits - 1))))
            return n2
    return None


def _expand_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 55: (eq x:narrow y) => (eq (sext:i32 x) (sext:i32 y))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(EQ, condition_of(I32), (n0, n1))
        return n2
    return None


def _expand_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 55: (ne x:narrow y) => (ne (sext:i32 x) (sext:i32 y))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(NE, condition_of(I32), (n0, n1))
        return n2
    if a0.type in _VINT:
        # line 72: (ne x:vint y) => (not (eq y x))
        n0 = m.make(EQ, condition_of(a1.type), (a1, a0))
        n1 = m.make(NOT, condition_of(a1.type), (n0,))
        return n1
    return None


def _expand_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 55: (lt x:narrow y) => (lt (sext:i32 x) (sext:i32 y))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LT, condition_of(I32), (n0, n1))
        return n2
    return None


def _expand_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 55: (le x:narrow y) => (le (sext:i32 x) (sext:i32 y))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LE, condition_of(I32), (n0, n1))
        return n2
    if a0.type in _VINT:
        # line 72: (le x:vint y) => (not (lt y x))
        n0 = m.make(LT, condition_of(a1.type), (a1, a0))
        n1 = m.make(NOT, condition_of(a1.type), (n0,))
        return n1
    return None


def _expand_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 55: (ult x:narrow y) => (ult (sext:i32 x) (sext:i32 y))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULT, condition_of(I32), (n0, n1))
        return n2
    if a0.type in _VINT:
        # line 74: (ult x:vint y) => (lt (xor x [1 << bits(x) - 1]) (xor y [1 << bits(x) - 1]))
        n0 = m.make(XOR, a0.type, (a0, m.const(a0.type, 1 << a0.type.bits - 1)))
        n1 = m.make(XOR, a1.type, (a1, m.const(a1.type, 1 << a0.type.bits - 1)))
        n2 = m.make(LT, condition_of(a0.type), (n0, n1))
        return n2
    return None


def _expand_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        # line 55: (ule x:narrow y) => (ule (sext:i32 x) (sext:i32 y))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULE, condition_of(I32), (n0, n1))
        return n2
    if a0.type in _VINT:
        # line 72: (ule x:vint y) => (not (ult y x))
        n0 = m.make(ULT, condition_of(a1.type), (a1, a0))
        n1 = m.make(NOT, condition_of(a1.type), (n0,))
        return n1
    return None


def _expand_sitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _NARROW:
        # line 56: (sitof x:narrow) => (sitof (sext:i32 x))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SITOF, v.type, (n0,))
        return n1
    if a0.type in _VI8_OR_VI16:
        # line 78: (sitof x:vi8|vi16) => (sitof (sext:vi32 x))
        n0 = m.make(SEXT, vector_of(I32, v.type.lanes), (a0,))
        n1 = m.make(SITOF, v.type, (n0,))
        return n1
    if v.type in _VF64:
        if a0.type in _VI64:
            # line 83: (sitof:vf64 x:vi64) => (fadd (fsub (from_bits (xor (lshr x 32) 0x4530000080000000)) [(1 << 84) + (1 << 52) + (1 << 63)]) (from_bits (or (and x 0xFFFFFFFF) 0x4330000000000000)))
            n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 32)))
            n1 = m.make(XOR, a0.type, (n0, m.const(a0.type, 4985484789646622720)))
            n2 = m.make(FROM_BITS, v.type, (n1,))
            n3 = m.make(FSUB, v.type, (n2, m.const(v.type, (1 << 84) + (1 << 52) + (1 << 63))))
            n4 = m.make(AND, a0.type, (a0, m.const(a0.type, 4294967295)))
            n5 = m.make(OR, a0.type, (n4, m.const(a0.type, 4841369599423283200)))
            n6 = m.make(FROM_BITS, v.type, (n5,))
            n7 = m.make(FADD, v.type, (n3, n6))
            return n7
    return None


def _expand_uitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _NARROW_OR_I32:
        # line 57: (uitof x:narrow|i32) => (sitof (zext:i64 x))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(SITOF, v.type, (n0,))
        return n1
    if a0.type is I64:
        # line 62: (uitof x:i64) => (select (lt x 0) (fadd half=(sitof:v (or (lshr x 1) (and x 1))) half) (sitof x))
        n0 = m.make(LT, condition_of(a0.type), (a0, m.const(a0.type, 0)))
        n1 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 1)))
        n2 = m.make(AND, a0.type, (a0, m.const(a0.type, 1)))
        n3 = m.make(OR, a0.type, (n1, n2))
        n4 = m.make(SITOF, v.type, (n3,))
        n5 = m.make(FADD, v.type, (n4, n4))
        n6 = m.make(SITOF, v.type, (a0,))
        n7 = m.make(SELECT, v.type, (n0, n5, n6))
        return n7
    if a0.type in _VI8_OR_VI16:
        # line 78: (uitof x:vi8|vi16) => (sitof (zext:vi32 x))
        n0 = m.make(ZEXT, vector_of(I32, v.type.lanes), (a0,))
        n1 = m.make(SITOF, v.type, (n0,))
        return n1
    if v.type in _VF64:
        if a0.type in _VI32:
            # line 79: (uitof:vf64 x:vi32) => (uitof (zext:vi64 x))
            n0 = m.make(ZEXT, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(UITOF, v.type, (n0,))
            return n1
        if a0.type in _VI64:
            # line 83: (uitof:vf64 x:vi64) => (fadd (fsub (from_bits (xor (lshr x 32) 0x4530000000000000)) [(1 << 84) + (1 << 52) + 0]) (from_bits (or (and x 0xFFFFFFFF) 0x4330000000000000)))
            n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 32)))
            n1 = m.make(XOR, a0.type, (n0, m.const(a0.type, 4985484787499139072)))
            n2 = m.make(FROM_BITS, v.type, (n1,))
            n3 = m.make(FSUB, v.type, (n2, m.const(v.type, (1 << 84) + (1 << 52) + 0)))
            n4 = m.make(AND, a0.type, (a0, m.const(a0.type, 4294967295)))
            n5 = m.make(OR, a0.type, (n4, m.const(a0.type, 4841369599423283200)))
            n6 = m.make(FROM_BITS, v.type, (n5,))
            n7 = m.make(FADD, v.type, (n3, n6))
            return n7
    return None


def _expand_ftosi_or_lowest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 58: (ftosi_or_lowest:int x) => (select (flt (fabs x) [1.0 * (1 << bits(v) - 1)]) (ftosi:v x) [-(1 << bits(v) - 1)])
        n0 = m.make(FABS, a0.type, (a0,))
        n1 = m.make(FLT, condition_of(a0.type), (n0, m.const(a0.type, 1.0 * (1 << v.type.bits - 1))))
        n2 = m.make(FTOSI, v.type, (a0,))
        n3 = m.make(SELECT, v.type, (n1, n2, m.const(v.type, -(1 << v.type.bits - 1))))
        return n3
    return None


def _expand_ftosi(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _NARROW:
        # line 59: (ftosi:narrow x) => (trunc (ftosi:i32 x))
        n0 = m.make(FTOSI, I32, (a0,))
        n1 = m.make(TRUNC, v.type, (n0,))
        return n1
    if v.type in _VI8_OR_VI16:
        # line 80: (ftosi:vi8|vi16 x) => (trunc (ftosi:vi32 x))
        n0 = m.make(FTOSI, vector_of(I32, v.type.lanes), (a0,))
        n1 = m.make(TRUNC, v.type, (n0,))
        return n1
    return None


def _expand_fneg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is F32:
        # line 64: (fneg x:f32) => (from_bits (xor (to_bits:i32 x) [1 << bits(x) - 1]))
        n0 = m.make(TO_BITS, I32, (a0,))
        n1 = m.make(XOR, I32, (n0, m.const(I32, 1 << a0.type.bits - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    if a0.type is F64:
        # line 64: (fneg x:f64) => (from_bits (xor (to_bits:i64 x) [1 << bits(x) - 1]))
        n0 = m.make(TO_BITS, I64, (a0,))
        n1 = m.make(XOR, I64, (n0, m.const(I64, 1 << a0.type.bits - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    if a0.type in _VF32:
        # line 64: (fneg x:vf32) => (from_bits (xor (to_bits:vi32 x) [1 << bits(x) - 1]))
        n0 = m.make(TO_BITS, vector_of(I32, v.type.lanes), (a0,))
        n1 = m.make(XOR, vector_of(I32, v.type.lanes), (n0, m.const(vector_of(I32, v.type.lanes), 1 << a0.type.bits - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    if a0.type in _VF64:
        # line 64: (fneg x:vf64) => (from_bits (xor (to_bits:vi64 x) [1 << bits(x) - 1]))
        n0 = m.make(TO_BITS, vector_of(I64, v.type.lanes), (a0,))
        n1 = m.make(XOR, vector_of(I64, v.type.lanes), (n0, m.const(vector_of(I64, v.type.lanes), 1 << a0.type.bits - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    return None


def _expand_fabs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is F32:
        # line 65: (fabs x:f32) => (from_bits (and (to_bits:i32 x) [(1 << bits(x) - 1) - 1]))
        n0 = m.make(TO_BITS, I32, (a0,))
        n1 = m.make(AND, I32, (n0, m.const(I32, (1 << a0.type.bits - 1) - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    if a0.type is F64:
        # line 65: (fabs x:f64) => (from_bits (and (to_bits:i64 x) [(1 << bits(x) - 1) - 1]))
        n0 = m.make(TO_BITS, I64, (a0,))
        n1 = m.make(AND, I64, (n0, m.const(I64, (1 << a0.type.bits - 1) - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    if a0.type in _VF32:
        # line 65: (fabs x:vf32) => (from_bits (and (to_bits:vi32 x) [(1 << bits(x) - 1) - 1]))
        n0 = m.make(TO_BITS, vector_of(I32, v.type.lanes), (a0,))
        n1 = m.make(AND, vector_of(I32, v.type.lanes), (n0, m.const(vector_of(I32, v.type.lanes), (1 << a0.type.bits - 1) - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    if a0.type in _VF64:
        # line 65: (fabs x:vf64) => (from_bits (and (to_bits:vi64 x) [(1 << bits(x) - 1) - 1]))
        n0 = m.make(TO_BITS, vector_of(I64, v.type.lanes), (a0,))
        n1 = m.make(AND, vector_of(I64, v.type.lanes), (n0, m.const(vector_of(I64, v.type.lanes), (1 << a0.type.bits - 1) - 1)))
        n2 = m.make(FROM_BITS, v.type, (n1,))
        return n2
    return None


def _expand_copysign(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type is F32:
        # line 66: (copysign x:f32 y) => (from_bits (or (to_bits:i32 (fabs x)) (and (to_bits:i32 y) [1 << bits(x) - 1])))
        n0 = m.make(FABS, a0.type, (a0,))
        n1 = m.make(TO_BITS, I32, (n0,))
        n2 = m.make(TO_BITS, I32, (a1,))
        n3 = m.make(AND, I32, (n2, m.const(I32, 1 << a0.type.bits - 1)))
        n4 = m.make(OR, I32, (n1, n3))
        n5 = m.make(FROM_BITS, v.type, (n4,))
        return n5
    if a0.type is F64:
        # line 66: (copysign x:f64 y) => (from_bits (or (to_bits:i64 (fabs x)) (and (to_bits:i64 y) [1 << bits(x) - 1])))
        n0 = m.make(FABS, a0.type, (a0,))
        n1 = m.make(TO_BITS, I64, (n0,))
        n2 = m.make(TO_BITS, I64, (a1,))
        n3 = m.make(AND, I64, (n2, m.const(I64, 1 << a0.type.bits - 1)))
        n4 = m.make(OR, I64, (n1, n3))
        n5 = m.make(FROM_BITS, v.type, (n4,))
        return n5
    if a0.type in _VF32:
        # line 66: (copysign x:vf32 y) => (from_bits (or (to_bits:vi32 (fabs x)) (and (to_bits:vi32 y) [1 << bits(x) - 1])))
        n0 = m.make(FABS, a0.type, (a0,))
        n1 = m.make(TO_BITS, vector_of(I32, v.type.lanes), (n0,))
        n2 = m.make(TO_BITS, vector_of(I32, v.type.lanes), (a1,))
        n3 = m.make(AND, vector_of(I32, v.type.lanes), (n2, m.const(vector_of(I32, v.type.lanes), 1 << a0.type.bits - 1)))
        n4 = m.make(OR, vector_of(I32, v.type.lanes), (n1, n3))
        n5 = m.make(FROM_BITS, v.type, (n4,))
        return n5
    if a0.type in _VF64:
        # line 66: (copysign x:vf64 y) => (from_bits (or (to_bits:vi64 (fabs x)) (and (to_bits:vi64 y) [1 << bits(x) - 1])))
        n0 = m.make(FABS, a0.type, (a0,))
        n1 = m.make(TO_BITS, vector_of(I64, v.type.lanes), (n0,))
        n2 = m.make(TO_BITS, vector_of(I64, v.type.lanes), (a1,))
        n3 = m.make(AND, vector_of(I64, v.type.lanes), (n2, m.const(vector_of(I64, v.type.lanes), 1 << a0.type.bits - 1)))
        n4 = m.make(OR, vector_of(I64, v.type.lanes), (n1, n3))
        n5 = m.make(FROM_BITS, v.type, (n4,))
        return n5
    return None


def _expand_floor(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is F64:
        # line 68: (floor x:f64) => (pure_call "floor" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'floor')
        return n0
    if a0.type is F32:
        # line 69: (floor x:f32) => (pure_call "floorf" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'floorf')
        return n0
    return None


def _expand_ceil(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is F64:
        # line 68: (ceil x:f64) => (pure_call "ceil" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'ceil')
        return n0
    if a0.type is F32:
        # line 69: (ceil x:f32) => (pure_call "ceilf" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'ceilf')
        return n0
    return None


def _expand_ftrunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is F64:
        # line 68: (ftrunc x:f64) => (pure_call "trunc" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'trunc')
        return n0
    if a0.type is F32:
        # line 69: (ftrunc x:f32) => (pure_call "truncf" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'truncf')
        return n0
    return None


def _expand_nearest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is F64:
        # line 68: (nearest x:f64) => (pure_call "nearbyint" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'nearbyint')
        return n0
    if a0.type is F32:
        # line 69: (nearest x:f32) => (pure_call "nearbyintf" x)
        n0 = m.make(PURE_CALL, v.type, (a0,), 'nearbyintf')
        return n0
    return None


def _expand_fma(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if a0.type is F32:
        # line 70: (fma x:f32 y z) => (pure_call "fmaf" x y z)
        n0 = m.make(PURE_CALL, v.type, (a0, a1, a2), 'fmaf')
        return n0
    if a0.type is F64:
        # line 70: (fma x:f64 y z) => (pure_call "fma" x y z)
        n0 = m.make(PURE_CALL, v.type, (a0, a1, a2), 'fma')
        return n0
    return None


def _expand_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _VFLOAT:
        # line 73: (fne x:vfloat y) => (not (feq x y))
        n0 = m.make(FEQ, condition_of(a0.type), (a0, a1))
        n1 = m.make(NOT, condition_of(a0.type), (n0,))
        return n1
    return None


def _expand_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _MASK:
        # line 76: (zext x:mask) => (select x 1 0)
        n0 = m.make(SELECT, v.type, (a0, m.const(v.type, 1), m.const(v.type, 0)))
        return n0
    return None


EXPAND_RULES: dict[Op, Matcher] = {
    INSIDE: _expand_inside,
    NOT: _expand_not,
    NEG: _expand_neg,
    ABS: _expand_abs,
    SMIN: _expand_smin,
    UMIN: _expand_umin,
    SMAX: _expand_smax,
    UMAX: _expand_umax,
    ADD_SAT: _expand_add_sat,
    POPCOUNT: _expand_popcount,
    CTZ: _expand_ctz,
    CLZ: _expand_clz,
    ADD_OVERFLOWS: _expand_add_overflows,
    SUB_OVERFLOWS: _expand_sub_overflows,
    MUL_OVERFLOWS: _expand_mul_overflows,
    SMULH: _expand_smulh,
    FLOORDIV: _expand_floordiv,
    FLOORMOD: _expand_floormod,
    SREM: _expand_srem,
    UREM: _expand_urem,
    SDIV: _expand_sdiv,
    UDIV: _expand_udiv,
    UMULH: _expand_umulh,
    SHL: _expand_shl,
    LSHR: _expand_lshr,
    ASHR: _expand_ashr,
    EQ: _expand_eq,
    NE: _expand_ne,
    LT: _expand_lt,
    LE: _expand_le,
    ULT: _expand_ult,
    ULE: _expand_ule,
    SITOF: _expand_sitof,
    UITOF: _expand_uitof,
    FTOSI_OR_LOWEST: _expand_ftosi_or_lowest,
    FTOSI: _expand_ftosi,
    FNEG: _expand_fneg,
    FABS: _expand_fabs,
    COPYSIGN: _expand_copysign,
    FLOOR: _expand_floor,
    CEIL: _expand_ceil,
    FTRUNC: _expand_ftrunc,
    NEAREST: _expand_nearest,
    FMA: _expand_fma,
    FNE: _expand_fne,
    ZEXT: _expand_zext,
}


def expand(v: Value, m: Any) -> Any:
    matcher = EXPAND_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    return None
