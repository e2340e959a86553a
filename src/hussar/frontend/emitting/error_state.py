"""Takes the exception that Python has set, and sets one again. The GIL must be held."""

from __future__ import annotations

from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.function import Value


def fetch_error(b: ObjectBuilder) -> Value:
    """Take Python's exception, with its traceback, as a new reference. The result is NULL if none is set."""
    room = b.slot(24)
    places = [b.at(room, offset) for offset in (0, 8, 16)]
    b.perform("PyErr_Fetch", *places)
    b.perform("PyErr_NormalizeException", *places)
    cls, error, traceback = [b.field(place, 0) for place in places]
    b.when(b.op(ops.NE, traceback, 0), lambda: b.perform("PyException_SetTraceback", error, traceback))
    b.perform("Py_DecRef", cls)
    b.perform("Py_DecRef", traceback)
    return error


def restore_error(b: ObjectBuilder, error: Value) -> None:
    """Set an exception that is on its way out already, so its `__context__` stays. The reference is borrowed."""
    cls, traceback = b.invoke("PyObject_Type", error), b.invoke("PyException_GetTraceback", error)
    b.perform("PyErr_Restore", cls, b.invoke("Py_NewRef", error), traceback)


def raise_error(b: ObjectBuilder, error: Value) -> None:
    """Set a borrowed exception as `raise` does, with what Python is handling as its `__context__`."""
    cls = b.invoke("PyObject_Type", error)
    b.perform("PyErr_SetObject", cls, error)
    b.perform("Py_DecRef", cls)
