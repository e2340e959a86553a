"""Emits the choice of a thread's own generator, and draws from one. `thread_streams` has the method."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hussar.frontend.emitting.box import tuple_item
from hussar.frontend.emitting.emitter import WORDS, Emitter
from hussar.frontend.emitting.outlining import PerThread
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import F64, I32, I64
from hussar.library.python.calls import PythonCall
from hussar.library.random import thread_streams
from hussar.library.random.fields import READY_WORDS
from hussar.support.symbol_names import THREAD_STREAMS
from hussar.types import object_layout
from hussar.types.core import TupleOf

_TEMPERING = ((ops.LSHR, 11, -1), (ops.SHL, 7, 0x9D2C5680), (ops.SHL, 15, 0xEFC60000), (ops.LSHR, 18, -1))
_SWAPS = (thread_streams.swap_with_numpy, thread_streams.swap_with_python)


def _word(e: Emitter) -> Value:
    return e.invoke("PyThread_tss_get", e.symbol(THREAD_STREAMS))


def _is_odd(e: Emitter, word: Value) -> Value:
    return e.binary(ops.NE, e.binary(ops.AND, word, 1), 0)


@dataclass(frozen=True)
class ModuleGenerator(PerThread):
    """Gives the generator of a module, or in a parallel loop the one at this place in the thread's pair."""

    place: int

    def __call__(self, e: Emitter, shared: Sequence[Value]) -> Sequence[Value]:
        if not e.threaded:
            return shared
        word = e.append(ops.PURE_CALL, I64, (e.symbol(THREAD_STREAMS),), "PyThread_tss_get")  # which only a task sets

        def own() -> list[Value]:
            return [e.field(*tuple_item(e, e.binary(ops.SUB, word, 1), self.place))]

        return e.either(_is_odd(e, word), own, lambda: [shared[0]])[0], shared[1]

    def at_border(self, e: Emitter) -> None:
        swap = PythonCall(_SWAPS[self.place], TupleOf(()))
        e.when(e.op(ops.NOT, _is_odd(e, _word(e))), lambda: swap.emit(e, ()))

    def enter_task(self, e: Emitter) -> Value:
        def prepare() -> None:  # if that fails, the thread goes on with the modules' generators
            state = e.enter_python()
            e.perform("Py_DecRef", e.invoke("PyObject_CallNoArgs", e.address_of(thread_streams.prepare)))
            e.perform("PyErr_Clear")
            e.leave_python(state)

        e.when(e.binary(ops.EQ, _word(e), 0), prepare)
        word = _word(e)
        self.leave_task(e, e.select(e.binary(ops.EQ, word, 0), word, e.binary(ops.OR, word, 1)))
        return word

    def leave_task(self, e: Emitter, before: Value) -> None:
        e.perform("PyThread_tss_set", e.symbol(THREAD_STREAMS), before)


def has_class(e: Emitter, generator: Value, own: type) -> Value:
    """Test for one of the classes of a thread's own generators, which only a program with threads can meet."""
    return e.binary(ops.EQ, e.field(generator, object_layout.TYPE), e.address_of(own)) if e.threaded else e.any_of([])


def own_or_shared(
    e: Emitter, generator: Value, cls: type, own: Callable[[], Value], shared: Callable[[], Value]
) -> Value:
    """Emit what `own` does for a generator of that class, where there may be one, and else what `shared` does."""
    if not e.threaded:
        return shared()
    is_shared = e.op(ops.NOT, has_class(e, generator, cls))  # laid out as rare, since taking the GIL costs far more
    return e.either(is_shared, lambda: [shared()], lambda: [own()], rare=True)[0]


def tempered(e: Emitter, word: Value) -> Value:
    for shift, count, mask in _TEMPERING:
        word = e.binary(ops.XOR, word, e.binary(ops.AND, e.binary(shift, word, count), mask))
    return e.convert(ops.ZEXT, I64, word)


def unit_of(e: Emitter, high: Value, low: Value) -> Value:
    """Make a float from 0 to 1 of two words."""
    bits = e.binary(ops.OR, e.binary(ops.SHL, e.binary(ops.LSHR, high, 5), 26), e.binary(ops.LSHR, low, 6))
    return e.binary(ops.FMUL, e.convert(ops.SITOF, F64, bits), 2.0**-53)


def own_words(e: Emitter, words: Value, place: Value, count: int) -> list[Value]:
    """Draw words of 32 bits from a twister. `place` is the address of the number of its next word."""
    next = e.convert(ops.ZEXT, I64, e.load(I32, place, WORDS))
    ends, done = Block(cold=True), Block(*[I32] * count)
    e.proceed_if(e.binary(ops.ULE, next, READY_WORDS - count), ends)
    first = e.at(words, e.binary(ops.MUL, next, I32.size))
    ready = [e.load(I32, e.at(first, n * I32.size), WORDS) for n in range(count)]
    e.store(place, e.convert(ops.TRUNC, I32, e.binary(ops.ADD, next, count)), WORDS)
    e.jump(done, *ready)
    e.place(ends)
    e.jump(done, *[e.convert(ops.TRUNC, I32, e.call_shared("twisters.take", words, place)) for _ in range(count)])
    return [tempered(e, word) for word in e.place(done)]
