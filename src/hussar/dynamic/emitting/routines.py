"""The small native functions that all dynamic code shares. Each is assembled when it is first needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from types import TracebackType

from hussar.driver.stub_builder import StubBuilder
from hussar.dynamic import assumptions, layout
from hussar.dynamic.bytecode.instructions import DONE
from hussar.dynamic.emitting.accessors import (
    add_references,
    set_order,
    signed_size,
    unsigned,
)
from hussar.frontend.emitting.error_state import fetch_error, restore_error
from hussar.frontend.emitting.objects import ObjectBuilder
from hussar.ir import ops
from hussar.ir.builder import Operand
from hussar.ir.function import Block, Signature, Value, indirect
from hussar.ir.types import I8, I32, I64, Type
from hussar.support.addresses import keep_for_good

FAILED = -(1 << 63)  # stands for no int, and its bits for no float
_CALL_COST = 16  # in iterations, of a call that cannot be seen into


class Routine:
    """Calling one emits a call of it."""

    def __init__(self, write: Callable[..., object], params: tuple[Type, ...]) -> None:
        self._write, self._signature = write, Signature(params, (I64,))

    @cache  # noqa: B019 - routines last for good
    def address(self) -> int:
        b = StubBuilder(self._write.__name__, self._signature)
        self._write(b, *b.params)
        native = b.load_into_process()
        keep_for_good(native)
        return native.address

    def __call__(self, b: ObjectBuilder, *args: Operand) -> Value:
        return b.call(indirect(self._signature), self.address(), *args)[0]


def routine(*params: Type) -> Callable[[Callable[..., object]], Routine]:
    return lambda write: Routine(write, params)


def is_of(b: ObjectBuilder, word: Value, cls: type) -> Value:
    return b.op(ops.EQ, b.field(word, layout.TYPE), id(cls))


def is_between(b: ObjectBuilder, x: Value, lowest: int, highest: int) -> Value:
    return b.fold(ops.ULE, b.fold(ops.SUB, x, lowest), highest - lowest)


def return_if(b: ObjectBuilder, condition: Value, result: Operand) -> None:
    done, onward = Block(), Block()
    b.branch(condition, done, onward)
    b.place(done)
    b.ret(result)
    b.place(onward)


def call_object(b: ObjectBuilder, callee: Operand, *args: Operand) -> Value:
    array = b.slot(8 * len(args) or 8)
    for place, arg in enumerate(args):
        b.set_field(array, 8 * place, b.word(arg))
    return b.invoke("PyObject_Vectorcall", callee, array, len(args), 0)


def _or_none(b: ObjectBuilder, word: Value) -> Value:
    return b.pick(b.op(ops.EQ, word, 0), id(None), word)


def _pending_error(b: ObjectBuilder) -> Value:
    is_set = b.op(ops.NE, b.invoke("PyErr_Occurred"), 0)
    return b.either(is_set, lambda: [fetch_error(b)], lambda: [b.word(0)])[0]


@routine(I64)
def reraise(b: StubBuilder, error: Value) -> None:
    """Raise the exception as it is, and take over its reference."""
    restore_error(b, error)
    b.perform("Py_DecRef", error)
    b.ret(0)


@routine()
def catch_error(b: StubBuilder) -> None:
    """Take the pending exception. Leave an `Unwind` where it is, and return 0."""
    return_if(b, b.op(ops.EQ, b.invoke("PyErr_Occurred"), id(assumptions.Unwind)), 0)
    b.ret(fetch_error(b))


@routine(I64, I64, I64, I64)
def add_frame(b: StubBuilder, error: Value, frame: Value, offset: Value, line: Value) -> None:
    """Put a frame at the head of a traceback, unless there is no memory for that."""
    trace = b.invoke("_PyObject_GC_New", id(TracebackType))
    b.when(b.op(ops.EQ, trace, 0), lambda: b.perform("PyErr_Clear"), rare=True)
    return_if(b, b.op(ops.EQ, trace, 0), 0)
    add_references(b, frame, 1)
    b.set_field(trace, layout.TRACE_FRAME, frame)
    b.set_field(trace, layout.TRACE_NEXT, b.invoke("PyException_GetTraceback", error))
    b.set_field(trace, layout.TRACE_OFFSET, b.convert(ops.TRUNC, I32, offset))
    b.set_field(trace, layout.TRACE_LINE, b.convert(ops.TRUNC, I32, line))
    b.perform("PyObject_GC_Track", trace)
    b.perform("PyException_SetTraceback", error, trace)
    b.perform("Py_DecRef", trace)
    b.ret(0)


@routine(I64)
def words_hold(b: StubBuilder, first: Value) -> None:
    header = Block(I64)
    b.jump(header, first)
    (pair,) = b.place(header)
    address = b.field(pair, 0)
    return_if(b, b.op(ops.EQ, address, 0), 1)
    return_if(b, b.op(ops.NE, b.field(address, 0), b.field(pair, 8)), 0)
    b.jump(header, b.op(ops.ADD, pair, 16))


@routine(I64)
def all_hold(b: StubBuilder, table: Value) -> None:
    b.ret(words_hold(b, b.field(table, assumptions.ALL_WORDS)))


@routine(I64, I64, I64)
def checked(b: StubBuilder, table: Value, which: Value, result: Value) -> None:
    """Pass on the result of a call, unless the assumptions no longer hold. Then fail with an `Unwind`."""
    b.set_field(table, assumptions.COUNTDOWN, b.op(ops.SUB, b.field(table, assumptions.COUNTDOWN), _CALL_COST))
    return_if(b, b.op(ops.NE, words_hold(b, b.field(table, which)), 0), result)
    error = _pending_error(b)
    answer = call_object(b, b.field(table, assumptions.JUDGE), _or_none(b, result), _or_none(b, error))
    b.perform("Py_DecRef", error)
    b.when(b.op(ops.EQ, answer, id(None)), lambda: b.perform("Py_DecRef", answer))
    return_if(b, b.op(ops.EQ, answer, id(None)), result)
    b.perform("Py_DecRef", result)
    b.when(b.op(ops.NE, answer, 0), lambda: reraise(b, answer))
    b.ret(0)


@routine(I64, I64, I64)
def poll(b: StubBuilder, table: Value, fragile: Value, count: Value) -> None:
    """Let signals and other threads in. Return 0, with each fragile value owned, if the code cannot just go on."""

    def add_to_each(change: int) -> Value:
        def step(index: Value, lowest: object) -> list[Value]:
            word = b.field(fragile, b.op(ops.MUL, index, 8))
            left = b.either(b.op(ops.NE, word, 0), lambda: [add_references(b, word, change)], lambda: [b.word(1)])
            return [b.op(ops.SMIN, lowest[0], left[0])]  # type: ignore[index]

        return b.count(count, [b.word(1)], step)[0]

    add_to_each(1)
    result = checked(b, table, assumptions.ALL_WORDS, call_object(b, b.field(table, assumptions.TICK)))
    return_if(b, b.op(ops.EQ, result, 0), 0)
    b.perform("Py_DecRef", result)
    return_if(b, b.op(ops.NE, add_to_each(-1), 0), 1)
    add_to_each(1)
    b.ret(0)


@routine(I64, I64)
def leave(b: StubBuilder, handler: Value, buffer: Value) -> None:
    """Call the handler of an exit with the pending exception, and raise what it returns."""
    error = _pending_error(b)
    address = b.invoke("PyLong_FromLongLong", buffer)
    b.proceed_if(b.op(ops.NE, address, 0), done := Block())
    answer = call_object(b, handler, address, _or_none(b, error))
    b.perform("Py_DecRef", address)
    b.perform("Py_DecRef", error)
    b.proceed_if(b.op(ops.NE, answer, 0), done)
    is_none = b.op(ops.EQ, answer, id(None))
    b.when(is_none, lambda: b.perform("Py_DecRef", answer))
    b.when(b.op(ops.NOT, is_none), lambda: reraise(b, answer))
    b.jump(done)
    b.place(done)
    b.ret(b.field(buffer, 0))


@routine(I64)
def is_unsigned(b: StubBuilder, word: Value) -> None:
    """Return whether an int is at least 0 and below 2**64."""
    size = signed_size(b, word)
    return_if(b, b.op(ops.NE, size, 3), b.convert(ops.ZEXT, I64, b.op(ops.ULT, size, 3)))
    b.ret(b.convert(ops.ZEXT, I64, b.op(ops.ULT, unsigned(b, word, layout.DIGITS + 8, I32), 16)))


@routine(I64)
def wide_int(b: StubBuilder, word: Value) -> None:
    """Return the value of an int, or FAILED if 63 bits cannot hold its size."""
    size = signed_size(b, word)
    count = b.op(ops.ABS, size)
    return_if(b, b.op(ops.LT, 3, count), FAILED)
    total = b.word(0)
    for place in range(3):
        is_there = b.op(ops.LT, place, count)
        digit = b.pick(is_there, unsigned(b, word, b.pick(is_there, layout.DIGITS + 4 * place, layout.DIGITS), I32), 0)
        total = b.op(ops.OR, total, b.op(ops.SHL, digit, layout.DIGIT_BITS * place))
    return_if(b, b.op(ops.LT, 7, digit), FAILED)
    b.ret(b.pick(b.op(ops.LT, size, 0), b.op(ops.NEG, total), total))


@routine(I64, I64)
def first_store(b: StubBuilder, values: Value, index: Value) -> None:
    """Enter an attribute in the order of an instance's values, and return a reference to None for its old value."""
    count = unsigned(b, values, layout.VALUES_COUNT, I8)
    b.set_field(values, layout.VALUES_COUNT, b.convert(ops.TRUNC, I8, b.op(ops.ADD, count, 1)))
    set_order(b, values, count, b.convert(ops.TRUNC, I8, index))
    add_references(b, b.word(id(None)), 1)
    b.ret(id(None))


