"""Draws one number without leaving native code, mostly by the C functions that NumPy exports for extensions.

NumPy fills arrays without the GIL, under the generator's lock. While a kernel has the GIL no other thread can begin
such a fill, so it is enough to see that the lock is free. If it is not, or a parameter is out of the ordinary, NumPy's
own method is called: to wait, to raise, or to deal with NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import import_module

import numpy as np

from hussar.frontend.emitting.emitter import WORDS, Emitter
from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.emitting.representation import Held, as_tuple, as_value
from hussar.frontend.site import Site, number_of, pack
from hussar.frontend.typed import Operand, constant
from hussar.ir import ops
from hussar.ir import types as ir
from hussar.ir.function import Block, Callee, Signature, Value
from hussar.ir.types import F64, I8, I32, I64
from hussar.library.python.calls import PythonCall
from hussar.library.random.exports import DISTRIBUTION, exports_distributions
from hussar.library.random.fields import GAUSS, HAS_GAUSS, READY_WORDS, fields_of, knows_legacy_normal
from hussar.library.random.own_draws import has_class, own_or_shared, own_words, unit_of
from hussar.library.random.thread_streams import OwnState
from hussar.tuples import NamedTuple
from hussar.types import object_layout
from hussar.types.core import FLOAT, INT, INT64, NONE, UINT64, Constant, Number, PyObject, TupleOf

Test = Callable[..., list[Value]]  # takes the emitter and the parameters, and gives conditions
_PLACE = 4 * READY_WORDS  # in a twister's state, of the number of its next word
_BINOMIAL_BYTES = 256  # ample for a binomial_t, in which NumPy keeps what it has worked out of the parameters


class Draw(NamedTuple):
    emit: Callable[..., Value] | None  # takes the emitter, a `_Source` and the parameters. None is for `legacy_draws`
    parameters: Mapping[str, float | None] = {}  # with their defaults. `size` comes after them.
    ordinary: Test = lambda e, *parameters: []
    takes: Number = FLOAT
    gives: Number = FLOAT
    counts: tuple[str, ...] = ()  # the parameters that are integers, whatever the others are

    def type_of(self, parameter: str) -> Number:
        return INT if parameter in self.counts else self.takes


class _Source(NamedTuple):
    bitgen: Value
    is_own: bool  # whether it is a thread's own generator, and so a twister whose layout is known


def _c(name: str, e: Emitter, source: _Source, *parameters: Value, result: ir.Type = F64) -> Value:
    if source.is_own and name == "standard_uniform":
        words = e.field(source.bitgen, 0)
        return unit_of(e, *own_words(e, words, e.at(words, _PLACE), 2))
    args = source.bitgen, *parameters
    return e.call(Callee(f"{DISTRIBUTION}{name}", Signature(tuple([x.type for x in args]), (result,))), *args)[0]


def _libm(e: Emitter, name: str, x: Value) -> Value:
    return e.append(ops.PURE_CALL, F64, (x,), name)  # never approximate


def _positive(e: Emitter, *parameters: Value) -> list[Value]:
    return [e.binary(ops.FLT, 0, x) for x in parameters]


def _last_positive(e: Emitter, *parameters: Value) -> list[Value]:
    return _positive(e, parameters[-1])


def _within(lowest: float, highest: float, e: Emitter, x: Value) -> list[Value]:
    return [e.binary(ops.FLE, lowest, x), e.binary(ops.FLE, x, highest)]


def _uniform(e: Emitter, source: _Source, low: Value, high: Value) -> Value:
    return _c("uniform", e, source, low, e.binary(ops.FSUB, high, low))


def _finite_range(e: Emitter, low: Value, high: Value) -> list[Value]:
    return _within(math.ulp(0), np.finfo(float).max.item(), e, e.binary(ops.FSUB, high, low))


def _integer(masked: bool, e: Emitter, source: _Source, low: Value, high: Value) -> Value:
    span = e.binary(ops.SUB, e.binary(ops.SUB, high, low), 1)

    def by_numpy() -> list[Value]:
        e.perform(f"{DISTRIBUTION}bounded_uint64_fill", source.bitgen, low, span, 1, int(masked), drawn := e.slot(8))
        return [e.load(I64, drawn, WORDS)]

    def from_words() -> list[Value]:
        """Draw as many bits as the span has, until they do not exceed it."""
        words, mask = e.field(source.bitgen, 0), span
        for count in (1, 2, 4, 8, 16):
            mask = e.binary(ops.OR, mask, e.binary(ops.LSHR, mask, count))
        e.jump(again := Block())
        e.place(again)
        drawn = e.binary(ops.AND, own_words(e, words, e.at(words, _PLACE), 1)[0], mask)
        e.proceed_if(e.binary(ops.ULE, drawn, span), again)
        return [e.binary(ops.ADD, low, drawn)]

    if not source.is_own:
        return by_numpy()[0]
    return e.either(e.binary(ops.ULT, e.binary(ops.SUB, span, 1), (1 << 32) - 1), from_words, by_numpy)[0]


def _integers(masked: bool, gives: Number) -> Draw:
    """Describe a draw of integers. The legacy generator, which masks, draws a C long."""

    def ordinary(e: Emitter, low: Value, high: Value) -> list[Value]:
        ends = np.iinfo("l" if masked else "q")
        fits = [e.binary(ops.LE, ends.min, low), e.binary(ops.LE, high, ends.max)] if ends.bits < 64 else []
        return [e.binary(ops.LT, low, high), *fits]

    return Draw(partial(_integer, masked), {"low": None, "high": None}, ordinary, INT, gives)


def _poisson(e: Emitter, source: _Source, mean: Value) -> Value:
    def by_numpy() -> list[Value]:
        return [_c("poisson", e, source, mean, result=I64)]

    def by_products() -> list[Value]:
        """Count how many uniform numbers have a product above exp(-mean), as NumPy does for a small mean."""
        least = _libm(e, "exp", e.unary(ops.FNEG, mean))
        e.jump(again := Block(I64, F64), 0, 1.0)
        count, product = e.place(again)
        product = e.binary(ops.FMUL, product, _c("standard_uniform", e, source))
        e.proceed_if(e.binary(ops.FLE, product, least), again, e.binary(ops.ADD, count, 1), product)
        return [count]

    if not source.is_own:
        return by_numpy()[0]
    return e.either(e.all_of([e.binary(ops.FLT, 0, mean), e.binary(ops.FLT, mean, 10)]), by_products, by_numpy)[0]


def _binomial(e: Emitter, source: _Source, n: Value, p: Value) -> Value:
    e.op(ops.ZERO_BLOCK, setup := e.slot(_BINOMIAL_BYTES), _BINOMIAL_BYTES)
    return _c("binomial", e, source, p, n, setup, result=I64)


def _trials(e: Emitter, n: Value, p: Value) -> list[Value]:
    return [e.binary(ops.ULT, n, 1 << 31), *_within(0, 1, e, p)]


def _around_mode(e: Emitter, left: Value, mode: Value, right: Value) -> list[Value]:
    return [e.binary(ops.FLE, left, mode), e.binary(ops.FLE, mode, right), e.binary(ops.FLT, left, right)]


def _legacy_exponential(e: Emitter, source: _Source) -> Value:
    return e.unary(ops.FNEG, _libm(e, "log", e.binary(ops.FSUB, 1, _c("standard_uniform", e, source))))


def _legacy_gauss(e: Emitter, source: _Source) -> Value:
    """Draw by Marsaglia's polar method, which gives two deviates. The generator keeps one for the next draw."""

    def keep(count: int, spare: Value) -> None:
        e.set_field(source.bitgen, HAS_GAUSS, e.const(I32, count))
        e.set_field(source.bitgen, GAUSS, spare)

    def take_spare() -> list[Value]:
        spare = e.field(source.bitgen, GAUSS, F64)
        keep(0, e.const(F64, 0))
        return [spare]

    def draw_pair() -> list[Value]:
        e.jump(again := Block())
        e.place(again)
        x, y = (e.binary(ops.FSUB, e.binary(ops.FMUL, _c("standard_uniform", e, source), 2), 1) for _ in range(2))
        square = e.binary(ops.FADD, e.binary(ops.FMUL, x, x), e.binary(ops.FMUL, y, y))
        e.proceed_if(e.binary(ops.AND, e.binary(ops.FLT, 0, square), e.binary(ops.FLT, square, 1)), again)
        factor = e.unary(ops.SQRT, e.binary(ops.FDIV, e.binary(ops.FMUL, _libm(e, "log", square), -2), square))
        keep(1, e.binary(ops.FMUL, factor, x))
        return [e.binary(ops.FMUL, factor, y)]

    return e.either(e.binary(ops.NE, e.field(source.bitgen, HAS_GAUSS, I32), 0), take_spare, draw_pair)[0]


