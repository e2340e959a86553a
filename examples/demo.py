"""The README's program, which works on an object, and a loop on arrays: each run by CPython and then by Hussar."""

import time

import numpy as np

import hussar


class Ball:
    def __init__(self, height):
        self.height, self.speed = height, 0.0

    def fall(self, dt):
        self.speed -= 9.81 * dt
        self.height += self.speed * dt
        if self.height < 0.0:
            self.height, self.speed = 0.0, -0.9 * self.speed


@hussar.jit
def bounce(ball, steps):
    heights = np.empty(steps)
    for i in range(steps):
        ball.fall(1e-6)
        heights[i] = ball.height
    return heights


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
    print(f"  {label:34}{seconds * 1e3:12.2f} ms")
    return result, seconds


def compare(title, function, arguments):
    print(title)
    expected, slow = timed("CPython", function.py_func, *arguments())
    first, _ = timed("Hussar, first call (compiles)", function, *arguments())
    second, _ = timed("Hussar, second call", function, *arguments())
    third, fast = timed("Hussar, third call", function, *arguments())
    if not all(np.array_equal(result, expected) for result in (first, second, third)):
        raise SystemExit("The results differ.")
    print(f"  The same result, {slow / fast:.0f} times as fast.")


def main():
    compare("A bouncing ball, for ten million steps", bounce, lambda: (Ball(2.0), 10_000_000))
    a, b = np.random.default_rng(0).integers(0, 4, (2, 1000), np.uint8)
    row = np.empty(len(b) + 1, np.int64)
    compare(f"The edit distance between two strands of {len(a)} bases", edit_distance, lambda: (a, b, row))


if __name__ == "__main__":
    main()
