"""The integers of Python's `random`, by the rejection loop around `getrandbits` that the module itself runs."""

from __future__ import annotations

import operator
import random
from collections.abc import Sequence

from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.model.types import INT, INT64, Constant, Number, TupleOf
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Block, Value
from hussar.ir.types import I64
from hussar.library.objects.calls import PythonCall

_BITS = PythonCall(random.getrandbits, TupleOf((INT,)), result=INT)


def python_draw(site: Site, name: str, operands: Sequence[Operand]) -> Operand | None:
    """None if this call has no native form."""
    if not all(isinstance(x.type, Number | Constant) and number_of(x) in (INT, INT64) for x in operands):
        return None
    if (name, len(operands)) not in (("randint", 2), ("randrange", 1), ("randrange", 2)):
        return None
    low, high = [site.convert(x, INT64) for x in [constant(0), *operands][-2:]]
    width = site.apply(operator.add, site.apply(operator.sub, high, low), constant(name == "randint"))  # may wrap
    by_python = PythonCall(getattr(random, name), TupleOf((INT, INT)), result=INT)

    def emit(e: Emitter, low: Value, high: Value, width: Value, bits: Value) -> Value:
        again, slow, done = Block(), Block(cold=True), Block(I64)
        e.branch(e.all_of([e.binary(ops.LE, low, high), e.binary(ops.LT, 0, width)]), again, slow)
        e.place(again)
        drawn = _BITS.emit(e, (bits,))
        e.proceed_if(e.binary(ops.LT, drawn, width), again)
        e.jump(done, e.binary(ops.ADD, low, drawn))
        e.place(slow)
        e.jump(done, by_python.emit(e, (low, high)))
        return e.place(done)[0]

    return site.compute(INT, emit, low, high, width, site.apply(".bit_length()", site.convert(width, INT)))
