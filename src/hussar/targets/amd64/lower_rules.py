"""Generated from lower.rules by `python -m hussar.rewrite.generate`. Do not edit."""

from typing import Any

from hussar.ir.function import Value
from hussar.ir.ops import ABS, ADD, ADD_OVERFLOWS, ALL, AND, ASHR, ATOMIC_ADD, ATOMIC_LOAD, ATOMIC_STORE, CEIL, CHECKED_ADD, CHECKED_MUL, CHECKED_SUB, CLZ, COMPARE_EXCHANGE, COMPRESS, CONST, COPYSIGN, COUNT, CTZ, EQ, FABS, FADD, FCONVERT, FDIV, FENCE, FEQ, FLE, FLOOR, FLT, FMA, FMUL, FNE, FNEG, FROM_BITS, FSUB, FTOSI, FTOSI_OR_LOWEST, FTRUNC, HIGH, INDEX, IOTA, JOIN, LE, LOAD, LOAD_IF, LOW, LSHR, LT, MUL, MUL_OVERFLOWS, NE, NEAREST, NEG, NOT, OR, Op, POPCOUNT, PREFETCH, REMASK, SDIV, SELECT, SEXT, SHL, SHUFFLE, SITOF, SMAX, SMIN, SMULH, SPLAT, SQRT, SREM, STORE, STORE_IF, SUB, SUB_OVERFLOWS, TO_BITS, TRUNC, UDIV, UITOF, ULE, ULT, UMAX, UMIN, UMULH, UREM, XOR, ZEXT
from hussar.ir.types import BOOL, F32, F64, I16, I32, I64, I8, condition_of, vector_of
from hussar.rewrite.arithmetic import fits
from hussar.rewrite.maker import Matcher, named_types
from hussar.targets.amd64 import ops as machine

_I32_OR_I64_OR_FLOAT = named_types('i32 i64 f32 f64')
_VECTOR = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8 f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8 m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_INT_OR_BOOL = named_types('i8 i16 i32 i64 bool')
_INT = named_types('i8 i16 i32 i64')
_VINT = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_VI32_OR_VI64_OR_VFLOAT = named_types('i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8 f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8')
_I32_OR_I64 = named_types('i32 i64')
_FLOAT = named_types('f32 f64')
_INT_OR_FLOAT = named_types('i8 i16 i32 i64 f32 f64')
_MASK = named_types('m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VI32_OR_VI64 = named_types('i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_VI64 = named_types('i64x2 i64x4 i64x8')
_VI16 = named_types('i16x2 i16x4 i16x8 i16x16 i16x32')
_VI32 = named_types('i32x2 i32x4 i32x8 i32x16')
_VF32 = named_types('f32x2 f32x4 f32x8 f32x16')
_VF64 = named_types('f64x2 f64x4 f64x8')
_VI8 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64')
_VI16_OR_VI32 = named_types('i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16')
_VI8_OR_VI16_OR_VI32 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16')
_VI8_OR_VI64 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i64x2 i64x4 i64x8')
_VI16_OR_VI64 = named_types('i16x2 i16x4 i16x8 i16x16 i16x32 i64x2 i64x4 i64x8')
_VFLOAT = named_types('f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8')


def _address_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is ADD:
        a00, a01 = a0.args
        if a01.op is SHL:
            a010, a011 = a01.args
            if a011.op is CONST:
                if a1.op is CONST:
                    if 0 < a011.aux <= 3 and fits(a1.aux, 32):
                        # line 5: (add (add b (shl i $k)) $c) if 0 < k <= 3 and fits(c, 32) => (INDEXED b i [1 << k] [c])
                        n0 = m.machine(machine.INDEXED, v.type, (a00, a010, 1 << a011.aux, a1.aux))
                        return n0
        if a00.op is SHL:
            a000, a001 = a00.args
            if a001.op is CONST:
                if a1.op is CONST:
                    if 0 < a001.aux <= 3 and fits(a1.aux, 32):
                        # line 5: (add (add b (shl i $k)) $c) if 0 < k <= 3 and fits(c, 32) => (INDEXED b i [1 << k] [c])
                        n0 = m.machine(machine.INDEXED, v.type, (a01, a000, 1 << a001.aux, a1.aux))
                        return n0
        if a1.op is CONST:
            if fits(a1.aux, 32):
                # line 6: (add (add b i) $c) if fits(c, 32) => (INDEXED b i 1 [c])
                n0 = m.machine(machine.INDEXED, v.type, (a00, a01, 1, a1.aux))
                return n0
    if a1.op is CONST:
        if fits(a1.aux, 32):
            # line 7: (add b $c) if fits(c, 32) => (BASED b [c])
            n0 = m.machine(machine.BASED, v.type, (a0, a1.aux))
            return n0
    if a1.op is SHL:
        a10, a11 = a1.args
        if a11.op is CONST:
            if 0 < a11.aux <= 3:
                # line 8: (add b (shl i $k)) if 0 < k <= 3 => (INDEXED b i [1 << k] 0)
                n0 = m.machine(machine.INDEXED, v.type, (a0, a10, 1 << a11.aux, 0))
                return n0
    if a0.op is SHL:
        a00, a01 = a0.args
        if a01.op is CONST:
            if 0 < a01.aux <= 3:
                # line 8: (add b (shl i $k)) if 0 < k <= 3 => (INDEXED b i [1 << k] 0)
                n0 = m.machine(machine.INDEXED, v.type, (a1, a00, 1 << a01.aux, 0))
                return n0
    # line 9: (add b i) => (INDEXED b i 1 0)
    n0 = m.machine(machine.INDEXED, v.type, (a0, a1, 1, 0))
    return n0


ADDRESS_RULES: dict[Op, Matcher] = {
    ADD: _address_add,
}


def address(v: Value, m: Any) -> Any:
    matcher = ADDRESS_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 10: b => (BASED b 0)
    n0 = m.machine(machine.BASED, v.type, (v, 0))
    return n0


def _readable_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64_OR_FLOAT:
        if m.foldable(v):
            # line 15: (load:i32|i64|float a) if foldable(v) => (address a)
            n0 = address(a0, m)
            return n0
    if v.type in _VECTOR:
        if m.foldable(v) and v.type.size >= 16:
            # line 16: (load:vector a) if foldable(v) and size(v) >= 16 => (address a)
            n0 = address(a0, m)
            return n0
    return None


READABLE_RULES: dict[Op, Matcher] = {
    LOAD: _readable_load,
}


def readable(v: Value, m: Any) -> Any:
    matcher = READABLE_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 17: x => x
    return v


def _exactly_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if m.foldable(v):
        # line 22: (load a) if foldable(v) => (address a)
        n0 = address(a0, m)
        return n0
    return None


EXACTLY_RULES: dict[Op, Matcher] = {
    LOAD: _exactly_load,
}


def exactly(v: Value, m: Any) -> Any:
    matcher = EXACTLY_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 23: x => x
    return v


def _immediate_const(v: Value, m: Any) -> Any:
    if v.type in _INT_OR_BOOL:
        if fits(v.aux, 32):
            # line 27: $c:int|bool if fits(c, 32) => [c]
            return v.aux
    return None


IMMEDIATE_RULES: dict[Op, Matcher] = {
    CONST: _immediate_const,
}


def immediate(v: Value, m: Any) -> Any:
    matcher = IMMEDIATE_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 28: x => x
    return v


def _source_const(v: Value, m: Any) -> Any:
    if fits(v.aux, 32):
        # line 32: $c if fits(c, 32) => [c]
        return v.aux
    return None


SOURCE_RULES: dict[Op, Matcher] = {
    CONST: _source_const,
}


def source(v: Value, m: Any) -> Any:
    matcher = SOURCE_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 33: x => (readable x)
    n0 = readable(v, m)
    return n0


def _opmask_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 38: (not m) => (OPMASK_LOGIC "not" (opmask m))
    n0 = opmask(a0, m)
    n1 = m.machine(machine.OPMASK_LOGIC, v.type, ('not', n0))
    return n1


def _opmask_remask(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 39: (remask m) => (SAME_OPMASK [bits(m)] (opmask m))
    n0 = opmask(a0, m)
    n1 = m.machine(machine.SAME_OPMASK, v.type, (a0.type.bits, n0))
    return n1


def _opmask_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if m.once(v):
        # line 40: (and x y) if once(v) => (OPMASK_LOGIC "and" (compared x) (compared y))
        n0 = compared(a0, m)
        n1 = compared(a1, m)
        n2 = m.machine(machine.OPMASK_LOGIC, v.type, ('and', n0, n1))
        return n2
    return None


def _opmask_or(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if m.once(v):
        # line 40: (or x y) if once(v) => (OPMASK_LOGIC "or" (compared x) (compared y))
        n0 = compared(a0, m)
        n1 = compared(a1, m)
        n2 = m.machine(machine.OPMASK_LOGIC, v.type, ('or', n0, n1))
        return n2
    return None


OPMASK_RULES: dict[Op, Matcher] = {
    NOT: _opmask_not,
    REMASK: _opmask_remask,
    AND: _opmask_and,
    OR: _opmask_or,
}


def opmask(v: Value, m: Any) -> Any:
    matcher = OPMASK_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 41: m => (compared m)
    n0 = compared(v, m)
    return n0


def _compared_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 45: (not m) => (OPMASK_LOGIC "not" (compared m))
    n0 = compared(a0, m)
    n1 = m.machine(machine.OPMASK_LOGIC, v.type, ('not', n0))
    return n1


def _compared_remask(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 46: (remask m) => (SAME_OPMASK [bits(m)] (compared m))
    n0 = compared(a0, m)
    n1 = m.machine(machine.SAME_OPMASK, v.type, (a0.type.bits, n0))
    return n1


def _compared_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 47: (lt l=(load _) y) if foldable(l) => (COMPARE_LANES:y "vpcmp" y (readable l) 6)
            n0 = readable(a0, m)
            n1 = m.machine(machine.COMPARE_LANES, a1.type, ('vpcmp', a1, n0, 6))
            return n1
    # line 49: (lt x y) => (COMPARE_LANES:x "vpcmp" x (readable y) 1)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vpcmp', a0, n0, 1))
    return n1


def _compared_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 47: (le l=(load _) y) if foldable(l) => (COMPARE_LANES:y "vpcmp" y (readable l) 5)
            n0 = readable(a0, m)
            n1 = m.machine(machine.COMPARE_LANES, a1.type, ('vpcmp', a1, n0, 5))
            return n1
    # line 49: (le x y) => (COMPARE_LANES:x "vpcmp" x (readable y) 2)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vpcmp', a0, n0, 2))
    return n1


def _compared_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 47: (ult l=(load _) y) if foldable(l) => (COMPARE_LANES:y "vpcmpu" y (readable l) 6)
            n0 = readable(a0, m)
            n1 = m.machine(machine.COMPARE_LANES, a1.type, ('vpcmpu', a1, n0, 6))
            return n1
    # line 50: (ult x y) => (COMPARE_LANES:x "vpcmpu" x (readable y) 1)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vpcmpu', a0, n0, 1))
    return n1


def _compared_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 47: (ule l=(load _) y) if foldable(l) => (COMPARE_LANES:y "vpcmpu" y (readable l) 5)
            n0 = readable(a0, m)
            n1 = m.machine(machine.COMPARE_LANES, a1.type, ('vpcmpu', a1, n0, 5))
            return n1
    # line 50: (ule x y) => (COMPARE_LANES:x "vpcmpu" x (readable y) 2)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vpcmpu', a0, n0, 2))
    return n1


def _compared_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 49: (eq x y) => (COMPARE_LANES:x "vpcmp" x (readable y) 0)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vpcmp', a0, n0, 0))
    return n1


def _compared_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 49: (ne x y) => (COMPARE_LANES:x "vpcmp" x (readable y) 4)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vpcmp', a0, n0, 4))
    return n1


def _compared_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 51: (feq x y) => (COMPARE_LANES:x "vcmp" x (readable y) 0)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vcmp', a0, n0, 0))
    return n1


def _compared_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 51: (fne x y) => (COMPARE_LANES:x "vcmp" x (readable y) 4)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vcmp', a0, n0, 4))
    return n1


def _compared_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 51: (flt x y) => (COMPARE_LANES:x "vcmp" x (readable y) 1)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vcmp', a0, n0, 1))
    return n1


def _compared_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 51: (fle x y) => (COMPARE_LANES:x "vcmp" x (readable y) 2)
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_LANES, a0.type, ('vcmp', a0, n0, 2))
    return n1


COMPARED_RULES: dict[Op, Matcher] = {
    NOT: _compared_not,
    REMASK: _compared_remask,
    LT: _compared_lt,
    LE: _compared_le,
    ULT: _compared_ult,
    ULE: _compared_ule,
    EQ: _compared_eq,
    NE: _compared_ne,
    FEQ: _compared_feq,
    FNE: _compared_fne,
    FLT: _compared_flt,
    FLE: _compared_fle,
}


def compared(v: Value, m: Any) -> Any:
    matcher = COMPARED_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 52: m => (TO_OPMASK m)
    n0 = m.machine(machine.TO_OPMASK, v.type, (v,))
    return n0


def _flags_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 57: (not c) => (OPPOSITE (flags c))
    n0 = flags(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _flags_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if fits(a01.aux, 32):
                        # line 58: (eq (and x $c) 0) if fits(c, 32) => (COMPARE:x "test" x [c] "e")
                        n0 = m.machine(machine.COMPARE, a00.type, ('test', a00, a01.aux, 'e'))
                        return n0
        if a1.op is CONST:
            if a1.aux == 0:
                if m.once(a0):
                    # line 59: (eq t=(and x y) 0) if once(t) => (COMPARE:x "test" x y "e")
                    n0 = m.machine(machine.COMPARE, a00.type, ('test', a00, a01, 'e'))
                    return n0
    if a0.op is LOAD:
        a00 = a0.args[0]
        if a1.op is CONST:
            if m.foldable(a0) and fits(a1.aux, 32):
                # line 60: (eq l=(load a) $c) if foldable(l) and fits(c, 32) => (COMPARE:l "cmp" (address a) [c] "e")
                n0 = address(a00, m)
                n1 = m.machine(machine.COMPARE, a0.type, ('cmp', n0, a1.aux, 'e'))
                return n1
    if a1.op is CONST:
        if a1.aux == 0:
            # line 62: (eq x 0) => (COMPARE:x "test" x x "e")
            n0 = m.machine(machine.COMPARE, a0.type, ('test', a0, a0, 'e'))
            return n0
    # line 65: (eq x y) => (COMPARE:x "cmp" x (source y) "e")
    n0 = source(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'e'))
    return n1


def _flags_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if fits(a01.aux, 32):
                        # line 58: (ne (and x $c) 0) if fits(c, 32) => (COMPARE:x "test" x [c] "ne")
                        n0 = m.machine(machine.COMPARE, a00.type, ('test', a00, a01.aux, 'ne'))
                        return n0
        if a1.op is CONST:
            if a1.aux == 0:
                if m.once(a0):
                    # line 59: (ne t=(and x y) 0) if once(t) => (COMPARE:x "test" x y "ne")
                    n0 = m.machine(machine.COMPARE, a00.type, ('test', a00, a01, 'ne'))
                    return n0
    if a0.op is LOAD:
        a00 = a0.args[0]
        if a1.op is CONST:
            if m.foldable(a0) and fits(a1.aux, 32):
                # line 60: (ne l=(load a) $c) if foldable(l) and fits(c, 32) => (COMPARE:l "cmp" (address a) [c] "ne")
                n0 = address(a00, m)
                n1 = m.machine(machine.COMPARE, a0.type, ('cmp', n0, a1.aux, 'ne'))
                return n1
    if a1.op is CONST:
        if a1.aux == 0:
            # line 62: (ne x 0) => (COMPARE:x "test" x x "ne")
            n0 = m.machine(machine.COMPARE, a0.type, ('test', a0, a0, 'ne'))
            return n0
    # line 65: (ne x y) => (COMPARE:x "cmp" x (source y) "ne")
    n0 = source(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'ne'))
    return n1


def _flags_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if a1.op is CONST:
            if m.foldable(a0) and fits(a1.aux, 32):
                # line 60: (lt l=(load a) $c) if foldable(l) and fits(c, 32) => (COMPARE:l "cmp" (address a) [c] "l")
                n0 = address(a00, m)
                n1 = m.machine(machine.COMPARE, a0.type, ('cmp', n0, a1.aux, 'l'))
                return n1
    if a1.op is CONST:
        if a1.aux == 0:
            # line 62: (lt x 0) => (COMPARE:x "test" x x "l")
            n0 = m.machine(machine.COMPARE, a0.type, ('test', a0, a0, 'l'))
            return n0
    if a0.op is CONST:
        if a0.aux == 0:
            # line 63: (lt 0 x) => (COMPARE:x "test" x x "g")
            n0 = m.machine(machine.COMPARE, a1.type, ('test', a1, a1, 'g'))
            return n0
        if fits(a0.aux, 32):
            # line 64: (lt $c x) if fits(c, 32) => (COMPARE:x "cmp" (exactly x) [c] "g")
            n0 = exactly(a1, m)
            n1 = m.machine(machine.COMPARE, a1.type, ('cmp', n0, a0.aux, 'g'))
            return n1
    # line 65: (lt x y) => (COMPARE:x "cmp" x (source y) "l")
    n0 = source(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'l'))
    return n1


def _flags_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if a1.op is CONST:
            if m.foldable(a0) and fits(a1.aux, 32):
                # line 60: (le l=(load a) $c) if foldable(l) and fits(c, 32) => (COMPARE:l "cmp" (address a) [c] "le")
                n0 = address(a00, m)
                n1 = m.machine(machine.COMPARE, a0.type, ('cmp', n0, a1.aux, 'le'))
                return n1
    if a1.op is CONST:
        if a1.aux == 0:
            # line 62: (le x 0) => (COMPARE:x "test" x x "le")
            n0 = m.machine(machine.COMPARE, a0.type, ('test', a0, a0, 'le'))
            return n0
    if a0.op is CONST:
        if a0.aux == 0:
            # line 63: (le 0 x) => (COMPARE:x "test" x x "ge")
            n0 = m.machine(machine.COMPARE, a1.type, ('test', a1, a1, 'ge'))
            return n0
        if fits(a0.aux, 32):
            # line 64: (le $c x) if fits(c, 32) => (COMPARE:x "cmp" (exactly x) [c] "ge")
            n0 = exactly(a1, m)
            n1 = m.machine(machine.COMPARE, a1.type, ('cmp', n0, a0.aux, 'ge'))
            return n1
    # line 65: (le x y) => (COMPARE:x "cmp" x (source y) "le")
    n0 = source(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'le'))
    return n1


