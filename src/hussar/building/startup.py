"""What CPython calls to import a built module. It uses only the stable ABI of 3.11. In C it would be:

PyObject *PyInit_name(void) { <refuse a Python whose objects have another header>; return PyModuleDef_Init(&def); }

int exec(PyObject *module) {
    static PyObject *fill;
    if (!fill) fill = <run the importer's source>.start_extension(&directory);
    fill(module);
}
"""

from __future__ import annotations

import struct
from collections.abc import Mapping
from pathlib import Path

from hussar.codegen.assemble import assemble
from hussar.codegen.code import Code, Data
from hussar.codegen.target import Target
from hussar.frontend.emitting.objects import ObjectBuilder, Objects
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Function, Signature, Value
from hussar.ir.types import I32, I64
from hussar.support.built import importer
from hussar.support.built.portable import HEADER_BYTES

TABLE = "table"
_EXEC, _FILE_INPUT = 2, 257  # Py_mod_exec, Py_file_input
_NAME_AT, _SLOTS_AT, _DEFINITION_BYTES = 40, 72, 104  # in a PyModuleDef


def startup_code(name: str, cargo: bytes, pieces: list[str], target: Target) -> Code:
    """Assemble the module's entry points and data. `pieces` and `TABLE` are symbols for the caller to define."""
    encoded = name if name.isascii() else name.encode("punycode").decode().replace("-", "_")
    functions = [_initialise(f"PyInit{'U' * (not name.isascii())}_{encoded}"), _execute()]
    texts = {
        "name": name,
        "importer": Path(importer.__file__).read_text(encoding="utf-8"),
        "importer_file": f"<{importer.__name__}>",
        "start": importer.start_extension.__name__,
        "basicsize": "__basicsize__",
        "refusal": f"{name} was built for CPython with the GIL, and this is a free-threaded or a tracing build",
    }
    data = {key: Data(text.encode(), len(text.encode()) + 1, 1) for key, text in texts.items()}
    order, pointers = target.byte_order, [(16 + 8 * n, symbol, 0) for n, symbol in enumerate([TABLE, *pieces])]
    places = (_NAME_AT, "name", 0), (_SLOTS_AT, "slots", 0)
    others: Mapping[str, Data] = {
        "cargo": Data(cargo, len(cargo)),
        "directory": Data(
            struct.pack(f"{order}8xQ", len(cargo)), 16 + 8 * len(pointers), addresses=((0, "cargo", 0), *pointers)
        ),
        "slots": Data(struct.pack(f"{order}i", _EXEC), 32, addresses=((8, "hussar.exec", 0),)),
        "definition": Data(struct.pack(f"{order}Q", 1), _DEFINITION_BYTES, writable=True, addresses=places),
        "fill": Data(b"", 8, writable=True),
    }
    code = assemble({function.name: function for function in functions}, target, for_file=True)
    return code._replace(data=data | dict(others))


def _initialise(name: str) -> Function:
    b, refused = ObjectBuilder(Function(name, Signature((), (I64,)), exported=True), Objects()), Block()
    size = b.invoke("PyObject_GetAttrString", b.symbol("PyBaseObject_Type"), b.symbol("basicsize"))
    b.proceed_if(b.op(ops.EQ, b.invoke("PyLong_AsLong", size), HEADER_BYTES), refused)
    b.ret(b.invoke("PyModuleDef_Init", b.symbol("definition")))
    b.place(refused)
    b.perform("PyErr_SetString", b.field(b.symbol("PyExc_ImportError"), 0), b.symbol("refusal"))
    b.ret(0)
    return b.finish()


def _execute() -> Function:
    """Build the module's exec function. The few objects that it makes are never released."""
    b = ObjectBuilder(Function("hussar.exec", Signature((I64,), (I32,))), Objects())
    (module,), linked, failed = b.block.params, Block(), Block()

    def made(function: str, *args: Operand) -> Value:
        b.proceed_if(b.op(ops.NE, result := b.invoke(function, *args), 0), failed)
        return result

    def called(function: Value, argument: Value) -> Value:
        arguments = made("PyTuple_New", 1)
        b.perform("PyTuple_SetItem", arguments, 0, b.invoke("Py_NewRef", argument))
        return made("PyObject_CallObject", function, arguments)

    b.proceed_if(b.op(ops.EQ, b.field(b.symbol("fill"), 0), 0), linked)
    code, scope = (
        made("Py_CompileString", b.symbol("importer"), b.symbol("importer_file"), _FILE_INPUT),
        made("PyDict_New"),
    )
    made("PyEval_EvalCode", code, scope, scope)
    start = made("PyMapping_GetItemString", scope, b.symbol("start"))
    b.set_field(b.symbol("fill"), 0, called(start, made("PyLong_FromVoidPtr", b.symbol("directory"))))
    b.jump(linked)
    b.place(linked)
    called(b.field(b.symbol("fill"), 0), module)
    b.ret(0)
    b.place(failed)
    b.ret(-1)
    return b.finish()
