"""Kernels of kinds that the first set lacks: dynamic programming, bit tricks, graphs, signals and containers."""

import heapq
import math

import numpy as np


def knapsack(weights, values, capacity):
    best = np.zeros(capacity + 1, np.int64)
    for k in range(len(weights)):
        for room in range(capacity, weights[k] - 1, -1):
            best[room] = max(best[room], best[room - weights[k]] + values[k])
    return best[capacity]


def time_warp(a, b):
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0.0
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            cost[i, j] = abs(a[i - 1] - b[j - 1]) + min(cost[i - 1, j], cost[i, j - 1], cost[i - 1, j - 1])
    return cost[-1, -1]


def crc32(data, table):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = table[(crc ^ int(byte)) & 255] ^ (crc >> 8)
    return crc


def place_queens(n, columns, rising, falling):
    if columns == (1 << n) - 1:
        return 1
    count, free = 0, ~(columns | rising | falling) & ((1 << n) - 1)
    while free:
        bit = free & -free
        free ^= bit
        count += place_queens(n, columns | bit, (rising | bit) << 1, (falling | bit) >> 1)
    return count


def totients(n):
    total = 0
    for a in range(1, n):
        for b in range(1, a):
            x, y = a, b
            while y:
                x, y = y, x % y
            total += x == 1
    return total


def power_sums(n, modulus):
    total = 0
    for base in range(2, n):
        result, factor, exponent = 1, base, modulus - 2
        while exponent:
            if exponent & 1:
                result = result * factor % modulus
            factor = factor * factor % modulus
            exponent >>= 1
        total += result
    return total


def breadth_first(starts, targets, source):
    distance, queue = np.full(len(starts) - 1, -1), np.empty(len(starts), np.int64)
    distance[source], queue[0], head, tail = 0, source, 0, 1
    while head < tail:
        node = queue[head]
        head += 1
        for edge in range(starts[node], starts[node + 1]):
            if distance[targets[edge]] < 0:
                distance[targets[edge]] = distance[node] + 1
                queue[tail] = targets[edge]
                tail += 1
    return distance


def find_all(haystack, needles, out):
    for k in range(len(needles)):
        low, high = 0, len(haystack)
        while low < high:
            middle = (low + high) // 2
            if haystack[middle] < needles[k]:
                low = middle + 1
            else:
                high = middle
        out[k] = low


def insertion_sort(a):
    for i in range(1, len(a)):
        item, j = a[i], i - 1
        while j >= 0 and a[j] > item:
            a[j + 1] = a[j]
            j -= 1
        a[j + 1] = item


def cholesky(a, out):
    for i in range(len(a)):
        for j in range(i + 1):
            total = a[i, j]
            for k in range(j):
                total -= out[i, k] * out[j, k]
            out[i, j] = math.sqrt(total) if i == j else total / out[j, j]


def product_by_dots(a, b, out):
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            total = 0.0
            for k in range(a.shape[1]):
                total += a[i, k] * b[k, j]
            out[i, j] = total


def convolve(image, kernel, out):
    height, width = kernel.shape
    for i in range(image.shape[0] - height + 1):
        for j in range(image.shape[1] - width + 1):
            total = 0.0
            for u in range(height):
                for v in range(width):
                    total += image[i + u, j + v] * kernel[u, v]
            out[i, j] = total


def life(board, spare, steps):
    for _ in range(steps):
        for i in range(1, board.shape[0] - 1):
            for j in range(1, board.shape[1] - 1):
                near = -board[i, j]
                for u in range(-1, 2):
                    for v in range(-1, 2):
                        near += board[i + u, j + v]
                spare[i, j] = 1 if near == 3 or (near == 2 and board[i, j] == 1) else 0
        board, spare = spare, board


def biquad(x, out, rounds):
    for _ in range(rounds):
        first = second = 0.0
        for i in range(len(x)):
            out[i] = 0.2 * x[i] + first
            first = 0.4 * x[i] + 0.3 * out[i] + second
            second = 0.2 * x[i] - 0.1 * out[i]


def fourier(z, roots):
    span = len(z) // 2
    while span:
        stride = len(z) // (2 * span)
        for start in range(0, len(z), 2 * span):
            for k in range(span):
                x, y = z[start + k], z[start + k + span]
                z[start + k], z[start + k + span] = x + y, (x - y) * roots[k * stride]
        span //= 2


def assign_clusters(points, centres, labels):
    for i in range(points.shape[0]):
        nearest = np.inf
        for c in range(centres.shape[0]):
            distance = 0.0
            for k in range(points.shape[1]):
                gap = points[i, k] - centres[c, k]
                distance += gap * gap
            if distance < nearest:
                nearest, labels[i] = distance, c