def _flags_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if a1.op is CONST:
            if m.foldable(a0) and fits(a1.aux, 32):
                # line 60: (ult l=(load a) $c) if foldable(l) and fits(c, 32) => (COMPARE:l "cmp" (address a) [c] "b")
                n0 = address(a00, m)
                n1 = m.machine(machine.COMPARE, a0.type, ('cmp', n0, a1.aux, 'b'))
                return n1
    if a0.op is CONST:
        if fits(a0.aux, 32):
            # line 64: (ult $c x) if fits(c, 32) => (COMPARE:x "cmp" (exactly x) [c] "a")
            n0 = exactly(a1, m)
            n1 = m.machine(machine.COMPARE, a1.type, ('cmp', n0, a0.aux, 'a'))
            return n1
    # line 65: (ult x y) => (COMPARE:x "cmp" x (source y) "b")
    n0 = source(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'b'))
    return n1


def _flags_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if a1.op is CONST:
            if m.foldable(a0) and fits(a1.aux, 32):
                # line 60: (ule l=(load a) $c) if foldable(l) and fits(c, 32) => (COMPARE:l "cmp" (address a) [c] "be")
                n0 = address(a00, m)
                n1 = m.machine(machine.COMPARE, a0.type, ('cmp', n0, a1.aux, 'be'))
                return n1
    if a0.op is CONST:
        if fits(a0.aux, 32):
            # line 64: (ule $c x) if fits(c, 32) => (COMPARE:x "cmp" (exactly x) [c] "ae")
            n0 = exactly(a1, m)
            n1 = m.machine(machine.COMPARE, a1.type, ('cmp', n0, a0.aux, 'ae'))
            return n1
    # line 65: (ule x y) => (COMPARE:x "cmp" x (source y) "be")
    n0 = source(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'be'))
    return n1


def _flags_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 66: (flt x y) => (COMPARE_FLOATS:x y (readable x) "a")
    n0 = readable(a0, m)
    n1 = m.machine(machine.COMPARE_FLOATS, a0.type, (a1, n0, 'a'))
    return n1


def _flags_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 66: (fle x y) => (COMPARE_FLOATS:x y (readable x) "ae")
    n0 = readable(a0, m)
    n1 = m.machine(machine.COMPARE_FLOATS, a0.type, (a1, n0, 'ae'))
    return n1


def _flags_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 67: (add_overflows x y) => (OVERFLOW:x "add" x (immediate y))
    n0 = immediate(a1, m)
    n1 = m.machine(machine.OVERFLOW, a0.type, ('add', a0, n0))
    return n1


def _flags_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 67: (sub_overflows x y) => (OVERFLOW:x "sub" x (immediate y))
    n0 = immediate(a1, m)
    n1 = m.machine(machine.OVERFLOW, a0.type, ('sub', a0, n0))
    return n1


def _flags_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 67: (mul_overflows x y) => (OVERFLOW:x "imul" x (immediate y))
    n0 = immediate(a1, m)
    n1 = m.machine(machine.OVERFLOW, a0.type, ('imul', a0, n0))
    return n1


def _flags_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if 'v4' in m.features:
        # line 68: (all m) if has(v4) => (ALL_SET:m (opmask m))
        n0 = opmask(a0, m)
        n1 = m.machine(machine.ALL_SET, a0.type, (n0,))
        return n1
    # line 69: (all m) => (ALL_LANES:m m)
    n0 = m.machine(machine.ALL_LANES, a0.type, (a0,))
    return n0


def _flags_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if m.once(v):
        # line 70: (and x y) if once(v) => (COMPARE:i32 "test" x y "ne")
        n0 = m.machine(machine.COMPARE, I32, ('test', a0, a1, 'ne'))
        return n0
    return None


FLAGS_RULES: dict[Op, Matcher] = {
    NOT: _flags_not,
    EQ: _flags_eq,
    NE: _flags_ne,
    LT: _flags_lt,
    LE: _flags_le,
    ULT: _flags_ult,
    ULE: _flags_ule,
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
    # line 71: c => (COMPARE:i32 "test" c c "ne")
    n0 = m.machine(machine.COMPARE, I32, ('test', v, v, 'ne'))
    return n0


def _condition_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 75: (not c) => (OPPOSITE (condition c))
    n0 = condition(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _condition_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 76: (feq x y) => (COMPARE_FLOATS:x x (readable y) "feq")
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, n0, 'feq'))
    return n1


def _condition_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 76: (fne x y) => (COMPARE_FLOATS:x x (readable y) "fne")
    n0 = readable(a1, m)
    n1 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, n0, 'fne'))
    return n1


CONDITION_RULES: dict[Op, Matcher] = {
    NOT: _condition_not,
    FEQ: _condition_feq,
    FNE: _condition_fne,
}


def condition(v: Value, m: Any) -> Any:
    matcher = CONDITION_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 77: c => (flags c)
    n0 = flags(v, m)
    return n0


def _lower_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type.size >= 4 or v.type.lanes == 1:
        # line 83: (load a) if size(v) >= 4 or lanes(v) == 1 => (LOAD (address a))
        n0 = address(a0, m)
        n1 = m.machine(machine.LOAD, v.type, (n0,))
        return n1
    return None


