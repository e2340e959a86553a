"""Compiled code draws the same stream as Python, and leaves the generator in the same state."""

import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from frontend.oracle import define, formula, outcome, same

import hussar
from hussar.library.random import draws
from hussar.library.random.fields import fields_of

BOTH = [
    "g.random(), g.uniform(), g.uniform(-x, high=n), g.poisson(x), g.poisson(n), g.choice(a), g.choice(n)",
    "g.normal(), g.normal(n, scale=x), g.standard_normal(), g.lognormal(1, x), g.standard_normal(3)",
    "g.exponential(x), g.standard_exponential(), g.laplace(1, x), g.logistic(), g.gumbel(n, x)",
    "g.gamma(x), g.gamma(n, x), g.beta(x, n), g.chisquare(n), g.standard_t(x), g.standard_gamma(x), g.geometric(0.3)",
    "g.pareto(x), g.weibull(x), g.power(x), g.rayleigh(x), g.standard_cauchy(), g.binomial(n, 0.3), g.zipf(2.5)",
    "g.normal(a, x), g.random((2, n)), g.choice(a, 2, False, a / a.sum()), g.permutation(n), g.shuffle(a), a + 0",
    "g.uniform(-1, x, n), g.poisson(x, (n, 2)), g.choice(a, size=2 * n), g.permutation(a[::-1]), g.permutation(2 * n)",
]
BIG = np.iinfo("long").max // 2 + 1  # `np.random.randint` gives a C long, which has 32 bits on Windows
PARAMETERS = [(0.5, 7), (2.5, 40), (0.0, 1), (-1.0, 3), (np.nan, 2), (np.inf, 2), (1.5, 0)]


def agree(text, seeded, state):
    """`seeded` gives `g`."""
    f = formula(text, "g, x, n, a")
    compiled, histories = hussar.jit(f), []
    for function in (f, compiled):
        g = seeded()
        results = [outcome(function, g, x, n, np.arange(1.0, 5)) for x, n in PARAMETERS * 3]
        histories.append((*results, repr(state(g))))
    assert type(histories[0][0]) is tuple
    for expected, actual in zip(*histories, strict=True):
        assert same(expected, actual), f"{expected} != {actual}"


@pytest.mark.parametrize(
    "text",
    [*BOTH, f"g.rand(), g.randn(), g.ranf(), g.randint(n), g.randint(-n, {BIG}), g.rand(2, n), g.randint(n, size=2)"],
)
def test_numpy_functions(text):
    agree(text, lambda: np.random.seed(1) or np.random, lambda g: g.get_state()[2:])


@pytest.mark.parametrize(
    "text", [*BOTH, "g.integers(n), g.integers(-n, 2**62), g.integers(n, endpoint=True), g.random(dtype=np.float32)"]
)
def test_generators(text):
    agree(text, lambda: np.random.default_rng(1), lambda g: g.bit_generator.state)


def test_python_functions():
    text = (
        "g.random(), g.uniform(x, n), g.randint(1, n), g.randrange(0, n, 2), g.gauss(n, x), g.choice(a), g.shuffle(a)"
    )
    agree(text, lambda: random.seed(1) or random, lambda g: g.getstate())


def test_python_ranges():
    text = "g.randrange(-n, 2**62), g.randint(-(2**63), 2**63 - 1), g.randint(n, n), g.randrange(n)"
    agree(text, lambda: random.seed(1) or random, lambda g: g.getstate())


def test_python_draws_past_the_words_that_are_ready():
    source = """
        def f(n):
            ints = [random.randrange(1 << k % 40) + random.randint(-3, k) for k in range(n)]
            return ints, [(random.random(), random.uniform(k, 0.5), random.expovariate(k + 1)) for k in range(n)]
    """
    plain, outcomes = define(source, random=random), []
    for f in (plain, hussar.jit(plain), hussar.jit(nogil=True)(plain)):
        random.seed(2)
        outcomes.append((f(700), random.getstate()))
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_seeding_inside():
    f = formula("np.random.seed(n), np.random.randn(), random.seed(n), random.random()", "n", random=random)
    assert hussar.jit(f)(5) == f(5)


def test_generators_that_are_made_inside_or_are_global():
    source = """
        def f(seed):
            own = np.random.default_rng(seed)
            for _ in range(3):
                own = np.random.default_rng(own.integers(100))
            return own, legacy.normal() + outer.random()
    """
    theirs, ours = (define(source, outer=np.random.default_rng(2), legacy=np.random.RandomState(3)) for _ in range(2))
    (expected, x), (actual, y) = theirs(1), hussar.jit(ours)(1)
    assert (x, expected.random(), sys.getrefcount(expected)) == (y, actual.random(), sys.getrefcount(actual))


def test_compiling_draws_nothing():
    states = repr(np.random.get_state()), random.getstate()
    text = "(np.random.seed(n), np.random.rand(n), random.gauss(0, 1), g.random(n)) if n else None"
    g = np.random.default_rng(1)
    assert hussar.jit(formula(text, "n, g", random=random))(0, g) is None
    assert (repr(np.random.get_state()), random.getstate()) == states
    assert g.random() == np.random.default_rng(1).random()


def test_a_draw_waits_for_the_lock():
    f, g, drawn = hussar.jit(formula("g.random()", "g")), np.random.default_rng(1), []
    f(g)
    with g.bit_generator.lock:
        thread = threading.Thread(target=lambda: drawn.append(f(g)))
        thread.start()
        thread.join(0.05)
        assert not drawn
    thread.join()
    assert drawn == [np.random.default_rng(1).random(2)[1]]


@pytest.mark.skipif(not getattr(sys, "_is_gil_enabled", lambda: True)(), reason="native draws need the GIL")
def test_this_numpy_allows_native_draws():
    assert draws.exports_distributions() and all(map(fields_of, draws.DRAWS))


def test_threads_that_share_a_generator_draw_each_number_once():
    fill = hussar.jit(define("def f(rng, out):\n    for i in range(len(out)):\n        out[i] = rng.random()"))
    rng, out = np.random.Generator(np.random.MT19937(1)), np.empty((4, 500_000))
    fill(rng, out[0, :0])
    with ThreadPoolExecutor(len(out)) as pool:
        list(pool.map(fill, [rng] * len(out), out))
    assert np.array_equal(np.sort(out, None), np.sort(np.random.Generator(np.random.MT19937(1)).random(out.size)))
