"""Shuffles of sequences and draws from them change the same objects, and use the same stream, as in Python."""

import copy
import random
import tracemalloc

import numpy as np
import pytest
from frontend.oracle import define, formula, outcome

import hussar
from hussar.library.random import python_draws


def history(function, args):
    random.seed(1)
    np.random.seed(1)
    rng, args = np.random.default_rng(1), copy.deepcopy(args)
    result = outcome(function, rng, *args)
    return repr((result, args, random.random(), np.random.random(), rng.random()))


def agree(f, *cases, **options):
    compiled = hussar.jit(**options)(f)
    for args in cases:
        assert history(compiled, args) == history(f, args), args


def drawing(text, parameters):
    return formula(text, f"rng, {parameters}", random=random)


SHUFFLES = "random.shuffle(x), x[:], np.random.shuffle(x), x[:], rng.shuffle(x=x)"


@pytest.mark.parametrize("nogil", [False, pytest.param(True, marks=pytest.mark.everywhere)])
def test_a_list_is_shuffled(nogil):
    agree(drawing(SHUFFLES, "x"), *[(list(range(n)),) for n in (1, 2, 6, 700)], nogil=nogil)


@pytest.mark.everywhere
@pytest.mark.parametrize(
    "x",
    [[], list("abcdef"), [(k, str(k)) for k in range(6)], np.arange(6.0), np.arange(12).reshape(6, 2)],
    ids=["empty", "strings", "tuples", "vector", "matrix"],
)
def test_other_things_are_shuffled(x):
    agree(drawing(SHUFFLES, "x"), (x,))


def test_items_keep_their_identity():
    source = """
        def f(rng, rows):
            first = rows[0]
            random.choice(rows).append(1)
            random.sample(rows, 2)[1].append(2)
            random.choices(rows)[0].append(3)
            rng.shuffle(rows)
            first.append(4)
    """
    agree(define(source, random=random), ([[k] * k for k in range(1, 6)],))


PICKS = "random.choice(x), random.choices(x, k=k), random.sample(x, k)"


def test_picks_from_lists_of_each_size():
    sizes = [(1, 0), (5, 5), (5, 6), (5, -1), (21, 5), (22, 5), (85, 6), (86, 6), (86, 21), (86, 22), (278, 85)]
    agree(drawing(PICKS, "x, k"), *[(list(range(n)), k) for n, k in sizes])


@pytest.mark.everywhere
@pytest.mark.parametrize(
    "x",
    [[], "", "añb€c", b"abc", (1.5, 2.5, 3.5), ("a", None, "c"), ((1, "a"), (2, "b")), np.arange(4), {0: 1.5, 1: 2.5}],
    ids=repr,
)
def test_picks_from_other_sequences(x):
    for text in PICKS.split(", random."):
        agree(drawing(f"random.{text.removeprefix('random.')}", "x, k"), (x, 2), (x, 0))


def test_picks_from_a_range_that_no_list_could_hold():
    agree(drawing("random.choice(range(1, n, 3)), random.sample(range(n), 3)", "n"), (2**60,), (1,), (2,))


WEIGHTS = [[1.0, 2.5, 0.0], [0.0, 0.0, 0.0], [1.0, np.inf, 1.0], [1.0, np.nan, 1.0], [3.0, -1.0, 2.0], [1.0]]


def test_weights():
    f = drawing("random.choices('abc', w, k=20), random.choices('abc', cum_weights=w, k=20)", "w")
    agree(f, *[(w,) for w in WEIGHTS])


@pytest.mark.everywhere
def test_weights_of_other_types():
    f = drawing("random.choices('abc', weights=w, k=20)", "w")
    agree(f, (None,), ([],), ((1, 2, 3),), ([True, True, False],), (np.float32([1, 2, 3]),), (np.uint8([200, 90, 9]),))
    agree(drawing("random.choices('ab', w, cum_weights=w)", "w"), ([1, 2],))


@pytest.mark.everywhere
def test_counts():
    f = drawing("random.sample('abc', k, counts=c)", "k, c")
    counts = [[4, 0, 2], [400, 1, 200], [0, 0, 0], [-1, 0, 0], [1, 2], [1.0, 2.0, 3.0], np.arange(3), (1, 2, 3)]
    agree(f, *[(k, c) for c in counts for k in (0, 5)])


def test_each_result_has_its_own_type():
    source = """
        def f(rng, x):
            first, second = random.sample(x, 2), random.sample(x, 2)
            first.append(None)
            return first, [item + 1 for item in second], second
    """
    agree(define(source, random=random), ([1, 2, 3],))


def test_numpy_weights():
    f = drawing("[(rng.choice(3, p=p), np.random.choice(x, p=p)) for _ in range(30)], np.random.choice(x)", "x, p")
    weights = [[0.2, 0.0, 0.8], [0.0, 0.5, 0.5 + 1e-8], [0.2, 0.2, 0.2], [1.5, -0.5, 0.0], [np.nan] * 3, [0.5, 0.5]]
    agree(f, *[([4, 5, 6], p) for p in weights])


@pytest.mark.everywhere
@pytest.mark.parametrize("x", [np.float32([4, 5, 6]), (1, 2.5, 3), np.int64(3)], ids=repr)
def test_numpy_weights_of_other_types(x):
    f = drawing("rng.choice(x, p=p), np.random.choice(x, p=p), rng.choice(x)", "x, p")
    agree(f, *[(x, p) for p in (None, np.float32([0.1, 0.2, 0.7]), (0, 1, 0), [0, 0, 1])])


def test_without_native_draws(monkeypatch):
    monkeypatch.setattr(python_draws, "knows_twister", lambda: False)
    agree(drawing("random.shuffle(x), random.choice(x), random.choices(x)", "x"), (list(range(30)),))


def test_a_choice_does_not_copy_the_list():
    source = """
        def f(n):
            items = [0.5] * n
            return random.choice(items) + random.sample(items, 2)[0] + random.choices(items)[0]
    """
    f, n = hussar.jit(define(source, random=random)), 100_000
    f(2)
    tracemalloc.start()
    try:
        f(n)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 16 * n  # a list of as many Python floats takes twice that


@pytest.mark.parametrize(
    "text, problem",
    [
        ("random.choice((1, x))", "differ in type"),
        ("random.shuffle((x, x))", "Only a list or an array"),
        ("rng.shuffle([x, x], axis=1)", "axis 0"),
        ("rng.choice(['a', 'b'])", r"Draw an index"),
    ],
)
def test_what_cannot_be_exact_is_refused(text, problem):
    with pytest.raises(hussar.CompileError, match=problem):
        hussar.jit(drawing(text, "x"))(np.random.default_rng(1), 0.5)