def group_means(groups, values, count):
    totals, sizes = np.zeros(count), np.zeros(count, np.int64)
    for i in range(len(values)):
        if not np.isnan(values[i]):
            totals[groups[i]] += values[i]
            sizes[groups[i]] += 1
    return totals / sizes


def to_grey(image, out, rounds):
    for _ in range(rounds):
        for i in range(image.shape[0]):
            for j in range(image.shape[1]):
                out[i, j] = 0.299 * image[i, j, 0] + 0.587 * image[i, j, 1] + 0.114 * image[i, j, 2]


def horner(coefficients, x, out):
    for i in range(len(x)):
        total = 0.0
        for c in coefficients:
            total = total * x[i] + c
        out[i] = total


def transpose(a, out, rounds):
    for _ in range(rounds):
        for i in range(a.shape[0]):
            for j in range(a.shape[1]):
                out[j, i] = a[i, j]


def run_lengths(a, out):
    count, length = 0, 1
    for i in range(1, len(a)):
        if a[i] == a[i - 1]:
            length += 1
        else:
            out[count] = length
            count, length = count + 1, 1
    return count


def dijkstra(starts, targets, lengths):
    distance, heap = np.full(len(starts) - 1, np.inf), [(0.0, 0)]
    distance[0] = 0.0
    while heap:
        so_far, node = heapq.heappop(heap)
        if so_far <= distance[node]:
            for edge in range(starts[node], starts[node + 1]):
                if so_far + lengths[edge] < distance[targets[edge]]:
                    distance[targets[edge]] = so_far + lengths[edge]
                    heapq.heappush(heap, (so_far + lengths[edge], int(targets[edge])))
    return distance


def most_common(words):
    counts = {}
    for word in words:
        if word in counts:
            counts[word] += 1
        else:
            counts[word] = 1
    best = 0
    for count in counts.values():
        best = max(best, count)
    return best


def _random(seed=0):
    return np.random.default_rng(seed)


def _graph(n):
    return np.arange(0, 6 * n + 1, 6), _random().integers(0, n, 6 * n)


def _positive(n):
    a = _random().random((n, n))
    return a @ a.T + n * np.eye(n), np.zeros((n, n))


# A function, its arguments for a size, the size that is checked against CPython, and the one that is timed.
ROWS = [
    (knapsack, lambda n: (_random().integers(1, 90, n), _random(1).integers(1, 999, n), 20 * n), 9, 700),
    (time_warp, lambda n: (_random().random(n), _random(1).random(n)), 20, 1200),
    (crc32, lambda n: (_random().integers(0, 256, n, np.uint8), _random(1).integers(0, 2**32, 256)), 300, 3_000_000),
    (place_queens, lambda n: (n, 0, 0, 0), 6, 12),
    (totients, lambda n: (n,), 30, 800),
    (power_sums, lambda n: (n, 1_000_000_007), 30, 40_000),
    (breadth_first, lambda n: (*_graph(n), 0), 50, 200_000),
    (find_all, lambda n: (np.sort(_random().random(n)), _random(1).random(n), np.zeros(n, np.int64)), 50, 100_000),
    (insertion_sort, lambda n: (_random().random(n),), 40, 8000),
    (cholesky, _positive, 9, 400),
    (product_by_dots, lambda n: (_random().random((n, n)), _random(1).random((n, n)), np.zeros((n, n))), 11, 220),
    (convolve, lambda n: (_random().random((n, n)), _random(1).random((5, 5)), np.zeros((n, n))), 17, 600),
    (life, lambda n: (_random().integers(0, 2, (n, n), np.int32), np.zeros((n, n), np.int32), n // 4), 14, 300),
    (biquad, lambda n: (_random().random(n), np.zeros(n), n // 20), 60, 8000),
    (fourier, lambda n: (_random().random(n) + 0j, np.exp(-2j * np.pi * np.arange(n) / n)), 32, 2**18),
    (assign_clusters, lambda n: (_random().random((n, 12)), _random(1).random((24, 12)), np.zeros(n, int)), 9, 40_000),
    (group_means, lambda n: (np.arange(n) * 7 % 50, _random().random(n), 50), 200, 4_000_000),
    (to_grey, lambda n: (_random().random((n, n, 3)), np.zeros((n, n)), n // 2), 9, 200),
    (horner, lambda n: (_random().random(14), _random(1).random(n), np.zeros(n)), 37, 700_000),
    (transpose, lambda n: (_random().random((n, n)), np.zeros((n, n)), n), 9, 200),
    (run_lengths, lambda n: (_random().integers(0, 9, n) // 8, np.zeros(n, np.int64)), 90, 2_000_000),
    (dijkstra, lambda n: (*_graph(n), _random(1).random(6 * n)), 40, 40_000),
    (most_common, lambda n: (_random().integers(0, n // 20, n),), 200, 600_000),
]
