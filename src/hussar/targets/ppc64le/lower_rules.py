"""Generated from lower.rules by `python -m hussar.rewrite.generate`. Do not edit."""

from typing import Any

from hussar.ir.function import Value
from hussar.ir.ops import ABS, ADD, ADD_SAT, ALL, AND, ASHR, ATOMIC_ADD, ATOMIC_LOAD, ATOMIC_STORE, CEIL, CHECKED_ADD, CHECKED_MUL, CHECKED_SUB, CLZ, COMPARE_EXCHANGE, CONST, COPYSIGN, CTZ, EQ, FABS, FADD, FCONVERT, FDIV, FENCE, FEQ, FLE, FLOOR, FLT, FMA, FMUL, FNE, FNEG, FROM_BITS, FSUB, FTOSI, FTRUNC, HIGH, INDEX, IOTA, LE, LOAD, LOW, LSHR, LT, MUL, NE, NEAREST, NEG, NOT, OR, Op, POPCOUNT, PREFETCH, REMASK, SDIV, SELECT, SEXT, SHL, SITOF, SMAX, SMIN, SMULH, SPLAT, SQRT, SREM, STORE, SUB, TO_BITS, TRUNC, UDIV, UITOF, ULE, ULT, UMAX, UMIN, UMULH, UREM, XOR, ZEXT
from hussar.ir.types import BOOL, F32, F64, I16, I32, I64, I8, condition_of, vector_of
from hussar.rewrite.arithmetic import fits, is_power_of_two, is_run
from hussar.rewrite.maker import Matcher, named_types
from hussar.targets.ppc64le import ops as machine

_NARROW = named_types('i8 i16')
_VECTOR = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8 f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8 m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_INT = named_types('i8 i16 i32 i64')
_I16_OR_I32 = named_types('i16 i32')
_I32_OR_I64 = named_types('i32 i64')
_INT_OR_BOOL = named_types('i8 i16 i32 i64 bool')
_FLOAT = named_types('f32 f64')
_INT_OR_FLOAT = named_types('i8 i16 i32 i64 f32 f64')
_VINT = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16 i64x2 i64x4 i64x8')
_MASK = named_types('m8x2 m8x4 m8x8 m8x16 m8x32 m8x64 m16x2 m16x4 m16x8 m16x16 m16x32 m32x2 m32x4 m32x8 m32x16 m64x2 m64x4 m64x8')
_VI8_OR_VI16_OR_VI32 = named_types('i8x2 i8x4 i8x8 i8x16 i8x32 i8x64 i16x2 i16x4 i16x8 i16x16 i16x32 i32x2 i32x4 i32x8 i32x16')
_VI16 = named_types('i16x2 i16x4 i16x8 i16x16 i16x32')
_VI32 = named_types('i32x2 i32x4 i32x8 i32x16')
_VFLOAT = named_types('f32x2 f32x4 f32x8 f32x16 f64x2 f64x4 f64x8')
_VF32 = named_types('f32x2 f32x4 f32x8 f32x16')
_VF64 = named_types('f64x2 f64x4 f64x8')
_VI64 = named_types('i64x2 i64x4 i64x8')


def _address_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if fits(a1.aux, 16):
            # line 5: (add b $c) if fits(c, 16) => (BASED b [c])
            n0 = m.machine(machine.BASED, v.type, (a0, a1.aux))
            return n0
    # line 6: (add b i) => (INDEXED b i 0 0)
    n0 = m.machine(machine.INDEXED, v.type, (a0, a1, 0, 0))
    return n0


ADDRESS_RULES: dict[Op, Matcher] = {
    ADD: _address_add,
}


def address(v: Value, m: Any) -> Any:
    matcher = ADDRESS_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 7: b => (BASED b 0)
    n0 = m.machine(machine.BASED, v.type, (v, 0))
    return n0


def _indexed_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 12: (add b i) => (INDEXED b i 0 0)
    n0 = m.machine(machine.INDEXED, v.type, (a0, a1, 0, 0))
    return n0


INDEXED_RULES: dict[Op, Matcher] = {
    ADD: _indexed_add,
}


def indexed(v: Value, m: Any) -> Any:
    matcher = INDEXED_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 13: b => (BASED b 0)
    n0 = m.machine(machine.BASED, v.type, (v, 0))
    return n0


def _signed_const(v: Value, m: Any) -> Any:
    if fits(v.aux, 16):
        # line 17: $c if fits(c, 16) => [c]
        return v.aux
    return None


SIGNED_RULES: dict[Op, Matcher] = {
    CONST: _signed_const,
}


def signed(v: Value, m: Any) -> Any:
    matcher = SIGNED_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 18: x => x
    return v


def _natural_const(v: Value, m: Any) -> Any:
    if 0 <= v.aux < 1 << 16:
        # line 22: $c if 0 <= c < 1 << 16 => [c]
        return v.aux
    return None


NATURAL_RULES: dict[Op, Matcher] = {
    CONST: _natural_const,
}


def natural(v: Value, m: Any) -> Any:
    matcher = NATURAL_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 23: x => x
    return v


def _choice_const(v: Value, m: Any) -> Any:
    if v.aux == 0:
        # line 27: $c if c == 0 => 0
        return 0
    return None


CHOICE_RULES: dict[Op, Matcher] = {
    CONST: _choice_const,
}


def choice(v: Value, m: Any) -> Any:
    matcher = CHOICE_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 28: x => x
    return v


def _condition_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 32: (not c) => (OPPOSITE (condition c))
    n0 = condition(a0, m)
    n1 = m.machine(machine.OPPOSITE, v.type, (n0,))
    return n1


