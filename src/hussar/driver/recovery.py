"""The stub that all entries share to ask whether a call that has failed is to run again. In C it would be:

PyObject *recovery(PyObject *recover) {
    if (!PyErr_ExceptionMatches(Departure)) return NULL;
    PyObject *answer = recover(<the exception, taken out>);
    if (answer && PyCallable_Check(answer)) return <answer, borrowed>;
    if (answer) <raise it>;
    return NULL;
}
"""

from __future__ import annotations

from hussar.driver.native import Native
from hussar.driver.stub_builder import StubBuilder
from hussar.frontend.emitting.error_state import fetch_error, raise_error
from hussar.ir import ops
from hussar.ir.function import Block, Signature
from hussar.ir.types import I64
from hussar.support.error_templates import Departure
from hussar.support.symbol_names import RECOVERY


def recovery() -> Native:
    b, done = StubBuilder(RECOVERY, Signature((I64,), (I64,))), Block(I64)
    b.proceed_if(
        b.op(ops.NE, b.op(ops.AND, b.invoke("PyErr_ExceptionMatches", b.address_of(Departure)), 1), 0), done, 0
    )
    departure = fetch_error(b)
    answer = b.invoke("PyObject_CallOneArg", *b.params, departure)
    b.perform("Py_DecRef", departure)
    b.proceed_if(b.op(ops.NE, answer, 0), done, 0)
    is_error = b.op(ops.EQ, b.op(ops.AND, b.invoke("PyCallable_Check", answer), 1), 0)
    b.when(is_error, lambda: raise_error(b, answer))
    b.perform("Py_DecRef", answer)
    b.jump(done, b.op(ops.SELECT, is_error, 0, answer))
    b.ret(*b.place(done))
    return b.load_into_process()
