"""Kernels whose lanes must be moved about, and nests whose loops must be reordered."""

import math

import numpy as np


def mix_down(stereo, mono, repeats):
    for _ in range(repeats):
        for i in range(len(mono)):
            mono[i] = (int(stereo[i, 0]) + int(stereo[i, 1])) >> 1


def luminance(image, out, repeats):
    for _ in range(repeats):
        for y in range(image.shape[0]):
            for x in range(image.shape[1]):
                out[y, x] = (77 * int(image[y, x, 0]) + 150 * int(image[y, x, 1]) + 29 * int(image[y, x, 2])) >> 8


def advance(position, velocity, dt, steps):
    for _ in range(steps):
        for i in range(len(position)):
            for axis in range(3):
                position[i, axis] += dt * velocity[i, axis]


def rotate_phases(signal, turns, repeats):
    for _ in range(repeats):
        for i in range(len(signal)):
            signal[i] *= turns[i]


def to_samples(wave, out, repeats):
    for _ in range(repeats):
        for i in range(len(wave)):
            out[i] = round(wave[i] * 32767.0)


def attenuate(depth, absorption, out, repeats):
    for _ in range(repeats):
        for i in range(len(depth)):
            out[i] = 1.0 / (1.0 + absorption[int(depth[i] * 255.0)] * math.sqrt(depth[i]))


def common_prefixes(text, other, out):
    for start in range(len(out)):
        i = start
        while i < len(text) and text[i] == other[i]:
            i += 1
        out[start] = i - start


def nearest_sites(sites, points, out):
    for p in range(len(points)):
        x, y = points[p, 0], points[p, 1]
        least, nearest = math.inf, -1
        for i in range(len(sites)):
            square = (sites[i, 0] - x) ** 2 + (sites[i, 1] - y) ** 2
            if square < least:
                least, nearest = square, i
        out[p] = nearest


def sparse_entries(dense, threshold, places, values):
    count = 0
    for i in range(len(dense)):
        if dense[i] > threshold:
            places[count] = i
            values[count] = dense[i]
            count += 1
    return count


def path_length(x, y, repeats):
    length = 0.0
    for _ in range(repeats):
        for i in range(1, len(x)):
            length += math.sqrt((x[i] - x[i - 1]) ** 2 + (y[i] - y[i - 1]) ** 2)
    return length


def pre_emphasis(x, out, repeats):
    for _ in range(repeats):
        previous = 0.0
        for i in range(len(x)):
            sample = x[i]
            out[i] = sample - 0.97 * previous
            previous = sample


def power_sums_in_place(x, sums, repeats):
    for _ in range(repeats):
        for i in range(len(x)):
            sums[0] += x[i]
            sums[1] += x[i] * x[i]


def product_by_columns(a, b, c):
    for j in range(b.shape[1]):
        for k in range(a.shape[1]):
            for i in range(a.shape[0]):
                c[i, j] += a[i, k] * b[k, j]


def city_blocks(a, b, out):
    for i in range(len(a)):
        for j in range(len(b)):
            total = 0.0
            for k in range(a.shape[1]):
                total += abs(a[i, k] - b[j, k])
            out[i, j] = total


def blend_by_columns(a, b, repeats):
    for _ in range(repeats):
        for j in range(a.shape[1]):
            for i in range(a.shape[0]):
                a[i, j] = 0.5 * a[i, j] + b[i, j]


def _floats(*shape, seed=0):
    return np.random.default_rng(seed).random(shape)


def _integers(dtype, *shape):
    return np.random.default_rng(0).integers(0, np.iinfo(dtype).max, shape, dtype)


def _texts(n):
    text = _integers(np.uint8, n)
    return text, text ^ (_floats(n) < 0.002), np.zeros(n, np.int64)


# A function, its arguments for a size, the size that is checked against CPython, and the one that is timed.
ROWS = [
    (mix_down, lambda n: (_integers(np.int16, n, 2), np.zeros(n, np.int16), n), 70, 3000),
    (luminance, lambda n: (_integers(np.uint8, n, n, 3), np.zeros((n, n), np.uint8), n // 8), 20, 320),
    (advance, lambda n: (_floats(n, 3), _floats(n, 3, seed=1), 0.01, 4 * n), 20, 900),
    (rotate_phases, lambda n: (_floats(n) + 0j, np.exp(1j * _floats(n)), 4 * n), 20, 1200),
    (to_samples, lambda n: (_floats(n) * 2 - 1, np.zeros(n, np.int16), 2 * n), 40, 3000),
    (attenuate, lambda n: (_floats(n), _floats(256, seed=1), np.zeros(n), n), 40, 1500),
    (common_prefixes, _texts, 200, 20_000),
    (nearest_sites, lambda n: (_floats(n, 2), _floats(n, 2, seed=1), np.zeros(n, np.int64)), 40, 2500),
    (sparse_entries, lambda n: (_floats(n), 0.7, np.zeros(n, np.int64), np.zeros(n)), 90, 1_000_000),
    (path_length, lambda n: (_floats(n), _floats(n, seed=1), n // 2), 40, 2000),
    (pre_emphasis, lambda n: (_floats(n), np.zeros(n), 8 * n), 40, 2000),
    (power_sums_in_place, lambda n: (_integers(np.int16, n).astype(np.int64), np.zeros(2, np.int64), 4 * n), 40, 2000),
    (product_by_columns, lambda n: (_floats(n, n), _floats(n, n, seed=1), np.zeros((n, n))), 33, 300),
    (city_blocks, lambda n: (_floats(n, 40), _floats(n, 40, seed=1), np.zeros((n, n))), 33, 800),
    (blend_by_columns, lambda n: (_floats(n, n), _floats(n, n, seed=1), n // 10), 20, 400),
]
