"""The op table: each op's types, properties and one meaning.

In a signature, `T` is any type of the kinds in `over`, `C` is its condition type, `H` is half of it,
`U` is another type of the kinds in `to` with as many lanes, and `*` stands for any further operands. Ops
work lane by lane unless their row says otherwise. Meanings are written against `hussar.ir.domain`.

Where `requires` is false, an op that `exits` takes its cold exit, a `pinned` op is undefined behaviour,
and any other gives an unspecified value.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from hussar.ir.types import Type

Meaning = Callable[..., Any]
BY_NAME: dict[str, Op] = {}


class Op:
    def __init__(
        self,
        name: str,
        signature: str,
        meaning: Meaning | None = None,
        *,
        over: str = "int",
        to: str = "",
        requires: Meaning | None = None,
        aux: str = "",
        commutes: bool = False,
        pinned: bool = False,
        exits: bool = False,
        writes: bool = False,
        hints: bool = False,
        ends: bool = False,
    ) -> None:
        operands, _, result = signature.partition("->")
        self.name = name
        self.operands = tuple(operands.split())
        self.result = result.strip() or "void"
        self.meaning = meaning
        self.over = over.split()
        self.to = to.split()
        self.requires = requires
        self.aux = "reason" if exits else aux  # the kind of its auxiliary field
        self.commutes = commutes
        self.exits = exits  # may leave the function, with a reason
        self.writes = writes
        self.ends = ends  # ends a block
        self.effect = exits or writes or hints or ends  # runs even if its value is unused
        self.pinned = pinned or self.effect  # must not run where the program would not have run it

    def __repr__(self) -> str:
        return self.name


def _op(name: str, signature: str, meaning: Meaning | None = None, **properties: Any) -> Op:
    BY_NAME[name] = Op(name, signature, meaning, **properties)
    return BY_NAME[name]


def _float(name: str, signature: str, meaning: Meaning, **properties: Any) -> Op:
    return _op(name, signature, meaning, over="float", **properties)


def _exact(operation: Meaning) -> Meaning:
    """Make the test of whether the operation's true signed result fits its type."""

    def fits(d: Any, t: Type, x: Any, y: Any) -> Any:
        bits = 2 * d.width(x)
        return operation(d, t, d.sext(x, bits), d.sext(y, bits)) == d.sext(operation(d, t, x, y), bits)

    return fits


def _overflows(operation: Meaning) -> Meaning:
    fits = _exact(operation)
    return lambda d, t, x, y: d.invert(fits(d, t, x, y))


def _add(d: Any, t: Type, x: Any, y: Any) -> Any:
    return x + y


def _sub(d: Any, t: Type, x: Any, y: Any) -> Any:
    return x - y


def _mul(d: Any, t: Type, x: Any, y: Any) -> Any:
    return x * y


def _saturating_add(d: Any, t: Type, x: Any, y: Any) -> Any:
    return d.ite(_exact(_add)(d, t, x, y), x + y, (y >> t.bits - 1) ^ t.highest)


def _high_product(extend: str) -> Meaning:
    def high(d: Any, t: Type, x: Any, y: Any) -> Any:
        widen = getattr(d, extend)
        return d.trunc(widen(x, 2 * t.bits) * widen(y, 2 * t.bits) >> t.bits, t.bits)

    return high


def _divisible(d: Any, t: Type, x: Any, y: Any) -> Any:
    return (y != 0) & ((x != t.lowest) | (y != -1))


def _floor_quotient(d: Any, t: Type, x: Any, y: Any) -> Any:
    quotient = d.sdiv(x, y)
    return d.ite((quotient * y != x) & (x ^ y < 0), quotient - 1, quotient)


def _wrapped(d: Any, t: Type, i: Any, n: Any) -> Any:
    return d.ite(d.ult(i, n), i, i + n)


def _popcount(d: Any, t: Type, x: Any) -> Any:
    """Add neighbouring fields, which are twice as wide at each step."""
    for width in (1, 2, 4, 8, 16, 32)[: t.bits.bit_length() - 1]:
        fields = ((1 << t.bits) - 1) // ((1 << width) + 1)
        x = (x & fields) + (x >> width & fields)
    return x


