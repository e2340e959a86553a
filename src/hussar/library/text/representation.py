"""The representations of strings and bytes. Both are read in place, and a whole string goes back as itself."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import islice

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.strings import constant_text
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I32, I64
from hussar.library.memory.heap import OBJECT
from hussar.library.python.representation import Words, WordsRepresentation
from hussar.types import object_layout, string_layout
from hussar.types.core import Bytes, RefCounted, Static, Str, Type
from hussar.types.guards import Guard


def _itself_or(boxer: Boxer, cls: type, length: Value, owner: Value, new: Callable[[], Value]) -> Value:
    """Return the object that a string is the whole of, or else a new one.

    A block stands for an object that it adopted.
    """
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


@represents(Str)
class StrRepresentation(WordsRepresentation):
    def coerce(self, e: Emitter, held: Words, source: Type, target: RefCounted) -> Words:
        assert isinstance(source, Static)
        return constant_text(e, source.value)

    def box(self, boxer: Boxer, type: Str) -> Value:
        b, (data, length, shift, owner) = boxer.b, islice(boxer.values, type.words)
        size = b.op(ops.SHL, b.word(1), shift)
        return _itself_or(boxer, str, length, owner, lambda: b.invoke("PyUnicode_FromKindAndData", size, data, length))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Str, guard: Guard) -> list[Value]:
        b = unboxer.b
        state = b.convert(ops.ZEXT, I64, b.field(boxed, string_layout.STATE, I32))
        its = partial(b.measured, string_layout.__name__)
        unboxer.expect(b.op(ops.AND, state, its("COMPACT")), its("COMPACT"))
        header = b.pick(b.op(ops.NE, b.op(ops.AND, state, its("ASCII")), 0), its("ASCII_DATA"), its("OTHER_DATA"))
        shift = b.op(ops.AND, b.op(ops.LSHR, state, its("SHIFT_AT")), 3)
        return [b.op(ops.ADD, boxed, header), b.field(boxed, string_layout.LENGTH), shift, boxed]


@represents(Bytes)
class BytesRepresentation(StrRepresentation):
    def box(self, boxer: Boxer, type: Str) -> Value:
        b, (data, length, _, owner) = boxer.b, islice(boxer.values, type.words)
        return _itself_or(boxer, bytes, length, owner, lambda: b.invoke("PyBytes_FromStringAndSize", data, length))

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Str, guard: Guard) -> list[Value]:
        b = unboxer.b
        return [
            b.at(boxed, b.measured(string_layout.__name__, "BYTES_DATA")),
            b.field(boxed, string_layout.LENGTH),
            b.word(0),
            boxed,
        ]
