"""Boxing and unboxing of strings and bytes. Both are read in place, and a whole string goes back as itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice

from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I32, I64
from hussar.library.memory.heap import OBJECT
from hussar.library.python.box import BOXERS, Boxer
from hussar.library.python.unbox import UNBOXERS, Unboxer
from hussar.types import object_layout, string_layout
from hussar.types.core import Bytes, Str
from hussar.types.guards import Guard


def _itself_or(boxer: Boxer, cls: type, length: Value, owner: Value, new: Callable[[], Value]) -> Value:
    """The object that it is the whole of, or else a new one. A block that has adopted an object stands for it."""
    b, copy, done = boxer.b, Block(), Block(I64)
    is_block = b.op(ops.NE, b.op(ops.AND, owner, 1), 0)
    (whole,) = b.either(is_block, lambda: [b.field(owner, OBJECT - 1)], lambda: [owner])
    b.proceed_if(b.op(ops.NE, whole, 0), copy)
    b.proceed_if(b.op(ops.EQ, b.field(whole, object_layout.TYPE), b.address_of(cls)), copy)
    b.proceed_if(b.op(ops.EQ, b.field(whole, string_layout.LENGTH), length), copy)
    b.jump(done, boxer.new_reference(whole))
    b.place(copy)
    b.jump(done, new())
    return b.place(done)[0]


def _box(boxer: Boxer, type: Str) -> Value:
    b, (data, length, shift, owner) = boxer.b, islice(boxer.values, type.words)
    size = b.op(ops.SHL, b.word(1), shift)
    return _itself_or(boxer, str, length, owner, lambda: b.invoke("PyUnicode_FromKindAndData", size, data, length))


def _unbox(unboxer: Unboxer, boxed: Value, type: Str, form: Guard) -> list[Value]:
    b = unboxer.b
    state = b.convert(ops.ZEXT, I64, b.field(boxed, string_layout.STATE, I32))
    its = partial(b.measured, string_layout.__name__)
    unboxer.expect(b.op(ops.AND, state, its("COMPACT")), its("COMPACT"))
    header = b.pick(b.op(ops.NE, b.op(ops.AND, state, its("ASCII")), 0), its("ASCII_DATA"), its("OTHER_DATA"))
    shift = b.op(ops.AND, b.op(ops.LSHR, state, its("SHIFT_AT")), 3)
    return [b.op(ops.ADD, boxed, header), b.field(boxed, string_layout.LENGTH), shift, boxed]


def _box_bytes(boxer: Boxer, type: Bytes) -> Value:
    b, (data, length, _, owner) = boxer.b, islice(boxer.values, type.words)
    return _itself_or(boxer, bytes, length, owner, lambda: b.invoke("PyBytes_FromStringAndSize", data, length))


def _unbox_bytes(unboxer: Unboxer, boxed: Value, type: Bytes, form: Guard) -> list[Value]:
    b = unboxer.b
    return [
        b.at(boxed, b.measured(string_layout.__name__, "BYTES_DATA")),
        b.field(boxed, string_layout.LENGTH),
        b.word(0),
        boxed,
    ]


BOXERS[Str], UNBOXERS[Str] = _box, _unbox
BOXERS[Bytes], UNBOXERS[Bytes] = _box_bytes, _unbox_bytes