def _zeros(leading: bool) -> Meaning:
    def count(d: Any, t: Type, x: Any) -> Any:
        zeros = d.constant(t, t.bits)
        for n in reversed(range(t.bits)):
            zeros = d.ite(x >> (t.bits - 1 - n if leading else n) & 1 == 0, zeros, d.constant(t, n))
        return zeros

    return count


def _converted_or_lowest(d: Any, t: Type, x: Any) -> Any:
    return d.ite(d.fits_signed(x, t.bits), d.ftosi(x, t.bits), d.constant(t, t.lowest))


def compressed(d: Any, lanes: Sequence[Any], chosen: Sequence[Any], zero: Any) -> list[Any]:
    """Compute the lanes of `compress`."""
    result = [zero] * len(lanes)
    for lane, keep in zip(reversed(lanes), reversed(chosen), strict=True):
        result = [d.ite(keep, moved, same) for moved, same in zip([lane, *result], result, strict=False)]
    return result


_BINARY, _UNARY, _COMPARE = "T T -> T", "T -> T", "T T -> C"
_ANY = "bool int float"
_SIGNED_DIVISION: dict[str, Any] = {"requires": _divisible, "pinned": True}
_UNSIGNED_DIVISION: dict[str, Any] = {"requires": lambda d, t, x, y: y != 0, "pinned": True}

# Leaves. Constants and symbols belong to no block; a vector constant has its number in every lane.
CONST = _op("const", "-> T", over=_ANY, aux="number")
SYMBOL = _op("symbol", "-> i64", aux="name")
PARAM = _op("param", "-> T", over=_ANY, pinned=True)
SLOT = _op("slot", "-> i64", aux="count", pinned=True)  # the address of that many bytes of frame, aligned to 8
SINK = _op("sink", "-> i64")  # the address of 8 bytes that may be stored to, and are never read

# Integers wrap. Shift counts are taken modulo the width.
ADD = _op("add", _BINARY, _add, commutes=True)
SUB = _op("sub", _BINARY, _sub)
MUL = _op("mul", _BINARY, _mul, commutes=True)
NEG = _op("neg", _UNARY, lambda d, t, x: -x)
ABS = _op("abs", _UNARY, lambda d, t, x: d.ite(x < 0, -x, x))
ADD_SAT = _op("add_sat", _BINARY, _saturating_add, commutes=True)  # stops at the type's signed limits
SMULH = _op("smulh", _BINARY, _high_product("sext"), commutes=True)
UMULH = _op("umulh", _BINARY, _high_product("zext"), commutes=True)
SDIV = _op("sdiv", _BINARY, lambda d, t, x, y: d.sdiv(x, y), **_SIGNED_DIVISION)
SREM = _op("srem", _BINARY, lambda d, t, x, y: x - d.sdiv(x, y) * y, **_SIGNED_DIVISION)
FLOORDIV = _op("floordiv", _BINARY, _floor_quotient, **_SIGNED_DIVISION)
FLOORMOD = _op("floormod", _BINARY, lambda d, t, x, y: x - _floor_quotient(d, t, x, y) * y, **_SIGNED_DIVISION)
UDIV = _op("udiv", _BINARY, lambda d, t, x, y: d.udiv(x, y), **_UNSIGNED_DIVISION)
UREM = _op("urem", _BINARY, lambda d, t, x, y: x - d.udiv(x, y) * y, **_UNSIGNED_DIVISION)
DIVISIONS = (SDIV, SREM, FLOORDIV, FLOORMOD, UDIV, UREM)
SMIN = _op("smin", _BINARY, lambda d, t, x, y: d.ite(x < y, x, y), commutes=True)
SMAX = _op("smax", _BINARY, lambda d, t, x, y: d.ite(x < y, y, x), commutes=True)
UMIN = _op("umin", _BINARY, lambda d, t, x, y: d.ite(d.ult(x, y), x, y), commutes=True)
UMAX = _op("umax", _BINARY, lambda d, t, x, y: d.ite(d.ult(x, y), y, x), commutes=True)
AND = _op("and", _BINARY, lambda d, t, x, y: x & y, over="bool int", commutes=True)
OR = _op("or", _BINARY, lambda d, t, x, y: x | y, over="bool int", commutes=True)
XOR = _op("xor", _BINARY, lambda d, t, x, y: x ^ y, over="bool int", commutes=True)
NOT = _op("not", _UNARY, lambda d, t, x: d.invert(x), over="bool int")
SHL = _op("shl", _BINARY, lambda d, t, x, n: x << (n & t.bits - 1))
ASHR = _op("ashr", _BINARY, lambda d, t, x, n: x >> (n & t.bits - 1))
LSHR = _op("lshr", _BINARY, lambda d, t, x, n: d.lshr(x, n & t.bits - 1))
POPCOUNT = _op("popcount", _UNARY, _popcount)
CLZ = _op("clz", _UNARY, _zeros(leading=True))  # the zeros above the highest one. Of 0, that is the width
CTZ = _op("ctz", _UNARY, _zeros(leading=False))  # those below the lowest one

