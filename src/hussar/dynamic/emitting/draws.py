"""Draws from the Mersenne Twister of a `random.Random`, on its own state. CPython refills that when it runs out."""

from __future__ import annotations

import _random

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import layout
from hussar.dynamic.emitting.accessors import unsigned
from hussar.dynamic.emitting.control import Control
from hussar.dynamic.emitting.registry import handles
from hussar.dynamic.emitting.routines import call_object, is_between, routine
from hussar.dynamic.emitting.values import Abstract, Boxed, Const, Number
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import F64, I32, I64

_WORDS = 624
_TEMPERING = (
    (ops.LSHR, 11, 0xFFFFFFFF),
    (ops.SHL, 7, 0x9D2C5680),
    (ops.SHL, 15, 0xEFC60000),
    (ops.LSHR, 18, 0xFFFFFFFF),
)
_GET_BITS, _WORD_BITS = _random.Random.getrandbits, 32


@routine(I64)
def _next_word(b: StubBuilder, generator: Value) -> None:
    """Return 32 random bits, or -1 if there is no memory."""
    index = unsigned(b, generator, layout.RANDOM_INDEX, I32)
    b.proceed_if(b.op(ops.LT, index, _WORDS), empty := Block(cold=True))
    b.set_field(generator, layout.RANDOM_INDEX, b.convert(ops.TRUNC, I32, b.op(ops.ADD, index, 1)))
    word = unsigned(b, b.at(generator, layout.RANDOM_STATE), b.op(ops.MUL, index, 4), I32)
    for shift, count, mask in _TEMPERING:
        word = b.op(ops.XOR, word, b.op(ops.AND, b.op(shift, word, count), mask))
    b.ret(word)
    b.place(empty)
    drawn = call_object(b, id(_GET_BITS), generator, id(_WORD_BITS))
    b.proceed_if(b.op(ops.NE, drawn, 0), failed := Block())
    word = b.invoke("PyLong_AsLongLong", drawn)
    b.perform("Py_DecRef", drawn)
    b.ret(word)
    b.place(failed)
    b.ret(-1)


def _is_generator(e: Control, value: Abstract) -> bool:
    return isinstance(value, Const | Boxed) and issubclass(e.class_of(value) or object, _random.Random)


def _draw(e: Control, generator: Abstract, bits: Value | int) -> Value:
    assert isinstance(generator, Const | Boxed)
    word = _next_word(e.b, e.pointer(generator))
    e.ensure_allocated(e.b.op(ops.ADD, word, 1))
    e.state.exit = None
    return e.b.op(ops.LSHR, word, e.b.fold(ops.SUB, _WORD_BITS, bits))


@handles(_random.Random.random)
def _random_float(e: Control, generator: Abstract) -> Abstract | None:
    if not _is_generator(e, generator):
        return None
    b = e.b
    bits = b.op(ops.OR, b.op(ops.SHL, _draw(e, generator, 27), 26), _draw(e, generator, 26))
    return Number(float, b.op(ops.FMUL, b.convert(ops.SITOF, F64, bits), 2.0**-53))


@handles(_GET_BITS)
def _random_bits(e: Control, generator: Abstract, count: Abstract) -> Abstract | None:
    if not _is_generator(e, generator) or e.class_of(count) is not int or (bits := e.int_of(count)) is None:
        return None
    e.guard(is_between(e.b, bits, 1, _WORD_BITS))
    return Number(int, _draw(e, generator, bits))
