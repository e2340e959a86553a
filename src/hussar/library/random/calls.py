"""Sends each call to a native draw, or makes it a typed call. Trials use generators of their own."""

from __future__ import annotations

import operator
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.emitting.objects import ELSEWHERE
from hussar.frontend.registry import LIST, REGISTRY, NotApplicable
from hussar.frontend.site import Site, number_of, value_of
from hussar.frontend.typed import Operand
from hussar.library.arrays.operands import as_array
from hussar.library.python.typed_calls.trial import typed_call
from hussar.library.random.draws import native_draw, native_seed, takes_gil_to_draw
from hussar.library.random.fields import knows_numpys_twister, knows_twister
from hussar.library.random.numpy_calls import draw_by_numpy
from hussar.library.random.own_draws import ModuleGenerator
from hussar.library.random.python_draws import python_draw
from hussar.library.random.small_draws import few_draws
from hussar.types.arrays import Array
from hussar.types.containers import ListOf
from hussar.types.core import INT, Compound, Constant, Number, PyObject, Static, TupleOf, Type, text_type
from hussar.types.declared import StructuredArray

_BOTH = """
    beta binomial chisquare choice dirichlet exponential f gamma geometric gumbel hypergeometric laplace logistic
    lognormal logseries multinomial multivariate_normal negative_binomial noncentral_chisquare noncentral_f normal
    pareto permutation poisson power random rayleigh shuffle standard_cauchy standard_exponential standard_gamma
    standard_normal standard_t triangular uniform vonmises wald weibull zipf"""
_PYTHON = """
    betavariate binomialvariate choice choices expovariate gammavariate gauss getrandbits lognormvariate normalvariate
    paretovariate randint random randrange sample seed shuffle triangular uniform vonmisesvariate weibullvariate"""
METHODS: dict[type, list[str]] = {
    np.random.RandomState: f"{_BOTH} rand randint randn random_sample seed".split(),  # also functions of np.random
    np.random.Generator: f"{_BOTH} integers multivariate_hypergeometric permuted".split(),
    random.Random: [name for name in _PYTHON.split() if hasattr(random, name)],  # also functions of the module
}
_NUMPY_NAMES = {getattr(np.random, name): name for name in METHODS[np.random.RandomState]}
_NUMPY_NAMES |= dict.fromkeys((np.random.ranf, np.random.sample), "random_sample")
_PYTHON_NAMES = {getattr(random, name): name for name in METHODS[random.Random]}
Keywords = Mapping[str, Operand]
Caller = Callable[[Sequence[Operand], Keywords], Operand]  # makes one function's call, natively or through Python


def _method(name: str, site: Site, generator: Operand, /, *operands: Operand, **keywords: Operand) -> Operand:
    assert isinstance(generator.type, PyObject)
    if name not in METHODS[generator.type.cls]:
        raise NotApplicable
    site.advance(generator)
    draw = partial(_method_call, site, name, generator)
    return _shuffle(site, draw, operands, keywords) if name == "shuffle" else draw(operands, keywords)