EQ = _op("eq", _COMPARE, lambda d, t, x, y: x == y, commutes=True)
NE = _op("ne", _COMPARE, lambda d, t, x, y: x != y, commutes=True)
LT = _op("lt", _COMPARE, lambda d, t, x, y: x < y)
LE = _op("le", _COMPARE, lambda d, t, x, y: x <= y)
ULT = _op("ult", _COMPARE, lambda d, t, x, y: d.ult(x, y))
ULE = _op("ule", _COMPARE, lambda d, t, x, y: d.invert(d.ult(y, x)))
ADD_OVERFLOWS = _op("add_overflows", "i64 i64 -> bool", _overflows(_add), commutes=True)
SUB_OVERFLOWS = _op("sub_overflows", "i64 i64 -> bool", _overflows(_sub))
MUL_OVERFLOWS = _op("mul_overflows", "i64 i64 -> bool", _overflows(_mul), commutes=True)
OVERFLOW_TESTS = {ADD: ADD_OVERFLOWS, SUB: SUB_OVERFLOWS, MUL: MUL_OVERFLOWS}

# Floats follow IEEE 754 with any NaN standing for every other. A `fast` op may be reassociated,
# fused or turned into a multiplication by a reciprocal.
FADD = _float("fadd", _BINARY, lambda d, t, x, y: d.fadd(x, y), aux="fast", commutes=True)
FSUB = _float("fsub", _BINARY, lambda d, t, x, y: d.fsub(x, y), aux="fast")
FMUL = _float("fmul", _BINARY, lambda d, t, x, y: d.fmul(x, y), aux="fast", commutes=True)
FDIV = _float("fdiv", _BINARY, lambda d, t, x, y: d.fdiv(x, y), aux="fast")
FMA = _float("fma", "T T T -> T", lambda d, t, x, y, z: d.fma(x, y, z))  # x * y + z, rounded once
FNEG = _float("fneg", _UNARY, lambda d, t, x: d.fneg(x))
FABS = _float("fabs", _UNARY, lambda d, t, x: d.fabs(x))
SQRT = _float("sqrt", _UNARY, lambda d, t, x: d.sqrt(x))
COPYSIGN = _float("copysign", _BINARY, lambda d, t, x, y: d.ite(d.is_negative(y), d.fneg(d.fabs(x)), d.fabs(x)))
FLOOR = _float("floor", _UNARY, lambda d, t, x: d.integral(x, "down"))
CEIL = _float("ceil", _UNARY, lambda d, t, x: d.integral(x, "up"))
FTRUNC = _float("ftrunc", _UNARY, lambda d, t, x: d.integral(x, "zero"))
NEAREST = _float("nearest", _UNARY, lambda d, t, x: d.integral(x, "even"))
FEQ = _float("feq", _COMPARE, lambda d, t, x, y: d.feq(x, y), commutes=True)
FNE = _float("fne", _COMPARE, lambda d, t, x, y: d.invert(d.feq(x, y)), commutes=True)
FLT = _float("flt", _COMPARE, lambda d, t, x, y: d.flt(x, y))
FLE = _float("fle", _COMPARE, lambda d, t, x, y: d.flt(x, y) | d.feq(x, y))

