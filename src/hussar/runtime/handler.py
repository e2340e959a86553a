"""The exit handler that all compiled code shares. In C it would be:

    void handler(PyObject *reporter, int64_t number, void *payload) {
        PyObject *pending = <the exception that is set, taken out; or NULL>;
        PyObject *error = reporter(number, payload[, pending]);
        if (error) PyErr_SetObject(Py_TYPE(error), error);
    }

If the handler itself fails, say for lack of memory, that exception is set instead. So one always is.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from hussar.codegen.code import EXIT_HANDLER
from hussar.ir import ops
from hussar.ir.function import Block, Signature
from hussar.ir.types import I64
from hussar.library import layout
from hussar.runtime.glue import Glue
from hussar.runtime.native import Native

# Words of the frame, each NULL or an owned reference. The first three are the reporter's arguments.
_WORDS = _NUMBER, _PAYLOAD, _PENDING, _PENDING_TYPE, _PENDING_TRACEBACK = range(0, 40, 8)


def exit_handler(glue: Callable[[str, Signature], Glue] = Glue) -> Native:
    b = glue(EXIT_HANDLER, Signature((I64, I64, I64), ()))
    reporter, number, payload = b.params
    b.holds_gil = False
    release, state = Block(), b.enter_python()
    frame = b.slot(8 * len(_WORDS))
    pending = [b.at(frame, word) for word in (_PENDING_TYPE, _PENDING, _PENDING_TRACEBACK)]
    b.perform("PyErr_Fetch", *pending)
    b.perform("PyErr_NormalizeException", *pending)
    error, traceback = b.field(frame, _PENDING), b.field(frame, _PENDING_TRACEBACK)
    b.when(b.op(ops.NE, traceback, 0), partial(b.perform, "PyException_SetTraceback", error, traceback))
    b.set_field(frame, _PAYLOAD, b.const(I64, 0))
    for word, value in ((_NUMBER, number), (_PAYLOAD, payload)):
        boxed = b.invoke("PyLong_FromLongLong", value)
        b.set_field(frame, word, boxed)
        b.proceed_if(b.op(ops.NE, boxed, 0), release)
    count = b.op(ops.SELECT, b.op(ops.EQ, b.field(frame, _PENDING), 0), 2, 3)
    error = b.invoke("PyObject_Vectorcall", reporter, frame, count, 0)
    b.proceed_if(b.op(ops.NE, error, 0), release)
    b.perform("PyErr_SetObject", b.field(error, layout.TYPE), error)
    b.perform("Py_DecRef", error)
    b.jump(release)
    b.place(release)
    for word in _WORDS:
        b.perform("Py_DecRef", b.field(frame, word))
    b.leave_python(state)
    b.ret()
    return b.load_into_process()
