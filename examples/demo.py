"""The edit distance between two DNA strands, run by CPython and then by Hussar."""

import time

import numpy as np

import hussar


@hussar.jit
def edit_distance(a, b, row):
    for j in range(len(b) + 1):
        row[j] = j
    for i in range(1, len(a) + 1):
        diagonal = row[0]
        row[0] = i
        for j in range(1, len(b) + 1):
            above = row[j]
            cost = 0 if a[i - 1] == b[j - 1] else 1
            row[j] = min(above + 1, row[j - 1] + 1, diagonal + cost)
            diagonal = above
    return row[len(b)]


def timed(label, function, *args):
    start = time.perf_counter()
    result = function(*args)
    seconds = time.perf_counter() - start
    print(f"  {label:34}{result:6}{seconds * 1e3:12.2f} ms")
    return result, seconds


def main():
    a, b = np.random.default_rng(0).integers(0, 4, (2, 1000), np.uint8)
    args = a, b, np.empty(len(b) + 1, np.int64)
    print(f"Edit distance between two strands of {len(a)} bases")
    expected, slow = timed("CPython", edit_distance.py_func, *args)
    timed("Hussar, first call (compiles)", edit_distance, *args)
    result, fast = timed("Hussar, second call", edit_distance, *args)
    if result != expected:
        raise SystemExit("The results differ.")
    print(f"The same result, {slow / fast:.0f} times as fast.")


if __name__ == "__main__":
    main()
