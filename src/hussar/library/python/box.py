"""Emits the code that makes a Python object of a value's parts. `BOXERS` has a row for each class of type.

A tuple is made before its items, and owns each as soon as it exists. So when an allocation fails, releasing the
unfinished tuples releases everything.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hussar.frontend.emitting.emitter import SHARED
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.inference.raising import is_exception_class
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import BOOL, F64, I64
from hussar.support.error_templates import FString
from hussar.tensor.graph import dense_strides
from hussar.types import object_layout
from hussar.types.core import (
    VIEW_OR_COPY,
    Array,
    Compound,
    Constant,
    Container,
    Number,
    OptionalOf,
    PyObject,
    Static,
    TupleOf,
    Type,
    Virtual,
    parts,
)
from hussar.types.pointers import Pointer

_PLAIN_RECORDS = (list, range, slice, getattr)

_PYTHON_NUMBERS = {
    "int": ("PyLong_FromLongLong", ops.SEXT, I64),
    "uint": ("PyLong_FromUnsignedLongLong", ops.ZEXT, I64),
    "float": ("PyFloat_FromDouble", ops.FCONVERT, F64),
    "complex": ("PyComplex_FromDoubles", ops.FCONVERT, F64),
}


class Boxer(NamedTuple):
    """`values` gives the parts. Unless the code `allocates`, an array that is no view is an object already."""

    b: ObjectBuilder
    values: Iterator[Value]
    allocates: bool = True
    final: bool = False  # whether the values will not change again, so that a container can become one object for good

    def box(self, type: Type) -> Value:
        """A new reference, or NULL with an exception set. It takes the type's parts from `values`."""
        load_rows(type)
        return BOXERS[type.__class__](self, type)

    def new_reference(self, borrowed: Value) -> Value:
        return self.b.invoke("Py_NewRef", borrowed)

    def existing(self, held: object) -> Value:
        return self.new_reference(self.b.address_of(held))


def tuple_item(b: ObjectBuilder, boxed: Value, number: int) -> tuple[Value, int]:
    """A base and an offset."""
    first = b.measured(object_layout.__name__, "TUPLE_ITEMS")
    return (boxed, first + 8 * number) if isinstance(first, int) else (b.at(boxed, first), 8 * number)


def _can_make(maker: object) -> bool:
    return maker in _PLAIN_RECORDS or isinstance(maker, FString) or is_exception_class(maker)


def load_rows(type: Type) -> None:
    if isinstance(type, Container):
        import_module("hussar.library.containers.boxing")


def can_box(type: Type) -> bool:
    load_rows(type)
    if type.__class__ not in BOXERS or (isinstance(type, Virtual) and not _can_make(type.maker)):
        return False
    inner = (
        type.items if isinstance(type, Compound | Container) else [type.item] if isinstance(type, OptionalOf) else []
    )
    return all(map(can_box, filter(None, inner)))


def _number(boxer: Boxer, type: Number) -> Value:
    b, (value, *imaginary) = boxer.b, islice(boxer.values, len(parts(type)))
    if type.python and type.kind != "bool":  # of any width, if the arithmetic policy asks for that
        maker, widen, wide = _PYTHON_NUMBERS[type.kind]
        return b.invoke(maker, *[x if x.type is wide else b.convert(widen, wide, x) for x in (value, *imaginary)])
    if type.kind == "bool":
        true, false = (True, False) if type.python else (np.True_, np.False_)
        return boxer.new_reference(b.op(ops.SELECT, value, b.address_of(true), b.address_of(false)))
    # As NumPy's PyArrayScalar_New and PyArrayScalar_ASSIGN do.
    done = Block(I64)
    scalar = b.invoke(f"numpy.{type.name}.tp_alloc", b.address_of(type.scalar_class), 0)
    b.proceed_if(b.op(ops.NE, scalar, 0), done, 0)
    for number, part in enumerate([value, *imaginary]):
        b.set_field(scalar, object_layout.NUMBER_VALUE + number * type.ir.size, part)
    b.jump(done, scalar)
    return b.place(done)[0]


def _array(boxer: Boxer, type: Array) -> Value:
    b, (data, *axes, owner) = boxer.b, islice(boxer.values, len(parts(type)))
    writable = b.const(BOOL, type.writable) if type.writable is not None else axes.pop()
    if not boxer.allocates and type.view is False:
        return boxer.new_reference(owner)
    from hussar.library.arrays.array_objects import DERIVED, READ_ONLY, VIEW, WHOLE

    strides = dense_strides(b, axes, type.element.bits // 8, type.layout) if type.layout != "A" else []
    room = b.slot(16 * type.ndim + 8)
    for number, word in enumerate([*axes, *strides]):
        b.set_field(room, 8 * number, word)
    kind = {True: DERIVED | VIEW, VIEW_OR_COPY: DERIVED, False: WHOLE, None: 0}[type.view]
    traits = b.pick(writable, kind, kind | READ_ONLY)
    return b.invoke(
        f"{SHARED}array_objects.make", np.dtype(type.element.name).num, type.ndim, room, data, owner, traits
    )


def _tuple(boxer: Boxer, type: Compound) -> Value:
    b, failed, done = boxer.b, Block(cold=True), Block(I64)
    made = b.invoke("PyTuple_New", len(type.items))
    b.proceed_if(b.op(ops.NE, made, 0), failed)
    for number, item_type in enumerate(type.items):
        item = boxer.box(item_type)
        b.proceed_if(b.op(ops.NE, item, 0), failed)
        b.set_field(*tuple_item(b, made, number), item)
    b.jump(done, made)
    b.place(failed)
    b.perform("Py_DecRef", made)  # which passes over NULL, as a tuple does with its missing items
    b.jump(done, 0)
    return b.place(done)[0]


def call_with(boxer: Boxer, function: object, arguments: Compound, keywords: tuple[str, ...] = ()) -> Value:
    """What the call returns, as `box` would give it. The last arguments go by the names in `keywords`."""
    b, done = boxer.b, Block(I64)
    if not arguments.items:
        return b.invoke("PyObject_CallNoArgs", b.address_of(function))
    boxed = _tuple(boxer, arguments)
    b.proceed_if(b.op(ops.NE, boxed, 0), done, 0)
    count, names = len(arguments.items) - len(keywords), b.address_of(keywords) if keywords else 0
    result = b.invoke("PyObject_Vectorcall", b.address_of(function), b.at(*tuple_item(b, boxed, 0)), count, names)
    b.perform("Py_DecRef", boxed)
    b.jump(done, result)
    return b.place(done)[0]


def _optional(boxer: Boxer, type: OptionalOf) -> Value:
    b, absent, done = boxer.b, Block(), Block(I64)
    b.proceed_if(next(boxer.values), absent)
    b.jump(done, boxer.box(type.item))
    b.place(absent)
    b.jump(done, boxer.existing(None))
    return b.place(done)[0]


BOXERS: dict[type, Callable[[Boxer, Any], Value]] = {
    Number: _number,
    Array: _array,
    TupleOf: _tuple,
    OptionalOf: _optional,
    Pointer: lambda boxer, type: boxer.b.invoke("PyLong_FromVoidPtr", *[*islice(boxer.values, len(parts(type)))][:1]),
    PyObject: lambda boxer, type: boxer.new_reference(*list(islice(boxer.values, 2))[:1]),
    Virtual: lambda boxer, type: call_with(boxer, type.maker, type),
    Constant: lambda boxer, type: boxer.existing(type.number.scalar_class(type.value)),
    Static: lambda boxer, type: boxer.existing(type.value),
}
