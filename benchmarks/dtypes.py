"""Time loops and expressions on dates, half floats and fixed-width strings, beside Numba and plain NumPy.

Each figure is the best CPU time of several runs, in milliseconds. A peer that refuses, or that gives another result
than NumPy's, has none. Arguments choose cases by name.
"""

import sys
import time
from contextlib import suppress

import numba
import numpy as np

import hussar

SIZE, RUNS, SLOW = 200_000, 7, 0.03  # what takes longer than SLOW seconds runs once


def count_gaps(t, g):
    n = 0
    for i in range(1, len(t)):
        if t[i] - t[i - 1] > g:
            n += 1
    return n


def window_sizes(t, g):
    out = np.empty(len(t), np.int64)
    j = 0
    for i in range(len(t)):
        while t[i] - t[j] > g:
            j += 1
        out[i] = i - j
    return out


def shift_and_compare(t, g):
    return (t + g) - t[0] > g * 1000


def to_days(t):
    return t.astype("M8[D]")


def to_months(t):
    return t.astype("M8[M]")


def latest(t):
    return t.max()


def total_time(d):
    return d.sum()


def sort_dates(t):
    return np.sort(t)


def search_dates(t, k):
    return np.searchsorted(t, k)


def add_halves(h):
    s = 0.0
    for x in h:
        s += float(x)
    return s


def scale_halves(a, b):
    return a * 2 + b


def widen_halves(a):
    return a.astype(np.float32)


def narrow_to_halves(a):
    return a.astype(np.float16)


def count_equal(w):
    n = 0
    for x in w:
        if x == "pear":
            n += 1
    return n


def compare_strings(w):
    return w == "pear"


def add_lengths(w):
    n = 0
    for x in w:
        n += len(x)
    return n


def count_prefixes(w):
    n = 0
    for i in range(len(w)):
        if w[i].startswith("p"):
            n += 1
    return n


def tally(w):
    c = {}
    for x in w:
        if x in c:
            c[x] += 1
        else:
            c[x] = 1
    return len(c)


def gather_strings(w, k):
    return w[k]


def count_runs(s):
    n = 0
    for i in range(1, len(s)):
        n += s[i] != s[i - 1]
    return n


def cases():
    rng, gap = np.random.default_rng(0), np.timedelta64(500, "ms")
    times = np.cumsum(rng.integers(1, 10**9, SIZE)).astype("M8[ns]")
    shuffled, halves = rng.permutation(times), rng.random(SIZE).astype(np.float16)
    words = np.array(["apple", "fig", "pear", "watermelon", "kiwi"])[rng.integers(0, 5, SIZE)]
    return {
        **dict.fromkeys((count_gaps, shift_and_compare), (times, gap)),
        window_sizes: (times, 4 * gap),
        **dict.fromkeys((to_days, to_months, latest), (times,)),
        total_time: (np.diff(times),),
        sort_dates: (shuffled,),
        search_dates: (times, shuffled),
        **dict.fromkeys((add_halves, widen_halves), (halves,)),
        scale_halves: (halves, halves),
        narrow_to_halves: (halves.astype(np.float32),),
        **dict.fromkeys((count_equal, compare_strings, add_lengths, count_prefixes, tally), (words,)),
        gather_strings: (words, rng.permutation(SIZE)),
        count_runs: (words.astype("S"),),
    }


def best_times(function, args):
    forms, expected = {"Hussar": hussar.jit(function, strict=True), "NumPy": function}, function(*args)
    assert np.array_equal(forms["Hussar"](*args), expected), function.__name__
    with suppress(numba.NumbaError, NotImplementedError):
        if np.array_equal((peer := numba.njit(function))(*args), expected):
            forms["Numba"] = peer
    best = {}
    for _ in range(RUNS):
        for name, form in forms.items():
            if best.get(name, 0) < SLOW:
                start = time.thread_time()
                form(*args)
                best[name] = min(best.get(name, np.inf), time.thread_time() - start)
    return best


def main():
    names = ("Hussar", "Numba", "NumPy")
    print(f"{'':20}", *[f"{name:>9}" for name in names])
    for function, args in cases().items():
        if function.__name__ in (sys.argv[1:] or [function.__name__]):
            best = best_times(function, args)
            print(
                f"{function.__name__:20}",
                *[f"{1e3 * best[name]:9.3f}" if name in best else f"{'-':>9}" for name in names],
            )


if __name__ == "__main__":
    main()