def _legacy_normal(e: Emitter, source: _Source, centre: Value, scale: Value) -> Value:
    return e.binary(ops.FADD, centre, e.binary(ops.FMUL, scale, _legacy_gauss(e, source)))


def _exported(name: str, ordinary: Test = _positive, gives: Number = FLOAT, **parameters: float | None) -> Draw:
    return Draw(partial(_c, name, result=gives.ir), parameters, ordinary, gives=gives)


_SHIFTED, _LOGARITHMIC = {"loc": 0.0, "scale": 1.0}, {"mean": 0.0, "sigma": 1.0}
_SHARED = {
    "random": _exported("standard_uniform"),
    "uniform": Draw(_uniform, {"low": 0.0, "high": 1.0}, _finite_range),
    "triangular": _exported("triangular", _around_mode, left=None, mode=None, right=None),
    "poisson": Draw(_poisson, {"lam": 1.0}, partial(_within, 0, 1e9), gives=INT),
    **{name: _exported(name, _last_positive, FLOAT, **_SHIFTED) for name in ("laplace", "logistic", "gumbel")},
}
_LEGACY_NORMAL = {
    "standard_normal": Draw(_legacy_gauss),
    "randn": Draw(_legacy_gauss),
    "normal": Draw(_legacy_normal, _SHIFTED, _last_positive),
    "lognormal": Draw(lambda e, *args: _libm(e, "exp", _legacy_normal(e, *args)), _LOGARITHMIC, _last_positive),
}
DRAWS: dict[type, dict[str, Draw]] = {
    np.random.RandomState: {
        **_SHARED,
        **_LEGACY_NORMAL,
        **dict.fromkeys(("rand", "random_sample"), _SHARED["random"]),
        "randint": _integers(True, INT),
        **{name: Draw(None, {"a": None}) for name in ("pareto", "weibull")},
        **{name: Draw(None, {"df": None}) for name in ("chisquare", "standard_t")},
        "standard_gamma": Draw(None, {"shape": None}),
        "gamma": Draw(None, {"shape": None, "scale": 1.0}),
        "beta": Draw(None, {"a": None, "b": None}),
        "geometric": Draw(None, {"p": None}, gives=INT),
        "binomial": Draw(None, {"n": None, "p": None}, gives=INT, counts=("n",)),
        "standard_exponential": Draw(_legacy_exponential),
        "exponential": Draw(
            lambda e, source, scale: e.binary(ops.FMUL, scale, _legacy_exponential(e, source)),
            {"scale": 1.0},
            _positive,
        ),
    },
    np.random.Generator: {
        **_SHARED,
        **{name: _exported(name) for name in ("standard_normal", "standard_exponential", "standard_cauchy")},
        **{name: _exported(name, scale=1.0) for name in ("exponential", "rayleigh")},
        **{name: _exported(name, a=None) for name in ("pareto", "weibull", "power")},
        **{name: _exported(name, df=None) for name in ("chisquare", "standard_t")},
        "integers": _integers(False, INT64),
        "normal": _exported("normal", _last_positive, FLOAT, **_SHIFTED),
        "lognormal": _exported("lognormal", _last_positive, FLOAT, **_LOGARITHMIC),
        "standard_gamma": _exported("standard_gamma", shape=None),
        "gamma": _exported("gamma", shape=None, scale=1.0),
        "beta": _exported("beta", a=None, b=None),
        "binomial": Draw(_binomial, {"n": None, "p": None}, _trials, gives=INT, counts=("n",)),
        "negative_binomial": _exported(
            "negative_binomial",
            lambda e, n, p: [*_within(1e-9, 1e6, e, n), *_within(1e-6, 1, e, p)],
            INT,
            n=None,
            p=None,
        ),
        "f": _exported("f", dfnum=None, dfden=None),
        "wald": _exported("wald", mean=None, scale=None),
        "vonmises": _exported("vonmises", _last_positive, mu=None, kappa=None),
        "zipf": _exported("zipf", lambda e, a: [e.binary(ops.FLT, 1, a)], INT, a=None),
        "geometric": _exported("geometric", partial(_within, 1e-9, 1), INT, p=None),
    },
}


