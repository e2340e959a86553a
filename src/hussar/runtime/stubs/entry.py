"""Builds the vectorcall function for one shape of call and one guard for each argument.

    PyObject *entry(PyObject *callable, PyObject **args, size_t nargsf, PyObject *kwnames)

It tests the call, unboxes the arguments, runs the kernel and boxes the result. A call that does not fit is passed
on unchanged to the entry built before it, and by the oldest to the dispatcher's Python code. So the entries of a
function guard a chain that only grows, and each keeps all older ones alive.

The kernel is fallible and so is the entry: when the kernel fails, with its exception set, the entry returns 0.
If that exception is a `Departure`, the entry first asks `recover`, and may pass the call on with nothing written back.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from hussar.driver.native import Kernel, Native
from hussar.driver.stub_builder import StubBuilder
from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import ARENA_BYTES
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Block, Callee, Signature, Value
from hussar.ir.types import I32, I64
from hussar.runtime.dispatch.binding import ArgumentSource, CallShape, Default
from hussar.support import stack
from hussar.support.argument_guards import has_containers, with_type
from hussar.support.symbol_names import RECOVERY, SHARED
from hussar.types import object_layout
from hussar.types.core import Static
from hussar.types.guards import Guard

VECTORCALL = Signature((I64, I64, I64, I64), (I64,), fallible=True)
_CLOSE = f"{SHARED}heap.close"
_RECURSION_LIMIT = Callee("Py_GetRecursionLimit", Signature((), (I32,)))


def build_entry(
    kernel: Kernel,
    shape: CallShape,
    sources: Sequence[ArgumentSource],
    guards: Sequence[Guard],
    otherwise: Native | Callable[..., object],
    new_stub: Callable[[str, Signature], StubBuilder] = StubBuilder,
    exact: bool = True,
    recover: Callable[..., object] | None = None,
    unshared: Callable[..., object] | None = None,
    most_items: Mapping[int, int] = {},
) -> Native:
    """Build an entry, given a source and a guard for each parameter. Unless `exact`, it takes any value that fits.

    `recover` takes a departure, and gives the function that is to run the call or the error to raise. It must
    keep that function alive. `most_items` limits the lengths of containers, by their places among the arguments.
    `unshared` takes a call in which one container would need two types.
    """
    b = new_stub("entry", VECTORCALL)
    _, args, nargsf, kwnames = b.params
    unboxer = Unboxer(b, Block(cold=True), exact, within_container=not exact)
    arena = reflection = None
    if any(map(has_containers, guards)):
        from hussar.library.containers.representation import Reflection

        guards = list(map(with_type, guards, kernel.parameters))
        reflection = Reflection(b, arena := _new_arena(b), failed=Block(cold=True))
        unboxer = unboxer._replace(reflection=reflection)
    expect_shape(unboxer, shape, nargsf, kwnames)
    for number, guard in [
        (source, guard) for source, guard in zip(sources, guards, strict=True) if source in [*most_items]
    ]:
        assert isinstance(number, int)
        unboxer.expect(b.field(b.field(args, 8 * number), object_layout.TYPE), b.address_of(guard.cls))
        b.proceed_if(
            b.op(ops.LE, b.invoke("PyObject_Size", b.field(args, 8 * number)), most_items[number]), unboxer.mismatch
        )
    parts = []
    for source, guard in zip(sources, guards, strict=True):
        if isinstance(source, Default):
            if not isinstance(guard.type, Static):
                parts += unboxer.parts(b.address_of(source.value), guard)
        elif isinstance(source, int):
            parts += unboxer.parts(b.field(args, 8 * source), guard)
        else:
            for number, item in zip(source, guard.items, strict=True):
                parts += unboxer.parts(b.field(args, 8 * number), item)
    if reflection and unshared:
        b.branch(reflection.has_clash(), clash := Block(cold=True), onward := Block())
        b.place(clash)
        b.perform(_CLOSE, reflection.arena)
        pass_on(b, unshared)
        b.place(onward)
    elif reflection:
        reflection.check_sharing(guards, unboxer.mismatch)
    if kernel.level_bytes:
        parts.append(recursion_budget(b, kernel.level_bytes, unboxer.mismatch))
    if arena or kernel.allocates:
        arena = arena or _new_arena(b)
        if kernel.takes_arena:
            parts.append(arena)
        result = _run_in_arena(b, kernel, parts, new_stub)
        if recover:
            b.when(b.op(ops.EQ, result, 0), lambda: _recover(b, recover, arena), rare=True)
        result = reflection.write_back(result) if reflection else result
        b.perform(_CLOSE, arena)
        b.ret(result)
    else:
        if kernel.takes_arena:
            parts.append(b.const(I64, 0))
        b.ret(_run(b, kernel, parts, False, recover))
    if reflection:
        b.place(reflection.failed)
        b.perform(_CLOSE, reflection.arena)
        b.ret(0)

    b.place(unboxer.mismatch)
    if reflection:
        b.perform(_CLOSE, reflection.arena)
    pass_on(b, otherwise)
    return b.load_into_process()


def pass_on(b: StubBuilder, target: Native | Callable[..., object]) -> None:
    """End the entry with the same call of an older entry, or of a Python object."""
    if isinstance(target, Native):
        b.ret(b.invoke(b.define("older_entry", target), *b.params))
    else:
        b.ret(b.invoke("PyObject_Vectorcall", b.address_of(target), *b.params[1:]))


def _recover(b: StubBuilder, recover: Callable[..., object], arena: Value | None) -> None:
    """Return from the entry if the call is run again. Otherwise go on, with an exception set."""
    answer = b.invoke(RECOVERY, b.address_of(recover))
    b.proceed_if(b.op(ops.NE, answer, 0), onward := Block())
    if arena:
        b.perform(_CLOSE, arena)
    b.ret(b.invoke("PyObject_Vectorcall", answer, *b.params[1:]))
    b.place(onward)


def _run(
    b: StubBuilder,
    kernel: Kernel,
    parts: Sequence[Value],
    has_arena: bool,
    recover: Callable[..., object] | None = None,
) -> Value:
    catches = kernel.nogil or recover is not None
    callee = Callee(b.define("kernel", kernel.native), kernel.signature._replace(fallible=not catches))
    saved = b.invoke("PyEval_SaveThread") if kernel.nogil else None
    results = b.call(callee, *parts)
    if saved:
        b.perform("PyEval_RestoreThread", saved)
    if catches:
        succeeded, failed = Block(), Block(cold=True)
        if results and results[0].type is I64:  # which a failure makes 0
            b.proceed_if(b.op(ops.EQ, results[0], 0), succeeded)
        b.branch(b.op(ops.EQ, b.invoke("PyErr_Occurred"), 0), succeeded, failed)
        b.place(failed)
        if recover:
            _recover(b, recover, None)
        b.ret(0)
        b.place(succeeded)
    return Boxer(b, iter(results), has_arena, final=True).box(kernel.result)


def _new_arena(b: StubBuilder) -> Value:
    b.op(ops.ZERO_BLOCK, arena := b.slot(ARENA_BYTES), ARENA_BYTES)
    return arena


def _run_in_arena(
    b: StubBuilder, kernel: Kernel, parts: Sequence[Value], new_stub: Callable[[str, Signature], StubBuilder]
) -> Value:
    """Emit the kernel's call through a wrapper that turns a failure into 0, so that the arena can be closed."""
    inner = new_stub("run", Signature(kernel.signature.params, (I64,), fallible=True))
    inner.ret(_run(inner, kernel, inner.params, True))
    callee = Callee(b.define("run_kernel", inner.load_into_process()), Signature(kernel.signature.params, (I64,)))
    return b.call(callee, *parts)[0]


