"""Sends each call to a native draw, or makes it a typed call. Trials use generators of their own."""

from __future__ import annotations

import operator
import random
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from hussar.frontend.model.types import INT, Array, Constant, Instance, Number
from hussar.frontend.registry import Refusal
from hussar.frontend.site import Site, number_of
from hussar.frontend.typed import Operand
from hussar.library import REGISTRY
from hussar.library.random_numbers.draws import native_draw
from hussar.library.random_numbers.few import few_draws
from hussar.library.random_numbers.python_draws import python_draw
from hussar.library.typed_calls.trial import typed_call

_BOTH = """
    beta binomial chisquare choice dirichlet exponential f gamma geometric gumbel hypergeometric laplace logistic
    lognormal logseries multinomial multivariate_normal negative_binomial noncentral_chisquare noncentral_f normal
    pareto permutation poisson power random rayleigh shuffle standard_cauchy standard_exponential standard_gamma
    standard_normal standard_t triangular uniform vonmises wald weibull zipf"""
_PYTHON = """
    betavariate binomialvariate choice expovariate gammavariate gauss getrandbits lognormvariate normalvariate
    paretovariate randint random randrange seed shuffle triangular uniform vonmisesvariate weibullvariate"""
METHODS: dict[type, list[str]] = {
    np.random.RandomState: f"{_BOTH} rand randint randn random_sample seed".split(),  # also functions of np.random
    np.random.Generator: f"{_BOTH} integers multivariate_hypergeometric permuted".split(),
    random.Random: [name for name in _PYTHON.split() if hasattr(random, name)],  # only as functions of the module
}
_NUMPY_NAMES = {getattr(np.random, name): name for name in METHODS[np.random.RandomState]}
_NUMPY_NAMES |= dict.fromkeys((np.random.ranf, np.random.sample), "random_sample")
_PYTHON_NAMES = {getattr(random, name): name for name in METHODS[random.Random]}
Keywords = Mapping[str, Operand]


def _method(name: str, site: Site, generator: Operand, /, *operands: Operand, **keywords: Operand) -> Operand:
    assert isinstance(generator.type, Instance)
    if name not in METHODS[generator.type.cls]:
        raise Refusal
    method = getattr(generator.type.cls, name)
    return _native(site, name, generator, operands, keywords) or typed_call(
        site, method, [generator, *operands], keywords, stand_in=method
    )


for _name in {*METHODS[np.random.RandomState], *METHODS[np.random.Generator]}:
    REGISTRY.register((Instance, f".{_name}()"), takes_none=True)(partial(_method, _name))


def call_function(site: Site, function: Any, operands: Sequence[Operand], keywords: Keywords) -> Operand:
    if function in (np.random.default_rng, np.random.RandomState):
        return typed_call(site, function, operands, keywords)
    if name := _PYTHON_NAMES.get(function):
        native = None if keywords else python_draw(site, name, operands)
        return native or typed_call(site, function, operands, keywords, stand_in=getattr(random.Random(0), name))
    if name := _NUMPY_NAMES.get(function):
        generator = site.outside(np.random.mtrand._rand, "NumPy's generator")
        return _native(site, name, generator, operands, keywords) or typed_call(
            site, function, operands, keywords, stand_in=getattr(np.random.RandomState(0), name)
        )
    raise Refusal


def _native(
    site: Site, name: str, generator: Operand, operands: Sequence[Operand], keywords: Keywords
) -> Operand | None:
    if name != "choice" or len(operands) != 1 or keywords:
        call = site, name, generator, operands, keywords
        return native_draw(*call) or few_draws(*call)
    assert isinstance(generator.type, Instance)
    (among,), integers = operands, "integers" if generator.type.cls is np.random.Generator else "randint"
    if isinstance(among.type, Array) and among.type.ndim == 1:
        index = native_draw(site, integers, generator, [site.apply(len, among)], {})
        return index and site.apply(operator.getitem, among, index)
    if isinstance(among.type, Number | Constant) and number_of(among).kind == "int":
        index = native_draw(site, integers, generator, operands, {})
        return index and site.convert(index, INT)
    return None
