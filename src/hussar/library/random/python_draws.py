"""The common draws of Python's `random`, by the module's own formulas, from the words that its generator has ready.

Once in 624 words the Mersenne Twister must make more. That draw is left to Python.
"""

from __future__ import annotations

import math
import operator
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from hussar.errors import CompileError
from hussar.frontend.emitting.emitter import Emitter
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.emitting.representation import as_value
from hussar.frontend.inference.binding import bind
from hussar.frontend.options import Options
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir.function import Block, Callee, Signature, Value
from hussar.ir.types import F64, I32, I64
from hussar.library.primitives import power, primitive
from hussar.library.python.calls import PythonCall
from hussar.library.python.representation import Words
from hussar.library.random.fields import READY_WORDS, TWISTER_NEXT, TWISTER_WORDS, knows_twister
from hussar.library.random.own_draws import own_or_shared, own_words, tempered, unit_of
from hussar.library.random.thread_streams import SPARE_FIELD, OwnRandom
from hussar.support.error_templates import ALREADY_SET
from hussar.types import object_layout
from hussar.types.core import FLOAT, INT, INT64, NONE, Constant, Number, PyObject, TupleOf, Type
from hussar.types.semantics import Semantics
from hussar.types.unsigned import UINT

_GENERATOR = PyObject(random.Random)
_BITS = PythonCall(random.Random.getrandbits, TupleOf((_GENERATOR, INT)), result=INT)
_UNIT = PythonCall(random.Random.random, TupleOf((_GENERATOR,)), result=FLOAT)
# The methods that are compiled from the running Python's own source, and so follow its formulas.
BY_SOURCE = (
    *("uniform", "triangular", "expovariate", "normalvariate", "lognormvariate", "gammavariate", "betavariate"),
    *("paretovariate", "weibullvariate", "vonmisesvariate"),
)
NATIVE: tuple[str, ...] = (*BY_SOURCE, "random", "getrandbits", "gauss", "randint", "randrange")
NATIVE += ("choice", "choices", "sample", "shuffle")
_SPARE = "gauss_next"


class _Faithful(Semantics):
    """Semantics in which each power of floats is C's, to the last bit, as a stream must be Python's own."""

    def __init__(self, has_unions: bool) -> None:
        self.has_unions = has_unions

    def handler(self, key: object, types: Sequence[Type]) -> Callable[..., Any] | None:
        if key is operator.pow and all(type.widened() is FLOAT for type in types):
            return lambda site, x, y: site.call_library(_power, x, y)
        return None


_FAITHFUL = {has_unions: _Faithful(has_unions) for has_unions in (False, True)}


def _power(x: float, y: float) -> Any:
    result = power(x, y)
    return result if math.isfinite(result) else x**y


def python_draw(
    site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Mapping[str, Operand] = {}
) -> Operand | None:
    """Draw natively, or return None if this call must go to Python."""
    given = [x for x in (*operands, *keywords.values()) if x.type != NONE or name != "triangular"]
    if not all(isinstance(x.type, Number | Constant) and number_of(x).kind != "complex" for x in given):
        return None
    call, numbers = (name, -1 if keywords else len(operands)), set(map(number_of, given))
    if call in (("randint", 2), ("randrange", 1), ("randrange", 2)):
        return _integer(site, name, generator, operands) if numbers <= {INT, INT64} else None
    if call == ("getrandbits", 1) and numbers == {INT}:
        return _random_bits(site, generator, *operands)
    if call == ("random", 0):
        return site.compute(FLOAT, _unit, generator)
    if not all(x.ir in (I64, F64) for x in numbers):
        return None
    if name == "gauss" and not ELSEWHERE.get() and knows_twister():
        return _compiled(site, _gauss, True, [generator, *operands], keywords)
    if name in BY_SOURCE and not (ELSEWHERE.get() and name not in ("uniform", "expovariate")):
        return _compiled(site, getattr(random.Random, name), False, [generator, *operands], keywords)
    return None


