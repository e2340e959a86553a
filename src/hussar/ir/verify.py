"""Checks that a function is well formed: types, edges, and definitions that dominate their uses."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from operator import attrgetter

from hussar.ir import flow, ops
from hussar.ir.function import TASK, Block, Function, Module, Position, Signature, Value, catches
from hussar.ir.printer import Printer
from hussar.ir.types import F64, I32, I64, VOID, Type, by_letter

_TYPE = attrgetter("type")


class VerifyError(Exception):
    """A broken invariant of the IR. Its message names the function, the block and the instruction."""

    def __init__(self, message: str, position: Position | None = None) -> None:
        super().__init__(message)
        self.position = position


def verify_module(module: Module) -> None:
    for function in module.values():
        verify(function)
        for value in function.values():
            if value.op is ops.PARALLEL_FOR and getattr(module.get(value.args[0].aux), "signature", None) != TASK:
                problem = "the task of a parallel_for must be a function of the module, (i64, i64, i64) -> (i64)"
                raise VerifyError(f"@{function.name}: {problem}", value.position)
            callee = module.get(value.aux.name) if value.op is ops.CALL else None
            if value.op is ops.CALL and not callee and _has_vectors(value.aux.signature):
                raise VerifyError(
                    f"@{function.name} calls @{value.aux.name}: vectors do not pass to C functions", value.position
                )
            catching = callee and callee.signature.results[:1] == (I64,) and catches(value, module)
            if callee and callee.signature != (
                value.aux.signature._replace(fallible=True) if catching else value.aux.signature
            ):
                raise VerifyError(
                    f"@{function.name} calls @{callee.name} with another signature than it has", value.position
                )


def _has_vectors(signature: Signature) -> bool:
    return any(type.lanes > 1 for type in (*signature.params, *signature.results))


def verify(function: Function) -> None:
    """Check a function's invariants. This also drops unreachable blocks, as `flow.analyse` does."""
    listed = set(function.blocks)
    for number, block in enumerate(function.blocks):
        if not hasattr(block, "end") or any(edge.target not in listed for edge in block.edges):
            raise VerifyError(f"@{function.name}, b{number}: the block has no end, or leads out of the function")
    params, results, fallible, prototype = signature = function.signature
    if prototype and prototype.fixed is not None:
        raise VerifyError(f"@{function.name}: a variadic function can be called, but not defined")
    if _has_vectors(signature) and (fallible or len(params) > 2 or len(results) != 1 or results[0].lanes == 1):
        raise VerifyError(f"@{function.name}: only a function from one or two values to a vector can pass vectors")
    as_written = copy(function)  # a message counts the blocks in their order, which the analysis changes
    flow.analyse(function)
    entry = function.blocks[0]
    if entry.incoming or tuple(param.type for param in entry.params) != function.signature.params:
        raise VerifyError(f"@{function.name}: the entry must take the function's parameters, and be no edge's target")
    defined: set[Value] = set()
    for block in function.blocks:
        defined.update(block.params)
        call = None  # that only results have followed so far
        for value in (*block.values, block.end):
            given = tuple(map(_TYPE, value.args))
            fault = (
                _placement_fault(value, block, defined)
                or _signature_fault(value.op, given, value.type)
                or _role_fault(value, given, function)
            )
            if not fault and value.op is ops.RESULT and value.args[0] is not call:
                fault = "a result must follow its call directly"
            if fault:
                printer = Printer(as_written)
                text = printer.instruction(value, block.edges if value is block.end else [])
                raise VerifyError(f"@{function.name}, {printer.labels[block]}: {text}: {fault}", value.position)
            defined.add(value)
            if value.op is not ops.RESULT:
                call = value


def _placement_fault(value: Value, block: Block, defined: set[Value]) -> str | None:
    if value.block is not block or value in defined:
        return "it is recorded in another block, or stands twice"
    if value.op.ends != (value is block.end):
        return "a block has one end, and has it last"
    used = value.args
    if value.op.ends:
        if any(param.block is not block for param in block.params):
            return "a parameter of its block is recorded in another"
        if len(block.edges) != {ops.JUMP: 1, ops.BRANCH: 2}.get(value.op, 0):
            return "wrong number of edges"
        for edge in block.edges:
            if edge.source is not block or [arg.type for arg in edge.args] != [p.type for p in edge.target.params]:
                return "an edge's arguments do not match its target's parameters"
            used += tuple(edge.args)
    for arg in used:
        reaches = arg in defined and arg.block and (arg.block is block or flow.dominates(arg.block, block))
        if not reaches and arg.op not in (ops.CONST, ops.SYMBOL):
            return "an operand is not defined on every path to here"
    return None


