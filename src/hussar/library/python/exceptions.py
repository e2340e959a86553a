"""Exceptions as objects: those that were caught, and those whose class runs code. A block of the arena holds each."""

from __future__ import annotations

import sys

from hussar.frontend.emitting.box import Boxer, call_with
from hussar.frontend.emitting.catching import CatchingEmitter, object_of
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.error_state import fetch_error, raise_error, restore_error
from hussar.frontend.emitting.representation import Held, can_box, represents, take_apart
from hussar.frontend.registry import (
    MAKE_EXCEPTION,
    RAISE_OBJECT,
    REGISTRY,
    RESTORE_EXCEPTION,
    SET_CAUSE,
    TAKE_EXCEPTION,
    NotApplicable,
)
from hussar.frontend.site import Site, pack
from hussar.frontend.typed import Operand, Role
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.python.representation import Words, WordsRepresentation
from hussar.support.error_templates import ALREADY_SET
from hussar.types import object_layout
from hussar.types.core import BOOL, CAUGHT, NONE, Caught, Static, TupleOf


def _adopted(e: Emitter, error: Value, state: Value) -> Value:
    """Move a reference into a block, leave Python, and return the owner.

    The reference is NULL if an exception is set.
    """
    owner = e.call_shared("heap.adopt", e.use_arena(), error)
    e.perform("Py_DecRef", error)
    e.leave_python(state)
    e.require(e.binary(ops.LT, 0, owner), ALREADY_SET)
    return owner


@REGISTRY.register((Caught, TAKE_EXCEPTION))
def _take(site: Site, _: Operand, deferred: Operand) -> Operand:
    def emit(e: CatchingEmitter, words: Words) -> Words:
        def fetched() -> list[Value]:
            state = e.enter_python()
            return [_adopted(e, fetch_error(e), state)]

        is_set = e.binary(ops.EQ, words[0], 0) if e.has_matched else e.any_of([])
        return tuple(e.either(is_set, fetched, lambda: [e.word(0)]))

    return site.compute(CAUGHT, emit, deferred, role=Role.READS)


@REGISTRY.register((Caught, MAKE_EXCEPTION))
def _make(site: Site, _: Operand, cls: Operand, /, *positional: Operand, **keywords: Operand) -> Operand:
    arguments = pack([*positional, *keywords.values()])
    type, maker = arguments.type, cls.type
    assert isinstance(type, TupleOf) and isinstance(maker, Static)
    if not can_box(type):
        raise NotApplicable("Its arguments must be values that can be passed to Python.")
    names = tuple(map(sys.intern, keywords))

    def emit(e: Emitter, held: tuple[Held, ...]) -> Words:
        state = e.enter_python()
        error = call_with(Boxer(e, iter(take_apart(held, type))), maker.value, type, names)
        return (_adopted(e, error, state),)

    return site.compute(CAUGHT, emit, arguments, role=Role.KEEPS if type.holds_references else Role.READS)


@REGISTRY.register((Caught, RESTORE_EXCEPTION))
def _restore(site: Site, caught: Operand) -> Operand:
    def emit(e: Emitter, held: Words) -> None:
        state = e.enter_python()
        restore_error(e, object_of(e, *held))
        e.leave_python(state)

    return site.compute(NONE, emit, caught)


@REGISTRY.register((Caught, RAISE_OBJECT))
def _raise(site: Site, caught: Operand, *handled: Operand) -> Operand:
    def emit(e: Emitter, held: Words, *others: Words) -> None:
        def anew() -> list[Value]:
            if others:  # the clause's exception will take the place of any context that it has
                e.perform("PyException_SetContext", error, 0)
            raise_error(e, error)
            return []

        def again() -> list[Value]:
            restore_error(e, error)
            return []

        state, error = e.enter_python(), object_of(e, *held)
        e.either(e.any_of([e.binary(ops.EQ, *held, *other) for other in others]), again, anew)
        e.leave_python(state)

    return site.compute(NONE, emit, caught, *handled)


@REGISTRY.register((Caught, SET_CAUSE), takes_none=True)
def _set_cause(site: Site, caught: Operand, cause: Operand) -> Operand:
    def emit(e: Emitter, held: Words, given: Held) -> None:
        parts = take_apart(given, cause.type)
        if cause.type == CAUGHT:
            there, block = e.all_of([]), parts
        elif given:  # an optional exception
            there, *block = parts
        else:
            there, block = e.any_of([]), []
        state = e.enter_python()
        (reference,) = e.either(there, lambda: [e.invoke("Py_NewRef", object_of(e, *block))], lambda: [e.word(0)])
        e.perform("PyException_SetCause", object_of(e, *held), reference)
        e.leave_python(state)

    return site.compute(NONE, emit, caught, cause)


def is_instance(site: Site, caught: Operand, classes: tuple[type, ...]) -> Operand:
    def emit(e: Emitter, held: Words) -> Value:
        own = e.field(object_of(e, *held), object_layout.TYPE)
        found = [e.binary(ops.AND, e.invoke("PyType_IsSubtype", own, e.address_of(cls)), 1) for cls in classes]
        return e.any_of([e.binary(ops.NE, each, 0) for each in found])

    return site.compute(BOOL, emit, caught)


@represents(Caught)
class CaughtRepresentation(WordsRepresentation):
    def box(self, boxer: Boxer, type: Caught) -> Value:
        return boxer.new_reference(object_of(boxer.b, next(boxer.values)))
