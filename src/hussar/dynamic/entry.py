"""The way into dynamic code from Python, for one shape of call."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from time import perf_counter
from types import FunctionType

from hussar.driver.native import Native
from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import collector, layout
from hussar.dynamic.assumptions import ALL_WORDS, QUICK_WORDS, Unwind
from hussar.dynamic.bytecode.instructions import NULL
from hussar.dynamic.bytecode.operations import define
from hussar.dynamic.drivers import driven, driver_of, step_function
from hussar.dynamic.emitting import routines
from hussar.dynamic.emitting.calls import Convention
from hussar.dynamic.frames import Raised, new_frame
from hussar.dynamic.units import Unit, call_text
from hussar.dynamic.world import World
from hussar.frontend.emitting.error_state import fetch_error, restore_error
from hussar.ir import ops
from hussar.ir.function import Block, Signature, indirect
from hussar.ir.types import I32, I64
from hussar.support import stack

_ADDRESS, _TABLE = 0, 8  # in an entry's header


def entry_for(world: World, count: int, names: Sequence[str]) -> Entry:
    """Make the entry for calls with `count` arguments, of which the last have the `names`.

    The call is itself a function, which is compiled like any other, so binding the arguments costs nothing.
    """
    parameters, arguments = call_text(count, names)
    function = define(f"def f({parameters}): return root({arguments})", {"root": world.following.root})
    return Entry(world, function, Unit(function.__code__, function.__globals__, {}))


def drive_natively(world: World, unit: Unit, callable_of: Callable[[Entry], object]) -> None:
    """Let the real generators of a unit run as dynamic code."""

    @cache
    def step() -> object:
        function, instructions = step_function()
        stepper = Unit(function.__code__, {}, {}, instructions)
        stepper.drives = unit
        return callable_of(Entry(world, function, stepper))

    if unit.is_generator and not unit.is_hidden and not unit.refusal and not world.history.inspects_generators:
        unit.is_driven, unit.drive, unit.driver, unit.step = True, driven, driver_of(unit), step


class Entry:
    """`native` is a vectorcall function that runs the unit on positional arguments."""

    def __init__(self, world: World, function: FunctionType, unit: Unit) -> None:
        self._world, self._function, self._unit = world, function, unit
        for kinds in (*unit.parameters, unit.results):
            kinds |= {object: None}  # so that all stay boxed
        self._header = (ctypes.c_int64 * 2)()
        self.native = self._build(len(unit.parameters))
        world.on_change.append(self._renew)

    def __call__(self, *args: object) -> object:
        """Take a call for which there is no code, and return a value or `Raised`."""
        world = self._world
        clock, started = world.clock, perf_counter() - world.compile_seconds
        frame = new_frame(self._unit, self._function, list(args))
        outcome = world.run_function(frame)
        outcome = world.interpret(frame) if outcome is NULL else outcome
        if not self._unit.is_step:
            world.note_call(world.clock - clock, perf_counter() - world.compile_seconds - started)
        return outcome

    def _renew(self) -> None:
        spot = self._world.spots.get(self._unit)
        version = spot.versions.get(Convention.of(self._unit)) if spot else None
        self._header[:] = [version.compiled.native.address, version.assumptions.address] if version else [0, 0]

    def _end_credit(self, b: StubBuilder) -> None:
        if not self._unit.is_step:
            count = b.word(ctypes.addressof(collector.COUNT))
            b.set_field(count, 0, b.op(ops.SMAX, b.field(count, 0, I32), 0))

    def _build(self, count: int) -> Native:
        b = StubBuilder("dynamic_entry", Signature((I64,) * 4, (I64,)))
        array, header, slowly, ended = b.params[1], b.word(ctypes.addressof(self._header)), Block(), Block(I64)
        floor = b.invoke("PyThread_tss_get", stack.DYNAMIC_FLOOR_KEY)
        b.proceed_if(b.op(ops.LT, floor, top := b.slot(8)), slowly)
        address, words = b.field(header, _ADDRESS), QUICK_WORDS if self._unit.is_step else ALL_WORDS
        b.proceed_if(b.op(ops.AND, b.op(ops.NE, address, 0), b.op(ops.NE, floor, 0)), slowly)
        b.proceed_if(b.op(ops.NE, routines.words_hold(b, b.field(b.field(header, _TABLE), words)), 0), slowly)
        args = [b.field(array, 8 * place) for place in range(count)]
        (result,) = b.call(indirect(Signature((I64,) * (1 + count), (I64,))), address, floor, *args)
        self._end_credit(b)
        routines.return_if(b, b.op(ops.NE, result, 0), result)
        routines.return_if(b, b.op(ops.NE, b.invoke("PyErr_Occurred"), b.address_of(Unwind)), 0)
        unwind = fetch_error(b)
        outcome = b.invoke("PyObject_GetAttr", unwind, b.address_of("outcome"))
        b.perform("Py_DecRef", unwind)
        b.jump(ended, outcome)
        b.place(slowly)
        lowest = b.op(ops.SUB, b.invoke("PyThread_tss_get", stack.FLOOR_KEY), stack.MARGIN // 2)
        b.proceed_if(b.op(ops.LT, lowest, top), full := Block(cold=True))
        b.jump(ended, b.invoke("PyObject_Vectorcall", b.address_of(self), array, count, 0))
        (outcome,) = b.place(ended)
        self._end_credit(b)
        routines.return_if(b, b.op(ops.EQ, outcome, 0), 0)
        routines.return_if(b, b.op(ops.NE, b.field(outcome, layout.TYPE), b.address_of(Raised)), outcome)
        restore_error(b, b.field(outcome, layout.TUPLE_ITEMS))
        b.perform("Py_DecRef", outcome)
        b.ret(0)
        b.place(full)
        b.perform("PyErr_SetObject", b.address_of(RecursionError), b.address_of("maximum recursion depth exceeded"))
        b.ret(0)
        return b.load_into_process()