@routine(I64)
def next_item(b: StubBuilder, iterator: Value) -> None:
    """Return a new reference to the next item, or to DONE. See `PyIter_Next` in CPython."""
    advance = b.field(b.field(iterator, layout.TYPE), layout.TYPE_NEXT)
    (item,) = b.call(indirect(Signature((I64,), (I64,))), advance, iterator)
    return_if(b, b.op(ops.NE, item, 0), item)

    def end() -> None:
        has_stopped = b.convert(ops.TRUNC, I32, b.invoke("PyErr_ExceptionMatches", id(StopIteration)))
        return_if(b, b.op(ops.EQ, has_stopped, 0), 0)
        b.perform("PyErr_Clear")

    b.when(b.op(ops.NE, b.invoke("PyErr_Occurred"), 0), end)
    add_references(b, b.word(id(DONE)), 1)
    b.ret(id(DONE))


@routine(I64, I64)
def same_text(b: StubBuilder, x: Value, y: Value) -> None:
    return_if(b, b.op(ops.NE, b.field(x, layout.SIZE), b.field(y, layout.SIZE)), 0)
    states = b.op(ops.AND, unsigned(b, x, layout.TEXT_STATE, I8), unsigned(b, y, layout.TEXT_STATE, I8))
    return_if(b, b.op(ops.NE, b.op(ops.AND, states, layout.INTERNED), 0), b.convert(ops.ZEXT, I64, b.op(ops.EQ, x, y)))
    b.proceed_if(b.op(ops.EQ, b.op(ops.AND, states, layout.COMPACT_ASCII), layout.COMPACT_ASCII), other := Block())
    b.proceed_if(b.op(ops.LT, b.field(x, layout.SIZE), 16), other)

    def compare(index: Value, state: object) -> list[Value]:
        offset = b.op(ops.ADD, index, layout.ASCII_ITEMS)
        return_if(b, b.op(ops.NE, unsigned(b, x, offset, I8), unsigned(b, y, offset, I8)), 0)
        return []

    b.count(b.field(x, layout.SIZE), [], compare)
    b.ret(1)
    b.place(other)
    order = b.convert(ops.TRUNC, I32, b.invoke("PyUnicode_Compare", x, y))
    b.ret(b.convert(ops.ZEXT, I64, b.op(ops.EQ, order, 0)))
