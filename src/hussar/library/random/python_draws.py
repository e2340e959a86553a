"""The common draws of Python's `random`, by the module's own formulas, from the words that its generator has ready.

Once in 624 words the Mersenne Twister must make more. That draw is left to Python.
"""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Sequence

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.emitting.representation import as_value
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import F64, I32, I64
from hussar.library.python.calls import PythonCall
from hussar.library.random.fields import READY_WORDS, TWISTER, TWISTER_NEXT, TWISTER_WORDS, knows_twister
from hussar.types.core import FLOAT, INT, INT64, Constant, Number, TupleOf

_BITS = PythonCall(random.getrandbits, TupleOf((INT,)), result=INT)
_UNIT = PythonCall(random.random, TupleOf(()), result=FLOAT)
_TEMPERING = ((ops.LSHR, 11, -1), (ops.SHL, 7, 0x9D2C5680), (ops.SHL, 15, 0xEFC60000), (ops.LSHR, 18, -1))


def python_draw(site: Site, name: str, operands: Sequence[Operand]) -> Operand | None:
    """Draw natively, or return None if this call must go to Python."""
    if not all(isinstance(x.type, Number | Constant) for x in operands):
        return None
    call, numbers = (name, len(operands)), set(map(number_of, operands))
    if call in (("randint", 2), ("randrange", 1), ("randrange", 2)):
        return _integer(site, name, operands) if numbers <= {INT, INT64} else None
    if call not in (("random", 0), ("uniform", 2), ("expovariate", 1)) or not all(x.ir in (I64, F64) for x in numbers):
        return None
    unit = site.compute(FLOAT, _unit)
    if name == "uniform":
        span = site.apply(operator.sub, operands[1], operands[0])
        return site.apply(operator.add, operands[0], site.apply(operator.mul, span, unit))
    if name == "expovariate":
        logarithm = site.apply(math.log, site.apply(operator.sub, constant(1.0), unit))
        return site.apply(operator.truediv, site.apply(operator.neg, logarithm), operands[0])
    return unit


def _from_words(
    e: Emitter,
    count: int,
    make: Callable[..., Value],
    by_python: PythonCall,
    args: tuple[Value, ...],
    usable: list[Value],
) -> Value:
    """Emit a draw that `make` computes from `count` words of 32 bits.

    Python draws unless they are ready and `usable`.
    """
    if ELSEWHERE.get() or not knows_twister():
        return as_value(by_python.emit(e, args))
    state, slow = e.enter_python(), Block(cold=True)
    twister = e.field(e.address_of(random.random), TWISTER)
    place = e.convert(ops.ZEXT, I64, e.field(twister, TWISTER_NEXT, I32))
    e.proceed_if(e.all_of([e.binary(ops.ULE, place, READY_WORDS - count), *usable]), slow)
    first = e.at(twister, e.binary(ops.MUL, place, I32.size))
    drawn = make(*[_tempered(e, e.field(first, TWISTER_WORDS + n * I32.size, I32)) for n in range(count)])
    e.set_field(twister, TWISTER_NEXT, e.convert(ops.TRUNC, I32, e.binary(ops.ADD, place, count)))
    e.leave_python(state)
    e.jump(done := Block(drawn.type), drawn)
    e.place(slow)
    e.leave_python(state)
    e.jump(done, as_value(by_python.emit(e, args)))
    return e.place(done)[0]


def _tempered(e: Emitter, word: Value) -> Value:
    for shift, count, mask in _TEMPERING:
        word = e.binary(ops.XOR, word, e.binary(ops.AND, e.binary(shift, word, count), mask))
    return e.convert(ops.ZEXT, I64, word)


def _unit(e: Emitter) -> Value:
    def make(high: Value, low: Value) -> Value:
        bits = e.binary(ops.OR, e.binary(ops.SHL, e.binary(ops.LSHR, high, 5), 26), e.binary(ops.LSHR, low, 6))
        return e.binary(ops.FMUL, e.convert(ops.SITOF, F64, bits), 2.0**-53)

    return _from_words(e, 2, make, _UNIT, (), [])


def _bits(e: Emitter, count: Value) -> Value:
    spare = e.binary(ops.SUB, 32, count)
    return _from_words(
        e, 1, lambda word: e.binary(ops.LSHR, word, spare), _BITS, (count,), [e.binary(ops.ULT, spare, 32)]
    )


def _integer(site: Site, name: str, operands: Sequence[Operand]) -> Operand:
    """Draw an integer, by drawing bits until they are in the range."""
    low, high = [site.convert(x, INT64) for x in [constant(0), *operands][-2:]]
    width = site.apply(operator.add, site.apply(operator.sub, high, low), constant(name == "randint"))  # may wrap
    by_python = PythonCall(getattr(random, name), TupleOf((INT, INT)), result=INT)

    def emit(e: Emitter, low: Value, high: Value, width: Value, bits: Value) -> Value:
        again, slow, done = Block(), Block(cold=True), Block(I64)
        e.branch(e.all_of([e.binary(ops.LE, low, high), e.binary(ops.LT, 0, width)]), again, slow)
        e.place(again)
        drawn = _bits(e, bits)
        e.proceed_if(e.binary(ops.LT, drawn, width), again)
        e.jump(done, e.binary(ops.ADD, low, drawn))
        e.place(slow)
        e.jump(done, as_value(by_python.emit(e, (low, high))))
        return e.place(done)[0]

    return site.compute(INT, emit, low, high, width, site.apply(".bit_length()", site.convert(width, INT)))
