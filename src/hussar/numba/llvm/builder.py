"""`IRBuilder`: its arithmetic, conversions, aggregates, vectors and calls. Parameters have llvmlite's names."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial, partialmethod
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.ir import ops
from hussar.numba.llvm import scalars, vectors
from hussar.numba.llvm.control import require_type
from hussar.numba.llvm.functions import Function, Module, call_c, call_llvm
from hussar.numba.llvm.memory import Findings, Memory, pointee
from hussar.numba.llvm.types import (
    Aggregate,
    Constant,
    FunctionType,
    HalfType,
    IntType,
    LiteralStructType,
    Type,
    Value,
    VectorType,
)
from hussar.numba.llvm.values import I1, Lazy, Register, assemble, items_of, ours, refuse, scalar_type, take_apart
from hussar.numba.llvm.vectors import lane_type, shaped_like
from hussar.tensor.builder import known


def _is_fast(flags: Collection[str] | str) -> bool | None:
    flags = {flags} if isinstance(flags, str) else set(flags)
    return "fast" in flags or flags >= {"reassoc", "contract"} or None


def _bits(type: Type) -> int:
    return scalars.width_of(lane_type(type)) * (type.count if isinstance(type, VectorType) else 1)


class IRBuilder(Memory):
    def __init__(self, e: object = None, findings: Findings | None = None) -> None:
        if not (isinstance(e, Emitter) and findings):
            refuse("building a module of LLVM")
        super().__init__(e, findings)
        self.module = Module()

    def _lanewise(self, result: Type, emit: Callable[..., Any], kinds: str, first: Value, *others: Value) -> Register:
        for other in others:
            require_type(other, ours(first, Value).type)
        if scalars.kind_of(lane_type(first.type)) not in kinds.split():
            raise TypeError(f"an operand is {first.type}, and should be of the kind {kinds.split()[0]}")
        held = vectors.lanewise(self.e, first.type, emit, list(map(self.held, (first, *others))))
        return Register(shaped_like(first.type, result), held)

    def _binary(self, op: str, lhs: Value, rhs: Value, name: str = "", flags: Collection[str] = ()) -> Register:
        lane = lane_type(ours(lhs, Value).type)
        emit = partial(scalars.arithmetic, self.e, op, lane, fast=_is_fast(flags))
        return self._lanewise(lane, emit, "float" if op in scalars.FLOAT_OPS else "int", lhs, rhs)

    add, sub, mul, sdiv, udiv, srem, urem, and_, or_, xor, shl, lshr, ashr, fadd, fsub, fmul, fdiv, frem = map(
        partial(partialmethod, _binary), scalars.INTEGER_OPS + scalars.FLOAT_OPS
    )

    def not_(self, value: Value, name: str = "") -> Register:
        return self._binary("xor", value, Constant(value.type, -1))

    def neg(self, value: Value, name: str = "") -> Register:
        return self._binary("sub", Constant(value.type, 0), value)

    def fneg(self, arg: Value, name: str = "", flags: object = ()) -> Register:
        emit = partial(scalars.on_floats, self.e, lane_type(arg.type), lambda e, x: e.unary(ops.FNEG, x))
        return self._lanewise(lane_type(arg.type), emit, "float", arg)

    def _icmp(self, signed: bool, cmpop: str, lhs: Value, rhs: Value, name: str = "") -> Register:
        emit = partial(scalars.compare_integers, self.e, signed, cmpop, lane_type(lhs.type))
        return self._lanewise(I1, emit, "int pointer", lhs, rhs)

    def _fcmp(self, ordered: bool, cmpop: str, lhs: Value, rhs: Value, name: str = "", flags: object = ()) -> Register:
        emit = partial(scalars.compare_floats, self.e, ordered, cmpop, lane_type(lhs.type))
        return self._lanewise(I1, emit, "float", lhs, rhs)

    icmp_signed, icmp_unsigned = partialmethod(_icmp, True), partialmethod(_icmp, False)
    fcmp_ordered, fcmp_unordered = partialmethod(_fcmp, True), partialmethod(_fcmp, False)

    def select(self, cond: Value, lhs: Value, rhs: Value, name: str = "", flags: object = ()) -> Register:
        require_type(rhs, lhs.type)
        e, type, held = self.e, lhs.type, [self.held(x) for x in (cond, lhs, rhs)]
        if isinstance(cond.type, VectorType):
            require_type(cond, shaped_like(type, I1))
            return Register(type, vectors.lanewise(e, type, e.select, held))
        require_type(cond, I1)
        parts = map(partial(e.select, held[0]), take_apart(e, type, held[1]), take_apart(e, type, held[2]))
        return Register(type, assemble(type, parts))

    def _convert(self, op: str, value: Value, typ: Type, name: str = "") -> Value:
        source, target = lane_type(ours(value, Value).type), lane_type(ours(typ, Type))
        if value.type == typ:
            return value
        given, made, orders = scalars.CONVERSIONS[op]
        old, new = scalars.width_of(source), scalars.width_of(target)
        order = "<" if old < new else ">" if old > new else "="
        if scalars.kind_of(target) != made or order not in orders or shaped_like(value.type, target) != typ:
            raise TypeError(f"{op} cannot turn {value.type} into {typ}")
        return self._lanewise(target, partial(scalars.convert, self.e, op, source, target), given, value)

    zext, sext, sitofp, uitofp, fptosi, fptoui, trunc, fpext, fptrunc, ptrtoint, inttoptr = map(
        partial(partialmethod, _convert), scalars.CONVERSIONS
    )

    def bitcast(self, value: Value, typ: Type, name: str = "") -> Value:
        e, source = self.e, ours(value, Value).type
        if source == ours(typ, Type):
            return value
        kinds = {scalars.kind_of(lane_type(type)) for type in (source, typ)}
        if not (kinds <= {"int", "float"} or kinds == {"pointer"}) or _bits(source) != _bits(typ):
            raise TypeError(f"bitcast cannot turn {source} into {typ}")
        if shaped_like(source, lane_type(typ)) != typ:
            return Register(typ, vectors.reinterpreted(e, source, typ, self.held(value)))
        old, new = scalar_type(lane_type(source)), scalar_type(lane_type(typ))
        emit = partial(e.convert, ops.TO_BITS if old.kind == "float" else ops.FROM_BITS, new)
        return Register(typ, self.held(value) if old is new else vectors.lanewise(e, typ, emit, [self.held(value)]))

    def convert_from_fp16(self, a: Value, to: Type, name: str = "") -> Value:
        return self._convert("fpext", self.bitcast(a, HalfType()), to)

    def convert_to_fp16(self, a: Value, name: str = "") -> Value:
        return self.bitcast(self._convert("fptrunc", a, HalfType()), IntType(16))

    def _items(self, value: Value) -> list[Register]:
        if not isinstance(type := ours(value, Value).type, Aggregate):
            refuse(f"taking apart a {type}")
        return list(map(Register, type.elements, items_of(self.e, type, self.held(value))))

    def extract_value(self, agg: Value, idx: int | Sequence[int], name: str = "") -> Value:
        for index in [idx] if isinstance(idx, int) else idx:
            agg = self._items(agg)[index]
        return agg

    def insert_value(self, agg: Value, value: Value, idx: int | Sequence[int], name: str = "") -> Register:
        (index, *deeper), items = [idx] if isinstance(idx, int) else idx, self._items(agg)
        value = self.insert_value(items[index], value, deeper) if deeper else value
        require_type(value, items[index].type)
        items[index] = Register(value.type, self.held(value))
        return Register(agg.type, tuple([item.held for item in items]))

    def extract_element(self, vector: Value, idx: Value, name: str = "") -> Value:
        k, held = self.word(idx, signed=False), self.held(vector)
        if isinstance(held, Lazy) and known(k) is not None:
            return Register(lane_type(vector.type), held(k))
        chosen, *others = items = self._items(vector)
        if known(k) is not None:
            return items[int(k.aux)]
        for n, other in enumerate(others, 1):
            chosen = self.select(Register(I1, self.e.fold(ops.EQ, k, n)), other, chosen)
        return chosen

    def insert_element(self, vector: Value, value: Value, idx: Value, name: str = "") -> Register:
        require_type(value, lane_type(vector.type))
        e, k, x = self.e, self.word(idx, signed=False), self.held(value)
        lanes = [e.pick(e.fold(ops.EQ, k, n), x, item.held) for n, item in enumerate(self._items(vector))]
        return Register(vector.type, tuple(lanes))

    def shuffle_vector(self, vector1: Value, vector2: Value, mask: Value, name: str = "") -> Register:
        require_type(vector2, vector1.type)
        if not isinstance(mask, Constant):
            raise TypeError("the mask of a shuffle must be a constant")
        lanes = self._items(vector1) + self._items(vector2)
        chosen = tuple([lanes[known(place.held)].held for place in self._items(mask)])
        return Register(shaped_like(mask.type, lane_type(vector1.type)), chosen)

    def call(
        self,
        fn: Value,
        args: Sequence[Value],
        name: str = "",
        cconv: object = None,
        tail: object = False,
        fastmath: Collection[str] = (),
        **attributes: object,
    ) -> Register:
        if not isinstance(type := pointee(fn), FunctionType):
            raise TypeError(f"{fn.type} cannot be called")
        args = [ours(arg, Value) for arg in args]
        if len(args) < len(type.args) or (len(args) > len(type.args) and not type.var_arg):
            raise TypeError(f"a function of type {type} is given {len(args)} operands")
        for arg, param in zip(args, type.args, strict=False):
            require_type(arg, param)
        if isinstance(fn, Function) and fn.name.startswith("llvm."):
            return Register(type.return_type, call_llvm(self, fn.name, args, _is_fast(fastmath)))
        return Register(type.return_type, call_c(self, fn, type, args))

    def _own(self, function: str, *args: Value, name: str = "") -> Register:
        """Call the function of LLVM's that has the method's name."""
        type = ours(args[0], Value).type
        result = LiteralStructType([type, I1]) if function.endswith("overflow") else type
        return Register(result, call_llvm(self, f"llvm.{function}", args, None))

    ctpop, ctlz, cttz, bswap, bitreverse, fma, assume = map(
        partial(partialmethod, _own), ("ctpop", "ctlz", "cttz", "bswap", "bitreverse", "fma", "assume")
    )
    sadd_with_overflow, ssub_with_overflow, smul_with_overflow = map(
        partial(partialmethod, _own), ("sadd.with.overflow", "ssub.with.overflow", "smul.with.overflow")
    )
    uadd_with_overflow, usub_with_overflow, umul_with_overflow = map(
        partial(partialmethod, _own), ("uadd.with.overflow", "usub.with.overflow", "umul.with.overflow")
    )

    def comment(self, text: str) -> None:
        """Ignore a comment."""