def _lower_load_if(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if 'v4' in m.features:
        # line 84: (load_if a m) if has(v4) => (LOAD_UNDER (address a) (opmask m))
        n0 = address(a0, m)
        n1 = opmask(a1, m)
        n2 = m.machine(machine.LOAD_UNDER, v.type, (n0, n1))
        return n2
    return None


def _lower_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is ADD:
        if a1.type in _INT:
            a10, a11 = a1.args
            if a10.op is LOAD:
                a100 = a10.args[0]
                if a100 is a0:
                    if m.once(a1) and m.foldable(a10):
                        # line 85: (store a r=(add:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "add" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a11, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('add', n0, n1))
                        return n2
            if a11.op is LOAD:
                a110 = a11.args[0]
                if a110 is a0:
                    if m.once(a1) and m.foldable(a11):
                        # line 85: (store a r=(add:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "add" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a10, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('add', n0, n1))
                        return n2
    if a1.op is SUB:
        if a1.type in _INT:
            a10, a11 = a1.args
            if a10.op is LOAD:
                a100 = a10.args[0]
                if a100 is a0:
                    if m.once(a1) and m.foldable(a10):
                        # line 85: (store a r=(sub:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "sub" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a11, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('sub', n0, n1))
                        return n2
    if a1.op is AND:
        if a1.type in _INT:
            a10, a11 = a1.args
            if a10.op is LOAD:
                a100 = a10.args[0]
                if a100 is a0:
                    if m.once(a1) and m.foldable(a10):
                        # line 85: (store a r=(and:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "and" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a11, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('and', n0, n1))
                        return n2
            if a11.op is LOAD:
                a110 = a11.args[0]
                if a110 is a0:
                    if m.once(a1) and m.foldable(a11):
                        # line 85: (store a r=(and:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "and" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a10, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('and', n0, n1))
                        return n2
    if a1.op is OR:
        if a1.type in _INT:
            a10, a11 = a1.args
            if a10.op is LOAD:
                a100 = a10.args[0]
                if a100 is a0:
                    if m.once(a1) and m.foldable(a10):
                        # line 85: (store a r=(or:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "or" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a11, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('or', n0, n1))
                        return n2
            if a11.op is LOAD:
                a110 = a11.args[0]
                if a110 is a0:
                    if m.once(a1) and m.foldable(a11):
                        # line 85: (store a r=(or:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "or" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a10, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('or', n0, n1))
                        return n2
    if a1.op is XOR:
        if a1.type in _INT:
            a10, a11 = a1.args
            if a10.op is LOAD:
                a100 = a10.args[0]
                if a100 is a0:
                    if m.once(a1) and m.foldable(a10):
                        # line 85: (store a r=(xor:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "xor" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a11, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('xor', n0, n1))
                        return n2
            if a11.op is LOAD:
                a110 = a11.args[0]
                if a110 is a0:
                    if m.once(a1) and m.foldable(a11):
                        # line 85: (store a r=(xor:int l=(load a) y)) if once(r) and foldable(l) => (UPDATE:r "xor" (address a) (immediate y))
                        n0 = address(a0, m)
                        n1 = immediate(a10, m)
                        n2 = m.machine(machine.UPDATE, a1.type, ('xor', n0, n1))
                        return n2
    if a1.op is TRUNC:
        a10 = a1.args[0]
        if a10.type in _VINT:
            if 'v4' in m.features and m.once(a1) and (a10.type.size >= 16):
                # line 87: (store a t=(trunc x:vint)) if has(v4) and once(t) and size(x) >= 16 => (STORE_TRUNCATED:x (address a) [bits(t)] x)
                n0 = address(a0, m)
                n1 = m.machine(machine.STORE_TRUNCATED, a10.type, (n0, a1.type.bits, a10))
                return n1
    if a1.type.size >= 4 or a1.type.lanes == 1:
        # line 88: (store a x) if size(x) >= 4 or lanes(x) == 1 => (STORE:x (address a) (immediate x))
        n0 = address(a0, m)
        n1 = immediate(a1, m)
        n2 = m.machine(machine.STORE, a1.type, (n0, n1))
        return n2
    return None


def _lower_store_if(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if a1.type in _VECTOR:
        if 'v4' in m.features:
            # line 89: (store_if a x:vector m) if has(v4) => (STORE_UNDER:x (address a) x (opmask m))
            n0 = address(a0, m)
            n1 = opmask(a2, m)
            n2 = m.machine(machine.STORE_UNDER, a1.type, (n0, a1, n1))
            return n2
    if a1.type in _VI32_OR_VI64_OR_VFLOAT:
        if a1.type.size >= 16:
            # line 90: (store_if a x:vi32|vi64|vfloat m) if size(x) >= 16 => (MASKED_STORE:x (address a) m x)
            n0 = address(a0, m)
            n1 = m.machine(machine.MASKED_STORE, a1.type, (n0, a2, a1))
            return n1
    return None


def _lower_atomic_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 91: (atomic_load a) => (ATOMIC_LOAD a)
    n0 = m.machine(machine.ATOMIC_LOAD, v.type, (a0,))
    return n0


def _lower_atomic_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 92: (atomic_store a x) => (ATOMIC_STORE:x a x)
    n0 = m.machine(machine.ATOMIC_STORE, a1.type, (a0, a1))
    return n0


def _lower_atomic_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 93: (atomic_add a x) => (ATOMIC_ADD a x)
    n0 = m.machine(machine.ATOMIC_ADD, v.type, (a0, a1))
    return n0


def _lower_compare_exchange(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    # line 94: (compare_exchange a x y) => (COMPARE_EXCHANGE a x y)
    n0 = m.machine(machine.COMPARE_EXCHANGE, v.type, (a0, a1, a2))
    return n0


def _lower_fence(v: Value, m: Any) -> Any:
    # line 95: (fence) => (FENCE)
    n0 = m.machine(machine.FENCE, v.type, ())
    return n0


def _lower_prefetch(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 96: (prefetch a) => (PREFETCH (address a))
    n0 = address(a0, m)
    n1 = m.machine(machine.PREFETCH, v.type, (n0,))
    return n1


def _lower_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a0.op is ADD:
            a00, a01 = a0.args
            if a01.op is SHL:
                a010, a011 = a01.args
                if a011.op is CONST:
                    if a1.op is CONST:
                        if 0 < a011.aux <= 3 and fits(a1.aux, 32):
                            # line 100: (add:i64 (add b (shl i $k)) $c) if 0 < k <= 3 and fits(c, 32) => (PLAIN "lea" (address v))
                            n0 = address(v, m)
                            n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                            return n1
            if a00.op is SHL:
                a000, a001 = a00.args
                if a001.op is CONST:
                    if a1.op is CONST:
                        if 0 < a001.aux <= 3 and fits(a1.aux, 32):
                            # line 100: (add:i64 (add b (shl i $k)) $c) if 0 < k <= 3 and fits(c, 32) => (PLAIN "lea" (address v))
                            n0 = address(v, m)
                            n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                            return n1
            if a1.op is CONST:
                if m.once(a0) and fits(a1.aux, 32):
                    # line 101: (add:i64 s=(add b i) $c) if once(s) and fits(c, 32) => (PLAIN "lea" (address v))
                    n0 = address(v, m)
                    n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                    return n1
    if v.type in _INT:
        if a0.op is MUL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if m.once(a0) and a01.aux in (3, 5, 9) and fits(a1.aux, 32):
                        # line 102: (add:int p=(mul x $k) $c) if once(p) and k in (3, 5, 9) and fits(c, 32) => (PLAIN "lea" (INDEXED x x [k - 1] [c]))
                        n0 = m.machine(machine.INDEXED, v.type, (a00, a00, a01.aux - 1, a1.aux))
                        n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                        return n1
        if a1.op is CONST:
            if fits(a1.aux, 32):
                # line 103: (add:int x $c) if fits(c, 32) => (ADD x [c])
                n0 = m.machine(machine.ADD, v.type, (a0, a1.aux))
                return n0
        if a1.op is SHL:
            a10, a11 = a1.args
            if a11.op is CONST:
                if 0 < a11.aux <= 3:
                    # line 104: (add:int b (shl i $k)) if 0 < k <= 3 => (PLAIN "lea" (INDEXED b i [1 << k] 0))
                    n0 = m.machine(machine.INDEXED, v.type, (a0, a10, 1 << a11.aux, 0))
                    n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                    return n1
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if 0 < a01.aux <= 3:
                    # line 104: (add:int b (shl i $k)) if 0 < k <= 3 => (PLAIN "lea" (INDEXED b i [1 << k] 0))
                    n0 = m.machine(machine.INDEXED, v.type, (a1, a00, 1 << a01.aux, 0))
                    n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                    return n1
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0) and v.type.bits >= 32:
                # line 105: (add:int l=(load _) y) if foldable(l) and bits(v) >= 32 => (ADD y (readable l))
                n0 = readable(a0, m)
                n1 = m.machine(machine.ADD, v.type, (a1, n0))
                return n1
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1) and v.type.bits >= 32:
                # line 105: (add:int l=(load _) y) if foldable(l) and bits(v) >= 32 => (ADD y (readable l))
                n0 = readable(a1, m)
                n1 = m.machine(machine.ADD, v.type, (a0, n0))
                return n1
        # line 106: (add:int x y) => (ADD x (source y))
        n0 = source(a1, m)
        n1 = m.machine(machine.ADD, v.type, (a0, n0))
        return n1
    if v.type in _VINT:
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _MASK:
                if 'v4' in m.features:
                    # line 168: (add:vint x (zext m:mask)) if has(v4) => (PACKED_UNDER "vpadd" x [1]:v (opmask m))
                    n0 = opmask(a10, m)
                    n1 = m.machine(machine.PACKED_UNDER, v.type, ('vpadd', a0, m.const(v.type, 1), n0))
                    return n1
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _MASK:
                if 'v4' in m.features:
                    # line 168: (add:vint x (zext m:mask)) if has(v4) => (PACKED_UNDER "vpadd" x [1]:v (opmask m))
                    n0 = opmask(a00, m)
                    n1 = m.machine(machine.PACKED_UNDER, v.type, ('vpadd', a1, m.const(v.type, 1), n0))
                    return n1
        if a1.op is SELECT:
            a10, a11, a12 = a1.args
            if a12.op is CONST:
                if a12.aux == 0:
                    if 'v4' in m.features and m.once(a1):
                        # line 169: (add:vint x s=(select m y 0)) if has(v4) and once(s) => (PACKED_UNDER "vpadd" x y (opmask m))
                        n0 = opmask(a10, m)
                        n1 = m.machine(machine.PACKED_UNDER, v.type, ('vpadd', a0, a11, n0))
                        return n1
        if a0.op is SELECT:
            a00, a01, a02 = a0.args
            if a02.op is CONST:
                if a02.aux == 0:
                    if 'v4' in m.features and m.once(a0):
                        # line 169: (add:vint x s=(select m y 0)) if has(v4) and once(s) => (PACKED_UNDER "vpadd" x y (opmask m))
                        n0 = opmask(a00, m)
                        n1 = m.machine(machine.PACKED_UNDER, v.type, ('vpadd', a1, a01, n0))
                        return n1
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _MASK:
                # line 193: (add:vint x (zext m:mask)) => (PACKED "vpsub" x m)
                n0 = m.machine(machine.PACKED, v.type, ('vpsub', a0, a10))
                return n0
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _MASK:
                # line 193: (add:vint x (zext m:mask)) => (PACKED "vpsub" x m)
                n0 = m.machine(machine.PACKED, v.type, ('vpsub', a1, a00))
                return n0
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 194: (add:vint l=(load _) y) if foldable(l) => (PACKED "vpadd" y (readable l))
                n0 = readable(a0, m)
                n1 = m.machine(machine.PACKED, v.type, ('vpadd', a1, n0))
                return n1
        if a1.op is LOAD:
            a10 = a1.args[0]
            if m.foldable(a1):
                # line 194: (add:vint l=(load _) y) if foldable(l) => (PACKED "vpadd" y (readable l))
                n0 = readable(a1, m)
                n1 = m.machine(machine.PACKED, v.type, ('vpadd', a0, n0))
                return n1
        # line 195: (add:vint x y) => (PACKED "vpadd" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpadd', a0, n0))
        return n1
    return None


def _lower_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a1.op is CONST:
            if a1.aux in (3, 5, 9):
                # line 107: (mul:int x $c) if c in (3, 5, 9) => (PLAIN "lea" (INDEXED x x [c - 1] 0))
                n0 = m.machine(machine.INDEXED, v.type, (a0, a0, a1.aux - 1, 0))
                n1 = m.machine(machine.PLAIN, v.type, ('lea', n0))
                return n1
    if v.type in _INT_OR_BOOL:
        # line 109: (mul:int|bool x y) => (ARITHMETIC "imul" x (source y))
        n0 = source(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('imul', a0, n0))
        return n1
    if v.type in _VI16_OR_VI32:
        # line 198: (mul:vi16|vi32 x y) => (PACKED "vpmull" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpmull', a0, n0))
        return n1
    if v.type in _VI64:
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _VI32:
                if a1.op is ZEXT:
                    a10 = a1.args[0]
                    if a10.type in _VI32:
                        # line 199: (mul:vi64 (zext x:vi32) (zext y:vi32)) => (VECTOR "vpmuludq" (zext:v x) (zext:v y))
                        n0 = m.make(ZEXT, v.type, (a00,))
                        n1 = m.make(ZEXT, v.type, (a10,))
                        n2 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n0, n1))
                        return n2
                        n0 = m.make(ZEXT, v.type, (a10,))
                        n1 = m.make(ZEXT, v.type, (a00,))
                        n2 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n0, n1))
                        return n2
        if 'v4' in m.features:
            # line 200: (mul:vi64 x y) if has(v4) => (PACKED "vpmull" x (readable y))
            n0 = readable(a1, m)
            n1 = m.machine(machine.PACKED, v.type, ('vpmull', a0, n0))
            return n1
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 32:
                # line 201: (mul:vi64 x $c) if 0 <= c < 1 << 32 => (add (VECTOR "vpmuludq" x c) (shl:v (VECTOR "vpmuludq" (lshr x 32) c) 32))
                n0 = m.machine(machine.VECTOR, v.type, ('vpmuludq', a0, a1))
                n1 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 32)))
                n2 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n1, a1))
                n3 = m.make(SHL, v.type, (n2, m.const(v.type, 32)))
                n4 = m.make(ADD, v.type, (n0, n3))
                return n4
        # line 202: (mul:vi64 x y) => (add (VECTOR "vpmuludq" x y) (shl:v (add (VECTOR "vpmuludq" (lshr x 32) y) (VECTOR "vpmuludq" x (lshr y 32))) 32))
        n0 = m.machine(machine.VECTOR, v.type, ('vpmuludq', a0, a1))
        n1 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 32)))
        n2 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n1, a1))
        n3 = m.make(LSHR, a1.type, (a1, m.const(a1.type, 32)))
        n4 = m.machine(machine.VECTOR, v.type, ('vpmuludq', a0, n3))
        n5 = m.make(ADD, v.type, (n2, n4))
        n6 = m.make(SHL, v.type, (n5, m.const(v.type, 32)))
        n7 = m.make(ADD, v.type, (n0, n6))
        return n7
    if v.type in _VI8:
        # line 204: (mul:vi8 x y) => (or (VECTOR "vpsrlw" (VECTOR "vpsllw" (VECTOR "vpmullw" x y) 8) 8) (VECTOR "vpsllw" (VECTOR "vpmullw" (VECTOR "vpsrlw" x 8) (VECTOR "vpsrlw" y 8)) 8))
        n0 = m.machine(machine.VECTOR, v.type, ('vpmullw', a0, a1))
        n1 = m.machine(machine.VECTOR, v.type, ('vpsllw', n0, 8))
        n2 = m.machine(machine.VECTOR, v.type, ('vpsrlw', n1, 8))
        n3 = m.machine(machine.VECTOR, v.type, ('vpsrlw', a0, 8))
        n4 = m.machine(machine.VECTOR, v.type, ('vpsrlw', a1, 8))
        n5 = m.machine(machine.VECTOR, v.type, ('vpmullw', n3, n4))
        n6 = m.machine(machine.VECTOR, v.type, ('vpsllw', n5, 8))
        n7 = m.make(OR, v.type, (n2, n6))
        return n7
    return None


def _lower_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a1.op is CONST:
            if a1.aux == 4294967295:
                # line 108: (and:i64 x 0xFFFFFFFF) => (PLAIN:i32 "mov" x)
                n0 = m.machine(machine.PLAIN, I32, ('mov', a0))
                return n0
    if v.type in _INT_OR_BOOL:
        # line 109: (and:int|bool x y) => (ARITHMETIC "and" x (source y))
        n0 = source(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('and', a0, n0))
        return n1
    if v.type in _MASK:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 196: (and:mask (not x) y) => (VECTOR "vpandn" x y)
            n0 = m.machine(machine.VECTOR, v.type, ('vpandn', a00, a1))
            return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            # line 196: (and:mask (not x) y) => (VECTOR "vpandn" x y)
            n0 = m.machine(machine.VECTOR, v.type, ('vpandn', a10, a0))
            return n0
    if v.type in _VECTOR:
        # line 197: (and:vector x y) => (VECTOR "vpand" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.VECTOR, v.type, ('vpand', a0, n0))
        return n1
    return None


