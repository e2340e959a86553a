"""Generated from generic.rules by `python -m hussar.rewrite.generate`. Do not edit."""

from typing import Any

from hussar.ir.function import Value
from hussar.ir.ops import ABS, ADD, ADD_OVERFLOWS, ADD_SAT, AND, ASHR, CEIL, CHECKED_ADD, CHECKED_MUL, CHECKED_SUB, CONST, EQ, FABS, FADD, FCONVERT, FDIV, FEQ, FLE, FLOOR, FLOORDIV, FLOORMOD, FLT, FMUL, FNE, FNEG, FROM_BITS, FSUB, FTRUNC, INSIDE, LE, LSHR, LT, MUL, MUL_OVERFLOWS, NE, NEAREST, NEG, NOT, OR, Op, SDIV, SELECT, SEXT, SHL, SITOF, SMAX, SMIN, SMULH, SQRT, SREM, SUB, SUB_OVERFLOWS, TO_BITS, TRUNC, UDIV, UITOF, ULE, ULT, UMAX, UMIN, UMULH, UREM, XOR, ZEXT
from hussar.ir.types import BOOL, F32, I64, condition_of
from hussar.rewrite.arithmetic import fits, has_exact_reciprocal, is_power_of_two, log2, magic_factor, magic_shift
from hussar.rewrite.maker import Matcher, named_types

_INT = named_types('i8 i16 i32 i64')
_NARROW = named_types('i8 i16')


def _simplify_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (add x 0) => x
            return a0
    if a1.op is NEG:
        a10 = a1.args[0]
        # line 19: (add x (neg y)) => (sub x y)
        n0 = m.make(SUB, a0.type, (a0, a10))
        return n0
    if a0.op is NEG:
        a00 = a0.args[0]
        # line 19: (add x (neg y)) => (sub x y)
        n0 = m.make(SUB, a1.type, (a1, a00))
        return n0
    if a0.op is SUB:
        a00, a01 = a0.args
        if a1 is a01:
            # line 21: (add (sub x y) y) => x
            return a00
    if a1.op is SUB:
        a10, a11 = a1.args
        if a11 is a0:
            # line 21: (add (sub x y) y) => x
            return a10
    if a0.op is ADD:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 26: (add (add x $a) $b) => (add x [a + b])
                n0 = m.make(ADD, a00.type, (a00, m.const(a00.type, a01.aux + a1.aux)))
                return n0
    if a0.op is SUB:
        a00, a01 = a0.args
        if a00.op is CONST:
            if a1.op is CONST:
                # line 27: (add (sub $a x) $b) => (sub [a + b] x)
                n0 = m.make(SUB, a01.type, (m.const(a01.type, a00.aux + a1.aux), a01))
                return n0
    return None


def _simplify_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (sub x 0) => x
            return a0
    if a1 is a0:
        # line 11: (sub x x) => 0
        return m.const(v.type, 0)
    if a1.op is CONST:
        # line 13: (sub x $c) => (add x [-c])
        n0 = m.make(ADD, a0.type, (a0, m.const(a0.type, -a1.aux)))
        return n0
    if a0.op is CONST:
        if a0.aux == 0:
            # line 15: (sub 0 x) => (neg x)
            n0 = m.make(NEG, a1.type, (a1,))
            return n0
    if a1.op is NEG:
        a10 = a1.args[0]
        # line 20: (sub x (neg y)) => (add x y)
        n0 = m.make(ADD, a0.type, (a0, a10))
        return n0
    if a0.op is ADD:
        a00, a01 = a0.args
        if a1 is a01:
            # line 22: (sub (add x y) y) => x
            return a00
    if a1.op is ADD:
        a10, a11 = a1.args
        if a10 is a0:
            # line 23: (sub x (add x y)) => (neg y)
            n0 = m.make(NEG, a11.type, (a11,))
            return n0
        if a11 is a0:
            # line 23: (sub x (add x y)) => (neg y)
            n0 = m.make(NEG, a10.type, (a10,))
            return n0
    if a1.op is SUB:
        a10, a11 = a1.args
        if a10 is a0:
            # line 24: (sub x (sub x y)) => y
            return a11
    if a0.op is ADD:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is ADD:
                a10, a11 = a1.args
                if a10 is a00:
                    if a11.op is CONST:
                        # line 25: (sub (add x $a) (add x $b)) => [a - b]
                        return m.const(v.type, a01.aux - a11.aux)
    if a0.op is CONST:
        if a1.op is ADD:
            a10, a11 = a1.args
            if a11.op is CONST:
                # line 28: (sub $a (add x $b)) => (sub [a - b] x)
                n0 = m.make(SUB, a10.type, (m.const(a10.type, a0.aux - a11.aux), a10))
                return n0
    return None


def _simplify_or(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (or x 0) => x
            return a0
    if a1 is a0:
        # line 35: (or x x) => x
        return a0
    if v.type in _INT:
        if a1.op is CONST:
            if a1.aux == -1:
                # line 43: (or:int _ -1) => -1
                return m.const(v.type, -1)
    if v.type is BOOL:
        if a1.op is CONST:
            if a1.aux == 1:
                # line 46: (or:bool _ true) => true
                return m.const(v.type, True)
        if a1.op is NOT:
            a10 = a1.args[0]
            if a10 is a0:
                # line 50: (or:bool x (not x)) => true
                return m.const(v.type, True)
        if a0.op is NOT:
            a00 = a0.args[0]
            if a1 is a00:
                # line 50: (or:bool x (not x)) => true
                return m.const(v.type, True)
    if a0.op is OR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 52: (or (or x $a) $b) => (or x [a | b])
                n0 = m.make(OR, a00.type, (a00, m.const(a00.type, a01.aux | a1.aux)))
                return n0
        if a1 is a00:
            # line 53: (or inner=(or x _) x) => inner
            return a0
    if a1.op is OR:
        a10, a11 = a1.args
        if a10 is a0:
            # line 53: (or inner=(or x _) x) => inner
            return a1
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type is BOOL:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type is BOOL:
                    # line 54: (or (zext x:bool) (zext y:bool)) => (zext (or x y))
                    n0 = m.make(OR, a00.type, (a00, a10))
                    n1 = m.make(ZEXT, v.type, (n0,))
                    return n1
                    n0 = m.make(OR, a10.type, (a10, a00))
                    n1 = m.make(ZEXT, v.type, (n0,))
                    return n1
    if a0.op is FLE:
        a00, a01 = a0.args
        if a01.op is CONST:
            if str(a01.aux) == '0.0':
                if a1.op is FLT:
                    a10, a11 = a1.args
                    if a10.op is CONST:
                        if str(a10.aux) == '0.0':
                            if a11 is a00:
                                # line 124: (or (fle x 0.0) (flt 0.0 x)) => (feq x x)
                                n0 = m.make(FEQ, condition_of(a00.type), (a00, a00))
                                return n0
        if a00.op is CONST:
            if str(a00.aux) == '0.0':
                if a1.op is FLT:
                    a10, a11 = a1.args
                    if a10 is a01:
                        if a11.op is CONST:
                            if str(a11.aux) == '0.0':
                                # line 124: (or (flt x 0.0) (fle 0.0 x)) => (feq x x)
                                n0 = m.make(FEQ, condition_of(a01.type), (a01, a01))
                                return n0
    if a0.op is FLT:
        a00, a01 = a0.args
        if a00.op is CONST:
            if str(a00.aux) == '0.0':
                if a1.op is FLE:
                    a10, a11 = a1.args
                    if a10 is a01:
                        if a11.op is CONST:
                            if str(a11.aux) == '0.0':
                                # line 124: (or (fle x 0.0) (flt 0.0 x)) => (feq x x)
                                n0 = m.make(FEQ, condition_of(a01.type), (a01, a01))
                                return n0
        if a01.op is CONST:
            if str(a01.aux) == '0.0':
                if a1.op is FLE:
                    a10, a11 = a1.args
                    if a10.op is CONST:
                        if str(a10.aux) == '0.0':
                            if a11 is a00:
                                # line 124: (or (flt x 0.0) (fle 0.0 x)) => (feq x x)
                                n0 = m.make(FEQ, condition_of(a00.type), (a00, a00))
                                return n0
    return None


def _simplify_xor(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (xor x 0) => x
            return a0
    if a1 is a0:
        # line 41: (xor x x) => 0
        return m.const(v.type, 0)
    if v.type in _INT:
        if a1.op is CONST:
            if a1.aux == -1:
                # line 44: (xor:int x -1) => (not x)
                n0 = m.make(NOT, a0.type, (a0,))
                return n0
    if v.type is BOOL:
        if a1.op is CONST:
            if a1.aux == 1:
                # line 47: (xor:bool x true) => (not x)
                n0 = m.make(NOT, a0.type, (a0,))
                return n0
    if a0.op is XOR:
        a00, a01 = a0.args
        if a1 is a01:
            # line 51: (xor (xor x y) y) => x
            return a00
    if a1.op is XOR:
        a10, a11 = a1.args
        if a11 is a0:
            # line 51: (xor (xor x y) y) => x
            return a10
    if a0.op is XOR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 52: (xor (xor x $a) $b) => (xor x [a ^ b])
                n0 = m.make(XOR, a00.type, (a00, m.const(a00.type, a01.aux ^ a1.aux)))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type is BOOL:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type is BOOL:
                    # line 54: (xor (zext x:bool) (zext y:bool)) => (zext (xor x y))
                    n0 = m.make(XOR, a00.type, (a00, a10))
                    n1 = m.make(ZEXT, v.type, (n0,))
                    return n1
                    n0 = m.make(XOR, a10.type, (a10, a00))
                    n1 = m.make(ZEXT, v.type, (n0,))
                    return n1
    return None


def _simplify_shl(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (shl x 0) => x
            return a0
    if a0.op is CONST:
        if a0.aux == 0:
            # line 59: (shl 0 _) => 0
            return m.const(v.type, 0)
    if a1.op is CONST:
        if not 0 <= a1.aux < a0.type.bits:
            # line 60: (shl x $n) if not 0 <= n < bits(x) => (shl x [n & bits(x) - 1])
            n0 = m.make(SHL, a0.type, (a0, m.const(a0.type, a1.aux & a0.type.bits - 1)))
            return n0
    if a1.op is AND:
        a10, a11 = a1.args
        if a11.op is CONST:
            if ~a11.aux & a0.type.bits - 1 == 0:
                # line 61: (shl x (and n $c)) if ~c & bits(x) - 1 == 0 => (shl x n)
                n0 = m.make(SHL, a0.type, (a0, a10))
                return n0
    if a0.op is SHL:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if 0 <= a01.aux and 0 <= a1.aux and (a01.aux + a1.aux < a00.type.bits):
                    # line 62: (shl (shl x $a) $b) if 0 <= a and 0 <= b and a + b < bits(x) => (shl x [a + b])
                    n0 = m.make(SHL, a00.type, (a00, m.const(a00.type, a01.aux + a1.aux)))
                    return n0
                if 0 <= a01.aux < a00.type.bits and 0 <= a1.aux < a00.type.bits and (a01.aux + a1.aux >= a00.type.bits):
                    # line 63: (shl (shl x $a) $b) if 0 <= a < bits(x) and 0 <= b < bits(x) and a + b >= bits(x) => 0
                    return m.const(v.type, 0)
    if a0.op is LSHR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1 is a01:
                # line 65: (shl (lshr x $n) n) => (and x [-1 << (n & bits(x) - 1)])
                n0 = m.make(AND, a00.type, (a00, m.const(a00.type, -1 << (a01.aux & a00.type.bits - 1))))
                return n0
    if a0.op is ASHR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1 is a01:
                # line 65: (shl (ashr x $n) n) => (and x [-1 << (n & bits(x) - 1)])
                n0 = m.make(AND, a00.type, (a00, m.const(a00.type, -1 << (a01.aux & a00.type.bits - 1))))
                return n0
    return None


def _simplify_lshr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (lshr x 0) => x
            return a0
    if a0.op is CONST:
        if a0.aux == 0:
            # line 59: (lshr 0 _) => 0
            return m.const(v.type, 0)
    if a1.op is CONST:
        if not 0 <= a1.aux < a0.type.bits:
            # line 60: (lshr x $n) if not 0 <= n < bits(x) => (lshr x [n & bits(x) - 1])
            n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, a1.aux & a0.type.bits - 1)))
            return n0
    if a1.op is AND:
        a10, a11 = a1.args
        if a11.op is CONST:
            if ~a11.aux & a0.type.bits - 1 == 0:
                # line 61: (lshr x (and n $c)) if ~c & bits(x) - 1 == 0 => (lshr x n)
                n0 = m.make(LSHR, a0.type, (a0, a10))
                return n0
    if a0.op is LSHR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if 0 <= a01.aux and 0 <= a1.aux and (a01.aux + a1.aux < a00.type.bits):
                    # line 62: (lshr (lshr x $a) $b) if 0 <= a and 0 <= b and a + b < bits(x) => (lshr x [a + b])
                    n0 = m.make(LSHR, a00.type, (a00, m.const(a00.type, a01.aux + a1.aux)))
                    return n0
                if 0 <= a01.aux < a00.type.bits and 0 <= a1.aux < a00.type.bits and (a01.aux + a1.aux >= a00.type.bits):
                    # line 63: (lshr (lshr x $a) $b) if 0 <= a < bits(x) and 0 <= b < bits(x) and a + b >= bits(x) => 0
                    return m.const(v.type, 0)
    if a0.op is SHL:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1 is a01:
                # line 66: (lshr (shl x $n) n) => (and x [(1 << bits(x) - (n & bits(x) - 1)) - 1])
                n0 = m.make(AND, a00.type, (a00, m.const(a00.type, (1 << a00.type.bits - (a01.aux & a00.type.bits - 1)) - 1)))
                return n0
    return None