def type_fault(value: Value) -> str | None:
    return _signature_fault(value.op, tuple(map(_TYPE, value.args)), value.type)


@lru_cache(maxsize=4096)
def _signature_fault(op: ops.Op, given: tuple[Type, ...], result: Type) -> str | None:
    letters = [letter for letter in op.operands if letter != "*"]
    if len(given) < len(letters) or (len(given) > len(letters) and "*" not in op.operands):
        return f"{op} takes {len(letters)} operands"
    pairs = [*zip(letters, given, strict=False), (op.result, result)]
    main = next((type for letter, type in pairs if letter == "T"), None)
    if main and (main.kind not in op.over or (main.lanes == 1 and op in ops.ONLY_ON_VECTORS)):
        return f"{op} does not work on {main}"
    if op in ops.ATOMICS and main not in (I32, I64):
        return f"{op} does not work on {main}"
    for letter, type in pairs:
        if main and letter == "U":
            if type.kind not in op.to or type.lanes != main.lanes or not _WIDTHS.get(op, _any_width)(main, type):
                return f"{op} cannot turn {main} into {type}"
        elif type is not (wanted := by_letter(letter, main or VOID)):
            return f"expected {wanted}, found {type}"
    return None


def _any_width(source: Type, result: Type) -> bool:
    return True


_WIDTHS: dict[ops.Op, Callable[[Type, Type], bool]] = {
    ops.ZEXT: lambda old, new: old.bits == new.bits if old.kind == "bool" and old.lanes > 1 else old.bits < new.bits,
    ops.SEXT: lambda old, new: old.bits < new.bits,
    ops.TRUNC: lambda old, new: old.bits > new.bits,
    ops.FCONVERT: lambda old, new: old.bits != new.bits,
    ops.REMASK: lambda old, new: old.bits != new.bits,
    ops.TO_BITS: lambda old, new: old.bits == new.bits,
    ops.FROM_BITS: lambda old, new: old.bits == new.bits,
}


def _role_fault(value: Value, given: tuple[Type, ...], function: Function) -> str | None:
    """Check what the signature in the op table cannot say."""
    op = value.op
    if (op.exits or (op is ops.CALL and value.aux.signature.fallible)) and not function.signature.fallible:
        return "only a fallible function may have exits"
    if op in (ops.CHECK, ops.FAIL):
        payload = given[len(op.operands) - 1 :]
        if len(payload) > ops.MAX_PAYLOAD or not set(payload) <= {I64, F64}:
            return f"an exit reports at most {ops.MAX_PAYLOAD} values, each i64 or f64"
    if op is ops.RETURN and given != function.signature.results:
        return f"the function returns {function.signature.results}"
    if op is ops.CALL and (given, value.type) != (value.aux.signature.params, (*value.aux.signature.results, VOID)[0]):
        return "the call does not match its signature"
    if op is ops.PARALLEL_FOR and value.args[0].op is not ops.SYMBOL:
        return "its first operand must name the task"
    if op is ops.PURE_CALL and any(type.lanes > 1 for type in (*given, value.type)):
        return "vectors do not pass to C functions"
    if op is ops.APPROXIMATE and (value.aux not in ops.APPROXIMABLE or set(given) != {value.type}):
        return "it takes the name of a maths function, and operands of its result's type"
    if op is ops.RESULT:
        results = value.args[0].aux.signature.results if len(given) == 1 and value.args[0].op is ops.CALL else ()
        if not 0 < value.aux < len(results) or results[value.aux] is not value.type:
            return "its operand is no call with such a result"
    if op is ops.SHUFFLE and (len(value.aux) != value.type.lanes or max(value.aux) >= 2 * value.type.lanes):
        return "it takes a place for each lane, among the lanes of its two operands"
    if op in (ops.SPLAT, ops.IOTA) and (value.type.lanes == 1 or given != (value.type.lane,) * (op is ops.SPLAT)):
        return f"{op} gives a vector, of its operand's type"
    return None
