"""Native draws give the numbers of Python's and NumPy's own, and leave their generators in the same state."""

import random

import numpy as np
import pytest

import hussar


def pythons(rng, a, b):
    draw = rng.gauss
    return (
        (draw(a, b), rng.normalvariate(a, b), rng.lognormvariate(0, b), rng.gammavariate(a, b), rng.betavariate(a, b)),
        (rng.paretovariate(a), rng.weibullvariate(a, b), rng.vonmisesvariate(a, b), rng.triangular(0, a + b, mode=a)),
        (rng.getrandbits(7), rng.getrandbits(45), rng.getrandbits(64), rng.randint(1, 6), rng.choice((a, b))),
    )


def legacy(rng, a, b):
    p = a / (a + b)
    return (
        (rng.gamma(a, b), rng.beta(a, b), rng.chisquare(a), rng.standard_t(b), rng.pareto(a), rng.weibull(b)),
        (rng.geometric(p), rng.binomial(int(40 * b), p), rng.triangular(0, a, a + b)),
    )


def modern(rng, a, b):
    p = a / (a + b)
    counts = rng.binomial(int(40 * b), p), rng.negative_binomial(a, p), rng.zipf(a + 1)
    return counts, rng.f(a, b), rng.wald(a, b), rng.vonmises(a, b)


@pytest.mark.parametrize(
    ("draws", "make"), [(pythons, random.Random), (legacy, np.random.RandomState), (modern, np.random.default_rng)]
)
def test_streams(draws, make):
    compiled, ours, theirs, chooser = hussar.jit(draws), make(1), make(1), random.Random(0)
    for k in range(3000):
        a, b = (chooser.choice([0.15, 0.5, 1.0, 2.0, chooser.uniform(0.1, 3), 30.0]) for _ in range(2))
        assert repr((compiled if k % 7 else draws)(ours, a, b)) == repr(draws(theirs, a, b)), (k, a, b)
    assert ours.random() == theirs.random()


def test_a_generator_of_its_own():
    def walk(seed):
        rng, items = random.Random(seed), [1, 2, 3, 4]
        rng.shuffle(items)
        return rng.random(), items, rng.sample(items, 2)

    assert hussar.jit(walk)(5) == walk(5)
