"""Generated from lower.rules by `python -m hussar.rewrite.generate`. Do not edit."""

from typing import Any

from hussar.ir.function import Value
from hussar.ir.ops import ABS, ADD, ADD_OVERFLOWS, ADD_SAT, ALL, AND, ASHR, ATOMIC_ADD, ATOMIC_LOAD, ATOMIC_STORE, CEIL, CHECKED_ADD, CHECKED_MUL, CHECKED_SUB, CLZ, COMPARE_EXCHANGE, CONST, CTZ, EQ, FABS, FADD, FCONVERT, FDIV, FENCE, FEQ, FLE, FLOOR, FLT, FMA, FMUL, FNE, FNEG, FROM_BITS, FSUB, FTOSI, FTRUNC, HIGH, INDEX, IOTA, JOIN, LE, LOAD, LOW, LSHR, LT, MUL, MUL_OVERFLOWS, NE, NEAREST, NEG, NOT, OR, Op, POPCOUNT, PREFETCH, REMASK, SDIV, SELECT, SEXT, SHL, SHUFFLE, SITOF, SMAX, SMIN, SMULH, SPLAT, SQRT, STORE, SUB, SUB_OVERFLOWS, TO_BITS, TRUNC, UDIV, UITOF, ULE, ULT, UMAX, UMIN, UMULH, XOR, ZEXT
from hussar.ir.types import BOOL, F32, F64, I16, I32, I64, I8, condition_of, vector_of
from hussar.rewrite.arithmetic import is_power_of_two, is_repeated_run, log2
from hussar.rewrite.maker import Matcher, named_types
from hussar.targets.arm64 import ops as machine

_I32_OR_I64 = named_types('i32 i64')
_NARROW = named_types('i8 i16')
_INT = named_types('i8 i16 i32 i64')
_VI8 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64')
_INT_OR_BOOL = named_types('i8 i16 i32 i64 bool')
_FLOAT = named_types('f32 f64')
_VFLOAT = named_types('f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8')
_VF32 = named_types('f32x2 f32x4 f32x8 f32x16')
_VF64 = named_types('f64x2 f64x4 f64x8')
_INT_OR_FLOAT = named_types('i8 i16 i32 i64 f32 f64')
_VINT = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_MASK = named_types('m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VI8_OR_VI16_OR_VI32 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16')
_VECTOR = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8 f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8 m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VI32 = named_types('i32x2 i32x4 i32x8 i32x16')


def _address_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if -256 <= a1.aux < 4096:
            # line 5: (add b $c) if -256 <= c < 4096 => (BASED b [c])
            n0 = m.machine(machine.BASED, v.type, (a0, a1.aux))
            return n0
    if a1.op is SHL:
        a10, a11 = a1.args
        if a11.op is CONST:
            if 0 < a11.aux <= 4:
                # line 6: (add b (shl i $k)) if 0 < k <= 4 => (INDEXED b i [k] 0)
                n0 = m.machine(machine.INDEXED, v.type, (a0, a10, a11.aux, 0))
                return n0
    if a0.op is SHL:
        a00, a01 = a0.args
        if a01.op is CONST:
            if 0 < a01.aux <= 4:
                # line 6: (add b (shl i $k)) if 0 < k <= 4 => (INDEXED b i [k] 0)
                n0 = m.machine(machine.INDEXED, v.type, (a1, a00, a01.aux, 0))
                return n0
    # line 7: (add b i) => (INDEXED b i 0 0)
    n0 = m.machine(machine.INDEXED, v.type, (a0, a1, 0, 0))
    return n0


ADDRESS_RULES: dict[Op, Matcher] = {
    ADD: _address_add,
}


def address(v: Value, m: Any) -> Any:
    matcher = ADDRESS_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 8: b => (BASED b 0)
    n0 = m.machine(machine.BASED, v.type, (v, 0))
    return n0


def _shifted_const(v: Value, m: Any) -> Any:
    if v.type in _I32_OR_I64:
        if is_repeated_run((v.aux & (1 << v.type.bits) - 1), v.type.bits):
            # line 13: $c:i32|i64 if is_repeated_run(unsigned(c), bits(v)) => [unsigned(c)]
            return (v.aux & (1 << v.type.bits) - 1)
    if v.type in _NARROW:
        if is_repeated_run((v.aux & (1 << v.type.bits) - 1), 32):
            # line 14: $c:narrow if is_repeated_run(unsigned(c), 32) => [unsigned(c)]
            return (v.aux & (1 << v.type.bits) - 1)
    if v.aux == 1:
        # line 15: true => 1
        return m.const(v.type, 1)
    return None


def _shifted_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if 0 < a1.aux < v.type.bits and m.once(v):
                # line 16: (shl:i32|i64 x $n) if 0 < n < bits(v) and once(v) => (SHIFTED "lsl" x [n])
                n0 = m.machine(machine.SHIFTED, v.type, ('lsl', a0, a1.aux))
                return n0
    return None


def _shifted_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if 0 < a1.aux < v.type.bits and m.once(v):
                # line 16: (lshr:i32|i64 x $n) if 0 < n < bits(v) and once(v) => (SHIFTED "lsr" x [n])
                n0 = m.machine(machine.SHIFTED, v.type, ('lsr', a0, a1.aux))
                return n0
    return None


def _shifted_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if 0 < a1.aux < v.type.bits and m.once(v):
                # line 16: (ashr:i32|i64 x $n) if 0 < n < bits(v) and once(v) => (SHIFTED "asr" x [n])
                n0 = m.machine(machine.SHIFTED, v.type, ('asr', a0, a1.aux))
                return n0
    return None


SHIFTED_RULES: dict[Op, Matcher] = {
    CONST: _shifted_const,
    SHL: _shifted_shl,
    LSHR: _shifted_lshr,
    ASHR: _shifted_ashr,
}


def shifted(v: Value, m: Any) -> Any:
    matcher = SHIFTED_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 17: x => x
    return v


def _compared_const(v: Value, m: Any) -> Any:
    if abs(v.aux) < 4096 or (v.aux & 4095 == 0 and abs(v.aux) < 1 << 24):
        # line 22: $c if abs(c) < 4096 or c & 4095 == 0 and abs(c) < 1 << 24 => [c]
        return v.aux
    return None


def _compared_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if 0 < a1.aux < v.type.bits and m.once(v):
                # line 23: (shl:i32|i64 x $n) if 0 < n < bits(v) and once(v) => (SHIFTED "lsl" x [n])
                n0 = m.machine(machine.SHIFTED, v.type, ('lsl', a0, a1.aux))
                return n0
    return None


def _compared_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if 0 < a1.aux < v.type.bits and m.once(v):
                # line 23: (lshr:i32|i64 x $n) if 0 < n < bits(v) and once(v) => (SHIFTED "lsr" x [n])
                n0 = m.machine(machine.SHIFTED, v.type, ('lsr', a0, a1.aux))
                return n0
    return None


def _compared_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if 0 < a1.aux < v.type.bits and m.once(v):
                # line 23: (ashr:i32|i64 x $n) if 0 < n < bits(v) and once(v) => (SHIFTED "asr" x [n])
                n0 = m.machine(machine.SHIFTED, v.type, ('asr', a0, a1.aux))
                return n0
    return None


COMPARED_RULES: dict[Op, Matcher] = {
    CONST: _compared_const,
    SHL: _compared_shl,
    LSHR: _compared_lshr,
    ASHR: _compared_ashr,
}


def compared(v: Value, m: Any) -> Any:
    matcher = COMPARED_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 24: x => x
    return v


def _summand_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type is I32:
            if a1.op is CONST:
                if 0 <= a1.aux <= 4 and m.once(v):
                    # line 28: (shl (zext x:i32) $n) if 0 <= n <= 4 and once(v) => (SHIFTED "uxtw" x [n])
                    n0 = m.machine(machine.SHIFTED, v.type, ('uxtw', a00, a1.aux))
                    return n0
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a00.type is I32:
            if a1.op is CONST:
                if 0 <= a1.aux <= 4 and m.once(v):
                    # line 28: (shl (sext x:i32) $n) if 0 <= n <= 4 and once(v) => (SHIFTED "sxtw" x [n])
                    n0 = m.machine(machine.SHIFTED, v.type, ('sxtw', a00, a1.aux))
                    return n0
    return None


