"""Builds the C function that NumPy calls for a run of elements, or of cores.

    void loop(char **data, npy_intp *lengths, npy_intp *steps, void *unused)

It has two kernels, and chooses by the steps: one for contiguous memory, which can be vectorised, and one for any.
NumPy may have released the GIL, so the loop takes it unless the kernels only compute. A kernel that fails leaves its
exception set, where NumPy finds it in the end; until then the loop does nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from hussar.driver.native import Kernel, Native
from hussar.driver.stub_builder import StubBuilder
from hussar.frontend.emitting.emitter import ARENA_BYTES
from hussar.frontend.program import Program
from hussar.ir import ops
from hussar.ir.function import Block, Callee, Signature, Value
from hussar.ir.types import BY_NAME, I64
from hussar.runtime.stubs.entry import recursion_budget
from hussar.runtime.ufuncs.destination import Destination
from hussar.support.symbol_names import SHARED
from hussar.support.ufuncs.layouts import CoreLayout
from hussar.tensor.builder import State
from hussar.types.encoded import ScalarType

_LOOP = Signature((I64,) * 4, ())
_CHUNK = 512  # elements. An input that is one value throughout is written out this often, to look contiguous
_SHORT = 16  # elements, below which that is not worth it
_OWNER = np.empty(0)  # stands for the arrays that NumPy's memory belongs to, should a core be passed to Python
_Run = Callable[[Sequence[Value]], object]  # emits the call of a kernel on the parts of its arguments
_Body = Callable[[StubBuilder, _Run, _Run], None]


def only_computes(program: Program) -> bool:
    """Return whether optimised code can neither raise nor call outside, other than to a maths function."""
    values = (
        v for function in program.module.values() for block in function.blocks for v in (*block.values, block.end)
    )
    return not program.recursive and not any(
        value.op.exits or (value.op is ops.CALL and value.aux.name not in program.module) for value in values
    )


def over_elements(to: Destination, dense: Program, strided: Program, elements: Sequence[ScalarType]) -> Native:
    """Build an element-wise loop from two programs that take each operand as an array of one axis."""
    return _inner_loop(to, dense, strided, partial(_elements, [element.bits // 8 for element in elements]))


def over_cores(
    to: Destination, dense: Program, strided: Program, layout: CoreLayout, elements: Sequence[ScalarType]
) -> Native:
    """Build a loop over cores. The programs take each operand's first core, each one's step, and then the count.

    A core without axes is an array of one element.
    """
    return _inner_loop(to, dense, strided, partial(_cores, layout, [element.bits // 8 for element in elements]))


def _words(b: StubBuilder, address: Value, count: int) -> list[Value]:
    return [b.field(address, 8 * number) for number in range(count)]


def _elements(sizes: list[int], b: StubBuilder, dense: _Run, strided: _Run) -> None:
    data, steps, count = _words(b, b.params[0], len(sizes)), _words(b, b.params[2], len(sizes)), b.field(b.params[1], 0)
    adjacent = [b.fold(ops.EQ, *pair) for pair in zip(steps, sizes, strict=True)]
    long = b.fold(ops.LE, _SHORT, count)
    repeated = [b.fold(ops.AND, b.fold(ops.EQ, step, 0), long) for step in steps[:-1]]

    def in_chunks() -> State:
        chunk = b.pick(b.any_of(repeated), b.fold(ops.SMIN, count, _CHUNK), count)
        starts = [*map(partial(_written_out, b, chunk), repeated, data, sizes), data[-1]]
        header, inside, after = Block(I64), Block(), Block()
        b.jump(header, 0)
        (done,) = b.place(header)
        b.branch(b.fold(ops.LT, done, count), inside, after)
        b.place(inside)
        length = b.fold(ops.SMIN, chunk, b.fold(ops.SUB, count, done))
        dense(
            [
                x
                for at, step in zip(starts, steps, strict=True)
                for x in (b.offset(at, [done], [step]), length, b.address_of(_OWNER))
            ]
        )
        b.jump(header, b.fold(ops.ADD, done, length))
        b.place(after)
        return ()

    def at_once() -> State:
        strided([x for at, step in zip(data, steps, strict=True) for x in (at, count, step, b.address_of(_OWNER))])
        return ()

    b.either(b.all_of([adjacent[-1], *map(b.any_of, zip(adjacent, repeated, strict=False))]), in_chunks, at_once)


def _written_out(b: StubBuilder, count: Value, repeated: Value, data: Value, size: int) -> Value:
    """Emit the address of an input's adjacent elements: its data, or copies in the frame if it is `repeated`."""
    room, unit = b.slot(_CHUNK * size), BY_NAME[f"i{8 * min(size, 8)}"]

    def copy(k: Value, state: State) -> State:
        for offset in range(0, size, 8):
            b.set_field(b.offset(room, [k], [b.word(size)]), offset, b.field(data, offset, unit))
        return state

    b.count(b.pick(repeated, count, 0), (), copy)
    return b.pick(repeated, room, data)