def _lower_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT_OR_BOOL:
        # line 109: (sub:int|bool x y) => (ARITHMETIC "sub" x (source y))
        n0 = source(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('sub', a0, n0))
        return n1
    if v.type in _VINT:
        if a1.op is SELECT:
            a10, a11, a12 = a1.args
            if a12.op is CONST:
                if a12.aux == 0:
                    if 'v4' in m.features and m.once(a1):
                        # line 169: (sub:vint x s=(select m y 0)) if has(v4) and once(s) => (PACKED_UNDER "vpsub" x y (opmask m))
                        n0 = opmask(a10, m)
                        n1 = m.machine(machine.PACKED_UNDER, v.type, ('vpsub', a0, a11, n0))
                        return n1
        # line 195: (sub:vint x y) => (PACKED "vpsub" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpsub', a0, n0))
        return n1
    return None


def _lower_or(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT_OR_BOOL:
        # line 109: (or:int|bool x y) => (ARITHMETIC "or" x (source y))
        n0 = source(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('or', a0, n0))
        return n1
    if v.type in _VI32_OR_VI64:
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is LSHR:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 'v4' in m.features and 0 < a01.aux < a00.type.bits and (a01.aux + a11.aux == a00.type.bits):
                                # line 175: (or:vi32|vi64 (shl x $n) (lshr x $k)) if has(v4) and 0 < n < bits(x) and n + k == bits(x) => (PACKED "vprol" x [n])
                                n0 = m.machine(machine.PACKED, v.type, ('vprol', a00, a01.aux))
                                return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 'v4' in m.features and 0 < a11.aux < a00.type.bits and (a11.aux + a01.aux == a00.type.bits):
                                # line 175: (or:vi32|vi64 (shl x $n) (lshr x $k)) if has(v4) and 0 < n < bits(x) and n + k == bits(x) => (PACKED "vprol" x [n])
                                n0 = m.machine(machine.PACKED, v.type, ('vprol', a00, a11.aux))
                                return n0
    if v.type in _VINT:
        if a0.op is OR:
            a00, a01 = a0.args
            if 'v4' in m.features and m.once(a0):
                # line 189: (or:vint s=(or x y) z) if has(v4) and once(s) => (OR_OF_THREE x y z)
                n0 = m.machine(machine.OR_OF_THREE, v.type, (a00, a01, a1))
                return n0
        if a1.op is OR:
            a10, a11 = a1.args
            if 'v4' in m.features and m.once(a1):
                # line 189: (or:vint s=(or x y) z) if has(v4) and once(s) => (OR_OF_THREE x y z)
                n0 = m.machine(machine.OR_OF_THREE, v.type, (a10, a11, a0))
                return n0
    if v.type in _VECTOR:
        # line 197: (or:vector x y) => (VECTOR "vpor" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.VECTOR, v.type, ('vpor', a0, n0))
        return n1
    return None


def _lower_xor(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT_OR_BOOL:
        # line 109: (xor:int|bool x y) => (ARITHMETIC "xor" x (source y))
        n0 = source(a1, m)
        n1 = m.machine(machine.ARITHMETIC, v.type, ('xor', a0, n0))
        return n1
    if v.type in _VECTOR:
        # line 197: (xor:vector x y) => (VECTOR "vpxor" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.VECTOR, v.type, ('vpxor', a0, n0))
        return n1
    return None


def _lower_neg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 110: (neg:int x) => (UNARY "neg" x)
        n0 = m.machine(machine.UNARY, v.type, ('neg', a0))
        return n0
    return None


def _lower_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 110: (not:int x) => (UNARY "not" x)
        n0 = m.machine(machine.UNARY, v.type, ('not', a0))
        return n0
    if v.type is BOOL:
        if m.once(a0):
            # line 124: (not:bool c) if once(c) => (SET (flags v))
            n0 = flags(v, m)
            n1 = m.machine(machine.SET, v.type, (n0,))
            return n1
    return None


def _lower_popcount(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        if 'v3' in m.features:
            # line 111: (popcount:i32|i64 x) if has(v3) => (PLAIN "popcnt" x)
            n0 = m.machine(machine.PLAIN, v.type, ('popcnt', a0))
            return n0
    return None


def _lower_clz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        if 'v3' in m.features:
            # line 111: (clz:i32|i64 x) if has(v3) => (PLAIN "lzcnt" x)
            n0 = m.machine(machine.PLAIN, v.type, ('lzcnt', a0))
            return n0
    return None


def _lower_ctz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        if 'v3' in m.features:
            # line 111: (ctz:i32|i64 x) if has(v3) => (PLAIN "tzcnt" x)
            n0 = m.machine(machine.PLAIN, v.type, ('tzcnt', a0))
            return n0
    return None


def _lower_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a1.op is CONST:
            if 0 < a1.aux <= 1:
                # line 112: (shl:int x $n) if 0 < n <= 1 => (ADD x x)
                n0 = m.machine(machine.ADD, v.type, (a0, a0))
                return n0
            # line 113: (shl:int x $n) => (ARITHMETIC "shl" x [n & bits(x) - 1])
            n0 = m.machine(machine.ARITHMETIC, v.type, ('shl', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _I32_OR_I64:
        if 'v3' in m.features:
            # line 115: (shl:i32|i64 x n) if has(v3) => (PLAIN "shlx" x n)
            n0 = m.machine(machine.PLAIN, v.type, ('shlx', a0, a1))
            return n0
        # line 116: (shl:i32|i64 x n) => (SHIFT_BY_CL "shl" n x)
        n0 = m.machine(machine.SHIFT_BY_CL, v.type, ('shl', a1, a0))
        return n0
    if v.type in _VI8:
        if a1.op is CONST:
            # line 220: (shl:vi8 x $n) => (and (VECTOR "vpsllw" x [n & 7]) [0xFF << (n & 7)])
            n0 = m.machine(machine.VECTOR, v.type, ('vpsllw', a0, a1.aux & 7))
            n1 = m.make(AND, v.type, (n0, m.const(v.type, 255 << (a1.aux & 7))))
            return n1
    if v.type in _VINT:
        if a1.op is CONST:
            # line 222: (shl:vint x $n) => (PACKED "vpsll" x [n & bits(x) - 1])
            n0 = m.machine(machine.PACKED, v.type, ('vpsll', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _VI32_OR_VI64:
        # line 227: (shl:vi32|vi64 x n) => (PACKED "vpsllv" x (and n [bits(x) - 1]))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
        n1 = m.machine(machine.PACKED, v.type, ('vpsllv', a0, n0))
        return n1
    if v.type in _VI16_OR_VI64:
        if 'v4' in m.features:
            # line 229: (shl:vi16|vi64 x n) if has(v4) => (PACKED "vpsllv" x (and n [bits(x) - 1]))
            n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
            n1 = m.machine(machine.PACKED, v.type, ('vpsllv', a0, n0))
            return n1
    if v.type in _VI8:
        # line 232: (shl:vi8 x n) => (select (eq (and n 1) 0) by2=(select (eq (and n 2) 0) by4=(select (eq (and n 4) 0) x (shl x 4)) (shl by4 2)) (shl by2 1))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 1)))
        n1 = m.make(EQ, condition_of(a1.type), (n0, m.const(a1.type, 0)))
        n2 = m.make(AND, a1.type, (a1, m.const(a1.type, 2)))
        n3 = m.make(EQ, condition_of(a1.type), (n2, m.const(a1.type, 0)))
        n4 = m.make(AND, a1.type, (a1, m.const(a1.type, 4)))
        n5 = m.make(EQ, condition_of(a1.type), (n4, m.const(a1.type, 0)))
        n6 = m.make(SHL, a0.type, (a0, m.const(a0.type, 4)))
        n7 = m.make(SELECT, a0.type, (n5, a0, n6))
        n8 = m.make(SHL, n7.type, (n7, m.const(n7.type, 2)))
        n9 = m.make(SELECT, a0.type, (n3, n7, n8))
        n10 = m.make(SHL, n9.type, (n9, m.const(n9.type, 1)))
        n11 = m.make(SELECT, a0.type, (n1, n9, n10))
        return n11
    if v.type in _VI16:
        # line 236: (shl:vi16 x n) => (select (eq (and n 1) 0) by2=(select (eq (and n 2) 0) by4=(select (eq (and n 4) 0) by8=(select (eq (and n 8) 0) x (shl x 8)) (shl by8 4)) (shl by4 2)) (shl by2 1))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 1)))
        n1 = m.make(EQ, condition_of(a1.type), (n0, m.const(a1.type, 0)))
        n2 = m.make(AND, a1.type, (a1, m.const(a1.type, 2)))
        n3 = m.make(EQ, condition_of(a1.type), (n2, m.const(a1.type, 0)))
        n4 = m.make(AND, a1.type, (a1, m.const(a1.type, 4)))
        n5 = m.make(EQ, condition_of(a1.type), (n4, m.const(a1.type, 0)))
        n6 = m.make(AND, a1.type, (a1, m.const(a1.type, 8)))
        n7 = m.make(EQ, condition_of(a1.type), (n6, m.const(a1.type, 0)))
        n8 = m.make(SHL, a0.type, (a0, m.const(a0.type, 8)))
        n9 = m.make(SELECT, a0.type, (n7, a0, n8))
        n10 = m.make(SHL, n9.type, (n9, m.const(n9.type, 4)))
        n11 = m.make(SELECT, a0.type, (n5, n9, n10))
        n12 = m.make(SHL, n11.type, (n11, m.const(n11.type, 2)))
        n13 = m.make(SELECT, a0.type, (n3, n11, n12))
        n14 = m.make(SHL, n13.type, (n13, m.const(n13.type, 1)))
        n15 = m.make(SELECT, a0.type, (n1, n13, n14))
        return n15
    return None


def _lower_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            # line 114: (lshr:i32|i64 x $n) => (ARITHMETIC "shr" x [n & bits(x) - 1])
            n0 = m.machine(machine.ARITHMETIC, v.type, ('shr', a0, a1.aux & a0.type.bits - 1))
            return n0
        if 'v3' in m.features:
            # line 115: (lshr:i32|i64 x n) if has(v3) => (PLAIN "shrx" x n)
            n0 = m.machine(machine.PLAIN, v.type, ('shrx', a0, a1))
            return n0
        # line 116: (lshr:i32|i64 x n) => (SHIFT_BY_CL "shr" n x)
        n0 = m.machine(machine.SHIFT_BY_CL, v.type, ('shr', a1, a0))
        return n0
    if v.type in _VI8:
        if a1.op is CONST:
            # line 221: (lshr:vi8 x $n) => (and (VECTOR "vpsrlw" x [n & 7]) [0xFF >> (n & 7)])
            n0 = m.machine(machine.VECTOR, v.type, ('vpsrlw', a0, a1.aux & 7))
            n1 = m.make(AND, v.type, (n0, m.const(v.type, 255 >> (a1.aux & 7))))
            return n1
    if v.type in _VINT:
        if a1.op is CONST:
            # line 222: (lshr:vint x $n) => (PACKED "vpsrl" x [n & bits(x) - 1])
            n0 = m.machine(machine.PACKED, v.type, ('vpsrl', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _VI32_OR_VI64:
        # line 227: (lshr:vi32|vi64 x n) => (PACKED "vpsrlv" x (and n [bits(x) - 1]))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
        n1 = m.machine(machine.PACKED, v.type, ('vpsrlv', a0, n0))
        return n1
    if v.type in _VI16_OR_VI64:
        if 'v4' in m.features:
            # line 229: (lshr:vi16|vi64 x n) if has(v4) => (PACKED "vpsrlv" x (and n [bits(x) - 1]))
            n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
            n1 = m.machine(machine.PACKED, v.type, ('vpsrlv', a0, n0))
            return n1
    if v.type in _VI8:
        # line 232: (lshr:vi8 x n) => (select (eq (and n 1) 0) by2=(select (eq (and n 2) 0) by4=(select (eq (and n 4) 0) x (lshr x 4)) (lshr by4 2)) (lshr by2 1))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 1)))
        n1 = m.make(EQ, condition_of(a1.type), (n0, m.const(a1.type, 0)))
        n2 = m.make(AND, a1.type, (a1, m.const(a1.type, 2)))
        n3 = m.make(EQ, condition_of(a1.type), (n2, m.const(a1.type, 0)))
        n4 = m.make(AND, a1.type, (a1, m.const(a1.type, 4)))
        n5 = m.make(EQ, condition_of(a1.type), (n4, m.const(a1.type, 0)))
        n6 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 4)))
        n7 = m.make(SELECT, a0.type, (n5, a0, n6))
        n8 = m.make(LSHR, n7.type, (n7, m.const(n7.type, 2)))
        n9 = m.make(SELECT, a0.type, (n3, n7, n8))
        n10 = m.make(LSHR, n9.type, (n9, m.const(n9.type, 1)))
        n11 = m.make(SELECT, a0.type, (n1, n9, n10))
        return n11
    if v.type in _VI16:
        # line 236: (lshr:vi16 x n) => (select (eq (and n 1) 0) by2=(select (eq (and n 2) 0) by4=(select (eq (and n 4) 0) by8=(select (eq (and n 8) 0) x (lshr x 8)) (lshr by8 4)) (lshr by4 2)) (lshr by2 1))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 1)))
        n1 = m.make(EQ, condition_of(a1.type), (n0, m.const(a1.type, 0)))
        n2 = m.make(AND, a1.type, (a1, m.const(a1.type, 2)))
        n3 = m.make(EQ, condition_of(a1.type), (n2, m.const(a1.type, 0)))
        n4 = m.make(AND, a1.type, (a1, m.const(a1.type, 4)))
        n5 = m.make(EQ, condition_of(a1.type), (n4, m.const(a1.type, 0)))
        n6 = m.make(AND, a1.type, (a1, m.const(a1.type, 8)))
        n7 = m.make(EQ, condition_of(a1.type), (n6, m.const(a1.type, 0)))
        n8 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 8)))
        n9 = m.make(SELECT, a0.type, (n7, a0, n8))
        n10 = m.make(LSHR, n9.type, (n9, m.const(n9.type, 4)))
        n11 = m.make(SELECT, a0.type, (n5, n9, n10))
        n12 = m.make(LSHR, n11.type, (n11, m.const(n11.type, 2)))
        n13 = m.make(SELECT, a0.type, (n3, n11, n12))
        n14 = m.make(LSHR, n13.type, (n13, m.const(n13.type, 1)))
        n15 = m.make(SELECT, a0.type, (n1, n13, n14))
        return n15
    return None


def _lower_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        if a1.op is CONST:
            # line 114: (ashr:i32|i64 x $n) => (ARITHMETIC "sar" x [n & bits(x) - 1])
            n0 = m.machine(machine.ARITHMETIC, v.type, ('sar', a0, a1.aux & a0.type.bits - 1))
            return n0
        if 'v3' in m.features:
            # line 115: (ashr:i32|i64 x n) if has(v3) => (PLAIN "sarx" x n)
            n0 = m.machine(machine.PLAIN, v.type, ('sarx', a0, a1))
            return n0
        # line 116: (ashr:i32|i64 x n) => (SHIFT_BY_CL "sar" n x)
        n0 = m.machine(machine.SHIFT_BY_CL, v.type, ('sar', a1, a0))
        return n0
    if v.type in _VI16_OR_VI32:
        if a1.op is CONST:
            # line 223: (ashr:vi16|vi32 x $n) => (PACKED "vpsra" x [n & bits(x) - 1])
            n0 = m.machine(machine.PACKED, v.type, ('vpsra', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type in _VI64:
        if a1.op is CONST:
            if 'v4' in m.features:
                # line 224: (ashr:vi64 x $n) if has(v4) => (PACKED "vpsra" x [n & 63])
                n0 = m.machine(machine.PACKED, v.type, ('vpsra', a0, a1.aux & 63))
                return n0
    if v.type in _VI8_OR_VI64:
        if a1.op is CONST:
            # line 225: (ashr:vi8|vi64 x $n) => (sub (xor (lshr x n) [1 << bits(x) - 1 - (n & bits(x) - 1)]) [1 << bits(x) - 1 - (n & bits(x) - 1)])
            n0 = m.make(LSHR, a0.type, (a0, a1))
            n1 = m.make(XOR, a0.type, (n0, m.const(a0.type, 1 << a0.type.bits - 1 - (a1.aux & a0.type.bits - 1))))
            n2 = m.make(SUB, a0.type, (n1, m.const(a0.type, 1 << a0.type.bits - 1 - (a1.aux & a0.type.bits - 1))))
            return n2
    if v.type in _VI32:
        # line 228: (ashr:vi32 x n) => (PACKED "vpsrav" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PACKED, v.type, ('vpsrav', a0, n0))
        return n1
    if v.type in _VI16_OR_VI64:
        if 'v4' in m.features:
            # line 229: (ashr:vi16|vi64 x n) if has(v4) => (PACKED "vpsrav" x (and n [bits(x) - 1]))
            n0 = m.make(AND, a1.type, (a1, m.const(a1.type, a0.type.bits - 1)))
            n1 = m.machine(machine.PACKED, v.type, ('vpsrav', a0, n0))
            return n1
    if v.type in _VI64:
        # line 230: (ashr:vi64 x n) => (xor (lshr (xor x sign=(select (lt x 0) [-1]:v 0)) n) sign)
        n0 = m.make(LT, condition_of(a0.type), (a0, m.const(a0.type, 0)))
        n1 = m.make(SELECT, v.type, (n0, m.const(v.type, -1), m.const(v.type, 0)))
        n2 = m.make(XOR, a0.type, (a0, n1))
        n3 = m.make(LSHR, a0.type, (n2, a1))
        n4 = m.make(XOR, a0.type, (n3, n1))
        return n4
    if v.type in _VI8:
        # line 232: (ashr:vi8 x n) => (select (eq (and n 1) 0) by2=(select (eq (and n 2) 0) by4=(select (eq (and n 4) 0) x (ashr x 4)) (ashr by4 2)) (ashr by2 1))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 1)))
        n1 = m.make(EQ, condition_of(a1.type), (n0, m.const(a1.type, 0)))
        n2 = m.make(AND, a1.type, (a1, m.const(a1.type, 2)))
        n3 = m.make(EQ, condition_of(a1.type), (n2, m.const(a1.type, 0)))
        n4 = m.make(AND, a1.type, (a1, m.const(a1.type, 4)))
        n5 = m.make(EQ, condition_of(a1.type), (n4, m.const(a1.type, 0)))
        n6 = m.make(ASHR, a0.type, (a0, m.const(a0.type, 4)))
        n7 = m.make(SELECT, a0.type, (n5, a0, n6))
        n8 = m.make(ASHR, n7.type, (n7, m.const(n7.type, 2)))
        n9 = m.make(SELECT, a0.type, (n3, n7, n8))
        n10 = m.make(ASHR, n9.type, (n9, m.const(n9.type, 1)))
        n11 = m.make(SELECT, a0.type, (n1, n9, n10))
        return n11
    if v.type in _VI16:
        # line 236: (ashr:vi16 x n) => (select (eq (and n 1) 0) by2=(select (eq (and n 2) 0) by4=(select (eq (and n 4) 0) by8=(select (eq (and n 8) 0) x (ashr x 8)) (ashr by8 4)) (ashr by4 2)) (ashr by2 1))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 1)))
        n1 = m.make(EQ, condition_of(a1.type), (n0, m.const(a1.type, 0)))
        n2 = m.make(AND, a1.type, (a1, m.const(a1.type, 2)))
        n3 = m.make(EQ, condition_of(a1.type), (n2, m.const(a1.type, 0)))
        n4 = m.make(AND, a1.type, (a1, m.const(a1.type, 4)))
        n5 = m.make(EQ, condition_of(a1.type), (n4, m.const(a1.type, 0)))
        n6 = m.make(AND, a1.type, (a1, m.const(a1.type, 8)))
        n7 = m.make(EQ, condition_of(a1.type), (n6, m.const(a1.type, 0)))
        n8 = m.make(ASHR, a0.type, (a0, m.const(a0.type, 8)))
        n9 = m.make(SELECT, a0.type, (n7, a0, n8))
        n10 = m.make(ASHR, n9.type, (n9, m.const(n9.type, 4)))
        n11 = m.make(SELECT, a0.type, (n5, n9, n10))
        n12 = m.make(ASHR, n11.type, (n11, m.const(n11.type, 2)))
        n13 = m.make(SELECT, a0.type, (n3, n11, n12))
        n14 = m.make(ASHR, n13.type, (n13, m.const(n13.type, 1)))
        n15 = m.make(SELECT, a0.type, (n1, n13, n14))
        return n15
    return None


def _lower_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        # line 117: (sdiv:i32|i64 x y) => (QUOTIENT "idiv" x y)
        n0 = m.machine(machine.QUOTIENT, v.type, ('idiv', a0, a1))
        return n0
    return None


def _lower_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        # line 117: (udiv:i32|i64 x y) => (QUOTIENT "div" x y)
        n0 = m.machine(machine.QUOTIENT, v.type, ('div', a0, a1))
        return n0
    return None


def _lower_srem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        # line 118: (srem:i32|i64 x y) => (REMAINDER "idiv" x y)
        n0 = m.machine(machine.REMAINDER, v.type, ('idiv', a0, a1))
        return n0
    return None


def _lower_urem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _I32_OR_I64:
        # line 118: (urem:i32|i64 x y) => (REMAINDER "div" x y)
        n0 = m.machine(machine.REMAINDER, v.type, ('div', a0, a1))
        return n0
    return None


def _lower_smulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 119: (smulh:i64 x y) => (HIGH_PRODUCT "imul" y x)
        n0 = m.machine(machine.HIGH_PRODUCT, v.type, ('imul', a1, a0))
        return n0
    if v.type in _VI16:
        # line 206: (smulh:vi16 x y) => (VECTOR "vpmulhw" x y)
        n0 = m.machine(machine.VECTOR, v.type, ('vpmulhw', a0, a1))
        return n0
    return None


def _lower_umulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 119: (umulh:i64 x y) => (HIGH_PRODUCT "mul" y x)
        n0 = m.machine(machine.HIGH_PRODUCT, v.type, ('mul', a1, a0))
        return n0
    if v.type in _VI16:
        # line 206: (umulh:vi16 x y) => (VECTOR "vpmulhuw" x y)
        n0 = m.machine(machine.VECTOR, v.type, ('vpmulhuw', a0, a1))
        return n0
    if v.type in _VI8:
        if a1.op is CONST:
            # line 208: (umulh:vi8 x $c) => (or (VECTOR "vpmulhuw" (VECTOR "vpsllw" x 8) factor=(VECTOR "vpsrlw" c 8)) (VECTOR "vpsllw" (VECTOR "vpsrlw" (VECTOR "vpmullw" (VECTOR "vpsrlw" x 8) factor) 8) 8))
            n0 = m.machine(machine.VECTOR, v.type, ('vpsllw', a0, 8))
            n1 = m.machine(machine.VECTOR, v.type, ('vpsrlw', a1, 8))
            n2 = m.machine(machine.VECTOR, v.type, ('vpmulhuw', n0, n1))
            n3 = m.machine(machine.VECTOR, v.type, ('vpsrlw', a0, 8))
            n4 = m.machine(machine.VECTOR, v.type, ('vpmullw', n3, n1))
            n5 = m.machine(machine.VECTOR, v.type, ('vpsrlw', n4, 8))
            n6 = m.machine(machine.VECTOR, v.type, ('vpsllw', n5, 8))
            n7 = m.make(OR, v.type, (n2, n6))
            return n7
    if v.type in _VI32:
        if a1.op is CONST:
            # line 211: (umulh:vi32 x $c) => (or (VECTOR "vpsrlq" (VECTOR "vpmuludq" x c) 32) (VECTOR "vpsllq" (VECTOR "vpsrlq" (VECTOR "vpmuludq" (VECTOR "vpsrlq" x 32) c) 32) 32))
            n0 = m.machine(machine.VECTOR, v.type, ('vpmuludq', a0, a1))
            n1 = m.machine(machine.VECTOR, v.type, ('vpsrlq', n0, 32))
            n2 = m.machine(machine.VECTOR, v.type, ('vpsrlq', a0, 32))
            n3 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n2, a1))
            n4 = m.machine(machine.VECTOR, v.type, ('vpsrlq', n3, 32))
            n5 = m.machine(machine.VECTOR, v.type, ('vpsllq', n4, 32))
            n6 = m.make(OR, v.type, (n1, n5))
            return n6
    if v.type in _VI64:
        if a1.op is CONST:
            if 'v4' in m.features:
                # line 214: (umulh:vi64 x $c) if has(v4) => (add (add (VECTOR "vpmuludq" top=(lshr x 32) [c >> 32]:v) (lshr:v carry=(add:v (VECTOR "vpmuludq" top c) (lshr:v (VECTOR "vpmuludq" x c) 32)) 32)) (lshr:v (add:v (VECTOR "vpmuludq" x [c >> 32]:v) (and carry 0xFFFFFFFF)) 32))
                n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 32)))
                n1 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n0, m.const(v.type, a1.aux >> 32)))
                n2 = m.machine(machine.VECTOR, v.type, ('vpmuludq', n0, a1))
                n3 = m.machine(machine.VECTOR, v.type, ('vpmuludq', a0, a1))
                n4 = m.make(LSHR, v.type, (n3, m.const(v.type, 32)))
                n5 = m.make(ADD, v.type, (n2, n4))
                n6 = m.make(LSHR, v.type, (n5, m.const(v.type, 32)))
                n7 = m.make(ADD, v.type, (n1, n6))
                n8 = m.machine(machine.VECTOR, v.type, ('vpmuludq', a0, m.const(v.type, a1.aux >> 32)))
                n9 = m.make(AND, n5.type, (n5, m.const(n5.type, 4294967295)))
                n10 = m.make(ADD, v.type, (n8, n9))
                n11 = m.make(LSHR, v.type, (n10, m.const(v.type, 32)))
                n12 = m.make(ADD, v.type, (n7, n11))
                return n12
    return None


