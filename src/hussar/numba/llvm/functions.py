"""Declared functions, and what a call of one emits: LLVM's own by a table, and any other as a call of C."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hussar.frontend.emitting.emitter import Emitter
from hussar.ir import c_types, ops
from hussar.ir import types as ir
from hussar.ir.function import Callee, c_signature, indirect
from hussar.ir.function import Value as IrValue
from hussar.library.numbers.floats import libm
from hussar.numba.llvm import scalars, vectors
from hussar.numba.llvm.binding import SYMBOLS
from hussar.numba.llvm.memory import Memory
from hussar.numba.llvm.types import FunctionType, Type, Value, VectorType, VoidType
from hussar.numba.llvm.values import I1, I128, Refusing, ours, refuse, scalar_type
from hussar.systems import host_system
from hussar.tensor.graph import ELEMENTS

_TYPE_SUFFIXES = re.compile(r"(\.(v\d+)?(p\d+[a-z0-9]*|[if]\d+))*$")


class Module(Refusing):
    known_as = "llvmlite.ir.Module"

    def __init__(self, name: str = "", context: object = None) -> None:
        self.globals: dict[str, Function] = {}

    def get_global(self, name: str) -> Function:
        return self.globals[name]

    def declare_intrinsic(self, intrinsic: str, tys: Sequence[Type] = (), fnty: FunctionType | None = None) -> Function:
        """Without a type, the function has that of its operands, and gives that of the first."""
        return Function(self, fnty or FunctionType(tys[0] if tys else VoidType(), (), var_arg=True), intrinsic)


class _Argument(Refusing):
    known_as = "the parameter of a function"

    def __init__(self) -> None:
        self.attributes: set[str] = set()  # hints, which are ignored
        self.add_attribute = self.attributes.add


class Function(Value, Refusing):
    """A declaration. Only an intrinsic's own code can be built, so it cannot be given a body."""

    known_as = "llvmlite.ir.Function"

    def __init__(self, module: Module, ftype: FunctionType, name: str) -> None:
        self.ftype = self.function_type = ours(ftype, Type)
        self.type, self.name, self.attributes = ftype.as_pointer(), name, set[str]()
        self.args, self.return_value = tuple([_Argument() for _ in ftype.args]), _Argument()
        module.globals[name] = self


def _op(op: ops.Op) -> Callable[..., IrValue]:
    """Emit an op. Any further operand only says that some result may be poison."""
    return lambda e, *operands: e.op(op, *operands[: len(op.operands)])


_ON_INTEGERS: dict[str, Callable[..., Any]] = {
    **{name: _op(ops.BY_NAME[name]) for name in ("abs", "smin", "smax", "umin", "umax")},
    **{name: _op(op) for name, op in (("ctpop", ops.POPCOUNT), ("ctlz", ops.CLZ), ("cttz", ops.CTZ))},
    "bswap": partial(scalars.reversed_fields, width=8),
    "bitreverse": partial(scalars.reversed_fields, width=1),
    "fshl": lambda e, *operands: scalars.funnel_shift(e, True, *operands),
    "fshr": lambda e, *operands: scalars.funnel_shift(e, False, *operands),
    **{f"{name}.sat": partial(scalars.saturated, name=name) for name in ("sadd", "ssub", "uadd", "usub")},
}
_ON_FLOATS: dict[str, Callable[..., IrValue]] = {
    **{name: _op(ops.BY_NAME[name]) for name in ("sqrt", "fabs", "copysign", "floor", "ceil", "fma")},
    **dict.fromkeys(("rint", "nearbyint", "roundeven"), _op(ops.NEAREST)),
    **{name: libm(name) for name in ("sin", "cos", "tan", "exp", "exp2", "log", "log2", "log10", "pow", "round")},
    "trunc": _op(ops.FTRUNC),
    "fmuladd": lambda e, x, y, z: e.binary(ops.FADD, e.binary(ops.FMUL, x, y, True), z, True),
    "minnum": lambda e, x, y: scalars.extreme(e, True, x, y),
    "maxnum": lambda e, x, y: scalars.extreme(e, False, x, y),
}
_NEUTRALS: dict[str, Callable[[ir.Type], int]] = {
    **dict.fromkeys(("add", "or", "xor", "umax"), lambda type: 0),
    **dict.fromkeys(("and", "umin"), lambda type: -1),
    "mul": lambda type: 1,
    "smin": lambda type: type.highest,
    "smax": lambda type: type.lowest,
}
_HINTS = ("assume", "lifetime.start", "lifetime.end", "donothing", "sideeffect", "x86.sse2.pause", "aarch64.hint")


