"""The exit handler that all compiled code shares. In C it would be:

    void handler(PyObject *reporter, int64_t number, void *payload) {
        PyObject *pending = <the exception that is set, taken out; or NULL>;
        PyObject *error = <made from reporter[number], if it has that> or reporter(number, payload[, pending]);
        if (error) <set it: as it was if it is the pending one, and otherwise as `raise` does>;
    }

If the handler itself fails, say for lack of memory, that exception is set instead. So one always is.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hussar.codegen.code import EXIT_HANDLER
from hussar.driver.native import Native
from hussar.driver.stub_builder import StubBuilder
from hussar.frontend.emitting.box import tuple_item
from hussar.frontend.emitting.error_state import fetch_error, raise_error, restore_error
from hussar.ir import ops
from hussar.ir.function import Block, Signature, Value
from hussar.ir.types import I64

# The offsets of the reporter's arguments, each of which is NULL or an owned reference.
_NUMBER, _PAYLOAD, _PENDING = 0, 8, 16
_WORDS = (_NUMBER, _PAYLOAD, _PENDING)


def exit_handler(new_stub: Callable[[str, Signature], StubBuilder] = StubBuilder) -> Native:
    b = new_stub(EXIT_HANDLER, Signature((I64, I64, I64), ()))
    reporter, number, payload = b.params
    b.holds_gil = False
    release, state = Block(), b.enter_python()
    frame = b.slot(8 * len(_WORDS))
    pending = fetch_error(b)
    b.set_field(frame, _PENDING, pending)
    b.set_field(frame, _PAYLOAD, b.const(I64, 0))
    for word, value in ((_NUMBER, number), (_PAYLOAD, payload)):
        boxed = b.invoke("PyLong_FromLongLong", value)
        b.set_field(frame, word, boxed)
        b.proceed_if(b.op(ops.NE, boxed, 0), release)
    count = b.op(ops.SELECT, b.op(ops.EQ, pending, 0), 2, 3)
    ask, made = Block(), Block(I64)
    b.jump(made, _from_ready(b, b.invoke("PyDict_GetItem", reporter, b.field(frame, _NUMBER)), pending, ask))
    b.place(ask)
    b.jump(made, b.invoke("PyObject_Vectorcall", reporter, frame, count, 0))
    (error,) = b.place(made)
    b.proceed_if(b.op(ops.NE, error, 0), release)
    b.when(b.op(ops.EQ, error, pending), partial(restore_error, b, error))
    b.when(b.op(ops.NE, error, pending), partial(raise_error, b, error))
    b.perform("Py_DecRef", error)
    b.jump(release)
    b.place(release)
    for word in _WORDS:
        b.perform("Py_DecRef", b.field(frame, word))
    b.leave_python(state)
    b.ret()
    return b.load_into_process()


def _from_ready(b: StubBuilder, ready: Value, pending: Value, ask: Block) -> Value:
    """Emit the exception that the reporter's tuple describes, or go to `ask` if there is none that will do."""

    def passed_on() -> list[Value]:
        b.proceed_if(b.op(ops.NE, pending, 0), ask)
        b.perform("Py_DecRef", own := b.invoke("PyException_GetTraceback", pending))
        b.proceed_if(b.op(ops.EQ, own, 0), ask)
        return [b.invoke("Py_NewRef", pending)]

    b.proceed_if(b.op(ops.NE, ready, 0), ask)
    kind, arguments, traceback = [b.field(*tuple_item(b, ready, number)) for number in range(3)]
    is_set = b.op(ops.EQ, kind, b.address_of(None))
    (error,) = b.either(is_set, passed_on, lambda: [b.invoke("PyObject_Call", kind, arguments, 0)])
    b.when(b.op(ops.NE, error, 0), lambda: b.perform("PyException_SetTraceback", error, traceback))
    return error
