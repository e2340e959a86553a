"""Time random numbers in parallel loops under `hussar.numba`, beside Numba.

Each figure is the CPU time of all threads, in nanoseconds for an iteration, the best of 7 turns.
"""

import random
import sys
import time

import numba
import numpy as np
from tables import TextTable

import hussar.numba

TURNS, DRAWS = 7, 2_000_000


def seeded(i):
    np.random.seed(i)
    return np.random.rand(20).sum()


# What one iteration does, and for about how many draws that counts.
BODIES = {
    "np.random.random()": (lambda i: np.random.random(), 1),
    "np.random.normal(0, 2)": (lambda i: np.random.normal(0, 2), 1),
    "np.random.randint(100)": (lambda i: np.random.randint(100), 1),
    "np.random.poisson(3.0)": (lambda i: np.random.poisson(3.0), 3),
    "np.random.randn(252)": (lambda i: np.random.randn(252).sum(), 252),
    "A seed and 20 draws": (seeded, 200),
    "random.random()": (lambda i: random.random(), 1),
    "random.gauss(0, 1)": (lambda i: random.gauss(0, 1), 1),
}


def loop_of(compiler, body):
    body, prange = compiler.njit(body), compiler.prange

    @compiler.njit(parallel=True)
    def loop(n):
        total = 0.0
        for i in prange(n):
            total += body(i)
        return total

    return loop


def nanoseconds(loop, n):
    start = time.process_time()
    loop(n)
    return (time.process_time() - start) / n * 1e9


def main():
    table = TextTable(f"{hussar.get_num_threads()} threads", "Iteration", "Hussar", "Numba", "Ratio")
    for name, (body, draws) in BODIES.items():
        loops = [loop_of(compiler, body) for compiler in (hussar.numba, numba)]
        turns = [[nanoseconds(loop, DRAWS // draws) for loop in loops] for _ in range(TURNS)]
        ours, theirs = map(min, zip(*turns, strict=True))
        table.kernel(name, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.2f}")


if __name__ == "__main__":
    sys.exit(main())
