"""The representation of buffers. One goes back to Python as the object that it is."""

from __future__ import annotations

from itertools import islice

from hussar.frontend.emitting.box import Boxer
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.frontend.emitting.representation import represents
from hussar.frontend.emitting.strings import constant_text
from hussar.frontend.emitting.unbox import Unboxer
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.python.representation import WordsRepresentation
from hussar.support.symbol_names import SHARED
from hussar.types.buffers import Buffer
from hussar.types.guards import Guard


def exported(b: ObjectBuilder, arena: Value, boxed: Value, type: Buffer) -> list[Value]:
    """Emit the words of an object. The owner is 0 if it is not of the type, and -1 with an exception set."""
    room, format = b.slot(16), constant_text(b, type.code)[0]
    owner = b.invoke(f"{SHARED}buffers.export", arena, boxed, format, int(not type.writable), room)
    return [b.field(room, 0), b.field(room, 8), boxed, owner]


@represents(Buffer)
class BufferRepresentation(WordsRepresentation):
    def box(self, boxer: Boxer, type: Buffer) -> Value:
        _, _, boxed, _ = islice(boxer.values, type.words)
        return boxer.new_reference(boxed)

    def unbox(self, unboxer: Unboxer, boxed: Value, type: Buffer, guard: Guard) -> list[Value]:
        b, words = unboxer.b, exported(unboxer.b, unboxer.reflection.arena, boxed, type)
        b.proceed_if(b.op(ops.NE, words[-1], 0), unboxer.mismatch)
        b.proceed_if(b.op(ops.NE, words[-1], -1), unboxer.reflection.failed)
        return words