def _method_call(site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    method, is_pythons = getattr(generator.type.python_class, name), generator.type == PyObject(random.Random)
    native = (_native_in_python if is_pythons else _native)(site, name, generator, operands, keywords)
    return native or draw_by_numpy(site, method, method, [generator, *operands], keywords)


for _name in set().union(*METHODS.values()):
    REGISTRY.register((PyObject, f".{_name}()"), takes_none=True)(partial(_method, _name))


def call_function(site: Site, function: Any, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    if function in (np.random.default_rng, np.random.RandomState, random.Random):
        return typed_call(site, function, operands, keywords)
    if name := _PYTHON_NAMES.get(function):
        draw = partial(_by_python, site, function, name)
        site.advance(Operand(Static("the state of `random`")))
    elif name := _NUMPY_NAMES.get(function):
        draw = partial(_by_numpy, site, function, name)
        site.advance(Operand(Static("the state of `np.random`")))
    else:
        raise NotApplicable
    return _shuffle(site, draw, operands, keywords) if name == "shuffle" else draw(operands, keywords)


def _has_own_streams(site: Site) -> bool:
    """Return whether each thread of a parallel loop draws from generators of its own."""
    return site.semantics.allows_races and not ELSEWHERE.get() and knows_twister() and knows_numpys_twister()


def _for_this_thread(site: Site, generator: Operand, place: int) -> Operand:
    return site.compute(generator.type, ModuleGenerator(place), generator)


def _by_python(site: Site, function: Any, name: str, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    generator = site.outside(function.__self__, "Python's generator")
    if _has_own_streams(site):
        return _method_call(site, name, _for_this_thread(site, generator, 1), operands, keywords)
    native = _native_in_python(site, name, generator, operands, keywords)
    return native or typed_call(site, function, operands, keywords, stand_in=getattr(random.Random(0), name))


def _native_in_python(
    site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Keywords
) -> Operand | None:
    if name in ("choices", "sample"):
        picked = site.apply(LIST)
        _sequence_routine(site, name, [generator, picked, *operands], keywords)
        return picked
    if name == "choice" or (name == "shuffle" and _is_vector(operands[0]) and not takes_gil_to_draw(site)):
        return _sequence_routine(site, name, [generator, *operands], keywords)
    return python_draw(site, name, generator, operands, keywords)


def _by_numpy(site: Site, function: Any, name: str, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    generator = site.outside(np.random.mtrand._rand, "NumPy's generator")
    if _has_own_streams(site):
        return _method_call(site, name, _for_this_thread(site, generator, 0), operands, keywords)
    native = _native(site, name, generator, operands, keywords)
    return native or draw_by_numpy(site, function, getattr(np.random.RandomState(0), name), operands, keywords)


def _sequence_routine(site: Site, name: str, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    from hussar.library.random import sequences

    handler = REGISTRY.find(getattr(sequences, name))
    assert handler
    return handler(site, *operands, **keywords)


def _is_vector(x: Operand) -> bool:
    return isinstance(x.type, Array) and x.type.ndim == 1


def _holds_text(type: Type | None) -> bool:
    if isinstance(type, Compound | ListOf):
        return any(map(_holds_text, type.items))
    return bool(type and text_type(type))


def _shuffle(site: Site, draw: Caller, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    """Shuffle an array or a list.

    Python would get a copy of a list. So an array of its positions is shuffled, which takes the same draws.
    """
    options = dict(keywords)
    if not operands and "x" not in options:
        raise NotApplicable("It takes a list or an array.")
    x, *rest = operands or [options.pop("x")]
    x = site.present(x)
    if isinstance(x.type, Array | StructuredArray):
        return draw([x, *rest], options)
    if not isinstance(x.type, ListOf):
        raise NotApplicable("Only a list or an array can be shuffled. Make one with list().")
    if any(value_of(axis) != 0 for axis in [*rest, *options.values()]):
        raise NotApplicable("A list can be shuffled only along the axis 0.")
    order = site.apply(np.arange, site.apply(len, x))
    draw([order, *rest], options)
    return _sequence_routine(site, "rearrange", [x, order], {})


def _native(
    site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Keywords
) -> Operand | None:
    if name in ("choice", "permutation") and operands and _holds_text(operands[0].type):
        raise NotApplicable("It would give NumPy's own strings. Draw an index, or use Python's `random`.")
    if name == "seed" and len(operands) == 1 and not keywords and _has_own_streams(site):
        return native_seed(site, generator, *operands)
    if name != "choice" or len(operands) != 1 or keywords:
        call = site, name, generator, operands, keywords
        return native_draw(*call) or few_draws(*call)
    assert isinstance(generator.type, PyObject)
    (among,), integers = operands, "integers" if generator.type.cls is np.random.Generator else "randint"
    sequence = site.unwrapped(among).type
    if isinstance(sequence, TupleOf | ListOf) and all(isinstance(item, Number | Constant) for item in sequence.items):
        among = as_array(site, among)
    if _is_vector(among):
        index = native_draw(site, integers, generator, [site.apply(len, among)], {})
        return index and site.apply(operator.getitem, among, index)
    if isinstance(among.type, Number | Constant) and number_of(among).kind == "int":
        index = native_draw(site, integers, generator, operands, {})
        return index and site.convert(index, INT)
    return None