def _cores(layout: CoreLayout, sizes: list[int], b: StubBuilder, dense: _Run, strided: _Run) -> None:
    data, (count, *lengths) = _words(b, b.params[0], len(sizes)), _words(b, b.params[1], 1 + len(layout.axes))
    steps = iter(_words(b, b.params[2], len(sizes) + sum(map(len, layout.cores))))
    outer = [next(steps) for _ in sizes]
    shapes = [[lengths[layout.axes.index(axis)] for axis in core] or [b.word(1)] for core in layout.cores]
    strides = [[next(steps) for _ in core] or [b.word(size)] for core, size in zip(layout.cores, sizes, strict=True)]
    contiguous = [
        b.any_of([b.fold(ops.EQ, stride, b.product([size, *shape[axis + 1 :]])), b.fold(ops.LE, shape[axis], 1)])
        for shape, own, size in zip(shapes, strides, sizes, strict=True)
        for axis, stride in enumerate(own)
    ]

    def each(run: _Run, told: Sequence[Sequence[Value]]) -> State:
        cores = zip(data, shapes, told, strict=True)
        run([*[x for at, shape, own in cores for x in (at, *shape, *own, b.address_of(_OWNER))], *outer, count])
        return ()

    b.either(b.all_of(contiguous), partial(each, dense, [()] * len(sizes)), partial(each, strided, strides))


def _inner_loop(to: Destination, dense: Program, strided: Program, body: _Body) -> Native:
    in_python, allocates = not all(map(only_computes, (dense, strided))), dense.allocates or strided.allocates
    kernels = [to.load(program) for program in (dense, strided)]  # which uses up their IR
    work = to.new_stub("work", Signature(_LOOP.params, (I64,), fallible=True))  # the last parameter is the arena
    body(work, *[partial(_run, work, f"kernel.{number}", kernel) for number, kernel in enumerate(kernels)])
    work.ret(work.word(0))

    b = to.new_stub("loop", _LOOP)

    def run() -> None:
        arena = b.slot(ARENA_BYTES) if allocates else b.word(0)
        if allocates:
            b.op(ops.ZERO_BLOCK, arena, ARENA_BYTES)
        b.invoke(b.define("work", work.load_into_process()), *b.params[:3], arena)
        if allocates:
            b.perform(f"{SHARED}heap.close", arena)

    if in_python:
        state = b.invoke("PyGILState_Ensure")
        b.when(b.fold(ops.EQ, b.invoke("PyErr_Occurred"), 0), run)
        b.perform("PyGILState_Release", state)
    else:
        run()
    b.perform("numpy.PyUFunc_clearfperr")  # vector code also computes what a branch would have passed over
    b.ret()
    return b.load_into_process()


def _run(b: StubBuilder, name: str, kernel: Kernel, parts: Sequence[Value]) -> None:
    hidden = []
    if kernel.level_bytes:
        unmeasured, onward = Block(cold=True), Block(I64)
        b.jump(onward, recursion_budget(b, kernel.level_bytes, unmeasured))
        b.place(unmeasured)
        b.jump(onward, 0)
        hidden += b.place(onward)
    if kernel.takes_arena:
        hidden.append(b.params[3])
    b.call(Callee(b.define(name, kernel.native), kernel.signature), *parts, *hidden)
