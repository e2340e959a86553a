"""Emits the code that makes a Python object of a value's parts.

A tuple is made before its items, and owns each as soon as it exists. So when an allocation fails, releasing the
unfinished tuples releases everything.
"""

from __future__ import annotations

from collections.abc import Iterator

from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import representation_of
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.tuples import NamedTuple
from hussar.types import object_layout
from hussar.types.core import (
    Compound,
    Type,
)


class Boxer(NamedTuple):
    """Makes objects of the parts in `values`. Unless the code `allocates`, an array that is no view is one already."""

    b: ObjectBuilder
    values: Iterator[Value]
    allocates: bool = True
    final: bool = False  # whether the values will not change again, so that a container can become one object for good

    def box(self, type: Type) -> Value:
        """Emit a new reference, or NULL with an exception set. The type's parts come from `values`."""
        return representation_of(type).box(self, type)

    def new_reference(self, borrowed: Value) -> Value:
        return self.b.invoke("Py_NewRef", borrowed)

    def existing(self, held: object) -> Value:
        return self.new_reference(self.b.address_of(held))


def tuple_item(b: ObjectBuilder, boxed: Value, number: int) -> tuple[Value, int]:
    """Return the base and the offset of an item in a tuple object."""
    first = b.measured(object_layout.__name__, "TUPLE_ITEMS")
    return (boxed, first + 8 * number) if isinstance(first, int) else (b.at(boxed, first), 8 * number)


def box_tuple(boxer: Boxer, type: Compound) -> Value:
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
    """Emit a call of a Python function, which gives what `box` would. `keywords` names the last arguments."""
    b, done = boxer.b, Block(I64)
    if not arguments.items:
        return b.invoke("PyObject_CallNoArgs", b.address_of(function))
    boxed = box_tuple(boxer, arguments)
    b.proceed_if(b.op(ops.NE, boxed, 0), done, 0)
    count, names = len(arguments.items) - len(keywords), b.address_of(keywords) if keywords else 0
    result = b.invoke("PyObject_Vectorcall", b.address_of(function), b.at(*tuple_item(b, boxed, 0)), count, names)
    b.perform("Py_DecRef", boxed)
    b.jump(done, result)
    return b.place(done)[0]