def _compiled(
    site: Site, method: Any, library: bool, operands: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand | None:
    options = Options(semantics=_FAITHFUL[site.semantics.has_unions])
    try:
        operands = bind(method, operands, keywords)
        types = tuple([x.type.widened() for x in operands])
        return site.call(site.inferrer.specialise(method, types, options, library), operands)
    except CompileError:
        return None


def _gauss(generator: Any, mu: float = 0.0, sigma: float = 1.0) -> Any:
    """Draw by the method of Box and Muller, which gives two deviates. The generator keeps one for the next draw."""
    deviate = _take_spare(generator)
    if deviate != deviate:
        angle = generator.random() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - generator.random()))
        deviate = math.cos(angle) * radius
        _keep_spare(generator, math.sin(angle) * radius)
    return mu + deviate * sigma


@primitive
def _take_spare(site: Site, generator: Operand) -> Operand:
    """Take the deviate that the generator keeps, or give NaN if it has none."""

    def own(e: Emitter, held: Words) -> Value:
        deviate = e.field(place := _spare_of(e, held), 0, F64)
        e.set_field(place, 0, e.const(F64, math.nan))
        return deviate

    def shared(e: Emitter, held: Words) -> Value:
        def take() -> list[Value]:
            deviate = e.call(Callee("PyFloat_AsDouble", Signature((I64,), (F64,))), spare)
            e.perform("PyObject_SetAttr", held[0], e.address_of(_SPARE), e.address_of(None))
            return deviate

        state = e.enter_python()
        spare = e.invoke("PyObject_GetAttr", held[0], e.address_of(_SPARE))
        is_there = e.all_of([e.binary(ops.NE, spare, each) for each in (0, e.address_of(None))])
        (deviate,) = e.either(is_there, take, lambda: [e.const(F64, math.nan)])
        e.perform("Py_DecRef", spare)
        _leave_python(e, state)
        return deviate

    def emit(e: Emitter, held: Words) -> Value:
        return own_or_shared(e, held[0], OwnRandom, partial(own, e, held), partial(shared, e, held))

    return site.compute(FLOAT, emit, generator)


def _spare_of(e: Emitter, own: Words) -> Value:
    return e.field(e.field(own[0], SPARE_FIELD), object_layout.CTYPES_BUFFER)


@primitive
def _keep_spare(site: Site, generator: Operand, deviate: Operand) -> Operand:
    def own(e: Emitter, held: Words, deviate: Value) -> Value:
        e.set_field(_spare_of(e, held), 0, deviate)
        return deviate

    def shared(e: Emitter, held: Words, deviate: Value) -> Value:
        state = e.enter_python()
        spare = e.invoke("PyFloat_FromDouble", deviate)
        e.when(e.binary(ops.NE, spare, 0), lambda: e.perform("PyObject_SetAttr", held[0], e.address_of(_SPARE), spare))
        e.perform("Py_DecRef", spare)
        _leave_python(e, state)
        return deviate

    def emit(e: Emitter, *held: Any) -> None:
        own_or_shared(e, held[0][0], OwnRandom, partial(own, e, *held), partial(shared, e, *held))

    return site.compute(NONE, emit, generator, deviate)


def _leave_python(e: Emitter, state: Value) -> None:
    """Leave Python, and raise any exception that it has set."""
    error = e.invoke("PyErr_Occurred")
    e.leave_python(state)
    e.require(e.binary(ops.EQ, error, 0), ALREADY_SET)


def _random_bits(site: Site, generator: Operand, count: Operand) -> Operand | None:
    """Draw bits. More than 32 are two words, of which the first is the low one."""
    fixed = value_of(count)
    if fixed is None or fixed <= 32:
        return site.compute(INT, _bits, generator, site.convert(count, INT))
    if fixed > 63 + site.semantics.widens_ints:
        return None

    def emit(e: Emitter, held: Words) -> Value:
        low, high = _bits(e, held, e.word(32)), _bits(e, held, e.word(fixed - 32))
        return e.binary(ops.OR, low, e.binary(ops.SHL, high, 32))

    return site.compute(INT if fixed < 64 else UINT, emit, generator)