def _lower_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (eq:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (eq:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VINT:
        # line 243: (eq x:vint y) => (PACKED "vpcmpeq" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpcmpeq', a0, n0))
        return n1
    return None


def _lower_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (ne:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (ne:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    return None


def _lower_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (lt:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (lt:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VINT:
        # line 244: (lt x:vint y) => (PACKED "vpcmpgt" y (readable x))
        n0 = readable(a0, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpcmpgt', a1, n0))
        return n1
    return None


def _lower_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (le:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (le:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    return None


def _lower_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (ult:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (ult:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    return None


def _lower_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (ule:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (ule:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VI8_OR_VI16_OR_VI32:
        # line 245: (ule x:vi8|vi16|vi32 y) => (eq (umin x y) x)
        n0 = m.make(UMIN, a0.type, (a0, a1))
        n1 = m.make(EQ, condition_of(a0.type), (n0, a0))
        return n1
    return None


def _lower_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (flt:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (flt:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VFLOAT:
        # line 246: (flt x:vfloat y) => (FLOAT:x "cmp" x (readable y) 1)
        n0 = readable(a1, m)
        n1 = m.machine(machine.FLOAT, a0.type, ('cmp', a0, n0, 1))
        return n1
    return None


def _lower_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 121: (fle:bool _ _) => (SET (flags v))
        n0 = flags(v, m)
        n1 = m.machine(machine.SET, v.type, (n0,))
        return n1
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (fle:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VFLOAT:
        # line 246: (fle x:vfloat y) => (FLOAT:x "cmp" x (readable y) 2)
        n0 = readable(a1, m)
        n1 = m.machine(machine.FLOAT, a0.type, ('cmp', a0, n0, 2))
        return n1
    return None


def _lower_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 122: (add_overflows _ _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 122: (sub_overflows _ _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 122: (mul_overflows _ _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 123: (all _) => (SET (flags v))
    n0 = flags(v, m)
    n1 = m.machine(machine.SET, v.type, (n0,))
    return n1


def _lower_select(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _INT_OR_BOOL:
        # line 125: (select:int|bool c x y) => (CHOOSE y x (flags c))
        n0 = flags(a0, m)
        n1 = m.machine(machine.CHOOSE, v.type, (a2, a1, n0))
        return n1
    if a0.op is FLT:
        a00, a01 = a0.args
        if a1 is a00:
            if a2 is a01:
                # line 145: (select (flt x y) x y) => (FLOAT "min" x y)
                n0 = m.machine(machine.FLOAT, v.type, ('min', a00, a01))
                return n0
        if a1 is a01:
            if a2 is a00:
                # line 146: (select (flt y x) x y) => (FLOAT "max" x y)
                n0 = m.machine(machine.FLOAT, v.type, ('max', a01, a00))
                return n0
    if v.type in _FLOAT:
        if a0.op is FEQ:
            a00, a01 = a0.args
            if 'v3' in m.features and a00.type.bits == v.type.bits:
                # line 148: (select:float c=(feq a b) x y) if has(v3) and bits(a) == bits(v) => (BLEND y x (FLOAT "cmp" a b 0))
                n0 = m.machine(machine.FLOAT, v.type, ('cmp', a00, a01, 0))
                n1 = m.machine(machine.BLEND, v.type, (a2, a1, n0))
                return n1
        if a0.op is FNE:
            a00, a01 = a0.args
            if 'v3' in m.features and a00.type.bits == v.type.bits:
                # line 148: (select:float c=(fne a b) x y) if has(v3) and bits(a) == bits(v) => (BLEND y x (FLOAT "cmp" a b 4))
                n0 = m.machine(machine.FLOAT, v.type, ('cmp', a00, a01, 4))
                n1 = m.machine(machine.BLEND, v.type, (a2, a1, n0))
                return n1
        if a0.op is FLT:
            a00, a01 = a0.args
            if 'v3' in m.features and a00.type.bits == v.type.bits:
                # line 148: (select:float c=(flt a b) x y) if has(v3) and bits(a) == bits(v) => (BLEND y x (FLOAT "cmp" a b 1))
                n0 = m.machine(machine.FLOAT, v.type, ('cmp', a00, a01, 1))
                n1 = m.machine(machine.BLEND, v.type, (a2, a1, n0))
                return n1
        if a0.op is FLE:
            a00, a01 = a0.args
            if 'v3' in m.features and a00.type.bits == v.type.bits:
                # line 148: (select:float c=(fle a b) x y) if has(v3) and bits(a) == bits(v) => (BLEND y x (FLOAT "cmp" a b 2))
                n0 = m.machine(machine.FLOAT, v.type, ('cmp', a00, a01, 2))
                n1 = m.machine(machine.BLEND, v.type, (a2, a1, n0))
                return n1
        # line 150: (select:float c x y) => (BRANCHING y x (condition c))
        n0 = condition(a0, m)
        n1 = m.machine(machine.BRANCHING, v.type, (a2, a1, n0))
        return n1
    if v.type in _VECTOR:
        if a1.op is ADD:
            a10, a11 = a1.args
            if a2 is a10:
                if 'v4' in m.features and m.once(a1):
                    # line 170: (select:vector m s=(add x y) x) if has(v4) and once(s) => (PACKED_UNDER "vpadd" x (readable y) (opmask m))
                    n0 = readable(a11, m)
                    n1 = opmask(a0, m)
                    n2 = m.machine(machine.PACKED_UNDER, v.type, ('vpadd', a10, n0, n1))
                    return n2
        if a1.op is SUB:
            a10, a11 = a1.args
            if a2 is a10:
                if 'v4' in m.features and m.once(a1):
                    # line 170: (select:vector m s=(sub x y) x) if has(v4) and once(s) => (PACKED_UNDER "vpsub" x (readable y) (opmask m))
                    n0 = readable(a11, m)
                    n1 = opmask(a0, m)
                    n2 = m.machine(machine.PACKED_UNDER, v.type, ('vpsub', a10, n0, n1))
                    return n2
        if a1.op is FADD:
            a10, a11 = a1.args
            if a2 is a10:
                if 'v4' in m.features and m.once(a1):
                    # line 170: (select:vector m s=(fadd x y) x) if has(v4) and once(s) => (PACKED_UNDER "vadd" x (readable y) (opmask m))
                    n0 = readable(a11, m)
                    n1 = opmask(a0, m)
                    n2 = m.machine(machine.PACKED_UNDER, v.type, ('vadd', a10, n0, n1))
                    return n2
        if a1.op is FSUB:
            a10, a11 = a1.args
            if a2 is a10:
                if 'v4' in m.features and m.once(a1):
                    # line 170: (select:vector m s=(fsub x y) x) if has(v4) and once(s) => (PACKED_UNDER "vsub" x (readable y) (opmask m))
                    n0 = readable(a11, m)
                    n1 = opmask(a0, m)
                    n2 = m.machine(machine.PACKED_UNDER, v.type, ('vsub', a10, n0, n1))
                    return n2
        if a1.op is FMUL:
            a10, a11 = a1.args
            if a2 is a10:
                if 'v4' in m.features and m.once(a1):
                    # line 170: (select:vector m s=(fmul x y) x) if has(v4) and once(s) => (PACKED_UNDER "vmul" x (readable y) (opmask m))
                    n0 = readable(a11, m)
                    n1 = opmask(a0, m)
                    n2 = m.machine(machine.PACKED_UNDER, v.type, ('vmul', a10, n0, n1))
                    return n2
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
    if v.type in _VECTOR:
        if 'v4' in m.features:
            # line 174: (select:vector m x y) if has(v4) => (BLEND_UNDER y (readable x) (opmask m))
            n0 = readable(a1, m)
            n1 = opmask(a0, m)
            n2 = m.machine(machine.BLEND_UNDER, v.type, (a2, n0, n1))
            return n2
    if v.type in _VINT:
        if a2.op is CONST:
            if a2.aux == 0:
                # line 247: (select:vint m x 0) => (VECTOR "vpand" m x)
                n0 = m.machine(machine.VECTOR, v.type, ('vpand', a0, a1))
                return n0
        if a1.op is CONST:
            if a1.aux == 0:
                # line 248: (select:vint m 0 y) => (VECTOR "vpandn" m y)
                n0 = m.machine(machine.VECTOR, v.type, ('vpandn', a0, a2))
                return n0
    if v.type in _VECTOR:
        # line 249: (select:vector m x y) => (BLEND y x m)
        n0 = m.machine(machine.BLEND, v.type, (a2, a1, a0))
        return n0
    return None


def _lower_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is BOOL:
        # line 127: (zext x:bool) => x
        return a0
    if a0.type is I8:
        # line 129: (zext x:i8) => (PLAIN:i32 "movzx.1" (exactly x))
        n0 = exactly(a0, m)
        n1 = m.machine(machine.PLAIN, I32, ('movzx.1', n0))
        return n1
    if a0.type is I16:
        # line 129: (zext x:i16) => (PLAIN:i32 "movzx.2" (exactly x))
        n0 = exactly(a0, m)
        n1 = m.machine(machine.PLAIN, I32, ('movzx.2', n0))
        return n1
    if a0.type is I32:
        # line 129: (zext x:i32) => (PLAIN:i32 "mov" (exactly x))
        n0 = exactly(a0, m)
        n1 = m.machine(machine.PLAIN, I32, ('mov', n0))
        return n1
    if a0.type in _VINT:
        if v.type.size >= 16:
            # line 253: (zext x:vint) if size(v) >= 16 => (EXTEND "vpmovzx" [bits(x)] (exactly x))
            n0 = exactly(a0, m)
            n1 = m.machine(machine.EXTEND, v.type, ('vpmovzx', a0.type.bits, n0))
            return n1
        # line 254: (zext x:vint) => (EXTEND "vpmovzx" [bits(x)] x)
        n0 = m.machine(machine.EXTEND, v.type, ('vpmovzx', a0.type.bits, a0))
        return n0
    return None


def _lower_trunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 128: (trunc:int x) => x
        return a0
    if a0.type in _VINT:
        if 'v4' in m.features:
            # line 183: (trunc x:vint) if has(v4) => (TRUNCATE:x [bits(v)] x)
            n0 = m.machine(machine.TRUNCATE, a0.type, (v.type.bits, a0))
            return n0
    if a0.type in _VECTOR:
        # line 256: (trunc x:vector) => (NARROW:x [bits(v)] x)
        n0 = m.machine(machine.NARROW, a0.type, (v.type.bits, a0))
        return n0
    return None


def _lower_sext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I8:
        # line 130: (sext x:i8) => (PLAIN "movsx.1" (exactly x))
        n0 = exactly(a0, m)
        n1 = m.machine(machine.PLAIN, v.type, ('movsx.1', n0))
        return n1
    if a0.type is I16:
        # line 130: (sext x:i16) => (PLAIN "movsx.2" (exactly x))
        n0 = exactly(a0, m)
        n1 = m.machine(machine.PLAIN, v.type, ('movsx.2', n0))
        return n1
    if a0.type is I32:
        # line 130: (sext x:i32) => (PLAIN "movsxd" (exactly x))
        n0 = exactly(a0, m)
        n1 = m.machine(machine.PLAIN, v.type, ('movsxd', n0))
        return n1
    if a0.type in _VINT:
        if v.type.size >= 16:
            # line 253: (sext x:vint) if size(v) >= 16 => (EXTEND "vpmovsx" [bits(x)] (exactly x))
            n0 = exactly(a0, m)
            n1 = m.machine(machine.EXTEND, v.type, ('vpmovsx', a0.type.bits, n0))
            return n1
        # line 254: (sext x:vint) => (EXTEND "vpmovsx" [bits(x)] x)
        n0 = m.machine(machine.EXTEND, v.type, ('vpmovsx', a0.type.bits, a0))
        return n0
    return None


def _lower_checked_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 132: (checked_add x y) => (CHECKED "add" x (source y))
    n0 = source(a1, m)
    n1 = m.machine(machine.CHECKED, v.type, ('add', a0, n0))
    return n1


def _lower_checked_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 132: (checked_sub x y) => (CHECKED "sub" x (source y))
    n0 = source(a1, m)
    n1 = m.machine(machine.CHECKED, v.type, ('sub', a0, n0))
    return n1


def _lower_checked_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 132: (checked_mul x y) => (CHECKED "imul" x (source y))
    n0 = source(a1, m)
    n1 = m.machine(machine.CHECKED, v.type, ('imul', a0, n0))
    return n1


def _lower_index(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 133: (index i n) => (INDEX i n)
    n0 = m.machine(machine.INDEX, v.type, (a0, a1))
    return n0


def _lower_fadd(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.aux:
        if a0.op is FMUL:
            if a0.aux:
                a00, a01 = a0.args
                if 'v3' in m.features and m.once(a0):
                    # line 137: (fadd.fast p=(fmul.fast x y) z) if has(v3) and once(p) => (FUSED "fmadd" z x (readable y))
                    n0 = readable(a01, m)
                    n1 = m.machine(machine.FUSED, v.type, ('fmadd', a1, a00, n0))
                    return n1
        if a1.op is FMUL:
            if a1.aux:
                a10, a11 = a1.args
                if 'v3' in m.features and m.once(a1):
                    # line 137: (fadd.fast p=(fmul.fast x y) z) if has(v3) and once(p) => (FUSED "fmadd" z x (readable y))
                    n0 = readable(a11, m)
                    n1 = m.machine(machine.FUSED, v.type, ('fmadd', a0, a10, n0))
                    return n1
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 143: (fadd l=(load _) y) if foldable(l) => (FLOAT "add" y (readable l))
            n0 = readable(a0, m)
            n1 = m.machine(machine.FLOAT, v.type, ('add', a1, n0))
            return n1
    if a1.op is LOAD:
        a10 = a1.args[0]
        if m.foldable(a1):
            # line 143: (fadd l=(load _) y) if foldable(l) => (FLOAT "add" y (readable l))
            n0 = readable(a1, m)
            n1 = m.machine(machine.FLOAT, v.type, ('add', a0, n0))
            return n1
    # line 144: (fadd x y) => (FLOAT "add" x (readable y))
    n0 = readable(a1, m)
    n1 = m.machine(machine.FLOAT, v.type, ('add', a0, n0))
    return n1


def _lower_fsub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.aux:
        if a0.op is FMUL:
            if a0.aux:
                a00, a01 = a0.args
                if 'v3' in m.features and m.once(a0):
                    # line 138: (fsub.fast p=(fmul.fast x y) z) if has(v3) and once(p) => (FUSED "fmsub" z x (readable y))
                    n0 = readable(a01, m)
                    n1 = m.machine(machine.FUSED, v.type, ('fmsub', a1, a00, n0))
                    return n1
        if a1.op is FMUL:
            if a1.aux:
                a10, a11 = a1.args
                if 'v3' in m.features and m.once(a1):
                    # line 139: (fsub.fast z p=(fmul.fast x y)) if has(v3) and once(p) => (FUSED "fnmadd" z x (readable y))
                    n0 = readable(a11, m)
                    n1 = m.machine(machine.FUSED, v.type, ('fnmadd', a0, a10, n0))
                    return n1
    # line 144: (fsub x y) => (FLOAT "sub" x (readable y))
    n0 = readable(a1, m)
    n1 = m.machine(machine.FLOAT, v.type, ('sub', a0, n0))
    return n1


def _lower_fma(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if a0.op is FNEG:
        a00 = a0.args[0]
        if 'v3' in m.features:
            # line 140: (fma (fneg x) y z) if has(v3) => (FUSED "fnmadd" z x y)
            n0 = m.machine(machine.FUSED, v.type, ('fnmadd', a2, a00, a1))
            return n0
    if a2.op is FNEG:
        a20 = a2.args[0]
        if 'v3' in m.features:
            # line 141: (fma x y (fneg z)) if has(v3) => (FUSED "fmsub" z x y)
            n0 = m.machine(machine.FUSED, v.type, ('fmsub', a20, a0, a1))
            return n0
    if 'v3' in m.features:
        # line 142: (fma x y z) if has(v3) => (FUSED "fmadd" z x y)
        n0 = m.machine(machine.FUSED, v.type, ('fmadd', a2, a0, a1))
        return n0
    return None


def _lower_fmul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is LOAD:
        a00 = a0.args[0]
        if m.foldable(a0):
            # line 143: (fmul l=(load _) y) if foldable(l) => (FLOAT "mul" y (readable l))
            n0 = readable(a0, m)
            n1 = m.machine(machine.FLOAT, v.type, ('mul', a1, n0))
            return n1
    if a1.op is LOAD:
        a10 = a1.args[0]
        if m.foldable(a1):
            # line 143: (fmul l=(load _) y) if foldable(l) => (FLOAT "mul" y (readable l))
            n0 = readable(a1, m)
            n1 = m.machine(machine.FLOAT, v.type, ('mul', a0, n0))
            return n1
    # line 144: (fmul x y) => (FLOAT "mul" x (readable y))
    n0 = readable(a1, m)
    n1 = m.machine(machine.FLOAT, v.type, ('mul', a0, n0))
    return n1


def _lower_fdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 144: (fdiv x y) => (FLOAT "div" x (readable y))
    n0 = readable(a1, m)
    n1 = m.machine(machine.FLOAT, v.type, ('div', a0, n0))
    return n1


def _lower_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 147: (feq:bool x y) => (ARITHMETIC "and" (MOVE_BITS:i32 (FLOAT:x "cmp" x y 0)) 1)
        n0 = m.machine(machine.FLOAT, a0.type, ('cmp', a0, a1, 0))
        n1 = m.machine(machine.MOVE_BITS, I32, (n0,))
        n2 = m.machine(machine.ARITHMETIC, v.type, ('and', n1, 1))
        return n2
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (feq:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VFLOAT:
        # line 246: (feq x:vfloat y) => (FLOAT:x "cmp" x (readable y) 0)
        n0 = readable(a1, m)
        n1 = m.machine(machine.FLOAT, a0.type, ('cmp', a0, n0, 0))
        return n1
    return None


def _lower_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 147: (fne:bool x y) => (ARITHMETIC "and" (MOVE_BITS:i32 (FLOAT:x "cmp" x y 4)) 1)
        n0 = m.machine(machine.FLOAT, a0.type, ('cmp', a0, a1, 4))
        n1 = m.machine(machine.MOVE_BITS, I32, (n0,))
        n2 = m.machine(machine.ARITHMETIC, v.type, ('and', n1, 1))
        return n2
    if v.type in _MASK:
        if 'v4' in m.features:
            # line 166: (fne:mask _ _) if has(v4) => (FROM_OPMASK (compared v))
            n0 = compared(v, m)
            n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
            return n1
    if a0.type in _VFLOAT:
        # line 246: (fne x:vfloat y) => (FLOAT:x "cmp" x (readable y) 4)
        n0 = readable(a1, m)
        n1 = m.machine(machine.FLOAT, a0.type, ('cmp', a0, n0, 4))
        return n1
    return None


def _lower_fneg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 151: (fneg:float x) => (BITWISE_CONSTANT "xorps" x [1 << bits(x) - 1])
        n0 = m.machine(machine.BITWISE_CONSTANT, v.type, ('xorps', a0, 1 << a0.type.bits - 1))
        return n0
    return None


def _lower_fabs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 152: (fabs:float x) => (BITWISE_CONSTANT "andps" x [(1 << bits(x) - 1) - 1])
        n0 = m.machine(machine.BITWISE_CONSTANT, v.type, ('andps', a0, (1 << a0.type.bits - 1) - 1))
        return n0
    return None


def _lower_copysign(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        # line 153: (copysign:float x y) => (BITWISE "orps" (fabs x) (BITWISE_CONSTANT "andps" y [1 << bits(x) - 1]))
        n0 = m.make(FABS, a0.type, (a0,))
        n1 = m.machine(machine.BITWISE_CONSTANT, v.type, ('andps', a1, 1 << a0.type.bits - 1))
        n2 = m.machine(machine.BITWISE, v.type, ('orps', n0, n1))
        return n2
    return None


def _lower_sqrt(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        # line 154: (sqrt:f32 x) => (MERGING "sqrtss" x)
        n0 = m.machine(machine.MERGING, v.type, ('sqrtss', a0))
        return n0
    if v.type is F64:
        # line 154: (sqrt:f64 x) => (MERGING "sqrtsd" x)
        n0 = m.machine(machine.MERGING, v.type, ('sqrtsd', a0))
        return n0
    if v.type in _VFLOAT:
        # line 251: (sqrt:vfloat x) => (PACKED "vsqrt" x)
        n0 = m.machine(machine.PACKED, v.type, ('vsqrt', a0))
        return n0
    return None


def _lower_fconvert(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        # line 155: (fconvert:f32 x) => (MERGING "cvtsd2ss" x)
        n0 = m.machine(machine.MERGING, v.type, ('cvtsd2ss', a0))
        return n0
    if v.type is F64:
        # line 155: (fconvert:f64 x) => (MERGING "cvtss2sd" x)
        n0 = m.machine(machine.MERGING, v.type, ('cvtss2sd', a0))
        return n0
    if v.type in _VF64:
        # line 260: (fconvert:vf64 x) => (VECTOR "vcvtps2pd" x)
        n0 = m.machine(machine.VECTOR, v.type, ('vcvtps2pd', a0))
        return n0
    if v.type in _VF32:
        # line 261: (fconvert:vf32 x) => (VECTOR:x "vcvtpd2ps" x)
        n0 = m.machine(machine.VECTOR, a0.type, ('vcvtpd2ps', a0))
        return n0
    return None


def _lower_nearest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        if 'v3' in m.features:
            # line 156: (nearest:f32 x) if has(v3) => (MERGING "roundss" x 8)
            n0 = m.machine(machine.MERGING, v.type, ('roundss', a0, 8))
            return n0
    if v.type is F64:
        if 'v3' in m.features:
            # line 157: (nearest:f64 x) if has(v3) => (MERGING "roundsd" x 8)
            n0 = m.machine(machine.MERGING, v.type, ('roundsd', a0, 8))
            return n0
    if v.type in _VFLOAT:
        # line 252: (nearest:vfloat x) => (PACKED "vround" x 8)
        n0 = m.machine(machine.PACKED, v.type, ('vround', a0, 8))
        return n0
    return None


def _lower_floor(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        if 'v3' in m.features:
            # line 156: (floor:f32 x) if has(v3) => (MERGING "roundss" x 9)
            n0 = m.machine(machine.MERGING, v.type, ('roundss', a0, 9))
            return n0
    if v.type is F64:
        if 'v3' in m.features:
            # line 157: (floor:f64 x) if has(v3) => (MERGING "roundsd" x 9)
            n0 = m.machine(machine.MERGING, v.type, ('roundsd', a0, 9))
            return n0
    if v.type in _VFLOAT:
        # line 252: (floor:vfloat x) => (PACKED "vround" x 9)
        n0 = m.machine(machine.PACKED, v.type, ('vround', a0, 9))
        return n0
    return None


def _lower_ceil(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        if 'v3' in m.features:
            # line 156: (ceil:f32 x) if has(v3) => (MERGING "roundss" x 10)
            n0 = m.machine(machine.MERGING, v.type, ('roundss', a0, 10))
            return n0
    if v.type is F64:
        if 'v3' in m.features:
            # line 157: (ceil:f64 x) if has(v3) => (MERGING "roundsd" x 10)
            n0 = m.machine(machine.MERGING, v.type, ('roundsd', a0, 10))
            return n0
    if v.type in _VFLOAT:
        # line 252: (ceil:vfloat x) => (PACKED "vround" x 10)
        n0 = m.machine(machine.PACKED, v.type, ('vround', a0, 10))
        return n0
    return None


def _lower_ftrunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        if 'v3' in m.features:
            # line 156: (ftrunc:f32 x) if has(v3) => (MERGING "roundss" x 11)
            n0 = m.machine(machine.MERGING, v.type, ('roundss', a0, 11))
            return n0
    if v.type is F64:
        if 'v3' in m.features:
            # line 157: (ftrunc:f64 x) if has(v3) => (MERGING "roundsd" x 11)
            n0 = m.machine(machine.MERGING, v.type, ('roundsd', a0, 11))
            return n0
    if v.type in _VFLOAT:
        # line 252: (ftrunc:vfloat x) => (PACKED "vround" x 11)
        n0 = m.machine(machine.PACKED, v.type, ('vround', a0, 11))
        return n0
    return None


def _lower_sitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _I32_OR_I64:
        # line 158: (sitof x:i32|i64) => (FROM_INTEGER "cvtsi2" [size(x)] x)
        n0 = m.machine(machine.FROM_INTEGER, v.type, ('cvtsi2', a0.type.size, a0))
        return n0
    if v.type in _VF64:
        if a0.type in _VI64:
            if 'v4' in m.features:
                # line 184: (sitof:vf64 x:vi64) if has(v4) => (VECTOR "vcvtqq2pd" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvtqq2pd', a0))
                return n0
    if v.type in _VF32:
        if a0.type in _VI64:
            if 'v4' in m.features:
                # line 185: (sitof:vf32 x:vi64) if has(v4) => (VECTOR:x "vcvtqq2ps" x)
                n0 = m.machine(machine.VECTOR, a0.type, ('vcvtqq2ps', a0))
                return n0
        if a0.type in _VI32:
            # line 257: (sitof:vf32 x:vi32) => (VECTOR "vcvtdq2ps" x)
            n0 = m.machine(machine.VECTOR, v.type, ('vcvtdq2ps', a0))
            return n0
    if v.type in _VF64:
        if a0.type in _VI32:
            # line 257: (sitof:vf64 x:vi32) => (VECTOR "vcvtdq2pd" x)
            n0 = m.machine(machine.VECTOR, v.type, ('vcvtdq2pd', a0))
            return n0
    return None


def _lower_uitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I64:
        if 'v4' in m.features:
            # line 159: (uitof x:i64) if has(v4) => (FROM_INTEGER "cvtusi2" 8 x)
            n0 = m.machine(machine.FROM_INTEGER, v.type, ('cvtusi2', 8, a0))
            return n0
    if v.type in _VF64:
        if a0.type in _VI64:
            if 'v4' in m.features:
                # line 184: (uitof:vf64 x:vi64) if has(v4) => (VECTOR "vcvtuqq2pd" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvtuqq2pd', a0))
                return n0
    if v.type in _VF32:
        if a0.type in _VI64:
            if 'v4' in m.features:
                # line 185: (uitof:vf32 x:vi64) if has(v4) => (VECTOR:x "vcvtuqq2ps" x)
                n0 = m.machine(machine.VECTOR, a0.type, ('vcvtuqq2ps', a0))
                return n0
        if a0.type in _VI32:
            if 'v4' in m.features:
                # line 186: (uitof:vf32 x:vi32) if has(v4) => (VECTOR "vcvtudq2ps" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvtudq2ps', a0))
                return n0
    if v.type in _VF64:
        if a0.type in _VI32:
            if 'v4' in m.features:
                # line 186: (uitof:vf64 x:vi32) if has(v4) => (VECTOR "vcvtudq2pd" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvtudq2pd', a0))
                return n0
    if v.type in _VF32:
        if a0.type in _VI32:
            # line 258: (uitof:vf32 x:vi32) => (fadd (fmul (sitof:v (lshr x 16)) 65536.0) (sitof:v (and x 0xFFFF)))
            n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, 16)))
            n1 = m.make(SITOF, v.type, (n0,))
            n2 = m.make(FMUL, v.type, (n1, m.const(v.type, 65536.0)))
            n3 = m.make(AND, a0.type, (a0, m.const(a0.type, 65535)))
            n4 = m.make(SITOF, v.type, (n3,))
            n5 = m.make(FADD, v.type, (n2, n4))
            return n5
    return None


def _lower_ftosi(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        if a0.type is F32:
            # line 160: (ftosi:i32|i64 x:f32) => (TO_INTEGER "cvttss2si" x)
            n0 = m.machine(machine.TO_INTEGER, v.type, ('cvttss2si', a0))
            return n0
        if a0.type is F64:
            # line 160: (ftosi:i32|i64 x:f64) => (TO_INTEGER "cvttsd2si" x)
            n0 = m.machine(machine.TO_INTEGER, v.type, ('cvttsd2si', a0))
            return n0
    if v.type in _VI64:
        if a0.type in _VF32:
            if 'v4' in m.features:
                # line 187: (ftosi:vi64 x:vf32) if has(v4) => (VECTOR "vcvttps2qq" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvttps2qq', a0))
                return n0
        if a0.type in _VF64:
            if 'v4' in m.features:
                # line 187: (ftosi:vi64 x:vf64) if has(v4) => (VECTOR "vcvttpd2qq" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvttpd2qq', a0))
                return n0
    if v.type in _VI32:
        if a0.type in _VF32:
            # line 259: (ftosi:vi32 x:vf32) => (VECTOR:x "vcvttps2dq" x)
            n0 = m.machine(machine.VECTOR, a0.type, ('vcvttps2dq', a0))
            return n0
        if a0.type in _VF64:
            # line 259: (ftosi:vi32 x:vf64) => (VECTOR:x "vcvttpd2dq" x)
            n0 = m.machine(machine.VECTOR, a0.type, ('vcvttpd2dq', a0))
            return n0
    return None


def _lower_ftosi_or_lowest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I64:
        if a0.type is F64:
            # line 161: (ftosi_or_lowest:i64 x:f64) => (TO_INTEGER "cvttsd2si" x)
            n0 = m.machine(machine.TO_INTEGER, v.type, ('cvttsd2si', a0))
            return n0
    if v.type in _VI64:
        if a0.type in _VF64:
            if 'v4' in m.features:
                # line 188: (ftosi_or_lowest:vi64 x:vf64) if has(v4) => (VECTOR "vcvttpd2qq" x)
                n0 = m.machine(machine.VECTOR, v.type, ('vcvttpd2qq', a0))
                return n0
    return None


def _lower_to_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 162: (to_bits x:int|float) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    if a0.type in _VECTOR:
        # line 262: (to_bits x:vector) => x
        return a0
    return None


def _lower_from_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 162: (from_bits x:int|float) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    if a0.type in _VECTOR:
        # line 262: (from_bits x:vector) => x
        return a0
    return None


def _lower_remask(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if 'v4' in m.features:
        # line 167: (remask m) if has(v4) => (FROM_OPMASK (opmask v))
        n0 = opmask(v, m)
        n1 = m.machine(machine.FROM_OPMASK, v.type, (n0,))
        return n1
    if v.type.bits > a0.type.bits:
        # line 255: (remask m) if bits(v) > bits(m) => (EXTEND "vpmovsx" [bits(m)] m)
        n0 = m.machine(machine.EXTEND, v.type, ('vpmovsx', a0.type.bits, a0))
        return n0
    if a0.type in _VECTOR:
        # line 256: (remask x:vector) => (NARROW:x [bits(v)] x)
        n0 = m.machine(machine.NARROW, a0.type, (v.type.bits, a0))
        return n0
    return None


def _lower_smin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI64:
        if 'v4' in m.features:
            # line 176: (smin:vi64 x y) if has(v4) => (PACKED "vpmins" x (readable y))
            n0 = readable(a1, m)
            n1 = m.machine(machine.PACKED, v.type, ('vpmins', a0, n0))
            return n1
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 218: (smin:vi8|vi16|vi32 x y) => (PACKED "vpmins" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpmins', a0, n0))
        return n1
    return None


def _lower_smax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI64:
        if 'v4' in m.features:
            # line 176: (smax:vi64 x y) if has(v4) => (PACKED "vpmaxs" x (readable y))
            n0 = readable(a1, m)
            n1 = m.machine(machine.PACKED, v.type, ('vpmaxs', a0, n0))
            return n1
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 218: (smax:vi8|vi16|vi32 x y) => (PACKED "vpmaxs" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpmaxs', a0, n0))
        return n1
    return None


def _lower_umin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI64:
        if 'v4' in m.features:
            # line 176: (umin:vi64 x y) if has(v4) => (PACKED "vpminu" x (readable y))
            n0 = readable(a1, m)
            n1 = m.machine(machine.PACKED, v.type, ('vpminu', a0, n0))
            return n1
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 218: (umin:vi8|vi16|vi32 x y) => (PACKED "vpminu" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpminu', a0, n0))
        return n1
    return None


def _lower_umax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI64:
        if 'v4' in m.features:
            # line 176: (umax:vi64 x y) if has(v4) => (PACKED "vpmaxu" x (readable y))
            n0 = readable(a1, m)
            n1 = m.machine(machine.PACKED, v.type, ('vpmaxu', a0, n0))
            return n1
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 218: (umax:vi8|vi16|vi32 x y) => (PACKED "vpmaxu" x (readable y))
        n0 = readable(a1, m)
        n1 = m.machine(machine.PACKED, v.type, ('vpmaxu', a0, n0))
        return n1
    return None


def _lower_abs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _VI64:
        if 'v4' in m.features:
            # line 177: (abs:vi64 x) if has(v4) => (PACKED "vpabs" x)
            n0 = m.machine(machine.PACKED, v.type, ('vpabs', a0))
            return n0
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 219: (abs:vi8|vi16|vi32 x) => (PACKED "vpabs" x)
        n0 = m.machine(machine.PACKED, v.type, ('vpabs', a0))
        return n0
    return None


def _lower_compress(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI32_OR_VI64_OR_VFLOAT:
        if 'v4' in m.features and v.type.size >= 16:
            # line 178: (compress:vi32|vi64|vfloat x m) if has(v4) and size(v) >= 16 => (COMPRESS x (opmask m))
            n0 = opmask(a1, m)
            n1 = m.machine(machine.COMPRESS, v.type, (a0, n0))
            return n1
    return None


def _lower_count(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if 'v4' in m.features:
        # line 179: (count m) if has(v4) => (COUNT_SET [bits(m)] [lanes(m)] (opmask m))
        n0 = opmask(a0, m)
        n1 = m.machine(machine.COUNT_SET, v.type, (a0.type.bits, a0.type.lanes, n0))
        return n1
    return None


def _lower_shuffle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI16:
        if 'v4' in m.features and v.type.size >= 16:
            # line 180: (shuffle:vi16 x y) if has(v4) and size(v) >= 16 => (PERMUTE x y [places(v)]:vi16)
            n0 = m.machine(machine.PERMUTE, v.type, (a0, a1, m.const(vector_of(I16, v.type.lanes), v.aux)))
            return n0
    if v.type in _VI32:
        if 'v4' in m.features and v.type.size >= 16:
            # line 180: (shuffle:vi32 x y) if has(v4) and size(v) >= 16 => (PERMUTE x y [places(v)]:vi32)
            n0 = m.machine(machine.PERMUTE, v.type, (a0, a1, m.const(vector_of(I32, v.type.lanes), v.aux)))
            return n0
    if v.type in _VI64:
        if 'v4' in m.features and v.type.size >= 16:
            # line 180: (shuffle:vi64 x y) if has(v4) and size(v) >= 16 => (PERMUTE x y [places(v)]:vi64)
            n0 = m.machine(machine.PERMUTE, v.type, (a0, a1, m.const(vector_of(I64, v.type.lanes), v.aux)))
            return n0
    if v.type in _VF32:
        if 'v4' in m.features and v.type.size >= 16:
            # line 180: (shuffle:vf32 x y) if has(v4) and size(v) >= 16 => (PERMUTE x y [places(v)]:vi32)
            n0 = m.machine(machine.PERMUTE, v.type, (a0, a1, m.const(vector_of(I32, v.type.lanes), v.aux)))
            return n0
    if v.type in _VF64:
        if 'v4' in m.features and v.type.size >= 16:
            # line 180: (shuffle:vf64 x y) if has(v4) and size(v) >= 16 => (PERMUTE x y [places(v)]:vi64)
            n0 = m.machine(machine.PERMUTE, v.type, (a0, a1, m.const(vector_of(I64, v.type.lanes), v.aux)))
            return n0
    if v.type in _VI8:
        if 'v4' in m.features and v.type.size > 16:
            # line 182: (shuffle:vi8 x y) if has(v4) and size(v) > 16 => (PERMUTE_BYTES x y [places(v)])
            n0 = m.machine(machine.PERMUTE_BYTES, v.type, (a0, a1, v.aux))
            return n0
    if v.type.bits >= 32 and v.type.size == 32:
        # line 266: (shuffle x y) if bits(v) >= 32 and size(v) == 32 => (PERMUTE_AND_BLEND x y [places(v)])
        n0 = m.machine(machine.PERMUTE_AND_BLEND, v.type, (a0, a1, v.aux))
        return n0
    # line 267: (shuffle x y) => (SHUFFLE_BYTES x y [places(v)])
    n0 = m.machine(machine.SHUFFLE_BYTES, v.type, (a0, a1, v.aux))
    return n0


def _lower_splat(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _MASK:
        # line 263: (splat:mask c) => (VECTOR "vpbroadcastb" (MOVE_BITS:f32 (neg:i32 (zext:i32 c))))
        n0 = m.make(ZEXT, I32, (a0,))
        n1 = m.make(NEG, I32, (n0,))
        n2 = m.machine(machine.MOVE_BITS, F32, (n1,))
        n3 = m.machine(machine.VECTOR, v.type, ('vpbroadcastb', n2))
        return n3
    # line 264: (splat x) => (SPLAT (exactly x))
    n0 = exactly(a0, m)
    n1 = m.machine(machine.SPLAT, v.type, (n0,))
    return n1


def _lower_iota(v: Value, m: Any) -> Any:
    # line 265: (iota) => (IOTA)
    n0 = m.machine(machine.IOTA, v.type, ())
    return n0


def _lower_join(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _INT:
        # line 268: (join x:int y) => (JOIN (MOVE_BITS:f64 x) (MOVE_BITS:f64 y))
        n0 = m.machine(machine.MOVE_BITS, F64, (a0,))
        n1 = m.machine(machine.MOVE_BITS, F64, (a1,))
        n2 = m.machine(machine.JOIN, v.type, (n0, n1))
        return n2
    # line 269: (join x y) => (JOIN x y)
    n0 = m.machine(machine.JOIN, v.type, (a0, a1))
    return n0


def _lower_low(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 270: (low:int x) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    # line 271: (low x) => (COPY x)
    n0 = m.machine(machine.COPY, v.type, (a0,))
    return n0


def _lower_high(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 272: (high:int x) => (MOVE_BITS (UPPER_HALF:x x))
        n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
        n1 = m.machine(machine.MOVE_BITS, v.type, (n0,))
        return n1
    # line 273: (high x) => (UPPER_HALF:x x)
    n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
    return n0


LOWER_RULES: dict[Op, Matcher] = {
    LOAD: _lower_load,
    LOAD_IF: _lower_load_if,
    STORE: _lower_store,
    STORE_IF: _lower_store_if,
    ATOMIC_LOAD: _lower_atomic_load,
    ATOMIC_STORE: _lower_atomic_store,
    ATOMIC_ADD: _lower_atomic_add,
    COMPARE_EXCHANGE: _lower_compare_exchange,
    FENCE: _lower_fence,
    PREFETCH: _lower_prefetch,
    ADD: _lower_add,
    MUL: _lower_mul,
    AND: _lower_and,
    SUB: _lower_sub,
    OR: _lower_or,
    XOR: _lower_xor,
    NEG: _lower_neg,
    NOT: _lower_not,
    POPCOUNT: _lower_popcount,
    CLZ: _lower_clz,
    CTZ: _lower_ctz,
    SHL: _lower_shl,
    LSHR: _lower_lshr,
    ASHR: _lower_ashr,
    SDIV: _lower_sdiv,
    UDIV: _lower_udiv,
    SREM: _lower_srem,
    UREM: _lower_urem,
    SMULH: _lower_smulh,
    UMULH: _lower_umulh,
    EQ: _lower_eq,
    NE: _lower_ne,
    LT: _lower_lt,
    LE: _lower_le,
    ULT: _lower_ult,
    ULE: _lower_ule,
    FLT: _lower_flt,
    FLE: _lower_fle,
    ADD_OVERFLOWS: _lower_add_overflows,
    SUB_OVERFLOWS: _lower_sub_overflows,
    MUL_OVERFLOWS: _lower_mul_overflows,
    ALL: _lower_all,
    SELECT: _lower_select,
    ZEXT: _lower_zext,
    TRUNC: _lower_trunc,
    SEXT: _lower_sext,
    CHECKED_ADD: _lower_checked_add,
    CHECKED_SUB: _lower_checked_sub,
    CHECKED_MUL: _lower_checked_mul,
    INDEX: _lower_index,
    FADD: _lower_fadd,
    FSUB: _lower_fsub,
    FMA: _lower_fma,
    FMUL: _lower_fmul,
    FDIV: _lower_fdiv,
    FEQ: _lower_feq,
    FNE: _lower_fne,
    FNEG: _lower_fneg,
    FABS: _lower_fabs,
    COPYSIGN: _lower_copysign,
    SQRT: _lower_sqrt,
    FCONVERT: _lower_fconvert,
    NEAREST: _lower_nearest,
    FLOOR: _lower_floor,
    CEIL: _lower_ceil,
    FTRUNC: _lower_ftrunc,
    SITOF: _lower_sitof,
    UITOF: _lower_uitof,
    FTOSI: _lower_ftosi,
    FTOSI_OR_LOWEST: _lower_ftosi_or_lowest,
    TO_BITS: _lower_to_bits,
    FROM_BITS: _lower_from_bits,
    REMASK: _lower_remask,
    SMIN: _lower_smin,
    SMAX: _lower_smax,
    UMIN: _lower_umin,
    UMAX: _lower_umax,
    ABS: _lower_abs,
    COMPRESS: _lower_compress,
    COUNT: _lower_count,
    SHUFFLE: _lower_shuffle,
    SPLAT: _lower_splat,
    IOTA: _lower_iota,
    JOIN: _lower_join,
    LOW: _lower_low,
    HIGH: _lower_high,
}


def lower(v: Value, m: Any) -> Any:
    matcher = LOWER_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    return None