def expect_shape(unboxer: Unboxer, shape: CallShape, nargsf: Value, kwnames: Value) -> None:
    b = unboxer.b
    unboxer.expect(b.op(ops.SHL, nargsf, 1), shape.positional << 1)  # the top bit is a flag
    if shape.keywords:
        # Name by name, as each call site has a tuple of its own. The names in source code are interned.
        b.proceed_if(b.op(ops.NE, kwnames, 0), unboxer.mismatch)
        unboxer.items(kwnames, tuple([Guard(Static(name), str) for name in shape.keywords]))
    else:
        unboxer.expect(kwnames, 0)


def recursion_budget(b: StubBuilder, level_bytes: int, unmeasured: Block) -> Value:
    """Emit how many calls may nest: Python's recursion limit, or fewer if this thread's stack is too small."""
    floor = b.invoke("PyThread_tss_get", b.symbol(stack.FLOOR_SYMBOL))
    b.proceed_if(b.op(ops.NE, floor, 0), unmeasured)
    room = b.op(ops.SUB, b.slot(8), floor)
    levels = b.op(ops.SMULH, room, (1 << 64) // level_bytes)  # a division, rounded down
    limit = b.convert(ops.SEXT, I64, b.call(_RECURSION_LIMIT)[0])
    return b.op(ops.SMIN, b.op(ops.SUB, levels, 1), limit)  # the outermost call takes one level