def _from_words(
    e: Emitter,
    generator: Words,
    count: int,
    make: Callable[..., Value],
    by_python: PythonCall,
    args: tuple[Value, ...],
    usable: list[Value],
) -> Value:
    """Emit a draw that `make` computes from `count` words of 32 bits.

    Python draws unless they are ready and `usable`.
    """

    def in_python() -> Value:
        return as_value(by_python.emit(e, (generator, *args)))

    if ELSEWHERE.get() or not knows_twister():
        return in_python()
    twister = generator[0]

    def own() -> Value:
        def draw() -> Value:
            return make(*own_words(e, e.at(twister, TWISTER_WORDS), e.at(twister, TWISTER_NEXT), count))

        return e.either(e.all_of(usable), lambda: [draw()], lambda: [in_python()])[0]

    return own_or_shared(e, twister, OwnRandom, own, partial(_with_gil, e, twister, count, make, in_python, usable))


def _with_gil(
    e: Emitter,
    twister: Value,
    count: int,
    make: Callable[..., Value],
    in_python: Callable[[], Value],
    usable: list[Value],
) -> Value:
    state, slow = e.enter_python(), Block(cold=True)
    place = e.convert(ops.ZEXT, I64, e.field(twister, TWISTER_NEXT, I32))
    e.proceed_if(e.all_of([e.binary(ops.ULE, place, READY_WORDS - count), *usable]), slow)
    first = e.at(twister, e.binary(ops.MUL, place, I32.size))
    drawn = make(*[tempered(e, e.field(first, TWISTER_WORDS + n * I32.size, I32)) for n in range(count)])
    e.set_field(twister, TWISTER_NEXT, e.convert(ops.TRUNC, I32, e.binary(ops.ADD, place, count)))
    e.leave_python(state)
    e.jump(done := Block(drawn.type), drawn)
    e.place(slow)
    e.leave_python(state)
    e.jump(done, in_python())
    return e.place(done)[0]


def _unit(e: Emitter, generator: Words) -> Value:
    return _from_words(e, generator, 2, partial(unit_of, e), _UNIT, (), [])


def _bits(e: Emitter, generator: Words, count: Value) -> Value:
    spare = e.binary(ops.SUB, 32, count)
    return _from_words(
        e, generator, 1, lambda word: e.binary(ops.LSHR, word, spare), _BITS, (count,), [e.binary(ops.ULT, spare, 32)]
    )


def _integer(site: Site, name: str, generator: Operand, operands: Sequence[Operand]) -> Operand:
    """Draw an integer, by drawing bits until they are in the range."""
    low, high = [site.convert(x, INT64) for x in [constant(0), *operands][-2:]]
    width = site.apply(operator.add, site.apply(operator.sub, high, low), constant(name == "randint"))  # may wrap
    by_python = PythonCall(getattr(random.Random, name), TupleOf((_GENERATOR, INT, INT)), result=INT)

    def emit(e: Emitter, held: Words, low: Value, high: Value, width: Value, bits: Value) -> Value:
        again, slow, done = Block(), Block(cold=True), Block(I64)
        e.branch(e.all_of([e.binary(ops.LE, low, high), e.binary(ops.LT, 0, width)]), again, slow)
        e.place(again)
        drawn = _bits(e, held, bits)
        e.proceed_if(e.binary(ops.LT, drawn, width), again)
        e.jump(done, e.binary(ops.ADD, low, drawn))
        e.place(slow)
        e.jump(done, as_value(by_python.emit(e, (held, low, high))))
        return e.place(done)[0]

    return site.compute(INT, emit, generator, low, high, width, site.apply(".bit_length()", site.convert(width, INT)))
