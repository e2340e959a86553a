"""Generated from lower.rules by `python -m hussar.rewrite.generate`. Do not edit."""

from typing import Any

from hussar.ir.function import Value
from hussar.ir.ops import ABS, ADD, ADD_OVERFLOWS, ALL, AND, ASHR, ATOMIC_ADD, ATOMIC_LOAD, ATOMIC_STORE, CEIL, CHECKED_ADD, CHECKED_MUL, CHECKED_SUB, CLZ, COMPARE_EXCHANGE, CONST, COPYSIGN, EQ, FABS, FADD, FCONVERT, FDIV, FENCE, FEQ, FLE, FLOOR, FLT, FMA, FMUL, FNE, FNEG, FROM_BITS, FSUB, FTOSI, FTRUNC, HIGH, INDEX, IOTA, LE, LOAD, LOW, LSHR, LT, MUL, MUL_OVERFLOWS, NE, NEAREST, NEG, NOT, OR, Op, POPCOUNT, PREFETCH, REMASK, SDIV, SELECT, SEXT, SHL, SITOF, SMAX, SMIN, SMULH, SPLAT, SQRT, SREM, STORE, SUB, SUB_OVERFLOWS, TO_BITS, TRUNC, UDIV, UITOF, ULE, ULT, UMAX, UMIN, UMULH, UREM, XOR, ZEXT
from hussar.ir.types import BOOL, F32, F64, I16, I32, I64, I8, condition_of, vector_of
from hussar.rewrite.arithmetic import fits, is_run
from hussar.rewrite.maker import Matcher, named_types
from hussar.targets.s390x import ops as machine

_NARROW = named_types('i8 i16')
_I32_OR_I64 = named_types('i32 i64')
_INT = named_types('i8 i16 i32 i64')
_INT_OR_BOOL = named_types('i8 i16 i32 i64 bool')
_FLOAT = named_types('f32 f64')
_INT_OR_FLOAT = named_types('i8 i16 i32 i64 f32 f64')
_VINT = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_MASK = named_types('m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VI8_OR_VI16_OR_VI32 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16')
_VECTOR = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8 f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8 m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VFLOAT = named_types('f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8')
_VF64 = named_types('f64x2 f64x4 f64x8')
_VI64 = named_types('i64x2 i64x4 i64x8')
_VI32 = named_types('i32x2 i32x4 i32x8 i32x16')


def _address_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is ADD:
        a00, a01 = a0.args
        if a1.op is CONST:
            if fits(a1.aux, 20):
                # line 5: (add (add b i) $c) if fits(c, 20) => (INDEXED b i 0 [c])
                n0 = m.machine(machine.INDEXED, v.type, (a00, a01, 0, a1.aux))
                return n0
    if a1.op is CONST:
        if fits(a1.aux, 20):
            # line 6: (add b $c) if fits(c, 20) => (BASED b [c])
            n0 = m.machine(machine.BASED, v.type, (a0, a1.aux))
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


def _signed_const(v: Value, m: Any) -> Any:
    if fits(v.aux, 32):
        # line 12: $c if fits(c, 32) => [c]
        return v.aux
    return None


SIGNED_RULES: dict[Op, Matcher] = {
    CONST: _signed_const,
}


def signed(v: Value, m: Any) -> Any:
    matcher = SIGNED_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 13: x => x
    return v


def _natural_const(v: Value, m: Any) -> Any:
    if 0 <= v.aux < 1 << 32:
        # line 17: $c if 0 <= c < 1 << 32 => [c]
        return v.aux
    return None


NATURAL_RULES: dict[Op, Matcher] = {
    CONST: _natural_const,
}


def natural(v: Value, m: Any) -> Any:
    matcher = NATURAL_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 18: x => x
    return v