def call_llvm(b: Memory, full_name: str, args: Sequence[Value], fast: bool | None) -> Any:
    """Emit a call of one of LLVM's own functions, and return what holds its result."""
    e, name, held = b.e, _TYPE_SUFFIXES.sub("", full_name).removeprefix("llvm."), list(map(b.held, args))
    type = args[0].type if args else VoidType()
    lane = vectors.lane_type(type)
    alike = [x for arg, x in zip(args, held, strict=True) if arg.type == type]
    kind = "other" if lane in (I1, I128) else scalars.kind_of(lane)
    if kind == "int" and name in _ON_INTEGERS:
        return vectors.lanewise(e, type, partial(_ON_INTEGERS[name], e), alike)
    if kind == "float" and name in _ON_FLOATS:
        return vectors.lanewise(e, type, partial(scalars.on_floats, e, lane, _ON_FLOATS[name]), alike)
    if kind == "int" and lane is type and re.fullmatch(r"[su](add|sub|mul)\.with\.overflow", name):
        return scalars.with_overflow(e, held[0], held[1], name[:4])
    if name.startswith("vector.reduce.") and isinstance(vector := args[-1].type, VectorType):
        return _reduction(e, name.rpartition(".")[2], vector, held, fast)
    if name == "expect":
        return held[0]
    if name == "prefetch":
        e.op(ops.PREFETCH, held[0])
    elif name in ("memcpy", "memmove", "memset"):
        _on_block(b, name, held[0], held[1], b.word(args[2], signed=False))
    elif name == "trap":
        b.trap()
    elif name not in _HINTS:
        refuse(f"{full_name}({', '.join([str(arg.type) for arg in args])})")
    return None


def _reduction(e: Emitter, name: str, type: VectorType, held: list[Any], fast: bool | None) -> IrValue:
    lane = scalar_type(type.element)
    if name in _NEUTRALS and (lane.kind == "int" or name in ("and", "or", "xor")):
        combine, start = partial(e.binary, ops.BY_NAME[name]), e.const(lane, _NEUTRALS[name](lane))
    elif name in ("fadd", "fmul") and lane.kind == "float":
        combine, start = partial(e.binary, ops.BY_NAME[name], aux=fast), held[0]
    elif name in ("fmin", "fmax") and lane.kind == "float":
        combine, start = partial(scalars.extreme, e, name == "fmin"), e.const(lane, float("nan"))
    else:
        refuse(f"llvm.vector.reduce.{name}({type})")
    return vectors.reduced(e, type, held[-1], combine, start)


def _on_block(b: Memory, name: str, to: IrValue, source: IrValue, size: IrValue) -> None:
    def fill(k: IrValue, state: object) -> tuple[()]:
        b.e.store(b.e.at(to, k), source, ELEMENTS)
        return ()

    b.findings.writes = True
    if name == "memset":
        b.e.count(size, (), fill)
    else:
        b.e.op(ops.COPY_BLOCK, to, source, size)


def call_c(b: Memory, function: Value, type: FunctionType, args: Sequence[Value]) -> Any:
    """Call a function by its name or its address."""

    def in_c(type: Type) -> c_types.CType:
        return c_types.Unsigned(ir.I8) if type == I1 else scalar_type(type)

    e, result = b.e, None if isinstance(type.return_type, VoidType) else type.return_type
    params = [in_c(arg.type) for arg in args]
    signature = c_signature(params, in_c(result) if result else None, len(type.args) if type.var_arg else None)
    words = [scalars.resize(e, b.held(arg), ir.I8) if arg.type == I1 else b.held(arg) for arg in args]
    b.findings.writes = True
    if not isinstance(function, Function):
        results = e.call(indirect(signature), b.held(function), *words)
    elif function.name in SYMBOLS:
        b.findings.lasts = False
        results = e.call(indirect(signature), SYMBOLS[function.name], *words)
    elif host_system().symbol(function.name):
        results = e.call(Callee(function.name, signature), *words)
    else:
        raise ValueError(f"this process has no C function {function.name!r}")
    return result and scalars.resize(e, results[0], scalar_type(result))