SELECT = _op("select", "C T T -> T", lambda d, t, c, x, y: d.ite(c, x, y), over=_ANY)

# Conversions. `ftosi` rounds toward zero.
ZEXT = _op("zext", "T -> U", lambda d, t, x: d.zext(x, t.bits), over="bool int", to="int")
SEXT = _op("sext", "T -> U", lambda d, t, x: d.sext(x, t.bits), to="int")
TRUNC = _op("trunc", "T -> U", lambda d, t, x: d.trunc(x, t.bits), to="int")
SITOF = _op("sitof", "T -> U", lambda d, t, x: d.sitof(x, t.bits), to="float")
UITOF = _op("uitof", "T -> U", lambda d, t, x: d.sitof(d.zext(x, d.width(x) + 1), t.bits), to="float")
FTOSI = _float(
    "ftosi", "T -> U", lambda d, t, x: d.ftosi(x, t.bits), to="int", requires=lambda d, t, x: d.fits_signed(x, t.bits)
)
# The same, but what does not fit gives the lowest integer.
FTOSI_OR_LOWEST = _float("ftosi_or_lowest", "T -> U", _converted_or_lowest, to="int")
FCONVERT = _float("fconvert", "T -> U", lambda d, t, x: d.fconvert(x, t.bits), to="float")
TO_BITS = _float("to_bits", "T -> U", lambda d, t, x: d.to_bits(x), to="int")
FROM_BITS = _op("from_bits", "T -> U", lambda d, t, x: d.from_bits(x), to="float")
REMASK = _op("remask", "T -> U", lambda d, t, x: x, over="bool", to="bool")  # a mask for lanes of another width

# Across lanes. Lane 0 is the one at the lowest address, and half of two lanes is a scalar.
SPLAT = _op("splat", "* -> T", over=_ANY)
IOTA = _op("iota", "-> T")  # 0, 1, 2, ...
LOW = _op("low", "T -> H", over="int float")  # the first half of the lanes
HIGH = _op("high", "T -> H", over="int float")
JOIN = _op("join", "H H -> T", over="int float")  # the lanes of the first, then those of the second
# Each lane takes the one at its place in the auxiliary field, where the second operand's lanes follow the first's.
SHUFFLE = _op("shuffle", "T T -> T", over="int float", aux="places")
COMPRESS = _op("compress", "T C -> T", over="int float")  # the lanes that are true, in their order, and then zeros
ALL = _op("all", "T -> bool", over="bool")
COUNT = _op("count", "T -> i64", over="bool")  # of the lanes that are true

# Checks. The operands of `index`, and those after the condition of `check`, go with the reason to the exit.
CHECK = _op("check", "bool * ->", requires=lambda d, t, c, *payload: c, exits=True)
CHECKED_ADD = _op("checked_add", "i64 i64 -> i64", _add, requires=_exact(_add), exits=True, commutes=True)
CHECKED_SUB = _op("checked_sub", "i64 i64 -> i64", _sub, requires=_exact(_sub), exits=True)
CHECKED_MUL = _op("checked_mul", "i64 i64 -> i64", _mul, requires=_exact(_mul), exits=True, commutes=True)
UNCHECKED = {CHECKED_ADD: ADD, CHECKED_SUB: SUB, CHECKED_MUL: MUL}
# A negative index counts from the end. The length `n` is never negative.
INDEX = _op("index", "i64 i64 -> i64", _wrapped, requires=lambda d, t, i, n: d.ult(_wrapped(d, t, i, n), n), exits=True)
# Its first operand, with the promise that here it is at least 0 and below the second. It costs nothing.
INSIDE = _op(
    "inside", "i64 i64 -> i64", lambda d, t, i, n: i, requires=lambda d, t, i, n: (i >= 0) & (i < n), pinned=True
)