def _summand_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 29: (zext l=(load _)) if foldable(l) => v
            return v
    if v.type in _I32_OR_I64:
        if a0.type is I8:
            if m.once(v):
                # line 30: (zext:i32|i64 x:i8) if once(v) => (SHIFTED "uxtb" x 0)
                n0 = m.machine(machine.SHIFTED, v.type, ('uxtb', a0, 0))
                return n0
        if a0.type is I16:
            if m.once(v):
                # line 30: (zext:i32|i64 x:i16) if once(v) => (SHIFTED "uxth" x 0)
                n0 = m.machine(machine.SHIFTED, v.type, ('uxth', a0, 0))
                return n0
        if a0.type is I32:
            if m.once(v):
                # line 30: (zext:i32|i64 x:i32) if once(v) => (SHIFTED "uxtw" x 0)
                n0 = m.machine(machine.SHIFTED, v.type, ('uxtw', a0, 0))
                return n0
    return None


def _summand_sext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 29: (sext l=(load _)) if foldable(l) => v
            return v
    if v.type in _I32_OR_I64:
        if a0.type is I8:
            if m.once(v):
                # line 31: (sext:i32|i64 x:i8) if once(v) => (SHIFTED "sxtb" x 0)
                n0 = m.machine(machine.SHIFTED, v.type, ('sxtb', a0, 0))
                return n0
        if a0.type is I16:
            if m.once(v):
                # line 31: (sext:i32|i64 x:i16) if once(v) => (SHIFTED "sxth" x 0)
                n0 = m.machine(machine.SHIFTED, v.type, ('sxth', a0, 0))
                return n0
        if a0.type is I32:
            if m.once(v):
                # line 31: (sext:i32|i64 x:i32) if once(v) => (SHIFTED "sxtw" x 0)
                n0 = m.machine(machine.SHIFTED, v.type, ('sxtw', a0, 0))
                return n0
    return None


SUMMAND_RULES: dict[Op, Matcher] = {
    SHL: _summand_shl,
    ZEXT: _summand_zext,
    SEXT: _summand_sext,
}


def summand(v: Value, m: Any) -> Any:
    matcher = SUMMAND_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 32: x => (compared x)
    n0 = compared(v, m)
    return n0