def _simplify_ashr(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (ashr x 0) => x
            return a0
    if a0.op is CONST:
        if a0.aux == 0:
            # line 59: (ashr 0 _) => 0
            return m.const(v.type, 0)
    if a1.op is CONST:
        if not 0 <= a1.aux < a0.type.bits:
            # line 60: (ashr x $n) if not 0 <= n < bits(x) => (ashr x [n & bits(x) - 1])
            n0 = m.make(ASHR, a0.type, (a0, m.const(a0.type, a1.aux & a0.type.bits - 1)))
            return n0
    if a1.op is AND:
        a10, a11 = a1.args
        if a11.op is CONST:
            if ~a11.aux & a0.type.bits - 1 == 0:
                # line 61: (ashr x (and n $c)) if ~c & bits(x) - 1 == 0 => (ashr x n)
                n0 = m.make(ASHR, a0.type, (a0, a10))
                return n0
    if a0.op is ASHR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if 0 <= a01.aux < a00.type.bits and 0 <= a1.aux < a00.type.bits:
                    # line 64: (ashr (ashr x $a) $b) if 0 <= a < bits(x) and 0 <= b < bits(x) => (ashr x [min(a + b, bits(x) - 1)])
                    n0 = m.make(ASHR, a00.type, (a00, m.const(a00.type, min(a01.aux + a1.aux, a00.type.bits - 1))))
                    return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        # line 67: (ashr z=(zext _) n) => (lshr z n)
        n0 = m.make(LSHR, a0.type, (a0, a1))
        return n0
    return None


def _simplify_add_sat(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (add_sat x 0) => x
            return a0
    return None


def _simplify_checked_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (checked_add x 0) => x
            return a0
    return None


def _simplify_checked_sub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 8: (checked_sub x 0) => x
            return a0
    if a1 is a0:
        # line 12: (checked_sub x x) => 0
        return m.const(v.type, 0)
    if a1.op is CONST:
        if a1.aux != -(1 << 63):
            # line 14: (checked_sub x $c) if c != -(1 << 63) => (checked_add x [-c])
            n0 = m.make(CHECKED_ADD, I64, (a0, m.const(I64, -a1.aux)), v.aux)
            return n0
    return None


def _simplify_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 9: (mul x 1) => x
            return a0
        if a1.aux == 0:
            # line 10: (mul _ 0) => 0
            return m.const(v.type, 0)
        if a1.aux == -1:
            # line 16: (mul x -1) => (neg x)
            n0 = m.make(NEG, a0.type, (a0,))
            return n0
    if a0.op is MUL:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 29: (mul (mul x $a) $b) => (mul x [a * b])
                n0 = m.make(MUL, a00.type, (a00, m.const(a00.type, a01.aux * a1.aux)))
                return n0
    if a0.op is SHL:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 30: (mul (shl x $n) $c) => (mul x [c << (n & bits(x) - 1)])
                n0 = m.make(MUL, a00.type, (a00, m.const(a00.type, a1.aux << (a01.aux & a00.type.bits - 1))))
                return n0
    if a1.op is CONST:
        if is_power_of_two((a1.aux & (1 << a1.type.bits) - 1)):
            # line 31: (mul x $c) if is_power_of_two(unsigned(c)) => (shl x [log2(unsigned(c))])
            n0 = m.make(SHL, a0.type, (a0, m.const(a0.type, log2((a1.aux & (1 << a1.type.bits) - 1)))))
            return n0
    return None


def _simplify_checked_mul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 9: (checked_mul x 1) => x
            return a0
        if a1.aux == 0:
            # line 10: (checked_mul _ 0) => 0
            return m.const(v.type, 0)
        if a1.aux == 2:
            # line 32: (checked_mul x 2) => (checked_add x x)
            n0 = m.make(CHECKED_ADD, I64, (a0, a0), v.aux)
            return n0
    return None


def _simplify_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 9: (sdiv x 1) => x
            return a0
    return None


def _simplify_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 9: (udiv x 1) => x
            return a0
        if is_power_of_two((a1.aux & (1 << a1.type.bits) - 1)):
            # line 72: (udiv x $d) if is_power_of_two(unsigned(d)) => (lshr x [log2(unsigned(d))])
            n0 = m.make(LSHR, a0.type, (a0, m.const(a0.type, log2((a1.aux & (1 << a1.type.bits) - 1)))))
            return n0
    if a0.op is INSIDE:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if 0 < a01.aux <= 1 << 31 and 2 < a1.aux < 1 << 31:
                    # line 76: (udiv (inside x $n) $d) if 0 < n <= 1 << 31 and 2 < d < 1 << 31 => (lshr (mul x [magic_factor(d, 31, 31)]) [31 + magic_shift(d, 31, 31)])
                    n0 = m.make(MUL, a00.type, (a00, m.const(a00.type, magic_factor(a1.aux, 31, 31))))
                    n1 = m.make(LSHR, a00.type, (n0, m.const(a00.type, 31 + magic_shift(a1.aux, 31, 31))))
                    return n1
                if a01.aux > 0 and a1.aux > 2:
                    # line 78: (udiv (inside x $n) $d) if n > 0 and d > 2 => (lshr (umulh x [magic_factor(d, 64, log2(n) + 1)]) [magic_shift(d, 64, log2(n) + 1)])
                    n0 = m.make(UMULH, a00.type, (a00, m.const(a00.type, magic_factor(a1.aux, 64, log2(a01.aux) + 1))))
                    n1 = m.make(LSHR, a00.type, (n0, m.const(a00.type, magic_shift(a1.aux, 64, log2(a01.aux) + 1))))
                    return n1
    return None


def _simplify_floordiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 9: (floordiv x 1) => x
            return a0
        if is_power_of_two(a1.aux):
            # line 74: (floordiv x $d) if is_power_of_two(d) => (ashr x [log2(d)])
            n0 = m.make(ASHR, a0.type, (a0, m.const(a0.type, log2(a1.aux))))
            return n0
    return None


def _simplify_and(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 10: (and _ 0) => 0
            return m.const(v.type, 0)
    if a1 is a0:
        # line 35: (and x x) => x
        return a0
    if v.type in _INT:
        if a1.op is CONST:
            if a1.aux == -1:
                # line 42: (and:int x -1) => x
                return a0
    if v.type is BOOL:
        if a1.op is CONST:
            if a1.aux == 1:
                # line 45: (and:bool x true) => x
                return a0
    if a1.op is NOT:
        a10 = a1.args[0]
        if a10 is a0:
            # line 49: (and x (not x)) => 0
            return m.const(v.type, 0)
    if a0.op is NOT:
        a00 = a0.args[0]
        if a1 is a00:
            # line 49: (and x (not x)) => 0
            return m.const(v.type, 0)
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 52: (and (and x $a) $b) => (and x [a & b])
                n0 = m.make(AND, a00.type, (a00, m.const(a00.type, a01.aux & a1.aux)))
                return n0
        if a1 is a00:
            # line 53: (and inner=(and x _) x) => inner
            return a0
    if a1.op is AND:
        a10, a11 = a1.args
        if a10 is a0:
            # line 53: (and inner=(and x _) x) => inner
            return a1
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type is BOOL:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type is BOOL:
                    # line 54: (and (zext x:bool) (zext y:bool)) => (zext (and x y))
                    n0 = m.make(AND, a00.type, (a00, a10))
                    n1 = m.make(ZEXT, v.type, (n0,))
                    return n1
                    n0 = m.make(AND, a10.type, (a10, a00))
                    n1 = m.make(ZEXT, v.type, (n0,))
                    return n1
        if a1.op is CONST:
            if ~a1.aux & (1 << a00.type.bits) - 1 == 0:
                # line 55: (and z=(zext x) $c) if ~c & (1 << bits(x)) - 1 == 0 => z
                return a0
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is CONST:
            if a1.aux == (1 << a00.type.bits) - 1:
                # line 56: (and (sext x) $c) if c == (1 << bits(x)) - 1 => (zext x)
                n0 = m.make(ZEXT, v.type, (a00,))
                return n0
    if a0.op is LSHR:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if 0 < a01.aux < a00.type.bits and ~a1.aux & (1 << a00.type.bits - a01.aux) - 1 == 0:
                    # line 57: (and s=(lshr x $n) $c) if 0 < n < bits(x) and ~c & (1 << bits(x) - n) - 1 == 0 => s
                    return a0
    return None


def _simplify_smulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 10: (smulh _ 0) => 0
            return m.const(v.type, 0)
    return None


def _simplify_umulh(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 10: (umulh _ 0) => 0
            return m.const(v.type, 0)
    return None


def _simplify_neg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is NEG:
        a00 = a0.args[0]
        # line 17: (neg (neg x)) => x
        return a00
    if a0.op is SUB:
        a00, a01 = a0.args
        # line 18: (neg (sub x y)) => (sub y x)
        n0 = m.make(SUB, a01.type, (a01, a00))
        return n0
    return None


def _simplify_add_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 33: (add_overflows _ 0) => false
            return m.const(v.type, False)
    return None


def _simplify_sub_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 33: (sub_overflows _ 0) => false
            return m.const(v.type, False)
    return None


def _simplify_mul_overflows(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 0:
            # line 33: (mul_overflows _ 0) => false
            return m.const(v.type, False)
        if a1.aux == 1:
            # line 34: (mul_overflows _ 1) => false
            return m.const(v.type, False)
    return None


def _simplify_smin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 35: (smin x x) => x
        return a0
    return None


def _simplify_smax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 35: (smax x x) => x
        return a0
    return None


def _simplify_umin(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 35: (umin x x) => x
        return a0
    return None


def _simplify_umax(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 35: (umax x x) => x
        return a0
    return None


def _simplify_abs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is ABS:
        a00 = a0.args[0]
        # line 36: (abs a=(abs _)) => a
        return a0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        # line 37: (abs z=(zext _)) => z
        return a0
    return None


def _simplify_not(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is NOT:
        a00 = a0.args[0]
        # line 48: (not (not x)) => x
        return a00
    if a0.op is EQ:
        a00, a01 = a0.args
        # line 106: (not (eq x y)) => (ne x y)
        n0 = m.make(NE, condition_of(a00.type), (a00, a01))
        return n0
    if a0.op is NE:
        a00, a01 = a0.args
        # line 106: (not (ne x y)) => (eq x y)
        n0 = m.make(EQ, condition_of(a00.type), (a00, a01))
        return n0
    if a0.op is FEQ:
        a00, a01 = a0.args
        # line 106: (not (feq x y)) => (fne x y)
        n0 = m.make(FNE, condition_of(a00.type), (a00, a01))
        return n0
    if a0.op is FNE:
        a00, a01 = a0.args
        # line 106: (not (fne x y)) => (feq x y)
        n0 = m.make(FEQ, condition_of(a00.type), (a00, a01))
        return n0
    if a0.op is LT:
        a00, a01 = a0.args
        # line 107: (not (lt x y)) => (le y x)
        n0 = m.make(LE, condition_of(a01.type), (a01, a00))
        return n0
    if a0.op is LE:
        a00, a01 = a0.args
        # line 107: (not (le x y)) => (lt y x)
        n0 = m.make(LT, condition_of(a01.type), (a01, a00))
        return n0
    if a0.op is ULT:
        a00, a01 = a0.args
        # line 107: (not (ult x y)) => (ule y x)
        n0 = m.make(ULE, condition_of(a01.type), (a01, a00))
        return n0
    if a0.op is ULE:
        a00, a01 = a0.args
        # line 107: (not (ule x y)) => (ult y x)
        n0 = m.make(ULT, condition_of(a01.type), (a01, a00))
        return n0
    return None


def _simplify_srem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 71: (srem _ 1) => 0
            return m.const(v.type, 0)
    return None


def _simplify_urem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 71: (urem _ 1) => 0
            return m.const(v.type, 0)
        if is_power_of_two((a1.aux & (1 << a1.type.bits) - 1)):
            # line 73: (urem x $d) if is_power_of_two(unsigned(d)) => (and x [d - 1])
            n0 = m.make(AND, a0.type, (a0, m.const(a0.type, a1.aux - 1)))
            return n0
    if a0.op is INSIDE:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                if a01.aux > 0 and a1.aux > 2:
                    # line 80: (urem small=(inside x $n) $d) if n > 0 and d > 2 => (sub x (mul (udiv small d) d))
                    n0 = m.make(UDIV, a0.type, (a0, a1))
                    n1 = m.make(MUL, a0.type, (n0, a1))
                    n2 = m.make(SUB, a00.type, (a00, n1))
                    return n2
    return None


def _simplify_floormod(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1:
            # line 71: (floormod _ 1) => 0
            return m.const(v.type, 0)
        if is_power_of_two(a1.aux):
            # line 75: (floormod x $d) if is_power_of_two(d) => (and x [d - 1])
            n0 = m.make(AND, a0.type, (a0, m.const(a0.type, a1.aux - 1)))
            return n0
    return None


def _simplify_zext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is ZEXT:
        a00 = a0.args[0]
        # line 84: (zext (zext x)) => (zext x)
        n0 = m.make(ZEXT, v.type, (a00,))
        return n0
    return None


def _simplify_sext(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is SEXT:
        a00 = a0.args[0]
        # line 84: (sext (sext x)) => (sext x)
        n0 = m.make(SEXT, v.type, (a00,))
        return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        # line 85: (sext (zext x)) => (zext x)
        n0 = m.make(ZEXT, v.type, (a00,))
        return n0
    return None


def _simplify_trunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is TRUNC:
        a00 = a0.args[0]
        # line 86: (trunc (trunc x)) => (trunc x)
        n0 = m.make(TRUNC, v.type, (a00,))
        return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if v.type.bits == a00.type.bits:
            # line 87: (trunc (zext x)) if bits(v) == bits(x) => x
            return a00
        if v.type.bits < a00.type.bits:
            # line 88: (trunc (zext x)) if bits(v) < bits(x) => (trunc x)
            n0 = m.make(TRUNC, v.type, (a00,))
            return n0
        if v.type.bits > a00.type.bits:
            # line 89: (trunc (zext x)) if bits(v) > bits(x) => (zext x)
            n0 = m.make(ZEXT, v.type, (a00,))
            return n0
    if a0.op is SEXT:
        a00 = a0.args[0]
        if v.type.bits == a00.type.bits:
            # line 87: (trunc (sext x)) if bits(v) == bits(x) => x
            return a00
        if v.type.bits < a00.type.bits:
            # line 88: (trunc (sext x)) if bits(v) < bits(x) => (trunc x)
            n0 = m.make(TRUNC, v.type, (a00,))
            return n0
        if v.type.bits > a00.type.bits:
            # line 89: (trunc (sext x)) if bits(v) > bits(x) => (sext x)
            n0 = m.make(SEXT, v.type, (a00,))
            return n0
    if a0.op is AND:
        a00, a01 = a0.args
        if a01.op is CONST:
            if ~a01.aux & (1 << v.type.bits) - 1 == 0:
                # line 90: (trunc (and x $c)) if ~c & (1 << bits(v)) - 1 == 0 => (trunc x)
                n0 = m.make(TRUNC, v.type, (a00,))
                return n0
        if a00.op is ZEXT:
            a000 = a00.args[0]
            # line 93: (trunc (and x=(zext _) y)) => (and (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(AND, v.type, (n0, n1))
            return n2
        if a01.op is ZEXT:
            a010 = a01.args[0]
            # line 93: (trunc (and x=(zext _) y)) => (and (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(AND, v.type, (n0, n1))
            return n2
        if a00.op is SEXT:
            a000 = a00.args[0]
            # line 94: (trunc (and x=(sext _) y)) => (and (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(AND, v.type, (n0, n1))
            return n2
        if a01.op is SEXT:
            a010 = a01.args[0]
            # line 94: (trunc (and x=(sext _) y)) => (and (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(AND, v.type, (n0, n1))
            return n2
    if a0.op is SELECT:
        a00, a01, a02 = a0.args
        if a01.op is CONST:
            # line 91: (trunc (select c $x y)) => (select c (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a02,))
            n2 = m.make(SELECT, v.type, (a00, n0, n1))
            return n2
        if a02.op is CONST:
            # line 92: (trunc (select c x $y)) => (select c (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a02,))
            n2 = m.make(SELECT, v.type, (a00, n0, n1))
            return n2
    if a0.op is ADD:
        a00, a01 = a0.args
        if a00.op is ZEXT:
            a000 = a00.args[0]
            # line 93: (trunc (add x=(zext _) y)) => (add (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(ADD, v.type, (n0, n1))
            return n2
        if a01.op is ZEXT:
            a010 = a01.args[0]
            # line 93: (trunc (add x=(zext _) y)) => (add (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(ADD, v.type, (n0, n1))
            return n2
        if a00.op is SEXT:
            a000 = a00.args[0]
            # line 94: (trunc (add x=(sext _) y)) => (add (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(ADD, v.type, (n0, n1))
            return n2
        if a01.op is SEXT:
            a010 = a01.args[0]
            # line 94: (trunc (add x=(sext _) y)) => (add (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(ADD, v.type, (n0, n1))
            return n2
    if a0.op is SUB:
        a00, a01 = a0.args
        if a00.op is ZEXT:
            a000 = a00.args[0]
            # line 93: (trunc (sub x=(zext _) y)) => (sub (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(SUB, v.type, (n0, n1))
            return n2
        if a00.op is SEXT:
            a000 = a00.args[0]
            # line 94: (trunc (sub x=(sext _) y)) => (sub (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(SUB, v.type, (n0, n1))
            return n2
    if a0.op is MUL:
        a00, a01 = a0.args
        if a00.op is ZEXT:
            a000 = a00.args[0]
            # line 93: (trunc (mul x=(zext _) y)) => (mul (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(MUL, v.type, (n0, n1))
            return n2
        if a01.op is ZEXT:
            a010 = a01.args[0]
            # line 93: (trunc (mul x=(zext _) y)) => (mul (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(MUL, v.type, (n0, n1))
            return n2
        if a00.op is SEXT:
            a000 = a00.args[0]
            # line 94: (trunc (mul x=(sext _) y)) => (mul (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(MUL, v.type, (n0, n1))
            return n2
        if a01.op is SEXT:
            a010 = a01.args[0]
            # line 94: (trunc (mul x=(sext _) y)) => (mul (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(MUL, v.type, (n0, n1))
            return n2
    if a0.op is OR:
        a00, a01 = a0.args
        if a00.op is ZEXT:
            a000 = a00.args[0]
            # line 93: (trunc (or x=(zext _) y)) => (or (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(OR, v.type, (n0, n1))
            return n2
        if a01.op is ZEXT:
            a010 = a01.args[0]
            # line 93: (trunc (or x=(zext _) y)) => (or (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(OR, v.type, (n0, n1))
            return n2
        if a00.op is SEXT:
            a000 = a00.args[0]
            # line 94: (trunc (or x=(sext _) y)) => (or (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(OR, v.type, (n0, n1))
            return n2
        if a01.op is SEXT:
            a010 = a01.args[0]
            # line 94: (trunc (or x=(sext _) y)) => (or (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(OR, v.type, (n0, n1))
            return n2
    if a0.op is XOR:
        a00, a01 = a0.args
        if a00.op is ZEXT:
            a000 = a00.args[0]
            # line 93: (trunc (xor x=(zext _) y)) => (xor (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(XOR, v.type, (n0, n1))
            return n2
        if a01.op is ZEXT:
            a010 = a01.args[0]
            # line 93: (trunc (xor x=(zext _) y)) => (xor (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(XOR, v.type, (n0, n1))
            return n2
        if a00.op is SEXT:
            a000 = a00.args[0]
            # line 94: (trunc (xor x=(sext _) y)) => (xor (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a00,))
            n1 = m.make(TRUNC, v.type, (a01,))
            n2 = m.make(XOR, v.type, (n0, n1))
            return n2
        if a01.op is SEXT:
            a010 = a01.args[0]
            # line 94: (trunc (xor x=(sext _) y)) => (xor (trunc x) (trunc y))
            n0 = m.make(TRUNC, v.type, (a01,))
            n1 = m.make(TRUNC, v.type, (a00,))
            n2 = m.make(XOR, v.type, (n0, n1))
            return n2
    return None


def _simplify_sitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is SEXT:
        a00 = a0.args[0]
        # line 95: (sitof (sext x)) => (sitof x)
        n0 = m.make(SITOF, v.type, (a00,))
        return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type in _NARROW:
            # line 97: (sitof (zext x:narrow)) => (uitof x)
            n0 = m.make(UITOF, v.type, (a00,))
            return n0
    return None


def _simplify_uitof(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is ZEXT:
        a00 = a0.args[0]
        # line 96: (uitof x=(zext _)) => (sitof x)
        n0 = m.make(SITOF, v.type, (a0,))
        return n0
    return None


def _simplify_fconvert(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is FCONVERT:
        a00 = a0.args[0]
        if a00.type is F32:
            # line 98: (fconvert (fconvert x:f32)) => x
            return a00
    if v.type is F32:
        if a0.op is SQRT:
            a00 = a0.args[0]
            if a00.op is FCONVERT:
                a000 = a00.args[0]
                if a000.type is F32:
                    # line 99: (fconvert:f32 (sqrt (fconvert x:f32))) => (sqrt x)
                    n0 = m.make(SQRT, a000.type, (a000,))
                    return n0
    return None


def _simplify_from_bits(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is TO_BITS:
        a00 = a0.args[0]
        # line 100: (from_bits (to_bits x)) => x
        return a00
    return None


def _simplify_eq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 104: (eq x x) => true
        return m.const(v.type, True)
    if a0.op is ADD:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 111: (eq (add x $a) $b) => (eq x [b - a])
                n0 = m.make(EQ, condition_of(a00.type), (a00, m.const(a00.type, a1.aux - a01.aux)))
                return n0
    if a0.op is SUB:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                # line 112: (eq (sub x y) 0) => (eq x y)
                n0 = m.make(EQ, condition_of(a00.type), (a00, a01))
                return n0
    if a0.op is XOR:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                # line 113: (eq (xor x y) 0) => (eq x y)
                n0 = m.make(EQ, condition_of(a00.type), (a00, a01))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type is BOOL:
            if a1.op is CONST:
                if a1.aux == 1:
                    # line 114: (eq (zext b:bool) 1) => b
                    return a00
                if a1.aux == 0:
                    # line 115: (eq (zext b:bool) 0) => (not b)
                    n0 = m.make(NOT, a00.type, (a00,))
                    return n0
        if a00.type in _INT:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type in _INT:
                    if a00.type.bits == a10.type.bits:
                        # line 117: (eq (zext x:int) (zext y:int)) if bits(x) == bits(y) => (eq x y)
                        n0 = m.make(EQ, condition_of(a00.type), (a00, a10))
                        return n0
                    if a10.type.bits == a00.type.bits:
                        # line 117: (eq (zext x:int) (zext y:int)) if bits(x) == bits(y) => (eq x y)
                        n0 = m.make(EQ, condition_of(a10.type), (a10, a00))
                        return n0
            if a1.op is CONST:
                if 0 <= a1.aux < 1 << a00.type.bits:
                    # line 120: (eq (zext x:int) $c) if 0 <= c < 1 << bits(x) => (eq x [c])
                    n0 = m.make(EQ, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                    return n0
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is SEXT:
            a10 = a1.args[0]
            if a00.type.bits == a10.type.bits:
                # line 116: (eq (sext x) (sext y)) if bits(x) == bits(y) => (eq x y)
                n0 = m.make(EQ, condition_of(a00.type), (a00, a10))
                return n0
            if a10.type.bits == a00.type.bits:
                # line 116: (eq (sext x) (sext y)) if bits(x) == bits(y) => (eq x y)
                n0 = m.make(EQ, condition_of(a10.type), (a10, a00))
                return n0
        if a1.op is CONST:
            if fits(a1.aux, a00.type.bits):
                # line 118: (eq (sext x) $c) if fits(c, bits(x)) => (eq x [c])
                n0 = m.make(EQ, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                return n0
    return None


def _simplify_le(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 104: (le x x) => true
        return m.const(v.type, True)
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is SEXT:
            a10 = a1.args[0]
            if a00.type.bits == a10.type.bits:
                # line 116: (le (sext x) (sext y)) if bits(x) == bits(y) => (le x y)
                n0 = m.make(LE, condition_of(a00.type), (a00, a10))
                return n0
        if a1.op is CONST:
            if fits(a1.aux, a00.type.bits):
                # line 118: (le (sext x) $c) if fits(c, bits(x)) => (le x [c])
                n0 = m.make(LE, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type in _INT:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type in _INT:
                    if a00.type.bits == a10.type.bits:
                        # line 117: (le (zext x:int) (zext y:int)) if bits(x) == bits(y) => (ule x y)
                        n0 = m.make(ULE, condition_of(a00.type), (a00, a10))
                        return n0
            if a1.op is CONST:
                if 0 <= a1.aux < 1 << a00.type.bits:
                    # line 120: (le (zext x:int) $c) if 0 <= c < 1 << bits(x) => (ule x [c])
                    n0 = m.make(ULE, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                    return n0
    if a0.op is CONST:
        if a1.op is SEXT:
            a10 = a1.args[0]
            if fits(a0.aux, a10.type.bits):
                # line 119: (le $c (sext x)) if fits(c, bits(x)) => (le [c] x)
                n0 = m.make(LE, condition_of(a10.type), (m.const(a10.type, a0.aux), a10))
                return n0
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _INT:
                if 0 <= a0.aux < 1 << a10.type.bits:
                    # line 121: (le $c (zext x:int)) if 0 <= c < 1 << bits(x) => (ule [c] x)
                    n0 = m.make(ULE, condition_of(a10.type), (m.const(a10.type, a0.aux), a10))
                    return n0
    return None


def _simplify_ule(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 104: (ule x x) => true
        return m.const(v.type, True)
    if a0.op is CONST:
        if a0.aux == 0:
            # line 109: (ule 0 _) => true
            return m.const(v.type, True)
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is SEXT:
            a10 = a1.args[0]
            if a00.type.bits == a10.type.bits:
                # line 116: (ule (sext x) (sext y)) if bits(x) == bits(y) => (ule x y)
                n0 = m.make(ULE, condition_of(a00.type), (a00, a10))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type in _INT:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type in _INT:
                    if a00.type.bits == a10.type.bits:
                        # line 117: (ule (zext x:int) (zext y:int)) if bits(x) == bits(y) => (ule x y)
                        n0 = m.make(ULE, condition_of(a00.type), (a00, a10))
                        return n0
    return None


def _simplify_ne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 105: (ne x x) => false
        return m.const(v.type, False)
    if a0.op is ADD:
        a00, a01 = a0.args
        if a01.op is CONST:
            if a1.op is CONST:
                # line 111: (ne (add x $a) $b) => (ne x [b - a])
                n0 = m.make(NE, condition_of(a00.type), (a00, m.const(a00.type, a1.aux - a01.aux)))
                return n0
    if a0.op is SUB:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                # line 112: (ne (sub x y) 0) => (ne x y)
                n0 = m.make(NE, condition_of(a00.type), (a00, a01))
                return n0
    if a0.op is XOR:
        a00, a01 = a0.args
        if a1.op is CONST:
            if a1.aux == 0:
                # line 113: (ne (xor x y) 0) => (ne x y)
                n0 = m.make(NE, condition_of(a00.type), (a00, a01))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type is BOOL:
            if a1.op is CONST:
                if a1.aux == 0:
                    # line 114: (ne (zext b:bool) 0) => b
                    return a00
                if a1.aux == 1:
                    # line 115: (ne (zext b:bool) 1) => (not b)
                    n0 = m.make(NOT, a00.type, (a00,))
                    return n0
        if a00.type in _INT:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type in _INT:
                    if a00.type.bits == a10.type.bits:
                        # line 117: (ne (zext x:int) (zext y:int)) if bits(x) == bits(y) => (ne x y)
                        n0 = m.make(NE, condition_of(a00.type), (a00, a10))
                        return n0
                    if a10.type.bits == a00.type.bits:
                        # line 117: (ne (zext x:int) (zext y:int)) if bits(x) == bits(y) => (ne x y)
                        n0 = m.make(NE, condition_of(a10.type), (a10, a00))
                        return n0
            if a1.op is CONST:
                if 0 <= a1.aux < 1 << a00.type.bits:
                    # line 120: (ne (zext x:int) $c) if 0 <= c < 1 << bits(x) => (ne x [c])
                    n0 = m.make(NE, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                    return n0
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is SEXT:
            a10 = a1.args[0]
            if a00.type.bits == a10.type.bits:
                # line 116: (ne (sext x) (sext y)) if bits(x) == bits(y) => (ne x y)
                n0 = m.make(NE, condition_of(a00.type), (a00, a10))
                return n0
            if a10.type.bits == a00.type.bits:
                # line 116: (ne (sext x) (sext y)) if bits(x) == bits(y) => (ne x y)
                n0 = m.make(NE, condition_of(a10.type), (a10, a00))
                return n0
        if a1.op is CONST:
            if fits(a1.aux, a00.type.bits):
                # line 118: (ne (sext x) $c) if fits(c, bits(x)) => (ne x [c])
                n0 = m.make(NE, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                return n0
    return None


def _simplify_lt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 105: (lt x x) => false
        return m.const(v.type, False)
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is SEXT:
            a10 = a1.args[0]
            if a00.type.bits == a10.type.bits:
                # line 116: (lt (sext x) (sext y)) if bits(x) == bits(y) => (lt x y)
                n0 = m.make(LT, condition_of(a00.type), (a00, a10))
                return n0
        if a1.op is CONST:
            if fits(a1.aux, a00.type.bits):
                # line 118: (lt (sext x) $c) if fits(c, bits(x)) => (lt x [c])
                n0 = m.make(LT, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type in _INT:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type in _INT:
                    if a00.type.bits == a10.type.bits:
                        # line 117: (lt (zext x:int) (zext y:int)) if bits(x) == bits(y) => (ult x y)
                        n0 = m.make(ULT, condition_of(a00.type), (a00, a10))
                        return n0
            if a1.op is CONST:
                if 0 <= a1.aux < 1 << a00.type.bits:
                    # line 120: (lt (zext x:int) $c) if 0 <= c < 1 << bits(x) => (ult x [c])
                    n0 = m.make(ULT, condition_of(a00.type), (a00, m.const(a00.type, a1.aux)))
                    return n0
    if a0.op is CONST:
        if a1.op is SEXT:
            a10 = a1.args[0]
            if fits(a0.aux, a10.type.bits):
                # line 119: (lt $c (sext x)) if fits(c, bits(x)) => (lt [c] x)
                n0 = m.make(LT, condition_of(a10.type), (m.const(a10.type, a0.aux), a10))
                return n0
        if a1.op is ZEXT:
            a10 = a1.args[0]
            if a10.type in _INT:
                if 0 <= a0.aux < 1 << a10.type.bits:
                    # line 121: (lt $c (zext x:int)) if 0 <= c < 1 << bits(x) => (ult [c] x)
                    n0 = m.make(ULT, condition_of(a10.type), (m.const(a10.type, a0.aux), a10))
                    return n0
    return None


def _simplify_ult(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1 is a0:
        # line 105: (ult x x) => false
        return m.const(v.type, False)
    if a1.op is CONST:
        if a1.aux == 0:
            # line 108: (ult _ 0) => false
            return m.const(v.type, False)
    if a0.op is CONST:
        if a0.aux == 0:
            # line 110: (ult 0 x) => (ne x 0)
            n0 = m.make(NE, condition_of(a1.type), (a1, m.const(a1.type, 0)))
            return n0
    if a0.op is SEXT:
        a00 = a0.args[0]
        if a1.op is SEXT:
            a10 = a1.args[0]
            if a00.type.bits == a10.type.bits:
                # line 116: (ult (sext x) (sext y)) if bits(x) == bits(y) => (ult x y)
                n0 = m.make(ULT, condition_of(a00.type), (a00, a10))
                return n0
    if a0.op is ZEXT:
        a00 = a0.args[0]
        if a00.type in _INT:
            if a1.op is ZEXT:
                a10 = a1.args[0]
                if a10.type in _INT:
                    if a00.type.bits == a10.type.bits:
                        # line 117: (ult (zext x:int) (zext y:int)) if bits(x) == bits(y) => (ult x y)
                        n0 = m.make(ULT, condition_of(a00.type), (a00, a10))
                        return n0
    return None


def _simplify_feq(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is FCONVERT:
        a00 = a0.args[0]
        if a00.type is F32:
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a10.type is F32:
                    # line 122: (feq (fconvert x:f32) (fconvert y:f32)) => (feq x y)
                    n0 = m.make(FEQ, condition_of(a00.type), (a00, a10))
                    return n0
                    n0 = m.make(FEQ, condition_of(a10.type), (a10, a00))
                    return n0
            if a1.op is CONST:
                if str(a1.aux) == '0.0':
                    # line 123: (feq (fconvert x:f32) 0.0) => (feq x 0.0)
                    n0 = m.make(FEQ, condition_of(a00.type), (a00, m.const(a00.type, 0.0)))
                    return n0
    return None


def _simplify_fne(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is FCONVERT:
        a00 = a0.args[0]
        if a00.type is F32:
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a10.type is F32:
                    # line 122: (fne (fconvert x:f32) (fconvert y:f32)) => (fne x y)
                    n0 = m.make(FNE, condition_of(a00.type), (a00, a10))
                    return n0
                    n0 = m.make(FNE, condition_of(a10.type), (a10, a00))
                    return n0
            if a1.op is CONST:
                if str(a1.aux) == '0.0':
                    # line 123: (fne (fconvert x:f32) 0.0) => (fne x 0.0)
                    n0 = m.make(FNE, condition_of(a00.type), (a00, m.const(a00.type, 0.0)))
                    return n0
    return None


def _simplify_flt(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is FCONVERT:
        a00 = a0.args[0]
        if a00.type is F32:
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a10.type is F32:
                    # line 122: (flt (fconvert x:f32) (fconvert y:f32)) => (flt x y)
                    n0 = m.make(FLT, condition_of(a00.type), (a00, a10))
                    return n0
            if a1.op is CONST:
                if str(a1.aux) == '0.0':
                    # line 123: (flt (fconvert x:f32) 0.0) => (flt x 0.0)
                    n0 = m.make(FLT, condition_of(a00.type), (a00, m.const(a00.type, 0.0)))
                    return n0
    return None


def _simplify_fle(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a0.op is FCONVERT:
        a00 = a0.args[0]
        if a00.type is F32:
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a10.type is F32:
                    # line 122: (fle (fconvert x:f32) (fconvert y:f32)) => (fle x y)
                    n0 = m.make(FLE, condition_of(a00.type), (a00, a10))
                    return n0
            if a1.op is CONST:
                if str(a1.aux) == '0.0':
                    # line 123: (fle (fconvert x:f32) 0.0) => (fle x 0.0)
                    n0 = m.make(FLE, condition_of(a00.type), (a00, m.const(a00.type, 0.0)))
                    return n0
    return None


def _simplify_select(v: Value, m: Any) -> Any:
    a0, a1, a2 = v.args
    if a2 is a1:
        # line 128: (select _ x x) => x
        return a1
    if a0.op is CONST:
        if a0.aux == 1:
            # line 129: (select true x _) => x
            return a1
        if a0.aux == 0:
            # line 130: (select false _ y) => y
            return a2
    if a0.op is NOT:
        a00 = a0.args[0]
        # line 131: (select (not c) x y) => (select c y x)
        n0 = m.make(SELECT, a2.type, (a00, a2, a1))
        return n0
    if a1.op is SELECT:
        a10, a11, a12 = a1.args
        if a10 is a0:
            # line 132: (select c (select c x _) y) => (select c x y)
            n0 = m.make(SELECT, a11.type, (a0, a11, a2))
            return n0
    if a2.op is SELECT:
        a20, a21, a22 = a2.args
        if a20 is a0:
            # line 133: (select c x (select c _ y)) => (select c x y)
            n0 = m.make(SELECT, a1.type, (a0, a1, a22))
            return n0
    if a1.op is SELECT:
        a10, a11, a12 = a1.args
        if a2 is a12:
            # line 134: (select c (select d x y) y) => (select (and c d) x y)
            n0 = m.make(AND, a0.type, (a0, a10))
            n1 = m.make(SELECT, a11.type, (n0, a11, a12))
            return n1
    if a2.op is SELECT:
        a20, a21, a22 = a2.args
        if a21 is a1:
            # line 135: (select c x (select d x y)) => (select (or c d) x y)
            n0 = m.make(OR, a0.type, (a0, a20))
            n1 = m.make(SELECT, a1.type, (n0, a1, a22))
            return n1
    if v.type is BOOL:
        if a1 is a0:
            # line 136: (select:bool c c y) => (or c y)
            n0 = m.make(OR, a0.type, (a0, a2))
            return n0
        if a2 is a0:
            # line 137: (select:bool c x c) => (and c x)
            n0 = m.make(AND, a0.type, (a0, a1))
            return n0
        if a1.op is CONST:
            if a1.aux == 1:
                # line 138: (select:bool c true y) => (or c y)
                n0 = m.make(OR, a0.type, (a0, a2))
                return n0
        if a2.op is CONST:
            if a2.aux == 0:
                # line 139: (select:bool c x false) => (and c x)
                n0 = m.make(AND, a0.type, (a0, a1))
                return n0
        if a1.op is CONST:
            if a1.aux == 0:
                # line 140: (select:bool c false y) => (and (not c) y)
                n0 = m.make(NOT, a0.type, (a0,))
                n1 = m.make(AND, a0.type, (n0, a2))
                return n1
        if a2.op is CONST:
            if a2.aux == 1:
                # line 141: (select:bool c x true) => (or (not c) x)
                n0 = m.make(NOT, a0.type, (a0,))
                n1 = m.make(OR, a0.type, (n0, a1))
                return n1
    if v.type in _INT:
        if a1.op is CONST:
            if a1.aux == 1:
                if a2.op is CONST:
                    if a2.aux == 0:
                        # line 142: (select:int c 1 0) => (zext c)
                        n0 = m.make(ZEXT, v.type, (a0,))
                        return n0
            if a1.aux == 0:
                if a2.op is CONST:
                    if a2.aux == 1:
                        # line 143: (select:int c 0 1) => (zext (not c))
                        n0 = m.make(NOT, a0.type, (a0,))
                        n1 = m.make(ZEXT, v.type, (n0,))
                        return n1
    if a0.op is LT:
        a00, a01 = a0.args
        if a1 is a00:
            if a2 is a01:
                # line 144: (select (lt x y) x y) => (smin x y)
                n0 = m.make(SMIN, a00.type, (a00, a01))
                return n0
        if a1 is a01:
            if a2 is a00:
                # line 145: (select (lt x y) y x) => (smax x y)
                n0 = m.make(SMAX, a00.type, (a00, a01))
                return n0
        if a01.op is CONST:
            if a01.aux == 0:
                if a1.op is NEG:
                    a10 = a1.args[0]
                    if a10 is a00:
                        if a2 is a00:
                            # line 146: (select (lt x 0) (neg x) x) => (abs x)
                            n0 = m.make(ABS, a00.type, (a00,))
                            return n0
    if a0.op is LE:
        a00, a01 = a0.args
        if a1 is a00:
            if a2 is a01:
                # line 144: (select (le x y) x y) => (smin x y)
                n0 = m.make(SMIN, a00.type, (a00, a01))
                return n0
        if a1 is a01:
            if a2 is a00:
                # line 145: (select (le x y) y x) => (smax x y)
                n0 = m.make(SMAX, a00.type, (a00, a01))
                return n0
    if a0.op is ULT:
        a00, a01 = a0.args
        if a1 is a00:
            if a2 is a01:
                # line 144: (select (ult x y) x y) => (umin x y)
                n0 = m.make(UMIN, a00.type, (a00, a01))
                return n0
        if a1 is a01:
            if a2 is a00:
                # line 145: (select (ult x y) y x) => (umax x y)
                n0 = m.make(UMAX, a00.type, (a00, a01))
                return n0
    if a0.op is ULE:
        a00, a01 = a0.args
        if a1 is a00:
            if a2 is a01:
                # line 144: (select (ule x y) x y) => (umin x y)
                n0 = m.make(UMIN, a00.type, (a00, a01))
                return n0
        if a1 is a01:
            if a2 is a00:
                # line 145: (select (ule x y) y x) => (umax x y)
                n0 = m.make(UMAX, a00.type, (a00, a01))
                return n0
    if v.type is F32:
        if a0.op is FEQ:
            a00, a01 = a0.args
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a2.op is FCONVERT:
                    a20 = a2.args[0]
                    if a00.type.bits == 64:
                        # line 148: (select:f32 c=(feq a _) (fconvert x) (fconvert y)) if bits(a) == 64 => (fconvert (select c x y))
                        n0 = m.make(SELECT, a10.type, (a0, a10, a20))
                        n1 = m.make(FCONVERT, v.type, (n0,))
                        return n1
        if a0.op is FNE:
            a00, a01 = a0.args
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a2.op is FCONVERT:
                    a20 = a2.args[0]
                    if a00.type.bits == 64:
                        # line 148: (select:f32 c=(fne a _) (fconvert x) (fconvert y)) if bits(a) == 64 => (fconvert (select c x y))
                        n0 = m.make(SELECT, a10.type, (a0, a10, a20))
                        n1 = m.make(FCONVERT, v.type, (n0,))
                        return n1
        if a0.op is FLT:
            a00, a01 = a0.args
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a2.op is FCONVERT:
                    a20 = a2.args[0]
                    if a00.type.bits == 64:
                        # line 148: (select:f32 c=(flt a _) (fconvert x) (fconvert y)) if bits(a) == 64 => (fconvert (select c x y))
                        n0 = m.make(SELECT, a10.type, (a0, a10, a20))
                        n1 = m.make(FCONVERT, v.type, (n0,))
                        return n1
        if a0.op is FLE:
            a00, a01 = a0.args
            if a1.op is FCONVERT:
                a10 = a1.args[0]
                if a2.op is FCONVERT:
                    a20 = a2.args[0]
                    if a00.type.bits == 64:
                        # line 148: (select:f32 c=(fle a _) (fconvert x) (fconvert y)) if bits(a) == 64 => (fconvert (select c x y))
                        n0 = m.make(SELECT, a10.type, (a0, a10, a20))
                        n1 = m.make(FCONVERT, v.type, (n0,))
                        return n1
    if a1.op is ADD:
        a10, a11 = a1.args
        if a2 is a10:
            # line 151: (select c (add x y) x) => (add x (select c y 0))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 0)))
            n1 = m.make(ADD, a10.type, (a10, n0))
            return n1
    if a1.op is SUB:
        a10, a11 = a1.args
        if a2 is a10:
            # line 151: (select c (sub x y) x) => (sub x (select c y 0))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 0)))
            n1 = m.make(SUB, a10.type, (a10, n0))
            return n1
    if a1.op is OR:
        a10, a11 = a1.args
        if a2 is a10:
            # line 151: (select c (or x y) x) => (or x (select c y 0))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 0)))
            n1 = m.make(OR, a10.type, (a10, n0))
            return n1
    if a1.op is XOR:
        a10, a11 = a1.args
        if a2 is a10:
            # line 151: (select c (xor x y) x) => (xor x (select c y 0))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 0)))
            n1 = m.make(XOR, a10.type, (a10, n0))
            return n1
    if a1.op is MUL:
        a10, a11 = a1.args
        if a2 is a10:
            # line 151: (select c (mul x y) x) => (mul x (select c y 1))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 1)))
            n1 = m.make(MUL, a10.type, (a10, n0))
            return n1
    if a2.op is ADD:
        a20, a21 = a2.args
        if a20 is a1:
            # line 152: (select c x (add x y)) => (add x (select c 0 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 0), a21))
            n1 = m.make(ADD, a1.type, (a1, n0))
            return n1
        if a21 is a1:
            # line 152: (select c x (add x y)) => (add x (select c 0 y))
            n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, 0), a20))
            n1 = m.make(ADD, a1.type, (a1, n0))
            return n1
    if a2.op is SUB:
        a20, a21 = a2.args
        if a20 is a1:
            # line 152: (select c x (sub x y)) => (sub x (select c 0 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 0), a21))
            n1 = m.make(SUB, a1.type, (a1, n0))
            return n1
    if a2.op is OR:
        a20, a21 = a2.args
        if a20 is a1:
            # line 152: (select c x (or x y)) => (or x (select c 0 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 0), a21))
            n1 = m.make(OR, a1.type, (a1, n0))
            return n1
        if a21 is a1:
            # line 152: (select c x (or x y)) => (or x (select c 0 y))
            n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, 0), a20))
            n1 = m.make(OR, a1.type, (a1, n0))
            return n1
    if a2.op is XOR:
        a20, a21 = a2.args
        if a20 is a1:
            # line 152: (select c x (xor x y)) => (xor x (select c 0 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 0), a21))
            n1 = m.make(XOR, a1.type, (a1, n0))
            return n1
        if a21 is a1:
            # line 152: (select c x (xor x y)) => (xor x (select c 0 y))
            n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, 0), a20))
            n1 = m.make(XOR, a1.type, (a1, n0))
            return n1
    if a2.op is MUL:
        a20, a21 = a2.args
        if a20 is a1:
            # line 152: (select c x (mul x y)) => (mul x (select c 1 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 1), a21))
            n1 = m.make(MUL, a1.type, (a1, n0))
            return n1
        if a21 is a1:
            # line 152: (select c x (mul x y)) => (mul x (select c 1 y))
            n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, 1), a20))
            n1 = m.make(MUL, a1.type, (a1, n0))
            return n1
    if a1.op is ADD:
        a10, a11 = a1.args
        if a2.op is ADD:
            a20, a21 = a2.args
            if a20 is a10:
                # line 153: (select c (add x y) (add x z)) => (add x (select c y z))
                n0 = m.make(SELECT, a11.type, (a0, a11, a21))
                n1 = m.make(ADD, a10.type, (a10, n0))
                return n1
            if a21 is a10:
                # line 153: (select c (add x y) (add x z)) => (add x (select c y z))
                n0 = m.make(SELECT, a11.type, (a0, a11, a20))
                n1 = m.make(ADD, a10.type, (a10, n0))
                return n1
        if a2.op is SUB:
            a20, a21 = a2.args
            if a20 is a10:
                # line 154: (select c (add x y) (sub x z)) => (add x (select c y (neg z)))
                n0 = m.make(NEG, a21.type, (a21,))
                n1 = m.make(SELECT, a11.type, (a0, a11, n0))
                n2 = m.make(ADD, a10.type, (a10, n1))
                return n2
    if a1.op is SUB:
        a10, a11 = a1.args
        if a2.op is ADD:
            a20, a21 = a2.args
            if a20 is a10:
                # line 155: (select c (sub x y) (add x z)) => (add x (select c (neg y) z))
                n0 = m.make(NEG, a11.type, (a11,))
                n1 = m.make(SELECT, a11.type, (a0, n0, a21))
                n2 = m.make(ADD, a10.type, (a10, n1))
                return n2
            if a21 is a10:
                # line 155: (select c (sub x y) (add x z)) => (add x (select c (neg y) z))
                n0 = m.make(NEG, a11.type, (a11,))
                n1 = m.make(SELECT, a11.type, (a0, n0, a20))
                n2 = m.make(ADD, a10.type, (a10, n1))
                return n2
    if a1.op is FADD:
        if a1.aux:
            a10, a11 = a1.args
            if a2 is a10:
                # line 156: (select c (fadd.fast x y) x) => (fadd.fast x (select c y -0.0))
                n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, -0.0)))
                n1 = m.make(FADD, a10.type, (a10, n0), True)
                return n1
    if a1.op is FSUB:
        if a1.aux:
            a10, a11 = a1.args
            if a2 is a10:
                # line 156: (select c (fsub.fast x y) x) => (fsub.fast x (select c y 0.0))
                n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 0.0)))
                n1 = m.make(FSUB, a10.type, (a10, n0), True)
                return n1
    if a1.op is FMUL:
        if a1.aux:
            a10, a11 = a1.args
            if a2 is a10:
                # line 156: (select c (fmul.fast x y) x) => (fmul.fast x (select c y 1.0))
                n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 1.0)))
                n1 = m.make(FMUL, a10.type, (a10, n0), True)
                return n1
    if a2.op is FADD:
        if a2.aux:
            a20, a21 = a2.args
            if a20 is a1:
                # line 157: (select c x (fadd.fast x y)) => (fadd.fast x (select c -0.0 y))
                n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, -0.0), a21))
                n1 = m.make(FADD, a1.type, (a1, n0), True)
                return n1
            if a21 is a1:
                # line 157: (select c x (fadd.fast x y)) => (fadd.fast x (select c -0.0 y))
                n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, -0.0), a20))
                n1 = m.make(FADD, a1.type, (a1, n0), True)
                return n1
    if a2.op is FSUB:
        if a2.aux:
            a20, a21 = a2.args
            if a20 is a1:
                # line 157: (select c x (fsub.fast x y)) => (fsub.fast x (select c 0.0 y))
                n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 0.0), a21))
                n1 = m.make(FSUB, a1.type, (a1, n0), True)
                return n1
    if a2.op is FMUL:
        if a2.aux:
            a20, a21 = a2.args
            if a20 is a1:
                # line 157: (select c x (fmul.fast x y)) => (fmul.fast x (select c 1.0 y))
                n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 1.0), a21))
                n1 = m.make(FMUL, a1.type, (a1, n0), True)
                return n1
            if a21 is a1:
                # line 157: (select c x (fmul.fast x y)) => (fmul.fast x (select c 1.0 y))
                n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, 1.0), a20))
                n1 = m.make(FMUL, a1.type, (a1, n0), True)
                return n1
    if a1.op is FADD:
        a10, a11 = a1.args
        if a2 is a10:
            # line 159: (select c (fadd x y) x) => (fadd x (select c y -0.0))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, -0.0)))
            n1 = m.make(FADD, a10.type, (a10, n0))
            return n1
    if a1.op is FSUB:
        a10, a11 = a1.args
        if a2 is a10:
            # line 159: (select c (fsub x y) x) => (fsub x (select c y 0.0))
            n0 = m.make(SELECT, a11.type, (a0, a11, m.const(a11.type, 0.0)))
            n1 = m.make(FSUB, a10.type, (a10, n0))
            return n1
    if a2.op is FADD:
        a20, a21 = a2.args
        if a20 is a1:
            # line 160: (select c x (fadd x y)) => (fadd x (select c -0.0 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, -0.0), a21))
            n1 = m.make(FADD, a1.type, (a1, n0))
            return n1
        if a21 is a1:
            # line 160: (select c x (fadd x y)) => (fadd x (select c -0.0 y))
            n0 = m.make(SELECT, a20.type, (a0, m.const(a20.type, -0.0), a20))
            n1 = m.make(FADD, a1.type, (a1, n0))
            return n1
    if a2.op is FSUB:
        a20, a21 = a2.args
        if a20 is a1:
            # line 160: (select c x (fsub x y)) => (fsub x (select c 0.0 y))
            n0 = m.make(SELECT, a21.type, (a0, m.const(a21.type, 0.0), a21))
            n1 = m.make(FSUB, a1.type, (a1, n0))
            return n1
    return None


