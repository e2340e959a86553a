"""LLVM's arithmetic, comparisons and conversions, on what holds one number."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

from hussar.frontend.emitting.conversion import cast
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import as_value
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Value
from hussar.library.encoded.half_bits import rounded, widened
from hussar.library.numbers.floats import libm
from hussar.numba.llvm.types import HalfType, IntType, Type
from hussar.numba.llvm.values import I1, I128, refuse, scalar_type
from hussar.tensor.builder import known
from hussar.types.core import Number

Words = tuple[Value, Value]  # of an i128, the low one first
INTEGER_OPS = ("add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "and", "or", "xor", "shl", "lshr", "ashr")
FLOAT_OPS = ("fadd", "fsub", "fmul", "fdiv", "frem")
CONVERSIONS = {  # the kinds of its operand and of its result, and how their widths compare
    **dict.fromkeys(("zext", "sext"), ("int", "int", "<")),
    **dict.fromkeys(("sitofp", "uitofp"), ("int", "float", "<=>")),
    **dict.fromkeys(("fptosi", "fptoui"), ("float", "int", "<=>")),
    "trunc": ("int", "int", ">"),
    "fpext": ("float", "float", "<"),
    "fptrunc": ("float", "float", ">"),
    "ptrtoint": ("pointer", "int", "<=>"),
    "inttoptr": ("int", "pointer", "<=>"),
}
_MIRRORED = {">": "<", ">=": "<="}
_SIGNED = {"==": ops.EQ, "!=": ops.NE, "<": ops.LT, "<=": ops.LE}
_UNSIGNED = _SIGNED | {"<": ops.ULT, "<=": ops.ULE}
_ORDERED = {"==": ops.FEQ, "<": ops.FLT, "<=": ops.FLE}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", "<=": ">", ">": "<=", ">=": "<", "ord": "uno", "uno": "ord"}


def kind_of(type: Type) -> str:
    if type.is_pointer:
        return "pointer"
    return "int" if isinstance(type, IntType) else "float" if type.text in ("half", "float", "double") else "other"


def width_of(type: Type) -> int:
    return getattr(type, "width", 64)


def arithmetic(e: Emitter, name: str, type: Type, x: Any, y: Any, fast: bool | None = None) -> Any:
    if type == I128:
        return _wide(e, name, x, y)
    if name in FLOAT_OPS:
        emit = libm("fmod") if name == "frem" else lambda e, x, y: e.binary(ops.BY_NAME[name], x, y, fast)
        return on_floats(e, type, emit, x, y)
    if type == I1 and name not in ("and", "or", "xor"):
        refuse(f"{name} of i1")
    return e.binary(ops.BY_NAME[name], x, y)


def on_floats(e: Emitter, type: Type, emit: Callable[..., Value], *operands: Value) -> Value:
    """Emit a function of floats. Halves are computed as singles, and rounded."""
    if isinstance(type, HalfType):
        return rounded(e, emit(e, *[widened(e, x) for x in operands]))
    return emit(e, *operands)


def _wide(e: Emitter, name: str, x: Words, y: Words) -> Words:
    if name in ("and", "or", "xor"):
        return e.binary(ops.BY_NAME[name], x[0], y[0]), e.binary(ops.BY_NAME[name], x[1], y[1])
    if name in ("add", "sub"):
        op = ops.BY_NAME[name]
        low = e.binary(op, x[0], y[0])
        carry = e.binary(ops.ULT, *((low, x[0]) if name == "add" else (x[0], y[0])))
        return low, e.binary(op, e.binary(op, x[1], y[1]), e.convert(ops.ZEXT, ir.I64, carry))
    if name == "mul":
        return e.binary(ops.MUL, x[0], y[0]), e.offset(e.binary(ops.UMULH, x[0], y[0]), x, y[::-1])
    if name not in ("shl", "lshr", "ashr"):
        refuse(f"{name} of i128")
    # The word that bits leave, and the one that they enter. Two shifts make the crossing right for a count of 0.
    op, count, (source, other) = ops.BY_NAME[name], y[0], x if name == "shl" else x[::-1]
    along, back = (ops.SHL, ops.LSHR) if name == "shl" else (ops.LSHR, ops.SHL)
    crossing = e.binary(back, e.binary(back, source, 1), e.unary(ops.NOT, count))
    moved, is_short = e.binary(op, source, count), e.fold(ops.ULT, count, 64)
    emptied = e.pick(is_short, moved, e.binary(op, source, 63) if name == "ashr" else 0)
    entered = e.pick(is_short, e.binary(ops.OR, e.binary(along, other, count), crossing), moved)
    return (emptied, entered) if name == "shl" else (entered, emptied)


def compare_integers(e: Emitter, signed: bool, relation: str, type: Type, x: Any, y: Any) -> Value:
    if relation not in _OPPOSITES or relation in ("ord", "uno"):
        raise ValueError(f"invalid comparison {relation!r} for icmp")
    if relation in _MIRRORED:
        relation, x, y = _MIRRORED[relation], y, x
    op = (_SIGNED if signed else _UNSIGNED)[relation]
    if type == I128:
        return e.select(
            e.binary(ops.EQ, x[1], y[1]), e.binary(_UNSIGNED[relation], x[0], y[0]), e.binary(op, x[1], y[1])
        )
    return e.binary(op, *[resize(e, each, ir.I8, signed) if type == I1 else each for each in (x, y)])


def compare_floats(e: Emitter, ordered: bool, relation: str, type: Type, x: Value, y: Value) -> Value:
    if relation not in _OPPOSITES:
        raise ValueError(f"invalid comparison {relation!r} for fcmp")
    if relation == "uno" or not (ordered or relation == "ord"):
        return e.unary(ops.NOT, compare_floats(e, True, _OPPOSITES[relation], type, x, y))
    if isinstance(type, HalfType):
        x, y = widened(e, x), widened(e, y)
    if relation == "ord":
        return e.all_of([e.binary(ops.FEQ, x, x), e.binary(ops.FEQ, y, y)])
    if relation == "!=":
        return e.any_of([e.binary(ops.FLT, x, y), e.binary(ops.FLT, y, x)])
    return e.binary(_ORDERED[_MIRRORED.get(relation, relation)], *((y, x) if relation in _MIRRORED else (x, y)))


def resize(e: Emitter, x: Value, type: ir.Type, signed: bool = False) -> Value:
    """Extend or truncate an integer or a boolean."""
    if x.type is type:
        return x
    if type is ir.BOOL:
        return e.binary(ops.NE, e.binary(ops.AND, x, 1), 0)
    if x.type is ir.BOOL:
        one = e.convert(ops.ZEXT, type, x)
        return e.unary(ops.NEG, one) if signed else one
    if known(x) is not None:
        return e.const(type, x.aux if signed else x.aux % (1 << x.type.bits))
    return e.convert(ops.TRUNC if type.bits < x.type.bits else ops.SEXT if signed else ops.ZEXT, type, x)


def convert(e: Emitter, name: str, source: Type, target: Type, x: Any) -> Any:
    signed, kinds = name in ("sext", "sitofp", "fptosi"), CONVERSIONS[name][:2]
    if "float" not in kinds:
        low = resize(e, x[0] if source == I128 else x, ir.I64 if target == I128 else scalar_type(target), signed)
        return (low, e.binary(ops.ASHR, low, 63) if signed else e.word(0)) if target == I128 else low
    if isinstance(source, HalfType):
        x = widened(e, x)
    if kinds[0] == "int" and scalar_type(source) is ir.BOOL:
        x = resize(e, x, ir.I8, signed)
    integer = "int" if signed else "uint"
    given = Number(integer if kinds[0] == "int" else "float", x.type.bits)
    if kinds[1] == "int":
        return resize(
            e, as_value(cast(e, x, given, Number(integer, max(8, scalar_type(target).bits)))), scalar_type(target)
        )
    if isinstance(target, HalfType):
        return rounded(e, x if kinds[0] == "float" else as_value(cast(e, x, given, Number("float", 64))))
    return cast(e, x, given, Number("float", width_of(target)))


def with_overflow(e: Emitter, x: Value, y: Value, name: str) -> tuple[Value, Value]:
    """Emit `sadd`, `umul` or one of their like: the wrapped result, and whether it differs from the true one."""
    signed, op = name[0] == "s", ops.BY_NAME[name[1:]]
    result = e.binary(op, x, y)
    if x.type is not ir.I64:
        wide_x, wide_y, wrapped = (resize(e, each, ir.I64, signed) for each in (x, y, result))
        return result, e.binary(ops.NE, e.binary(op, wide_x, wide_y), wrapped)
    if signed:
        return result, e.op(ops.BY_NAME[f"{name[1:]}_overflows"], x, y)
    if op is ops.MUL:
        return result, e.binary(ops.NE, e.binary(ops.UMULH, x, y), 0)
    return result, e.binary(ops.ULT, *((result, x) if op is ops.ADD else (x, y)))


def saturated(e: Emitter, x: Value, y: Value, name: str) -> Value:
    result, overflows = with_overflow(e, x, y, name)
    if name[0] == "u":
        return e.select(overflows, -1 if name == "uadd" else 0, result)
    return e.select(overflows, e.binary(ops.XOR, e.binary(ops.ASHR, x, x.type.bits - 1), x.type.highest), result)


def reversed_fields(e: Emitter, x: Value, width: int) -> Value:
    """Reverse the order of the bytes or of the bits, by swapping ever wider neighbours."""

    def swapped(x: Value, step: int) -> Value:
        mask = ((1 << x.type.bits) - 1) // ((1 << step) + 1)
        lower, upper = e.binary(ops.AND, x, mask), e.binary(ops.AND, e.binary(ops.LSHR, x, step), mask)
        return e.binary(ops.OR, e.binary(ops.SHL, lower, step), upper)

    return reduce(swapped, [step for step in (1, 2, 4, 8, 16, 32) if width <= step < x.type.bits], x)


def funnel_shift(e: Emitter, left: bool, high: Value, low: Value, count: Value) -> Value:
    (along, kept), (back, other) = ((ops.SHL, high), (ops.LSHR, low))[:: 1 if left else -1]
    crossing = e.binary(back, e.binary(back, other, 1), e.unary(ops.NOT, count))
    return e.binary(ops.OR, e.binary(along, kept, count), crossing)


def extreme(e: Emitter, least: bool, x: Value, y: Value) -> Value:
    """Emit `minnum` or `maxnum`, which prefer a number to NaN."""
    beats = e.binary(ops.FLT, *((y, x) if least else (x, y)))
    return e.select(e.any_of([beats, e.binary(ops.FNE, x, x)]), y, x)