def parameters_of(draw: Draw, operands: Sequence[Operand], keywords: Mapping[str, Operand]) -> list[Operand] | None:
    """Return the parameters and then the size, if the call gives nothing but numbers for the parameters."""
    names = [*draw.parameters, "size"]
    if len(operands) > len(names) or not set(keywords) <= set(names[len(operands) :]):
        return None
    given = {name: constant(value) for name, value in draw.parameters.items() if value is not None}
    given |= dict(zip(names, operands, strict=False)) | dict(keywords)
    size = given.pop("size", Operand(NONE))
    if draw.takes is INT and "low" in given and given.get("high", Operand(NONE)).type == NONE:
        given = {"low": constant(0), "high": given["low"]}
    if len(given) < len(draw.parameters) or not all(_is_exactly(given[x], draw.type_of(x)) for x in given):
        return None
    return [*[given[name] for name in draw.parameters], size]


def _is_exactly(x: Operand, wanted: Number) -> bool:
    """Return whether a number converts as NumPy would convert it, and never raises."""
    if not isinstance(x.type, Number | Constant) or number_of(x).kind == "complex":
        return False
    if isinstance(x.type, Constant) and x.type.number is INT:
        return bool(INT.lowest <= x.type.value <= INT.highest)
    return wanted is FLOAT or (number_of(x).kind != "float" and number_of(x) is not UINT64)


