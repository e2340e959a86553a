"""Exceptions that were caught. A block of the arena holds each one's object."""

from __future__ import annotations

from hussar.frontend.emitting.emitter import WORDS, Emitter, Held
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.model.types import BOOL, CAUGHT, NONE, Caught
from hussar.frontend.program import ALREADY_SET
from hussar.frontend.registry import RESTORE_EXCEPTION, SET_CAUSE, TAKE_EXCEPTION
from hussar.frontend.site import Site
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64
from hussar.library import REGISTRY, layout
from hussar.library.objects.box import BOXERS
from hussar.library.routines.blocks import OBJECT


def _object(b: ObjectBuilder, owner: Value) -> Value:
    return b.load(I64, b.at(owner, OBJECT - 1), WORDS)


@REGISTRY.register((Caught, TAKE_EXCEPTION))
def _take(site: Site, _: Operand) -> Operand:
    def emit(e: Emitter) -> Held:
        state, room = e.enter_python(), e.slot(24)
        places = [e.at(room, offset) for offset in (0, 8, 16)]
        e.perform("PyErr_Fetch", *places)
        e.perform("PyErr_NormalizeException", *places)
        cls, error, traceback = [e.field(place, 0) for place in places]
        e.when(e.binary(ops.NE, traceback, 0), lambda: e.perform("PyException_SetTraceback", error, traceback))
        owner = e.call_shared("blocks.adopt", e.use_arena(), error)
        for each in (cls, error, traceback):
            e.perform("Py_DecRef", each)
        e.leave_python(state)
        e.require(e.binary(ops.NE, owner, -1), ALREADY_SET)
        return (owner,)

    return site.compute(CAUGHT, emit, role=Role.KEEPS)


@REGISTRY.register((Caught, RESTORE_EXCEPTION))
def _set(site: Site, caught: Operand) -> Operand:
    def emit(e: Emitter, held: Held) -> None:
        state, error = e.enter_python(), _object(e, *held)
        e.perform("PyErr_SetObject", e.field(error, layout.TYPE), error)
        e.leave_python(state)

    return site.compute(NONE, emit, caught)


@REGISTRY.register((Caught, SET_CAUSE), takes_none=True)
def _set_cause(site: Site, caught: Operand, cause: Operand) -> Operand:
    def emit(e: Emitter, held: Held, given: Held) -> None:
        there, (owner,) = (e.all_of([]), given) if cause.type == CAUGHT else given
        state = e.enter_python()
        (reference,) = e.either(there, lambda: [e.invoke("Py_NewRef", _object(e, owner))], lambda: [e.word(0)])
        e.perform("PyException_SetCause", _object(e, *held), reference)
        e.leave_python(state)

    return site.compute(NONE, emit, caught, cause)


def is_instance(site: Site, caught: Operand, classes: tuple[type, ...]) -> Operand:
    def emit(e: Emitter, held: Held) -> Value:
        own = e.field(_object(e, *held), layout.TYPE)
        found = [e.binary(ops.AND, e.invoke("PyType_IsSubtype", own, e.address_of(cls)), 1) for cls in classes]
        return e.any_of([e.binary(ops.NE, each, 0) for each in found])

    return site.compute(BOOL, emit, caught)


BOXERS[Caught] = lambda boxer, type: boxer.new_reference(_object(boxer.b, next(boxer.values)))
