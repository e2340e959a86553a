"""Models of a lookup in a dict or a set, for a key whose `__hash__` and `__eq__` are the program's own.

The model calls those itself, and searches the table by the hash alone. If the first key with that hash is not equal,
CPython starts over. So the methods may be called twice, and this is only for those that have no effect.
"""

from __future__ import annotations

import ctypes
import operator
from functools import cache
from typing import Any

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic.bytecode.instructions import Marker
from hussar.dynamic.bytecode.operations import define
from hussar.dynamic.emitting.accessors import add_references
from hussar.dynamic.emitting.routines import Routine
from hussar.dynamic.emitting.searching import MISSING, UNSURE, finder
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.ir.types import I64

STORE = "_PyDict_SetItem_KnownHash"
_ABSENT, _UNSURE = Marker("ABSENT"), Marker("UNSURE")
_OBJECT, _WORD = ctypes.py_object, ctypes.c_int64


@cache
def reader(is_dict: bool, offset: int) -> Routine:
    """Make the routine that gives a new reference to what lies at an offset from the entry that a hash leads to."""

    def read_entry(b: StubBuilder, table: Value, hashed: Value) -> None:
        place = finder(is_dict, (), False)(b, table, hashed)
        marker = b.pick(b.op(ops.EQ, place, MISSING), id(_ABSENT), id(_UNSURE))
        (found,) = b.either(b.op(ops.ULE, place, UNSURE), lambda: [marker], lambda: [b.field(place, offset)])
        add_references(b, found, 1)
        b.ret(found)

    return Routine(read_entry, (I64, I64))


def _read(is_dict: bool, offset: int, table: object, hashed: int) -> object:
    return ctypes.PYFUNCTYPE(_OBJECT, _OBJECT, _WORD)(reader(is_dict, offset).address())(table, hashed)


def key_in_set(table: object, hashed: int) -> object:
    return _read(*READERS[key_in_set], table, hashed)


def key_in_dict(table: object, hashed: int) -> object:
    return _read(*READERS[key_in_dict], table, hashed)


def value_in_dict(table: object, hashed: int) -> object:
    return _read(*READERS[value_in_dict], table, hashed)


def store_in_dict(table: object, key: object, value: object, hashed: int) -> None:
    ctypes.PYFUNCTYPE(ctypes.c_int, _OBJECT, _OBJECT, _OBJECT, _WORD)((STORE, ctypes.pythonapi))(
        table, key, value, hashed
    )


def plainly(function: Any, *args: object) -> object:
    return function(*args)


READERS: dict[Any, tuple[bool, int]] = {key_in_set: (False, 0), key_in_dict: (True, -8), value_in_dict: (True, 0)}
_TEMPLATE = """
def f(table, key, {more}):
    hashed = hash(key)
    held = {search}(table, hashed)
    if held is ABSENT:
        return {missing}
    if held is key or (held is not UNSURE and held == key):
        {found}
    return plainly(function, table, key, {passed})
"""
_VALUE = "if (value := value_in_dict(table, hashed)) is not ABSENT and value is not UNSURE: return value"
# Each function's further parameters, its result for a missing key, and its statement for one that is found
_ROWS: dict[Any, tuple[str, str, str]] = {
    operator.contains: ("", "False", "return True"),
    operator.getitem: ("", "plainly(function, table, key)", _VALUE),
    dict.get: ("default=None", "default", _VALUE),
    operator.setitem: (
        "value",
        "store_in_dict(table, key, value, hashed)",
        "return store_in_dict(table, held, value, hashed)",
    ),
}
LOOKUPS = [function for function in _ROWS if function is not operator.setitem or hasattr(ctypes.pythonapi, STORE)]


@cache
def lookup_model(function: Any, is_dict: bool) -> Any:
    more, missing, found = _ROWS[function]
    search = "key_in_dict" if is_dict else "key_in_set"
    source = _TEMPLATE.format(more=more, passed=more.partition("=")[0], search=search, missing=missing, found=found)
    scope = {each.__name__: each for each in (*READERS, store_in_dict, plainly)}
    return define(source, scope | {"ABSENT": _ABSENT, "UNSURE": _UNSURE, "function": function})
