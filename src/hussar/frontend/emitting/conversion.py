"""Emits conversions between numbers, and the choice among values whose types have joined."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import Held, Scalar, as_scalar, as_value, coerce, may_raise, take_apart
from hussar.frontend.registry import NotApplicable
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.builder import Builder
from hussar.ir.domain import round_to
from hussar.ir.function import Block, Value
from hussar.support.error_templates import ErrorTemplate, OutgrownInt
from hussar.support.symbol_names import NOTHING
from hussar.types.core import (
    FLOAT,
    FLOAT32,
    INT,
    UINT64,
    Constant,
    Number,
    OptionalOf,
    Type,
)
from hussar.types.semantics import fits

INT_OVERFLOW = ErrorTemplate(OutgrownInt, ("int does not fit in 64 bits",))
_LONGEST_SELECT_CHAIN = 8
_NAN_TO_INT = ErrorTemplate(ValueError, ("cannot convert float NaN to integer",))


def converted_constant(source: Constant, target: Number) -> Constant | None:
    """Convert a constant, or return None to leave that to run time, where it may wrap or raise."""
    value = source.value
    if target.kind == "bool":
        return Constant(target, bool(value))
    if target.kind == "complex":
        real, imag = (
            converted_constant(Constant(source.number.real, x), target.real) for x in (value.real, value.imag)
        )
        return real and imag and Constant(target, complex(real.value, imag.value))
    if source.number.kind == "complex":
        return None
    if target.kind != "float":
        return Constant(target, int(value)) if fits(value, target) else None
    if not fits(value, FLOAT) or (target is FLOAT32 and not source.number.python and float(value) != value):
        return None
    return Constant(target, round_to(float(value), target.bits))


def keep_imaginary(source: Number, target: Number) -> None:
    """Refuse a conversion that Python forbids and NumPy warns of."""
    if source.kind == "complex" and target.kind not in ("complex", "bool"):
        raise NotApplicable("A real number is needed here. Take .real, .imag or abs() of the complex one.")


def truth(e: Emitter, x: Scalar) -> Value:
    if isinstance(x, tuple):
        return e.binary(ops.OR, truth(e, x[0]), truth(e, x[1]))
    return x if x.type is ir.BOOL else e.binary(ops.FNE if x.type.kind == "float" else ops.NE, x, 0)


def cast(e: Emitter, x: Scalar, source: Number, target: Number) -> Scalar:
    """Cast a number as C does: integers wrap, and a float outside of an integer type's range gives any value.

    A complex number that becomes a real one loses its imaginary part.
    """
    if target.kind == "complex":
        if not isinstance(x, tuple):
            return _cast_real(e, x, source, target.real), e.const(target.ir, 0)
        return _cast_real(e, x[0], source.real, target.real), _cast_real(e, x[1], source.real, target.real)
    if isinstance(x, tuple):
        return truth(e, x) if target.kind == "bool" else _cast_real(e, x[0], source.real, target)
    return _cast_real(e, x, source, target)


def _cast_real(e: Emitter, x: Value, source: Number, target: Number) -> Value:
    if x.type is target.ir:
        return x
    if target.kind == "bool":
        return truth(e, x)
    if source.kind == "float":
        return e.convert(ops.FCONVERT, target.ir, x) if target.kind == "float" else _truncate(e, x, target)
    if target.kind != "float":
        return _resize(e, x, source.kind == "int", target.ir)
    if source is UINT64:
        return e.convert(ops.UITOF, target.ir, x)
    if source is INT and target is FLOAT32:  # NumPy rounds a Python int twice
        return e.convert(ops.FCONVERT, ir.F32, e.convert(ops.SITOF, ir.F64, x))
    wide = _resize(e, x, source.kind == "int", ir.I32 if source.highest <= ir.I32.highest else ir.I64)
    return e.convert(ops.SITOF, target.ir, wide)


def _resize(e: Emitter, x: Value, signed: bool, type: ir.Type) -> Value:
    if x.type is type:
        return x
    if type.bits < x.type.bits:
        return e.convert(ops.TRUNC, type, x)
    return e.convert(ops.SEXT if signed else ops.ZEXT, type, x)


def _truncate(e: Emitter, x: Value, target: Number) -> Value:
    if target is UINT64:
        high = e.binary(ops.FLE, 2.0**63, x)
        low = e.convert(ops.FTOSI, ir.I64, e.select(high, e.binary(ops.FSUB, x, 2.0**63), x))
        return e.select(high, e.binary(ops.XOR, low, ir.I64.lowest), low)
    return _resize(e, e.convert(ops.FTOSI, ir.I32 if target.highest <= ir.I32.highest else ir.I64, x), True, target.ir)


def word(e: Emitter, x: Value, source: Number) -> Value:
    """Widen a number to the 64 bits in which an exit reports it."""
    return _cast_real(e, x, source, FLOAT if source.kind == "float" else INT)


def convert(e: Emitter, x: Scalar, source: Number | Constant, target: Number) -> Scalar:
    """Convert a number as `cast` does, but raise if an integer type cannot hold it."""
    if isinstance(source, Constant):
        if result := converted_constant(source, target):
            return as_scalar(e.assemble(result, iter(())))
        if not fits(source.value, source.number):
            e.always_raise(INT_OVERFLOW)
            return as_scalar(e.assemble(Constant(target, 0), iter(())))
        source = source.number
    if target.kind in ("int", "uint"):
        if source.kind == "float":
            _check_float_range(e, word(e, as_value(x), source), target)
        elif source.lowest < target.lowest or source.highest > target.highest:
            _check_integer_range(e, word(e, as_value(x), source), source, target)
    return cast(e, x, source, target)


def _check_integer_range(e: Emitter, x: Value, source: Number, target: Number) -> None:
    message = f"Python integer {{0}} out of bounds for {target.name}"
    reason = ErrorTemplate(
        OutgrownInt if target.python else OverflowError, (message,), (UINT64 if source is UINT64 else INT,)
    )
    if target.bits == 64:
        e.require(e.binary(ops.LE, 0, x), reason, x)
    elif "uint" in (source.kind, target.kind):
        e.require(e.binary(ops.ULT, x, target.highest + 1), reason, x)
    else:
        e.require(e.binary(ops.LE, target.lowest, x), reason, x)
        e.require(e.binary(ops.LE, x, target.highest), reason, x)


def _check_float_range(e: Emitter, x: Value, target: Number) -> None:
    reason = ErrorTemplate(
        OutgrownInt if target.python else OverflowError,
        (f"float {{0}} out of bounds for {target.name}",),
        (FLOAT,),
        _NAN_TO_INT,
    )
    e.require(e.binary(ops.FLT, x, target.highest + 1), reason, x)
    exact = target.lowest == ir.I64.lowest  # no float lies between it and the integer below it
    e.require(e.binary(ops.FLE, target.lowest, x) if exact else e.binary(ops.FLT, target.lowest - 1, x), reason, x)


def choose(e: Emitter, k: Value, options: Sequence[Held], types: Sequence[Type], target: Type) -> Held:
    """Emit the kth option, as the join of their types: a binary search, down to runs short enough for selects.

    A conversion that may raise runs only if its option is chosen.
    """

    def parts_of(n: int) -> list[Value]:
        return take_apart(coerce(e, options[n], types[n], target), target)

    def search(start: int, stop: int) -> list[Value]:
        run = range(start, stop)
        if len(run) == 1 or (len(run) <= _LONGEST_SELECT_CHAIN and not any(may_raise(types[n], target) for n in run)):
            chosen = parts_of(start)
            for n in run[1:]:
                here = k if k.type is ir.BOOL else e.binary(ops.EQ, k, n)
                chosen = list(map(partial(e.select, here), parts_of(n), chosen))
            return chosen
        middle, low, high, after = (start + stop) // 2, Block(), Block(), Block(*target.parts)
        e.branch(k if k.type is ir.BOOL else e.binary(ops.LE, middle, k), high, low)
        for block, span in ((low, (start, middle)), (high, (middle, stop))):
            e.place(block)
            e.jump(after, *search(*span))
        return e.place(after)

    return e.assemble(target, iter(search(0, len(options))))


def absent(b: Builder, type: OptionalOf) -> list[Value]:
    """List the parts of an optional that is None."""
    mask = type.owner_mask
    return [b.symbol(NOTHING) if mask >> n & 1 else b.const(part, 0) for n, part in enumerate(type.parts)]
