"""The IR's ops for C's operators and conversions."""

from __future__ import annotations

from typing import Literal, TypeAlias

from hussar.backend.types import BuildError, Scalar
from hussar.ir import ops
from hussar.ir.builder import Builder
from hussar.ir.function import Value
from hussar.ir.types import BOOL, I32, I64

Binary: TypeAlias = Literal[
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "min", "max"
]
Unary: TypeAlias = Literal["-", "~", "abs", "sqrt", "floor", "ceil"]
_Row = tuple[ops.Op | None, ops.Op | None, ops.Op | None, ops.Op | None]  # signed, unsigned, float, boolean

MIRRORED = {">": "<", ">=": "<="}
BINARY: dict[str, _Row] = {
    "+": (ops.ADD, ops.ADD, ops.FADD, None),
    "-": (ops.SUB, ops.SUB, ops.FSUB, None),
    "*": (ops.MUL, ops.MUL, ops.FMUL, None),
    "/": (ops.SDIV, ops.UDIV, ops.FDIV, None),
    "%": (ops.SREM, ops.UREM, None, None),
    "&": (ops.AND, ops.AND, None, ops.AND),
    "|": (ops.OR, ops.OR, None, ops.OR),
    "^": (ops.XOR, ops.XOR, None, ops.XOR),
    "<<": (ops.SHL, ops.SHL, None, None),
    ">>": (ops.ASHR, ops.LSHR, None, None),
    "==": (ops.EQ, ops.EQ, ops.FEQ, None),
    "!=": (ops.NE, ops.NE, ops.FNE, ops.XOR),
    "<": (ops.LT, ops.ULT, ops.FLT, None),
    "<=": (ops.LE, ops.ULE, ops.FLE, None),
    "min": (ops.SMIN, ops.UMIN, None, None),
    "max": (ops.SMAX, ops.UMAX, None, None),
}
BINARY |= {name: BINARY[other] for name, other in MIRRORED.items()}
UNARY: dict[str, _Row] = {
    "-": (ops.NEG, ops.NEG, ops.FNEG, None),
    "~": (ops.NOT, ops.NOT, None, ops.NOT),
    "abs": (ops.ABS, None, ops.FABS, None),
    "sqrt": (None, None, ops.SQRT, None),
    "floor": (None, None, ops.FLOOR, None),
    "ceil": (None, None, ops.CEIL, None),
}
_SIGN = 1 << 63


def op_for(table: dict[str, _Row], name: str, type: Scalar) -> ops.Op:
    if not isinstance(name, str) or name not in table:
        raise BuildError(f"{name!r} is none of the operators {' '.join(table)}")
    if op := table[name][{"int": int(type._unsigned), "float": 2, "bool": 3}[type._ir.kind]]:
        return op
    raise BuildError(f"{name} does not work on {type}")


def converted(b: Builder, value: Value, source: Scalar, target: Scalar) -> Value:
    old, new = source._ir, target._ir
    if old is new:
        return value
    if new is BOOL:
        return b.op(ops.FNE if old.kind == "float" else ops.NE, value, 0)
    if old.kind == "float":
        return b.convert(ops.FCONVERT, new, value) if new.kind == "float" else _truncated(b, value, target)
    if new.kind == "float":
        value = b.convert(ops.ZEXT, I32, value) if old is BOOL else value
        return b.convert(ops.UITOF if source._unsigned else ops.SITOF, new, value)
    return b.convert(ops.TRUNC if new.bits < old.bits else ops.ZEXT if source._unsigned else ops.SEXT, new, value)


def _truncated(b: Builder, value: Value, target: Scalar) -> Value:
    if target._ir is not I64 or not target._unsigned:
        whole = b.convert(ops.FTOSI, I64, value)
        return whole if target._ir is I64 else b.convert(ops.TRUNC, target._ir, whole)
    large = b.op(ops.FLE, _SIGN, value)
    whole = b.convert(ops.FTOSI, I64, b.op(ops.SELECT, large, b.op(ops.FSUB, value, _SIGN), value))
    return b.op(ops.SELECT, large, b.op(ops.XOR, whole, _SIGN), whole)