# Memory needs no alignment.
LOAD = _op("load", "i64 -> T", over="int float", aux="access", pinned=True)
LOAD_IF = _op("load_if", "i64 C -> T", over="int float", aux="access", pinned=True)  # the other lanes are zero
STORE = _op("store", "i64 T ->", over="int float", aux="access", writes=True)
STORE_IF = _op("store_if", "i64 T C ->", over="int float", aux="access", writes=True)  # the lanes that are true
COPY_BLOCK = _op("copy_block", "i64 i64 i64 ->", writes=True)  # to, from, bytes; they may overlap
ZERO_BLOCK = _op("zero_block", "i64 i64 ->", writes=True)  # at, bytes
PREFETCH = _op("prefetch", "i64 ->", hints=True)  # asks for an address in the cache. Any address will do

# Atomic ops take an aligned i32 or i64, in any region. They are sequentially consistent, except that `atomic_store`
# only releases, unless a `fence` follows it. The two updates give what the memory held before.
ATOMIC_LOAD = _op("atomic_load", "i64 -> T", writes=True)
ATOMIC_STORE = _op("atomic_store", "i64 T ->", writes=True)
ATOMIC_ADD = _op("atomic_add", "i64 T -> T", writes=True)
COMPARE_EXCHANGE = _op("compare_exchange", "i64 T T -> T", writes=True)  # stores the last, if the second is there
FENCE = _op("fence", "->", writes=True)
ATOMICS = (ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_ADD, COMPARE_EXCHANGE)
# What an update leaves in memory, from the domain, the old contents and the operands after the address.
UPDATES: dict[Op, Meaning] = {
    ATOMIC_ADD: lambda d, old, x: old + x,
    COMPARE_EXCHANGE: lambda d, old, expected, new: d.ite(old == expected, new, old),
}

# If its operand is true it calls the outside function `hussar_poll`, and exits if that gives anything but 0. The call
# changes no memory that the function uses, and no register.
POLL = _op("poll", "bool ->", exits=True)

# A call's value is its first result; a `result` for each further one follows it directly.
CALL = _op("call", "* -> T", over=f"void {_ANY}", aux="callee", writes=True)
RESULT = _op("result", "* -> T", over=_ANY, aux="count", pinned=True)
PURE_CALL = _op("pure_call", "* -> T", over="int float", aux="name")  # of a C function that only computes
# The same, but any value within a few units in the last place will do. Zeros, infinities and NaN are still C's.
APPROXIMATE = _op("approximate", "* -> T", over="float", aux="name")
_FUNCTIONS = "exp exp2 expm1 log log2 log10 log1p pow sin cos tanh atan atan2 erf lgamma"
APPROXIMABLE = frozenset(name + width for name in _FUNCTIONS.split() for width in ("", "f"))
PURE_CALLS = (PURE_CALL, APPROXIMATE)

# Its operands are a task, a context, a count, and a size: 0 if several threads are not to be used, or else a number
# that grows with the work. The task is a function of the module. It is called as `task(context, start, stop)` on ranges
# that cover `0 .. count` once, in any order or at the same time. The result is 1, or 0 if a call gave 0; the remaining
# ranges may then be skipped. A pass lowers it.
PARALLEL_FOR = _op("parallel_for", "i64 i64 i64 i64 -> i64", writes=True)

JUMP = _op("jump", "->", ends=True)
BRANCH = _op("branch", "bool ->", ends=True)
RETURN = _op("return", "* ->", ends=True)
FAIL = _op("fail", "* ->", ends=True, exits=True)

ONLY_ON_VECTORS = frozenset({LOW, HIGH, JOIN, SHUFFLE, COMPRESS, ALL, COUNT, LOAD_IF, STORE_IF})
MAX_PAYLOAD = 6  # operands that one exit reports, each an i64 or f64
