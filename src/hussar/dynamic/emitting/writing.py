"""The routines that write strings of ASCII. CPython writes any other."""

from __future__ import annotations

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import layout
from hussar.dynamic.emitting.accessors import is_compact_ascii
from hussar.dynamic.emitting.routines import is_of, return_if, routine
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I8, I64
from hussar.tensor.builder import State

_SHORT = 8  # characters, which are copied one by one


def _new_ascii(b: StubBuilder, length: Value) -> Value:
    text = b.invoke("PyUnicode_New", length, 127)
    return_if(b, b.op(ops.EQ, text, 0), 0)
    return text


def _append(b: StubBuilder, end: Value, text: Value) -> Value:
    length, source = b.field(text, layout.SIZE), b.at(text, layout.ASCII_ITEMS)

    def copy_one(index: Value, state: State) -> State:
        b.set_field(end, index, b.field(source, index, I8))
        return []

    def copy_all() -> State:
        b.perform("memcpy", end, source, length)
        return []

    b.either(b.op(ops.LE, length, _SHORT), lambda: b.count(length, [], copy_one), copy_all)
    return b.op(ops.ADD, end, length)


@routine(I64, I64, I64)
def join_text(b: StubBuilder, separator: Value, pieces: Value, count: Value) -> None:
    """Do as `str.join`, for an array of objects. A result of one character or none is an object that CPython shares."""
    otherwise = Block(cold=True)
    b.proceed_if(b.op(ops.AND, b.op(ops.LT, 1, count), is_compact_ascii(b, separator)), otherwise)

    def measure(index: Value, state: State) -> State:
        piece = b.field(pieces, b.op(ops.MUL, index, 8))
        b.proceed_if(is_of(b, piece, str), otherwise)
        b.proceed_if(is_compact_ascii(b, piece), otherwise)
        return [b.op(ops.ADD, state[0], b.field(piece, layout.SIZE))]

    gap = b.field(separator, layout.SIZE)
    (length,) = b.count(count, [b.op(ops.MUL, gap, b.op(ops.SUB, count, 1))], measure)
    b.proceed_if(b.op(ops.LT, 1, length), otherwise)
    text = _new_ascii(b, length)

    def write(index: Value, state: State) -> State:
        (end,) = b.either(b.op(ops.EQ, gap, 0), lambda: state, lambda: [_append(b, state[0], separator)])
        return [_append(b, end, b.field(pieces, b.op(ops.MUL, index, 8)))]

    b.count(count, [_append(b, b.at(text, layout.ASCII_ITEMS), b.field(pieces, 0))], write, start=1)
    b.ret(text)
    b.place(otherwise)
    b.ret(b.invoke("_PyUnicode_JoinArray", separator, pieces, count))


@routine(I64)
def decimal_text(b: StubBuilder, number: Value) -> None:
    """Do as `str`, for an int."""
    b.proceed_if(b.op(ops.ULT, number, 10), several := Block())
    b.ret(b.invoke("PyUnicode_FromOrdinal", b.op(ops.ADD, number, ord("0"))))
    b.place(several)
    size, sign = b.op(ops.ABS, number), b.convert(ops.ZEXT, I64, b.op(ops.LT, number, 0))
    has_more = lambda state: b.op(ops.NE, state[0], 0)  # noqa: E731
    count_last = lambda state: [b.op(ops.UDIV, state[0], 10), b.op(ops.ADD, state[1], 1)]  # noqa: E731
    _, length = b.repeat([size, sign], has_more, count_last)
    text = _new_ascii(b, length)
    b.set_field(text, layout.ASCII_ITEMS, b.const(I8, ord("-")))

    def write_last(state: State) -> State:
        rest, place = b.op(ops.UDIV, state[0], 10), b.op(ops.SUB, state[1], 1)
        digit = b.op(ops.SUB, b.op(ops.ADD, state[0], ord("0")), b.op(ops.MUL, rest, 10))
        b.set_field(place, 0, b.convert(ops.TRUNC, I8, digit))
        return [rest, place]

    b.repeat([size, b.at(b.at(text, layout.ASCII_ITEMS), length)], has_more, write_last)
    b.ret(text)
