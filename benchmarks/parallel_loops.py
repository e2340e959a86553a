"""Time parallel loops of several lengths beside the same loops on one thread. It needs an idle machine.

Each ratio is the parallel loop's time over the serial one's, by the wall clock, the best of 15 turns. The calls of a
turn follow each other at once, so the pool is awake.
"""

import math
import sys
import time

import numpy as np
from tables import TextTable

import hussar

LENGTHS = (10, 100, 1000, 10_000, 100_000, 1_000_000)
TURNS, TURN = 15, 2_000_000  # iterations in a turn, unless that needs too many calls


def scale(x, out):
    for i in hussar.prange(len(x)):
        out[i] = 2 * x[i] + 1


def total(x, out):
    result = 0.0
    for i in hussar.prange(len(x)):
        result += math.sqrt(x[i])
    return result


def series(x, out):
    for i in hussar.prange(len(x)):
        term = 1.0
        for k in range(1, 10 + len(x) % 2):
            term = term * x[i] / k + 1
        out[i] = term


def histogram(x, out):
    for i in hussar.prange(len(x)):
        out[int(x[i] * 10)] += 1


def seconds(function, x, out):
    calls, start = min(TURN // len(x) + 3, 5000), time.perf_counter()
    for _ in range(calls):
        function(x, out)
    return (time.perf_counter() - start) / calls


def main():
    table = TextTable(f"{hussar.get_num_threads()} threads", "Loop", *[f"{n:,}" for n in LENGTHS])
    for loop in (scale, total, series, histogram):
        functions, ratios = (hussar.jit(loop, parallel=True), hussar.jit(loop)), []
        for n in LENGTHS:
            x, out = np.random.default_rng(0).random(n), np.zeros(10 if loop is histogram else n)
            turns = [[seconds(function, x, out) for function in functions] for _ in range(TURNS)]
            parallel, serial = map(min, zip(*turns, strict=True))
            ratios.append(f"{parallel / serial:.2f}")
        table.kernel(loop.__name__, *ratios)


if __name__ == "__main__":
    sys.exit(main())