def native_draw(
    site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Mapping[str, Operand]
) -> Operand | None:
    """Draw one number natively, or return None if this call of the method must go to NumPy."""
    assert isinstance(generator.type, PyObject)
    cls = generator.type.cls
    draw = None if ELSEWHERE.get() else DRAWS[cls].get(name)  # another NumPy may lay its generators out otherwise
    if not draw or not (given := parameters_of(draw, operands, keywords)) or given.pop().type != NONE:
        return None
    if not exports_distributions():
        return None
    if not (fields := fields_of(cls)) or (draw is _LEGACY_NORMAL.get(name) and not knows_legacy_normal()):
        return None
    given = list(map(site.convert, given, map(draw.type_of, draw.parameters)))
    if not (draw_one := draw.emit):
        return _by_routine(site, name, generator, given)
    arguments = pack([generator, *given])
    assert isinstance(arguments.type, TupleOf)
    by_numpy = PythonCall(getattr(cls, name), arguments.type, result=draw.gives)

    def emit(e: Emitter, arguments: tuple[Held, ...]) -> Value:
        address = as_value(as_tuple(arguments[0])[0])
        parameters = [as_value(each) for each in arguments[1:]]
        bitgen, slow = e.at(address, fields.bitgen), Block(cold=True)

        def own() -> Value:
            e.proceed_if(e.all_of(draw.ordinary(e, *parameters)), slow)
            return draw_one(e, _Source(bitgen, True), *parameters)

        def shared() -> Value:
            state, busy = e.enter_python(), Block(cold=True)
            lock = e.field(address, fields.lock)
            e.proceed_if(e.binary(ops.EQ, e.field(lock, object_layout.TYPE), e.address_of(fields.lock_class)), busy)
            free = e.binary(ops.EQ, e.field(lock, fields.held, I8), 0)
            e.proceed_if(e.all_of([free, *draw.ordinary(e, *parameters)]), busy)
            here = e.block
            e.place(busy)
            e.leave_python(state)
            e.jump(slow)
            e.block = here
            drawn = draw_one(e, _Source(bitgen, False), *parameters)
            e.leave_python(state)
            return drawn

        drawn = own_or_shared(e, address, OwnState, own, shared) if may_be_own else shared()
        e.jump(done := Block(draw.gives.ir), drawn)
        e.place(slow)
        e.jump(done, as_value(by_numpy.emit(e, arguments)))
        return e.place(done)[0]

    may_be_own = cls is np.random.RandomState and not site.semantics.has_unions
    return site.compute(draw.gives, emit, arguments)


def native_seed(site: Site, generator: Operand, seed: Operand) -> Operand | None:
    """Seed a thread's own generator natively, as the iterations of a parallel loop may do one after another."""
    fields = fields_of(np.random.RandomState)
    if not (fields and _is_exactly(seed, INT) and number_of(seed).kind != "bool"):
        return None
    by_numpy = PythonCall(np.random.RandomState.seed, TupleOf((generator.type, INT)))

    def emit(e: Emitter, held: tuple[Value, Value], seed: Value) -> None:
        def own() -> list[Value]:
            words = e.field(held[0], fields.bitgen)
            e.call_shared("twisters.seed", words, seed)
            e.store(e.at(words, _PLACE), e.const(I32, READY_WORDS), WORDS)
            e.set_field(held[0], fields.bitgen + HAS_GAUSS, e.const(I32, 0))
            return []

        def shared() -> list[Value]:
            by_numpy.emit(e, (held, seed))
            return []

        if e.threaded:
            e.either(e.all_of([has_class(e, held[0], OwnState), e.binary(ops.ULT, seed, 1 << 32)]), own, shared)
        else:
            shared()

    return site.compute(NONE, emit, generator, site.convert(seed, INT))


def takes_gil_to_draw(site: Site) -> bool:
    """Return whether each single draw would have to take the GIL, so that one call for all of them is faster."""
    if site.semantics.allows_races and any(each.options.parallel for each in site.inferrer.active):
        return False  # its threads have generators of their own
    return bool(site.target.options.parallel or site.target.options.nogil)


def _by_routine(site: Site, name: str, generator: Operand, parameters: Sequence[Operand]) -> Operand | None:
    """Make a draw of several simpler ones, unless each of those would have to take the GIL."""
    if takes_gil_to_draw(site) or not knows_legacy_normal():
        return None
    return site.call_library(getattr(import_module("hussar.library.random.legacy_draws"), name), generator, *parameters)
