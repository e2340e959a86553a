"""Values of a `FunctionType`: functions that are called through a pointer, so that one caller serves them all.

A function becomes such a value by being compiled for the signature, as a program of its own that any thread may run.
Its code takes the parts of the arguments and the caller's arena, and gives a result that the caller owns. Nothing says
when the last copy of a pointer is gone, so the code and the function are kept for good.
"""

from __future__ import annotations

import ctypes
import operator
from contextlib import suppress
from typing import Any

from hussar.driver.backends import host_backend
from hussar.driver.compiler import load_kernel, optimised
from hussar.driver.native import Native
from hussar.errors import CompileError
from hussar.frontend.declarations.signatures import conformed, converted, declared_result, with_any_views
from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter, Reasons
from hussar.frontend.emitting.objects import ELSEWHERE, Objects
from hussar.frontend.emitting.representation import Held, owners_in, represents, take_apart
from hussar.frontend.messages import TOO_DEEP
from hussar.frontend.options import Options
from hussar.frontend.program import Program
from hussar.frontend.registry import REGISTRY
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Call, Compute, Operand, Role, reachable_from
from hussar.ir import ops
from hussar.ir.function import Callee, Function, Signature, Value, indirect
from hussar.ir.types import I64
from hussar.library.python.function_unions import WordRepresentation, picked
from hussar.numba.policy import NumbaSemantics
from hussar.runtime.dispatch.dispatcher import Dispatcher
from hussar.support.matching import Declared, cost_of
from hussar.types import object_layout
from hussar.types.callables import Step, object_of
from hussar.types.containers import Container
from hussar.types.core import NONE, Static, TupleOf, Type
from hussar.types.functions import FunctionOf, functions_in
from hussar.types.lasting import any_lasts

_CODE, _OBJECT = 0, 8
_SEMANTICS = NumbaSemantics()
_RECORDS: dict[tuple[object, FunctionOf], Any] = {}


def _signature(type: FunctionOf) -> Signature:
    return Signature((*TupleOf(type.parameters).parts, I64), type.result.parts, True)


def _forward(function: Any, finish: Any, *args: Any) -> Any:
    return finish(function(*args))


_forward.is_nested = True  # type: ignore[attr-defined]


def _lasts(type: FunctionOf) -> bool:
    return any_lasts([*type.parameters, type.result])


def _compiled(function: object, type: FunctionOf) -> Native:
    result = with_any_views(type.result)

    def owned(e: Emitter, held: Held, source: Type) -> Held:
        held = converted(e, held, source, result, _SEMANTICS)
        for owner in owners_in(held, result):
            e.retain(owner)
        return held

    def finish(site: Site, given: Operand) -> Operand:
        callees = {step.callee for step in site.steps if isinstance(step, Call)}
        steps = [step for each in callees.union(*map(reachable_from, callees)) for step in each.steps]
        if not _lasts(type) and any(isinstance(step, Compute) and step.role.shares for step in steps):
            raise CompileError(
                "it shares a typed container or an instance with Python, and its callers do not expect that"
            )
        given = Operand(NONE) if result == NONE else declared_result(site, given, type.result)
        return site.compute(result, lambda e, held: owned(e, held, given.type), given, role=Role.KEEPS)

    types = [Static(function), Static(Step(finish)), TupleOf(tuple(map(with_any_views, type.parameters)))]
    options = Options(semantics=_SEMANTICS, parallel=True)  # as it may be called in a parallel loop
    program = optimised(_forward, types, options, host_backend(), library=True)  # type: ignore[arg-type]
    calls = [value.aux for each in program.module.values() for value in each.values() if value.op is ops.CALL]
    may_recur = program.recursive or any(not callee.name and callee.signature.fallible for callee in calls)
    kernel = load_kernel(program, host_backend())
    if not may_recur and kernel.signature == _signature(type):
        return kernel.native
    e = Emitter(Function("guarded", _signature(type), exported=True), Reasons(), Objects(), False, NotImplemented)
    *args, arena = e.block.params
    frames = sum(kernel.native.code.stack_bytes.values()) + 64
    budget = e.call_shared("pool.stack_levels", e.slot(8), e.word(frames))
    e.require(e.binary(ops.LT, 0, budget), TOO_DEEP)
    args += [budget] * program.recursive + [arena] * kernel.takes_arena
    results = e.call(Callee("kernel", kernel.signature), *args)
    e.ret(*results if len(results) == len(result.parts) else [e.const(part, 0) for part in result.parts])
    guarded = Program({"guarded": e.finish()}, "guarded", result, False, e.reasons.by_name, {}, False, False, [])
    return load_kernel(guarded, host_backend(), {"kernel": kernel.native}).native


def _record(function: Any, type: FunctionOf) -> Any:
    """Return the two words of a function. They are entered before it is compiled, as it may pass itself on."""
    if ELSEWHERE.get():
        raise CompileError("a built module cannot make a value of a FunctionType", "Leave the signature out.")
    if (function, type) not in _RECORDS:
        older, record = len(_RECORDS), (ctypes.c_void_p * 2)(0, id(object_of(function)))
        _RECORDS[function, type] = record
        try:
            vars(record)["native"] = native = _compiled(function, type)
        except BaseException as error:
            while len(_RECORDS) > older:  # those made meanwhile may hold this one
                _RECORDS.popitem()
            if isinstance(error, CompileError):
                error.problem = f"{Static(function)} cannot be taken as a {type}: {error.problem}"
            raise
        record[0] = native.address
        if isinstance(function, Dispatcher) and not function.closed:
            with suppress(TypeError):  # if it has further parameters, with defaults
                function._kernel_table().declare(function, [Declared(type.parameters, type.result)], at_once=False)
    return _RECORDS[function, type]


@represents(FunctionOf)
class PointerRepresentation(WordRepresentation):
    def coerce(self, e: Emitter, held: Held, source: Type, target: FunctionOf) -> Value:
        records = [e.address_of(_record(function, target)) for function in functions_in(source)]
        return e.field(picked(e, held, records), object_layout.CTYPES_BUFFER)

    def box(self, boxer: Boxer, type: FunctionOf) -> Value:
        return boxer.new_reference(boxer.b.field(next(boxer.values), _OBJECT))


@REGISTRY.register((FunctionOf, operator.call))
def _call(site: Site, function: Operand, /, *operands: Operand, **keywords: Operand) -> Operand:
    type = function.type
    assert isinstance(type, FunctionOf)
    given = TupleOf(tuple([x.type for x in operands]))
    if keywords or cost_of(given, TupleOf(type.parameters), any_real=True) is None:
        problem = f"a {type} cannot be called with {Declared(given.items)}{' and keywords' * bool(keywords)}"
        raise CompileError(problem, "Pass the types of its signature, by position.")
    arguments = pack([conformed(site, *pair, _SEMANTICS) for pair in zip(operands, type.parameters, strict=True)])
    passed, result = with_any_views(TupleOf(type.parameters)), with_any_views(type.result)

    def emit(e: Emitter, *held: Any) -> Held:
        parts = take_apart(converted(e, held[-1], arguments.type, passed, _SEMANTICS), passed)
        results = e.call(indirect(_signature(type)), e.field(held[-2], _CODE), *parts, e.use_arena())
        return e.assemble(result, iter(results), bounded=True)

    # A parallel loop looks at a step's first operand for a container that the step may change.
    containers = [x for x in operands if isinstance(x.type, Container)]
    role = Role.SHARES if _lasts(type) else Role.DROPS if passed.holds_references else Role.KEEPS
    return site.compute(result, emit, *containers, function, arguments, role=role, clobbers=True)