def _condition_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 33: (eq x:narrow $c) => (condition (eq (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(EQ, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = condition(n1, m)
            return n2
        # line 37: (eq x:narrow y) => (condition (eq (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(EQ, condition_of(I32), (n0, n1))
        n3 = condition(n2, m)
        return n3
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if 0 < a01.aux < 1 << 16 or is_run((a01.aux & (1 << a01.type.bits) - 1)):
                        # line 38: (eq (and x $c) 0) if 0 < c < 1 << 16 or is_run(unsigned(c)) => (TEST x [unsigned(c)] "eq")
                        n0 = m.machine(machine.TEST, v.type, (a00, (a01.aux & (1 << a01.type.bits) - 1), 'eq'))
                        return n0
        if a0.type is I64:
            a00, a01 = a0.args
            if a1.op is CONST:
                if a1.aux == 0:
                    if m.once(a0):
                        # line 39: (eq t=(and:i64 x y) 0) if once(t) => (TEST x y "eq")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01, 'eq'))
                        return n0
    # line 42: (eq x y) => (COMPARE:x "cmp" x (signed y) "eq")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'eq'))
    return n1


def _condition_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 33: (ne x:narrow $c) => (condition (ne (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(NE, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = condition(n1, m)
            return n2
        # line 37: (ne x:narrow y) => (condition (ne (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(NE, condition_of(I32), (n0, n1))
        n3 = condition(n2, m)
        return n3
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a1.aux == 0:
                    if 0 < a01.aux < 1 << 16 or is_run((a01.aux & (1 << a01.type.bits) - 1)):
                        # line 38: (ne (and x $c) 0) if 0 < c < 1 << 16 or is_run(unsigned(c)) => (TEST x [unsigned(c)] "ne")
                        n0 = m.machine(machine.TEST, v.type, (a00, (a01.aux & (1 << a01.type.bits) - 1), 'ne'))
                        return n0
        if a0.type is I64:
            a00, a01 = a0.args
            if a1.op is CONST:
                if a1.aux == 0:
                    if m.once(a0):
                        # line 39: (ne t=(and:i64 x y) 0) if once(t) => (TEST x y "ne")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01, 'ne'))
                        return n0
    # line 42: (ne x y) => (COMPARE:x "cmp" x (signed y) "ne")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'ne'))
    return n1


def _condition_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 33: (ult x:narrow $c) => (condition (ult (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(ULT, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = condition(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 35: (ult $c x:narrow) => (condition (ult [unsigned(c)]:i32 (zext:i32 x)))
            n0 = m.make(ZEXT, I32, (a1,))
            n1 = m.make(ULT, condition_of(I32), (m.const(I32, (a0.aux & (1 << a0.type.bits) - 1)), n0))
            n2 = condition(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 37: (ult x:narrow y) => (condition (ult (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULT, condition_of(I32), (n0, n1))
        n3 = condition(n2, m)
        return n3
    if a0.op is CONST:
        # line 41: (ult $c x) => (COMPARE:x "cmpl" x (natural c) "gt")
        n0 = natural(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmpl', a1, n0, 'gt'))
        return n1
    # line 43: (ult x y) => (COMPARE:x "cmpl" x (natural y) "lt")
    n0 = natural(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmpl', a0, n0, 'lt'))
    return n1


def _condition_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 33: (ule x:narrow $c) => (condition (ule (zext:i32 x) [unsigned(c)]))
            n0 = m.make(ZEXT, I32, (a0,))
            n1 = m.make(ULE, condition_of(I32), (n0, m.const(I32, (a1.aux & (1 << a1.type.bits) - 1))))
            n2 = condition(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 35: (ule $c x:narrow) => (condition (ule [unsigned(c)]:i32 (zext:i32 x)))
            n0 = m.make(ZEXT, I32, (a1,))
            n1 = m.make(ULE, condition_of(I32), (m.const(I32, (a0.aux & (1 << a0.type.bits) - 1)), n0))
            n2 = condition(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 37: (ule x:narrow y) => (condition (ule (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(ULE, condition_of(I32), (n0, n1))
        n3 = condition(n2, m)
        return n3
    if a0.op is CONST:
        # line 41: (ule $c x) => (COMPARE:x "cmpl" x (natural c) "ge")
        n0 = natural(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmpl', a1, n0, 'ge'))
        return n1
    # line 43: (ule x y) => (COMPARE:x "cmpl" x (natural y) "le")
    n0 = natural(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmpl', a0, n0, 'le'))
    return n1


def _condition_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 34: (lt x:narrow $c) => (condition (lt (sext:i32 x) [c]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(LT, condition_of(I32), (n0, m.const(I32, a1.aux)))
            n2 = condition(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 36: (lt $c x:narrow) => (condition (lt [c]:i32 (sext:i32 x)))
            n0 = m.make(SEXT, I32, (a1,))
            n1 = m.make(LT, condition_of(I32), (m.const(I32, a0.aux), n0))
            n2 = condition(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 37: (lt x:narrow y) => (condition (lt (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LT, condition_of(I32), (n0, n1))
        n3 = condition(n2, m)
        return n3
    if a0.op is AND:
        if a0.type is I64:
            a00, a01 = a0.args
            if a1.op is CONST:
                if a1.aux == 0:
                    if m.once(a0):
                        # line 39: (lt t=(and:i64 x y) 0) if once(t) => (TEST x y "lt")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01, 'lt'))
                        return n0
    if a0.op is CONST:
        # line 40: (lt $c x) => (COMPARE:x "cmp" x (signed c) "gt")
        n0 = signed(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmp', a1, n0, 'gt'))
        return n1
    # line 42: (lt x y) => (COMPARE:x "cmp" x (signed y) "lt")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'lt'))
    return n1


def _condition_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.type in _NARROW:
        if a1.op is CONST:
            # line 34: (le x:narrow $c) => (condition (le (sext:i32 x) [c]))
            n0 = m.make(SEXT, I32, (a0,))
            n1 = m.make(LE, condition_of(I32), (n0, m.const(I32, a1.aux)))
            n2 = condition(n1, m)
            return n2
    if a0.op is CONST:
        if a1.type in _NARROW:
            # line 36: (le $c x:narrow) => (condition (le [c]:i32 (sext:i32 x)))
            n0 = m.make(SEXT, I32, (a1,))
            n1 = m.make(LE, condition_of(I32), (m.const(I32, a0.aux), n0))
            n2 = condition(n1, m)
            return n2
    if a0.type in _NARROW:
        # line 37: (le x:narrow y) => (condition (le (sext:i32 x) (sext:i32 y)))
        n0 = m.make(SEXT, I32, (a0,))
        n1 = m.make(SEXT, I32, (a1,))
        n2 = m.make(LE, condition_of(I32), (n0, n1))
        n3 = condition(n2, m)
        return n3
    if a0.op is AND:
        if a0.type is I64:
            a00, a01 = a0.args
            if a1.op is CONST:
                if a1.aux == 0:
                    if m.once(a0):
                        # line 39: (le t=(and:i64 x y) 0) if once(t) => (TEST x y "le")
                        n0 = m.machine(machine.TEST, v.type, (a00, a01, 'le'))
                        return n0
    if a0.op is CONST:
        # line 40: (le $c x) => (COMPARE:x "cmp" x (signed c) "ge")
        n0 = signed(a0, m)
        n1 = m.machine(machine.COMPARE, a1.type, ('cmp', a1, n0, 'ge'))
        return n1
    # line 42: (le x y) => (COMPARE:x "cmp" x (signed y) "le")
    n0 = signed(a1, m)
    n1 = m.machine(machine.COMPARE, a0.type, ('cmp', a0, n0, 'le'))
    return n1


def _condition_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 44: (feq x y) => (COMPARE_FLOATS:x x y "eq")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'eq'))
    return n0


def _condition_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 44: (fne x y) => (COMPARE_FLOATS:x x y "ne")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'ne'))
    return n0


def _condition_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 44: (flt x y) => (COMPARE_FLOATS:x x y "lt")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'lt'))
    return n0


def _condition_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 44: (fle x y) => (COMPARE_FLOATS:x x y "le")
    n0 = m.machine(machine.COMPARE_FLOATS, a0.type, (a0, a1, 'le'))
    return n0


def _condition_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 45: (all m) => (ALL_LANES:m m)
    n0 = m.machine(machine.ALL_LANES, a0.type, (a0,))
    return n0


def _condition_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if m.once(v):
        # line 46: (and x y) if once(v) => (TEST x y "ne")
        n0 = m.machine(machine.TEST, v.type, (a0, a1, 'ne'))
        return n0
    return None


CONDITION_RULES: dict[Op, Matcher] = {
    NOT: _condition_not,
    EQ: _condition_eq,
    NE: _condition_ne,
    ULT: _condition_ult,
    ULE: _condition_ule,
    LT: _condition_lt,
    LE: _condition_le,
    FEQ: _condition_feq,
    FNE: _condition_fne,
    FLT: _condition_flt,
    FLE: _condition_fle,
    ALL: _condition_all,
    AND: _condition_and,
}


def condition(v: Value, m: Any) -> Any:
    matcher = CONDITION_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    # line 47: c => (COMPARE:i64 "cmp" c 0 "ne")
    n0 = m.machine(machine.COMPARE, I64, ('cmp', v, 0, 'ne'))
    return n0


def _lower_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _VECTOR:
        if v.type.size == 8 or (v.type.size == 16 and (not 'power9' in m.features)):
            # line 53: (load:vector a) if size(v) == 8 or size(v) == 16 and not has(power9) => (LOAD (indexed a))
            n0 = indexed(a0, m)
            n1 = m.machine(machine.LOAD, v.type, (n0,))
            return n1
    # line 54: (load a) => (LOAD (address a))
    n0 = address(a0, m)
    n1 = m.machine(machine.LOAD, v.type, (n0,))
    return n1


def _lower_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.op is LOAD:
            a00 = a0.args[0]
            if m.foldable(a0):
                # line 55: (zext:int l=(load a)) if foldable(l) => (LOAD:l (address a))
                n0 = address(a00, m)
                n1 = m.machine(machine.LOAD, a0.type, (n0,))
                return n1
    if a0.type is BOOL:
        # line 107: (zext x:bool) => x
        return a0
    if v.type in _INT:
        # line 109: (zext:int x) => (ROTATE x 0 [(1 << bits(x)) - 1])
        n0 = m.machine(machine.ROTATE, v.type, (a0, 0, (1 << a0.type.bits) - 1))
        return n0
    if a0.type in _VINT:
        # line 159: (zext x:vint) => (WIDEN 0 [bits(x)] x)
        n0 = m.machine(machine.WIDEN, v.type, (0, a0.type.bits, a0))
        return n0
    return None


def _lower_sext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        if a0.op is LOAD:
            if a0.type in _I16_OR_I32:
                a00 = a0.args[0]
                if m.foldable(a0):
                    # line 56: (sext:int l=(load:i16|i32 a)) if foldable(l) => (SIGNED_LOAD:l (address a))
                    n0 = address(a00, m)
                    n1 = m.machine(machine.SIGNED_LOAD, a0.type, (n0,))
                    return n1
    if a0.type is I8:
        # line 110: (sext x:i8) => (PLAIN "extsb" x)
        n0 = m.machine(machine.PLAIN, v.type, ('extsb', a0))
        return n0
    if a0.type is I16:
        # line 110: (sext x:i16) => (PLAIN "extsh" x)
        n0 = m.machine(machine.PLAIN, v.type, ('extsh', a0))
        return n0
    if a0.type is I32:
        # line 110: (sext x:i32) => (PLAIN "extsw" x)
        n0 = m.machine(machine.PLAIN, v.type, ('extsw', a0))
        return n0
    if a0.type in _VINT:
        # line 159: (sext x:vint) => (WIDEN 1 [bits(x)] x)
        n0 = m.machine(machine.WIDEN, v.type, (1, a0.type.bits, a0))
        return n0
    return None


def _lower_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.type in _VECTOR:
        if a1.type.size == 8 or (a1.type.size == 16 and (not 'power9' in m.features)):
            # line 57: (store a x:vector) if size(x) == 8 or size(x) == 16 and not has(power9) => (STORE:x (indexed a) x)
            n0 = indexed(a0, m)
            n1 = m.machine(machine.STORE, a1.type, (n0, a1))
            return n1
    # line 58: (store a x) => (STORE:x (address a) x)
    n0 = address(a0, m)
    n1 = m.machine(machine.STORE, a1.type, (n0, a1))
    return n1


def _lower_atomic_load(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 59: (atomic_load a) => (ATOMIC_LOAD a)
    n0 = m.machine(machine.ATOMIC_LOAD, v.type, (a0,))
    return n0


def _lower_atomic_store(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 60: (atomic_store a x) => (ATOMIC_STORE:x a x)
    n0 = m.machine(machine.ATOMIC_STORE, a1.type, (a0, a1))
    return n0


def _lower_atomic_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 61: (atomic_add a x) => (ATOMIC_ADD a x)
    n0 = m.machine(machine.ATOMIC_ADD, v.type, (a0, a1))
    return n0


def _lower_compare_exchange(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    # line 62: (compare_exchange a x y) => (COMPARE_EXCHANGE a x y)
    n0 = m.machine(machine.COMPARE_EXCHANGE, v.type, (a0, a1, a2))
    return n0


def _lower_fence(v: Value, m: Any) -> Any:
    # line 63: (fence) => (FENCE)
    n0 = m.machine(machine.FENCE, v.type, ())
    return n0


def _lower_prefetch(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 64: (prefetch a) => (PREFETCH a)
    n0 = m.machine(machine.PREFETCH, v.type, (a0,))
    return n0


def _lower_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a0.op is MUL:
            a00, a01 = a0.args
            if 'power9' in m.features and m.once(a0):
                # line 68: (add:int p=(mul x y) z) if has(power9) and once(p) => (PLAIN "maddld" x y z)
                n0 = m.machine(machine.PLAIN, v.type, ('maddld', a00, a01, a1))
                return n0
        if a1.op is MUL:
            a10, a11 = a1.args
            if 'power9' in m.features and m.once(a1):
                # line 68: (add:int p=(mul x y) z) if has(power9) and once(p) => (PLAIN "maddld" x y z)
                n0 = m.machine(machine.PLAIN, v.type, ('maddld', a10, a11, a0))
                return n0
        if a1.op is CONST:
            if fits(a1.aux, 16):
                # line 69: (add:int x $c) if fits(c, 16) => (PLAIN "addi" x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('addi', a0, a1.aux))
                return n0
            if fits(a1.aux + 32768, 32) and a1.aux & 65535 == 0:
                # line 70: (add:int x $c) if fits(c + 0x8000, 32) and c & 0xFFFF == 0 => (PLAIN "addis" x [c >> 16])
                n0 = m.machine(machine.PLAIN, v.type, ('addis', a0, a1.aux >> 16))
                return n0
        # line 73: (add:int x y) => (PLAIN "add" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('add', a0, a1))
        return n0
    if v.type in _VINT:
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _MASK:
                # line 135: (add:vint x (zext m:mask)) => (PACKED "vsubu?m" x m)
                n0 = m.machine(machine.PACKED, v.type, ('vsubu?m', a0, a10))
                return n0
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type in _MASK:
                # line 135: (add:vint x (zext m:mask)) => (PACKED "vsubu?m" x m)
                n0 = m.machine(machine.PACKED, v.type, ('vsubu?m', a1, a00))
                return n0
        # line 136: (add:vint x y) => (PACKED "vaddu?m" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vaddu?m', a0, a1))
        return n0
    return None


def _lower_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a0.op is CONST:
            if fits(a0.aux, 16):
                # line 71: (sub:int $c x) if fits(c, 16) => (PLAIN "subfic" x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('subfic', a1, a0.aux))
                return n0
        # line 73: (sub:int x y) => (PLAIN "sub" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('sub', a0, a1))
        return n0
    if v.type in _VINT:
        # line 136: (sub:vint x y) => (PACKED "vsubu?m" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vsubu?m', a0, a1))
        return n0
    return None


def _lower_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a1.op is CONST:
            if fits(a1.aux, 16):
                # line 72: (mul:int x $c) if fits(c, 16) => (PLAIN "mulli" x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('mulli', a0, a1.aux))
                return n0
        # line 73: (mul:int x y) => (PLAIN "mulld" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('mulld', a0, a1))
        return n0
    if v.type in _VI16:
        # line 139: (mul:vi16 x y) => (PACKED "vmladduhm" x y [0]:v)
        n0 = m.machine(machine.PACKED, v.type, ('vmladduhm', a0, a1, m.const(v.type, 0)))
        return n0
    if v.type in _VI32:
        # line 140: (mul:vi32 x y) => (PACKED "vmuluwm" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vmuluwm', a0, a1))
        return n0
    return None


def _lower_neg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 74: (neg:int x) => (PLAIN "neg" x)
        n0 = m.machine(machine.PLAIN, v.type, ('neg', a0))
        return n0
    return None


def _lower_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 74: (not:int x) => (PLAIN "not" x)
        n0 = m.machine(machine.PLAIN, v.type, ('not', a0))
        return n0
    if v.type in _VECTOR:
        # line 141: (not:vector x) => (PACKED "xxlnor" x x)
        n0 = m.machine(machine.PACKED, v.type, ('xxlnor', a0, a0))
        return n0
    return None


def _lower_smulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 75: (smulh:i64 x y) => (PLAIN "mulhd" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('mulhd', a0, a1))
        return n0
    return None


def _lower_umulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 75: (umulh:i64 x y) => (PLAIN "mulhdu" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('mulhdu', a0, a1))
        return n0
    return None


def _lower_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 75: (sdiv:i64 x y) => (PLAIN "divd" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('divd', a0, a1))
        return n0
    if v.type is I32:
        # line 76: (sdiv:i32 x y) => (PLAIN "divw" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('divw', a0, a1))
        return n0
    return None


def _lower_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        # line 75: (udiv:i64 x y) => (PLAIN "divdu" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('divdu', a0, a1))
        return n0
    if v.type is I32:
        # line 76: (udiv:i32 x y) => (PLAIN "divwu" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('divwu', a0, a1))
        return n0
    return None


def _lower_srem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if 'power9' in m.features:
            # line 77: (srem:i64 x y) if has(power9) => (PLAIN "modsd" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('modsd', a0, a1))
            return n0
    if v.type is I32:
        if 'power9' in m.features:
            # line 77: (srem:i32 x y) if has(power9) => (PLAIN "modsw" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('modsw', a0, a1))
            return n0
    return None


def _lower_urem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if 'power9' in m.features:
            # line 77: (urem:i64 x y) if has(power9) => (PLAIN "modud" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('modud', a0, a1))
            return n0
    if v.type is I32:
        if 'power9' in m.features:
            # line 77: (urem:i32 x y) if has(power9) => (PLAIN "moduw" x y)
            n0 = m.machine(machine.PLAIN, v.type, ('moduw', a0, a1))
            return n0
    return None


def _lower_popcount(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I32:
        # line 78: (popcount:i32 x) => (PLAIN "popcntw" x)
        n0 = m.machine(machine.PLAIN, v.type, ('popcntw', a0))
        return n0
    if v.type is I64:
        # line 78: (popcount:i64 x) => (PLAIN "popcntd" x)
        n0 = m.machine(machine.PLAIN, v.type, ('popcntd', a0))
        return n0
    return None


def _lower_clz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I32:
        # line 78: (clz:i32 x) => (PLAIN "cntlzw" x)
        n0 = m.machine(machine.PLAIN, v.type, ('cntlzw', a0))
        return n0
    if v.type is I64:
        # line 78: (clz:i64 x) => (PLAIN "cntlzd" x)
        n0 = m.machine(machine.PLAIN, v.type, ('cntlzd', a0))
        return n0
    return None


def _lower_ctz(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is I32:
        if 'power9' in m.features:
            # line 79: (ctz:i32 x) if has(power9) => (PLAIN "cnttzw" x)
            n0 = m.machine(machine.PLAIN, v.type, ('cnttzw', a0))
            return n0
    if v.type is I64:
        if 'power9' in m.features:
            # line 79: (ctz:i64 x) if has(power9) => (PLAIN "cnttzd" x)
            n0 = m.machine(machine.PLAIN, v.type, ('cnttzd', a0))
            return n0
    return None


def _lower_abs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _I32_OR_I64:
        # line 80: (abs:i32|i64 x) => (sub (xor x sign=(ashr x [bits(x) - 1])) sign)
        n0 = m.make(ASHR, a0.type, (a0, m.const(a0.type, a0.type.bits - 1)))
        n1 = m.make(XOR, a0.type, (a0, n0))
        n2 = m.make(SUB, a0.type, (n1, n0))
        return n2
    if v.type in _VINT:
        # line 138: (abs:vint x) => (smax x (neg x))
        n0 = m.make(NEG, a0.type, (a0,))
        n1 = m.make(SMAX, a0.type, (a0, n0))
        return n1
    return None


def _lower_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if 0 < a01.aux < v.type.bits and is_power_of_two(a1.aux + 1) and (0 < a1.aux < 1 << v.type.bits - a01.aux):
                        # line 82: (and:int (lshr x $n) $c) if 0 < n < bits(v) and is_power_of_two(c + 1) and 0 < c < 1 << bits(v) - n => (ROTATE x [64 - n] [c])
                        n0 = m.machine(machine.ROTATE, v.type, (a00, 64 - a01.aux, a1.aux))
                        return n0
        if a1.op is CONST:
            if is_run(a1.aux & (1 << 64) - 1) and (a1.aux < 0 or a1.aux & 1):
                # line 90: (and:int x $c) if is_run(c & (1 << 64) - 1) and (c < 0 or c & 1) => (ROTATE x 0 [c & (1 << 64) - 1])
                n0 = m.machine(machine.ROTATE, v.type, (a0, 0, a1.aux & (1 << 64) - 1))
                return n0
            if is_run(a1.aux) and a1.aux < 1 << 32:
                # line 91: (and:int x $c) if is_run(c) and c < 1 << 32 => (PLAIN "rlwinm" x 0 [c])
                n0 = m.machine(machine.PLAIN, v.type, ('rlwinm', a0, 0, a1.aux))
                return n0
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 16:
                # line 92: (and:int|bool x $c) if 0 <= c < 1 << 16 => (PLAIN "andi." x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('andi.', a0, a1.aux))
                return n0
    if v.type in _INT:
        if a0.op is NOT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 94: (and:int n=(not y) x) if once(n) => (PLAIN "andc" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('andc', a1, a00))
                return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 94: (and:int n=(not y) x) if once(n) => (PLAIN "andc" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('andc', a0, a10))
                return n0
    if v.type in _INT_OR_BOOL:
        # line 95: (and:int|bool x y) => (PLAIN "and" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('and', a0, a1))
        return n0
    if v.type in _VECTOR:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 142: (and:vector (not y) x) => (PACKED "xxlandc" x y)
            n0 = m.machine(machine.PACKED, v.type, ('xxlandc', a1, a00))
            return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            # line 142: (and:vector (not y) x) => (PACKED "xxlandc" x y)
            n0 = m.machine(machine.PACKED, v.type, ('xxlandc', a0, a10))
            return n0
        # line 143: (and:vector x y) => (PACKED "xxland" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xxland', a0, a1))
        return n0
    return None


def _lower_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a0.op is AND:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is CONST:
                    if 0 < a1.aux < 64 and is_power_of_two(a01.aux + 1) and (0 < a01.aux < 1 << 64 - a1.aux):
                        # line 84: (shl:i64 (and x $c) $n) if 0 < n < 64 and is_power_of_two(c + 1) and 0 < c < 1 << 64 - n => (ROTATE x [n] [c << n])
                        n0 = m.machine(machine.ROTATE, v.type, (a00, a1.aux, a01.aux << a1.aux))
                        return n0
        if a0.op is ZEXT:
            a00 = a0.args[0]
            if a00.type is I32:
                if a1.op is CONST:
                    if m.once(a0) and 0 < a1.aux <= 32:
                        # line 85: (shl:i64 z=(zext x:i32) $n) if once(z) and 0 < n <= 32 => (ROTATE x [n] [0xFFFFFFFF << n])
                        n0 = m.machine(machine.ROTATE, v.type, (a00, a1.aux, 4294967295 << a1.aux))
                        return n0
        if a0.op is SEXT:
            a00 = a0.args[0]
            if a00.type is I32:
                if a1.op is CONST:
                    if 'power9' in m.features and m.once(a0) and (0 < a1.aux < 64):
                        # line 86: (shl:i64 s=(sext x:i32) $n) if has(power9) and once(s) and 0 < n < 64 => (PLAIN "extswsli" x [n])
                        n0 = m.machine(machine.PLAIN, v.type, ('extswsli', a00, a1.aux))
                        return n0
    if v.type in _INT:
        if a1.op is CONST:
            # line 96: (shl:int x $n) => (ROTATE x [n & bits(x) - 1] [(1 << 64) - (1 << (n & bits(x) - 1))])
            n0 = m.machine(machine.ROTATE, v.type, (a0, a1.aux & a0.type.bits - 1, (1 << 64) - (1 << (a1.aux & a0.type.bits - 1))))
            return n0
    if v.type is I32:
        # line 99: (shl:i32 x n) => (PLAIN "slw" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PLAIN, v.type, ('slw', a0, n0))
        return n1
    if v.type is I64:
        # line 100: (shl:i64 x n) => (PLAIN "sld" x (and n 63))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 63)))
        n1 = m.machine(machine.PLAIN, v.type, ('sld', a0, n0))
        return n1
    if v.type in _VINT:
        # line 144: (shl:vint x n) => (PACKED "vsl?" x n)
        n0 = m.machine(machine.PACKED, v.type, ('vsl?', a0, a1))
        return n0
    return None


def _lower_or(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I64:
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is LSHR:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a01.aux < 64 and a01.aux + a11.aux == 64:
                                # line 87: (or:i64 (shl x $n) (lshr x $b)) if 0 < n < 64 and n + b == 64 => (ROTATE x [n] [(1 << 64) - 1])
                                n0 = m.machine(machine.ROTATE, v.type, (a00, a01.aux, (1 << 64) - 1))
                                return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a11.aux < 64 and a11.aux + a01.aux == 64:
                                # line 87: (or:i64 (shl x $n) (lshr x $b)) if 0 < n < 64 and n + b == 64 => (ROTATE x [n] [(1 << 64) - 1])
                                n0 = m.machine(machine.ROTATE, v.type, (a00, a11.aux, (1 << 64) - 1))
                                return n0
    if v.type is I32:
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is LSHR:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a01.aux < 32 and a01.aux + a11.aux == 32:
                                # line 88: (or:i32 (shl x $n) (lshr x $b)) if 0 < n < 32 and n + b == 32 => (PLAIN "rlwinm" x [n] 0xFFFFFFFF)
                                n0 = m.machine(machine.PLAIN, v.type, ('rlwinm', a00, a01.aux, 4294967295))
                                return n0
        if a0.op is LSHR:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a10 is a00:
                        if a11.op is CONST:
                            if 0 < a11.aux < 32 and a11.aux + a01.aux == 32:
                                # line 88: (or:i32 (shl x $n) (lshr x $b)) if 0 < n < 32 and n + b == 32 => (PLAIN "rlwinm" x [n] 0xFFFFFFFF)
                                n0 = m.machine(machine.PLAIN, v.type, ('rlwinm', a00, a11.aux, 4294967295))
                                return n0
    if v.type in _INT:
        if a0.op is AND:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is SHL:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if 0 < a11.aux < v.type.bits and a01.aux == (1 << a11.aux) - 1:
                            # line 89: (or:int (and x $c) (shl y $n)) if 0 < n < bits(v) and c == (1 << n) - 1 => (INSERT x y [n])
                            n0 = m.machine(machine.INSERT, v.type, (a00, a10, a11.aux))
                            return n0
        if a0.op is SHL:
            a00, a01 = a0.args
            if a01.op is CONST:
                if a1.op is AND:
                    a10, a11 = a1.args
                    if a11.op is CONST:
                        if 0 < a01.aux < v.type.bits and a11.aux == (1 << a01.aux) - 1:
                            # line 89: (or:int (and x $c) (shl y $n)) if 0 < n < bits(v) and c == (1 << n) - 1 => (INSERT x y [n])
                            n0 = m.machine(machine.INSERT, v.type, (a10, a00, a01.aux))
                            return n0
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 16:
                # line 92: (or:int|bool x $c) if 0 <= c < 1 << 16 => (PLAIN "ori" x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('ori', a0, a1.aux))
                return n0
    if v.type in _INT:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 32 and a1.aux & 65535 == 0:
                # line 93: (or:int x $c) if 0 <= c < 1 << 32 and c & 0xFFFF == 0 => (PLAIN "oris" x [c >> 16])
                n0 = m.machine(machine.PLAIN, v.type, ('oris', a0, a1.aux >> 16))
                return n0
        if a0.op is NOT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 94: (or:int n=(not y) x) if once(n) => (PLAIN "orc" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('orc', a1, a00))
                return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 94: (or:int n=(not y) x) if once(n) => (PLAIN "orc" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('orc', a0, a10))
                return n0
    if v.type in _INT_OR_BOOL:
        # line 95: (or:int|bool x y) => (PLAIN "or" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('or', a0, a1))
        return n0
    if v.type in _VECTOR:
        # line 143: (or:vector x y) => (PACKED "xxlor" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xxlor', a0, a1))
        return n0
    return None


def _lower_xor(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT_OR_BOOL:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 16:
                # line 92: (xor:int|bool x $c) if 0 <= c < 1 << 16 => (PLAIN "xori" x [c])
                n0 = m.machine(machine.PLAIN, v.type, ('xori', a0, a1.aux))
                return n0
    if v.type in _INT:
        if a1.op is CONST:
            if 0 <= a1.aux < 1 << 32 and a1.aux & 65535 == 0:
                # line 93: (xor:int x $c) if 0 <= c < 1 << 32 and c & 0xFFFF == 0 => (PLAIN "xoris" x [c >> 16])
                n0 = m.machine(machine.PLAIN, v.type, ('xoris', a0, a1.aux >> 16))
                return n0
        if a0.op is NOT:
            a00 = a0.args[0]
            if m.once(a0):
                # line 94: (xor:int n=(not y) x) if once(n) => (PLAIN "eqv" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('eqv', a1, a00))
                return n0
        if a1.op is NOT:
            a10 = a1.args[0]
            if m.once(a1):
                # line 94: (xor:int n=(not y) x) if once(n) => (PLAIN "eqv" x y)
                n0 = m.machine(machine.PLAIN, v.type, ('eqv', a0, a10))
                return n0
    if v.type in _INT_OR_BOOL:
        # line 95: (xor:int|bool x y) => (PLAIN "xor" x y)
        n0 = m.machine(machine.PLAIN, v.type, ('xor', a0, a1))
        return n0
    if v.type in _VECTOR:
        # line 143: (xor:vector x y) => (PACKED "xxlxor" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xxlxor', a0, a1))
        return n0
    return None


def _lower_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _INT:
        if a1.op is CONST:
            # line 97: (lshr:int x $n) => (ROTATE x [-(n & bits(x) - 1) & 63] [(1 << bits(x) - (n & bits(x) - 1)) - 1])
            n0 = m.machine(machine.ROTATE, v.type, (a0, -(a1.aux & a0.type.bits - 1) & 63, (1 << a0.type.bits - (a1.aux & a0.type.bits - 1)) - 1))
            return n0
    if v.type is I32:
        # line 99: (lshr:i32 x n) => (PLAIN "srw" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PLAIN, v.type, ('srw', a0, n0))
        return n1
    if v.type is I64:
        # line 100: (lshr:i64 x n) => (PLAIN "srd" x (and n 63))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 63)))
        n1 = m.machine(machine.PLAIN, v.type, ('srd', a0, n0))
        return n1
    if v.type in _VINT:
        # line 144: (lshr:vint x n) => (PACKED "vsr?" x n)
        n0 = m.machine(machine.PACKED, v.type, ('vsr?', a0, a1))
        return n0
    return None


def _lower_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is I32:
        if a1.op is CONST:
            # line 98: (ashr:i32 x $n) => (PLAIN "srawi" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('srawi', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type is I64:
        if a1.op is CONST:
            # line 98: (ashr:i64 x $n) => (PLAIN "sradi" x [n & bits(x) - 1])
            n0 = m.machine(machine.PLAIN, v.type, ('sradi', a0, a1.aux & a0.type.bits - 1))
            return n0
    if v.type is I32:
        # line 99: (ashr:i32 x n) => (PLAIN "sraw" x (and n 31))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 31)))
        n1 = m.machine(machine.PLAIN, v.type, ('sraw', a0, n0))
        return n1
    if v.type is I64:
        # line 100: (ashr:i64 x n) => (PLAIN "srad" x (and n 63))
        n0 = m.make(AND, a1.type, (a1, m.const(a1.type, 63)))
        n1 = m.machine(machine.PLAIN, v.type, ('srad', a0, n0))
        return n1
    if v.type in _VINT:
        # line 144: (ashr:vint x n) => (PACKED "vsra?" x n)
        n0 = m.machine(machine.PACKED, v.type, ('vsra?', a0, a1))
        return n0
    return None


def _lower_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        if a1.op is CONST:
            if a1.aux == 0:
                # line 102: (lt:bool x 0) => (ROTATE x [65 - bits(x) & 63] 1)
                n0 = m.machine(machine.ROTATE, v.type, (a0, 65 - a0.type.bits & 63, 1))
                return n0
        # line 103: (lt:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    if a0.type in _VINT:
        # line 146: (lt x:vint y) => (PACKED "vcmpgts?" y x)
        n0 = m.machine(machine.PACKED, v.type, ('vcmpgts?', a1, a0))
        return n0
    return None


def _lower_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (eq:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    if a0.type in _VINT:
        # line 146: (eq x:vint y) => (PACKED "vcmpequ?" y x)
        n0 = m.machine(machine.PACKED, v.type, ('vcmpequ?', a1, a0))
        return n0
    return None


def _lower_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (ne:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    return None


def _lower_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (le:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    return None


def _lower_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (ult:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    if a0.type in _VINT:
        # line 146: (ult x:vint y) => (PACKED "vcmpgtu?" y x)
        n0 = m.machine(machine.PACKED, v.type, ('vcmpgtu?', a1, a0))
        return n0
    return None


def _lower_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (ule:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    return None


def _lower_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (feq:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    if a0.type in _VFLOAT:
        # line 147: (feq x:vfloat y) => (PACKED:x "xvcmpeq?p" y x)
        n0 = m.machine(machine.PACKED, a0.type, ('xvcmpeq?p', a1, a0))
        return n0
    return None


def _lower_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (fne:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    return None


def _lower_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (flt:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    if a0.type in _VFLOAT:
        # line 147: (flt x:vfloat y) => (PACKED:x "xvcmpgt?p" y x)
        n0 = m.machine(machine.PACKED, a0.type, ('xvcmpgt?p', a1, a0))
        return n0
    return None


def _lower_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type is BOOL:
        # line 103: (fle:bool _ _) => (CHOOSE 0 1 (condition v))
        n0 = condition(v, m)
        n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
        return n1
    if a0.type in _VFLOAT:
        # line 147: (fle x:vfloat y) => (PACKED:x "xvcmpge?p" y x)
        n0 = m.machine(machine.PACKED, a0.type, ('xvcmpge?p', a1, a0))
        return n0
    return None


def _lower_all(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    # line 104: (all _) => (CHOOSE 0 1 (condition v))
    n0 = condition(v, m)
    n1 = m.machine(machine.CHOOSE, v.type, (0, 1, n0))
    return n1


def _lower_select(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _INT_OR_BOOL:
        # line 105: (select:int|bool c x y) => (CHOOSE (choice y) (choice x) (condition c))
        n0 = choice(a2, m)
        n1 = choice(a1, m)
        n2 = condition(a0, m)
        n3 = m.machine(machine.CHOOSE, v.type, (n0, n1, n2))
        return n3
    if v.type in _FLOAT:
        # line 125: (select:float c x y) => (BRANCHING y x (condition c))
        n0 = condition(a0, m)
        n1 = m.machine(machine.BRANCHING, v.type, (a2, a1, n0))
        return n1
    if v.type in _VECTOR:
        if a0.op is NOT:
            a00 = a0.args[0]
            # line 148: (select:vector (not m) x y) => (select m y x)
            n0 = m.make(SELECT, a2.type, (a00, a2, a1))
            return n0
    if v.type in _VINT:
        if a1.op is CONST:
            if a1.aux == -1:
                if a2.op is CONST:
                    if a2.aux == 0:
                        # line 149: (select:vint m -1 0) => m
                        return a0
    if v.type in _VECTOR:
        # line 150: (select:vector m x y) => (PACKED "xxsel" y x m)
        n0 = m.machine(machine.PACKED, v.type, ('xxsel', a2, a1, a0))
        return n0
    return None


def _lower_trunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 108: (trunc:int x) => x
        return a0
    if a0.type in _VECTOR:
        if v.type.bits < a0.type.bits:
            # line 161: (trunc x:vector) if bits(v) < bits(x) => (NARROW [bits(x)] x)
            n0 = m.machine(machine.NARROW, v.type, (a0.type.bits, a0))
            return n0
    return None


def _lower_checked_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 112: (checked_add x y) => (CHECKED "add" x (signed y))
    n0 = signed(a1, m)
    n1 = m.machine(machine.CHECKED, v.type, ('add', a0, n0))
    return n1


def _lower_checked_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 113: (checked_sub x y) => (CHECKED "sub" x y)
    n0 = m.machine(machine.CHECKED, v.type, ('sub', a0, a1))
    return n0


def _lower_checked_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 113: (checked_mul x y) => (CHECKED "mul" x y)
    n0 = m.machine(machine.CHECKED, v.type, ('mul', a0, a1))
    return n0


def _lower_index(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 114: (index i n) => (INDEX i n)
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
                        # line 118: (fadd.fast:float p=(fmul.fast x y) z) if once(p) => (FLOAT "fmadd" x y z)
                        n0 = m.machine(machine.FLOAT, v.type, ('fmadd', a00, a01, a1))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 118: (fadd.fast:float p=(fmul.fast x y) z) if once(p) => (FLOAT "fmadd" x y z)
                        n0 = m.machine(machine.FLOAT, v.type, ('fmadd', a10, a11, a0))
                        return n0
        # line 121: (fadd:float x y) => (FLOAT "fadd" x y)
        n0 = m.machine(machine.FLOAT, v.type, ('fadd', a0, a1))
        return n0
    if v.type in _VFLOAT:
        if v.aux:
            if a0.op is FMUL:
                if a0.aux:
                    a00, a01 = a0.args
                    if m.once(a0):
                        # line 152: (fadd.fast:vfloat p=(fmul.fast x y) z) if once(p) => (FUSED z x y)
                        n0 = m.machine(machine.FUSED, v.type, (a1, a00, a01))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 152: (fadd.fast:vfloat p=(fmul.fast x y) z) if once(p) => (FUSED z x y)
                        n0 = m.machine(machine.FUSED, v.type, (a0, a10, a11))
                        return n0
        # line 154: (fadd:vfloat x y) => (PACKED "xvadd?p" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xvadd?p', a0, a1))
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
                        # line 118: (fsub.fast:float p=(fmul.fast x y) z) if once(p) => (FLOAT "fmsub" x y z)
                        n0 = m.machine(machine.FLOAT, v.type, ('fmsub', a00, a01, a1))
                        return n0
            if a1.op is FMUL:
                if a1.aux:
                    a10, a11 = a1.args
                    if m.once(a1):
                        # line 119: (fsub.fast:float z p=(fmul.fast x y)) if once(p) => (FLOAT "fmadd" (fneg x) y z)
                        n0 = m.make(FNEG, a10.type, (a10,))
                        n1 = m.machine(machine.FLOAT, v.type, ('fmadd', n0, a11, a0))
                        return n1
        # line 121: (fsub:float x y) => (FLOAT "fsub" x y)
        n0 = m.machine(machine.FLOAT, v.type, ('fsub', a0, a1))
        return n0
    if v.type in _VFLOAT:
        # line 154: (fsub:vfloat x y) => (PACKED "xvsub?p" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xvsub?p', a0, a1))
        return n0
    return None


def _lower_fma(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if v.type in _FLOAT:
        # line 120: (fma:float x y z) => (FLOAT "fmadd" x y z)
        n0 = m.machine(machine.FLOAT, v.type, ('fmadd', a0, a1, a2))
        return n0
    if v.type in _VFLOAT:
        # line 153: (fma:vfloat x y z) => (FUSED z x y)
        n0 = m.machine(machine.FUSED, v.type, (a2, a0, a1))
        return n0
    return None


def _lower_fmul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        # line 121: (fmul:float x y) => (FLOAT "fmul" x y)
        n0 = m.machine(machine.FLOAT, v.type, ('fmul', a0, a1))
        return n0
    if v.type in _VFLOAT:
        # line 154: (fmul:vfloat x y) => (PACKED "xvmul?p" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xvmul?p', a0, a1))
        return n0
    return None


def _lower_fdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        # line 121: (fdiv:float x y) => (FLOAT "fdiv" x y)
        n0 = m.machine(machine.FLOAT, v.type, ('fdiv', a0, a1))
        return n0
    if v.type in _VFLOAT:
        # line 154: (fdiv:vfloat x y) => (PACKED "xvdiv?p" x y)
        n0 = m.machine(machine.PACKED, v.type, ('xvdiv?p', a0, a1))
        return n0
    return None


def _lower_sqrt(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 122: (sqrt:float x) => (FLOAT "fsqrt" x)
        n0 = m.machine(machine.FLOAT, v.type, ('fsqrt', a0))
        return n0
    if v.type in _VFLOAT:
        # line 155: (sqrt:vfloat x) => (PACKED "xvsqrt?p" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvsqrt?p', a0))
        return n0
    return None


def _lower_fneg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 123: (fneg:float x) => (PLAIN "fneg" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fneg', a0))
        return n0
    if v.type in _VFLOAT:
        # line 155: (fneg:vfloat x) => (PACKED "xvneg?p" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvneg?p', a0))
        return n0
    return None


def _lower_fabs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 123: (fabs:float x) => (PLAIN "fabs" x)
        n0 = m.machine(machine.PLAIN, v.type, ('fabs', a0))
        return n0
    if v.type in _VFLOAT:
        # line 155: (fabs:vfloat x) => (PACKED "xvabs?p" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvabs?p', a0))
        return n0
    return None


def _lower_nearest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 123: (nearest:float x) => (PLAIN "xsrdpic" x)
        n0 = m.machine(machine.PLAIN, v.type, ('xsrdpic', a0))
        return n0
    if v.type in _VFLOAT:
        # line 156: (nearest:vfloat x) => (PACKED "xvr?pic" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvr?pic', a0))
        return n0
    return None


def _lower_floor(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 123: (floor:float x) => (PLAIN "frim" x)
        n0 = m.machine(machine.PLAIN, v.type, ('frim', a0))
        return n0
    if v.type in _VFLOAT:
        # line 156: (floor:vfloat x) => (PACKED "xvr?pim" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvr?pim', a0))
        return n0
    return None


def _lower_ceil(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 123: (ceil:float x) => (PLAIN "frip" x)
        n0 = m.machine(machine.PLAIN, v.type, ('frip', a0))
        return n0
    if v.type in _VFLOAT:
        # line 156: (ceil:vfloat x) => (PACKED "xvr?pip" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvr?pip', a0))
        return n0
    return None


def _lower_ftrunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _FLOAT:
        # line 123: (ftrunc:float x) => (PLAIN "friz" x)
        n0 = m.machine(machine.PLAIN, v.type, ('friz', a0))
        return n0
    if v.type in _VFLOAT:
        # line 156: (ftrunc:vfloat x) => (PACKED "xvr?piz" x)
        n0 = m.machine(machine.PACKED, v.type, ('xvr?piz', a0))
        return n0
    return None


def _lower_copysign(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _FLOAT:
        # line 124: (copysign:float x y) => (PLAIN "fcpsgn" y x)
        n0 = m.machine(machine.PLAIN, v.type, ('fcpsgn', a1, a0))
        return n0
    if v.type in _VFLOAT:
        # line 157: (copysign:vfloat x y) => (PACKED "xvcpsgn?p" y x)
        n0 = m.machine(machine.PACKED, v.type, ('xvcpsgn?p', a1, a0))
        return n0
    return None


def _lower_fconvert(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type is F32:
        # line 126: (fconvert:f32 x) => (PLAIN "frsp" x)
        n0 = m.machine(machine.PLAIN, v.type, ('frsp', a0))
        return n0
    if v.type is F64:
        # line 127: (fconvert:f64 x) => (TO_DOUBLE x)
        n0 = m.machine(machine.TO_DOUBLE, v.type, (a0,))
        return n0
    if v.type in _VFLOAT:
        # line 167: (fconvert:vfloat x) => (CONVERT_FLOATS x)
        n0 = m.machine(machine.CONVERT_FLOATS, v.type, (a0,))
        return n0
    return None


def _lower_sitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I64:
        # line 128: (sitof x:i64) => (FROM_INTEGER "fcfid" x)
        n0 = m.machine(machine.FROM_INTEGER, v.type, ('fcfid', a0))
        return n0
    if a0.type is I32:
        # line 129: (sitof x:i32) => (sitof (sext:i64 x))
        n0 = m.make(SEXT, I64, (a0,))
        n1 = m.make(SITOF, v.type, (n0,))
        return n1
    if v.type in _VF32:
        if a0.type in _VI32:
            # line 162: (sitof:vf32 x:vi32) => (PACKED "xvcvsxwsp" x)
            n0 = m.machine(machine.PACKED, v.type, ('xvcvsxwsp', a0))
            return n0
    if v.type in _VF64:
        if a0.type in _VI64:
            # line 163: (sitof:vf64 x:vi64) => (PACKED "xvcvsxddp" x)
            n0 = m.machine(machine.PACKED, v.type, ('xvcvsxddp', a0))
            return n0
        if a0.type in _VI32:
            # line 165: (sitof:vf64 x:vi32) => (sitof (sext:vi64 x))
            n0 = m.make(SEXT, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(SITOF, v.type, (n0,))
            return n1
    return None


def _lower_uitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type is I64:
        # line 128: (uitof x:i64) => (FROM_INTEGER "fcfidu" x)
        n0 = m.machine(machine.FROM_INTEGER, v.type, ('fcfidu', a0))
        return n0
    if v.type in _VF32:
        if a0.type in _VI32:
            # line 162: (uitof:vf32 x:vi32) => (PACKED "xvcvuxwsp" x)
            n0 = m.machine(machine.PACKED, v.type, ('xvcvuxwsp', a0))
            return n0
    if v.type in _VF64:
        if a0.type in _VI64:
            # line 163: (uitof:vf64 x:vi64) => (PACKED "xvcvuxddp" x)
            n0 = m.machine(machine.PACKED, v.type, ('xvcvuxddp', a0))
            return n0
    return None


def _lower_ftosi(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _INT:
        # line 130: (ftosi:int x) => (TO_INTEGER:x x)
        n0 = m.machine(machine.TO_INTEGER, a0.type, (a0,))
        return n0
    if v.type in _VI32:
        if a0.type in _VF32:
            # line 164: (ftosi:vi32 x:vf32) => (PACKED "xvcvspsxws" x)
            n0 = m.machine(machine.PACKED, v.type, ('xvcvspsxws', a0))
            return n0
    if v.type in _VI64:
        if a0.type in _VF64:
            # line 164: (ftosi:vi64 x:vf64) => (PACKED "xvcvdpsxds" x)
            n0 = m.machine(machine.PACKED, v.type, ('xvcvdpsxds', a0))
            return n0
    if v.type in _VI32:
        if a0.type in _VF64:
            # line 166: (ftosi:vi32 x:vf64) => (trunc (ftosi:vi64 x))
            n0 = m.make(FTOSI, vector_of(I64, v.type.lanes), (a0,))
            n1 = m.make(TRUNC, v.type, (n0,))
            return n1
    return None


def _lower_to_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 131: (to_bits x:int|float) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    if a0.type in _VECTOR:
        # line 168: (to_bits x:vector) => x
        return a0
    return None


def _lower_from_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.type in _INT_OR_FLOAT:
        # line 131: (from_bits x:int|float) => (MOVE_BITS x)
        n0 = m.machine(machine.MOVE_BITS, v.type, (a0,))
        return n0
    if a0.type in _VECTOR:
        # line 168: (from_bits x:vector) => x
        return a0
    return None


def _lower_smin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 136: (smin:vint x y) => (PACKED "vmins?" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vmins?', a0, a1))
        return n0
    return None


def _lower_smax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 136: (smax:vint x y) => (PACKED "vmaxs?" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vmaxs?', a0, a1))
        return n0
    return None


def _lower_umin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 136: (umin:vint x y) => (PACKED "vminu?" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vminu?', a0, a1))
        return n0
    return None


def _lower_umax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VINT:
        # line 136: (umax:vint x y) => (PACKED "vmaxu?" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vmaxu?', a0, a1))
        return n0
    return None


def _lower_add_sat(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if v.type in _VI8_OR_VI16_OR_VI32:
        # line 137: (add_sat:vi8|vi16|vi32 x y) => (PACKED "vadds?s" x y)
        n0 = m.machine(machine.PACKED, v.type, ('vadds?s', a0, a1))
        return n0
    return None


def _lower_remask(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type.bits > a0.type.bits:
        # line 160: (remask m) if bits(v) > bits(m) => (WIDEN 1 [bits(m)] m)
        n0 = m.machine(machine.WIDEN, v.type, (1, a0.type.bits, a0))
        return n0
    if a0.type in _VECTOR:
        if v.type.bits < a0.type.bits:
            # line 161: (remask x:vector) if bits(v) < bits(x) => (NARROW [bits(x)] x)
            n0 = m.machine(machine.NARROW, v.type, (a0.type.bits, a0))
            return n0
    return None


def _lower_splat(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _MASK:
        # line 169: (splat:mask c) => (SPLAT (neg:i64 (zext:i64 c)))
        n0 = m.make(ZEXT, I64, (a0,))
        n1 = m.make(NEG, I64, (n0,))
        n2 = m.machine(machine.SPLAT, v.type, (n1,))
        return n2
    # line 170: (splat x) => (SPLAT x)
    n0 = m.machine(machine.SPLAT, v.type, (a0,))
    return n0


def _lower_iota(v: Value, m: Any) -> Any:
    # line 171: (iota) => (IOTA)
    n0 = m.machine(machine.IOTA, v.type, ())
    return n0


def _lower_low(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _VECTOR:
        # line 172: (low:vector x) => (COPY x)
        n0 = m.machine(machine.COPY, v.type, (a0,))
        return n0
    # line 173: (low x) => (FIRST_LANE x)
    n0 = m.machine(machine.FIRST_LANE, v.type, (a0,))
    return n0


def _lower_high(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if v.type in _VECTOR:
        # line 174: (high:vector x) => (UPPER_HALF:x x)
        n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
        return n0
    # line 175: (high x) => (FIRST_LANE (UPPER_HALF:x x))
    n0 = m.machine(machine.UPPER_HALF, a0.type, (a0,))
    n1 = m.machine(machine.FIRST_LANE, v.type, (n0,))
    return n1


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
    NEG: _lower_neg,
    NOT: _lower_not,
    SMULH: _lower_smulh,
    UMULH: _lower_umulh,
    SDIV: _lower_sdiv,
    UDIV: _lower_udiv,
    SREM: _lower_srem,
    UREM: _lower_urem,
    POPCOUNT: _lower_popcount,
    CLZ: _lower_clz,
    CTZ: _lower_ctz,
    ABS: _lower_abs,
    AND: _lower_and,
    SHL: _lower_shl,
    OR: _lower_or,
    XOR: _lower_xor,
    LSHR: _lower_lshr,
    ASHR: _lower_ashr,
    LT: _lower_lt,
    EQ: _lower_eq,
    NE: _lower_ne,
    LE: _lower_le,
    ULT: _lower_ult,
    ULE: _lower_ule,
    FEQ: _lower_feq,
    FNE: _lower_fne,
    FLT: _lower_flt,
    FLE: _lower_fle,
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
    SQRT: _lower_sqrt,
    FNEG: _lower_fneg,
    FABS: _lower_fabs,
    NEAREST: _lower_nearest,
    FLOOR: _lower_floor,
    CEIL: _lower_ceil,
    FTRUNC: _lower_ftrunc,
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
    ADD_SAT: _lower_add_sat,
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
