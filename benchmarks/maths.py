"""Measure the vector maths functions: their largest errors, their speed against NumPy's, and their compile time.

An error is in units in the last place, against the C library's long double function. A time is the best of many
rounds over 4,096 elements. NumPy lacks erf and lgamma, so their peer is Hussar's scalar loop without fastmath.
"""

import argparse
import ctypes
import math
import time
import timeit

import numpy as np

import hussar

TIMED = 4096


class LongDouble(ctypes.c_longdouble):
    """ctypes does not round a subclass to a Python float."""


def long_function(name):
    function = ctypes.CFUNCTYPE(LongDouble, ctypes.c_longdouble)((name, ctypes.CDLL("libm.so.6")))
    return lambda x: np.frombuffer(b"".join([bytes(function(each)) for each in x.tolist()]), np.longdouble)


def even(low, high):
    return lambda rng, count, dtype: rng.uniform(low, high, count).astype(dtype)


def scaled(low, high, signed=True):
    """Sizes between two powers of two."""
    signs = [1, -1][: 1 + signed]
    return lambda rng, count, dtype: (rng.choice(signs, count) * np.exp2(rng.uniform(low, high, count))).astype(dtype)


def any_bits(rng, count, dtype):
    return np.frombuffer(rng.bytes(count * np.dtype(dtype).itemsize), dtype).copy()


def near_quarter_turns(rng, count, dtype):
    return (np.rint(np.exp2(rng.uniform(0, 42, count))) * np.arccos(np.longdouble(0))).astype(dtype)


_GROWING = [(even(-10, 10),), (even(-1, 1),), (even(-110, 130),), (even(-1100, 1100),), (scaled(-60, 0),)]
_POSITIVE = [(even(0.01, 100),), (even(0.5, 2),), (even(0, 10),), (scaled(-30, 30, signed=False),)]
_ANGLES = [(even(-10, 10),), (scaled(-30, 45),), (near_quarter_turns,)]
# The operands to try, besides any bits at all. The first are also the ones that are timed.
FUNCTIONS = {
    **dict.fromkeys((np.exp, np.exp2, np.expm1), _GROWING),
    **dict.fromkeys((np.log, np.log2, np.log10), _POSITIVE),
    np.log1p: [*_POSITIVE, (even(-1, 1),), (scaled(-60, 0),)],
    np.power: [
        (even(0.01, 100), even(-5, 5)),
        (even(0.7, 1.5), even(-2100, 2100)),
        (even(0.7, 1.5), even(-260, 260)),
        (scaled(-100, 100, signed=False), even(-10, 10)),
    ],
    **dict.fromkeys((np.sin, np.cos), _ANGLES),
    **dict.fromkeys((np.tanh, np.arctan, math.erf), ((even(-4, 4),), (even(-1, 1),), (scaled(-30, 30),))),
    np.arctan2: [(even(-10, 10), even(-10, 10)), (scaled(-30, 30), scaled(-30, 30))],
    math.lgamma: _POSITIVE,
}


def loop_of(function):
    def unary(out, x):
        for i in range(len(out)):
            out[i] = function(x[i])

    def binary(out, x, y):
        for i in range(len(out)):
            out[i] = function(x[i], y[i])

    return binary if getattr(function, "nin", 1) == 2 else unary


def largest_error(function, kernel, operands):
    if function is math.lgamma:  # the others are the C library's, or raise
        operands = [x[(x > 0) & (x < 1e300)] for x in operands]
    got = np.empty_like(operands[0])
    kernel(got, *operands)
    exact = function if isinstance(function, np.ufunc) else long_function(f"{function.__name__}l")
    true = exact(*[x.astype(np.longdouble) for x in operands])
    nearest = true.astype(got.dtype)
    errors = np.nan_to_num(abs(got - true) / np.spacing(abs(nearest)), nan=np.inf)
    same = (got == nearest) | (np.isnan(got) & np.isnan(nearest))
    return float(np.where(same, 0, errors).max())


def nanoseconds(call):
    return min(timeit.repeat(call, number=10, repeat=60)) / 10 / TIMED * 1e9


def measure(function, dtype, samples):
    rng, loop = np.random.default_rng(0), loop_of(function)
    kernel, ranges = hussar.jit(loop, fastmath=True), FUNCTIONS[function]
    error = max(
        largest_error(function, kernel, [draw(rng, samples, dtype) for draw in draws])
        for draws in (*ranges, [any_bits] * len(ranges[0]))
    )
    operands, out = [draw(rng, TIMED, dtype) for draw in ranges[0]], np.empty(TIMED, dtype)
    peer = (lambda out, *x: function(*x, out=out)) if isinstance(function, np.ufunc) else hussar.jit(loop)
    ours, theirs = (nanoseconds(lambda f=f: f(out, *operands)) for f in (kernel, peer))
    return f"{error:5.2f} ulp {ours:5.2f} ns {theirs / ours:5.1f}x"


def distances(out, a, b, c, d):
    for i in range(len(out)):
        h = np.sin((c[i] - a[i]) / 2) ** 2 + np.cos(a[i]) * np.cos(c[i]) * np.sin((d[i] - b[i]) / 2) ** 2
        out[i] = np.arctan2(np.sqrt(h), np.sqrt(1 - h)) * np.sin(b[i])


def compile_milliseconds():
    start = time.process_time()
    hussar.jit(distances, fastmath=True)(*np.zeros((5, 8)))
    return (time.process_time() - start) * 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these functions")
    parser.add_argument("--samples", type=int, default=200_000, help="for each range of operands")
    options = parser.parse_args()
    if unknown := set(options.names) - {function.__name__ for function in FUNCTIONS}:
        parser.error(f"no such function: {', '.join(sorted(unknown))}")
    print(f"{'':9}{'float64':29}float32")
    for function in FUNCTIONS:
        if not options.names or function.__name__ in options.names:
            dtypes = (np.float64, np.float32)[: 1 + isinstance(function, np.ufunc)]
            with np.errstate(all="ignore"):
                print(f"{function.__name__:8}", "    ".join(measure(function, t, options.samples) for t in dtypes))
    print(f"3 sin, 2 cos, 2 sqrt and an arctan2 compile in {min(compile_milliseconds() for _ in range(10)):.0f} ms")


if __name__ == "__main__":
    main()
