"""Boxing and unboxing of the types of `hussar.frontend.declared`."""

from __future__ import annotations

from hussar.frontend.declared import EnumOf, NamedTupleOf
from hussar.frontend.types import INT, Static, TupleOf
from hussar.ir import ops
from hussar.ir.function import Value
from hussar.library.objects.box import BOXERS, Boxer, call_with
from hussar.library.objects.unbox import UNBOXERS, Form, Unboxer


def _box_named_tuple(boxer: Boxer, type: NamedTupleOf) -> Value:
    return call_with(boxer, tuple.__new__, TupleOf((Static(type.python_class), TupleOf(type.items))))


def _box_member(boxer: Boxer, type: EnumOf) -> Value:
    return call_with(boxer, type.python_class if type.is_int else tuple(type.python_class).__getitem__, type)


def _unbox_member(unboxer: Unboxer, boxed: Value, type: EnumOf, form: Form) -> list[Value]:
    if type.is_int:
        return unboxer.parts(boxed, Form(INT, None))
    b, place = unboxer.b, unboxer.b.word(-1)
    for number, member in enumerate(type.python_class):
        place = b.pick(b.op(ops.EQ, boxed, b.address_of(member)), number, place)
    b.proceed_if(b.op(ops.LE, 0, place), unboxer.mismatch)
    return [place]


BOXERS.update({NamedTupleOf: _box_named_tuple, EnumOf: _box_member})
UNBOXERS.update({NamedTupleOf: UNBOXERS[TupleOf], EnumOf: _unbox_member})
