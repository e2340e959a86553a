"""Random numbers in parallel loops, where each thread has a stream of its own."""

import os
import random

import numpy as np
import pytest

import hussar.numba as numba


@numba.njit
def some(i):
    np.random.seed(i)
    total = np.random.normal() + np.random.randint(-3, 3 + i % 7 * 2**30) + np.random.randint(1) + np.random.randint(2)
    total += np.random.poisson(i % 12)
    for _ in range(i % 400):  # past the end of the twister's words, from an odd or an even place
        total += np.random.random()
    return total + np.random.random(70)[-1] + np.random.permutation(70)[0] + np.random.normal()


def test_a_seed_in_each_iteration_gives_numpys_numbers():
    @numba.njit(parallel=True)
    def f(n):
        out = np.empty(n)
        try:
            for i in numba.prange(n):
                out[i] = some(i)
        except ValueError:
            out[:] = 0
        return out

    found = f(5000)[::13]
    assert found.tolist() == [some.py_func(i) for i in range(0, 5000, 13)]


@numba.njit(parallel=True)
def draws(n, bad):
    out = np.empty((n, 4))
    for i in numba.prange(n):
        out[i] = np.random.random(), random.random(), random.gauss(0.0, 1.0), random.getrandbits(32)
        if i == bad:
            raise ValueError
    return out


def test_one_thread_goes_on_with_the_modules_streams():
    def outcome(function):
        np.random.seed(1)
        random.seed(1)
        return function(401, -1).tolist(), np.random.random(), random.gauss(0, 1), random.random()

    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        assert outcome(draws) == outcome(draws.py_func)
    finally:
        numba.set_num_threads(threads)


def test_no_number_comes_twice_even_after_an_error():
    first = draws(200_000, -1)
    with pytest.raises(ValueError):
        draws(200_000, 150_000)
    numbers = np.concatenate([first[:, :2].ravel(), draws(200_000, -1)[:, :2].ravel(), np.random.random(1000)])
    assert len(np.unique(numbers)) == len(numbers)
    np.random.seed(5)
    assert numba.njit(parallel=True)(lambda: np.random.random())() == np.random.RandomState(5).random()


@pytest.mark.linux
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.everywhere
def test_a_forked_process_has_other_streams():
    draws(200_000, -1)
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            np.random.seed()
            os.write(sink, draws(200_000, -1)[::400, 0].tobytes())
        finally:
            os._exit(0)
    ours = draws(200_000, -1)[:, 0]
    os.waitpid(child, 0)
    os.close(sink)
    with open(source, "rb") as pipe:
        theirs = np.frombuffer(pipe.read())
    assert len(theirs) == 500 and not np.isin(theirs, ours).any()