def _flags_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 23: (not c) => (OPPOSITE (flags c))
    n0 = flags(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _flags_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 24: (eq x:narrow $c) => (flags (eq (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(EQ, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
        # line 28: (eq x:narrow y) => (flags (eq (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(EQ, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if 0 < a01.aux < 1 << 16:
                        # line 29: (eq (and x $c) 0) if 0 < c < 1 << 16 => (TEST x [c] "e")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01.aux, 'e'))
                        return n0
        if a0.type is I64:
            a00, a01 = a0.args
            if a1.op is CONST:
                if a1.aux == 0:
                    if m.once(a0):
                        # line 30: (eq t=(and:i64 x y) 0) if once(t) => (TEST x y "e")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01, 'e'))
                        return n0
    # line 33: (eq x y) => (COMPARE:x "c" x (signed y) "e")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('c', a0, n0, 'e'))
    return n1


def _flags_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 24: (ne x:narrow $c) => (flags (ne (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(NE, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
        # line 28: (ne x:narrow y) => (flags (ne (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(NE, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if 0 < a01.aux < 1 << 16:
                        # line 29: (ne (and x $c) 0) if 0 < c < 1 << 16 => (TEST x [c] "ne")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01.aux, 'ne'))
                        return n0
        if a0.type is I64:
            a00, a01 = a0.args
            if a1.op is CONST:
                if a1.aux == 0:
                    if m.once(a0):
                        # line 30: (ne t=(and:i64 x y) 0) if once(t) => (TEST x y "ne")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01, 'ne'))
                        return n0
    # line 33: (ne x y) => (COMPARE:x "c" x (signed y) "ne")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('c', a0, n0, 'ne'))
    return n1


def _flags_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 24: (ult x:narrow $c) => (flags (ult (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(ULT, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 26: (ult $c x:narrow) => (flags (ult [unsigned(c)]:i32 (zext:i32 x)))
            n0 = m.make(ZEXT, I32, (a1,))
            n1 = m.make(ULT, condition_of(I32), (m.const(I32, (a0.aux & (1 << a0.type.bits) - 1)), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 28: (ult x:narrow y) => (flags (ult (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULT, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 32: (ult $c x) => (COMPARE:x "cl" x (natural c) "h")
        n0 = natural(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cl', a1, n0, 'h'))
        return n1
    # line 34: (ult x y) => (COMPARE:x "cl" x (natural y) "l")
    n0 = natural(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cl', a0, n0, 'l'))
    return n1


def _flags_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 24: (ule x:narrow $c) => (flags (ule (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(ULE, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 26: (ule $c x:narrow) => (flags (ule [unsigned(c)]:i32 (zext:i32 x)))
            n0 = m.make(ZEXT, I32, (a1,))
            n1 = m.make(ULE, condition_of(I32), (m.const(I32, (a0.aux & (1 << a0.type.bits) - 1)), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 28: (ule x:narrow y) => (flags (ule (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULE, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 32: (ule $c x) => (COMPARE:x "cl" x (natural c) "he")
        n0 = natural(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cl', a1, n0, 'he'))
        return n1
    # line 34: (ule x y) => (COMPARE:x "cl" x (natural y) "le")
    n0 = natural(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cl', a0, n0, 'le'))
    return n1


def _flags_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 25: (lt x:narrow $c) => (flags (lt (sext:i32 x) [c]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(LT, condition_of(I32), (n0, m.const(I32, a1.aux)))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 27: (lt $c x:narrow) => (flags (lt [c]:i32 (sext:i32 x)))
            n0 = m.make(SEXT, I32, (a1,))
            n1 = m.make(LT, condition_of(I32), (m.const(I32, a0.aux), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 28: (lt x:narrow y) => (flags (lt (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LT, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 31: (lt $c x) => (COMPARE:x "c" x (signed c) "h")
        n0 = signed(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('c', a1, n0, 'h'))
        return n1
    # line 33: (lt x y) => (COMPARE:x "c" x (signed y) "l")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('c', a0, n0, 'l'))
    return n1


def _flags_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 25: (le x:narrow $c) => (flags (le (sext:i32 x) [c]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(LE, condition_of(I32), (n0, m.const(I32, a1.aux)))
            n2 = flags(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 27: (le $c x:narrow) => (flags (le [c]:i32 (sext:i32 x)))
            n0 = m.make(SEXT, I32, (a1,))
            n1 = m.make(LE, condition_of(I32), (m.const(I32, a0.aux), n0))
            n2 = flags(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 28: (le x:narrow y) => (flags (le (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LE, condition_of(I32), (n0, n1))
        n3 = flags(n2, m)
        return n3
    if a0.op is CONST:
        # line 31: (le $c x) => (COMPARE:x "c" x (signed c) "he")
        n0 = signed(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('c', a1, n0, 'he'))
        return n1
    # line 33: (le x y) => (COMPARE:x "c" x (signed y) "le")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('c', a0, n0, 'le'))
    return n1


def _flags_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 35: (feq x y) => (COMPARE_FLOATS:x x y "e")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'e'))
    return n0


def _flags_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 35: (fne x y) => (COMPARE_FLOATS:x x y "ne")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'ne'))
    return n0


def _flags_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 35: (flt x y) => (COMPARE_FLOATS:x x y "l")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'l'))
    return n0


def _flags_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 35: (fle x y) => (COMPARE_FLOATS:x x y "le")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'le'))
    return n0


def _flags_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 36: (add_overflows x y) => (OVERFLOW:x "add" x y)
    n0 = m.machine(machine.OVERFLOW, a0.type, ('add', a0, a1))
    return n0


def _flags_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 36: (sub_overflows x y) => (OVERFLOW:x "sub" x y)
    n0 = m.machine(machine.OVERFLOW, a0.type, ('sub', a0, a1))
    return n0


def _flags_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if 'z14' in m.features:
        # line 37: (mul_overflows x y) if has(z14) => (OVERFLOW:x "mul" x y)
        n0 = m.machine(machine.OVERFLOW, a0.type, ('mul', a0, a1))
        return n0
    return None


def _flags_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 38: (all m) => (ALL_LANES:m m)
    n0 = m.machine(machine.ALL_LANES, a0.type, (a0,))
    return n0


def _flags_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if m.once(v):
        # line 39: (and x y) if once(v) => (TEST x y "ne")
        n0 = m.machine(machine.TEST, v.type, (a0, a1, 'ne'))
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
    # line 40: c => (TEST c 1 "ne")
    n0 = m.machine(machine.TEST, v.type, (v, 1, 'ne'))
    return n0


def _condition_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 44: (not c) => (OPPOSITE (condition c))
    n0 = condition(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _condition_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is AND:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                # line 45: (eq (and _ _) 0) => (flags v)
                n0 = flags(v, m)
                return n0
    if a0.type in _I32_OR_I64:
        # line 48: (eq x:i32|i64 y) => (COMPARE_AND_BRANCH:x "c" x (signed y) "e")
        n0 = signed(a1, m)
        n1 = m.machine(machine.COMPARE_AND_BRANCH, a0.type, ('c', a0, n0, 'e'))
        return n1
    return None


def _condition_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is AND:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                # line 45: (ne (and _ _) 0) => (flags v)
                n0 = flags(v, m)
                return n0
    if a0.type in _I32_OR_I64:
        # line 48: (ne x:i32|i64 y) => (COMPARE_AND_BRANCH:x "c" x (signed y) "ne")
        n0 = signed(a1, m)
        n1 = m.machine(machine.COMPARE_AND_BRANCH, a0.type, ('c', a0, n0, 'ne'))
        return n1
    return None


def _condition_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is CONST:
        if a1.type in _I32_OR_I64:
            # line 46: (lt $c x:i32|i64) => (COMPARE_AND_BRANCH:x "c" x (signed c) "h")
            n0 = signed(a0, m)
            n1 = m.machine(machine.COMPARE_AND_BRANCH, a1.type, ('c', a1, n0, 'h'))
            return n1
    if a0.type in _I32_OR_I64:
        # line 48: (lt x:i32|i64 y) => (COMPARE_AND_BRANCH:x "c" x (signed y) "l")
        n0 = signed(a1, m)
        n1 = m.machine(machine.COMPARE_AND_BRANCH, a0.type, ('c', a0, n0, 'l'))
        return n1
    return None


def _condition_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is CONST:
        if a1.type in _I32_OR_I64:
            # line 46: (le $c x:i32|i64) => (COMPARE_AND_BRANCH:x "c" x (signed c) "he")
            n0 = signed(a0, m)
            n1 = m.machine(machine.COMPARE_AND_BRANCH, a1.type, ('c', a1, n0, 'he'))
            return n1
    if a0.type in _I32_OR_I64:
        # line 48: (le x:i32|i64 y) => (COMPARE_AND_BRANCH:x "c" x (signed y) "le")
        n0 = signed(a1, m)
        n1 = m.machine(machine.COMPARE_AND_BRANCH, a0.type, ('c', a0, n0, 'le'))
        return n1
    return None


def _condition_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is CONST:
        if a1.type in _I32_OR_I64:
            # line 47: (ult $c x:i32|i64) => (COMPARE_AND_BRANCH:x "cl" x (natural c) "h")
            n0 = natural(a0, m)
            n1 = m.machine(machine.COMPARE_AND_BRANCH, a1.type, ('cl', a1, n0, 'h'))
            return n1
    if a0.type in _I32_OR_I64:
        # line 49: (ult x:i32|i64 y) => (COMPARE_AND_BRANCH:x "cl" x (natural y) "l")
        n0 = natural(a1, m)
        n1 = m.machine(machine.COMPARE_AND_BRANCH, a0.type, ('cl', a0, n0, 'l'))
        return n1
    return None


def _condition_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is CONST:
        if a1.type in _I32_OR_I64:
            # line 47: (ule $c x:i32|i64) => (COMPARE_AND_BRANCH:x "cl" x (natural c) "he")
            n0 = natural(a0, m)
            n1 = m.machine(machine.COMPARE_AND_BRANCH, a1.type, ('cl', a1, n0, 'he'))
            return n1
    if a0.type in _I32_OR_I64:
        # line 49: (ule x:i32|i64 y) => (COMPARE_AND_BRANCH:x "cl" x (natural y) "le")
        n0 = natural(a1, m)
        n1 = m.machine(machine.COMPARE_AND_BRANCH, a0.type, ('cl', a0, n0, 'le'))
        return n1
    return None


CONDITION_RULES: dict[Op, Matcher] = {
    NOT: _condition_not,
    EQ: _condition_eq,
    NE: _condition_ne,
    LT: _condition_lt,
    LE: _condition_le,
    ULT: _condition_ult,
    ULE: _condition_ule,
}


def condition(v: Value, m: Any) -> Any:
    matcher = CONDITION_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 50: c => (flags c)
    n0 = flags(v, m)
    return n0


def _lower_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 56: (load a) => (LOAD (address a))
    n0 = address(a0, m)
    n1 = m.machine(machine.LOAD, v.type, (n0,))
    return n1


def _lower_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 57: (zext:int l=(load a)) if foldable(l) => (LOAD:l (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.LOAD, a0.type, (n0,))
                return n1
    if a0.type is BOOL:
        # line 116: (zext x:bool) => x
        return a0
    if a0.type is I8:
        # line 118: (zext x:i8) => (PLAIN "llgcr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('llgcr', a0))
        return n0
    if a0.type is I16:
        # line 118: (zext x:i16) => (PLAIN "llghr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('llghr', a0))
        return n0
    if a0.type is I32:
        # line 118: (zext x:i32) => (PLAIN "llgfr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('llgfr', a0))
        return n0
    if a0.type in _VINT:
        # line 167: (zext x:vint) => (WIDEN 0 [bits(x)] x)
        n0 = m.machine(machine.WIDEN, v.type, (0, a0.type.bits, a0))
        return n0
    return None


def _lower_sext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 58: (sext:int l=(load a)) if foldable(l) => (SIGNED_LOAD:l (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.SIGNED_LOAD, a0.type, (n0,))
                return n1
    if a0.type is I8:
        # line 119: (sext x:i8) => (PLAIN "lgbr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lgbr', a0))
        return n0
    if a0.type is I16:
        # line 119: (sext x:i16) => (PLAIN "lghr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lghr', a0))
        return n0
    if a0.type is I32:
        # line 119: (sext x:i32) => (PLAIN "lgfr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lgfr', a0))
        return n0
    if a0.type in _VINT:
        # line 167: (sext x:vint) => (WIDEN 1 [bits(x)] x)
        n0 = m.machine(machine.WIDEN, v.type, (1, a0.type.bits, a0))
        return n0
    return None


def _lower_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is ADD:
        if a1.type in _I32_OR_I64:
            a10, a11 = a1.args
            if a10.op is LOAD:
                a100 = a10.args[0]
                if a100 is a0:
                    if a11.op is CONST:
                        if m.once(a1) and m.foldable(a10) and fits(a11.aux, 8):
                            # line 59: (store a r=(add:i32|i64 l=(load a) $c)) if once(r) and foldable(l) and fits(c, 8) => (ADD_TO_MEMORY:r (address a) [c])
                            n0 = address(a0, m)
                            n1 = m.machine(machine.ADD_TO_MEMORY, a1.type, (n0, a11.aux))
                            return n1
    # line 60: (store a x) => (STORE:x (address a) x)
    n0 = address(a0, m)
    n1 = m.machine(machine.STORE, a1.type, (n0, a1))
    return n1


def _lower_atomic_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 61: (atomic_load a) => (ATOMIC_LOAD a)
    n0 = m.machine(machine.ATOMIC_LOAD, v.type, (a0,))
    return n0


def _lower_atomic_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 62: (atomic_store a x) => (ATOMIC_STORE:x a x)
    n0 = m.machine(machine.ATOMIC_STORE, a1.type, (a0, a1))
    return n0


def _lower_atomic_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 63: (atomic_add a x) => (ATOMIC_ADD a x)
    n0 = m.machine(machine.ATOMIC_ADD, v.type, (a0, a1))
    return n0


def _lower_compare_exchange(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    # line 64: (compare_exchange a x y) => (COMPARE_EXCHANGE a x y)
    n0 = m.machine(machine.COMPARE_EXCHANGE, v.type, (a0, a1, a2))
    return n0


def _lower_fence(v: Value, m: Any) -> Any:
    # line 65: (fence) => (FENCE)
    n0 = m.machine(machine.FENCE, v.type, ())
    return n0


def _lower_prefetch(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 66: (prefetch a) => (PREFETCH a)
    n0 = m.machine(machine.PREFETCH, v.type, (a0,))
    return n0


def _lower_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a0.op is ADD:
            a00, a01 = a0.args
            if a1.op is CONST:
                if m.once(a0) and fits(a1.aux, 20):
                    # line 70: (add:i64 s=(add _ _) $c) if once(s) and fits(c, 20) => (ADDRESS (address v))
                    n0 = address(v, m)
                    n1 = m.machine(machine.ADDRESS, v.type, (n0,))
                    return n1
    if v.type in _INT:
        if a1.op is CONST:
            if fits(a1.aux, 16):
                # line 71: (add:int x $c) if fits(c, 16) => (PLAIN "aghik" x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('aghik', a0, a1.aux))
                return n0
            if fits(a1.aux, 32):
                # line 73: (add:int x $c) if fits(c, 32) => (UPDATING "agfi" x [c])
                n0 = m.machine(machine.UPDATING, v.type, ('agfi', a0, a1.aux))
                return n0
    if v.type is I64:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 74: (add:i64 x l=(load a)) if foldable(l) => (UPDATING "ag" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('ag', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 74: (add:i64 x l=(load a)) if foldable(l) => (UPDATING "ag" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('ag', a1, n0))
                return n1
    if v.type in _INT:
        # line 75: (add:int x y) => (PLAIN "agrk" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('agrk', a0, a1))
        return n0
    if v.type in _VINT:
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _MASK:
                # line 145: (add:vint x (zext m:mask)) => (PLAIN "vs?" x m)
                n0 = m.machine(machine.PLAIN, v.type, ('vs?', a0, a10))
                return n0
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _MASK:
                # line 145: (add:vint x (zext m:mask)) => (PLAIN "vs?" x m)
                n0 = m.machine(machine.PLAIN, v.type, ('vs?', a1, a00))
                return n0
        # line 146: (add:vint x y) => (PLAIN "va?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('va?', a0, a1))
        return n0
    return None


def _lower_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a1.op is CONST:
            if fits(a1.aux, 16):
                # line 72: (mul:int x $c) if fits(c, 16) => (UPDATING "mghi" x [c])
                n0 = m.machine(machine.UPDATING, v.type, ('mghi', a0, a1.aux))
                return n0
            if fits(a1.aux, 32):
                # line 73: (mul:int x $c) if fits(c, 32) => (UPDATING "msgfi" x [c])
                n0 = m.machine(machine.UPDATING, v.type, ('msgfi', a0, a1.aux))
                return n0
    if v.type is I64:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 74: (mul:i64 x l=(load a)) if foldable(l) => (UPDATING "msg" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('msg', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 74: (mul:i64 x l=(load a)) if foldable(l) => (UPDATING "msg" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('msg', a1, n0))
                return n1
    if v.type in _INT:
        if 'z14' in m.features:
            # line 76: (mul:int x y) if has(z14) => (PLAIN "msgrkc" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('msgrkc', a0, a1))
            return n0
        # line 77: (mul:int x y) => (UPDATING "msgr" x y)
        n0 = m.machine(machine.UPDATING, v.type, ('msgr', a0, a1))
        return n0
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 147: (mul:vi8|vi16|vi32 x y) => (PLAIN "vml?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vml?', a0, a1))
        return n0
    return None


def _lower_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 74: (sub:i64 x l=(load a)) if foldable(l) => (UPDATING "sg" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('sg', a0, n0))
                return n1
    if v.type in _INT:
        # line 75: (sub:int x y) => (PLAIN "sgrk" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('sgrk', a0, a1))
        return n0
    if v.type in _VINT:
        # line 146: (sub:vint x y) => (PLAIN "vs?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vs?', a0, a1))
        return n0
    return None


def _lower_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 74: (and:i64 x l=(load a)) if foldable(l) => (UPDATING "ng" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('ng', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 74: (and:i64 x l=(load a)) if foldable(l) => (UPDATING "ng" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('ng', a1, n0))
                return n1
    if v.type in _INT:
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if 0 < a01.aux < v.type.bits and is_run(a1.aux) and (a1.aux < 1 << v.type.bits - a01.aux):
                        # line 89: (and:int (lshr x $n) $c) if 0 < n < bits(v) and is_run(c) and c < 1 << bits(v) - n => (PLAIN "risbgn.only" x [c] [64 - n])
                        n0 = m.machine(machine.PLAIN, v.type, ('risbgn.only', a00, a1.aux, 64 - a01.aux))
                        return n0
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if is_run(a1.aux & (1 << 64) - 1) or (a1.aux < 0 and is_run(~a1.aux)):
                # line 93: (and:int|bool x $c) if is_run(c & (1 << 64) - 1) or c < 0 and is_run(~c) => (PLAIN "risbgn.only" x [c & (1 << 64) - 1] 0)
                n0 = m.machine(machine.PLAIN, v.type, ('risbgn.only', a0, a1.aux & (1 << 64) - 1, 0))
                return n0
        # line 101: (and:int|bool x y) => (PLAIN "ngrk" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('ngrk', a0, a1))
        return n0
    if v.type in _VECTOR:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 150: (and:vector (not y) x) => (PLAIN "vnc" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('vnc', a1, a00))
            return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            # line 150: (and:vector (not y) x) => (PLAIN "vnc" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('vnc', a0, a10))
            return n0
        # line 151: (and:vector x y) => (PLAIN "vn" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vn', a0, a1))
        return n0
    return None


def _lower_or(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 74: (or:i64 x l=(load a)) if foldable(l) => (UPDATING "og" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('og', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 74: (or:i64 x l=(load a)) if foldable(l) => (UPDATING "og" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('og', a1, n0))
                return n1
    if v.type is I32:
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is LSHR:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a01.aux < v.type.bits and a01.aux + a11.aux == v.type.bits:
                                # line 95: (or:i32 (shl x $n) (lshr x $b)) if 0 < n < bits(v) and n + b == bits(v) => (PLAIN "rll" x [n])
                                n0 = m.machine(machine.PLAIN, v.type, ('rll', a00, a01.aux))
                                return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a11.aux < v.type.bits and a11.aux + a01.aux == v.type.bits:
                                # line 95: (or:i32 (shl x $n) (lshr x $b)) if 0 < n < bits(v) and n + b == bits(v) => (PLAIN "rll" x [n])
                                n0 = m.machine(machine.PLAIN, v.type, ('rll', a00, a11.aux))
                                return n0
    if v.type is I64:
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is LSHR:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a01.aux < v.type.bits and a01.aux + a11.aux == v.type.bits:
                                # line 95: (or:i64 (shl x $n) (lshr x $b)) if 0 < n < bits(v) and n + b == bits(v) => (PLAIN "rllg" x [n])
                                n0 = m.machine(machine.PLAIN, v.type, ('rllg', a00, a01.aux))
                                return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a11.aux < v.type.bits and a11.aux + a01.aux == v.type.bits:
                                # line 95: (or:i64 (shl x $n) (lshr x $b)) if 0 < n < bits(v) and n + b == bits(v) => (PLAIN "rllg" x [n])
                                n0 = m.machine(machine.PLAIN, v.type, ('rllg', a00, a11.aux))
                                return n0
    if v.type in _INT:
        if a0.op is AND:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if 0 < a11.aux < v.type.bits and a01.aux == (1 << a11.aux) - 1:
                            # line 96: (or:int (and x $c) (shl y $n)) if 0 < n < bits(v) and c == (1 << n) - 1 => (UPDATING "risbgn" x y [(1 << 64) - 1 - c] [n])
                            n0 = m.machine(machine.UPDATING, v.type, ('risbgn', a00, a10, (1 << 64) - 1 - a01.aux, a11.aux))
                            return n0
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is AND:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if 0 < a01.aux < v.type.bits and a11.aux == (1 << a01.aux) - 1:
                            # line 96: (or:int (and x $c) (shl y $n)) if 0 < n < bits(v) and c == (1 << n) - 1 => (UPDATING "risbgn" x y [(1 << 64) - 1 - c] [n])
                            n0 = m.machine(machine.UPDATING, v.type, ('risbgn', a10, a00, (1 << 64) - 1 - a11.aux, a01.aux))
                            return n0
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1) and 0 < a11.aux < v.type.bits:
                    # line 97: (or:int x s=(shl y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rosbg" x y [(1 << 64) - (1 << n)] [n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rosbg', a0, a10, (1 << 64) - (1 << a11.aux), a11.aux))
                    return n0
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0) and 0 < a01.aux < v.type.bits:
                    # line 97: (or:int x s=(shl y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rosbg" x y [(1 << 64) - (1 << n)] [n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rosbg', a1, a00, (1 << 64) - (1 << a01.aux), a01.aux))
                    return n0
        if a1.op is LSHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1) and 0 < a11.aux < v.type.bits:
                    # line 98: (or:int x s=(lshr y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rosbg" x y [(1 << bits(v) - n) - 1] [64 - n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rosbg', a0, a10, (1 << v.type.bits - a11.aux) - 1, 64 - a11.aux))
                    return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0) and 0 < a01.aux < v.type.bits:
                    # line 98: (or:int x s=(lshr y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rosbg" x y [(1 << bits(v) - n) - 1] [64 - n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rosbg', a1, a00, (1 << v.type.bits - a01.aux) - 1, 64 - a01.aux))
                    return n0
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 32:
                # line 100: (or:int|bool x $c) if 0 <= c < 1 << 32 => (UPDATING "oilf" x [c])
                n0 = m.machine(machine.UPDATING, v.type, ('oilf', a0, a1.aux))
                return n0
        # line 101: (or:int|bool x y) => (PLAIN "ogrk" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('ogrk', a0, a1))
        return n0
    if v.type in _VECTOR:
        # line 151: (or:vector x y) => (PLAIN "vo" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vo', a0, a1))
        return n0
    return None


def _lower_xor(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 74: (xor:i64 x l=(load a)) if foldable(l) => (UPDATING "xg" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('xg', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 74: (xor:i64 x l=(load a)) if foldable(l) => (UPDATING "xg" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('xg', a1, n0))
                return n1
    if v.type in _INT:
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1) and 0 < a11.aux < v.type.bits:
                    # line 97: (xor:int x s=(shl y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rxsbg" x y [(1 << 64) - (1 << n)] [n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rxsbg', a0, a10, (1 << 64) - (1 << a11.aux), a11.aux))
                    return n0
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0) and 0 < a01.aux < v.type.bits:
                    # line 97: (xor:int x s=(shl y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rxsbg" x y [(1 << 64) - (1 << n)] [n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rxsbg', a1, a00, (1 << 64) - (1 << a01.aux), a01.aux))
                    return n0
        if a1.op is LSHR:
            a10, a11 = a1.args
            if a11.op is CONST:
                if m.once(a1) and 0 < a11.aux < v.type.bits:
                    # line 98: (xor:int x s=(lshr y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rxsbg" x y [(1 << bits(v) - n) - 1] [64 - n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rxsbg', a0, a10, (1 << v.type.bits - a11.aux) - 1, 64 - a11.aux))
                    return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if m.once(a0) and 0 < a01.aux < v.type.bits:
                    # line 98: (xor:int x s=(lshr y $n)) if once(s) and 0 < n < bits(v) => (UPDATING "rxsbg" x y [(1 << bits(v) - n) - 1] [64 - n])
                    n0 = m.machine(machine.UPDATING, v.type, ('rxsbg', a1, a00, (1 << v.type.bits - a01.aux) - 1, 64 - a01.aux))
                    return n0
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 32:
                # line 100: (xor:int|bool x $c) if 0 <= c < 1 << 32 => (UPDATING "xilf" x [c])
                n0 = m.machine(machine.UPDATING, v.type, ('xilf', a0, a1.aux))
                return n0
        # line 101: (xor:int|bool x y) => (PLAIN "xgrk" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('xgrk', a0, a1))
        return n0
    if v.type in _VECTOR:
        # line 151: (xor:vector x y) => (PLAIN "vx" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vx', a0, a1))
        return n0
    return None


def _lower_neg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 78: (neg:int x) => (PLAIN "lcgr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lcgr', a0))
        return n0
    if v.type in _VINT:
        # line 148: (neg:vint x) => (PLAIN "vlc?" x)
        n0 = m.machine(machine.PLAIN, v.type, ('vlc?', a0))
        return n0
    return None


def _lower_abs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I32:
        # line 79: (abs:i32 x) => (PLAIN "lpr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lpr', a0))
        return n0
    if v.type is I64:
        # line 79: (abs:i64 x) => (PLAIN "lpgr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lpgr', a0))
        return n0
    if v.type in _VINT:
        # line 148: (abs:vint x) => (PLAIN "vlp?" x)
        n0 = m.machine(machine.PLAIN, v.type, ('vlp?', a0))
        return n0
    return None


def _lower_popcount(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I64:
        # line 80: (popcount:i64 x) => (lshr (mul (PLAIN "popcnt" x) 0x0101010101010101) 56)
        n0 = m.machine(machine.PLAIN, v.type, ('popcnt', a0))
        n1 = m.make(MUL, v.type, (n0, m.const(v.type, 72340172838076673)))
        n2 = m.make(LSHR, v.type, (n1, m.const(v.type, 56)))
        return n2
    if v.type is I32:
        # line 81: (popcount:i32 x) => (lshr (mul (PLAIN "popcnt" x) 0x01010101) 24)
        n0 = m.machine(machine.PLAIN, v.type, ('popcnt', a0))
        n1 = m.make(MUL, v.type, (n0, m.const(v.type, 16843009)))
        n2 = m.make(LSHR, v.type, (n1, m.const(v.type, 24)))
        return n2
    return None


def _lower_clz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I64:
        # line 82: (clz:i64 x) => (LEADING_ZEROS x)
        n0 = m.machine(machine.LEADING_ZEROS, v.type, (a0,))
        return n0
    return None


def _lower_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 83: (sdiv:i64 x y) => (PAIRED "dsgr" 1 x y)
        n0 = m.machine(machine.PAIRED, v.type, ('dsgr', 1, a0, a1))
        return n0
    if v.type is I32:
        # line 85: (sdiv:i32 x y) => (trunc (sdiv (sext:i64 x) (sext:i64 y)))
        n0 = m.make(SEXT, I64, (a0,))
        n1 = m.make(SEXT, I64, (a1,))
        n2 = m.make(SDIV, I64, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _lower_srem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 83: (srem:i64 x y) => (PAIRED "dsgr" 0 x y)
        n0 = m.machine(machine.PAIRED, v.type, ('dsgr', 0, a0, a1))
        return n0
    if v.type is I32:
        # line 85: (srem:i32 x y) => (trunc (srem (sext:i64 x) (sext:i64 y)))
        n0 = m.make(SEXT, I64, (a0,))
        n1 = m.make(SEXT, I64, (a1,))
        n2 = m.make(SREM, I64, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _lower_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 83: (udiv:i64 x y) => (PAIRED "dlgr" 1 x y)
        n0 = m.machine(machine.PAIRED, v.type, ('dlgr', 1, a0, a1))
        return n0
    if v.type is I32:
        # line 85: (udiv:i32 x y) => (trunc (udiv (zext:i64 x) (zext:i64 y)))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(ZEXT, I64, (a1,))
        n2 = m.make(UDIV, I64, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _lower_urem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 83: (urem:i64 x y) => (PAIRED "dlgr" 0 x y)
        n0 = m.machine(machine.PAIRED, v.type, ('dlgr', 0, a0, a1))
        return n0
    if v.type is I32:
        # line 85: (urem:i32 x y) => (trunc (urem (zext:i64 x) (zext:i64 y)))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(ZEXT, I64, (a1,))
        n2 = m.make(UREM, I64, (n0, n1))
        n3 = m.make(TRUNC, v.type, (n2,))
        return n3
    return None


def _lower_umulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 83: (umulh:i64 x y) => (PAIRED "mlgr" 0 x y)
        n0 = m.machine(machine.PAIRED, v.type, ('mlgr', 0, a0, a1))
        return n0
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 147: (umulh:vi8|vi16|vi32 x y) => (PLAIN "vmlh?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vmlh?', a0, a1))
        return n0
    return None


def _lower_smulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if 'z14' in m.features:
            # line 84: (smulh:i64 x y) if has(z14) => (PAIRED "mgrk" 0 x y)
            n0 = m.machine(machine.PAIRED, v.type, ('mgrk', 0, a0, a1))
            return n0
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 147: (smulh:vi8|vi16|vi32 x y) => (PLAIN "vmh?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vmh?', a0, a1))
        return n0
    return None


def _lower_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a0.op is AND:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if 0 < a1.aux < 64 and is_run(a01.aux) and (a01.aux < 1 << 64 - a1.aux):
                        # line 91: (shl:i64 (and x $c) $n) if 0 < n < 64 and is_run(c) and c < 1 << 64 - n => (PLAIN "risbgn.only" x [c << n] [n])
                        n0 = m.machine(machine.PLAIN, v.type, ('risbgn.only', a00, a01.aux << a1.aux, a1.aux))
                        return n0
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _INT:
                if a1.op is CONST:
                    if m.once(a0) and 0 < a1.aux <= 32:
                        # line 92: (shl:i64 z=(zext x:int) $n) if once(z) and 0 < n <= 32 => (PLAIN "risbgn.only" x [(1 << bits(x)) - 1 << n] [n])
                        n0 = m.machine(machine.PLAIN, v.type, ('risbgn.only', a00, (1 << a00.type.bits) - 1 << a1.aux, a1.aux))
                        return n0
    if v.type in _INT:
        if a1.op is CONST:
            # line 102: (shl:int x $n) => (PLAIN "sllg" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('sllg', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type is I64:
        # line 105: (shl:i64 x n) => (PLAIN "sllg.by" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('sllg.by', a0, a1))
        return n0
    if v.type is I32:
        # line 106: (shl:i32 x n) => (PLAIN "sllk.by" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PLAIN, v.type, ('sllk.by', a0, n0))
        return n1
    if v.type in _VINT:
        if a1.op is CONST:
            # line 152: (shl:vint x $n) => (PLAIN "vesl?" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('vesl?', a0, a1.aux & a0.type.bits - 1))
            return n0
        # line 153: (shl:vint x n) => (PLAIN "veslv?" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('veslv?', a0, a1))
        return n0
    return None


def _lower_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is CONST:
            # line 103: (lshr:i64 x $n) => (PLAIN "srlg" x [n & 63])
            n0 = m.machine(machine.PLAIN, v.type, ('srlg', a0, a1.aux & 63))
            return n0
    if v.type is I32:
        if a1.op is CONST:
            # line 104: (lshr:i32 x $n) => (PLAIN "srlk" x [n & 31])
            n0 = m.machine(machine.PLAIN, v.type, ('srlk', a0, a1.aux & 31))
            return n0
    if v.type is I64:
        # line 105: (lshr:i64 x n) => (PLAIN "srlg.by" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('srlg.by', a0, a1))
        return n0
    if v.type is I32:
        # line 106: (lshr:i32 x n) => (PLAIN "srlk.by" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PLAIN, v.type, ('srlk.by', a0, n0))
        return n1
    if v.type in _VINT:
        if a1.op is CONST:
            # line 152: (lshr:vint x $n) => (PLAIN "vesrl?" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('vesrl?', a0, a1.aux & a0.type.bits - 1))
            return n0
        # line 153: (lshr:vint x n) => (PLAIN "vesrlv?" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('vesrlv?', a0, a1))
        return n0
    return None


def _lower_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is CONST:
            # line 103: (ashr:i64 x $n) => (PLAIN "srag" x [n & 63])
            n0 = m.machine(machine.PLAIN, v.type, ('srag', a0, a1.aux & 63))
            return n0
    if v.type is I32:
        if a1.op is CONST:
            # line 104: (ashr:i32 x $n) => (PLAIN "srak" x [n & 31])
            n0 = m.machine(machine.PLAIN, v.type, ('srak', a0, a1.aux & 31))
            return n0
    if v.type is I64:
        # line 105: (ashr:i64 x n) => (PLAIN "srag.by" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('srag.by', a0, a1))
        return n0
    if v.type is I32:
        # line 106: (ashr:i32 x n) => (PLAIN "srak.by" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PLAIN, v.type, ('srak.by', a0, n0))
        return n1
    if v.type in _VINT:
        if a1.op is CONST:
            # line 152: (ashr:vint x $n) => (PLAIN "vesra?" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('vesra?', a0, a1.aux & a0.type.bits - 1))
            return n0
        # line 153: (ashr:vint x n) => (PLAIN "vesrav?" x n)
        n0 = m.machine(machine.PLAIN, v.type, ('vesrav?', a0, a1))
        return n0
    return None


def _lower_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (eq:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if a0.type in _VINT:
        # line 155: (eq x:vint y) => (PLAIN "vceq?" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('vceq?', a1, a0))
        return n0
    return None


def _lower_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (ne:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    return None


def _lower_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (lt:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if a0.type in _VINT:
        # line 155: (lt x:vint y) => (PLAIN "vch?" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('vch?', a1, a0))
        return n0
    return None


def _lower_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (le:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    return None


def _lower_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (ult:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if a0.type in _VINT:
        # line 155: (ult x:vint y) => (PLAIN "vchl?" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('vchl?', a1, a0))
        return n0
    return None


def _lower_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (ule:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    return None


def _lower_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (feq:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if a0.type in _VFLOAT:
        if a0.type.bits == 64 or 'z14' in m.features:
            # line 156: (feq x:vfloat y) if bits(x) == 64 or has(z14) => (PLAIN:x "vfce?b" y x)
            n0 = m.machine(machine.PLAIN, a0.type, ('vfce?b', a1, a0))
            return n0
    return None


def _lower_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (fne:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    return None


def _lower_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (flt:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if a0.type in _VFLOAT:
        if a0.type.bits == 64 or 'z14' in m.features:
            # line 156: (flt x:vfloat y) if bits(x) == 64 or has(z14) => (PLAIN:x "vfch?b" y x)
            n0 = m.machine(machine.PLAIN, a0.type, ('vfch?b', a1, a0))
            return n0
    return None


def _lower_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 108: (fle:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if a0.type in _VFLOAT:
        if a0.type.bits == 64 or 'z14' in m.features:
            # line 156: (fle x:vfloat y) if bits(x) == 64 or has(z14) => (PLAIN:x "vfche?b" y x)
            n0 = m.machine(machine.PLAIN, a0.type, ('vfche?b', a1, a0))
            return n0
    return None


def _lower_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 109: (add_overflows _ _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 109: (sub_overflows _ _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if 'z14' in m.features:
        # line 110: (mul_overflows _ _) if has(z14) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    return None


def _lower_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 111: (all _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_select(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if fits(a1.aux, 16):
                # line 112: (select:int|bool c $k y) if fits(k, 16) => (CHOOSE y [k] (flags c))
                n0 = flags(a0, m)
                n1 = m.machine(machine.CHOOSE, v.type, (a2, a1.aux, n0))
                return n1
        if a2.op is CONST:
            if fits(a2.aux, 16):
                # line 113: (select:int|bool c x $k) if fits(k, 16) => (CHOOSE x [k] (OPPOSITE (flags c)))
                n0 = flags(a0, m)
                n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
                n2 = m.machine(machine.CHOOSE, v.type, (a1, a2.aux, n1))
                return n2
        # line 114: (select:int|bool c x y) => (CHOOSE y x (flags c))
        n0 = flags(a0, m)
        n1 = m.machine(machine.CHOOSE, v.type, (a2, a1, n0))
        return n1
    if v.type in _FLOAT:
        # line 136: (select:float c x y) => (BRANCHING y x (condition c))
        n0 = condition(a0, m)
        n1 = m.machine(machine.BRANCHING, v.type, (a2, a1, n0))
        return n1
    if v.type in _VECTOR:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 157: (select:vector (not m) x y) => (select m y x)
            n0 = m.make(SELECT, a2.type, (a00, a2, a1))
            return n0
    if v.type in _VINT:
        if a1.op is CONST:
            if a1.aux == -1:
                if a2.op is CONST:
                    if a2.aux == 0:
                        # line 158: (select:vint m -1 0) => m
                        return a0
    if v.type in _VECTOR:
        # line 159: (select:vector m x y) => (PLAIN "vsel" x y m)
        n0 = m.machine(machine.PLAIN, v.type, ('vsel', a1, a2, a0))
        return n0
    return None


def _lower_trunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 117: (trunc:int x) => x
        return a0
    if a0.type in _VECTOR:
        if v.type.bits < a0.type.bits:
            # line 169: (trunc x:vector) if bits(v) < bits(x) => (NARROW [bits(x)] x)
            n0 = m.machine(machine.NARROW, v.type, (a0.type.bits, a0))
            return n0
    return None


def _lower_checked_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 121: (checked_add x y) => (CHECKED "add" x (signed y))
    n0 = signed(a1, m)
    n1 = m.machine(machine.CHECKED, v.type, ('add', a0, n0))
    return n1


def _lower_checked_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 122: (checked_sub x y) => (CHECKED "sub" x y)
    n0 = m.machine(machine.CHECKED, v.type, ('sub', a0, a1))
    return n0


def _lower_checked_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if 'z14' in m.features:
        # line 123: (checked_mul x y) if has(z14) => (CHECKED "mul" x y)
        n0 = m.machine(machine.CHECKED, v.type, ('mul', a0, a1))
        return n0
    # line 124: (checked_mul x y) => (CHECKED_PRODUCT x y)
    n0 = m.machine(machine.CHECKED_PRODUCT, v.type, (a0, a1))
    return n0


def _lower_index(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 125: (index i n) => (INDEX i n)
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
                        # line 129: (fadd.fast:float p=(fmul.fast x y) z) if once(p) => (UPDATING "ma?br" z x y)
                        n0 = m.machine(machine.UPDATING, v.type, ('ma?br', a1, a00, a01))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 129: (fadd.fast:float p=(fmul.fast x y) z) if once(p) => (UPDATING "ma?br" z x y)
                        n0 = m.machine(machine.UPDATING, v.type, ('ma?br', a0, a10, a11))
                        return n0
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 131: (fadd:float x l=(load a)) if foldable(l) => (UPDATING "a?b" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('a?b', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 131: (fadd:float x l=(load a)) if foldable(l) => (UPDATING "a?b" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('a?b', a1, n0))
                return n1
        # line 132: (fadd:float x y) => (UPDATING "a?br" x y)
        n0 = m.machine(machine.UPDATING, v.type, ('a?br', a0, a1))
        return n0
    if v.type in _VFLOAT:
        if v.aux:
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0) and (v.type.bits == 64 or 'z14' in m.features):
                        # line 161: (fadd.fast:vfloat p=(fmul.fast x y) z) if once(p) and (bits(v) == 64 or has(z14)) => (PLAIN "vfma?b" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('vfma?b', a00, a01, a1))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1) and (v.type.bits == 64 or 'z14' in m.features):
                        # line 161: (fadd.fast:vfloat p=(fmul.fast x y) z) if once(p) and (bits(v) == 64 or has(z14)) => (PLAIN "vfma?b" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('vfma?b', a10, a11, a0))
                        return n0
        if v.type.bits == 64 or 'z14' in m.features:
            # line 163: (fadd:vfloat x y) if bits(v) == 64 or has(z14) => (PLAIN "vfa?b" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('vfa?b', a0, a1))
            return n0
    return None


def _lower_fsub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        if v.aux:
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0):
                        # line 129: (fsub.fast:float p=(fmul.fast x y) z) if once(p) => (UPDATING "ms?br" z x y)
                        n0 = m.machine(machine.UPDATING, v.type, ('ms?br', a1, a00, a01))
                        return n0
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 131: (fsub:float x l=(load a)) if foldable(l) => (UPDATING "s?b" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('s?b', a0, n0))
                return n1
        # line 132: (fsub:float x y) => (UPDATING "s?br" x y)
        n0 = m.machine(machine.UPDATING, v.type, ('s?br', a0, a1))
        return n0
    if v.type in _VFLOAT:
        if v.aux:
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0) and (v.type.bits == 64 or 'z14' in m.features):
                        # line 161: (fsub.fast:vfloat p=(fmul.fast x y) z) if once(p) and (bits(v) == 64 or has(z14)) => (PLAIN "vfms?b" x y z)
                        n0 = m.machine(machine.PLAIN, v.type, ('vfms?b', a00, a01, a1))
                        return n0
        if v.type.bits == 64 or 'z14' in m.features:
            # line 163: (fsub:vfloat x y) if bits(v) == 64 or has(z14) => (PLAIN "vfs?b" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('vfs?b', a0, a1))
            return n0
    return None


def _lower_fma(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _FLOAT:
        # line 130: (fma:float x y z) => (UPDATING "ma?br" z x y)
        n0 = m.machine(machine.UPDATING, v.type, ('ma?br', a2, a0, a1))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 162: (fma:vfloat x y z) if bits(v) == 64 or has(z14) => (PLAIN "vfma?b" x y z)
            n0 = m.machine(machine.PLAIN, v.type, ('vfma?b', a0, a1, a2))
            return n0
    return None


def _lower_fmul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 131: (fmul:float x l=(load a)) if foldable(l) => (UPDATING "m?b" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('m?b', a0, n0))
                return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 131: (fmul:float x l=(load a)) if foldable(l) => (UPDATING "m?b" x (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.UPDATING, v.type, ('m?b', a1, n0))
                return n1
        # line 132: (fmul:float x y) => (UPDATING "m?br" x y)
        n0 = m.machine(machine.UPDATING, v.type, ('m?br', a0, a1))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 163: (fmul:vfloat x y) if bits(v) == 64 or has(z14) => (PLAIN "vfm?b" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('vfm?b', a0, a1))
            return n0
    return None


def _lower_fdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 131: (fdiv:float x l=(load a)) if foldable(l) => (UPDATING "d?b" x (address a))
                n0 = address(a10, m)
                n1 = m.machine(machine.UPDATING, v.type, ('d?b', a0, n0))
                return n1
        # line 132: (fdiv:float x y) => (UPDATING "d?br" x y)
        n0 = m.machine(machine.UPDATING, v.type, ('d?br', a0, a1))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 163: (fdiv:vfloat x y) if bits(v) == 64 or has(z14) => (PLAIN "vfd?b" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('vfd?b', a0, a1))
            return n0
    return None


def _lower_fneg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 133: (fneg:float x) => (PLAIN "lcdfr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lcdfr', a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 164: (fneg:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vflc?b" x)
            n0 = m.machine(machine.PLAIN, v.type, ('vflc?b', a0))
            return n0
    return None


def _lower_fabs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 133: (fabs:float x) => (PLAIN "lpdfr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('lpdfr', a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 164: (fabs:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vflp?b" x)
            n0 = m.machine(machine.PLAIN, v.type, ('vflp?b', a0))
            return n0
    return None


def _lower_sqrt(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 133: (sqrt:float x) => (PLAIN "sq?br" x)
        n0 = m.machine(machine.PLAIN, v.type, ('sq?br', a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 164: (sqrt:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vfsq?b" x)
            n0 = m.machine(machine.PLAIN, v.type, ('vfsq?b', a0))
            return n0
    return None


def _lower_nearest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 134: (nearest:float x) => (PLAIN "fi?br" 4 x)
        n0 = m.machine(machine.PLAIN, v.type, ('fi?br', 4, a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 165: (nearest:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vfi?b" x 4)
            n0 = m.machine(machine.PLAIN, v.type, ('vfi?b', a0, 4))
            return n0
    return None


def _lower_ftrunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 134: (ftrunc:float x) => (PLAIN "fi?br" 5 x)
        n0 = m.machine(machine.PLAIN, v.type, ('fi?br', 5, a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 165: (ftrunc:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vfi?b" x 5)
            n0 = m.machine(machine.PLAIN, v.type, ('vfi?b', a0, 5))
            return n0
    return None


def _lower_ceil(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 134: (ceil:float x) => (PLAIN "fi?br" 6 x)
        n0 = m.machine(machine.PLAIN, v.type, ('fi?br', 6, a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 165: (ceil:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vfi?b" x 6)
            n0 = m.machine(machine.PLAIN, v.type, ('vfi?b', a0, 6))
            return n0
    return None


def _lower_floor(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 134: (floor:float x) => (PLAIN "fi?br" 7 x)
        n0 = m.machine(machine.PLAIN, v.type, ('fi?br', 7, a0))
        return n0
    if v.type in _VFLOAT:
        if v.type.bits == 64 or 'z14' in m.features:
            # line 165: (floor:vfloat x) if bits(v) == 64 or has(z14) => (PLAIN "vfi?b" x 7)
            n0 = m.machine(machine.PLAIN, v.type, ('vfi?b', a0, 7))
            return n0
    return None


def _lower_copysign(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        # line 135: (copysign:float x y) => (PLAIN "cpsdr" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('cpsdr', a1, a0))
        return n0
    return None


def _lower_fconvert(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        # line 137: (fconvert:f32 x) => (PLAIN "ledbr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('ledbr', a0))
        return n0
    if v.type is F64:
        # line 137: (fconvert:f64 x) => (PLAIN "ldebr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('ldebr', a0))
        return n0
    if v.type in _VFLOAT:
        # line 174: (fconvert:vfloat x) => (CONVERT_FLOATS x)
        n0 = m.machine(machine.CONVERT_FLOATS, v.type, (a0,))
        return n0
    return None


def _lower_sitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I64:
        # line 138: (sitof x:i64) => (PLAIN "c?gbr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('c?gbr', a0))
        return n0
    if a0.type is I32:
        # line 139: (sitof x:i32) => (sitof (sext:i64 x))
        n0 = m.make(SEXT, I64, (a0,))
        n1 = m.make(SITOF, v.type, (n0,))
        return n1
    if v.type in _VF64:
        if a0.type in _VI64:
            # line 170: (sitof:vf64 x:vi64) => (PLAIN "vcdgb" x)
            n0 = m.machine(machine.PLAIN, v.type, ('vcdgb', a0))
            return n0
        if a0.type in _VI32:
            # line 172: (sitof:vf64 x:vi32) => (sitof (sext:vi64 x))
            n0 = m.make(SEXT, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(SITOF, v.type, (n0,))
            return n1
    return None


def _lower_uitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I64:
        # line 138: (uitof x:i64) => (PLAIN "c?lgbr" x)
        n0 = m.machine(machine.PLAIN, v.type, ('c?lgbr', a0))
        return n0
    if v.type in _VF64:
        if a0.type in _VI64:
            # line 170: (uitof:vf64 x:vi64) => (PLAIN "vcdlgb" x)
            n0 = m.machine(machine.PLAIN, v.type, ('vcdlgb', a0))
            return n0
    return None


def _lower_ftosi(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.type is F32:
            # line 140: (ftosi:int x:f32) => (PLAIN "cgebr" x)
            n0 = m.machine(machine.PLAIN, v.type, ('cgebr', a0))
            return n0
        if a0.type is F64:
            # line 140: (ftosi:int x:f64) => (PLAIN "cgdbr" x)
            n0 = m.machine(machine.PLAIN, v.type, ('cgdbr', a0))
            return n0
    if v.type in _VI64:
        if a0.type in _VF64:
            # line 171: (ftosi:vi64 x:vf64) => (PLAIN "vcgdb" x)
            n0 = m.machine(machine.PLAIN, v.type, ('vcgdb', a0))
            return n0
    if v.type in _VI32:
        if a0.type in _VF64:
            # line 173: (ftosi:vi32 x:vf64) => (trunc (ftosi:vi64 x))
            n0 = m.make(FTOSI, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(TRUNC, v.type, (n0,))
            return n1
    return None


def _lower_to_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 141: (to_bits x:int|float) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    if a0.type in _VECTOR:
        # line 175: (to_bits x:vector) => x
        return a0
    return None


def _lower_from_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 141: (from_bits x:int|float) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    if a0.type in _VECTOR:
        # line 175: (from_bits x:vector) => x
        return a0
    return None


def _lower_smin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 146: (smin:vint x y) => (PLAIN "vmn?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vmn?', a0, a1))
        return n0
    return None


def _lower_smax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 146: (smax:vint x y) => (PLAIN "vmx?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vmx?', a0, a1))
        return n0
    return None


def _lower_umin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 146: (umin:vint x y) => (PLAIN "vmnl?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vmnl?', a0, a1))
        return n0
    return None


def _lower_umax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 146: (umax:vint x y) => (PLAIN "vmxl?" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('vmxl?', a0, a1))
        return n0
    return None


def _lower_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _VECTOR:
        # line 149: (not:vector x) => (PLAIN "vno" x x)
        n0 = m.machine(machine.PLAIN, v.type, ('vno', a0, a0))
        return n0
    return None


def _lower_remask(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type.bits > a0.type.bits:
        # line 168: (remask m) if bits(v) > bits(m) => (WIDEN 1 [bits(m)] m)
        n0 = m.machine(machine.WIDEN, v.type, (1, a0.type.bits, a0))
        return n0
    if a0.type in _VECTOR:
        if v.type.bits < a0.type.bits:
            # line 169: (remask x:vector) if bits(v) < bits(x) => (NARROW [bits(x)] x)
            n0 = m.machine(machine.NARROW, v.type, (a0.type.bits, a0))
            return n0
    return None


def _lower_splat(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _MASK:
        # line 176: (splat:mask c) => (SPLAT (neg:i64 (zext:i64 c)))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(NEG, I64, (n0,))
        n2 = m.machine(machine.SPLAT, v.type, (n1,))
        return n2
    # line 177: (splat x) => (SPLAT x)
    n0 = m.machine(machine.SPLAT, v.type, (a0,))
    return n0


def _lower_iota(v: Value, m: Any) -> Any:
    # line 178: (iota) => (IOTA)
    n0 = m.machine(machine.IOTA, v.type, ())
    return n0


def _lower_low(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 179: (low:int x) => (PLAIN "vlgv?" x)
        n0 = m.machine(machine.PLAIN, v.type, ('vlgv?', a0))
        return n0
    # line 180: (low x) => (COPY x)
    n0 = m.machine(machine.COPY, v.type, (a0,))
    return n0


def _lower_high(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 181: (high:int x) => (PLAIN "vlgv?" (UPPER_HALF:x x))
        n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
        n1 = m.machine(machine.PLAIN, v.type, ('vlgv?', n0))
        return n1
    # line 182: (high x) => (UPPER_HALF:x x)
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
    MUL: _lower_mul,
    SUB: _lower_sub,
    AND: _lower_and,
    OR: _lower_or,
    XOR: _lower_xor,
    NEG: _lower_neg,
    ABS: _lower_abs,
    POPCOUNT: _lower_popcount,
    CLZ: _lower_clz,
    SDIV: _lower_sdiv,
    SREM: _lower_srem,
    UDIV: _lower_udiv,
    UREM: _lower_urem,
    UMULH: _lower_umulh,
    SMULH: _lower_smulh,
    SHL: _lower_shl,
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
    FTRUNC: _lower_ftrunc,
    CEIL: _lower_ceil,
    FLOOR: _lower_floor,
    COPYSIGN: _lower_copysign,
    FCONVERT: _lower_fconvert,
    SITOF: _lower_sitof,
    UITOF: _lower_uitof,
    FTOSI: _lower_ftosi,
    TO_BITS: _lower_to_bits,
    FROM_BITS: _lower_from_bits,
    SMIN: _lower_smin,
    SMAX: _lower_smax,
    UMIN: _lower_umin,
    UMAX: _lower_umax,
    NOT: _lower_not,
    REMASK: _lower_remask,
    SPLAT: _lower_splat,
    IOTA: _lower_iota,
    LOW: _lower_low,
    HIGH: _lower_high,
}


def lower(v: Value, m: Any) -> Any:
    matcher = LOWER_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    return None
