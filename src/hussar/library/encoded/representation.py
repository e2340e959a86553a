"""The representations of dates, durations, half floats and fixed-width strings, and the tests of their dtypes."""

from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.conversion import convert
from hussar.frontend.emitting.emitter import WORDS, Emitter, storage
from hussar.frontend.emitting.objects import ObjectBuilder, byte_order
from hussar.frontend.emitting.representation import as_value, represents
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Access, Block, Value
from hussar.ir.types import I32, I64
from hussar.library.encoded.half_bits import rounded
from hussar.library.python.representation import CompoundRepresentation, Words
from hussar.types import dtype_layout, object_layout, string_layout
from hussar.types.core import FLOAT64, Constant, Number, Static, Type
from hussar.types.encoded import Chars, Encoded, Time
from hussar.types.guards import Guard


def in_frame(b: ObjectBuilder, words: Words, type: Encoded, size: int = 0, access: Access = WORDS) -> Value:
    """Store a value in the frame, followed by zeros up to `size` bytes, and return its address. A word precedes it."""
    size = max(size, type.size)
    start = b.at(b.slot(size + 16), 8)
    for offset in range(type.size, size, 8):
        b.store(b.at(start, offset), b.word(0), access)
    storage(type.dtype).store(b, start, words, access)
    return start


def resized(b: ObjectBuilder, words: Words, source: Encoded, target: Encoded) -> Words:
    """Cut a string short, or pad it."""
    if source.size % 8 == target.size % 8 == 0:
        return (*words, *[b.word(0)] * len(target.items))[: len(target.items)]
    if source.size == target.size:
        return words
    result: Words = storage(target.dtype).load(b, in_frame(b, words, source, target.size), WORDS)
    return result


def _expect_unit(unboxer: Unboxer, base: Value, offset: int, type: Time) -> None:
    name, multiple = type.unit
    unboxer.expect(unboxer.b.field(base, offset, I32), dtype_layout.UNITS.index(name))
    unboxer.expect(unboxer.b.field(base, offset + 4, I32), multiple)


def expect_dtype(unboxer: Unboxer, dtype: Value, type: Encoded) -> None:
    """Test what a dtype's class leaves open: its unit, or its width."""
    b = unboxer.b
    if isinstance(type, Time):
        metadata = b.field(dtype, b.measured(dtype_layout.__name__, "METADATA"))
        _expect_unit(unboxer, metadata, dtype_layout.UNIT_IN_METADATA, type)
    elif isinstance(type, Chars):
        unboxer.expect(b.field(dtype, b.measured(dtype_layout.__name__, "SIZE"), I32), type.size)


@represents(Encoded)
class EncodedRepresentation(CompoundRepresentation):
    def coerce(self, e: Emitter, held: Any, source: Any, target: Any) -> Any:
        """Also convert as a signature allows: to a finer unit, and a number to a half float."""
        if isinstance(source, Static):
            words = target.holding(source.value, byte_order()).items
            return tuple([e.const(target.word.ir, word.value) for word in words])
        if isinstance(source, Number | Constant):
            return (rounded(e, as_value(convert(e, held, source, FLOAT64))),)
        if isinstance(source, Time) and source.name != target.name:
            return (
                e.pick(
                    e.fold(ops.EQ, held[0], I64.lowest), held[0], e.product([held[0], source.factor_to(target) or 0])
                ),
            )
        return resized(e, held, source, target)

    def may_raise(self, source: Type, target: Any) -> bool:
        return False

    def box(self, boxer: Boxer, type: Encoded) -> Value:
        b, done = boxer.b, Block(I64)
        words = list(islice(boxer.values, len(type.parts))) or [b.const(type.word.ir, x.value) for x in type.items]  # type: ignore[attr-defined]
        scalar = b.invoke("numpy.PyArray_Scalar", in_frame(b, tuple(words), type), b.address_of(np.dtype(type.name)), 0)
        if not type.python:
            return scalar
        b.proceed_if(b.op(ops.NE, scalar, 0), done, 0)
        item = b.invoke("PyObject_CallOneArg", b.address_of(type.python_class.item), scalar)
        b.perform("Py_DecRef", scalar)
        b.jump(done, item)
        return b.place(done)[0]

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Encoded, guard: Guard) -> list[Value]:
        if isinstance(type, Chars):
            return _characters(unboxer, boxed, type)
        if isinstance(type, Time):
            _expect_unit(unboxer, boxed, dtype_layout.UNIT_IN_SCALAR, type)
        return [unboxer.b.field(boxed, object_layout.NUMBER_VALUE, type.word.ir)]


def _characters(unboxer: Unboxer, boxed: Value, type: Chars) -> list[Value]:
    """Take a NumPy string that fits the width, and that does not end with a null."""
    b = unboxer.b
    length, start = (
        b.field(boxed, string_layout.LENGTH),
        in_frame(b, (b.const(type.word.ir, 0),) * len(type.items), type),
    )
    b.proceed_if(b.op(ops.LE, length, type.width), unboxer.mismatch)
    if type.kind == "U":
        b.invoke("PyUnicode_AsUCS4", boxed, start, type.width, 0)
    else:
        b.invoke("memcpy", start, b.invoke("PyBytes_AsString", boxed), length)
    last = b.offset(start, [b.op(ops.SUB, length, 1)], [b.word(type.unit_size)])
    is_null = b.op(ops.EQ, b.load(Chars(f"{type.kind}1").word.ir, last, WORDS), 0)
    b.proceed_if(b.op(ops.NOT, b.all_of([is_null, b.op(ops.NE, length, 0)])), unboxer.mismatch)
    return list(storage(type.dtype).load(b, start, WORDS))
