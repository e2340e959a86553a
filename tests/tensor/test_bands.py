"""Neighbouring statements of a stencil, run band by band."""

import random

import numpy as np
import pytest
from frontend.oracle import agree, define

import hussar
from hussar.tensor import bands

SLICES = ["2:-2"] * 3 + ["1:-3", "3:-1", ":-4", "4:", "2:n - 2"]


@pytest.fixture(autouse=True)
def narrow_bands(monkeypatch):
    monkeypatch.setattr(bands, "LEAST_BANDED", 1)
    monkeypatch.setattr(bands, "BAND", 1)


def random_stencil(rng, rank):
    def part(name):
        rows = rng.choice(SLICES * 4 + ["-3:1:-1", "5:6", "2:k"])
        return f"{name}[{', '.join([rows, *[rng.choice(SLICES[:7]) for _ in range(rank - 1)]])}]"

    lines = []
    for _ in range(rng.randint(2, 4)):
        target, source, other = rng.sample("abc", 3) if rng.random() < 0.9 else "aab"
        lines.append(f"{part(target)} {rng.choice(['=', '+='])} {part(source)} * 3 - {part(source)} + {part(other)}")
    return define("def f(a, b, c, n, k):\n    " + "\n    ".join(lines))


def arrays(shape, overlap, k):
    rows = np.random.default_rng(0).integers(0, 99, (3 * shape[0], *shape[1:]))
    starts = 0, shape[0] if overlap is None else overlap, 2 * shape[0]
    return *[rows[start : start + shape[0]] for start in starts], shape[0], k


@pytest.mark.parametrize("seed", [*range(3), *[pytest.param(n, marks=pytest.mark.everywhere) for n in range(3, 60)]])
def test_random_stencils_give_numpys_stores_and_exceptions(seed):
    rng = random.Random(seed)
    rank = rng.choice([1, 2, 2, 3])
    cases = [((rows, 6, 5)[:rank], overlap, k) for rows in (4, 5, 21) for overlap in (None, 0, 1) for k in (-2, 3, 9)]
    function = random_stencil(rng, rank)
    agree(function, [lambda case=case: arrays(*case) for case in cases])


def test_an_error_in_the_second_statement_leaves_the_first_done():
    function = define("def f(a, b, k):\n    b[1:] = a[1:] - a[:-1]\n    a[k + 1 :] += b[1:] - b[:-1]")
    agree(function, [lambda k=k: (np.arange(30) ** 2, np.zeros(30, int), k) for k in (0, 5)])
    with pytest.raises(OverflowError):
        hussar.jit(function, strict=True)(np.arange(30), b := np.zeros(30, int), 2**63 - 1)
    assert b.tolist() == [0] + [1] * 29


def test_the_bands_are_used(monkeypatch):
    """Without its test, a second statement that reads far ahead gets old elements."""
    function = define("def f(a, b):\n    b[1:] = a[1:] - a[:-1]\n    a[:-9] = b[9:]\n    return a")
    assert hussar.jit(function)(np.arange(30), np.zeros(30, int))[:21].all()
    monkeypatch.setattr(bands._Group, "_is_safe", lambda self, rows: self.b.all_of([]))
    assert not hussar.jit(function)(np.arange(30), np.zeros(30, int))[:21].all()
