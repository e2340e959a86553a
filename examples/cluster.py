"""Counts the points of the Mandelbrot set with Dask. Give a scheduler's address, or none for a cluster on this machine.

Needs `pip install "dask[array,distributed]"`, and Hussar on each worker, which compiles for its own CPU, once.
"""

import sys

import dask.array as da
from dask.distributed import Client

import hussar

ROUNDS = 200


@hussar.vectorize
def stays(x, y):
    c, z = complex(x, y), 0j
    for _ in range(ROUNDS):
        z = z * z + c
        if abs(z) > 2:
            return False
    return True


@hussar.jit
def longest_run(flags):
    best = run = 0
    for flag in flags:
        run = run + 1 if flag else 0
        best = max(best, run)
    return best


if __name__ == "__main__":
    local = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with Client(sys.argv[1]) if sys.argv[1:] else Client(**local) as client:
        x, y = da.linspace(-2, 1, 1001, chunks=250), da.linspace(-1.5, 1.5, 1001, chunks=250)
        inside = stays(x[None, :], y[:, None])
        print(f"Area: {9 * inside.mean().compute():.2f}")
        print("Points on the real axis:", client.submit(longest_run, inside[500].compute()).result())