def _simplify_fmul(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1.0:
            # line 164: (fmul x 1.0) => x
            return a0
    return None


def _simplify_fdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux == 1.0:
            # line 164: (fdiv x 1.0) => x
            return a0
    if v.aux:
        if a1.op is CONST:
            if 1e-30 < abs(a1.aux) < 1e+30:
                # line 167: (fdiv.fast x $c) if 1e-30 < abs(c) < 1e30 => (fmul.fast x [1 / c])
                n0 = m.make(FMUL, a0.type, (a0, m.const(a0.type, 1 / a1.aux)), True)
                return n0
    if a1.op is CONST:
        if has_exact_reciprocal(a1.aux):
            # line 168: (fdiv x $c) if has_exact_reciprocal(c) => (fmul x [1 / c])
            n0 = m.make(FMUL, a0.type, (a0, m.const(a0.type, 1 / a1.aux)))
            return n0
    return None


def _simplify_fadd(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if str(a1.aux) == '-0.0':
            # line 165: (fadd x -0.0) => x
            return a0
    return None


def _simplify_fsub(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if str(a1.aux) == '0.0':
            # line 166: (fsub x 0.0) => x
            return a0
    return None


def _simplify_fneg(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is FNEG:
        a00 = a0.args[0]
        # line 169: (fneg (fneg x)) => x
        return a00
    return None


def _simplify_fabs(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is FABS:
        a00 = a0.args[0]
        # line 170: (fabs (fabs x)) => (fabs x)
        n0 = m.make(FABS, a00.type, (a00,))
        return n0
    if a0.op is FNEG:
        a00 = a0.args[0]
        # line 170: (fabs (fneg x)) => (fabs x)
        n0 = m.make(FABS, a00.type, (a00,))
        return n0
    return None


def _simplify_floor(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is SITOF:
        a00 = a0.args[0]
        # line 171: (floor x=(sitof _)) => x
        return a0
    return None


def _simplify_ceil(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is SITOF:
        a00 = a0.args[0]
        # line 171: (ceil x=(sitof _)) => x
        return a0
    return None


def _simplify_ftrunc(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is SITOF:
        a00 = a0.args[0]
        # line 171: (ftrunc x=(sitof _)) => x
        return a0
    return None


def _simplify_nearest(v: Value, m: Any) -> Any:
    a0 = v.args[0]
    if a0.op is SITOF:
        a00 = a0.args[0]
        # line 171: (nearest x=(sitof _)) => x
        return a0
    return None


SIMPLIFY_RULES: dict[Op, Matcher] = {
    ADD: _simplify_add,
    SUB: _simplify_sub,
    OR: _simplify_or,
    XOR: _simplify_xor,
    SHL: _simplify_shl,
    LSHR: _simplify_lshr,
    ASHR: _simplify_ashr,
    ADD_SAT: _simplify_add_sat,
    CHECKED_ADD: _simplify_checked_add,
    CHECKED_SUB: _simplify_checked_sub,
    MUL: _simplify_mul,
    CHECKED_MUL: _simplify_checked_mul,
    SDIV: _simplify_sdiv,
    UDIV: _simplify_udiv,
    FLOORDIV: _simplify_floordiv,
    AND: _simplify_and,
    SMULH: _simplify_smulh,
    UMULH: _simplify_umulh,
    NEG: _simplify_neg,
    ADD_OVERFLOWS: _simplify_add_overflows,
    SUB_OVERFLOWS: _simplify_sub_overflows,
    MUL_OVERFLOWS: _simplify_mul_overflows,
    SMIN: _simplify_smin,
    SMAX: _simplify_smax,
    UMIN: _simplify_umin,
    UMAX: _simplify_umax,
    ABS: _simplify_abs,
    NOT: _simplify_not,
    SREM: _simplify_srem,
    UREM: _simplify_urem,
    FLOORMOD: _simplify_floormod,
    ZEXT: _simplify_zext,
    SEXT: _simplify_sext,
    TRUNC: _simplify_trunc,
    SITOF: _simplify_sitof,
    UITOF: _simplify_uitof,
    FCONVERT: _simplify_fconvert,
    FROM_BITS: _simplify_from_bits,
    EQ: _simplify_eq,
    LE: _simplify_le,
    ULE: _simplify_ule,
    NE: _simplify_ne,
    LT: _simplify_lt,
    ULT: _simplify_ult,
    FEQ: _simplify_feq,
    FNE: _simplify_fne,
    FLT: _simplify_flt,
    FLE: _simplify_fle,
    SELECT: _simplify_select,
    FMUL: _simplify_fmul,
    FDIV: _simplify_fdiv,
    FADD: _simplify_fadd,
    FSUB: _simplify_fsub,
    FNEG: _simplify_fneg,
    FABS: _simplify_fabs,
    FLOOR: _simplify_floor,
    CEIL: _simplify_ceil,
    FTRUNC: _simplify_ftrunc,
    NEAREST: _simplify_nearest,
}


def simplify(v: Value, m: Any) -> Any:
    matcher = SIMPLIFY_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    return None


def _late_inside(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    # line 176: (inside i _) => i
    return a0


def _late_add(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is SHL:
        a10, a11 = a1.args
        if a10.op is ADD:
            a100, a101 = a10.args
            if a101.op is CONST:
                if a11.op is CONST:
                    # line 177: (add b (shl (add i $c) $k)) => (add (add b (shl i k)) [c << (k & bits(i) - 1)])
                    n0 = m.make(SHL, a100.type, (a100, a11))
                    n1 = m.make(ADD, a0.type, (a0, n0))
                    n2 = m.make(ADD, a0.type, (n1, m.const(a0.type, a101.aux << (a11.aux & a100.type.bits - 1))))
                    return n2
    if a0.op is SHL:
        a00, a01 = a0.args
        if a00.op is ADD:
            a000, a001 = a00.args
            if a001.op is CONST:
                if a01.op is CONST:
                    # line 177: (add b (shl (add i $c) $k)) => (add (add b (shl i k)) [c << (k & bits(i) - 1)])
                    n0 = m.make(SHL, a000.type, (a000, a01))
                    n1 = m.make(ADD, a1.type, (a1, n0))
                    n2 = m.make(ADD, a1.type, (n1, m.const(a1.type, a001.aux << (a01.aux & a000.type.bits - 1))))
                    return n2
    return None


def _late_udiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux < 0:
            # line 179: (udiv x $d) if d < 0 => (zext (ule d x))
            n0 = m.make(ULE, condition_of(a1.type), (a1, a0))
            n1 = m.make(ZEXT, v.type, (n0,))
            return n1
        if a1.aux > 2 and magic_factor(a1.aux, a0.type.bits, a0.type.bits) < 1 << a0.type.bits:
            # line 180: (udiv x $d) if d > 2 and magic_factor(d, bits(x), bits(x)) < 1 << bits(x) => (lshr (umulh x [magic_factor(d, bits(x), bits(x))]) [magic_shift(d, bits(x), bits(x))])
            n0 = m.make(UMULH, a0.type, (a0, m.const(a0.type, magic_factor(a1.aux, a0.type.bits, a0.type.bits))))
            n1 = m.make(LSHR, a0.type, (n0, m.const(a0.type, magic_shift(a1.aux, a0.type.bits, a0.type.bits))))
            return n1
        if a1.aux > 2 and (not is_power_of_two(a1.aux)) and (magic_factor(a1.aux, a0.type.bits, a0.type.bits) >= 1 << a0.type.bits):
            # line 182: (udiv x $d) if d > 2 and not is_power_of_two(d) and magic_factor(d, bits(x), bits(x)) >= 1 << bits(x) => (lshr (add t=(umulh x [magic_factor(d, bits(x), bits(x))]) (lshr (sub x t) 1)) [magic_shift(d, bits(x), bits(x)) - 1])
            n0 = m.make(UMULH, a0.type, (a0, m.const(a0.type, magic_factor(a1.aux, a0.type.bits, a0.type.bits))))
            n1 = m.make(SUB, a0.type, (a0, n0))
            n2 = m.make(LSHR, a0.type, (n1, m.const(a0.type, 1)))
            n3 = m.make(ADD, a0.type, (n0, n2))
            n4 = m.make(LSHR, a0.type, (n3, m.const(a0.type, magic_shift(a1.aux, a0.type.bits, a0.type.bits) - 1)))
            return n4
    return None


def _late_floordiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux > 2:
            # line 187: (floordiv x $d) if d > 2 => (xor sign=(ashr x [bits(x) - 1]) (lshr (umulh (xor x sign) [magic_factor(d, bits(x), bits(x) - 1)]) [magic_shift(d, bits(x), bits(x) - 1)]))
            n0 = m.make(ASHR, a0.type, (a0, m.const(a0.type, a0.type.bits - 1)))
            n1 = m.make(XOR, a0.type, (a0, n0))
            n2 = m.make(UMULH, a0.type, (n1, m.const(a0.type, magic_factor(a1.aux, a0.type.bits, a0.type.bits - 1))))
            n3 = m.make(LSHR, a0.type, (n2, m.const(a0.type, magic_shift(a1.aux, a0.type.bits, a0.type.bits - 1))))
            n4 = m.make(XOR, a0.type, (n0, n3))
            return n4
    return None


def _late_sdiv(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux > 1:
            # line 190: (sdiv x $d) if d > 1 => (sub (xor (udiv (abs x) d) sign=(ashr x [bits(x) - 1])) sign)
            n0 = m.make(ABS, a0.type, (a0,))
            n1 = m.make(UDIV, a0.type, (n0, a1))
            n2 = m.make(ASHR, a0.type, (a0, m.const(a0.type, a0.type.bits - 1)))
            n3 = m.make(XOR, a0.type, (n1, n2))
            n4 = m.make(SUB, a0.type, (n3, n2))
            return n4
    return None


def _late_urem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux > 1:
            # line 191: (urem x $d) if d > 1 => (sub x (mul (udiv x d) d))
            n0 = m.make(UDIV, a0.type, (a0, a1))
            n1 = m.make(MUL, a0.type, (n0, a1))
            n2 = m.make(SUB, a0.type, (a0, n1))
            return n2
    return None


def _late_srem(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux > 1:
            # line 191: (srem x $d) if d > 1 => (sub x (mul (sdiv x d) d))
            n0 = m.make(SDIV, a0.type, (a0, a1))
            n1 = m.make(MUL, a0.type, (n0, a1))
            n2 = m.make(SUB, a0.type, (a0, n1))
            return n2
    return None


def _late_floormod(v: Value, m: Any) -> Any:
    a0, a1 = v.args
    if a1.op is CONST:
        if a1.aux > 1:
            # line 191: (floormod x $d) if d > 1 => (sub x (mul (floordiv x d) d))
            n0 = m.make(FLOORDIV, a0.type, (a0, a1))
            n1 = m.make(MUL, a0.type, (n0, a1))
            n2 = m.make(SUB, a0.type, (a0, n1))
            return n2
    return None


LATE_RULES: dict[Op, Matcher] = {
    INSIDE: _late_inside,
    ADD: _late_add,
    UDIV: _late_udiv,
    FLOORDIV: _late_floordiv,
    SDIV: _late_sdiv,
    UREM: _late_urem,
    SREM: _late_srem,
    FLOORMOD: _late_floormod,
}


def late(v: Value, m: Any) -> Any:
    matcher = LATE_RULES.get(v.op)
    if matcher and (result := matcher(v, m)) is not None:
        return result
    return None
