"""Emits the code that makes a Python object of a result's parts.

A tuple is made before its items, and owns each as soon as it exists. So when an allocation fails, releasing the
unfinished tuples releases everything.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from itertools import islice

import numpy as np

from hussar.frontend.emitter import SHARED
from hussar.frontend.types import COMPLEX, FLOAT, INT, Array, Number, OptionalOf, Static, TupleOf, Type, parts
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.library import layout
from hussar.runtime.glue import Glue, Native
from hussar.tensor.graph import dense_strides

_TP_ALLOC = 47  # from CPython's typeslots.h
_slot_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_int)(("PyType_GetSlot", ctypes.pythonapi))


def box(b: Glue, type: Type, values: Iterator[Value], allocates: bool) -> Value:
    """A new reference, or NULL with an exception set. It takes the type's parts from `values`.

    Unless the code `allocates`, an array that is no view is one of its arguments.
    """
    if isinstance(type, Number):
        return _number(b, type, *islice(values, len(parts(type))))
    if isinstance(type, Array):
        *rest, owner = islice(values, len(parts(type)))
        return _array(b, type, owner, *rest) if allocates or type.view is not False else _new_reference(b, owner)
    if isinstance(type, TupleOf):
        return _tuple(b, type, values, allocates)
    if isinstance(type, OptionalOf):
        return _optional(b, type, values, allocates)
    assert isinstance(type, Static), type
    return _new_reference(b, b.address_of(type.value))


def _new_reference(b: Glue, borrowed: Value) -> Value:
    return b.invoke("Py_NewRef", borrowed)


def _number(b: Glue, type: Number, value: Value, imaginary: Value | None = None) -> Value:
    if type is INT:
        return b.invoke("PyLong_FromLongLong", value)
    if type is FLOAT:
        return b.invoke("PyFloat_FromDouble", value)
    if type is COMPLEX and imaginary:
        return b.invoke("PyComplex_FromDoubles", value, imaginary)
    if type.kind == "bool":
        true, false = (True, False) if type.python else (np.True_, np.False_)
        return _new_reference(b, b.op(ops.SELECT, value, b.address_of(true), b.address_of(false)))
    # As NumPy's PyArrayScalar_New and PyArrayScalar_ASSIGN do.
    cls, done = type.scalar_class, Block(I64)
    allocate = b.define(f"numpy.{type.name}.tp_alloc", Native(_slot_of(cls, _TP_ALLOC), cls))
    scalar = b.invoke(allocate, b.address_of(cls), 0)
    b.require(b.op(ops.NE, scalar, 0), done, 0)
    b.set_field(scalar, layout.NUMBER_VALUE, value)
    if imaginary:
        b.set_field(scalar, layout.NUMBER_VALUE + type.ir.bits // 8, imaginary)
    b.jump(done, scalar)
    return b.place(done)[0]


def _array(b: Glue, type: Array, owner: Value, data: Value, *axes: Value) -> Value:
    from hussar.library.routines.array_objects import AS_BASE, READ_ONLY, VIEW

    strides = dense_strides(b, axes, type.element.bits // 8, type.layout) if type.layout != "A" else []
    room = b.slot(16 * type.ndim + 8)
    for number, word in enumerate([*axes, *strides]):
        b.set_field(room, 8 * number, word)
    traits = VIEW * bool(type.view) | {True: 0, False: READ_ONLY, None: AS_BASE}[type.writable]
    return b.invoke(
        f"{SHARED}array_objects.make", np.dtype(type.element.name).num, type.ndim, room, data, owner, traits
    )


def _tuple(b: Glue, type: TupleOf, values: Iterator[Value], allocates: bool) -> Value:
    failed, done = Block(cold=True), Block(I64)
    made = b.invoke("PyTuple_New", len(type.items))
    b.require(b.op(ops.NE, made, 0), failed)
    for number, item_type in enumerate(type.items):
        item = box(b, item_type, values, allocates)
        b.require(b.op(ops.NE, item, 0), failed)
        b.set_field(made, layout.TUPLE_ITEMS + 8 * number, item)
    b.jump(done, made)
    b.place(failed)
    b.perform("Py_DecRef", made)  # which passes over NULL, as a tuple does with its missing items
    b.jump(done, 0)
    return b.place(done)[0]


def _optional(b: Glue, type: OptionalOf, values: Iterator[Value], allocates: bool) -> Value:
    absent, done = Block(), Block(I64)
    b.require(next(values), absent)
    b.jump(done, box(b, type.item, values, allocates))
    b.place(absent)
    b.jump(done, _new_reference(b, b.address_of(None)))
    return b.place(done)[0]