def _flags_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 37: (not c) => (OPPOSITE (flags c))
    n0 = flags(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _flags_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 38: (eq x:narrow $c) => (flags (eq (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(EQ, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
        # line 42: (eq x:narrow y) => (flags (eq (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(EQ, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is AND:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                if m.once(a0):
                    # line 43: (eq t=(and x y) 0) if once(t) => (COMPARE:x "tst" x (shifted y) "eq")
                    n0 = shifted(a01, m)
                    n1 = m.machine(machine.COMPARE, a00.type, ('tst', a00, n0, 'eq'))
                    return n1
    # line 45: (eq x y) => (COMPARE:x "cmp" x (compared y) "eq")
    n0 = compared(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'eq'))
    return n1


def _flags_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 38: (ne x:narrow $c) => (flags (ne (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(NE, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
        # line 42: (ne x:narrow y) => (flags (ne (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(NE, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is AND:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                if m.once(a0):
                    # line 43: (ne t=(and x y) 0) if once(t) => (COMPARE:x "tst" x (shifted y) "ne")
                    n0 = shifted(a01, m)
                    n1 = m.machine(machine.COMPARE, a00.type, ('tst', a00, n0, 'ne'))
                    return n1
    # line 45: (ne x y) => (COMPARE:x "cmp" x (compared y) "ne")
    n0 = compared(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'ne'))
    return n1


def _flags_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 38: (ult x:narrow $c) => (flags (ult (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(ULT, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 40: (ult $c x:narrow) => (flags (ult [unsigned(c)]:i32 (zext:i32 x)))
            n0 = m.make(ZEXT, I32, (a1,))
            n1 = m.make(ULT, condition_of(I32), (m.const(I32, (a0.aux & (1 << a0.type.bits) - 1)), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 42: (ult x:narrow y) => (flags (ult (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULT, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 44: (ult $c x) => (COMPARE:x "cmp" x (compared c) "hi")
        n0 = compared(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmp', a1, n0, 'hi'))
        return n1
    # line 45: (ult x y) => (COMPARE:x "cmp" x (compared y) "lo")
    n0 = compared(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'lo'))
    return n1


def _flags_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 38: (ule x:narrow $c) => (flags (ule (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(ULE, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 40: (ule $c x:narrow) => (flags (ule [unsigned(c)]:i32 (zext:i32 x)))
            n0 = m.make(ZEXT, I32, (a1,))
            n1 = m.make(ULE, condition_of(I32), (m.const(I32, (a0.aux & (1 << a0.type.bits) - 1)), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 42: (ule x:narrow y) => (flags (ule (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULE, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 44: (ule $c x) => (COMPARE:x "cmp" x (compared c) "hs")
        n0 = compared(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmp', a1, n0, 'hs'))
        return n1
    # line 45: (ule x y) => (COMPARE:x "cmp" x (compared y) "ls")
    n0 = compared(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'ls'))
    return n1


def _flags_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 39: (lt x:narrow $c) => (flags (lt (sext:i32 x) [c]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(LT, condition_of(I32), (n0, m.const(I32, a1.aux)))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 41: (lt $c x:narrow) => (flags (lt [c]:i32 (sext:i32 x)))
            n0 = m.make(SEXT, I32, (a1,))
            n1 = m.make(LT, condition_of(I32), (m.const(I32, a0.aux), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 42: (lt x:narrow y) => (flags (lt (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LT, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 44: (lt $c x) => (COMPARE:x "cmp" x (compared c) "gt")
        n0 = compared(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmp', a1, n0, 'gt'))
        return n1
    # line 45: (lt x y) => (COMPARE:x "cmp" x (compared y) "lt")
    n0 = compared(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'lt'))
    return n1


def _flags_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 39: (le x:narrow $c) => (flags (le (sext:i32 x) [c]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(LE, condition_of(I32), (n0, m.const(I32, a1.aux)))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 41: (le $c x:narrow) => (flags (le [c]:i32 (sext:i32 x)))
            n0 = m.make(SEXT, I32, (a1,))
            n1 = m.make(LE, condition_of(I32), (m.const(I32, a0.aux), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 42: (le x:narrow y) => (flags (le (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LE, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 44: (le $c x) => (COMPARE:x "cmp" x (compared c) "ge")
        n0 = compared(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmp', a1, n0, 'ge'))
        return n1
    # line 45: (le x y) => (COMPARE:x "cmp" x (compared y) "le")
    n0 = compared(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'le'))
    return n1


def _flags_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 46: (feq x y) => (COMPARE:x "fcmp" x y "eq")
    n0 = m.machine(machine.COMPARE, a0.type, ('fcmp', a0, a1, 'eq'))
    return n0


def _flags_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 46: (fne x y) => (COMPARE:x "fcmp" x y "ne")
    n0 = m.machine(machine.COMPARE, a0.type, ('fcmp', a0, a1, 'ne'))
    return n0


def _flags_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 46: (flt x y) => (COMPARE:x "fcmp" x y "mi")
    n0 = m.machine(machine.COMPARE, a0.type, ('fcmp', a0, a1, 'mi'))
    return n0


def _flags_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 46: (fle x y) => (COMPARE:x "fcmp" x y "ls")
    n0 = m.machine(machine.COMPARE, a0.type, ('fcmp', a0, a1, 'ls'))
    return n0


def _flags_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 47: (add_overflows x y) => (OVERFLOW:x "add" x y)
    n0 = m.machine(machine.OVERFLOW, a0.type, ('add', a0, a1))
    return n0


def _flags_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 47: (sub_overflows x y) => (OVERFLOW:x "sub" x y)
    n0 = m.machine(machine.OVERFLOW, a0.type, ('sub', a0, a1))
    return n0


def _flags_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 47: (mul_overflows x y) => (OVERFLOW:x "mul" x y)
    n0 = m.machine(machine.OVERFLOW, a0.type, ('mul', a0, a1))
    return n0


def _flags_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 48: (all m) => (ALL_LANES:m m)
    n0 = m.machine(machine.ALL_LANES, a0.type, (a0,))
    return n0


def _flags_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if m.once(v):
        # line 49: (and x y) if once(v) => (COMPARE "tst" x y "ne")
        n0 = m.machine(machine.COMPARE, v.type, ('tst', a0, a1, 'ne'))
        return n0
    return None


FLAGS_RULES: dict[Op, Matcher] = {
    NOT: _flags_not,
    EQ: _flags_eq,
    NE: _flags_ne,
    ULT: _flags_ult,
    ULE: _flags_ule,
    LT: _flags_lt,
    LE: _flags_le,
    FEQ: _flags_feq,
    FNE: _flags_fne,
    FLT: _flags_flt,
    FLE: _flags_fle,
    ADD_OVERFLOWS: _flags_add_overflows,
    SUB_OVERFLOWS: _flags_sub_overflows,
    MUL_OVERFLOWS: _flags_mul_overflows,
    ALL: _flags_all,
    AND: _flags_and,
}


def flags(v: Value, m: Any) -> Any:
    matcher = FLAGS_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 50: c => (COMPARE "cmp" c 0 "ne")
    n0 = m.machine(machine.COMPARE, v.type, ('cmp', v, 0, 'ne'))
    return n0


def _condition_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 54: (not c) => (OPPOSITE (condition c))
    n0 = condition(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _condition_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if is_power_of_two((a01.aux & (1 << a01.type.bits) - 1)):
                        # line 55: (eq (and x $c) 0) if is_power_of_two(unsigned(c)) => (BIT_TEST:x x [log2(unsigned(c))] "z")
                        n0 = m.machine(machine.BIT_TEST, a00.type, (a00, log2((a01.aux & (1 << a01.type.bits) - 1)), 'z'))
                        return n0
        if a1.op is CONST:
            if a1.aux == 0:
                if m.once(a0):
                    # line 56: (eq t=(and _ _) 0) if once(t) => (flags v)
                    n0 = flags(v, m)
                    return n0
    if a0.type in _I32_OR_I64:
        if a1.op is CONST:
            if a1.aux == 0:
                # line 57: (eq x:i32|i64 0) => (ZERO_TEST:x x "z")
                n0 = m.machine(machine.ZERO_TEST, a0.type, (a0, 'z'))
                return n0
    # line 60: (eq _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if is_power_of_two((a01.aux & (1 << a01.type.bits) - 1)):
                        # line 55: (ne (and x $c) 0) if is_power_of_two(unsigned(c)) => (BIT_TEST:x x [log2(unsigned(c))] "nz")
                        n0 = m.machine(machine.BIT_TEST, a00.type, (a00, log2((a01.aux & (1 << a01.type.bits) - 1)), 'nz'))
                        return n0
        if a1.op is CONST:
            if a1.aux == 0:
                if m.once(a0):
                    # line 56: (ne t=(and _ _) 0) if once(t) => (flags v)
                    n0 = flags(v, m)
                    return n0
    if a0.type in _I32_OR_I64:
        if a1.op is CONST:
            if a1.aux == 0:
                # line 57: (ne x:i32|i64 0) => (ZERO_TEST:x x "nz")
                n0 = m.machine(machine.ZERO_TEST, a0.type, (a0, 'nz'))
                return n0
    # line 60: (ne _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 58: (lt x 0) => (BIT_TEST:x x [bits(x) - 1] "nz")
            n0 = m.machine(machine.BIT_TEST, a0.type, (a0, a0.type.bits - 1, 'nz'))
            return n0
    # line 60: (lt _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is CONST:
        if a0.aux == 0:
            # line 59: (le 0 x) => (BIT_TEST:x x [bits(x) - 1] "z")
            n0 = m.machine(machine.BIT_TEST, a1.type, (a1, a1.type.bits - 1, 'z'))
            return n0
    # line 60: (le _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (ult _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (ule _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (feq _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (fne _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (flt _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (fle _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (add_overflows _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (sub_overflows _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (mul_overflows _ _) => (flags v)
    n0 = flags(v, m)
    return n0


def _condition_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 61: (all _) => (flags v)
    n0 = flags(v, m)
    return n0


CONDITION_RULES: dict[Op, Matcher] = {
    NOT: _condition_not,
    EQ: _condition_eq,
    NE: _condition_ne,
    LT: _condition_lt,
    LE: _condition_le,
    ULT: _condition_ult,
    ULE: _condition_ule,
    FEQ: _condition_feq,
    FNE: _condition_fne,
    FLT: _condition_flt,
    FLE: _condition_fle,
    ADD_OVERFLOWS: _condition_add_overflows,
    SUB_OVERFLOWS: _condition_sub_overflows,
    MUL_OVERFLOWS: _condition_mul_overflows,
    ALL: _condition_all,
}


def condition(v: Value, m: Any) -> Any:
    matcher = CONDITION_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 62: c => (ZERO_TEST c "nz")
    n0 = m.machine(machine.ZERO_TEST, v.type, (v, 'nz'))
    return n0


def _lower_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 68: (load a) => (LOAD (address a))
    n0 = address(a0, m)
    n1 = m.machine(machine.LOAD, v.type, (n0,))
    return n1


def _lower_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 69: (zext:int l=(load a)) if foldable(l) => (LOAD:l (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.LOAD, a0.type, (n0,))
                return n1
    if a0.type is BOOL:
        # line 126: (zext x:bool) => x
        return a0
    if v.type in _INT:
        # line 128: (zext:int x) => (PLAIN:i64 "ubfx" x [(1 << bits(x)) - 1])
        n0 = m.machine(machine.PLAIN, I64, ('ubfx', a0, (1 << a0.type.bits) - 1))
        return n0
    if a0.type in _VINT:
        # line 178: (zext x:vint) => (WIDEN 0 [bits(x)] x)
        n0 = m.machine(machine.WIDEN, v.type, (0, a0.type.bits, a0))
        return n0
    return None


def _lower_sext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 70: (sext:int l=(load a)) if foldable(l) => (SIGNED_LOAD:l (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.SIGNED_LOAD, a0.type, (n0,))
                return n1
    if a0.type is I8:
        # line 129: (sext x:i8) => (PLAIN:i64 "sxtb" x)
        n0 = m.machine(machine.PLAIN, I64, ('sxtb', a0))
        return n0
    if a0.type is I16:
        # line 129: (sext x:i16) => (PLAIN:i64 "sxth" x)
        n0 = m.machine(machine.PLAIN, I64, ('sxth', a0))
        return n0
    if a0.type is I32:
        # line 129: (sext x:i32) => (PLAIN:i64 "sxtw" x)
        n0 = m.machine(machine.PLAIN, I64, ('sxtw', a0))
        return n0
    if a0.type in _VINT:
        # line 178: (sext x:vint) => (WIDEN 1 [bits(x)] x)
        n0 = m.machine(machine.WIDEN, v.type, (1, a0.type.bits, a0))
        return n0
    return None


def _lower_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.type in _INT:
            if a1.aux == 0:
                # line 71: (store a $c:int) if c == 0 => (STORE_ZERO:c (address a))
                n0 = address(a0, m)
                n1 = m.machine(machine.STORE_ZERO, a1.type, (n0,))
                return n1
    # line 72: (store a x) => (STORE:x (address a) x)
    n0 = address(a0, m)
    n1 = m.machine(machine.STORE, a1.type, (n0, a1))
    return n1


def _lower_atomic_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 73: (atomic_load a) => (ATOMIC_LOAD a)
    n0 = m.machine(machine.ATOMIC_LOAD, v.type, (a0,))
    return n0


def _lower_atomic_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 74: (atomic_store a x) => (ATOMIC_STORE:x a x)
    n0 = m.machine(machine.ATOMIC_STORE, a1.type, (a0, a1))
    return n0


def _lower_atomic_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 75: (atomic_add a x) => (ATOMIC_ADD a x)
    n0 = m.machine(machine.ATOMIC_ADD, v.type, (a0, a1))
    return n0


def _lower_compare_exchange(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    # line 76: (compare_exchange a x y) => (COMPARE_EXCHANGE a x y)
    n0 = m.machine(machine.COMPARE_EXCHANGE, v.type, (a0, a1, a2))
    return n0


def _lower_fence(v: Value, m: Any) -> Any:
    # line 77: (fence) => (FENCE)
    n0 = m.machine(machine.FENCE, v.type, ())
    return n0


def _lower_prefetch(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 78: (prefetch a) => (PREFETCH a)
    n0 = m.machine(machine.PREFETCH, v.type, (a0,))
    return n0


def _lower_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a0.op is MUL:
            a00, a01 = a0.args
            if m.once(a0):
                # line 82: (add:int p=(mul x y) z) if once(p) => (PLAIN "madd" x y z)
                n0 = m.machine(machine.PLAIN, v.type, ('madd', a00, a01, a1))
                return n0
        if a1.op is MUL:
            a10, a11 = a1.args
            if m.once(a1):
                # line 82: (add:int p=(mul x y) z) if once(p) => (PLAIN "madd" x y z)
                n0 = m.machine(machine.PLAIN, v.type, ('madd', a10, a11, a0))
                return n0
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type is BOOL:
                if m.once(a1) and m.once(a10):
                    # line 84: (add:int x z=(zext c:bool)) if once(z) and once(c) => (CONDITIONAL "cinc" x (flags c))
                    n0 = flags(a10, m)
                    n1 = m.machine(machine.CONDITIONAL, v.type, ('cinc', a0, n0))
                    return n1
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type is BOOL:
                if m.once(a0) and m.once(a00):
                    # line 84: (add:int x z=(zext c:bool)) if once(z) and once(c) => (CONDITIONAL "cinc" x (flags c))
                    n0 = flags(a00, m)
                    n1 = m.machine(machine.CONDITIONAL, v.type, ('cinc', a1, n0))
                    return n1
        if a1.op is CONST:
            # line 85: (add:int x $c) => (ARITHMETIC "add" x (compared c))
            n0 = compared(a1, m)
            n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
            return n1
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0):
                    # line 86: (add:int s=(shl _ $n) x) if once(s) => (ARITHMETIC "add" x (summand s))
                    n0 = summand(a0, m)
                    n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a1, n0))
                    return n1
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1):
                    # line 86: (add:int s=(shl _ $n) x) if once(s) => (ARITHMETIC "add" x (summand s))
                    n0 = summand(a1, m)
                    n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
                    return n1
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0):
                    # line 86: (add:int s=(lshr _ $n) x) if once(s) => (ARITHMETIC "add" x (summand s))
                    n0 = summand(a0, m)
                    n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a1, n0))
                    return n1
        if a1.op is LSHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1):
                    # line 86: (add:int s=(lshr _ $n) x) if once(s) => (ARITHMETIC "add" x (summand s))
                    n0 = summand(a1, m)
                    n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
                    return n1
        if a0.op is ASHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0):
                    # line 86: (add:int s=(ashr _ $n) x) if once(s) => (ARITHMETIC "add" x (summand s))
                    n0 = summand(a0, m)
                    n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a1, n0))
                    return n1
        if a1.op is ASHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1):
                    # line 86: (add:int s=(ashr _ $n) x) if once(s) => (ARITHMETIC "add" x (summand s))
                    n0 = summand(a1, m)
                    n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
                    return n1
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 87: (add:int e=(zext _) x) if once(e) => (ARITHMETIC "add" x (summand e))
                n0 = summand(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a1, n0))
                return n1
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 87: (add:int e=(zext _) x) if once(e) => (ARITHMETIC "add" x (summand e))
                n0 = summand(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
                return n1
        if a0.op is SEXT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 87: (add:int e=(sext _) x) if once(e) => (ARITHMETIC "add" x (summand e))
                n0 = summand(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a1, n0))
                return n1
        if a1.op is SEXT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 87: (add:int e=(sext _) x) if once(e) => (ARITHMETIC "add" x (summand e))
                n0 = summand(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
                return n1
        # line 89: (add:int x y) => (ARITHMETIC "add" x (summand y))
        n0 = summand(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
        return n1
    if v.type in _VINT:
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _MASK:
                # line 155: (add:vint x (zext m:mask)) => (PLAIN "sub" x m)
                n0 = m.machine(machine.PLAIN, v.type, ('sub', a0, a10))
                return n0
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _MASK:
                # line 155: (add:vint x (zext m:mask)) => (PLAIN "sub" x m)
                n0 = m.machine(machine.PLAIN, v.type, ('sub', a1, a00))
                return n0
    if v.type in _VI8_OR_VI16_OR_VI32:
        if a0.op is MUL:
            a00, a01 = a0.args
            if m.once(a0):
                # line 156: (add:vi8|vi16|vi32 p=(mul x y) z) if once(p) => (UPDATING "mla" z x y)
                n0 = m.machine(machine.UPDATING, v.type, ('mla', a1, a00, a01))
                return n0
        if a1.op is MUL:
            a10, a11 = a1.args
            if m.once(a1):
                # line 156: (add:vi8|vi16|vi32 p=(mul x y) z) if once(p) => (UPDATING "mla" z x y)
                n0 = m.machine(machine.UPDATING, v.type, ('mla', a0, a10, a11))
                return n0
    if v.type in _VINT:
        # line 157: (add:vint x y) => (PLAIN "add" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('add', a0, a1))
        return n0
    return None


def _lower_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a1.op is MUL:
            a10, a11 = a1.args
            if m.once(a1):
                # line 83: (sub:int z p=(mul x y)) if once(p) => (PLAIN "msub" x y z)
                n0 = m.machine(machine.PLAIN, v.type, ('msub', a10, a11, a0))
                return n0
        if a1.op is CONST:
            # line 88: (sub:int x $c) => (add x [-c])
            n0 = m.make(ADD, a0.type, (a0, m.const(a0.type, -a1.aux)))
            return n0
        # line 89: (sub:int x y) => (ARITHMETIC "sub" x (summand y))
        n0 = summand(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('sub', a0, n0))
        return n1
    if v.type in _VINT:
        # line 157: (sub:vint x y) => (PLAIN "sub" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('sub', a0, a1))
        return n0
    return None


def _lower_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            if is_power_of_two(a1.aux - 1):
                # line 90: (mul:i32|i64 x $c) if is_power_of_two(c - 1) => (ARITHMETIC "add" x (SHIFTED "lsl" x [log2(c - 1)]))
                n0 = m.machine(machine.SHIFTED, v.type, ('lsl', a0, log2(a1.aux - 1)))
                n1 = m.machine(machine.ARITHMETIC, v.type, ('add', a0, n0))
                return n1
    if v.type is I64:
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type is I32:
                if a1.op is ZEXT:
                    a10 = a1.args[0]
                    if a10.type is I32:
                        # line 91: (mul:i64 (zext x:i32) (zext y:i32)) => (PLAIN "umull" x y)
                        n0 = m.machine(machine.PLAIN, v.type, ('umull', a00, a10))
                        return n0
                        n0 = m.machine(machine.PLAIN, v.type, ('umull', a10, a00))
                        return n0
        if a0.op is SEXT:
            a00 = a0.args[0]
            if a00.type is I32:
                if a1.op is SEXT:
                    a10 = a1.args[0]
                    if a10.type is I32:
                        # line 91: (mul:i64 (sext x:i32) (sext y:i32)) => (PLAIN "smull" x y)
                        n0 = m.machine(machine.PLAIN, v.type, ('smull', a00, a10))
                        return n0
                        n0 = m.machine(machine.PLAIN, v.type, ('smull', a10, a00))
                        return n0
    if v.type in _INT:
        # line 92: (mul:int x y) => (PLAIN "mul" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('mul', a0, a1))
        return n0
    if v.type in _VINT:
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _VINT:
                if a1.op is ZEXT:
                    a10 = a1.args[0]
                    if a10.type in _VINT:
                        if v.type.bits == 2 * a00.type.bits == 2 * a10.type.bits:
                            # line 162: (mul:vint (zext x:vint) (zext y:vint)) if bits(v) == 2 * bits(x) == 2 * bits(y) => (PLAIN "umull" x y)
                            n0 = m.machine(machine.PLAIN, v.type, ('umull', a00, a10))
                            return n0
                        if v.type.bits == 2 * a10.type.bits == 2 * a00.type.bits:
                            # line 162: (mul:vint (zext x:vint) (zext y:vint)) if bits(v) == 2 * bits(x) == 2 * bits(y) => (PLAIN "umull" x y)
                            n0 = m.machine(machine.PLAIN, v.type, ('umull', a10, a00))
                            return n0
        if a0.op is SEXT:
            a00 = a0.args[0]
            if a00.type in _VINT:
                if a1.op is SEXT:
                    a10 = a1.args[0]
                    if a10.type in _VINT:
                        if v.type.bits == 2 * a00.type.bits == 2 * a10.type.bits:
                            # line 162: (mul:vint (sext x:vint) (sext y:vint)) if bits(v) == 2 * bits(x) == 2 * bits(y) => (PLAIN "smull" x y)
                            n0 = m.machine(machine.PLAIN, v.type, ('smull', a00, a10))
                            return n0
                        if v.type.bits == 2 * a10.type.bits == 2 * a00.type.bits:
                            # line 162: (mul:vint (sext x:vint) (sext y:vint)) if bits(v) == 2 * bits(x) == 2 * bits(y) => (PLAIN "smull" x y)
                            n0 = m.machine(machine.PLAIN, v.type, ('smull', a10, a00))
                            return n0
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 164: (mul:vi8|vi16|vi32 x y) => (PLAIN "mul" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('mul', a0, a1))
        return n0
    return None


def _lower_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        # line 93: (sdiv:i32|i64 x y) => (PLAIN "sdiv" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('sdiv', a0, a1))
        return n0
    return None


def _lower_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        # line 93: (udiv:i32|i64 x y) => (PLAIN "udiv" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('udiv', a0, a1))
        return n0
    return None


def _lower_smulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 94: (smulh:i64 x y) => (PLAIN "smulh" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('smulh', a0, a1))
        return n0
    return None


def _lower_umulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 94: (umulh:i64 x y) => (PLAIN "umulh" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('umulh', a0, a1))
        return n0
    return None


def _lower_neg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 95: (neg:int x) => (PLAIN "neg" x)
        n0 = m.machine(machine.PLAIN, v.type, ('neg', a0))
        return n0
    if v.type in _VINT:
        # line 158: (neg:vint x) => (PLAIN "neg" x)
        n0 = m.machine(machine.PLAIN, v.type, ('neg', a0))
        return n0
    return None


def _lower_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 95: (not:int x) => (PLAIN "mvn" x)
        n0 = m.machine(machine.PLAIN, v.type, ('mvn', a0))
        return n0
    if v.type is BOOL:
        if m.once(a0):
            # line 123: (not:bool c) if once(c) => (CONDITIONAL "cset" (flags v))
            n0 = flags(v, m)
            n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
            return n1
    if v.type in _VECTOR:
        # line 159: (not:vector x) => (PLAIN "mvn" x)
        n0 = m.machine(machine.PLAIN, v.type, ('mvn', a0))
        return n0
    return None


def _lower_clz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        # line 96: (clz:i32|i64 x) => (PLAIN "clz" x)
        n0 = m.machine(machine.PLAIN, v.type, ('clz', a0))
        return n0
    return None


def _lower_ctz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        # line 97: (ctz:i32|i64 x) => (PLAIN "clz" (PLAIN "rbit" x))
        n0 = m.machine(machine.PLAIN, v.type, ('rbit', a0))
        n1 = m.machine(machine.PLAIN, v.type, ('clz', n0))
        return n1
    return None


def _lower_popcount(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        # line 98: (popcount:i32|i64 x) => (COUNT_ONES x)
        n0 = m.machine(machine.COUNT_ONES, v.type, (a0,))
        return n0
    if v.type in _VI8:
        # line 99: (popcount:vi8 x) => (PLAIN "cnt" x)
        n0 = m.machine(machine.PLAIN, v.type, ('cnt', a0))
        return n0
    return None


def _lower_abs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        # line 100: (abs:i32|i64 x) => (CONDITIONAL "cneg" x (COMPARE "cmp" x 0 "lt"))
        n0 = m.machine(machine.COMPARE, v.type, ('cmp', a0, 0, 'lt'))
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cneg', a0, n0))
        return n1
    if v.type in _VINT:
        # line 158: (abs:vint x) => (PLAIN "abs" x)
        n0 = m.machine(machine.PLAIN, v.type, ('abs', a0))
        return n0
    return None


def _lower_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if 0 < a01.aux < v.type.bits and is_power_of_two(a1.aux + 1) and (0 < a1.aux < 1 << v.type.bits - a01.aux):
                        # line 102: (and:i32|i64 (lshr x $n) $c) if 0 < n < bits(v) and is_power_of_two(c + 1) and 0 < c < 1 << bits(v) - n => (PLAIN "ubfx" x [c << n])
                        n0 = m.machine(machine.PLAIN, v.type, ('ubfx', a00, a1.aux << a01.aux))
                        return n0
    if v.type in _INT:
        if a0.op is NOT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 110: (and:int n=(not y) x) if once(n) => (PLAIN "bic" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('bic', a1, a00))
                return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 110: (and:int n=(not y) x) if once(n) => (PLAIN "bic" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('bic', a0, a10))
                return n0
        if a1.op is CONST:
            # line 111: (and:int x $c) => (ARITHMETIC "and" x (shifted c))
            n0 = shifted(a1, m)
            n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a0, n0))
            return n1
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                # line 112: (and:int s=(shl _ $n) x) => (ARITHMETIC "and" x (shifted s))
                n0 = shifted(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a1, n0))
                return n1
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 112: (and:int s=(shl _ $n) x) => (ARITHMETIC "and" x (shifted s))
                n0 = shifted(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a0, n0))
                return n1
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                # line 113: (and:int s=(lshr _ $n) x) => (ARITHMETIC "and" x (shifted s))
                n0 = shifted(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a1, n0))
                return n1
        if a1.op is LSHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 113: (and:int s=(lshr _ $n) x) => (ARITHMETIC "and" x (shifted s))
                n0 = shifted(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a0, n0))
                return n1
    if v.type in _INT_OR_BOOL:
        # line 114: (and:int|bool x y) => (ARITHMETIC "and" x (shifted y))
        n0 = shifted(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a0, n0))
        return n1
    if v.type in _VECTOR:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 160: (and:vector (not y) x) => (PLAIN "bic" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('bic', a1, a00))
            return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            # line 160: (and:vector (not y) x) => (PLAIN "bic" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('bic', a0, a10))
            return n0
        # line 161: (and:vector x y) => (PLAIN "and" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('and', a0, a1))
        return n0
    return None


def _lower_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a0.op is AND:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if 0 < a1.aux < v.type.bits and is_power_of_two(a01.aux + 1) and (0 < a01.aux < 1 << v.type.bits - a1.aux):
                        # line 104: (shl:i32|i64 (and x $c) $n) if 0 < n < bits(v) and is_power_of_two(c + 1) and 0 < c < 1 << bits(v) - n => (PLAIN "ubfiz" x [c << n])
                        n0 = m.machine(machine.PLAIN, v.type, ('ubfiz', a00, a01.aux << a1.aux))
                        return n0
    if v.type in _INT:
        if a1.op is CONST:
            # line 115: (shl:int x $n) => (PLAIN "lsl.by" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('lsl.by', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _I32_OR_I64:
        # line 118: (shl:i32|i64 x n) => (PLAIN "lsl" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('lsl', a0, a1))
        return n0
    if v.type in _VINT:
        if a1.op is CONST:
            # line 165: (shl:vint x $n) => (PLAIN "shl" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('shl', a0, a1.aux & a0.type.bits - 1))
            return n0
        # line 167: (shl:vint x n) => (PLAIN "ushl" x (and n [bits(x) - 1]))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
        n1 = m.machine(machine.PLAIN, v.type, ('ushl', a0, n0))
        return n1
    return None


def _lower_or(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a0.op is AND:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is AND:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if a11.aux > 0 and is_power_of_two(a11.aux + 1) and (a01.aux == ~a11.aux):
                            # line 106: (or:i32|i64 (and x $c) (and y $d)) if d > 0 and is_power_of_two(d + 1) and c == ~d => (UPDATING "bfxil" x y [d])
                            n0 = m.machine(machine.UPDATING, v.type, ('bfxil', a00, a10, a11.aux))
                            return n0
                        if a01.aux > 0 and is_power_of_two(a01.aux + 1) and (a11.aux == ~a01.aux):
                            # line 106: (or:i32|i64 (and x $c) (and y $d)) if d > 0 and is_power_of_two(d + 1) and c == ~d => (UPDATING "bfxil" x y [d])
                            n0 = m.machine(machine.UPDATING, v.type, ('bfxil', a10, a00, a01.aux))
                            return n0
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if 0 < a11.aux < v.type.bits and a01.aux == (1 << a11.aux) - 1:
                            # line 107: (or:i32|i64 (and x $c) (shl y $n)) if 0 < n < bits(v) and c == (1 << n) - 1 => (UPDATING "bfi" x y [(1 << bits(v)) - 1 - c])
                            n0 = m.machine(machine.UPDATING, v.type, ('bfi', a00, a10, (1 << v.type.bits) - 1 - a01.aux))
                            return n0
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is AND:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if 0 < a01.aux < v.type.bits and a11.aux == (1 << a01.aux) - 1:
                            # line 107: (or:i32|i64 (and x $c) (shl y $n)) if 0 < n < bits(v) and c == (1 << n) - 1 => (UPDATING "bfi" x y [(1 << bits(v)) - 1 - c])
                            n0 = m.machine(machine.UPDATING, v.type, ('bfi', a10, a00, (1 << v.type.bits) - 1 - a11.aux))
                            return n0
                if a1.op is LSHR:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a11.aux < v.type.bits and a01.aux + a11.aux == v.type.bits:
                                # line 109: (or:i32|i64 (shl x $a) (lshr x $n)) if 0 < n < bits(v) and a + n == bits(v) => (PLAIN "ror.by" x [n])
                                n0 = m.machine(machine.PLAIN, v.type, ('ror.by', a00, a11.aux))
                                return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a01.aux < v.type.bits and a11.aux + a01.aux == v.type.bits:
                                # line 109: (or:i32|i64 (shl x $a) (lshr x $n)) if 0 < n < bits(v) and a + n == bits(v) => (PLAIN "ror.by" x [n])
                                n0 = m.machine(machine.PLAIN, v.type, ('ror.by', a00, a01.aux))
                                return n0
    if v.type in _INT:
        if a0.op is NOT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 110: (or:int n=(not y) x) if once(n) => (PLAIN "orn" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('orn', a1, a00))
                return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 110: (or:int n=(not y) x) if once(n) => (PLAIN "orn" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('orn', a0, a10))
                return n0
        if a1.op is CONST:
            # line 111: (or:int x $c) => (ARITHMETIC "orr" x (shifted c))
            n0 = shifted(a1, m)
            n1 = m.machine(machine.ARITHMETIC, v.type, ('orr', a0, n0))
            return n1
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                # line 112: (or:int s=(shl _ $n) x) => (ARITHMETIC "orr" x (shifted s))
                n0 = shifted(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('orr', a1, n0))
                return n1
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 112: (or:int s=(shl _ $n) x) => (ARITHMETIC "orr" x (shifted s))
                n0 = shifted(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('orr', a0, n0))
                return n1
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                # line 113: (or:int s=(lshr _ $n) x) => (ARITHMETIC "orr" x (shifted s))
                n0 = shifted(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('orr', a1, n0))
                return n1
        if a1.op is LSHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 113: (or:int s=(lshr _ $n) x) => (ARITHMETIC "orr" x (shifted s))
                n0 = shifted(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('orr', a0, n0))
                return n1
    if v.type in _INT_OR_BOOL:
        # line 114: (or:int|bool x y) => (ARITHMETIC "orr" x (shifted y))
        n0 = shifted(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('orr', a0, n0))
        return n1
    if v.type in _VECTOR:
        # line 161: (or:vector x y) => (PLAIN "orr" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('orr', a0, a1))
        return n0
    return None


def _lower_xor(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a0.op is NOT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 110: (xor:int n=(not y) x) if once(n) => (PLAIN "eon" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('eon', a1, a00))
                return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 110: (xor:int n=(not y) x) if once(n) => (PLAIN "eon" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('eon', a0, a10))
                return n0
        if a1.op is CONST:
            # line 111: (xor:int x $c) => (ARITHMETIC "eor" x (shifted c))
            n0 = shifted(a1, m)
            n1 = m.machine(machine.ARITHMETIC, v.type, ('eor', a0, n0))
            return n1
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                # line 112: (xor:int s=(shl _ $n) x) => (ARITHMETIC "eor" x (shifted s))
                n0 = shifted(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('eor', a1, n0))
                return n1
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 112: (xor:int s=(shl _ $n) x) => (ARITHMETIC "eor" x (shifted s))
                n0 = shifted(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('eor', a0, n0))
                return n1
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                # line 113: (xor:int s=(lshr _ $n) x) => (ARITHMETIC "eor" x (shifted s))
                n0 = shifted(a0, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('eor', a1, n0))
                return n1
        if a1.op is LSHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 113: (xor:int s=(lshr _ $n) x) => (ARITHMETIC "eor" x (shifted s))
                n0 = shifted(a1, m)
                n1 = m.machine(machine.ARITHMETIC, v.type, ('eor', a0, n0))
                return n1
    if v.type in _INT_OR_BOOL:
        # line 114: (xor:int|bool x y) => (ARITHMETIC "eor" x (shifted y))
        n0 = shifted(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('eor', a0, n0))
        return n1
    if v.type in _VECTOR:
        # line 161: (xor:vector x y) => (PLAIN "eor" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('eor', a0, a1))
        return n0
    return None


def _lower_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            # line 116: (lshr:i32|i64 x $n) => (PLAIN "lsr.by" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('lsr.by', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _NARROW:
        if a1.op is CONST:
            # line 117: (lshr:narrow x $n) => (PLAIN "ubfx" x [(1 << bits(x)) - (1 << (n & bits(x) - 1))])
            n0 = m.machine(machine.PLAIN, v.type, ('ubfx', a0, (1 << a0.type.bits) - (1 << (a1.aux & a0.type.bits - 1))))
            return n0
    if v.type in _I32_OR_I64:
        # line 118: (lshr:i32|i64 x n) => (PLAIN "lsr" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('lsr', a0, a1))
        return n0
    if v.type in _VINT:
        if a1.op is CONST:
            if a1.aux & a0.type.bits - 1:
                # line 166: (lshr:vint x $n) if n & bits(x) - 1 => (PLAIN "ushr" x [n & bits(x) - 1])
                n0 = m.machine(machine.PLAIN, v.type, ('ushr', a0, a1.aux & a0.type.bits - 1))
                return n0
        # line 168: (lshr:vint x n) => (PLAIN "ushl" x (neg (and n [bits(x) - 1])))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
        n1 = m.make(NEG, a1.type, (n0,))
        n2 = m.machine(machine.PLAIN, v.type, ('ushl', a0, n1))
        return n2
    return None


def _lower_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            # line 116: (ashr:i32|i64 x $n) => (PLAIN "asr.by" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('asr.by', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _NARROW:
        if a1.op is CONST:
            # line 117: (ashr:narrow x $n) => (PLAIN "sbfx" x [(1 << bits(x)) - (1 << (n & bits(x) - 1))])
            n0 = m.machine(machine.PLAIN, v.type, ('sbfx', a0, (1 << a0.type.bits) - (1 << (a1.aux & a0.type.bits - 1))))
            return n0
    if v.type in _I32_OR_I64:
        # line 118: (ashr:i32|i64 x n) => (PLAIN "asr" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('asr', a0, a1))
        return n0
    if v.type in _VINT:
        if a1.op is CONST:
            if a1.aux & a0.type.bits - 1:
                # line 166: (ashr:vint x $n) if n & bits(x) - 1 => (PLAIN "sshr" x [n & bits(x) - 1])
                n0 = m.machine(machine.PLAIN, v.type, ('sshr', a0, a1.aux & a0.type.bits - 1))
                return n0
        # line 168: (ashr:vint x n) => (PLAIN "sshl" x (neg (and n [bits(x) - 1])))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
        n1 = m.make(NEG, a1.type, (n0,))
        n2 = m.machine(machine.PLAIN, v.type, ('sshl', a0, n1))
        return n2
    return None


def _lower_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (eq:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VINT:
        # line 170: (eq x:vint y) => (PLAIN "cmeq" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('cmeq', a1, a0))
        return n0
    return None


def _lower_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (ne:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    return None


def _lower_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (lt:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VINT:
        # line 170: (lt x:vint y) => (PLAIN "cmgt" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('cmgt', a1, a0))
        return n0
    return None


def _lower_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (le:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VINT:
        # line 170: (le x:vint y) => (PLAIN "cmge" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('cmge', a1, a0))
        return n0
    return None


def _lower_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (ult:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VINT:
        # line 170: (ult x:vint y) => (PLAIN "cmhi" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('cmhi', a1, a0))
        return n0
    return None


def _lower_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (ule:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VINT:
        # line 170: (ule x:vint y) => (PLAIN "cmhs" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('cmhs', a1, a0))
        return n0
    return None


def _lower_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (feq:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VFLOAT:
        # line 171: (feq x:vfloat y) => (PLAIN:x "fcmeq" y x)
        n0 = m.machine(machine.PLAIN, a0.type, ('fcmeq', a1, a0))
        return n0
    return None


def _lower_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (fne:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    return None


def _lower_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (flt:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VFLOAT:
        # line 171: (flt x:vfloat y) => (PLAIN:x "fcmgt" y x)
        n0 = m.machine(machine.PLAIN, a0.type, ('fcmgt', a1, a0))
        return n0
    return None


def _lower_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 120: (fle:bool _ _) => (CONDITIONAL "cset" (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
        return n1
    if a0.type in _VFLOAT:
        # line 171: (fle x:vfloat y) => (PLAIN:x "fcmge" y x)
        n0 = m.machine(machine.PLAIN, a0.type, ('fcmge', a1, a0))
        return n0
    return None


def _lower_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 121: (add_overflows _ _) => (CONDITIONAL "cset" (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
    return n1


def _lower_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 121: (sub_overflows _ _) => (CONDITIONAL "cset" (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
    return n1


def _lower_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 121: (mul_overflows _ _) => (CONDITIONAL "cset" (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
    return n1


def _lower_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 122: (all _) => (CONDITIONAL "cset" (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.CONDITIONAL, v.type, ('cset', n0))
    return n1


def _lower_select(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _INT_OR_BOOL:
        # line 124: (select:int|bool c x y) => (CONDITIONAL "csel" x y (flags c))
        n0 = flags(a0, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('csel', a1, a2, n0))
        return n1
    if v.type in _FLOAT:
        # line 124: (select:float c x y) => (CONDITIONAL "fcsel" x y (flags c))
        n0 = flags(a0, m)
        n1 = m.machine(machine.CONDITIONAL, v.type, ('fcsel', a1, a2, n0))
        return n1
    if v.type in _VECTOR:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 172: (select:vector (not m) x y) => (select m y x)
            n0 = m.make(SELECT, a2.type, (a00, a2, a1))
            return n0
    if v.type in _VINT:
        if a1.op is CONST:
            if a1.aux == -1:
                if a2.op is CONST:
                    if a2.aux == 0:
                        # line 173: (select:vint m -1 0) => m
                        return a0
        if a2.op is CONST:
            if a2.aux == 0:
                # line 174: (select:vint m x 0) => (PLAIN "and" m x)
                n0 = m.machine(machine.PLAIN, v.type, ('and', a0, a1))
                return n0
        if a1.op is CONST:
            if a1.aux == 0:
                # line 175: (select:vint m 0 y) => (PLAIN "bic" y m)
                n0 = m.machine(machine.PLAIN, v.type, ('bic', a2, a0))
                return n0
    if v.type in _VECTOR:
        # line 176: (select:vector m x y) => (BLEND y x m)
        n0 = m.machine(machine.BLEND, v.type, (a2, a1, a0))
        return n0
    return None


def _lower_trunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 127: (trunc:int x) => x
        return a0
    if a0.type in _VECTOR:
        if v.type.bits < a0.type.bits:
            # line 180: (trunc x:vector) if bits(v) < bits(x) => (NARROW [bits(x)] x)
            n0 = m.machine(machine.NARROW, v.type, (a0.type.bits, a0))
            return n0
    return None


def _lower_checked_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 131: (checked_add x y) => (CHECKED "add" x (compared y))
    n0 = compared(a1, m)
    n1 = m.machine(machine.CHECKED, v.type, ('add', a0, n0))
    return n1


def _lower_checked_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 132: (checked_sub x y) => (CHECKED "sub" x y)
    n0 = m.machine(machine.CHECKED, v.type, ('sub', a0, a1))
    return n0


def _lower_checked_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 132: (checked_mul x y) => (CHECKED "mul" x y)
    n0 = m.machine(machine.CHECKED, v.type, ('mul', a0, a1))
    return n0


def _lower_index(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 133: (index i n) => (INDEX i n)
    n0 = m.machine(machine.INDEX, v.type, (a0, a1))
    return n0


def _lower_fadd(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        if v.aux:
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0):
                        # line 137: (fadd.fast:float p=(fmul.fast x y) z) if once(p) => (PLAIN "fmadd" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('fmadd', a00, a01, a1))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 137: (fadd.fast:float p=(fmul.fast x y) z) if once(p) => (PLAIN "fmadd" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('fmadd', a10, a11, a0))
                        return n0
    if v.type in _VFLOAT:
        if v.aux:
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0):
                        # line 140: (fadd.fast:vfloat p=(fmul.fast x y) z) if once(p) => (UPDATING "fmla" z x y)
                        n0 = m.machine(machine.UPDATING, v.type, ('fmla', a1, a00, a01))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 140: (fadd.fast:vfloat p=(fmul.fast x y) z) if once(p) => (UPDATING "fmla" z x y)
                        n0 = m.machine(machine.UPDATING, v.type, ('fmla', a0, a10, a11))
                        return n0
    # line 145: (fadd x y) => (PLAIN "fadd" x y)
    n0 = m.machine(machine.PLAIN, v.type, ('fadd', a0, a1))
    return n0


def _lower_fsub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        if v.aux:
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 138: (fsub.fast:float z p=(fmul.fast x y)) if once(p) => (PLAIN "fmsub" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('fmsub', a10, a11, a0))
                        return n0
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0):
                        # line 139: (fsub.fast:float p=(fmul.fast x y) z) if once(p) => (PLAIN "fnmsub" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('fnmsub', a00, a01, a1))
                        return n0
    if v.type in _VFLOAT:
        if v.aux:
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 141: (fsub.fast:vfloat z p=(fmul.fast x y)) if once(p) => (UPDATING "fmls" z x y)
                        n0 = m.machine(machine.UPDATING, v.type, ('fmls', a0, a10, a11))
                        return n0
    # line 145: (fsub x y) => (PLAIN "fsub" x y)
    n0 = m.machine(machine.PLAIN, v.type, ('fsub', a0, a1))
    return n0


def _lower_fma(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _FLOAT:
        # line 142: (fma:float x y z) => (PLAIN "fmadd" x y z)
        n0 = m.machine(machine.PLAIN, v.type, ('fmadd', a0, a1, a2))
        return n0
    if v.type in _VFLOAT:
        if a0.op is FNEG:
            a00 = a0.args[0]
            # line 143: (fma:vfloat (fneg x) y z) => (UPDATING "fmls" z x y)
            n0 = m.machine(machine.UPDATING, v.type, ('fmls', a2, a00, a1))
            return n0
        # line 144: (fma:vfloat x y z) => (UPDATING "fmla" z x y)
        n0 = m.machine(machine.UPDATING, v.type, ('fmla', a2, a0, a1))
        return n0
    return None


def _lower_fmul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 145: (fmul x y) => (PLAIN "fmul" x y)
    n0 = m.machine(machine.PLAIN, v.type, ('fmul', a0, a1))
    return n0


def _lower_fdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 145: (fdiv x y) => (PLAIN "fdiv" x y)
    n0 = m.machine(machine.PLAIN, v.type, ('fdiv', a0, a1))
    return n0


def _lower_fneg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (fneg x) => (PLAIN "fneg" x)
    n0 = m.machine(machine.PLAIN, v.type, ('fneg', a0))
    return n0


def _lower_fabs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (fabs x) => (PLAIN "fabs" x)
    n0 = m.machine(machine.PLAIN, v.type, ('fabs', a0))
    return n0


def _lower_sqrt(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (sqrt x) => (PLAIN "fsqrt" x)
    n0 = m.machine(machine.PLAIN, v.type, ('fsqrt', a0))
    return n0


def _lower_nearest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (nearest x) => (PLAIN "frintn" x)
    n0 = m.machine(machine.PLAIN, v.type, ('frintn', a0))
    return n0


def _lower_floor(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (floor x) => (PLAIN "frintm" x)
    n0 = m.machine(machine.PLAIN, v.type, ('frintm', a0))
    return n0


def _lower_ceil(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (ceil x) => (PLAIN "frintp" x)
    n0 = m.machine(machine.PLAIN, v.type, ('frintp', a0))
    return n0


def _lower_ftrunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 146: (ftrunc x) => (PLAIN "frintz" x)
    n0 = m.machine(machine.PLAIN, v.type, ('frintz', a0))
    return n0


def _lower_fconvert(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        # line 147: (fconvert:f32 x) => (PLAIN "fcvt.d" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fcvt.d', a0))
        return n0
    if v.type is F64:
        # line 147: (fconvert:f64 x) => (PLAIN "fcvt.s" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fcvt.s', a0))
        return n0
    if v.type in _VF32:
        # line 147: (fconvert:vf32 x) => (PLAIN "fcvtn" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fcvtn', a0))
        return n0
    if v.type in _VF64:
        # line 147: (fconvert:vf64 x) => (PLAIN "fcvtl" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fcvtl', a0))
        return n0
    return None


def _lower_sitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I32:
        # line 148: (sitof x:i32) => (PLAIN "scvtf.w" x)
        n0 = m.machine(machine.PLAIN, v.type, ('scvtf.w', a0))
        return n0
    if a0.type is I64:
        # line 148: (sitof x:i64) => (PLAIN "scvtf.x" x)
        n0 = m.machine(machine.PLAIN, v.type, ('scvtf.x', a0))
        return n0
    if a0.type in _VECTOR:
        if v.type.bits == a0.type.bits:
            # line 181: (sitof x:vector) if bits(v) == bits(x) => (PLAIN "scvtf" x)
            n0 = m.machine(machine.PLAIN, v.type, ('scvtf', a0))
            return n0
    if v.type in _VF64:
        if a0.type in _VI32:
            # line 182: (sitof:vf64 x:vi32) => (sitof (sext:vi64 x))
            n0 = m.make(SEXT, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(SITOF, v.type, (n0,))
            return n1
    return None


def _lower_uitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I32:
        # line 149: (uitof x:i32) => (PLAIN "ucvtf.w" x)
        n0 = m.machine(machine.PLAIN, v.type, ('ucvtf.w', a0))
        return n0
    if a0.type is I64:
        # line 149: (uitof x:i64) => (PLAIN "ucvtf.x" x)
        n0 = m.machine(machine.PLAIN, v.type, ('ucvtf.x', a0))
        return n0
    if a0.type in _VECTOR:
        if v.type.bits == a0.type.bits:
            # line 181: (uitof x:vector) if bits(v) == bits(x) => (PLAIN "ucvtf" x)
            n0 = m.machine(machine.PLAIN, v.type, ('ucvtf', a0))
            return n0
    return None


def _lower_ftosi(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        if a0.type is F32:
            # line 150: (ftosi:i32|i64 x:f32) => (PLAIN "fcvtzs.s" x)
            n0 = m.machine(machine.PLAIN, v.type, ('fcvtzs.s', a0))
            return n0
        if a0.type is F64:
            # line 150: (ftosi:i32|i64 x:f64) => (PLAIN "fcvtzs.d" x)
            n0 = m.machine(machine.PLAIN, v.type, ('fcvtzs.d', a0))
            return n0
    if a0.type in _VECTOR:
        if v.type.bits == a0.type.bits:
            # line 181: (ftosi x:vector) if bits(v) == bits(x) => (PLAIN "fcvtzs" x)
            n0 = m.machine(machine.PLAIN, v.type, ('fcvtzs', a0))
            return n0
    if v.type in _VI32:
        if a0.type in _VF64:
            # line 183: (ftosi:vi32 x:vf64) => (trunc (ftosi:vi64 x))
            n0 = m.make(FTOSI, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(TRUNC, v.type, (n0,))
            return n1
    return None


def _lower_to_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 151: (to_bits x:int|float) => (PLAIN "fmov" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fmov', a0))
        return n0
    if a0.type in _VECTOR:
        # line 184: (to_bits x:vector) => x
        return a0
    return None


def _lower_from_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 151: (from_bits x:int|float) => (PLAIN "fmov" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fmov', a0))
        return n0
    if a0.type in _VECTOR:
        # line 184: (from_bits x:vector) => x
        return a0
    return None


def _lower_add_sat(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 157: (add_sat:vint x y) => (PLAIN "sqadd" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('sqadd', a0, a1))
        return n0
    return None


def _lower_smin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 164: (smin:vi8|vi16|vi32 x y) => (PLAIN "smin" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('smin', a0, a1))
        return n0
    return None


def _lower_smax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 164: (smax:vi8|vi16|vi32 x y) => (PLAIN "smax" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('smax', a0, a1))
        return n0
    return None


def _lower_umin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 164: (umin:vi8|vi16|vi32 x y) => (PLAIN "umin" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('umin', a0, a1))
        return n0
    return None


def _lower_umax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 164: (umax:vi8|vi16|vi32 x y) => (PLAIN "umax" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('umax', a0, a1))
        return n0
    return None


def _lower_remask(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type.bits > a0.type.bits:
        # line 179: (remask m) if bits(v) > bits(m) => (WIDEN 1 [bits(m)] m)
        n0 = m.machine(machine.WIDEN, v.type, (1, a0.type.bits, a0))
        return n0
    if a0.type in _VECTOR:
        if v.type.bits < a0.type.bits:
            # line 180: (remask x:vector) if bits(v) < bits(x) => (NARROW [bits(x)] x)
            n0 = m.machine(machine.NARROW, v.type, (a0.type.bits, a0))
            return n0
    return None


def _lower_splat(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _MASK:
        # line 185: (splat:mask c) => (SPLAT (neg:i64 (zext:i64 c)))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(NEG, I64, (n0,))
        n2 = m.machine(machine.SPLAT, v.type, (n1,))
        return n2
    # line 186: (splat x) => (SPLAT x)
    n0 = m.machine(machine.SPLAT, v.type, (a0,))
    return n0


def _lower_iota(v: Value, m: Any) -> Any:
    # line 187: (iota) => (IOTA)
    n0 = m.machine(machine.IOTA, v.type, ())
    return n0


def _lower_shuffle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 188: (shuffle x y) => (SHUFFLE x y [places(v)])
    n0 = m.machine(machine.SHUFFLE, v.type, (a0, a1, v.aux))
    return n0


def _lower_join(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _INT:
        # line 189: (join x:int y) => (JOIN (SPLAT:v x) (SPLAT:v y))
        n0 = m.machine(machine.SPLAT, v.type, (a0,))
        n1 = m.machine(machine.SPLAT, v.type, (a1,))
        n2 = m.machine(machine.JOIN, v.type, (n0, n1))
        return n2
    # line 190: (join x y) => (JOIN x y)
    n0 = m.machine(machine.JOIN, v.type, (a0, a1))
    return n0


def _lower_low(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 191: (low:int x) => (PLAIN "fmov" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fmov', a0))
        return n0
    # line 192: (low x) => (COPY x)
    n0 = m.machine(machine.COPY, v.type, (a0,))
    return n0


def _lower_high(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 193: (high:int x) => (PLAIN "fmov" (UPPER_HALF:x x))
        n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
        n1 = m.machine(machine.PLAIN, v.type, ('fmov', n0))
        return n1
    # line 194: (high x) => (UPPER_HALF:x x)
    n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
    return n0


LOWER_RULES: dict[Op, Matcher] = {
    LOAD: _lower_load,
    ZEXT: _lower_zext,
    SEXT: _lower_sext,
    STORE: _lower_store,
    ATOMIC_LOAD: _lower_atomic_load,
    ATOMIC_STORE: _lower_atomic_store,
    ATOMIC_ADD: _lower_atomic_add,
    COMPARE_EXCHANGE: _lower_compare_exchange,
    FENCE: _lower_fence,
    PREFETCH: _lower_prefetch,
    ADD: _lower_add,
    SUB: _lower_sub,
    MUL: _lower_mul,
    SDIV: _lower_sdiv,
    UDIV: _lower_udiv,
    SMULH: _lower_smulh,
    UMULH: _lower_umulh,
    NEG: _lower_neg,
    NOT: _lower_not,
    CLZ: _lower_clz,
    CTZ: _lower_ctz,
    POPCOUNT: _lower_popcount,
    ABS: _lower_abs,
    AND: _lower_and,
    SHL: _lower_shl,
    OR: _lower_or,
    XOR: _lower_xor,
    LSHR: _lower_lshr,
    ASHR: _lower_ashr,
    EQ: _lower_eq,
    NE: _lower_ne,
    LT: _lower_lt,
    LE: _lower_le,
    ULT: _lower_ult,
    ULE: _lower_ule,
    FEQ: _lower_feq,
    FNE: _lower_fne,
    FLT: _lower_flt,
    FLE: _lower_fle,
    ADD_OVERFLOWS: _lower_add_overflows,
    SUB_OVERFLOWS: _lower_sub_overflows,
    MUL_OVERFLOWS: _lower_mul_overflows,
    ALL: _lower_all,
    SELECT: _lower_select,
    TRUNC: _lower_trunc,
    CHECKED_ADD: _lower_checked_add,
    CHECKED_SUB: _lower_checked_sub,
    CHECKED_MUL: _lower_checked_mul,
    INDEX: _lower_index,
    FADD: _lower_fadd,
    FSUB: _lower_fsub,
    FMA: _lower_fma,
    FMUL: _lower_fmul,
    FDIV: _lower_fdiv,
    FNEG: _lower_fneg,
    FABS: _lower_fabs,
    SQRT: _lower_sqrt,
    NEAREST: _lower_nearest,
    FLOOR: _lower_floor,
    CEIL: _lower_ceil,
    FTRUNC: _lower_ftrunc,
    FCONVERT: _lower_fconvert,
    SITOF: _lower_sitof,
    UITOF: _lower_uitof,
    FTOSI: _lower_ftosi,
    TO_BITS: _lower_to_bits,
    FROM_BITS: _lower_from_bits,
    ADD_SAT: _lower_add_sat,
    SMIN: _lower_smin,
    SMAX: _lower_smax,
    UMIN: _lower_umin,
    UMAX: _lower_umax,
    REMASK: _lower_remask,
    SPLAT: _lower_splat,
    IOTA: _lower_iota,
    SHUFFLE: _lower_shuffle,
    JOIN: _lower_join,
    LOW: _lower_low,
    HIGH: _lower_high,
}


def lower(v: Value, m: Any) -> Any:
    matcher = LOWER_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    return None
