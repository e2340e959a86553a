"""The globals guard: the vectorcall function of every dispatcher whose code has read something that can be rebound.

It takes the dispatcher's `Watch` from a cell, tests its rows, and passes the call to the entry or to Python. It holds
the watch meanwhile, so that outdated code is freed when the last call has left it.
"""

from __future__ import annotations

from collections.abc import Callable

from hussar.driver.native import Native
from hussar.driver.stub_builder import StubBuilder
from hussar.ir import ops
from hussar.ir.function import Block, Callee, Signature, Value
from hussar.ir.types import I32, I64
from hussar.runtime.globals import watch
from hussar.types import object_layout

_VECTORCALL = Signature((I64,) * 4, (I64,))
_AT_ADDRESS = Callee("", Signature((I64,) * 5, (I64,)))


def build_globals_guard(cell_offset: int) -> Native:
    b = StubBuilder("globals_guard", _VECTORCALL)
    table = b.invoke("PyCell_Get", b.field(b.params[0], cell_offset))
    outdated, done = Block(cold=True), Block(I64)

    def each(first: Value, end_field: int, size: int, test: Callable[[StubBuilder, Value, Block], None]) -> Value:
        end, header, after = b.op(ops.ADD, table, b.field(table, end_field)), Block(I64), Block()
        b.jump(header, first)
        (row,) = b.place(header)
        b.proceed_if(b.op(ops.NE, row, end), after)
        test(b, row, outdated)
        b.jump(header, b.at(row, size))
        b.place(after)
        return end

    calls = each(b.at(table, watch.ROWS), watch.WORDS_END, watch.WORD_ROW, _test_word)
    each(calls, watch.CALLS_END, watch.CALL_ROW, _test_call)
    b.jump(done, *b.call(_AT_ADDRESS, b.field(table, watch.ENTRY), *b.params))
    b.place(outdated)
    b.perform("PyErr_Clear")
    b.jump(done, b.invoke("PyObject_Vectorcall", b.field(table, watch.OUTDATED), *b.params[1:]))
    (result,) = b.place(done)
    b.perform("Py_DecRef", table)
    b.ret(result)
    return b.load_into_process()


def _test_word(b: StubBuilder, row: Value, outdated: Block) -> None:
    word = b.op(ops.AND, b.field(b.field(row, 0), 0), b.field(row, 8))
    b.proceed_if(b.op(ops.EQ, word, b.field(row, 16)), outdated)


def _test_call(b: StubBuilder, row: Value, outdated: Block) -> None:
    found = b.invoke("PyObject_Vectorcall", b.field(row, watch.CALLED), b.at(row, watch.ARGUMENTS), 3, 0)
    b.proceed_if(b.op(ops.NE, found, 0), outdated)
    expected, slot, size = (b.field(row, offset) for offset in (watch.EXPECTED, watch.SLOT, watch.BYTES))
    misfit, an_int, in_slot, fits = Block(cold=True), Block(), Block(), Block()
    b.proceed_if(b.op(ops.EQ, slot, 0), in_slot)
    b.branch(b.op(ops.EQ, found, expected), fits, misfit)
    b.place(in_slot)
    b.proceed_if(b.op(ops.EQ, b.field(found, object_layout.TYPE), expected), misfit)
    b.proceed_if(b.op(ops.NE, size, 0), an_int)
    b.perform("memcpy", slot, b.at(found, object_layout.NUMBER_VALUE), size)
    b.jump(fits)
    b.place(an_int)
    number = b.invoke("PyLong_AsLongLongAndOverflow", found, overflow := b.slot(8))
    b.proceed_if(b.op(ops.EQ, b.field(overflow, 0, I32), 0), misfit)
    b.set_field(slot, 0, number)
    b.jump(fits)
    b.place(misfit)
    b.perform("Py_DecRef", found)
    b.jump(outdated)
    b.place(fits)
    b.perform("Py_DecRef", found)
